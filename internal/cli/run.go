package cli

import (
	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
)

func newRun(env *environment) *cobra.Command {
	var o followOptions
	cmd := &cobra.Command{
		Use:   "run APP FLOW",
		Short: "Run one of an application's flows by itself",
		Long: `Run runs a flow, as it was last deployed, against the current release, and shows its output.
The flow may hold any step but apply and traffic. If the command dies, resume carries on with it.`,
		Example: `  sluice run shop backup`,
		Args:    applicationAnd("FLOW", true), ValidArgsFunction: env.completeApplication,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			return o.request(ctx, env, args[0], func(e *engine.Engine) (engine.Goal, error) { return ops.Run(ctx, e, args[1]) })
		},
	}
	o.bind(cmd)
	return cmd
}

package cli

import (
	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
)

func newRestart(env *environment) *cobra.Command {
	var o followOptions
	cmd := &cobra.Command{
		Use:   "restart APP [WORKLOAD...]",
		Short: "Replace the pods, from the release that runs",
		Long: `Restart makes a release that gives Deployments, StatefulSets and DaemonSets new pods, each by its
own strategy, or as a new version where there are versions. It renders nothing, and runs no hook
or step. If the new pods fail, it is rolled back like any release.`,
		Example: `  sluice restart shop
  sluice restart shop deployment/api worker`,
		Args: cobra.MinimumNArgs(1), ValidArgsFunction: env.completeApplication,
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.request(cmd.Context(), env, args[0], func(e *engine.Engine) (engine.Goal, error) {
				preview, goal, err := ops.Restart(cmd.Context(), e, args[1:])
				return goal, env.announce(e, preview, err)
			})
		},
	}
	o.bind(cmd)
	return cmd
}

package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
)

type ejectOptions struct {
	followOptions
	yes bool
}

func newEject(env *environment) *cobra.Command {
	o := ejectOptions{followOptions: followOptions{ejects: true}}
	cmd := &cobra.Command{
		Use:   "eject APP",
		Short: "Stop managing an application, and leave it running",
		Long: `Eject takes Sluice's marks off the application's objects, hands their fields to kubectl, and removes
the Application and its history. No pod is replaced, and no hook runs. On a terminal it asks first.`,
		Example: `  sluice eject shop`,
		Args:    oneApplication, ValidArgsFunction: env.completeApplication,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), env, args[0]) },
	}
	o.bind(cmd)
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "Do not ask")
	return cmd
}

func (o *ejectOptions) run(ctx context.Context, env *environment, name string) error {
	return o.request(ctx, env, name, func(e *engine.Engine) (engine.Goal, error) {
		r, err := ops.Existing(ctx, e)
		if err != nil {
			return nil, err
		}
		if len(e.Traffic(ctx, r)) > 0 {
			view.For(env.Err).Warning("it runs as versions, which keep their names; a deploy with no traffic steps or pins first puts all back under the names in your files")
		}
		if err := env.confirm(ctx, o.yes, fmt.Sprintf("Forget %s and its history in namespace %s on %s, and leave it running?", name, e.Key.Namespace, env.host)); err != nil {
			return nil, err
		}
		return ops.Eject(ctx, e)
	})
}

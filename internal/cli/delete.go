package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
)

type deleteOptions struct {
	followOptions
	yes, noHooks bool
}

func newDelete(env *environment) *cobra.Command {
	var o deleteOptions
	cmd := &cobra.Command{
		Use:   "delete APP",
		Short: "Remove an application and its history",
		Long: `Delete runs the delete hooks, removes the application's objects in the reverse of their order,
waits until they are gone, and then removes its releases. Claims, Namespaces and CRDs stay
unless they are marked sluice.dev/prune: "true". On a terminal it asks first.`,
		Example: `  sluice delete shop
  sluice delete shop --yes`,
		Args: oneApplication, ValidArgsFunction: env.completeApplication,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), env, args[0]) },
	}
	o.bind(cmd)
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "Do not ask")
	cmd.Flags().BoolVar(&o.noHooks, "no-hooks", false, "Leave out the delete hooks")
	return cmd
}

func (o *deleteOptions) run(ctx context.Context, env *environment, name string) error {
	return o.request(ctx, env, name, func(e *engine.Engine) (engine.Goal, error) {
		if _, err := ops.Existing(ctx, e); err != nil {
			return nil, err
		}
		if err := env.confirm(ctx, o.yes, fmt.Sprintf("Delete %s and its objects from namespace %s on %s?", name, e.Key.Namespace, env.host)); err != nil {
			return nil, err
		}
		return ops.Delete(ctx, e, o.noHooks)
	})
}

package cli

import (
	"context"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
)

type abortOptions struct {
	followOptions
	release releaseNumber
}

func newAbort(env *environment) *cobra.Command {
	var o abortOptions
	cmd := &cobra.Command{
		Use:   "abort APP",
		Short: "Undo the release under way",
		Long: `Abort restores the last release that completed, even with onFailure: Hold.
A first release has none: it is stopped, and left in place.`,
		Example: `  sluice abort shop
  sluice abort shop --release 7`,
		Args: oneApplication, ValidArgsFunction: env.completeApplication,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), env, args[0]) },
	}
	o.bind(cmd)
	cmd.Flags().Var(&o.release, "release", "Refuse unless this release is the one under way")
	return cmd
}

func (o *abortOptions) run(ctx context.Context, env *environment, name string) error {
	return o.request(ctx, env, name, func(e *engine.Engine) (engine.Goal, error) { return ops.Abort(ctx, e, int32(o.release)) })
}

package cli

import (
	"context"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
)

type resumeOptions struct {
	followOptions
	release releaseNumber
}

func newResume(env *environment) *cobra.Command {
	var o resumeOptions
	cmd := &cobra.Command{
		Use:   "resume APP",
		Short: "Carry on with whatever is under way, and follow it",
		Long: `Resume takes up a release, a rollback or a deletion where it was left, whoever began it.
While another process drives it, resume follows that one, and takes over if it dies.
With nothing under way, it says how the newest release ended, and exits accordingly.`,
		Example: `  sluice resume shop
  sluice resume shop --release 7 --timeout 5m`,
		Args: oneApplication, ValidArgsFunction: env.completeApplication,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), env, args[0]) },
	}
	o.bind(cmd)
	cmd.Flags().Var(&o.release, "release", "Refuse unless this release is the one under way")
	return cmd
}

func (o *resumeOptions) run(ctx context.Context, env *environment, name string) error {
	return o.request(ctx, env, name, func(e *engine.Engine) (engine.Goal, error) { return ops.Resume(ctx, e, int32(o.release)) })
}

package cli

import (
	"context"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
)

type abortOptions struct {
	followOptions
	whichOptions
}

func newAbort(env *environment) *cobra.Command {
	o := abortOptions{followOptions: followOptions{undoes: true}}
	cmd := &cobra.Command{
		Use:   "abort APP",
		Short: "Undo the release under way",
		Long: `Abort restores the last release that completed, even with onFailure: Hold.
A first release has none, unless it adopted objects: it is stopped, and left in place.
With no release under way, it stops the flows that are running.`,
		Example: `  sluice abort shop
  sluice abort shop --release 7`,
		Args: oneApplication, ValidArgsFunction: env.completeApplication,
		RunE: func(cmd *cobra.Command, args []string) error { return o.abort(cmd.Context(), env, args[0]) },
	}
	o.bindControl(cmd, waitDone)
	o.bindWhich(cmd, "Refuse unless this release is the one under way", "Stop this run of a flow, and no release")
	return cmd
}

func (o *abortOptions) abort(ctx context.Context, env *environment, name string) error {
	return o.request(ctx, env, name, func(e *engine.Engine) (engine.Goal, error) { return ops.Abort(ctx, e, o.which()) })
}

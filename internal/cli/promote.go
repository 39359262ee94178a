package cli

import (
	"context"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/problem"
)

type promoteOptions struct {
	followOptions
	release releaseNumber
	to      string
	full    bool
}

func newPromote(env *environment) *cobra.Command {
	var o promoteOptions
	cmd := &cobra.Command{
		Use:   "promote APP",
		Short: "Move on a release that is held after a step",
		Long: `Promote lets a release go one step further, to a named step, or to its end.
It never skips a gate. Going back to an earlier step makes the gates and waits after it count anew.`,
		Example: `  sluice promote shop
  sluice promote shop --to backend
  sluice promote shop --full --release 7`,
		Args: oneApplication, ValidArgsFunction: env.completeApplication,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), env, args[0]) },
	}
	o.bindControl(cmd, waitGate)
	flags := cmd.Flags()
	flags.Var(&o.release, "release", "Refuse unless this release is the one under way")
	flags.StringVar(&o.to, "to", "", "Hold the release after this `STEP`, whether that is ahead or behind")
	flags.BoolVar(&o.full, "full", false, "Let the release go to its end")
	return cmd
}

func (o *promoteOptions) run(ctx context.Context, env *environment, name string) error {
	if o.full && o.to != "" {
		return problem.New("--to and --full contradict each other", "Pass one of them.")
	}
	return o.request(ctx, env, name, func(e *engine.Engine) (engine.Goal, error) {
		return ops.Promote(ctx, e, ops.Promotion{To: o.to, Full: o.full, Release: int32(o.release)})
	})
}

package cli

import (
	"context"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/spec"
)

func newHistory(env *environment) *cobra.Command {
	var runs bool
	cmd := &cobra.Command{
		Use:   "history [APP]",
		Short: "List the releases of an application or a pipeline, oldest first",
		Example: `  sluice history shop
  sluice history shop --runs
  sluice history shop -o json`,
		Args: oneApplication, ValidArgsFunction: env.completeApplication,
		RunE: env.withEngine(&engine.Options{}, func(ctx context.Context, e *engine.Engine, _ []string) error {
			records, err := ops.Existing(ctx, e)
			if err != nil {
				return err
			}
			if runs && records.Pipeline != nil {
				return needsTarget("history --runs", spec.Pipeline{PipelineSpec: records.Pipeline.Spec}.TargetNames())
			}
			if runs {
				all := e.Status.Runs(ctx, records.Runs)
				return show(env, all, func(p view.Printer) { p.Runs(all) })
			}
			releases := e.Status.History(ctx, records.Releases)
			return show(env, releases, func(p view.Printer) {
				p.History(releases, report.OfRuns(records.Runs.Repairs()), records.CurrentNumber())
			})
		}),
	}
	cmd.Flags().BoolVar(&runs, "runs", false, "List the Runs instead: flows, repairs, changes of pins and delete hooks")
	return cmd
}

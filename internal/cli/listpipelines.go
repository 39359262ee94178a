package cli

import (
	"context"

	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/status"
)

// listOnlyPipelines is `sluice list --pipelines`. where completes the sentence that says there are none.
func listOnlyPipelines(ctx context.Context, env *environment, lister *status.PipelineLister, where string) error {
	summaries, err := lister.Summaries(ctx)
	if err != nil {
		return err
	}
	if len(summaries) == 0 {
		view.For(env.Err).Note("No pipelines " + where + " A pipeline is listed in the cluster and the namespace of its home.")
	}
	return show(env, summaries, func(p view.Printer) { p.PipelineList(summaries) })
}

// listPipelinesBelow adds the pipelines to a list of applications, which does not fail on their account.
func listPipelinesBelow(ctx context.Context, env *environment, p view.Printer, lister *status.PipelineLister, afterTable bool) {
	summaries, err := lister.Summaries(ctx)
	if err != nil && !status.HidesPipelines(err) {
		env.warn("the pipelines cannot be listed: " + err.Error())
	}
	if len(summaries) > 0 && afterTable {
		p.Note("")
	}
	p.PipelineList(summaries)
}

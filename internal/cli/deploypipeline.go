package cli

import (
	"context"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/pipeline"
	"sluice.dev/sluice/internal/report"
)

func (o *deployOptions) deployPipeline(ctx context.Context, env *environment, in *pipelineInput) error {
	in.Flags, o.deploys = o.flags, true
	if in.Flags.Revision == "" && in.Pipeline.Annotations[v1alpha1.RevisionAnnotation] == "" {
		var paths []string
		for _, target := range in.targets {
			for _, path := range o.localPaths(target) {
				if !slices.Contains(paths, path) {
					paths = append(paths, path)
				}
			}
		}
		in.Flags.Revision = defaultRevision(ctx, paths)
	}
	var masks []bundle.Mask
	in.Inspect = func(_ string, _ *engine.Engine, preview *ops.Preview) { masks = append(masks, preview.Mask) }
	return in.submit(ctx, env, o.engine, func(e *engine.Engine) error {
		result, goal, err := pipeline.Of(e).Deploy(ctx, in.Input)
		if err != nil {
			return err
		}
		for _, warning := range env.clusters.warnings(env.verbose) {
			for _, mask := range masks {
				warning = mask.Redact(warning)
			}
			env.warn(warning)
		}
		env.warn(result.Warnings...)
		if result.Intent.Release == nil && in.Flags.Description != "" {
			env.warn("--description is not recorded, because this deploy creates no release")
		}
		var number int32
		if release := result.Intent.Release; release != nil {
			number = release.Number
		}
		view.For(env.Err).PipelineSummary(in.Pipeline.Name, number, report.PipelineSteps(result.Program), len(result.Outdated))
		return o.follow(ctx, env, e, goal)
	})
}

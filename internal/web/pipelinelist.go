package web

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/status"
	"sluice.dev/sluice/internal/store"
)

// readPipelines returns a row for each pipeline. It reads none of their targets, so that no other cluster can slow the list.
func (l *rowReader) readPipelines(ctx context.Context, c rowContext) ([]row, error) {
	pipelines, err := l.pipelines.List(ctx)
	if status.HidesPipelines(err) {
		return nil, nil
	}
	return slicesx.Map(pipelines, func(p status.ListedPipeline) row {
		key := store.PipelineKey(types.NamespacedName{Namespace: p.Pipeline.Namespace, Name: p.Pipeline.Pipeline})
		c.may = func(verb, resource string) bool {
			return l.may(ctx, permission{key.Namespace, verb, strings.Replace(resource, "releases", "pipelinereleases", 1)})
		}
		c.isDriven = func() (bool, error) { return l.holders.IsHeld(ctx, key) }
		r := rowOf(p.Listed, c)
		r.Pipeline = &p.Pipeline
		return r
	}), err
}

// Path returns the URL path of the row's page.
func (r row) Path() string {
	if r.Pipeline != nil {
		return pipelineLocation(r.Namespace, r.Application).Path
	}
	return applicationLocation(r.Namespace, r.Application).Path
}

// TargetsNote says how far a pipeline's newest release has got.
func (r row) TargetsNote() string {
	complete := slicesx.Filter(r.Pipeline.Targets, func(t report.TargetSummary) bool {
		return t.State == v1alpha1.TargetState(v1alpha1.PhaseComplete)
	})
	return fmt.Sprintf("released to %d of %s", len(complete), count(len(r.Pipeline.Targets), "target"))
}

// TargetNames returns the names of a pipeline's targets.
func (r row) TargetNames() string {
	return strings.Join(slicesx.Map(r.Pipeline.Targets, func(t report.TargetSummary) string { return t.Name }), ", ")
}

// pipelineText returns what the row of a pipeline, or of one of its targets, shows in addition.
func (r row) pipelineText() string {
	if r.Pipeline == nil {
		return unless(r.PipelineTarget == "", "target "+r.PipelineTarget)
	}
	return "pipeline/" + r.Application + " " + r.TargetsNote() + " " + r.TargetNames()
}

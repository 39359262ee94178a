package web

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/pipeline"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/status"
	"sluice.dev/sluice/internal/store"
)

// maxListedTargets is the most targets whose health one list follows. Each has its own watches in its cluster.
const maxListedTargets = 50

// stateNotChecked is the health of a pipeline whose targets the list does not follow.
const stateNotChecked = "Not checked"

// targetReader returns the last known state of a pipeline's targets, or nil if it does not follow them. It waits for no cluster.
type targetReader func(history.Records) []report.Target

// listedTargets returns the targetReader for one frame of the list. It follows the first pipelines that fit in maxListedTargets,
// of one namespace or, if that is empty, of all. The list shows a change with its next refresh.
func (s *Server) listedTargets(namespace string) targetReader {
	left := maxListedTargets
	return func(r history.Records) []report.Target {
		needed := len(r.Pipeline.Spec.Targets) + len(pipeline.Removed(r))
		if needed > left || (namespace != "" && namespace != r.Pipeline.Namespace) {
			return nil
		}
		left -= needed
		return s.monitorOf(r.Pipeline).AddTargets(report.Pipeline{}, r).Targets
	}
}

// worstFirst orders the words of targetRow.HealthBadge.
var worstFirst = []string{
	string(report.Degraded), stateUnreadable, stateReading, string(report.Unknown), string(report.Progressing), string(report.Healthy),
}

// worstHealth returns the health of the target that is worst off, and the badge for it.
func worstHealth(targets []report.Target) (report.Health, badge) {
	if len(targets) == 0 {
		return report.Health{State: report.Unknown, Message: "open the pipeline to see its health"}, badge{stateNotChecked, "idle"}
	}
	rank := func(t report.Target) int { return slices.Index(worstFirst, targetRow{Target: t}.HealthBadge().Word) }
	worst := slices.MinFunc(targets, func(a, b report.Target) int { return rank(a) - rank(b) })
	health := report.Health{State: worst.Health.State}
	if health.State != report.Healthy {
		health.Message = worst.Name + ": " + worst.Health.Message
	}
	return health, targetRow{Target: worst}.HealthBadge()
}

// readPipelines returns a row for each pipeline.
func (l *rowReader) readPipelines(ctx context.Context, c rowContext, targetsOf targetReader) ([]row, error) {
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
		health, shown := worstHealth(targetsOf(p.Records))
		p.Summary.Health = health
		r := rowOf(p.Listed, c)
		r.Pipeline, r.TargetHealth = &p.Pipeline, shown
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
	return "pipeline/" + r.Application + " " + r.TargetHealth.Word + " " + r.TargetsNote() + " " + r.TargetNames()
}

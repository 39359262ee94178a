package report

import (
	"cmp"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/slicesx"
)

// PipelineSummary is one row of a list of pipelines. It has only what the home records, and so nothing about health.
type PipelineSummary struct {
	Pipeline  string `json:"pipeline"`
	Namespace string `json:"namespace"`
	Home      string `json:"home"`
	// Current is the number of the pipeline's last release that completed, or 0. Contents describes that release.
	Current int32 `json:"current"`
	Contents
	Pending   *Pending        `json:"pending,omitempty"`
	Release   SummaryRelease  `json:"release"`
	Targets   []TargetSummary `json:"targets"`
	CreatedAt time.Time       `json:"createdAt"`
}

// TargetSummary is the part of one target in a pipeline's newest release, as the pipeline's last driver has recorded it.
type TargetSummary struct {
	Name  string               `json:"name"`
	State v1alpha1.TargetState `json:"state"`
}

// SummarizePipeline returns the summary of a pipeline, given its records and the summary of the Application that stands in for it.
func SummarizePipeline(r history.Records, standIn Summary) PipelineSummary {
	newest := cmp.Or(r.Releases.Newest(), &v1alpha1.Release{})
	return PipelineSummary{
		Pipeline: standIn.Application, Namespace: standIn.Namespace, Home: r.Pipeline.Spec.Home, Current: standIn.Current,
		Contents: standIn.Contents, Pending: standIn.Pending, Release: standIn.Release, CreatedAt: standIn.CreatedAt,
		Targets: slicesx.Map(r.Pipeline.Spec.Targets, func(target v1alpha1.Target) TargetSummary {
			return TargetSummary{Name: target.Name, State: RecordedTarget(newest, v1alpha1.TargetAddress{Name: target.Name}).State}
		}),
	}
}

// RecordedTarget returns the part of a target in one release of a pipeline, as that release has recorded it.
func RecordedTarget(release *v1alpha1.Release, address v1alpha1.TargetAddress) Target {
	t := Target{Name: address.Name, Context: address.Context, Namespace: address.Namespace, State: v1alpha1.TargetPending}
	t.addProgress(release, nil)
	return t
}

package history

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

// WithPipeline returns the records as they would be after a Pipeline was saved.
//
// A pipeline's records have the shape of an application's, so that the same code decides what comes next, what is frozen and what
// may be pruned. Application then stands in for the Pipeline: it has its metadata, its status and the settings that the two share.
// Releases holds the PipelineReleases.
func (r Records) WithPipeline(p *v1alpha1.Pipeline) Records {
	r.Pipeline, r.Application = p, nil
	if p != nil {
		r.Application = &v1alpha1.Application{
			TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.PipelineKind},
			ObjectMeta: p.ObjectMeta, Spec: spec.Pipeline{PipelineSpec: p.Spec}.Settings().ApplicationSpec, Status: p.Status,
		}
	}
	return r
}

// LastInTarget returns the number of the last Release that the pipeline has completed in a target, or 0. rs holds PipelineReleases.
// Restarts and releases that were rolled back do not count, because the target may still run what someone else released.
func (rs Releases) LastInTarget(name string) (last int32) {
	for _, r := range rs {
		for _, t := range r.Status.Targets {
			if t.Name == name && r.Spec.Restart == nil && t.State == v1alpha1.TargetState(v1alpha1.PhaseComplete) {
				last = max(last, t.Release, t.RollbackRelease)
			}
		}
	}
	return last
}

// AddressOf returns where a target was for the newest PipelineRelease that had it.
func (rs Releases) AddressOf(name string) (v1alpha1.TargetAddress, bool) {
	for _, r := range slices.Backward(rs) {
		if address, found := slicesx.Find(r.Spec.Targets, func(t v1alpha1.TargetAddress) bool { return t.Name == name }); found {
			return address, true
		}
	}
	return v1alpha1.TargetAddress{}, false
}

// beforePartialRelease returns a pipeline's last complete release, if a later one has failed and some target has kept it.
//
// For example, with onFailure: RollbackStep, release 5 completes in staging and is rolled back in production. A rollback of the
// pipeline must then go to release 4, which changes only staging, and not to release 3.
func (rs Releases) beforePartialRelease() *v1alpha1.Release {
	kept := false
	for _, r := range slices.Backward(rs) {
		if r.Spec.Restart != nil {
			continue
		}
		if completed(r) && kept {
			return r
		}
		if completed(r) {
			return nil
		}
		kept = kept || slices.ContainsFunc(r.Status.Targets, func(t v1alpha1.TargetStatus) bool {
			return t.State == v1alpha1.TargetState(v1alpha1.PhaseComplete) && !t.Unchanged
		})
	}
	return nil
}

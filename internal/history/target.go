package history

import (
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

// This file has what the Releases of a pipeline's target show about the pipeline's requests.

// pipelineTokenPrefix starts the values that a pipeline gives to the request annotations of its targets.
const pipelineTokenPrefix = "pipeline-"

// PipelineToken returns the value with which one PipelineRelease makes its requests. A Release records the values that it has
// answered, so the token finds that Release again, and repeating a request has no effect.
func PipelineToken(release *v1alpha1.Release) string {
	return pipelineTokenPrefix + release.Spec.RequestID
}

// IsPipelineToken reports whether the value of a request annotation is from a pipeline.
func IsPipelineToken(value string) bool { return strings.Contains(value, pipelineTokenPrefix) }

// WithdrawPipelineRequests removes from an Application the requests of a pipeline that no Release has answered, and reports whether
// there were any. Every other request for a release must call it. Otherwise that release would record the pipeline's token, and the
// pipeline would mistake it for the release that it requested.
func (rs Releases) WithdrawPipelineRequests(app *v1alpha1.Application) (withdrawn bool) {
	var answered v1alpha1.Requests
	if newest := rs.Newest(); newest != nil {
		answered = newest.Spec.Requests
	}
	for key, value := range map[string]string{
		v1alpha1.RetryAnnotation: answered.Retry, v1alpha1.RestartAnnotation: answered.Restart, v1alpha1.RollbackAnnotation: answered.Rollback,
	} {
		if request := app.Annotations[key]; IsPipelineToken(request) && isNew(request, value) {
			delete(app.Annotations, key)
			withdrawn = true
		}
	}
	return withdrawn
}

// RetryOf returns the request that carries the token of a pipeline's deploy.
func RetryOf(r v1alpha1.Requests) string { return r.Retry }

// RestartOf returns the request that carries the token of a pipeline's restart.
func RestartOf(r v1alpha1.Requests) string { return r.Restart }

// RollbackOf returns the request that carries the token of a pipeline's rollback.
func RollbackOf(r v1alpha1.Requests) string { return r.Rollback }

// Answering returns the Release that was created for a request, or nil. request selects the annotation, and is RetryOf, RestartOf
// or RollbackOf. The result is the first Release with the token, because later Releases only inherit it.
func (rs Releases) Answering(token string, request func(v1alpha1.Requests) string) *v1alpha1.Release {
	release, _ := slicesx.Find(rs, func(r *v1alpha1.Release) bool { return strings.HasSuffix(request(r.Spec.Requests), token) })
	return release
}

// LastOutside returns the number of a target's last release that the pipeline did not request, or 0. Such a release was made by hand,
// or by a pipeline with another home. Restarts and releases that were rolled back do not count, because they leave the input as it was.
// pipeline holds the PipelineReleases.
func (rs Releases) LastOutside(pipeline Releases) int32 {
	for i, r := range slices.Backward(rs) {
		if r.Spec.Restart != nil || r.Status.Phase == v1alpha1.PhaseRolledBack {
			continue
		}
		request := r.Spec.Requests.Retry
		if r.Spec.Rollback != nil {
			request = r.Spec.Requests.Rollback
		} else if i > 0 && rs[i-1].Spec.Requests.Retry == request {
			return r.Spec.Number // It has only inherited the request.
		}
		if !slices.ContainsFunc(pipeline, func(p *v1alpha1.Release) bool { return strings.HasSuffix(request, PipelineToken(p)) }) {
			return r.Spec.Number
		}
	}
	return 0
}

// AlreadyRuns reports whether the objects of a release are those that the cluster has, so that a rollback to it would change nothing.
func (rs Releases) AlreadyRuns(number int32) bool {
	return rs.CurrentIsDeployed() && rs.Get(number) != nil && ContentOf(rs.Get(number)) == ContentOf(rs.Current())
}

// LockstepMessage describes a Release that is paused in lockstep.
const LockstepMessage = "waiting for the other targets"

// InLockstep reports whether a Release only goes as far as its pipeline allows, together with the Releases in other targets.
func InLockstep(release *v1alpha1.Release) bool {
	requests := release.Spec.Requests
	return release.Spec.TargetStep != "" && IsPipelineToken(requests.Retry) && strings.HasPrefix(requests.Until, spec.LockstepHook+"/")
}

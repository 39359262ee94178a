package plan

import (
	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/traffic"
	"sluice.dev/sluice/pkg/readiness"
)

// applyWithReplicas evaluates a workload whose replica count is set by the task.
func (e evaluator) applyWithReplicas(it item) objectResult {
	replicas := it.Size.Replicas
	if it.Size.AtLeast {
		replicas = max(replicas, it.live.Replicas)
	}
	scaled := it.live.Replicas == replicas
	resize := it.Mode == program.Resize || it.Mode == program.Scale
	if it.Mode == program.Scale && it.live.gone() && it.Staging != nil && !it.HasUpdatedPods() {
		return newResult(v1alpha1.ObjectFailed, ReasonMissing, noOldPodsMessage)
	}
	if it.Mode == program.Scale && it.live.gone() && it.Size.Replicas > 0 {
		return newResult(v1alpha1.ObjectFailed, ReasonMissing, "it has been deleted, and this step would send it requests")
	}
	// Someone may have deleted a version that is about to get requests.
	recreate := resize && it.live.gone() && (e.policy.revertsChanges || it.Size.Replicas > 0)
	// A handover that has failed may have left a Deployment with a template from which it starts no pods.
	stranded := it.live.isStuckPaused() || (it.live.PausedBySluice && !it.live.UpToDate && it.live.Rollout.Total == 0)
	recreate = recreate || (resize && e.policy.revertsChanges && stranded)
	if resize && !recreate {
		if it.live.gone() || (scaled && !e.expectsMorePods(it, replicas)) {
			return it.sizedResult().asDone().asApplied()
		}
		// An apply would resume a paused Deployment.
		if !scaled && (it.Mode == program.Scale || it.live.Paused) {
			return e.scale(it, replicas)
		}
		// Only the replica count matters, not the rest of the content.
		it.upToDate = true
	}
	it.upToDate = it.upToDate && scaled
	result := e.apply(it)
	// An unhealthy stable version is still the one to go back to. The task that restores it reports its failure.
	if resize && !recreate && scaled && e.policy.revertsChanges && result.State == v1alpha1.ObjectFailed {
		return it.sizedResult().asDone().asApplied()
	}
	// A workload that is recreated with no particular size gets the replica count in its manifest.
	if result.action != nil && (!recreate || *it.Size != traffic.AnySize) {
		result.action.Replicas = &replicas
	}
	return result
}

func (e evaluator) scale(it item, replicas int32) objectResult {
	result := e.write(it, Scale, "scaling")
	if result.action != nil {
		result.action.Replicas, result.action.Temporary = &replicas, it.Staging != nil
	}
	return result
}

// sizedResult describes a workload that needs no more scaling. The task does not wait for its pods, which need not be ready.
func (it item) sizedResult() objectResult {
	switch {
	case it.live.gone():
		return newResult(v1alpha1.ObjectRemoved, ReasonSized, "")
	case it.verdict.State == readiness.Ready:
		return newResult(v1alpha1.ObjectReady, ReasonSized, it.verdict.Message)
	}
	return newResult(v1alpha1.ObjectProgressing, ReasonSized, it.verdict.Message).asUnverified("")
}

// expectsMorePods reports whether the task has scaled up a workload, and the new pods are still starting.
// No other pods are worth waiting for: an unhealthy version must not block the release that replaces it.
func (e evaluator) expectsMorePods(it item, replicas int32) bool {
	// The pods of a paused Deployment may all be of an earlier template, and the verdict counts none of those.
	if rollout := it.live.Rollout; it.live.Paused && rollout.Observed && rollout.Updated == 0 && rollout.Ready >= replicas {
		return false
	}
	verdict := it.verdict
	starting := verdict.State == readiness.Progressing && !verdict.Held
	mayRecover := e.policy.revertsChanges && verdict.MayHeal && it.crashes() == 0 && verdict.ReadyPods == 0
	return (starting || mayRecover) && it.live.changedSince(e.startedAt) && verdict.ReadyPods < replicas
}

package plan

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/traffic"
)

// This file has the checks that a task makes just before it writes a Service or route. It cannot rely on an earlier task's checks:
// someone may have changed a workload since then, and no driver may have run for hours.

// convergeThenShrink is like converge, but scales down a workload with ShrinksLast only after all other objects are done. That workload
// must be ready before the routes change, and must keep its pods until its share of the traffic has been reduced.
func (e evaluator) convergeThenShrink(step v1alpha1.StepStatus, present, absent []item) taskResult {
	if !slices.ContainsFunc(present, item.awaitsShrinking) {
		return e.converge(step, present, absent)
	}
	unshrunk := slices.Clone(present)
	for i, it := range unshrunk {
		if it.awaitsShrinking() {
			unshrunk[i].Size = &traffic.Size{Replicas: it.live.Replicas}
		}
	}
	if result := e.converge(step, unshrunk, absent); result.step.State != v1alpha1.StepSucceeded {
		return result
	}
	return e.converge(step, present, absent)
}

func (it item) awaitsShrinking() bool { return it.ShrinksLast && it.live.Replicas > it.Size.Replicas }

// awaitsPrimaryLabel reports whether a Deployment has lost the label that a Service is about to select, or is still replacing
// its pods after this task has restored that label. A paused Deployment keeps its pods, and was checked before Sluice paused it.
func (e evaluator) awaitsPrimaryLabel(it item) bool {
	live := it.live
	if !it.NeedsPrimaryLabel || live.gone() || live.Paused {
		return false
	}
	rollingOut := !live.Rollout.Observed || live.Rollout.Total > live.Rollout.Updated
	return live.LacksPrimaryLabel || (rollingOut && live.changedSince(e.startedAt))
}

func (e evaluator) restorePrimaryLabel(it item) objectResult {
	if it.live.LacksPrimaryLabel {
		return e.write(it, Apply, "applying it again, because someone has removed the labels that its Service needs")
	}
	result := e.wait(it, "", "waiting for its old pods to go").asApplied()
	result.readyPods = it.live.Rollout.Updated
	return result
}

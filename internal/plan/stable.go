package plan

import (
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/pkg/readiness"
)

// advanceCheckStable fails if returning the requests to a stable version would take them from the only ready pods.
// A stable version that is merely between two pods, as after an eviction, gets the grace period.
func advanceCheckStable(in taskInput) taskResult {
	live := map[bundle.Ref]*Object{}
	for _, it := range in.presentItems(in.task.Target) {
		live[it.Ref] = it.live
	}
	hasReadyPod := func(ref bundle.Ref) bool { return !live[ref].gone() && live[ref].Rollout.Ready > 0 }
	for _, versions := range in.task.Versions {
		other, otherIsUp := slicesx.Find(versions.Others, hasReadyPod)
		if !otherIsUp || slices.ContainsFunc(versions.Stable, hasReadyPod) {
			continue
		}
		stable := live[versions.Stable[0]]
		if end := in.step.StartedAt.Add(in.observed.Patience); stable.Verdict.State != readiness.Failed && in.now.Before(end) {
			result := taskResult{step: in.step}
			result.runUntil(end, fmt.Sprintf("waiting for %s to have a ready pod", versions.Stable[0]))
			return result
		}
		message := fmt.Sprintf("%s has no ready pod, so %s still gets its requests", versions.Stable[0], other)
		if in.step.Undo {
			message += " until you deploy a version that works, or scale it to zero"
		}
		if cause := stable.Verdict.Message; cause != "" {
			message += " (" + cause + ")"
		}
		return in.finish(v1alpha1.StepFailed, message)
	}
	return in.finish(v1alpha1.StepSucceeded, "")
}

package plan

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// advanceGuard restores the Services and routes of a traffic split as soon as someone changes or deletes one of them. It also keeps the
// stable Deployment paused, scales up a candidate when the stable Deployment is scaled up, and maintains the number of updated pods of
// a staged workload. It fails if the API server keeps rejecting those writes, because the release then no longer controls where
// requests go.
func advanceGuard(in taskInput) taskResult {
	e := newEvaluator(in, in.policy)
	result := taskResult{step: in.step}
	var toRestore []item
	if in.splitInEffect() {
		items := withoutYielded(in.presentItems(in.task.Target))
		toRestore = slicesx.Filter(items, item.needsRestoring)
		result.updateStatus = func(status *v1alpha1.ReleaseStatus) { refreshStages(findStep(*status, in.task.Guards), items) }
	}
	for _, it := range toRestore {
		object := e.restore(it)
		object.identify(in.task.ID, it)
		// Without a driver, a DaemonSet would be left with its new template.
		result.needsDriver = result.needsDriver || it.Mode == program.Partial
		result.objects = append(result.objects, object.ObjectStatus)
		result.wakeAt = Earliest(result.wakeAt, object.wakeAt)
		if object.action != nil {
			result.actions = append(result.actions, *object.action)
		}
	}
	result.step.Message = ""
	switch failed := failedObjects(result.objects); {
	case len(failed) > 0:
		result.step.State = v1alpha1.StepFailed
		result.step.Message = failureMessage(failed)
		result.actions = nil
	case len(result.objects) > 0:
		result.step.Message = failureMessage(result.objects)
	case in.directive == maySucceed:
		result.step.State = v1alpha1.StepSucceeded
	}
	return result
}

// splitInEffect reports whether the task that a Guard protects has succeeded, and no later task has started to replace its split.
func (in taskInput) splitInEffect() bool {
	return StepOf(in.status, in.task.Guards).State == v1alpha1.StepSucceeded && !slices.ContainsFunc(in.task.YieldsTo, in.hasStarted)
}

func (in taskInput) hasStarted(id string) bool { return StepOf(in.status, id).StartedAt != nil }

// needsRestoring reports whether a Guard must write an object. A Deployment that is gone is left to the next step.
func (it item) needsRestoring() bool {
	switch it.Mode {
	case program.Pause:
		return !it.live.gone() && (!it.live.Paused || it.live.isStuckPaused())
	case program.Partial:
		return newStage(it).isUnsettled()
	case program.Scale:
		return !it.live.gone() && it.live.Replicas < it.Size.Replicas
	}
	return !it.upToDate || it.live.gone()
}

// restore writes an object again. The failure grace period starts with the first write that fails.
func (e evaluator) restore(it item) objectResult {
	switch {
	case it.Mode == program.Pause:
		return e.pause(it)
	case it.Mode == program.Partial:
		return e.restoreStage(it)
	case it.Mode == program.Scale:
		return e.scale(it, it.Size.Replicas)
	case it.live.Terminating:
		return e.applyGracePeriod(it, newResult(v1alpha1.ObjectProgressing, ReasonTerminating, "someone is deleting it"), 0)
	case it.live.Drift != nil:
		return e.correct(it)
	}
	return e.write(it, Apply, "restoring it, because someone has changed or deleted it")
}

package plan

import (
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// converge makes the cluster match the task's Target: it applies the objects that
// must be present, deletes those that must be absent, and waits for both.
func converge(in taskInput) taskResult {
	target := in.task.Target
	present := in.presentItems(target)
	for i := range present {
		// A step with a long timeout must not be cut short by the default timeout of one object.
		present[i].timeout = max(present[i].timeout, in.task.Timeout)
	}
	result := in.applyTimeout(newEvaluator(in, in.policy).convergeThenShrink(in.step, present, in.absentItems(target)))
	result.recordStages(present)
	if in.degraded {
		// Do not shift requests to a version that is failing. It is not enough that no new task
		// starts: this one may have started long ago, under another driver, when the version was healthy.
		result.actions = slices.DeleteFunc(result.actions, func(action Action) bool {
			return slices.ContainsFunc(target.Present, func(node program.Node) bool { return node.Ref == action.Ref && routesTraffic(node) })
		})
	}
	return result
}

// convergeAndDrain converges, and then records the new traffic split if the task has one.
//
// If the task changed an object, it keeps running for its drain time (Task.For),
// because a route reports that it is ready before the proxies have picked up the change.
func convergeAndDrain(in taskInput) taskResult {
	result := converge(in)
	if result.step.State != v1alpha1.StepSucceeded {
		return result
	}
	if in.policy.recordsTraffic {
		split := in.task.Traffic
		result.updateStatus = func(status *v1alpha1.ReleaseStatus) { status.Traffic = split }
	}
	drain := in.task.For
	// A change that was made shortly before the task started may still be propagating too.
	// A deleted route leaves no record of when that was.
	changed := len(in.task.Target.Absent) > 0 || slices.ContainsFunc(in.observed.Targets[in.task.ID].Present, func(object Object) bool {
		return object.changedSince(in.step.StartedAt.Add(-drain))
	})
	if drain > 0 && changed {
		if end := result.step.ProgressedAt.Add(drain); in.now.Before(end) {
			result.runUntil(end, "draining for "+drain.String())
		}
	}
	return result
}

// converge evaluates all objects, records any progress in the step, and returns the task's result.
func (e evaluator) converge(step v1alpha1.StepStatus, present, absent []item) taskResult {
	evaluateAll := func() []objectResult { return append(e.evaluateInOrder(present), e.evaluateInOrder(absent)...) }
	objects := evaluateAll()
	score := progressScore(objects)
	if score <= step.Best && !slices.ContainsFunc(objects, objectResult.writes) && !e.now.Before(e.stallsAt()) {
		e.stalled = true
		objects = evaluateAll()
	}
	// Only a new best score counts as progress, because the number of ready pods in a crash loop goes up and down forever.
	// A deletion counts too: it cannot repeat, and it makes room for whatever replaces the object.
	if score > step.Best || slices.ContainsFunc(objects, objectResult.deletes) {
		step.Best = max(score, step.Best)
		step.ProgressedAt = microTime(e.now)
		e.progressed = true
	}
	// No object may time out while a write is still to be tried: the previous driver may have died just before that write.
	if e.progressed || slices.ContainsFunc(objects, objectResult.writes) {
		e.progressedAt = e.now
		// Unless the write was only waiting for that timeout, which would then never come.
		if again := evaluateAll(); e.progressed || slices.ContainsFunc(again, objectResult.writes) {
			objects = again
		}
	}
	return summarize(step, objects, e.policy.bestEffort || len(absent) > 0)
}

// progressScore grows as objects are applied, pods become ready, and objects are done.
func progressScore(objects []objectResult) int32 {
	var score int32
	for _, object := range objects {
		score += object.readyPods
		if object.applied {
			score++
		}
		if object.done {
			score++
		}
	}
	return score
}

// summarize combines the results of a task's objects. Normally the first failed object fails the task.
// With continueOnFailure, the task keeps running for as long as any other object can still make progress.
func summarize(step v1alpha1.StepStatus, objects []objectResult, continueOnFailure bool) taskResult {
	result := taskResult{objects: make([]v1alpha1.ObjectStatus, len(objects))}
	var progressing []string
	step.Total = int32(len(objects))
	step.Done = 0
	for i, object := range objects {
		result.objects[i] = object.ObjectStatus
		result.wakeAt = Earliest(result.wakeAt, object.wakeAt)
		if object.action != nil {
			result.actions = append(result.actions, *object.action)
		}
		if object.done {
			step.Done++
		} else if object.State == v1alpha1.ObjectProgressing {
			progressing = append(progressing, RefOf(object.ObjectStatus).String())
		}
	}

	failed := failedObjects(result.objects)
	// Too many failed objects would push the other objects' grace period timers out of the
	// status, and those objects would never fail. Writes need no timer, so they can continue.
	statusFull := len(failed) >= maxRecorded/2 && !slices.ContainsFunc(objects, objectResult.writes)
	canProgress := len(progressing) > 0 || !result.wakeAt.IsZero()
	switch {
	case len(failed) > 0 && (!continueOnFailure || statusFull || !canProgress):
		step.State, step.Message = v1alpha1.StepFailed, failureMessage(failed)
		return taskResult{step: step, objects: result.objects}
	case step.Done == step.Total:
		step.State, step.Message = v1alpha1.StepSucceeded, ""
		result.wakeAt = time.Time{}
	case len(progressing) > 0:
		step.Message = "waiting for " + abbreviate(progressing)
	}
	result.step = step
	return result
}

func failedObjects(objects []v1alpha1.ObjectStatus) []v1alpha1.ObjectStatus {
	return slicesx.Filter(objects, func(o v1alpha1.ObjectStatus) bool { return o.State == v1alpha1.ObjectFailed })
}

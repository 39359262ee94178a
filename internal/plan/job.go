package plan

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/stringsx"
)

// AttemptOf identifies the current attempt of a step. For a check or an analysis, it also identifies the next sample.
func AttemptOf(release types.UID, step v1alpha1.StepStatus) program.Attempt {
	attempt := program.Attempt{Release: release, Task: step.Name, Number: step.Attempts}
	if len(step.Samples) > 0 {
		attempt.Sample = step.Done + step.Bad
	}
	if step.Analysis != nil {
		attempt.Sample = step.Analysis.Scrapes
	}
	return attempt
}

// TargetOf returns the objects that the caller must observe for a running task.
// For a hook, those depend on the attempt, and on whether its Job is being run or cleaned up.
func TargetOf(task program.Task, step v1alpha1.StepStatus, release types.UID) program.Target {
	switch {
	case task.Hook == nil:
		return task.Target
	case step.Result == "":
		return task.Hook.Target(AttemptOf(release, step))
	}
	return task.Hook.Removal(AttemptOf(release, step))
}

// advanceJob runs the Job of a hook, records the result in step.Result, and only then deletes the Job.
// This order lets any driver conclude that a Job which is absent and has no result has not run yet.
func advanceJob(in taskInput) taskResult {
	target := TargetOf(in.task, in.step, in.observed.UID)
	if in.step.Result == "" {
		return runHook(in, in.presentItems(target))
	}
	return cleanUpHook(in, in.absentItems(target))
}

// runHook creates the items, which are the hook's copies of configuration followed by its Job, and waits for the Job.
func runHook(in taskInput, items []item) taskResult {
	job := &items[len(items)-1]
	job.evaluate = evaluator.hookJob
	// The name is unique to the attempt, so an existing Job is the right one, and is never written again.
	job.upToDate = job.live.exists()
	job.skipWait = false
	job.timeout = in.task.Timeout

	result := newEvaluator(in, policy{}).converge(in.step, items, nil)
	jobStatus := result.objects[len(items)-1]
	state, message := result.step.State, ""
	switch {
	case state == v1alpha1.StepFailed && Reason(jobStatus.Reason) == ReasonDeleted:
		message = "outcome unknown: its Job was deleted before its result was seen"
	case state == v1alpha1.StepFailed:
		message = failedObjects(result.objects)[0].Message
	case state == v1alpha1.StepRunning && in.shouldStop(job.live.exists()):
		state, message = v1alpha1.StepSkipped, program.StoppedMessage
	case state == v1alpha1.StepRunning:
		return stillRunning(result, jobStatus.Message)
	}
	in.step.Result = state
	in.step.Message = stringsx.Truncate(message, maxMessage)
	in.step.ExitCode = job.live.Job.ExitCode
	in.step.Log = ""
	return taskResult{step: in.step, wakeAt: in.now, needsDriver: true}
}

// hookJob evaluates the Job of a hook. Once its container has exited, the result counts even if the Job is being deleted.
func (e evaluator) hookJob(it item) objectResult {
	if it.live.Job.ExitCode != nil {
		return e.trackJob(it, e.awaitReady(it))
	}
	return e.trackJob(it, e.apply(it))
}

// cleanUpHook saves the end of the Job's log, deletes the items, and ends the attempt with the recorded result.
// The first item is the Job. It is deleted because its finished pod would block evictions.
func cleanUpHook(in taskInput, items []item) taskResult {
	step := &in.step
	step.Log = cmp.Or(step.Log, logTail(items[0].live.Log))
	state, message := step.Result, step.Message
	exited := step.ExitCode != nil || state == v1alpha1.StepSucceeded
	if exited && slices.Contains(in.task.Hook.KeepAfter, state) {
		// The hook's delete policy keeps the Job.
		items = nil
	}
	// The pod is only worth waiting for if its container may still be running.
	deletion := newEvaluator(in, policy{deletesInBackground: exited}).converge(*step, nil, items)
	if deletion.step.State == v1alpha1.StepRunning {
		deletion.needsDriver = true
		return stillRunning(deletion, message)
	}

	if state == v1alpha1.StepFailed {
		message += quoteLastLine(step.Log)
	}
	stuck := hasFailed(deletion.step)
	if stuck {
		message = cmp.Or(message, "done") + "; its Job could not be deleted: " + deletion.step.Message
	}
	step.Result = ""
	result := in.finish(state, message)
	// A retry would run at the same time as the Job that could not be stopped.
	result.noRetry = stuck && !exited
	return result
}

// stillRunning replaces the progress of a hook's objects, which means nothing to the user, with a message.
func stillRunning(result taskResult, message string) taskResult {
	result.step.Message = stringsx.Truncate(message, maxMessage)
	result.step.Done, result.step.Total = 0, 0
	return result
}

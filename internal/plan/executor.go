package plan

import (
	"fmt"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/stringsx"
)

// An executor advances the running tasks of one Op. The planner calls it once for
// each such task in each call of Next, and handles dependencies, retries and rollback itself.
//
// For example, the HTTP executor first returns a Call action and leaves the step
// Running. When a later observation has the response, it returns the step as Succeeded or Failed.
type executor struct {
	advance func(taskInput) taskResult
	// noun, if set, introduces the step in the release's message: "gate qa: ...".
	noun string
	// needsShutdown means that a running task has work outside Sluice that cannot just be abandoned.
	// The executor is still called after a failure or an abort, with finishStartedWork or stopNow.
	needsShutdown bool
	// monitors means that the executor may report the release as degraded. It is called before the others.
	monitors bool
}

var executors = map[program.Op]executor{
	program.Converge:    {advance: convergeAndDrain},
	program.Prepare:     {advance: converge},
	program.Job:         {advance: advanceJob, noun: "step", needsShutdown: true},
	program.HTTP:        {advance: advanceCall, noun: "step", needsShutdown: true},
	program.Gate:        {advance: advanceGate, noun: "gate"},
	program.Wait:        {advance: advanceWait, noun: "step"},
	program.Check:       {advance: advanceCheck, noun: "check"},
	program.Analysis:    {advance: advanceAnalysis, noun: "analysis"},
	program.Watch:       {advance: advanceWatch, monitors: true},
	program.Verify:      {advance: advanceVerify},
	program.Guard:       {advance: advanceGuard},
	program.Skip:        {advance: advanceSkip, noun: "gate"},
	program.Handover:    {advance: advanceHandover, needsShutdown: true},
	program.CheckStable: {advance: advanceCheckStable},
	program.Release:     {advance: advanceTargets, noun: "step", needsShutdown: true},
}

// directive tells an executor what the planner wants from a running task. The values are in order of urgency.
type directive int

const (
	keepRunning directive = iota
	// maySucceed tells a background task with RunsUntil that the release waits for nothing else.
	maySucceed
	// finishStartedWork lets a Job or request that has started finish, but starts no new one.
	finishStartedWork
	// stopNow ends the task without waiting for its result.
	stopNow
)

// taskInput is everything that an executor knows about one running task.
type taskInput struct {
	task   program.Task
	policy policy
	step   v1alpha1.StepStatus
	// status is that of the whole release, for tasks that depend on how far other tasks have got.
	status v1alpha1.ReleaseStatus
	// recorded holds the objects of the task's previous result. It may lack some, because the status has a size limit.
	recorded  []v1alpha1.ObjectStatus
	observed  Observed
	directive directive
	// degraded is true while a monitored object is failing, but has not yet failed the release.
	degraded bool
	now      time.Time
}

// taskResult is what an executor decides for one task.
type taskResult struct {
	step    v1alpha1.StepStatus
	objects []v1alpha1.ObjectStatus
	actions []Action
	wakeAt  time.Time
	// updateStatus, if set, changes fields of the release's status that lie outside the step.
	updateStatus func(*v1alpha1.ReleaseStatus)

	// waitsForSignal means that the task waits for a person, such as for an approval, or for a freeze window in a pipeline's target.
	waitsForSignal bool
	// needsDriver means that the task makes no progress unless a driver is running, even if it runs in the background.
	needsDriver bool
	// degraded means that the task may be about to fail the release. No other task starts in the meantime.
	degraded bool
	// noRetry means that a failed attempt must not be retried.
	noRetry bool
}

// finish returns a result that ends the attempt.
func (in taskInput) finish(state v1alpha1.StepState, message string) taskResult {
	in.step.State = state
	in.step.Message = stringsx.Truncate(message, maxMessage)
	return taskResult{step: in.step}
}

// shouldStop reports whether the executor must give up its Job or request, given whether that has started.
func (in taskInput) shouldStop(started bool) bool {
	return in.directive == stopNow || (in.directive == finishStartedWork && !started)
}

// deadline returns when the attempt times out. It is only meaningful if the task has a timeout.
func (in taskInput) deadline() time.Time { return in.step.StartedAt.Add(in.task.Timeout) }

// applyTimeout fails a running task that is past its timeout, unless the task still has actions to take.
func (in taskInput) applyTimeout(result taskResult) taskResult {
	if in.task.Timeout == 0 || result.step.State != v1alpha1.StepRunning || len(result.actions) > 0 {
		return result
	}
	if in.now.Before(in.deadline()) {
		result.wakeAt = Earliest(result.wakeAt, in.deadline())
		return result
	}
	result.step.State = v1alpha1.StepFailed
	result.step.Message = timeoutMessage(in.task.Timeout, result.step.Message)
	result.wakeAt = time.Time{}
	return result
}

func timeoutMessage(timeout time.Duration, waitingFor string) string {
	return fmt.Sprintf("timed out after %s: %s", timeout, waitingFor)
}

// runUntil keeps a step Running until the given time.
func (r *taskResult) runUntil(end time.Time, message string) {
	r.step.State = v1alpha1.StepRunning
	r.step.Message = message
	r.wakeAt = end
}

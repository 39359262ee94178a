package plan

import (
	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/pkg/readiness"
)

// present evaluates an object that must exist, according to its Mode.
func (e evaluator) present(it item) objectResult {
	if e.awaitsPrimaryLabel(it) {
		return e.restorePrimaryLabel(it)
	}
	switch it.Mode {
	case program.Run:
		return e.runJob(it)
	case program.Ran:
		return e.keepJob(it)
	case program.Await:
		if !it.live.exists() {
			return e.wait(it, ReasonNotFound, "it does not exist yet")
		}
		// Its unready pods must not hold up the release that replaces them.
		if e.policy.awaitsOnlyRollouts && it.live.isPausedAtRest() {
			return pausedResult()
		}
		return e.awaitReady(it)
	case program.Stop:
		return e.scaleToZero(it)
	case program.Pause:
		return e.pause(it)
	case program.Partial:
		return e.stage(it)
	case program.Adopt:
		if !it.live.exists() || it.live.Borrowed {
			return e.write(it, Adopt, "adopting")
		}
		return newResult(v1alpha1.ObjectReady, ReasonAdopted, "").asDone()
	case program.Create:
		it.upToDate = it.live.exists()
	case program.Write:
		it.verdict = readiness.Verdict{State: readiness.Ready}
	}
	if it.Size != nil {
		return e.applyWithReplicas(it)
	}
	return e.apply(it)
}

const stuckPodsMessage = "replacing pods that are stuck on an earlier revision"

// apply writes an object if it is not up to date, and otherwise waits for it to become ready.
func (e evaluator) apply(it item) objectResult {
	switch {
	case it.live.Terminating:
		return e.wait(it, ReasonTerminating, "waiting for the old one to be deleted")
	case !it.upToDate && it.live.Drift != nil:
		return e.correct(it)
	case !it.upToDate:
		return e.write(it, Apply, "applying")
	case len(it.live.StuckPods) > 0:
		result := e.write(it, DeletePods, stuckPodsMessage)
		if result.action != nil {
			result.action.Pods = it.live.StuckPods
		}
		return result.asApplied()
	}
	return e.awaitReady(it)
}

// scaleToZero stops a workload, and waits until it has no pods, not even terminating ones.
func (e evaluator) scaleToZero(it item) objectResult {
	switch {
	case it.live.exists() && !it.live.Stopped:
		return e.write(it, Stop, "stopping")
	case it.live.Pods > 0:
		return e.wait(it, ReasonStopping, "waiting for its pods to terminate")
	}
	return newResult(v1alpha1.ObjectSuspended, ReasonStopped, "scaled to zero").asDone()
}

// pause pauses a Deployment, unless someone already has. Whoever that was decides when it is resumed.
func (e evaluator) pause(it item) objectResult {
	switch {
	case it.live.gone():
		return newResult(v1alpha1.ObjectRemoved, "", "").asDone()
	case it.live.isStuckPaused():
		return e.write(it, Resume, "resuming it until it has created its pods")
	case !it.live.Paused && it.live.Rollout.NoReplicaSets && !it.live.Rollout.Observed:
		return e.wait(it, ReasonPaused, "waiting for it to create its pods")
	case !it.live.Paused:
		return e.write(it, Pause, "pausing it, so that nothing replaces its pods")
	}
	return pausedResult()
}

func pausedResult() objectResult {
	return newResult(v1alpha1.ObjectSuspended, ReasonPaused, "paused, so that nothing replaces its pods").asDone().asApplied()
}

// isPausedAtRest reports whether Sluice has paused a Deployment that has only pods of its own template. One that is in the middle
// of a handover is paused too, but its controller still removes the old pods.
func (o *Object) isPausedAtRest() bool {
	return o.PausedBySluice && o.Paused && o.Rollout.Observed && o.Rollout.Total == o.Rollout.Updated
}

// isStuckPaused reports whether Sluice's pause keeps a Deployment from having any pods. A paused Deployment creates no
// ReplicaSet, which matters if it was restored from a backup without its own.
func (o *Object) isStuckPaused() bool { return o.PausedBySluice && o.Paused && o.Rollout.NoReplicaSets }

// runJob runs a Job of the application once. It first deletes an earlier Job
// of the same name that has a different spec, or that failed in another release.
func (e evaluator) runJob(it item) objectResult {
	job := it.live
	tracked := e.recorded[it.Ref].JobUID
	// If this task has already waited for another release's Job, that Job counts as this task's
	// run. Replacing it when it fails would be a retry that the user did not ask for.
	obsolete := (tracked == "" && job.failedInOtherRelease()) || (job.Job.SpecDiffers && (tracked == "" || tracked == job.UID))
	switch {
	case job.gone() || !obsolete:
		return e.trackJob(it, e.apply(it))
	case job.mayBeWorking():
		return e.wait(it, ReasonEarlierJobRunning, "an earlier Job of this name is still running: let it finish, or delete it")
	}
	return e.write(it, DeleteWithPods, "replacing the earlier Job")
}

// trackJob records the UID of a Job in its result, so that the task never starts the Job twice.
// If the recorded Job has been deleted, trackJob returns what is known about that Job instead.
func (e evaluator) trackJob(it item, result objectResult) objectResult {
	previous := e.recorded[it.Ref]
	succeeded := previous.State == v1alpha1.ObjectReady
	deleted := previous.JobUID != "" && previous.JobUID != it.live.UID
	switch {
	case deleted && (succeeded || it.skipWait):
		result = newResult(previous.State, Reason(previous.Reason), previous.Message).asDone().asApplied()
		result.Unverified = previous.Unverified
	case deleted:
		result = newResult(v1alpha1.ObjectFailed, ReasonDeleted, "the Job was deleted before its result was seen")
	case result.applied:
		result.JobUID = it.live.UID
		return result
	case previous.JobUID != "" && succeeded && it.live.Terminating:
		return objectResult{ObjectStatus: previous, applied: true, done: true}
	}
	result.JobUID = previous.JobUID
	return result
}

// keepJob evaluates a Job that ran in an earlier release. The Job is updated if it still exists, but never started.
func (e evaluator) keepJob(it item) objectResult {
	job := it.live
	switch {
	case e.policy.revertsChanges && !job.gone() && job.Job.SpecDiffers && !job.Job.Finished:
		return e.write(it, Delete, "stopping the Job of the abandoned release")
	case job.gone() || job.Job.SpecDiffers || job.failedInOtherRelease():
		return newResult(v1alpha1.ObjectReady, ReasonAlreadyRan, "it already ran, and is not started again").asDone().asApplied()
	}
	return e.apply(it)
}

func (o *Object) failedInOtherRelease() bool {
	return o.Job.FromOtherRelease && o.Job.Finished && o.Verdict.State == readiness.Failed
}

// mayBeWorking reports whether a Job may be in the middle of its work.
// A Job whose pod cannot be scheduled is not, and must not block the release that fixes it.
func (o *Object) mayBeWorking() bool {
	unschedulable := o.Verdict.Held && o.Verdict.Culprit == nil
	return !o.Job.Finished && o.Verdict.State == readiness.Progressing && !unschedulable
}

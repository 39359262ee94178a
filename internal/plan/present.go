package plan

import (
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/pkg/readiness"
)

// present examines an object that must exist and be ready, and whose turn has come.
func (s survey) present(node program.Node, object Object) finding {
	switch node.Mode {
	case program.Run:
		return s.run(node.Ref, object)
	case program.Ran:
		return s.ran(node.Ref, object)
	case program.Await:
		if object.UID == "" {
			return s.wait(object, "NotFound", "it does not exist yet")
		}
		return s.judge(node.Ref, object)
	case program.Stop:
		return s.stop(node.Ref, object)
	case program.Adopt:
		if object.UID == "" || object.Borrowed {
			return s.write(node.Ref, object, Action{Verb: Adopt}, "adopting")
		}
		return passed(v1alpha1.ObjectReady, "Adopted", "")
	case program.Create:
		object.Current = object.UID != ""
	case program.Write:
		object.Verdict = readiness.Verdict{State: readiness.Ready}
	}
	if node.Size != nil {
		return s.sized(node, object)
	}
	return s.apply(node.Ref, object)
}

func (s survey) apply(ref bundle.Ref, object Object) finding {
	switch {
	case object.Terminating:
		return s.wait(object, "Terminating", "waiting for the old one to be deleted")
	case !object.Current:
		return s.write(ref, object, Action{Verb: Apply}, "applying")
	case len(object.StuckPods) > 0:
		f := s.write(ref, object, Action{Verb: DeletePods, Pods: object.StuckPods}, "replacing pods that are stuck on an earlier revision")
		f.applied = true
		return f
	}
	return s.judge(ref, object)
}

// stop takes a workload down to no pods, not even one that is still shutting down.
func (s survey) stop(ref bundle.Ref, object Object) finding {
	switch {
	case object.UID != "" && !object.Stopped:
		return s.write(ref, object, Action{Verb: Stop}, "stopping")
	case object.Pods > 0:
		return s.wait(object, "Stopping", "waiting for its pods to go")
	}
	return passed(v1alpha1.ObjectSuspended, "Stopped", "stopped for the mid hooks")
}

// run starts a Job, once.
func (s survey) run(ref bundle.Ref, job Object) finding {
	uid, begun := s.ranBefore(ref)
	if begun && uid != job.UID {
		f := found(v1alpha1.ObjectFailed, "Deleted", "the Job was deleted before its result was seen")
		if before := s.recorded[ref]; before.State == v1alpha1.ObjectReady || job.SkipWait {
			f = passed(before.State, before.Reason, before.Message)
			f.applied, f.Unverified = true, before.Unverified
		}
		f.JobUID = uid
		return f
	}
	// An inherited Job that this task has waited for is its run: replacing it would be a retry that nobody asked for.
	if job.UID != "" && !job.Terminating && (job.Job.OtherWork || (failedEarlier(job) && !begun)) {
		if working(job) {
			return s.wait(job, "EarlierJobRunning", "an earlier Job of this name is still running: let it finish, or delete it")
		}
		return s.write(ref, job, Action{Verb: DeleteWithPods}, "replacing the earlier Job")
	}
	f := s.apply(ref, job)
	if f.applied {
		f.JobUID = job.UID
	} else if begun {
		f.JobUID = uid
		if before := s.recorded[ref]; job.Terminating && before.State == v1alpha1.ObjectReady {
			f = finding{ObjectStatus: before, applied: true, done: true}
		}
	}
	return f
}

// ran leaves a Job that has had its run. An undo stops the run that it abandons.
func (s survey) ran(ref bundle.Ref, job Object) finding {
	exists := job.UID != "" && !job.Terminating
	switch {
	case exists && job.Job.OtherWork && !job.Job.Finished && s.task.Target.Restore:
		return s.write(ref, job, Action{Verb: Delete}, "stopping the Job of the abandoned release")
	case !exists || job.Job.OtherWork || failedEarlier(job):
		f := passed(v1alpha1.ObjectReady, "AlreadyRan", "it has had its run, and is not started again")
		f.applied = true
		return f
	}
	return s.apply(ref, job)
}

// ranBefore returns the UID of the Job that this task has started under that name.
func (s survey) ranBefore(ref bundle.Ref) (types.UID, bool) {
	uid := s.recorded[ref].JobUID
	return uid, uid != ""
}

func failedEarlier(job Object) bool {
	return job.Job.Inherited && job.Job.Finished && job.Verdict.State == readiness.Failed
}

// working reports whether a Job may be in the middle of its work. One that cannot even start must not block its own fix.
func working(job Object) bool {
	unschedulable := job.Verdict.Held && job.Verdict.Culprit == nil
	return !job.Job.Finished && job.Verdict.State == readiness.Progressing && !unschedulable
}

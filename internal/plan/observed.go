package plan

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/pkg/readiness"
)

// Observed is what Next knows of the world.
type Observed struct {
	// UID is that of the Release or Run.
	UID types.UID
	// TargetStep is the stage after which the release is held. Empty is the end.
	TargetStep string
	// Abort says that somebody asked for the release to be undone.
	Abort bool
	// SupersededBy says what takes the release's place, such as "release 8". It is empty if nothing does.
	SupersededBy string
	Patience     time.Duration
	// Targets holds the objects of each task that Running returns, by its ID.
	Targets map[string]Objects
	// Calls holds the calls that this driver has begun for the attempts under way, by task.
	Calls map[string]CallState

	Signals []*v1alpha1.Signal
	// SignalsVerified says that the cluster refuses a Signal in another's name.
	SignalsVerified bool
}

// CallState is how far a call is.
type CallState struct {
	Done bool
	// Failure says why the call failed, if it did. Otherwise Summary says what came back.
	Failure, Summary string
	Data             map[string]string
}

// Objects are the objects of one Target, in its order.
type Objects struct {
	Present, Absent []Object
}

// Object is one object as it was last seen, never earlier than Sluice's own last write to it.
type Object struct {
	// UID is empty if the object does not exist, or is not the application's.
	UID         types.UID
	Terminating bool
	// Borrowed says that it is somebody else's, and is used as it is.
	Borrowed bool
	// Current says that the object is as the target wants it.
	Current bool
	// ChangedAt is when Sluice last changed the object, or when its deletion
	// began. The cluster keeps this time, so that a bounded status need not.
	ChangedAt time.Time

	Verdict readiness.Verdict
	// Log is the end of the log of the verdict's culprit, or of a hook that is to be removed.
	Log string
	// Statusless says that the object's kind has no status to wait for.
	Statusless bool
	SkipWait   bool
	Timeout    time.Duration

	// Refusal is the cluster's answer to the last attempt to bring the object to the target.
	Refusal *Refusal
	// KeepReason, if set, says why the object must not be deleted.
	KeepReason string
	Job        Job
	// Replicas is the number of pods that a workload asks for.
	Replicas int32
	// Stopped says that a workload's controller knows that it is to have no pods. Pods counts those that it has.
	Stopped bool
	Pods    int
	// StuckPods are a StatefulSet's unready pods of an abandoned revision. Its controller would wait on them for ever.
	StuckPods []Pod
}

// Job is what matters of a Job besides its verdict.
type Job struct {
	Finished bool
	// OtherWork says that the Job does something other than what the target wants done.
	OtherWork bool
	// Inherited says that another release started the Job.
	Inherited bool
	// ExitCode is that of a hook's container, once it has ended.
	ExitCode *int32
}

// Pod is one pod, in the namespace of its workload.
type Pod struct {
	Name string
	UID  types.UID
}

// Refusal is a write that the cluster turned down.
type Refusal struct {
	Message string
	// Final says that the same write can never succeed.
	Final   bool
	RetryAt time.Time
}

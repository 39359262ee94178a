package plan

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/analysis"
	"sluice.dev/sluice/pkg/readiness"
)

// Observed is everything that Next knows besides the program and the status:
// what users have asked for, and the state of the running tasks' objects and requests.
//
// For example, while the task "apply" is running, Targets["apply"].Present[0] describes
// the live object for the first node of that task's Target.
type Observed struct {
	// UID is the UID of the Release or Run.
	UID types.UID
	// TargetStep is the step after which the release pauses. If it is empty, the release runs to the end.
	TargetStep string
	// Abort is true if a user has asked to stop the release and roll it back.
	Abort bool
	// SupersededBy names what replaces the release, such as "release 8". It is empty if nothing does.
	SupersededBy string
	// Patience is the failure grace period (spec.patience): how long a failure that may heal is tolerated.
	Patience time.Duration
	// Targets holds the objects of each running task, by task ID.
	Targets map[string]Objects
	// Calls holds the requests that this driver has started for the current attempts, by task ID.
	Calls map[string]CallState

	// Pipeline is only set for a release of a pipeline.
	Pipeline ObservedPipeline
	// Signals are the approvals and rejections of gates.
	Signals []*v1alpha1.Signal
	// SignalsVerified is true if the cluster rejects a Signal that claims to be from another user.
	SignalsVerified bool
	// PooledVerdicts is only set in a lockstep target of a pipeline.
	PooledVerdicts []PooledVerdict
}

// CallState is the state of the HTTP request of a step or a check, or of the scrapes of an analysis.
type CallState struct {
	Done bool
	// Failure says why the request failed. It is empty if the request succeeded.
	Failure string
	// Summary describes a successful response, such as "status 200".
	Summary string
	// Data holds the values that were extracted from the response.
	Data map[string]string
	// Interval is what the scrapes of an analysis have found.
	Interval analysis.Interval
}

// Objects holds the observed objects of one Target, in the same order as the Target's nodes.
type Objects struct {
	Present, Absent []Object
}

// Object is what the driver has observed about one Kubernetes object.
// The observation may be stale, but it is never older than Sluice's own last write to the object.
//
// For example, a Deployment that was just applied has a UID, is up to date, and has a Progressing
// verdict. An object that has not been created yet has only its Timeout and SkipWait set.
type Object struct {
	// UID is empty if the object does not exist, or does not belong to the application.
	UID         types.UID
	Terminating bool
	// Borrowed is true if the application uses the object as it is, without owning it.
	Borrowed bool
	// UpToDate is true if the object has the content that the Target wants.
	UpToDate bool
	// Drift is set if the object was up to date, and someone else has changed it since.
	Drift *Drift
	// ChangedAt is when Sluice last changed the object, or when its deletion began.
	// It is read from the cluster, so the status does not need room for a time for each object.
	ChangedAt time.Time

	// SkipWait is true if the user has asked not to wait for the object to become ready.
	SkipWait bool
	// Timeout is how long the object may take to become ready, or to be deleted.
	Timeout time.Duration
	// Rejection is set if the API server rejected the last attempt to apply or delete the object.
	Rejection *Rejection
	// KeepReason, if set, says why the object must not be deleted.
	KeepReason string
	// NeverFound is true if an object that must be deleted has not existed since this process first looked for it.
	NeverFound bool

	Readiness
	Workload
	Job Job
}

// exists reports whether the object exists and belongs to the application. It may be terminating.
func (o *Object) exists() bool { return o.UID != "" }

// gone reports whether the object does not exist, or is being deleted.
func (o *Object) gone() bool { return !o.exists() || o.Terminating }

// changedSince reports whether Sluice changed the object at or after t. It allows for the API server keeping only whole seconds.
func (o *Object) changedSince(t time.Time) bool { return o.ChangedAt.After(t.Add(-time.Second)) }

// Drift describes how an object differs from the manifest that Sluice applied to it.
type Drift struct {
	// Fields names the changed fields, and Managers names the field managers that have changed them. Either may be unknown.
	Fields, Managers []string
	// ByHand is true unless one of the managers may be a controller.
	ByHand bool
	// PodTemplate is true if the change affects which pods run.
	PodTemplate bool
	// Corrections counts how often this driver has already undone drift of the object.
	Corrections int
}

// Readiness says whether an object is ready, and if not, why.
type Readiness struct {
	Verdict readiness.Verdict
	// Log is the end of the log of the container that explains the verdict, or of a hook's Job that is about to be deleted.
	Log string
	// Statusless is true if the object's kind has no status to wait for.
	Statusless bool
}

// Workload describes the pods of an object such as a Deployment or a StatefulSet.
type Workload struct {
	// Replicas is the desired number of pods.
	Replicas int32
	// Stopped is true if the workload is scaled to zero, and its controller has observed that.
	Stopped bool
	// Pods is the number of pods that a stopped workload still has.
	Pods int
	// StuckPods are a StatefulSet's unready pods of an abandoned revision. Its controller would wait for them forever.
	StuckPods []Pod
	// Paused is true if a Deployment is paused, and PausedBySluice if applying its manifest would resume it.
	Paused, PausedBySluice bool
	// LacksPrimaryLabel is true for a Deployment whose pod template does not have the label sluice.dev/primary.
	LacksPrimaryLabel bool
	// Rollout is only set for a Deployment.
	Rollout Rollout
	// Stage is only set for a workload of which Sluice has updated some pods, and for the candidate of such a Deployment.
	Stage Stage
}

// Stage describes the pods of a staged workload.
type Stage struct {
	// Observed is true if the controller has acted on the workload's present spec.
	Observed bool
	// Desired is the number of pods that the workload wants, and Available is the number that its controller counts as available.
	Desired, Available int32
	// Partition is that of a StatefulSet.
	Partition int32
	// HasNewTemplate is true while a DaemonSet has the template of its updated pods.
	HasNewTemplate bool
	// Pods holds those that are not terminating, in the order in which they are updated.
	Pods []StagedPod
}

// StagedPod is one pod of a staged workload.
type StagedPod struct {
	Pod
	Ready bool
	// Updated is true if the pod has the release's template.
	Updated bool
	// Revertible is true if this release or a superseded one has updated the pod, and deleting the pod would bring it back with the old
	// template.
	Revertible bool
}

// Rollout describes a Deployment's ReplicaSets, and how far its controller has got with them.
type Rollout struct {
	// Observed is true if the controller has acted on the Deployment's present spec.
	Observed bool
	// Updated counts the pods that have the Deployment's template, and Total counts all its pods that are not terminating.
	Updated, Total int32
	// Ready counts its ready pods, of any template.
	Ready int32
	// NoReplicaSets is true if the Deployment is known to have none.
	NoReplicaSets bool
	// MaxSurge is 0 unless the rolling update strategy gives it as a number of pods.
	MaxSurge int32
	// ReplicaSets and Denied are only set in a Handover task.
	ReplicaSets []ReplicaSet
	// Denied is true if the API server does not let Sluice read or write these ReplicaSets.
	Denied bool
}

// ReplicaSet is one of a Deployment's ReplicaSets.
type ReplicaSet struct {
	Name     string
	UID      types.UID
	Replicas int32
	// Current is true if it has the Deployment's pod template.
	Current bool
}

// Job is what matters about a Job besides its readiness.
type Job struct {
	Finished bool
	// SpecDiffers is true if the live Job has a different spec from the one that the Target wants to run.
	SpecDiffers bool
	// FromOtherRelease is true if another release started the Job.
	FromOtherRelease bool
	// ExitCode is the exit code of a hook's container, once the container has exited.
	ExitCode *int32
}

// Pod identifies a pod in the namespace of its workload.
type Pod struct {
	Name string
	UID  types.UID
}

// Rejection is the error with which the API server rejected a write.
type Rejection struct {
	Message string
	// Permanent is true if the same write can never succeed.
	Permanent bool
	// RetryAt is the earliest time to try the write again.
	RetryAt time.Time
}

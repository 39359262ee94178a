package plan

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
)

// Decision is the result of Next. If MustSave says so, the driver stores the status before it takes any of the actions.
//
// For example, when a Deployment's dependencies are ready, the Decision has an Apply action for it. Once
// the Deployment is rolling out, the Decision has no actions, and WakeAt is the time of its timeout.
type Decision struct {
	Status  v1alpha1.ReleaseStatus
	Actions []Action
	// Objects holds every object of the tasks that were advanced. Status.Objects has a size limit, and may hold fewer.
	Objects []v1alpha1.ObjectStatus
	// WakeAt is when to call Next again even if nothing has changed. Zero means never.
	// Taking an action counts as a change.
	WakeAt time.Time
}

// Verb is what an action does.
type Verb string

// The values of Verb.
const (
	// Apply creates or updates the object.
	Apply Verb = "apply"
	// Adopt makes the application the owner of an existing object.
	Adopt Verb = "adopt"
	// Stop scales a workload down to no pods.
	Stop Verb = "stop"
	// Delete deletes the object in the background, and leaves its dependents to the garbage collector.
	Delete Verb = "delete"
	// DeleteWithPods deletes the object in the foreground, so that it exists until its pods are gone.
	DeleteWithPods Verb = "delete with pods"
	// DeletePods deletes the pods listed in the action.
	DeletePods Verb = "delete pods"
	// Scale changes a Deployment's replica count, and nothing else.
	Scale Verb = "scale"
	// Pause pauses a Deployment, and keeps its ReplicaSets as they are.
	Pause Verb = "pause"
	// Resume undoes Pause.
	Resume Verb = "resume"
	// ApplyPaused applies a Deployment with spec.paused set, so that its new template starts no pods.
	ApplyPaused Verb = "apply paused"
	// DeleteReplicaSets deletes the ReplicaSets listed in the action.
	DeleteReplicaSets Verb = "delete ReplicaSets"
	// TakeReplicaSet gives the ReplicaSet listed in the action the Deployment's template, and the Deployment as its owner.
	TakeReplicaSet Verb = "take over ReplicaSet"
	// Call starts the task's HTTP request, or its scrapes. The result appears in a later observation. The action has no object.
	Call Verb = "call"
	// Ask passes a request to the Application of one of a pipeline's targets. The result appears in a later observation.
	Ask Verb = "ask"
)

// Action is one write or request. The driver may safely take it twice, or not at all.
type Action struct {
	Verb Verb
	// Task is the ID of the task that wants the action.
	Task string
	Ref  bundle.Ref
	// UID identifies the object that was observed. The action must not touch another object of the same name.
	// It is empty if the object did not exist.
	UID types.UID
	// Request is set for Ask.
	Request TargetRequest
	// Pods is set for DeletePods.
	Pods []Pod
	// Replicas, if set, overrides the replica count of the workload that is applied.
	Replicas *int32
	// MaxSurge is set for ApplyPaused, and overrides that of the manifest.
	MaxSurge int32
	// Partition is set for the Apply of a staged StatefulSet.
	Partition *int32
	// NewTemplate makes the Apply of a staged DaemonSet send the manifest's template. Otherwise it sends that of the old pods.
	NewTemplate bool
	// Temporary, for Scale, means that the next task to apply the Deployment must restore its replica count.
	Temporary bool
	// Tested, for ApplyPaused, names the ReplicaSet that the Deployment is about to take over.
	Tested string
	// ReplicaSets is set for DeleteReplicaSets and TakeReplicaSet.
	ReplicaSets []ReplicaSet
}

// Earliest returns the earlier of two times. The zero time means never, so it is later than any other.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

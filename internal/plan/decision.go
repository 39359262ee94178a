package plan

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
)

// Decision is the result of Next. If MustSave says so, its status is stored before any of its actions is taken.
type Decision struct {
	Status  v1alpha1.ReleaseStatus
	Actions []Action
	// Objects holds every object of the tasks that ran. Status holds only some.
	Objects []v1alpha1.ObjectStatus
	// WakeAt is when to call Next again even if nothing has changed; zero is never.
	// Taking an action counts as a change.
	WakeAt time.Time
}

// Verb is what an action does.
type Verb string

// The values of Verb.
const (
	Apply Verb = "apply"
	// Adopt makes somebody else's object the application's.
	Adopt Verb = "adopt"
	// Stop takes a workload down to no pods.
	Stop Verb = "stop"
	// Delete leaves the object's dependents to the garbage collector.
	Delete Verb = "delete"
	// DeleteWithPods keeps the object until its pods are gone.
	DeleteWithPods Verb = "delete with pods"
	// DeletePods deletes the action's Pods.
	DeletePods Verb = "delete pods"
	// Call begins the task's call, whose answer shows in a later observation. It has no object.
	Call Verb = "call"
)

// Action is one write. It is safe to repeat, and safe never to take.
type Action struct {
	Verb Verb
	Task string
	Ref  bundle.Ref
	// UID is the object that the decision was made on; no other may be touched. Empty means none.
	UID  types.UID
	Pods []Pod
	// Replicas, if set, replaces the size of the workload that is applied.
	Replicas *int32
}

// Sooner returns the earlier of two times, where zero is never.
func Sooner(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

package readiness

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// State is how far an object is from doing its job.
type State string

// The states of an object.
const (
	// Ready means that the object has reached what its spec asks for.
	Ready State = "Ready"
	// Progressing means that it has not, and may yet.
	Progressing State = "Progressing"
	// Suspended means that it was told to stand still, or has nothing to do yet.
	Suspended State = "Suspended"
	// Failed means that something is wrong. See [Verdict.MayHeal].
	Failed State = "Failed"
)

// Verdict is the answer to "is it done?".
type Verdict struct {
	State State
	// Reason is one CamelCase word for programs, such as ImagePullBackOff.
	Reason string
	// Message is one line for people. It names the root cause, and does not
	// change while the cause stays the same.
	Message string

	// MayHeal marks a failure that can pass with no change to the object, such
	// as an image pull, a crash loop, missing configuration or a quota.
	MayHeal bool
	// Held marks a Progressing object that a named cause holds up, where that is
	// no failure: an unschedulable pod, a Job between two attempts.
	Held bool
	// Silent marks a Progressing object on which nothing has reported, and
	// perhaps nothing ever will: no status, an Ingress with no address.
	Silent bool

	// ReadyPods counts the ready pods of a workload's newest revision.
	ReadyPods int32
	// Culprit is the container whose log explains the verdict, if there is one.
	Culprit *Culprit
	// RecheckAt is when the verdict may change although no object has. It is
	// zero for nearly all verdicts.
	RecheckAt time.Time
}

// Culprit is a container that has crashed or failed.
type Culprit struct {
	Namespace, Pod, Container string
	// Previous says that the failure is in the log of the run before the current one.
	Previous bool
	// Crashes counts the failed runs of all the object's containers, if they are
	// being restarted. It grows for as long as a crash loop lasts.
	Crashes int32
}

// Related holds what is known around an object. All of it is optional, and it
// may hold more than what belongs to the object.
type Related struct {
	Pods []*corev1.Pod
	// Owners are the objects between a workload and its pods: the ReplicaSets of
	// a Deployment, the ReplicationControllers of a DeploymentConfig. Their pod
	// templates tell which is the newest.
	Owners []*unstructured.Unstructured
	Events []*corev1.Event
	// Now lets a container that restarted a moment ago count as still crashing.
	Now time.Time
}

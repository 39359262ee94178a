package v1alpha1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Steps run one after the other.
//
// +listType=atomic
// +kubebuilder:validation:MaxItems=100
type Steps []Step

// Hooks are steps at fixed moments of an application's life.
type Hooks struct {
	// Pre runs before the release's steps, while the old version is untouched.
	// +optional
	Pre Steps `json:"pre,omitempty"`
	// Mid runs when the old pods of the changed Recreate workloads are gone, and the new ones not yet started.
	// +optional
	Mid Steps `json:"mid,omitempty"`
	// Post runs once everything is ready, before anything is pruned.
	// +optional
	Post Steps `json:"post,omitempty"`
	// Failure runs after a release has failed or was aborted, and the baseline has been restored.
	// +optional
	Failure Steps `json:"failure,omitempty"`
	// Delete runs before the application's objects are deleted.
	// +optional
	Delete Steps `json:"delete,omitempty"`
}

// Step has a name and exactly one action.
type Step struct {
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$`
	Name string `json:"name"`

	// +optional
	Apply *ApplyAction `json:"apply,omitempty"`
	// +optional
	Run *RunAction `json:"run,omitempty"`
	// +optional
	HTTP *HTTPAction `json:"http,omitempty"`
	// +optional
	Gate *GateAction `json:"gate,omitempty"`
	// +optional
	Wait *WaitAction `json:"wait,omitempty"`
	// +optional
	Check *CheckAction `json:"check,omitempty"`
	// +optional
	Traffic *TrafficAction `json:"traffic,omitempty"`
	// Flow runs the named flow in this place.
	// +optional
	Flow string `json:"flow,omitempty"`

	// Timeout bounds one attempt. The default is 30s for a call, none for a gate or a check,
	// and the Application's for a run and for each object of the other steps.
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="must be a positive duration, such as 10m"
	// +optional
	Timeout *metav1.Duration `json:"timeout,omitempty"`
	// When is CEL. The step is skipped if it is false.
	// +optional
	When string `json:"when,omitempty"`
	// FailurePolicy says what a failure of the step leads to. The default is Abort.
	// +optional
	FailurePolicy FailurePolicy `json:"failurePolicy,omitempty"`
	// Retries is how often Retry tries again. The default is 3.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	// +optional
	Retries *int32 `json:"retries,omitempty"`
	// Background lets the next step start at once. The release waits for this one before its post hooks.
	// +optional
	Background bool `json:"background,omitempty"`
}

// FailurePolicy says what a failure of a step leads to.
//
// +kubebuilder:validation:Enum=Abort;Retry;Ignore
type FailurePolicy string

// The values of FailurePolicy.
const (
	FailurePolicyAbort  FailurePolicy = "Abort"
	FailurePolicyRetry  FailurePolicy = "Retry"
	FailurePolicyIgnore FailurePolicy = "Ignore"
)

// ApplyAction applies some objects and what they need, and waits until they are ready. Empty, it takes all that is left.
type ApplyAction struct {
	// Objects are named as kind/name.
	// +listType=atomic
	// +optional
	Objects []string `json:"objects,omitempty"`
	// Selector picks objects by their labels, as in tier=db.
	// +optional
	Selector string `json:"selector,omitempty"`
}

// RunAction runs a Job.
type RunAction struct {
	// From names a workload, as kind/name, whose whole new pod template the Job inherits.
	// +optional
	From string `json:"from,omitempty"`
	// Container is the one of that template to run. The default is the pod's default container.
	// +optional
	Container string `json:"container,omitempty"`
	// +optional
	Image string `json:"image,omitempty"`
	// +listType=atomic
	// +optional
	Command []string `json:"command,omitempty"`
	// +listType=atomic
	// +optional
	Args []string `json:"args,omitempty"`
	// Env is as in a container, and is added to what is inherited.
	// +listType=atomic
	// +optional
	Env []corev1.EnvVar `json:"env,omitempty"`
}

// HTTPAction calls a URL, at least once, with an Idempotency-Key header.
type HTTPAction struct {
	URL string `json:"url"`
	// Method is GET, or POST if there is a body, unless set.
	// +optional
	Method string `json:"method,omitempty"`
	// +optional
	Headers map[string]string `json:"headers,omitempty"`
	// SecretRef names a Secret whose keys and values are more headers.
	// +optional
	SecretRef *SecretRef `json:"secretRef,omitempty"`
	// Body is text, or a map or list that is sent as JSON.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Body *runtime.RawExtension `json:"body,omitempty"`
	// Expect is CEL over status, headers, body and json. The default takes any 2xx.
	// +optional
	Expect string `json:"expect,omitempty"`
}

// SecretRef names a Secret in the Application's namespace.
type SecretRef struct {
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`
}

// GateAction waits for Signals.
type GateAction struct {
	// Count is how many distinct approvers open the gate. The default is 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=20
	// +optional
	Count *int32 `json:"count,omitempty"`
	// Approvers are user names, or group:NAME. With none, anybody who may create a Signal is one.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=512
	// +optional
	Approvers []string `json:"approvers,omitempty"`
	// Handle gives the gate a secret URL on the controller. Each distinct id that posts to it counts as an approver.
	// +optional
	Handle bool `json:"handle,omitempty"`
}

// WaitAction waits for a time, for objects that are not the application's, or both.
type WaitAction struct {
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s')",message="must be a duration, such as 5m"
	// +optional
	For *metav1.Duration `json:"for,omitempty"`
	// Objects are named as kind/name, in the Application's namespace.
	// +listType=atomic
	// +optional
	Objects []string `json:"objects,omitempty"`
}

// Promotion says who moves a release from step to step.
//
// +kubebuilder:validation:Enum=Automatic;Manual
type Promotion string

// The values of Promotion.
const (
	PromotionAutomatic Promotion = "Automatic"
	PromotionManual    Promotion = "Manual"
)

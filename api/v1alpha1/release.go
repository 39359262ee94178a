package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Release is one attempt to bring an application to one bundle. It is named APP-N.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=srel,categories=sluice
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.spec.reason`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.message`
type Release struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ReleaseSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status ReleaseStatus `json:"status,omitzero"`
}

// ReleaseSpec is immutable, but for abort.
//
// +kubebuilder:validation:XValidation:rule="has(self.baseline) == has(oldSelf.baseline) && has(self.rollback) == has(oldSelf.rollback) && has(self.requests) == has(oldSelf.requests) && has(self.requestedBy) == has(oldSelf.requestedBy)",message="only abort may change"
// +kubebuilder:validation:XValidation:rule="self.?abort.orValue(false) || !oldSelf.?abort.orValue(false)",message="an abort cannot be taken back"
type ReleaseSpec struct {
	// +kubebuilder:validation:MaxLength=53
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only abort may change"
	Application string `json:"application"`

	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only abort may change"
	Number int32 `json:"number"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only abort may change"
	Reason Reason `json:"reason"`

	// RequestedBy is who asked for the release, by their own account.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only abort may change"
	RequestedBy string `json:"requestedBy,omitempty"`

	// Input is the digest of the input that the bundle was made from.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only abort may change"
	Input Digest `json:"input"`

	// Bundle names the objects to release.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only abort may change"
	Bundle Digest `json:"bundle"`

	// Program names the tasks that release them, and those that undo it.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only abort may change"
	Program Digest `json:"program"`

	// Baseline is the release that an undo restores. A first release has none.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only abort may change"
	Baseline int32 `json:"baseline,omitempty"`

	// Inventory names the bundles whose objects may be live, oldest first.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only abort may change"
	Inventory []Digest `json:"inventory"`

	// Rollback is set when the bundle is that of an earlier release.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only abort may change"
	Rollback *Rollback `json:"rollback,omitempty"`

	// Requests are the Application's requests at the time; this release answers them.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only abort may change"
	Requests Requests `json:"requests,omitzero"`

	// Abort undoes the release, if it is still under way.
	// +optional
	Abort bool `json:"abort,omitempty"`
}

// Rollback says where a rollback went, and what it left.
type Rollback struct {
	// From is the release that was running.
	From int32 `json:"from"`
	// To is the release whose bundle is used.
	To int32 `json:"to"`
	// Overrides is the Application's input at the time. It is not released again unasked.
	Overrides Digest `json:"overrides"`
}

// Reason says why a Release was made.
//
// +kubebuilder:validation:Enum=Install;Changed;Retry;Rollback
type Reason string

// The values of Reason.
const (
	ReasonInstall  Reason = "Install"
	ReasonChanged  Reason = "Changed"
	ReasonRetry    Reason = "Retry"
	ReasonRollback Reason = "Rollback"
)

// Phase is how far a release is.
type Phase string

// The values of Phase. The last four are final.
const (
	PhaseProgressing Phase = "Progressing"
	PhaseRollingBack Phase = "RollingBack"
	PhaseComplete    Phase = "Complete"
	PhaseRolledBack  Phase = "RolledBack"
	PhaseFailed      Phase = "Failed"
	PhaseSuperseded  Phase = "Superseded"
)

// ReleaseStatus is all that a driver needs to carry on with a release. Its size is bounded.
type ReleaseStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// +optional
	Phase Phase `json:"phase,omitempty"`
	// Message says what the release waits for, or why it ended as it did.
	// +optional
	Message string `json:"message,omitempty"`
	// AchievedStep is the last step that succeeded, undoing aside.
	// +optional
	AchievedStep string `json:"achievedStep,omitempty"`
	// +optional
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`

	// +listType=atomic
	// +optional
	Steps []StepStatus `json:"steps,omitempty"`

	// Objects holds the objects that matter most: failures first. Each step counts all of its own.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	// +optional
	Objects []ObjectStatus `json:"objects,omitempty"`

	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// StepState is how far a step is.
type StepState string

// The values of StepState.
const (
	StepPending   StepState = "Pending"
	StepRunning   StepState = "Running"
	StepSucceeded StepState = "Succeeded"
	StepFailed    StepState = "Failed"
	// StepIgnored is a failure that the release goes on from.
	StepIgnored StepState = "Ignored"
	StepSkipped StepState = "Skipped"
)

// StepStatus is the state of one task of the program.
type StepStatus struct {
	Name  string    `json:"name"`
	State StepState `json:"state"`
	// Undo marks the steps that restore the baseline.
	// +optional
	Undo bool `json:"undo,omitempty"`
	// +optional
	Message string `json:"message,omitempty"`
	// +optional
	Attempts int32 `json:"attempts,omitempty"`
	// +optional
	StartedAt *metav1.MicroTime `json:"startedAt,omitempty"`
	// +optional
	FinishedAt *metav1.MicroTime `json:"finishedAt,omitempty"`

	// Total counts the step's objects.
	// +optional
	Total int32 `json:"total,omitempty"`
	// Done counts those that it no longer waits for.
	// +optional
	Done int32 `json:"done,omitempty"`

	// Best is the furthest that the step has come, in objects and ready pods.
	// +optional
	Best int32 `json:"best,omitempty"`
	// ProgressedAt is when Best last rose.
	// +optional
	ProgressedAt *metav1.MicroTime `json:"progressedAt,omitempty"`
}

// ObjectState is how far one object is.
type ObjectState string

// The values of ObjectState.
const (
	// ObjectPending is an object whose turn has not come.
	ObjectPending     ObjectState = "Pending"
	ObjectProgressing ObjectState = "Progressing"
	ObjectReady       ObjectState = "Ready"
	ObjectSuspended   ObjectState = "Suspended"
	ObjectFailed      ObjectState = "Failed"
	ObjectRemoved     ObjectState = "Removed"
	// ObjectKept is an object that has left the application and stays in the cluster.
	ObjectKept ObjectState = "Kept"
)

// ObjectStatus is the state of one object in one step.
type ObjectStatus struct {
	Step string `json:"step"`
	// +optional
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind"`
	// +optional
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Removal marks an object that the step removes.
	// +optional
	Removal bool `json:"removal,omitempty"`

	State ObjectState `json:"state"`
	// Unverified marks an object that was passed although nothing said that it is ready.
	// +optional
	Unverified bool `json:"unverified,omitempty"`
	// +optional
	Reason string `json:"reason,omitempty"`
	// +optional
	Message string `json:"message,omitempty"`
	// Log is the end of the log of the container that failed.
	// +optional
	Log string `json:"log,omitempty"`

	// FailingSince is when a failure that may heal was first seen.
	// +optional
	FailingSince *metav1.MicroTime `json:"failingSince,omitempty"`
	// Crashes is how often its containers had crashed when patience began to run.
	// +optional
	Crashes int32 `json:"crashes,omitempty"`
	// JobUID records that a Job was started, so that it is not started again if it vanishes.
	// +optional
	JobUID types.UID `json:"jobUID,omitempty"`
}

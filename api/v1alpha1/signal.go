package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Signal is one approval or rejection, of one pass through one gate of one Release or Run.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=sluice
// +kubebuilder:printcolumn:name="Gate",type=string,JSONPath=`.spec.gate`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.spec.status`
// +kubebuilder:printcolumn:name="By",type=string,JSONPath=`.spec.by`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Reason",type=string,priority=1,JSONPath=`.spec.reason`
type Signal struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a Signal cannot be changed"
	Spec SignalSpec `json:"spec"`
}

// SignalSpec is immutable. An admission policy holds by and groups to the caller's own.
type SignalSpec struct {
	// UID is that of the Release or Run.
	UID types.UID `json:"uid"`
	// Gate is the name of the step.
	// +kubebuilder:validation:MaxLength=1024
	Gate string `json:"gate"`
	// Pass counts the times that the gate has been reached, as the step's attempts do.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=1
	// +optional
	Pass int32 `json:"pass,omitempty"`

	Status SignalStatus `json:"status"`
	// By is the caller's user name, as `kubectl auth whoami` prints it.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	By string `json:"by"`
	// ID is set on a Signal that came through a handle. The policy allows it only to those with the verb relay.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	ID string `json:"id,omitempty"`
	// Groups are some of the caller's groups.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=512
	// +optional
	Groups []string `json:"groups,omitempty"`

	// +kubebuilder:validation:MaxLength=1024
	// +optional
	Reason string `json:"reason,omitempty"`
	// Data is what later steps read as steps.GATE.data.
	// +kubebuilder:validation:MaxProperties=32
	// +optional
	Data map[string]string `json:"data,omitempty"`
}

// SignalStatus is what a Signal says.
//
// +kubebuilder:validation:Enum=Success;Failure
type SignalStatus string

// The values of SignalStatus.
const (
	SignalSuccess SignalStatus = "Success"
	SignalFailure SignalStatus = "Failure"
)

// SignalRecord is a Signal that a gate has counted. It outlives the Signal.
type SignalRecord struct {
	By     string       `json:"by"`
	Status SignalStatus `json:"status"`
	Pass   int32        `json:"pass"`
	At     metav1.Time  `json:"at"`
	// +optional
	Reason string `json:"reason,omitempty"`
}

// Gate is a gate of a Release or Run. It stands in their spec for approvers, who cannot read the program.
type Gate struct {
	// +kubebuilder:validation:MaxLength=1024
	Name  string `json:"name"`
	Count int32  `json:"count"`
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=512
	// +optional
	Approvers []string `json:"approvers,omitempty"`
	// Handle is the fingerprint of the token in its URL, if it has one.
	// +optional
	Handle Digest `json:"handle,omitempty"`
	// Data names the keys without which a later step would fail.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=4096
	// +optional
	Data []string `json:"data,omitempty"`
}

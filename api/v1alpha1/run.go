package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Run is one execution of a flow, of the delete hooks, or of a change of pins.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=srun,categories=sluice
// +kubebuilder:printcolumn:name="Flow",type=string,JSONPath=`.spec.flow`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.message`
type Run struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec RunSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status ReleaseStatus `json:"status,omitzero"`
}

// RunList is a list of Runs.
//
// +kubebuilder:object:root=true
type RunList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Run `json:"items"`
}

// RunSpec is immutable, but for abort.
//
// +kubebuilder:validation:XValidation:rule="self.application == oldSelf.application && self.number == oldSelf.number && self.release == oldSelf.release && self.bundle == oldSelf.bundle && self.program == oldSelf.program",message="only abort may change"
// +kubebuilder:validation:XValidation:rule="has(self.flow) == has(oldSelf.flow) && has(self.deletion) == has(oldSelf.deletion) && has(self.gates) == has(oldSelf.gates) && has(self.repin) == has(oldSelf.repin) && has(self.requestedBy) == has(oldSelf.requestedBy)",message="only abort may change"
// +kubebuilder:validation:XValidation:rule="self.?abort.orValue(false) || !oldSelf.?abort.orValue(false)",message="an abort cannot be taken back"
type RunSpec struct {
	// +kubebuilder:validation:MaxLength=53
	Application string `json:"application"`
	// Number counts the application's Runs.
	// +kubebuilder:validation:Minimum=1
	Number int32 `json:"number"`
	// Flow is the flow that runs. It is empty for the delete hooks, and for a change of pins.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only abort may change"
	Flow string `json:"flow,omitempty"`
	// Deletion is the request for deletion that the delete hooks run for.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only abort may change"
	Deletion Digest `json:"deletion,omitempty"`
	// Repin is set if it changes the pins.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only abort may change"
	Repin *Repin `json:"repin,omitempty"`
	// RequestedBy is who asked for it, by their own account.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only abort may change"
	RequestedBy string `json:"requestedBy,omitempty"`

	// Release is the release that it runs against.
	Release int32 `json:"release"`
	// Bundle names that release's objects, as the Run leaves them.
	Bundle Digest `json:"bundle"`
	// Program names its tasks.
	Program Digest `json:"program"`
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only abort may change"
	Gates []Gate `json:"gates,omitempty"`

	// Abort stops it, if it is still under way.
	// +optional
	Abort bool `json:"abort,omitempty"`
}

// Repin is a change of the current release's pins.
type Repin struct {
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=14
	// +optional
	Pins []Pin `json:"pins,omitempty"`
	// Inventory names the bundles whose objects may be live, oldest first.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	Inventory []Digest `json:"inventory"`
}

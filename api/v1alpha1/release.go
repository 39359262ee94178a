package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Release is one attempt to bring an application to one bundle. It is named APP-N.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=srel,categories=sluice
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.spec.reason`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Achieved",type=string,JSONPath=`.status.achievedStep`
// +kubebuilder:printcolumn:name="Target",type=string,JSONPath=`.spec.targetStep`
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

// ReleaseList is a list of Releases.
//
// +kubebuilder:object:root=true
type ReleaseList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Release `json:"items"`
}

// ReleaseSpec is immutable, but for targetStep and abort.
//
// +kubebuilder:validation:XValidation:rule="has(self.baseline) == has(oldSelf.baseline) && has(self.rollback) == has(oldSelf.rollback) && has(self.requests) == has(oldSelf.requests) && has(self.requestedBy) == has(oldSelf.requestedBy) && has(self.steps) == has(oldSelf.steps) && has(self.gates) == has(oldSelf.gates) && has(self.applied) == has(oldSelf.applied) && has(self.pins) == has(oldSelf.pins)",message="only targetStep and abort may change"
// +kubebuilder:validation:XValidation:rule="has(self.restart) == has(oldSelf.restart) && has(self.content) == has(oldSelf.content) && has(self.chart) == has(oldSelf.chart) && has(self.chartName) == has(oldSelf.chartName) && has(self.adopted) == has(oldSelf.adopted) && has(self.deleteHooks) == has(oldSelf.deleteHooks)",message="only targetStep and abort may change"
// +kubebuilder:validation:XValidation:rule="self.?abort.orValue(false) || !oldSelf.?abort.orValue(false)",message="an abort cannot be taken back"
// +kubebuilder:validation:XValidation:rule="!has(self.targetStep) || self.targetStep.size() == 0 || (has(self.steps) && self.steps.exists(step, step == self.targetStep))",message="targetStep must be one of spec.steps, or empty"
type ReleaseSpec struct {
	// +kubebuilder:validation:MaxLength=53
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Application string `json:"application"`

	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Number int32 `json:"number"`

	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Reason Reason `json:"reason"`

	// RequestedBy is who asked for the release, by their own account.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	RequestedBy string `json:"requestedBy,omitempty"`

	// Input is the digest of the input that the bundle was made from.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Input Digest `json:"input"`

	// Bundle names the objects to release.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Bundle Digest `json:"bundle"`

	// Applied names them as they stand in the end, with their versions, if that differs.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Applied Digest `json:"applied,omitempty"`

	// Content is the digest of those objects less their restart tokens, if that differs.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Content Digest `json:"content,omitempty"`

	// Chart is the digest of the chart that was fetched for it, if one was.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Chart Digest `json:"chart,omitempty"`

	// ChartName is the name and version of its chart, if it has one.
	// +kubebuilder:validation:MaxLength=200
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	ChartName string `json:"chartName,omitempty"`

	// Adopted names the objects that it takes over, as they were found. They are part of its baseline.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Adopted Digest `json:"adopted,omitempty"`

	// DeleteHooks says that the bundle has hooks for the application's deletion.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	DeleteHooks bool `json:"deleteHooks,omitempty"`

	// Pins are those that it sets.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=14
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Pins []Pin `json:"pins,omitempty"`

	// Program names the tasks that release them, and those that undo it.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Program Digest `json:"program"`

	// Baseline is the release that an undo restores. A first release has none.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Baseline int32 `json:"baseline,omitempty"`

	// Inventory names the bundles whose objects may be live, oldest first.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Inventory []Digest `json:"inventory"`

	// Rollback is set when the bundle is that of an earlier release.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Rollback *Rollback `json:"rollback,omitempty"`

	// Restart is set when the bundle is that of the current release, with new pods.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Restart *Restart `json:"restart,omitempty"`

	// Requests are the Application's requests at the time; this release answers them.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Requests Requests `json:"requests,omitzero"`

	// Steps names the steps and hooks after which the release can be held, in order.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	// +kubebuilder:validation:items:MaxLength=1024
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Steps []string `json:"steps,omitempty"`

	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep and abort may change"
	Gates []Gate `json:"gates,omitempty"`

	// TargetStep holds the release after that step. Empty is the end. It never skips a gate.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	TargetStep string `json:"targetStep,omitempty"`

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

// Restart says what a restart replaces the pods of.
type Restart struct {
	// Of is the release whose bundle is used.
	Of int32 `json:"of"`
	// Workloads are those that are restarted. Empty is all.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=512
	// +optional
	Workloads []string `json:"workloads,omitempty"`
	// Overrides is the Application's input at the time. It is not released again unasked.
	Overrides Digest `json:"overrides"`
}

// Reason says why a Release was made.
//
// +kubebuilder:validation:Enum=Install;Changed;Retry;Rollback;Restart;Redeploy
type Reason string

// The values of Reason.
const (
	ReasonInstall  Reason = "Install"
	ReasonChanged  Reason = "Changed"
	ReasonRetry    Reason = "Retry"
	ReasonRollback Reason = "Rollback"
	ReasonRestart  Reason = "Restart"
	ReasonRedeploy Reason = "Redeploy"
)

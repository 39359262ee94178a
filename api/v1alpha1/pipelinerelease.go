package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// PipelineRelease records one attempt to release a Pipeline. Sluice creates it, and names it PIPELINE-N.
//
// It has the fields of a Release, and is approved, paused and aborted in the same way. Its spec.application names the Pipeline.
// It has no objects of its own: spec.targets and status.targets lead to the Release that it has made in each target.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=sprel,categories=sluice
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.spec.reason`
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.spec.revision`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Achieved",type=string,JSONPath=`.status.achievedStep`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,priority=1,JSONPath=`.status.message`
type PipelineRelease struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what this release applies, and where. Only targetStep, skipSteps, skippedTargets, abort and aborted may change.
	Spec ReleaseSpec `json:"spec"`

	// Status records the progress and the outcome of the release.
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status ReleaseStatus `json:"status,omitzero"`
}

// PipelineReleaseList is a list of PipelineReleases.
//
// +kubebuilder:object:root=true
type PipelineReleaseList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	// Items holds the PipelineReleases.
	Items []PipelineRelease `json:"items"`
}

// TargetAddress says where a target was when a PipelineRelease was created.
type TargetAddress struct {
	// Name is the name of the target.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// Context is the kubeconfig context with which the sluice command reaches the cluster.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Context string `json:"context,omitempty"`

	// KubeconfigSecret names the Secret with which the controller reaches the cluster.
	// +kubebuilder:validation:MaxLength=253
	// +optional
	KubeconfigSecret string `json:"kubeconfigSecret,omitempty"`

	// Namespace is the namespace of the target's Application.
	// +kubebuilder:validation:MaxLength=63
	Namespace string `json:"namespace"`

	// Cluster identifies the cluster. Sluice refuses a context or a Secret that now points to another cluster.
	// +optional
	Cluster ClusterID `json:"cluster,omitzero"`

	// Newest is the number of the target's newest Release when the PipelineRelease was created. Sluice reports any later
	// Release that the pipeline has not made.
	// +optional
	Newest int32 `json:"newest,omitempty"`
}

// ClusterID identifies a cluster. A field is absent if the user may not read it, so two IDs are compared by the first
// field that both have.
type ClusterID struct {
	// UID is the UID of the namespace kube-system.
	// +optional
	UID types.UID `json:"uid,omitempty"`

	// CA is a digest of the cluster's certificate authority, from the ConfigMap kube-root-ca.crt.
	// +optional
	CA Digest `json:"ca,omitempty"`

	// Server is a digest of the API server's address.
	// +optional
	Server Digest `json:"server,omitempty"`
}

// SkippedTarget records that a user has left a target out of a PipelineRelease.
type SkippedTarget struct {
	// Name is the name of the target.
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`

	// By names the user. The name is not verified.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	By string `json:"by,omitempty"`
}

// TargetState is the state of one target in a PipelineRelease: one of the constants here, or the Phase of its Release.
type TargetState string

// The values of TargetState that are not phases.
const (
	// TargetPending means that the pipeline has not changed the target.
	TargetPending TargetState = "Pending"
	// TargetUnknown means that the target's cluster cannot be reached.
	TargetUnknown TargetState = "Unknown"
	// TargetSkipped means that the target was left out.
	TargetSkipped TargetState = "Skipped"
)

// TargetRollback is the state of a pipeline's rollback in one target.
type TargetRollback string

// The values of TargetRollback.
const (
	// RollbackOwed means that the target waits for its turn, or for its cluster to be reachable again.
	RollbackOwed TargetRollback = "Owed"
	// RollbackInProgress means that the target is being rolled back.
	RollbackInProgress TargetRollback = "InProgress"
	// RollbackDone means that the target runs what it ran before.
	RollbackDone TargetRollback = "Done"
	// RollbackSkipped means that the target was left as it is, for example because someone has released to it since.
	RollbackSkipped TargetRollback = "Skipped"
	// RollbackFailed means that the rollback was tried, and failed.
	RollbackFailed TargetRollback = "Failed"
)

// TargetStatus is the progress of a PipelineRelease in one target.
type TargetStatus struct {
	// Name is the name of the target.
	Name string `json:"name"`

	// State is Pending, Unknown (the cluster cannot be reached), Skipped, or the phase of the target's Release.
	State TargetState `json:"state"`

	// Message says what the target is waiting for, or why it ended as it did.
	// +optional
	Message string `json:"message,omitempty"`

	// Step is the step that the target's Release is at.
	// +optional
	Step string `json:"step,omitempty"`

	// Release is the number of the target's Release that runs this input.
	// +optional
	Release int32 `json:"release,omitempty"`

	// Baseline is the number of the target's Release that a rollback returns to.
	// +optional
	Baseline int32 `json:"baseline,omitempty"`

	// Unchanged is true if the target already ran this input, so that the pipeline has made no Release there.
	// +optional
	Unchanged bool `json:"unchanged,omitempty"`

	// CausedFailure is true for the first target that has made a step of the pipeline fail.
	// +optional
	CausedFailure bool `json:"causedFailure,omitempty"`

	// Rollback is set if the pipeline has to roll the target back. It is Owed (not started), InProgress, Done, Skipped
	// or Failed.
	// +optional
	Rollback TargetRollback `json:"rollback,omitempty"`

	// RollbackRelease is the number of the target's Release that has rolled it back, if that took a new one.
	// +optional
	RollbackRelease int32 `json:"rollbackRelease,omitempty"`

	// StartedAt is when the target's turn came.
	// +optional
	StartedAt *metav1.Time `json:"startedAt,omitempty"`

	// FinishedAt is when the pipeline stopped waiting for the target's Release.
	// +optional
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`

	// UnreachableSince is set while the target's cluster cannot be reached.
	// +optional
	UnreachableSince *metav1.Time `json:"unreachableSince,omitempty"`
}

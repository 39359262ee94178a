package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Release records one attempt to release an Application. Sluice creates it, and names it APP-N.
//
// For example, shop-7 is the seventh release of the Application shop. Its spec refers to the rendered objects
// (the bundle) and the tasks that apply them (the program), both of which are stored in Secrets. Its status
// records how far the tasks have got, so that any sluice process can resume the release. Users change only
// spec.targetStep, to pause or promote the release, spec.skipSteps, and spec.abort with spec.aborted.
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

	// Spec says what this release applies. Only targetStep, skipSteps, abort and aborted may change.
	Spec ReleaseSpec `json:"spec"`

	// Status records the progress and the outcome of the release.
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

	// Items holds the Releases.
	Items []Release `json:"items"`
}

// ReleaseSpec says what a release applies. Only targetStep, skipSteps, skippedTargets, abort and aborted may change.
//
// +kubebuilder:validation:XValidation:rule="has(self.baseline) == has(oldSelf.baseline) && has(self.rollback) == has(oldSelf.rollback) && has(self.requests) == has(oldSelf.requests) && has(self.requestedBy) == has(oldSelf.requestedBy) && has(self.steps) == has(oldSelf.steps) && has(self.gates) == has(oldSelf.gates) && has(self.applied) == has(oldSelf.applied) && has(self.pins) == has(oldSelf.pins)",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
// +kubebuilder:validation:XValidation:rule="has(self.restart) == has(oldSelf.restart) && has(self.content) == has(oldSelf.content) && has(self.chart) == has(oldSelf.chart) && has(self.chartName) == has(oldSelf.chartName) && has(self.adopted) == has(oldSelf.adopted) && has(self.deleteHooks) == has(oldSelf.deleteHooks)",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
// +kubebuilder:validation:XValidation:rule="self.?abort.orValue(false) || !oldSelf.?abort.orValue(false)",message="an abort cannot be taken back"
// +kubebuilder:validation:XValidation:rule="!has(self.targetStep) || self.targetStep.size() == 0 || (has(self.steps) && self.steps.exists(step, step == self.targetStep))",message="targetStep must be one of spec.steps, or empty"
type ReleaseSpec struct {
	// Application is the name of the Application that is released, in the same namespace.
	// +kubebuilder:validation:MaxLength=53
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Application string `json:"application"`

	// Number is the release's position in the application's history, starting at 1.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Number int32 `json:"number"`

	// Reason says why the release was created. Install is the first release, and Changed follows a change to the
	// Application. Retry, Rollback, Restart and Redeploy were requested by a user.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Reason Reason `json:"reason"`

	// RequestedBy names the user who requested the release. It is copied from the Application's annotation
	// sluice.dev/requested-by, and is not verified.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	RequestedBy string `json:"requestedBy,omitempty"`

	// Revision identifies the version of the source that the release runs, usually by its Git commit. A rollback or
	// restart has the revision of the release whose objects it applies.
	// +kubebuilder:validation:MaxLength=256
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Revision string `json:"revision,omitempty"`

	// Description says what the release is for, in the words of the user who requested it.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Description string `json:"description,omitempty"`

	// Annotated holds digests of the Application's annotations sluice.dev/revision and sluice.dev/description. A later
	// release takes one of those annotations only if its value has changed since.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Annotated AnnotationDigests `json:"annotated,omitzero"`

	// Summary lists the release's images and the objects that it changes. It holds no value of a Secret. It is absent
	// if an earlier version of Sluice created the Release.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Summary *ReleaseSummary `json:"summary,omitempty"`

	// Upload is the digest of the files and values that the release was rendered from, which are stored in Secrets. It
	// is absent if an earlier version of Sluice rendered them, or if spec.source is inline and has no values.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Upload Digest `json:"upload,omitempty"`

	// IgnoreFreeze is set if the release was created during a freeze window, at a user's request.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	IgnoreFreeze *Justification `json:"ignoreFreeze,omitempty"`

	// Input is the digest of what the release was built from: the Application's source, values, hooks and steps, and
	// its traffic router and drain. Sluice creates a new release when the Application's input has a different
	// digest.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Input Digest `json:"input"`

	// Bundle is the digest of the release's rendered objects, which are stored in Secrets.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Bundle Digest `json:"bundle"`

	// Applied is the digest of the objects as they exist once the release completes, with their version labels
	// and the objects of pins. It is absent if it equals bundle, as it does when no Deployment is versioned.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Applied Digest `json:"applied,omitempty"`

	// Content is the digest of the rendered objects alone. It leaves out Helm hooks, the chart's name and version, and the
	// annotations sluice.dev/restart and sluice.dev/adopted-configuration. Two releases that differ only by a restart therefore
	// have the same content. It is absent if it equals spec.bundle.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Content Digest `json:"content,omitempty"`

	// Chart is the digest of the Helm chart that was downloaded for this release. It is absent if no chart was
	// downloaded.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Chart Digest `json:"chart,omitempty"`

	// ChartName is the name and version of the release's Helm chart. It is absent for other sources.
	// +kubebuilder:validation:MaxLength=200
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	ChartName string `json:"chartName,omitempty"`

	// Adopted is the digest of a stored copy of the existing objects that this release takes over, as they were
	// before it. If the release fails, they are restored from that copy.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Adopted Digest `json:"adopted,omitempty"`

	// DeleteHooks is true if the rendered objects include Helm hooks that run when the application is deleted.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	DeleteHooks bool `json:"deleteHooks,omitempty"`

	// Pins lists the earlier releases that this release keeps running and serving requests.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=14
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Pins []Pin `json:"pins,omitempty"`

	// Program is the digest of the release's compiled tasks, which are stored in Secrets. They include the tasks
	// that roll the release back.
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Program Digest `json:"program"`

	// Baseline is the number of the last release that completed before this one. It is restored if this release
	// fails or is aborted. It is absent if no release had completed.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Baseline int32 `json:"baseline,omitempty"`

	// Inventory lists the digests of all stored sets of objects (bundles) that may still have objects in the
	// cluster, oldest first. Sluice prunes the objects that are in the inventory but not in this release.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=1000
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Inventory []Digest `json:"inventory"`

	// Objects lists the release's objects, the steps that write them and the fields that they set, compressed.
	// It holds no value of a Secret. Sluice uses it to report health and drift without reading the Secrets that hold
	// the rendered objects. Its format is internal. It is absent if an earlier version of Sluice created the Release.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Objects string `json:"objects,omitempty"`

	// Rollback is set if this release is a rollback, which applies the objects of an earlier release.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Rollback *Rollback `json:"rollback,omitempty"`

	// Restart is set if this release is a restart, which applies the objects of the last completed release with new
	// pods.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Restart *Restart `json:"restart,omitempty"`

	// Requests holds the values that the Application's request annotations (such as sluice.dev/restart) had when
	// this release was created. A request with one of these values has been handled, and creates no further release.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Requests Requests `json:"requests,omitzero"`

	// Steps lists, in order, the names of the steps and hooks after which the release can pause. They are the valid
	// values of targetStep.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	// +kubebuilder:validation:items:MaxLength=1024
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Steps []string `json:"steps,omitempty"`

	// Gates describes the release's approval steps, for approvers who may not read the Secrets that hold the
	// release's tasks.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Gates []Gate `json:"gates,omitempty"`

	// Targets says where the targets of a PipelineRelease are. A Release has none.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Targets []TargetAddress `json:"targets,omitempty"`

	// RequestID is a random value that a PipelineRelease puts in the request annotations of its targets. The Release that it makes
	// in a target has the same value in spec.requests.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	RequestID string `json:"requestID,omitempty"`

	// SkippedTargets lists the targets that a PipelineRelease leaves as they are. More can be added while it is in progress.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	// +optional
	SkippedTargets []SkippedTarget `json:"skippedTargets,omitempty"`

	// Skippable lists the tasks that a hotfix may skip: those of traffic, wait, check and analysis steps, and of the gates
	// that need one approval, have no approvers or callback URL, and whose data no step reads.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	// +kubebuilder:validation:items:MaxLength=1024
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="only targetStep, skipSteps, skippedTargets, abort and aborted may change"
	Skippable []string `json:"skippable,omitempty"`

	// SkipSteps makes the release a hotfix. It can be set while the release is in progress, and cannot change afterwards.
	// +optional
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="skipSteps cannot change once it is set"
	SkipSteps *SkipSteps `json:"skipSteps,omitempty"`

	// TargetStep pauses the release after the named step, which must be one of spec.steps. Change it to promote the
	// release, or to return to an earlier step. Doing so never skips a gate. By default it is empty, and the release
	// runs to its end.
	// +kubebuilder:validation:MaxLength=1024
	// +optional
	TargetStep string `json:"targetStep,omitempty"`

	// Abort, set to true, stops a release that is in progress and rolls it back. It cannot be set to false again.
	// The default is false.
	// +optional
	Abort bool `json:"abort,omitempty"`

	// Aborted says who set abort, and why.
	// +optional
	Aborted *Justification `json:"aborted,omitempty"`
}

// Rollback describes a release that returns to the objects of an earlier release.
type Rollback struct {
	// From is the number of the release that was running when the rollback was requested.
	From int32 `json:"from"`

	// To is the number of the earlier release whose objects the rollback applies.
	To int32 `json:"to"`

	// Overrides is the digest of the Application's input (source, hooks and steps) at the time of the rollback. A
	// rollback does not change the Application's spec, so Sluice records that input here, and does not release it
	// again unless a user requests it.
	Overrides Digest `json:"overrides"`
}

// Restart describes a release that replaces pods and changes nothing else.
type Restart struct {
	// Of is the number of the release whose objects the restart applies.
	Of int32 `json:"of"`

	// Workloads lists the workloads whose pods are replaced. If it is empty, all workloads are restarted.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +kubebuilder:validation:items:MaxLength=512
	// +optional
	Workloads []string `json:"workloads,omitempty"`

	// Overrides is the digest of the Application's input (source, hooks and steps) at the time of the restart. After
	// a rollback it differs from the running release's input, and Sluice does not release it again unless a user
	// requests it.
	Overrides Digest `json:"overrides"`
}

// Reason says why a Release was created.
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

package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Pipeline releases one application to several targets, such as staging and then two production clusters. Each target gets
// an ordinary Application in its own cluster. Each attempt to release to all of them is recorded as a PipelineRelease.
//
// The Pipeline and its PipelineReleases are kept in one of the targets, its home. The request annotations of an Application,
// such as sluice.dev/retry and sluice.dev/rollback, work on a Pipeline too.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=spipe,categories=sluice
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Current",type=integer,JSONPath=`.status.current`
// +kubebuilder:printcolumn:name="Release",type=integer,JSONPath=`.status.release`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 53 && !self.metadata.name.contains('.')",message="the name must have at most 53 characters and no dot"
type Pipeline struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says what to release, where, and in what order.
	Spec PipelineSpec `json:"spec"`

	// Status summarizes the pipeline's PipelineReleases. It has the same fields as the status of an Application.
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status ApplicationStatus `json:"status,omitzero"`
}

// PipelineList is a list of Pipelines.
//
// +kubebuilder:object:root=true
type PipelineList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	// Items holds the Pipelines.
	Items []Pipeline `json:"items"`
}

// PipelineSpec says what to release, where, and in what order.
type PipelineSpec struct {
	// Application is the spec of the Application that every target gets, before that target's overrides. `sluice deploy`
	// stores it in Secrets instead, because it may hold secret values, and sets upload.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Application *runtime.RawExtension `json:"application,omitempty"`

	// Upload is the digest of what `sluice deploy` has stored for the targets. The command sets it; do not set it by hand. It
	// is ignored if application is set.
	// +optional
	Upload Digest `json:"upload,omitempty"`

	// Targets lists the places to release to. Each is a namespace in a cluster.
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=200
	Targets []Target `json:"targets"`

	// Steps are what each release of the pipeline does, in order. Every target must be in exactly one release step. By default
	// the pipeline releases to one target after another.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Steps []PipelineStep `json:"steps,omitempty"`

	// Home names the target that holds the Pipeline, its history and its input. Whoever may deploy there can bypass the
	// pipeline's gates and read every target's values, so choose the most trusted target.
	// +kubebuilder:validation:MaxLength=63
	Home string `json:"home"`

	// OnFailure says which other targets are rolled back when the pipeline fails. The failing target always follows its own
	// onFailure. RollbackStep rolls back the other targets of the same step. RollbackAll rolls back every target, in reverse
	// order. Hold rolls back none. The default is RollbackStep.
	// +optional
	OnFailure PipelineOnFailure `json:"onFailure,omitempty"`

	// ServiceAccountName hands the pipeline to the Sluice controller of its home cluster, which then impersonates this
	// ServiceAccount of the Pipeline's namespace. By default a pipeline advances only while a sluice command is running.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`

	// Windows are freeze windows: recurring periods during which the pipeline starts no new release. To keep a release that is
	// in progress out of one target, give that target's Application windows.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=50
	// +optional
	Windows []Window `json:"windows,omitempty"`

	// Notify lists the webhooks to call when a release of the pipeline starts, waits, completes or fails.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	// +optional
	Notify []Notification `json:"notify,omitempty"`

	// RevisionHistoryLimit is how many PipelineReleases are kept. The default is 10.
	// +kubebuilder:validation:Minimum=0
	// +optional
	RevisionHistoryLimit *int32 `json:"revisionHistoryLimit,omitempty"`
}

// Target is a namespace in a cluster that a pipeline releases to.
type Target struct {
	// Name identifies the target in steps and commands. It must be unique.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$`
	Name string `json:"name"`

	// Context is the kubeconfig context with which the sluice command reaches the cluster. The default is the current context.
	// +kubebuilder:validation:MaxLength=512
	// +optional
	Context string `json:"context,omitempty"`

	// KubeconfigSecretRef names a Secret with a kubeconfig under the key value, with which the controller reaches the cluster.
	// That kubeconfig may not run programs or read files. By default the target is in the controller's own cluster.
	// +optional
	KubeconfigSecretRef *SecretRef `json:"kubeconfigSecretRef,omitempty"`

	// Namespace is the namespace of the target's Application. The default is the namespace in the Pipeline's metadata. If
	// the Pipeline has none, the sluice command uses the namespace of the context.
	// +kubebuilder:validation:MaxLength=63
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Labels let a release step choose the target with a selector.
	// +optional
	Labels map[string]string `json:"labels,omitempty"`

	// Overrides is merged into spec.application for this target. Maps merge and lists replace, except that valuesFiles,
	// valuesFrom and patches append, and sources merge by name. A null removes a field.
	// +kubebuilder:pruning:PreserveUnknownFields
	// +optional
	Overrides *runtime.RawExtension `json:"overrides,omitempty"`
}

// PipelineStep is one step of a pipeline. It has a name and exactly one action: release, gate, wait, http or check.
type PipelineStep struct {
	// Name identifies the step in commands, expressions and statuses. It must be unique.
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$`
	Name string `json:"name"`

	// Release releases the application to some of the targets, and waits until each of those releases is Complete.
	// +optional
	Release *ReleaseAction `json:"release,omitempty"`

	// Gate waits for approval, such as by `sluice approve`. One rejection fails the step.
	// +optional
	Gate *GateAction `json:"gate,omitempty"`

	// Wait waits for a fixed time, until objects in the home target are ready, or both.
	// +optional
	Wait *WaitAction `json:"wait,omitempty"`

	// HTTP sends an HTTP request. A Service or Secret that it names is in the home target.
	// +optional
	HTTP *HTTPAction `json:"http,omitempty"`

	// Check repeats a Prometheus query or an HTTP request, and fails if the result is out of bounds.
	// +optional
	Check *CheckAction `json:"check,omitempty"`

	// Timeout limits one attempt of the step. For a release step it is how long a target may be unreachable before it counts
	// as failed, and the default is 10m. The default is 30s for http, and no limit for gate and check.
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="must be a positive duration, such as 10m"
	// +optional
	Timeout *metav1.Duration `json:"timeout,omitempty"`

	// When is a CEL expression, such as !release.first. The step is skipped if it is false. A release step cannot have one.
	// +optional
	When string `json:"when,omitempty"`

	// FailurePolicy says what happens if the step fails: Abort, Retry or Ignore. The default is Abort. A release step has
	// maxFailures instead.
	// +optional
	FailurePolicy FailurePolicy `json:"failurePolicy,omitempty"`

	// Retries is how many more attempts a failed step gets. It requires failurePolicy: Retry. The default is 3.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1000
	// +optional
	Retries *int32 `json:"retries,omitempty"`

	// Background starts the next step without waiting for this one. A release step cannot run in the background.
	// +optional
	Background bool `json:"background,omitempty"`
}

// ReleaseAction releases the application to the targets that targets names and those that selector matches.
type ReleaseAction struct {
	// Targets lists targets by name, in the order in which they start.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	// +optional
	Targets []string `json:"targets,omitempty"`

	// Selector is a label selector, such as env=prod. The targets that it matches start in the order of spec.targets.
	// +optional
	Selector string `json:"selector,omitempty"`

	// Lockstep releases to all of the targets at once. All of them finish their pre hooks, and then each of their steps, before
	// any starts the next. One failure aborts them all. The targets must have the same steps.
	// +optional
	Lockstep bool `json:"lockstep,omitempty"`

	// MaxParallel is how many of the targets release at the same time. The default is 1.
	// +kubebuilder:validation:Minimum=1
	// +optional
	MaxParallel *int32 `json:"maxParallel,omitempty"`

	// MaxFailures is how many of the targets may fail without failing the step. The default is 0.
	// +kubebuilder:validation:Minimum=0
	// +optional
	MaxFailures int32 `json:"maxFailures,omitempty"`
}

// PipelineOnFailure says which targets are rolled back when a pipeline fails.
//
// +kubebuilder:validation:Enum=RollbackStep;RollbackAll;Hold
type PipelineOnFailure string

// The values of PipelineOnFailure.
const (
	PipelineRollbackStep PipelineOnFailure = "RollbackStep"
	PipelineRollbackAll  PipelineOnFailure = "RollbackAll"
	PipelineHold         PipelineOnFailure = "Hold"
)

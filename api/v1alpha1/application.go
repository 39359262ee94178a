package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Application is what the user wants to run. The engine never writes its spec.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:resource:shortName=sapp,categories=sluice
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Current",type=integer,JSONPath=`.status.current`
// +kubebuilder:printcolumn:name="Release",type=integer,JSONPath=`.status.release`
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=`.status.phase`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Account",type=string,priority=1,JSONPath=`.spec.serviceAccountName`
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:validation:XValidation:rule="self.metadata.name.size() <= 53 && !self.metadata.name.contains('.')",message="the name must have at most 53 characters and no dot"
type Application struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ApplicationSpec `json:"spec"`
	// +kubebuilder:default={"observedGeneration":-1}
	// +optional
	Status ApplicationStatus `json:"status,omitzero"`
}

// ApplicationList is a list of Applications.
//
// +kubebuilder:object:root=true
type ApplicationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Application `json:"items"`
}

// ApplicationSpec says what to release, and how.
type ApplicationSpec struct {
	Source Source `json:"source"`

	// ServiceAccountName has the controller drive the application, as this account of its namespace.
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$`
	// +optional
	ServiceAccountName string `json:"serviceAccountName,omitempty"`

	// Adopt takes over objects that exist and are no other Application's, such as those of Helm or kubectl.
	// +optional
	Adopt bool `json:"adopt,omitempty"`

	// +optional
	Hooks Hooks `json:"hooks,omitzero"`

	// Steps are the course of a release. With no apply among them, everything is applied first.
	// +optional
	Steps Steps `json:"steps,omitempty"`

	// Flows are named lists of steps, for use in other lists and by sluice run.
	// +kubebuilder:validation:MaxProperties=50
	// +optional
	Flows map[string]Steps `json:"flows,omitempty"`

	// Promotion, as Manual, holds each release after its first step. The default is Automatic.
	// +optional
	Promotion Promotion `json:"promotion,omitempty"`

	// DependsOn adds edges: each key, as kind/name, is applied once the objects that it lists are ready.
	// +optional
	DependsOn map[string][]string `json:"dependsOn,omitempty"`

	// +optional
	Traffic Traffic `json:"traffic,omitzero"`

	// OnFailure says what becomes of a release that fails. The default is Rollback.
	// +optional
	OnFailure OnFailure `json:"onFailure,omitempty"`

	// Timeout is how long one object may take to become ready. The default is 10m.
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="must be a positive duration, such as 10m"
	// +optional
	Timeout *metav1.Duration `json:"timeout,omitempty"`

	// Patience is how long a failure that may heal is given, counted from when
	// the release last made progress. The default is 30s.
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s')",message="must be a duration, such as 30s"
	// +optional
	Patience *metav1.Duration `json:"patience,omitempty"`

	// SkipWait lists objects, as kind/name, that are applied but not waited for.
	// +listType=atomic
	// +optional
	SkipWait []string `json:"skipWait,omitempty"`

	// Readiness replaces Sluice's judgement of some kinds.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=100
	// +optional
	Readiness []ReadinessRule `json:"readiness,omitempty"`

	// Windows are the times in which no new release starts.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=50
	// +optional
	Windows []Window `json:"windows,omitempty"`

	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	// +optional
	Notify []Notification `json:"notify,omitempty"`

	// RevisionHistoryLimit is how many Releases are kept. The newest, the
	// current and the pinned ones are kept whatever it says. The default is 10.
	// +kubebuilder:validation:Minimum=0
	// +optional
	RevisionHistoryLimit *int32 `json:"revisionHistoryLimit,omitempty"`
}

// Digest names content by the version of its format and a hash.
//
// +kubebuilder:validation:MaxLength=63
// +kubebuilder:validation:Pattern=`^v[0-9]+-[0-9a-f]+$`
type Digest string

// OnFailure says what becomes of a release that fails.
//
// +kubebuilder:validation:Enum=Rollback;Hold
type OnFailure string

// The values of OnFailure.
const (
	OnFailureRollback OnFailure = "Rollback"
	OnFailureHold     OnFailure = "Hold"
)

// ReadinessRule judges the objects of one kind with CEL, which sees the object as self.
//
// +kubebuilder:validation:XValidation:rule="has(self.ready) || has(self.failed)",message="set ready, failed or both"
type ReadinessRule struct {
	// +optional
	Group string `json:"group,omitempty"`
	// +kubebuilder:validation:MinLength=1
	Kind string `json:"kind"`
	// Ready is true when the object is ready.
	// +optional
	Ready string `json:"ready,omitempty"`
	// Failed is true when the object has failed for good.
	// +optional
	Failed string `json:"failed,omitempty"`
}

// ApplicationStatus sums up the application's Releases.
type ApplicationStatus struct {
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Seen is the digest of the generation and the requests that this status answers.
	// +optional
	Seen Digest `json:"seen,omitempty"`

	// Current is the number of the last release that completed.
	// +optional
	Current int32 `json:"current,omitempty"`

	// Release is the number of the newest release.
	// +optional
	Release int32 `json:"release,omitempty"`

	// Phase is the phase of the newest release.
	// +optional
	Phase Phase `json:"phase,omitempty"`

	// Handled echoes the request annotations, once their Release exists.
	// +optional
	Handled Requests `json:"handled,omitzero"`

	// Traffic is how requests were last divided.
	// +listType=atomic
	// +optional
	Traffic []Split `json:"traffic,omitempty"`

	// Gates are those that wait, in a release or a Run.
	// +listType=atomic
	// +optional
	Gates []Gate `json:"gates,omitempty"`

	// +optional
	Repair RepairStatus `json:"repair,omitzero"`

	// FrozenUntil is when the release that a window holds will start.
	// +optional
	FrozenUntil *metav1.Time `json:"frozenUntil,omitempty"`

	// HandleURL is where the controller serves the handles of gates.
	// +optional
	HandleURL string `json:"handleURL,omitempty"`

	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// Requests holds the values of the request annotations.
type Requests struct {
	// +optional
	Retry string `json:"retry,omitempty"`
	// +optional
	Rollback string `json:"rollback,omitempty"`
	// +optional
	Restart string `json:"restart,omitempty"`
	// +optional
	Redeploy string `json:"redeploy,omitempty"`
	// +optional
	Until string `json:"until,omitempty"`
}

// The conditions of an Application and of a Release.
const (
	ConditionReady       = "Ready"
	ConditionReconciling = "Reconciling"
	ConditionStalled     = "Stalled"
)

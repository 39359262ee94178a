package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Phase is the overall state of a Release or Run.
type Phase string

// The values of Phase. The last four are final.
const (
	// PhaseProgressing means that tasks are running.
	PhaseProgressing Phase = "Progressing"
	// PhaseWaiting means that the release is waiting for approval at a gate, or is paused at its targetStep.
	PhaseWaiting Phase = "Waiting"
	// PhaseRollingBack means that the release failed or was aborted, and its rollback is in progress.
	PhaseRollingBack Phase = "RollingBack"
	// PhaseComplete means that the release succeeded.
	PhaseComplete Phase = "Complete"
	// PhaseRolledBack means that the release failed or was aborted, and what ran before it has been restored.
	PhaseRolledBack Phase = "RolledBack"
	// PhaseFailed means that the release failed or was aborted, and was not rolled back or could not be.
	PhaseFailed Phase = "Failed"
	// PhaseSuperseded means that newer work, such as the next release, replaced this one before it ended.
	PhaseSuperseded Phase = "Superseded"
)

// Ended reports whether the phase is final: a Release or Run in this phase does no more work.
func (p Phase) Ended() bool {
	return p == PhaseComplete || p == PhaseRolledBack || p == PhaseFailed || p == PhaseSuperseded
}

// ReleaseStatus records the progress of a Release or Run. It holds everything that another sluice process needs
// to resume the work. Its lists and logs are truncated, so that it always fits in etcd.
type ReleaseStatus struct {
	// ObservedGeneration is the metadata.generation that this status describes. It is -1 until Sluice has started
	// the Release or Run.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Phase is the overall state. While the work is in progress it is Progressing, Waiting (at a gate, or paused) or
	// RollingBack. Afterwards it is Complete, RolledBack, Failed or Superseded.
	// +optional
	Phase Phase `json:"phase,omitempty"`

	// Message says what the Release or Run is waiting for, or why it ended as it did.
	// +optional
	Message string `json:"message,omitempty"`

	// Cause is the failure or abort that stopped the Release or Run from going forward. It is empty until then.
	// +optional
	Cause string `json:"cause,omitempty"`

	// AchievedStep is the last of a Release's spec.steps that has been passed. The release is paused when this
	// equals spec.targetStep.
	// +optional
	AchievedStep string `json:"achievedStep,omitempty"`

	// FinishedAt is when the Release or Run ended.
	// +optional
	FinishedAt *metav1.Time `json:"finishedAt,omitempty"`

	// Steps holds the state of each task: the user's hooks and steps, and those that Sluice adds, such as apply and
	// prune.
	// +listType=atomic
	// +optional
	Steps []StepStatus `json:"steps,omitempty"`

	// Traffic is the split of requests between versions that this Release or Run last applied, for each Service. It
	// is not measured from live traffic.
	// +listType=atomic
	// +optional
	Traffic []Split `json:"traffic,omitempty"`

	// Targets holds the progress of a PipelineRelease in each target whose turn has come. A Release or Run has none.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	// +optional
	Targets []TargetStatus `json:"targets,omitempty"`

	// Objects holds the state of up to 200 objects, with failed objects first. The total and done fields of each
	// step count all of the step's objects, including those that are not listed here.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=200
	// +optional
	Objects []ObjectStatus `json:"objects,omitempty"`

	// Conditions are Ready, Reconciling and Stalled, of which exactly one is true. Ready means that the Release or
	// Run completed, Reconciling that it has not ended yet, and Stalled that it ended without completing.
	// +listType=map
	// +listMapKey=type
	// +optional
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// StepState is the state of one step.
type StepState string

// The values of StepState.
const (
	StepPending   StepState = "Pending"
	StepRunning   StepState = "Running"
	StepSucceeded StepState = "Succeeded"
	StepFailed    StepState = "Failed"
	// StepIgnored means that the step failed, and the release continued regardless.
	StepIgnored StepState = "Ignored"
	StepSkipped StepState = "Skipped"
)

// StepReason says why a step is in its state, in a form that programs can compare.
type StepReason string

// StepReasonPolicyNotEnforced means that a gate accepts no approval, because
// the admission policy that verifies who sends a Signal is not in force.
const StepReasonPolicyNotEnforced StepReason = "PolicyNotEnforced"

// StepStatus is the state of one task of a Release or Run: a hook, a step, or a task that Sluice adds.
type StepStatus struct {
	// Name identifies the step. A step inside a flow is named STEP/INNER.
	Name string `json:"name"`

	// State is Pending, Running, Succeeded, Failed, Skipped, or Ignored (the step failed, and the release continued
	// regardless).
	State StepState `json:"state"`

	// Action is the kind of task: Converge (apply or delete the application's objects), Prepare (the same for
	// adopted objects and Helm hooks), Job, HTTP, Gate, Wait, Check, Analysis, Watch (monitor the workloads that an
	// earlier step changed), Verify (apply again what someone else has changed), Guard (keep a traffic split or a
	// stage in place), Handover (give the candidate's pods to the user's Deployment), CheckStable (check that the
	// stable version has a ready pod before requests return to it), Release (release to the targets of a pipeline),
	// or Skip (a step that a hotfix skips).
	// +optional
	Action string `json:"action,omitempty"`

	// Undo is true for the steps that run after a failure or an abort: the rollback and the failure hooks.
	// +optional
	Undo bool `json:"undo,omitempty"`

	// Reason is a machine-readable explanation of the step's state. Its only value is PolicyNotEnforced: a gate
	// accepts no approvals, because the admission policy that verifies approvers is not in force.
	// +optional
	Reason StepReason `json:"reason,omitempty"`

	// Message says what the step is waiting for, or why it ended as it did.
	// +optional
	Message string `json:"message,omitempty"`

	// Attempts is how many times the step has been started.
	// +optional
	Attempts int32 `json:"attempts,omitempty"`

	// StartedAt is when the step started.
	// +optional
	StartedAt *metav1.MicroTime `json:"startedAt,omitempty"`

	// FinishedAt is when the step ended.
	// +optional
	FinishedAt *metav1.MicroTime `json:"finishedAt,omitempty"`

	// Failures is how many consecutive attempts of the step have failed.
	// +optional
	Failures int32 `json:"failures,omitempty"`

	// RetryAt is when the next attempt of a failed step starts.
	// +optional
	RetryAt *metav1.MicroTime `json:"retryAt,omitempty"`

	// Result is the outcome of the step's Job. It is saved before the Job is deleted, so that the Job never runs
	// twice, and becomes the step's state once the Job is gone.
	// +optional
	Result StepState `json:"result,omitempty"`

	// ExitCode is the exit code of the container that the step's Job ran.
	// +optional
	ExitCode *int32 `json:"exitCode,omitempty"`

	// Log holds the last lines that the step's Job printed, with the values of Secrets masked.
	// +optional
	Log string `json:"log,omitempty"`

	// Signals lists the approvals and rejections that a gate step has counted.
	// +listType=atomic
	// +optional
	Signals []SignalRecord `json:"signals,omitempty"`

	// Data holds the values that later steps read as steps.NAME.data: the data given with a gate's approvals, or the
	// top-level fields of an http step's JSON response.
	// +optional
	Data map[string]string `json:"data,omitempty"`

	// Samples holds the last 20 results of a check step.
	// +listType=atomic
	// +optional
	Samples []Sample `json:"samples,omitempty"`

	// Bad is how many samples of a check step have been bad, including those that samples does not list any more.
	// +optional
	Bad int32 `json:"bad,omitempty"`

	// Min is the lowest value that a check step accepts. It is copied here for users who may not read the Secrets
	// that hold the compiled tasks.
	// +optional
	Min *float64 `json:"min,omitempty"`

	// Max is the highest value that a check step accepts. It is copied here for users who may not read the Secrets
	// that hold the compiled tasks.
	// +optional
	Max *float64 `json:"max,omitempty"`

	// Analysis holds the evidence and the verdict of an analysis step.
	// +optional
	Analysis *AnalysisStatus `json:"analysis,omitempty"`

	// Staged says, for an apply step with updated, how many pods of each workload are updated. It lists up to 10 workloads.
	// +listType=atomic
	// +optional
	Staged []StagedWorkload `json:"staged,omitempty"`

	// Total is the number of objects in the step or, for a check step, the number of good samples that it needs.
	// +optional
	Total int32 `json:"total,omitempty"`

	// Done is the number of objects that the step has finished with or, for a check step, the number of good samples
	// so far.
	// +optional
	Done int32 `json:"done,omitempty"`

	// Best is the highest progress that the step has reached, counted in objects and ready pods. Sluice uses it to
	// tell real progress from a pod that keeps becoming ready and crashing.
	// +optional
	Best int32 `json:"best,omitempty"`

	// ProgressedAt is when the step last made progress. The failure grace period (the Application's spec.patience)
	// restarts at this time.
	// +optional
	ProgressedAt *metav1.MicroTime `json:"progressedAt,omitempty"`
}

// StagedWorkload is a workload of which a step has updated some pods.
type StagedWorkload struct {
	// Kind is StatefulSet, DaemonSet or Deployment.
	Kind string `json:"kind"`

	// Namespace is the workload's namespace.
	Namespace string `json:"namespace"`

	// Name is the workload's name in the manifests.
	Name string `json:"name"`

	// Updated is the number of pods that run the new version.
	Updated int32 `json:"updated"`

	// Total is the number of pods of both versions together.
	Total int32 `json:"total"`

	// Pods names the updated pods. A step names at most 20.
	// +listType=atomic
	// +optional
	Pods []string `json:"pods,omitempty"`
}

// ObjectState is the state of one object in a step.
type ObjectState string

// The values of ObjectState.
const (
	// ObjectPending means that the step has not started on the object yet.
	ObjectPending     ObjectState = "Pending"
	ObjectProgressing ObjectState = "Progressing"
	ObjectReady       ObjectState = "Ready"
	ObjectSuspended   ObjectState = "Suspended"
	ObjectFailed      ObjectState = "Failed"
	ObjectRemoved     ObjectState = "Removed"
	// ObjectKept means that the object has left the application, but stays in the cluster.
	ObjectKept ObjectState = "Kept"
)

// ObjectStatus is the state of one object in one step.
type ObjectStatus struct {
	// Step is the name of the step that applies, deletes or waits for the object.
	Step string `json:"step"`

	// Group is the object's API group. It is absent for the core group.
	// +optional
	Group string `json:"group,omitempty"`

	// Kind is the object's kind.
	Kind string `json:"kind"`

	// Namespace is the object's namespace. It is absent for a cluster-scoped object.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Name is the object's name.
	Name string `json:"name"`

	// Removal is true if the step removes the object from the application instead of applying it.
	// +optional
	Removal bool `json:"removal,omitempty"`

	// State is Pending (not started), Progressing, Ready, Suspended (paused, or with nothing to do yet), Failed,
	// Removed, or Kept (it has left the application, but stays in the cluster).
	State ObjectState `json:"state"`

	// Unverified is true if the release continued without evidence that the object is ready, because the object
	// reports no status or was not waited for.
	// +optional
	Unverified bool `json:"unverified,omitempty"`

	// Reason is a machine-readable explanation of the object's state, such as CrashLoopBackOff.
	// +optional
	Reason string `json:"reason,omitempty"`

	// Message explains the object's state in words.
	// +optional
	Message string `json:"message,omitempty"`

	// Log holds the last lines printed by the object's failed container.
	// +optional
	Log string `json:"log,omitempty"`

	// FailingSince is when Sluice first saw a failure of the object that may resolve itself, such as an image pull
	// error.
	// +optional
	FailingSince *metav1.MicroTime `json:"failingSince,omitempty"`

	// Crashes is how many times the object's containers had crashed when the failure grace period (the Application's
	// spec.patience) started. A crash loop fails the release only after a further crash.
	// +optional
	Crashes int32 `json:"crashes,omitempty"`

	// JobUID is the UID of a Job that has been started. It keeps Sluice from starting the Job again if the Job is
	// deleted.
	// +optional
	JobUID types.UID `json:"jobUID,omitempty"`
}

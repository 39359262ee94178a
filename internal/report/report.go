// Package report builds the views of an application that the CLI, the dashboard and
// notifications show: its status, the changes that a deploy would make, and masked diffs.
//
// The JSON encoding of these types is the output of `-o json` and of the dashboard's
// API. It is a contract: fields may be added, but never renamed or removed.
package report

import (
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/analysis"
	"sluice.dev/sluice/internal/plan"
)

// Application is the state of one application, as `sluice status` shows it.
//
// For example, after release 7 failed and was rolled back, Current is 6, Release
// describes release 7, and Ready says whether the objects of release 6 are healthy.
type Application struct {
	Application string `json:"application"`
	Namespace   string `json:"namespace"`
	// Current is the number of the last release that completed, or 0.
	Current int32 `json:"current"`
	// Contents describes that release.
	Contents
	// Ready is true if a release has completed, no later one has failed and been left in place, and Health is Healthy.
	Ready bool `json:"ready"`
	// Health says whether the application is working at this moment.
	Health Health `json:"health,omitzero"`
	// Drift lists the objects that differ from what Sluice has applied, and DriftNotChecked those for which that is not known.
	Drift           []Drift      `json:"drift,omitzero"`
	DriftNotChecked []NotChecked `json:"driftNotChecked,omitempty"`
	// Message describes a problem with the application itself, if there is one.
	Message string `json:"message,omitempty"`
	// Deleting is true while the application is being deleted.
	Deleting bool `json:"deleting,omitempty"`
	// Deleted is true if the application has been deleted.
	Deleted bool `json:"deleted,omitempty"`
	// Ejected is true if the Application has been deleted, but its objects were left running.
	Ejected bool `json:"ejected,omitempty"`
	// Notes holds the notes of the Helm chart or OpenShift Template, if its release has just completed.
	Notes string `json:"notes,omitempty"`
	// ServiceAccount is set if the controller runs the application's releases. The controller impersonates this ServiceAccount.
	ServiceAccount string `json:"serviceAccount,omitempty"`
	// Driver names the sluice process that runs the release. Without one, an unfinished release makes no progress.
	Driver string `json:"driver,omitempty"`
	// Release is the newest release.
	Release *Release `json:"release,omitempty"`
	// Pending is the release that a freeze window blocks, if there is one.
	Pending *Pending `json:"pending,omitempty"`
	// Cancelled is set if a user has cancelled such a release, and nothing has been deployed since.
	Cancelled *v1alpha1.Justification `json:"cancelled,omitempty"`
	// Traffic shows, for each Service that has several versions, how requests are split between them.
	Traffic []v1alpha1.Split `json:"traffic,omitempty"`
	// TrafficDrift lists the splits of Traffic that someone else has changed. Requests may not follow their weights.
	TrafficDrift []TrafficDrift `json:"trafficDrift,omitempty"`
	// Run is the newest Run, if it is in progress or newer than Release.
	Run *Release `json:"run,omitempty"`
	// OtherRuns lists the older Runs that are still in progress, oldest first.
	OtherRuns []*Release `json:"otherRuns,omitempty"`
}

// Release is the state of one Release or Run.
//
// For example, a release that was rolled back lists its failed Deployment in Objects, the
// previous version of that Deployment in Restored, and the objects it had added in Removed.
type Release struct {
	Number       int32           `json:"number"`
	Reason       v1alpha1.Reason `json:"reason"`
	Phase        v1alpha1.Phase  `json:"phase"`
	Message      string          `json:"message"`
	AchievedStep string          `json:"achievedStep"`
	// TargetStep is the step after which the release pauses. If it is empty, the release runs to the end.
	TargetStep string `json:"targetStep,omitempty"`
	// Lockstep is true if a pipeline sets TargetStep, to keep this release in step with those of its other targets.
	Lockstep bool `json:"lockstep,omitempty"`
	// Uncounted is true if a gate has approvals or rejections that only take effect once a driver runs.
	Uncounted bool `json:"uncounted,omitempty"`
	// Flow is the name of the flow that a Run runs. It is empty for the Run of the delete hooks.
	Flow        string `json:"flow,omitempty"`
	RequestedBy string `json:"requestedBy,omitempty"`
	// Chart is the name and version of the Helm chart, if the source is one.
	Chart string `json:"chart,omitempty"`
	// Baseline is the number of the release that is restored if this one fails.
	Baseline int32 `json:"baseline,omitempty"`
	// RollbackTo is set if a user asked for a rollback. It is the number of the release whose objects are applied again.
	RollbackTo int32     `json:"rollbackTo,omitempty"`
	StartedAt  time.Time `json:"startedAt,omitzero"`
	FinishedAt time.Time `json:"finishedAt,omitzero"`

	Contents
	// Changes lists the objects whose manifests the release changes. It is absent if they are not known, and for a Run.
	// ChangesOmitted counts those that the Release had no room for.
	Changes        []v1alpha1.ObjectChange `json:"changes,omitzero"`
	ChangesOmitted int32                   `json:"changesOmitted,omitempty"`
	// SkipSteps, IgnoreFreeze and Aborted say who asked for each of those, and why.
	SkipSteps    *v1alpha1.SkipSteps     `json:"skipSteps,omitempty"`
	IgnoreFreeze *v1alpha1.Justification `json:"ignoreFreeze,omitempty"`
	Aborted      *v1alpha1.Justification `json:"aborted,omitempty"`

	Steps []Step `json:"steps"`
	// Traffic is the last split of requests that this release has set.
	Traffic []v1alpha1.Split `json:"traffic,omitempty"`
	// Targets is the progress of a pipeline's release in each target whose turn has come.
	Targets []v1alpha1.TargetStatus `json:"targets,omitempty"`
	// SkippedTargets lists the targets that users have left out of it.
	SkippedTargets []v1alpha1.SkippedTarget `json:"skippedTargets,omitempty"`
	// Objects lists the objects of the release.
	Objects []Object `json:"objects"`
	// Restored lists the objects of the baseline, if the release was rolled back.
	Restored []Object `json:"restored,omitempty"`
	// Removed lists the objects that left the application, whether they were deleted or kept.
	Removed []Object `json:"removed,omitempty"`
}

// Step is the state of one step.
type Step struct {
	Name       string             `json:"name"`
	State      v1alpha1.StepState `json:"state"`
	Attempts   int32              `json:"attempts"`
	Message    string             `json:"message,omitempty"`
	Undo       bool               `json:"undo,omitempty"`
	Done       int32              `json:"done"`
	Total      int32              `json:"total"`
	StartedAt  time.Time          `json:"startedAt,omitzero"`
	FinishedAt time.Time          `json:"finishedAt,omitzero"`
	// Action is the operation of the step's task, such as Converge, Job or Gate. The values are those of program.Op.
	Action   string `json:"action"`
	ExitCode *int32 `json:"exitCode,omitempty"`
	// Log is the end of a Job's output.
	Log       string            `json:"log,omitempty"`
	Approvers []string          `json:"approvers,omitempty"`
	Samples   []v1alpha1.Sample `json:"samples,omitempty"`
	Min       *float64          `json:"min,omitempty"`
	Max       *float64          `json:"max,omitempty"`
	// Query is the PromQL query of a check that has started, or its expression for the value. It needs the stored program.
	Query string `json:"query,omitempty"`
	// Analysis holds the verdict and the numbers of an analysis step.
	Analysis *v1alpha1.AnalysisStatus `json:"analysis,omitempty"`
	// Outlook says how near each verdict is, while an analysis has none.
	Outlook *analysis.Outlook `json:"outlook,omitempty"`
	// Staged says how many pods of each workload an apply step with updated has updated, and which.
	Staged []v1alpha1.StagedWorkload `json:"staged,omitempty"`
	// Asks lists the data keys that the approvals of a gate must provide.
	Asks    []string          `json:"asks,omitempty"`
	Signals []Signal          `json:"signals,omitempty"`
	Data    map[string]string `json:"data,omitempty"`
}

// Signal is an approval or rejection that a gate has counted.
type Signal struct {
	By     string                `json:"by"`
	Status v1alpha1.SignalStatus `json:"status"`
	At     time.Time             `json:"at"`
	Reason string                `json:"reason,omitempty"`
	// Pass is 1 for the first time that the release reached the gate, 2 for the second, and so on.
	Pass int32 `json:"pass"`
}

// Object is the state of one object.
type Object struct {
	Group      string               `json:"group,omitempty"`
	Kind       string               `json:"kind"`
	Namespace  string               `json:"namespace"`
	Name       string               `json:"name"`
	State      v1alpha1.ObjectState `json:"state"`
	Reason     string               `json:"reason,omitempty"`
	Message    string               `json:"message"`
	Log        string               `json:"log,omitempty"`
	Unverified bool                 `json:"unverified,omitempty"`
	// Failing marks a Progressing object that has a failure, but is still within the failure grace period.
	Failing bool `json:"failing,omitempty"`
	// File is where `sluice health` found the object.
	File string `json:"file,omitempty"`
	Step string `json:"step,omitempty"`
	// Outdated is for displays. In JSON, the lists restored and removed tell what later steps have done.
	Outdated Outdated `json:"-"`
}

// StateWord returns the state to show to users. It tells failing and unverified objects from other ones in the same State.
func (o Object) StateWord() string {
	switch {
	case o.Outdated == RolledBack:
		return "Rolled back"
	case o.Failing:
		return "Failing"
	case plan.Reason(o.Reason) == plan.ReasonAbsent:
		return "Absent"
	// The step only had to set the replica count. Later steps wait for the workload, or delete it.
	case o.Unverified && plan.Reason(o.Reason) == plan.ReasonSized:
		return "Scaled"
	case o.Unverified:
		return "Unverified"
	}
	return string(o.State)
}

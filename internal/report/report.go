// Package report is the view of an application that people and programs read.
// Its JSON is a contract: fields may be added, never renamed or removed.
package report

import (
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// Application is the state of one application.
type Application struct {
	Application string `json:"application"`
	Namespace   string `json:"namespace"`
	// Current is the last release that completed, or 0.
	Current int32 `json:"current"`
	// Ready says that the objects of the current release are all well, as they are now.
	Ready bool `json:"ready"`
	// Message says what is wrong with the application as a whole, if anything is.
	Message string `json:"message,omitempty"`
	// Deleting says that its deletion has been asked for, and is not finished.
	Deleting bool `json:"deleting,omitempty"`
	// Deleted says that the application no longer exists.
	Deleted bool `json:"deleted,omitempty"`
	// Ejected says that it no longer exists, and that its objects were left running.
	Ejected bool `json:"ejected,omitempty"`
	// Notes are those of the chart or Template whose release has just completed.
	Notes string `json:"notes,omitempty"`
	// ServiceAccount is set if the application is the controller's to drive, as that account.
	ServiceAccount string `json:"serviceAccount,omitempty"`
	// Driver is the process that moves the release. Without one, a release under way stands still.
	Driver string `json:"driver,omitempty"`
	// Release is the newest release.
	Release *Release `json:"release,omitempty"`
	// Traffic is how the requests to each Service with versions are divided.
	Traffic []v1alpha1.Split `json:"traffic,omitempty"`
	// Run is the newest Run, if it is under way or newer than Release.
	Run *Release `json:"run,omitempty"`
}

// Release is the state of one Release or Run.
type Release struct {
	Number       int32           `json:"number"`
	Reason       v1alpha1.Reason `json:"reason"`
	Phase        v1alpha1.Phase  `json:"phase"`
	Message      string          `json:"message"`
	AchievedStep string          `json:"achievedStep"`
	// TargetStep is the step after which the release is held. Empty is the end.
	TargetStep string `json:"targetStep,omitempty"`
	// Uncounted says that a gate has Signals which take effect only once a driver has seen them.
	Uncounted bool `json:"uncounted,omitempty"`
	// Flow is what a Run runs. It is empty for the delete hooks.
	Flow        string `json:"flow,omitempty"`
	RequestedBy string `json:"requestedBy,omitempty"`
	// Chart is the name and version of its chart, if it has one.
	Chart string `json:"chart,omitempty"`
	// Baseline is the release that an undo restores.
	Baseline int32 `json:"baseline,omitempty"`
	// RollbackTo is the release whose bundle a rollback uses.
	RollbackTo int32     `json:"rollbackTo,omitempty"`
	StartedAt  time.Time `json:"startedAt,omitzero"`
	FinishedAt time.Time `json:"finishedAt,omitzero"`

	Steps []Step `json:"steps"`
	// Traffic is how it has last divided the requests.
	Traffic []v1alpha1.Split `json:"traffic,omitempty"`
	// Objects are those of the release's bundle.
	Objects []Object `json:"objects"`
	// Restored are those of the baseline, if the release was undone.
	Restored []Object `json:"restored,omitempty"`
	// Removed are those that left the application, whether they were deleted or kept.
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
	// Action is the kind of step: Converge, Prepare, Job, HTTP, Gate, Wait, Check or Watch.
	Action   string `json:"action"`
	ExitCode *int32 `json:"exitCode,omitempty"`
	// Log is the end of a Job's output.
	Log       string            `json:"log,omitempty"`
	Approvers []string          `json:"approvers,omitempty"`
	Samples   []v1alpha1.Sample `json:"samples,omitempty"`
	Min       *float64          `json:"min,omitempty"`
	Max       *float64          `json:"max,omitempty"`
	// Asks names the keys of data that a gate must be given.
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
	// Pass counts the times that the gate had been reached.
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
	// Failing marks a Progressing object whose failure is being given time to heal.
	Failing bool `json:"failing,omitempty"`
	// File is where `sluice health` found the object.
	File string `json:"file,omitempty"`
	Step string `json:"step,omitempty"`
}

// StateWord returns the word for an object's state.
func (o Object) StateWord() string {
	switch {
	case o.Failing:
		return "Failing"
	case o.Unverified:
		return "Unverified"
	}
	return string(o.State)
}

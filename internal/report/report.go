// Package report is the view of an application that people and programs read.
// Its JSON is a contract: fields may be added, never renamed or removed.
package report

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/plan"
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
	// Driver is the process that moves the release. Without one, a release under way stands still.
	Driver string `json:"driver,omitempty"`
	// Release is the newest release.
	Release *Release `json:"release,omitempty"`
}

// Release is the state of one release.
type Release struct {
	Number       int32           `json:"number"`
	Reason       v1alpha1.Reason `json:"reason"`
	Phase        v1alpha1.Phase  `json:"phase"`
	Message      string          `json:"message"`
	AchievedStep string          `json:"achievedStep"`
	RequestedBy  string          `json:"requestedBy,omitempty"`
	// Baseline is the release that an undo restores.
	Baseline int32 `json:"baseline,omitempty"`
	// RollbackTo is the release whose bundle a rollback uses.
	RollbackTo int32     `json:"rollbackTo,omitempty"`
	StartedAt  time.Time `json:"startedAt,omitzero"`
	FinishedAt time.Time `json:"finishedAt,omitzero"`

	Steps []Step `json:"steps"`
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

// OfRelease returns the view of a Release with the given status.
func OfRelease(r *v1alpha1.Release, status v1alpha1.ReleaseStatus) Release {
	view := OfStatus(status)
	view.Number, view.Reason, view.RequestedBy, view.Baseline = r.Spec.Number, r.Spec.Reason, r.Spec.RequestedBy, r.Spec.Baseline
	view.StartedAt = cmp.Or(view.StartedAt, r.CreationTimestamp.UTC())
	if r.Spec.Rollback != nil {
		view.RollbackTo = r.Spec.Rollback.To
	}
	return view
}

// OfStatus returns the view of work that is no Release, such as a repair.
func OfStatus(status v1alpha1.ReleaseStatus) Release {
	view := Release{Phase: plan.PhaseOf(status), Message: status.Message, AchievedStep: status.AchievedStep, Steps: []Step{}, Objects: []Object{}}
	undoes, first := map[string]bool{}, map[bool]string{}
	for _, s := range status.Steps {
		undoes[s.Name], first[s.Undo] = s.Undo, cmp.Or(first[s.Undo], s.Name)
		step := Step{
			Name: s.Name, State: s.State, Attempts: s.Attempts, Message: s.Message, Undo: s.Undo, Done: s.Done, Total: s.Total,
			StartedAt: utc(s.StartedAt), FinishedAt: utc(s.FinishedAt),
		}
		view.Steps, view.StartedAt = append(view.Steps, step), cmp.Or(view.StartedAt, step.StartedAt)
		if status.FinishedAt != nil && step.FinishedAt.After(view.FinishedAt) {
			view.FinishedAt = step.FinishedAt
		}
	}
	for _, o := range status.Objects {
		switch undo := undoes[o.Step]; {
		case o.Removal:
			view.Removed = append(view.Removed, OfObject(o))
		case o.Step != first[undo]:
			// A later step only touches up what an earlier one has listed.
		case undo:
			view.Restored = append(view.Restored, OfObject(o))
		default:
			view.Objects = append(view.Objects, OfObject(o))
		}
	}
	return view
}

// OfObject returns the view of one object.
func OfObject(o v1alpha1.ObjectStatus) Object {
	return Object{
		Group: o.Group, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Step: o.Step,
		State: o.State, Reason: o.Reason, Message: o.Message, Log: o.Log, Unverified: o.Unverified,
		Failing: o.FailingSince != nil && o.State == v1alpha1.ObjectProgressing,
	}
}

func utc(t *metav1.MicroTime) time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.UTC()
}

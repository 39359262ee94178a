package report

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/analysis"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// The values of Release.Reason for a Run: it runs a flow, runs the delete hooks, changes the pinned releases, or undoes drift.
const (
	ReasonFlow     v1alpha1.Reason = "Flow"
	ReasonDeletion v1alpha1.Reason = "Deletion"
	ReasonPins     v1alpha1.Reason = "Pins"
	ReasonRepair   v1alpha1.Reason = "Repair"
)

// OfRelease returns the view of a Release with the given status.
func OfRelease(r *v1alpha1.Release, status v1alpha1.ReleaseStatus) Release {
	view := ofResource(r.ObjectMeta, r.Spec.Gates, status)
	view.Number = r.Spec.Number
	view.Reason = r.Spec.Reason
	view.RequestedBy = r.Spec.RequestedBy
	view.Baseline = r.Spec.Baseline
	view.TargetStep = r.Spec.TargetStep
	view.Lockstep = history.InLockstep(r) && !view.Phase.Ended()
	if view.Lockstep && view.Phase == v1alpha1.PhaseWaiting && AtTargetStep(view) {
		view.Message = history.LockstepMessage
	}
	view.Chart = r.Spec.ChartName
	view.addRecord(r)
	view.addAbort(r.Spec.Aborted)
	if r.Spec.Rollback != nil {
		view.RollbackTo = r.Spec.Rollback.To
	}
	return view
}

// OfRuns returns the views of Runs with their stored status. The result is never nil, so that its JSON is a list.
func OfRuns(runs []*v1alpha1.Run) []Release {
	views := make([]Release, len(runs))
	for i, run := range runs {
		views[i] = OfRun(run, run.Status)
	}
	return views
}

// OfWork returns the report of a Release or Run with the given status, which can be newer than the stored one.
func OfWork(w *history.Work, status v1alpha1.ReleaseStatus) Release {
	if w.Run != nil {
		return OfRun(w.Run, status)
	}
	return OfRelease(w.Release, status)
}

// OfRun returns the view of a Run with the given status.
func OfRun(r *v1alpha1.Run, status v1alpha1.ReleaseStatus) Release {
	view := ofResource(r.ObjectMeta, r.Spec.Gates, status)
	view.Number = r.Spec.Number
	view.Reason = ReasonFlow
	view.RequestedBy = r.Spec.RequestedBy
	view.Flow = r.Spec.Flow
	view.addAbort(r.Spec.Aborted)
	switch {
	case r.Spec.Deletion != "":
		view.Reason = ReasonDeletion
	case r.Spec.Repin != nil:
		view.Reason = ReasonPins
		view.Baseline = r.Spec.Release
	case history.IsRepair(r.Spec):
		view.Reason = ReasonRepair
		view.Baseline = r.Spec.Release
	}
	return view
}

// ofResource returns the part of the view that Releases and Runs have in common.
func ofResource(meta metav1.ObjectMeta, gates []v1alpha1.Gate, status v1alpha1.ReleaseStatus) Release {
	view := OfStatus(status)
	// A step only records when its latest attempt started, so after a retry the creation time is the better estimate.
	if view.StartedAt.IsZero() || slices.ContainsFunc(view.Steps, func(s Step) bool { return s.Attempts > 1 }) {
		view.StartedAt = history.CreatedAt(meta)
	}
	for _, gate := range gates {
		if i := slices.IndexFunc(view.Steps, func(s Step) bool { return s.Name == gate.Name }); i >= 0 {
			view.Steps[i].Approvers = gate.Approvers
			view.Steps[i].Asks = gate.Data
		}
	}
	return view
}

// OfStatus returns the view of a status alone. Use it for work that has no Release or Run, such as a deletion.
func OfStatus(status v1alpha1.ReleaseStatus) Release {
	view := Release{
		Phase: history.PhaseOf(status), Message: status.Message, AchievedStep: status.AchievedStep, Traffic: status.Traffic,
		Steps: []Step{}, Objects: []Object{}, Targets: status.Targets,
	}
	if status.FinishedAt != nil {
		view.FinishedAt = status.FinishedAt.UTC()
	}
	for _, s := range status.Steps {
		step := ofStep(s)
		view.Steps = append(view.Steps, step)
		view.StartedAt = cmp.Or(view.StartedAt, step.StartedAt)
		// The times of steps have microseconds, while the release's own time has only whole seconds.
		if status.FinishedAt != nil && step.FinishedAt.After(view.FinishedAt) {
			view.FinishedAt = step.FinishedAt
		}
	}
	for _, step := range view.Steps {
		// The objects of other steps, such as hooks, do not belong to the application.
		if TracksObjects(step) {
			view.addObjects(step, plan.ObjectsOf(status.Objects, step.Name))
		}
	}
	view.markOutdated()
	return view
}

// addObjects lists the objects of one step. If an earlier step has listed an object, the later entry
// replaces it, with two exceptions: a failure stays listed, and so does a Job that prune only gives its TTL.
func (r *Release) addObjects(step Step, objects []v1alpha1.ObjectStatus) {
	list := &r.Objects
	if step.Undo {
		list = &r.Restored
	}
	indexOf := map[bundle.Ref]int{}
	for i, object := range *list {
		indexOf[object.Ref()] = i
	}
	*list = slices.Grow(*list, len(objects))
	for _, status := range objects {
		object := OfObject(status)
		switch i, listed := indexOf[object.Ref()]; {
		case status.Removal:
			r.Removed = append(r.Removed, object)
		case !listed:
			*list = append(*list, object)
		case (*list)[i].State != v1alpha1.ObjectFailed && r.RoleOf(step) != RolePrune:
			(*list)[i] = object
		}
	}
}

func ofStep(s v1alpha1.StepStatus) Step {
	return Step{
		Name: s.Name, Action: s.Action, State: s.State, Attempts: s.Attempts, Message: s.Message, Undo: s.Undo,
		Done: s.Done, Total: s.Total, StartedAt: utc(s.StartedAt), FinishedAt: utc(s.FinishedAt),
		ExitCode: s.ExitCode, Log: s.Log, Data: s.Data, Samples: s.Samples, Min: s.Min, Max: s.Max, Analysis: s.Analysis, Staged: s.Staged,
		Outlook: analysis.OutlookOf(s),
		Signals: slicesx.Map(s.Signals, func(signal v1alpha1.SignalRecord) Signal {
			return Signal{By: signal.By, Status: signal.Status, At: signal.At.UTC(), Reason: signal.Reason, Pass: signal.Pass}
		}),
	}
}

// OfObject returns the view of one object.
func OfObject(o v1alpha1.ObjectStatus) Object {
	return Object{
		Group: o.Group, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Step: o.Step,
		State: o.State, Reason: o.Reason, Message: o.Message, Log: o.Log, Unverified: o.Unverified,
		Failing: o.FailingSince != nil && o.State == v1alpha1.ObjectProgressing,
	}
}

// Ref returns a reference to the object.
func (o Object) Ref() bundle.Ref {
	return bundle.Ref{Group: o.Group, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
}

// Is reports whether the step performs the given operation.
func (s Step) Is(op program.Op) bool { return s.Action == string(op) }

// AwaitsApproval reports whether the step is waiting for a person to approve or reject it.
func (s Step) AwaitsApproval() bool {
	return plan.AwaitsApproval(v1alpha1.StepStatus{State: s.State, Action: s.Action, Analysis: s.Analysis})
}

// TracksObjects reports whether a step's progress is shown through the states of its objects rather than its own message.
func TracksObjects(step Step) bool {
	return step.Is(program.Converge) || step.Is(program.Handover) || program.Op(step.Action).OnlyMonitors()
}

// AllObjects returns the objects that a Release or Run applied, restored or removed.
func AllObjects(r Release) []Object {
	return slices.Concat(r.Objects, r.Restored, r.Removed)
}

// AtTargetStep reports whether a release has finished the step after which it is set to pause.
func AtTargetStep(r Release) bool { return r.TargetStep != "" && r.AchievedStep == r.TargetStep }

// IsRun reports whether the view describes a Run, and not a Release.
func (r Release) IsRun() bool {
	return slices.Contains([]v1alpha1.Reason{ReasonFlow, ReasonDeletion, ReasonPins, ReasonRepair}, r.Reason)
}

// Title returns a name such as "release 7" or "run 2 (backup)". It is empty for work that is neither, such as a deletion.
func (r Release) Title() string {
	switch {
	case r.Number == 0:
		return ""
	case r.Reason == ReasonPins:
		return fmt.Sprintf("run %d (pins)", r.Number)
	case r.Reason == ReasonRepair:
		return fmt.Sprintf("run %d (repair)", r.Number)
	case r.IsRun():
		return fmt.Sprintf("run %d (%s)", r.Number, cmp.Or(r.Flow, "delete hooks"))
	}
	return fmt.Sprintf("release %d", r.Number)
}

func utc(t *metav1.MicroTime) time.Time {
	if t == nil {
		return time.Time{}
	}
	return t.UTC()
}

// Role identifies a built-in step that a view treats specially.
type Role int

// The values of Role.
const (
	// RoleOther is any other step.
	RoleOther Role = iota
	// RolePrune is the step that deletes the objects which have left the application.
	RolePrune
	// RoleRestore is the step of a rollback that applies the baseline again.
	RoleRestore
)

// RoleOf returns the role of one of the release's steps.
//
// A stored status has only the step's name to go by. A built-in step is named "prune" or
// "restore", unless the user has a step of that name: then the built-in one has a prefix.
func (r Release) RoleOf(step Step) Role {
	hasStep := func(name string) bool {
		return slices.ContainsFunc(r.Steps, func(s Step) bool { return s.Name == name })
	}
	switch {
	case step.Undo && step.Is(program.Converge) && path.Base(step.Name) == program.RestoreTask:
		return RoleRestore
	case step.Name == program.BuiltIn(program.PruneTask, hasStep):
		return RolePrune
	}
	return RoleOther
}

// RestoreStep returns the name of the step that restores the baseline, or "" if the release has no such step.
func (r Release) RestoreStep() string {
	step, _ := slicesx.Find(r.Steps, func(s Step) bool { return r.RoleOf(s) == RoleRestore })
	return step.Name
}

// TriedRestore reports whether the release has started a rollback that restores its baseline.
func (r Release) TriedRestore() bool { return r.RestoreStep() != "" }

package web

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/stringsx"
	"sluice.dev/sluice/internal/web/picture"
)

// maxFailedObjects is the most objects that the failure notice lists.
const maxFailedObjects = 5

// workModel is a Release or a Run, prepared for display.
type workModel struct {
	report.Release
	// UserSteps holds the user's own steps. See report.Fold.
	UserSteps []stepModel
	// FailedSteps and FailedObjects are the root causes of a failure. FailedObjects includes objects that may still recover.
	FailedSteps   []report.Step
	FailedObjects []report.Object
	Gates         []gateModel
	// ImageList compares the images with those of the baseline.
	ImageList imageList
	// NotAdvancing is set if the work has something to do, and no process is doing it.
	NotAdvancing bool
	// Stop is the action that stops a Run.
	Stop action
}

type stepModel struct {
	report.Step
	// Kind is the user's word for the type of step, such as "job".
	Kind string
	// DisplayState is the step's state, except that a running gate is shown as Waiting or as timed out,
	// and an interrupted step as Aborted or Stopped.
	DisplayState string
	Plot         *picture.Plot
	Output       output
}

// HasRun reports whether the step has done any work. A Skipped one has if an abort or a failure has interrupted it.
func (s stepModel) HasRun() bool {
	if s.State == v1alpha1.StepSkipped && s.Done == 0 && s.FinishedAt.Sub(s.StartedAt) < time.Second {
		return false
	}
	return !s.StartedAt.IsZero()
}

// Details returns the line below the step's state, such as "3 of 7 samples · attempt 2".
func (s stepModel) Details() string {
	what := s.Kind
	if s.Plot != nil {
		what = "samples"
	}
	var details []string
	if s.Undo && s.Name != report.RollbackRow {
		details = append(details, "after the failure")
	}
	if s.Total > 0 && (s.State != v1alpha1.StepSkipped || s.HasRun()) {
		details = append(details, fmt.Sprintf("%d of %d %s", s.Done, s.Total, what))
	} else if what != "objects" && what != "targets" && what != "" {
		details = append(details, what)
	}
	if s.Attempts > 1 && !s.StartedAt.IsZero() {
		details = append(details, fmt.Sprint("attempt ", s.Attempts))
	}
	return strings.Join(details, " · ")
}

var stepKinds = map[program.Op]string{
	program.Converge: "objects", program.Prepare: "objects", program.Watch: "watch", program.Job: "job",
	program.HTTP: "call", program.Gate: "gate", program.Wait: "wait", program.Check: "check",
	program.Verify: "objects", program.Guard: "watch", program.Handover: "objects", program.Analysis: "analysis",
	program.Release: "targets", program.CheckStable: "check",
}

// newWorkModel returns the part of the model that the report alone determines.
func newWorkModel(work report.Release) *workModel {
	m := &workModel{Release: work}
	m.FailedSteps = slicesx.Filter(work.Steps, func(s report.Step) bool { return s.State == v1alpha1.StepFailed && !report.TracksObjects(s) })
	for _, row := range report.Fold(work, nil) {
		s := stepModel{
			Step: row.Step, Kind: stepKinds[program.Op(row.Action)], DisplayState: work.DisplayStateOf(row.Step),
			Plot: picture.PlotOf(row.Step), Output: storedOutput(row.Log),
		}
		if row.AwaitsApproval() {
			s.DisplayState = string(v1alpha1.PhaseWaiting)
		}
		m.UserSteps = append(m.UserSteps, s)
	}
	failing := slicesx.Filter(report.AllObjects(work), func(o report.Object) bool { return o.State == v1alpha1.ObjectFailed || o.Failing })
	m.FailedObjects = failing[:min(len(failing), maxFailedObjects)]
	return m
}

// workOf prepares the report of w for display. driven says whether any process is driving the application.
func (v *viewer) workOf(ctx context.Context, r history.Records, w *history.Work, work report.Release, driven bool) *workModel {
	m := newWorkModel(work)
	m.ImageList = compareImages(report.ContentsOf(r.Releases.Get(work.Baseline)), work.Contents)
	if w.Status.Phase.Ended() {
		return m
	}
	var run int32
	if w.Run != nil {
		run = work.Number
		m.Stop = action{Dialog: "stop", Disabled: v.permissions.stopRunDenied, State: situation{Records: r}.stateOf("abort", run)}
	}
	var signals []*v1alpha1.Signal
	if len(w.Gates) > 0 {
		signals, _ = v.e.Store.Signals.List(ctx, w) // A user who cannot read Signals is assumed to have created none.
	}
	gates := openGatesOf(w, signals, v.connection.Clock.Now())
	m.NotAdvancing = v.permissions.mayReadLease && !driven && needsDriver(w, gates)
	for i := range m.UserSteps {
		step := &m.UserSteps[i]
		if step.State == v1alpha1.StepRunning && step.Is(program.Job) {
			step.Output = v.liveOutput(ctx, work, step.Name)
		}
		if gate, isOpen := slicesx.Find(gates, func(g openGate) bool { return g.Name == step.Name }); isOpen {
			g := gate.modelFor(v.user, v.permissions.signalDenied)
			g.Message, g.Run, g.State = stringsx.Capitalize(step.Message), run, situation{Records: r}.stateOf("approve", run)
			m.Gates, step.Data = append(m.Gates, g), g.Given
			if g.TimedOut {
				step.DisplayState = stateTimedOut
			}
		}
	}
	return m
}

// needsDriver reports whether work in progress has anything to do but wait for a person.
func needsDriver(w *history.Work, gates []openGate) bool {
	hasBackgroundStep := slices.ContainsFunc(report.OfStatus(w.Status).Steps, func(s report.Step) bool {
		// While a pipeline is Waiting, the targets of its release step wait for people too.
		return s.State == v1alpha1.StepRunning && !s.AwaitsApproval() && !s.Is(program.Release) && !program.Op(s.Action).OnlyMonitors()
	})
	return w.Status.Phase != v1alpha1.PhaseWaiting || w.Status.ObservedGeneration != w.Generation || hasBackgroundStep ||
		slices.ContainsFunc(gates, func(g openGate) bool { return g.decided || g.timedOut })
}

// State returns the phase, unless that would suggest that the work is advancing or can be approved when it is not.
func (w workModel) State() string {
	switch {
	case slices.ContainsFunc(w.Gates, func(g gateModel) bool { return g.TimedOut }):
		return stateTimedOut
	case w.NotAdvancing && w.Phase != v1alpha1.PhaseWaiting:
		return stateNotAdvancing
	}
	return string(w.Phase)
}

// workAtGate is the data of the dialogs that approve and reject a gate.
type workAtGate struct {
	workModel
	Gate gateModel
}

// AtGate pairs the work with one of its gates, because a template takes a single argument.
func (w workModel) AtGate(gate gateModel) workAtGate { return workAtGate{w, gate} }

// ShowsCause reports whether the page has a notice with FailedSteps and FailedObjects.
func (w workModel) ShowsCause() bool { return w.HasFailed() || len(w.FailedObjects) > 0 }

// Footnote returns the message below the steps. It is empty if a notice says the same.
func (w workModel) Footnote() string {
	return unless(w.HasFailed() || len(w.Gates) > 0 || w.Paused(), w.Message)
}

// showsMessageOf reports whether a notice or the footnote has the message of a step.
func (w workModel) showsMessageOf(step report.Step) bool {
	isWaiting := slices.ContainsFunc(w.Gates, func(g gateModel) bool { return g.Name == step.Name })
	return isWaiting || (step.State == v1alpha1.StepFailed && w.ShowsCause()) || strings.Contains(w.Footnote(), step.Message)
}

// Paused reports whether the release has reached its target step, and is waiting to be promoted.
func (w workModel) Paused() bool {
	return w.Phase == v1alpha1.PhaseWaiting && report.AtTargetStep(w.Release) && !w.Lockstep
}

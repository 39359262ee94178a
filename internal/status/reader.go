// Package status reads the state of an application for `sluice status`, the dashboard and the progress display.
// It combines the stored records with the live objects, and never writes to the cluster.
package status

import (
	"cmp"
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/execution"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/lease"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/store"
)

// Reader builds the reports of one application. It is not safe for concurrent use.
//
// A stored status lists at most 200 objects, and is only as recent as its last driver. So the Reader observes the live
// objects too: after a driver is killed, `sluice status` still shows which Deployments have become ready since. Where
// the caller has no permission to read the objects or the stored program, the Reader falls back on the stored status.
type Reader struct {
	store      *store.Store
	lease      *lease.Lease
	executions execution.Factory
	lists      *objectLists
	// observers caches an execution for each Release or Run in progress. They are only used to observe, never to act.
	observers map[types.UID]*execution.Execution
}

// NewReader returns the Reader of one application. It sends no request.
func NewReader(s *store.Store, l *lease.Lease, executions execution.Factory) *Reader {
	return &Reader{
		store: s, lease: l, executions: executions,
		lists: newObjectLists(executions.Application, s.Content), observers: map[types.UID]*execution.Execution{},
	}
}

// Application returns the full report of an application that exists.
func (s *Reader) Application(ctx context.Context, r history.Records) (report.Application, error) {
	view, err := s.progress(ctx, r)
	if err != nil {
		return view, err
	}
	health, err := s.health(ctx, r)
	if err != nil {
		return view, err
	}
	view.Health, view.Ready = health.Health, health.Ready
	if r.CheckNotCopied() == nil {
		view.Current = r.CurrentNumber()
	}
	if view.Current != 0 && r.DeletedCurrent() == 0 {
		s.addContents(ctx, r.Releases, &view)
		if err := s.addBaselineObjects(ctx, r, &view); err != nil {
			return view, err
		}
	}
	markDegraded(objectsLeftBy(view.Release), health.Findings)
	err = s.addDrift(ctx, r, &view)
	return view, err
}

// progress returns the report of the newest Release and Runs.
func (s *Reader) progress(ctx context.Context, r history.Records) (report.Application, error) {
	app := r.Application
	view := report.Application{
		Application: app.Name, Namespace: app.Namespace, ServiceAccount: app.Spec.ServiceAccountName, Deleting: history.Deleting(app),
		Pending: report.PendingOf(app),
	}
	if cancellation := r.Cancellation(); cancellation != nil && view.Pending == nil {
		view.Cancelled = &cancellation.Justification
	}
	_, blocked := history.ObservedResult(r)
	switch {
	case r.Unsupported != nil:
		view.Message = r.Unsupported.Error()
	case r.CheckNotCopied() != nil:
		view.Message = r.CheckNotCopied().Error()
	case blocked != nil && view.Pending != nil:
		view.Message = history.FrozenError{Until: view.Pending.FrozenUntil}.MessageAt(s.executions.Session.Clock.Now())
	case blocked != nil:
		view.Message = blocked.Error()
	case view.Deleting:
		view.Message = history.DeletingMessage
	}
	driver, _, err := s.lease.Holder(ctx)
	if err != nil && !apierrors.IsForbidden(err) {
		return view, err
	}
	view.Driver = driver
	view.Traffic = s.Traffic(ctx, r)
	newest := r.Releases.Newest()
	if newest == nil {
		return view, nil
	}
	view.Release = new(s.Detailed(ctx, app, history.OfRelease(newest), driver != ""))
	s.addDerivedSummary(ctx, r.Releases, newest, view.Release)
	if run := r.Runs.Newest(); run != nil && (!run.Status.Phase.Ended() || history.Follows(run, newest)) {
		view.Run = new(s.Detailed(ctx, app, history.OfRun(run), driver != ""))
	}
	for _, run := range r.Runs.InProgress() {
		if run != r.Runs.Newest() {
			view.OtherRuns = append(view.OtherRuns, new(s.Detailed(ctx, app, history.OfRun(run), driver != "")))
		}
	}
	view.Release.Objects = append(view.Release.Objects, s.unrecordedObjects(ctx, app, newest, *view.Release)...)
	return view, nil
}

// Detailed is Work plus the queries of checks, and the Signals that no driver has counted yet. Approvers often may not drive.
func (s *Reader) Detailed(ctx context.Context, app *v1alpha1.Application, w *history.Work, driven bool) report.Release {
	view := s.Work(ctx, app, w, driven)
	s.addQueries(ctx, w, view.Steps)
	s.addPendingSignals(ctx, w, &view)
	return view
}

// addPendingSignals adds the approvals and rejections that no driver has counted yet.
func (s *Reader) addPendingSignals(ctx context.Context, w *history.Work, view *report.Release) {
	if len(w.Gates) == 0 || w.Status.Phase.Ended() {
		return
	}
	signals, _ := s.store.Signals.List(ctx, w) // without them, the report shows the Signals in the stored status
	pending := report.OfStatus(plan.WithPendingSignals(w.UID, w.Gates, w.Status, signals))
	for i, step := range pending.Steps {
		if i < len(view.Steps) && len(step.Signals) > len(view.Steps[i].Signals) {
			view.Steps[i].Signals, view.Steps[i].Message = step.Signals, step.Message
			view.Message = pending.Message
		}
	}
	view.Uncounted = plan.HasPendingSignals(w.Gates, w.Status, signals)
}

// addQueries gives the checks that have started their queries, if the stored content can be read.
func (s *Reader) addQueries(ctx context.Context, w *history.Work, steps []report.Step) {
	for i, step := range steps {
		if !step.Is(program.Check) || step.Attempts == 0 {
			continue
		}
		p, _ := s.store.Content.Program(ctx, w.Program)
		task, _ := p.Task(step.Name)
		if task.Call == nil || task.Call.Query == nil {
			return
		}
		if objects, err := s.store.Content.Bundle(ctx, w.Applied); err == nil {
			steps[i].Query = bundle.MaskOf(objects).Redact(cmp.Or(task.Call.Query.Text, task.Call.Query.Value))
		}
	}
}

// Work returns the report of a Release or Run, with the live state of the objects that it is working on.
// driven says whether any process is driving it.
func (s *Reader) Work(ctx context.Context, app *v1alpha1.Application, w *history.Work, driven bool) report.Release {
	if w.Status.Phase.Ended() {
		delete(s.observers, w.UID)
		return report.OfWork(w, w.Status)
	}
	status, err := s.liveStatus(ctx, app, w, driven)
	if err != nil {
		return report.OfWork(w, w.Status)
	}
	return report.OfWork(w, status)
}

// liveStatus returns the stored status, with the objects and progress counts that a driver would see now.
func (s *Reader) liveStatus(ctx context.Context, app *v1alpha1.Application, w *history.Work, driven bool) (v1alpha1.ReleaseStatus, error) {
	x, err := s.observerFor(ctx, w)
	if err != nil {
		return w.Status, err
	}
	x.Reset(w.Status)
	x.Skip(w.Skipped)
	next, err := x.Peek(ctx, spec.Of(app), plan.Observed{TargetStep: w.TargetStep})
	if err != nil {
		return w.Status, err
	}
	status := x.WithAllObjects(*w.Status.DeepCopy())
	// If the next decision changes the phase, its message and counts describe a state that has not been reached.
	if next.Status.Phase == status.Phase && len(next.Status.Steps) == len(status.Steps) {
		if status.Phase == v1alpha1.PhaseProgressing && next.Status.Message != "" {
			status.Message = next.Status.Message
		}
		for i, step := range next.Status.Steps {
			status.Steps[i].Done, status.Steps[i].Total = step.Done, step.Total
		}
	}
	if driven {
		// The driver itself may have changed a traffic split since this status was read, as in a rollback. Only it can blame someone else.
		status.Objects = slices.DeleteFunc(status.Objects, func(object v1alpha1.ObjectStatus) bool {
			return plan.StepOf(w.Status, object.Step).Action == string(program.Guard) && !slices.Contains(w.Status.Objects, object)
		})
	}
	for i, object := range status.Objects {
		// The driver may have deleted the object since it last saved the status.
		if plan.Reason(object.Reason) == plan.ReasonAbsent && !slices.Contains(w.Status.Objects, object) {
			status.Objects[i].Reason, status.Objects[i].Message = "", ""
		}
		if !driven && slices.ContainsFunc(next.Actions, func(a plan.Action) bool { return a.Ref == plan.RefOf(object) }) {
			status.Objects[i].State = v1alpha1.ObjectPending
			status.Objects[i].Message = "next, once the release is resumed"
		}
	}
	return status, nil
}

func (s *Reader) observerFor(ctx context.Context, w *history.Work) (*execution.Execution, error) {
	if x := s.observers[w.UID]; x != nil {
		return x, nil
	}
	p, err := s.store.Content.Program(ctx, w.Program)
	if err != nil {
		return nil, err
	}
	s.observers[w.UID], err = s.executions.ForWork(ctx, p, w)
	return s.observers[w.UID], err
}

// Notes returns the text that a release's source shows after a deploy, such as a chart's NOTES.txt, with Secret values masked.
// It returns "" if the stored objects cannot be read.
func (s *Reader) Notes(ctx context.Context, release *v1alpha1.Release) string {
	objects, _ := s.store.Content.Bundle(ctx, release.Spec.Bundle)
	return bundle.MaskOf(objects).Redact(objects.Notes)
}

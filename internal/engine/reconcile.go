package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/store"
)

// saveInterval spaces the status writes that only keep readers informed.
const saveInterval = 2 * time.Second

// Result says when to reconcile again, besides whenever something changes.
type Result struct {
	// Acted says that the cluster was written to, so that there may be more to do at once.
	Acted  bool
	WakeAt time.Time
	// Refused is why the Release that the Application asks for cannot be made.
	Refused error
}

func resultOf(d plan.Decision) Result {
	return Result{Acted: len(d.Actions) > 0, WakeAt: d.WakeAt}
}

// Reconcile moves the application as far as it can without waiting. The caller must hold the Lease.
func (e *Engine) Reconcile(ctx context.Context) (Result, error) {
	r, err := e.Store.Read(ctx)
	if err != nil || r.Application == nil {
		return Result{}, err
	}
	var refused problem.List
	if err := e.release(ctx, r); err != nil && !errors.As(err, &refused) {
		return Result{}, err
	}
	result, err := e.work(ctx)
	if err != nil {
		return result, err
	}
	result.Refused = refused.Err()
	return result, e.conclude(ctx, result.Refused)
}

// release makes the Release that is due, if one is.
func (e *Engine) release(ctx context.Context, r store.Records) error {
	if plan.Deleting(r.Application) {
		return nil
	}
	source, err := e.SourceOf(r.Application)
	if err != nil {
		return err
	}
	due, err := plan.Due(r.Application, program.InputDigest(source), r.History)
	if err != nil {
		return problem.New(err.Error(), "Name a release that `sluice history` shows as Complete, or deploy again.")
	}
	if due == nil {
		return nil
	}
	draft, err := e.Prepare(ctx, Proposal{Spec: program.Spec{ApplicationSpec: r.Application.Spec}, Source: source, Due: due, History: r.History})
	if err != nil {
		return err
	}
	if err := e.Store.PutBundle(ctx, draft.bundle, r.Application); err != nil {
		return err
	}
	if due.Program, err = e.Store.PutProgram(ctx, draft.program, r.Application); err != nil {
		return err
	}
	due.Bundle, due.Inventory = draft.digest, draft.inventory
	return e.Store.CreateRelease(ctx, r.Application, *due)
}

// work advances the open Releases, oldest first, and then the chore.
func (e *Engine) work(ctx context.Context) (Result, error) {
	for {
		r, err := e.Store.Read(ctx)
		if err != nil || r.Application == nil {
			return Result{}, err
		}
		open := r.History.Open()
		if open == nil {
			return e.doChore(ctx, r)
		}
		e.chore = nil
		ended, result, err := e.advance(ctx, r, open)
		if err != nil || !ended {
			return result, err
		}
	}
}

func (e *Engine) advance(ctx context.Context, r store.Records, release *v1alpha1.Release) (bool, Result, error) {
	controls := plan.Observed{Abort: release.Spec.Abort}
	if newest := r.History.Newest(); newest != release {
		controls.SupersededBy = fmt.Sprintf("release %d", newest.Spec.Number)
	} else if plan.Deleting(r.Application) {
		controls.SupersededBy = "the deletion of the application"
	}
	x, d, err := e.decide(ctx, r.Application, release, controls)
	if errors.Is(err, store.ErrLost) && controls.SupersededBy != "" {
		// A release that cannot be run must still make way for the next.
		x, d, err = &execution{}, plan.Next(program.Program{}, release.Status, controls, e.session.Clock.Now()), nil
	}
	if err != nil {
		return false, Result{}, err
	}

	now, result := e.session.Clock.Now(), resultOf(d)
	status := plan.Stamp(d.Status, release.Generation, now)
	switch saveAt := x.savedAt.Add(saveInterval); {
	case equality.Semantic.DeepEqual(status, release.Status):
	case plan.MustSave(release.Status, status) || !now.Before(saveAt):
		saved, err := e.Store.SaveReleaseStatus(ctx, release, status)
		if err != nil {
			return false, result, err
		}
		x.status, x.version, x.savedAt = saved.Status, saved.ResourceVersion, now
	default:
		result.WakeAt = plan.Sooner(result.WakeAt, saveAt)
	}
	if plan.Ended(status.Phase) {
		return true, result, nil
	}
	return false, result, x.act(ctx, d.Actions)
}

func (e *Engine) decide(ctx context.Context, app *v1alpha1.Application, release *v1alpha1.Release, controls plan.Observed) (*execution, plan.Decision, error) {
	x, err := e.executionOf(ctx, release)
	if err == nil {
		err = x.judgeBy(app.Spec)
	}
	if err != nil {
		return nil, plan.Decision{}, err
	}
	d, err := x.decide(ctx, controls)
	return x, d, err
}

// Repair has the coming reconciles put back what has drifted from a completed release, as the draft found it.
func (e *Engine) Repair(ctx context.Context, release *v1alpha1.Release, draft *Draft) error {
	var err error
	e.chore, err = e.newExecution(ctx, draft.program, release)
	return err
}

func (e *Engine) doChore(ctx context.Context, r store.Records) (Result, error) {
	deleting := plan.Deleting(r.Application)
	if deleting && (e.chore == nil || e.chore.owner.Release != "") {
		inventory, _, err := e.bundles(ctx, r.History.Inventory())
		if err != nil {
			return Result{}, err
		}
		removal := program.Removal(bundle.Union(inventory...), program.Spec{ApplicationSpec: r.Application.Spec})
		e.chore = newExecution(e.Cluster, e.session.Clock, removal, program.Owner{Application: e.Key}, e.Store.Bundle)
	}
	if e.chore == nil {
		return Result{}, nil
	}
	if err := e.chore.judgeBy(r.Application.Spec); err != nil {
		return Result{}, err
	}
	result, err := e.chore.step(ctx)
	if err == nil && deleting && e.chore.status.Phase == v1alpha1.PhaseComplete {
		err = e.Store.DeleteAll(ctx, r)
	}
	return result, err
}

// conclude brings the Application's status up to date, and trims its history.
func (e *Engine) conclude(ctx context.Context, refused error) error {
	r, err := e.Store.Read(ctx)
	if err != nil || r.Application == nil {
		return err
	}
	status := plan.Summarize(r.Application, r.History, refused, e.session.Clock.Now())
	if !equality.Semantic.DeepEqual(status, r.Application.Status) {
		if err := e.Store.SaveApplicationStatus(ctx, r.Application, status); err != nil {
			return err
		}
	}
	newest := r.History.Newest()
	if newest == nil || r.History.Open() != nil || e.tidied == newest.UID {
		return nil
	}
	expired := r.History.Expired(program.Spec{ApplicationSpec: r.Application.Spec}.HistoryLimit())
	if err := e.Store.Forget(ctx, r, expired); err != nil {
		return err
	}
	e.tidied = newest.UID
	return nil
}

package engine

import (
	"context"
	"errors"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/store"
)

// Repair has the coming reconciles put back what has drifted from a completed release, as the draft found it.
func (e *Engine) Repair(ctx context.Context, standing *store.Work, draft *Draft) error {
	var err error
	e.chore, err = e.newExecution(ctx, draft.Program, standing)
	return err
}

// doChore advances the repair or the deletion, once no Release is open.
func (e *Engine) doChore(ctx context.Context, r store.Records) (Result, error) {
	deleting := plan.Deleting(r.Application)
	if deleting && (e.chore == nil || e.chore.owner.Release != "") {
		e.chore = nil
		if ready, result, err := e.readyForRemoval(ctx, r); !ready {
			return result, err
		}
		inventory, _, err := e.bundles(ctx, r.Inventory())
		if err != nil {
			return Result{}, err
		}
		for i := range inventory {
			inventory[i] = inventory[i].Footprint()
		}
		all := bundle.Union(inventory...)
		if plan.Ejecting(r.Application) {
			if err := e.Cluster.Eject(ctx, all.Objects); err != nil {
				return Result{}, err
			}
			return Result{Acted: true}, e.Store.DeleteAll(ctx, r)
		}
		e.chore = e.blank()
		e.chore.program = program.Removal(all, program.Spec{ApplicationSpec: r.Application.Spec})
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

// readyForRemoval starts the delete hooks, and reports whether they are behind it.
func (e *Engine) readyForRemoval(ctx context.Context, r store.Records) (bool, Result, error) {
	switch hooks := r.Runs.DeleteHooks(r.Application); {
	case len(r.Runs.Open()) > 0:
		return false, Result{}, nil
	case hooks != nil:
		return hooks.Status.Phase == v1alpha1.PhaseComplete, Result{}, nil
	case !plan.HasDeleteHooks(r.Application, r.History):
		return true, Result{}, nil
	}
	_, err := e.StartRun(ctx, r, "", r.Application.Annotations[v1alpha1.RequestedByAnnotation])
	if errors.As(err, new(problem.List)) {
		return false, Result{Refused: err}, nil
	}
	return false, Result{Acted: true}, err
}

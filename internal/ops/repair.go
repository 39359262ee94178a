package ops

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/release"
	"sluice.dev/sluice/internal/report"
)

// Repair applies the current release's objects again, to undo drift. Unlike a deploy of the same files, it needs no input.
func Repair(ctx context.Context, e *engine.Engine) (goal engine.Goal, warnings []string, err error) {
	var r history.Records
	err = retryOnConflict(func() (err error) {
		if r, err = recordsFor(ctx, e, ActionRepair); err != nil || e.Driver.Manages(r.Application) {
			return err
		}
		app, request := r.Application.DeepCopy(), newToken()
		annotate(app, v1alpha1.RepairAnnotation, request)
		setRequestedBy(ctx, e, app)
		goal = repairAnswered(ctx, e, r.Releases.Newest().Spec.Number, request)
		return saveApplication(ctx, e, r.Application, app)
	})
	if err != nil || goal != nil {
		return goal, nil, err
	}
	prepared, err := e.Builder.Prepare(ctx, r, history.Intent{Kind: history.Repair}, release.Options{})
	if err != nil {
		return nil, nil, err
	}
	goal, err = startRepair(ctx, e, prepared.Program)
	return goal, driftWarnings(e.Key, r.Releases, prepared.Changes), err
}

// startRepair returns the goal of a repair that this process drives. It creates the Run, unless one is in progress or
// there is nothing to repair.
func startRepair(ctx context.Context, e *engine.Engine, repair program.Program) (goal engine.Goal, err error) {
	err = retryOnConflict(func() error {
		r, err := Existing(ctx, e)
		if err != nil {
			return err
		}
		if run := r.Runs.Repairs().InProgress().Newest(); run != nil {
			goal = completed(run.UID)
			return nil
		}
		if !r.BaselineIsDeployed(repair.Objects.Bundle) {
			return errSuperseded
		}
		create := func() error { return e.Builder.CreateRepair(ctx, r, repair, func() string { return username(ctx, e) }) }
		goal, err = createRun(ctx, e, r, create, history.IsRepair)
		if errors.Is(err, release.ErrNothingToRepair) {
			goal = alreadyMet
			return nil
		}
		return err
	})
	return goal, err
}

// driftWarnings says what a deploy of unchanged input will not fix, given the objects that differ from their manifests.
func driftWarnings(app types.NamespacedName, releases history.Releases, changes []report.Change) (warnings []string) {
	// A release in progress differs in the objects that it has not reached yet, so its changes say nothing about drift.
	if releases.InProgress() != nil {
		return nil
	}
	for _, change := range changes {
		kind := change.GroupKind()
		if change.Verb == report.Update && (kind == bundle.ConfigMap || kind == bundle.Secret) {
			warnings = append(warnings, fmt.Sprintf("%s has been edited, and restoring it restarts no pod; "+
				"if pods have started with the edited values, run `%s`", change.Ref, Command(app, "restart")))
		}
	}
	return warnings
}

// repairAnswered is met when the controller has repaired the drift of a release. request is the value of the repair annotation.
func repairAnswered(ctx context.Context, e *engine.Engine, number int32, request string) engine.Goal {
	return func(s engine.State) (*history.Work, bool, error) {
		if s.Application == nil || history.Deleting(s.Application) {
			return nil, false, errDeleted
		}
		// The answer to a newer request counts for this one too.
		if s.Observed && s.Application.Annotations[v1alpha1.RepairAnnotation] != "" {
			request = s.Application.Annotations[v1alpha1.RepairAnnotation]
		}
		run, answer := history.OfRun(s.RequestedRepair()), s.Application.Status.Repair
		// The answer is written after the Run has ended, but the watch on Runs may lag behind the one on the Application.
		if answer.Request == request && (run == nil || !run.Status.Phase.Ended()) {
			e.Store.Refresh(ctx)
			r, err := Existing(ctx, e)
			if err != nil {
				return nil, false, err
			}
			run = history.OfRun(r.RequestedRepair())
		}
		switch {
		case s.Releases.NextNumber() != number+1:
			return nil, false, &Failure{Message: fmt.Sprintf("superseded by release %d", s.Releases.NextNumber()-1)}
		case answer.Request == request && answer.Phase == v1alpha1.PhaseComplete:
			return run, true, nil
		case answer.Request == request:
			return run, true, &Failure{Message: answer.Message, Work: run}
		case s.Rejected != nil:
			return run, true, &Failure{Message: s.Rejected.Error()}
		}
		return run, false, nil
	}
}

package ops

import (
	"context"
	"fmt"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/release"
	"sluice.dev/sluice/internal/spec"
)

// This file has the operations that create a Release from what is already stored, and so need no files.

// Rollback releases the objects of an earlier release again. If number is 0, it picks the previous release, unless a
// release is in progress. In that case it aborts that release, and returns no Preview.
// reason, which may be empty, is recorded as the reason for that abort, or as the description of the new release.
// skipTargets is only for a pipeline, and names the targets to leave as they are.
func Rollback(ctx context.Context, e *engine.Engine, number int32, reason string, skipTargets ...string) (*Preview, engine.Goal, error) {
	if err := checkText("--reason", reason, spec.MaxReason).Err(); err != nil {
		return nil, nil, err
	}
	r, err := Existing(ctx, e)
	if err != nil {
		return nil, nil, err
	}
	if number == 0 && r.Releases.InProgress() != nil && !history.Deleting(r.Application) {
		goal, err := Abort(ctx, e, Which{}, reason, skipTargets...)
		return nil, goal, err
	}
	return requestRelease(ctx, e, ActionRollback, func(r history.Records) error {
		target, err := r.Releases.RollbackTarget(number)
		if err != nil {
			return problem.New(err.Error(), fmt.Sprintf("`%s` lists the releases; --to takes one that is Complete.", Command(e.Key, "history")))
		}
		r.Releases.WithdrawPipelineRequests(r.Application)
		setRollbackRequest(r.Application, target.Spec.Number, newToken())
		next := &v1alpha1.ReleaseSpec{Number: r.NextNumber(), Input: target.Spec.Input, Reason: v1alpha1.ReasonRollback}
		request := history.NextRelease{Description: reason, SkipTargets: skippedBy(ctx, e, skipTargets)}
		annotate(r.Application, v1alpha1.NextReleaseAnnotation, request.For(next))
		return nil
	})
}

// Restart replaces the pods of the named workloads, or of all workloads if none is named. It renders nothing.
func Restart(ctx context.Context, e *engine.Engine, workloads []string) (*Preview, engine.Goal, error) {
	return restart(ctx, e, workloads, newToken())
}

func restart(ctx context.Context, e *engine.Engine, workloads []string, token string) (*Preview, engine.Goal, error) {
	return requestRelease(ctx, e, ActionRestart, func(r history.Records) error {
		if len(workloads) > spec.MaxRestartWorkloads {
			return problem.New(fmt.Sprintf("more than %d workloads are named", spec.MaxRestartWorkloads), "Name none, to restart all.")
		}
		annotate(r.Application, v1alpha1.RestartAnnotation, token)
		delete(r.Application.Annotations, v1alpha1.RestartOnlyAnnotation)
		if len(workloads) > 0 {
			annotate(r.Application, v1alpha1.RestartOnlyAnnotation, token+" "+strings.Join(workloads, ","))
		}
		intent, err := e.Builder.Decide(ctx, r)
		if err != nil {
			return err
		}
		if intent.Kind != history.Restart {
			return problem.New("the Application has a change that has not been released, and a restart would release it",
				fmt.Sprintf("`%s` releases that change.", Command(e.Key, "resume")))
		}
		return nil
	})
}

// Redeploy fetches and renders the source again, and releases it with new pods. retry allows an input that was rolled back.
func Redeploy(ctx context.Context, e *engine.Engine, resolveImages, retry bool) (*Preview, engine.Goal, error) {
	return requestRelease(ctx, e, ActionRedeploy, func(r history.Records) error {
		app := r.Application
		annotate(app, v1alpha1.RedeployAnnotation, newToken())
		delete(app.Annotations, v1alpha1.RollbackAnnotation)
		app.Spec.Source.ResolveImages = app.Spec.Source.ResolveImages || resolveImages
		if !retry && SpecWasRolledBack(ctx, e, r) {
			return problem.New("the Application's spec is the one that was rolled back",
				"Deploy the input that you want, or pass --retry to release that one again.")
		}
		if !retry && SpecWasCancelled(ctx, e, r) {
			return problem.New("the Application's spec has a change that was cancelled",
				"Deploy the input that you want, or pass --retry to release that change.")
		}
		delete(app.Annotations, v1alpha1.CancelledAnnotation)
		return nil
	})
}

// SpecWasRolledBack reports whether a redeploy would undo the last rollback. It returns false if the source cannot be read.
func SpecWasRolledBack(ctx context.Context, e *engine.Engine, r history.Records) bool {
	if r.Application == nil || r.Releases.LastRollback() == nil {
		return false
	}
	input, err := e.Sources.InputDigest(ctx, r.Application)
	return err == nil && r.Releases.RolledBackSpec(input)
}

// HasPendingChange reports whether the spec has a change that has not been released. It returns false if that cannot be read.
func HasPendingChange(ctx context.Context, e *engine.Engine) bool {
	r, err := Existing(ctx, e)
	if err != nil {
		return false
	}
	intent, _ := e.Builder.Decide(ctx, r)
	return intent.Kind == history.Change
}

// requestRelease lets edit change a copy of the Application so that it asks for a Release.
// It saves the copy only if that Release passes validation.
func requestRelease(ctx context.Context, e *engine.Engine, action Action, edit func(history.Records) error) (*Preview, engine.Goal, error) {
	p := &Preview{}
	err := retryOnConflict(func() (err error) {
		if p.records, err = recordsFor(ctx, e, action); err != nil {
			return err
		}
		p.app = p.records.Application.DeepCopy()
		r := p.records.With(p.app)
		if err := edit(r); err != nil {
			return err
		}
		setRequestedBy(ctx, e, p.app)
		if p.Intent, err = e.Builder.Decide(ctx, r); err != nil {
			return err
		}
		if p.Prepared, err = e.Releaser.Prepare(ctx, r, p.Intent, release.Options{}); err != nil {
			return err
		}
		return saveApplication(ctx, e, p.records.Application, p.app)
	})
	if err != nil {
		return nil, nil, err
	}
	return p, released(*p.Intent.Release, p.app.Spec), nil
}

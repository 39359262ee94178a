package ops

import (
	"context"
	"errors"
	"fmt"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
)

// Delete requests the deletion of the application and its objects. If the delete hooks have failed, they run again.
func Delete(ctx context.Context, e *engine.Engine, skipHooks bool) (engine.Goal, error) {
	return deleted, retryOnConflict(func() error {
		r, err := recordsFor(ctx, e, ActionDelete)
		if err != nil {
			return err
		}
		app := r.Application.DeepCopy()
		// After `kubectl delete` there is no delete annotation, and --no-hooks needs one to refer to.
		needsAnnotation := app.Annotations[v1alpha1.DeleteAnnotation] == "" && (skipHooks || !history.Deleting(app))
		if needsAnnotation || r.DeleteHooksFailed() {
			annotate(app, v1alpha1.DeleteAnnotation, newToken())
		} else if !skipHooks {
			return nil
		}
		if skipHooks {
			annotate(app, v1alpha1.SkipHooksAnnotation, app.Annotations[v1alpha1.DeleteAnnotation])
		}
		if r.With(app).HasDeleteHooks() {
			setRequestedBy(ctx, e, app)
			if err := checkDeleteHooks(ctx, e, r); err != nil {
				return err
			}
		}
		return saveApplication(ctx, e, r.Application, app)
	})
}

func checkDeleteHooks(ctx context.Context, e *engine.Engine, r history.Records) error {
	_, err := e.Builder.CompileDeleteHooks(ctx, r)
	if problem.Is(err) || errors.Is(err, problem.ErrContentLost) {
		return problem.New("the delete hooks cannot be run: "+err.Error(),
			fmt.Sprintf("Deploy again, or skip the hooks with `%s --no-hooks`.", Command(e.Key, "delete")))
	}
	return err
}

// Eject requests the deletion of the Application and its history. Its objects are left running.
func Eject(ctx context.Context, e *engine.Engine) (engine.Goal, error) {
	return deleted, retryOnConflict(func() error {
		r, err := recordsFor(ctx, e, ActionEject)
		if err != nil || history.Ejecting(r.Application) {
			return err
		}
		app, token := r.Application.DeepCopy(), newToken()
		annotate(app, v1alpha1.DeleteAnnotation, token)
		annotate(app, v1alpha1.EjectAnnotation, token)
		return saveApplication(ctx, e, r.Application, app)
	})
}

// deleted is the goal of Delete and Eject: the Application is gone.
func deleted(s engine.State) (*history.Work, bool, error) {
	if s.Application == nil {
		return nil, true, nil
	}
	hooks := history.OfRun(s.DeleteHooks())
	switch {
	case !history.Deleting(s.Application):
		return nil, false, &Failure{Message: "the deletion was cancelled"}
	case s.DeleteHooksFailed() && !s.DeleteHooksPending():
		return hooks, true, &Failure{Message: hooks.Status.Message, Work: hooks, Next: failedDeleteHooksHint(s.Records)}
	case hooks != nil && !hooks.Status.Phase.Ended():
		return hooks, false, nil
	case s.Rejected != nil:
		return nil, false, rejectedDeletion(s)
	case s.Removal != nil && s.Removal.Phase == v1alpha1.PhaseFailed:
		return nil, false, &Failure{Message: s.Removal.Message}
	}
	return nil, false, nil
}

func rejectedDeletion(s engine.State) error {
	failure := &Failure{Message: "the application cannot be deleted: " + s.Rejected.Error()}
	verb := "delete"
	if history.Ejecting(s.Application) {
		verb = "eject"
	}
	if !s.Driving && s.Application.Spec.ServiceAccountName != "" {
		failure.Next = fmt.Sprintf("If its ServiceAccount is gone or has lost its permissions, `%s` uses your own credentials.",
			Command(keyOf(s.Records), verb, "--local"))
	}
	return failure
}

func failedDeleteHooksHint(r history.Records) string {
	keep := "a deploy keeps the application"
	// Nothing can cancel a deletion that Kubernetes has started.
	if r.Application.DeletionTimestamp != nil {
		keep = fmt.Sprintf("`%s` leaves the objects running", Command(keyOf(r), "eject"))
	}
	return fmt.Sprintf("Nothing was removed. `%s` tries again, or skips the hooks with --no-hooks; %s.", Command(keyOf(r), "delete"), keep)
}

// Package ops holds what users ask of an application: deploy, resume, abort,
// roll back, delete. Each checks the request, records it in the cluster, and
// returns the goal by which it is followed. None of them touches an object.
package ops

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/store"
)

// Existing returns the records of an application that must exist.
func Existing(ctx context.Context, e *engine.Engine) (store.Records, error) {
	r, err := e.Store.Read(ctx)
	if err == nil && r.Application == nil {
		err = problem.New(fmt.Sprintf("there is no application %s in namespace %s", e.Key.Name, e.Key.Namespace),
			"`sluice list -A` shows those that there are; -n picks another namespace.")
	}
	return r, err
}

// Resume carries on with whatever is under way. A number other than 0 must be that of the release under way.
func Resume(ctx context.Context, e *engine.Engine, number int32) (engine.Goal, error) {
	r, err := Existing(ctx, e)
	if err != nil {
		return nil, err
	}
	if number != 0 {
		if _, err := underWay(e, r.History, number); err != nil {
			return nil, err
		}
	}
	if plan.Deleting(r.Application) {
		return deleted, nil
	}
	return settled(), nil
}

// Abort undoes the release under way. A number other than 0 must be its.
func Abort(ctx context.Context, e *engine.Engine, number int32) (engine.Goal, error) {
	r, err := Existing(ctx, e)
	if err != nil {
		return nil, err
	}
	release, err := underWay(e, r.History, number)
	if err != nil {
		return nil, err
	}
	if err := e.Store.Abort(ctx, release); err != nil {
		return nil, err
	}
	return undone(release.Spec.Number), nil
}

// Delete asks for the application to be removed.
func Delete(ctx context.Context, e *engine.Engine) (engine.Goal, error) {
	return deleted, racing(func() error {
		r, err := Existing(ctx, e)
		if err != nil || plan.Deleting(r.Application) {
			return err
		}
		app := r.Application.DeepCopy()
		metav1.SetMetaDataAnnotation(&app.ObjectMeta, v1alpha1.DeleteAnnotation, token())
		return e.Store.SaveApplication(ctx, app)
	})
}

func underWay(e *engine.Engine, h plan.History, number int32) (*v1alpha1.Release, error) {
	newest := h.Newest()
	status := fmt.Sprintf("`%s` shows where it stands.", Command(e.Key, "status"))
	switch {
	case newest == nil:
		return nil, problem.New("no release is under way", status)
	case plan.Ended(newest.Status.Phase):
		return nil, problem.New(fmt.Sprintf("no release is under way: release %d ended %s", newest.Spec.Number, newest.Status.Phase),
			fmt.Sprintf("%s `%s` goes back to an earlier release.", status, Command(e.Key, "rollback")))
	case number != 0 && number != newest.Spec.Number:
		return nil, problem.New(fmt.Sprintf("release %d is not under way: release %d is", number, newest.Spec.Number), status)
	}
	return newest, nil
}

func refuseIfDeleting(e *engine.Engine, app *v1alpha1.Application) error {
	if plan.Deleting(app) {
		return problem.New(e.Key.Name+" is being deleted", fmt.Sprintf("Finish that first, with `%s`.", Command(e.Key, "delete")))
	}
	return nil
}

// racing repeats a read, check and write that another writer has got in the way of.
func racing(attempt func() error) error {
	return retry.OnError(retry.DefaultRetry, func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }, attempt)
}

// token returns a value that makes a request new.
func token() string { return strings.ToLower(rand.Text()[:10]) }

func sign(ctx context.Context, e *engine.Engine, app *v1alpha1.Application) {
	metav1.SetMetaDataAnnotation(&app.ObjectMeta, v1alpha1.RequestedByAnnotation, e.User(ctx))
}

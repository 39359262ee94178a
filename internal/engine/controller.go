package engine

import (
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
)

// This file has the parts of the engine that only the controller uses.

// RunUntilIdle drives the application until nothing is in progress, and returns the last result.
// If that fails, it also writes the error to the Application's status.
func (d *Driver) RunUntilIdle(ctx context.Context) (Result, error) {
	var last State
	err := d.Follow(ctx, func(s State) (*history.Work, bool, error) {
		if s.Application == nil || !d.Manages(s.Application) {
			return nil, true, nil
		}
		last = s
		idle := s.Driving && !s.Again && len(s.WorkInProgress()) == 0 && (s.Removal == nil || s.Removal.Phase.Ended())
		idle = idle && !d.reconciler.outbox.busy(s.Records)
		// A deletion that succeeds removes the Application, so one that has ended here has failed.
		if idle && s.Removal != nil {
			return nil, true, errors.New("the application's objects could not be deleted: " + s.Removal.Message)
		}
		return nil, idle, nil
	}, nil)
	if err != nil && ctx.Err() == nil {
		_, statusErr := d.reconciler.updateApplication(ctx, err)
		err = errors.Join(err, statusErr)
	}
	return last.Result, err
}

// WaitForRequest returns when an idle application has something to do. It is for applications with valuesFrom,
// whose input can change without any change to the Application. It takes no Lease and writes nothing.
func (d *Driver) WaitForRequest(ctx context.Context) {
	for ctx.Err() == nil {
		r, err := d.store.Read(ctx)
		if err != nil || r.Application == nil || !history.Idle(r.Application) || len(r.Runs.InProgress()) > 0 || d.reconciler.outbox.busy(r) {
			return
		}
		if intent, err := d.reconciler.builder.Decide(ctx, r); err != nil || intent.Release != nil {
			return
		}
		sleep(ctx, time.Hour, d.session.Changed())
	}
}

// preflight does what the controller must do before it first acts on an application.
func (rc *reconciler) preflight(ctx context.Context, app *v1alpha1.Application) error {
	name := rc.options.ServiceAccount
	if name == "" || rc.preflightPassed {
		return nil
	}
	err := rc.session.CheckServiceAccount(ctx, types.NamespacedName{Namespace: app.Namespace, Name: name})
	if missing, isMissing := errors.AsType[kube.MissingServiceAccountError](err); isMissing {
		return problem.New("spec.serviceAccountName: "+missing.Error(), "Create it, or correct the name.")
	}
	if err != nil {
		return err
	}
	if app.DeletionTimestamp == nil && rc.options.Pipeline == nil {
		if err := rc.store.Sentinel.Create(ctx, app); err != nil {
			return err
		}
	}
	rc.preflightPassed = true
	return nil
}

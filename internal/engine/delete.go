package engine

import (
	"context"
	"fmt"

	"github.com/go-logr/logr"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/execution"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/release"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/store"
)

// deleter deletes an application: it runs the delete hooks, deletes the objects, and then deletes the records.
// Only the hooks have a Run. The rest is safe to start again, so it is not saved.
type deleter struct {
	store      *store.Store
	builder    *release.Builder
	executions execution.Factory
	// pipeline is nil for an application.
	pipeline Pipeline
	// removal deletes the objects. It is nil until the delete hooks have completed.
	removal *execution.Execution
}

func (dl *deleter) cancel() { dl.removal = nil }

// reconcileDelete advances the deletion. No Release may be in progress.
func (dl *deleter) reconcileDelete(ctx context.Context, r history.Records) (Result, error) {
	if dl.removal == nil {
		if result, err := dl.start(ctx, r); dl.removal == nil {
			return result, err
		}
	}
	d, err := dl.removal.Step(ctx, spec.Of(r.Application))
	if err != nil || dl.removal.Status.Phase != v1alpha1.PhaseComplete {
		return resultOf(d), err
	}
	return resultOf(d), dl.store.DeleteAll(ctx, r)
}

// start takes the next step that must come before any object is deleted. After the last one, it sets dl.removal.
func (dl *deleter) start(ctx context.Context, r history.Records) (Result, error) {
	app := r.Application
	if dl.pipeline != nil {
		p, err := dl.pipeline.Removal(ctx, r)
		if err != nil {
			return Result{}, err
		}
		dl.removal = dl.executions.New(p, bundle.Mask{})
		return Result{}, nil
	}
	if !history.Ejecting(app) {
		orphaned, err := dl.store.Sentinel.Orphaned(ctx, app)
		if err != nil {
			return Result{}, err
		}
		if orphaned {
			return Result{Again: true}, dl.store.RequestEject(ctx, app)
		}
	}
	if done, result, err := dl.reconcileHooks(ctx, r); !done {
		return result, err
	}
	inventory, err := dl.builder.Inventory(ctx, r)
	if err != nil {
		return Result{}, err
	}
	objects := bundle.Union(slicesx.Map(inventory, bundle.Bundle.Footprint)...)
	logr.FromContextOrDiscard(ctx).V(1).Info("deleting the application", "objects", len(objects.Objects), "eject", history.Ejecting(app))
	if history.Ejecting(app) {
		return Result{Again: true}, dl.eject(ctx, r, objects)
	}
	dl.removal = dl.executions.New(program.Removal(objects, spec.Of(app)), bundle.Mask{})
	return Result{}, nil
}

// reconcileHooks starts the delete hooks if they are pending, and reports whether the objects may now be deleted.
func (dl *deleter) reconcileHooks(ctx context.Context, r history.Records) (done bool, result Result, err error) {
	switch {
	case len(r.Runs.InProgress()) > 0:
		return false, Result{}, nil
	case r.DeleteHooksPending() && r.HasDeleteHooks():
		err := dl.builder.CreateDeleteHooksRun(ctx, r)
		if problem.Is(err) {
			return false, Result{Rejected: err}, nil
		}
		return false, Result{Again: true}, err
	case !r.DeleteHooksPending() && r.DeleteHooksFailed():
		// An Application's status shows only the cause of a problem, so the fix for kubectl users is part of the cause.
		cause := fmt.Sprintf("the delete hooks have failed: %s (to run them again, change the spec or set the annotation %s to a new value)",
			r.DeleteHooks().Status.Message, v1alpha1.RetryAnnotation)
		return false, Result{Rejected: problem.New(cause, "Run `sluice delete` to try again, or add --no-hooks to skip them.")}, nil
	}
	return true, Result{}, nil
}

// eject removes Sluice's labels and annotations from the objects, and deletes the records.
func (dl *deleter) eject(ctx context.Context, r history.Records, objects bundle.Bundle) error {
	if err := dl.executions.Cluster.Applier.Eject(ctx, objects.Objects); err != nil {
		return err
	}
	if err := dl.store.Sentinel.Delete(ctx, r.Application); err != nil {
		return err
	}
	return dl.store.DeleteAll(ctx, r)
}

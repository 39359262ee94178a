package ops

import (
	"context"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/slicesx"
)

// signalWatchTimeout is how long a Signal whose response was lost gets to appear in the watch.
const signalWatchTimeout = 3 * time.Second

// retryOnConflict repeats a read, check and write if another process has written in between.
func retryOnConflict(attempt func() error) error {
	return retry.OnError(retry.DefaultRetry, func(err error) bool {
		return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)
	}, attempt)
}

// retryIdempotent retries a write that is safe to repeat.
func retryIdempotent(ctx context.Context, write func() error) error {
	return retryUnlessApplied(ctx, write, func() bool { return false })
}

// retryUnlessApplied retries a write after a 5xx or a dropped connection, unless applied shows that the write succeeded.
// Each attempt sends the same object, so its name or resourceVersion lets at most one attempt through.
func retryUnlessApplied(ctx context.Context, write func() error, applied func() bool) (err error) {
	mayBeApplied := false
	kube.Retry(ctx, kube.RequestBackoff, func() bool {
		err = write()
		mayBeApplied = mayBeApplied || kube.IsAmbiguousError(err)
		if err != nil && mayBeApplied && applied() {
			err = nil
		}
		return kube.IsAmbiguousError(err)
	})
	return err
}

// retryUnlessRecorded is retryUnlessApplied for a write whose effect shows in the application's records.
func retryUnlessRecorded(ctx context.Context, e *engine.Engine, write func() error, recorded func(history.Records) bool) error {
	return retryUnlessApplied(ctx, write, func() bool {
		e.Store.Refresh(ctx)
		r, err := e.Store.Read(ctx)
		return err == nil && recorded(r)
	})
}

// saveApplication saves app, which is an edited copy of original. original is nil if the Application is new.
func saveApplication(ctx context.Context, e *engine.Engine, original, app *v1alpha1.Application) error {
	if original == nil {
		original = &v1alpha1.Application{}
	}
	return retryUnlessRecorded(ctx, e, func() error { return e.Store.SaveApplication(ctx, app) }, func(r history.Records) bool {
		stored := r.Application
		if stored == nil {
			return history.Deleting(app)
		}
		return equality.Semantic.DeepEqual(stored.Spec, app.Spec) &&
			hasEdits(stored.Annotations, original.Annotations, app.Annotations) && hasEdits(stored.Labels, original.Labels, app.Labels)
	})
}

// hasEdits reports whether stored has every change from before to after. Other keys are ignored: anyone may have changed them.
func hasEdits(stored, before, after map[string]string) bool {
	for _, side := range []map[string]string{before, after} {
		for key := range side {
			if before[key] != after[key] && stored[key] != after[key] {
				return false
			}
		}
	}
	return true
}

func setTargetStep(ctx context.Context, e *engine.Engine, release *v1alpha1.Release, step string) error {
	return retryUnlessRecorded(ctx, e, func() error { return e.Store.SetTargetStep(ctx, release, step) }, func(r history.Records) bool {
		w := r.WorkByUID(release.UID)
		return w != nil && w.TargetStep == step
	})
}

// createRun calls create, which must create the next Run after those in r, and returns the goal of that Run.
// isOurs distinguishes it from a Run that another process has created with the same number.
func createRun(
	ctx context.Context, e *engine.Engine, r history.Records, create func() error, isOurs func(v1alpha1.RunSpec) bool,
) (engine.Goal, error) {
	isCreated := func(run *v1alpha1.Run) bool { return run.Spec.Number == r.Runs.NextNumber() && isOurs(run.Spec) }
	recorded := func(now history.Records) bool { return slices.ContainsFunc(now.Runs, isCreated) }
	if err := retryUnlessRecorded(ctx, e, create, recorded); err != nil {
		return nil, err
	}
	now, err := e.Store.Read(ctx)
	if err != nil {
		return nil, err
	}
	run, found := slicesx.Find(now.Runs, isCreated)
	if !found {
		return nil, errDeleted
	}
	return completed(run.UID), nil
}

// createSignal creates a Signal. Its name is generated, so after a lost response it can only be recognized by its spec.
// If that fails and the Signal is created twice, the gate still counts it once.
func createSignal(ctx context.Context, e *engine.Engine, w *history.Work, spec v1alpha1.SignalSpec) error {
	spec.UID = w.UID
	earlier, err := e.Store.Signals.List(ctx, w)
	if err != nil {
		return err
	}
	isOurs := func(s *v1alpha1.Signal) bool {
		isNew := !slices.ContainsFunc(earlier, func(old *v1alpha1.Signal) bool { return old.UID == s.UID })
		return isNew && equality.Semantic.DeepEqual(s.Spec, spec)
	}
	appearsInWatch := func() bool {
		err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, signalWatchTimeout, true, func(context.Context) (bool, error) {
			signals, _ := e.Store.Signals.List(ctx, w)
			return slices.ContainsFunc(signals, isOurs), nil
		})
		return err == nil
	}
	return retryUnlessApplied(ctx, func() error { return e.Store.Signals.Create(ctx, w, spec) }, appearsInWatch)
}

package controller

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/render"
)

const (
	// Every application with work has its own goroutine, but their starts are throttled: each start occupies one of
	// the concurrent reconciles until its application is done, or for startSlot at most.
	maxConcurrentReconciles = 16
	startSlot               = 3 * time.Second

	// A request that was rejected is retried, because a permission may have been granted, or a chart repository or cluster may be back.
	minRetryDelay = time.Second
	maxRetryDelay = time.Minute
	// terminationCheckInterval is how often a deletion in progress checks whether its namespace is being deleted too.
	terminationCheckInterval = 5 * time.Second
)

// reconciler is the controller-runtime Reconciler for one kind: Applications or Pipelines. It only starts or stops
// their engines. The engines run in the background, so a release that waits at a gate blocks no other.
type reconciler struct {
	kind       kind
	options    Options
	connection *kube.Connection
	work       *workIndex
	observer   *observer
	fetcher    *render.Fetcher
	supervisor *engine.Supervisor
	retries    workqueue.TypedRateLimiter[types.NamespacedName]
}

// Reconcile gives an Application or a Pipeline the running engine that it should have.
func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	key := request.NamespacedName
	app, managed, err := r.kind.claim(ctx, key)
	if !managed {
		r.stop(key)
	}
	if app == nil {
		return reconcile.Result{}, err
	}
	delay, err := r.ensureEngine(ctx, key, app)
	if app.DeletionTimestamp != nil && (delay == 0 || delay > terminationCheckInterval) {
		delay = terminationCheckInterval
	}
	return reconcile.Result{RequeueAfter: delay}, err
}

func (r *reconciler) stop(key types.NamespacedName) {
	r.supervisor.Stop(key)
	r.retries.Forget(key)
}

// ensureEngine starts the application's engine if it has work to do. If a retry is not due yet, it returns the time left.
func (r *reconciler) ensureEngine(ctx context.Context, key types.NamespacedName, app *v1alpha1.Application) (time.Duration, error) {
	inProgress, err := r.work.find(ctx, key.Namespace, inProgressIndex, r.kind.label(key))
	if err != nil {
		return 0, err
	}
	hasRun := slices.ContainsFunc(inProgress, func(w *history.Work) bool { return w.Run != nil })
	job := engine.Job{Identity: fmt.Sprint(app.UID, "/", app.Spec.ServiceAccountName), Request: fmt.Sprint(history.RequestDigest(app), hasRun)}
	if busy, delay := r.supervisor.Busy(key, job); busy {
		return delay, nil
	}
	idle := history.Idle(app) && len(inProgress) == 0 && app.Status.HandleURL == r.options.HandleURL
	// An idle application needs an engine only to watch the Secrets and ConfigMaps of its valuesFrom.
	if idle && len(app.Spec.Source.ValuesFrom) == 0 {
		r.stop(key)
		return 0, nil
	}
	if job.Options, err = r.engineOptions(app); err != nil {
		return 0, err
	}
	var result engine.Result
	job.Run = func(ctx context.Context, e *engine.Engine) (err error) {
		if idle {
			e.Driver.WaitForRequest(ctx)
		}
		result, err = e.Driver.RunUntilIdle(ctx)
		return err
	}
	job.Finished = func(err error) time.Duration { return r.retryDelay(app, result, err) }
	if done := r.supervisor.Start(key, job); done != nil && !idle {
		select {
		case <-done:
		case <-ctx.Done():
		case <-time.After(startSlot):
		}
	}
	return 0, nil
}

func (r *reconciler) engineOptions(app *v1alpha1.Application) (engine.Options, error) {
	impersonating, err := r.connection.Impersonate(types.NamespacedName{Namespace: app.Namespace, Name: app.Spec.ServiceAccountName})
	return r.kind.engineOptions(app, engine.Options{
		ServiceAccount: app.Spec.ServiceAccountName, Impersonating: impersonating,
		HandleURL: r.options.HandleURL, Guard: &r.options.Guard, Fetcher: r.fetcher, Observer: r.observer,
	}), err
}

// retryDelay reports how an engine has ended, and returns how long to wait before running it again for the same request.
func (r *reconciler) retryDelay(app *v1alpha1.Application, result engine.Result, err error) time.Duration {
	key := client.ObjectKeyFromObject(app)
	if err := cmp.Or(err, result.Rejected); err != nil {
		r.observer.stalled(app, err)
		return r.retries.When(key)
	}
	if !result.FrozenUntil.IsZero() {
		return history.FrozenError{Until: result.FrozenUntil}.RecheckAfter(r.connection.Clock.Now())
	}
	r.retries.Forget(key)
	// The cache needs a moment to show the status that the engine has just saved.
	return minRetryDelay
}

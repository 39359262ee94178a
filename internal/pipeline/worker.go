package pipeline

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/execution"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
)

const (
	// reconnectDelay is the time between a failure to reach a target and the next attempt.
	reconnectDelay = time.Second
	// flushTimeout is how long a target's notifications may still take after its worker has stopped.
	flushTimeout = 10 * time.Second
)

// worker is the goroutine of one target. It makes the pipeline's requests, drives the target's Application in between, and
// publishes what it sees. For example, it saves the Application, runs its release until it pauses at a barrier, and later promotes it.
type worker struct {
	ctx     context.Context
	cancel  context.CancelFunc
	owner   *workers
	address v1alpha1.TargetAddress
	// requests makes the requests, and reads their answers. Only the worker's own goroutine uses it.
	requests requests

	// again is set while the target's driver has more to do at once.
	again atomic.Bool

	mu       sync.Mutex
	observed plan.ObservedTarget
	// pending is the request that has not been started, and wake interrupts the wait of the engine.
	pending *pendingRequest
	wake    func()
	// fatal is an error that stops this process, such as missing permissions. Another process may still be able to run the pipeline.
	fatal error
}

func newWorker(ctx context.Context, owner *workers, address v1alpha1.TargetAddress, work *v1alpha1.Release, all history.Releases) *worker {
	w := &worker{owner: owner, address: address, wake: func() {}}
	w.requests = requests{token: history.PipelineToken(work), pipeline: all, restarts: work.Spec.Restart != nil, validatedAt: address.Newest}
	ctx = execution.WithOutputOf(ctx, address.Name)
	w.ctx, w.cancel = context.WithCancel(logr.NewContext(ctx, logr.FromContextOrDiscard(ctx).WithValues("target", address.Name)))
	return w
}

func (w *worker) stopped() bool { return w.ctx.Err() != nil }

func (w *worker) state() (plan.ObservedTarget, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.observed, w.fatal
}

// submit hands the worker a request. It ignores nil.
func (w *worker) submit(request *pendingRequest) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if request != nil {
		w.pending, w.observed.Busy = request, true
		w.wake()
	}
}

// publish replaces the observation. It reports whether a request is pending, in which case the target stays Busy.
func (w *worker) publish(observed plan.ObservedTarget) (pending bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	// A request is dropped when the cluster goes away. By the time that it is back, the pipeline may want something else.
	if !observed.Read {
		w.pending = nil
	}
	if observed.Busy = w.pending != nil; !reflect.DeepEqual(observed, w.observed) {
		w.observed = observed
		w.owner.home.Session.Notify()
	}
	return observed.Busy
}

func (w *worker) run() {
	for {
		err := engine.Recovering(w.connectAndDrive)
		if w.stopped() {
			return
		}
		w.report(err)
		if !sleep(w.ctx, reconnectDelay) {
			return
		}
	}
}

// accessError means that this process's kubeconfig or permissions are at fault, and not the target or its input.
type accessError struct{ error }

func (e accessError) Unwrap() error { return e.error }

// report publishes the error that has ended a connection.
func (w *worker) report(err error) {
	lacksAccess := errors.As(err, new(accessError)) || apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)
	switch {
	case IsUnreachable(err), lacksAccess && w.owner.unattended:
		w.publish(plan.ObservedTarget{Unreachable: err.Error()})
	case lacksAccess:
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.fatal = err; !problem.Is(err) {
			w.fatal = fmt.Errorf("in the target %s: %w", w.address.Name, err)
		}
		w.owner.home.Session.Notify()
	default:
		w.publish(plan.ObservedTarget{Refused: err.Error()})
	}
}

// connectAndDrive works with one engine until that fails, or the worker is stopped.
func (w *worker) connectAndDrive() error {
	ctx, cancel := context.WithCancel(w.ctx)
	defer cancel()
	e, _, err := w.owner.clusters.Open(ctx, w.address)
	if err != nil && !IsUnreachable(err) {
		return accessError{err}
	}
	if err != nil {
		return err
	}
	defer w.flushNotifications(e)
	for {
		w.mu.Lock()
		request := w.pending
		w.pending, w.wake = nil, e.Session.Notify
		w.mu.Unlock()
		if request != nil {
			logr.FromContextOrDiscard(ctx).V(1).Info("asking the target", "request", request.Verb, "step", request.Step)
			if err := w.requests.send(ctx, e, *request); err != nil {
				return err
			}
		}
		if err := w.follow(ctx, e); err != nil {
			return err
		}
	}
}

// follow drives the target, or follows whoever does, until there is another request to make.
func (w *worker) follow(ctx context.Context, e *engine.Engine) error {
	var rejection error
	goal := func(s engine.State) (*history.Work, bool, error) {
		if w.requests.mustWithdraw(s) {
			rejection = s.Rejected
			return nil, true, nil
		}
		w.again.Store(s.Again)
		observed, err := w.requests.observe(ctx, e, s)
		return nil, err == nil && w.publish(observed), err
	}
	err := e.Driver.Follow(ctx, goal, func(progress engine.Progress) {
		if progress.Retrying != nil && IsUnreachable(progress.Retrying) {
			w.publish(plan.ObservedTarget{Unreachable: progress.Retrying.Error()})
		}
	})
	if err != nil || rejection == nil {
		return err
	}
	return w.requests.withdraw(ctx, e, rejection)
}

func (w *worker) flushNotifications(e *engine.Engine) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(w.ctx), flushTimeout)
	defer cancel()
	for _, err := range e.Notifier.Flush(ctx) {
		w.owner.home.Notifier.Failed(fmt.Errorf("in the target %s: %w", w.address.Name, err))
	}
}

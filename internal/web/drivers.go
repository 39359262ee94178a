package web

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/pipeline"
)

// retryDelay is how long an open page waits before it restarts a driver that failed.
const retryDelay = 5 * time.Second

// drivers runs releases in the dashboard's process, as `sluice resume` would.
//
// While an application's page is open, its driver runs until the work has ended. With no page open, it stops as soon as
// the work waits for a person. For example, after an approval through the API, the driver runs until the next gate.
type drivers struct {
	supervisor *engine.Supervisor
	optionsFor func(name string) engine.Options

	mu  sync.Mutex
	all map[types.NamespacedName]driverState
}

type driverState struct {
	// viewers counts the open pages, and requests the actions that the user has taken.
	viewers, requests int
	// lastErr is the error that last stopped the driver. A release that fails is a normal result, and is not recorded here.
	lastErr error
}

func newDrivers(ctx context.Context, connection *kube.Connection, optionsFor func(name string) engine.Options) *drivers {
	ds := &drivers{optionsFor: optionsFor, all: map[types.NamespacedName]driverState{}}
	ds.supervisor = engine.NewSupervisor(ctx, connection, func(key types.NamespacedName, ended engine.Job) {
		// The driver may have missed a request that arrived while it was running.
		if next := ds.jobFor(key); next.Request != ended.Request {
			ds.supervisor.Start(key, next)
		}
	})
	return ds
}

func (ds *drivers) state(key types.NamespacedName) driverState {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	return ds.all[key]
}

func (ds *drivers) update(key types.NamespacedName, change func(*driverState)) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	state := ds.all[key]
	change(&state)
	ds.all[key] = state
}

// addViewer counts a page as open until ctx is done.
func (ds *drivers) addViewer(ctx context.Context, key types.NamespacedName) {
	ds.update(key, func(s *driverState) { s.viewers++ })
	context.AfterFunc(ctx, func() { ds.update(key, func(s *driverState) { s.viewers-- }) })
}

// startForViewer starts a driver unless one is running or has just failed. It returns the error that last stopped one.
func (ds *drivers) startForViewer(key types.NamespacedName) error {
	ds.supervisor.Start(key, ds.jobFor(key))
	return ds.state(key).lastErr
}

// startForRequest makes sure that a driver runs after the user has taken an action.
func (ds *drivers) startForRequest(key types.NamespacedName) {
	ds.update(key, func(s *driverState) { s.requests++ })
	ds.supervisor.Start(key, ds.jobFor(key))
}

func (ds *drivers) jobFor(key types.NamespacedName) engine.Job {
	request := strconv.Itoa(ds.state(key).requests)
	return engine.Job{Options: ds.optionsFor(key.Name), Request: request, Run: ds.drive, Finished: func(err error) time.Duration {
		if failure, ok := errors.AsType[*ops.Failure](err); ok && failure.Work != nil {
			err = nil
		}
		ds.update(key, func(s *driverState) { s.lastErr = err })
		if err != nil {
			return retryDelay
		}
		return 0
	}}
}

func (ds *drivers) drive(ctx context.Context, e *engine.Engine) error {
	goal, err := ops.Resume(ctx, e, 0)
	if err != nil {
		return err
	}
	if pipeline.Of(e) != nil {
		return e.Driver.Follow(ctx, pipeline.UnlessUnreachable(e, pipeline.UntilPaused(ctx, e, goal)), nil)
	}
	return e.Driver.Follow(ctx, func(s engine.State) (*history.Work, bool, error) {
		if s.Driving && s.Rejected == nil {
			ds.update(e.Key, func(s *driverState) { s.lastErr = nil })
		}
		if ds.state(e.Key).viewers > 0 {
			return goal(s)
		}
		return ops.UntilPaused(ctx, e, goal)(s)
	}, nil)
}

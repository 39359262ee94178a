package web

import (
	"context"
	"errors"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/store"
)

const (
	// restAfter keeps a page from trying without pause what cannot be done.
	restAfter = 5 * time.Second
	flushTime = 5 * time.Second
)

// drivers moves applications as `sluice resume` would: while their page is open, and otherwise until they wait for somebody.
type drivers struct {
	ctx        context.Context
	connection *kube.Connection
	running    sync.WaitGroup

	mu  sync.Mutex
	all map[types.NamespacedName]*driver
}

type driver struct {
	viewers int
	// again says that something was asked while it ran, which it may not have seen.
	active, again bool
	endedAt       time.Time
	// trouble is why it last stopped, if that was no end of a release.
	trouble error
}

func newDrivers(ctx context.Context, connection *kube.Connection) *drivers {
	return &drivers{ctx: ctx, connection: connection, all: map[types.NamespacedName]*driver{}}
}

func (ds *drivers) wait() { ds.running.Wait() }

// with calls a function on an application's driver, under the lock.
func (ds *drivers) with(key types.NamespacedName, f func(*driver)) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if ds.all[key] == nil {
		ds.all[key] = &driver{}
	}
	f(ds.all[key])
}

// view counts a page as open until the context ends.
func (ds *drivers) view(ctx context.Context, key types.NamespacedName) {
	ds.with(key, func(d *driver) { d.viewers++ })
	context.AfterFunc(ctx, func() { ds.with(key, func(d *driver) { d.viewers-- }) })
}

// start drives an application. Asked says that the user has just made a request, and not only looked.
func (ds *drivers) start(key types.NamespacedName, asked bool) (trouble error) {
	ds.with(key, func(d *driver) {
		trouble = d.trouble
		switch {
		case d.active:
			d.again = d.again || asked
		case ds.ctx.Err() == nil && (asked || d.trouble == nil || time.Since(d.endedAt) > restAfter):
			d.active = true
			ds.running.Go(func() { ds.run(key) })
		}
	})
	return trouble
}

func (ds *drivers) run(key types.NamespacedName) {
	for again := true; again; {
		err := ds.drive(key)
		if failure, ended := errors.AsType[*ops.Failure](err); ended && failure.Work != nil {
			err = nil
		}
		ds.with(key, func(d *driver) {
			again = d.again && ds.ctx.Err() == nil
			d.active, d.again, d.endedAt, d.trouble = again, false, time.Now(), err
		})
	}
}

func (ds *drivers) drive(key types.NamespacedName) error {
	ctx, cancel := context.WithCancel(ds.ctx)
	defer cancel()
	e := engine.New(ctx, ds.connection, ds.connection, key)
	goal, err := ops.Resume(ctx, e, 0)
	if err != nil {
		return err
	}
	paused := ops.Paused(ctx, e, goal)
	err = e.Follow(ctx, func(s engine.State) (*store.Work, bool, error) {
		watched := false
		ds.with(key, func(d *driver) {
			watched = d.viewers > 0
			if s.Driving && s.Refused == nil {
				d.trouble = nil
			}
		})
		if watched {
			return goal(s)
		}
		return paused(s)
	}, func(engine.Progress) {})
	last, stop := context.WithTimeout(context.WithoutCancel(ctx), flushTime)
	defer stop()
	if ctx.Err() != nil {
		e.Flush(last)
	}
	return err
}

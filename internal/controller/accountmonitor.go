package controller

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/monitor"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/status"
)

const (
	// accessCheckInterval is how often a monitor checks that its ServiceAccount still exists and has its permissions.
	accessCheckInterval = 30 * time.Second
	// watchLifetime is how long a monitor keeps its watches. Opening them anew frees those that are no longer needed, such as
	// the watches on pods after an outage.
	watchLifetime = time.Hour
	// monitorRetryDelay is the wait after a request has failed.
	monitorRetryDelay = 2 * time.Second

	// After each pass a monitor pauses for pauseFactor times as long as the pass took, within these limits.
	// So a busy namespace costs a bounded share of a CPU.
	pauseFactor = 10
	minPause    = 100 * time.Millisecond
	maxPause    = time.Second

	maxParallelWrites = 8
)

// accountMonitor watches the health and drift of one ServiceAccount's applications, in a goroutine of its own.
// It impersonates that account, and shares no objects with the monitor of another.
type accountMonitor struct {
	setup   *setup
	account types.NamespacedName
	stop    context.CancelFunc

	mu           sync.Mutex
	applications map[string]*monitoredApplication
	// session is nil until the goroutine has started.
	session *kube.Session
}

// monitoredApplication is the state of one application in an accountMonitor.
type monitoredApplication struct {
	// records is guarded by the monitor's mutex. The other fields belong to its goroutine.
	records   history.Records
	unsettled monitor.Unsettled
	// overwritten holds the resourceVersions of the Application that the monitor's last writes have replaced.
	overwritten []string
	notifier    healthNotifier
}

func startAccountMonitor(s *setup, account types.NamespacedName) *accountMonitor {
	ctx, stop := context.WithCancel(s.leading)
	m := &accountMonitor{setup: s, account: account, stop: stop, applications: map[string]*monitoredApplication{}}
	go wait.UntilWithContext(ctx, func(ctx context.Context) {
		if err := engine.Recovering(func() error { return m.watch(ctx) }); err != nil && ctx.Err() == nil {
			s.options.Log.Error("could not watch health and drift", "namespace", account.Namespace, "serviceAccount", account.Name, "error", err)
		}
	}, monitorRetryDelay)
	return m
}

func (m *accountMonitor) set(r history.Records) {
	m.mu.Lock()
	defer m.mu.Unlock()
	name := r.Application.Name
	if known := m.applications[name]; known == nil || known.records.Application.UID != r.Application.UID {
		m.applications[name] = &monitoredApplication{}
	}
	m.applications[name].records = r
	if m.session != nil {
		m.session.Notify()
	}
}

func (m *accountMonitor) remove(name string) (remaining int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.applications, name)
	return len(m.applications)
}

func (m *accountMonitor) snapshot() map[*monitoredApplication]history.Records {
	m.mu.Lock()
	defer m.mu.Unlock()
	records := make(map[*monitoredApplication]history.Records, len(m.applications))
	for application := range maps.Values(m.applications) {
		records[application] = application.records
	}
	return records
}

// observeFunc returns the health and drift of an application.
type observeFunc func(context.Context, history.Records) (monitor.Observation, error)

// watch makes a pass after each change. It returns when its watches should be opened anew.
func (m *accountMonitor) watch(ctx context.Context) error {
	ctx, closeWatches := context.WithTimeout(ctx, wait.Jitter(watchLifetime, 0.25))
	defer closeWatches()
	connection, err := m.setup.connection.Impersonate(m.account)
	if err != nil {
		return err
	}
	session := kube.NewSession(ctx, connection)
	m.mu.Lock()
	m.session = session
	m.mu.Unlock()
	watcher := status.NewWatcher(session)
	observe, missing := observeFunc(watcher.Observe), m.accountIsMissing(ctx)
	if missing {
		observe = func(context.Context, history.Records) (monitor.Observation, error) {
			message := kube.MissingServiceAccountError(m.account).Error()
			return monitor.Observation{Health: report.Health{State: report.Unknown, Message: message}}, nil
		}
	}
	accessChecks := time.NewTicker(wait.Jitter(accessCheckInterval, 0.1))
	defer accessChecks.Stop()
	var due <-chan time.Time
	session.Notify() // The first pass does not wait for a change.
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-accessChecks.C:
			if m.accountIsMissing(ctx) != missing || watcher.LostAccess(ctx) {
				return nil
			}
			continue
		case <-session.Changed():
		case <-due:
		}
		wakeAt, judging := m.pass(ctx, session, observe)
		due = nil
		if !wakeAt.IsZero() {
			due = time.After(wakeAt.Sub(session.Clock.Now()))
		}
		time.Sleep(min(max(pauseFactor*judging, minPause), maxPause))
	}
}

func (m *accountMonitor) accountIsMissing(ctx context.Context) bool {
	return errors.Is(m.setup.connection.CheckServiceAccount(ctx, m.account), kube.MissingServiceAccountError(m.account))
}

// pass decides for every application, and then carries out the decisions. It returns when the next pass is due, and how long
// the deciding took.
func (m *accountMonitor) pass(ctx context.Context, session *kube.Session, observe observeFunc) (wakeAt time.Time, judging time.Duration) {
	began := time.Now()
	retryAt := func() time.Time { return session.Clock.Now().Add(monitorRetryDelay) }
	var actions []func() error
	for application, r := range m.snapshot() {
		paused, until := monitor.Paused(r, session.Clock.Now())
		wakeAt = plan.Earliest(wakeAt, until)
		if paused || slices.Contains(application.overwritten, r.Application.ResourceVersion) {
			continue
		}
		observed, err := observe(ctx, r)
		if err != nil {
			m.setup.observer.logFor(r.Application).Debug("could not observe health and drift", "error", err)
			wakeAt = plan.Earliest(wakeAt, retryAt())
			continue
		}
		// Not every cause of an unknown health is watched. Discovery may have failed, for example.
		if observed.Health.State == report.Unknown {
			observed.RecheckAt = plan.Earliest(observed.RecheckAt, session.Clock.Now().Add(accessCheckInterval))
		}
		d := monitor.Next(r, observed, application.unsettled, session.Clock.Now())
		application.unsettled, wakeAt = d.Unsettled, plan.Earliest(wakeAt, d.WakeAt)
		actions = append(actions, func() error { return m.setup.carryOut(ctx, session, application, r, d) })
	}
	judging = time.Since(began)
	var writing errgroup.Group
	writing.SetLimit(maxParallelWrites)
	for _, action := range actions {
		writing.Go(action)
	}
	if err := writing.Wait(); err != nil && ctx.Err() == nil {
		m.setup.options.Log.Warn("could not record health and drift", "namespace", m.account.Namespace, "error", err)
		wakeAt = plan.Earliest(wakeAt, retryAt())
	}
	return wakeAt, judging
}

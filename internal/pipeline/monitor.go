package pipeline

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/report"
)

const (
	// probeInterval is the time between two probes of a cluster. A watch alone cannot tell a cluster that hangs from an idle one.
	probeInterval = 2 * time.Second
	// reopenDelay is how long a target that could not be read is left alone.
	reopenDelay = 3 * time.Second
	// minReadInterval merges a burst of changes into one read, and maxReadInterval picks up what no watch reports.
	minReadInterval = 200 * time.Millisecond
	maxReadInterval = 10 * time.Second
)

// Monitor keeps the state of a pipeline's targets up to date, for a display that must never wait for a cluster. It only reads, and
// is safe for concurrent use.
//
// Each target has a goroutine with that target's watches, and Status reports what those have last seen. So if one of three clusters
// hangs, Status returns at once, the other two stay live, and the third becomes Unknown within a few seconds.
type Monitor struct {
	ctx      context.Context
	clusters *Clusters

	mu          sync.Mutex
	targets     map[v1alpha1.TargetAddress]*monitoredTarget
	byKey       map[clusterKey]*monitoredCluster
	subscribers map[*func()]bool
}

type monitoredTarget struct {
	stop context.CancelFunc
	// live is guarded by the Monitor's mutex.
	live report.LiveTarget
}

// monitoredCluster is what the targets in one cluster share. Other clusters never wait for any of it.
type monitoredCluster struct {
	// slots limits the targets that are read at the same time.
	slots chan struct{}

	mu       sync.Mutex
	probedAt time.Time
	probeErr error
}

// NewMonitor returns a Monitor that runs until the context ends. It sends no request before the first call of Status.
func NewMonitor(ctx context.Context, clusters *Clusters) *Monitor {
	return &Monitor{
		ctx: ctx, clusters: clusters, targets: map[v1alpha1.TargetAddress]*monitoredTarget{}, byKey: map[clusterKey]*monitoredCluster{},
		subscribers: map[*func()]bool{},
	}
}

// Subscribe has notify called whenever a target may have changed, until the context ends. notify must not block.
func (m *Monitor) Subscribe(ctx context.Context, notify func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.subscribers[&notify] = true
	context.AfterFunc(ctx, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		delete(m.subscribers, &notify)
	})
}

// Status is like the function Status, but only waits for the home cluster. Each target has its last known state, or Reading if it has
// not answered yet.
func (m *Monitor) Status(ctx context.Context, e *engine.Engine, r history.Records) (report.Pipeline, error) {
	view, err := e.Status.Pipeline(ctx, r)
	if err != nil {
		return view, err
	}
	return m.AddTargets(view, r), nil
}

// AddTargets adds the last known state of the targets to the report of a pipeline. It waits for no cluster.
func (m *Monitor) AddTargets(view report.Pipeline, r history.Records) report.Pipeline {
	all := allAddresses(r)
	targets := make([]targetReport, len(all))
	for i, live := range m.track(all) {
		targets[i] = reportOf(r, all[i], live)
	}
	return withTargets(view, r, targets)
}

// track makes the Monitor follow exactly these targets, and returns the last known state of each.
func (m *Monitor) track(addresses []v1alpha1.TargetAddress) (states []report.LiveTarget) {
	m.mu.Lock()
	defer m.mu.Unlock()
	maps.DeleteFunc(m.targets, func(address v1alpha1.TargetAddress, t *monitoredTarget) bool {
		if slices.Contains(addresses, address) {
			return false
		}
		t.stop()
		return true
	})
	for _, address := range addresses {
		if m.targets[address] == nil {
			m.targets[address] = m.start(address)
		}
		states = append(states, m.targets[address].live)
	}
	return states
}

// start starts the goroutine of a target. The caller holds the mutex.
func (m *Monitor) start(address v1alpha1.TargetAddress) *monitoredTarget {
	cluster := cmp.Or(m.byKey[clusterKeyOf(address)], &monitoredCluster{slots: make(chan struct{}, maxConcurrentTargets)})
	m.byKey[clusterKeyOf(address)] = cluster
	ctx, stop := context.WithCancel(m.ctx)
	t := &monitoredTarget{stop: stop, live: report.LiveTarget{Unreadable: "the cluster has not answered yet", Reading: true}}
	publish := func(live report.LiveTarget) {
		m.mu.Lock()
		defer m.mu.Unlock()
		t.live = live
		for notify := range m.subscribers {
			(*notify)()
		}
	}
	go func() {
		for again := true; again; again = sleep(ctx, reopenDelay) {
			var id v1alpha1.ClusterID
			err := engine.Recovering(func() (err error) {
				id, err = m.follow(ctx, cluster, address, publish)
				return err
			})
			if ctx.Err() == nil {
				publish(unreadable(err, id))
			}
		}
	}()
	return t
}

// follow publishes a target's state after each change, until it cannot be read. It returns the arguments for unreadable.
func (m *Monitor) follow(
	ctx context.Context, cluster *monitoredCluster, address v1alpha1.TargetAddress, publish func(report.LiveTarget),
) (v1alpha1.ClusterID, error) {
	probe := func() error { return cluster.probe(func() error { return m.clusters.probe(m.ctx, address) }) }
	if err := probe(); err != nil {
		return v1alpha1.ClusterID{}, err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	go func() {
		for sleep(ctx, probeInterval) {
			if err := probe(); err != nil {
				fail(err)
			}
		}
	}()
	// The engine's watches need a context with no deadline, so a timer limits each read.
	withSlot := func(read func() error) error {
		cluster.slots <- struct{}{}
		defer func() { <-cluster.slots }()
		defer time.AfterFunc(healthTimeout, func() { fail(context.DeadlineExceeded) }).Stop()
		err := read()
		return cmp.Or(context.Cause(ctx), err)
	}
	var e *engine.Engine
	var id v1alpha1.ClusterID
	if err := withSlot(func() (err error) {
		e, id, err = m.clusters.Open(ctx, address)
		return err
	}); err != nil {
		return id, err
	}
	for {
		var live report.LiveTarget
		if err := withSlot(func() (err error) {
			live, err = readTarget(ctx, e)
			return err
		}); err != nil {
			return v1alpha1.ClusterID{}, err
		}
		publish(live)
		sleep(ctx, minReadInterval)
		select {
		case <-ctx.Done():
			return v1alpha1.ClusterID{}, context.Cause(ctx)
		case <-e.Session.Changed():
		case <-time.After(maxReadInterval):
		}
	}
}

// probe returns the result of send, which it calls at most once in probeInterval for all targets of the cluster.
func (c *monitoredCluster) probe(send func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.probedAt) >= probeInterval {
		c.probeErr = send()
		c.probedAt = time.Now()
	}
	return c.probeErr
}

// sleep waits for a duration, and returns false if the context has ended first.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

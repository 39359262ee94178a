package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

// healthTimeout limits the check of one target, so that a cluster which does not answer holds the pipeline up only briefly.
const healthTimeout = 15 * time.Second

// workers implements execution.Targets. Its methods are called by the pipeline's driver, with the context of its Lease, so no
// target is driven by a process that has lost the pipeline.
type workers struct {
	home       *engine.Engine
	clusters   *Clusters
	unattended bool

	// release is the UID of the PipelineRelease that byName and health are for.
	release types.UID
	byName  map[string]*worker
	running sync.WaitGroup
	// checkSlots limits the health checks that run at once.
	checkSlots chan struct{}

	mu     sync.Mutex
	health map[string]plan.TargetHealth
	// stopChecks ends the health checks that have been started.
	stopChecks []context.CancelFunc
}

func newWorkers(home *engine.Engine, clusters *Clusters, unattended bool) *workers {
	return &workers{
		home: home, clusters: clusters, unattended: unattended, byName: map[string]*worker{},
		checkSlots: make(chan struct{}, maxConcurrentTargets), health: map[string]plan.TargetHealth{},
	}
}

// Observe implements execution.Targets.
func (ws *workers) Observe(ctx context.Context, release types.UID, names []string) (plan.ObservedPipeline, error) {
	r, work, err := ws.read(ctx, release)
	if err != nil {
		return plan.ObservedPipeline{}, err
	}
	observed := plan.ObservedPipeline{Targets: map[string]plan.ObservedTarget{}, Skipped: ops.SkippedNames(work.Spec)}
	for _, name := range names {
		if slices.Contains(observed.Skipped, name) {
			continue
		}
		if observed.Targets[name], err = ws.workerFor(ctx, r, work, name, nil).state(); err != nil {
			return observed, err
		}
	}
	ws.mu.Lock()
	defer ws.mu.Unlock()
	observed.Health = maps.Clone(ws.health)
	return observed, nil
}

// read returns the pipeline's records and one of its releases, which is empty for a deletion. It stops the workers of any other.
func (ws *workers) read(ctx context.Context, release types.UID) (history.Records, *v1alpha1.Release, error) {
	if ws.release != release {
		ws.Stop()
		ws.release = release
	}
	r, err := ws.home.Store.Read(ctx)
	work := &v1alpha1.Release{}
	if found := r.WorkByUID(release); found != nil {
		work = found.Release
	}
	return r, work, err
}

func addressIn(r history.Records, work *v1alpha1.Release, name string) v1alpha1.TargetAddress {
	address, found := slicesx.Find(work.Spec.Targets, func(t v1alpha1.TargetAddress) bool { return t.Name == name })
	if !found {
		address, _ = r.Releases.AddressOf(name)
	}
	return address
}

// workerFor returns the worker of a target, and starts one if there is none. request may be nil.
func (ws *workers) workerFor(
	ctx context.Context, r history.Records, work *v1alpha1.Release, name string, request *pendingRequest,
) *worker {
	w := ws.byName[name]
	if w != nil && !w.stopped() {
		w.submit(request)
		return w
	}
	w = newWorker(ctx, ws, addressIn(r, work, name), work, r.Releases)
	w.submit(request)
	ws.byName[name] = w
	ws.running.Go(w.run)
	return w
}

// Ask implements execution.Targets.
func (ws *workers) Ask(ctx context.Context, release types.UID, request plan.TargetRequest) error {
	r, work, err := ws.read(ctx, release)
	if err != nil {
		return err
	}
	if request.Verb == plan.CheckHealth {
		ws.checkHealth(ctx, addressIn(r, work, request.Target))
		return nil
	}
	pending := &pendingRequest{TargetRequest: request}
	if request.Verb == plan.DeployTarget {
		input, err := ws.home.Store.Content.PipelineInput(ctx, work.Spec.Upload)
		if err != nil {
			return fmt.Errorf("reading the input of release %d: %w", work.Spec.Number, err)
		}
		pending.input = deployInput(work.Spec, request, input[request.Target])
		if p := r.Pipeline; p != nil {
			pending.input.Annotations[v1alpha1.PipelineHomeAnnotation] = encodeHome(p.Namespace, addressIn(r, work, p.Spec.Home).Context)
		}
	}
	if work.Spec.Aborted != nil {
		pending.reason = work.Spec.Aborted.Reason
	}
	ws.workerFor(ctx, r, work, request.Target, pending)
	return nil
}

// Retain implements execution.Targets.
func (ws *workers) Retain(names []string) {
	maps.DeleteFunc(ws.byName, func(name string, w *worker) bool {
		if slices.Contains(names, name) {
			return false
		}
		w.cancel()
		return true
	})
}

// Stop implements engine.Pipeline.
func (ws *workers) Stop() {
	ws.Retain(nil)
	for _, stop := range ws.stopChecks {
		stop()
	}
	ws.running.Wait()
	ws.stopChecks = nil
	clear(ws.health)
}

// checkHealth starts a check of one target.
func (ws *workers) checkHealth(ctx context.Context, address v1alpha1.TargetAddress) {
	update := func(change func(*plan.TargetHealth)) {
		ws.mu.Lock()
		defer ws.mu.Unlock()
		health := ws.health[address.Name]
		change(&health)
		ws.health[address.Name] = health
	}
	update(func(health *plan.TargetHealth) { health.Busy = true })
	ctx, stop := context.WithCancel(ctx)
	ws.stopChecks = append(ws.stopChecks, stop)
	ws.running.Go(func() {
		defer stop()
		defer ws.home.Session.Notify()
		found, now := ws.readHealth(ctx, address), ws.home.Session.Clock.Now()
		update(func(health *plan.TargetHealth) {
			if health.Busy = false; ctx.Err() != nil {
				return
			}
			if health.Degraded == "" {
				health.DegradedSince = now
			}
			if health.CheckedAt, health.Degraded = now, ""; found.State == report.Degraded {
				health.Degraded = found.Message
			}
		})
	})
}

// readHealth returns the zero value for a target that cannot be read. Its health is unknown, which does not block the pipeline.
func (ws *workers) readHealth(ctx context.Context, address v1alpha1.TargetAddress) (found report.Health) {
	// A cluster that does not answer takes no slot. Otherwise many such targets would keep the other checks from ever being recent.
	if ws.clusters.probe(ctx, address) != nil {
		return found
	}
	ws.checkSlots <- struct{}{}
	defer func() { <-ws.checkSlots }()
	ctx, cancel := context.WithTimeout(ctx, healthTimeout)
	defer cancel()
	_ = ws.clusters.With(ctx, address, func(e *engine.Engine, _ v1alpha1.ClusterID) error {
		r, err := e.Store.Read(ctx)
		if err == nil && r.Application == nil {
			found = report.Health{State: report.Degraded, Message: "its Application has been deleted"}
		} else if err == nil {
			found, err = e.Status.Health(ctx, r)
		}
		return err
	})
	return found
}

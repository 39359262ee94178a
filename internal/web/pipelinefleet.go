package web

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/pipeline"
)

// monitorLinger is how long a pipeline's targets stay watched after the last frame or request that has needed them.
const monitorLinger = 30 * time.Second

// Connector returns the connection to the cluster of a pipeline's target. It is the one that the commands use, so a record can name
// nothing but a context of the user's own kubeconfig. See pipeline.Config.
type Connector func(context.Context, v1alpha1.TargetAddress) (*kube.Connection, error)

// fleet is what the Servers of all clusters share. The first is the cluster that `sluice ui` has opened. Each other one is started
// when the user follows a link into it, and has that cluster's identity, drivers and probe.
type fleet struct {
	ctx     context.Context
	connect Connector

	mu       sync.Mutex
	servers  map[*kube.Connection]*Server
	monitors map[monitorKey]*sharedMonitor
}

type monitorKey struct {
	home     *kube.Connection
	pipeline types.NamespacedName
}

// sharedMonitor is the pipeline.Monitor of all pages and requests for one pipeline.
type sharedMonitor struct {
	*pipeline.Monitor
	startedAt time.Time
	expiry    *time.Timer
}

func newFleet(ctx context.Context, first *Server) *fleet {
	return &fleet{
		ctx: ctx, connect: first.connect, servers: map[*kube.Connection]*Server{first.connection: first},
		monitors: map[monitorKey]*sharedMonitor{},
	}
}

// serverOf returns the Server of a cluster, and starts it if needed. namespace is one that the user is about to read there.
func (f *fleet) serverOf(ctx context.Context, connection *kube.Connection, namespace string) (*Server, error) {
	f.mu.Lock()
	known := f.servers[connection]
	f.mu.Unlock()
	if known != nil {
		return known, nil
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	user, err := connection.Identity(ctx)
	if err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.servers[connection] == nil {
		f.servers[connection] = &Server{connection: connection, user: user, defaultNamespace: namespace}
		f.servers[connection].start(f)
	}
	return f.servers[connection], nil
}

// wait blocks until the fleet's context has ended, and the drivers of all clusters have stopped.
func (f *fleet) wait() {
	<-f.ctx.Done()
	f.mu.Lock()
	servers := slices.Collect(maps.Values(f.servers))
	f.mu.Unlock()
	for _, s := range servers {
		s.drivers.supervisor.Wait()
	}
}

// pipelineConfig says how the pipelines whose home is this Server's cluster reach their targets.
func (s *Server) pipelineConfig() pipeline.Config {
	return pipeline.Config{Connect: func(ctx context.Context, address v1alpha1.TargetAddress) (*kube.Connection, error) {
		// A command takes such a target to be in the context that it was given for the home.
		if address.Context == "" && address.KubeconfigSecret == "" {
			return s.connection, nil
		}
		return s.fleet.connect(ctx, address)
	}}
}

// optionsFor returns the options of the engine whose Key has the given name.
func (s *Server) optionsFor(name string) engine.Options {
	if strings.HasPrefix(name, engine.PipelinePrefix) {
		return s.pipelineConfig().Options(engine.Options{})
	}
	return engine.Options{}
}

// monitorOf returns the monitor of a pipeline in this cluster, and keeps it running for monitorLinger.
func (s *Server) monitorOf(p *v1alpha1.Pipeline) *sharedMonitor {
	f, key := s.fleet, monitorKey{s.connection, types.NamespacedName{Namespace: p.Namespace, Name: p.Name}}
	f.mu.Lock()
	defer f.mu.Unlock()
	if m := f.monitors[key]; m != nil && m.expiry.Stop() {
		m.expiry.Reset(monitorLinger)
		return m
	}
	ctx, stop := context.WithCancel(f.ctx)
	m := &sharedMonitor{Monitor: pipeline.NewMonitor(ctx, pipeline.NewClusters(p.Name, s.pipelineConfig())), startedAt: time.Now()}
	m.expiry = time.AfterFunc(monitorLinger, func() {
		stop()
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.monitors[key] == m {
			delete(f.monitors, key)
		}
	})
	f.monitors[key] = m
	return m
}

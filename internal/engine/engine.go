// Package engine moves an application towards what its Application asks for. The Driver takes the Lease and loops, and
// the Reconciler does one pass: it creates the Release that is pending, advances the work in progress, and updates the status.
//
// The progress of a Release or Run is saved in the cluster before any action that depends on it, so the process can be
// killed at any instant and another can continue.
package engine

import (
	"context"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/call"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/execution"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/lease"
	"sluice.dev/sluice/internal/release"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/status"
	"sluice.dev/sluice/internal/store"
)

// Options configure an Engine. The zero value is right for the CLI and the dashboard.
type Options struct {
	// Local makes the engine drive an application that the controller manages, instead of only following it.
	Local bool

	// Pipeline, if set, makes this the engine of the Pipeline of that name. It is called once, with the engine that is being built.
	Pipeline func(*Engine) Pipeline

	// The remaining fields are for the controller.

	// ServiceAccount is the account that the controller impersonates, and Impersonating is the connection that does so.
	// The application's objects and Secrets are reached through it. Sluice's own resources are not.
	ServiceAccount string
	Impersonating  *kube.Connection
	// HandleURL is the controller's base URL for gate callbacks.
	HandleURL string
	// Guard limits which addresses steps and notifications may call.
	Guard *call.Guard
	// Fetcher downloads charts and resolves images. If it is nil, the user's local credentials are used.
	Fetcher *render.Fetcher
	// Observer, if set, is told of every saved status and failed notification.
	Observer Observer
}

// Engine is the set of parts that work on one application. It only wires them together, and no field changes after New.
// The parts share watches and caches, so an Engine is not safe for concurrent use.
//
// `sluice deploy`, for example, validates its input with Builder, saves the Application through Store, follows the
// release with Driver, and prints the result from Status.
type Engine struct {
	// Key names the application in messages and hints. For a pipeline its Name starts with PipelinePrefix.
	Key     types.NamespacedName
	Session *kube.Session
	Store   *store.Store
	Cluster *cluster.Cluster
	Sources *release.Sources
	Builder *release.Builder
	// Releaser is Builder, unless this is the engine of a pipeline.
	Releaser Releaser
	Status   *status.Reader
	Driver   *Driver
	Notifier *Notifier
}

// New returns the engine of one application. It sends no request. Its watches run until the context ends.
func New(ctx context.Context, connection *kube.Connection, key types.NamespacedName, options Options) *Engine {
	session := kube.NewSession(ctx, connection)
	if options.ServiceAccount != "" {
		session = kube.NewSharingSession(ctx, connection)
	}
	objects := session
	if options.Impersonating != nil {
		objects = session.WithConnection(options.Impersonating)
	}
	fetcher := render.LocalFetcher()
	if options.Fetcher != nil {
		fetcher = *options.Fetcher
	}
	e := &Engine{Key: key, Session: session}
	if options.Pipeline == nil {
		e.Store = store.New(session, objects, key)
	} else {
		key.Name = strings.TrimPrefix(key.Name, PipelinePrefix) // The key may be the Key of another engine.
		e.Store, e.Key.Name = store.NewForPipeline(session, objects, key), PipelinePrefix+key.Name
		key = store.PipelineKey(key)
	}
	e.Cluster = cluster.New(objects, key, store.NewOwners(session, objects).StillOwns)
	executions := execution.Factory{
		Application: key, Session: objects, Cluster: e.Cluster, Guard: options.Guard, LoadBundle: e.Store.Content.Bundle,
	}
	appLease := lease.New(session, key)
	e.Sources = release.NewSources(key.Namespace, e.Store.Content, e.Cluster.Reader, fetcher)
	e.Builder = release.NewBuilder(e.Store, e.Sources, executions, options.HandleURL)
	e.Status = status.NewReader(e.Store, appLease, executions)
	e.Notifier = NewNotifier(objects, options)
	var pipeline Pipeline
	e.Releaser = e.Builder
	if options.Pipeline != nil {
		pipeline = options.Pipeline(e)
		e.Releaser, executions.Targets = pipeline, pipeline
	}
	reconciler := newReconciler(e, executions, pipeline, options)
	e.Notifier.flushed = func(ctx context.Context) { reconciler.outbox.finish(ctx, flushedWait) }
	e.Driver = &Driver{
		key: e.Key, options: options, session: session, store: e.Store, lease: appLease, reconciler: reconciler, status: e.Status,
		pipeline: pipeline,
	}
	return e
}

// CanDrive reports whether the caller has the permissions that every driver needs. An approver usually does not.
func (e *Engine) CanDrive(ctx context.Context) bool {
	needed := []authorizationv1.ResourceAttributes{
		{Verb: "update", Group: v1alpha1.GroupVersion.Group, Resource: "releases", Subresource: "status"},
		{Verb: "update", Group: coordinationv1.GroupName, Resource: "leases"},
		{Verb: "get", Resource: "secrets"},
	}
	return !slices.ContainsFunc(needed, func(permission authorizationv1.ResourceAttributes) bool {
		permission.Namespace = e.Key.Namespace
		return e.Session.IsDenied(ctx, permission)
	})
}

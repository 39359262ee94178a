// Package controller runs the engine in the cluster, for the Applications that name an account, and as that account.
// It decides nothing of a release: it only starts and stops the engine, serves handles, and tells of what happens.
package controller

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/call"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/store"
)

const name = "sluice-controller"

// Options configure a controller.
type Options struct {
	Config *rest.Config
	// Listener takes the requests for handles, health and metrics.
	Listener  net.Listener
	HandleURL string
	// LeaderElect has one of several controllers drive, by a Lease in Namespace.
	LeaderElect bool
	Namespace   string
	// Selector picks the Applications of this shard.
	Selector labels.Selector
	Guard    call.Guard
	Log      *slog.Logger
}

// Run runs a controller until the context ends.
func Run(ctx context.Context, o Options) error {
	connection, err := kube.Connect(o.Config)
	if err != nil {
		return err
	}
	if err := store.CheckInstalled(ctx, connection); err != nil {
		return err
	}
	m, err := newManager(o)
	if err != nil {
		return err
	}
	d := newDispatcher(ctx, o, connection, m)
	if err := index(ctx, m.GetFieldIndexer()); err != nil {
		return err
	}
	ofRun := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, run client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: types.NamespacedName{Namespace: run.GetNamespace(), Name: run.GetLabels()[v1alpha1.ApplicationLabel]}}}
	})
	err = builder.ControllerManagedBy(m).Named("sluice").For(&v1alpha1.Application{}).Watches(&v1alpha1.Run{}, ofRun).
		WatchesRawSource(source.Channel(d.ended, &handler.EnqueueRequestForObject{})).
		WithOptions(controller.Options{MaxConcurrentReconciles: starters}).Complete(d)
	server := &manager.Server{Name: "http", Listener: o.Listener, ShutdownTimeout: new(5 * time.Second), Server: &http.Server{
		Handler: newServer(ctx, connection, m.GetCache(), d.observer), ReadTimeout: 10 * time.Second, WriteTimeout: 30 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 16 << 10,
	}}
	if err := errors.Join(err, m.Add(server), m.Add(manager.RunnableFunc(d.lead))); err != nil {
		return fmt.Errorf("setting up the controller: %w", err)
	}
	o.Log.Info("starting", "listen", o.Listener.Addr().String(), "handleURL", o.HandleURL, "selector", o.Selector.String())
	return m.Start(ctx)
}

func newManager(o Options) (manager.Manager, error) {
	scheme := runtime.NewScheme()
	scheme.AddKnownTypes(v1alpha1.GroupVersion, &v1alpha1.Application{}, &v1alpha1.ApplicationList{}, &v1alpha1.Release{}, &v1alpha1.ReleaseList{}, &v1alpha1.Run{}, &v1alpha1.RunList{})
	metav1.AddToGroupVersion(scheme, v1alpha1.GroupVersion)
	logger := logr.FromSlogHandler(o.Log.Handler())
	log.SetLogger(logger)
	election := name
	if !o.Selector.Empty() {
		election += "-" + bundle.Short(bundle.Sum(o.Selector.String()), 8)
	}
	config := rest.CopyConfig(o.Config)
	config.QPS = -1
	return manager.New(config, manager.Options{
		Scheme: scheme, Logger: logger, Metrics: metricsserver.Options{BindAddress: "0"},
		LeaderElection: o.LeaderElect, LeaderElectionID: election, LeaderElectionNamespace: o.Namespace, LeaderElectionReleaseOnCancel: true,
		Cache: cache.Options{DefaultTransform: slim, ByObject: map[client.Object]cache.ByObject{&v1alpha1.Application{}: {Label: o.Selector}}},
	})
}

func wake(key types.NamespacedName) event.GenericEvent {
	return event.GenericEvent{Object: &v1alpha1.Application{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}}
}

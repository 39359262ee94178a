// Package cluster observes an application's objects, and is the only code that writes them.
package cluster

import (
	"context"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/pkg/readiness"
)

// concurrency is how many requests are in flight at once.
const concurrency = 16

// Cluster is one application's view of a cluster. Its methods must not be called concurrently.
type Cluster struct {
	session *kube.Session
	owner   program.Owner
	// coOwnerID names the application among the owners of a shared object.
	coOwnerID string
	kinds     *kinds
	// others is the view of anybody's objects, once a step waits for some.
	others *Cluster
	// shared holds the objects that a bundle marks so.
	shared map[bundle.Ref]bool
	// workloads holds those that have been looked at, by namespace.
	workloads map[string]map[bundle.Ref]bool

	verdicts map[types.UID]judged
	logs     map[types.UID]tail
	// streams holds, for each pod whose output is passed on, a channel that is closed at its end.
	streams map[types.UID]chan struct{}

	// mu guards the rest, which concurrent requests share.
	mu      sync.Mutex
	objects map[kube.Query]*objectWatch
	pods    map[kube.Query]*kube.Watch[*corev1.Pod]
	events  map[kube.Query]*kube.Watch[*corev1.Event]
	// drifted holds objects that carry the right digest, but that a dry run showed to have been changed.
	drifted map[bundle.Ref]bool
	// changed and deleted hold the times of our own writes, more finely than the cluster keeps them.
	changed, deleted map[types.UID]time.Time
	refused          map[attempt]refusal
}

type objectWatch = kube.Watch[*unstructured.Unstructured]

// Rules say how objects are judged, and what may be said of them.
type Rules struct {
	Spec      program.Spec
	Evaluator *readiness.Evaluator
	Mask      bundle.Mask
	// Release is the release that is looking, if one is.
	Release types.UID
}

// New returns the view of one application or, with no name, of anybody's objects. It sends no request.
func New(session *kube.Session, application types.NamespacedName) *Cluster {
	return &Cluster{
		session: session, owner: program.Owner{Application: application}, kinds: newKinds(session.Discovery), shared: map[bundle.Ref]bool{},
		coOwnerID: bundle.Short(bundle.Sum(application.String()), 16),
		workloads: map[string]map[bundle.Ref]bool{}, verdicts: map[types.UID]judged{}, logs: map[types.UID]tail{}, streams: map[types.UID]chan struct{}{},
		objects: map[kube.Query]*objectWatch{}, pods: map[kube.Query]*kube.Watch[*corev1.Pod]{}, events: map[kube.Query]*kube.Watch[*corev1.Event]{},
		drifted: map[bundle.Ref]bool{}, changed: map[types.UID]time.Time{}, deleted: map[types.UID]time.Time{}, refused: map[attempt]refusal{},
	}
}

// place is where one object lives.
type place struct {
	kind
	ref bundle.Ref
	// watch is nil if the cluster does not have the kind.
	watch *objectWatch
}

// live returns the object as last seen, whoever owns it, or nil.
func (p place) live() (*unstructured.Unstructured, error) {
	if p.watch == nil {
		return nil, nil
	}
	return p.watch.Get(p.ref.Name)
}

func (c *Cluster) client(p place) dynamic.ResourceInterface {
	return c.session.Dynamic.Resource(p.resource).Namespace(p.ref.Namespace)
}

// locate finds the objects' places, and fills the watches on them side by side.
func (c *Cluster) locate(ctx context.Context, objects []bundle.Object) ([]place, error) {
	places := make([]place, len(objects))
	names := map[*objectWatch][]string{}
	for i, object := range objects {
		k, served, err := c.kinds.anyVersion(object.GroupVersionKind())
		if err != nil {
			return nil, err
		}
		p := place{kind: k, ref: object.Ref()}
		if served {
			p.watch = watchOn(c, c.objects, c.query(p), kube.Raw)
			names[p.watch] = append(names[p.watch], p.ref.Name)
		}
		places[i] = p
	}
	loading := limited()
	for watch, wanted := range names {
		loading.Go(func() error { return watch.Load(ctx, wanted...) })
	}
	return places, loading.Wait()
}

func (c *Cluster) query(p place) kube.Query {
	q := kube.Query{Resource: p.resource, Namespace: p.ref.Namespace}
	switch {
	case p.ref.GroupKind() == bundle.Namespace || p.ref.GroupKind() == bundle.CRD || c.shared[p.ref]:
		// It may be borrowed or shared, and then has no label of ours.
		q.Fields = "metadata.name=" + p.ref.Name
	case c.owner.Application.Name != "":
		q.Labels = v1alpha1.ApplicationLabel + "=" + c.owner.Application.Name
	}
	return q
}

func watchOn[T any](c *Cluster, watches map[kube.Query]*kube.Watch[T], q kube.Query, decode kube.Decoder[T]) *kube.Watch[T] {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case watches[q] != nil:
	case q.Labels == "" && !strings.HasPrefix(q.Fields, "metadata.name="):
		watches[q] = kube.SharedWatch(c.session, q, decode)
	default:
		watches[q] = kube.NewWatch(c.session, q, decode)
	}
	return watches[q]
}

func limited() *errgroup.Group {
	var group errgroup.Group
	group.SetLimit(concurrency)
	return &group
}

func annotation(object *unstructured.Unstructured, key string) string {
	return bundle.Object{Unstructured: object}.Annotation(key)
}

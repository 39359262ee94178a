package cluster

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/sets"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
)

type objectWatch = kube.Watch[liveObject]

var (
	crdResource           = schema.GroupVersionResource{Group: bundle.CRD.Group, Version: "v1", Resource: "customresourcedefinitions"}
	endpointSliceResource = discoveryv1.SchemeGroupVersion.WithResource("endpointslices")
	hpaResource           = autoscalingv2.SchemeGroupVersion.WithResource("horizontalpodautoscalers")
)

// objectCache holds the watches on an application's objects, and on related objects such as pods and Events.
//
// A watch starts when it is first needed. There is usually one for each resource and namespace, which selects
// by the application label. For example, all ConfigMaps of the application "shop" in one namespace share a watch.
type objectCache struct {
	session *kube.Session
	kinds   *kindCache
	owner   owner
	// shared holds the objects that several Applications may own: Namespaces, CRDs, and those annotated sluice.dev/shared. The
	// expect method fills it.
	shared map[bundle.Ref]bool
	// workloads holds the workloads that have been observed, by namespace.
	workloads map[string]sets.Set[bundle.Ref]
	// restriction is nil unless the user may only read.
	restriction *restriction
	// oftenDenied is set if the cache serves many applications for a long time. A list that is denied is then rarely tried again.
	oftenDenied bool

	// mu guards the maps of watches, which parallel requests add to.
	mu      sync.Mutex
	objects map[kube.Query]*objectWatch
	pods    map[kube.Query]*kube.Watch[*corev1.Pod]
	events  map[kube.Query]*kube.Watch[*corev1.Event]
}

func newObjectCache(session *kube.Session, kinds *kindCache, owner owner) *objectCache {
	return &objectCache{
		session:   session,
		kinds:     kinds,
		owner:     owner,
		shared:    map[bundle.Ref]bool{},
		workloads: map[string]sets.Set[bundle.Ref]{},
		objects:   map[kube.Query]*objectWatch{},
		pods:      map[kube.Query]*kube.Watch[*corev1.Pod]{},
		events:    map[kube.Query]*kube.Watch[*corev1.Event]{},
	}
}

// expect notes which of the objects may be shared, and the kinds that the CRDs among them define.
func (c *objectCache) expect(objects ...bundle.Object) {
	for _, object := range objects {
		if isShareable(object.Unstructured) {
			c.shared[object.Ref()] = true
		}
		if object.Ref().GroupKind() == bundle.CRD {
			c.kinds.addCRD(object.Object)
		}
	}
}

// locate returns the location of each object, and loads the watches on them in parallel.
func (c *objectCache) locate(ctx context.Context, objects ...bundle.Object) ([]location, error) {
	locations := make([]location, len(objects))
	names := map[*objectWatch][]string{}
	for i, object := range objects {
		kind, served, err := c.servedKind(ctx, object.GroupVersionKind())
		if err != nil {
			return nil, err
		}
		loc := location{kindInfo: kind, ref: object.Ref(), dynamic: c.session.Dynamic}
		if served {
			loc.watch = c.watch(c.queryFor(loc))
			names[loc.watch] = append(names[loc.watch], loc.ref.Name)
		}
		locations[i] = loc
	}
	err := inParallel(slices.Collect(maps.Keys(names)), func(_ int, watch *objectWatch) error {
		return watch.Load(ctx, names[watch]...)
	})
	if err != nil {
		return locations, err
	}
	for _, loc := range locations {
		// The cluster may have stopped serving a version since discovery was fetched.
		if loc.watch != nil && !loc.watch.Served() && c.kinds.forgetUnservedVersion(loc.gvk) {
			return c.locate(ctx, objects...)
		}
	}
	return locations, nil
}

// cached returns one of the application's objects, or nil if it does not exist.
func (c *objectCache) cached(ctx context.Context, ref bundle.Ref) (liveObject, error) {
	locations, err := c.locate(ctx, standIns(ref)...)
	if err != nil {
		return nil, err
	}
	return locations[0].cached()
}

func (c *objectCache) queryFor(loc location) kube.Query {
	q := kube.Query{Resource: loc.resource, Namespace: loc.ref.Namespace}
	if isAlwaysShareable(loc.ref.GroupKind()) || c.shared[loc.ref] {
		// A borrowed or shared object may not have this application's label.
		q.Fields = kube.ByName + loc.ref.Name
	} else if c.owner.Name != "" {
		q.Labels = v1alpha1.ApplicationLabel + "=" + c.owner.Name
	}
	return q
}

func (c *objectCache) watch(q kube.Query) *objectWatch {
	return ensureWatch(c, c.objects, q, kube.Raw)
}

// liveCRD returns a CRD from the watch on it, or nil if it does not exist or the user may not read it.
func (c *objectCache) liveCRD(ctx context.Context, name string) (liveObject, error) {
	watch := c.watch(kube.Query{Resource: crdResource, Fields: kube.ByName + name})
	if err := watch.Load(ctx, name); err != nil {
		return nil, err
	}
	crd, _ := watch.Get(name)
	return crd, nil
}

// loadNamespace returns a loaded watch on all objects of a resource in a namespace.
func (c *objectCache) loadNamespace(ctx context.Context, resource schema.GroupVersionResource, namespace string) (*objectWatch, error) {
	watch := c.watch(kube.Query{Resource: resource, Namespace: namespace})
	return watch, watch.Load(ctx)
}

// ensureWatch returns the watch for a query, and creates it if necessary.
// A watch that selects neither by label nor by name is shared with other applications. One that selects by label shares its request.
func ensureWatch[T any](c *objectCache, watches map[kube.Query]*kube.Watch[T], q kube.Query, decode kube.Decoder[T]) *kube.Watch[T] {
	c.mu.Lock()
	defer c.mu.Unlock()
	if watches[q] == nil {
		watches[q] = newWatch(c.session, q, decode)
	}
	return watches[q]
}

func newWatch[T any](session *kube.Session, q kube.Query, decode kube.Decoder[T]) *kube.Watch[T] {
	switch {
	case strings.HasPrefix(q.Labels, v1alpha1.ApplicationLabel+"="):
		return kube.SubsetWatch(session, q, v1alpha1.ApplicationLabel, decode)
	case q.Labels != "":
		return kube.SubsetWatch(session, q, "", decode)
	case strings.HasPrefix(q.Fields, kube.ByName):
		return kube.NewWatch(session, q, decode)
	}
	return kube.SharedWatch(session, q, decode)
}

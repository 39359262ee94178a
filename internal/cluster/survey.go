package cluster

import (
	"context"
	"maps"
	"slices"

	discoveryv1 "k8s.io/api/discovery/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/health"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/objectlist"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
	"sluice.dev/sluice/pkg/readiness"
)

// Survey reads the objects that health and drift are judged from. It only lists and watches, and is not safe for concurrent use.
//
// The Survey of a Cluster shares that application's watches. One from NewSurvey serves any number of applications with the
// same watches: for 1,000 applications of a Deployment and a Service each, it lists Deployments, Services and EndpointSlices
// once. It reads pods only for workloads that are not ready, and unlabelled objects only where one seems to be missing.
type Survey struct {
	cache    *objectCache
	observer *Observer
	// clusterWide makes each watch cover all namespaces, if the user may list them.
	clusterWide bool
	// decode turns an object into what is cached of it.
	decode kube.Decoder[liveObject]
	// accessChecks counts the calls of LostAccess.
	accessChecks int
	// endpoints holds whether each EndpointSlice has a ready endpoint, and hpas the HPAs. They are indexed by parentKey.
	endpoints  map[kube.Query]*kube.Watch[bool]
	hpas       map[kube.Query]*kube.Watch[bundle.Object]
	evaluators map[v1alpha1.Digest]*readiness.Evaluator
}

// NewSurvey returns a Survey for the applications of one namespace, or of all. It sends no request.
func NewSurvey(session *kube.Session, allNamespaces bool) *Survey {
	kinds := newKindCache(session.Connection)
	s := newSurvey(newObjectCache(session, kinds, owner{}))
	s.clusterWide = allNamespaces
	s.decode = decodeTrimmed
	s.cache.oftenDenied = true
	return s
}

func newSurvey(cache *objectCache) *Survey {
	return &Survey{
		cache: cache, observer: newObserver(cache, nil), decode: kube.Raw, evaluators: map[v1alpha1.Digest]*readiness.Evaluator{},
		endpoints: map[kube.Query]*kube.Watch[bool]{}, hpas: map[kube.Query]*kube.Watch[bundle.Object]{},
	}
}

// Preload starts in parallel the watches that Observe would start one after another. Observe reports their errors.
func (s *Survey) Preload(ctx context.Context, expected []objectlist.Expected) {
	loads := map[kube.Query]func(){}
	for _, x := range expected {
		if q, served, _ := s.queryFor(x); served {
			loads[q] = func() { _, _ = loadScoped(ctx, s, s.cache.objects, q, s.decode) }
		}
		if x.GroupKind() == bundle.Service {
			loads[kube.Query{Resource: endpointSliceResource, Namespace: x.Namespace}] = func() { s.endpointsOf(ctx, x.Ref) }
		}
	}
	_ = inParallel(slices.Collect(maps.Values(loads)), func(_ int, load func()) error {
		load()
		return nil
	})
}

// Observe returns the live state of an application's objects. An object that cannot be read is marked as Forbidden or
// Unavailable, and does not cause an error.
func (s *Survey) Observe(ctx context.Context, expected []objectlist.Expected, appSpec spec.Spec) ([]health.Object, error) {
	rulesDigest := bundle.Sum(appSpec.Readiness)
	if s.evaluators[rulesDigest] == nil {
		evaluator, err := appSpec.Evaluator()
		if err != nil {
			return nil, err
		}
		s.evaluators[rulesDigest] = evaluator
	}
	rules := Rules{Spec: appSpec, Evaluator: s.evaluators[rulesDigest]}
	objects := make([]health.Object, len(expected))
	for i, x := range expected {
		objects[i].Expected = x
		if err := s.observe(ctx, &objects[i], rules); err != nil {
			objects[i] = health.Object{Expected: x, Forbidden: apierrors.IsForbidden(err), Unavailable: !apierrors.IsForbidden(err)}
		}
	}
	return objects, ctx.Err()
}

func (s *Survey) observe(ctx context.Context, o *health.Object, rules Rules) (err error) {
	if o.Live, err = s.find(ctx, o.Expected); err != nil || o.Live == nil {
		return err
	}
	live := bundle.Object{Unstructured: o.Live}
	o.SkipWait = rules.Spec.SkipsWait(live)
	services := workload.RouteBackends(live)
	if o.GroupKind() == bundle.Service {
		services = []bundle.Ref{o.Ref}
	}
	for _, service := range services {
		o.Endpoints = max(o.Endpoints, s.endpointsOf(ctx, service))
	}
	if _, scalable := specReplicas(o.Live); scalable {
		o.HPAs = s.hpasOf(ctx, o.Ref)
	}
	withoutPods := readiness.Related{Now: s.cache.session.Clock.Now(), Definition: s.cache.definitionFor(ctx, o.Live)}
	o.Verdict = s.observer.evaluate(o.Live, withoutPods, rules)
	if o.Verdict.State == readiness.Ready || !ownsPods(o.GroupKind()) {
		return nil
	}
	// Only the pods and their Events tell a workload that is starting from one that has failed.
	s.cache.countWorkload(o.Ref)
	related, err := s.cache.ownedPods(ctx, o.Live)
	if err != nil {
		return err
	}
	o.Verdict, err = s.observer.verdictOf(ctx, location{kindInfo: kindInfo{namespaced: true}, ref: o.Ref}, o.Live, related, rules)
	return err
}

// queryFor returns the query that finds an object if it has its label, and whether the cluster has the object's kind.
func (s *Survey) queryFor(x objectlist.Expected) (kube.Query, bool, error) {
	kind, served, err := s.cache.kinds.anyVersion(x.GroupKind().WithVersion(x.Version))
	if s.cache.owner.Name != "" {
		return s.cache.queryFor(location{kindInfo: kind, ref: x.Ref}), served, err
	}
	return kube.Query{Resource: kind.resource, Namespace: x.Namespace, Labels: v1alpha1.ApplicationLabel}, served, err
}

// find returns an object, or nil. An object that must exist is found even without the application's label: it may be
// shared with another application, or `kubectl replace` may have removed the label.
func (s *Survey) find(ctx context.Context, x objectlist.Expected) (liveObject, error) {
	q, served, err := s.queryFor(x)
	if !served {
		return nil, err
	}
	live, err := s.get(ctx, q, x.Ref)
	if live != nil || err != nil || x.Presence != objectlist.Required || x.GroupKind() == bundle.Job {
		return live, err
	}
	q.Labels = ""
	return s.get(ctx, q, x.Ref)
}

func (s *Survey) get(ctx context.Context, q kube.Query, ref bundle.Ref) (liveObject, error) {
	watch, err := loadScoped(ctx, s, s.cache.objects, q, s.decode)
	// A user who may not list a kind may still get its objects. That costs a request for each, so it is only tried for one
	// application, and not for Secrets, which such a user can rarely get either.
	if apierrors.IsForbidden(err) && s.cache.owner.Name != "" && ref.GroupKind() != bundle.Secret {
		err = watch.Load(ctx, ref.Name)
	}
	if err != nil {
		return nil, err
	}
	return watch.Get(watch.KeyOf(ref.Namespace, ref.Name))
}

// loadScoped returns a loaded watch that includes the objects of a query. It returns an error if they may not be listed.
func loadScoped[T any](
	ctx context.Context, s *Survey, watches map[kube.Query]*kube.Watch[T], q kube.Query, decode kube.Decoder[T],
) (*kube.Watch[T], error) {
	load := func(q kube.Query) (*kube.Watch[T], error) {
		q.OftenDenied = s.cache.oftenDenied
		watch := ensureWatch(s.cache, watches, q, decode)
		if err := watch.Load(ctx); err != nil {
			return watch, err
		}
		return watch, watch.ListDenied()
	}
	if s.clusterWide && q.Namespace != "" {
		if watch, err := load(kube.Query{Resource: q.Resource, Labels: q.Labels, AllNamespaces: true}); !apierrors.IsForbidden(err) {
			return watch, err
		}
	}
	return load(q)
}

// parentKey indexes an EndpointSlice by its Service, and an HPA by its target.
func parentKey(ref bundle.Ref) kube.Parent { return kube.Parent(ref.Namespace + "/" + ref.String()) }

func (s *Survey) endpointsOf(ctx context.Context, service bundle.Ref) health.Endpoints {
	q := kube.Query{Resource: endpointSliceResource, Namespace: service.Namespace}
	watch, err := loadScoped(ctx, s, s.endpoints, q, decodeEndpointSlice)
	switch {
	case err != nil:
		return health.EndpointsUnreadable
	case slices.Contains(watch.Children(parentKey(service)), true):
		return health.SomeReady
	}
	return health.NoneReady
}

func decodeEndpointSlice(slice liveObject) (hasReady bool, service kube.Parent) {
	hasReady = slices.ContainsFunc(field.All[map[string]any](slice.Object, "endpoints"), func(endpoint map[string]any) bool {
		// An endpoint without the condition counts as ready.
		return !slices.Contains(field.All[bool](endpoint, "conditions.ready"), false)
	})
	name := slice.GetLabels()[discoveryv1.LabelServiceName]
	return hasReady, parentKey(bundle.Ref{Kind: bundle.Service.Kind, Namespace: slice.GetNamespace(), Name: name})
}

// hpasOf returns the HPAs that target a workload, or none if they cannot be read.
func (s *Survey) hpasOf(ctx context.Context, target bundle.Ref) []bundle.Object {
	byTarget := func(hpa liveObject) (bundle.Object, kube.Parent) {
		object := bundle.Object{Unstructured: hpa}
		return object, parentKey(bundle.ScaleTarget(object))
	}
	watch, _ := loadScoped(ctx, s, s.hpas, kube.Query{Resource: hpaResource, Namespace: target.Namespace}, byTarget)
	return watch.Children(parentKey(target))
}

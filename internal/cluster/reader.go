package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/workload/field"
)

// Reader answers questions about the cluster that come up while a release is being built, such as
// what a Helm chart's `lookup` returns, or whether an object already exists and could be adopted.
type Reader struct {
	session *kube.Session
	cache   *objectCache
	owner   owner
}

// Capabilities returns the cluster's Kubernetes version, and every kind that it serves. As with Helm, a subresource's
// kind counts under the API version of its parent, as in apps/v1 Scale. Each API version also has an entry with no Kind.
func (r *Reader) Capabilities() (string, []schema.GroupVersionKind, error) {
	version, err := r.session.Discovery.ServerVersion()
	if err != nil {
		return "", nil, fmt.Errorf("asking the cluster for its version: %w", err)
	}
	err = r.cache.kinds.refresh()
	return version.GitVersion, slices.Clone(r.cache.kinds.advertised), err
}

// Lookup works like Helm's `lookup` function. It returns an object, or a list if the name is empty.
// It returns an empty map if the object or its kind does not exist.
func (r *Reader) Lookup(ctx context.Context, gvk schema.GroupVersionKind, namespace, name string) (map[string]any, error) {
	kind, served, err := r.cache.kinds.exactVersion(gvk)
	if !served {
		return map[string]any{}, err
	}
	if !kind.namespaced {
		namespace = ""
	}
	resource := r.session.Dynamic.Resource(kind.resource).Namespace(namespace)
	var found runtime.Unstructured
	if name == "" {
		found, err = resource.List(ctx, metav1.ListOptions{})
	} else {
		found, err = resource.Get(ctx, name, metav1.GetOptions{})
	}
	if r.cache.restriction.tolerates(bundle.Ref{Group: gvk.Group, Kind: gvk.Kind, Namespace: namespace, Name: name}, err) {
		return map[string]any{}, nil
	}
	if err != nil {
		return map[string]any{}, client.IgnoreNotFound(err)
	}
	return found.UnstructuredContent(), nil
}

// ConfigMapOrSecret returns a ConfigMap or Secret from the application's namespace, and watches it from then on.
// The result is the zero Object if it does not exist.
func (r *Reader) ConfigMapOrSecret(ctx context.Context, kind schema.GroupKind, name string) (bundle.Object, error) {
	resource := corev1.SchemeGroupVersion.WithResource(strings.ToLower(kind.Kind) + "s")
	watch := r.cache.watch(kube.Query{Resource: resource, Namespace: r.owner.Namespace, Fields: kube.ByName + name})
	if err := watch.Load(ctx, name); err != nil {
		return bundle.Object{}, err
	}
	live, err := watch.Get(name)
	return bundle.Object{Unstructured: live}, err
}

// Get returns one of the application's objects from the cache, or nil if it does not exist.
func (r *Reader) Get(ctx context.Context, ref bundle.Ref) (*unstructured.Unstructured, error) {
	return r.cache.cached(ctx, ref)
}

// HasReadyEndpoint reports whether one of the application's Services has a ready endpoint.
// It returns true if the user may not list EndpointSlices, so that the release relies on pod readiness alone.
func (r *Reader) HasReadyEndpoint(ctx context.Context, ref bundle.Ref) (bool, error) {
	service, err := r.Get(ctx, ref)
	if err != nil || service == nil {
		return false, err
	}
	watch, err := r.cache.loadNamespace(ctx, endpointSliceResource, ref.Namespace)
	if err != nil {
		return false, err
	}
	_, denied := watch.List()
	return denied != nil || slices.ContainsFunc(watch.Children(service.GetUID()), func(slice liveObject) bool {
		return slices.Contains(field.All[bool](slice.Object, "endpoints.conditions.ready"), true)
	}), nil
}

// AppNamespace returns a reference to the namespace that holds the Application.
func (r *Reader) AppNamespace() bundle.Ref { return r.owner.namespaceRef() }

// NamespaceMissing reports whether the application's namespace is known not to exist.
// It returns false if the user may not read namespaces.
func (r *Reader) NamespaceMissing(ctx context.Context) (bool, error) {
	_, err := r.session.Core.Namespaces().Get(ctx, r.owner.Namespace, metav1.GetOptions{})
	if isForbiddenOrNotFound(err) {
		return apierrors.IsNotFound(err), nil
	}
	return false, err
}

// HasForeignHPA reports whether an HPA that does not belong to the application scales a workload.
func (r *Reader) HasForeignHPA(ctx context.Context, ref bundle.Ref) bool {
	return r.cache.isAutoscaled(ctx, bundle.Stub(ref, ""))
}

// ForeignKeys returns the keys of a ConfigMap's or Secret's data to which someone other than Sluice has given a value.
func (r *Reader) ForeignKeys(ctx context.Context, ref bundle.Ref) ([]string, error) {
	live, err := r.cache.cached(ctx, ref)
	if err != nil || live == nil {
		return nil, err
	}
	theirs, _ := managedFields(live, isForeignManager)
	var keys []string
	for _, section := range []string{"data", "binaryData"} {
		for key, value := range field.StringMap(live.Object, section) {
			if value != "" && theirs.Has(fieldpath.MakePathOrDie(section, key)) {
				keys = append(keys, key)
			}
		}
	}
	return keys, nil
}

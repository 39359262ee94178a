package cluster

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
)

// A stored release can name an API version that the cluster has since stopped serving. Its objects are then read, applied
// and deleted through a version that is served. Only their apiVersion is changed, which is also how the API server converts
// a custom resource that has no conversion webhook. If the fields differ between the versions, the API server rejects the write.

// servedKind returns the version through which to reach an object: its own if that is served, and otherwise another.
func (c *objectCache) servedKind(ctx context.Context, gvk schema.GroupVersionKind) (kindInfo, bool, error) {
	kind, known, err := c.kinds.anyVersion(gvk)
	crd := kind.crdRef()
	if err != nil || !known || !c.shared[crd] || !c.kinds.hasOtherVersion(kind.gvk) {
		return kind, known, err
	}
	// The application's bundles hold several revisions of this CRD, and a release may replace it at any moment.
	// Unlike discovery, the watch on the CRD shows at once which revision is in effect.
	// Without the permission to read the CRD, discovery decides.
	live, err := c.liveCRD(ctx, crd.Name)
	if err != nil || live == nil {
		return kind, known, err
	}
	var served []string
	for _, entry := range field.All[map[string]any](live.Object, "spec.versions") {
		if entry["served"] == true {
			served = append(served, field.Get[string](entry, "name"))
		}
	}
	if len(served) == 0 || slices.Contains(served, kind.gvk.Version) {
		return kind, known, nil
	}
	c.kinds.addCRD(live.Object)
	return c.kinds.anyVersion(gvk.GroupKind().WithVersion(slices.MaxFunc(served, version.CompareKubeAwareVersionStrings)))
}

// hasOtherVersion reports whether the cluster or one of the application's CRDs has the same kind in another version.
func (k *kindCache) hasOtherVersion(gvk schema.GroupVersionKind) bool {
	for other := range k.fromCRDs {
		if other.GroupKind() == gvk.GroupKind() && other != gvk {
			return true
		}
	}
	return slices.ContainsFunc(k.byGroupKind[gvk.GroupKind()], func(other kindInfo) bool { return other.gvk != gvk })
}

// forgetUnservedVersion forgets a version that the API server no longer answers for, if fresh discovery agrees and offers
// another. It reports whether it has forgotten the version.
func (k *kindCache) forgetUnservedVersion(gvk schema.GroupVersionKind) bool {
	isVersion := func(kind kindInfo) bool { return kind.gvk == gvk }
	if !slices.ContainsFunc(k.byGroupKind[gvk.GroupKind()], isVersion) || k.refresh() != nil {
		return false
	}
	versions := k.byGroupKind[gvk.GroupKind()]
	if len(versions) == 0 || slices.ContainsFunc(versions, isVersion) {
		return false
	}
	delete(k.fromCRDs, gvk)
	return true
}

// inServedVersion returns an object with the apiVersion of the location. It does not modify the object.
func (l location) inServedVersion(object *unstructured.Unstructured) *unstructured.Unstructured {
	if object.GroupVersionKind() == l.gvk {
		return object
	}
	object = object.DeepCopy()
	object.SetGroupVersionKind(l.gvk)
	return object
}

// ServedVersion returns the API version through which an object would be applied, or "" if the cluster does not have its kind.
func (r *Resolver) ServedVersion(ctx context.Context, object bundle.Object) (string, error) {
	kind, known, err := r.cache.servedKind(ctx, object.GroupVersionKind())
	if !known {
		return "", err
	}
	return kind.gvk.GroupVersion().String(), err
}

package cluster

import (
	"context"
	"slices"
	"strings"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/workload/field"
)

// fillPodHashes puts, where an object asks for it, the hash by which a Deployment's ready pods are known now.
func (c *Cluster) fillPodHashes(ctx context.Context, object *unstructured.Unstructured) error {
	for _, selector := range selectorsOf(object) {
		text, _ := selector[bundle.PodHashLabel].(string)
		name, asks := strings.CutPrefix(text, bundle.LivePodHash)
		if !asks {
			continue
		}
		sets := watchOn(c, c.objects, kube.Query{Resource: intermediates[bundle.Deployment], Namespace: object.GetNamespace()}, kube.Raw)
		if err := sets.Load(ctx); err != nil {
			return err
		}
		all, err := sets.List()
		if err != nil {
			return err
		}
		// With no pods there is nothing to lose by selecting none.
		hash, best := "none", int64(-1)
		for _, set := range all {
			const readyCountsMore = 1 << 20
			score := field.Get[int64](set.Object, "status.readyReplicas")*readyCountsMore + field.Get[int64](set.Object, "spec.replicas")
			if owners := set.GetOwnerReferences(); len(owners) > 0 && owners[0].Name == name && score > best {
				hash, best = set.GetLabels()[bundle.PodHashLabel], score
			}
		}
		selector[bundle.PodHashLabel] = hash
	}
	return nil
}

func selectorsOf(object *unstructured.Unstructured) []map[string]any {
	return slices.Concat(field.All[map[string]any](object.Object, "spec.selector"), field.All[map[string]any](object.Object, "spec.subsets.labels"))
}

// serves reports whether a Service has a ready endpoint. Who may not read that goes by its pods.
func (c *Cluster) serves(ctx context.Context, service *unstructured.Unstructured) (bool, error) {
	watch := watchOn(c, c.objects, kube.Query{Resource: discoveryv1.SchemeGroupVersion.WithResource("endpointslices"), Namespace: service.GetNamespace()}, kube.Raw)
	if err := watch.Load(ctx); err != nil {
		return false, err
	}
	if _, denied := watch.List(); denied != nil {
		return true, nil //nolint:nilerr // a forbidden read never blocks
	}
	return slices.ContainsFunc(watch.Children(service.GetUID()), func(slice *unstructured.Unstructured) bool {
		return slices.Contains(field.All[bool](slice.Object, "endpoints.conditions.ready"), true)
	}), nil
}

// Serving reports whether a Service of the application has a ready endpoint, as far as can be told.
func (c *Cluster) Serving(ctx context.Context, ref bundle.Ref) (bool, error) {
	live, err := c.Live(ctx, []bundle.Ref{ref})
	if err != nil || live[0] == nil {
		return false, err
	}
	return c.serves(ctx, live[0])
}

// Live returns the application's objects as they are, with nil for those that do not exist.
func (c *Cluster) Live(ctx context.Context, refs []bundle.Ref) ([]*unstructured.Unstructured, error) {
	places, err := c.locate(ctx, standIns(refs))
	if err != nil {
		return nil, err
	}
	objects := make([]*unstructured.Unstructured, len(refs))
	for i, p := range places {
		if objects[i], err = p.live(); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

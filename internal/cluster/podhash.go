package cluster

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
)

// selectorsOf returns the selector of a Service, or the labels of a DestinationRule's subsets.
func selectorsOf(object *unstructured.Unstructured) []map[string]any {
	at := func(path string) []map[string]any { return field.All[map[string]any](object.Object, path) }
	return slices.Concat(at("spec.selector"), at("spec.subsets.labels"))
}

// placeholderIn returns the name of the Deployment whose pods a selector's placeholder stands for, if it has one.
func placeholderIn(selector map[string]any) (deployment string, found bool) {
	value, _ := selector[bundle.PodHashLabel].(string)
	return strings.CutPrefix(value, bundle.PodHashPlaceholder)
}

func hasPodHashPlaceholder(want bundle.Object) bool {
	return slices.ContainsFunc(selectorsOf(want.Unstructured), func(selector map[string]any) bool {
		_, found := placeholderIn(selector)
		return found
	})
}

// resolvePodHashes fills in the pod-template-hash placeholders in a Service's selector or a DestinationRule's subsets.
// A placeholder names a Deployment. Only the cluster knows which labels that Deployment's ready pods have at this moment.
func (c *objectCache) resolvePodHashes(ctx context.Context, object *unstructured.Unstructured) error {
	for _, selector := range selectorsOf(object) {
		deployment, found := placeholderIn(selector)
		if !found {
			continue
		}
		ref := bundle.Ref{Group: bundle.Deployment.Group, Kind: bundle.Deployment.Kind, Namespace: object.GetNamespace(), Name: deployment}
		podLabels, err := c.servingPodLabels(ctx, ref)
		if err != nil {
			return err
		}
		// The version label is the better choice, because the pods still have it after a restart.
		if version := podLabels[v1alpha1.VersionLabel]; version != "" {
			delete(selector, bundle.PodHashLabel)
			selector[v1alpha1.VersionLabel] = version
			continue
		}
		// Without a ReplicaSet there are no pods to lose, so the hash selects none.
		selector[bundle.PodHashLabel] = cmp.Or(podLabels[bundle.PodHashLabel], "none")
	}
	return nil
}

// selectsLivePods reports whether the placeholders in a manifest would still be filled in as they are in the live object.
func (c *objectCache) selectsLivePods(ctx context.Context, want bundle.Object, live liveObject) (bool, error) {
	resolved := want.DeepCopy()
	if err := c.resolvePodHashes(ctx, resolved); err != nil {
		return false, err
	}
	// A selector that someone else has edited is drift, which is reported as such.
	edited := !overwrittenFields(resolved, live, isForeignManager).Empty()
	return edited || reflect.DeepEqual(selectorsOf(resolved), selectorsOf(live)), nil
}

// servingPodLabels returns the pod labels of the Deployment's ReplicaSet that has the most ready pods or, in a tie, the
// most replicas. Without permission to list ReplicaSets, the Deployment's own pod labels will do if they name a version.
func (c *objectCache) servingPodLabels(ctx context.Context, deployment bundle.Ref) (map[string]string, error) {
	watch, err := c.loadNamespace(ctx, replicaSetResources[bundle.Deployment], deployment.Namespace)
	if err != nil {
		return nil, err
	}
	replicaSets, denied := watch.List()
	if denied != nil {
		live, err := c.cached(ctx, deployment)
		if err != nil || live == nil || live.GetLabels()[v1alpha1.VersionLabel] == "" {
			return nil, cmp.Or(err, denied)
		}
		return field.StringMap(live.Object, "spec.template.metadata.labels"), nil
	}
	const readyWeight = 1 << 20
	var podLabels map[string]string
	bestScore := int64(-1)
	// Sorted, so that a tie is always decided in the same way.
	byName := func(a, b liveObject) int { return cmp.Compare(a.GetName(), b.GetName()) }
	for _, set := range slices.SortedFunc(slices.Values(replicaSets), byName) {
		score := field.Get[int64](set.Object, "status.readyReplicas")*readyWeight + field.Get[int64](set.Object, "spec.replicas")
		if owners := set.GetOwnerReferences(); len(owners) > 0 && owners[0].Name == deployment.Name && score > bestScore {
			podLabels, bestScore = field.StringMap(set.Object, "spec.template.metadata.labels"), score
		}
	}
	return podLabels, nil
}

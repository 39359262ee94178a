package cluster

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/workload/field"
)

// allocation is a node port or a cluster IP, which only one Service in the cluster can have.
type allocation struct{ kind, value, field string }

func allocationsOf(service *unstructured.Unstructured) []allocation {
	var all []allocation
	addPort := func(port int64, path string) {
		if port != 0 {
			all = append(all, allocation{"node port", fmt.Sprint(port), path})
		}
	}
	for i, port := range field.All[map[string]any](service.Object, "spec.ports") {
		addPort(field.Get[int64](port, "nodePort"), fmt.Sprintf("spec.ports[%d].nodePort", i))
	}
	addPort(field.Get[int64](service.Object, "spec.healthCheckNodePort"), "spec.healthCheckNodePort")
	for _, path := range []string{"spec.clusterIP", "spec.clusterIPs"} {
		for _, address := range field.All[string](service.Object, path) {
			if address != "" && address != corev1.ClusterIPNone {
				all = append(all, allocation{"cluster IP", address, path})
			}
		}
	}
	return all
}

// allocationConflict reports a Service that asks for a node port or cluster IP that another of the application's Services has.
// That happens when a Service is renamed, because the old one is pruned only after the new one has been applied. The dry run
// does not say which Service has the port, and does not check cluster IPs at all.
func (v *Validator) allocationConflict(want bundle.Object, others []location) problem.List {
	if want.Ref().GroupKind() != bundle.Service {
		return nil
	}
	for _, wanted := range allocationsOf(want.Unstructured) {
		for _, other := range others {
			if other.ref.GroupKind() != bundle.Service || other.ref == want.Ref() {
				continue
			}
			live, _ := other.cached()
			isWanted := func(allocated allocation) bool { return allocated.value == wanted.value }
			if live == nil || !v.owner.owns(live) || !slices.ContainsFunc(allocationsOf(live), isWanted) {
				continue
			}
			return problem.List{want.Problem(wanted.field,
				fmt.Sprintf("%s %s is still allocated to this application's own %s", wanted.kind, wanted.value, other.ref),
				fmt.Sprintf("Keep it on %s, or move it in two releases: one that frees it, and one that sets it here. "+
					"Or run `kubectl delete service %s -n %s` and deploy again. While it moves, requests to it fail.",
					other.ref, other.ref.Name, other.ref.Namespace))}
		}
	}
	return nil
}

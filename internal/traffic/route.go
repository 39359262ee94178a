package traffic

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
)

// Route returns the objects that make the splits real: their Services, and the
// routes among fronts that name those. Whatever else the user's routes say stays as it is.
func Route(fronts bundle.Bundle, splits []Split) []bundle.Object {
	var objects []bundle.Object
	divided := map[bundle.Ref]Split{}
	for _, s := range splits {
		for _, written := range s.Shares[0].Services {
			service := bundle.Object{Unstructured: written.DeepCopy()}
			if original, ok := fronts.Get(service.Ref()); ok {
				service.Origin, service.Locate = original.Origin, original.Locate
			}
			divides := s.divides(service.Ref(), fronts)
			if !s.asWritten() {
				setLabels(service, s.selector(divides), "spec", "selector")
			}
			objects = append(objects, service)
			if divides {
				divided[service.Ref()] = s
			}
		}
	}
	return slices.Concat(objects, gatewayRoutes(fronts, divided), istioRoutes(fronts, divided))
}

// divides reports whether the router acts on one of the group's Services. The others select the first version.
func (s Split) divides(service bundle.Ref, fronts bundle.Bundle) bool {
	named := func(service bundle.Ref, names func(bundle.Object, bundle.Ref) bool) bool {
		return slices.ContainsFunc(fronts.Objects, func(route bundle.Object) bool { return names(route, service) })
	}
	switch s.Router {
	case v1alpha1.RouterGatewayAPI:
		return named(service, gatewayRouteNames)
	case v1alpha1.RouterIstio:
		return named(service, virtualServiceNames) ||
			!slices.ContainsFunc(s.Shares[0].Services, func(other *unstructured.Unstructured) bool { return named(bundle.RefOf(other), virtualServiceNames) })
	}
	return true
}

// selector returns what a Service's selector gains.
func (s Split) selector(divides bool) map[string]string {
	serving := s.serving()
	switch {
	case !divides || s.Router == v1alpha1.RouterGatewayAPI:
		return s.Shares[0].pods()
	case s.Router == v1alpha1.RouterIstio:
		return nil
	case len(serving) == 1:
		return serving[0].pods()
	case slices.ContainsFunc(serving, func(share Share) bool { return share.InPlace }):
		return nil
	}
	// Pods in place have no drain, so they must be out of the Service before they go.
	return map[string]string{v1alpha1.VersionedKey: "true"}
}

// pods returns the label that only this version's pods have. For one in place,
// that is the hash which its ready pods have when the object is applied.
func (v Version) pods() map[string]string {
	if v.InPlace {
		return map[string]string{bundle.PodHashLabel: bundle.LivePodHash + v.Workloads[0].Ref.Name}
	}
	return map[string]string{v1alpha1.VersionLabel: v.Hash}
}

// entry returns a Service that reaches one version alone, on that version's own ports.
func entry(written bundle.Object, suffix string, v Version) Part {
	spec := map[string]any{}
	for _, key := range []string{"selector", "ports", "ipFamilyPolicy", "ipFamilies", "sessionAffinity", "sessionAffinityConfig", "trafficDistribution"} {
		if value, set := field.Get[map[string]any](written.Object, "spec")[key]; set {
			spec[key] = runtime.DeepCopyJSONValue(value)
		}
	}
	if field.Get[string](written.Object, "spec.clusterIP") == "None" {
		spec["clusterIP"] = "None"
	}
	for _, port := range field.All[map[string]any](spec, "ports") {
		delete(port, "nodePort")
	}
	service := written
	service.Unstructured = &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	service.SetGroupVersionKind(written.GroupVersionKind())
	service.SetNamespace(written.GetNamespace())
	service.SetName(bundle.Suffixed(written.GetName(), suffix))
	if !v.InPlace {
		setLabels(service, v.pods(), "spec", "selector")
		setLabels(service, v.pods(), "metadata", "labels")
	}
	return Part{Object: service, Role: Entry, From: written.Ref()}
}

// entries returns the Services by which a Gateway reaches the versions that the user's own does not select.
func (s Split) entries() []Part {
	var parts []Part
	for _, share := range s.Shares[1:] {
		for _, service := range share.Services {
			if s.Router == v1alpha1.RouterGatewayAPI {
				parts = append(parts, entry(bundle.Object{Unstructured: service}, share.Hash, share.Version))
			}
		}
	}
	return parts
}

// branch is one destination of a rule.
type branch struct {
	fields map[string]any
	weight int64
}

// maxWeight is the most that the Gateway API takes.
const maxWeight = 1_000_000

// weigh returns the destinations with weights that sum to 100, or if that would change their ratio, with larger ones.
func weigh(branches []branch) []any {
	var total, largest int64
	for _, b := range branches {
		total, largest = total+b.weight, max(largest, b.weight)
	}
	exact := total > 0 && !slices.ContainsFunc(branches, func(b branch) bool { return b.weight*100%total != 0 })
	var destinations []any
	for _, b := range branches {
		switch {
		case exact:
			b.weight = b.weight * 100 / total
		case largest > maxWeight && b.weight > 0:
			b.weight = max(1, b.weight*maxWeight/largest)
		}
		b.fields["weight"] = b.weight
		destinations = append(destinations, b.fields)
	}
	return destinations
}

func weightOf(destination map[string]any, otherwise int64) int64 {
	if weight, set := destination["weight"].(int64); set {
		return weight
	}
	return otherwise
}

// splitsNamed returns the splits that a route must be written for, in a fixed order.
func splitsNamed(route bundle.Object, divided map[bundle.Ref]Split, router v1alpha1.Router, names func(bundle.Object, bundle.Ref) bool) []Split {
	var splits []Split
	for _, ref := range slices.SortedFunc(maps.Keys(divided), bundle.Ref.Compare) {
		if divided[ref].Router == router && names(route, ref) {
			splits = append(splits, divided[ref])
		}
	}
	return splits
}

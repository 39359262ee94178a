package drift

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/health"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/traffic"
	"sluice.dev/sluice/internal/workload/field"
)

var destinationRule = schema.GroupKind{Group: "networking.istio.io", Kind: "DestinationRule"}

// OfSplits returns the splits whose Services or routes have been deleted, or changed in a field that directs requests.
// drift is what Find has returned for the objects.
func OfSplits(splits []v1alpha1.Split, objects []health.Object, drift []report.Drift) []report.TrafficDrift {
	byRef := make(map[bundle.Ref]health.Object, len(objects))
	for _, o := range objects {
		byRef[o.Ref] = o
	}
	var drifted []report.TrafficDrift
	for _, split := range splits {
		var causes []string
		for _, d := range drift {
			if (d.Missing || slices.ContainsFunc(d.Fields, directsRequests)) && implementsSplit(byRef[d.Ref], split) {
				causes = append(causes, d.String()+": "+d.Description())
			}
		}
		if len(causes) > 0 {
			drifted = append(drifted, report.TrafficDrift{Service: split.Service, Namespace: split.Namespace, Message: strings.Join(causes, "; ")})
		}
	}
	return drifted
}

// directingFields are those of a Service, a Gateway API route, a VirtualService and a DestinationRule that decide where requests go.
var directingFields = []string{"selector", "ports", "rules", "parentRefs", "host", "gateways", "http", "tls", "tcp", "subsets"}

func directsRequests(path string) bool {
	isCanaryAnnotation := strings.Contains(path, "ingress.kubernetes.io/canary")
	return path == ".spec" || isCanaryAnnotation ||
		slices.ContainsFunc(directingFields, func(name string) bool { return strings.HasPrefix(path, ".spec."+name) })
}

// implementsSplit reports whether an object is one of those that divide the requests of a split.
func implementsSplit(o health.Object, split v1alpha1.Split) bool {
	service := bundle.Ref{Kind: bundle.Service.Kind, Namespace: split.Namespace, Name: split.Service}
	isOfSplit := func(ref bundle.Ref) bool { return ref == service || traffic.IsVersionOf(ref, service) }
	switch kind := o.GroupKind(); {
	case kind == bundle.Service:
		return isOfSplit(o.Ref)
	case traffic.WeightsFollowReplicas(split.Router):
		return false
	case kind == destinationRule:
		return o.Namespace == split.Namespace && mayHaveHost(o, split.Service)
	}
	isRoute := o.Group == destinationRule.Group || o.Group == "gateway.networking.k8s.io" ||
		(o.Kind == "Ingress" && split.Router == v1alpha1.RouterIngress)
	return isRoute && (o.BackendsUnknown || slices.ContainsFunc(o.Backends, isOfSplit))
}

// mayHaveHost reports whether a DestinationRule is for a Service. One that has been deleted may have been.
func mayHaveHost(rule health.Object, service string) bool {
	if rule.Live == nil || rule.Name == service {
		return true
	}
	name, _, _ := strings.Cut(field.Get[string](rule.Live.Object, "spec.host"), ".")
	return name == service
}

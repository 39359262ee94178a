package traffic

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
)

var (
	virtualService  = schema.GroupKind{Group: "networking.istio.io", Kind: "VirtualService"}
	destinationRule = schema.GroupKind{Group: "networking.istio.io", Kind: "DestinationRule"}

	protocols = []string{"http", "tls", "tcp"}
)

// IsSubsets reports whether an object defines what routes refer to, and so must change before they do.
func IsSubsets(ref bundle.Ref) bool { return ref.GroupKind() == destinationRule }

// hostOf returns the Service that a host means to an object of Istio's.
func hostOf(object bundle.Object, host string) bundle.Ref {
	ref := bundle.Ref{Kind: bundle.Service.Kind, Namespace: object.GetNamespace()}
	switch parts := strings.Split(host, "."); {
	case len(parts) == 1:
		ref.Name = host
	case len(parts) > 2 && parts[2] == "svc":
		ref.Name, ref.Namespace = parts[0], parts[1]
	}
	return ref
}

func virtualServiceNames(route bundle.Object, service bundle.Ref) bool {
	return route.Ref().GroupKind() == virtualService && slices.ContainsFunc(protocols, func(protocol string) bool {
		return slices.ContainsFunc(field.All[string](route.Object, "spec."+protocol+".route.destination.host"), func(host string) bool { return hostOf(route, host) == service })
	})
}

// mesh holds the Services that Istio divides, and their DestinationRules.
type mesh struct {
	splits map[bundle.Ref]Split
	rules  map[bundle.Ref]bundle.Object
}

// istioRoutes gives each version a subset within each of the user's, and subdivides each destination between those.
func istioRoutes(fronts bundle.Bundle, divided map[bundle.Ref]Split) []bundle.Object {
	m := mesh{splits: map[bundle.Ref]Split{}, rules: map[bundle.Ref]bundle.Object{}}
	var rules []bundle.Object
	routes := slices.Clone(fronts.Objects)
	for _, ref := range slices.SortedFunc(maps.Keys(divided), bundle.Ref.Compare) {
		s := divided[ref]
		if s.Router != v1alpha1.RouterIstio {
			continue
		}
		m.splits[ref] = s
		if rule, written := ruleFor(fronts, ref); written || !s.asWritten() {
			m.rules[ref], rules = rule, append(rules, rule)
		}
		if !s.asWritten() && !slices.ContainsFunc(fronts.Objects, func(route bundle.Object) bool { return virtualServiceNames(route, ref) }) {
			routes = append(routes, defaultRoute(fronts, ref))
		}
	}
	routes = slices.DeleteFunc(routes, func(route bundle.Object) bool {
		return len(splitsNamed(route, m.splits, v1alpha1.RouterIstio, virtualServiceNames)) == 0
	})
	for i := range routes {
		routes[i].Unstructured = routes[i].DeepCopy()
		for _, protocol := range protocols {
			m.divide(routes[i], protocol)
		}
	}
	return append(rules, routes...)
}

func ruleFor(fronts bundle.Bundle, service bundle.Ref) (rule bundle.Object, written bool) {
	for _, rule := range fronts.Objects {
		if IsSubsets(rule.Ref()) && hostOf(rule, field.Get[string](rule.Object, "spec.host")) == service && field.Get[map[string]any](rule.Object, "spec.workloadSelector") == nil {
			rule.Unstructured = rule.DeepCopy()
			return rule, true
		}
	}
	return generated(fronts, destinationRule, service, map[string]any{"host": service.Name}), false
}

func defaultRoute(fronts bundle.Bundle, service bundle.Ref) bundle.Object {
	rules := func() []any {
		return []any{map[string]any{"route": []any{map[string]any{"destination": map[string]any{"host": service.Name}}}}}
	}
	// Istio takes the list that fits each port's protocol.
	return generated(fronts, virtualService, service, map[string]any{"hosts": []any{service.Name}, "http": rules(), "tcp": rules()})
}

func generated(fronts bundle.Bundle, kind schema.GroupKind, service bundle.Ref, spec map[string]any) bundle.Object {
	object := bundle.Object{Unstructured: &unstructured.Unstructured{Object: map[string]any{"spec": spec}}}
	object.SetGroupVersionKind(kind.WithVersion("v1"))
	object.SetNamespace(service.Namespace)
	object.SetName(service.Name)
	if fronts.Has(object.Ref()) {
		object.SetName(bundle.Suffixed(service.Name, "versions"))
	}
	if written, ok := fronts.Get(service); ok {
		object.Origin = written.Origin
	}
	return object
}

func (m mesh) divide(route bundle.Object, protocol string) {
	var matches []map[string]string
	if protocol == "http" {
		matches = headerSets(splitsNamed(route, m.splits, v1alpha1.RouterIstio, virtualServiceNames))
	}
	var rules []any
	for _, written := range field.All[map[string]any](route.Object, "spec."+protocol) {
		for _, headers := range matches {
			if narrowed, decided := m.rule(route, written, headers); decided && narrowIstioMatches(narrowed, headers) {
				delete(narrowed, "name")
				rules = append(rules, narrowed)
			}
		}
		plain, _ := m.rule(route, written, nil)
		rules = append(rules, plain)
	}
	if len(rules) > 0 {
		_ = unstructured.SetNestedSlice(route.Object, rules, "spec", protocol)
	}
}

func (m mesh) rule(route bundle.Object, written map[string]any, headers map[string]string) (rule map[string]any, decided bool) {
	rule = runtime.DeepCopyJSON(written)
	destinations := field.All[map[string]any](rule, "route")
	var branches []branch
	changed := false
	for _, destination := range destinations {
		ref, weight := hostOf(route, field.Get[string](destination, "destination.host")), weightOf(destination, 0)
		if len(destinations) == 1 {
			weight = 1
		}
		s, divided := m.splits[ref]
		var shares []Share
		var within map[string]any
		if divided && !s.asWritten() && weight > 0 {
			var byHeaders bool
			shares, byHeaders = s.sharesFor(headers)
			within, shares = m.within(ref, field.Get[string](destination, "destination.subset"), shares)
			decided = decided || (byHeaders && len(shares) > 0)
		}
		if len(shares) == 0 {
			branches = append(branches, branch{destination, weight * 100})
		}
		for _, share := range shares {
			fields := runtime.DeepCopyJSON(destination)
			_ = unstructured.SetNestedField(fields, m.subset(ref, within, share.Version), "destination", "subset")
			changed, branches = true, append(branches, branch{fields, weight * int64(share.Weight)})
		}
	}
	if changed {
		rule["route"] = weigh(branches)
	}
	return rule, decided
}

// within returns the user's subset of a name, and the shares that have pods in it. The others' weight goes to the first version that has.
func (m mesh) within(service bundle.Ref, name string, shares []Share) (map[string]any, []Share) {
	if name == "" {
		return map[string]any{}, shares
	}
	subsets := field.All[map[string]any](m.rules[service].Object, "spec.subsets")
	at := slices.IndexFunc(subsets, func(subset map[string]any) bool { return subset["name"] == name })
	if at < 0 {
		return nil, nil
	}
	selector := labels.SelectorFromSet(field.Labels(subsets[at], "labels"))
	hasPods := func(share Share) bool {
		return slices.ContainsFunc(share.Workloads, func(w Workload) bool { return selector.Matches(labels.Set(w.Labels)) })
	}
	heir := slices.IndexFunc(m.splits[service].Shares, hasPods)
	if heir < 0 {
		return nil, nil
	}
	kept := Split{Shares: []Share{{Version: m.splits[service].Shares[heir].Version, Weight: 100}}}
	for _, share := range shares {
		if hasPods(share) {
			kept.give(share.Version, share.Weight, nil, false)
		}
	}
	return subsets[at], kept.serving()
}

// subset adds to a Service's DestinationRule the part of a subset that is one version's, and returns its name.
func (m mesh) subset(service bundle.Ref, within map[string]any, v Version) string {
	name := v.Label()
	if v.InPlace {
		name = "in-place"
	}
	if own := field.Get[string](within, "name"); own != "" {
		name = bundle.Suffixed(own, name)
	}
	subset := bundle.Object{Unstructured: &unstructured.Unstructured{Object: runtime.DeepCopyJSON(within)}}
	subset.Object["name"] = name
	setLabels(subset, v.pods(), "labels")
	addSubsets(m.rules[service], subset.Object)
	return name
}

func addSubsets(rule bundle.Object, more ...map[string]any) {
	for _, subset := range more {
		if !slices.Contains(field.All[string](rule.Object, "spec.subsets.name"), field.Get[string](subset, "name")) {
			others, _, _ := unstructured.NestedSlice(rule.Object, "spec", "subsets")
			_ = unstructured.SetNestedSlice(rule.Object, append(others, subset), "spec", "subsets")
		}
	}
}

// Inventory is the union of bundles that may be live, oldest first. A DestinationRule has the subsets
// of all its forms, since a route of unfinished work may name any.
func Inventory(bundles []bundle.Bundle) bundle.Bundle {
	var newestFirst []bundle.Object
	for _, b := range slices.Backward(bundles) {
		newestFirst = append(newestFirst, b.Objects...)
	}
	rules, _ := bundle.New(JoinSubsets(newestFirst)) // no two have one name
	return bundle.Union(append(slices.Clip(bundles), rules)...)
}

// JoinSubsets returns the DestinationRules among the objects, each as it first occurs, with the subsets of all its forms.
func JoinSubsets(objects []bundle.Object) []bundle.Object {
	var rules []bundle.Object
	for _, object := range objects {
		switch at := slices.IndexFunc(rules, func(rule bundle.Object) bool { return rule.Ref() == object.Ref() }); {
		case !IsSubsets(object.Ref()):
		case at < 0:
			object.Unstructured = object.DeepCopy()
			rules = append(rules, object)
		default:
			addSubsets(rules[at], field.All[map[string]any](object.Object, "spec.subsets")...)
		}
	}
	return rules
}

func narrowIstioMatches(rule map[string]any, headers map[string]string) bool {
	written := field.All[map[string]any](rule, "match")
	if len(written) == 0 {
		written = []map[string]any{{}}
	}
	var matches []any
	for _, match := range written {
		possible := true
		for name, value := range headers {
			own, has := field.Get[map[string]any](match, "headers")[name].(map[string]any)
			possible = possible && (!has || own["exact"] == value)
			_ = unstructured.SetNestedField(match, map[string]any{"exact": value}, "headers", name)
		}
		if possible {
			matches = append(matches, match)
		}
	}
	rule["match"] = matches
	return len(matches) > 0
}

// unknownSubset returns a subset that a route names for a Service and that no DestinationRule among the fronts defines.
func unknownSubset(fronts bundle.Bundle, service bundle.Ref) (bundle.Object, string) {
	rule, _ := ruleFor(fronts, service)
	for _, route := range fronts.Objects {
		for _, protocol := range protocols {
			for _, destination := range field.All[map[string]any](route.Object, "spec."+protocol+".route.destination") {
				name := field.Get[string](destination, "subset")
				if route.Ref().GroupKind() == virtualService && hostOf(route, field.Get[string](destination, "host")) == service &&
					name != "" && !slices.Contains(field.All[string](rule.Object, "spec.subsets.name"), name) {
					return route, name
				}
			}
		}
	}
	return bundle.Object{}, ""
}

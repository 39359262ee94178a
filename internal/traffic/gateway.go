package traffic

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
)

func isGatewayRoute(ref bundle.Ref) bool {
	return ref.Group == "gateway.networking.k8s.io" && (ref.Kind == "HTTPRoute" || ref.Kind == "GRPCRoute")
}

func gatewayRouteNames(route bundle.Object, service bundle.Ref) bool {
	return isGatewayRoute(route.Ref()) && slices.ContainsFunc(field.All[map[string]any](route.Object, "spec.rules.backendRefs"), func(backend map[string]any) bool {
		return backendOf(route, backend) == service
	})
}

func backendOf(route bundle.Object, backend map[string]any) bundle.Ref {
	text := func(key string) string { return field.Get[string](backend, key) }
	return bundle.Ref{Group: text("group"), Kind: cmp.Or(text("kind"), bundle.Service.Kind), Namespace: cmp.Or(text("namespace"), route.GetNamespace()), Name: text("name")}
}

// gatewayRoutes subdivides each backend, and puts a rule for each set of headers before the rule that it narrows.
func gatewayRoutes(fronts bundle.Bundle, divided map[bundle.Ref]Split) []bundle.Object {
	var routes []bundle.Object
	for _, route := range fronts.Objects {
		splits := splitsNamed(route, divided, v1alpha1.RouterGatewayAPI, gatewayRouteNames)
		if len(splits) == 0 {
			continue
		}
		var rules []any
		for _, rule := range field.All[map[string]any](route.Object, "spec.rules") {
			for _, headers := range headerSets(splits) {
				if narrowed, decided := gatewayRule(route, rule, divided, headers); decided && narrowGatewayMatches(narrowed, headers) {
					delete(narrowed, "name")
					rules = append(rules, narrowed)
				}
			}
			plain, _ := gatewayRule(route, rule, divided, nil)
			rules = append(rules, plain)
		}
		route.Unstructured = route.DeepCopy()
		_ = unstructured.SetNestedSlice(route.Object, rules, "spec", "rules")
		routes = append(routes, route)
	}
	return routes
}

// gatewayRule returns a rule for the requests that have the headers, and whether those decide anything.
func gatewayRule(route bundle.Object, written map[string]any, divided map[bundle.Ref]Split, headers map[string]string) (rule map[string]any, decided bool) {
	rule = runtime.DeepCopyJSON(written)
	var branches []branch
	changed := false
	for _, backend := range field.All[map[string]any](rule, "backendRefs") {
		ref, weight := backendOf(route, backend), weightOf(backend, 1)
		s := divided[ref]
		if s.Router != v1alpha1.RouterGatewayAPI || weight == 0 {
			branches = append(branches, branch{backend, weight * 100})
			continue
		}
		shares, byHeaders := s.sharesFor(headers)
		decided = decided || byHeaders
		for _, share := range shares {
			fields := runtime.DeepCopyJSON(backend)
			own, offers := share.service(ref)
			if first, _ := s.Shares[0].service(ref); offers && share.Hash != s.Shares[0].Hash {
				changed, fields["name"] = true, bundle.Suffixed(ref.Name, share.Hash)
				if port, set := fields["port"].(int64); set {
					fields["port"] = samePort(first, own, port)
				}
			}
			branches = append(branches, branch{fields, weight * int64(share.Weight)})
		}
	}
	if changed {
		rule["backendRefs"] = weigh(branches)
	}
	return rule, decided
}

// samePort returns the port of one version's Service that stands for a port of another's.
func samePort(from, to bundle.Object, number int64) int64 {
	ports := field.All[map[string]any](to.Object, "spec.ports")
	name := ""
	for _, port := range field.All[map[string]any](from.Object, "spec.ports") {
		if port["port"] == number {
			name = field.Get[string](port, "name")
		}
	}
	if slices.ContainsFunc(ports, func(port map[string]any) bool { return port["port"] == number }) {
		return number
	}
	for _, port := range ports {
		if len(ports) == 1 || field.Get[string](port, "name") == name {
			return field.Get[int64](port, "port")
		}
	}
	return number
}

// narrowGatewayMatches adds the headers to each match, and reports whether any request can still meet one.
func narrowGatewayMatches(rule map[string]any, headers map[string]string) bool {
	written := field.All[map[string]any](rule, "matches")
	if len(written) == 0 {
		written = []map[string]any{{}}
	}
	var matches []any
	for _, match := range written {
		own, possible := field.All[map[string]any](match, "headers"), true
		all, _ := match["headers"].([]any)
		for _, name := range slices.Sorted(maps.Keys(headers)) {
			at := slices.IndexFunc(own, func(header map[string]any) bool { return strings.EqualFold(field.Get[string](header, "name"), name) })
			if at < 0 {
				all = append(all, map[string]any{"name": name, "value": headers[name]})
			} else {
				possible = possible && own[at]["value"] == headers[name]
			}
		}
		match["headers"] = all
		if possible {
			matches = append(matches, match)
		}
	}
	rule["matches"] = matches
	return len(matches) > 0
}

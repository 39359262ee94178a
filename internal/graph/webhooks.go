package graph

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

const namespaceNameLabel = "kubernetes.io/metadata.name"

// webhookEdges make objects wait for the webhooks that will be called about
// them. g must already hold the prerequisites, which show what the webhooks need.
func webhookEdges(c *catalog, servers []server, g *dag) []edge {
	var infrastructure []int
	supplies := map[int]map[int]bool{}
	suppliesAny := map[int]bool{}
	for _, s := range servers {
		infrastructure = append(infrastructure, slices.Concat([]int{s.registration}, s.service, s.backends)...)
		if len(s.service) > 0 && supplies[s.service[0]] == nil {
			supplies[s.service[0]] = g.closure(suppliers(c, s.backends))
			for object := range supplies[s.service[0]] {
				suppliesAny[object] = true
			}
		}
	}
	needed := g.closure(infrastructure)

	var edges []edge
	seen := map[edge]bool{}
	for _, s := range servers {
		for _, e := range s.callers(c) {
			if needed[e.from] || len(s.service) > 0 && supplies[s.service[0]][e.from] {
				continue
			}
			if suppliesAny[e.from] {
				// Two webhooks could each be waiting for what the other holds up.
				e.until = Settled
			}
			// The webhooks of one configuration mostly share their backends.
			for _, e := range link([]edge{e}, e.from, s.backends, e.until) {
				if !seen[e] {
					seen[e] = true
					edges = append(edges, e)
				}
			}
		}
	}
	return edges
}

// callers returns an edge from each object about which the server is called.
func (s server) callers(c *catalog) []edge {
	var edges []edge
	if s.converts {
		for _, i := range c.byKind[c.definedBy(s.registration)] {
			edges = link(edges, i, []int{s.registration}, Ready)
		}
		return edges
	}

	rules := readRules(s.webhook)
	namespaces, objects := readSelector(s.webhook, "namespaceSelector"), readSelector(s.webhook, "objectSelector")
	pods, _ := rules.match("", "pods")
	for kind, members := range c.byKind {
		direct, named := rules.match(kind.Group, resourceOf(c, members[0]))
		throughPods := pods && workload.RunsPods(kind)
		if !direct && !throughPods {
			continue
		}
		// A backend may call any workload, and a wildcard says nothing about what it needs.
		until := Settled
		if named && !workload.RunsPods(kind) && kind != bundle.Service {
			until = Ready
		}
		for _, i := range members {
			selected := direct && objects.Matches(labels.Set(field.Labels(c.Objects[i].Object, "metadata.labels"))) ||
				throughPods && objects.Matches(labels.Set(workload.PodLabels(c.Objects[i])))
			if selected && mayMatchNamespace(c, i, namespaces) {
				edges = link(edges, i, []int{s.registration}, until)
			}
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return a.from - b.from })
	return edges
}

type rule struct{ groups, resources []string }

// writeRules are the rules of a webhook that an apply can set off.
type writeRules []rule

func readRules(webhook map[string]any) writeRules {
	var rules writeRules
	for _, r := range field.All[map[string]any](webhook, "rules") {
		if containsAny(field.All[string](r, "operations"), "CREATE", "UPDATE", "*") {
			rules = append(rules, rule{field.All[string](r, "apiGroups"), field.All[string](r, "resources")})
		}
	}
	return rules
}

// match reports whether a rule covers the resource, and whether one does so by
// naming it or a group other than the core one.
func (rules writeRules) match(group, resource string) (covered, named bool) {
	for _, r := range rules {
		if containsAny(r.groups, group, "*") && containsAny(r.resources, resource, resource+"/*", "*", "*/*") {
			covered = true
			named = named || slices.Contains(r.resources, resource) || group != "" && slices.Contains(r.groups, group)
		}
	}
	return covered, named
}

func containsAny(list []string, wanted ...string) bool {
	return slices.ContainsFunc(list, func(item string) bool { return slices.Contains(wanted, item) })
}

func resourceOf(c *catalog, object int) string {
	if crd := c.definition(object); len(crd) > 0 {
		return c.text(crd[0], "spec.names.plural")
	}
	plural, _ := meta.UnsafeGuessKindToResource(c.Objects[object].GroupVersionKind())
	return plural.Resource
}

// readSelector takes a selector that is missing or malformed to match everything.
func readSelector(webhook map[string]any, path string) labels.Selector {
	var written metav1.LabelSelector
	if runtime.DefaultUnstructuredConverter.FromUnstructured(field.Get[map[string]any](webhook, path), &written) != nil {
		return labels.Everything()
	}
	selector, err := metav1.LabelSelectorAsSelector(&written)
	if err != nil {
		return labels.Everything()
	}
	return selector
}

// mayMatchNamespace judges a namespace that is not bundled by its name alone, as its other labels are unknown.
func mayMatchNamespace(c *catalog, object int, selector labels.Selector) bool {
	name := c.refs[object].Namespace
	if c.refs[object].GroupKind() == bundle.Namespace {
		name = c.refs[object].Name
	}
	requirements, _ := selector.Requirements()
	if name == "" || len(requirements) == 0 {
		return true
	}
	known := labels.Set{}
	bundled := c.find(refTo(bundle.Namespace, "", name))
	if len(bundled) > 0 {
		known = field.Labels(c.Objects[bundled[0]].Object, "metadata.labels")
	}
	known[namespaceNameLabel] = name
	return !slices.ContainsFunc(requirements, func(r labels.Requirement) bool {
		return (len(bundled) > 0 || r.Key() == namespaceNameLabel) && !r.Matches(known)
	})
}

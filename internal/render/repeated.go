package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// keyedList is a list whose keys the API server lets `kubectl apply` and Helm 3 repeat, although server-side apply refuses that.
// Lists such as volumes and a Service's ports are not among them: no tool can repeat their keys, so the dry run reports it.
type keyedList struct {
	// parents is the path of the maps that hold the list, such as spec.containers, and name is its field in them.
	parents, name string
	// keyField identifies an entry. It is empty for a list of strings.
	keyField string
	// merge returns the list without repeated keys, and outcome tells the user what that does.
	merge   func(m *merger, list keyedList, entries []any) []any
	outcome string
}

const keptOnce = "it is kept once"

var otherKeyedLists = map[schema.GroupKind][]keyedList{
	bundle.ServiceAccount:                              {{"", "secrets", "name", keepFirst, keptOnce}},
	{Group: "storage.k8s.io", Kind: "CSIDriver"}:       {{"spec", "volumeLifecycleModes", "", keepFirst, keptOnce}},
	{Group: "discovery.k8s.io", Kind: "EndpointSlice"}: {{"endpoints", "addresses", "", keepFirst, keptOnce}},
	{Group: "flowcontrol.apiserver.k8s.io", Kind: "FlowSchema"}: {
		{"spec.rules.resourceRules", "verbs", "", keepFirst, keptOnce},
		{"spec.rules.resourceRules", "apiGroups", "", keepFirst, keptOnce},
		{"spec.rules.resourceRules", "resources", "", keepFirst, keptOnce},
		{"spec.rules.resourceRules", "namespaces", "", keepFirst, keptOnce},
		{"spec.rules.nonResourceRules", "verbs", "", keepFirst, keptOnce},
		{"spec.rules.nonResourceRules", "nonResourceURLs", "", keepFirst, keptOnce},
	},
}

// keyedListsOf returns the keyed lists of a kind. The spec of a custom resource has none: its schema either allows repeated keys
// or refuses them from every tool.
func keyedListsOf(kind schema.GroupKind) []keyedList {
	lists := append([]keyedList{
		{"metadata", "finalizers", "", keepFirst, keptOnce},
		{"metadata", "ownerReferences", "uid", keepFirst, keptOnce},
	}, otherKeyedLists[kind]...)
	template, hasTemplate := workload.TemplatePath(kind)
	if kind == (schema.GroupKind{Kind: "PodTemplate"}) {
		template, hasTemplate = []string{"template"}, true
	}
	if !hasTemplate {
		return lists
	}
	in := func(path string) string { return strings.Join(append(slices.Clone(template), path), ".") }
	for _, containers := range []string{in("spec.initContainers"), in("spec.containers")} {
		lists = append(lists,
			keyedList{containers, "env", "name", mergeEnv, "the last value wins"},
			keyedList{containers, "ports", "containerPort", mergePorts, keptOnce})
	}
	return append(lists,
		keyedList{in("metadata"), "finalizers", "", keepFirst, keptOnce},
		keyedList{in("spec"), "imagePullSecrets", "name", keepFirst, keptOnce},
		keyedList{in("spec"), "hostAliases", "ip", mergeHostAliases, "its hostnames are combined"})
}

// key returns the key of an entry, or "" if the entry is malformed. The API server reports that.
func (l keyedList) key(entry any) string {
	fields, _ := entry.(map[string]any)
	if l.keyField != "" {
		entry = fields[l.keyField]
	}
	if port, isPort := entry.(int64); isPort && l.name == "ports" {
		return fmt.Sprintf("%d/%s", port, cmp.Or(field.Get[string](fields, "protocol"), string(corev1.ProtocolTCP)))
	}
	key, _ := entry.(string)
	return key
}

// repeatedKeys returns the keys that the list has more than once in a parent.
func (l keyedList) repeatedKeys(parent map[string]any) (keys []string) {
	entries, _ := parent[l.name].([]any)
	counts := map[string]int{}
	for _, entry := range entries {
		key := l.key(entry)
		counts[key]++
		if counts[key] == 2 && key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

// combine returns the entries with one for each key, in the place of the first. join merges a later entry into an earlier one.
func (l keyedList) combine(entries []any, join func(first, later map[string]any)) (combined []any) {
	byKey := map[string]any{}
	for _, entry := range entries {
		key := l.key(entry)
		first, repeated := byKey[key]
		if !repeated || key == "" {
			byKey[key] = entry
			combined = append(combined, entry)
		} else if join != nil {
			firstFields, _ := first.(map[string]any)
			laterFields, _ := entry.(map[string]any)
			join(firstFields, laterFields)
		}
	}
	return combined
}

// merger removes the repeated keys from one object.
type merger struct {
	object bundle.Object
	// application has all objects that may refer to a port of this one.
	application []bundle.Object
	warnings    []string
	problems    problem.List
}

// run replaces the object with a copy that has no repeated keys. An object that has none stays as it is, and so keeps its digest.
func (m *merger) run() {
	for _, list := range keyedListsOf(m.object.Ref().GroupKind()) {
		hasRepeats := func(parent map[string]any) bool { return len(list.repeatedKeys(parent)) > 0 }
		if !slices.ContainsFunc(field.All[map[string]any](m.object.Object, list.parents), hasRepeats) {
			continue
		}
		m.object.Unstructured = m.object.DeepCopy()
		for _, parent := range field.All[map[string]any](m.object.Object, list.parents) {
			keys := list.repeatedKeys(parent)
			if len(keys) == 0 {
				continue
			}
			place := list.name
			if list.name == "env" || list.name == "ports" {
				place += " of container " + field.Get[string](parent, "name")
			}
			m.warnings = append(m.warnings, fmt.Sprintf("%s: %s: %s has %s more than once; %s",
				m.object.Origin, m.object.Ref(), place, strings.Join(keys, ", "), list.outcome))
			entries, _ := parent[list.name].([]any)
			parent[list.name] = list.merge(m, list, entries)
		}
	}
}

// mergeRepeatedEntries makes the objects acceptable to server-side apply, without changing what their pods do.
func (result *Result) mergeRepeatedEntries() (problems problem.List) {
	for i, object := range result.Objects {
		m := merger{object: object, application: result.Objects}
		m.run()
		result.Objects[i] = m.object
		result.Warnings = append(result.Warnings, m.warnings...)
		// A hook may never run, and then must not block a release.
		if !object.IsHook() {
			problems = append(problems, m.problems...)
		}
	}
	return problems
}

// WithoutRepeatedEntries returns the manifest of a live object in a form that a rollback can apply.
func WithoutRepeatedEntries(object bundle.Object) bundle.Object {
	m := merger{object: object, application: []bundle.Object{object}}
	m.run()
	return m.object
}

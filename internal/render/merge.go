package render

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// This file has the ways to merge the entries of a keyedList that share a key.

func keepFirst(_ *merger, list keyedList, entries []any) []any { return list.combine(entries, nil) }

// mergeHostAliases keeps every hostname, because each entry is a line of its own in /etc/hosts.
func mergeHostAliases(_ *merger, list keyedList, entries []any) []any {
	return list.combine(entries, func(first, later map[string]any) {
		hostnames, _ := first["hostnames"].([]any)
		for _, hostname := range field.All[string](later, "hostnames") {
			if !slices.Contains(field.All[string](first, "hostnames"), hostname) {
				hostnames = append(hostnames, hostname)
				first["hostnames"] = hostnames
			}
		}
	})
}

// mergePorts gives a port the name that is in use. It cannot keep two names that are both in use, or two host ports.
func mergePorts(m *merger, list keyedList, entries []any) []any {
	return list.combine(entries, func(first, later map[string]any) {
		reject := func(cause, fix string) {
			m.problems = append(m.problems, m.object.Problem(list.parents,
				fmt.Sprintf("the container port %s is listed twice, %s, and server-side apply allows only one entry", list.key(first), cause), fix))
		}
		name, otherName := field.Get[string](first, "name"), field.Get[string](later, "name")
		if otherName != "" && name != otherName {
			switch used, otherUsed := m.usesPortName(name), m.usesPortName(otherName); {
			case used && otherUsed:
				reject(fmt.Sprintf("as %s and as %s, which are both in use", name, otherName),
					"Keep one entry, and refer to the port by that name or by its number.")
			case !used:
				first["name"] = otherName
			}
			if name != "" {
				m.warnings = append(m.warnings, fmt.Sprintf("%s: %s: of the names %s and %s, the port %s keeps only %s",
					m.object.Origin, m.object.Ref(), name, otherName, list.key(first), first["name"]))
			}
		}
		for key, value := range later {
			if _, has := first[key]; !has {
				first[key] = value
			} else if strings.HasPrefix(key, "host") && fmt.Sprint(first[key]) != fmt.Sprint(value) {
				reject("with different values for "+key, "Keep one entry, or let the container listen on two ports.")
			}
		}
	})
}

// usesPortName reports whether something refers to a container port by a name: a probe of this object, or the targetPort of a Service,
// or a port in any other object that is not a workload, such as a NetworkPolicy or a PodMonitor.
func (m *merger) usesPortName(name string) bool {
	return name != "" && slices.ContainsFunc(m.application, func(object bundle.Object) bool {
		kind := object.Ref().GroupKind()
		if workload.RunsPods(kind) && object.Ref() != m.object.Ref() {
			return false
		}
		return slices.ContainsFunc(nestedMaps(object.Object["spec"]), func(fields map[string]any) bool {
			// The port of a ServiceMonitor is that of a Service.
			return field.Get[string](fields, "targetPort") == name || (field.Get[string](fields, "port") == name && kind.Kind != "ServiceMonitor")
		})
	})
}

// envReference matches $(NAME) in a variable's value, and $$, which escapes a dollar sign.
var envReference = regexp.MustCompile(`\$\$|\$\([^)]*\)`)

// mergeEnv keeps the last definition of each variable, as the kubelet does.
//
// The kubelet expands $(NAME) with the definitions before it, so an overridden one can still matter: PATH=/a, PATH=$(PATH):/b becomes
// PATH=/a:/b. An overridden definition that is not plain text, and that another refers to, stays under a new name.
func mergeEnv(_ *merger, list keyedList, entries []any) []any {
	last := map[string]int{}
	for i, entry := range entries {
		last[list.key(entry)] = i
	}
	// overridden has the index of the definition that each reference means so far, if a later definition overrides it.
	overridden := map[string]int{}
	renamed := map[int]bool{}
	expand := func(reference string) string {
		i, isOverridden := overridden[reference]
		if !isOverridden {
			return reference
		}
		definition, _ := entries[i].(map[string]any)
		if value := field.Get[string](definition, "value"); definition["valueFrom"] == nil && !strings.Contains(value, "$") {
			return value
		}
		if !renamed[i] {
			renamed[i] = true
			definition["name"] = fmt.Sprintf("%s_OVERRIDDEN_%d", definition["name"], i)
		}
		return fmt.Sprintf("$(%s)", definition["name"])
	}
	isLast := make([]bool, len(entries))
	for i, entry := range entries {
		fields, _ := entry.(map[string]any)
		if value, hasValue := fields["value"].(string); hasValue {
			fields["value"] = envReference.ReplaceAllStringFunc(value, expand)
		}
		name := list.key(entry)
		isLast[i] = name == "" || last[name] == i
		reference := "$(" + name + ")"
		if isLast[i] {
			delete(overridden, reference)
		} else {
			overridden[reference] = i
		}
	}
	var kept []any
	for i, entry := range entries {
		if isLast[i] || renamed[i] {
			kept = append(kept, entry)
		}
	}
	return kept
}

package cluster

import (
	"slices"

	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload"
)

// valueAt returns the part of a JSON value that a path from managedFields names, and whether there is one.
func valueAt(content any, path fieldpath.Path) (_ any, found bool) {
	for _, element := range path {
		switch parent := content.(type) {
		case map[string]any:
			if element.FieldName == nil {
				return nil, false
			}
			content, found = parent[*element.FieldName]
		case []any:
			content, found = slicesx.Find(parent, func(item any) bool { return namesItem(element, item) })
		default:
			found = false
		}
		if !found {
			return nil, false
		}
	}
	return content, true
}

// withoutValueAt removes the part of a JSON value that a path names, and returns what is left. It changes maps in place.
func withoutValueAt(content any, path fieldpath.Path) any {
	element, rest := path[0], path[1:]
	child, found := valueAt(content, path[:1])
	if !found {
		return content
	}
	switch parent := content.(type) {
	case map[string]any:
		if len(rest) == 0 {
			delete(parent, *element.FieldName)
		} else {
			parent[*element.FieldName] = withoutValueAt(child, rest)
		}
	case []any:
		if len(rest) == 0 {
			return slices.DeleteFunc(parent, func(item any) bool { return namesItem(element, item) })
		}
		withoutValueAt(child, rest)
	}
	return content
}

// namesItem reports whether an element of a path names an item of a list, by its key or by its value.
func namesItem(element fieldpath.PathElement, item any) bool {
	if element.Key == nil {
		return element.Value != nil && value.Equals(*element.Value, value.NewValueInterface(item))
	}
	fields, _ := item.(map[string]any)
	return !slices.ContainsFunc(*element.Key, func(key value.Field) bool {
		actual, set := fields[key.Name]
		// Manifests usually leave out the protocol of a port, which is part of its key.
		if !set && key.Name == "protocol" {
			actual = "TCP"
		}
		return !value.Equals(key.Value, value.NewValueInterface(actual))
	})
}

// within returns the fields of a set that lie in any of the sections. A nil section has none.
func within(fields *fieldpath.Set, sections ...fieldpath.Path) *fieldpath.Set {
	return fields.Difference(fields.RecursiveDifference(fieldpath.NewSet(sections...)))
}

// podTemplatePath returns where a workload has its pod template, or nil for other objects.
func podTemplatePath(live liveObject) fieldpath.Path {
	names, _ := workload.TemplatePath(kindOf(live))
	if len(names) == 0 {
		return nil
	}
	return slicesx.Map(names, func(name string) fieldpath.PathElement { return fieldpath.PathElement{FieldName: &name} })
}

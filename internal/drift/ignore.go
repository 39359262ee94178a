package drift

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/health"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

// WithoutIgnored returns the drift that an Application's spec.drift does not ignore. The result is never nil.
func WithoutIgnored(found []report.Drift, objects []health.Object, s spec.Spec) []report.Drift {
	remaining := []report.Drift{}
	if s.Drift.Mode == v1alpha1.DriftIgnore {
		return remaining
	}
	live := make(map[bundle.Ref]*unstructured.Unstructured, len(objects))
	for _, o := range objects {
		live[o.Ref] = o.Live
	}
	for _, d := range found {
		if !d.Missing {
			d.Fields = slices.DeleteFunc(slices.Clone(d.Fields), s.IgnoresDriftOf(bundle.Object{Unstructured: live[d.Ref]}))
		}
		if d.Missing || len(d.Fields) > 0 {
			remaining = append(remaining, d)
		}
	}
	return remaining
}

// IgnoredFields returns those of a live object's managed fields that spec.drift.ignore covers. It adds the maps and list items
// that hold them, and the keys of those items, because removing any of these would remove the ignored field too.
func IgnoredFields(fields *fieldpath.Set, live *unstructured.Unstructured, s spec.Spec) *fieldpath.Set {
	ignores := s.IgnoresDriftOf(bundle.Object{Unstructured: live})
	ignored := fieldpath.NewSet()
	fields.Iterate(func(path fieldpath.Path) {
		if !ignores(PathText(path)) {
			return
		}
		for i, element := range path {
			ignored.Insert(path[:i+1])
			if element.Key == nil {
				continue
			}
			for _, key := range *element.Key {
				ignored.Insert(append(path[:i+1].Copy(), fieldpath.PathElement{FieldName: &key.Name}))
			}
		}
	})
	return ignored
}

// PathText writes a path from managedFields as `sluice status` prints it.
func PathText(path fieldpath.Path) string {
	return strings.Join(slicesx.Map(path, func(element fieldpath.PathElement) string {
		if element.Key != nil {
			return itemName(*element.Key)
		}
		return element.String()
	}), "")
}

// KeepingIgnored returns a manifest whose apply undoes all drift of a live object, except what spec.drift.ignore covers.
// It leaves out only the ignored fields that have drifted: an apply would delete those that Sluice still manages.
func KeepingIgnored(manifest bundle.Object, live *unstructured.Unstructured, s spec.Spec) bundle.Object {
	reduced := manifest
	reduced.Unstructured = manifest.DeepCopy()
	owners := managersOf(live)
	c := comparison{tracked: owners.sluice != nil, ignores: s.IgnoresDriftOf(bundle.Object{Unstructured: live})}
	c.compareMaps("", reduced.Object, live.Object, owners)
	if !slices.ContainsFunc(c.changes, func(changed change) bool { return c.ignores(changed.path) }) {
		return manifest
	}
	removeNils(reduced.Object)
	return reduced
}

// removeNils removes the nil fields and list items from JSON content. It changes maps in place.
func removeNils(content any) any {
	switch content := content.(type) {
	case map[string]any:
		maps.DeleteFunc(content, func(_ string, field any) bool { return field == nil })
		for key, field := range content {
			content[key] = removeNils(field)
		}
	case []any:
		return append([]any{}, slicesx.Map(slices.DeleteFunc(content, func(item any) bool { return item == nil }), removeNils)...)
	}
	return content
}

package cluster

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// managerFilter selects entries of an object's metadata.managedFields.
type managerFilter = func(metav1.ManagedFieldsEntry) bool

func isManager(name string) managerFilter {
	return func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == name }
}

// isKubectl selects the changes that people have made with kubectl, whose managers have names such as kubectl-edit.
func isKubectl(entry metav1.ManagedFieldsEntry) bool {
	return strings.HasPrefix(entry.Manager, "kubectl")
}

// isForeignManager selects the changes that anything but Sluice has made, except to a subresource such as the status.
func isForeignManager(entry metav1.ManagedFieldsEntry) bool {
	return entry.Subresource == "" && !workload.IsSluiceManager(entry.Manager)
}

// managersOf returns who has set fields of an object. The entries lack the fields, whose conversion is what makes GetManagedFields slow.
func managersOf(live liveObject) []metav1.ManagedFieldsEntry {
	entries := field.All[map[string]any](live.Object, "metadata.managedFields")
	return slicesx.Map(entries, func(entry map[string]any) metav1.ManagedFieldsEntry {
		return metav1.ManagedFieldsEntry{Manager: field.Get[string](entry, "manager"), Subresource: field.Get[string](entry, "subresource")}
	})
}

// fieldsOf returns the fields of one entry, or nil if they cannot be read.
func fieldsOf(entry metav1.ManagedFieldsEntry) *fieldpath.Set {
	var fields fieldpath.Set
	if entry.FieldsV1 == nil || fields.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())) != nil {
		return nil
	}
	return &fields
}

// encodeFields ignores errors, which only a value that did not come from JSON could cause.
func encodeFields(fields *fieldpath.Set) *metav1.FieldsV1 {
	data, _ := fields.ToJSON()
	return metav1.NewFieldsV1(string(data))
}

// managedFields returns the fields that the selected managers own, and the entries of all other managers.
func managedFields(live liveObject, selected managerFilter) (owned *fieldpath.Set, others []metav1.ManagedFieldsEntry) {
	owned = fieldpath.NewSet()
	for _, entry := range live.GetManagedFields() {
		var fields *fieldpath.Set
		if selected(entry) {
			fields = fieldsOf(entry)
		}
		if fields != nil {
			owned = owned.Union(fields)
		} else {
			others = append(others, entry)
		}
	}
	// A manager that has applied a Secret's stringData has in effect set the same keys in data.
	if keys, ok := owned.Children.Get(fieldpath.PathElement{FieldName: new("stringData")}); ok && kindOf(live) == bundle.Secret {
		for key := range keys.Members.All() {
			owned.Insert(append(fieldpath.MakePathOrDie("data"), key))
		}
	}
	return owned, others
}

// transferFields edits the object's managedFields so that the manager named to owns the fields of the
// selected managers, as if it had applied them. The named pod template annotations are left with no manager.
func transferFields(live liveObject, from managerFilter, to string, exceptPodAnnotations ...string) error {
	fields, others := managedFields(live, func(entry metav1.ManagedFieldsEntry) bool {
		return from(entry) || (entry.Manager == to && entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == "")
	})
	for _, key := range exceptPodAnnotations {
		fields = fields.Difference(fieldpath.NewSet(fieldpath.MakePathOrDie("spec", "template", "metadata", "annotations", key)))
	}
	data, err := fields.ToJSON()
	if err != nil {
		return fmt.Errorf("merging field managers: %w", err)
	}
	live.SetManagedFields(append(others, metav1.ManagedFieldsEntry{
		Manager:    to,
		Operation:  metav1.ManagedFieldsOperationApply,
		APIVersion: live.GetAPIVersion(),
		Time:       new(metav1.Now()),
		FieldsType: "FieldsV1",
		FieldsV1:   metav1.NewFieldsV1(string(data)),
	}))
	return nil
}

// extractManifest returns the part of an object that the selected managers have set.
// If managedFields lists no fields for them, it returns all of the object, except for status and system metadata.
func extractManifest(live liveObject, selected managerFilter) bundle.Object {
	extracted := live.DeepCopy()
	if fields, _ := managedFields(live, selected); !fields.Empty() {
		extracted.Object, _ = extractFields(extracted.Object, fields).(map[string]any)
	}
	manifest := bundle.Stub(bundle.RefOf(live), live.GroupVersionKind().Version)
	for key, value := range extracted.Object {
		if key != "metadata" && key != "status" {
			manifest.Object[key] = value
		}
	}
	removeAnnotations(extracted, corev1.LastAppliedConfigAnnotation, "deployment.kubernetes.io/revision")
	if annotations := extracted.GetAnnotations(); len(annotations) > 0 {
		manifest.SetAnnotations(annotations)
	}
	manifest.SetLabels(extracted.GetLabels())
	return manifest
}

// extractFields returns the parts of a JSON value that are in the field set. Unlike client-go's extractor, it needs no schema.
func extractFields(content any, fields *fieldpath.Set) any {
	switch content := content.(type) {
	case map[string]any:
		extracted := map[string]any{}
		for name, item := range content {
			element := fieldpath.PathElement{FieldName: &name}
			if inner, ok := fields.Children.Get(element); ok {
				extracted[name] = extractFields(item, inner)
			} else if fields.Members.Has(element) {
				extracted[name] = item
			}
		}
		return extracted
	case []any:
		extracted := []any{}
		for _, item := range content {
			if part, ok := extractListItem(item, fields); ok {
				extracted = append(extracted, part)
			}
		}
		return extracted
	}
	return content
}

// extractListItem returns the parts of a list item that are in the list's field set, and whether the item is in the set at all.
func extractListItem(item any, fields *fieldpath.Set) (any, bool) {
	itemFields, _ := item.(map[string]any)
	// The elements are collected first, because the iterators of these sets do not support stopping early.
	elements := slices.AppendSeq(slices.Collect(fields.Children.All()), fields.Members.All())
	element, ok := slicesx.Find(elements, func(element fieldpath.PathElement) bool { return namesItem(element, item) })
	if !ok {
		return nil, false
	}
	inner, ok := fields.Children.Get(element)
	if !ok {
		return item, true
	}
	part := extractFields(item, inner)
	// A manager may own one field of an item, such as a container's image, without owning the item's key, such as its name.
	if partFields, ok := part.(map[string]any); ok && element.Key != nil {
		for _, key := range *element.Key {
			if value, set := itemFields[key.Name]; set {
				partFields[key.Name] = value
			}
		}
	}
	return part, true
}

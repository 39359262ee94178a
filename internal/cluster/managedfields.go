package cluster

import (
	"bytes"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"sluice.dev/sluice/internal/bundle"
)

const lastApplied = corev1.LastAppliedConfigAnnotation

func retryOnConflict(write func() error) error {
	return retry.RetryOnConflict(retry.DefaultRetry, write)
}

// fieldsOf returns the fields that the chosen managers have, and the entries of the others.
func fieldsOf(live *unstructured.Unstructured, chosen func(metav1.ManagedFieldsEntry) bool) (*fieldpath.Set, []metav1.ManagedFieldsEntry) {
	all := fieldpath.NewSet()
	others := slices.DeleteFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		var fields fieldpath.Set
		if !chosen(entry) || entry.FieldsV1 == nil || fields.FromJSON(bytes.NewReader(entry.FieldsV1.GetRawBytes())) != nil {
			return false
		}
		all = all.Union(&fields)
		return true
	})
	// Whoever has applied a Secret's stringData has really set its data.
	if keys, has := all.Children.Get(fieldpath.PathElement{FieldName: new("stringData")}); has && bundle.RefOf(live).GroupKind() == bundle.Secret {
		for _, key := range slices.Collect(keys.Members.All()) {
			all.Insert(append(fieldpath.MakePathOrDie("data"), key))
		}
	}
	return all, others
}

// handOver gives the fields of the chosen managers to one that applies, but for some annotations of the pod template.
func handOver(live *unstructured.Unstructured, chosen func(metav1.ManagedFieldsEntry) bool, heir string, podAnnotations ...string) error {
	fields, others := fieldsOf(live, func(entry metav1.ManagedFieldsEntry) bool {
		return chosen(entry) || (entry.Manager == heir && entry.Operation == metav1.ManagedFieldsOperationApply && entry.Subresource == "")
	})
	for _, key := range podAnnotations {
		fields = fields.Difference(fieldpath.NewSet(fieldpath.MakePathOrDie("spec", "template", "metadata", "annotations", key)))
	}
	data, err := fields.ToJSON()
	if err != nil {
		return fmt.Errorf("merging field managers: %w", err)
	}
	live.SetManagedFields(append(others, metav1.ManagedFieldsEntry{
		Manager: heir, Operation: metav1.ManagedFieldsOperationApply, APIVersion: live.GetAPIVersion(), Time: new(metav1.Now()),
		FieldsType: "FieldsV1", FieldsV1: metav1.NewFieldsV1(string(data)),
	}))
	return nil
}

// writtenFields returns the part of an object that the chosen managers have set. Where the object does not say, that is all.
func writtenFields(live *unstructured.Unstructured, chosen func(metav1.ManagedFieldsEntry) bool) *unstructured.Unstructured {
	content := runtime.DeepCopyJSON(live.Object)
	if fields, _ := fieldsOf(live, chosen); !fields.Empty() {
		content, _ = project(content, fields).(map[string]any)
	}
	found, form := unstructured.Unstructured{Object: content}, bundle.StandIn(bundle.RefOf(live), live.GroupVersionKind().Version)
	for key, value := range content {
		if key != "metadata" && key != "status" {
			form.Object[key] = value
		}
	}
	annotations := found.GetAnnotations()
	delete(annotations, lastApplied)
	delete(annotations, "deployment.kubernetes.io/revision")
	if len(annotations) > 0 {
		form.SetAnnotations(annotations)
	}
	form.SetLabels(found.GetLabels())
	return form.Unstructured
}

// project returns the members of a set within a value.
func project(whole any, fields *fieldpath.Set) any {
	switch whole := whole.(type) {
	case map[string]any:
		part := map[string]any{}
		for name, item := range whole {
			element := fieldpath.PathElement{FieldName: &name}
			if inner, ok := fields.Children.Get(element); ok {
				part[name] = project(item, inner)
			} else if fields.Members.Has(element) {
				part[name] = item
			}
		}
		return part
	case []any:
		part := []any{}
		for _, item := range whole {
			if inner, ok := fieldsOfItem(item, fields); ok {
				part = append(part, inner)
			}
		}
		return part
	}
	return whole
}

func fieldsOfItem(item any, fields *fieldpath.Set) (part any, owned bool) {
	entries, _ := item.(map[string]any)
	names := func(element fieldpath.PathElement) bool {
		if element.Key == nil {
			return element.Value != nil && value.Equals(*element.Value, value.NewValueInterface(item))
		}
		return !slices.ContainsFunc(*element.Key, func(key value.Field) bool {
			return !value.Equals(key.Value, value.NewValueInterface(entries[key.Name]))
		})
	}
	// The iterators of these sets cannot be left early.
	elements := slices.Concat(slices.Collect(fields.Children.All()), slices.Collect(fields.Members.All()))
	at := slices.IndexFunc(elements, names)
	if at < 0 {
		return nil, false
	}
	inner, hasFields := fields.Children.Get(elements[at])
	if !hasFields {
		return item, true
	}
	part = project(item, inner)
	// A manager may have set one field of an item, and not the key by which it is known.
	if projected, ok := part.(map[string]any); ok && elements[at].Key != nil {
		for _, key := range *elements[at].Key {
			projected[key.Name] = entries[key.Name]
		}
	}
	return part, true
}

package report

import (
	"strconv"
	"strings"

	"github.com/pmezard/go-difflib/difflib"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
)

// Diff returns the change as a unified diff of YAML, with all Secret values masked.
func (c Change) Diff(mask bundle.Mask) string {
	if c.Verb == Unchanged || c.Verb == Keep || c.Verb == Delete {
		return ""
	}
	before, after := withoutBookkeeping(c.Before), withoutBookkeeping(c.After)
	if c.Verb == Replace {
		// The fields that the API server defaulted in the old Job would hide the real difference.
		before = nil
	}
	if c.GroupKind() == bundle.Secret {
		maskSecrets(before, after)
	}
	content := func(object *unstructured.Unstructured) map[string]any {
		if object == nil {
			return nil
		}
		return object.Object
	}
	return diffYAML(content(before), content(after), mask)
}

// diffYAML returns a unified diff of two values, either of which may be nil. It masks their strings in place.
func diffYAML(before, after map[string]any, mask bundle.Mask) string {
	// Neither marshalling nor diffing can fail: the values came from JSON, and the diff is written to memory.
	lines := func(fields map[string]any) []string {
		if fields == nil {
			return nil
		}
		maskStrings(fields, mask)
		text, _ := yaml.Marshal(fields)
		return difflib.SplitLines(strings.TrimSuffix(string(text), "\n"))
	}
	diff, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: lines(before), B: lines(after), Context: 3})
	return diff
}

// withoutBookkeeping returns a deep copy without the server's fields, and without Sluice's own labels and annotations.
func withoutBookkeeping(object *unstructured.Unstructured) *unstructured.Unstructured {
	if object == nil {
		return nil
	}
	shown := (&unstructured.Unstructured{Object: WithoutServerFields(object)}).DeepCopy()
	annotations, labels := shown.GetAnnotations(), shown.GetLabels()
	for _, key := range []string{
		v1alpha1.DigestAnnotation, v1alpha1.OwnerAnnotation, v1alpha1.ReleaseAnnotation, v1alpha1.WorkAnnotation,
		v1alpha1.WithheldTTLAnnotation, workload.KeptDigestsAnnotation, corev1.LastAppliedConfigAnnotation,
	} {
		delete(annotations, key)
	}
	delete(labels, v1alpha1.ApplicationLabel)
	// The setters remove the field for a nil map, but not for an empty one.
	if len(annotations) == 0 {
		annotations = nil
	}
	if len(labels) == 0 {
		labels = nil
	}
	shown.SetAnnotations(annotations)
	shown.SetLabels(labels)
	return shown
}

// maskSecrets masks the values of two versions of a Secret. The diff then shows only which keys exist, and which have changed.
func maskSecrets(before, after *unstructured.Unstructured) {
	var old map[string]string
	if before != nil {
		old = bundle.SecretData(before)
	}
	for _, secret := range []*unstructured.Unstructured{before, after} {
		if secret == nil {
			continue
		}
		data := bundle.SecretData(secret)
		for key, value := range data {
			data[key] = bundle.Masked
			if previous, existed := old[key]; existed && previous != value {
				data[key] += " (changed)"
			}
		}
		delete(secret.Object, "stringData")
		delete(secret.Object, "data")
		if len(data) > 0 {
			_ = unstructured.SetNestedStringMap(secret.Object, data, "data")
		}
	}
}

// maskStrings masks Secret values wherever they occur in an object. This must happen before
// the object is marshalled, because YAML may fold or escape a value so that it is not recognized.
func maskStrings(value any, mask bundle.Mask) any {
	switch typed := value.(type) {
	case string:
		return mask.Redact(typed)
	case int64:
		// A value that was decrypted with SOPS may be a number, such as a PIN.
		if mask.Redact(strconv.FormatInt(typed, 10)) == bundle.Masked {
			return bundle.Masked
		}
	case []any:
		for i, item := range typed {
			typed[i] = maskStrings(item, mask)
		}
	case map[string]any:
		for key, item := range typed {
			typed[key] = maskStrings(item, mask)
		}
	}
	return value
}

// DiffBundles returns the changes from one bundle to another, with all Secret values masked in the diffs.
func DiffBundles(before, after bundle.Bundle) []PlannedChange {
	changes := []PlannedChange{}
	mask := bundle.MaskOf(before, after)
	for _, object := range bundle.Union(before, after).Objects {
		old, existed := before.Get(object.Ref())
		change := Change{Ref: object.Ref(), Verb: Update, Before: old.Unstructured, After: object.Unstructured}
		switch {
		case !existed:
			change.Verb = Create
		case !after.Has(object.Ref()):
			change.Verb = Delete
		case bundle.Sum(withoutBookkeeping(old.Unstructured)) == bundle.Sum(withoutBookkeeping(object.Unstructured)):
			continue
		}
		changes = append(changes, PlannedChange{Change: change, Diff: change.Diff(mask)})
	}
	return changes
}

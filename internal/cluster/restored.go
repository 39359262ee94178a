package cluster

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
)

// An object that is restored from a backup with `kubectl create` loses its managedFields. All its fields then belong to kubectl, so
// server-side apply no longer removes a field that leaves the manifest. Sluice cannot take over all of them, because they include what
// controllers have filled in, such as a PVC's volumeName. So it compares the new manifest with the previous one instead.

// isRestorer selects the manager that has restored an object from a backup. No one else sets Sluice's owner annotation.
func isRestorer(entry metav1.ManagedFieldsEntry) bool {
	if !isForeignManager(entry) {
		return false
	}
	fields := fieldsOf(entry)
	return fields != nil && fields.Has(fieldpath.MakePathOrDie("metadata", "annotations", v1alpha1.OwnerAnnotation))
}

func wasRestored(live liveObject) bool {
	return live != nil && slices.ContainsFunc(managersOf(live), isForeignManager) && slices.ContainsFunc(live.GetManagedFields(), isRestorer)
}

// WasRestored reports whether one of the application's objects was restored from a backup without its managedFields.
func (r *Reader) WasRestored(ctx context.Context, ref bundle.Ref) (bool, error) {
	live, err := r.Get(ctx, ref)
	return wasRestored(live), err
}

// droppedFields returns the restored parts of an object that the previous manifest has, and the wanted one lacks.
// A part such as a probe is dropped as a whole, with the defaults in it. previous may be the zero Object.
func droppedFields(previous, want bundle.Object, live liveObject) []fieldpath.Path {
	if previous.Unstructured == nil || !wasRestored(live) {
		return nil
	}
	before := previous.DeepCopy()
	if kindOf(before) == bundle.Secret {
		_ = unstructured.SetNestedStringMap(before.Object, bundle.SecretData(before), "data")
	}
	// A replica count that leaves the manifest stays as it is.
	unstructured.RemoveNestedField(before.Object, "spec", "replicas")

	var dropped []fieldpath.Path
	restored, _ := managedFields(live, isRestorer)
	restored.Iterate(func(path fieldpath.Path) {
		part := firstMissingPart(path, want.Unstructured)
		// A blank is a placeholder, whose live value comes from a controller.
		if old, had := valueAt(before.Object, part); part != nil && had && !isBlank(old) && !slices.ContainsFunc(dropped, part.Equals) {
			dropped = append(dropped, part.Copy())
		}
	})
	return dropped
}

// firstMissingPart returns the shortest start of a path that an object lacks, or nil if it has the whole path.
func firstMissingPart(path fieldpath.Path, object *unstructured.Unstructured) fieldpath.Path {
	for i := range path {
		if _, set := valueAt(object.Object, path[:i+1]); !set {
			return path[:i+1]
		}
	}
	return nil
}

// withDroppedFieldsReclaimed returns the live object, with the managedFields that make the next apply remove its dropped fields.
func withDroppedFieldsReclaimed(w Write, live liveObject) liveObject {
	dropped := droppedFields(w.Previous, w.Desired, live)
	if len(dropped) == 0 {
		return live
	}
	return withFieldsReclaimed(w, live, isRestorer, dropped...)
}

// removeDroppedFields corrects the result of a dry run, which cannot include the change of managedFields that precedes the real apply.
func removeDroppedFields(result *dryRunResult, baseline *bundle.Bundle, want bundle.Object) {
	if baseline == nil || result.After == nil || !wasRestored(result.Before) {
		return
	}
	previous, _ := baseline.Get(want.Ref())
	result.After = result.After.DeepCopy()
	for _, path := range droppedFields(previous, want, result.Before) {
		withoutValueAt(result.After.Object, path)
	}
}

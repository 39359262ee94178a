package cluster

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/drift"
	"sluice.dev/sluice/internal/slicesx"
)

// Server-side apply restores the fields that a manifest sets, and leaves alone those that others have added. This file has the
// three cases in which that is not enough. In each, Sluice takes over the added fields, so that its next apply removes them.

// withReplacedTemplateReclaimed handles a pod template that someone has overwritten with kubectl. `kubectl rollout undo`,
// for example, also brings back the variables and containers that only the old version had, and the new image must not
// run with those. It returns the live object, with the managedFields that it should have before the apply.
func withReplacedTemplateReclaimed(w Write, live liveObject) liveObject {
	template := podTemplatePath(live)
	if template == nil {
		return live
	}
	// An undo that only adds fields shows in the digest, because kubectl restores the old revision's annotations too.
	digest := fieldpath.MakePathOrDie("metadata", "annotations", v1alpha1.DigestAnnotation)
	var editors []string
	for _, entry := range live.GetManagedFields() {
		if !isKubectl(entry) {
			continue
		}
		overwritten := overwrittenFields(w.Desired.Unstructured, live, isManager(entry.Manager))
		if overwritten.Has(digest) || !within(overwritten, template).Empty() {
			editors = append(editors, entry.Manager)
		}
	}
	isEditor := func(entry metav1.ManagedFieldsEntry) bool { return slices.Contains(editors, entry.Manager) }
	return withFieldsReclaimed(w, live, isEditor, template)
}

// withUntestedFieldsReclaimed handles a handover. The tested ReplicaSet is about to get the Deployment's pod template, so a field
// that someone has added to that template, and that the tested pods lack, would take effect whenever a pod is next replaced.
func withUntestedFieldsReclaimed(live, tested liveObject) liveObject {
	theirs, _ := managedFields(live, isForeignManager)
	return withFieldsMoved(live, isForeignManager, missingFields(within(theirs, podTemplatePath(live)), tested))
}

// missingFields returns those of the fields that an object does not have.
func missingFields(fields *fieldpath.Set, object *unstructured.Unstructured) *fieldpath.Set {
	missing := fieldpath.NewSet()
	fields.Iterate(func(path fieldpath.Path) {
		if _, set := valueAt(object.Object, path); !set {
			missing.Insert(path)
		}
	})
	return missing
}

// AddedToPodTemplate returns the fields that others have added to the pod spec of a live workload, as `sluice status` prints fields.
func (r *Reader) AddedToPodTemplate(ctx context.Context, want bundle.Object) ([]string, error) {
	live, err := r.cache.cached(ctx, want.Ref())
	if err != nil || live == nil {
		return nil, err
	}
	// Whoever has restored the workload from a backup manages all its defaults.
	theirs, _ := managedFields(live, func(entry metav1.ManagedFieldsEntry) bool { return isForeignManager(entry) && !isRestorer(entry) })
	podSpec := append(podTemplatePath(live), fieldpath.PathElement{FieldName: new("spec")})
	var added []string
	missingFields(within(theirs, podSpec), want.Unstructured).Leaves().Iterate(func(path fieldpath.Path) {
		added = append(added, drift.PathText(path))
	})
	return slicesx.Filter(added, func(path string) bool { return !strings.HasSuffix(path, "].name") }), nil
}

// collision is an edit that makes a valid manifest invalid when the two are merged. For example, the ports of a Service
// are merged by number. If someone changes port 80 to 83, applying the manifest again gives two ports with one name.
type collision struct {
	// sections holds the parts of the object from which the edit must be removed, such as spec.ports.
	sections []fieldpath.Path
	// resolved is the object with those parts as the manifest has them.
	resolved liveObject
}

// findCollision returns the collision that made an apply fail, or nil if it failed for another reason. It changes nothing.
func findCollision(ctx context.Context, loc location, manifest, live *unstructured.Unstructured, applyErr error) *collision {
	status, _ := rejectionStatus(applyErr)
	if live == nil || !apierrors.IsInvalid(applyErr) || status.Details == nil || len(status.Details.Causes) == 0 {
		return nil
	}
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value any    `json:"value,omitempty"`
	}
	var patch []operation
	found := &collision{}
	theirs, _ := managedFields(live, isForeignManager)
	for _, cause := range status.Details.Causes {
		name, inSpec := strings.CutPrefix(cause.Field, "spec.")
		// The section of spec.ports[1].name is ports.
		if end := strings.IndexAny(name, ".["); end >= 0 {
			name = name[:end]
		}
		section := fieldpath.MakePathOrDie("spec", name)
		if !inSpec || within(theirs, section).Empty() {
			return nil
		}
		if slices.ContainsFunc(found.sections, section.Equals) {
			continue
		}
		found.sections = append(found.sections, section)
		if value, set := valueAt(manifest.Object, section); set {
			patch = append(patch, operation{"add", "/spec/" + name, value})
		} else {
			patch = append(patch, operation{Op: "remove", Path: "/spec/" + name})
		}
	}
	// If the API server also rejects those sections without the edit, the manifest itself is wrong.
	data, err := json.Marshal(patch)
	if err != nil {
		return nil
	}
	if found.resolved, err = loc.patch(ctx, types.JSONPatchType, data, metav1.DryRunAll); err != nil {
		return nil
	}
	return found
}

// withFieldsReclaimed returns a copy of an object in which patchManager has the fields that the selected managers have
// in some sections. It returns the object itself if there are none. savePatchedFields then gives the fields to Sluice.
//
// The fields in drift.ignore stay with their managers. So do the fields that the apply will overwrite anyway: if the apply
// fails or never follows, their managers are what shows that the object has still drifted.
func withFieldsReclaimed(w Write, live liveObject, from managerFilter, sections ...fieldpath.Path) liveObject {
	theirs, _ := managedFields(live, from)
	reclaimed := within(theirs, sections...).
		Difference(drift.IgnoredFields(theirs, live, w.KeepIgnoredBy)).
		Difference(overwrittenFields(w.Desired.Unstructured, live, from))
	return withFieldsMoved(live, from, reclaimed)
}

// withFieldsMoved returns a copy of an object in which patchManager has some fields in place of the selected managers.
func withFieldsMoved(live liveObject, from managerFilter, reclaimed *fieldpath.Set) liveObject {
	if reclaimed.Empty() {
		return live
	}
	patched, entries := managedFields(live, isManager(patchManager))
	for i, entry := range entries {
		if fields := fieldsOf(entry); from(entry) && fields != nil {
			entries[i].FieldsV1 = encodeFields(fields.Difference(reclaimed))
		}
	}
	edited := live.DeepCopy()
	edited.SetManagedFields(append(entries, metav1.ManagedFieldsEntry{
		Manager: patchManager, Operation: metav1.ManagedFieldsOperationUpdate, APIVersion: live.GetAPIVersion(),
		FieldsType: "FieldsV1", FieldsV1: encodeFields(patched.Union(reclaimed)),
	}))
	return edited
}

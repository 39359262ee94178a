// Package drift finds the differences between an application's live objects and what Sluice has applied. There is no I/O.
//
// It needs no dry run, because of how the API server tracks fields. Sluice manages each field that it applies, whatever a
// default, a normalization or a mutating webhook then makes of the value. It loses the field as soon as someone else changes
// or removes it. So a field has drifted if the manifest sets it, Sluice does not manage it, and its value differs.
package drift

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/health"
	"sluice.dev/sluice/internal/objectlist"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload"
)

// Find returns the drift of the objects, which is never nil, and the objects whose drift cannot be told.
// mask hides the values of Secrets in the names of fields.
func Find(objects []health.Object, mask bundle.Mask) (drift []report.Drift, notChecked []report.NotChecked) {
	drift = []report.Drift{}
	for _, o := range slices.SortedFunc(slices.Values(objects), func(a, b health.Object) int { return a.Compare(b.Ref) }) {
		found, whyNotChecked := driftOf(o, mask)
		drift = append(drift, found...)
		if whyNotChecked != "" {
			notChecked = append(notChecked, report.NotChecked{Ref: o.Ref, Message: whyNotChecked})
		}
	}
	return drift, notChecked
}

// driftOf returns the drift of one object. If the object may have drift that cannot be seen, it also says why.
func driftOf(o health.Object, mask bundle.Mask) (drift []report.Drift, whyNotChecked string) {
	switch {
	case o.Presence != objectlist.Required:
		return nil, ""
	case o.GroupKind() == bundle.Job:
		return nil, "" // A Job runs once, and may then be deleted.
	case o.Forbidden:
		return nil, "you lack permission to read it"
	case o.Unavailable:
		return nil, "it could not be read"
	case o.Live == nil && o.Changing:
		return nil, ""
	case o.Live == nil:
		return []report.Drift{{Ref: o.Ref, Missing: true}}, ""
	case isBorrowed(o.Live):
		return nil, ""
	}
	live := bundle.Object{Unstructured: o.Live}
	if slices.ContainsFunc(o.Manifests, func(manifest json.RawMessage) bool { return manifest == nil }) {
		return byManager(o.Ref, imageChanges(live), mask), "its stored manifest cannot be read"
	}
	changes, certain := closestMatch(o)
	// Only the cluster has the old template of a staged DaemonSet, so there is no manifest to compare it with.
	if len(changes) == 0 && workload.HoldsOldTemplate(live) {
		changes = imageChanges(live)
	}
	if !certain {
		whyNotChecked = "its managedFields have been reset, and its stored manifest cannot be read"
	}
	return byManager(o.Ref, changes, mask), whyNotChecked
}

// isBorrowed reports whether an application only uses an object that was there before it.
func isBorrowed(live *unstructured.Unstructured) bool {
	kind := bundle.RefOf(live).GroupKind()
	return (kind == bundle.Namespace || kind == bundle.CRD) && (live.GetAnnotations()[v1alpha1.OwnerAnnotation] == "" || isShared(live))
}

func isShared(live *unstructured.Unstructured) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(live.GetAnnotations())), func(key string) bool {
		return strings.HasPrefix(key, v1alpha1.CoOwnerPrefix)
	})
}

// closestMatch compares an object with each manifest that it may have, and returns the fewest changes.
func closestMatch(o health.Object) (fewest []change, certain bool) {
	certain = true
	live := managersOf(o.Live)
	for i, encoded := range o.Manifests {
		var manifest map[string]any
		if utiljson.Unmarshal(encoded, &manifest) != nil {
			return nil, false
		}
		owners := live
		if isOtherRevision(o, manifest) {
			owners = live.withoutSluice()
		}
		removeExempt(manifest, o)
		c := comparison{tracked: live.sluice != nil}
		c.compareMaps("", manifest, o.Live.Object, owners)
		if i == 0 || len(c.changes) < len(fewest) {
			fewest, certain = c.changes, !c.uncertain
		}
	}
	return fewest, certain
}

// isOtherRevision reports whether an object that no release is writing has the digest of another manifest. That happens if it is
// restored from an older backup along with its managedFields, which then say that Sluice has applied the old values.
func isOtherRevision(o health.Object, manifest map[string]any) bool {
	wanted, _, _ := unstructured.NestedString(manifest, "metadata", "annotations", v1alpha1.DigestAnnotation)
	live := o.Live.GetAnnotations()[v1alpha1.DigestAnnotation]
	return o.WrittenBy == "" && wanted != "" && live != "" && live != wanted && !isShared(o.Live)
}

// bookkeeping lists the annotations whose changes mean nothing for the object itself.
var bookkeeping = []string{
	v1alpha1.DigestAnnotation, v1alpha1.AutoscalerAnnotation, corev1.LastAppliedConfigAnnotation, "deployment.kubernetes.io/revision",
}

// removeExempt removes the fields that someone else may rightly change, even if a manifest sets them.
func removeExempt(manifest map[string]any, o health.Object) {
	remove := func(path ...string) { unstructured.RemoveNestedField(manifest, path...) }
	for _, key := range bookkeeping {
		remove("metadata", "annotations", key)
	}
	remove("spec", "template", "metadata", "annotations", "kubectl.kubernetes.io/restartedAt")
	if isShared(o.Live) {
		remove("metadata", "labels", v1alpha1.ApplicationLabel)
		remove("metadata", "annotations", v1alpha1.OwnerAnnotation)
	}
	if len(o.HPAs) > 0 || o.Live.GetAnnotations()[v1alpha1.AutoscalerAnnotation] != "" {
		remove("spec", "replicas")
	}
	if _, aggregated := manifest["aggregationRule"]; aggregated {
		remove("rules")
	}
}

func byManager(ref bundle.Ref, changes []change, mask bundle.Mask) []report.Drift {
	fields := map[string][]string{}
	for _, c := range changes {
		fields[c.manager] = append(fields[c.manager], mask.Redact(c.path))
	}
	return slicesx.Map(slices.Sorted(maps.Keys(fields)), func(manager string) report.Drift {
		return report.Drift{Ref: ref, Fields: fields[manager], Manager: manager}
	})
}

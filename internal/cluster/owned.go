package cluster

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload"
)

// OwnsWorkloadsLike reports whether the application owns any workload, under any name, that has the kind and the namespace
// of one of the given workloads. It uses the watches that applying those needs anyway.
func (r *Reader) OwnsWorkloadsLike(ctx context.Context, objects []bundle.Object) (bool, error) {
	locations, err := r.cache.locate(ctx, slicesx.Filter(objects, workload.LongRunning)...)
	return slices.ContainsFunc(locations, func(loc location) bool {
		if loc.watch == nil {
			return false
		}
		// The Validator reports a missing permission.
		all, _ := loc.watch.List()
		return slices.ContainsFunc(all, func(live liveObject) bool { return r.owner.owns(live) && live.GetDeletionTimestamp() == nil })
	}), err
}

// OwnedManifests returns the manifests of those objects that exist and that the application has applied, oldest first.
// The manifests lack the label and the annotations that Sluice adds to every object. Those of objects that are being deleted
// have the deletionTimestamp.
func (r *Reader) OwnedManifests(ctx context.Context, objects []bundle.Object) ([]bundle.Object, error) {
	found, err := r.FindExisting(ctx, objects, func(owned bool) bool { return owned })
	if err != nil {
		return nil, err
	}
	var manifests []bundle.Object
	createdAt := map[bundle.Ref]metav1.Time{}
	for _, existing := range slicesx.Filter(found, func(existing ExistingObject) bool { return existing.Owned }) {
		manifest := existing.Manifest
		live, err := r.cache.cached(ctx, manifest.Ref())
		if err != nil {
			return nil, err
		}
		// A controller may copy the label and the annotations to the objects that it creates.
		if live == nil || metav1.GetControllerOf(live) != nil {
			continue
		}
		removeAnnotations(manifest.Unstructured,
			v1alpha1.OwnerAnnotation, v1alpha1.DigestAnnotation, v1alpha1.AutoscalerAnnotation, r.owner.coOwnerAnnotation)
		unstructured.RemoveNestedField(manifest.Object, "metadata", "labels", v1alpha1.ApplicationLabel)
		if len(manifest.GetLabels()) == 0 {
			manifest.SetLabels(nil)
		}
		if len(manifest.GetAnnotations()) == 0 {
			manifest.SetAnnotations(nil)
		}
		addPatchedReplicas(manifest, live)
		manifest.SetDeletionTimestamp(live.GetDeletionTimestamp())
		createdAt[manifest.Ref()] = live.GetCreationTimestamp()
		manifests = append(manifests, manifest)
	}
	slices.SortStableFunc(manifests, func(a, b bundle.Object) int { return createdAt[a.Ref()].Compare(createdAt[b.Ref()].Time) })
	return manifests, nil
}

// addPatchedReplicas adds the replica count that a traffic step has set with a patch, which takes it out of the applied fields.
func addPatchedReplicas(manifest bundle.Object, live liveObject) {
	patched := extractManifest(live, isManager(patchManager))
	replicas, found, _ := unstructured.NestedInt64(patched.Object, "spec", "replicas")
	if found && annotation(live, v1alpha1.StoppedAnnotation) == "" {
		_ = unstructured.SetNestedField(manifest.Object, replicas, "spec", "replicas") // a workload has a spec
	}
}

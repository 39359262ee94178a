package spec

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
)

const (
	argoSyncOptions = "argocd.argoproj.io/sync-options"
	// Flux accepts this key as a label or as an annotation.
	fluxPrune = "kustomize.toolkit.fluxcd.io/prune"
)

// keepAnnotations are the annotations with which users of Sluice, Helm, Argo CD and Flux protect an object from deletion.
// Argo CD's "confirm" asks a person first. Sluice cannot ask, so it keeps the object.
var keepAnnotations = []struct{ key, value string }{
	{v1alpha1.PruneAnnotation, "false"},
	{"helm.sh/resource-policy", "keep"},
	{argoSyncOptions, "Prune=false"},
	{argoSyncOptions, "Delete=false"},
	{argoSyncOptions, "Prune=confirm"},
	{argoSyncOptions, "Delete=confirm"},
	{fluxPrune, "disabled"},
}

// dataKinds are the kinds whose deletion can destroy data.
var dataKinds = []schema.GroupKind{
	bundle.PVC, bundle.PersistentVolume, bundle.Namespace, bundle.CRD,
	{Group: "snapshot.storage.k8s.io", Kind: "VolumeSnapshot"},
	{Group: "snapshot.storage.k8s.io", Kind: "VolumeSnapshotContent"},
}

// KeepReason returns why an object that has left the application must stay in the cluster, or "" if it may be deleted.
// Prune, rollback and `sluice delete` all follow it.
func KeepReason(live bundle.Object) string {
	// A hook's Job must be deleted before the next run of that hook, which may have the same name.
	if live.Annotation(v1alpha1.HookAnnotation) != "" {
		return ""
	}
	for _, keep := range keepAnnotations {
		if live.AnnotationContains(keep.key, keep.value) {
			return "it is annotated " + keep.key + `: "` + keep.value + `"`
		}
	}
	if live.GetLabels()[fluxPrune] == "disabled" {
		return "it is labelled " + fluxPrune + ": disabled"
	}
	if slices.Contains(dataKinds, live.Ref().GroupKind()) && live.Annotation(v1alpha1.PruneAnnotation) != "true" {
		return "it may hold data, and is not annotated " + v1alpha1.PruneAnnotation + `: "true"`
	}
	return ""
}

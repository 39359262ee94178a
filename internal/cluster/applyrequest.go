package cluster

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/workload/field"
)

// objectToApply adjusts a manifest for applying it over live, which is nil if the object does not exist.
// It preserves the annotation that says which release started a Job, and a replica count that Sluice must not change.
func (c *objectCache) objectToApply(ctx context.Context, want bundle.Object, live liveObject) *unstructured.Unstructured {
	object := want.DeepCopy()
	dropPlaceholders(object)
	if live == nil {
		return object
	}
	dropFilledBlanks(object, live)
	if release := annotation(live, v1alpha1.ReleaseAnnotation); release != "" {
		setAnnotation(object, v1alpha1.ReleaseAnnotation, release)
	}
	replicas, hasReplicas := replicasOf(live)
	if !hasReplicas || !c.keepsLiveReplicas(ctx, want, replicas) {
		return object
	}
	// If Sluice owns the field, omitting it would reset it. If Sluice does not, sending it would take it from its owner.
	unstructured.RemoveNestedField(object.Object, "spec", "replicas")
	owned, _ := managedFields(live, isManager(kube.FieldManager))
	if owned.Has(fieldpath.MakePathOrDie("spec", "replicas")) {
		_ = unstructured.SetNestedField(object.Object, replicas, "spec", "replicas")
	}
	return object
}

// keepsLiveReplicas reports whether the live replica count must stay: an HPA controls it, or a workload's manifest does not set it.
func (c *objectCache) keepsLiveReplicas(ctx context.Context, want bundle.Object, liveReplicas int64) bool {
	if wanted, set := specReplicas(want.Unstructured); set {
		return wanted != liveReplicas && c.isAutoscaled(ctx, want)
	}
	return ownsPods(want.Ref().GroupKind()) || c.isAutoscaled(ctx, want)
}

// isAutoscaled reports whether an HPA targets the object. The HPA need not be in the bundle: KEDA, for example, creates its own.
func (c *objectCache) isAutoscaled(ctx context.Context, want bundle.Object) bool {
	ref := want.Ref()
	if ref.Namespace == "" {
		return false
	}
	// If HPAs cannot be read, only those in the bundle are considered.
	watch, _ := c.loadNamespace(ctx, hpaResource, ref.Namespace)
	hpas, _ := watch.List()
	return want.Annotation(v1alpha1.AutoscalerAnnotation) != "" || slices.ContainsFunc(hpas, func(hpa liveObject) bool {
		// The annotation covers the HPAs in the bundle. Any other HPA that the application
		// owns is about to be pruned, which returns control of the count to the manifest.
		return !c.owner.owns(hpa) && bundle.ScaleTarget(bundle.Object{Unstructured: hpa}) == ref
	})
}

// strategyFields holds, for each kind, the field under spec in which the API server defaults a rollingUpdate block.
var strategyFields = map[schema.GroupKind]string{
	bundle.Deployment:  "strategy",
	bundle.StatefulSet: "updateStrategy",
	bundle.DaemonSet:   "updateStrategy",
}

// blockedStrategy detects a change of update strategy that server-side apply cannot make: the new type forbids
// rollingUpdate, but the API server has defaulted that block, so no field manager owns it and no apply removes it.
// It returns the name of the strategy field and the new type.
func blockedStrategy(want bundle.Object, live liveObject) (name, strategyType string, blocked bool) {
	name, ok := strategyFields[want.Ref().GroupKind()]
	if !ok {
		return "", "", false
	}
	strategyType = field.Get[string](want.Object, "spec."+name+".type")
	_, inManifest, _ := unstructured.NestedFieldNoCopy(want.Object, "spec", name, "rollingUpdate")
	_, inCluster, _ := unstructured.NestedFieldNoCopy(live.Object, "spec", name, "rollingUpdate")
	return name, strategyType, (strategyType == "Recreate" || strategyType == "OnDelete") && inCluster && !inManifest
}

// patchBeforeApply makes the changes that server-side apply cannot make, and returns the updated object.
func patchBeforeApply(ctx context.Context, loc location, w Write, live liveObject) (_ liveObject, err error) {
	if name, strategyType, blocked := blockedStrategy(w.Desired, live); blocked {
		// The digest is removed too: if the apply never follows, the object matches neither the old manifest nor the new one.
		patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:null}},"spec":{%q:{"type":%q,"rollingUpdate":null}}}`,
			live.GetUID(), v1alpha1.DigestAnnotation, name, strategyType)
		live, err = loc.patch(ctx, types.MergePatchType, patch)
		if logWrite(ctx, "patch", loc.ref, err) != nil {
			return nil, err
		}
	}
	return savePatchedFields(ctx, loc, withReplacedTemplateReclaimed(w, withDroppedFieldsReclaimed(w, live)))
}

// savePatchedFields passes the fields of patchManager to the field manager that applies, and returns the updated object.
// They may have been patched just now or before a crash. No later apply could remove them otherwise.
func savePatchedFields(ctx context.Context, loc location, live liveObject) (liveObject, error) {
	patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, sets.New(patchManager), kube.FieldManager)
	if err != nil || patch == nil {
		return live, err
	}
	live, err = loc.patch(ctx, types.JSONPatchType, patch)
	return live, logWrite(ctx, "patch", loc.ref, err)
}

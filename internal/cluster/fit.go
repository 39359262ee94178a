package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	autoscalingv2 "k8s.io/api/autoscaling/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
)

// patchManager owns, for a moment, the fields that server-side apply cannot set.
const patchManager = "sluice-patch"

// strategyFields name the field under spec in which the server defaults a rollingUpdate.
var strategyFields = map[schema.GroupKind]string{
	bundle.Deployment: "strategy", bundle.StatefulSet: "updateStrategy", bundle.DaemonSet: "updateStrategy",
}

// fit returns the object to apply over live, which may be nil. A replica count
// that is an autoscaler's, or that the manifest no longer sets, stays as it is,
// and so does the mark of the release that started a Job.
func (c *Cluster) fit(ctx context.Context, want bundle.Object, live *unstructured.Unstructured) *unstructured.Unstructured {
	object := want.DeepCopy()
	dropPlaceholders(object)
	if live == nil {
		return object
	}
	if starter := annotation(live, v1alpha1.ReleaseAnnotation); starter != "" {
		_ = unstructured.SetNestedField(object.Object, starter, "metadata", "annotations", v1alpha1.ReleaseAnnotation)
	}
	count, counted := replicasOf(live)
	wanted, set, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
	var keep bool
	switch {
	case !counted:
	case set:
		keep = wanted != count && c.autoscaled(ctx, want)
	default:
		keep = ownsPods(want.Ref().GroupKind()) || c.autoscaled(ctx, want)
	}
	if !keep {
		return object
	}
	// Dropping a field that only we own would reset it; sending one that we do not own would take it.
	unstructured.RemoveNestedField(object.Object, "spec", "replicas")
	if ownsReplicas(live) {
		_ = unstructured.SetNestedField(object.Object, count, "spec", "replicas")
	}
	return object
}

// autoscaled asks the cluster too: the autoscaler may be somebody else's, such as KEDA's.
func (c *Cluster) autoscaled(ctx context.Context, want bundle.Object) bool {
	ref := want.Ref()
	if ref.Namespace == "" {
		return false
	}
	watch := watchOn(c, c.objects, kube.Query{
		Resource: autoscalingv2.SchemeGroupVersion.WithResource("horizontalpodautoscalers"), Namespace: ref.Namespace,
	}, kube.Raw)
	// Where they cannot be read, the bundle's own are all that is known.
	_ = watch.Load(ctx)
	live, _ := watch.List()
	// One that is leaving the application hands the count back to the manifest.
	foreign := slices.DeleteFunc(live, c.owns)
	return want.Annotation(v1alpha1.AutoscalerAnnotation) != "" || slices.ContainsFunc(foreign, func(autoscaler *unstructured.Unstructured) bool {
		return bundle.ScaleTarget(bundle.Object{Unstructured: autoscaler}) == ref
	})
}

func ownsReplicas(live *unstructured.Unstructured) bool {
	return slices.ContainsFunc(live.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		var fields struct {
			Spec struct {
				Replicas *struct{} `json:"f:replicas"`
			} `json:"f:spec"`
		}
		return entry.Manager == kube.FieldManager && entry.FieldsV1 != nil &&
			json.Unmarshal(entry.FieldsV1.GetRawBytes(), &fields) == nil && fields.Spec.Replicas != nil
	})
}

// blockedStrategy returns the field and type of an update strategy that apply
// cannot reach: the server defaulted a rollingUpdate, which nobody owns and the new type forbids.
func blockedStrategy(want bundle.Object, live *unstructured.Unstructured) (field, strategy string, blocked bool) {
	field, ok := strategyFields[want.Ref().GroupKind()]
	if !ok || live == nil {
		return "", "", false
	}
	strategy, _, _ = unstructured.NestedString(want.Object, "spec", field, "type")
	_, wanted, _ := unstructured.NestedFieldNoCopy(want.Object, "spec", field, "rollingUpdate")
	_, there, _ := unstructured.NestedFieldNoCopy(live.Object, "spec", field, "rollingUpdate")
	return field, strategy, (strategy == "Recreate" || strategy == "OnDelete") && there && !wanted
}

// clearWay patches what would make the apply fail, and returns the object as it then is.
func (c *Cluster) clearWay(ctx context.Context, p place, want bundle.Object, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if live == nil {
		return nil, nil
	}
	options := metav1.PatchOptions{FieldManager: patchManager}
	if field, strategy, blocked := blockedStrategy(want, live); blocked {
		// The digest goes too: should the apply never come, the object is in neither form.
		patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:null}},"spec":{%q:{"type":%q,"rollingUpdate":null}}}`,
			live.GetUID(), v1alpha1.DigestAnnotation, field, strategy)
		var err error
		if live, err = c.client(p).Patch(ctx, p.ref.Name, types.MergePatchType, patch, options); err != nil {
			return nil, err
		}
	}
	// What a patch set, now or before a crash, must become apply's: else no later apply could remove it.
	patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, sets.New(patchManager), kube.FieldManager)
	if err != nil || patch == nil {
		return live, err
	}
	return c.client(p).Patch(ctx, p.ref.Name, types.JSONPatchType, patch, options)
}

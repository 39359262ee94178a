package cluster

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload/field"
)

// liveObject is an object as the API server returned it. Those from a cache are shared, and must not be modified.
type liveObject = *unstructured.Unstructured

func annotation(object *unstructured.Unstructured, key string) string {
	return bundle.Object{Unstructured: object}.Annotation(key)
}

func setAnnotation(object *unstructured.Unstructured, key, value string) {
	_ = unstructured.SetNestedField(object.Object, value, "metadata", "annotations", key)
}

func removeAnnotations(object *unstructured.Unstructured, keys ...string) {
	for _, key := range keys {
		unstructured.RemoveNestedField(object.Object, "metadata", "annotations", key)
	}
}

func hasApplicationLabel(live liveObject) bool {
	return live.GetLabels()[v1alpha1.ApplicationLabel] != ""
}

func kindOf(object *unstructured.Unstructured) schema.GroupKind {
	return bundle.RefOf(object).GroupKind()
}

// hasObservedGeneration reports whether the object's controller has seen its latest spec.
func hasObservedGeneration(live liveObject) bool {
	return field.Get[int64](live.Object, "status.observedGeneration") >= live.GetGeneration()
}

// hasSameContent compares two objects, except for their status and the metadata that the API server maintains.
func hasSameContent(a, b liveObject) bool {
	return equality.Semantic.DeepEqual(report.WithoutServerFields(a), report.WithoutServerFields(b))
}

func copyField(from, to *unstructured.Unstructured, path ...string) {
	value, _, _ := unstructured.NestedFieldNoCopy(from.Object, path...)
	_ = unstructured.SetNestedField(to.Object, value, path...)
}

// containsAll reports whether actual has all the wanted labels or annotations.
func containsAll(actual, wanted map[string]string) bool {
	for key, value := range wanted {
		if actual[key] != value {
			return false
		}
	}
	return true
}

func hasPodCondition(pod *corev1.Pod, condition corev1.PodConditionType) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == condition && c.Status == corev1.ConditionTrue
	})
}

// standIns returns a stand-in for each reference: an object that has only a kind, a namespace and a name.
func standIns(refs ...bundle.Ref) []bundle.Object {
	return slicesx.Map(refs, func(ref bundle.Ref) bundle.Object { return bundle.Stub(ref, "") })
}

func countAt(object liveObject, path string) int32 {
	return int32(field.Get[int64](object.Object, path))
}

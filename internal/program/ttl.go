package program

import (
	"fmt"
	"strconv"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
)

// A Job starts without its ttlSecondsAfterFinished, and the prune adds it. If the release never gets that far and its records are lost,
// the live Job becomes part of the baseline. So an annotation on the Job records the TTL that it must still get.

// noteWithheldTTL annotates a Job that is applied without the TTL that it was written with. The digest does not cover the annotation.
func noteWithheldTTL(applied, written bundle.Object) {
	ttl, found, _ := unstructured.NestedFieldNoCopy(written.Object, "spec", "ttlSecondsAfterFinished")
	if found && applied.Ref().GroupKind() == bundle.Job && !hasTTL(applied) {
		setField(applied, fmt.Sprint(ttl), "metadata", "annotations", v1alpha1.WithheldTTLAnnotation)
	}
}

// WithWithheldTTL returns the manifest of a live object as it was written, if it is a Job that has yet to get its TTL.
func WithWithheldTTL(live bundle.Object) bundle.Object {
	ttl, err := strconv.ParseInt(live.Annotation(v1alpha1.WithheldTTLAnnotation), 10, 32)
	if err != nil || live.Ref().GroupKind() != bundle.Job {
		return live
	}
	live.Unstructured = live.DeepCopy()
	unstructured.RemoveNestedField(live.Object, "metadata", "annotations", v1alpha1.WithheldTTLAnnotation)
	_ = unstructured.SetNestedField(live.Object, ttl, "spec", "ttlSecondsAfterFinished") // a live Job has a spec
	return live
}

package bundle

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
)

const (
	// PodHashLabel tells the pods of one revision of a Deployment from all others.
	PodHashLabel = "pod-template-hash"
	// LivePodHash and a Deployment's name stand for that label's value on its ready pods. It is filled in when the object is applied.
	LivePodHash = "pods-of."
)

// Content covers only what pods can see of a ConfigMap or Secret, so that a new label restarts nothing.
func Content(object Object) v1alpha1.Digest {
	if object.Ref().GroupKind() == Secret {
		return Sum(SecretData(object.Unstructured))
	}
	text, _, _ := unstructured.NestedNullCoercingStringMap(object.Object, "data")
	binary, _, _ := unstructured.NestedNullCoercingStringMap(object.Object, "binaryData")
	return Sum([]map[string]string{text, binary})
}

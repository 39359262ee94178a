package bundle

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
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

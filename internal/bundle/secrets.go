package bundle

import (
	"cmp"
	"encoding/base64"
	"index/suffixarray"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Masked is the text that replaces a Secret's value.
const Masked = "***"

// minMaskedLength is the length of the shortest value that is masked. Shorter values, such as "1" or "on", occur by chance in any text.
const minMaskedLength = 4

// trivialValues are settings that Secrets often hold beside the real secrets. Masking one would hide that word in every manifest and log.
var trivialValues = []string{
	"true", "false", "null", "none", "enabled", "disabled", "debug", "info", "warn", "warning", "error", "http", "https",
}

// SecretData returns a Secret's data in base64. As in the API server, stringData overrides the same keys in data.
func SecretData(secret *unstructured.Unstructured) map[string]string {
	data := map[string]string{}
	encoded, _, _ := unstructured.NestedNullCoercingStringMap(secret.Object, "data")
	maps.Copy(data, encoded)
	plain, _, _ := unstructured.NestedNullCoercingStringMap(secret.Object, "stringData")
	for key, value := range plain {
		data[key] = base64.StdEncoding.EncodeToString([]byte(value))
	}
	return data
}

// SecretBytes returns a Secret's data, decoded.
func SecretBytes(secret *unstructured.Unstructured) map[string][]byte {
	data := map[string][]byte{}
	for key, encoded := range SecretData(secret) {
		data[key], _ = base64.StdEncoding.DecodeString(encoded) // Sluice or the API server has already validated the encoding.
	}
	return data
}

// Mask redacts the values of Secrets from text that Sluice did not write, such as a container's log, an API server's
// error or an operator's status message. The zero value redacts nothing.
//
// For example, if a Secret holds the password hunter2, Redact turns "cannot connect with hunter2" into "cannot connect with ***".
type Mask struct {
	// values is sorted longest first.
	values []string
}

// NewMask returns a mask for the Secrets among the objects.
//
// A value that also occurs in an object's namespace or name, or in a Secret's key, is not masked. A user name such as
// "postgres" often does. Such a value is already public, and masking it would garble every message about that object.
// Neither is a trivial value, such as "true".
func NewMask(objects []Object) Mask {
	var names strings.Builder
	for _, object := range objects {
		names.WriteString(object.GetNamespace() + "/" + object.GetName() + "\n")
	}
	var values []string
	for _, object := range objects {
		if object.Ref().GroupKind() != Secret {
			continue
		}
		for key, encoded := range SecretData(object.Unstructured) {
			names.WriteString(key + "\n")
			values = append(values, textForms(encoded)...)
		}
	}
	if len(values) == 0 {
		return Mask{}
	}
	index := suffixarray.New([]byte(names.String()))
	isPublic := func(value string) bool {
		return len(index.Lookup([]byte(value), 1)) > 0 || slices.Contains(trivialValues, strings.ToLower(value))
	}
	return MaskOfValues(slices.DeleteFunc(values, isPublic))
}

// MaskOfValues returns a mask for the given values. It modifies the slice.
func MaskOfValues(values []string) Mask {
	values = slices.DeleteFunc(values, func(value string) bool { return len(value) < minMaskedLength })
	// Replace longer values first. Otherwise masking a value that is part of a longer one would leave the rest of that one visible.
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	return Mask{values: slices.Compact(values)}
}

// WithValues returns a mask that also redacts the given values.
func (m Mask) WithValues(values ...string) Mask { return MaskOfValues(slices.Concat(m.values, values)) }

// With returns a mask that also redacts the values of another.
func (m Mask) With(other Mask) Mask { return m.WithValues(other.values...) }

// Redact returns the text with each secret value replaced by Masked.
func (m Mask) Redact(text string) string {
	for _, value := range m.values {
		text = redactFolded(strings.ReplaceAll(text, value, Masked), value)
	}
	return text
}

// MaskOf returns a mask for the bundles' Secrets, including those that are Helm hooks, for their generated Template parameters, and
// for the values that were decrypted with SOPS.
func MaskOf(bundles ...Bundle) Mask {
	var objects []Object
	for _, b := range bundles {
		// Wrap the other values in a Secret, so that the same rules apply to them.
		values := map[string]string{}
		maps.Copy(values, b.Generated)
		for i, value := range b.Secrets {
			values["#"+strconv.Itoa(i)] = value
		}
		generated := Stub(Ref{Kind: Secret.Kind}, "v1")
		_ = unstructured.SetNestedStringMap(generated.Object, values, "stringData") // Setting a top-level field cannot fail.
		objects = append(slices.Concat(objects, b.Objects, b.Hooks), generated)
	}
	return NewMask(objects)
}

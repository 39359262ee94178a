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

// Masked stands where a Secret's value would.
const Masked = "***"

// Values shorter than this, such as "1" or "on", occur by chance in any text.
const shortestSecret = 4

// SecretData returns a Secret's data in base64, with stringData folded in as the API server does it.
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
		data[key], _ = base64.StdEncoding.DecodeString(encoded) // it has been checked, here or by the API server
	}
	return data
}

// Mask hides the values of Secrets in text that others wrote: a container's
// log, an API server's error, an operator's message.
type Mask struct {
	values []string
}

// NewMask returns a mask for the Secrets among the objects. A value that is
// part of an object's name or of a Secret's key, as a user name often is, is
// no secret, and hiding it would garble every message about that object.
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
			values = append(values, spellings(encoded)...)
		}
	}
	if len(values) == 0 {
		return Mask{}
	}
	index := suffixarray.New([]byte(names.String()))
	return MaskOfTexts(slices.DeleteFunc(values, func(value string) bool { return len(index.Lookup([]byte(value), 1)) > 0 }))
}

// MaskOfTexts returns a mask for the given values. It reorders them.
func MaskOfTexts(values []string) Mask {
	values = slices.DeleteFunc(values, func(value string) bool { return len(value) < shortestSecret })
	// Longest first, so that a value is not cut up by another that it contains.
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a, b)) })
	return Mask{values: slices.Compact(values)}
}

// spellings returns the forms in which a value may show. Its lines count on
// their own, since the tail of a log may hold only some of them.
func spellings(encoded string) []string {
	plain, _ := base64.StdEncoding.DecodeString(encoded)
	quoted := strconv.Quote(string(plain))
	forms := []string{encoded, quoted[1 : len(quoted)-1]}
	for line := range strings.Lines(string(plain)) {
		forms = append(forms, strings.TrimSpace(line))
	}
	return forms
}

// And returns a mask that hides more values.
func (m Mask) And(values ...string) Mask { return MaskOfTexts(slices.Concat(m.values, values)) }

// Hide returns the text with each value replaced.
func (m Mask) Hide(text string) string {
	for _, value := range m.values {
		text = strings.ReplaceAll(text, value, Masked)
	}
	return text
}

// MaskOf returns the mask for all that is secret in the bundles.
func MaskOf(bundles ...Bundle) Mask {
	var objects []Object
	for _, b := range bundles {
		generated, data := StandIn(Ref{Kind: Secret.Kind}, "v1"), map[string]string{}
		for name, value := range b.Generated {
			data[name] = base64.StdEncoding.EncodeToString([]byte(value))
		}
		_ = unstructured.SetNestedStringMap(generated.Object, data, "data") // its parents are maps
		objects = append(slices.Concat(objects, b.Objects, b.Hooks), generated)
	}
	return NewMask(objects)
}

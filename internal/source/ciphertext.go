package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
)

// SOPS replaces each value with text such as ENC[AES256_GCM,data:…,iv:…,tag:…,type:str].
const ciphertextPrefix = "ENC[AES256_GCM,data:"

func isCiphertext(value string) bool {
	return strings.HasPrefix(value, ciphertextPrefix) && strings.HasSuffix(value, "]")
}

// isDecryptedInCluster reports whether objects of a kind are meant to be applied encrypted, as those of the SOPS operators are.
func isDecryptedInCluster(kind string) bool { return strings.HasSuffix(kind, "SopsSecret") }

// CheckNotEncrypted reports an object that has a value which SOPS has encrypted. A whole encrypted file as one value is fine,
// because the application's pods may decrypt it.
func CheckNotEncrypted(object bundle.Object) problem.List {
	if isDecryptedInCluster(object.GetKind()) {
		return nil
	}
	path, found := FindCiphertext(object.Object)
	if !found && object.Ref().GroupKind() == bundle.Secret {
		data := bundle.SecretBytes(object.Unstructured)
		for _, key := range slices.Sorted(maps.Keys(data)) {
			if isCiphertext(string(data[key])) {
				path, found = "data."+key, true
				break
			}
		}
	}
	if !found {
		return nil
	}
	return problem.List{object.Problem(path, printable(path)+" is still encrypted with SOPS", StillEncryptedFix)}
}

// StillEncryptedFix is the fix for an encrypted value in a place where it cannot be decrypted.
const StillEncryptedFix = "Only the sluice command decrypts, and only whole manifests, patches and values files that have " +
	"their sops section. Put the value in such a file, or keep it in a Secret and use valuesFrom."

// FindCiphertext returns the path of the first value inside a JSON value that SOPS has encrypted.
func FindCiphertext(value any) (path string, found bool) {
	switch value := value.(type) {
	case string:
		return "", isCiphertext(value)
	case []any:
		for i, item := range value {
			if rest, found := FindCiphertext(item); found {
				return joinPath(fmt.Sprintf("[%d]", i), rest), true
			}
		}
	case map[string]any:
		// If there are several, return the first in alphabetical order, so that the message is always the same.
		for key, item := range value {
			rest, has := FindCiphertext(item)
			if inner := strings.Replace(joinPath(key, rest), ".[", "[", 1); has && (!found || inner < path) {
				path, found = inner, true
			}
		}
	}
	return path, found
}

// decryptedValues compares a file with its plain text, and returns the values that were encrypted.
func decryptedValues(encrypted, plain string) []string {
	var values []string
	plainDocuments := slices.Collect(splitDocuments("", plain))
	for i, doc := range slices.Collect(splitDocuments("", encrypted)) {
		before, diag := doc.parse()
		if diag != nil || i >= len(plainDocuments) {
			continue
		}
		after, diag := plainDocuments[i].parse()
		if diag != nil {
			continue
		}
		values = appendDecrypted(values, before, after)
		// By default SOPS encrypts every value of a manifest. The apiVersion, kind and type are not secret, and messages need them.
		if hasTypeMeta(after) {
			public := []string{scalarAt(after, "apiVersion"), scalarAt(after, "kind"), scalarAt(after, "type")}
			values = slices.DeleteFunc(values, func(value string) bool { return slices.Contains(public, value) })
		}
	}
	return values
}

func appendDecrypted(values []string, encrypted, plain *yaml.Node) []string {
	switch encrypted.Kind {
	case yaml.ScalarNode:
		// Masking true and false would hide no secret, and would garble many messages.
		if isCiphertext(encrypted.Value) && !strings.HasSuffix(encrypted.Value, "type:bool]") {
			values = append(values, plain.Value)
		}
	case yaml.MappingNode:
		for i := 1; i < len(encrypted.Content); i += 2 {
			if child := childAt(plain, encrypted.Content[i-1].Value); child != nil {
				values = appendDecrypted(values, encrypted.Content[i], child)
			}
		}
	case yaml.SequenceNode:
		// SOPS turns a comment in a list into an item of that list.
		items := slices.DeleteFunc(slices.Clone(encrypted.Content), func(item *yaml.Node) bool {
			return isCiphertext(item.Value) && strings.HasSuffix(item.Value, "type:comment]")
		})
		for i, item := range items[:min(len(items), len(plain.Content))] {
			values = appendDecrypted(values, item, plain.Content[i])
		}
	}
	return values
}

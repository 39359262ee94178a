package bundle

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"sluice.dev/sluice/api/v1alpha1"
)

// Sum returns the digest of a value's JSON, in which keys are sorted. Stored
// releases and running pods carry these digests: a change here must come with
// a new version prefix, and must keep the old digests for old content.
func Sum[T any](value T) v1alpha1.Digest {
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode(value); err != nil {
		panic(fmt.Sprintf("digest of a value that is not JSON: %v", err))
	}
	return v1alpha1.Digest(fmt.Sprintf("v1-%x", hash.Sum(nil)[:16]))
}

// Digest returns the digest of the objects and extras, wherever they were written.
func (b Bundle) Digest() v1alpha1.Digest {
	sums := make([]v1alpha1.Digest, len(b.Objects))
	for i, object := range b.Objects {
		sums[i] = Sum(object.Object)
	}
	for _, hook := range b.Hooks {
		sums = append(sums, Sum(hook.Object))
	}
	extras := b.Extras
	extras.Hooks = nil // their stored form has their origins
	if len(b.Hooks) > 0 || Sum(extras) != Sum(Extras{}) {
		sums = append(sums, Sum(extras))
	}
	return Sum(sums)
}

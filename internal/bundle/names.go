package bundle

import (
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
)

// maxLabel is the length of a label's value, and so of the names of Jobs and Services.
const maxLabel = 63

// Short returns the first characters of a digest's hash, for use in a name.
func Short(digest v1alpha1.Digest, length int) string {
	_, hash, _ := strings.Cut(string(digest), "-")
	return hash[:length]
}

// Suffixed returns name-suffix. A name that would be too long is cut, and told from others so cut by a hash.
func Suffixed(name, suffix string) string {
	if room := maxLabel - len(suffix) - 1; len(name) > room {
		const hashLength = 5
		name = strings.TrimRight(name[:room-hashLength], "-.") + Short(Sum(name), hashLength)
	}
	return name + "-" + suffix
}

// Renamed returns a copy of the object under another name.
func (o Object) Renamed(name string) Object {
	o.Unstructured = o.DeepCopy()
	o.SetName(name)
	return o
}

const (
	// PodHashLabel tells the pods of one revision of a Deployment from all others.
	PodHashLabel = "pod-template-hash"
	// LivePodHash and a Deployment's name stand for that label's value on its ready pods. It is filled in when the object is applied.
	LivePodHash = "pods-of."
)

package bundle

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	kjson "sigs.k8s.io/json"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/problem"
)

// UploadVersion is the format of stored uploads.
const UploadVersion = 1

// Upload is a source before it is rendered: all that it takes to render it again, with the user's files gone.
type Upload struct {
	Version int `json:"version"`
	// Objects are manifests and Templates.
	Objects    List              `json:"objects,omitempty"`
	Chart      Chart             `json:"chart,omitzero"`
	Values     Values            `json:"values,omitempty"`
	Parameters map[string]string `json:"parameters,omitempty"`

	// LocateValue, if set, returns the place where the value at a path was given.
	LocateValue func(path []string) problem.Origin `json:"-"`
}

// Chart is the files of a Helm chart.
type Chart struct {
	// Place is where it came from. It is no part of any digest.
	Place string            `json:"place,omitempty"`
	Files map[string][]byte `json:"files,omitempty"`
}

// Digest returns the digest of the content, however its objects were spread over files.
func (u Upload) Digest() v1alpha1.Digest {
	sums := make([]v1alpha1.Digest, len(u.Objects))
	for i, object := range u.Objects {
		sums[i] = Sum(object.Object)
	}
	slices.Sort(sums)
	u.Version, u.Objects, u.Chart.Place = UploadVersion, nil, ""
	if len(u.Chart.Files) == 0 {
		u.Chart = Chart{}
	}
	return Sum(append(sums, Sum(u)))
}

// Readable says why this build cannot read a stored upload, if it cannot.
func (u Upload) Readable() error {
	if u.Version != UploadVersion {
		return fmt.Errorf("the upload has format %d, which needs a newer Sluice", u.Version)
	}
	return nil
}

// Values are a chart's values. Helm reads a number as a float64 from a file and as an int64 from --set,
// and templates print the two differently, so the stored form keeps them apart.
type Values map[string]any

// MarshalJSON writes each float with an exponent.
func (v Values) MarshalJSON() ([]byte, error) { return json.Marshal(withExponents(map[string]any(v))) }

// UnmarshalJSON reads the numbers that have none as integers.
func (v *Values) UnmarshalJSON(data []byte) error {
	return kjson.UnmarshalCaseSensitivePreserveInts(data, (*map[string]any)(v))
}

func withExponents(value any) any {
	switch value := value.(type) {
	case float64:
		return json.Number(strconv.FormatFloat(value, 'e', -1, 64))
	case []any:
		items := slices.Clone(value)
		for i := range items {
			items[i] = withExponents(items[i])
		}
		return items
	case map[string]any:
		fields := maps.Clone(value)
		for key := range fields {
			fields[key] = withExponents(fields[key])
		}
		return fields
	}
	return value
}

package bundle

import (
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kjson "sigs.k8s.io/json"

	"sluice.dev/sluice/internal/problem"
)

const formatVersion = 1

type stored struct {
	Version int    `json:"version"`
	Objects List   `json:"objects"`
	Extras  Extras `json:"extras,omitzero"`
}

// MarshalJSON returns the stored form of the bundle.
func (b Bundle) MarshalJSON() ([]byte, error) {
	return json.Marshal(stored{Version: formatVersion, Objects: b.Objects, Extras: b.Extras})
}

// UnmarshalJSON reads the stored form of a bundle.
func (b *Bundle) UnmarshalJSON(data []byte) error {
	var in stored
	if err := json.Unmarshal(data, &in); err != nil {
		return fmt.Errorf("reading a bundle: %w", err)
	}
	if in.Version != formatVersion {
		return fmt.Errorf("the bundle has format %d, which needs a newer Sluice", in.Version)
	}
	*b = Bundle{Extras: in.Extras}.With(in.Objects) // a duplicate would show as a wrong digest
	return nil
}

// List is objects that are stored with their origins.
type List []Object

type storedObject struct {
	Origin  problem.Origin `json:"origin"`
	Content map[string]any `json:"content"`
}

// MarshalJSON returns the stored form of the objects.
func (l List) MarshalJSON() ([]byte, error) {
	out := make([]storedObject, len(l))
	for i, object := range l {
		out[i] = storedObject{Origin: object.Origin, Content: object.Object}
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads the stored form of the objects.
func (l *List) UnmarshalJSON(data []byte) error {
	var in []storedObject
	if err := kjson.UnmarshalCaseSensitivePreserveInts(data, &in); err != nil {
		return err
	}
	*l = make(List, len(in))
	for i, object := range in {
		(*l)[i] = Object{Unstructured: &unstructured.Unstructured{Object: object.Content}, Origin: object.Origin}
	}
	return nil
}

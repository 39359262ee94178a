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
	Version int            `json:"version"`
	Objects []storedObject `json:"objects"`
}

type storedObject struct {
	Origin  problem.Origin `json:"origin"`
	Content map[string]any `json:"content"`
}

// MarshalJSON returns the stored form of the bundle.
func (b Bundle) MarshalJSON() ([]byte, error) {
	out := stored{Version: formatVersion, Objects: make([]storedObject, len(b.Objects))}
	for i, object := range b.Objects {
		out.Objects[i] = storedObject{Origin: object.Origin, Content: object.Object}
	}
	return json.Marshal(out)
}

// UnmarshalJSON reads the stored form of a bundle.
func (b *Bundle) UnmarshalJSON(data []byte) error {
	var in stored
	if err := kjson.UnmarshalCaseSensitivePreserveInts(data, &in); err != nil {
		return fmt.Errorf("reading a bundle: %w", err)
	}
	if in.Version != formatVersion {
		return fmt.Errorf("the bundle has format %d, which needs a newer Sluice", in.Version)
	}
	objects := make([]Object, len(in.Objects))
	for i, object := range in.Objects {
		objects[i] = Object{Unstructured: &unstructured.Unstructured{Object: object.Content}, Origin: object.Origin}
	}
	*b, _ = New(objects) // a duplicate would show as a wrong digest
	return nil
}

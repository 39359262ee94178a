package bundle_test

import (
	"encoding/json"
	"testing"

	"sluice.dev/sluice/internal/bundle"
)

func FuzzAStoredBundleKeepsItsDigest(f *testing.F) {
	f.Add([]byte(`{"version": 1, "objects": [{"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "a"}, "data": {"k": "aGk="}}]}`))
	f.Add([]byte(`{"version": 1, "objects": [null, {}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		var first, again bundle.Bundle
		if json.Unmarshal(data, &first) != nil {
			return
		}
		bundle.MaskOf(first)
		stored, err := json.Marshal(first)
		if err == nil {
			err = json.Unmarshal(stored, &again)
		}
		if err != nil || again.Digest() != first.Digest() {
			t.Errorf("it does not survive being stored: %v", err)
		}
	})
}

func FuzzAReferenceNamesAKindAndAnObject(f *testing.F) {
	for _, seed := range []string{"deployment/web", "Widget.example.test/a", "/", "a/b/c", ".x/y"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if name, err := bundle.ParseName(text); err == nil && (name.Kind == "" || name.Name == "") {
			t.Errorf("%q gives %+v", text, name)
		}
	})
}

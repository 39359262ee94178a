package field_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice.dev/sluice/internal/workload/field"
)

func TestAll(t *testing.T) {
	root := map[string]any{"items": []any{
		map[string]any{"name": "a", "tags": []any{"x", int64(1), "y"}},
		"not a map",
		map[string]any{"name": true},
		map[string]any{"name": "b"},
	}}
	for path, want := range map[string][]string{
		"items.name":      {"a", "b"},
		"items.tags":      {"x", "y"},
		"items.name.more": nil,
		"missing":         nil,
	} {
		if diff := cmp.Diff(want, field.All[string](root, path)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
}

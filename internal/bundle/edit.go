package bundle

import (
	"slices"
	"strings"

	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
)

// Edit records what one patch has changed in an object, so that a problem in a patched field points to the patch, and not to the
// original manifest.
type Edit struct {
	Patch Patch
	// Fields lists what the patch has added, changed or removed, as in spec.template.spec.containers[1].
	Fields []string
}

// sets reports whether the field is one of the edit's, or is inside one.
func (e Edit) sets(field string) bool {
	return slices.ContainsFunc(e.Fields, func(edited string) bool {
		rest, found := strings.CutPrefix(strings.TrimPrefix(field, "."), edited)
		return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
	})
}

func (e Edit) originOf(field string) problem.Origin {
	if e.Patch.Locate == nil {
		return e.Patch.Origin
	}
	// A list in the patch has other indexes than the merged list.
	field, _, _ = strings.Cut(strings.TrimPrefix(field, "."), "[")
	return e.Patch.Locate(field)
}

// patchOf returns the place in the last patch that has set a field, if there is one.
func (o Object) patchOf(field string) (problem.Origin, bool) {
	for _, edit := range slices.Backward(o.Edits) {
		if edit.sets(field) {
			return edit.originOf(field), true
		}
	}
	return problem.Origin{}, false
}

// patchNote returns what a problem with a field must add about the object's patches, or "".
func (o Object) patchNote(field string) string {
	if len(o.Edits) == 0 {
		return ""
	}
	if _, patched := o.patchOf(field); patched {
		return " (from this patch of " + o.Origin.String() + ")"
	}
	places := slicesx.Map(o.Edits, func(edit Edit) string { return edit.originOf("").String() })
	return " (the object was patched by " + strings.Join(slices.Compact(places), ", ") + ")"
}

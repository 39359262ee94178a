package spec

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	kjson "sigs.k8s.io/json"

	"sluice.dev/sluice/internal/problem"
)

// appendedList matches the paths of the lists that overrides add to.
var appendedList = regexp.MustCompile(`^spec\.(patches|sources|(source|sources\[\d+\])\.(valuesFiles|valuesFrom))$`)

// Merged is a target's spec, made of a pipeline's spec.application and the target's overrides, before it is decoded.
type Merged struct {
	Fields map[string]any
	// writtenAt maps the path of a field of the result to its path in the Pipeline, wherever the overrides have set it.
	writtenAt map[string]string
}

// MergeOverrides returns the spec of the target with the given index.
//
// Maps merge and lists replace, except that valuesFiles, valuesFrom and patches append, and sources merge by name. A null removes a
// field, except among Helm values, where Helm gives it that meaning.
func (p Pipeline) MergeOverrides(index int) (Merged, problem.List) {
	v := NewValidator(p.Settings())
	field := fmt.Sprintf("spec.targets[%d].overrides", index)
	decode := func(field string, raw *runtime.RawExtension) (fields map[string]any) {
		if raw != nil && kjson.UnmarshalCaseSensitivePreserveInts(raw.Raw, &fields) != nil {
			v.Reject(field, "must be a map", "Write the fields of an Application's spec.")
		}
		return fields
	}
	m := Merged{writtenAt: map[string]string{}}
	m.Fields = m.mergeMaps(decode("spec.application", p.Application), decode(field, p.Targets[index].Overrides), "spec", field)
	return m, v.Problems
}

// WrittenAt returns the path in the Pipeline of a field of the target's Application, such as spec.source.values.
func (m Merged) WrittenAt(field string) string {
	for end := len(field); end > 0; end = strings.LastIndexAny(field[:end], ".[") {
		if written, overridden := m.writtenAt[field[:end]]; overridden {
			return written + field[end:]
		}
	}
	return "spec.application" + strings.TrimPrefix(field, "spec")
}

// mergeMaps merges a map of the overrides into a map of the result. path is the place of that map in the result, such as
// spec.source, and written is its place in the Pipeline, such as spec.targets[1].overrides.source.
func (m Merged) mergeMaps(base, override map[string]any, path, written string) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, base)
	inValues := strings.Contains(path+".", ".values.")
	for key, value := range override {
		path, written := path+"."+key, written+"."+key
		baseMap, hasMap := merged[key].(map[string]any)
		baseList, hasList := merged[key].([]any)
		overrideMap, isMap := value.(map[string]any)
		overrideList, isList := value.([]any)
		switch {
		case value == nil && !inValues:
			delete(merged, key)
		case hasMap && isMap:
			merged[key] = m.mergeMaps(baseMap, overrideMap, path, written)
		case hasList && isList && appendedList.MatchString(path):
			merged[key] = m.mergeLists(baseList, overrideList, path, written)
		default:
			merged[key] = value
			m.writtenAt[path] = written
		}
	}
	return merged
}

// mergeLists appends items, except that it merges a source into the source of the same name.
func (m Merged) mergeLists(base, override []any, path, written string) []any {
	merged := slices.Clone(base)
	for i, item := range override {
		fields, _ := item.(map[string]any)
		name, _ := fields["name"].(string)
		at := slices.IndexFunc(base, func(other any) bool {
			otherFields, _ := other.(map[string]any)
			return path == "spec.sources" && name != "" && otherFields["name"] == name
		})
		written := fmt.Sprintf("%s[%d]", written, i)
		if at < 0 {
			m.writtenAt[fmt.Sprintf("%s[%d]", path, len(merged))] = written
			merged = append(merged, item)
			continue
		}
		baseFields, _ := merged[at].(map[string]any)
		merged[at] = m.mergeMaps(baseFields, fields, fmt.Sprintf("%s[%d]", path, at), written)
	}
	return merged
}

package helm

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/chart/v2/loader"
	"helm.sh/helm/v4/pkg/strvals"
	"k8s.io/apimachinery/pkg/runtime"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/source"
)

// Layer is one file of values.
type Layer struct {
	Values bundle.Values
	// Locate returns the place of a value, by its path with dots.
	Locate func(path string) problem.Origin
	text   string
}

// ParseValues reads a file of values as Helm does, however it was saved. Its errors quote nothing of it.
func ParseValues(file string, data []byte) (Layer, error) {
	text, locate, problems := source.Settings(file, data)
	if len(problems) > 0 {
		return Layer{}, problems
	}
	values, err := loader.LoadValues(strings.NewReader(text))
	if err != nil {
		return Layer{}, refuse(file, "Helm cannot read this as values", "Write it as a YAML map.")
	}
	return Layer{Values: values, Locate: locate, text: text}, nil
}

func (l Layer) canonical() []byte {
	data, _ := json.Marshal(map[string]any(l.Values)) // it was read through JSON
	return data
}

// Overrides are values in the order in which they win: each file over those before it, then --set, then --set-string.
type Overrides struct {
	Files          []Layer
	Set, SetString []string
}

// Empty reports whether there are none.
func (o Overrides) Empty() bool { return len(o.Files)+len(o.Set)+len(o.SetString) == 0 }

// Over returns base with the overrides, and changes neither.
func (o Overrides) Over(base bundle.Values) (bundle.Values, error) {
	merged := map[string]any(base)
	for _, file := range o.Files {
		merged = loader.MergeMaps(merged, file.Values)
	}
	merged = runtime.DeepCopyJSON(loader.MergeMaps(nil, merged))
	var problems problem.List
	for _, flag := range o.flags() {
		// The parser's own error may hold a part of the value.
		if flag.parse(flag.text, merged) != nil {
			problems = append(problems, problem.Problem{
				Cause: fmt.Sprintf("%s is not of the form KEY=VALUE, or does not fit the values before it", flag),
				Fix:   `Write it as in image.tag=2 or hosts={a,b}; a comma in a value is \,.`,
			})
		}
	}
	return merged, problems.Err()
}

type flag struct {
	name, text string
	number     int
	parse      func(string, map[string]any) error
}

func (f flag) String() string { return fmt.Sprintf("%s number %d", f.name, f.number) }

func (o Overrides) flags() []flag {
	var flags []flag
	for i, text := range o.Set {
		flags = append(flags, flag{"--set", text, i + 1, strvals.ParseInto})
	}
	for i, text := range o.SetString {
		flags = append(flags, flag{"--set-string", text, i + 1, strvals.ParseIntoString})
	}
	return flags
}

// Locate returns the place of the override that gives the value at a path. It is zero if none does.
func (o Overrides) Locate(path []string) problem.Origin {
	for _, flag := range slices.Backward(o.flags()) {
		if values := map[string]any{}; flag.parse(flag.text, values) == nil && has(values, path) {
			return problem.Origin{File: flag.name}
		}
	}
	for _, file := range slices.Backward(o.Files) {
		if has(file.Values, path) {
			return file.Locate(strings.Join(path, "."))
		}
	}
	return problem.Origin{}
}

// has takes a list as one value, as merging does.
func has(values map[string]any, path []string) bool {
	if len(path) == 0 {
		return len(values) > 0
	}
	value, found := values[path[0]]
	if inner, isMap := value.(map[string]any); isMap && len(path) > 1 {
		return has(inner, path[1:])
	}
	return found
}

// texts returns the strings among values.
func texts(value any) []string {
	var found []string
	switch value := value.(type) {
	case string:
		return []string{value}
	case []any:
		for _, item := range value {
			found = append(found, texts(item)...)
		}
	case map[string]any:
		for _, item := range value {
			found = append(found, texts(item)...)
		}
	}
	return found
}

// Lacking returns the paths of the earlier values that are not among the new ones.
func Lacking(values, earlier map[string]any) []string {
	var paths []string
	for _, key := range slices.Sorted(maps.Keys(earlier)) {
		value, has := values[key]
		inner, isMap := value.(map[string]any)
		earlierInner, _ := earlier[key].(map[string]any)
		if !has {
			paths = append(paths, key)
		} else if isMap {
			for _, path := range Lacking(inner, earlierInner) {
				paths = append(paths, key+"."+path)
			}
		}
	}
	return paths
}

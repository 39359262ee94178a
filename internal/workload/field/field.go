// Package field reads objects that nothing has validated yet. A field that is
// missing or of the wrong type is simply not found, and does not hide its siblings.
package field

import "strings"

// All returns the values of type T at a dotted path such as
// spec.containers.image. The path goes through every item of a list that it meets.
func All[T any](root map[string]any, path string) []T {
	return collect[T](nil, root, path)
}

// Get returns the first value that All would, or the zero value.
func Get[T any](root map[string]any, path string) T {
	if found := All[T](root, path); len(found) > 0 {
		return found[0]
	}
	var zero T
	return zero
}

// Labels returns the entries of the map at path whose values are strings.
func Labels(root map[string]any, path string) map[string]string {
	labels := map[string]string{}
	for key, value := range Get[map[string]any](root, path) {
		if text, ok := value.(string); ok {
			labels[key] = text
		}
	}
	return labels
}

func collect[T any](found []T, value any, path string) []T {
	if items, ok := value.([]any); ok {
		for _, item := range items {
			found = collect(found, item, path)
		}
		return found
	}
	if path == "" {
		if typed, ok := value.(T); ok {
			return append(found, typed)
		}
		return found
	}
	fields, ok := value.(map[string]any)
	if !ok {
		return found
	}
	key, rest, _ := strings.Cut(path, ".")
	return collect(found, fields[key], rest)
}

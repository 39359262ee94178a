package source

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	// subscriptPattern matches a leading [0], [key] or [name="web",port=80]. Quoted text inside it may contain brackets.
	subscriptPattern = regexp.MustCompile(`^\[((?:"(?:[^"\\]|\\.)*"|[^\]"])*)\]`)
	// listKeyPattern matches one key=value of a subscript that selects a list item. For a list of scalars, the key is empty.
	listKeyPattern = regexp.MustCompile(`([^=,]*)=("(?:[^"\\]|\\.)*"|[^,]*)`)
)

// locate returns the line of the field at path, or of its nearest parent that exists. It accepts the forms of path that the API server
// uses in errors, such as spec.containers[0].image, .spec.containers[name="web"].image and metadata.labels[app.kubernetes.io/name].
func locate(node *yaml.Node, path string) int {
	line := node.Line
	for path != "" {
		node = resolveAlias(node)
		path = strings.TrimPrefix(path, ".")
		// The line of a map entry is that of its key. The line of a list item is that of the item itself.
		var start, child *yaml.Node
		switch node.Kind {
		case yaml.MappingNode:
			start, child, path = descendIntoMap(node, path)
		case yaml.SequenceNode:
			child, path = descendIntoList(node, path)
			start = child
		}
		if child == nil {
			break
		}
		node = child
		line = start.Line
	}
	return line
}

// descendIntoMap finds the entry that the start of path names. It tries the longest possible key first, because keys may contain dots.
func descendIntoMap(mapping *yaml.Node, path string) (key, value *yaml.Node, rest string) {
	if match := subscriptPattern.FindStringSubmatch(path); match != nil {
		key, value = findEntry(mapping, unquote(match[1]))
		return key, value, path[len(match[0]):]
	}
	for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], ".[") {
		if key, value = findEntry(mapping, path[:end]); key != nil {
			return key, value, path[end:]
		}
	}
	return nil, nil, ""
}

// findEntry finds a key in a map, or in the maps that it merges in with <<.
func findEntry(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	if mapping.Kind != yaml.MappingNode {
		return nil, nil
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if text, diag := convertKey(pair[0]); diag == nil && text == name {
			return pair[0], pair[1]
		}
	}
	for _, source := range mergeSources(mapping) {
		if key, value = findEntry(source, name); key != nil {
			return key, value
		}
	}
	return nil, nil
}

// descendIntoList finds the item that the subscript at the start of path selects, by index or by list keys.
func descendIntoList(list *yaml.Node, path string) (item *yaml.Node, rest string) {
	match := subscriptPattern.FindStringSubmatch(path)
	if match == nil {
		return nil, ""
	}
	index, err := strconv.Atoi(match[1])
	if err != nil {
		listKeys := listKeyPattern.FindAllStringSubmatch(match[1], -1)
		index = slices.IndexFunc(list.Content, func(item *yaml.Node) bool { return matchesListKeys(resolveAlias(item), listKeys) })
	}
	if index < 0 || index >= len(list.Content) {
		return nil, ""
	}
	return list.Content[index], path[len(match[0]):]
}

// matchesListKeys reports whether a list item has at least one of the keys, and the given value for each key that it has.
// Missing keys are ignored because the API server also names keys that it defaulted, such as protocol="TCP".
func matchesListKeys(item *yaml.Node, listKeys [][]string) bool {
	matched := false
	for _, listKey := range listKeys {
		name, want := listKey[1], unquote(listKey[2])
		value := item
		if name != "" {
			_, value = findEntry(item, name)
		}
		if value == nil {
			continue
		}
		if resolveAlias(value).Value != want {
			return false
		}
		matched = true
	}
	return matched
}

func unquote(text string) string {
	if unquoted, err := strconv.Unquote(text); err == nil {
		return unquoted
	}
	return text
}

// hasTypeMeta reports whether a document has an apiVersion and a kind.
func hasTypeMeta(root *yaml.Node) bool {
	return scalarAt(root, "apiVersion") != "" && scalarAt(root, "kind") != ""
}

// childAt returns the value of a key in a map, or nil.
func childAt(node *yaml.Node, key string) *yaml.Node {
	if node.Kind != yaml.MappingNode {
		return nil
	}
	for i := 1; i < len(node.Content); i += 2 {
		if node.Content[i-1].Value == key {
			return node.Content[i]
		}
	}
	return nil
}

// scalarAt returns the text at a path of keys, or "".
func scalarAt(node *yaml.Node, path ...string) string {
	for _, key := range path {
		if node = childAt(node, key); node == nil {
			return ""
		}
	}
	return node.Value
}

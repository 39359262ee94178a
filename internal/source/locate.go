package source

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	// subscript is [0], [key] or [name="web",port=80], with brackets allowed inside quotes.
	subscript = regexp.MustCompile(`^\[((?:"(?:[^"\\]|\\.)*"|[^\]"])*)\]`)
	condition = regexp.MustCompile(`([^=,]*)=("(?:[^"\\]|\\.)*"|[^,]*)`)
)

// locate returns the line of the field at path, or of its nearest parent.
func locate(node *yaml.Node, path string) int {
	line := node.Line
	for path != "" {
		var label, next *yaml.Node
		switch node = unalias(node); node.Kind {
		case yaml.MappingNode:
			label, next, path = enterMap(node, path)
		case yaml.SequenceNode:
			next, path = enterList(node, path)
			label = next
		}
		if next == nil {
			break
		}
		node, line = next, label.Line
	}
	return line
}

// enterMap follows the longest key that path begins with, as keys may hold dots.
func enterMap(mapping *yaml.Node, path string) (key, value *yaml.Node, rest string) {
	path = strings.TrimPrefix(path, ".")
	if match := subscript.FindStringSubmatch(path); match != nil {
		key, value = lookUp(mapping, unquote(match[1]))
		return key, value, path[len(match[0]):]
	}
	for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], ".[") {
		if key, value = lookUp(mapping, path[:end]); key != nil {
			return key, value, path[end:]
		}
	}
	return nil, nil, ""
}

func lookUp(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	if mapping.Kind != yaml.MappingNode {
		return nil, nil
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if text, flaw := keyOf(pair[0]); flaw == nil && text == name {
			return pair[0], pair[1]
		}
	}
	for _, source := range merged(mapping) {
		if key, value = lookUp(source, name); key != nil {
			return key, value
		}
	}
	return nil, nil
}

func enterList(list *yaml.Node, path string) (item *yaml.Node, rest string) {
	path = strings.TrimPrefix(path, ".")
	match := subscript.FindStringSubmatch(path)
	if match == nil {
		return nil, ""
	}
	index, err := strconv.Atoi(match[1])
	if err != nil {
		conditions := condition.FindAllStringSubmatch(match[1], -1)
		index = slices.IndexFunc(list.Content, func(item *yaml.Node) bool { return meets(unalias(item), conditions) })
	}
	if index < 0 || index >= len(list.Content) {
		return nil, ""
	}
	return list.Content[index], path[len(match[0]):]
}

// meets overlooks keys that the item lacks: the server also names those that it has defaulted.
func meets(item *yaml.Node, conditions [][]string) bool {
	met := false
	for _, c := range conditions {
		value := item
		if c[1] != "" {
			_, value = lookUp(item, c[1])
		}
		if value == nil {
			continue
		}
		if unalias(value).Value != unquote(c[2]) {
			return false
		}
		met = true
	}
	return met
}

func unquote(text string) string {
	if unquoted, err := strconv.Unquote(text); err == nil {
		return unquoted
	}
	return text
}

package source

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"sluice.dev/sluice/api/v1alpha1"
)

// converter turns a tree that is within the limits into the types of JSON.
// Aliases are copied, so that changing one value never changes another.
type converter struct {
	tolerateDuplicates bool
	// literalKeys keeps keys such as n and on, which kubectl reads as false and true.
	literalKeys bool
	faults      []fault
	// lostValues is set once something could not be converted.
	lostValues bool
}

func (c *converter) note(flaw fault) {
	// An anchor's faults come up again with each alias.
	if len(c.faults) <= MaxProblems && !slices.Contains(c.faults, flaw) {
		c.faults = append(c.faults, flaw)
	}
}

func (c *converter) lose(flaw *fault) {
	c.lostValues = true
	c.note(*flaw)
}

func (c *converter) value(node *yaml.Node) any {
	switch node = unalias(node); node.Kind {
	case yaml.MappingNode:
		return c.mapping(node)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = c.value(item)
		}
		return items
	default:
		value, flaw := scalar(node)
		if flaw != nil {
			c.lose(flaw)
		}
		return value
	}
}

// mapping lets a map's own keys win over merged ones wherever they stand, so that their order means nothing.
func (c *converter) mapping(node *yaml.Node) map[string]any {
	fields := make(map[string]any, len(node.Content)/2)
	for pair := range slices.Chunk(node.Content, 2) {
		if isMerge(pair[0]) {
			continue
		}
		key, flaw := keyOf(pair[0])
		if flaw != nil {
			c.lose(flaw)
			continue
		}
		if c.literalKeys {
			key = unalias(pair[0]).Value
		}
		if _, repeated := fields[key]; repeated && !c.tolerateDuplicates {
			c.note(duplicateKey(key, pair[0].Line))
		}
		fields[key] = c.value(pair[1])
	}
	for _, source := range merged(node) {
		if source.Kind != yaml.MappingNode {
			c.lose(&fault{source.Line, "only a map can be merged with <<", "Give << an alias of a map, or a list of such."})
			continue
		}
		for key, value := range c.mapping(source) {
			if _, own := fields[key]; !own {
				fields[key] = value
			}
		}
	}
	return fields
}

// isApplication reports whether a document is Sluice's own, whose bodies of requests must go out as they were written.
func isApplication(root *yaml.Node) bool {
	for i := 1; root.Kind == yaml.MappingNode && i < len(root.Content); i += 2 {
		if root.Content[i-1].Value == "apiVersion" {
			return root.Content[i].Value == v1alpha1.GroupVersion.String()
		}
	}
	return false
}

func duplicateKey(key string, line int) fault {
	if key == "apiVersion" || key == "kind" {
		return fault{line, fmt.Sprintf("duplicate key %q", key), "If another object begins here, put a line of --- before it."}
	}
	return fault{line, "duplicate key " + quoteKey(key), "Remove one of the two."}
}

// merged returns what a map merges into itself, in order of precedence.
func merged(mapping *yaml.Node) []*yaml.Node {
	var sources []*yaml.Node
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		if !isMerge(mapping.Content[i]) {
			continue
		}
		value := unalias(mapping.Content[i+1])
		if value.Kind != yaml.SequenceNode {
			sources = append(sources, value)
			continue
		}
		for _, item := range value.Content {
			sources = append(sources, unalias(item))
		}
	}
	return sources
}

func isMerge(key *yaml.Node) bool {
	return key.Tag == "!!merge"
}

func unalias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

package source

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/slicesx"
)

// converter turns a YAML node tree into JSON values: map[string]any, []any, string, int64, float64, bool and nil. Every alias becomes
// a separate copy, so that modifying one value never affects another. The tree must already have been checked against the limits.
//
// The values are those that kubectl gets from sigs.k8s.io/yaml, and FuzzParse compares the two. That library is not used here because
// it would parse every document a second time, its errors quote values, and it reads the following inputs differently, which would
// change the digests of existing applications:
//
//	input                        here                 sigs.k8s.io/yaml
//	{a: 1, <<: {a: 2}}           a: 1                 a: 2
//	{on: 1}, in an Application   the key "on"         the key "true"
//	{1e7: a}                     the key "10000000"   the key "1e+07"
//	1234567890123456789.0        1234567890123456768  1234567890123456800
//	0b-1                         the string "0b-1"    -1
//	! 1                          1                    the string "1"
type converter struct {
	allowDuplicateKeys bool
	// literalKeys keeps keys exactly as written. Otherwise the keys n and on become "false" and "true", as they do in kubectl.
	literalKeys bool

	diagnostics []diagnostic
	// incomplete is set if a key or value could not be converted. A duplicate key does not set it.
	incomplete bool
}

func (c *converter) report(diag diagnostic) {
	// An anchored node is converted once for each alias, so the same diagnostic can come up repeatedly.
	if len(c.diagnostics) <= MaxProblems && !slices.Contains(c.diagnostics, diag) {
		c.diagnostics = append(c.diagnostics, diag)
	}
}

func (c *converter) fail(diag *diagnostic) {
	c.incomplete = true
	c.report(*diag)
}

func (c *converter) convert(node *yaml.Node) any {
	node = resolveAlias(node)
	switch node.Kind {
	case yaml.MappingNode:
		return c.convertMap(node)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = c.convert(item)
		}
		return items
	default:
		value, diag := convertScalar(node)
		if diag != nil {
			c.fail(diag)
		}
		return value
	}
}

// convertMap gives a map's own keys precedence over keys merged in with <<, wherever the << appears, so that key order never matters.
func (c *converter) convertMap(node *yaml.Node) map[string]any {
	fields := make(map[string]any, len(node.Content)/2)
	for pair := range slices.Chunk(node.Content, 2) {
		if isMergeKey(pair[0]) {
			continue
		}
		key, diag := convertKey(pair[0])
		if diag != nil {
			c.fail(diag)
			continue
		}
		if c.literalKeys {
			key = resolveAlias(pair[0]).Value
		}
		if _, exists := fields[key]; exists && !c.allowDuplicateKeys {
			c.report(duplicateKey(key, pair[0].Line))
		}
		fields[key] = c.convert(pair[1])
	}
	for _, source := range mergeSources(node) {
		if source.Kind != yaml.MappingNode {
			c.fail(&diagnostic{source.Line, "only a map can be merged with <<", "Follow << with an alias of a map, or a list of them."})
			continue
		}
		for key, value := range c.convertMap(source) {
			if _, exists := fields[key]; !exists {
				fields[key] = value
			}
		}
	}
	return fields
}

// isApplication reports whether a document has Sluice's apiVersion. Such a document keeps its keys as written, because it can contain
// the bodies of HTTP requests, which must be sent unchanged.
func isApplication(root *yaml.Node) bool {
	return scalarAt(root, "apiVersion") == v1alpha1.GroupVersion.String()
}

func duplicateKey(key string, line int) diagnostic {
	fix := "Remove one of the two."
	if key == "apiVersion" || key == "kind" {
		fix = "If another object begins here, put a line of --- before it."
	}
	return diagnostic{line, "duplicate key " + quoteKey(key), fix}
}

// mergeSources returns the nodes that a map merges in with <<, highest precedence first.
func mergeSources(mapping *yaml.Node) []*yaml.Node {
	var sources []*yaml.Node
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		if !isMergeKey(mapping.Content[i]) {
			continue
		}
		value := resolveAlias(mapping.Content[i+1])
		if value.Kind != yaml.SequenceNode {
			sources = append(sources, value)
			continue
		}
		sources = append(sources, slicesx.Map(value.Content, resolveAlias)...)
	}
	return sources
}

func isMergeKey(key *yaml.Node) bool {
	return key.Tag == "!!merge"
}

func resolveAlias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

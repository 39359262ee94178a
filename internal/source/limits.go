package source

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"sluice.dev/sluice/internal/problem"
)

// The limits on input. Each is far above real use, and is checked before the memory is spent.
const (
	// MaxInputBytes bounds all files together, with what their aliases add.
	MaxInputBytes = 64 << 20
	// MaxObjects bounds the number of objects.
	MaxObjects = 10_000
	// MaxObjectBytes bounds one object as JSON. It is the API server's limit on a request.
	MaxObjectBytes = 3 << 20
	// MaxDepth bounds the nesting of maps and lists in a document.
	MaxDepth = 200
	// MaxAliasBytes bounds what YAML aliases add to one document.
	MaxAliasBytes = 3 << 20
	// MaxValues bounds the fields and list items in all. A value takes far more
	// memory than the two bytes in which it can be written.
	MaxValues = 2_000_000
	// MaxProblems is the number of problems after which reading stops.
	MaxProblems = 1_000
)

const splitFix = "Check that these are the right files, or split the application into several."

var (
	tooDeep = fault{
		cause: fmt.Sprintf("maps and lists are nested deeper than the limit of %d levels", MaxDepth),
		fix:   "Flatten the structure.",
	}
	tooManyAliases = fault{
		cause: fmt.Sprintf("YAML aliases expand past the limit of %d MiB in one document", MaxAliasBytes>>20),
		fix:   "Use fewer aliases, and none inside the value that it stands for.",
	}
	tooManyValues  = fault{cause: fmt.Sprintf("the input is over the limit of %d fields and list items", MaxValues), fix: splitFix}
	tooManyObjects = fault{cause: fmt.Sprintf("the input is over the limit of %d objects", MaxObjects), fix: splitFix}
	tooManyBytes   = fault{cause: fmt.Sprintf("the input is over the limit of %d MiB", MaxInputBytes>>20), fix: splitFix}
)

// spendBytes counts input against its limit and reports whether reading may go on.
func (r *reader) spendBytes(at problem.Origin, size int64) bool {
	if size > MaxInputBytes-r.bytes {
		r.stop(at, tooManyBytes)
		return false
	}
	r.bytes += size
	return !r.stopped
}

// spendObject counts an object, good or bad, and reports whether reading may go on.
func (r *reader) spendObject(at problem.Origin) bool {
	if r.count++; r.count > MaxObjects {
		r.stop(at, tooManyObjects)
	}
	return !r.stopped
}

// estimateValues judges by punctuation how many values a text can hold, because
// the YAML parser cannot be stopped once it has begun to build them.
func estimateValues(text string) int {
	values := 0
	for _, mark := range []string{",", "[", "{", "- ", "-\n", "? ", "?\n"} {
		values += strings.Count(text, mark)
	}
	return max(values, strings.Count(text, ": ")+strings.Count(text, ":\n")+strings.Count(text, ":\t"))
}

// extent is the size of a tree once its aliases are expanded.
type extent struct{ values, bytes, depth int }

// gauge measures a tree without expanding it.
type gauge struct {
	// anchors holds the anchored nodes that have been measured to their end.
	anchors    map[*yaml.Node]extent
	aliasBytes int
}

// measure returns the extent of a node that lies depth levels down.
func (g *gauge) measure(node *yaml.Node, depth int) (extent, *fault) {
	if node.Kind == yaml.AliasNode {
		size, finished := g.anchors[node.Alias]
		if g.aliasBytes += size.bytes; !finished || g.aliasBytes > MaxAliasBytes {
			return extent{}, tooManyAliases.at(node.Line)
		}
		if depth+size.depth > MaxDepth {
			return extent{}, tooDeep.at(node.Line)
		}
		return size, nil
	}

	size := extent{values: 1, bytes: len(node.Value) + len(`"",`)}
	if node.Kind != yaml.ScalarNode {
		size.depth = 1
		if depth >= MaxDepth {
			return extent{}, tooDeep.at(node.Line)
		}
	}
	for _, child := range node.Content {
		inner, flaw := g.measure(child, depth+1)
		if flaw != nil {
			return extent{}, flaw
		}
		size = extent{size.values + inner.values, size.bytes + inner.bytes, max(size.depth, inner.depth+1)}
	}
	if node.Kind == yaml.MappingNode {
		size.values -= len(node.Content) / 2 // Keys are not values.
	}
	if node.Anchor != "" {
		g.anchors[node] = size
	}
	return size, nil
}

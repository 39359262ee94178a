package source

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
)

// reader gathers the objects and problems of one input, and holds it to the limits.
type reader struct {
	// saved is set for objects that come from a cluster instead of going to one.
	saved bool
	// rendered is set for what a program has printed, and settings for maps that are no objects.
	rendered, settings bool

	objects  []bundle.Object
	problems problem.List

	bytes         int64
	count, values int
	stopped       bool
}

// fault is something wrong at a line of a document or file, counted from 1.
type fault struct {
	line       int
	cause, fix string
}

func (f fault) at(line int) *fault {
	f.line = line
	return &f
}

func (r *reader) report(at problem.Origin, object, cause, fix string) {
	if r.stopped {
		return
	}
	if len(r.problems) == MaxProblems {
		r.stopped = true
		object, cause, fix = "", fmt.Sprintf("reading stopped after %d problems", MaxProblems), "Mend these and try again."
	}
	r.problems = append(r.problems, problem.Problem{Origin: at, Object: object, Cause: cause, Fix: fix})
}

func (r *reader) stop(at problem.Origin, limit fault) {
	r.report(at, "", limit.cause, limit.fix)
	r.stopped = true
}

func (r *reader) result(paths []string) ([]bundle.Object, problem.List) {
	r.refuseNothing(paths)
	return r.objects, r.problems
}

// refuseNothing refuses an empty input, which would otherwise prune a whole application.
func (r *reader) refuseNothing(paths []string) {
	if len(r.objects) == 0 && len(r.problems) == 0 {
		r.report(wholeFile(strings.Join(paths, ", ")), "", "the input holds no objects",
			"Give at least one manifest; in a folder, only .yaml, .yml and .json files are read.")
	}
}

// unplaced returns what was read without its lines, which are those of an output that the user has not seen.
func (r *reader) unplaced() ([]bundle.Object, problem.List) {
	for i := range r.objects {
		r.objects[i].Origin.Line, r.objects[i].Locate = 0, nil
	}
	for i, p := range r.problems {
		r.problems[i].Line = 0
		if p.Line > 0 {
			r.problems[i].Cause = fmt.Sprintf("line %d of a document that it renders: %s", p.Line, p.Cause)
		}
	}
	return r.objects, r.problems
}

// spendAndRead is readData for a text that has not been counted yet.
func (r *reader) spendAndRead(file string, data []byte) {
	if r.spendBytes(wholeFile(file), int64(len(data))) {
		r.readData(printable(file), data)
	}
}

func (r *reader) readData(file string, data []byte) {
	text, flaw := decodeText(data)
	if flaw != nil {
		r.report(problem.Origin{File: file, Line: flaw.line}, "", flaw.cause, flaw.fix)
		return
	}
	for doc := range documents(file, text) {
		r.readDocument(doc)
		if r.stopped {
			return
		}
	}
}

func (r *reader) readDocument(doc *document) {
	if len(doc.text) > MaxValues && estimateValues(doc.text) > MaxValues {
		r.stop(doc.origin(1), tooManyValues)
		return
	}
	root, flaw := doc.parse()
	if flaw != nil {
		r.report(doc.origin(flaw.line), "", flaw.cause, flaw.fix)
		return
	}
	g := gauge{anchors: map[*yaml.Node]extent{}}
	size, flaw := g.measure(root, 0)
	if flaw != nil {
		r.report(doc.origin(flaw.line), "", flaw.cause, flaw.fix)
		return
	}
	if r.values += size.values; r.values > MaxValues {
		r.stop(doc.origin(1), tooManyValues)
	}
	if !r.spendBytes(doc.origin(1), int64(g.aliasBytes)) {
		return
	}

	// The tree is many times the size of its text, so it is kept only while it is in use.
	doc.tree.Store(root)
	defer doc.tree.Store(nil)

	c := converter{tolerateDuplicates: r.saved || r.rendered || r.settings, literalKeys: isApplication(root)}
	value := c.value(root)
	for _, flaw := range c.faults {
		r.report(doc.origin(flaw.line), "", flaw.cause, flaw.fix)
	}
	if c.lostValues {
		return
	}
	if r.settings {
		if _, isMap := value.(map[string]any); !isMap && value != nil {
			r.report(doc.origin(1), "", "expected a map but found "+describe(value), "Write each entry as key: value, with a space after the colon.")
		}
		return
	}
	// Duplicate keys spoil the objects, but leave enough to look for their other problems.
	good := len(r.objects)
	r.readValue(entry{doc: doc, maxBytes: size.bytes * len(`\u0000`)}, value)
	if len(c.faults) > 0 {
		r.objects = r.objects[:good]
	}
}

// printable makes a name safe to show on a terminal.
func printable(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, name)
}

// quoteKey quotes a key, cut to a length that suits a message.
func quoteKey(key string) string {
	return fmt.Sprintf("%.100q", key)
}

// join appends a key to a field path.
func join(path, key string) string {
	if path == "" || key == "" {
		return cmp.Or(path, key)
	}
	return path + "." + key
}

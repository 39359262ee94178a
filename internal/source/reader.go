package source

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
)

// readMode says what kind of input a reader expects. Only manifestMode rejects duplicate keys.
type readMode int

const (
	manifestMode readMode = iota // objects that a person wrote
	exportedMode                 // objects that were exported from a cluster
	renderedMode                 // objects that Helm or kustomize printed
	mapMode                      // maps that are not objects, such as Helm values
	patchMode                    // patches, which are maps or lists
)

// reader collects the objects and problems of one input, which may consist of many files, and enforces the limits across all of them.
//
// It keeps reading after a problem, so that one run shows the user everything that needs fixing. For example, a file with a syntax
// error in its first document and a valid Service in its second gives one problem and one object. Only exceeding a limit stops it.
type reader struct {
	mode readMode
	// decrypt is nil if encrypted files are to be read as they are.
	decrypt decryptFunc
	// values holds the documents that were read in patchMode.
	values []json.RawMessage

	objects  []bundle.Object
	problems problem.List

	byteCount               int64
	objectCount, valueCount int
	// stopped is set once a limit is exceeded. Nothing more is read or reported.
	stopped bool
}

// diagnostic is a problem whose file is not known yet. Its line is relative to the document or text that was examined, counted from 1.
type diagnostic struct {
	line       int
	cause, fix string
}

// at returns a copy of the diagnostic for the given line.
func (d diagnostic) at(line int) *diagnostic {
	d.line = line
	return &d
}

func (r *reader) addProblem(p problem.Problem) {
	if r.stopped {
		return
	}
	if len(r.problems) == MaxProblems {
		r.stopped = true
		p = problem.Problem{Origin: p.Origin, Cause: fmt.Sprintf("reading stopped after %d problems", MaxProblems), Fix: "Fix these first."}
	}
	r.problems = append(r.problems, p)
}

func (r *reader) report(at problem.Origin, cause, fix string) {
	r.addProblem(problem.Problem{Origin: at, Cause: cause, Fix: fix})
}

func (r *reader) reportIn(doc *document, d *diagnostic) {
	r.report(doc.origin(d.line), d.cause, d.fix)
}

// stop reports an exceeded limit and ends the reading. It discards the objects, because checking so many against a cluster is slow,
// and the input is refused whatever that would find.
func (r *reader) stop(at problem.Origin, limit diagnostic) {
	r.report(at, limit.cause, limit.fix)
	r.objects = nil
	r.stopped = true
}

// rejectEmptyInput reports an input without objects, because deploying it would prune the entire application.
func (r *reader) rejectEmptyInput(paths ...string) {
	if len(r.objects) == 0 && len(r.problems) == 0 {
		r.report(fileOrigin(strings.Join(paths, ", ")), noObjects,
			"Pass at least one manifest. In a directory, only .yaml, .yml and .json files are read.")
	}
}

// result returns what was read from the given paths.
func (r *reader) result(paths ...string) ([]bundle.Object, problem.List) {
	r.rejectEmptyInput(paths...)
	return r.objects, r.problems
}

// resultWithoutLines returns what was read from rendered output. Its line numbers do not match the user's template, so objects lose
// them, and problems mention them only in their cause.
func (r *reader) resultWithoutLines() ([]bundle.Object, problem.List) {
	for i := range r.objects {
		r.objects[i].Origin.Line = 0
		r.objects[i].Locate = nil
	}
	for i, p := range r.problems {
		r.problems[i].Line = 0
		if p.Line > 0 {
			r.problems[i].Cause = fmt.Sprintf("line %d of a rendered document: %s", p.Line, p.Cause)
		}
	}
	return r.objects, r.problems
}

// countAndRead counts data against MaxInputBytes, and then reads it.
func (r *reader) countAndRead(file string, data []byte) {
	if r.countBytes(fileOrigin(file), int64(len(data))) {
		r.readData(file, data)
	}
}

func (r *reader) readData(file string, data []byte) {
	file = printable(file)
	text, diag := decodeText(data)
	if diag != nil {
		r.report(problem.Origin{File: file, Line: diag.line}, diag.cause, diag.fix)
		return
	}
	var encrypted []*document
	if r.decrypt != nil && needsDecryption(text) {
		encrypted = slices.Collect(splitDocuments(file, text))
		if text, diag = r.decrypt(file, text); diag != nil {
			r.report(fileOrigin(file), diag.cause, diag.fix)
			return
		}
	}
	for doc := range splitDocuments(file, text) {
		if len(encrypted) > 0 {
			doc.encrypted, encrypted = encrypted[0], encrypted[1:]
		}
		r.readDocument(doc)
		if r.stopped {
			return
		}
	}
}

// readDocument parses a document, and reads it if it is within the limits.
func (r *reader) readDocument(doc *document) {
	if len(doc.text) > MaxValues && estimateValues(doc.text) > MaxValues {
		r.stop(doc.origin(1), tooManyValues)
		return
	}
	root, diag := doc.parse()
	if diag != nil {
		r.reportIn(doc, diag)
		return
	}
	// A document that had only comments when it was encrypted is decrypted to an empty map.
	if doc.encrypted != nil && root.Kind == yaml.MappingNode && len(root.Content) == 0 {
		return
	}
	meter := treeMeter{anchors: map[*yaml.Node]treeSize{}}
	size, diag := meter.measure(root, 0)
	if diag != nil {
		r.reportIn(doc, diag)
		return
	}
	r.valueCount += size.values
	if r.valueCount > MaxValues {
		r.stop(doc.origin(1), tooManyValues)
	}
	if r.countBytes(doc.origin(1), int64(meter.aliasBytes)) {
		r.readTree(doc, root, size)
	}
}

func (r *reader) readTree(doc *document, root *yaml.Node, size treeSize) {
	// The tree takes many times the memory of its text, so it is released afterwards. A later lookup of a line parses the text again.
	doc.tree.Store(root)
	defer doc.tree.Store(nil)

	c := converter{allowDuplicateKeys: r.mode != manifestMode, literalKeys: isApplication(root)}
	value := c.convert(root)
	for _, diag := range c.diagnostics {
		r.reportIn(doc, &diag)
	}
	if c.incomplete {
		return
	}
	if r.mode == patchMode {
		encoded, _ := json.Marshal(value) // The converter returns only JSON values.
		r.values = append(r.values, encoded)
		return
	}
	if r.mode == mapMode {
		if _, isMap := value.(map[string]any); !isMap && value != nil {
			r.report(doc.origin(1), "expected a map but found "+describeType(value), mapFix)
		}
		return
	}

	// Objects from a document with duplicate keys are discarded, but they are validated first to report their other problems too.
	// In the worst case, JSON needs a six-byte escape for every byte of text.
	before := len(r.objects)
	r.readValue(position{doc: doc, mayBeTooLarge: size.bytes*len(`\u0000`) > MaxObjectBytes}, value)
	if len(c.diagnostics) > 0 && len(r.objects) > before {
		r.objects = r.objects[:before]
	}
}

// printable replaces the characters that are unsafe to print on a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// quoteKey quotes a map key for a message, truncated to 100 characters.
func quoteKey(key string) string {
	return fmt.Sprintf("%.100q", key)
}

// joinPath appends a key to a field path such as "spec.template". Either may be empty.
func joinPath(path, key string) string {
	if path == "" || key == "" {
		return cmp.Or(path, key)
	}
	return path + "." + key
}

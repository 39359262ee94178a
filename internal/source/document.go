package source

import (
	"errors"
	"io"
	"iter"
	"strings"
	"sync/atomic"

	"go.yaml.in/yaml/v3"

	"sluice.dev/sluice/internal/problem"
)

// document is one YAML document or one JSON value. Each is parsed alone, so
// that a broken one does not hide the problems of the next.
type document struct {
	file      string
	firstLine int
	text      string
	isJSON    bool
	// notJSON is why a text that looks like JSON is not. It is reported if the text is not YAML either.
	notJSON *fault
	tree    atomic.Pointer[yaml.Node]
}

// documents splits a file at its --- and ... markers, which at the start of a
// line can mean nothing else. It leaves out documents with no content.
func documents(file, text string) iter.Seq[*document] {
	return func(yield func(*document) bool) {
		start, firstLine := -1, 0
		flush := func(end int) bool {
			if start < 0 {
				return true
			}
			for _, doc := range splitJSON(&document{file: file, firstLine: firstLine, text: text[start:end]}) {
				if !yield(doc) {
					return false
				}
			}
			start = -1
			return true
		}
		offset, number := 0, 0
		for line := range strings.Lines(text) {
			number++
			if isMarker(line) {
				if !flush(offset) {
					return
				}
				offset, line = offset+len("---"), line[len("---"):]
			}
			if start < 0 && !isBlank(line) && !strings.HasPrefix(line, "%YAML") {
				start, firstLine = offset, number
			}
			offset += len(line)
		}
		flush(offset)
	}
}

func isMarker(line string) bool {
	return (strings.HasPrefix(line, "---") || strings.HasPrefix(line, "...")) && strings.IndexAny(line[3:], " \t\n") == 0
}

func isBlank(line string) bool {
	line = strings.TrimLeft(line, " \t\n")
	return line == "" || line[0] == '#'
}

// origin turns a line of the document into a line of its file.
func (d *document) origin(line int) problem.Origin {
	return problem.Origin{File: d.file, Line: d.firstLine + line - 1}
}

func (d *document) parse() (*yaml.Node, *fault) {
	if flaw := checkCharacters(d.text, d.isJSON); flaw != nil {
		return nil, flaw
	}
	if d.isJSON {
		return parseJSON(d.text)
	}
	root, err := parseYAML(strings.NewReader(d.text))
	switch {
	case err == nil:
		return root, nil
	case d.notJSON != nil:
		return nil, d.notJSON
	default:
		return nil, diagnose(d.text)
	}
}

// line returns the line of a field in the file.
func (d *document) line(field string) int {
	root := d.tree.Load()
	if root == nil {
		var flaw *fault
		if root, flaw = d.parse(); flaw != nil {
			return d.firstLine
		}
		d.tree.Store(root)
	}
	return d.origin(locate(root, field)).Line
}

var errSecondDocument = errors.New("did not find expected <document start>")

// parseYAML parses a stream of one document.
func parseYAML(stream io.Reader) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(stream)
	var first, second yaml.Node
	if err := decoder.Decode(&first); err != nil {
		return nil, err
	}
	switch err := decoder.Decode(&second); {
	case errors.Is(err, io.EOF):
		return first.Content[0], nil
	case err == nil:
		return nil, errSecondDocument
	default:
		return nil, err
	}
}

package source

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	looksLikeJSON = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"`)
	brokenJSON    = fault{cause: "broken JSON", fix: "Look for a missing or extra comma, quote or bracket here or on the line above."}
)

// splitJSON returns a document for each value of a JSON stream, or else doc
// itself. YAML parsers refuse streams, and some of JSON's escapes and tabs.
func splitJSON(doc *document) []*document {
	if start := strings.TrimLeft(doc.text, " \t"); !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") {
		return []*document{doc}
	}
	var values []*document
	offset, line := 0, doc.firstLine
	// One value past the limit is enough to have the input refused.
	for len(values) <= MaxObjects {
		rest := strings.TrimLeft(doc.text[offset:], " \t\n"+byteOrderMark)
		if rest == "" {
			break
		}
		start := len(doc.text) - len(rest)
		line += strings.Count(doc.text[offset:start], "\n")
		var raw json.RawMessage
		if err := json.NewDecoder(strings.NewReader(rest)).Decode(&raw); err != nil {
			doc.notJSON = explainJSON(doc.text, start, err)
			return []*document{doc}
		}
		offset = start + len(raw)
		values = append(values, &document{file: doc.file, firstLine: line, text: doc.text[start:offset], isJSON: true})
		line += strings.Count(doc.text[start:offset], "\n")
	}
	return values
}

// explainJSON places an error in the value that begins at start. It returns nil
// if the YAML parser will have the better explanation.
func explainJSON(text string, start int, err error) *fault {
	if !looksLikeJSON.MatchString(text) || strings.Contains(err.Error(), "max depth") {
		return nil
	}
	offset := len(strings.TrimRight(text, " \t\n"))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = min(offset, max(0, start+int(syntax.Offset)-1))
	}
	if strings.Contains(text[max(0, offset-1):min(len(text), offset+2)], "{{") {
		return unrendered.at(lineAt(text, offset))
	}
	return brokenJSON.at(lineAt(text, offset))
}

// jsonParser builds the tree that a YAML parser would, so that all that follows is shared.
type jsonParser struct {
	decoder      *json.Decoder
	text         string
	offset, line int
}

func parseJSON(text string) (*yaml.Node, *fault) {
	p := jsonParser{decoder: json.NewDecoder(strings.NewReader(text)), text: text, line: 1}
	p.decoder.UseNumber()
	root, err := p.node()
	if err != nil {
		return nil, brokenJSON.at(p.line)
	}
	return root, nil
}

func (p *jsonParser) node() (*yaml.Node, error) {
	token, err := p.decoder.Token()
	if err != nil {
		return nil, err
	}
	end := int(p.decoder.InputOffset())
	p.offset, p.line = end, p.line+strings.Count(p.text[p.offset:end], "\n")

	node := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line}
	switch token := token.(type) {
	case string:
		node.Value, node.Style = token, yaml.DoubleQuotedStyle
	case json.Number, bool:
		node.Value = fmt.Sprint(token)
	case json.Delim:
		node.Kind = yaml.SequenceNode
		if token == '{' {
			node.Kind = yaml.MappingNode
		}
		for p.decoder.More() {
			child, err := p.node()
			if err != nil {
				return nil, err
			}
			node.Content = append(node.Content, child)
		}
		_, err = p.decoder.Token()
	}
	return node, err
}

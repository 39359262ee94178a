package expr

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"cel.dev/cel-go/cel"
	"google.golang.org/protobuf/types/known/structpb"
)

// OpeningDelimiter is the delimiter that starts an expression in a template.
const OpeningDelimiter = "${{"

const closingDelimiter = "}}"

// Piece is a part of a template: literal text or, if Expression is true, the source of one expression without its delimiters.
type Piece struct {
	Text       string
	Expression bool
}

// Split splits a template into alternating literal text and expressions. The first and last pieces are literals, which
// may be empty. Concatenating the String of each piece gives the original text.
func Split(text string) ([]Piece, error) {
	var pieces []Piece
	for {
		literal, rest, found := strings.Cut(text, OpeningDelimiter)
		pieces = append(pieces, Piece{Text: literal})
		if !found {
			return pieces, nil
		}
		end := endOfExpression(rest)
		if end < 0 {
			return nil, errors.New(OpeningDelimiter + " has no closing " + closingDelimiter)
		}
		pieces = append(pieces, Piece{Text: rest[:end], Expression: true})
		text = rest[end+len(closingDelimiter):]
	}
}

func (p Piece) String() string {
	if p.Expression {
		return OpeningDelimiter + p.Text + closingDelimiter
	}
	return p.Text
}

// endOfExpression returns the index of the closing delimiter, or -1. It skips braces inside CEL strings and map literals.
func endOfExpression(text string) int {
	var quote byte
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '{':
			depth++
		case depth == 0 && strings.HasPrefix(text[i:], closingDelimiter):
			return i
		case c == '}' && depth > 0:
			depth--
		}
	}
	return -1
}

// Template is compiled text with embedded expressions, such as "Release ${{ release.number }} is ready".
type Template struct {
	pieces []Piece
	// compiled has an entry for each piece, which is nil for literal text.
	compiled []*expression
}

// Template compiles the expressions in a text. An error's message is a single line.
func (e *Env) Template(text string) (*Template, error) {
	pieces, err := Split(text)
	if err != nil {
		return nil, err
	}
	t := &Template{pieces: pieces, compiled: make([]*expression, len(pieces))}
	for i, piece := range pieces {
		if !piece.Expression {
			continue
		}
		if t.compiled[i], err = e.compileCached(strings.TrimSpace(piece.Text), cel.DynType); err != nil {
			return nil, fmt.Errorf("%s: %w", piece, err)
		}
	}
	return t, nil
}

// Reads returns each use of a variable in the template's expressions.
func (t *Template) Reads() []Read {
	var reads []Read
	for _, compiled := range t.compiled {
		if compiled != nil {
			reads = append(reads, compiled.reads...)
		}
	}
	return reads
}

// Render replaces each expression with its escaped value. A value that itself contains ${{ }} is not evaluated again.
func (t *Template) Render(variables map[string]any, escape Escape) (string, error) {
	var text strings.Builder
	for i, piece := range t.pieces {
		if !piece.Expression {
			text.WriteString(piece.Text)
			continue
		}
		value, err := t.compiled[i].evalValue(variables)
		if err != nil {
			return "", fmt.Errorf("%s: %w", piece, err)
		}
		text.WriteString(escape(text.String(), value))
	}
	return text.String(), nil
}

// Value is the result of an expression.
type Value struct {
	// Text is the string itself if the result is a string, and the result's JSON encoding otherwise.
	Text     string
	IsString bool
}

// evalValue evaluates the expression. A result that JSON represents as a string, such as a timestamp, counts as a string.
func (e *expression) evalValue(variables map[string]any) (Value, error) {
	result, _, err := e.program.Eval(variables)
	if err != nil {
		return Value{}, redactError(err, e.source)
	}
	if text, ok := result.Value().(string); ok {
		return Value{Text: text, IsString: true}, nil
	}
	native, err := result.ConvertToNative(reflect.TypeFor[*structpb.Value]())
	converted, ok := native.(*structpb.Value)
	if err != nil || !ok {
		return Value{}, ErrInvalidValue
	}
	if text, ok := converted.AsInterface().(string); ok {
		return Value{Text: text, IsString: true}, nil
	}
	data, err := json.Marshal(converted.AsInterface())
	if err != nil {
		return Value{}, ErrInvalidValue
	}
	return Value{Text: string(data)}, nil
}

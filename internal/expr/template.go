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

// Opening begins an expression in a text.
const Opening = "${{"

const closing = "}}"

// Piece is a run of text, or the source of one expression.
type Piece struct {
	Text       string
	Expression bool
}

// Split cuts a text at its expressions. Joining the pieces' String gives it back.
func Split(text string) ([]Piece, error) {
	var pieces []Piece
	for {
		literal, rest, found := strings.Cut(text, Opening)
		pieces = append(pieces, Piece{Text: literal})
		if !found {
			return pieces, nil
		}
		end := endOfExpression(rest)
		if end < 0 {
			return nil, errors.New(Opening + " has no " + closing)
		}
		pieces, text = append(pieces, Piece{Text: rest[:end], Expression: true}), rest[end+len(closing):]
	}
}

func (p Piece) String() string {
	if p.Expression {
		return Opening + p.Text + closing
	}
	return p.Text
}

// endOfExpression passes over the braces of CEL's strings and maps.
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
		case depth == 0 && strings.HasPrefix(text[i:], closing):
			return i
		case c == '}' && depth > 0:
			depth--
		}
	}
	return -1
}

// Template is a text with ${{ }} expressions in it.
type Template struct {
	pieces []Piece
	// compiled is nil for the pieces that are text.
	compiled []*expression
}

// Template compiles a text's expressions. The error is one line.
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
		if t.compiled[i], err = e.cached(strings.TrimSpace(piece.Text), cel.DynType); err != nil {
			return nil, fmt.Errorf("%s: %w", piece, err)
		}
	}
	return t, nil
}

// Reads returns what the expressions read.
func (t *Template) Reads() []Read {
	var reads []Read
	for _, compiled := range t.compiled {
		if compiled != nil {
			reads = append(reads, compiled.reads...)
		}
	}
	return reads
}

// Render puts each expression's value in its place. A value is never itself searched for expressions.
func (t *Template) Render(variables map[string]any, escape Escape) (string, error) {
	var text strings.Builder
	for i, piece := range t.pieces {
		if !piece.Expression {
			text.WriteString(piece.Text)
			continue
		}
		value, err := t.compiled[i].value(variables)
		if err != nil {
			return "", fmt.Errorf("%s: %w", piece, err)
		}
		text.WriteString(escape(text.String(), value))
	}
	return text.String(), nil
}

// Value is the result of an expression.
type Value struct {
	// Text is a string as it is, and anything else as JSON.
	Text     string
	IsString bool
}

func (e *expression) value(variables map[string]any) (Value, error) {
	result, _, err := e.program.Eval(variables)
	if err != nil {
		return Value{}, withoutValues(err, e.source)
	}
	if text, ok := result.Value().(string); ok {
		return Value{Text: text, IsString: true}, nil
	}
	native, err := result.ConvertToNative(reflect.TypeFor[*structpb.Value]())
	converted, ok := native.(*structpb.Value)
	if err != nil || !ok {
		return Value{}, ErrUnfitValue
	}
	if text, ok := converted.AsInterface().(string); ok {
		return Value{Text: text, IsString: true}, nil
	}
	data, err := json.Marshal(converted.AsInterface())
	if err != nil {
		return Value{}, ErrUnfitValue
	}
	return Value{Text: string(data)}, nil
}

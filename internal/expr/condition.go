package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/interpreter"
)

// The ways in which an evaluation fails.
var (
	ErrMissingField = errors.New("no such field")
	ErrTooCostly    = errors.New("the expression exceeds the cost limit")
	ErrNotBool      = errors.New("the result is not a bool")
	ErrUnfitValue   = errors.New("a value has the wrong type, format or range")
)

// Condition is a compiled expression that is true or false. It is safe for
// concurrent use.
type Condition struct {
	*expression
}

// Reads returns what the condition reads.
func (c *Condition) Reads() []Read { return c.reads }

// String returns the expression as it was written.
func (c *Condition) String() string { return c.source }

// Eval evaluates the condition. Its errors never quote the variables' values,
// which may be secret.
func (c *Condition) Eval(variables map[string]any) (bool, error) {
	value, _, err := c.program.Eval(variables)
	if err != nil {
		return false, withoutValues(err, c.source)
	}
	result, ok := value.Value().(bool)
	if !ok {
		return false, ErrNotBool
	}
	return result, nil
}

// withoutValues replaces an error of CEL's, since many of those quote an operand.
func withoutValues(err error, source string) error {
	if _, ok := errors.AsType[interpreter.EvalCancelledError](err); ok {
		return ErrTooCostly
	}
	key, ok := strings.CutPrefix(err.Error(), "no such key: ")
	if !ok {
		return ErrUnfitValue
	}
	// A computed key, as in a[b.password], is a value too.
	if !slices.Contains(strings.FieldsFunc(source, endsName), key) {
		return ErrMissingField
	}
	return fmt.Errorf("%w: %s", ErrMissingField, key)
}

func endsName(r rune) bool { return strings.ContainsRune(" \t\r\n.,?:!=<>&|+*()[]{}'\"", r) }

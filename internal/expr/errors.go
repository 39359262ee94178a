package expr

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"cel.dev/cel-go/interpreter"
)

// The errors that evaluating an expression can return. None of them contains a variable's value.
var (
	ErrMissingField = errors.New("no such field")
	ErrMissingItem  = errors.New("a list is empty, or too short for the index")
	ErrTooCostly    = errors.New("the expression exceeds the cost limit")
	ErrNotBool      = errors.New("the result is not a bool")
	ErrInvalidValue = errors.New("a value has the wrong type, format or range")
)

var missingItem = regexp.MustCompile(`^index (out of bounds|\S+ out of range in list)`)

// redactError replaces a CEL error with one of this package's errors, because many CEL errors quote an operand, which may be secret.
func redactError(err error, source string) error {
	if _, ok := errors.AsType[interpreter.EvalCancelledError](err); ok {
		return ErrTooCostly
	}
	// CEL has no error type for a missing item or key, so its message has to be matched.
	if missingItem.MatchString(err.Error()) {
		return ErrMissingItem
	}
	key, ok := strings.CutPrefix(err.Error(), "no such key: ")
	if !ok {
		return ErrInvalidValue
	}
	// Name the key only if it is written in the expression. A computed key, as in a[b.password], may be secret.
	if !slices.Contains(strings.FieldsFunc(source, isNameDelimiter), key) {
		return ErrMissingField
	}
	return fmt.Errorf("%w: %s", ErrMissingField, key)
}

func isNameDelimiter(r rune) bool { return strings.ContainsRune(" \t\r\n.,?:!=<>&|+*()[]{}'\"", r) }

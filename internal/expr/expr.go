// Package expr evaluates CEL expressions that users write, within limits on
// their length and cost. It does no I/O and reads no clock.
package expr

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"
)

const (
	// MaxLength is the size of the longest expression, in bytes.
	MaxLength = 4096
	// MaxCost bounds one evaluation. It is the API server's limit for one rule.
	MaxCost = 1_000_000

	maxNesting = 64
	maxCached  = 512
)

// Env compiles expressions over a fixed set of variables. It is safe for
// concurrent use.
type Env struct {
	cel func() (*cel.Env, error)

	mu    sync.Mutex
	cache map[string]*Condition
}

// NewEnv declares variables that hold JSON-like values. It costs nothing until
// the first expression is compiled, so it may initialise a package variable.
func NewEnv(variables ...string) *Env {
	return &Env{
		cache: map[string]*Condition{},
		cel: sync.OnceValues(func() (*cel.Env, error) {
			options := []cel.EnvOption{
				cel.OptionalTypes(),
				cel.CrossTypeNumericComparisons(true),
				cel.ParserRecursionLimit(maxNesting),
				ext.Strings(),
			}
			for _, name := range variables {
				options = append(options, cel.Variable(name, cel.DynType))
			}
			return cel.NewEnv(options...)
		}),
	}
}

// Condition compiles an expression whose result is a bool. The error is one line.
func (e *Env) Condition(source string) (*Condition, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if condition, ok := e.cache[source]; ok {
		return condition, nil
	}
	program, err := e.compile(source, cel.BoolType)
	if err != nil {
		return nil, err
	}
	if len(e.cache) >= maxCached {
		clear(e.cache)
	}
	e.cache[source] = &Condition{source: source, program: program}
	return e.cache[source], nil
}

func (e *Env) compile(source string, want *cel.Type) (cel.Program, error) {
	if strings.TrimSpace(source) == "" {
		return nil, errors.New("the expression is empty")
	}
	if len(source) > MaxLength {
		return nil, fmt.Errorf("the expression has %d bytes, and the limit is %d", len(source), MaxLength)
	}
	env, err := e.cel()
	if err != nil {
		return nil, fmt.Errorf("setting up CEL: %w", err)
	}
	ast, issues := env.Compile(source)
	if issues.Err() != nil {
		// Later errors mostly follow from the first.
		first := issues.Errors()[0]
		if first.Location.Line() < 1 {
			return nil, errors.New(first.Message)
		}
		return nil, fmt.Errorf("at %d:%d: %s", first.Location.Line(), first.Location.Column()+1, first.Message)
	}
	if got := ast.OutputType(); !got.IsExactType(want) && !got.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("the result is of type %s, not %s", got, want)
	}
	return env.Program(ast, cel.CostLimit(MaxCost))
}

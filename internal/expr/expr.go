// Package expr evaluates CEL expressions that users write, within limits on
// their length and cost. It does no I/O and reads no clock.
package expr

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"

	"sluice.dev/sluice/internal/problem"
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
	variables []string
	cel       func() (*cel.Env, error)

	mu    sync.Mutex
	cache map[typed]*expression
}

// typed is a source, and the type that its result must have.
type typed struct {
	source string
	result *cel.Type
}

// expression is compiled CEL.
type expression struct {
	source  string
	program cel.Program
	reads   []Read
}

// NewEnv declares variables that hold JSON-like values. It costs nothing until
// the first expression is compiled, so it may initialise a package variable.
func NewEnv(variables ...string) *Env {
	return &Env{
		variables: variables,
		cache:     map[typed]*expression{},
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
	compiled, err := e.cached(source, cel.BoolType)
	if err != nil {
		return nil, err
	}
	return &Condition{compiled}, nil
}

func (e *Env) cached(source string, want *cel.Type) (*expression, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	key := typed{source, want}
	if compiled, ok := e.cache[key]; ok {
		return compiled, nil
	}
	compiled, err := e.compile(source, want)
	if err != nil {
		return nil, err
	}
	if len(e.cache) >= maxCached {
		clear(e.cache)
	}
	e.cache[key] = compiled
	return compiled, nil
}

func (e *Env) compile(source string, want *cel.Type) (*expression, error) {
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
		message := e.withNearest(first.Message)
		if first.Location.Line() < 1 {
			return nil, errors.New(message)
		}
		return nil, fmt.Errorf("at %d:%d: %s", first.Location.Line(), first.Location.Column()+1, message)
	}
	if got := ast.OutputType(); want != cel.DynType && !got.IsExactType(want) && !got.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("the result is of type %s, not %s", got, want)
	}
	program, err := env.Program(ast, cel.CostLimit(MaxCost))
	return &expression{source: source, program: program, reads: readsOf(ast, e.variables)}, err
}

var undeclared = regexp.MustCompile(`^(undeclared reference to '([^']*)').*`)

func (e *Env) withNearest(message string) string {
	match := undeclared.FindStringSubmatch(message)
	if match == nil {
		return message
	}
	if nearest := problem.Nearest(match[2], e.variables); nearest != "" {
		return fmt.Sprintf("%s; did you mean %s?", match[1], nearest)
	}
	return match[1]
}

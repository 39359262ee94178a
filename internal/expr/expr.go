// Package expr compiles and evaluates the CEL expressions that users write, with limits on their length and cost.
//
// An expression is a Condition, which is true or false, a Number, or part of a Template, which is text with embedded
// ${{ }} expressions. Evaluation errors never contain the values of variables, which may be secret.
// The package does no I/O and reads no clock.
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
	// MaxLength is the maximum length of an expression, in bytes.
	MaxLength = 4096
	// MaxCost is the maximum CEL cost of one evaluation. It is the same as the API server's limit for one validation rule.
	MaxCost = 1_000_000

	maxNesting = 64
	maxCached  = 512
)

// Env compiles expressions that may use a fixed set of variables, and caches the results. It is safe for concurrent use.
//
//	env := expr.NewEnv("self")
//	ready, err := env.Condition("self.status.brokers >= 3")
//	...
//	isReady, err := ready.Eval(map[string]any{"self": object})
type Env struct {
	variables []string
	cel       func() (*cel.Env, error)

	mu    sync.Mutex
	cache map[cacheKey]*expression
}

// cacheKey is an expression's source and the type that its result must have.
type cacheKey struct {
	source string
	result *cel.Type
}

// expression is a compiled CEL expression of any type.
type expression struct {
	source  string
	program cel.Program
	result  *cel.Type
	reads   []Read
	// checkCost is only called to validate new input. An expression in a stored program must still be evaluated.
	checkCost func() error
}

// Reads returns each use of a variable in the expression.
func (e *expression) Reads() []Read { return e.reads }

// NewEnv returns an Env with the named variables, which hold JSON-like values. CEL is only set up when the first
// expression is compiled, so NewEnv is cheap enough to initialize a package variable.
func NewEnv(variables ...string) *Env {
	return &Env{
		variables: variables,
		cache:     map[cacheKey]*expression{},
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

// Condition compiles a boolean expression. An error's message is a single line.
func (e *Env) Condition(source string) (*Condition, error) {
	compiled, err := e.compileCached(source, cel.BoolType)
	if err != nil {
		return nil, err
	}
	return &Condition{compiled}, nil
}

func (e *Env) compileCached(source string, want *cel.Type) (*expression, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	key := cacheKey{source, want}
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
		// Report only the first error, because later ones are usually caused by it.
		first := issues.Errors()[0]
		message := e.withSuggestion(first.Message)
		if first.Location.Line() < 1 {
			return nil, errors.New(message)
		}
		return nil, fmt.Errorf("at %d:%d: %s", first.Location.Line(), first.Location.Column()+1, message)
	}
	if got := ast.OutputType(); want != cel.DynType && !got.IsExactType(want) && !got.IsExactType(cel.DynType) {
		return nil, fmt.Errorf("the result is of type %s, not %s", got, want)
	}
	program, err := env.Program(ast, cel.CostLimit(MaxCost))
	if err != nil {
		return nil, err
	}
	return &expression{
		source: source, program: program, result: ast.OutputType(), reads: findReads(ast, e.variables),
		checkCost: sync.OnceValue(func() error { return checkCost(env, ast, program) }),
	}, nil
}

// undeclaredReference matches CEL's message for an unknown variable, for which CEL has no error type.
var undeclaredReference = regexp.MustCompile(`^(undeclared reference to '([^']*)').*`)

// withSuggestion shortens CEL's message about an unknown variable, and suggests a similar name if there is one.
func (e *Env) withSuggestion(message string) string {
	match := undeclaredReference.FindStringSubmatch(message)
	if match == nil {
		return message
	}
	if nearest := problem.Nearest(match[2], e.variables); nearest != "" {
		return fmt.Sprintf("%s; did you mean %s?", match[1], nearest)
	}
	return match[1]
}

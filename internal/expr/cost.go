package expr

import (
	"errors"
	"fmt"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/cost"
)

// CostFix tells the user what to do about ErrTooCostly.
const CostFix = "Simplify it: each nested all, exists, map or filter multiplies the cost."

// unknownCost separates real estimates from meaningless ones. CEL assumes 2^64 for a size that it does not know, so any
// estimate that involves such a size is higher.
const unknownCost = 1 << 56

// CheckCost returns an error that wraps ErrTooCostly if the expression can exceed MaxCost even on the smallest input.
// A cost that grows with the input shows only in Eval.
func (e *expression) CheckCost() error { return e.checkCost() }

// CheckCost is like Condition.CheckCost, for each of the template's expressions.
func (t *Template) CheckCost() error {
	for _, compiled := range t.compiled {
		if compiled == nil {
			continue
		}
		if err := compiled.checkCost(); err != nil {
			return err
		}
	}
	return nil
}

// checkCost uses CEL's estimate, which covers every branch, and a trial without variables, which finds the large values
// that functions build.
func checkCost(env *cel.Env, ast *cel.Ast, program cel.Program) error {
	tooCostly := fmt.Errorf("%w of %d", ErrTooCostly, MaxCost)
	if estimate, err := env.EstimateCost(ast, smallestInput{}); err == nil && estimate.Max > MaxCost && estimate.Max < unknownCost {
		return tooCostly
	}
	if _, _, err := program.Eval(cel.NoVars()); err != nil && errors.Is(redactError(err, ""), ErrTooCostly) {
		return tooCostly
	}
	return nil
}

// smallestInput tells CEL's estimator that every string, list and map of unknown size has one element.
type smallestInput struct{}

func (smallestInput) EstimateSize(cost.AstNode) *cost.SizeEstimate {
	return &cost.SizeEstimate{Min: 1, Max: 1}
}

func (smallestInput) EstimateCallCost(string, string, *cost.AstNode, []cost.AstNode) *cost.CallEstimate {
	return nil
}

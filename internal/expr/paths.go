package expr

import (
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
)

// Path is a variable and the fields that an expression takes from it, as far as they are written out.
type Path []string

// Read is one use of a variable.
type Read struct {
	Path Path
	// Optional says that it asks whether a field is there.
	Optional bool
	// Compared says that the value is compared with a literal: with Text if IsText, and else with a number or a bool.
	Compared, IsText bool
	Text             string
}

// readsOf lets callers check the names and types in variables whose fields CEL does not know.
func readsOf(compiled *cel.Ast, variables []string) []Read {
	var reads []Read
	for _, node := range ast.MatchDescendants(ast.NavigateAST(compiled.NativeRep()), ast.KindMatcher(ast.IdentKind)) {
		if !slices.Contains(variables, node.AsIdent()) {
			continue
		}
		read := Read{Path: Path{node.AsIdent()}}
		for parent, ok := node.Parent(); ok; parent, ok = parent.Parent() {
			field, selects := fieldOf(parent)
			if !selects {
				read.noteComparison(parent)
				break
			}
			read.Path, read.Optional = append(read.Path, field), read.Optional || asks(parent)
			// What has() is compared with says nothing of the field.
			if parent.Kind() == ast.SelectKind && parent.AsSelect().IsTestOnly() {
				break
			}
		}
		reads = append(reads, read)
	}
	return reads
}

func asks(selection ast.Expr) bool {
	if selection.Kind() == ast.SelectKind {
		return selection.AsSelect().IsTestOnly()
	}
	return selection.AsCall().FunctionName() != operators.Index
}

var comparisons = []string{operators.Equals, operators.NotEquals, operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals}

func (r *Read) noteComparison(e ast.Expr) {
	if e.Kind() != ast.CallKind || !slices.Contains(comparisons, e.AsCall().FunctionName()) {
		return
	}
	for _, operand := range e.AsCall().Args() {
		if operand.Kind() == ast.LiteralKind {
			r.Compared = true
			r.Text, r.IsText = operand.AsLiteral().Value().(string)
		}
	}
}

// fieldOf returns b for a.b, a.?b, a['b'] and a[?'b'].
func fieldOf(e ast.Expr) (string, bool) {
	if e.Kind() == ast.SelectKind {
		return e.AsSelect().FieldName(), true
	}
	if e.Kind() != ast.CallKind || !slices.Contains([]string{operators.Index, operators.OptIndex, operators.OptSelect}, e.AsCall().FunctionName()) {
		return "", false
	}
	key := e.AsCall().Args()[1]
	if key.Kind() != ast.LiteralKind {
		return "", false
	}
	field, ok := key.AsLiteral().Value().(string)
	return field, ok
}

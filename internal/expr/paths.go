package expr

import (
	"slices"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
)

// Path is a variable and the fields that an expression takes from it, as far as they are written out.
type Path []string

// pathsOf lets callers check the names in variables whose fields CEL does not know.
func pathsOf(compiled *cel.Ast, variables []string) []Path {
	var paths []Path
	for _, node := range ast.MatchDescendants(ast.NavigateAST(compiled.NativeRep()), ast.KindMatcher(ast.IdentKind)) {
		if !slices.Contains(variables, node.AsIdent()) {
			continue
		}
		path := Path{node.AsIdent()}
		for parent, ok := node.Parent(); ok; parent, ok = parent.Parent() {
			field, selects := fieldOf(parent)
			if !selects {
				break
			}
			path = append(path, field)
		}
		paths = append(paths, path)
	}
	return paths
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

package graph

import (
	"slices"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
)

// BindingsOf returns the bundle's RoleBindings and ClusterRoleBindings that grant permissions to a ServiceAccount.
func BindingsOf(b bundle.Bundle, account bundle.Ref) []bundle.Ref {
	covering := setsContaining(account)
	var bindings []bundle.Ref
	for _, object := range b.Objects {
		ref := object.Ref()
		covers := func(subject map[string]any) bool {
			accounts, ok := serviceAccountsOf(field.StringMap(subject, ""), ref.Namespace)
			return ok && slices.Contains(covering, accounts)
		}
		isBinding := ref.GroupKind() == roleBinding || ref.GroupKind() == clusterRoleBinding
		if isBinding && slices.ContainsFunc(field.All[map[string]any](object.Object, "subjects"), covers) {
			bindings = append(bindings, ref)
		}
	}
	return bindings
}

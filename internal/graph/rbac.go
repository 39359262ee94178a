package graph

import (
	"cmp"
	"strings"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// serviceAccountSet is the ServiceAccounts that an RBAC subject covers: one ServiceAccount, all in a namespace
// (name is empty), or all in the cluster (both fields are empty).
type serviceAccountSet struct{ namespace, name string }

// setsContaining returns the three sets that contain a ServiceAccount.
func setsContaining(serviceAccount bundle.Ref) []serviceAccountSet {
	return []serviceAccountSet{{serviceAccount.Namespace, serviceAccount.Name}, {namespace: serviceAccount.Namespace}, {}}
}

// rbacEdges makes each RoleBinding and ClusterRoleBinding depend on its role and its ServiceAccounts, and each workload
// depend on the bindings that grant permissions to its ServiceAccount.
func rbacEdges(c *catalog) []edge {
	var edges []edge
	bindings := map[serviceAccountSet][]int{}
	for _, i := range c.ofKind(roleBinding, clusterRoleBinding) {
		role := bundle.Ref{Group: rbacGroup, Kind: c.stringAt(i, "roleRef.kind"), Name: c.stringAt(i, "roleRef.name")}
		if role.Kind == "Role" {
			role.Namespace = c.refs[i].Namespace
		}
		edges = appendEdges(edges, i, c.find(role), Ready)

		for _, subject := range c.mapsAt(i, "subjects") {
			accounts, ok := serviceAccountsOf(field.StringMap(subject, ""), c.refs[i].Namespace)
			if !ok {
				continue
			}
			found := c.find(refTo(bundle.ServiceAccount, accounts.namespace, accounts.name))
			for _, account := range found {
				// When rendering without a cluster, the ServiceAccount may have no namespace although the subject has one.
				// Index the binding by the ServiceAccount's own namespace, which is what the workloads are matched against.
				accounts.namespace = c.refs[account].Namespace
			}
			edges = appendEdges(edges, i, found, Ready)
			bindings[accounts] = append(bindings[accounts], i)
		}
	}
	if len(bindings) == 0 {
		return edges
	}
	for _, i := range c.workloads {
		for _, ref := range workload.References(c.Objects[i]) {
			if ref.GroupKind() != bundle.ServiceAccount {
				continue
			}
			for _, accounts := range setsContaining(ref) {
				edges = appendEdges(edges, i, bindings[accounts], Ready)
			}
		}
	}
	return edges
}

// serviceAccountsOf returns the ServiceAccounts that a binding's subject covers. It returns false for other users and groups.
func serviceAccountsOf(subject map[string]string, bindingNamespace string) (serviceAccountSet, bool) {
	name := subject["name"]
	switch subject["kind"] {
	case bundle.ServiceAccount.Kind:
		return serviceAccountSet{cmp.Or(subject["namespace"], bindingNamespace), name}, name != ""
	case "User":
		rest, ok := strings.CutPrefix(name, "system:serviceaccount:")
		namespace, account, _ := strings.Cut(rest, ":")
		return serviceAccountSet{namespace, account}, ok && account != ""
	case "Group":
		if name == "system:serviceaccounts" {
			return serviceAccountSet{}, true
		}
		namespace, ok := strings.CutPrefix(name, "system:serviceaccounts:")
		return serviceAccountSet{namespace: namespace}, ok
	default:
		return serviceAccountSet{}, false
	}
}

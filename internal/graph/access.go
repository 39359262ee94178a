package graph

import (
	"cmp"
	"strings"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// accounts is one ServiceAccount, all those of a namespace (no name), or all there are (neither).
type accounts struct{ namespace, name string }

// accessEdges lead from bindings to their roles and accounts, and from
// workloads to the bindings that give their account its rights.
func accessEdges(c *catalog) []edge {
	var edges []edge
	bindings := map[accounts][]int{}
	for _, i := range c.ofKind(roleBinding, clusterRoleBinding) {
		role := bundle.Ref{Group: rbacGroup, Kind: c.text(i, "roleRef.kind"), Name: c.text(i, "roleRef.name")}
		if role.Kind == "Role" {
			role.Namespace = c.refs[i].Namespace
		}
		edges = link(edges, i, c.find(role), Ready)

		for _, subject := range c.maps(i, "subjects") {
			who, ok := accountsOf(field.Labels(subject, ""), c.refs[i].Namespace)
			if !ok {
				continue
			}
			found := c.find(refTo(bundle.Account, who.namespace, who.name))
			for _, account := range found {
				// The account may have been written without the namespace that its binding must give.
				who.namespace = c.refs[account].Namespace
			}
			edges = link(edges, i, found, Ready)
			bindings[who] = append(bindings[who], i)
		}
	}
	if len(bindings) == 0 {
		return edges
	}
	for _, i := range c.workloads {
		for _, ref := range workload.References(c.Objects[i]) {
			if ref.GroupKind() != bundle.Account {
				continue
			}
			for _, who := range []accounts{{ref.Namespace, ref.Name}, {namespace: ref.Namespace}, {}} {
				edges = link(edges, i, bindings[who], Ready)
			}
		}
	}
	return edges
}

// accountsOf returns the ServiceAccounts that the subject of a binding stands for, if any.
func accountsOf(subject map[string]string, bindingNamespace string) (accounts, bool) {
	name := subject["name"]
	switch subject["kind"] {
	case bundle.Account.Kind:
		return accounts{cmp.Or(subject["namespace"], bindingNamespace), name}, name != ""
	case "User":
		rest, ok := strings.CutPrefix(name, "system:serviceaccount:")
		namespace, account, _ := strings.Cut(rest, ":")
		return accounts{namespace, account}, ok && account != ""
	case "Group":
		if name == "system:serviceaccounts" {
			return accounts{}, true
		}
		namespace, ok := strings.CutPrefix(name, "system:serviceaccounts:")
		return accounts{namespace: namespace}, ok
	default:
		return accounts{}, false
	}
}

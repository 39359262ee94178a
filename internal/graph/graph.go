// Package graph orders an application's objects: what each must wait for
// before it is applied, and what must be gone before it is deleted.
package graph

import (
	"cmp"
	"slices"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
)

// Until is the state that a dependency must reach.
type Until string

const (
	// Ready is met when the dependency is ready. In a removal, when it is gone.
	Ready Until = "Ready"
	// Applied is met as soon as the dependency exists.
	Applied Until = "Applied"
	// Settled is met when the dependency is ready, or when it exists and the
	// release has stood still for a while. It yields where Ready could deadlock.
	Settled Until = "Settled"
)

// Need is one thing that an object waits for.
type Need struct {
	// Node is the index of an earlier node.
	Node  int   `json:"node"`
	Until Until `json:"until"`
}

// Node is an object with what it waits for: its Needs, and every node of a lower Wave.
type Node struct {
	Ref   bundle.Ref `json:"ref"`
	Wave  int        `json:"wave,omitempty"`
	Needs []Need     `json:"needs,omitempty"`
}

// Build returns a node for each object, in an order in which they can be
// applied, with workloads as late as possible. dependsOn maps kind[.group]/name
// to what it depends on; dependsOnAt, which may be nil, says where a key of it
// was written. The nodes are usable even if there are problems.
func Build(b bundle.Bundle, dependsOn map[string][]string, dependsOnAt func(key string) problem.Origin) ([]Node, problem.List) {
	c := newCatalog(b)
	waves, problems := explicitWaves(c)
	declared, misdeclared := declaredEdges(c, dependsOn, dependsOnAt)
	problems = append(problems, misdeclared...)

	g := newDAG(len(c.refs), waves)
	g.add(declared, func(loop []edge) { problems = append(problems, cycleProblem(c, loop)) })
	servers := findServers(c)
	g.add(prerequisiteEdges(c, servers), nil)
	g.add(preferredEdges(c, servers, g), nil)
	return nodes(c, g.order(c.runsPods), g.wave, g.needs), problems
}

// nodes renumbers objects by their place in order. needs holds the edges from each object.
func nodes(c *catalog, order, wave []int, needs [][]edge) []Node {
	place := make([]int, len(order))
	for position, object := range order {
		place[object] = position
	}
	result := make([]Node, len(order))
	for position, object := range order {
		var all []Need
		for _, e := range needs[object] {
			all = append(all, Need{Node: place[e.to], Until: e.until})
		}
		result[position] = Node{Ref: c.refs[object], Wave: wave[object], Needs: strictest(all)}
	}
	return result
}

// strictest sorts needs and keeps, of several on one node, the one that implies the others.
func strictest(needs []Need) []Need {
	strictFirst := []Until{Ready, Settled, Applied}
	slices.SortFunc(needs, func(a, b Need) int {
		return cmp.Or(cmp.Compare(a.Node, b.Node),
			cmp.Compare(slices.Index(strictFirst, a.Until), slices.Index(strictFirst, b.Until)))
	})
	return slices.CompactFunc(needs, func(a, b Need) bool { return a.Node == b.Node })
}

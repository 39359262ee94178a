package graph

import (
	"maps"
	"slices"

	"sluice.dev/sluice/internal/bundle"
)

// Removal returns a node for each object, in an order in which they can be
// deleted: a node's Needs, and all nodes of a lower Wave, must be gone first.
// It ignores bad declarations and cycles, which must never block a deletion.
func Removal(b bundle.Bundle, dependsOn map[string][]string) []Node {
	c := newCatalog(b)
	waves, _ := explicitWaves(c)
	declared, _ := declaredEdges(c, dependsOn, nil)
	servers := findServers(c)

	// A registration that outlives its backend can block every other deletion,
	// so it goes first whatever is declared.
	registrations := backendEdges(servers)
	for _, e := range registrations {
		if wave, explicit := waves[e.to]; explicit && wave > waves[e.from] {
			waves[e.from] = wave
		}
	}
	g := newDAG(len(c.refs), waves)
	g.add(slices.Concat(registrations, declared, prerequisiteEdges(c, servers)), nil)
	preferred := preferredEdges(c, servers, g)
	g.add(slices.Concat(finalizerEdges(c, g), preferred), nil)

	order := g.order(c.runsPods)
	slices.Reverse(order)
	negated := make([]int, len(order))
	reversed := make([][]edge, len(order))
	for object, dependents := range g.neededBy {
		negated[object] = -g.wave[object]
		for _, e := range dependents {
			reversed[object] = append(reversed[object], edge{from: object, to: e.from, until: Ready})
		}
	}
	return nodes(c, order, negated, reversed)
}

// finalizerEdges make the resources of bundled CRDs depend on every workload,
// as any may be the operator that lifts their finalizers. Between waves, the
// waves decide.
func finalizerEdges(c *catalog, g *dag) []edge {
	resources, workloads := map[int][]int{}, map[int][]int{}
	for _, i := range g.order(c.runsPods) {
		if c.runsPods[i] {
			workloads[g.wave[i]] = append(workloads[g.wave[i]], i)
		} else if len(c.definition(i)) > 0 {
			resources[g.wave[i]] = append(resources[g.wave[i]], i)
		}
	}
	var edges []edge
	for _, wave := range slices.Sorted(maps.Keys(resources)) {
		all := workloads[wave]
		through := all
		if len(resources[wave])*len(all) > maxPairs {
			// No workload depends on the last, so it can stand for the others.
			last := len(all) - 1
			edges = link(edges, all[last], all[:last], Ready)
			through = all[last:]
		}
		for _, i := range resources[wave] {
			if len(g.neededBy[i]) > 0 {
				// The go-between may be among what depends on it.
				edges = link(edges, i, all, Ready)
				continue
			}
			edges = link(edges, i, through, Ready)
		}
	}
	return edges
}

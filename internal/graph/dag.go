package graph

import (
	"math"
	"slices"
)

// edge says that one object waits for another.
type edge struct {
	from, to int
	until    Until
	// preferred marks an edge that from can do without, so it moves nothing to a lower wave.
	preferred bool
	// declared is nil for an inferred edge.
	declared *declaration
}

// link appends an edge from one object to each of several.
func link(edges []edge, from int, to []int, until Until) []edge {
	for _, dependency := range to {
		edges = append(edges, edge{from: from, to: dependency, until: until})
	}
	return edges
}

// dag is a graph that refuses any edge that would deadlock it: one that closes
// a cycle, or that waits for something that must be in a later wave.
type dag struct {
	needs, neededBy [][]edge
	// wave can be lowered as far as floor: an object's explicit wave, or else the
	// highest explicit wave among what it needs.
	wave, floor []int
	// The edges that last moved wave and floor, which explain a refusal.
	loweredBy, flooredBy []*edge
}

func newDAG(size int, explicitWaves map[int]int) *dag {
	g := &dag{
		needs: make([][]edge, size), neededBy: make([][]edge, size),
		wave: make([]int, size), floor: slices.Repeat([]int{math.MinInt}, size),
		loweredBy: make([]*edge, size), flooredBy: make([]*edge, size),
	}
	for object, wave := range explicitWaves {
		g.wave[object], g.floor[object] = wave, wave
	}
	return g
}

// add adds the edges that it can, earlier ones first. For each of the others it
// calls refused, if set, with the chain of edges that rules it out, beginning at
// an object that waits for itself or for a later wave.
func (g *dag) add(edges []edge, refused func(chain []edge)) {
	search := newCycleSearch(g, edges)
	for _, e := range edges {
		if e.preferred && g.wave[e.to] > g.wave[e.from] {
			continue
		}
		if g.floor[e.to] > g.wave[e.from] {
			if refused != nil {
				refused(g.waveConflict(e))
			}
			continue
		}
		if search.closes(e) {
			if refused != nil {
				refused(search.cycle(e))
			}
			continue
		}
		g.needs[e.from] = append(g.needs[e.from], e)
		g.neededBy[e.to] = append(g.neededBy[e.to], e)
		g.lowerWave(e)
		g.raiseFloor(e)
	}
}

func (g *dag) lowerWave(e edge) {
	if g.wave[e.to] <= g.wave[e.from] {
		return
	}
	g.wave[e.to], g.loweredBy[e.to] = g.wave[e.from], new(e)
	for _, next := range g.needs[e.to] {
		g.lowerWave(next)
	}
}

func (g *dag) raiseFloor(e edge) {
	if g.floor[e.from] >= g.floor[e.to] {
		return
	}
	g.floor[e.from], g.flooredBy[e.from] = g.floor[e.to], new(e)
	for _, previous := range g.neededBy[e.from] {
		g.raiseFloor(previous)
	}
}

// waveConflict extends e both ways, to the two objects whose waves it contradicts.
func (g *dag) waveConflict(e edge) []edge {
	chain := []edge{e}
	for up := g.loweredBy[e.from]; up != nil; up = g.loweredBy[up.from] {
		chain = append(chain, *up)
	}
	slices.Reverse(chain)
	for down := g.flooredBy[e.to]; down != nil; down = g.flooredBy[down.to] {
		chain = append(chain, *down)
	}
	return chain
}

// closure returns the given objects and all that they need, however indirectly.
func (g *dag) closure(objects []int) map[int]bool {
	reached := map[int]bool{}
	for pending := slices.Clone(objects); len(pending) > 0; pending = pending[1:] {
		if object := pending[0]; !reached[object] {
			reached[object] = true
			for _, e := range g.needs[object] {
				pending = append(pending, e.to)
			}
		}
	}
	return reached
}

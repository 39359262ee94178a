package graph

import "slices"

// cycleSearch tells whether an edge would close a cycle. A search for every
// edge would be quadratic, so it first finds the strongly connected components
// that the graph would have with all the candidates: only within one can there
// be a cycle, and nearly all are single objects.
type cycleSearch struct {
	graph     *dag
	component []int
	// reachedIn holds the round in which an object was last reached, and reachedBy the edge.
	round     int
	reachedIn []int
	reachedBy []*edge
}

func newCycleSearch(g *dag, candidates []edge) *cycleSearch {
	size := len(g.needs)
	next := make([][]int, size)
	for _, edges := range append([][]edge{candidates}, g.needs...) {
		for _, e := range edges {
			next[e.from] = append(next[e.from], e.to)
		}
	}
	return &cycleSearch{graph: g, component: components(next), reachedIn: make([]int, size), reachedBy: make([]*edge, size)}
}

func (s *cycleSearch) closes(e edge) bool {
	if s.component[e.from] != s.component[e.to] {
		return false
	}
	s.round++
	s.reachedIn[e.to] = s.round
	queue := []int{e.to}
	for head := 0; head < len(queue) && s.reachedIn[e.from] != s.round; head++ {
		needs := s.graph.needs[queue[head]]
		for i := range needs {
			if to := needs[i].to; s.reachedIn[to] != s.round && s.component[to] == s.component[e.to] {
				s.reachedIn[to], s.reachedBy[to] = s.round, &needs[i]
				queue = append(queue, to)
			}
		}
	}
	return s.reachedIn[e.from] == s.round
}

// cycle returns the shortest cycle that e closes, ending with e. closes(e) must have just been true.
func (s *cycleSearch) cycle(e edge) []edge {
	chain := []edge{e}
	for at := e.from; at != e.to; at = s.reachedBy[at].from {
		chain = append(chain, *s.reachedBy[at])
	}
	slices.Reverse(chain)
	return chain
}

// components numbers the strongly connected components from 1, by Tarjan's algorithm.
func components(next [][]int) []int {
	var (
		component = make([]int, len(next))
		entered   = make([]int, len(next))
		open      []int
		clock     int
		visit     func(object int) int
	)
	visit = func(object int) int {
		clock++
		entered[object] = clock
		earliest, base := clock, len(open)
		open = append(open, object)
		for _, to := range next[object] {
			if entered[to] == 0 {
				earliest = min(earliest, visit(to))
			} else if component[to] == 0 {
				earliest = min(earliest, entered[to])
			}
		}
		if earliest == entered[object] {
			for _, member := range open[base:] {
				component[member] = earliest
			}
			open = open[:base]
		}
		return earliest
	}
	for object := range next {
		if entered[object] == 0 {
			visit(object)
		}
	}
	return component
}

package graph

import (
	"cmp"
	"slices"
)

// order sorts the objects topologically. Of those that are free, the lowest
// wave goes first, then those that are not late, then the bundle's order.
func (g *dag) order(late []bool) []int {
	lateness := func(object int) int {
		if late[object] {
			return 1
		}
		return 0
	}
	// The next object is kept at the end, where taking it is cheap.
	lastFirst := func(a, b int) int {
		return cmp.Or(cmp.Compare(g.wave[b], g.wave[a]), cmp.Compare(lateness(b), lateness(a)), cmp.Compare(b, a))
	}
	var free []int
	waiting := make([]int, len(g.needs))
	for object, needs := range g.needs {
		waiting[object] = len(needs)
		if len(needs) == 0 {
			free = append(free, object)
		}
	}
	slices.SortFunc(free, lastFirst)

	order := make([]int, 0, len(g.needs))
	for len(free) > 0 {
		next := free[len(free)-1]
		free = free[:len(free)-1]
		order = append(order, next)
		for _, e := range g.neededBy[next] {
			if waiting[e.from]--; waiting[e.from] == 0 {
				at, _ := slices.BinarySearchFunc(free, e.from, lastFirst)
				free = slices.Insert(free, at, e.from)
			}
		}
	}
	return order
}

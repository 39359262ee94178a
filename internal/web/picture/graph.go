// Package picture works out where the parts of the dashboard's drawings go. It is pure.
package picture

import (
	"cmp"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/workload"
)

// The sizes of a graph, in pixels.
const (
	BoxWidth          = 196
	BoxHeight         = 46
	columnGap, rowGap = 44, 10
	margin            = 2
	longestName       = 21
	// unfolded is how many objects are drawn before those that are all well are folded away.
	unfolded = 60
)

// Graph is a release's objects. Those with no edge between them are in separate Islands, which a page can wrap.
type Graph struct {
	Islands, Folded []Island
	// InFold counts the objects of Folded.
	InFold int
}

// Island is objects that edges connect, each to the right of what it waits for.
type Island struct {
	Width, Height int
	Boxes         []Box
	Lines         []Line
	worst         int
}

// Box is one object.
type Box struct {
	report.Object
	X, Y        int
	Label, Tone string
}

// Line is an edge. Serves marks one from a workload to its Service, which neither waits for.
type Line struct {
	Path   string
	Serves bool
}

// tones are from worst to best.
var tones = []string{"bad", "warn", "busy", "wait", "idle", "good"}

// ToneOf returns the colour and sign of a state, whether that is of a release, a step or an object.
func ToneOf(state string) string {
	switch state {
	case "Complete", "Succeeded", "Ready", "Success":
		return "good"
	case "Failed", "RolledBack", "Invalid", "Forbidden", "Failure":
		return "bad"
	case "Progressing", "Running", "Deleting":
		return "busy"
	case "Waiting", "Frozen", "Suspended":
		return "wait"
	case "RollingBack", "Ignored", "Failing", "Unverified":
		return "warn"
	}
	return "idle"
}

type vertex struct {
	object report.Object
	// needs and serves hold the vertices to its left.
	needs, serves []int
	column        int
}

// Draw lays out the objects of a target, and any others that have a state. Applied, which may be empty, tells what its Services select.
func Draw(target program.Target, applied bundle.Bundle, states []report.Object) Graph {
	vertices := verticesOf(target, applied, states)
	var g Graph
	for _, members := range islandsOf(vertices) {
		g.Islands = append(g.Islands, layOut(vertices, members))
	}
	// Only trouble goes first, so that islands keep their places as their objects get ready.
	untroubled := slices.Index(tones, "busy")
	slices.SortStableFunc(g.Islands, func(a, b Island) int {
		return cmp.Or(cmp.Compare(min(a.worst, untroubled), min(b.worst, untroubled)), cmp.Compare(b.Width, a.Width), cmp.Compare(b.Height, a.Height))
	})
	if len(vertices) <= unfolded {
		return g
	}
	drawn := 0
	g.Islands = slices.DeleteFunc(g.Islands, func(island Island) bool {
		first := drawn == 0
		drawn += len(island.Boxes)
		if first || drawn <= unfolded/2 || tones[island.worst] != "good" {
			return false
		}
		g.Folded, g.InFold = append(g.Folded, island), g.InFold+len(island.Boxes)
		return true
	})
	return g
}

func verticesOf(target program.Target, applied bundle.Bundle, states []report.Object) []vertex {
	vertices, at, needed := make([]vertex, len(target.Present)), map[bundle.Ref]int{}, map[int]bool{}
	for i, node := range target.Present {
		at[node.Ref] = i
		vertices[i].object = report.Object{Group: node.Ref.Group, Kind: node.Ref.Kind, Namespace: node.Ref.Namespace, Name: node.Ref.Name, State: v1alpha1.ObjectPending}
		for _, need := range node.Needs {
			// All need their Namespace, and to draw that would join everything.
			if target.Present[need.Node].Ref.GroupKind() != bundle.Namespace {
				vertices[i].needs, needed[need.Node] = append(vertices[i].needs, need.Node), true
				vertices[i].column = max(vertices[i].column, vertices[need.Node].column+1)
			}
		}
	}
	index := workload.NewIndex(applied.Objects)
	for _, service := range applied.Objects {
		for _, behind := range index.Behind(service) {
			i, known := at[service.Ref()]
			if j, drawn := at[applied.Objects[behind].Ref()]; known && drawn && !needed[i] {
				vertices[i].serves, vertices[i].column = append(vertices[i].serves, j), max(vertices[i].column, vertices[j].column+1)
			}
		}
	}
	for _, object := range states {
		if i, known := at[object.Ref()]; known {
			vertices[i].object = object
		} else {
			vertices = append(vertices, vertex{object: object})
		}
	}
	// What needs nothing goes just left of the first that needs it, and not to the far edge.
	nearest := map[int]int{}
	for _, v := range vertices {
		for _, j := range slices.Concat(v.needs, v.serves) {
			nearest[j] = min(cmp.Or(nearest[j], v.column), v.column)
		}
	}
	for j, column := range nearest {
		if len(vertices[j].needs) == 0 {
			vertices[j].column = column - 1
		}
	}
	return vertices
}

func islandsOf(vertices []vertex) [][]int {
	parent := make([]int, len(vertices))
	for i := range parent {
		parent[i] = i
	}
	root := func(i int) int {
		for ; parent[i] != i; i = parent[i] {
			parent[i] = parent[parent[i]]
		}
		return i
	}
	for i, v := range vertices {
		for _, j := range slices.Concat(v.needs, v.serves) {
			parent[root(i)] = root(j)
		}
	}
	members := make([][]int, len(vertices))
	for i := range vertices {
		members[root(i)] = append(members[root(i)], i)
	}
	return slices.DeleteFunc(members, func(island []int) bool { return len(island) == 0 })
}

func layOut(vertices []vertex, members []int) Island {
	var columns [][]int
	neighbours := map[int][]int{}
	for _, i := range members {
		for len(columns) <= vertices[i].column {
			columns = append(columns, nil)
		}
		columns[vertices[i].column] = append(columns[vertices[i].column], i)
		for _, j := range slices.Concat(vertices[i].needs, vertices[i].serves) {
			neighbours[i], neighbours[j] = append(neighbours[i], j), append(neighbours[j], i)
		}
	}
	island, y := Island{Width: len(columns)*(BoxWidth+columnGap) - columnGap + 2*margin, worst: len(tones) - 1}, place(columns, neighbours)
	x := func(i int) int { return margin + vertices[i].column*(BoxWidth+columnGap) }
	for _, i := range members {
		v := vertices[i]
		box := Box{Object: v.object, X: x(i), Y: y[i], Label: shorten(v.object.Name), Tone: ToneOf(v.object.StateWord())}
		island.Boxes, island.Height = append(island.Boxes, box), max(island.Height, y[i]+BoxHeight+margin)
		island.worst = min(island.worst, slices.Index(tones, box.Tone))
		for k, j := range slices.Concat(v.needs, v.serves) {
			// An edge that another implies only adds to the tangle.
			if !slices.ContainsFunc(v.needs, func(other int) bool { return slices.Contains(vertices[other].needs, j) }) {
				x1, y1, x2, y2 := x(j)+BoxWidth, y[j]+BoxHeight/2, x(i), y[i]+BoxHeight/2
				path := fmt.Sprintf("M%d %dH%dC%d %d %d %d %d %dm-5 -4l5 4l-5 4", x1, y1, x2-columnGap, x2-columnGap/2, y1, x2-columnGap/2, y2, x2-2, y2)
				island.Lines = append(island.Lines, Line{Path: path, Serves: k >= len(v.needs)})
			}
		}
	}
	return island
}

// place gives each vertex a height near that of its neighbours, with no two of a column in one place.
func place(columns [][]int, neighbours map[int][]int) map[int]int {
	const sweeps, pitch = 4, BoxHeight + rowGap
	y, tallest := map[int]int{}, 0
	for _, column := range columns {
		for row, i := range column {
			y[i], tallest = margin+row*pitch, max(tallest, len(column))
		}
	}
	for range sweeps {
		for _, column := range columns {
			wanted := map[int]int{}
			for _, i := range column {
				for _, j := range neighbours[i] {
					wanted[i] += y[j]
				}
				wanted[i] /= max(1, len(neighbours[i]))
			}
			slices.SortStableFunc(column, func(a, b int) int { return cmp.Compare(wanted[a], wanted[b]) })
			floor := margin
			for row, i := range column {
				y[i] = min(max(wanted[i], floor), margin+(tallest-len(column)+row)*pitch)
				floor = y[i] + pitch
			}
		}
	}
	return y
}

// shorten keeps both ends of a name: those of one application differ at the end.
func shorten(name string) string {
	if letters := []rune(name); len(letters) > longestName {
		return string(letters[:longestName/2-2]) + "…" + string(letters[len(letters)-longestName/2-2:])
	}
	return name
}

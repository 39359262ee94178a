// Package picture computes the layout of the dashboard's SVG drawings: the dependency graph of a release's objects,
// the plot of a check's samples, and the bar of a traffic split. It returns coordinates, which the templates turn into SVG.
// It does no I/O.
package picture

import (
	"cmp"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload"
)

// The dimensions of a graph, in pixels.
const (
	BoxWidth          = 196
	BoxHeight         = 46
	columnGap, rowGap = 44, 10
	margin            = 2
)

const (
	// maxLabelLength is the number of characters of a name that fit in a box.
	maxLabelLength = 21
	// collapseAbove is the number of objects above which components that are entirely ready are collapsed.
	collapseAbove = 60
)

// Graph is the layout of a release's objects, split into connected components so that a page can wrap them.
//
// For example, a ConfigMap, the Deployment that mounts it and that Deployment's Service form one component with three
// columns, in that order. An unrelated CronJob is a second component, with a single box.
type Graph struct {
	Components []Component
	// Collapsed are the components that the page hides at first. They contain CollapsedObjects objects, all of them ready.
	Collapsed        []Component
	CollapsedObjects int
}

// HasLines reports whether any two objects are connected. None are if the user cannot read the dependencies.
func (g Graph) HasLines() bool {
	return slices.ContainsFunc(slices.Concat(g.Components, g.Collapsed), func(c Component) bool { return len(c.Lines) > 0 })
}

// Component is a group of connected objects. Each object is to the right of its dependencies.
type Component struct {
	Width, Height int
	Boxes         []Box
	Lines         []Line
	// worstTone is the index in tones of the worst state of any object.
	worstTone int
}

// Box is one object.
type Box struct {
	report.Object
	X, Y        int
	Label, Tone string
}

// Line is an arrow between two boxes.
type Line struct {
	// Path is the SVG path data.
	Path string
	// Serves is set for an arrow from a workload to the Service that selects it. That is not a dependency.
	Serves bool
}

// tones are ordered from worst to best.
var tones = []string{"bad", "warn", "busy", "wait", "idle", "good"}

// ToneOf returns the tone for the state of a release, step or object. A tone is the name of a CSS class and of an icon.
func ToneOf(state string) string {
	switch state {
	case "Complete", "Succeeded", "Ready", "Success", "Healthy":
		return "good"
	case "Failed", "RolledBack", "Invalid", "Forbidden", "Failure", "Degraded":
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
	// needs and serves are the indexes of the object's dependencies and, for a Service, of the workloads that it selects.
	// Both are drawn to its left.
	needs, serves []int
	column        int
}

// Draw lays out the objects of a target, and any other objects in states.
// applied is used to find the workloads that each Service selects, and may be empty.
func Draw(target program.Target, applied bundle.Bundle, states []report.Object) Graph {
	vertices := verticesOf(target, applied, states)
	var components []Component
	for _, members := range componentsOf(vertices) {
		components = append(components, layOut(vertices, members))
	}
	// Only failures and warnings move a component to the front, so that components keep their places while objects become ready.
	normal := slices.Index(tones, "busy")
	slices.SortStableFunc(components, func(a, b Component) int {
		return cmp.Or(min(a.worstTone, normal)-min(b.worstTone, normal), b.Width-a.Width, b.Height-a.Height)
	})
	var g Graph
	objects := 0
	for i, component := range components {
		objects += len(component.Boxes)
		if len(vertices) > collapseAbove && i > 0 && objects > collapseAbove/2 && tones[component.worstTone] == "good" {
			g.Collapsed = append(g.Collapsed, component)
			g.CollapsedObjects += len(component.Boxes)
		} else {
			g.Components = append(g.Components, component)
		}
	}
	return g
}

// verticesOf builds the vertices and assigns their columns. It relies on target.Present being in dependency order.
func verticesOf(target program.Target, applied bundle.Bundle, states []report.Object) []vertex {
	vertices := make([]vertex, len(target.Present))
	indexOf := map[bundle.Ref]int{}
	hasDependents := map[int]bool{}
	for i, node := range target.Present {
		v, ref := &vertices[i], node.Ref
		indexOf[ref] = i
		v.object = report.Object{Group: ref.Group, Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name, State: v1alpha1.ObjectPending}
		for _, need := range node.Dependencies {
			// Every object depends on its Namespace, so drawing that dependency would connect everything.
			if target.Present[need.Node].Ref.GroupKind() != bundle.Namespace {
				v.needs = append(v.needs, need.Node)
				v.column = max(v.column, vertices[need.Node].column+1)
				hasDependents[need.Node] = true
			}
		}
	}
	index := workload.NewIndex(applied.Objects)
	for _, service := range applied.Objects {
		for _, selected := range index.SelectedBy(service) {
			i, hasService := indexOf[service.Ref()]
			j, hasWorkload := indexOf[applied.Objects[selected].Ref()]
			// A Service that other objects depend on must stay to their left, so it gets no arrow from its workloads.
			if hasService && hasWorkload && !hasDependents[i] {
				vertices[i].serves = append(vertices[i].serves, j)
				vertices[i].column = max(vertices[i].column, vertices[j].column+1)
			}
		}
	}
	for _, object := range states {
		if i, ok := indexOf[object.Ref()]; ok {
			vertices[i].object = object
		} else {
			vertices = append(vertices, vertex{object: object})
		}
	}
	// Move each object with no dependencies next to its nearest dependent, instead of leaving it in the first column.
	nearest := map[int]int{}
	for _, v := range vertices {
		for _, j := range v.predecessors() {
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

func (v vertex) predecessors() []int { return slices.Concat(v.needs, v.serves) }

// componentsOf returns the vertex indexes of each connected component, using union-find.
func componentsOf(vertices []vertex) [][]int {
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
		for _, j := range v.predecessors() {
			parent[root(i)] = root(j)
		}
	}
	members := make([][]int, len(vertices))
	for i := range vertices {
		members[root(i)] = append(members[root(i)], i)
	}
	return slicesx.Filter(members, func(component []int) bool { return len(component) > 0 })
}

// layOut computes the boxes and arrows of one component.
func layOut(vertices []vertex, members []int) Component {
	var columns [][]int
	neighbors := map[int][]int{}
	for _, i := range members {
		for len(columns) <= vertices[i].column {
			columns = append(columns, nil)
		}
		columns[vertices[i].column] = append(columns[vertices[i].column], i)
		for _, j := range vertices[i].predecessors() {
			neighbors[i] = append(neighbors[i], j)
			neighbors[j] = append(neighbors[j], i)
		}
	}
	c := Component{Width: len(columns)*(BoxWidth+columnGap) - columnGap + 2*margin, worstTone: len(tones) - 1}
	x := func(i int) int { return margin + vertices[i].column*(BoxWidth+columnGap) }
	y := placeVertically(columns, neighbors)
	for _, i := range members {
		v := vertices[i]
		box := Box{Object: v.object, X: x(i), Y: y[i], Label: shorten(v.object.Name), Tone: ToneOf(v.object.StateWord())}
		c.Boxes = append(c.Boxes, box)
		c.Height = max(c.Height, y[i]+BoxHeight+margin)
		c.worstTone = min(c.worstTone, slices.Index(tones, box.Tone))
		for k, j := range v.predecessors() {
			// Omit an edge that two others imply: with a → b and b → c, an arrow a → c only adds clutter.
			if !slices.ContainsFunc(v.needs, func(other int) bool { return slices.Contains(vertices[other].needs, j) }) {
				path := arrowPath(x(j)+BoxWidth, y[j]+BoxHeight/2, x(i), y[i]+BoxHeight/2)
				c.Lines = append(c.Lines, Line{Path: path, Serves: k >= len(v.needs)})
			}
		}
	}
	return c
}

// arrowPath returns SVG path data for a horizontal line, a curve across the last column gap, and an arrowhead at x2, y2.
func arrowPath(x1, y1, x2, y2 int) string {
	return fmt.Sprintf("M%d %dH%dC%d %d %d %d %d %dm-5 -4l5 4l-5 4", x1, y1, x2-columnGap, x2-columnGap/2, y1, x2-columnGap/2, y2, x2-2, y2)
}

// placeVertically returns the y coordinate of each vertex. Each sweep moves a vertex towards the average y of its
// neighbors, while keeping the boxes of a column apart and within the height of the tallest column.
func placeVertically(columns [][]int, neighbors map[int][]int) map[int]int {
	const sweeps, pitch = 4, BoxHeight + rowGap
	y := map[int]int{}
	tallest := 0
	for _, column := range columns {
		tallest = max(tallest, len(column))
		for row, i := range column {
			y[i] = margin + row*pitch
		}
	}
	for range sweeps {
		for _, column := range columns {
			wanted := map[int]int{}
			for _, i := range column {
				for _, j := range neighbors[i] {
					wanted[i] += y[j]
				}
				wanted[i] /= max(1, len(neighbors[i]))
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

// shorten cuts the middle out of a long name. It keeps the end, because that is where the names in an application usually differ.
func shorten(name string) string {
	if letters := []rune(name); len(letters) > maxLabelLength {
		return string(letters[:maxLabelLength/2-2]) + "…" + string(letters[len(letters)-maxLabelLength/2-2:])
	}
	return name
}

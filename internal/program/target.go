package program

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/traffic"
)

// Target is a state of the cluster. Needs index the list that their node is in.
type Target struct {
	// Bundle holds the objects of Present.
	Bundle  v1alpha1.Digest `json:"bundle,omitempty"`
	Present []Node          `json:"present,omitempty"`
	Absent  []graph.Node    `json:"absent,omitempty"`
	// Restore puts back as much as it can: one object that fails or hangs holds up no other.
	Restore bool `json:"restore,omitempty"`
}

// Wanted returns the objects of Present.
func (t Target) Wanted() []bundle.Ref {
	refs := make([]bundle.Ref, len(t.Present))
	for i, node := range t.Present {
		refs[i] = node.Ref
	}
	return refs
}

// Unwanted returns the objects of Absent.
func (t Target) Unwanted() []bundle.Ref {
	refs := make([]bundle.Ref, len(t.Absent))
	for i, node := range t.Absent {
		refs[i] = node.Ref
	}
	return refs
}

// Node is an object that must be present.
type Node struct {
	graph.Node
	Mode Mode `json:"mode,omitempty"`
	// Form, if set, is applied in place of the bundle's.
	Form *unstructured.Unstructured `json:"form,omitempty"`
	// Size, if set, replaces a workload's own.
	Size *traffic.Size `json:"size,omitempty"`
	// Serves says that a Service is ready only once it has an endpoint that is.
	Serves bool `json:"serves,omitempty"`
}

// Mode says how far Sluice may go to make an object present.
type Mode string

// The values of Mode.
const (
	// Apply creates the object or updates it.
	Apply Mode = ""
	// Create leaves an object that exists as it is. A claim cannot shrink, and
	// an older CRD would drop fields from stored resources.
	Create Mode = "Create"
	// Run starts a Job once, in the place of one that did other work or failed.
	Run Mode = "Run"
	// Ran is a Job whose time has passed: it is updated if it is there, and never started.
	Ran Mode = "Ran"
	// Write applies the object, and does not wait for it.
	Write Mode = "Write"
	// Adopt makes an object that exists the application's, and leaves its content alone.
	Adopt Mode = "Adopt"
	// Resize gives a workload that exists its Size, and asks no more of it. A Restore also makes one that is gone.
	Resize Mode = "Resize"
	// Await writes nothing: the object is somebody else's.
	Await Mode = "Await"
	// Stop takes a workload that exists down to no pods. Applying it starts it again.
	Stop Mode = "Stop"
)

// refs is a set of objects.
type refs map[bundle.Ref]bool

// only returns the target with some of its present objects, and the edges between those.
func (t Target) only(wanted func(bundle.Ref) bool) Target {
	place := map[int]int{}
	part := Target{Bundle: t.Bundle}
	for i, node := range t.Present {
		if !wanted(node.Ref) {
			continue
		}
		needs := node.Needs
		node.Needs = nil
		for _, need := range needs {
			if at, ok := place[need.Node]; ok {
				node.Needs = append(node.Needs, graph.Need{Node: at, Until: need.Until})
			}
		}
		place[i], part.Present = len(part.Present), append(part.Present, node)
	}
	return part
}

// withNeeds returns the given objects and all that they wait for.
func (t Target) withNeeds(given refs) refs {
	all := refs{}
	for grown := true; grown; {
		grown = false
		wave, waved := 0, false
		for _, node := range slices.Backward(t.Present) {
			if !given[node.Ref] && !all[node.Ref] {
				continue
			}
			all[node.Ref] = true
			if !waved || node.Wave > wave {
				wave, waved = node.Wave, true
			}
			for _, need := range node.Needs {
				all[t.Present[need.Node].Ref] = true
			}
		}
		for _, node := range t.Present {
			if waved && node.Wave < wave && !all[node.Ref] {
				all[node.Ref], grown = true, true
			}
		}
	}
	return all
}

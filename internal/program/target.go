package program

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/traffic"
	"sluice.dev/sluice/internal/workload"
)

// Target is a desired state of the cluster: objects that must be present, and objects that must be absent. Each list is
// in dependency order, and a node's Dependencies are indexes into its own list. For example, if Present is configmap/config and
// deployment/web, then web needs node 0.
type Target struct {
	// Bundle is the digest of the bundle that holds the objects of Present.
	Bundle  v1alpha1.Digest `json:"bundle,omitempty"`
	Present []Node          `json:"present,omitempty"`
	Absent  []graph.Node    `json:"absent,omitempty"`
	// BestEffort applies as many objects as possible: an object that fails or is stuck does not block the others.
	BestEffort bool `json:"restore,omitempty"`
}

// PresentRefs returns the objects of Present.
func (t Target) PresentRefs() []bundle.Ref {
	return slicesx.Map(t.Present, func(node Node) bundle.Ref { return node.Ref })
}

// AbsentRefs returns the objects of Absent.
func (t Target) AbsentRefs() []bundle.Ref {
	return slicesx.Map(t.Absent, func(node graph.Node) bundle.Ref { return node.Ref })
}

// Node is an object that must be present.
type Node struct {
	graph.Node
	Mode Mode `json:"mode,omitempty"`
	// Override, if set, is applied instead of the bundle's object. An example is a route with the weights of one traffic step.
	Override *unstructured.Unstructured `json:"form,omitempty"`
	// Size, if set, replaces a workload's spec.replicas.
	Size *traffic.Size `json:"size,omitempty"`
	// ShrinksLast means that a workload may have more pods than its Size until the task has done all its other work.
	ShrinksLast bool `json:"shrinksLast,omitempty"`
	// NeedsEndpoints means that a Service only counts as ready once it has a ready endpoint.
	NeedsEndpoints bool `json:"serves,omitempty"`
	// NeedsPrimaryLabel means that a Service is about to select a stable Deployment's pods by the primary label. If someone has
	// undone the rollout that added the label, the Deployment first gets its manifest again, whatever the Mode is.
	NeedsPrimaryLabel bool `json:"needsPrimaryLabel,omitempty"`
	// TakesOver, in a Handover task, names the candidate whose pods this Deployment takes over. That has a node too,
	// with no Size.
	TakesOver *bundle.Ref `json:"takesOver,omitempty"`
	// Staging is set for a workload that a task writes while a release updates pods in stages.
	Staging *Staging `json:"staging,omitempty"`
}

func newNode(ref bundle.Ref, mode Mode) Node { return Node{Node: graph.Node{Ref: ref}, Mode: mode} }

func newNodes(refs []bundle.Ref, mode Mode) []Node {
	return slicesx.Map(refs, func(ref bundle.Ref) Node { return newNode(ref, mode) })
}

// Mode says what Sluice may do to make an object present.
type Mode string

// The values of Mode.
const (
	// Apply creates or updates the object, and waits for it to be ready.
	Apply Mode = ""
	// Create creates the object, but does not update an existing one. For example, a rollback uses it for PVCs, which cannot
	// shrink, and for CRDs, whose older schema would drop fields from stored resources.
	Create Mode = "Create"
	// Run runs a Job once. It replaces an existing Job that failed or has a different spec.
	Run Mode = "Run"
	// Ran is for a Job that must not run again: it is updated if it exists, and never created.
	Ran Mode = "Ran"
	// Write applies the object, and does not wait for it.
	Write Mode = "Write"
	// Adopt labels an existing object as the application's, and leaves its content alone.
	Adopt Mode = "Adopt"
	// Resize scales a workload to its Size, and changes nothing else. It creates a missing one if the Size asks for pods, or
	// if the target is best-effort.
	Resize Mode = "Resize"
	// Await waits for the object to be ready, and writes nothing.
	Await Mode = "Await"
	// Stop scales an existing workload to zero. Applying the workload starts it again.
	Stop Mode = "Stop"
	// Scale scales an existing Deployment to its Size, and never sends it the manifest, which is that of a later version.
	Scale Mode = "Scale"
	// Pause pauses an existing Deployment, so that nothing replaces its pods. Applying the Deployment resumes it.
	Pause Mode = "Pause"
	// Partial gives the new template to as many pods of an existing StatefulSet or DaemonSet as the node's Staging says.
	Partial Mode = "Partial"
)

// SendsManifest reports whether a node of this mode gives an existing object the manifest that the target has for it.
func (m Mode) SendsManifest() bool { return m != Await && m != Scale && m != Pause }

type refSet map[bundle.Ref]bool

func newRefSet(refs []bundle.Ref) refSet {
	set := refSet{}
	for _, ref := range refs {
		set[ref] = true
	}
	return set
}

func (s refSet) has(ref bundle.Ref) bool { return s[ref] }

// filter returns a target with the present objects that are kept, and the dependencies between those.
func (t Target) filter(keep func(bundle.Ref) bool) Target {
	return t.filterNodes(func(node Node) bool { return keep(node.Ref) })
}

func (t Target) filterNodes(keep func(Node) bool) Target {
	newIndex := map[int]int{}
	filtered := Target{Bundle: t.Bundle}
	for i, node := range t.Present {
		if !keep(node) {
			continue
		}
		needs := node.Dependencies
		node.Dependencies = nil
		for _, need := range needs {
			if at, kept := newIndex[need.Node]; kept {
				node.Dependencies = append(node.Dependencies, graph.Dependency{Node: at, State: need.State})
			}
		}
		newIndex[i] = len(filtered.Present)
		filtered.Present = append(filtered.Present, node)
	}
	return filtered
}

// withDependencies returns the given objects and everything that they wait for: their dependencies, and all earlier waves.
func (t Target) withDependencies(given refSet) refSet {
	all := refSet{}
	for grown := true; grown; {
		grown = false
		var waves []int
		for _, node := range slices.Backward(t.Present) {
			if !given[node.Ref] && !all[node.Ref] {
				continue
			}
			all[node.Ref] = true
			waves = append(waves, node.Wave)
			for _, need := range node.Dependencies {
				all[t.Present[need.Node].Ref] = true
			}
		}
		if len(waves) == 0 {
			break
		}
		lastWave := slices.Max(waves)
		for _, node := range t.Present {
			if node.Wave < lastWave && !all[node.Ref] {
				all[node.Ref] = true
				grown = true
			}
		}
	}
	return all
}

func (t Target) index(ref bundle.Ref) int {
	return slices.IndexFunc(t.Present, func(node Node) bool { return node.Ref == ref })
}

// ensure adds a node unless its object already has one, and returns the object's index.
func (t *Target) ensure(node Node) int {
	if at := t.index(node.Ref); at >= 0 {
		return at
	}
	t.Present = append(t.Present, node)
	return len(t.Present) - 1
}

// addAfterReferences adds an object, unless the target has it. The object waits for those in the target that it refers to.
func (t *Target) addAfterReferences(object bundle.Object, mode Mode) {
	if t.index(object.Ref()) >= 0 {
		return
	}
	node := newNode(object.Ref(), mode)
	references := workload.References(object)
	for i, other := range t.Present {
		if slices.Contains(references, other.Ref) {
			node.Dependencies = append(node.Dependencies, graph.Dependency{Node: i, State: graph.Ready})
			node.Wave = max(node.Wave, other.Wave)
		}
	}
	t.Present = append(t.Present, node)
}

// addWaves adds the lists as the waves 1, 2 and so on. Each wave starts when the one before it is ready.
func (t *Target) addWaves(lists ...[]Node) {
	for i, nodes := range lists {
		for _, node := range nodes {
			node.Wave = i + 1
			t.Present = append(t.Present, node)
		}
	}
}

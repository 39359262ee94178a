// Package program compiles an application into tasks. Defaults, the order of
// objects and the way back are all settled here, once, when a Release is made;
// package plan only runs what it is given.
package program

import (
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
)

// Version is the format of stored programs.
const Version = 1

// Program is stored with its Release, so that a newer Sluice cannot reorder a release under way.
type Program struct {
	Version int    `json:"version"`
	Forward []Task `json:"forward"`
	// Undo restores the baseline. A first release has none.
	Undo []Task `json:"undo,omitempty"`
	// Hold keeps a failure from starting Undo. An abort still does.
	Hold bool `json:"hold,omitempty"`
}

// Task returns the task with the given ID.
func (p Program) Task(id string) (Task, bool) {
	for _, task := range slices.Concat(p.Forward, p.Undo) {
		if task.ID == id {
			return task, true
		}
	}
	return Task{}, false
}

// Op is what a task does.
type Op string

// Converge makes the cluster match a Target. Applying, undoing, repairing,
// pruning and deleting are all this one operation.
const Converge Op = "Converge"

// Task is one operation, which starts when the tasks that it comes after have ended.
type Task struct {
	ID    string   `json:"id"`
	Op    Op       `json:"op"`
	After []string `json:"after,omitempty"`
	// Optional marks tidying up, which is not worth a long wait or a rollback.
	Optional bool   `json:"optional,omitempty"`
	Target   Target `json:"target"`
}

// Target is a state of the cluster. Needs index the list that their node is in.
type Target struct {
	// Bundle holds the objects of Present.
	Bundle  v1alpha1.Digest `json:"bundle,omitempty"`
	Present []Node          `json:"present,omitempty"`
	Absent  []graph.Node    `json:"absent,omitempty"`
	// Restore puts back as much as it can: one object that fails or hangs holds up no other.
	Restore bool `json:"restore,omitempty"`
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
	// Await writes nothing: the object is somebody else's.
	Await Mode = "Await"
)

// Runnable says why this build cannot run a stored program, if it cannot.
func (p Program) Runnable() error {
	if p.Version != Version {
		return fmt.Errorf("the program has format %d, which needs a newer Sluice", p.Version)
	}
	for _, task := range slices.Concat(p.Forward, p.Undo) {
		if task.Op != Converge {
			return fmt.Errorf("task %s does %s, which needs a newer Sluice", task.ID, task.Op)
		}
	}
	return nil
}

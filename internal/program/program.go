// Package program compiles an application into tasks. Defaults, hooks, phases,
// flows, the order of objects and the way back are all settled here, once, when
// a Release is made; package plan only runs what it is given.
package program

import (
	"fmt"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/traffic"
)

// Version is the format of stored programs.
const Version = 1

// Program is stored with its Release, so that a newer Sluice cannot reorder a release under way.
type Program struct {
	Version int `json:"version"`
	// Objects holds every object of the bundle, in order, for whoever must reach it again.
	Objects Target `json:"objects,omitzero"`
	// Written holds them as they were written, if versions make that differ.
	Written Target         `json:"written,omitzero"`
	Layout  traffic.Layout `json:"layout,omitzero"`
	Forward []Task         `json:"forward"`
	// Undo follows a failure or an abort.
	Undo []Task `json:"undo,omitempty"`
	// Hold keeps a failure from starting the tasks that restore. An abort still does.
	Hold bool `json:"hold,omitempty"`
	// Stages are the places after which the release can be held, in order.
	Stages []Stage `json:"stages,omitempty"`
	Facts  Facts   `json:"facts,omitzero"`
}

// Stage is a step, as targetStep and achievedStep name it.
type Stage struct {
	Name string `json:"name"`
	// Minor marks hooks and the steps inside a flow, which a promotion by one step passes over.
	Minor bool `json:"minor,omitempty"`
}

// written returns the objects in the order of the user's files.
func (p Program) written() Target {
	if p.Written.Bundle != "" {
		return p.Written
	}
	return p.Objects
}

// Task returns the task with the given ID.
func (p Program) Task(id string) (Task, bool) {
	for _, tasks := range [][]Task{p.Forward, p.Undo} {
		for i := range tasks {
			if tasks[i].ID == id {
				return tasks[i], true
			}
		}
	}
	return Task{}, false
}

// StageNames returns the names of the stages.
func (p Program) StageNames() []string {
	var names []string
	for _, stage := range p.Stages {
		names = append(names, stage.Name)
	}
	return names
}

// StageOf returns the position of a stage. That of the end, whose name is empty, is past the last.
func (p Program) StageOf(name string) int {
	if i := slices.Index(p.StageNames(), name); i >= 0 {
		return i
	}
	return len(p.Stages)
}

// StepAfter returns the first major stage after the given position, or "" for the end.
func (p Program) StepAfter(position int) string {
	for i, stage := range p.Stages {
		if i > position && !stage.Minor {
			return stage.Name
		}
	}
	return ""
}

// Gates returns the gates among the tasks.
func (p Program) Gates() []v1alpha1.Gate {
	var gates []v1alpha1.Gate
	for _, task := range slices.Concat(p.Forward, p.Undo) {
		if task.Gate != nil {
			gates = append(gates, *task.Gate)
		}
	}
	return gates
}

// Steps returns, for each object, the task that applies it in full or removes it.
func (p Program) Steps() map[bundle.Ref]string {
	steps := map[bundle.Ref]string{}
	for _, task := range p.Forward {
		if task.Op == Prepare {
			continue
		}
		for _, ref := range task.Target.Unwanted() {
			steps[ref] = task.ID
		}
		for _, node := range task.Target.Present {
			if _, known := steps[node.Ref]; task.Op == Converge && node.Mode != Stop && node.Mode != Resize && (!known || !task.Optional) {
				steps[node.Ref] = task.ID
			}
		}
	}
	return steps
}

// Op is what a task does.
type Op string

// The values of Op.
const (
	// Converge makes the cluster match a Target. Applying, undoing, repairing,
	// pruning and deleting are all this one operation.
	Converge Op = "Converge"
	// Prepare converges on objects that are no part of the application as it ends up: those of hooks, or those being adopted.
	Prepare Op = "Prepare"
	// Job runs a Job once, and removes it when its result is recorded.
	Job  Op = "Job"
	HTTP Op = "HTTP"
	Gate Op = "Gate"
	// Wait waits for a time, and for the objects of its Target, which are somebody else's.
	Wait Op = "Wait"
	// Check judges samples of a Prometheus query.
	Check Op = "Check"
	// Watch fails if an object of its Target does.
	Watch Op = "Watch"
)

var ops = []Op{Converge, Prepare, Job, HTTP, Gate, Wait, Check, Watch}

// Task is one operation.
type Task struct {
	ID string `json:"id"`
	Op Op     `json:"op"`

	// After lists the tasks that must have passed, as must all that those come after.
	After []string `json:"after,omitempty"`
	// Follows lists tasks that need only have ended, however they did.
	Follows []string `json:"follows,omitempty"`
	// Stage is the position of the stage that the task leads to. It does not start while the release is held earlier.
	Stage int `json:"stage,omitempty"`
	// Background says that its stage is reached without it.
	Background bool `json:"background,omitempty"`
	// Until makes the task go on until the one that it names waits only for such tasks.
	Until string `json:"until,omitempty"`
	// Repeats says that going back past the task takes back its result.
	Repeats bool `json:"repeats,omitempty"`
	// Displaces lists the earlier tasks whose work it overwrites. Going back past it runs those again.
	Displaces []string `json:"displaces,omitempty"`
	// When must all be true, or the task is skipped.
	When []Condition `json:"when,omitempty"`

	// Timeout bounds one attempt. Zero leaves that to the timeouts of its objects.
	Timeout time.Duration `json:"timeout,omitempty"`
	Retries int32         `json:"retries,omitempty"`
	// Ignore lets the release go on from a failure.
	Ignore bool `json:"ignore,omitempty"`
	// Optional marks tidying up, which is not worth a long wait or a rollback, and past which there is no going back.
	Optional bool `json:"optional,omitempty"`
	// Restores marks the tasks of an undo that put back the baseline.
	Restores bool `json:"restores,omitempty"`

	Target Target `json:"target,omitzero"`
	// Scope names the steps that the expressions of Hook and Call read.
	Scope    Scope          `json:"scope,omitempty"`
	Hook     *Hook          `json:"hook,omitempty"`
	Call     *Call          `json:"call,omitempty"`
	Gate     *v1alpha1.Gate `json:"gate,omitempty"`
	Sampling *Sampling      `json:"sampling,omitempty"`
	// For is the time that a Wait lets pass, or that a Converge gives its changes to arrive.
	For time.Duration `json:"for,omitempty"`
	// Traffic is how requests are divided once the Target is reached.
	Traffic []v1alpha1.Split `json:"traffic,omitempty"`
	// Undivided says that none are then.
	Undivided bool `json:"undivided,omitempty"`

	// Origin is where its step was written. It is not stored.
	Origin problem.Origin `json:"-"`
}

// Runnable says why this build cannot run a stored program, if it cannot.
func (p Program) Runnable() error {
	if p.Version != Version {
		return fmt.Errorf("the program has format %d, which needs a newer Sluice", p.Version)
	}
	for _, task := range slices.Concat(p.Forward, p.Undo) {
		if !slices.Contains(ops, task.Op) {
			return fmt.Errorf("task %s does %s, which needs a newer Sluice", task.ID, task.Op)
		}
	}
	return nil
}

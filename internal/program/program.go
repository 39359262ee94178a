// Package program compiles an application into a graph of tasks. Defaults, hooks, flows, the order of objects and the
// rollback are all decided here, once, when a Release is created. Package plan only runs the result. There is no I/O.
//
// The compiler is made of small parts, each in its own file, that append to one taskList:
//
//   - compiler (compiler.go, steps.go) orders the sections of a program, and walks steps and flows.
//   - applyCompiler (apply.go) decides which task applies each object.
//   - stageCompiler (stages.go) adapts those tasks to the workloads that are updated in stages.
//   - jobCompiler (job.go) and helmCompiler (helmhooks.go) turn run steps and Helm hooks into Jobs.
//   - trafficCompiler (traffic.go) orders the states that package traffic has worked out.
//     stablecheck.go adapts those tasks to a stable version that is down.
//   - analysisCompiler (analysis.go) decides which pods each analysis step compares.
//   - verify.go adds the tasks that correct what other people and tools change during the release.
//   - expressionChecker (expressions.go) checks what each CEL expression reads.
//   - placer (placement.go) replaces the objects that the user wrote with their versioned objects.
package program

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/traffic"
)

// Program is the tasks that perform a release, and the tasks that roll it back. It is stored with its Release, so that
// neither a change to the spec nor a newer Sluice can reorder a release in progress.
//
// For example, an upgrade with one pre hook and one gate compiles to:
//
//	Forward: migrate (Job) → apply (Converge) → qa (Gate) → reapply (Verify) → prune (Converge) → verify (Verify)
//	Undo:    restore (Converge) → clean-up (Converge)
//	Stages:  migrate (minor), apply, qa
type Program struct {
	// Version is the lowest format version that can express the program.
	Version int `json:"version"`
	// Objects holds every applied object in dependency order. A later rollback or drift repair applies it again.
	Objects Target `json:"objects,omitzero"`
	// Written holds the objects as the user wrote them. It is only set if they differ from the applied objects.
	Written Target         `json:"written,omitzero"`
	Layout  traffic.Layout `json:"layout,omitzero"`
	Forward []Task         `json:"forward"`
	// Undo runs after a failure or an abort.
	Undo []Task `json:"undo,omitempty"`
	// HoldOnFailure means that a failure skips the tasks that restore the baseline. An abort still runs them.
	HoldOnFailure bool `json:"hold,omitempty"`
	// Stages are the points after which the release can be paused, in order.
	Stages []Stage `json:"stages,omitempty"`
	Facts  Facts   `json:"facts,omitzero"`
}

// Stage is a step that targetStep and achievedStep can name. It is unrelated to the stages of a workload, which Staging describes.
type Stage struct {
	Name string `json:"name"`
	// Minor is set for hooks and for the steps inside a flow. Promoting by one step does not stop at them.
	Minor bool `json:"minor,omitempty"`
}

func (p Program) allTasks() []Task { return slices.Concat(p.Forward, p.Undo) }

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

// BaselineBundle returns the digest of the objects that a rollback restores, or "" if there is nothing to roll back to.
func (p Program) BaselineBundle() v1alpha1.Digest {
	restore, _ := slicesx.Find(p.Undo, func(task Task) bool { return task.RestoresBaseline && task.Target.BestEffort })
	return restore.Target.Bundle
}

// StageNames returns the names of the stages.
func (p Program) StageNames() []string {
	return slicesx.Map(p.Stages, func(stage Stage) string { return stage.Name })
}

// StageOf returns the position of a stage. The empty name means the end of the release, which is after the last stage.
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

// Gates returns the gates of all tasks.
func (p Program) Gates() []v1alpha1.Gate {
	var gates []v1alpha1.Gate
	for _, task := range p.allTasks() {
		if task.Gate == nil {
			continue
		}
		gate := *task.Gate
		if task.Timeout > 0 {
			gate.Timeout = &metav1.Duration{Duration: task.Timeout}
		}
		gates = append(gates, gate)
	}
	return gates
}

// TaskIDsByObject returns, for each object, the ID of the task that fully applies it or deletes it.
func (p Program) TaskIDsByObject() map[bundle.Ref]string {
	ids := map[bundle.Ref]string{}
	for _, task := range p.Forward {
		if task.Op == Prepare {
			continue
		}
		for _, ref := range task.Target.AbsentRefs() {
			ids[ref] = task.ID
		}
		for _, node := range task.Target.Present {
			fullyApplies := task.Applies(node) && node.Mode != Stop && node.Mode != Resize
			if _, known := ids[node.Ref]; fullyApplies && (!known || !task.Optional) {
				ids[node.Ref] = task.ID
			}
		}
	}
	return ids
}

// Op is the operation that a task performs.
type Op string

// The values of Op.
const (
	// Converge makes the cluster match a Target. Applying, rolling back, repairing drift, pruning and deleting all use it.
	Converge Op = "Converge"
	// Prepare is Converge for objects that are not part of the application's final state: those of Helm hooks, and those
	// that are being adopted.
	Prepare Op = "Prepare"
	// Job runs a Job once, and deletes it after its result is recorded.
	Job Op = "Job"
	// HTTP sends a request, and checks the response.
	HTTP Op = "HTTP"
	// Gate waits for approvals.
	Gate Op = "Gate"
	// Wait waits for a duration, and for the objects of its Target, which Sluice does not manage, to be ready.
	Wait Op = "Wait"
	// Check samples a Prometheus query or an HTTP response, and compares the values with limits.
	Check Op = "Check"
	// Analysis compares the metrics of the pods of two versions, and fails if the candidate is worse.
	Analysis Op = "Analysis"
	// Watch fails if an object of its Target fails.
	Watch Op = "Watch"
	// Verify applies again the objects of its Target that someone else has changed or deleted, and waits only for those.
	Verify Op = "Verify"
	// Guard restores the Services and routes of a traffic split, for as long as that split is in effect.
	Guard Op = "Guard"
	// Handover makes the user's Deployments take over the pods of the candidates. Once it has started, it runs to its end.
	Handover Op = "Handover"
	// CheckStable fails if a stable version has no ready pod, although a version that is about to lose its requests has one.
	CheckStable Op = "CheckStable"
	// Release moves the Applications of a pipeline's targets, through the same controls that users have.
	Release Op = "Release"
	// Skip takes the place of a task that a hotfix skips. No stored program has it: see Program.Skipping.
	Skip Op = "Skip"
)

// Task is one operation in a program. A step usually compiles to one task with the step's name as its ID, but may need
// several: the traffic step canary becomes canary/grow, which scales up the candidate, and canary, which changes routes.
//
// The first fields place the task in the graph, the next say what a failure means, and the rest are the Op's arguments.
type Task struct {
	ID string `json:"id"`
	Op Op     `json:"op"`

	// After lists the tasks that must pass before this one starts. So must all of their own After tasks.
	After []string `json:"after,omitempty"`
	// Follows lists the tasks that must end before this one starts, with any result.
	Follows []string `json:"follows,omitempty"`
	// Stage is the position of the stage that the task belongs to. It does not start while the release is paused earlier.
	Stage int `json:"stage,omitempty"`
	// Background means that the stage is reached without waiting for this task.
	Background bool `json:"background,omitempty"`
	// RunsUntil keeps this background task running until the named task waits only for other tasks that have RunsUntil.
	RunsUntil string `json:"until,omitempty"`
	// Repeats means that moving targetStep back before this task discards its result, so that it runs again.
	Repeats bool `json:"repeats,omitempty"`
	// Overwrites lists the earlier tasks whose changes this one overwrites. Moving targetStep back runs those again.
	Overwrites []string `json:"displaces,omitempty"`
	// When holds conditions that must all be true, or the task is skipped.
	When []Condition `json:"when,omitempty"`

	// Timeout limits one attempt. If it is zero, only the timeouts of the task's objects apply.
	Timeout time.Duration `json:"timeout,omitempty"`
	Retries int32         `json:"retries,omitempty"`
	// Ignore lets the release continue if the task fails.
	Ignore bool `json:"ignore,omitempty"`
	// Optional is set for tasks such as prune, which are not worth a long wait or a rollback. Once such a task has
	// started, the release can no longer be rolled back.
	Optional bool `json:"optional,omitempty"`
	// Final is set for the tasks of a handover. Once one has started, targetStep can no longer pause or rewind the release.
	Final bool `json:"final,omitempty"`
	// RestoresBaseline is set for the Undo tasks that put the baseline back, as opposed to failure hooks.
	RestoresBaseline bool `json:"restores,omitempty"`
	// KeepsIgnored is set for the task of a repair that the controller has started. It leaves the fields in spec.drift.ignore alone.
	KeepsIgnored bool `json:"keepsIgnored,omitempty"`

	Target Target `json:"target,omitzero"`
	// Scope names the steps that the expressions in Hook and Call read.
	Scope    Scope          `json:"scope,omitempty"`
	Hook     *Hook          `json:"hook,omitempty"`
	Call     *Call          `json:"call,omitempty"`
	Gate     *v1alpha1.Gate `json:"gate,omitempty"`
	Sampling *Sampling      `json:"sampling,omitempty"`
	Analysis *AnalysisWork  `json:"analysis,omitempty"`
	Release  *TargetWork    `json:"release,omitempty"`
	// Versions names the Deployments that a CheckStable compares. Target lists them too.
	Versions []traffic.Versions `json:"versions,omitempty"`
	// For is the duration of a Wait, or the time that a Converge allows for its changes to reach every proxy.
	For time.Duration `json:"for,omitempty"`
	// Traffic becomes status.traffic once this task succeeds.
	Traffic []v1alpha1.Split `json:"traffic,omitempty"`
	// ClearsTraffic empties status.traffic once this task succeeds.
	ClearsTraffic bool `json:"undivided,omitempty"`

	// Guards names the task whose split a Guard protects, from when that task succeeds until one of YieldsTo starts.
	Guards   string   `json:"guards,omitempty"`
	YieldsTo []string `json:"yieldsTo,omitempty"`
	// Cutover is set for the task that gives Services and routes their final content. It is not stored: Decode restores it.
	Cutover bool `json:"-"`
	// Origin is where the task's step was written. It is not stored.
	Origin problem.Origin `json:"-"`
}

// UserConditions returns the expressions of the `when` fields that the user wrote for the task's step.
func (t Task) UserConditions() []string {
	written := slicesx.Filter(t.When, func(c Condition) bool { return c.Message == "" })
	return slicesx.Map(written, func(c Condition) string { return c.Source })
}

// Applies reports whether the task sends the manifest of one of its nodes, as part of the release's own work.
func (t Task) Applies(node Node) bool {
	return (t.Op == Converge && node.Mode.SendsManifest()) || (t.Op == Handover && node.Size != nil)
}

// Replaces reports whether an object is only another version of one that the user's files still have. When a canary of
// deployment/web ends, for example, web replaces web-HASH. Deleting such an object does not remove
// it from the application, so annotations that protect it from pruning do not apply.
func (p Program) Replaces(ref bundle.Ref) bool {
	written, applied := p.Written.PresentRefs(), p.Objects.PresentRefs()
	hasVersionsInstead := slices.Contains(written, ref) && !slices.Contains(applied, ref)
	return hasVersionsInstead || slices.ContainsFunc(slices.Concat(written, applied), func(other bundle.Ref) bool {
		return traffic.IsVersionOf(ref, other)
	})
}

// StoppedMessage is the message of a Job or a call that was still running when its release ended.
const StoppedMessage = "stopped"

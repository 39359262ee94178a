package report

import (
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
)

// Plan is what a deploy would do, as `sluice diff` shows it. For example, after an image change it
// has the steps apply and prune, one Update of a Deployment, and a count of the other objects.
type Plan struct {
	Application string `json:"application"`
	Namespace   string `json:"namespace"`
	// Release is the number of the Release that would be created, or 0 if the newest Release already has the same input.
	Release int32 `json:"release"`
	// Continues is the number of the release in progress that has the same input, or 0. Changes then lists what it has yet to do.
	Continues int32 `json:"-"`
	// Steps lists the steps and hooks that would run.
	Steps []PlannedStep `json:"steps"`
	// Changes are in the order in which they would be made.
	Changes []PlannedChange `json:"changes"`
	// Unchanged is the number of objects that would stay as they are.
	Unchanged int `json:"unchanged"`
	// NotChecked says what could not be checked, because the user may only read.
	NotChecked []Omission `json:"notChecked,omitempty"`
}

// HasChanges reports whether a deploy would create a release, or change any object.
func (p Plan) HasChanges() bool { return p.Release != 0 || len(p.Changes) > 0 }

// PlannedStep is a step that a deploy would run.
type PlannedStep struct {
	Name   string `json:"name"`
	Action string `json:"action"`
	// Type is the kind of step that the user wrote, such as run, gate or traffic. It is empty for a task that Sluice adds itself.
	Type string `json:"type,omitempty"`
	// Traffic is how the step would split requests between versions.
	Traffic []v1alpha1.Split `json:"traffic,omitempty"`
	// Weight takes the place of Traffic in a TargetGroup. It is the percentage of requests that the step asks for the new release.
	Weight *int32 `json:"weight,omitempty"`
	// When lists the conditions that must all be true for the step to run.
	When []string `json:"when,omitempty"`
}

// PlannedChange is a change with its diff.
type PlannedChange struct {
	Change
	// Step is the first step that writes the object.
	Step string `json:"step"`
	// Gated is true if that step comes after a gate.
	Gated bool   `json:"gated,omitempty"`
	Diff  string `json:"diff,omitempty"`
}

// PlanOf lists the steps of a program, and assigns each change to the step that would make it.
func PlanOf(p program.Program, changes []Change) Plan {
	plan := Plan{Steps: []PlannedStep{}, Changes: []PlannedChange{}}
	verbs := map[bundle.Ref]Verb{}
	for _, change := range changes {
		verbs[change.Ref] = change.Verb
	}
	// firstWriter holds the index of the first task that writes each object.
	firstWriter := map[bundle.Ref]int{}
	gated := map[string]bool{}
	for i, task := range p.Forward {
		gated[task.ID] = task.Op == program.Gate || slices.ContainsFunc(task.After, func(id string) bool { return gated[id] })
		for _, ref := range writtenBy(task, verbs) {
			if _, known := firstWriter[ref]; !known {
				firstWriter[ref] = i
			}
		}
		if task.Op.OnlyMonitors() {
			continue
		}
		step := PlannedStep{Name: task.ID, Action: string(task.Op), Traffic: task.Traffic, When: task.UserConditions()}
		if isUserStep(p, task) && !isDefaultApply(task.ID) {
			step.Type = stepType(p, task)
		}
		plan.Steps = append(plan.Steps, step)
	}
	for _, change := range changes {
		if change.Verb == Unchanged {
			plan.Unchanged++
			continue
		}
		step := p.Forward[firstWriter[change.Ref]].ID
		plan.Changes = append(plan.Changes, PlannedChange{Change: change, Step: step, Gated: gated[step]})
	}
	slices.SortStableFunc(plan.Changes, func(a, b PlannedChange) int { return firstWriter[a.Ref] - firstWriter[b.Ref] })
	return plan
}

// writtenBy returns the application's objects that a task applies or deletes.
func writtenBy(task program.Task, verbs map[bundle.Ref]Verb) []bundle.Ref {
	if task.Op != program.Converge && task.Op != program.Handover {
		return nil
	}
	written := task.Target.AbsentRefs()
	for _, node := range task.Target.Present {
		// Traffic steps write temporary content to Services and routes. Only the cutover writes what the diff shows.
		if node.Override != nil && !task.Cutover {
			continue
		}
		creates := node.Mode == program.Create && verbs[node.Ref] == Create
		if node.HasUpdatedPods() && !node.Staging.Unstages {
			written = append(written, node.Workload())
		} else if creates || node.Mode == program.Apply || node.Mode == program.Run || node.Mode == program.Write {
			written = append(written, node.Ref)
		}
	}
	return written
}

// isUserStep reports whether a forward task is the one that has the name of a hook or a step.
func isUserStep(p program.Program, task program.Task) bool {
	return p.StageOf(task.ID) < len(p.Stages) && task.Op != program.Prepare
}

const applyStep = "apply"

// isDefaultApply reports whether a task has the name of the step that Sluice adds if no step applies the objects.
func isDefaultApply(id string) bool { return id == applyStep || id == "sluice/"+applyStep }

// stepType returns the field of the spec that makes a step what it is, such as gate.
func stepType(p program.Program, task program.Task) string {
	_, grows := p.Task(task.ID + "/grow")
	switch {
	case task.Op == program.Converge && grows:
		return "traffic"
	case task.Op == program.Converge:
		return applyStep
	case task.Op == program.Job:
		return "run"
	}
	return strings.ToLower(string(task.Op))
}

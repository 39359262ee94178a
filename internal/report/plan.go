package report

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
)

// Plan is what a deploy would do.
type Plan struct {
	Application string `json:"application"`
	Namespace   string `json:"namespace"`
	// Release is the number of the Release that would be made, or 0 if the input is that of the newest.
	Release int32 `json:"release"`
	// Steps are those that would run, with the hooks.
	Steps []PlannedStep `json:"steps"`
	// Changes are in the order in which they would be made.
	Changes   []PlannedChange `json:"changes"`
	Unchanged int             `json:"unchanged"`
}

// PlannedStep is a step that has not begun.
type PlannedStep struct {
	Name   string `json:"name"`
	Action string `json:"action"`
	// Traffic is how it would divide the requests.
	Traffic []v1alpha1.Split `json:"traffic,omitempty"`
	// When must all be true for it to run.
	When []string `json:"when,omitempty"`
}

// PlannedChange is a change with its diff.
type PlannedChange struct {
	Change
	// Step is the first that makes it.
	Step string `json:"step"`
	// Gated says that it waits for a gate.
	Gated bool   `json:"gated,omitempty"`
	Diff  string `json:"diff,omitempty"`
}

// PlanOf puts changes in the order of the program that would make them.
func PlanOf(p program.Program, changes []Change) Plan {
	plan := Plan{Steps: []PlannedStep{}, Changes: []PlannedChange{}}
	verbs := map[bundle.Ref]Verb{}
	for _, change := range changes {
		verbs[change.Ref] = change.Verb
	}
	first, gated := map[bundle.Ref]int{}, map[string]bool{}
	for i, task := range p.Forward {
		gated[task.ID] = task.Op == program.Gate || slices.ContainsFunc(task.After, func(id string) bool { return gated[id] })
		for _, ref := range writtenBy(p, task, verbs) {
			if _, known := first[ref]; !known {
				first[ref] = i
			}
		}
		if task.Op == program.Watch {
			continue
		}
		step := PlannedStep{Name: task.ID, Action: string(task.Op), Traffic: task.Traffic}
		for _, condition := range task.When {
			step.When = append(step.When, condition.Source)
		}
		plan.Steps = append(plan.Steps, step)
	}
	for _, change := range changes {
		if change.Verb == Unchanged {
			plan.Unchanged++
			continue
		}
		step := p.Forward[first[change.Ref]].ID
		plan.Changes = append(plan.Changes, PlannedChange{Change: change, Step: step, Gated: gated[step]})
	}
	slices.SortStableFunc(plan.Changes, func(a, b PlannedChange) int { return first[a.Ref] - first[b.Ref] })
	return plan
}

func writtenBy(p program.Program, task program.Task, verbs map[bundle.Ref]Verb) []bundle.Ref {
	if task.Op != program.Converge {
		return nil
	}
	written := task.Target.Unwanted()
	for _, node := range task.Target.Present {
		// What is in front of a version takes the form that a diff shows only at the cutover.
		if node.Form != nil && !p.CutsOver(task) {
			continue
		}
		if node.Mode == program.Apply || node.Mode == program.Run || node.Mode == program.Write || (node.Mode == program.Create && verbs[node.Ref] == Create) {
			written = append(written, node.Ref)
		}
	}
	return written
}

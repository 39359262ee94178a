package program

import (
	"path"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
)

// Purpose says why a program has a task.
type Purpose int

// The values of Purpose.
const (
	// OwnStep is a step or hook that the user wrote, or the only work of a release that has none, such as apply.
	OwnStep Purpose = iota
	// PreparesTraffic is a task that runs before any candidate exists, such as isolate.
	PreparesTraffic
	// PreparesNext is a task that the next step needs, such as the one that creates the objects of a Helm hook.
	PreparesNext
	// TidiesPrevious is a task that deletes what the previous step needed.
	TidiesPrevious
	// Finishes is a task that follows the user's steps, such as cutover or prune.
	Finishes
	// RollsBack is a task that restores the baseline.
	RollsBack
)

// Attribution describes one task in terms of the user's steps. For canary/grow/watch, it is
// {Task: "canary", Purpose: OwnStep, MovesTraffic: true}.
type Attribution struct {
	// Task is the task that this one was added for. It is the task's own ID if there is no such task.
	Task string
	// Purpose is the purpose of Task.
	Purpose Purpose
	// MovesTraffic is set for the tasks that scale versions and rewrite Services and routes, which the user has not changed.
	MovesTraffic bool
}

// Attributor works out what each task of a status is for.
//
// It uses only IDs and operations, because that is all that a status has, and users who may only approve cannot read the program. It
// therefore also works on the statuses of every earlier version. Its test attributes all golden programs.
type Attributor struct {
	tasks    []v1alpha1.StepStatus
	position map[string]int
}

// NewAttributor returns the Attributor of a status. It reads the name, action and undo of each task.
func NewAttributor(tasks []v1alpha1.StepStatus) Attributor {
	a := Attributor{tasks: tasks, position: map[string]int{}}
	for i, task := range tasks {
		a.position[task.Name] = i
	}
	return a
}

// Attribute describes the task with the given ID.
func (a Attributor) Attribute(id string) Attribution {
	id = a.parentTask(id)
	task := a.tasks[a.position[id]]
	op, builtIn := Op(task.Action), a.builtInName(id)
	result := Attribution{Task: id, MovesTraffic: a.has(id + "/grow")}
	switch {
	case task.Undo && slices.Contains([]Op{Converge, Prepare, Verify, Guard}, op):
		// A failure hook cannot apply objects.
		result.Purpose, result.MovesTraffic = RollsBack, builtIn == routeBackTask
	case op == Prepare && strings.HasPrefix(path.Base(id), "tidy"):
		result.Purpose = TidiesPrevious
	case op == Prepare, builtIn == stopTask, a.isUnstage(id), path.Base(id) == "needs" && slices.Contains(releaseEvents, path.Dir(id)):
		result.Purpose = PreparesNext
	case builtIn == isolateTask && a.hasBuiltInCutover():
		result.Purpose, result.MovesTraffic = PreparesTraffic, true
	case op == Verify, builtIn == applyRestTask:
		result.Purpose = Finishes
	case slices.Contains([]string{cutoverTask, handoverTask, autoscaleTask, PruneTask}, builtIn) && a.followsSteps(id):
		result.Purpose, result.MovesTraffic = Finishes, builtIn != PruneTask
	}
	return result
}

// isUnstage reports whether a task is the unstage/STEP of a later one.
func (a Attributor) isUnstage(id string) bool {
	_, step, found := strings.Cut(id, unstageTask+"/")
	return found && a.builtInName(id) == unstageTask && a.position[step] > a.position[id]
}

func (a Attributor) has(id string) bool {
	_, ok := a.position[id]
	return ok
}

// parentTask returns the outermost task whose ID is a prefix of id, such as migrate for migrate/needs/watch.
// A step that calls a flow has no task, so the steps of a flow are never mistaken for its helpers.
func (a Attributor) parentTask(id string) string {
	if !slices.Contains([]Op{Converge, Verify, Watch, Guard, CheckStable}, Op(a.tasks[a.position[id]].Action)) || !a.has(path.Dir(id)) {
		return id
	}
	return a.parentTask(path.Dir(id))
}

// builtInName returns the name of the built-in task that id may belong to, such as cutover for sluice/cutover/grow.
// It returns "" if the task is certain to be the user's.
func (a Attributor) builtInName(id string) string {
	rest, prefixed := strings.CutPrefix(id, builtInPrefix)
	name, _, _ := strings.Cut(rest, "/")
	isPrefixedBuiltIn := func(task v1alpha1.StepStatus) bool { return strings.HasPrefix(task.Name+"/", builtInPrefix+name+"/") }
	switch op := Op(a.tasks[a.position[id]].Action); {
	case !prefixed && slices.ContainsFunc(a.tasks, isPrefixedBuiltIn):
		return ""
	case op == Converge, op == Verify, op == Handover, op == Wait && (rest == handoverTask+"/drain" || rest == isolateTask+"/drain"):
		return name
	}
	return ""
}

// followsSteps reports whether a task comes after reapply, which ends the user's steps. A release without steps has no reapply.
func (a Attributor) followsSteps(id string) bool {
	reapply := slices.IndexFunc(a.tasks, func(task v1alpha1.StepStatus) bool {
		return Op(task.Action) == Verify && path.Base(task.Name) == reapplyTask
	})
	return a.position[id] > reapply
}

func (a Attributor) hasBuiltInCutover() bool {
	id := BuiltIn(cutoverTask, a.has)
	return a.has(id) && a.builtInName(id) == cutoverTask && a.followsSteps(id)
}

package program

import (
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/traffic"
)

// compiler lays tasks end to end.
type compiler struct {
	Input
	objects  Target
	baseline bundle.Bundle
	problems problem.List

	tasks  []Task
	stages []Stage
	// count is the number of steps so far.
	count int
	taken map[string]bool
	// last holds the tasks that the next comes after; loose, the ends of what runs in the background.
	last, loose []string
	// ended maps the names of the steps that expressions may read to their tasks. Those of endedLoose may be read after a join.
	ended, endedLoose map[string]string

	// applied holds the objects that are sure to be ready by now; claimed, those that a step has taken on, whatever comes of it.
	applied, claimed refs
	// cannotApply, if set, names what is being compiled, such as "a failure hook".
	cannotApply string
	// undoing says that the tasks follow a failure.
	undoing bool
	// recreated holds the workloads that are still to be stopped for the mid hooks.
	recreated refs
	// phases are the tasks whose objects are worth watching while later steps run.
	phases []Task
	// watching holds the background checks that go on until the next join; joined, those that go on until the next task.
	watching, joined []string
	// sweeps remove the objects of Helm hooks after a failure.
	sweeps      []Task
	handleReads []handleRead

	plan        *traffic.Plan
	finalDigest v1alpha1.Digest
	shifts      shifts
	// placed holds the tasks whose targets name applied objects from the start; capacity, the states that others provide for.
	placed   map[string]bool
	capacity map[string]traffic.State
	warnings []string
}

func newCompiler(in Input, objects Target, plan *traffic.Plan) *compiler {
	c := &compiler{
		Input: in, objects: objects, plan: plan, taken: map[string]bool{}, placed: map[string]bool{}, capacity: map[string]traffic.State{},
		ended: map[string]string{}, endedLoose: map[string]string{}, applied: refs{}, claimed: refs{},
	}
	if in.Baseline != nil {
		c.baseline = in.Baseline.Bundle
	}
	return c
}

func (c *compiler) refuse(field, cause, fix string) {
	c.addProblems(problem.List{c.Spec.problem(field, cause, fix)})
}

// addProblems adds the problems that are new: a flow is compiled once for each call.
func (c *compiler) addProblems(problems problem.List) {
	for _, p := range problems {
		if !slices.Contains(c.problems, p) {
			c.problems = append(c.problems, p)
		}
	}
}

// add puts a task after the last.
func (c *compiler) add(task Task) {
	task.After, task.Stage = slices.Concat(c.last, task.After), len(c.stages)
	for i := range c.tasks {
		if slices.Contains(c.joined, c.tasks[i].ID) {
			c.tasks[i].Until = task.ID
		}
	}
	c.tasks, c.last, c.joined = append(c.tasks, task), []string{task.ID}, nil
}

func (c *compiler) task(id string) Task {
	task, _ := Program{Forward: c.tasks}.Task(id)
	return task
}

// stage marks the place that the tasks so far lead to.
func (c *compiler) stage(name string, minor bool) {
	if !c.undoing {
		c.stages = append(c.stages, Stage{Name: name, Minor: minor})
	}
}

// claim returns the first of the names that no task has, or else a numbered one.
func (c *compiler) claim(names ...string) string {
	for i := 0; ; i++ {
		name := names[min(i, len(names)-1)]
		if i >= len(names) {
			name = fmt.Sprintf("%s-%d", name, i-len(names)+2)
		}
		if !c.taken[name] {
			c.taken[name] = true
			return name
		}
	}
}

const builtInPrefix = "sluice/"

// BuiltIn returns the ID that one of Sluice's own tasks has in a program. Has says whether there is a task with an ID.
func BuiltIn(name string, has func(id string) bool) string {
	if has(builtInPrefix + name) {
		return builtInPrefix + name
	}
	return name
}

// builtIn names a task that the user did not write. It gives way to any step of that name, even a later one.
func (c *compiler) builtIn(name string) string {
	for _, step := range slices.Concat(c.Spec.lists()...) {
		if step.Name == name {
			return c.claim(builtInPrefix + name)
		}
	}
	return c.claim(name)
}

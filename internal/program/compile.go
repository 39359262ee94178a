package program

import (
	"maps"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/problem"
)

// The tasks of a release, as status and history name them.
const (
	applyTask   = "apply"
	stopTask    = "stop"
	restTask    = "apply-rest"
	PruneTask   = "prune"
	RestoreTask = "restore"
	cleanUpTask = "clean-up"
	deleteTask  = "delete"
)

// Input is all that a release is compiled from.
type Input struct {
	Spec   Spec
	Facts  Facts
	Bundle bundle.Bundle
	// Baseline is the last release that completed, or nil.
	Baseline *Completed
	// Inventory holds every object that an earlier release may have left in the cluster.
	Inventory bundle.Bundle
	// Unsettled says that work since the Baseline has not been seen through or undone, so that pods may still be rolling.
	Unsettled bool
	// Adoption's objects are already in Baseline and Inventory.
	Adoption Adoption
	// Rollback is the earlier release whose bundle Bundle is, but for its restart tokens, or nil.
	Rollback *Completed
	// Repin says that only the pins change, and Restart that only the restart tokens do. Rollback is then the Baseline.
	Repin, Restart bool
	// Pinned holds the bundles of the pinned releases that can be had.
	Pinned map[int32]bundle.Bundle
	// Live holds the present size of each standing workload whose size is not fixed, by its written name.
	Live map[bundle.Ref]int32
}

// Completed is a release that completed, as it stands.
type Completed struct {
	// Bundle is as it was written, and Applied as it is in the cluster.
	Bundle, Applied bundle.Bundle
	Program         Program
}

// Compiled is a program, and what must be stored with it.
type Compiled struct {
	Program
	// Applied holds the objects as the release leaves them; All, also those that it makes on the way.
	Applied, All bundle.Bundle
	Warnings     []string
}

// Compile turns a bundle into the tasks that release it and those that undo
// them. Even with problems the program is whole, so that later checks can add theirs.
func Compile(in Input) (Compiled, problem.List) {
	written, problems := order(in)
	plan := planFor(in)
	plan.Final.Extras, plan.All.Extras = in.Bundle.Extras, in.Bundle.Extras
	in.Facts.Versions = plan.Versions()
	if in.Rollback != nil {
		in.Spec.Hooks, in.Spec.Steps, in.Spec.Flows, in.Spec.Promotion = v1alpha1.Hooks{}, nil, nil, ""
	}
	c := newCompiler(in, unheld(written, plan, in.Bundle), plan)
	c.finalDigest = written.Bundle
	if plan.Rewrites() {
		c.finalDigest, c.objects.Bundle = plan.Final.Digest(), plan.All.Digest()
	}
	c.checkTraffic()
	c.warnOfIdleHooks()
	c.forward()
	forward := len(c.tasks)
	c.undo()
	c.place()
	c.rehearse()
	p := Program{
		Version: Version, Objects: c.final(written), Layout: plan.Layout, Forward: c.tasks[:forward:forward], Undo: c.tasks[forward:],
		Hold: in.Spec.OnFailure == v1alpha1.OnFailureHold && !in.Repin, Stages: c.stages, Facts: c.facts(),
	}
	if c.finalDigest != written.Bundle {
		p.Written = written
	}
	return Compiled{Program: p, Applied: plan.Final, All: plan.All, Warnings: slices.Concat(plan.Warnings, c.warnings)}, slices.Concat(problems, plan.Problems, c.problems)
}

func order(in Input) (Target, problem.List) {
	if in.Rollback != nil {
		target := again(in.Rollback.Program.written())
		target.Bundle = in.Bundle.Digest()
		return target, nil
	}
	var baseline bundle.Bundle
	if in.Baseline != nil {
		baseline = in.Baseline.Bundle
	}
	nodes, problems := graph.Build(in.Bundle, in.Spec.DependsOn, func(key string) problem.Origin {
		return in.Spec.origin("spec.dependsOn." + key)
	})
	target := Target{Bundle: in.Bundle.Digest(), Present: make([]Node, len(nodes))}
	for i, node := range nodes {
		object, _ := in.Bundle.Get(node.Ref)
		target.Present[i] = Node{Node: node, Mode: mode(object, baseline)}
	}
	return target, slices.Concat(problems, in.Spec.check(in.Bundle), checkObjects(in.Bundle))
}

func (c *compiler) forward() {
	c.findRecreated()
	recreates := len(c.recreated) > 0
	c.takeOver()
	c.isolate()
	c.chartHooks(bundle.Pre)
	c.rolloutHooks(bundle.Pre)
	c.steps(list{"spec.hooks.pre", c.Spec.Hooks.Pre}, step{}, true)
	if !c.Spec.applies(c.Spec.Steps) {
		c.everything()
	}
	c.shifts.allowed = true
	c.steps(list{"spec.steps", c.Spec.Steps}, step{}, false)
	c.shifts.allowed = false
	c.rest()
	if !recreates {
		c.checkIdleMidHooks()
	}
	c.cutover()
	c.announceSubsets()
	c.join()
	c.chartHooks(bundle.Post)
	c.rolloutHooks(bundle.Post)
	c.steps(list{"spec.hooks.post", c.Spec.Hooks.Post}, step{}, true)
	c.join()
	prune := c.tidy(PruneTask, c.objects, c.plan.Final)
	prune.After = c.watch(prune.ID)
	c.addPlaced(prune)
	c.settle()
}

// checkIdleMidHooks reports what is wrong with mid hooks that do not run in this release: they must be right for the next.
func (c *compiler) checkIdleMidHooks() {
	idle := newCompiler(c.Input, c.objects, c.plan)
	idle.ended = maps.Clone(c.ended)
	// What they read is noted on gates and calls, and must not be asked of the real ones.
	for _, task := range c.tasks {
		if task.Gate != nil {
			task.Gate = new(*task.Gate)
			task.Gate.Data = nil
		}
		if task.Call != nil {
			task.Call = new(*task.Call)
			task.Call.Keep = nil
		}
		idle.tasks = append(idle.tasks, task)
	}
	idle.steps(c.Spec.midHooks(), step{}, true)
	c.addProblems(idle.problems)
}

// undo restores the baseline, runs the failure hooks whether that worked or not, and then removes what the release added.
func (c *compiler) undo() {
	// A hook that is being stopped may still be writing to what the old version is about to use again.
	hooks := c.jobs()
	c.undoing, c.cannotApply, c.last, c.applied = true, "a failure hook", nil, refs{}
	c.sweep(hooks)
	var restore Task
	if c.Baseline != nil {
		// An abort may have come before the adoption.
		c.takeOver()
		hooks = append(hooks, c.last...)
		hooks = append(hooks, c.routeBack()...)
		restore = Task{ID: c.builtIn(RestoreTask), Op: Converge, Restores: true, Follows: hooks, Target: again(c.Baseline.Program.Objects)}
		restore.Target.Restore = true
		c.addPlaced(restore)
		c.last, hooks = nil, append(slices.Clone(hooks), restore.ID)
	}
	first := len(c.tasks)
	c.steps(list{"spec.hooks.failure", c.Spec.Hooks.Failure}, step{}, true)
	var failureHooks []string
	for i := first; i < len(c.tasks); i++ {
		c.tasks[i].Follows, failureHooks = slices.Concat(c.tasks[i].Follows, hooks), append(failureHooks, c.tasks[i].ID)
	}
	if c.Baseline != nil {
		// What is back as Helm left it must be Helm's to manage.
		cleanUp := c.tidy(cleanUpTask, restore.Target, bundle.Union(c.Adoption.Records, c.Baseline.Applied))
		cleanUp.Restores, cleanUp.Follows, c.last = true, failureHooks, []string{restore.ID}
		c.addPlaced(cleanUp)
	}
}

func (c *compiler) jobs() []string {
	var ids []string
	for _, task := range c.tasks {
		if task.Op == Job {
			ids = append(ids, task.ID)
		}
	}
	return ids
}

func mode(object bundle.Object, baseline bundle.Bundle) Mode {
	before, existed := baseline.Get(object.Ref())
	switch object.Ref().GroupKind() {
	case bundle.Job:
		if existed && work(before) == work(object) {
			return Ran
		}
		return Run
	case bundle.Claim:
		// It may have been expanded since, by hand or by a release that failed.
		if existed && bundle.Sum(before.Object) == bundle.Sum(object.Object) {
			return Create
		}
	}
	return Apply
}

// again returns the target of a completed release, for reaching it a second time.
// It keeps the order that was stored, since today's spec may name other objects.
func again(target Target) Target {
	target.Present = slices.Clone(target.Present)
	for i, node := range target.Present {
		switch node.Ref.GroupKind() {
		case bundle.Job:
			target.Present[i].Mode = Ran
		case bundle.Claim, bundle.CRD:
			target.Present[i].Mode = Create
		}
	}
	return target
}

// tidy removes what the bundle does not hold, and gives its Jobs the time to
// live that was held back until their result was recorded.
func (c *compiler) tidy(name string, reached Target, b bundle.Bundle) Task {
	target := Target{Bundle: reached.Bundle, Absent: graph.Removal(bundle.Union(c.Inventory, c.plan.All).Without(b), c.Spec.DependsOn)}
	for _, node := range reached.Present {
		if object, _ := b.Get(node.Ref); node.Mode == Run && expires(object) {
			target.Present = append(target.Present, Node{Node: graph.Node{Ref: node.Ref}, Mode: Ran})
		}
	}
	return Task{ID: c.builtIn(name), Op: Converge, Optional: true, Target: target}
}

// Repair returns the program that puts back whatever has drifted from a completed release.
func Repair(completed Program) Program {
	target := again(completed.Objects)
	for i, node := range completed.Objects.Present {
		if node.Ref.GroupKind() == bundle.CRD {
			target.Present[i].Mode = node.Mode
		}
	}
	return single("repair", target)
}

// Removal returns the program that removes an application.
func Removal(inventory bundle.Bundle, spec Spec) Program {
	return single(deleteTask, Target{Absent: graph.Removal(inventory, spec.DependsOn)})
}

// Waiting returns the program that waits for objects, and changes none.
func Waiting(b bundle.Bundle) Program {
	target := Target{Bundle: b.Digest()}
	for _, object := range b.Objects {
		target.Present = append(target.Present, Node{Node: graph.Node{Ref: object.Ref()}, Mode: Await})
	}
	return single("wait", target)
}

func single(id string, target Target) Program {
	return Program{Version: Version, Objects: target, Forward: []Task{{ID: id, Op: Converge, Target: target}}}
}

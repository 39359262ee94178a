package program

import (
	"fmt"
	"maps"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/traffic"
)

// compiler builds one program. It puts the sections of the program in order, walks the user's steps and flows, and
// hands each action to the part that knows it. compileForward and compileUndo are the places to start reading.
type compiler struct {
	release   *release
	validator *spec.Validator
	tasks     *taskList

	expressions *expressionChecker
	apply       *applyCompiler
	stages      *stageCompiler
	jobs        *jobCompiler
	helm        *helmCompiler
	traffic     *trafficCompiler
	analysis    *analysisCompiler
	placer      *placer
}

func newCompiler(r *release) *compiler {
	v := spec.NewValidator(r.spec)
	tasks := &taskList{userSteps: r.spec.StepsAndHooks(), usedIDs: map[string]bool{}, comparisons: map[bundle.Ref]Comparison{}}
	c := &compiler{release: r, validator: v, tasks: tasks}
	c.expressions = newExpressionChecker(r.facts, v, tasks)
	c.placer = &placer{release: r, tasks: tasks, placed: map[string]bool{}, capacity: map[string]traffic.State{}}
	c.stages = newStageCompiler(r, v, tasks, func() bool { return c.traffic.stepsAllowed })
	c.apply = &applyCompiler{
		release: r, validator: v, tasks: tasks, stages: c.stages, ready: refSet{}, assigned: refSet{}, addMidHooks: c.addMidHooks,
	}
	c.jobs = &jobCompiler{release: r, validator: v, tasks: tasks, expressions: c.expressions, apply: c.apply}
	c.helm = &helmCompiler{release: r, validator: v, tasks: tasks, apply: c.apply}
	c.traffic = &trafficCompiler{release: r, validator: v, tasks: tasks, apply: c.apply, placer: c.placer}
	c.analysis = &analysisCompiler{release: r, validator: v, tasks: tasks, expressions: c.expressions}
	return c
}

// program returns the compiled tasks, once all have been added.
func (c *compiler) program() Program {
	facts := c.release.facts
	if hasHandles := c.expressions.resolveHandles(); !hasHandles {
		facts.Handles = Handles{}
	}
	all, undoStart := c.tasks.all, c.tasks.undoStart
	return Program{Forward: slices.Clip(all[:undoStart]), Undo: all[undoStart:], Stages: c.tasks.stages, Facts: facts}
}

func (c *compiler) compileForward() {
	r := c.release
	runsMidHooks := c.apply.findWorkloadsToStop()
	c.addAdoption()
	c.addHookObjectsOfRollback()
	c.traffic.addIsolation()
	c.addHooks(bundle.Pre, r.spec.Hooks.Pre)

	if !r.spec.HasStep(func(s v1alpha1.Step) bool { return s.Apply != nil || s.Traffic != nil }) {
		c.apply.addDefaultStep()
		c.warnOfLateGate()
	}
	c.traffic.stepsAllowed = true
	c.addSteps(stepList{field: "spec.steps", steps: r.spec.Steps}, step{})
	c.traffic.stepsAllowed = false
	c.analysis.endBackground()
	c.apply.addRemaining()
	if !runsMidHooks {
		c.checkUnusedMidHooks()
	}
	c.addReapply()
	c.traffic.addLateIsolation()
	c.traffic.addCutover()
	c.traffic.insertPrerequisites()
	c.join()

	tasksBefore := len(c.tasks.all)
	c.addHooks(bundle.Post, r.spec.Hooks.Post)
	c.join()
	prune := c.pruneTask(PruneTask, r.objects, bundle.Union(hookObjects(r.written, releaseEvents...), r.plan.Final))
	ending := c.traffic.handoverTasks()
	if len(ending) > 0 || len(c.tasks.all) > tasksBefore {
		ending = append(ending, c.verifyBeforePrune(prune)...)
	}
	ending = append(ending, prune)
	ending[0].After = slices.Concat(c.apply.addWatches(ending[0].ID), c.traffic.addGuards(ending[0].ID), c.stages.addGuards(ending[0].ID))
	for _, task := range ending {
		c.placer.addPlaced(task)
	}
	c.traffic.addAfterPrune()
	c.placer.addPlaced(Task{ID: c.tasks.builtInID(verifyTask), Op: Verify})
}

// warnOfLateGate warns if the steps begin with a gate. The default apply step runs before that gate, so the change is live before
// anyone approves it.
func (c *compiler) warnOfLateGate() {
	if steps := c.release.spec.Steps; len(steps) > 0 && steps[0].Gate != nil {
		c.validator.Warnings = append(c.validator.Warnings, "all objects are applied before the gate "+steps[0].Name+
			", because no step applies them; to ask for approval first, add the step {name: apply, apply: {}} after the gate")
	}
}

// compileUndo restores the baseline, runs the failure hooks whether or not that worked, and then deletes what the release added.
func (c *compiler) compileUndo() {
	// Wait for hook Jobs to stop: they may still be writing to data that the old version is about to use again.
	follows := c.beginUndo()
	c.apply.forbiddenIn = "a failure hook"
	c.apply.ready = refSet{}
	baseline := c.release.baseline
	if baseline == nil {
		c.addFailureHooks(follows)
		return
	}

	// An abort may have come before the adoption.
	c.addAdoption()
	follows = append(follows, c.tasks.last...)
	// The pods that the restore starts read these objects.
	follows = append(follows, c.addHookObjectsOfUndo(follows)...)
	routeBack, stableCheck := c.traffic.addRouteBack()
	follows = append(follows, routeBack...)
	restore := Task{ID: c.tasks.builtInID(RestoreTask), Op: Converge, RestoresBaseline: true, Follows: follows}
	restore.Target = forReapply(baseline.Program.Objects)
	restore.Target.BestEffort = true
	if stableCheck != "" {
		follows = slices.Concat(follows, []string{c.traffic.addPartialRestore(restore, stableCheck)})
		c.tasks.last = []string{stableCheck}
	}
	c.placer.addPlaced(restore)
	follows = slices.Concat(follows, c.stages.addRollback(restore.ID))

	c.tasks.last = nil
	failureHooks := c.addFailureHooks(slices.Concat(follows, []string{restore.ID}))

	// Keep Helm's release records, so that Helm can go on managing the objects that are back as it left them.
	cleanUp := c.pruneTask(cleanUpTask, restore.Target,
		bundle.Union(c.release.adoption.Records, hookObjects(baseline.Bundle, releaseEvents...), baseline.Applied))
	cleanUp.RestoresBaseline = true
	cleanUp.Follows = failureHooks
	c.tasks.last = []string{restore.ID}
	if len(failureHooks) > 0 {
		cleanUp.After = c.traffic.addRestoreGuard(restore, cleanUp.ID)
	}
	c.placer.addPlaced(cleanUp)
	c.addVerifyRestored(restore.Target)
}

// beginUndo starts the Undo tasks with the cleanup of Helm's hook objects. It returns the Job tasks so far.
func (c *compiler) beginUndo() []string {
	jobs := c.tasks.ids(func(task Task) bool { return task.Op == Job })
	c.tasks.beginUndo()
	for _, cleanup := range c.helm.failureCleanups {
		cleanup.Follows = jobs
		c.tasks.all = append(c.tasks.all, cleanup)
	}
	return slices.Clone(jobs)
}

// addFailureHooks adds hooks that start once the given tasks have ended, with any result. It returns the hooks' tasks.
func (c *compiler) addFailureHooks(follows []string) []string {
	first := len(c.tasks.all)
	if !c.release.options.SkipHooks {
		c.helm.addEvent(bundle.FailureEvent, step{})
	}
	c.addSteps(hookList("failure", c.release.spec.Hooks.Failure), step{})
	var ids []string
	for i := first; i < len(c.tasks.all); i++ {
		task := &c.tasks.all[i]
		task.Follows = slices.Concat(task.Follows, follows)
		ids = append(ids, task.ID)
	}
	return ids
}

// addHooks adds the hooks of one moment: the Helm chart's, the DeploymentConfigs', and then the spec's.
func (c *compiler) addHooks(moment bundle.HookPhase, hooks v1alpha1.Steps) {
	if moment != bundle.Mid {
		c.helm.addReleaseHooks(moment)
	}
	// In dependency order, so that a database's hooks run before those of its clients.
	for _, node := range c.release.objects.Present {
		object, _ := c.release.written.Get(node.Ref)
		for _, hook := range c.release.rolloutHooks(object, moment) {
			s := step{Step: hook.Step, field: object.Ref().String() + " hook " + string(moment), volumes: &hook.Volumes}
			s.id = c.tasks.uniqueID(s.Name)
			c.addStep(s)
			c.tasks.endStage(s.id, true)
		}
	}
	c.addSteps(hookList(string(moment), hooks), step{})
}

// addMidHooks is called in the middle of spec.steps, once the Recreate workloads have been stopped.
func (c *compiler) addMidHooks() {
	allowed := c.traffic.stepsAllowed
	c.traffic.stepsAllowed = false
	c.addHooks(bundle.Mid, c.release.spec.Hooks.Mid)
	c.traffic.stepsAllowed = allowed
}

// addAdoption adds the task that makes the adopted objects the application's, and changes nothing else about them.
func (c *compiler) addAdoption() {
	objects := c.release.adoption.Objects().Objects
	if len(objects) == 0 {
		return
	}
	task := Task{ID: c.tasks.builtInID(adoptTask), Op: Prepare, RestoresBaseline: c.tasks.undoing, Ignore: c.tasks.undoing}
	task.Target.Bundle = c.release.objects.Bundle
	for _, object := range objects {
		node := newNode(object.Ref(), Adopt)
		node.Override = bundle.Stub(object.Ref(), object.GroupVersionKind().Version).Unstructured
		task.Target.Present = append(task.Target.Present, node)
	}
	c.tasks.add(task)
}

// pruneTask returns a task that deletes every object except those to keep. It also gives Jobs their
// ttlSecondsAfterFinished, which was withheld until their results were recorded.
func (c *compiler) pruneTask(name string, applied Target, keep bundle.Bundle) Task {
	unwanted := bundle.Union(c.release.inventory, c.release.plan.All).Without(keep)
	target := Target{Bundle: applied.Bundle, Absent: graph.DeletionOrder(unwanted, c.release.spec.DependsOn)}
	for _, node := range applied.Present {
		if object, _ := keep.Get(node.Ref); node.Mode == Run && hasTTL(object) {
			target.Present = append(target.Present, newNode(node.Ref, Ran))
		}
	}
	return Task{ID: c.tasks.builtInID(name), Op: Converge, Optional: true, Target: target}
}

// checkUnusedMidHooks reports problems in mid hooks that this release does not run, since the next release may run them.
func (c *compiler) checkUnusedMidHooks() {
	trial := newCompiler(c.release)
	trial.expressions.finished = maps.Clone(c.expressions.finished)
	// Copy the gates and calls: compiling a hook records on them the data that it reads, which the real ones need not provide.
	for _, task := range c.tasks.all {
		if task.Gate != nil {
			task.Gate = new(*task.Gate)
		}
		if task.Call != nil {
			task.Call = new(*task.Call)
		}
		trial.tasks.all = append(trial.tasks.all, task)
	}
	trial.addSteps(hookList("mid", c.release.spec.Hooks.Mid), step{})
	c.validator.Add(trial.validator.Problems...)
}

// checkUnusedSteps compiles the delete hooks and the flows that nothing calls, so that a mistake in them is reported
// now and not when they are needed.
func (c *compiler) checkUnusedSteps() {
	check := func(add func(trial *compiler)) {
		trial := newCompiler(c.release)
		add(trial)
		trial.expressions.resolveHandles()
		c.validator.Add(trial.validator.Problems...)
	}
	check((*compiler).addDeleteHooks)

	s := c.release.spec
	if len(s.Flows) > spec.MaxFlows {
		c.validator.Reject("spec.flows", fmt.Sprintf("there are more than %d", spec.MaxFlows), "Remove some.")
		return
	}
	called := s.FlowsCalledBy(s.StepsAndHooks())
	for _, name := range slices.Sorted(maps.Keys(s.Flows)) {
		c.validator.CheckName("spec.flows."+name, "flow", name)
		// A flow that is called cannot be checked alone, because it may read the steps around the call.
		if _, isCalled := called[name]; !isCalled {
			check(func(trial *compiler) {
				trial.traffic.stepsAllowed, trial.analysis.hasTwoVersions = true, true
				trial.addSteps(flowList(s, name), step{flows: []string{name}})
			})
		}
	}
}

package program

import (
	"fmt"
	"maps"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/traffic"
)

// CompileFlow returns the program that runs a flow by itself, against a release that has completed.
func CompileFlow(spec Spec, current Completed, flow string) (Program, problem.List) {
	c := against(spec, current)
	switch names := Flows(c.Spec, c.Bundle); {
	case !slices.Contains(names, flow):
		return Program{}, problem.List{{Cause: "there is no flow " + flow + didYouMean(flow, names), Fix: fmt.Sprintf("Name one of spec.flows, as last deployed: %v.", names)}}
	case c.isChartTest(flow):
		c.event(TestFlow, step{})
	}
	return alone(c, spec.flow(flow), "a flow that is run by itself", flow)
}

// CompileDeleteHooks returns the program that runs before an application's objects are removed.
// For the sake of Helm's post-delete hooks it may remove them itself; from there on, no failure stops the deletion.
func CompileDeleteHooks(spec Spec, current Completed) (Program, problem.List) {
	c := against(spec, current)
	c.cannotApply = "a delete hook"
	c.steps(spec.deleteHooks(), step{}, false)
	c.join()
	c.event(preDelete, step{})
	if len(hooksOf(c.Bundle, postDelete)) > 0 {
		c.add(Task{ID: c.builtIn(deleteTask), Op: Converge, Ignore: true, Target: Target{Absent: graph.Removal(current.Applied, spec.DependsOn)}})
		c.event(postDelete, step{Step: v1alpha1.Step{FailurePolicy: v1alpha1.FailurePolicyIgnore}})
	}
	return c.asRun()
}

func (s Spec) deleteHooks() list { return list{"spec.hooks.delete", s.Hooks.Delete} }

func against(spec Spec, current Completed) *compiler {
	return newCompiler(Input{Spec: spec, Facts: current.Program.Facts, Bundle: current.Bundle}, current.Program.Objects, traffic.NewPlan(traffic.Input{Bundle: current.Applied}))
}

func alone(c *compiler, l list, what string, flows ...string) (Program, problem.List) {
	c.cannotApply = what
	c.steps(l, step{flows: flows}, false)
	return c.asRun()
}

func (c *compiler) asRun() (Program, problem.List) {
	forward := len(c.tasks)
	c.sweep(c.jobs())
	facts := c.facts()
	return Program{Version: Version, Forward: c.tasks[:forward:forward], Undo: c.tasks[forward:], Stages: c.stages, Facts: facts}, c.problems
}

// rehearse compiles the steps that this release does not run, so that a mistake in them shows now, and not when they are needed.
func (c *compiler) rehearse() {
	report := func(_ Program, problems problem.List) { c.addProblems(problems) }
	report(alone(newCompiler(c.Input, c.objects, c.plan), c.Spec.deleteHooks(), "a delete hook"))
	if len(c.Spec.Flows) > maxFlows {
		c.refuse("spec.flows", fmt.Sprintf("there are more than %d", maxFlows), "Remove some.")
		return
	}
	called := c.Spec.reach(c.Spec.lists()...)
	for _, name := range slices.Sorted(maps.Keys(c.Spec.Flows)) {
		if !stepName.MatchString(name) {
			c.refuse("spec.flows."+name, "this is not a name for a flow", "Use up to 63 letters, digits, - and _, with a letter or digit at each end.")
		}
		// One that is called may read the steps around the call.
		if _, ok := called[name]; !ok {
			idle := newCompiler(c.Input, c.objects, c.plan)
			idle.shifts.allowed = true
			report(alone(idle, c.Spec.flow(name), "", name))
		}
	}
}

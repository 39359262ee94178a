package program

import (
	"fmt"
	"maps"
	"slices"

	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/traffic"
)

// CompileFlow returns the program that runs a flow by itself, against a release that has completed.
func CompileFlow(spec Spec, current Completed, flow string) (Program, problem.List) {
	names := slices.Sorted(maps.Keys(spec.Flows))
	if !slices.Contains(names, flow) {
		return Program{}, problem.List{{Cause: "there is no flow " + flow + didYouMean(flow, names), Fix: fmt.Sprintf("Name one of spec.flows, as last deployed: %v.", names)}}
	}
	return alone(against(spec, current), spec.flow(flow), "a flow that is run by itself", flow)
}

// CompileDeleteHooks returns the program that runs before an application is deleted.
func CompileDeleteHooks(spec Spec, current Completed) (Program, problem.List) {
	return alone(against(spec, current), spec.deleteHooks(), "a delete hook")
}

func (s Spec) deleteHooks() list { return list{"spec.hooks.delete", s.Hooks.Delete} }

func against(spec Spec, current Completed) *compiler {
	return newCompiler(Input{Spec: spec, Facts: current.Program.Facts, Bundle: current.Bundle}, current.Program.Objects, traffic.NewPlan(traffic.Input{Bundle: current.Applied}))
}

func alone(c *compiler, l list, what string, flows ...string) (Program, problem.List) {
	c.settled = what
	c.steps(l, step{flows: flows}, false)
	return Program{Version: Version, Forward: c.tasks, Stages: c.stages, Facts: c.Facts}, c.problems
}

// rehearse compiles the steps that this release does not run, so that a mistake in them shows now, and not when they are needed.
func (c *compiler) rehearse() {
	adopt := func(_ Program, problems problem.List) { c.adopt(problems) }
	adopt(alone(newCompiler(c.Input, c.objects, c.plan), c.Spec.deleteHooks(), "a delete hook"))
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
			adopt(alone(idle, c.Spec.flow(name), "", name))
		}
	}
}

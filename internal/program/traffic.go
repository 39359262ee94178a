package program

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/traffic"
)

// trafficCompiler turns the states of a traffic.Plan into tasks. A release with one traffic step, canary, gets:
//
//	isolate/pause    pause the stable Deployment, so that nothing replaces its pods
//	isolate          narrow the Services to the stable pods
//	canary/grow      create and scale up the candidate
//	canary           give the candidate its weight
//	cutover/grow     scale the candidate to its full size
//	cutover          give the candidate all requests, and wait for the old pods to drain
//	handover         after the post hooks: the user's Deployment takes over the candidate's pods
//	handover/reopen  give the Services and routes the content that the user wrote
//
// Its rollback starts with route-back, which returns all requests to the stable version.
type trafficCompiler struct {
	release   *release
	validator *spec.Validator
	tasks     *taskList
	apply     *applyCompiler
	placer    *placer

	// stepsAllowed means that the list being compiled may have traffic steps.
	stepsAllowed bool
	// isolateID and awaitID are the IDs of the isolate task and of the task that waits for rolling updates before it, if any.
	isolateID, awaitID string
	// stableCheckID is the ID of the CheckStable task before the isolate task, if any.
	stableCheckID string
	// currentTasks holds the tasks whose split the next traffic step replaces.
	currentTasks []string
	// splitTasks holds the Forward tasks that write a traffic split, which a Guard then protects.
	splitTasks []string
	// fullyShifted means that the last traffic step gave the candidate all requests, unconditionally.
	fullyShifted bool
	// prerequisites holds every revision of a router's prerequisites that any of the states needs.
	prerequisites []bundle.Object
}

func (t *trafficCompiler) drain() time.Duration {
	return t.release.spec.TrafficOptions().DrainOrDefault()
}

// checkRouters reports the settings of spec.traffic that the application's routes cannot support.
func (t *trafficCompiler) checkRouters() {
	settings := t.release.spec.Traffic
	routers := t.release.plan.Rollouts.Routers()
	usesRoutes := func(traits traffic.Traits) bool { return len(traits.RouteKinds) > 0 }
	if traffic.TraitsOf(settings.Router).NeedsRoute && len(routers) > 0 && !slices.ContainsFunc(routers, usesRoutes) {
		kinds := traffic.RouteKinds(func(traits traffic.Traits) bool { return traits.Name == settings.Router })
		t.validator.Reject("spec.traffic.router", "no "+kinds+" in these files names one of their Services",
			"Add the route to the application, or remove router.")
	}
	for i, pin := range settings.Pins {
		t.checkHeaderSupport(fmt.Sprintf("spec.traffic.pins[%d].headers", i), pin.Headers)
	}
}

func (t *trafficCompiler) checkHeaderSupport(field string, headers map[string]string) {
	routers := t.release.plan.Rollouts.Routers()
	unsupported := slicesx.Filter(routers, func(traits traffic.Traits) bool { return !traits.Headers })
	if len(headers) == 0 || len(unsupported) == 0 {
		return
	}
	cause := fmt.Sprintf("the %s router divides connections, and cannot see headers", unsupported[0].Name)
	if len(unsupported) < len(routers) {
		t.validator.Warnings = append(t.validator.Warnings, field+" has no effect on the Services that no route names: "+cause)
		return
	}
	kinds := traffic.RouteKinds(func(traits traffic.Traits) bool { return traits.Headers })
	t.validator.Reject(field, cause, "Add a route ("+kinds+") that names the Service, or use a weight.")
}

// addSplit adds a task that writes the Services and routes of a traffic split.
func (t *trafficCompiler) addSplit(task Task) {
	t.placer.addPlaced(task)
	if !t.tasks.undoing {
		t.splitTasks = append(t.splitTasks, task.ID)
	}
}

func (t *trafficCompiler) addStep(s step) {
	if !t.checkStep(s) {
		t.tasks.add(s.task(Converge))
		return
	}
	written := traffic.Step{Weight: *cmp.Or(s.Traffic.Weight, new(int32)), Replicas: s.Traffic.Replicas}
	written.Headers = spec.LowerNames(s.Traffic.Headers)
	state, err := t.release.plan.Rollouts.At(written)
	if err != nil {
		kinds := traffic.RouteKinds(func(traits traffic.Traits) bool { return !traits.WeightByReplicas })
		t.validator.RejectError(s.field+".traffic", err, "Give the step a weight, or add a route ("+kinds+") that names the Service.")
	}

	grow := s.task(Converge)
	grow.ID = s.id + "/grow"
	grow.For = t.warmup()
	grow.Repeats = true
	grow.Overwrites = t.currentTasks
	// Until a step has certainly created the candidate, later steps depend on this task.
	if t.apply.candidateHasShare {
		t.tasks.skippable = append(t.tasks.skippable, grow.ID)
	}
	t.apply.candidateHasShare = t.apply.candidateHasShare || !s.conditional()
	t.placer.capacity[grow.ID] = state
	t.apply.addConverge(s, grow, t.stepObjects())

	route := s.task(Converge)
	route.When = slices.Concat(route.When, t.ifStableIsUp())
	route.Repeats = true
	route.Target = t.routingTarget(state, len(state.Prerequisites) > 0)
	route.Traffic = state.Status
	t.addSplit(route)
	t.tasks.skippable = append(t.tasks.skippable, route.ID)

	// If this step may be skipped, the earlier split may still be in effect at the next step.
	if !s.conditional() {
		t.currentTasks = nil
	}
	t.currentTasks = slices.Concat(t.currentTasks, []string{grow.ID, route.ID})
	t.fullyShifted = written.Weight == 100 && len(route.When) == 0 && !t.release.options.Hotfix
}

// checkStep reports whether a traffic step is valid.
func (t *trafficCompiler) checkStep(s step) bool {
	field := s.field + ".traffic"
	problemsBefore := len(t.validator.Problems)
	if !t.stepsAllowed {
		t.validator.Reject(field, "only spec.steps, and the flows that it calls, can move traffic", "Move the step to spec.steps.")
		return false
	}
	if s.inBackground || s.ignoresFailure() {
		t.validator.Reject(field, "cannot run in the background or be ignored: later steps depend on its split",
			"Remove background and failurePolicy: Ignore.")
	}
	t.validator.CheckTrafficStep(field, s.Traffic)
	t.checkHeaderSupport(field+".headers", s.Traffic.Headers)
	return len(t.validator.Problems) == problemsBefore
}

// stepObjects returns what a traffic step applies: the candidates, the objects that are new, and their dependencies.
func (t *trafficCompiler) stepObjects() Target {
	r := t.release
	wanted := newRefSet(r.plan.Rollouts.StepWorkloads())
	for _, node := range r.objects.Present {
		if !r.baselineWritten.Has(node.Ref) && !r.plan.Rollouts.WaitsForCutover(node.Ref) {
			wanted[node.Ref] = true
		}
	}
	return r.objects.filter(r.objects.withDependencies(wanted).has)
}

// warmup returns the time that proxies get to learn of the candidate's first endpoints, before a route names the candidate.
func (t *trafficCompiler) warmup() time.Duration {
	if t.apply.candidateHasShare {
		return 0
	}
	var longest time.Duration
	for _, traits := range t.release.plan.Rollouts.Routers() {
		longest = max(longest, traits.Warmup)
	}
	return min(t.drain(), longest)
}

// addCutover gives the candidates all requests that are not pinned, and waits until that has reached every proxy.
func (t *trafficCompiler) addCutover() {
	end := t.release.plan.End
	if !end.HasRouting() {
		return
	}
	task := Task{ID: t.tasks.builtInID(cutoverTask), Op: Converge, Cutover: true, Repeats: true}
	task.Traffic = end.Status
	task.ClearsTraffic = len(end.Status) == 0
	if t.release.plan.Rollouts.ShiftTraffic() {
		task.For = t.drain()
		t.addCutoverPreparation(task.ID)
	}
	task.Target = t.routingTarget(end, true)
	t.addSplit(task)
}

// addCutoverPreparation scales the candidates to their full size. Where each version has its own Service, it then
// diverts all requests to those: the cutover may change the ports of the user's Service, so that Service must be unused.
func (t *trafficCompiler) addCutoverPreparation(cutoverID string) {
	plan := t.release.plan
	grow := Task{ID: cutoverID + "/grow", Op: Converge, Repeats: true, Overwrites: t.currentTasks, For: t.warmup()}
	t.tasks.add(grow)
	capacity := plan.End
	mustDivert := slices.ContainsFunc(plan.Rollouts.Routers(), func(traits traffic.Traits) bool { return traits.PerVersionService })
	if mustDivert && t.fullyShifted {
		// The last step is what diverts the requests, so not even a hotfix can do without it.
		t.tasks.skippable = slicesx.Filter(t.tasks.skippable, func(id string) bool { return !slices.Contains(t.currentTasks, id) })
	} else if mustDivert {
		diverted, _ := plan.Rollouts.At(traffic.Step{Weight: 100})
		maps.DeleteFunc(diverted.Sizes, func(ref bundle.Ref, _ traffic.Size) bool { return !slices.Contains(diverted.Receiving, ref) })
		capacity.Capacity = slices.Concat(capacity.Capacity, diverted.Capacity)
		t.placer.addPlaced(Task{ID: cutoverID + "/divert", Op: Converge, Repeats: true, Target: t.routingTarget(diverted, false)})
	}
	t.placer.capacity[grow.ID] = capacity
}

// routingTarget returns the target that applies a state's Services and routes, and records the state's prerequisites for
// insertPrerequisites. A release with no isolate task applies them in the target itself, if ownPrerequisites is set.
func (t *trafficCompiler) routingTarget(state traffic.State, ownPrerequisites bool) Target {
	t.prerequisites = append(t.prerequisites, state.Prerequisites...)
	if t.isolateID != "" || !ownPrerequisites {
		return t.placer.routeThenShrink(state)
	}
	state.ApplyAfter = state.Routing()
	state.ApplyFirst = state.Prerequisites
	if t.supersedesFirstRelease() {
		state.ApplyFirst = traffic.MergePrerequisites(slices.Concat(state.Prerequisites, t.inInventory(state.Prerequisites)))
	}
	return t.placer.routeThenShrink(state)
}

// insertPrerequisites applies the prerequisites of all states before the isolate task, so that they have reached every
// proxy by the time a route refers to them. It must be called after every state has been compiled.
func (t *trafficCompiler) insertPrerequisites() {
	if t.isolateID == "" || len(t.prerequisites) == 0 {
		return
	}
	t.prerequisites = append(t.prerequisites, t.release.plan.Handover.Final.Prerequisites...)
	task := t.prerequisitesTask(t.isolateID)
	t.placer.placed[task.ID] = true
	t.tasks.insertBefore(t.isolateID, task)
	t.splitTasks = append(t.splitTasks, task.ID)
}

func (t *trafficCompiler) prerequisitesTask(parentID string) Task {
	target := t.placer.routeThenShrink(traffic.State{ApplyFirst: traffic.MergePrerequisites(t.prerequisites)})
	// The ID is part of the stored format, and is the same for every router.
	return Task{ID: parentID + "/subsets", Op: Converge, RestoresBaseline: t.tasks.undoing, For: t.drain(), Target: target}
}

// supersedesFirstRelease reports whether no release has completed, but an unfinished one may be serving.
func (t *trafficCompiler) supersedesFirstRelease() bool {
	return t.release.baseline == nil && len(t.release.inventory.Objects) > 0
}

// inInventory returns the objects as unfinished work may have left them in the cluster.
func (t *trafficCompiler) inInventory(objects []bundle.Object) []bundle.Object {
	var live []bundle.Object
	for _, object := range objects {
		if found, ok := t.release.inventory.Get(object.Ref()); ok {
			live = append(live, found)
		}
	}
	return live
}

// addAfterPrune applies the objects that must wait until the old versions are gone.
func (t *trafficCompiler) addAfterPrune() {
	plan := t.release.plan
	target := Target{Bundle: t.release.objects.Bundle, Present: newNodes(plan.Overrides.AfterPrune, Write)}
	if t.isolateID != "" || t.supersedesFirstRelease() {
		// Drop the old versions from the prerequisites, including the prerequisites that no version needs any more.
		deferred := slicesx.Filter(t.release.written.Objects, func(object bundle.Object) bool {
			return traffic.IsPrerequisite(object.Ref()) && plan.Overrides.Deferred[object.Ref()]
		})
		for _, object := range slices.Concat(plan.End.Prerequisites, plan.Handover.Final.Prerequisites, deferred) {
			if final, stays := plan.Final.Get(object.Ref()); stays {
				target.ensure(overrideNodes([]bundle.Object{final})[0])
			}
		}
	}
	if len(target.Present) > 0 {
		t.placer.addPlaced(Task{ID: t.tasks.builtInID(autoscaleTask), Op: Converge, Optional: true, Target: target})
	}
}

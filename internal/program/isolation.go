package program

import (
	"maps"
	"slices"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/traffic"
)

// This file has the tasks that give the stable versions all requests: before a canary starts, and in its rollback.

// addIsolation sends all requests to the stable versions alone, before a candidate exists. It then deletes the versions
// that an unfinished release has left behind.
func (t *trafficCompiler) addIsolation() {
	isolation := t.release.plan.Isolation
	start := isolation.Start
	if !start.HasRouting() {
		return
	}
	id := t.tasks.builtInID(isolateTask)
	t.isolateID = id
	t.currentTasks = []string{id}
	t.addStablePreparation(id)

	target := t.requirePrimaryLabels(t.placer.resizeThenRoute(start))
	task := Task{ID: id, Op: Converge, Repeats: true, Target: target, Traffic: start.Status}
	t.addStableCheck(task)
	task.When = t.ifStableIsUp()
	if t.clearsInBackground() {
		t.addSplit(task)
		t.addBackgroundClear(id)
		return
	}
	if len(isolation.Stale) > 0 || len(start.Prerequisites) > 0 {
		task.For = t.drain()
	}
	t.addSplit(task)
	t.prerequisites = slices.Concat(start.Prerequisites, isolation.AfterStaleRemoved.Prerequisites, isolation.AfterRollback.Prerequisites)
	t.addRouteDeletion(id, t.release.inventory)
	if len(isolation.Stale) > 0 {
		t.prerequisites = append(t.prerequisites, t.inInventory(start.Prerequisites)...)
		t.addDeletion(id+"/clear", isolation.Stale)
	}
	t.addSelectorRestore(id, isolation.AfterStaleRemoved)
}

// clearsInBackground reports whether a hotfix can go ahead while the superseded release's candidates drain and terminate, which takes
// two drain periods. It can if no Service or route selects their pods again before the handover, and if no task has to wait until they
// are gone.
func (t *trafficCompiler) clearsInBackground() bool {
	r := t.release
	isolation := r.plan.Isolation
	hasPins := len(r.spec.Traffic.Pins) > 0 ||
		slices.ContainsFunc(r.baseline.Stable().Layout.Splits, func(s traffic.Split) bool { return len(s.Shares) > 1 })
	needsName := slices.ContainsFunc(isolation.Stale, func(stale bundle.Object) bool { return r.plan.All.Has(stale.Ref()) })
	hasFollowUp := isolation.AfterStaleRemoved.HasRouting() || len(isolation.AddedRoutes(r.inventory)) > 0 ||
		len(isolation.Start.Prerequisites)+len(isolation.AfterRollback.Prerequisites) > 0
	return r.options.Hotfix && len(isolation.Stale) > 0 && r.plan.Rollouts.ShiftTraffic() && !hasPins && !needsName && !hasFollowUp
}

// addBackgroundClear waits for the isolation to reach every proxy, and then deletes the stale versions. Only the post hooks
// and the handover wait for that.
func (t *trafficCompiler) addBackgroundClear(isolateID string) {
	t.tasks.fork(func() {
		t.placer.addPlaced(Task{ID: isolateID + "/drain", Op: Wait, When: t.ifStableIsUp(), For: t.drain(), Background: true})
		stale := Target{Absent: deletionOf(t.release.plan.Isolation.Stale)}
		t.placer.addPlaced(Task{ID: isolateID + "/clear", Op: Converge, When: t.ifStableIsUp(), Background: true, Target: stale})
	})
}

// addStablePreparation makes sure that the stable versions have the pods which the isolate task selects, and keep them.
func (t *trafficCompiler) addStablePreparation(isolateID string) {
	isolation := t.release.plan.Isolation
	hasOwnNames := slices.ContainsFunc(slices.Collect(maps.Keys(isolation.Start.Sizes)), t.release.baselineWritten.Has)
	if t.mayHavePrunedStable() || hasOwnNames {
		// Someone may have deleted a Deployment because it is broken. That must not block the release that fixes it.
		target := t.placer.stableCapacity(isolation.Start, nil)
		t.placer.addPlaced(Task{ID: isolateID + "/revive", Op: Converge, Ignore: hasOwnNames, Target: target})
	}
	if t.release.options.Unsettled {
		t.awaitID = t.addAwaitRollouts(Task{ID: isolateID + "/rollout"})
	}
	if len(isolation.Paused) > 0 {
		t.addSplit(t.pauseTask(isolateID))
	}
}

func (t *trafficCompiler) pauseTask(parentID string) Task {
	target := Target{Bundle: t.release.objects.Bundle, Present: newNodes(t.release.plan.Isolation.Paused, Pause)}
	return Task{ID: parentID + "/pause", Op: Converge, RestoresBaseline: t.tasks.undoing, Target: t.requirePrimaryLabels(target)}
}

// requirePrimaryLabels makes a target of stable workloads check their primary labels. That cannot be left to an earlier task,
// because someone may undo a rollout between the two, or while no driver runs.
func (t *trafficCompiler) requirePrimaryLabels(target Target) Target {
	for i, node := range target.Present {
		if slices.Contains(t.release.plan.Isolation.Labelled, node.Ref) {
			target.Present[i].NeedsPrimaryLabel = true
			target.Bundle = t.release.baseline.Program.Objects.Bundle
		}
	}
	return target
}

// mayHavePrunedStable reports whether unfinished work may have started to delete the stable versions.
func (t *trafficCompiler) mayHavePrunedStable() bool {
	baseline := t.release.baseline
	// Removing a pin prunes a version without adding anything to the inventory.
	hasPins := slices.ContainsFunc(baseline.Program.Layout.Splits, func(s traffic.Split) bool { return len(s.Shares) > 1 })
	return hasPins || len(t.release.inventory.Without(baseline.Applied).Objects) > 0
}

// addAwaitRollouts waits for rolling updates to finish or get stuck before a Service is narrowed to a Deployment's present
// pods. Otherwise the Service would select only some of them. It returns the task's ID, or "" if none is needed.
func (t *trafficCompiler) addAwaitRollouts(task Task) string {
	deployments := t.release.plan.Isolation.Paused
	if len(deployments) == 0 {
		return ""
	}
	task.Op = Converge
	task.Ignore = true
	task.Target = Target{Bundle: t.release.baseline.Program.Objects.Bundle, Present: newNodes(deployments, Await), BestEffort: true}
	t.placer.addPlaced(task)
	return task.ID
}

// addSelectorRestore lets Services select all their pods again, before a rolling update replaces those pods.
func (t *trafficCompiler) addSelectorRestore(parentID string, state traffic.State) {
	if !state.HasRouting() {
		return
	}
	task := t.reopenTask(parentID, state)
	task.When = t.ifStableIsUp()
	t.addSplit(task)
}

func (t *trafficCompiler) reopenTask(parentID string, state traffic.State) Task {
	task := Task{
		ID: parentID + "/reopen", Op: Converge, RestoresBaseline: t.tasks.undoing,
		Target: t.placer.routeThenShrink(state), Traffic: state.Status, ClearsTraffic: len(state.Status) == 0,
	}
	task.Target.Absent = deletionOf(state.Obsolete)
	// A route may refer to a prerequisite, such as a DestinationRule. Every proxy must have the new route before that prerequisite
	// stops matching the pods.
	if len(t.prerequisites) > 0 {
		task.For = t.drain()
	}
	return task
}

func deletionOf(objects []bundle.Object) []graph.Node {
	b, _ := bundle.New(objects)
	return graph.DeletionOrder(b, nil)
}

// addRouteDeletion deletes the routes that the stable release lacks, before the versions that those routes may name.
func (t *trafficCompiler) addRouteDeletion(parentID string, live bundle.Bundle) {
	if routes := t.release.plan.Isolation.AddedRoutes(live); len(routes) > 0 {
		t.addDeletion(parentID+"/withdraw", routes)
	}
}

func (t *trafficCompiler) addDeletion(id string, objects []bundle.Object) {
	target := Target{Absent: deletionOf(objects)}
	t.placer.addPlaced(Task{ID: id, Op: Converge, When: t.ifStableIsUp(), RestoresBaseline: t.tasks.undoing, Target: target})
}

// addRouteBack returns all requests to the stable versions, waits for that to reach every proxy, and deletes the
// candidates. It returns the tasks that must end before the baseline is restored, and the one that must succeed, if any.
func (t *trafficCompiler) addRouteBack() (follows []string, checkID string) {
	isolation := t.release.plan.Isolation
	start := isolation.Start
	if !start.HasRouting() {
		return nil, ""
	}
	id := t.tasks.builtInID(routeBackTask)
	first := len(t.tasks.all)
	await := Task{ID: id + "/rollout", RestoresBaseline: true}
	if isolation.AfterStaleRemoved.HasRouting() {
		// This release may have started a rolling update of its own.
		t.addAwaitRollouts(await)
	} else if t.awaitID != "" {
		// The release may have been aborted before its own wait.
		await.When = []Condition{{Source: "steps.rollout.state == 'Skipped'", Scope: Scope{"rollout": t.awaitID}}}
		t.addAwaitRollouts(await)
	}
	// Both tasks only have work to do if the release was aborted before the isolation, or after the handover.
	if len(isolation.Paused) > 0 {
		t.placer.addPlaced(t.pauseTask(id))
	}
	if len(start.Prerequisites) > 0 {
		t.placer.addPlaced(t.prerequisitesTask(id))
	}

	target := t.requirePrimaryLabels(t.placer.stableCapacity(start, start.Sizes))
	checkID = t.addStableCheckOfRollback(id, target)
	target.addWaves(overrideNodes(start.ApplyFirst), overrideNodes(start.ApplyAfter))
	t.placer.addPlaced(Task{ID: id, Op: Converge, RestoresBaseline: true, For: t.drain(), Target: target, Traffic: start.Status})
	t.addRouteDeletion(id, bundle.Union(t.release.inventory, t.release.plan.Final))
	t.addDeletion(id+"/clear", isolation.Canaries)
	if routes := isolation.GeneratedRoutes(); len(routes) > 0 {
		t.addDeletion(id+"/unroute", routes)
	}
	t.addSelectorRestore(id, isolation.AfterRollback)
	t.tasks.all[first].Follows = t.tasks.ids(func(task Task) bool { return task.Op == Handover })
	t.tasks.last = nil
	ids := []string{id, id + "/clear", id + "/withdraw", id + "/unroute", id + "/reopen"}
	return slicesx.Filter(ids, func(id string) bool { return t.placer.placed[id] }), checkID
}

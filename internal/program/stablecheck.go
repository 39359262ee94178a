package program

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/traffic"
)

// This file has the tasks that keep a version serving while the stable version is down. Both a rollback and a release that
// supersedes a canary return all requests to the stable version, and delete the candidate. If only the candidate has ready pods,
// that would cause an outage. So both first scale up the stable version (grow), and look at its pods (stable). If it is down:
//
//   - The release leaves the Services and routes alone until its steps are over, and deletes the superseded candidate after that.
//   - The rollback restores everything but the Services, the routes and their Deployments, and fails.

// checkStableTask returns the task that fails if one of the stable versions is down while another version is not.
func checkStableTask(parentID string, versions []traffic.Versions) Task {
	task := Task{ID: parentID + "/stable", Op: CheckStable, Versions: versions}
	for _, v := range versions {
		for _, ref := range slices.Concat(v.Stable, v.Others) {
			task.Target.ensure(newNode(ref, Await))
		}
	}
	return task
}

// whenEnded returns the condition that a task has ended in a state. message says why a task is skipped otherwise.
func whenEnded(id string, state v1alpha1.StepState, message string) []Condition {
	return []Condition{{Source: "steps.task.state == '" + string(state) + "'", Scope: Scope{"task": id}, Message: message}}
}

// withoutShrinking returns a target that only scales workloads up.
func withoutShrinking(target Target) Target {
	target.Present = slices.Clone(target.Present)
	for i, node := range target.Present {
		if node.Size != nil {
			target.Present[i].Size = &traffic.Size{Replicas: node.Size.Replicas, AtLeast: true}
		}
	}
	return target
}

// addStableCheck comes before the isolate task, if unfinished work may have left a version that gets requests.
func (t *trafficCompiler) addStableCheck(isolate Task) {
	isolation := t.release.plan.Isolation
	versions := isolation.VersionsIn(t.release.inventory)
	if len(versions) == 0 || isolation.CannotWait {
		return
	}
	workloads := isolate.Target.filterNodes(func(node Node) bool { return node.Size != nil })
	t.placer.addPlaced(Task{ID: isolate.ID + "/grow", Op: Converge, Target: withoutShrinking(workloads)})
	check := checkStableTask(isolate.ID, versions)
	check.Ignore = true
	t.placer.addPlaced(check)
	t.stableCheckID = check.ID
}

// ifStableIsUp returns the condition of a task that gives requests to the stable version, or that relies on such a task.
func (t *trafficCompiler) ifStableIsUp() []Condition {
	if t.stableCheckID == "" || t.tasks.undoing {
		return nil
	}
	const message = "the stable version has no ready pod, so requests stay where they are until the cutover"
	return whenEnded(t.stableCheckID, v1alpha1.StepSucceeded, message)
}

// addLateIsolation follows the steps, and does what the isolation has left out for the versions that they have updated in place.
// The cutover and the handover do the same for the versions that have a candidate.
func (t *trafficCompiler) addLateIsolation() {
	if t.stableCheckID == "" {
		return
	}
	isolation := t.release.plan.Isolation
	id := t.tasks.builtInName(cutoverTask)
	add := func(task Task) {
		task.When = whenEnded(t.stableCheckID, v1alpha1.StepIgnored, "the stable version was up")
		t.placer.addPlaced(task)
	}
	if isolation.InPlace.HasRouting() {
		add(Task{ID: id + "/isolate", Op: Converge, For: t.drain(), Target: t.placer.routeThenShrink(isolation.InPlace)})
	}
	if routes := isolation.AddedRoutes(t.release.inventory.Without(t.release.plan.Final)); len(routes) > 0 {
		add(Task{ID: id + "/withdraw", Op: Converge, For: t.drain(), Target: Target{Absent: deletionOf(routes)}})
	}
	if isolation.InPlace.HasRouting() {
		add(Task{ID: id + "/clear", Op: Converge, Target: Target{Absent: deletionOf(isolation.StaleInPlace)}})
		add(t.reopenTask(id, isolation.AfterStaleRemoved))
	}
}

// addStableCheckOfRollback comes before the route-back task, whose workloads it is given. It returns the ID of the check,
// on which the restore depends too, or "" if no other version can have requests.
func (t *trafficCompiler) addStableCheckOfRollback(routeBackID string, workloads Target) string {
	versions := t.release.plan.Isolation.Versions
	if len(versions) == 0 {
		return ""
	}
	grow := Task{ID: routeBackID + "/grow", Op: Converge, RestoresBaseline: true, Ignore: true, Target: withoutShrinking(workloads)}
	t.placer.addPlaced(grow)
	// The check runs even if an earlier task has failed. Only its own failure may hold up the restore.
	check := checkStableTask(routeBackID, versions)
	check.RestoresBaseline, check.Follows = true, []string{grow.ID}
	t.tasks.last = nil
	t.placer.addPlaced(check)
	t.tasks.last = []string{grow.ID, check.ID}
	return check.ID
}

// addPartialRestore takes the place of the restore if the stable version is down. It returns the ID of its task.
func (t *trafficCompiler) addPartialRestore(restore Task, checkID string) string {
	start := t.release.plan.Isolation.Start
	routing := newRefSet(slicesx.Map(slices.Concat(start.Routing(), start.Prerequisites), bundle.Object.Ref))
	restore.ID += "/partial"
	restore.Follows = slices.Concat(restore.Follows, []string{checkID})
	restore.When = whenEnded(checkID, v1alpha1.StepFailed, "the stable version is up")
	restore.Target = restore.Target.filter(func(ref bundle.Ref) bool {
		_, isVersion := start.Sizes[ref]
		// A generated object, such as a preview Service, belongs with the versions.
		return !isVersion && !routing[ref] && t.release.baselineWritten.Has(ref)
	})
	restore.Target.BestEffort = true
	t.placer.addPlaced(restore)
	return restore.ID
}

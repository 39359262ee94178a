package program

import (
	"slices"

	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/traffic"
)

// handoverTasks returns the tasks that take a release from the cutover to the names and selectors that the user wrote.
// They come after the post hooks: until then, a failure must find the stable pods running.
func (t *trafficCompiler) handoverTasks() []Task {
	handover := t.release.plan.Handover
	id := t.tasks.builtInID(handoverTask)
	var tasks []Task
	if len(handover.Transfers) > 0 {
		target := Target{Bundle: t.release.objects.Bundle}
		for _, transfer := range handover.Transfers {
			target.ensure(Node{Node: graph.Node{Ref: transfer.To}, Size: &transfer.Size, TakesOver: transfer.Candidate})
			if transfer.Candidate != nil {
				target.ensure(newNode(*transfer.Candidate, Apply))
			}
		}
		tasks = append(tasks, Task{ID: id, Op: Handover, Target: target})
	}
	if len(handover.Leftovers) > 0 {
		// A finalizer on an old version is no reason to roll back. The prune task reports what is left.
		tasks = append(tasks, Task{ID: id + "/clear", Op: Converge, Ignore: true, Target: Target{Absent: deletionOf(handover.Leftovers)}})
	}
	usesTerminatingPods := func(traits traffic.Traits) bool { return traits.UsesTerminatingPods }
	if len(handover.Transfers) > 0 && t.drain() > 0 && slices.ContainsFunc(t.release.plan.Rollouts.Routers(), usesTerminatingPods) {
		// The old pods sleep for one drain period, and get another to exit, before the Service would select them again.
		tasks = append(tasks, Task{ID: id + "/drain", Op: Wait, For: 2 * t.drain()})
	}
	if handover.Final.HasRouting() {
		reopen := t.reopenTask(id, handover.Final)
		// The Services are about to select all of these Deployments' pods, and someone may have undone the handover's rollout.
		for _, transfer := range handover.Transfers {
			reopen.Target.ensure(newNode(transfer.To, Apply))
		}
		tasks = append(tasks, reopen)
	}
	for i := range tasks {
		tasks[i].Final = true
	}
	return tasks
}

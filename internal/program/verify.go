package program

import (
	"slices"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload"
)

// This file has the tasks that correct the changes that people and other tools make during a release. For example, a
// canary with a gate gets these tasks, besides those that do its work:
//
//	isolate/guard, canary/guard, cutover/guard   restore the Services and routes while that task's split is in effect
//	isolate/pause/guard                          pause the stable Deployment again, if someone resumes it
//	reapply                                      after the last step: apply again what was changed during the steps
//	prune/verify                                 the same, for the workloads whose old versions read what prune deletes
//	verify                                       the same, as the very last task
//	verify-restored                              the same, as the last task of a rollback

// addReapply corrects the objects that steps have applied, before the cutover, the post hooks and prune rely on them.
func (c *compiler) addReapply() {
	if len(c.release.spec.Steps) == 0 || c.release.options.SkipHooks {
		return
	}
	target := c.release.objects.filter(func(ref bundle.Ref) bool { return c.apply.ready[ref] && !runsOnce(ref) })
	c.tasks.add(Task{ID: c.tasks.builtInID(reapplyTask), Op: Verify, Target: forReapply(target)})
}

// verifyBeforePrune returns a task for the workloads that would need an object which prune deletes, if someone has undone their
// rollout during the handover or the post hooks. It returns none if there are no such workloads.
func (c *compiler) verifyBeforePrune(prune Task) []Task {
	r := c.release
	pruned := newRefSet(prune.Target.AbsentRefs())
	target := r.objects.filter(func(ref bundle.Ref) bool {
		before, existed := r.baselineWritten.Get(ref)
		isVersioned := len(r.plan.Overrides.Steps[ref]) > 0
		return existed && !isVersioned && c.apply.ready[ref] && !runsOnce(ref) && slices.ContainsFunc(workload.References(before), pruned.has)
	})
	if len(target.Present) == 0 {
		return nil
	}
	return []Task{{ID: prune.ID + "/verify", Op: Verify, Target: forReapply(target)}}
}

// addVerifyRestored ends a rollback with a task that corrects the objects that it has restored.
func (c *compiler) addVerifyRestored(restored Target) {
	target := restored.filter(func(ref bundle.Ref) bool { return !runsOnce(ref) })
	target.BestEffort = true
	c.placer.addPlaced(Task{ID: c.tasks.builtInID(verifyUndoTask), Op: Verify, RestoresBaseline: true, Target: target})
}

// verifyTarget returns those of the final objects that the release must have applied by its end. An object that only
// a task with an ignored failure applies may never have been accepted, and must not fail the release now.
func verifyTarget(final Target, forward []Task) Target {
	required := refSet{}
	for _, task := range forward {
		for _, node := range task.Target.Present {
			if !task.Applies(node) || !slices.Contains([]Mode{Apply, Write, Create}, node.Mode) {
				continue
			}
			// An optional task is the last to write its objects, so they are not required, even if an earlier task applied them too.
			required[node.Ref] = !task.Optional && (required[node.Ref] || !task.Ignore)
		}
	}
	return forReapply(final.filter(func(ref bundle.Ref) bool {
		// No task writes the objects of a pin that stays as it is.
		isRequired, written := required[ref]
		return (isRequired || !written) && !runsOnce(ref)
	}))
}

// CorrectsDriftOf reports whether the task applies one of its objects again when someone else has changed it.
func (t Task) CorrectsDriftOf(node Node) bool {
	// A PVC that has been expanded cannot be changed back.
	updatable := (node.Mode == Apply || node.Mode == Write) && node.Ref.GroupKind() != bundle.PVC
	return updatable && (t.Op == Converge || t.Op == Verify || t.Op == Guard || t.Op == Handover)
}

// runsOnce reports whether creating an object again would repeat its work.
func runsOnce(ref bundle.Ref) bool {
	return ref.GroupKind() == bundle.Job || ref.GroupKind() == bundle.Pod
}

// addGuards adds a Guard after each task that writes a traffic split. The guards run until the given task can start.
// It returns their IDs, which that task must depend on. resolveGuards completes them.
func (t *trafficCompiler) addGuards(until string) []string {
	return slicesx.Map(t.splitTasks, func(id string) string { return t.tasks.addGuard(id, until) })
}

// addGuard adds a Guard after the task with the given ID, and returns the Guard's ID.
func (l *taskList) addGuard(id, until string) string {
	guard := Task{ID: id + "/guard", Op: Guard, Guards: id, After: []string{id}, Stage: l.get(id).Stage, Background: true, RunsUntil: until}
	l.all = slices.Insert(l.all, l.index(id)+1, guard)
	return guard.ID
}

// addRestoreGuard protects the Services and routes that a rollback has restored, while its failure hooks run.
// It returns the Guard's ID if there is anything to protect.
func (t *trafficCompiler) addRestoreGuard(restore Task, until string) []string {
	routing := newRefSet(slicesx.Map(t.release.plan.Isolation.Start.Routing(), bundle.Object.Ref))
	target := Target{Bundle: restore.Target.Bundle, Present: newNodes(slicesx.Filter(restore.Target.PresentRefs(), routing.has), Write)}
	if len(target.Present) == 0 {
		return nil
	}
	guard := Task{
		ID: restore.ID + "/guard", Op: Guard, Guards: restore.ID, Target: target, RestoresBaseline: true,
		After: []string{restore.ID}, Stage: len(t.tasks.stages), Background: true, RunsUntil: until,
	}
	t.placer.placed[guard.ID] = true
	t.tasks.all = append(t.tasks.all, guard)
	return []string{guard.ID}
}

// resolveGuards gives each Guard its objects, and the tasks that it yields to. The other tasks must name applied objects.
func resolveGuards(forward []Task) {
	p := Program{Forward: forward}
	for i := range forward {
		guard := &forward[i]
		if guard.Op != Guard {
			continue
		}
		guarded, _ := p.Task(guard.Guards)
		guard.Target.Bundle = guarded.Target.Bundle
		for _, node := range guarded.Target.Present {
			switch {
			case node.Override != nil:
				guard.Target.ensure(Node{Node: graph.Node{Ref: node.Ref}, Mode: Write, Override: node.Override})
			case node.Mode == Pause:
				guard.Target.ensure(node)
			case node.Mode == Partial:
				guard.Target.ensure(Node{Node: graph.Node{Ref: node.Ref}, Mode: Partial, Staging: node.Staging})
			}
		}
		// The Services of single versions are created together with their pods, before the route names them.
		grow, _ := p.Task(guard.Guards + "/grow")
		for _, node := range grow.Target.Present {
			if node.NeedsEndpoints {
				guard.Target.ensure(newNode(node.Ref, Write))
			}
			if node.Size != nil && node.Size.Follows != nil {
				guard.Target.ensure(Node{Node: graph.Node{Ref: node.Ref}, Mode: Scale, Size: node.Size})
			}
		}
		guard.Target.observeFollowed()
		for _, later := range forward[i+1:] {
			if later.Op == Converge && overwrites(later.Target, guard.Target) {
				guard.YieldsTo = append(guard.YieldsTo, later.ID)
			}
		}
	}
}

// overwrites reports whether a target deletes an object of an earlier target, or may give it other content.
func overwrites(later, earlier Target) bool {
	return slices.ContainsFunc(earlier.Present, func(node Node) bool {
		i := later.index(node.Ref)
		if i >= 0 && node.Mode == Pause {
			return later.Present[i].Mode == Apply
		}
		return slices.Contains(later.AbsentRefs(), node.Ref) || (i >= 0 && (node.Override != nil || later.Present[i].Override != nil))
	})
}

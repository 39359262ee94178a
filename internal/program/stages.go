package program

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/traffic"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// stageCompiler adapts the tasks that apply objects to the workloads that are updated in stages. A release with the steps
// first, which is `apply: {updated: 1}`, and qa, which is a gate, gets:
//
//	first             update one pod, on copies of the ConfigMaps and Secrets that change
//	first/guard       StatefulSet, DaemonSet: keep it at one pod
//	first/watch       fail the release if that pod fails
//	qa
//	apply-rest        apply the originals, and the workload as the user wrote it
//	apply-rest/scale  Deployment: give it back the replicas that it lent to its candidate
//	apply-rest/clear  Deployment: delete the candidate
//
// If other steps come before first, so does unstage/first, which only has work to do if the release is moved back to one of those.
type stageCompiler struct {
	release *release
	tasks   *taskList
	checker *stageChecker

	// pending holds the staged workloads that may still have old pods when the next task starts.
	pending stagedWorkloads
	// current holds, for each workload, the tasks whose stage the next one replaces.
	current map[bundle.Ref][]string
	// candidates holds the Deployments that this release or an unfinished one may have created for updated pods.
	candidates []bundle.Object
}

func newStageCompiler(r *release, v *spec.Validator, tasks *taskList, inSteps func() bool) *stageCompiler {
	checker := &stageChecker{release: r, validator: v, inSteps: inSteps}
	checker.sizes, checker.finishedBy = map[bundle.Ref]StageSize{}, map[bundle.Ref]string{}
	return &stageCompiler{release: r, tasks: tasks, checker: checker, current: map[bundle.Ref][]string{}}
}

// begin finds the workloads to stage, and adds the objects that this takes to those of the release.
func (c *stageCompiler) begin() {
	r := c.release
	c.pending = findStagedWorkloads(r)
	if added := c.pending.objects(r); len(added) > 0 {
		r.plan.All = r.plan.All.WithObjects(slices.Concat(r.plan.All.Objects, added))
		r.objects.Bundle = r.plan.All.Digest()
	}
	all := slicesx.Filter(slices.Concat(r.plan.All.Objects, r.inventory.Objects), isStagedCandidate)
	c.candidates = bundle.Bundle{}.WithObjects(all).Objects
}

// applyRequest is what an apply step asks for by itself, apart from dependencies. It is zero for any other step.
type applyRequest struct {
	selected refSet
	// sizes holds the size of the stage of each selected workload. It is nil unless the step has `updated`.
	sizes map[bundle.Ref]StageSize
}

// stagedTarget is a target that adapt is building.
type stagedTarget struct {
	Target
	// held is the result of stagedWorkloads.held for the workloads that keep old pods after this task.
	held map[bundle.Ref]bundle.Ref
}

// adapt returns the task without what would change the pods that must stay as they are. A staged workload is only updated by
// a step that selects it, and never as a dependency.
func (c *stageCompiler) adapt(s step, task Task, request applyRequest) Task {
	if len(c.pending) == 0 || c.tasks.undoing {
		return task
	}
	unfinished := maps.Clone(c.pending)
	maps.DeleteFunc(unfinished, func(ref bundle.Ref, _ stagedWorkload) bool { return request.selected[ref] && request.sizes == nil })
	t := stagedTarget{Target: task.Target, held: unfinished.held()}
	c.checker.checkHeld(s, task.Target, t.held)

	written := task.Target.filterNodes(func(node Node) bool {
		if _, isPending := c.pending[node.Ref]; isPending {
			return request.selected[node.Ref]
		}
		_, isHeld := t.held[node.Ref]
		return !isHeld || node.Mode != Apply
	})
	t.Present = nil
	for _, node := range written.Present {
		node.Dependencies = slicesx.Map(node.Dependencies, func(need graph.Dependency) graph.Dependency {
			need.Node = t.index(written.Present[need.Node].Ref)
			return need
		})
		if size, isStage := request.sizes[node.Ref]; isStage && unfinished[node.Ref].version != "" {
			c.addStage(&t, node, size)
		} else {
			c.addFullUpdate(&t, node)
		}
	}
	task.Target = t.Target
	if s.conditional() || len(c.tasks.stages) > 0 {
		c.addUnstage(task)
	}
	// Moving targetStep back reverts the pods of a stage, by running the previous stage again.
	for _, node := range slicesx.Filter(task.Target.Present, Node.HasUpdatedPods) {
		task.Repeats, task.Overwrites = true, sortedSet(task.Overwrites, c.current[node.Workload()])
	}
	return task
}

// addUnstage adds a task that reverts all updated pods of the workloads whose first stage is the given task. It depends on no other
// task, so that it can run wherever the release is paused.
func (c *stageCompiler) addUnstage(first Task) {
	id := c.tasks.builtInName(unstageTask) + "/" + first.ID
	target := Target{Bundle: first.Target.Bundle}
	for _, node := range slicesx.Filter(first.Target.Present, Node.HasUpdatedPods) {
		ref := node.Workload()
		if len(c.current[ref]) > 0 {
			continue
		}
		c.current[ref] = []string{id}
		staging := *node.Staging
		staging.StageSize, staging.Unstages = StageSize{}, true
		none := Node{Node: graph.Node{Ref: node.Ref}, Mode: Partial, Staging: &staging}
		if ref != node.Ref {
			none.Mode, none.Size = Scale, &traffic.Size{}
			if total, fixed := c.release.fixedReplicas(ref); fixed {
				original := Node{Node: graph.Node{Ref: ref}, Mode: Scale, Size: &traffic.Size{Replicas: total}, Staging: &Staging{Unstages: true}}
				none.Dependencies = []graph.Dependency{{Node: target.ensure(original), State: graph.Ready}}
			}
		}
		target.Present = append(target.Present, none)
	}
	if len(target.Present) > 0 {
		c.tasks.all = append(c.tasks.all, Task{ID: id, Op: Converge, Target: target})
	}
}

// readCopies makes a node's pods read copies of the held ConfigMaps and Secrets, and adds those copies to the target.
func (c *stageCompiler) readCopies(t *stagedTarget, node *Node) {
	object, _ := c.release.written.Get(node.Ref)
	held := slicesx.Filter(workload.ConfigReferences(object), func(ref bundle.Ref) bool { return t.held[ref].Name != "" })
	node.Staging = &Staging{Held: held}
	needs := slices.Clone(node.Dependencies)
	for _, duplicate := range c.release.stagedCopies(held) {
		at := t.ensure(Node{Node: graph.Node{Ref: duplicate.Ref(), Wave: node.Wave}})
		t.Present[at].Wave = min(t.Present[at].Wave, node.Wave)
		needs = append(needs, graph.Dependency{Node: at, State: graph.Ready})
	}
	node.Dependencies = needs
}

// addFullUpdate adds a node that updates all of its object's pods, if it has any.
func (c *stageCompiler) addFullUpdate(t *stagedTarget, node Node) {
	r := c.release
	w, isStaged := c.pending[node.Ref]
	// The candidate of a canary has copies of its own.
	inPlace := r.plan.Overrides.Steps.RefOf(node.Ref) == node.Ref && r.plan.Final.Has(node.Ref)
	if node.Mode == Apply && workload.RunsPods(node.Ref.GroupKind()) && inPlace && (isStaged || r.changesTemplate(node.Ref)) {
		c.readCopies(t, &node)
		if _, fixed := r.fixedReplicas(node.Ref); w.candidate != nil && fixed {
			// Scaled up together with its new template, the Deployment would start old pods first.
			node.Staging.Version, node.Size = w.version, new(traffic.AnySize)
		} else if len(node.Staging.Held) == 0 {
			node.Staging = nil
		}
	}
	t.Present = append(t.Present, node)
}

// addStage adds the nodes that update some of a workload's pods.
func (c *stageCompiler) addStage(t *stagedTarget, node Node, size StageSize) {
	w := c.pending[node.Ref]
	c.readCopies(t, &node)
	if w.candidate == nil {
		object, _ := c.release.written.Get(node.Ref)
		node.Mode, node.Staging.Version, node.Staging.StageSize = Partial, w.version, size
		if node.Ref.GroupKind() == bundle.DaemonSet {
			node.Staging.MaxUnavailable = maxUnavailableOf(object)
		}
		t.Present = append(t.Present, node)
		return
	}

	original := Node{Node: graph.Node{Ref: node.Ref, Wave: node.Wave}, Mode: Scale, Size: new(traffic.AnySize), Staging: &Staging{}}
	original.Dependencies = []graph.Dependency{{Node: len(t.Present), State: graph.Ready}}
	node.Ref, node.Staging.CandidateOf = w.candidate.Ref(), new(node.Ref)
	if total, fixed := c.release.fixedReplicas(original.Ref); fixed {
		node.Size, original.Size = &traffic.Size{Replicas: size.Of(total)}, &traffic.Size{Replicas: total - size.Of(total)}
	} else {
		// The count belongs to an HPA or a person, so the updated pods are additional ones.
		node.Size = &traffic.Size{Replicas: max(1, size.Pods), Follows: &traffic.Following{Ref: original.Ref, Percent: size.Percent}}
	}
	t.Present = append(t.Present, node, original)
}

func maxUnavailableOf(daemonSet bundle.Object) *intstr.IntOrString {
	const path = "spec.updateStrategy.rollingUpdate.maxUnavailable"
	if percent := field.Get[string](daemonSet.Object, path); percent != "" {
		return new(intstr.FromString(percent))
	}
	return new(intstr.FromInt32(int32(field.Get[int64](daemonSet.Object, path))))
}

// finish records what a task has done to the staged workloads, and adds the tasks that must follow it.
func (c *stageCompiler) finish(s step, task Task) {
	if c.tasks.undoing {
		return
	}
	// The follow-up tasks repeat this task's nodes, so that `sluice status` knows the desired state of each Deployment while they run.
	scale, cleared := Target{Bundle: task.Target.Bundle}, Target{Bundle: task.Target.Bundle}
	for _, node := range task.Target.Present {
		ref := node.Workload()
		w, isStaged := c.pending[ref]
		last := Node{Node: graph.Node{Ref: node.Ref}, Mode: node.Mode, Staging: node.Staging}
		switch {
		case node.HasUpdatedPods():
			c.recordStage(s, task.ID, ref)
			last.Mode, last.Staging = Await, nil
		case node.Mode != Apply:
			continue
		case isStaged:
			c.recordRest(s, ref)
		}
		if isStaged && node.Size != nil && node.Ref == ref {
			last.Staging = nil
			if held := node.Staging.Held; len(held) > 0 {
				last.Staging = &Staging{Held: held}
			}
			scale.Present = append(scale.Present, last)
		}
		unwanted := c.candidatesOf(ref)
		if w.candidate != nil && node.HasUpdatedPods() {
			unwanted = slicesx.Filter(unwanted, func(other bundle.Object) bool { return other.Ref() != node.Ref })
		}
		if len(unwanted) > 0 {
			cleared.Present = append(cleared.Present, last)
			cleared.Absent = append(cleared.Absent, deletionOf(unwanted)...)
		}
	}
	c.addFollowUp(s, task.ID+"/scale", scale)
	c.addFollowUp(s, task.ID+"/clear", cleared)
}

func (c *stageCompiler) addFollowUp(s step, id string, target Target) {
	if len(target.Present) == 0 {
		return
	}
	task := s.task(Converge)
	task.ID, task.Target = id, target
	// A finalizer on a candidate is no reason to roll back. The prune task reports what is left.
	task.Ignore = task.Ignore || len(target.Absent) > 0
	c.tasks.add(task)
}

func (c *stageCompiler) recordStage(s step, id string, ref bundle.Ref) {
	// If this step may be skipped, the earlier stage may still be in effect at the next step.
	if !s.conditional() {
		c.current[ref] = nil
	}
	c.current[ref] = append(c.current[ref], id)
	object, _ := c.release.written.Get(ref)
	c.tasks.comparisons[ref] = stagedComparison(object, c.pending[ref].version)
	if !s.conditional() && c.release.leavesNoOldPod(s.Step, ref) {
		delete(c.tasks.comparisons, ref)
		c.tasks.fullyStaged = append(c.tasks.fullyStaged, ref)
	}
}

func (c *stageCompiler) recordRest(s step, ref bundle.Ref) {
	if !s.conditional() {
		delete(c.pending, ref)
		delete(c.tasks.comparisons, ref)
	}
}

func (c *stageCompiler) candidatesOf(ref bundle.Ref) []bundle.Object {
	return slicesx.Filter(c.candidates, func(candidate bundle.Object) bool { return traffic.IsVersionOf(candidate.Ref(), ref) })
}

// addGuards adds a Guard after each task that stages a StatefulSet or a DaemonSet. The guards run until the given task can
// start. It returns their IDs, which that task must depend on.
func (c *stageCompiler) addGuards(until string) []string {
	stages := c.tasks.ids(func(task Task) bool {
		return task.Op == Converge && slices.ContainsFunc(task.Target.Present, func(node Node) bool { return node.Mode == Partial })
	})
	return slicesx.Map(stages, func(id string) string { return c.tasks.addGuard(id, until) })
}

// addRollback deletes the candidates beside the task that restores the baseline, so that their pods stop even if that task fails.
// It returns the task's ID, if one is needed.
func (c *stageCompiler) addRollback(restoreID string) []string {
	r := c.release
	unwanted := slicesx.Filter(c.candidates, func(candidate bundle.Object) bool { return !r.baseline.Applied.Has(candidate.Ref()) })
	if len(unwanted) == 0 {
		return nil
	}
	c.tasks.last = nil
	id := restoreID + "/clear"
	c.tasks.add(Task{ID: id, Op: Converge, RestoresBaseline: true, Ignore: true, Target: Target{Absent: deletionOf(unwanted)}})
	return []string{id}
}

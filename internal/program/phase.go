package program

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
)

// apply compiles a phase: the objects that the step names, and what they need.
func (c *compiler) apply(s step) {
	if c.cannotApply != "" {
		c.refuse(s.field+".apply", c.cannotApply+" cannot apply objects", "Move the step to spec.steps.")
		c.add(s.task(Converge))
		return
	}
	named := c.named(s)
	wanted := c.objects.withNeeds(named)
	if len(s.Apply.Objects) == 0 && s.Apply.Selector == "" {
		wanted = named
	}
	c.converge(s, s.task(Converge), c.objects.only(func(ref bundle.Ref) bool { return wanted[ref] }))
}

func (c *compiler) named(s step) refs {
	named := refs{}
	for i, name := range s.Apply.Objects {
		found, err := c.Bundle.Find(name)
		if err != nil {
			c.refuse(fmt.Sprintf("%s.apply.objects[%d]", s.field, i), err.Error(), "Name one of the application's objects, as kind/name.")
		}
		for _, object := range found {
			named[object.Ref()] = true
		}
	}
	if len(s.Apply.Objects) > 0 && s.Apply.Selector == "" {
		return named
	}
	selector, err := labels.Parse(s.Apply.Selector)
	if err != nil {
		c.refuse(s.field+".apply.selector", err.Error(), "Write it as for kubectl -l, such as tier=db.")
		return named
	}
	matched := false
	for _, object := range c.Bundle.Objects {
		if selector.Matches(labels.Set(object.GetLabels())) && (s.Apply.Selector != "" || !c.claimed[object.Ref()]) {
			named[object.Ref()], matched = true, true
		}
	}
	if !matched && s.Apply.Selector != "" {
		c.refuse(s.field+".apply.selector", "no object has the labels "+s.Apply.Selector, "It matches the objects' own labels, not those of their pods.")
	}
	return named
}

// rest applies whatever no step has taken on.
func (c *compiler) rest() {
	if target := c.objects.only(func(ref bundle.Ref) bool { return !c.claimed[ref] }); len(target.Present) > 0 {
		s := step{id: c.builtIn(restTask)}
		c.converge(s, s.task(Converge), target)
	}
}

// converge adds a task for those of a target's objects that are not yet in place.
func (c *compiler) converge(s step, task Task, target Target) {
	if slices.ContainsFunc(target.Present, func(node Node) bool { return c.recreated[node.Ref] && node.Mode == Apply }) {
		c.mid(s)
	}
	task.Target = target.only(func(ref bundle.Ref) bool { return !c.applied[ref] })
	// A release that goes on from a failure here should lack as little as it can.
	task.Target.Restore = task.Ignore && s.Apply != nil
	task.Follows = c.rivals(task.Target)
	for _, node := range task.Target.Present {
		if c.plan.Exposed(node.Ref) && !c.shifts.shared && s.Traffic == nil && s.Name != "" {
			c.refuse(s.field, "it would start "+node.Ref.String()+", whose Service selects every version for the pins, so that it got requests at once", "Put a traffic step with a weight first.")
		}
	}
	c.add(task)
	if len(s.when) > 0 {
		return
	}
	inFull := map[bundle.Ref]Mode{}
	for _, node := range c.objects.Present {
		inFull[node.Ref] = node.Mode
	}
	for _, node := range task.Target.Present {
		if node.Mode == inFull[node.Ref] && (s.Apply != nil || !task.Ignore) {
			c.claimed[node.Ref], c.applied[node.Ref] = true, !s.aside && !task.Ignore
		}
	}
	if !s.aside && !task.Ignore && !c.undoing {
		c.phases = append(c.phases, c.task(task.ID))
	}
}

// rivals returns the background tasks that write some of a target's objects. Two tasks at work on one object would undo each other.
func (c *compiler) rivals(target Target) []string {
	wanted := refs{}
	for _, node := range target.Present {
		wanted[node.Ref] = true
	}
	var ids []string
	for _, task := range c.tasks {
		if task.Op == Converge && task.Background && slices.ContainsFunc(task.Target.Present, func(node Node) bool { return wanted[node.Ref] }) {
			ids = append(ids, task.ID)
		}
	}
	return ids
}

// changes reports whether the release gives an object another form than the baseline's. That includes new configuration for its pods.
func (c *compiler) changes(ref bundle.Ref) bool {
	object, _ := c.Bundle.Get(ref)
	before, existed := c.baseline.Get(ref)
	return !existed || bundle.Sum(before.Object) != bundle.Sum(object.Object) || slices.ContainsFunc(workload.Configuration(object), c.reconfigures)
}

// newVersion reports whether a workload gets a version that does not stand. It may though it is written as before, as when its configuration leaves the files.
func (c *compiler) newVersion(ref bundle.Ref) bool {
	if parts := c.plan.Replacements(ref); len(parts) > 0 {
		ref = parts[len(parts)-1].Ref()
	}
	return c.Baseline != nil && !c.Baseline.Applied.Has(ref)
}

// reconfigures reports whether a ConfigMap or Secret of the baseline gets other content.
func (c *compiler) reconfigures(ref bundle.Ref) bool {
	object, bundled := c.Bundle.Get(ref)
	before, existed := c.baseline.Get(ref)
	return bundled && existed && bundle.Content(before) != bundle.Content(object)
}

func (s Spec) midHooks() list { return list{"spec.hooks.mid", s.Hooks.Mid} }

// findRecreated finds the workloads that mid hooks run between the old and new pods of.
func (c *compiler) findRecreated() {
	all := len(c.Spec.Hooks.Mid) > 0
	if all && !slices.ContainsFunc(c.Bundle.Objects, workload.Recreates) {
		c.refuse("spec.hooks.mid", "they would never run: no workload has strategy.type Recreate", "Give a Deployment that strategy, or make them pre hooks.")
	}
	c.recreated = refs{}
	for _, object := range c.Bundle.Objects {
		if workload.Recreates(object) && ((all && c.replacesPods(object)) || len(c.rolloutHooksOf(object, bundle.Mid)) > 0) {
			c.recreated[object.Ref()] = true
		}
	}
}

// mid stops the changed Recreate workloads and runs the mid hooks, ahead of the step that first applies one.
func (c *compiler) mid(s step) {
	stopped := c.recreated
	c.recreated = nil
	if len(s.when) > 0 || s.aside {
		c.refuse(s.field, "mid hooks run where "+slices.MinFunc(slices.Collect(maps.Keys(stopped)), bundle.Ref.Compare).String()+
			" is applied, which cannot be in a step with when or background", "Apply that workload in an earlier step of its own.")
	}
	target := c.objects.only(func(ref bundle.Ref) bool { return stopped[ref] })
	for i := range target.Present {
		node := &target.Present[i]
		node.Mode, node.Needs, node.Wave = Stop, nil, 0
	}
	c.add(Task{ID: c.builtIn(stopTask), Op: Converge, Target: target})
	allowed := c.shifts.allowed
	c.shifts.allowed = false
	c.rolloutHooks(bundle.Mid)
	c.steps(c.Spec.midHooks(), step{}, true)
	c.shifts.allowed = allowed
}

// watch makes a failure of what a phase has changed fail the release, for as long as other steps follow it.
// It returns the tasks that do so, for the one called until to come after.
func (c *compiler) watch(until string) []string {
	var ids []string
	for _, phase := range c.phases {
		target := phase.Target.only(func(ref bundle.Ref) bool {
			object, _ := c.Bundle.Get(ref)
			return workload.LongRunning(object) && (c.changes(ref) || c.newVersion(ref))
		})
		followed := slices.ContainsFunc(c.tasks, func(task Task) bool { return slices.Contains(task.After, phase.ID) })
		// Even its last step may be followed by days of waiting, if it is one of the user's.
		if len(target.Present) > 0 && (followed || (len(c.Spec.Steps) > 0 && phase.Stage < len(c.stages))) {
			watch := Task{ID: phase.ID + "/watch", Op: Watch, After: []string{phase.ID}, Stage: phase.Stage, Background: true, Until: until, Target: target}
			at := slices.IndexFunc(c.tasks, func(task Task) bool { return task.ID == phase.ID })
			c.tasks, ids = slices.Insert(c.tasks, at+1, watch), append(ids, watch.ID)
		}
	}
	return ids
}

// everything is the step that is put first in a list that applies nothing.
func (c *compiler) everything() {
	s := step{Step: v1alpha1.Step{Apply: &v1alpha1.ApplyAction{}}, field: "spec.steps", id: c.builtIn(applyTask)}
	c.apply(s)
	c.stage(s.id, false)
}

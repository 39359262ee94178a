package program

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/workload"
)

// The events of Helm's hooks that are no part of a release, and its delete policies.
const (
	preDelete  = "pre-delete"
	postDelete = "post-delete"
	// TestFlow is the event of tests, and the flow that runs them.
	TestFlow = "test"

	beforeCreation = "before-hook-creation"
	afterSuccess   = "hook-succeeded"
	afterFailure   = "hook-failed"
)

// hooksOf returns the hooks of an event, in Helm's order.
func hooksOf(b bundle.Bundle, event string) []bundle.Object {
	hooks := slices.DeleteFunc(slices.Clone(b.Hooks), func(hook bundle.Object) bool {
		return !hook.Lists(bundle.HookAnnotation, event) && (event != TestFlow || !hook.Lists(bundle.HookAnnotation, "test-success"))
	})
	weight := func(hook bundle.Object) int {
		n, _ := strconv.Atoi(hook.Annotation(bundle.HookWeightAnnotation)) // to Helm, what is no number is 0
		return n
	}
	slices.SortStableFunc(hooks, func(a, b bundle.Object) int {
		return cmp.Or(cmp.Compare(weight(a), weight(b)), cmp.Compare(a.GetName(), b.GetName()))
	})
	return hooks
}

// HasDeleteHooks reports whether a bundle brings hooks for its own deletion.
func HasDeleteHooks(b bundle.Bundle) bool {
	return len(hooksOf(b, preDelete))+len(hooksOf(b, postDelete)) > 0
}

// chartHooks adds the hooks that Helm would run before or after this release.
func (c *compiler) chartHooks(moment bundle.Moment) {
	event := string(moment) + "-install"
	if c.Bundle.Upgrade {
		event = string(moment) + "-upgrade"
	}
	if c.Rollback != nil || len(hooksOf(c.Bundle, event)) == 0 {
		return
	}
	// Helm has made these before any hook runs.
	first := c.objects.only(func(ref bundle.Ref) bool {
		return !c.applied[ref] && (ref.GroupKind() == bundle.CRD || ref.GroupKind() == bundle.Namespace)
	})
	if s := (step{id: event + "/needs"}); len(first.Present) > 0 {
		c.converge(s, s.task(Converge), first)
	}
	c.event(event, step{})
}

// event adds the hooks of one event. Each Job or Pod is a step, after the other objects that precede it.
func (c *compiler) event(event string, caller step) {
	base := cmp.Or(caller.id, event)
	task := func(op Op, names ...string) Task {
		s := caller
		s.id = c.claim(names...)
		t := s.task(op)
		// A second attempt would find the Job of the first under its name.
		t.Retries, t.Target.Bundle = 0, c.objects.Bundle
		return t
	}
	remove := func(name string, hooks []bundle.Object, chosen func(bundle.Object) bool) Task {
		t := task(Prepare, base+"/"+name)
		for _, hook := range slices.Backward(hooks) {
			if chosen(hook) && !slices.Contains(t.Target.Unwanted(), workload.HookRef(hook)) {
				t.Target.Absent = append(t.Target.Absent, graph.Node{Ref: workload.HookRef(hook)})
			}
		}
		return t
	}
	addIfNeeded := func(t Task) {
		if len(t.Target.Present)+len(t.Target.Absent) > 0 {
			c.add(t)
		}
	}

	hooks := hooksOf(c.Bundle, event)
	for rest := hooks; len(rest) > 0; {
		objects := len(rest)
		if at := slices.IndexFunc(rest, workload.RunsOnce); at >= 0 {
			objects = at
		}
		group := rest[:min(objects+1, len(rest))]
		rest = rest[len(group):]
		addIfNeeded(remove("clear", group, func(hook bundle.Object) bool {
			return workload.RunsOnce(hook) || hook.Annotation(bundle.HookPolicyAnnotation) == "" || hook.Lists(bundle.HookPolicyAnnotation, beforeCreation)
		}))
		create := task(Prepare, base+"/objects")
		create.Target.Present = inOrder(group[:objects])
		addIfNeeded(create)
		for _, hook := range group[objects:] {
			name := workload.HookRef(hook).Name
			if caller.id != "" {
				name = caller.id + "/" + name
			}
			c.hookJob(task(Job, name, base+"/"+workload.HookRef(hook).Name), hook)
		}
	}
	temporary := func(hook bundle.Object) bool {
		return !workload.RunsOnce(hook) && hook.Lists(bundle.HookPolicyAnnotation, afterSuccess)
	}
	tidy := remove("tidy", hooks, temporary)
	tidy.Ignore = true
	addIfNeeded(tidy)
	if len(tidy.Target.Absent) > 0 {
		tidy.ID, tidy.When = c.claim(base+"/clean-up"), nil
		c.sweeps = append(c.sweeps, tidy)
	}
}

// inOrder returns nodes that write the objects one after the other. Helm waits for none of them.
func inOrder(objects []bundle.Object) []Node {
	var nodes []Node
	for i, object := range objects {
		node := Node{Node: graph.Node{Ref: object.Ref()}, Mode: Write, Form: object.Unstructured}
		if object.Ref().GroupKind() == bundle.CRD {
			node.Mode = Apply
		}
		if i > 0 {
			node.Needs = []graph.Need{{Node: i - 1, Until: graph.Ready}}
		}
		nodes = append(nodes, node)
	}
	return nodes
}

func (c *compiler) hookJob(task Task, hook bundle.Object) {
	if c.count++; c.count > maxSteps {
		c.tooManySteps()
		return
	}
	job := workload.HookJob(hook, c.services())
	task.Timeout, task.Origin = cmp.Or(task.Timeout, c.Spec.TimeoutOf(hook)), hook.Origin
	task.Hook = &Hook{Job: job.Unstructured, Named: true}
	// One with a time to live was not meant to stay.
	for result, policy := range map[v1alpha1.StepState]string{v1alpha1.StepSucceeded: afterSuccess, v1alpha1.StepFailed: afterFailure} {
		if !hook.Lists(bundle.HookPolicyAnnotation, policy) && !expires(hook) {
			task.Hook.StaysIf = append(task.Hook.StaysIf, result)
		}
	}
	slices.Sort(task.Hook.StaysIf)
	c.add(task)
	c.stage(task.ID, true)
}

// sweep adds, for after a failure, the removal of the hooks' objects that were not meant to stay. It follows the given tasks.
func (c *compiler) sweep(follows []string) {
	for _, task := range c.sweeps {
		task.After, task.Follows = nil, follows
		c.tasks = append(c.tasks, task)
	}
}

// Flows returns the flows that can be run: the spec's, and a chart's tests.
func Flows(spec Spec, b bundle.Bundle) []string {
	names := slices.Collect(maps.Keys(spec.Flows))
	if len(hooksOf(b, TestFlow)) > 0 {
		names = append(names, TestFlow)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (c *compiler) isChartTest(flow string) bool {
	_, own := c.Spec.Flows[flow]
	return flow == TestFlow && !own && len(hooksOf(c.Bundle, TestFlow)) > 0
}

// warnOfIdleHooks names the hooks that no command runs.
func (c *compiler) warnOfIdleHooks() {
	events := []string{"pre-install", "post-install", "pre-upgrade", "post-upgrade", preDelete, postDelete, TestFlow, "test-success"}
	for _, hook := range c.Bundle.Hooks {
		if c.Rollback == nil && !slices.ContainsFunc(events, func(event string) bool { return hook.Lists(bundle.HookAnnotation, event) }) {
			c.warnings = append(c.warnings, hook.Ref().String()+" is a hook for "+strings.TrimSpace(hook.Annotation(bundle.HookAnnotation))+", which Sluice never runs")
		}
	}
}

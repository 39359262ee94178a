package program

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/spec"
)

const maxFlowDepth = 10

// stepList is a list of steps, and the field that holds it.
type stepList struct {
	field string
	steps v1alpha1.Steps
	// first is the index in that field of the first of the steps.
	first int
	// minor is the value of Stage.Minor for the steps.
	minor bool
}

func hookList(name string, steps v1alpha1.Steps) stepList {
	return stepList{field: "spec.hooks." + name, steps: steps, minor: true}
}

func flowList(s spec.Spec, name string) stepList {
	return stepList{field: "spec.flows." + name, steps: s.Flows[name]}
}

// step is one use of a written step. A step in a flow is compiled once for each step that calls the flow: if the step
// verify calls the flow smoke, the flow's step probe gets the prefix "verify/" and the ID "verify/probe".
type step struct {
	v1alpha1.Step
	// field is the step's path in the spec, such as spec.flows.smoke[0].
	field      string
	prefix, id string
	// flows lists the flows that contain the step, outermost first.
	flows []string
	// conditions holds the step's own `when`, and those of the steps that called its flows.
	conditions []Condition
	// inBackground means that the step, or a step that called one of its flows, runs in the background.
	inBackground bool
	// volumes, if set, lists the only volumes that the step's pod inherits.
	volumes *[]string
}

// task returns a task for the step, with the settings that all actions have.
func (s step) task(op Op) Task {
	task := Task{ID: s.id, Op: op, When: s.conditions, Background: s.inBackground, Ignore: s.ignoresFailure()}
	if s.Timeout != nil {
		task.Timeout = s.Timeout.Duration
	}
	if s.FailurePolicy == v1alpha1.FailurePolicyRetry {
		task.Retries = *cmp.Or(s.Retries, new(int32(spec.DefaultRetries)))
	}
	return task
}

func (s step) ignoresFailure() bool { return s.FailurePolicy == v1alpha1.FailurePolicyIgnore }

// conditional reports whether the step may be skipped.
func (s step) conditional() bool { return len(s.conditions) > 0 }

// addSteps compiles a list of steps, each as a stage. caller is the step that calls the list as a flow, if there is one.
func (c *compiler) addSteps(list stepList, caller step) {
	listName := list.field[strings.LastIndexByte(list.field, '.')+1:]
	seen := map[string]bool{}
	for i, written := range list.steps {
		if !c.tasks.countStep(c.validator) {
			return
		}
		s := step{Step: written, field: fmt.Sprintf("%s[%d]", list.field, list.first+i), flows: caller.flows, conditions: caller.conditions}
		s.inBackground = caller.inBackground || written.Background
		if caller.id != "" {
			s.prefix = caller.id + "/"
		}
		if seen[s.Name] {
			c.validator.Reject(s.field+".name", "a second step is called "+s.Name, "Give each step of a list its own name.")
		}
		seen[s.Name] = true
		if !c.validator.CheckStep(s.field, written) {
			continue
		}
		s.id = c.tasks.uniqueID(s.prefix+s.Name, listName+"/"+s.Name)
		// The caller's timeout and failure policy are the defaults of the flow's steps.
		s.Timeout = cmp.Or(s.Timeout, caller.Timeout)
		if s.FailurePolicy == "" {
			s.FailurePolicy, s.Retries = caller.FailurePolicy, caller.Retries
		}
		c.addStep(s)
		c.tasks.endStage(s.id, list.minor)
	}
}

func (c *compiler) addStep(s step) {
	if s.When != "" {
		when := Condition{Source: s.When, Scope: Scope{}}
		c.expressions.checkCondition(site{s, s.field + ".when", when.Scope}, s.When, stepEnv)
		s.conditions = append(slices.Clone(s.conditions), when)
	}
	c.analysis.beforeStep(s)
	if !s.Background {
		c.addAction(s)
		return
	}
	c.tasks.fork(func() { c.expressions.fork(func() { c.addAction(s) }) })
}

// join makes the next task wait for the background steps, and lets expressions read their results.
func (c *compiler) join() {
	c.tasks.join()
	c.expressions.join()
}

func (c *compiler) addAction(s step) {
	switch {
	case s.Apply != nil:
		c.apply.addStep(s)
	case s.Run != nil:
		c.jobs.addStep(s)
	case s.HTTP != nil:
		c.addHTTP(s)
	case s.Gate != nil:
		c.addGate(s)
		c.allowSkipping(s)
	case s.Wait != nil:
		c.addWait(s)
		c.allowSkipping(s)
	case s.Check != nil:
		c.addCheck(s)
		c.allowSkipping(s)
	case s.Analysis != nil:
		c.analysis.addStep(s, c.traffic.stepsAllowed)
		c.allowSkipping(s)
	case s.Traffic != nil:
		c.traffic.addStep(s)
	default:
		c.addFlow(s)
		return // a flow has no task of its own for expressions to read
	}
	c.expressions.finished[s.prefix+s.Name] = s.id
}

func (c *compiler) addFlow(s step) {
	field := s.field + ".flow"
	_, exists := c.release.spec.Flows[s.Flow]
	switch at := slices.Index(s.flows, s.Flow); {
	case c.helm.isChartTest(s.Flow):
		c.helm.addEvent(TestFlow, s)
	case !exists:
		names := Flows(c.release.spec, c.release.written)
		c.validator.Reject(field, "there is no flow "+s.Flow+didYouMean(s.Flow, names), "Name one of spec.flows.")
	case at >= 0:
		cycle := strings.Join(s.flows[at:], " → ") + " → " + s.Flow
		c.validator.Reject(field, "flows call each other in a cycle: "+cycle, "Remove one of those calls.")
	case len(s.flows) == maxFlowDepth:
		c.validator.Reject(field, fmt.Sprintf("flows are nested more than %d deep", maxFlowDepth), "Call the inner flows directly.")
	default:
		s.flows = append(slices.Clone(s.flows), s.Flow)
		list := flowList(c.release.spec, s.Flow)
		list.minor = true
		c.addSteps(list, s)
	}
}

func (c *compiler) addGate(s step) {
	c.validator.CheckGate(s.field+".gate", s.Gate)
	task := s.task(Gate)
	task.Repeats = true
	task.Gate = &v1alpha1.Gate{Name: s.id, Count: spec.GateCount(s.Gate), Approvers: s.Gate.Approvers}
	if s.Gate.Handle {
		task.Gate.Handle = Fingerprint(c.release.facts.Handles.token(s.id))
	}
	c.tasks.add(task)
}

func (c *compiler) addWait(s step) {
	task := s.task(Wait)
	task.Repeats = true
	task.Origin = c.release.spec.Origin(s.field)
	task.For = c.validator.CheckWait(s.field+".wait", s.Wait, task.Timeout)
	for i, text := range s.Wait.Objects {
		name, err := bundle.ParseName(text)
		if err != nil {
			c.validator.RejectError(fmt.Sprintf("%s.wait.objects[%d]", s.field, i), err, "Write it as for kubectl, such as deployment/db.")
			continue
		}
		// Keep the kind as it was written: only the cluster's discovery can resolve it.
		ref := bundle.Ref{Group: name.Group, Kind: name.Kind, Namespace: c.release.facts.Namespace, Name: name.Name}
		task.Target.Present = append(task.Target.Present, newNode(ref, Await))
	}
	c.tasks.add(task)
}

// taskWithScope returns a task whose expressions read other steps, and which may read Secrets from the release's bundle.
func (s step) taskWithScope(op Op, r *release) Task {
	task := s.task(op)
	task.Scope = Scope{}
	task.Target.Bundle = r.objects.Bundle
	return task
}

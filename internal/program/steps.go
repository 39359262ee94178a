package program

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
)

// The limits of steps. They keep a status, with a log or signals for each step, within what etcd takes.
const (
	maxSteps       = 100
	maxFlows       = 50
	maxFlowDepth   = 10
	maxRetries     = 1000
	defaultRetries = 3
)

var stepName = regexp.MustCompile(`^[A-Za-z0-9]([-_A-Za-z0-9]{0,61}[A-Za-z0-9])?$`)

// list is a list of steps, and its place in the spec.
type list struct {
	field string
	steps v1alpha1.Steps
}

func (l list) name() string { return l.field[strings.LastIndexByte(l.field, '.')+1:] }

func (s Spec) flow(name string) list { return list{"spec.flows." + name, s.Flows[name]} }

// step is a step in the place where it runs: those of a flow run in as many places as call it.
type step struct {
	v1alpha1.Step
	field string
	// prefix names the steps that called its flow, each followed by a slash.
	prefix string
	// flows are those that it is in, outermost first.
	flows []string
	id    string
	when  []Condition
	// aside says that it, or a flow that it is in, runs in the background.
	aside bool
	// volumes, if set, are the only ones that its pod inherits.
	volumes *[]string
}

// steps compiles a list. Each of its steps is a stage; caller is the step whose flow it is, if any.
func (c *compiler) steps(l list, caller step, minor bool) {
	seen := map[string]bool{}
	for i, written := range l.steps {
		s := step{Step: written, field: fmt.Sprintf("%s[%d]", l.field, i), flows: caller.flows, when: caller.when, aside: caller.aside || written.Background}
		if caller.id != "" {
			s.prefix = caller.id + "/"
		}
		if c.count++; c.count > maxSteps {
			c.tooManySteps()
			return
		}
		if seen[s.Name] {
			c.refuse(s.field+".name", "a second step is called "+s.Name, "Give each step of a list its own name.")
		}
		seen[s.Name] = true
		if c.wellFormed(s) {
			s.id = c.claim(s.prefix+s.Name, l.name()+"/"+s.Name)
			s.inherit(caller)
			c.step(s)
			c.stage(s.id, minor)
		}
	}
}

func (c *compiler) tooManySteps() {
	c.refuse("spec", fmt.Sprintf("with its hooks and flows, a release has more than %d steps", maxSteps), "Join some steps into one Job.")
}

// inherit makes a flow's timeout and policy the defaults of its steps.
func (s *step) inherit(caller step) {
	s.Timeout = cmp.Or(s.Timeout, caller.Timeout)
	if s.FailurePolicy == "" {
		s.FailurePolicy, s.Retries = caller.FailurePolicy, caller.Retries
	}
}

func (c *compiler) step(s step) {
	if s.When != "" {
		when := Condition{Source: s.When, Scope: Scope{}}
		c.condition(s, ".when", s.When, stepEnv, when.Scope)
		s.when = append(slices.Clone(s.when), when)
	}
	if s.Background {
		defer c.branch()()
	}
	switch {
	case s.Apply != nil:
		c.apply(s)
	case s.Run != nil:
		c.run(s)
	case s.HTTP != nil:
		c.call(s)
	case s.Gate != nil:
		c.gate(s)
	case s.Wait != nil:
		c.wait(s)
	case s.Check != nil:
		c.check(s)
	case s.Traffic != nil:
		c.traffic(s)
	default:
		c.flow(s)
		return
	}
	c.ended[s.prefix+s.Name] = s.id
}

// branch lets what is added until the returned function is called run beside the tasks that follow.
func (c *compiler) branch() func() {
	last, ended := c.last, maps.Clone(c.ended)
	return func() {
		c.loose = append(c.loose, c.last...)
		maps.Copy(c.endedLoose, c.ended)
		c.last, c.ended = last, ended
	}
}

// join makes the next task wait for the background too.
func (c *compiler) join() {
	c.last = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.last, c.loose))))
	maps.Copy(c.endedLoose, c.ended)
	c.ended, c.loose, c.endedLoose = c.endedLoose, nil, map[string]string{}
	c.joined, c.watching = append(c.joined, c.watching...), nil
}

func (c *compiler) flow(s step) {
	_, exists := c.Spec.Flows[s.Flow]
	switch at := slices.Index(s.flows, s.Flow); {
	case c.isChartTest(s.Flow):
		c.event(TestFlow, s)
	case !exists:
		c.refuse(s.field+".flow", "there is no flow "+s.Flow+didYouMean(s.Flow, Flows(c.Spec, c.Bundle)), "Name one of spec.flows.")
	case at >= 0:
		c.refuse(s.field+".flow", "flows call each other in a circle: "+strings.Join(slices.Concat(s.flows[at:], []string{s.Flow}), " → "), "Remove one of those calls.")
	case len(s.flows) == maxFlowDepth:
		c.refuse(s.field+".flow", fmt.Sprintf("flows are nested more than %d deep", maxFlowDepth), "Call the inner flows directly.")
	default:
		s.flows = append(slices.Clone(s.flows), s.Flow)
		c.steps(c.Spec.flow(s.Flow), s, true)
	}
}

// task returns the task of a step, with what all kinds of step have.
func (s step) task(op Op) Task {
	task := Task{ID: s.id, Op: op, When: s.when, Background: s.aside, Ignore: s.FailurePolicy == v1alpha1.FailurePolicyIgnore}
	if s.Timeout != nil {
		task.Timeout = s.Timeout.Duration
	}
	if s.FailurePolicy == v1alpha1.FailurePolicyRetry {
		task.Retries = *cmp.Or(s.Retries, new(int32(defaultRetries)))
	}
	return task
}

func actionsOf(s v1alpha1.Step) []string {
	set := map[string]bool{
		"apply": s.Apply != nil, "run": s.Run != nil, "http": s.HTTP != nil, "gate": s.Gate != nil,
		"wait": s.Wait != nil, "check": s.Check != nil, "traffic": s.Traffic != nil, "flow": s.Flow != "",
	}
	maps.DeleteFunc(set, func(_ string, has bool) bool { return !has })
	return slices.Sorted(maps.Keys(set))
}

// wellFormed checks what all steps have, and reports whether the step's action can be compiled.
func (c *compiler) wellFormed(s step) bool {
	if !stepName.MatchString(s.Name) {
		c.refuse(s.field+".name", fmt.Sprintf("%q is not a name for a step", s.Name), "Use up to 63 letters, digits, - and _, with a letter or digit at each end.")
	}
	policies := []v1alpha1.FailurePolicy{"", v1alpha1.FailurePolicyAbort, v1alpha1.FailurePolicyRetry, v1alpha1.FailurePolicyIgnore}
	if !slices.Contains(policies, s.FailurePolicy) {
		c.refuse(s.field+".failurePolicy", fmt.Sprintf("%q is not a policy", s.FailurePolicy), "Use Abort, Retry or Ignore.")
	}
	switch {
	case s.Retries == nil:
	case s.FailurePolicy != v1alpha1.FailurePolicyRetry:
		c.refuse(s.field+".retries", "it has no effect without failurePolicy: Retry", "Set that policy, or remove retries.")
	case *s.Retries < 0 || *s.Retries > maxRetries:
		c.refuse(s.field+".retries", fmt.Sprintf("it must be from 0 to %d", maxRetries), "Use a number such as 3.")
	}
	if s.Timeout != nil && s.Timeout.Duration <= 0 {
		c.refuse(s.field+".timeout", "it must be more than zero", "Use a duration such as 10m.")
	}
	actions := actionsOf(s.Step)
	switch {
	case len(actions) == 0:
		c.refuse(s.field, "step "+s.Name+" has no action", "Give it one of apply, run, http, gate, wait, check, traffic and flow. One with no settings is written as gate: {}.")
	case len(actions) > 1:
		c.refuse(s.field, "step "+s.Name+" has several actions: "+strings.Join(actions, ", "), "Make a step of each.")
	}
	return len(actions) == 1
}

// reach returns the flows that the lists call, directly or not.
func (s Spec) reach(lists ...v1alpha1.Steps) map[string]v1alpha1.Steps {
	reached := map[string]v1alpha1.Steps{}
	for open := slices.Concat(lists...); len(open) > 0; open = open[1:] {
		if _, seen := reached[open[0].Flow]; !seen && open[0].Flow != "" {
			reached[open[0].Flow] = s.Flows[open[0].Flow]
			open = append(open, s.Flows[open[0].Flow]...)
		}
	}
	return reached
}

// applies reports whether a list, or a flow that it calls, has a step that applies objects.
func (s Spec) applies(steps v1alpha1.Steps) bool {
	return s.anyStep(steps, func(step v1alpha1.Step) bool { return step.Apply != nil || step.Traffic != nil })
}

func (s Spec) anyStep(steps v1alpha1.Steps, wanted func(v1alpha1.Step) bool) bool {
	return slices.ContainsFunc(slices.Concat(append(slices.Collect(maps.Values(s.reach(steps))), steps)...), wanted)
}

func (s Spec) lists() []v1alpha1.Steps {
	return []v1alpha1.Steps{s.Hooks.Pre, s.Hooks.Mid, s.Steps, s.Hooks.Post, s.Hooks.Failure, s.Hooks.Delete}
}

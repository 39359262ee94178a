package program

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"
	"k8s.io/apimachinery/pkg/util/intstr"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/traffic"
)

// The tasks that move requests, besides the user's steps.
const (
	isolateTask   = "isolate"
	cutoverTask   = "cutover"
	autoscaleTask = "autoscale"
	routeBackTask = "route-back"
)

// shifts is what the compiler remembers of the traffic steps so far.
type shifts struct {
	// allowed says that the list being compiled may have traffic steps.
	allowed bool
	// inForce holds the tasks that make the division which the next step replaces.
	inForce []string
	// shared says that the new versions have had their first step; full, that the last gave them all.
	shared, full bool
	// subsets holds every form of a DestinationRule that some state needs.
	subsets []bundle.Object
	// awaited is the task that waits for rollouts in place, if there is one.
	awaited string
}

// isolate gives all requests to the standing versions, and to those alone, before a new one exists. It then removes what an unfinished release has left.
func (c *compiler) isolate() {
	start := c.plan.Start()
	if !start.Routes() {
		return
	}
	id := c.builtIn(isolateTask)
	c.revive(id, start)
	if c.Unsettled {
		c.shifts.awaited = c.awaitRollouts(Task{ID: id + "/rollout"}, start)
	}
	// Its objects are known only once all steps are.
	c.addPlaced(Task{ID: id + "/subsets", Op: Converge, For: c.drain()})
	task := Task{ID: id, Op: Converge, Repeats: true, Target: c.routing(start, true), Traffic: start.Status}
	stale := c.plan.Stale()
	if len(stale) > 0 || len(start.Subsets) > 0 {
		task.For = c.drain()
	}
	c.addPlaced(task)
	c.shifts.inForce, c.shifts.subsets = []string{id}, slices.Clip(start.Subsets)
	if len(stale) > 0 {
		c.shifts.subsets = append(c.shifts.subsets, c.liveForms(start.Subsets)...)
	}
	c.withdraw(id, c.Inventory, false)
	if len(stale) > 0 {
		c.addPlaced(Task{ID: id + "/clear", Op: Converge, Target: removalOf(stale)})
	}
	c.reopen(id, c.plan.Reopened(), false)
}

// awaitRollouts lets a rollout in place end, or get stuck, before a Service is tied to its pods: it would take those away. It returns its task, if any.
func (c *compiler) awaitRollouts(task Task, start traffic.State) string {
	if len(start.Tied) == 0 {
		return ""
	}
	task.Op, task.Ignore, task.Target = Converge, true, Target{Bundle: c.Baseline.Program.Objects.Bundle, Restore: true}
	for _, ref := range start.Tied {
		task.Target.Present = append(task.Target.Present, Node{Node: graph.Node{Ref: ref}, Mode: Await})
	}
	c.addPlaced(task)
	return task.ID
}

// reopen lets Services select all their pods again, before those are replaced in place. It returns its tasks.
func (c *compiler) reopen(id string, state traffic.State, restores bool) []string {
	if len(state.Fronts) == 0 {
		return nil
	}
	c.addPlaced(Task{ID: id + "/reopen", Op: Converge, Restores: restores, Target: c.routing(state, false), Traffic: state.Status, Undivided: len(state.Status) == 0})
	return []string{id + "/reopen"}
}

// revive makes the standing versions again, if work that did not complete may have begun to prune them.
func (c *compiler) revive(id string, start traffic.State) {
	// Work that only removes a pin adds nothing to the inventory.
	pinned := slices.ContainsFunc(c.Baseline.Program.Layout.Splits, func(s traffic.Split) bool { return len(s.Shares) > 1 })
	if !pinned && len(c.Inventory.Without(c.Baseline.Applied).Objects) == 0 {
		return
	}
	c.addPlaced(Task{ID: id + "/revive", Op: Converge, Target: c.standingCapacity(start, nil)})
}

// withdraw removes the routes that have no standing form to go back to, ahead of the versions that they may name. It returns its tasks.
func (c *compiler) withdraw(id string, live bundle.Bundle, restores bool) []string {
	routes := c.plan.AddedRoutes(live)
	if len(routes) == 0 {
		return nil
	}
	c.addPlaced(Task{ID: id + "/withdraw", Op: Converge, Restores: restores, Target: removalOf(routes)})
	return []string{id + "/withdraw"}
}

// CutsOver reports whether a task gives Services and routes their final form.
func (p Program) CutsOver(task Task) bool {
	return task.ID == BuiltIn(cutoverTask, func(id string) bool {
		_, has := p.Task(id)
		return has
	})
}

func removalOf(objects []bundle.Object) Target {
	b, _ := bundle.New(objects)
	return Target{Absent: graph.Removal(b, nil)}
}

// announceSubsets fills in the task that makes every subset known before any route names it, or drops that task.
func (c *compiler) announceSubsets() {
	at := slices.IndexFunc(c.tasks, func(task Task) bool { return c.placed[task.ID] && strings.HasSuffix(task.ID, isolateTask+"/subsets") })
	if at < 0 {
		return
	}
	if rules := traffic.JoinSubsets(c.shifts.subsets); len(rules) > 0 {
		c.tasks[at].Target = c.routing(traffic.State{Fronts: rules}, false)
		return
	}
	c.tasks[at+1].After = c.tasks[at].After
	c.tasks = slices.Delete(c.tasks, at, at+1)
}

func (c *compiler) traffic(s step) {
	written, ok := c.trafficStep(s)
	if !ok {
		c.add(s.task(Converge))
		return
	}
	state, err := c.plan.At(written)
	if err != nil {
		c.refuse(s.field+".traffic", err.Error(), "Give it a weight, or route the Service through an HTTPRoute.")
	}
	wanted := refs{}
	for _, ref := range c.plan.Stepping() {
		wanted[ref] = true
	}
	for _, node := range c.objects.Present {
		if !c.baseline.Has(node.Ref) && !c.plan.Waits(node.Ref) {
			wanted[node.Ref] = true
		}
	}
	wanted = c.objects.withNeeds(wanted)

	grow := s.task(Converge)
	grow.For, c.shifts.shared = c.headStart(), c.shifts.shared || len(s.when) == 0
	grow.ID, grow.Repeats, grow.Displaces = s.id+"/grow", true, c.shifts.inForce
	c.capacity[grow.ID] = state
	c.converge(s, grow, c.objects.only(func(ref bundle.Ref) bool { return wanted[ref] }))
	if !c.isolates() && len(state.Subsets) > 0 {
		state = c.subsetsFirst(state)
	}
	route := s.task(Converge)
	route.Repeats, route.Target, route.Traffic = true, c.routing(state, false), state.Status
	c.addPlaced(route)

	if len(s.when) == 0 {
		c.shifts.inForce = nil
	}
	c.shifts.inForce = slices.Concat(c.shifts.inForce, []string{grow.ID, route.ID})
	c.shifts.full, c.shifts.subsets = written.Weight == 100 && len(s.when) == 0, append(c.shifts.subsets, state.Subsets...)
}

// headStart is the time that a Gateway gets to hear of a version's first endpoints before a route names them.
func (c *compiler) headStart() time.Duration {
	const enough = 500 * time.Millisecond
	if c.shifts.shared || !slices.Contains(c.plan.Routers(), v1alpha1.RouterGatewayAPI) {
		return 0
	}
	return min(c.drain(), enough)
}

func (c *compiler) trafficStep(s step) (traffic.Step, bool) {
	before, action := len(c.problems), s.Traffic
	written := traffic.Step{Replicas: action.Replicas, Headers: c.headers(s.field+".traffic.headers", action.Headers)}
	if action.Weight != nil {
		written.Weight = *action.Weight
	}
	switch pinned := pinnedWeight(c.Spec.Traffic.Pins); {
	case !c.shifts.allowed:
		c.refuse(s.field+".traffic", "only spec.steps, and the flows that it calls, can move traffic", "Move the step to spec.steps.")
		return written, false
	case s.aside || s.FailurePolicy == v1alpha1.FailurePolicyIgnore:
		c.refuse(s.field+".traffic", "it cannot run in the background or be ignored: later steps count on its split", "Remove background and failurePolicy: Ignore.")
	case action.Weight == nil && action.Replicas == nil && len(action.Headers) == 0:
		c.refuse(s.field+".traffic", "it has no weight, replicas or headers", "Write traffic: {weight: 10}.")
	case written.Weight < 0 || written.Weight > 100:
		c.refuse(s.field+".traffic.weight", "it must be from 0 to 100", "It is a percentage of all requests.")
	case written.Weight < 100 && written.Weight+pinned > 100 && pinned <= 100:
		c.refuse(s.field+".traffic.weight", fmt.Sprintf("%d and the pins' %d are more than 100 in total", written.Weight, pinned), "Lower one of them. A weight of 100 means all that is not pinned.")
	}
	if action.Replicas != nil {
		if count, err := intstr.GetScaledValueFromIntOrPercent(action.Replicas, 100, true); err != nil || count < 1 {
			c.refuse(s.field+".traffic.replicas", "it is not a positive number or percentage", `Write 2, or "50%".`)
		}
	}
	return written, len(c.problems) == before
}

// headers checks a header match, and returns it with the names in lower case.
func (c *compiler) headers(field string, written map[string]string) map[string]string {
	if len(written) == 0 {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if value := written[name]; !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) || value == "" {
			c.refuse(field+"."+name, "this is not a header", "A name has letters, digits and dashes, and a value has one line.")
		}
	}
	const lack = "the Service router divides connections, and cannot see headers"
	switch routers := c.plan.Routers(); {
	case slices.Equal(routers, []v1alpha1.Router{v1alpha1.RouterService}):
		c.refuse(field, lack, "Add an HTTPRoute, GRPCRoute or VirtualService that names the Service, or use a weight.")
	case slices.Contains(routers, v1alpha1.RouterService):
		c.warnings = append(c.warnings, field+" does not reach the Services that no route names: "+lack)
	}
	return lowerNames(written)
}

func lowerNames(written map[string]string) map[string]string {
	headers := map[string]string{}
	for name, value := range written {
		headers[strings.ToLower(name)] = value
	}
	return headers
}

// cutover gives all that is not pinned to the new versions, and waits until that has arrived everywhere.
func (c *compiler) cutover() {
	end := c.plan.End()
	if !end.Routes() {
		return
	}
	id := c.builtIn(cutoverTask)
	task := Task{ID: id, Op: Converge, Repeats: true, Traffic: end.Status, Undivided: len(end.Status) == 0}
	if c.plan.Moves() {
		task.For = c.drain()
		grow := Task{ID: id + "/grow", Op: Converge, Repeats: true, Displaces: c.shifts.inForce, For: c.headStart()}
		if slices.Contains(c.plan.Routers(), v1alpha1.RouterGatewayAPI) && !c.shifts.full {
			// The user's Service may change its ports, so no request must be passing through it then.
			full, _ := c.plan.At(traffic.Step{Weight: 100})
			all := end
			all.Capacity = slices.Concat(end.Capacity, full.Capacity)
			c.capacity[grow.ID], full.Sizes = all, nil
			c.add(grow)
			c.addPlaced(Task{ID: id + "/divert", Op: Converge, Repeats: true, Target: c.routing(full, false)})
			c.shifts.subsets = append(c.shifts.subsets, full.Subsets...)
		} else {
			c.capacity[grow.ID] = end
			c.add(grow)
		}
	}
	c.shifts.subsets = append(c.shifts.subsets, end.Subsets...)
	if !c.isolates() {
		end = c.subsetsFirst(end)
	}
	task.Target = c.routing(end, false)
	c.addPlaced(task)
}

// subsetsFirst has the subsets go ahead of their routes, where no isolate task announces them.
func (c *compiler) subsetsFirst(state traffic.State) traffic.State {
	rules := state.Subsets
	if c.followsFirstTry() {
		rules = traffic.JoinSubsets(slices.Concat(rules, c.liveForms(rules)))
	}
	state.Fronts, state.Followers = rules, slices.Concat(state.Fronts, state.Followers)
	return state
}

// followsFirstTry reports whether no release has completed, though one may be serving.
func (c *compiler) followsFirstTry() bool { return c.Baseline == nil && len(c.Inventory.Objects) > 0 }

// liveForms returns the DestinationRules as unfinished work may have left them, with the subsets that its routes name.
func (c *compiler) liveForms(rules []bundle.Object) []bundle.Object {
	var left []bundle.Object
	for _, rule := range rules {
		if form, ok := c.Inventory.Get(rule.Ref()); ok {
			left = append(left, form)
		}
	}
	return left
}

func (c *compiler) isolates() bool { return c.plan.Start().Routes() }

// settle adds what must wait until the old versions are gone.
func (c *compiler) settle() {
	target := Target{Bundle: c.objects.Bundle}
	for _, ref := range c.plan.Autoscalers {
		target.Present = append(target.Present, Node{Node: graph.Node{Ref: ref}, Mode: Write})
	}
	for _, budget := range c.plan.Budgets {
		target.Present = append(target.Present, Node{Node: graph.Node{Ref: budget.Ref()}, Mode: Write})
	}
	if c.isolates() || c.followsFirstTry() {
		for _, rule := range c.plan.End().Subsets {
			target.Present = append(target.Present, Node{Node: graph.Node{Ref: rule.Ref()}})
		}
		// One that no version needs any more is held all the same.
		for _, object := range c.Bundle.Objects {
			if traffic.IsSubsets(object.Ref()) && c.plan.Holds(object.Ref()) && !slices.Contains(target.Wanted(), object.Ref()) {
				target.Present = append(target.Present, Node{Node: graph.Node{Ref: object.Ref()}})
			}
		}
	}
	if len(target.Present) > 0 {
		c.addPlaced(Task{ID: c.builtIn(autoscaleTask), Op: Converge, Optional: true, Target: target})
	}
}

// routeBack returns the requests to the standing versions, lets that arrive, and removes the new ones. It returns its tasks.
func (c *compiler) routeBack() []string {
	start := c.plan.Start()
	if !start.Routes() {
		return nil
	}
	id := c.builtIn(routeBackTask)
	switch await := (Task{ID: id + "/rollout", Restores: true}); {
	case len(c.plan.Reopened().Fronts) > 0:
		// This release may have begun a rollout of its own.
		c.awaitRollouts(await, start)
	case c.shifts.awaited != "":
		await.When = []Condition{{Source: "steps.rollout.state == 'Skipped'", Scope: Scope{"rollout": c.shifts.awaited}}}
		c.awaitRollouts(await, start)
	}
	target := c.standingCapacity(start, start.Sizes)
	target.inTurn(forms(start.Fronts), forms(start.Followers))
	c.addPlaced(Task{ID: id, Op: Converge, Restores: true, For: c.drain(), Target: target, Traffic: start.Status})
	withdrawn := c.withdraw(id, bundle.Union(c.Inventory, c.plan.Final), true)
	c.addPlaced(Task{ID: id + "/clear", Op: Converge, Restores: true, Target: removalOf(c.plan.Strangers())})
	reopened := c.reopen(id, c.plan.Unguarded(), true)
	c.last = nil
	return slices.Concat([]string{id, id + "/clear"}, withdrawn, reopened)
}

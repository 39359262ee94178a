package program

import (
	"maps"
	"slices"
	"time"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/traffic"
	"sluice.dev/sluice/internal/workload"
)

// Steps are compiled over the objects as they were written. This file turns their targets into the objects that are applied.

func (c *compiler) drain() time.Duration { return c.Spec.options().DrainOrDefault() }

// addPlaced adds a task whose target already names applied objects.
func (c *compiler) addPlaced(task Task) {
	c.placed[task.ID] = true
	c.add(task)
}

// unheld returns the objects that steps apply. A version reads copies, so it does not wait for the originals.
func unheld(written Target, plan *traffic.Plan, b bundle.Bundle) Target {
	written.Present = slices.Clone(written.Present)
	for i := range written.Present {
		node := &written.Present[i]
		if parts := plan.Replacements(node.Ref); len(parts) == 0 || parts[len(parts)-1].Role != traffic.Pods {
			continue
		}
		object, _ := b.Get(node.Ref)
		var needs []graph.Need
		for _, need := range node.Needs {
			if other := written.Present[need.Node]; slices.Contains(workload.Configuration(object), other.Ref) {
				needs = append(needs, other.Needs...)
			} else {
				needs = append(needs, need)
			}
		}
		node.Needs = needs
	}
	return written.only(func(ref bundle.Ref) bool { return !plan.Holds(ref) })
}

// place translates the targets of all tasks that are still over written objects.
func (c *compiler) place() {
	for i := range c.tasks {
		task := &c.tasks[i]
		switch {
		case c.placed[task.ID]:
		case task.Op == Watch:
			task.Target = c.translate(task.Target, nil).only(func(ref bundle.Ref) bool { return workload.RunsPods(ref.GroupKind()) })
		case task.Op == Converge:
			// Until a step sizes it, one pod shows whether a new version works.
			task.Target = c.translate(task.Target, &traffic.Size{Replicas: 1, AtLeast: true})
			if state, grows := c.capacity[task.ID]; grows {
				task.Target.Bundle = c.objects.Bundle
				task.Target.provide(state, c.plan.All)
			}
		}
	}
}

// translate puts each object's replacements in its place.
func (c *compiler) translate(written Target, candidates *traffic.Size) Target {
	if !c.plan.Rewrites() {
		return written
	}
	target, place := written, make([]int, len(written.Present))
	target.Present = nil
	for i, node := range written.Present {
		node.Needs = slices.Clone(node.Needs)
		for j := range node.Needs {
			node.Needs[j].Node = place[node.Needs[j].Node]
		}
		parts, inherited := c.plan.Replacements(node.Ref), slices.Clone(node.Needs)
		if object, _ := c.Bundle.Get(node.Ref); c.plan.Candidate(node.Ref) && len(parts) > 0 && workload.Replicas(object) != 0 {
			node.Size = candidates
		}
		for j, part := range parts {
			if j == len(parts)-1 {
				node.Ref, node.Mode = part.Ref(), modeOf(part)
				break
			}
			at := target.ensure(Node{Node: graph.Node{Ref: part.Ref(), Wave: node.Wave, Needs: inherited}, Mode: modeOf(part)})
			node.Needs = append(node.Needs, graph.Need{Node: at, Until: graph.Applied})
		}
		place[i], target.Present = len(target.Present), append(target.Present, node)
	}
	return target
}

func modeOf(part traffic.Part) Mode {
	if part.Role == traffic.Budget || part.Role == traffic.Autoscaler {
		return Write
	}
	return Apply
}

// ensure adds a node unless its object has one, and returns its position.
func (t *Target) ensure(node Node) int {
	if at := t.index(node.Ref); at >= 0 {
		return at
	}
	t.Present = append(t.Present, node)
	return len(t.Present) - 1
}

func (t *Target) index(ref bundle.Ref) int {
	return slices.IndexFunc(t.Present, func(node Node) bool { return node.Ref == ref })
}

// provide adds a state's capacity, each workload with at least its size.
func (t *Target) provide(state traffic.State, b bundle.Bundle) {
	for _, part := range slices.SortedStableFunc(slices.Values(state.Capacity), func(x, y traffic.Part) int { return int(x.Role - y.Role) }) {
		t.attach(part.Object, modeOf(part))
	}
	for _, ref := range slices.SortedFunc(maps.Keys(state.Sizes), bundle.Ref.Compare) {
		at := t.ensure(Node{Node: graph.Node{Ref: ref}, Mode: Resize})
		t.Present[at].Size = &traffic.Size{Replicas: state.Sizes[ref].Replicas, AtLeast: true}
		// A Gateway hears of Services, endpoints and routes separately, and fails requests if a route comes first.
		// So a version's Service is made along with its pods, and not after them.
		selected, _ := b.Get(ref)
		for _, part := range state.Capacity {
			if part.Role == traffic.Entry && part.GetLabels() != nil && state.Sizes[ref].Replicas > 0 && workload.Selects(part.Object, selected) {
				entry := &t.Present[t.index(part.Ref())]
				entry.Serves, entry.Wave = true, max(entry.Wave, t.Present[at].Wave)
			}
		}
	}
}

// attach adds an object after those in the target that it reads.
func (t *Target) attach(object bundle.Object, mode Mode) {
	node, reads := Node{Node: graph.Node{Ref: object.Ref()}, Mode: mode}, workload.References(object)
	for i, other := range t.Present {
		if slices.Contains(reads, other.Ref) {
			node.Needs, node.Wave = append(node.Needs, graph.Need{Node: i, Until: graph.Ready}), max(node.Wave, other.Wave)
		}
	}
	t.ensure(node)
}

// routing returns the target that changes what is in front. Workloads that are too large shrink after that; with growFirst, all are resized before.
func (c *compiler) routing(state traffic.State, growFirst bool) Target {
	target := Target{Bundle: c.objects.Bundle}
	var sized []Node
	for _, ref := range slices.SortedFunc(maps.Keys(state.Sizes), bundle.Ref.Compare) {
		if size := state.Sizes[ref]; c.plan.All.Has(ref) && (growFirst || !size.AtLeast) {
			sized = append(sized, Node{Node: graph.Node{Ref: ref}, Mode: Resize, Size: &size})
		}
	}
	if growFirst {
		target.inTurn(sized, forms(state.Fronts), forms(state.Followers))
	} else {
		target.inTurn(forms(state.Fronts), forms(state.Followers), sized)
	}
	return target
}

// standingCapacity returns the target that makes the standing versions again, if a prune has begun on them.
func (c *compiler) standingCapacity(state traffic.State, sizes map[bundle.Ref]traffic.Size) Target {
	wanted := refs{}
	for _, node := range c.Baseline.Program.Objects.Present {
		object, _ := c.Baseline.Applied.Get(node.Ref)
		_, sized := state.Sizes[node.Ref]
		wanted[node.Ref] = wanted[node.Ref] || sized || (workload.LongRunning(object) && slices.ContainsFunc(slices.Concat(state.Fronts, state.Followers), func(front bundle.Object) bool {
			written, bundled := c.baseline.Get(front.Ref())
			return bundled && workload.Selects(written, object)
		}))
		for _, ref := range workload.Configuration(object) {
			wanted[ref] = wanted[ref] || sized
		}
	}
	for _, ref := range state.Entries {
		wanted[ref] = true
	}
	target := c.Baseline.Program.Objects.only(func(ref bundle.Ref) bool { return wanted[ref] })
	for i := range target.Present {
		node := &target.Present[i]
		// Replacing pods in place must wait until their Service selects them all again.
		node.Mode, node.Wave = Create, 0
		// A version that is sick is still the one to go back to.
		if object, _ := c.Baseline.Applied.Get(node.Ref); workload.LongRunning(object) {
			node.Mode, node.Size = Resize, new(traffic.AnySize)
		}
		if size, sized := sizes[node.Ref]; sized {
			node.Size = &size
		}
	}
	target.Restore = true
	return target
}

func forms(objects []bundle.Object) []Node {
	nodes := make([]Node, len(objects))
	for i, object := range objects {
		nodes[i] = Node{Node: graph.Node{Ref: object.Ref()}}
		// Configuration may be secret, and the bundle has it.
		if kind := object.Ref().GroupKind(); kind != bundle.Secret && kind != bundle.ConfigMap {
			nodes[i].Form = object.Unstructured
		}
	}
	return nodes
}

// inTurn adds each list of nodes after all that are there.
func (t *Target) inTurn(lists ...[]Node) {
	for wave, nodes := range lists {
		for _, node := range nodes {
			node.Wave = wave + 1
			t.Present = append(t.Present, node)
		}
	}
}

// final returns every object as the release leaves it, in order.
func (c *compiler) final(written Target) Target {
	target := c.translate(written, nil)
	target.Bundle = c.finalDigest
	if len(target.Present) == len(c.plan.Final.Objects) {
		return target
	}
	for _, pods := range []bool{false, true} {
		for _, object := range c.plan.Final.Objects {
			if workload.RunsPods(object.Ref().GroupKind()) == pods && target.index(object.Ref()) < 0 {
				target.attach(object, Write)
				if node := &target.Present[len(target.Present)-1]; pods {
					node.Mode = Apply
				}
			}
		}
	}
	return target
}

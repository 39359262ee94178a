package program

import (
	"cmp"
	"maps"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/traffic"
	"sluice.dev/sluice/internal/workload"
)

// placer builds the targets that name applied objects. Steps are compiled in terms of the objects that the user wrote. Afterwards,
// placeAll replaces those with the generated objects: in a canary, a task that applies deployment/web applies configmap/config-ef4d544f
// and then deployment/web-ef4d544f instead.
type placer struct {
	release *release
	tasks   *taskList
	// placed holds the IDs of the tasks whose targets already name applied objects.
	placed map[string]bool
	// capacity holds, by task ID, the traffic state whose pods and per-version Services that task must provide.
	capacity map[string]traffic.State
}

// addPlaced adds a task whose target already names applied objects.
func (p *placer) addPlaced(task Task) {
	p.placed[task.ID] = true
	p.tasks.add(task)
}

// objectsForSteps returns the written objects without those that only traffic tasks may apply.
func objectsForSteps(written Target, plan *traffic.Plan, b bundle.Bundle) Target {
	written.Present = slices.Clone(written.Present)
	for i := range written.Present {
		node := &written.Present[i]
		if parts := plan.Overrides.Steps[node.Ref]; len(parts) == 0 || parts[len(parts)-1].Role != traffic.RoleWorkload {
			continue
		}
		// Where a candidate does not wait for an original ConfigMap or Secret, it waits for that object's dependencies.
		object, _ := b.Get(node.Ref)
		var needs []graph.Dependency
		for _, need := range node.Dependencies {
			other := written.Present[need.Node]
			if slices.Contains(workload.ConfigReferences(object), other.Ref) && !plan.Rollouts.WaitsFor(node.Ref, other.Ref) {
				needs = append(needs, other.Dependencies...)
			} else {
				needs = append(needs, need)
			}
		}
		node.Dependencies = needs
	}
	return written.filter(func(ref bundle.Ref) bool { return !plan.Overrides.Deferred[ref] })
}

// placeAll translates the target of every task that still names written objects.
func (p *placer) placeAll() {
	for i := range p.tasks.all {
		task := &p.tasks.all[i]
		if p.placed[task.ID] {
			continue
		}
		steps := p.release.plan.Overrides.Steps
		switch task.Op {
		case Watch:
			task.Target = p.translate(task.Target, steps, nil).filter(func(ref bundle.Ref) bool { return workload.RunsPods(ref.GroupKind()) })
		case Converge, Verify:
			// Until a traffic step sizes a candidate, one pod is enough to show whether it works.
			task.Target = p.translate(task.Target, steps, &traffic.Size{Replicas: 1, AtLeast: true})
			if state, grows := p.capacity[task.ID]; grows {
				p.addCapacity(&task.Target, state)
			}
		}
	}
}

// translate replaces each written object with the objects that are applied for it, and gives candidates the given size.
func (p *placer) translate(written Target, replacements traffic.Replacements, candidateSize *traffic.Size) Target {
	plan := p.release.plan
	if plan.Rollouts.Empty() {
		return written
	}
	target := written
	target.Present = nil
	newIndex := make([]int, len(written.Present))
	for i, node := range written.Present {
		node.Dependencies = slices.Clone(node.Dependencies)
		for j := range node.Dependencies {
			node.Dependencies[j].Node = newIndex[node.Dependencies[j].Node]
		}
		if parts := replacements[node.Ref]; len(parts) > 0 {
			if object, _ := p.release.written.Get(node.Ref); plan.Rollouts.IsCandidate(node.Ref) && workload.Replicas(object) != 0 {
				node.Size = candidateSize
			}
			node = target.replace(node, parts)
		}
		newIndex[i] = len(target.Present)
		target.Present = append(target.Present, node)
	}
	return target
}

// replace adds all parts but the last, and returns a node for the last part, which depends on the others.
func (t *Target) replace(written Node, parts []traffic.Part) Node {
	last := parts[len(parts)-1]
	node := written
	node.Ref = last.Ref()
	node.Mode = modeOfPart(last)
	node.Dependencies = slices.Clone(written.Dependencies)
	for _, part := range parts[:len(parts)-1] {
		at := t.ensure(Node{Node: graph.Node{Ref: part.Ref(), Wave: written.Wave, Dependencies: written.Dependencies}, Mode: modeOfPart(part)})
		node.Dependencies = append(node.Dependencies, graph.Dependency{Node: at, State: graph.Applied})
	}
	return node
}

func modeOfPart(part traffic.Part) Mode {
	if part.Role == traffic.RolePDB || part.Role == traffic.RoleAutoscaler {
		return Write
	}
	return Apply
}

// addCapacity adds a state's Capacity to a target, and scales each workload up to at least its size in that state.
func (p *placer) addCapacity(t *Target, state traffic.State) {
	t.Bundle = p.release.objects.Bundle
	byRole := func(a, b traffic.Part) int { return cmp.Compare(a.Role, b.Role) }
	for _, part := range slices.SortedStableFunc(slices.Values(state.Capacity), byRole) {
		t.addAfterReferences(part.Object, modeOfPart(part))
	}
	for _, ref := range slices.SortedFunc(maps.Keys(state.Sizes), bundle.Ref.Compare) {
		size := state.Sizes[ref]
		size.AtLeast = true
		at := t.ensure(newNode(ref, p.resizeMode(ref)))
		t.Present[at].Size = &size
		if t.Present[at].Mode == Scale {
			continue
		}
		// A proxy learns of Services, endpoints and routes separately, and fails requests if the route arrives first.
		// So a version's Service is created along with its pods, and the task waits for the Service's endpoints.
		object, _ := p.release.plan.All.Get(ref)
		for _, part := range state.Capacity {
			isVersionService := part.Role == traffic.RoleService && part.GetLabels() != nil
			if isVersionService && size.Replicas > 0 && workload.Selects(part.Object, object) {
				service := &t.Present[t.index(part.Ref())]
				service.NeedsEndpoints = true
				service.Wave = max(service.Wave, t.Present[at].Wave)
			}
		}
	}
	t.observeFollowed()
}

// observeFollowed adds a no-op node for each workload whose replica count determines the size of another node (Size.Follows), so that
// the driver observes that workload.
func (t *Target) observeFollowed() {
	for _, node := range t.Present {
		if node.Size != nil && node.Size.Follows != nil {
			t.ensure(Node{Node: graph.Node{Ref: node.Size.Follows.Ref}, Mode: Scale, Size: new(traffic.AnySize)})
		}
	}
}

// resizeMode returns the mode in which a traffic step changes the size of a workload.
func (p *placer) resizeMode(ref bundle.Ref) Mode {
	if p.release.plan.Rollouts.KeepsStablePods(ref) {
		return Scale
	}
	return Resize
}

// resizeThenRoute returns a target that gives every workload its size, and then applies a state's Services and routes.
func (p *placer) resizeThenRoute(state traffic.State) Target {
	target := Target{Bundle: p.release.objects.Bundle}
	sizes := p.resizeNodes(state)
	for i, node := range sizes {
		// For a stable Deployment that has its original name, the bundle has the new manifest. So only scale it, and do not apply it.
		if p.release.baselineWritten.Has(node.Ref) {
			sizes[i].Mode = Scale
		}
	}
	target.addWaves(sizes, overrideNodes(state.ApplyFirst), overrideNodes(state.ApplyAfter))
	return target
}

// routeThenShrink returns a target that applies a state's Services and routes, and then scales down oversized workloads.
// It first makes sure that the workloads and Services which the task before has provided are still as that task left them.
func (p *placer) routeThenShrink(state traffic.State) Target {
	receiving := newNodes(state.VersionServices, Write)
	var oversized []Node
	for _, node := range p.resizeNodes(state) {
		// Use Apply, because Resize would not wait for the new pods if someone else has scaled up or restarted the workload.
		if slices.Contains(state.MustBeReady, node.Ref) && node.Mode == Resize {
			node.Mode = Apply
			node.ShrinksLast = !node.Size.AtLeast && !slices.Contains(state.Receiving, node.Ref)
		}
		if slices.Contains(state.Receiving, node.Ref) || node.Mode == Apply {
			receiving = append(receiving, node)
		} else if !node.Size.AtLeast {
			oversized = append(oversized, node)
		}
	}
	target := Target{Bundle: p.release.objects.Bundle}
	target.addWaves(receiving, overrideNodes(state.ApplyFirst), overrideNodes(state.ApplyAfter), oversized)
	target.observeFollowed()
	return target
}

func (p *placer) resizeNodes(state traffic.State) []Node {
	var nodes []Node
	for _, ref := range slices.SortedFunc(maps.Keys(state.Sizes), bundle.Ref.Compare) {
		if size := state.Sizes[ref]; p.release.plan.All.Has(ref) {
			nodes = append(nodes, Node{Node: graph.Node{Ref: ref}, Mode: p.resizeMode(ref), Size: &size})
		}
	}
	return nodes
}

// overrideNodes returns nodes that apply these revisions of the objects instead of the bundle's.
func overrideNodes(objects []bundle.Object) []Node {
	nodes := make([]Node, len(objects))
	for i, object := range objects {
		nodes[i] = newNode(object.Ref(), Apply)
		// Configuration may be sensitive, so it stays out of the program. The bundle has the same content.
		if !isConfiguration(object.Ref()) {
			nodes[i].Override = object.Unstructured
		}
	}
	return nodes
}

// stableCapacity returns a target that recreates whatever a prune has deleted of the stable versions in a state.
// A workload that is not in sizes keeps its size.
func (p *placer) stableCapacity(state traffic.State, sizes map[bundle.Ref]traffic.Size) Target {
	baseline := p.release.baseline
	routing := state.Routing()
	wanted := newRefSet(state.VersionServices)
	for _, node := range baseline.Program.Objects.Present {
		object, _ := baseline.Applied.Get(node.Ref)
		selects := func(service bundle.Object) bool {
			written, bundled := baseline.Bundle.Get(service.Ref())
			return bundled && workload.Selects(written, object)
		}
		if _, sized := state.Sizes[node.Ref]; sized {
			wanted[node.Ref] = true
			// A prune deletes a version's copies of ConfigMaps and Secrets. The originals are left to the task that restores them.
			for _, ref := range workload.ConfigReferences(object) {
				wanted[ref] = !baseline.Bundle.Has(ref)
			}
		} else if workload.LongRunning(object) && slices.ContainsFunc(routing, selects) {
			wanted[node.Ref] = true
		}
	}
	target := baseline.Program.Objects.filter(wanted.has)
	target.BestEffort = true
	for i := range target.Present {
		node := &target.Present[i]
		// Update nothing yet: a rolling update must wait until the Service selects all the Deployment's pods again.
		node.Mode = Create
		node.Wave = 0
		// Resize does not wait for readiness. An unhealthy stable version is still the one to go back to.
		if object, _ := baseline.Applied.Get(node.Ref); workload.LongRunning(object) {
			node.Mode = Resize
			node.Size = new(traffic.AnySize)
		}
		if size, sized := sizes[node.Ref]; sized {
			node.Size = &size
		}
	}
	return target
}

// finalTarget returns every object as the release leaves it, in dependency order.
func (p *placer) finalTarget(written Target, digest v1alpha1.Digest) Target {
	target := p.translate(written, p.release.plan.Overrides.Final, nil)
	target.Bundle = digest
	final := p.release.plan.Final.Objects
	if len(target.Present) == len(final) {
		return target
	}
	// The rest replace no written object: those of pinned versions, and generated routes. Workloads come last.
	for _, object := range final {
		if !workload.RunsPods(object.Ref().GroupKind()) {
			target.addAfterReferences(object, Write)
		}
	}
	for _, object := range final {
		if workload.RunsPods(object.Ref().GroupKind()) {
			target.addAfterReferences(object, Apply)
		}
	}
	return target
}

package traffic

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/slicesx"
)

// State is what must be in the cluster for requests to be divided in one particular way. For a 10% canary through a
// route, Capacity holds the candidate's objects, Sizes gives the candidate a tenth of the pods, ApplyFirst holds the
// Service, and ApplyAfter holds the route with the weights 90 and 10.
type State struct {
	// Capacity must be ready before any Service or route changes.
	Capacity []Part
	// Sizes holds the number of pods for workloads in Capacity and for those of the stable versions.
	Sizes map[bundle.Ref]Size
	// Receiving lists the workloads of the candidate and the pins that must still have their size when the Services and routes change.
	Receiving []bundle.Ref
	// MustBeReady lists the workloads of the candidate and the pins. Their pods must still be ready at that moment.
	MustBeReady []bundle.Ref
	// VersionServices lists the per-version Services that the routes name.
	VersionServices []bundle.Ref

	// Prerequisites, ApplyFirst and ApplyAfter must take effect in this order. ApplyFirst and ApplyAfter hold the Services
	// and routes, in the order that the router needs. They also hold the PDBs that change with them.
	Prerequisites, ApplyFirst, ApplyAfter []bundle.Object
	// Status is the value of status.traffic in this state.
	Status []v1alpha1.Split
	// Findings holds what the routers report about this state's splits.
	Findings Findings

	// Obsolete holds generated routes that must be deleted. It is only set in the states that end an isolation.
	Obsolete []bundle.Object
}

// Routing returns the objects of ApplyFirst and ApplyAfter.
func (s State) Routing() []bundle.Object { return slices.Concat(s.ApplyFirst, s.ApplyAfter) }

// HasRouting reports whether the state has any Service or route to apply.
func (s State) HasRouting() bool { return len(s.Routing()) > 0 }

func (s State) objects() []bundle.Object {
	capacity := slicesx.Map(s.Capacity, func(part Part) bundle.Object { return part.Object })
	return slices.Concat(capacity, s.Routing(), s.Prerequisites)
}

// route fills in the Services and routes of the changed splits. Those are rendered from all the splits, because one
// route may also name a Service whose split does not change.
func (s *State) route(written bundle.Bundle, all, changed []Split) {
	s.Findings = checkSplits(written, all)
	listFor := map[bundle.Ref]*[]bundle.Object{}
	for _, split := range changed {
		services, routes := &s.ApplyFirst, &s.ApplyAfter
		if split.traits().SelectsPods {
			services, routes = routes, services
		}
		for _, object := range render(written, split) {
			switch ref := object.Ref(); {
			case IsPrerequisite(ref):
				listFor[ref] = &s.Prerequisites
			case ref.GroupKind() == bundle.Service:
				listFor[ref] = services
			default:
				listFor[ref] = routes
			}
		}
	}
	for _, object := range render(written, all...) {
		if list := listFor[object.Ref()]; list != nil {
			*list = append(*list, object)
		}
	}
	for _, split := range all {
		s.Status = append(s.Status, split.status(written)...)
	}
}

// Step is what a traffic step gives the candidates.
type Step struct {
	Weight   int32
	Replicas *intstr.IntOrString
	Headers  map[string]string
}

// At returns the state of a traffic step. The state is complete even if there is an error.
func (rs Rollouts) At(step Step) (state State, err error) {
	state.Sizes = map[bundle.Ref]Size{}
	var all, changed []Split
	for _, r := range rs.all {
		// A new group has no stable version, so its candidate gets all requests from the first step on.
		split, sizes := r.to, r.toSizes
		if r.from != nil && (r.cutoverOnly || !r.shifts) {
			all = append(all, r.from.isolatedIf(r.cutoverOnly).pausedIf(r.startsCandidate()))
			continue
		}
		if r.from != nil {
			split = r.splitAt(step)
			sizes = sizer{live: rs.in.LiveReplicas, candidate: r.candidate().Hash, replicas: step.Replicas, follows: r.followed()}.size(&split)
			if split.selectsAllVersions() && slices.ContainsFunc(split.Shares[1:], func(share Share) bool { return share.Weight == 0 }) {
				err = fmt.Errorf("%s selects every version because of its pins, so a new version cannot run with no requests", r.services[0].Ref())
			}
		}
		all = append(all, split)
		if r.shifts {
			rs.addCapacity(&state, r, split, sizes)
			changed = append(changed, split)
		}
	}
	// The stable release's routes take precedence: the user's changes to routes only take effect at the cutover.
	state.route(bundle.Union(rs.in.Bundle, rs.in.Stable.Written), all, changed)
	return state, err
}

// splitAt returns the split of a traffic step. The candidate gets at most the weight that the pins leave.
func (r rollout) splitAt(step Step) Split {
	split := r.splitWithPins(r.from.primary())
	split.Isolated = true
	split = split.pausedIf(r.startsCandidate())
	unpinned := int32(100)
	for _, pin := range r.pins {
		unpinned -= pin.Weight
	}
	split.add(Share{Version: r.candidate(), Weight: min(step.Weight, unpinned), Headers: headerMatch(r.router, step.Headers)})
	return split
}

// end returns the state after the cutover.
func (rs Rollouts) end(overrides Overrides) State {
	state := State{Sizes: map[bundle.Ref]Size{}}
	var all, changed []Split
	for _, r := range rs.all {
		all = append(all, r.to)
		if r.shifts {
			rs.addCapacity(&state, r, r.to, r.toSizes)
		}
		if r.shifts || r.to.hasVersions() {
			changed = append(changed, r.to)
		}
	}
	state.route(rs.in.Bundle, all, changed)
	for _, r := range rs.shifting() {
		// A group that stops using versions gets its own PDBs back while the old versions still have theirs.
		if r.candidate().Unversioned {
			state.ApplyFirst = append(state.ApplyFirst, r.narrowedPDBs(r.candidate(), "")...)
		}
	}
	// The other deferred objects are applied as written. Autoscalers and PDBs wait longer, until the old versions are gone.
	covered := firstOfEach(state.Prerequisites, state.Routing())
	for _, object := range rs.in.Bundle.Without(covered).Objects {
		if overrides.Deferred[object.Ref()] && !isAutoscaler(object) && object.Ref().GroupKind() != pdbKind {
			state.ApplyAfter = append(state.ApplyAfter, object)
		}
	}
	rs.unlabelCandidateServices(&state)
	return state
}

// addCapacity adds to a state the objects and sizes that one split of a rollout needs.
func (rs Rollouts) addCapacity(state *State, r rollout, split Split, sizes map[bundle.Ref]Size) {
	// The stable version's objects already exist, and autoscalers wait until the old versions are gone.
	primaryIsStable := r.from != nil && split.primary().Hash != r.candidate().Hash
	needed := slicesx.Filter(rs.parts.of(split), func(part Part) bool {
		exists := primaryIsStable && part.Role != RoleService && versionOf(part.Object) == split.primary().Hash
		return !exists && part.Role != RoleAutoscaler
	})
	state.Capacity = slices.Concat(state.Capacity, needed, r.previews)
	state.VersionServices = append(state.VersionServices, slicesx.Map(split.perVersionServices(), Part.Ref)...)
	maps.Copy(state.Sizes, sizes)
	for _, share := range split.Shares[1:] {
		if share.Hash != r.candidate().Hash {
			state.Receiving = append(state.Receiving, share.workloadRefs()...)
		}
	}
	for _, share := range split.Shares {
		if isStable := primaryIsStable && share.Hash == split.primary().Hash; !isStable && !share.Unversioned {
			state.MustBeReady = append(state.MustBeReady, share.workloadRefs()...)
		}
	}
	for _, ref := range r.candidate().workloadRefs() {
		// A candidate that shares the requests may have to shrink, which must wait until it gets fewer.
		if size, sized := sizes[ref]; sized && r.startsCandidate() && (size.AtLeast || !split.hasWeight(r.from)) {
			state.Receiving = append(state.Receiving, ref)
		}
	}

	if r.from == nil || !split.selectsAllVersions() {
		return
	}
	// The Service would still select a version that has left the split, so scale that version to zero.
	for _, old := range r.from.Shares {
		for _, ref := range old.workloadRefs() {
			if !old.Unversioned && !slices.Contains(split.workloadRefs(), ref) {
				state.Sizes[ref] = Size{}
			}
		}
	}
}

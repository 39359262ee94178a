package traffic

import (
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
)

// State is one division of all requests, and what it takes.
type State struct {
	// Capacity must be ready before the fronts change.
	Capacity []Part
	// Sizes may also name workloads that are not in Capacity: those of the standing versions.
	Sizes map[bundle.Ref]Size
	// Entries are the Services by which a Gateway reaches the standing pins.
	Entries []bundle.Ref
	// Tied are the Deployments in place whose present pods are selected by their hash.
	Tied []bundle.Ref
	// Subsets must be known before the Fronts name them, and Followers change after the Fronts.
	// The Fronts include the budgets in place that must leave out the pods of versions.
	Subsets, Fronts, Followers []bundle.Object
	Status                     []v1alpha1.Split
}

// Routes reports whether the state has any Service or route to apply.
func (s State) Routes() bool { return len(s.Fronts)+len(s.Followers) > 0 }

// Step is what a traffic step gives the new versions.
type Step struct {
	Weight   int32
	Replicas *intstr.IntOrString
	Headers  map[string]string
}

// Moves reports whether any Service gets other versions, or other shares of them.
func (p *Plan) Moves() bool {
	return slices.ContainsFunc(p.moves, func(m *move) bool { return m.moving })
}

// Stepping returns the written workloads that a traffic step needs: all versions, but for those that move at once.
func (p *Plan) Stepping() []bundle.Ref {
	var refs []bundle.Ref
	for _, m := range p.moves {
		for _, w := range m.candidate().Workloads {
			if !m.candidate().InPlace && !m.whole {
				refs = append(refs, w.Written())
			}
		}
	}
	return refs
}

// Candidate reports whether a written workload's new version is to get its requests, and its size, from traffic tasks.
func (p *Plan) Candidate(written bundle.Ref) bool { return p.moveOf(written) != nil }

// Waits reports whether a written workload must not start before the cutover unless a step names it.
func (p *Plan) Waits(written bundle.Ref) bool {
	m := p.moveOf(written)
	return m != nil && m.whole
}

// Exposed reports whether a written workload's new version would get requests as soon as it ran, because its Service selects several.
func (p *Plan) Exposed(written bundle.Ref) bool {
	m := p.moveOf(written)
	return m != nil && m.from != nil && m.from.mixes() && !slices.ContainsFunc(m.from.Shares, func(s Share) bool { return s.Hash == m.candidate().Hash })
}

func (s Split) mixes() bool { return s.Router == v1alpha1.RouterService && len(s.serving()) > 1 }

func (p *Plan) moveOf(written bundle.Ref) *move {
	for _, m := range p.moves {
		if m.moving && slices.ContainsFunc(m.workloads, func(object bundle.Object) bool { return object.Ref() == written }) {
			return m
		}
	}
	return nil
}

// Stale returns the versions that an unfinished release has left, and that this one does not want.
func (p *Plan) Stale() []bundle.Object {
	return slices.DeleteFunc(slices.Clone(p.in.Inventory.Objects), func(object bundle.Object) bool {
		if object.Ref().GroupKind() != bundle.Deployment || p.in.Standing.Applied.Has(object.Ref()) || p.Final.Has(object.Ref()) {
			return true
		}
		// Where versions stand, a Deployment in place is one more.
		return !slices.ContainsFunc(p.standing, func(s Split) bool { return (isVersion(object) || !s.Shares[0].InPlace) && behind(object)(s) })
	})
}

func behind(object bundle.Object) func(Split) bool {
	return func(s Split) bool {
		for _, service := range s.Shares[0].Services {
			if workload.Selects(bundle.Object{Unstructured: service}, object) {
				return true
			}
		}
		return false
	}
}

// Strangers returns the workloads that must be gone before the standing Services are as they were.
func (p *Plan) Strangers() []bundle.Object {
	strangers := p.Stale()
	for _, m := range p.moves {
		for _, share := range m.to.Shares {
			for _, w := range share.Workloads {
				if object, _ := p.Final.Get(w.Ref); m.moving && m.from != nil && !p.in.Standing.Applied.Has(w.Ref) {
					strangers = append(strangers, object)
				}
			}
		}
	}
	return strangers
}

// AddedRoutes returns those of the objects that are Gateway routes to a Service that is isolated, and that do not stand.
func (p *Plan) AddedRoutes(b bundle.Bundle) []bundle.Object {
	added := slices.DeleteFunc(slices.Clone(b.Objects), func(route bundle.Object) bool {
		return !isGatewayRoute(route.Ref()) || p.in.Standing.Applied.Has(route.Ref())
	})
	if len(added) == 0 {
		return nil
	}
	start := p.Start()
	return slices.DeleteFunc(added, func(route bundle.Object) bool {
		return !slices.ContainsFunc(slices.Concat(start.Fronts, start.Followers), func(front bundle.Object) bool { return gatewayRouteNames(route, front.Ref()) })
	})
}

func (p *Plan) moveFrom(s Split) *move {
	for _, m := range p.moves {
		if m.moving && m.overlaps(s.Shares[0].Version) {
			return m
		}
	}
	return nil
}

// Start returns the standing division, made proof against the versions that come or go.
func (p *Plan) Start() State {
	stale := p.Stale()
	return p.stand(true, func(s Split) bool {
		return p.moveFrom(s) != nil || slices.ContainsFunc(stale, func(object bundle.Object) bool { return behind(object)(s) })
	})
}

// Reopened returns the standing division of the Services that only stale versions had disturbed.
func (p *Plan) Reopened() State {
	stale := p.Stale()
	return p.stand(false, func(s Split) bool {
		return p.moveFrom(s) == nil && s.asWritten() && slices.ContainsFunc(stale, func(object bundle.Object) bool { return behind(object)(s) })
	})
}

// Unguarded returns the Services in place that Start ties to their present pods, as they were written. An undo may be about to replace those pods.
func (p *Plan) Unguarded() State {
	var state State
	stale := p.Stale()
	state.route(p.in.Standing.Written, p.standing, slices.DeleteFunc(slices.Clone(p.standing), func(s Split) bool {
		disturbed := p.moveFrom(s) != nil || slices.ContainsFunc(stale, func(object bundle.Object) bool { return behind(object)(s) })
		// Under Istio the Service itself is not tied.
		return !disturbed || !s.asWritten() || s.Router == v1alpha1.RouterIstio
	}))
	return state
}

func (p *Plan) stand(guard bool, chosen func(Split) bool) State {
	state, all := State{Sizes: map[bundle.Ref]Size{}}, slices.Clone(p.standing)
	var touched []Split
	for i := range all {
		s := &all[i]
		s.Guarded = s.Shares[0].isolable() && (p.moveFrom(*s) != nil || (guard && chosen(*s)))
		if !chosen(*s) {
			continue
		}
		touched = append(touched, *s)
		if first := s.Shares[0]; s.Guarded && first.InPlace {
			state.Tied = append(state.Tied, first.Workloads[0].Ref)
		}
		for _, part := range s.entries() {
			state.Entries = append(state.Entries, part.Ref())
		}
		for _, share := range s.Shares {
			for j, w := range share.Workloads {
				switch {
				case share.InPlace:
				case w.Fixed:
					state.Sizes[w.Ref] = Size{Replicas: share.Pods[j]}
				default:
					state.Sizes[w.Ref] = Size{Replicas: min(1, share.Pods[j]), AtLeast: true}
				}
			}
		}
	}
	state.route(p.in.Standing.Written, all, touched)
	for _, g := range groupsOf(p.in.Standing.Written, p.in.Standing.Layout.Options) {
		if guard && slices.ContainsFunc(touched, func(s Split) bool { return s.Shares[0].InPlace && g.overlaps(s.Shares[0].Version) }) {
			state.Fronts = append(state.Fronts, g.inPlaceBudgets()...)
		}
	}
	return state
}

// At returns the state of a traffic step.
func (p *Plan) At(step Step) (State, error) {
	state := State{Sizes: map[bundle.Ref]Size{}}
	var all, touched []Split
	var failure error
	for _, m := range p.moves {
		s, z := m.to, sizer{live: p.in.Live, final: true}
		switch {
		case m.whole:
			s = *m.from
			s.Guarded = s.Shares[0].isolable()
			all = append(all, s)
			continue
		case m.from == nil:
		case !m.moving:
			all = append(all, *m.from)
			continue
		default:
			s, z = m.withPins(m.from.Shares[0].Version), sizer{live: p.in.Live, candidate: m.candidate().Hash, replicas: step.Replicas}
			if err := m.share(&s, step); err != nil {
				failure = err
			}
		}
		s.Shares = slices.Clone(s.Shares)
		if sizes := z.size(&s); m.moving {
			maps.Copy(state.Sizes, sizes)
			maps.Copy(state.Sizes, m.emptied(s))
			state.Capacity, touched = slices.Concat(state.Capacity, p.newIn(s, m), m.previews), append(touched, s)
		}
		all = append(all, s)
	}
	// Changes to what is in front take effect at the cutover.
	state.route(bundle.Union(p.in.Bundle, p.in.Standing.Written), all, touched)
	return state, failure
}

// share gives the new version its part of what the pins leave.
func (m *move) share(s *Split, step Step) error {
	s.Guarded = true
	free := int32(100)
	for _, pin := range m.pins {
		free -= pin.Weight
	}
	if s.Router == v1alpha1.RouterService {
		step.Headers = nil
	}
	s.give(m.candidate(), min(step.Weight, free), step.Headers, false)
	if s.mixes() && slices.ContainsFunc(s.Shares[1:], func(share Share) bool { return share.Weight == 0 }) {
		return fmt.Errorf("%s selects several versions for its pins, so a new one cannot run behind it with no requests", m.services[0].Ref())
	}
	return nil
}

// emptied takes all pods from the versions that have left a split whose Service would otherwise go on selecting them.
func (m *move) emptied(s Split) map[bundle.Ref]Size {
	sizes := map[bundle.Ref]Size{}
	if m.from == nil || !s.mixes() {
		return sizes
	}
	for _, old := range m.from.Shares {
		for _, w := range old.Workloads {
			if !old.InPlace && !slices.ContainsFunc(s.Shares, func(share Share) bool { return share.Hash == old.Hash }) {
				sizes[w.Ref] = Size{}
			}
		}
	}
	return sizes
}

// newIn returns the objects of a split's versions, less those of the version that has served so far.
func (p *Plan) newIn(s Split, m *move) []Part {
	return slices.DeleteFunc(p.partsOf(s), func(part Part) bool {
		current := m.from != nil && part.Role != Entry && s.Shares[0].Hash != m.candidate().Hash && part.GetLabels()[v1alpha1.VersionLabel] == s.Shares[0].Hash
		return part.Role == Autoscaler || current
	})
}

// End returns the final state.
func (p *Plan) End() State {
	state := State{Sizes: map[bundle.Ref]Size{}}
	var all, touched []Split
	for _, m := range p.moves {
		s := m.to
		s.Shares = slices.Clone(s.Shares)
		all = append(all, s)
		if !m.moving && s.asWritten() {
			continue
		}
		if sizes := (sizer{live: p.in.Live, final: true}).size(&s); m.moving {
			maps.Copy(state.Sizes, sizes)
			maps.Copy(state.Sizes, m.emptied(s))
			state.Capacity = slices.Concat(state.Capacity, p.newIn(s, m), m.previews)
		}
		touched = append(touched, s)
	}
	state.route(p.in.Bundle, all, touched)
	state.Fronts = append(state.Fronts, p.Budgets...)
	for _, object := range p.in.Bundle.Objects {
		routed := func(other bundle.Object) bool { return other.Ref() == object.Ref() }
		if p.held[object.Ref()] && bundle.ScaleTarget(object).Name == "" && !slices.ContainsFunc(slices.Concat(state.Subsets, state.Fronts, state.Followers), routed) {
			state.Followers = append(state.Followers, object)
		}
	}
	return state
}

// route fills in the objects in front of the touched splits. A route may name others too, and must go on doing right by those.
func (s *State) route(fronts bundle.Bundle, all, touched []Split) {
	// late says of each such object whether it must follow the others.
	late := map[bundle.Ref]bool{}
	for _, split := range touched {
		for _, object := range Route(fronts, []Split{split}) {
			// A Gateway must find the Service as its route expects it. Istio must route before its Service opens to all versions.
			if isService := object.Ref().GroupKind() == bundle.Service; split.Router == v1alpha1.RouterIstio {
				late[object.Ref()] = isService
			} else {
				late[object.Ref()] = !isService
			}
		}
	}
	for _, object := range Route(fronts, all) {
		switch follows, wanted := late[object.Ref()]; {
		case !wanted:
		case IsSubsets(object.Ref()):
			s.Subsets = append(s.Subsets, object)
		case follows:
			s.Followers = append(s.Followers, object)
		default:
			s.Fronts = append(s.Fronts, object)
		}
	}
	s.Status = Status(slices.DeleteFunc(slices.Clone(all), Split.asWritten), fronts)
}

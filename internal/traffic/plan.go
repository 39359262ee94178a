package traffic

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/workload"
)

// Layout is how an application stands once a release is complete. It is stored with its program.
type Layout struct {
	Options Options `json:"options,omitzero"`
	// Splits is empty if all is in place.
	Splits []Split `json:"splits,omitempty"`
}

// Standing is the application as the last completed work left it.
type Standing struct {
	Release          int32
	Written, Applied bundle.Bundle
	Layout           Layout
}

// Splits returns how its groups stand, in place or not.
func (s Standing) Splits() []Split {
	if len(s.Layout.Splits) > 0 {
		return s.Layout.Splits
	}
	var splits []Split
	for _, g := range groupsOf(s.Written, s.Layout.Options) {
		split := Split{Router: g.router, Shares: []Share{{Version: g.inPlace(s.Release), Weight: 100}}}
		sizer{}.size(&split)
		splits = append(splits, split)
	}
	return splits
}

// Pin is a pin, with its release's objects as they were written.
type Pin struct {
	v1alpha1.Pin
	Bundle bundle.Bundle
}

// Input is all that a Plan is made from.
type Input struct {
	Release int32
	Bundle  bundle.Bundle
	Options Options
	// Versioned says that there are traffic steps or pins.
	Versioned bool
	Pins      []Pin
	// Standing is zero before any release has completed.
	Standing Standing
	// Inventory holds all that may be in the cluster.
	Inventory bundle.Bundle
	// Live holds the present size of the standing workloads, by their written names.
	Live map[bundle.Ref]int32
}

// Plan is the way from how an application stands to how it is to stand.
type Plan struct {
	Layout Layout
	// Final holds the objects as they are applied in the end; All, also those that are needed on the way.
	Final, All bundle.Bundle
	// Autoscalers wait until the old versions are gone: two that count the same pods both give up.
	Autoscalers []bundle.Ref
	// Budgets are those that go back in place, narrowed. They too are as written only once the old versions are gone.
	Budgets  []bundle.Object
	Warnings []string
	Problems problem.List

	in       Input
	standing []Split
	moves    []*move
	// parts holds the objects of each version that this plan makes, by its hash.
	parts        map[string][]Part
	replacements map[bundle.Ref][]Part
	held         map[bundle.Ref]bool
}

// move is the way of one group.
type move struct {
	group
	// from is nil if the group is new.
	from *Split
	to   Split
	pins []Share
	// moving says that its Services and routes are left to traffic tasks.
	moving bool
	// whole says that the new version can have no share: it gets all requests at the cutover.
	whole    bool
	previews []Part
}

func (m *move) candidate() Version { return m.to.Shares[0].Version }

// NewPlan lays out a release.
func NewPlan(in Input) *Plan {
	p := &Plan{
		in: in, Layout: Layout{Options: in.Options}, Final: in.Bundle, All: in.Bundle,
		parts: map[string][]Part{}, replacements: map[bundle.Ref][]Part{}, held: map[bundle.Ref]bool{},
	}
	versions := func(b bundle.Bundle) bool { return slices.ContainsFunc(b.Objects, isVersion) }
	if !in.Versioned && in.Options.Drain == nil && !versions(in.Inventory) && len(in.Standing.Layout.Splits) == 0 {
		return p
	}
	p.standing = in.Standing.Splits()
	for _, g := range groupsOf(in.Bundle, in.Options) {
		p.moves = append(p.moves, p.lay(g))
	}
	for _, m := range p.moves {
		p.hold(m)
	}
	p.assemble()
	p.check()
	return p
}

func isVersion(object bundle.Object) bool {
	return object.Ref().GroupKind() == bundle.Deployment && object.GetLabels()[v1alpha1.VersionLabel] != ""
}

func (g group) overlaps(v Version) bool {
	return slices.ContainsFunc(g.services, func(service bundle.Object) bool {
		_, has := v.service(service.Ref())
		return has
	})
}

func (p *Plan) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(p.Warnings, warning) {
		p.Warnings = append(p.Warnings, warning)
	}
}

func (p *Plan) lay(g group) *move {
	m, v := &move{group: g}, g.inPlace(p.in.Release)
	earlier := slices.DeleteFunc(slices.Clone(p.standing), func(s Split) bool { return !g.overlaps(s.Shares[0].Version) })
	if len(earlier) > 0 {
		m.from = &earlier[0]
	}
	if p.in.Versioned && g.obstacle == "" {
		m.pins = p.pinsOf(g)
		differs := slices.ContainsFunc(m.pins, func(pin Share) bool { return pin.Hash != v.Hash })
		// An unchanged workload keeps its pods, even if those are in place.
		if differs || m.from == nil || !m.from.Shares[0].InPlace || m.from.Shares[0].Hash != v.Hash {
			v, p.parts[v.Hash] = g.versioned(p.in.Release)
		}
		for _, service := range g.services {
			m.previews = append(m.previews, entry(service, "preview", v))
		}
	} else if p.in.Versioned {
		p.warn("%s stays in place: %s", g.services[0].Ref(), g.obstacle)
	}
	m.to = m.withPins(v)

	if m.from == nil {
		// A first release that was superseded may be serving.
		m.moving = !v.InPlace && (len(m.to.Shares) > 1 || slices.ContainsFunc(g.services, func(s bundle.Object) bool { return p.in.Inventory.Has(s.Ref()) }))
		return m
	}
	m.moving = len(earlier) > 1 || !sameSplit(*m.from, m.to)
	m.moving = m.moving && (!v.InPlace || slices.ContainsFunc(earlier, func(s Split) bool { return !s.asWritten() }))
	if !m.moving {
		return m
	}
	if reason := m.whyWhole(len(earlier)); reason != "" {
		m.whole = true
		if p.in.Versioned && !v.InPlace {
			p.warn("%s takes no part in the traffic steps, and moves all at once after them: %s", g.services[0].Ref(), reason)
		}
	}
	return m
}

func (m *move) withPins(first Version) Split {
	s := Split{Router: m.router, Shares: []Share{{Version: first, Weight: 100}}}
	for _, pin := range m.pins {
		var headers map[string]string
		if len(pin.Headers) > 0 {
			headers = pin.Headers[0]
		}
		s.give(pin.Version, pin.Weight, headers, true)
	}
	return s
}

func sameSplit(a, b Split) bool {
	return a.Router == b.Router && slices.EqualFunc(a.Shares, b.Shares, func(x, y Share) bool {
		return x.Hash == y.Hash && x.InPlace == y.InPlace && x.Weight == y.Weight && slices.EqualFunc(x.Headers, y.Headers, maps.Equal)
	})
}

func (m *move) whyWhole(earlier int) string {
	current := m.from.Shares[0].Version
	switch {
	case m.candidate().InPlace:
		return "it goes back in place"
	case earlier > 1:
		return "its Services had separate workloads before"
	case !current.isolable():
		return "no one label tells its present pods from new ones; from the next release on, one does"
	case m.from.Router != m.router && (m.from.Router != v1alpha1.RouterService || len(m.from.Shares) > 1):
		return "its router changes"
	case m.router != v1alpha1.RouterGatewayAPI && !sameEndpoints(current, m.candidate()):
		return "its selector or target ports change, and only the GatewayAPI router gives each version its own"
	}
	return ""
}

// isolable reports whether one selector can match its pods and no others.
func (v Version) isolable() bool {
	return !v.InPlace || (len(v.Workloads) == 1 && v.Workloads[0].Ref.GroupKind() == bundle.Deployment)
}

// sameEndpoints reports whether one version's Services would serve another's pods.
func sameEndpoints(a, b Version) bool {
	return !slices.ContainsFunc(a.Services, func(service *unstructured.Unstructured) bool {
		other, has := b.service(bundle.RefOf(service))
		return has && !reflect.DeepEqual(endpointsOf(service), endpointsOf(other.Unstructured))
	})
}

func (p *Plan) pinsOf(g group) []Share {
	var pins []Share
	for _, pin := range p.in.Pins {
		for _, old := range groupsOf(pin.Bundle, p.in.Options) {
			old.router = g.router
			if !g.overlaps(old.inPlace(0)) {
				continue
			}
			v, parts := old.versioned(pin.Release)
			share := Share{Version: v, Weight: pin.Weight}
			if len(pin.Headers) > 0 && g.router != v1alpha1.RouterService {
				share.Headers = []map[string]string{pin.Headers}
			}
			switch service := g.services[0].Ref(); {
			case old.obstacle != "":
				p.warn("release %d cannot be pinned behind %s: %s", pin.Release, service, old.obstacle)
			case share.Weight == 0 && share.Headers == nil:
			case g.router != v1alpha1.RouterGatewayAPI && !sameEndpoints(g.inPlace(0), v):
				p.Problems = append(p.Problems, g.services[0].Problem("", fmt.Sprintf("pinned release %d has another selector or other target ports", pin.Release),
					"Unpin it, or route this Service through an HTTPRoute, which gives each version its own."))
			default:
				pins, p.parts[v.Hash] = append(pins, share), slices.Concat(p.needsOf(old), parts)
			}
			break
		}
	}
	return pins
}

// needsOf returns what a pinned group's pods refer to, such as their account, and today's files no longer have.
func (p *Plan) needsOf(old group) []Part {
	var parts []Part
	for _, object := range old.workloads {
		for _, ref := range workload.References(object) {
			if needed, bundled := old.source.Get(ref); bundled && !p.in.Bundle.Has(ref) && !slices.Contains(workload.Configuration(object), ref) {
				parts = append(parts, Part{Object: needed, Role: Configuration, From: ref})
			}
		}
	}
	return parts
}

package traffic

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// Replacements returns the objects that are applied for a written one. The last stands for it. If there are none, it is applied itself.
func (p *Plan) Replacements(written bundle.Ref) []Part { return p.replacements[written] }

// Rewrites reports whether what is applied may differ from what was written.
func (p *Plan) Rewrites() bool { return len(p.moves) > 0 }

// Holds reports whether a written object is left to the traffic tasks.
func (p *Plan) Holds(written bundle.Ref) bool { return p.held[written] }

func (p *Plan) hold(m *move) {
	own := p.parts[m.candidate().Hash]
	if m.candidate().InPlace {
		own = nil
	}
	for _, part := range own {
		if part.Role == Pods {
			reads := workload.Configuration(part.Object)
			p.replacements[part.From] = slices.DeleteFunc(slices.Clone(own), func(other Part) bool { return !slices.Contains(reads, other.Ref()) })
		}
		if part.Role != Configuration {
			p.replacements[part.From] = append(p.replacements[part.From], part)
		}
	}
	for i, preview := range m.previews {
		p.replacements[preview.From] = []Part{preview, {Object: m.services[i], Role: Entry, From: preview.From}}
	}
	if !m.moving {
		return
	}

	guarded := m.to
	guarded.Guarded = true
	for _, front := range Route(p.in.Bundle, []Split{guarded}) {
		p.held[front.Ref()] = front.Ref().GroupKind() != bundle.Service || p.in.Inventory.Has(front.Ref())
	}
	for _, object := range m.workloads {
		for _, autoscaler := range m.autoscalersOf(object) {
			p.held[autoscaler.Ref()] = true
		}
	}
	if m.candidate().InPlace {
		for _, budget := range m.inPlaceBudgets() {
			p.held[budget.Ref()], p.Budgets = true, append(p.Budgets, budget)
		}
	}
	if m.from == nil || !m.from.Shares[0].InPlace {
		return
	}
	// An old pod that restarts must still find what it read.
	for _, w := range m.from.Shares[0].Workloads {
		old, _ := p.in.Standing.Written.Get(w.Ref)
		for _, ref := range workload.Configuration(old) {
			p.held[ref] = p.in.Standing.Written.Has(ref) && !p.readInPlace(ref)
		}
	}
}

// readInPlace reports whether something that is not a version reads a ConfigMap or Secret.
func (p *Plan) readInPlace(config bundle.Ref) bool {
	return slices.ContainsFunc(p.in.Bundle.Objects, func(object bundle.Object) bool {
		return slices.Contains(workload.Configuration(object), config) && !slices.ContainsFunc(p.moves, func(m *move) bool {
			return !m.candidate().InPlace && slices.ContainsFunc(m.workloads, func(own bundle.Object) bool { return own.Ref() == object.Ref() })
		})
	})
}

// assemble makes the bundles.
func (p *Plan) assemble() {
	var made, passing []bundle.Object
	var splits []Split
	gone := map[bundle.Ref]bool{}
	for _, m := range p.moves {
		sizes := sizer{live: p.in.Live, final: true}.size(&m.to)
		splits = append(splits, m.to)
		for _, part := range slices.Concat(p.partsOf(m.to), m.previews) {
			if size, sized := sizes[part.Ref()]; sized && !size.AtLeast {
				part.Unstructured = part.DeepCopy()
				_ = unstructured.SetNestedField(part.Object.Object, int64(size.Replicas), "spec", "replicas")
			}
			if part.Role == Autoscaler && m.moving {
				p.Autoscalers = append(p.Autoscalers, part.Ref())
			}
			if taken, clash := p.in.Bundle.Get(part.Ref()); clash {
				p.Problems = append(p.Problems, taken.Problem("metadata.name", fmt.Sprintf("Sluice needs this name for a version of %s", part.From), "Rename it."))
			}
			made = append(made, part.Object)
		}
		for _, object := range m.workloads {
			if drain := p.in.Options.Drain; m.candidate().InPlace && drain != nil && servesWhileRolling(object) {
				object.Unstructured = object.DeepCopy()
				addDrain(object, *drain)
				made = append(made, object)
			}
			for _, autoscaler := range m.autoscalersOf(object) {
				if m.moving && m.candidate().InPlace {
					p.Autoscalers = append(p.Autoscalers, autoscaler.Ref())
				}
			}
		}
	}
	for written, parts := range p.replacements {
		gone[written] = parts[len(parts)-1].Ref() != written
	}
	if slices.ContainsFunc(splits, func(s Split) bool { return !s.asWritten() }) {
		p.Layout.Splits = splits
	}
	kept := slices.DeleteFunc(slices.Clone(p.in.Bundle.Objects), func(object bundle.Object) bool { return gone[object.Ref()] })
	p.Final = firstOfEach(made, Route(p.in.Bundle, splits), kept)

	// Every object that a step may make is there at any weight.
	probe, _ := p.At(Step{})
	for _, state := range []State{p.Start(), probe} {
		for _, part := range state.Capacity {
			passing = append(passing, part.Object)
		}
		passing = append(passing, slices.Concat(state.Fronts, state.Followers, state.Subsets)...)
	}
	for _, object := range p.in.Standing.Applied.Objects {
		if object.GetLabels()[v1alpha1.VersionLabel] != "" && bundle.ScaleTarget(object).Name == "" {
			passing = append(passing, object)
		}
	}
	p.All = firstOfEach(p.Final.Objects, passing)
}

func firstOfEach(lists ...[]bundle.Object) bundle.Bundle {
	b, _ := bundle.New(slices.Concat(lists...))
	return b
}

// partsOf returns the objects of the versions in a split that this plan makes.
func (p *Plan) partsOf(s Split) []Part {
	var parts []Part
	for i, share := range s.Shares {
		if share.InPlace {
			continue
		}
		parts = append(parts, slices.DeleteFunc(slices.Clone(p.parts[share.Hash]), func(part Part) bool {
			// Its number of pods is its weight.
			return part.Role == Autoscaler && i > 0 && s.Router == v1alpha1.RouterService
		})...)
	}
	return append(parts, s.entries()...)
}

// endpointsOf returns what decides where a Service's connections end.
func endpointsOf(service *unstructured.Unstructured) []string {
	ends := []string{fmt.Sprint(field.Labels(service.Object, "spec.selector"))}
	for _, port := range field.All[map[string]any](service.Object, "spec.ports") {
		target := port["targetPort"]
		if target == nil {
			target = port["port"]
		}
		ends = append(ends, fmt.Sprint(target))
	}
	return slices.Compact(slices.Sorted(slices.Values(ends)))
}

func (p *Plan) check() {
	if !p.in.Versioned {
		return
	}
	versionable := slices.DeleteFunc(slices.Clone(p.moves), func(m *move) bool { return m.obstacle != "" })
	if len(versionable) == 0 {
		p.warn("traffic steps and pins have nothing to act on: no Deployment behind a Service can run in two versions")
	}
	for _, m := range versionable {
		if m.router == v1alpha1.RouterService && p.in.Options.Router == v1alpha1.RouterGatewayAPI {
			p.warn("no HTTPRoute or GRPCRoute names %s, so the ratio of pods divides its requests", m.services[0].Ref())
		}
		for _, service := range m.services {
			if route, name := unknownSubset(p.in.Bundle, service.Ref()); name != "" && m.router == v1alpha1.RouterIstio {
				p.Problems = append(p.Problems, route.Problem("", fmt.Sprintf("it names the subset %s of %s, which no DestinationRule in these files defines", name, service.Ref()),
					"Add that DestinationRule to the application: Sluice must subdivide its subsets."))
			}
		}
	}
}

// Routers returns the routers of the groups that can have versions.
func (p *Plan) Routers() []v1alpha1.Router {
	var routers []v1alpha1.Router
	for _, m := range p.moves {
		if m.obstacle == "" {
			routers = append(routers, m.router)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(routers)))
}

// Labels are the version labels of a workload, as expressions read them. One in place has none.
type Labels struct {
	Candidate string `json:"candidate"`
	Current   string `json:"current"`
}

// Versions returns the labels of each workload behind a Service, by its written name.
func (p *Plan) Versions() map[string]Labels {
	if !p.Rewrites() {
		return nil
	}
	versions := map[string]Labels{}
	for _, m := range p.moves {
		labels := Labels{Candidate: m.candidate().Label(), Current: m.candidate().Label()}
		if m.from != nil {
			labels.Current = m.from.Shares[0].Label()
		}
		for _, object := range m.workloads {
			versions[object.GetName()] = labels
		}
	}
	return versions
}

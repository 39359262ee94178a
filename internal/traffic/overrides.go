package traffic

import (
	"slices"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload"
)

// Overrides lists the written objects that a release's steps do not apply as they are. In a canary of the Deployment
// web, the steps apply web-HASH and its copies of ConfigMaps instead of that Deployment, and the Service web is deferred.
type Overrides struct {
	// Steps holds what the release's steps apply, and Final what the release leaves behind.
	Steps, Final Replacements
	// Deferred holds the written objects that only traffic tasks may apply.
	Deferred map[bundle.Ref]bool
	// AfterPrune holds the HPAs and PDBs that wait until the old versions are gone with their own. Two HPAs that count
	// the same pods both stop scaling, and a pod that two PDBs cover cannot be evicted.
	AfterPrune []bundle.Ref
}

// Replacements holds the objects that are applied for a written object. The last takes the written object's place,
// and depends on the others. An object with no entry is applied itself.
type Replacements map[bundle.Ref][]Part

func newOverrides(rs Rollouts) Overrides {
	o := Overrides{Steps: Replacements{}, Final: Replacements{}, Deferred: map[bundle.Ref]bool{}}
	for _, r := range rs.all {
		o.Steps.addVersion(rs.partsOf(r, r.candidate()))
		o.Final.addVersion(rs.partsOf(r, r.final.primary()))
		// A Service is applied itself, along with its preview Service.
		for i, preview := range r.previews {
			o.Steps[preview.From] = []Part{preview, {r.services[i], RoleService, preview.From}}
			o.Final[preview.From] = o.Steps[preview.From]
		}
		if r.shifts {
			o.deferRouting(rs, r)
			o.deferAutoscalersAndPDBs(rs, r)
			o.deferConfiguration(rs, r)
		} else if r.from != nil {
			o.deferUnchangedRouting(rs, r)
		}
	}
	return o
}

// partsOf returns the objects of a rollout's new version, in the form that it has as the candidate or at the end.
func (rs Rollouts) partsOf(r rollout, v Version) []Part {
	if v.hashedNames() {
		return rs.parts[v.Hash]
	}
	return r.ownParts
}

// RefOf returns the object that takes a written object's place, which may be that object itself.
func (r Replacements) RefOf(written bundle.Ref) bundle.Ref {
	if parts := r[written]; len(parts) > 0 {
		return parts[len(parts)-1].Ref()
	}
	return written
}

// addVersion makes a version's parts replace the objects that they were generated from. The original ConfigMaps and
// Secrets are still applied, since other workloads may read them.
func (r Replacements) addVersion(parts []Part) {
	for _, part := range parts {
		if part.Role == RoleWorkload {
			reads := workload.ConfigReferences(part.Object)
			r[part.From] = slicesx.Filter(parts, func(other Part) bool {
				return slices.Contains(reads, other.Ref()) || slices.Contains(reads, other.From)
			})
		}
		if part.Role != RoleConfiguration {
			r[part.From] = append(r[part.From], part)
		}
	}
}

// deferRouting defers the Services and routes, which would disturb the stable version if they changed before the cutover.
func (o *Overrides) deferRouting(rs Rollouts, r rollout) {
	isolated := r.to
	isolated.Isolated = true
	for _, object := range render(rs.in.Bundle, isolated) {
		// A new Service has no requests to disturb.
		o.Deferred[object.Ref()] = object.Ref().GroupKind() != bundle.Service || rs.in.Inventory.Has(object.Ref())
	}
}

// deferUnchangedRouting keeps the steps of a rolling update from restoring the Services and routes that a superseded canary has
// changed. The isolation does that, and may have to wait until the rolling update has given the stable version a ready pod.
func (o *Overrides) deferUnchangedRouting(rs Rollouts, r rollout) {
	if len(staleDeployments(rs, []Split{*r.from}, rs.in.Bundle)) == 0 {
		return
	}
	for _, ref := range slicesx.Map(render(rs.in.Bundle, r.to.isolatedIf(true)), bundle.Object.Ref) {
		before, existed := rs.in.Stable.Written.Get(ref)
		if written, bundled := rs.in.Bundle.Get(ref); !existed || !bundled || !sameSpec(before, written) {
			continue
		}
		if parts := o.Steps[ref]; len(parts) > 0 {
			// The steps still need the preview Service. The cutover applies every Service that has one.
			o.Steps[ref] = parts[:len(parts)-1]
		} else {
			o.Deferred[ref] = true
		}
	}
}

func sameSpec(a, b bundle.Object) bool {
	return bundle.Sum(a.Object["spec"]) == bundle.Sum(b.Object["spec"])
}

func (o *Overrides) deferAutoscalersAndPDBs(rs Rollouts, r rollout) {
	for _, part := range rs.parts.of(r.final) {
		if part.Role == RoleAutoscaler {
			o.AfterPrune = append(o.AfterPrune, part.Ref())
		}
	}
	var deferred []bundle.Object
	if r.from != nil && !r.final.primary().hashedNames() {
		deferred = r.pdbs()
	}
	for _, object := range r.workloads {
		// An HPA whose Deployment exists throughout the release is applied like any other object.
		if !rs.in.Stable.Applied.Has(object.Ref()) || r.final.primary().hashedNames() {
			deferred = append(deferred, r.autoscalersOf(object)...)
		}
	}
	for _, object := range deferred {
		o.Deferred[object.Ref()] = true
		if !r.final.primary().hashedNames() {
			o.AfterPrune = append(o.AfterPrune, object.Ref())
		}
	}
}

// deferConfiguration defers the changes to the original ConfigMaps and Secrets that the stable pods read. A pod that
// restarts must find the old data.
func (o *Overrides) deferConfiguration(rs Rollouts, r rollout) {
	if r.from == nil || r.from.primary().hashedNames() || !r.startsCandidate() {
		return
	}
	for _, w := range r.from.primary().Workloads {
		old, _ := rs.in.Stable.Written.Get(w.Ref)
		for _, ref := range workload.ConfigReferences(old) {
			config, bundled := rs.in.Bundle.Get(ref)
			o.Deferred[ref] = bundled && rs.in.changesData(config) && !rs.isReadInPlace(ref)
		}
	}
}

// isReadInPlace reports whether a workload that the release updates in place reads a ConfigMap or Secret.
func (rs Rollouts) isReadInPlace(config bundle.Ref) bool {
	return slices.ContainsFunc(rs.in.Bundle.Objects, func(object bundle.Object) bool {
		isHashed := func(r rollout) bool { return r.candidate().hashedNames() && r.hasWorkload(object.Ref()) }
		return slices.Contains(workload.ConfigReferences(object), config) && !slices.ContainsFunc(rs.all, isHashed)
	})
}

// WaitsFor reports whether the steps must apply an original ConfigMap or Secret before a written workload that reads it.
// A candidate does not wait for one that it has a copy of, or for a change that must come after the gates.
func (rs Rollouts) WaitsFor(written, config bundle.Ref) bool {
	r, found := slicesx.Find(rs.all, func(r rollout) bool { return r.hasWorkload(written) && r.candidate().hashedNames() })
	original, _ := rs.in.Bundle.Get(config)
	isCopy := func(part Part) bool { return part.From == config }
	return !found || (!rs.in.changesData(original) && !slices.ContainsFunc(rs.parts[r.candidate().Hash], isCopy))
}

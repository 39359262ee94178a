package traffic

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload/field"
)

// Isolation keeps all requests on the stable versions while other versions come and go. A Service with the selector
// app=web would select the candidate's pods as soon as they were ready. So a release first narrows the selector to the
// stable pods, and a rollback does the same before it removes the candidate.
type Isolation struct {
	// Start is the stable splits, with Services and routes that reach no other version.
	Start State
	// Paused lists the Deployments with the user's names that must keep their pods for as long as Start selects those pods.
	Paused []bundle.Ref
	// Labelled lists the Deployments that are selected by the primary label at some point. Someone may have undone
	// the rollout that gave them that label, so they must get their stable manifests first.
	Labelled []bundle.Ref
	// Stale holds the Deployments that an unfinished release has left behind, and that this release does not need.
	Stale []bundle.Object
	// AfterStaleRemoved lets the Services follow their Deployments again, where those were paused only because of Stale.
	AfterStaleRemoved State
	// InPlace is the part of Start that AfterStaleRemoved undoes, and StaleInPlace holds the Stale Deployments behind its
	// Services. The release updates those stable versions in place.
	InPlace      State
	StaleInPlace []bundle.Object
	// CannotWait means that Start must take effect before the steps, even if a stable version is down. A rolling update of
	// another, healthy one would otherwise remove the pods that its Services still select.
	CannotWait bool
	// Canaries holds the workloads that a rollback must remove before it restores the selectors. It includes Stale.
	Canaries []bundle.Object
	// AfterRollback lets the Services follow the Paused Deployments again. The rollback may be about to replace their pods.
	AfterRollback State
	// Versions holds, for each split of Start, the Deployments that may have its requests while Start is not in effect.
	Versions []Versions

	stable bundle.Bundle
}

// newIsolation returns the Isolation of the stable splits. wanted holds the objects of the cutover and the final ones.
func newIsolation(rs Rollouts, splits []Split, wanted bundle.Bundle) Isolation {
	stable := rs.in.Stable
	i := Isolation{Stale: staleDeployments(rs, splits, wanted), stable: stable.Applied}
	var start, inPlace, afterStale, afterRollback transition
	for _, split := range splits {
		rollouts := slicesx.Filter(rs.shifting(), func(r rollout) bool { return r.sharesService(split.primary()) })
		shifts, hasStale := len(rollouts) > 0, slices.ContainsFunc(i.Stale, split.selects) || split.mayBeNarrowed(rs.in.Facts.Narrowed)
		clean := split.isolatedIf(shifts).pausedIf(slices.ContainsFunc(rollouts, rollout.startsCandidate))
		first := clean
		if hasStale {
			first = split.isolatedIf(true).pausedIf(true)
		}
		ownNames := !split.primary().hashedNames()
		start.add(first, shifts || hasStale)
		reopens := ownNames && hasStale && !clean.primary().paused
		inPlace.add(first, reopens)
		afterStale.add(clean, reopens)
		if reopens {
			i.StaleInPlace = append(i.StaleInPlace, slicesx.Filter(i.Stale, split.selects)...)
		}
		afterRollback.add(split, ownNames && (first.primary().paused || hasStale))
		if first.primary().paused {
			i.Paused = append(i.Paused, split.primary().workloadRefs()...)
		}
		// After unfinished work, a Service may select only the present pods, which a rolling update would replace.
		usesLabel := !split.asWritten() || (clean.Isolated && !clean.primary().paused)
		if split.primary().OwnNames && (shifts || hasStale) && usesLabel && !rs.in.Unsettled {
			i.Labelled = append(i.Labelled, split.primary().workloadRefs()...)
		}
	}
	i.Start = startState(stable, start)
	for _, r := range rs.shifting() {
		i.Start.ApplyFirst = append(i.Start.ApplyFirst, rs.stablePDBs(r)...)
	}
	i.AfterStaleRemoved = afterStale.stateAfter(start, stable.Written)
	i.InPlace.route(stable.Written, inPlace.all, inPlace.changed)
	i.CannotWait = len(inPlace.changed) > 0 && len(start.changed) > 1
	i.AfterRollback = afterRollback.stateAfter(start, stable.Written)

	i.Canaries = slices.Clip(i.Stale)
	for _, r := range rs.shifting() {
		for _, ref := range slices.Concat(r.to.workloadRefs(), r.final.workloadRefs()) {
			if object, _ := wanted.Get(ref); r.from != nil && !stable.Applied.Has(ref) && !slices.ContainsFunc(i.Canaries, hasRef(ref)) {
				i.Canaries = append(i.Canaries, object)
			}
		}
	}
	i.Versions = i.versionsOf(start.changed)
	return i
}

func staleDeployments(rs Rollouts, splits []Split, wanted bundle.Bundle) []bundle.Object {
	return slicesx.Filter(rs.in.Inventory.Objects, func(object bundle.Object) bool {
		// Until the handover, a Deployment that has the user's name and is not the stable one could only have pods that must not serve.
		ref := object.Ref()
		if !isDeployment(object) || rs.in.Stable.Applied.Has(ref) || (wanted.Has(ref) && !rs.shiftOf(ref).startsCandidate()) {
			return false
		}
		// Beside a versioned stable Deployment, an unversioned one is just another version.
		return slices.ContainsFunc(splits, func(s Split) bool {
			return (isVersionedDeployment(object) || !s.primary().Unversioned) && s.selects(object)
		})
	})
}

// NarrowedServices returns the Services that select the pods of one version in any of the bundles.
func NarrowedServices(bundles []bundle.Bundle) map[bundle.Ref]bool {
	narrowed := map[bundle.Ref]bool{}
	for _, b := range bundles {
		for _, service := range slicesx.Filter(b.Objects, isService) {
			if isNarrowed(service.Unstructured) {
				narrowed[service.Ref()] = true
			}
		}
	}
	return narrowed
}

func isNarrowed(service *unstructured.Unstructured) bool {
	selector := field.StringMap(service.Object, "spec.selector")
	return selector[v1alpha1.VersionLabel] != "" || selector[bundle.PodHashLabel] != ""
}

// mayBeNarrowed reports whether work whose records are lost may have narrowed a Service that the split has as written.
func (s Split) mayBeNarrowed(narrowed map[bundle.Ref]bool) bool {
	return s.asWritten() && slices.ContainsFunc(s.primary().Services, func(service *unstructured.Unstructured) bool {
		return narrowed[bundle.RefOf(service)] && !isNarrowed(service)
	})
}

// transition holds all the stable splits as they are in one state, and those whose objects the state applies.
type transition struct{ all, changed []Split }

func (t *transition) add(split Split, changes bool) {
	t.all = append(t.all, split)
	if changes {
		t.changed = append(t.changed, split)
	}
}

// stateAfter returns the state that the transition leads to from an earlier one.
func (t *transition) stateAfter(earlier transition, written bundle.Bundle) State {
	var state State
	state.route(written, t.all, t.changed)
	remaining := firstOfEach(render(written, t.all...), written.Objects)
	state.Obsolete = slicesx.Filter(render(written, earlier.all...), func(object bundle.Object) bool {
		return !remaining.Has(object.Ref()) && !IsPrerequisite(object.Ref()) && !IsCanaryIngress(object)
	})
	return state
}

// isolatedIf returns the split as isolated, if that is wanted and a selector can pick out the primary version's pods.
func (s Split) isolatedIf(wanted bool) Split {
	s.Isolated = wanted && s.primary().canBeIsolated()
	return s
}

// pausedIf returns an isolated split with its primary version paused, if that is wanted and the version has the user's names.
// Unversioned pods have no label to select them by, so they can only be isolated that way.
func (s Split) pausedIf(wanted bool) Split {
	s.Shares = slices.Clone(s.Shares)
	s.Shares[0].paused = s.Isolated && ((wanted && s.primary().OwnNames) || s.primary().Unversioned)
	return s
}

func startState(stable Stable, start transition) State {
	state := State{Sizes: map[bundle.Ref]Size{}}
	for _, split := range start.changed {
		state.VersionServices = append(state.VersionServices, slicesx.Map(split.perVersionServices(), Part.Ref)...)
		for _, share := range split.Shares {
			for j, w := range share.Workloads {
				// The user's own Deployment may have been scaled up on purpose.
				size := Size{Replicas: share.Pods[j], AtLeast: !share.hashedNames()}
				if !w.Fixed {
					size = atLeastOne(size)
				}
				if w.Ref.GroupKind() == bundle.Deployment {
					state.Sizes[w.Ref] = size
				}
			}
		}
	}
	state.route(stable.Written, start.all, start.changed)
	return state
}

// AddedRoutes returns the bundle's routes to an isolated Service that the stable release does not have, if they may name
// a per-version Service. Start cannot point such a route at the stable version, so the route must be removed instead.
func (i Isolation) AddedRoutes(b bundle.Bundle) []bundle.Object {
	isolated := slicesx.Map(i.Start.Routing(), bundle.Object.Ref)
	known := bundle.Union(i.stable, b)
	return slicesx.Filter(b.Without(i.stable).Objects, func(route bundle.Object) bool {
		return slices.ContainsFunc(routers, func(r Router) bool {
			return r.Traits().PerVersionService && (matchesAny(r, route, isolated) || matchesAny(r, undivided(r, route, known), isolated))
		})
	})
}

// undivided returns a route as the user wrote it. One that was read from the cluster may name only per-version Services.
func undivided(router Router, route bundle.Object, known bundle.Bundle) bundle.Object {
	if slices.Contains(router.Traits().RouteKinds, route.Ref().Kind) {
		route = deepCopy(route)
		router.Undivide(route, known)
	}
	return route
}

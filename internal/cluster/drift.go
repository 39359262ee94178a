package cluster

import (
	"context"
	"reflect"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/report"
)

// driftCheck is the result of checking one state of an object against one manifest.
type driftCheck struct {
	key  writeKey
	live liveObject
	// want is the manifest. It is nil until the Observer has found that the application has applied it to live.
	want *unstructured.Unstructured
	// drift is nil if the object has not drifted.
	drift *plan.Drift
}

// isValidFor reports whether the result is still true. A change of the object's status does not affect it.
func (c driftCheck) isValidFor(want bundle.Object, live liveObject) bool {
	if c.key != keyOf(want) || c.live.GetUID() != live.GetUID() {
		return false
	}
	return c.live.GetResourceVersion() == live.GetResourceVersion() ||
		reflect.DeepEqual(report.WithoutServerFields(c.live), report.WithoutServerFields(live))
}

// ObserveDrift reports how others have changed objects since the application applied these manifests to them.
// The result for an object is nil if nobody has.
//
// It needs nothing but the cluster, so a driver that takes over finds the same drift. Whoever changes or removes a field
// takes it away from Sluice in the object's managedFields. Only if that has happened does a dry run tell what differs.
func (o *Observer) ObserveDrift(ctx context.Context, applied []bundle.Object) ([]*plan.Drift, error) {
	locations, err := o.cache.locate(ctx, applied...)
	if err != nil {
		return nil, err
	}
	drifts := make([]*plan.Drift, len(applied))
	for i, want := range applied {
		live, err := locations[i].cached()
		if err != nil {
			return nil, err
		}
		if drifts[i], err = o.driftOf(ctx, locations[i], want, live); err != nil {
			return nil, err
		}
	}
	return drifts, nil
}

// driftOf returns the drift of one object, from its last check if that is still valid. live may be nil.
func (o *Observer) driftOf(ctx context.Context, loc location, want bundle.Object, live liveObject) (_ *plan.Drift, err error) {
	check := o.writes.driftChecks[loc.ref]
	if check.want != want.Unstructured || check.live != live {
		if live == nil || !o.owner.hasApplied(want, live) {
			return nil, nil
		}
		if !check.isValidFor(want, live) {
			if check.drift, err = o.findDrift(ctx, loc, want, live); err != nil {
				return nil, err
			}
		}
		check.key, check.want, check.live = keyOf(want), want.Unstructured, live
		o.writes.driftChecks[loc.ref] = check
	}
	if check.drift == nil {
		return nil, nil
	}
	drift := *check.drift
	drift.Corrections = o.writes.corrections[check.key]
	return &drift, nil
}

func (o *Observer) findDrift(ctx context.Context, loc location, want bundle.Object, live liveObject) (*plan.Drift, error) {
	object := o.cache.objectToApply(ctx, want, live)
	manager := o.owner.setOwnership(object, live)
	owned, _ := managedFields(live, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == manager || entry.Manager == patchManager
	})
	if hasOnlyFields(object, owned) {
		return nil, nil
	}
	if err := o.cache.resolvePodHashes(ctx, object); err != nil {
		return nil, err
	}
	after, err := loc.apply(ctx, object, manager, metav1.DryRunAll)
	if _, rejected := objectRejection(err); err != nil && !rejected {
		return nil, err
	}
	if err != nil {
		// The manifest was accepted before, so if it is invalid now, an edit conflicts with it. After any other rejection, such
		// as that of a webhook which is down, only the fields that others have overwritten are known.
		overwritten := overwrittenFields(object, live, isForeignManager)
		if overwritten.Empty() && !apierrors.IsInvalid(err) {
			return nil, nil
		}
		return describeDrift(live, overwritten), nil
	}
	// Comparing only the fields that Sluice has lost leaves out whatever a mutating webhook changes on every write.
	wanted, _ := managedFields(after, isManager(manager))
	if changed := differingFields(wanted.Difference(owned), after, live); !changed.Empty() {
		return describeDrift(live, changed), nil
	}
	return nil, nil
}

// hasOnlyFields reports whether every field that a manifest sets is in a set.
func hasOnlyFields(manifest *unstructured.Unstructured, fields *fieldpath.Set) bool {
	content := report.WithoutServerFields(manifest)
	delete(content, "apiVersion")
	delete(content, "kind")
	unstructured.RemoveNestedField(content, "metadata", "name")
	unstructured.RemoveNestedField(content, "metadata", "namespace")
	return reflect.DeepEqual(extractFields(content, fields), content)
}

// differingFields returns those of the fields that have different values in two objects.
func differingFields(fields *fieldpath.Set, a, b *unstructured.Unstructured) *fieldpath.Set {
	differing := fieldpath.NewSet()
	fields.Leaves().Iterate(func(path fieldpath.Path) {
		inA, _ := valueAt(a.Object, path)
		inB, _ := valueAt(b.Object, path)
		if !reflect.DeepEqual(inA, inB) {
			differing.Insert(path)
		}
	})
	return differing
}

// overwrittenFields returns the fields of a manifest to which the selected managers have given another value.
func overwrittenFields(manifest, live *unstructured.Unstructured, selected managerFilter) *fieldpath.Set {
	theirs, _ := managedFields(live, selected)
	overwritten := fieldpath.NewSet()
	differingFields(theirs, manifest, live).Iterate(func(path fieldpath.Path) {
		if _, set := valueAt(manifest.Object, path); set {
			overwritten.Insert(path)
		}
	})
	return overwritten
}

// describeDrift names the changed fields, and the managers that have them now. Nobody has a field that was removed.
func describeDrift(live liveObject, changed *fieldpath.Set) *plan.Drift {
	drift := &plan.Drift{PodTemplate: !within(changed, podTemplatePath(live)).Empty() && !hasImageTrigger(live)}
	changed.Iterate(func(path fieldpath.Path) { drift.Fields = append(drift.Fields, path.String()) })
	byController := false
	for _, entry := range live.GetManagedFields() {
		theirs, _ := managedFields(live, isManager(entry.Manager))
		if !theirs.Intersection(changed).Empty() && !slices.Contains(drift.Managers, entry.Manager) {
			drift.Managers = append(drift.Managers, entry.Manager)
			byController = byController || !isKubectl(entry)
		}
	}
	drift.ByHand = !byController
	return drift
}

// hasImageTrigger reports whether OpenShift may set a workload's images, which is then what the manifest asks for.
func hasImageTrigger(live liveObject) bool {
	return kindOf(live) == bundle.DeploymentConfig || annotation(live, "image.openshift.io/triggers") != ""
}

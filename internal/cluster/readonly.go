package cluster

import (
	"context"
	"slices"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/report"
)

// Access is what the user of a Cluster may do.
type Access int

// The values of Access.
const (
	FullAccess Access = iota
	// ReadOnly rules out dry runs, which need the same permissions as the writes that they try.
	ReadOnly
	// ReadOnlyWithoutSecrets is what the built-in role view gives.
	ReadOnlyWithoutSecrets
)

// restriction holds the state of a Cluster whose user may only read.
type restriction struct {
	access  Access
	applier *localApplier

	mu            sync.Mutex
	deniedLookups []bundle.Ref
}

// Restrict prepares the Cluster for a user who may only read. The Validator then works out changes locally instead of with dry
// runs, and a forbidden lookup finds nothing instead of failing. Such a Cluster can preview a release, but must not run one.
func (c *Cluster) Restrict(access Access) {
	if access == FullAccess {
		return
	}
	cache := c.Reader.cache
	cache.restriction = &restriction{access: access, applier: newLocalApplier(cache.session.Discovery)}
}

// Access returns what was given to Restrict.
func (r *Reader) Access() Access {
	if r.cache.restriction == nil {
		return FullAccess
	}
	return r.cache.restriction.access
}

// tolerates reports whether a lookup that failed counts as having found nothing. If so, it records the lookup.
func (r *restriction) tolerates(ref bundle.Ref, err error) bool {
	if r == nil || !apierrors.IsForbidden(err) {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if ref.Name == "" {
		ref.Name = "*"
	}
	if !slices.Contains(r.deniedLookups, ref) {
		r.deniedLookups = append(r.deniedLookups, ref)
	}
	return true
}

// DeniedLookups returns the lookups of a restricted Cluster that were forbidden. The name of a list is *.
func (r *Reader) DeniedLookups() []bundle.Ref {
	if r.cache.restriction == nil {
		return nil
	}
	return slices.Clone(r.cache.restriction.deniedLookups)
}

// Unreadable returns those of the objects that the user may not read.
func (r *Reader) Unreadable(ctx context.Context, objects []bundle.Object) (bundle.Bundle, error) {
	locations, err := r.cache.locate(ctx, objects...)
	var unreadable []bundle.Object
	for i, loc := range locations {
		if _, err := loc.cached(); apierrors.IsForbidden(err) {
			unreadable = append(unreadable, objects[i])
		}
	}
	return bundle.Bundle{}.WithObjects(unreadable), err
}

// compareLocally is the read-only counterpart of the dry runs. It fills in the result for an object whose Verb has been set.
func (v *Validator) compareLocally(ctx context.Context, result *dryRunResult, loc location, want bundle.Object, live liveObject) error {
	if result.Verb != report.Update {
		live = nil
	}
	object := loc.inServedVersion(v.cache.objectToApply(ctx, want, live))
	manager := v.owner.setOwnership(object, live)
	before, after, err := v.cache.restriction.applier.apply(object, live, manager)
	if err != nil || live == nil {
		return err
	}
	if name, _, blocked := blockedStrategy(want, live); blocked {
		copyField(want.Unstructured, after, "spec", name)
	}
	result.Before, result.After = before, after
	// If the same manifest was applied before and nobody has taken a field, then any difference is the work of a mutating webhook.
	owned, _ := managedFields(live, isManager(manager))
	wanted, _ := managedFields(after, isManager(manager))
	untouched := v.owner.hasApplied(want, live) && wanted.Difference(owned).Empty()
	if untouched || hasSameContent(before, after) {
		result.Verb = report.Unchanged
	}
	return nil
}

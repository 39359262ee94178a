package history

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
)

// A rollback does not edit the Application's spec, so the spec still describes the input that was rolled back. The
// rollback's Release records the digest of that input as "overrides", which keeps the input from being released again
// until the spec changes or a user asks for a retry. A restart carries the same digest forward.

// Previous returns the release that a rollback goes to by default, or nil. It is the last completed release whose
// objects differ from the deployed ones, skipping releases that a user has already rolled back from.
func (rs Releases) Previous() *v1alpha1.Release {
	if release := rs.beforePartialRelease(); release != nil {
		return release
	}
	deployed := rs.Deployed()
	if deployed != rs.Current() {
		return rs.Current()
	}
	rejected := map[int32]bool{}
	for _, r := range slices.Backward(rs) {
		if !completed(r) {
			continue
		}
		if !rejected[r.Spec.Number] && ContentOf(r) != ContentOf(deployed) {
			return r
		}
		// A restart or rollback runs the objects of an earlier release, so to reject one is to reject that release too.
		if restart := r.Spec.Restart; restart != nil {
			rejected[restart.Of] = rejected[restart.Of] || rejected[r.Spec.Number]
		}
		if rollback := r.Spec.Rollback; rollback != nil {
			rejected[rollback.From] = true
			rejected[rollback.To] = rejected[rollback.To] || rejected[r.Spec.Number]
		}
	}
	return nil
}

// ContentOf returns the digest of a release's objects, ignoring their restart tokens.
func ContentOf(r *v1alpha1.Release) v1alpha1.Digest { return cmp.Or(r.Spec.Content, r.Spec.Bundle) }

// RollbackTarget returns the release with the given number, or Previous for 0. It fails if a rollback cannot go there.
func (rs Releases) RollbackTarget(number int32) (*v1alpha1.Release, error) {
	target := rs.Get(number)
	if number == 0 {
		target = rs.Previous()
	}
	switch {
	case target == nil && number == 0:
		return nil, errors.New("there is no earlier release to roll back to: no completed release differs from the deployed one")
	case target == nil:
		return nil, fmt.Errorf("release %d is not in the history", number)
	case !completed(target):
		return nil, fmt.Errorf("release %d never completed", number)
	}
	return target, nil
}

// LastRollback returns the newest release if it is a rollback, and otherwise nil. Later restarts are ignored.
func (rs Releases) LastRollback() *v1alpha1.Release {
	newest := rs.last(func(r *v1alpha1.Release) bool { return r.Spec.Restart == nil })
	if newest == nil || newest.Spec.Rollback == nil {
		return nil
	}
	return newest
}

// RolledBackSpec reports whether the Application's spec, which has the given input, was overridden by the last rollback.
func (rs Releases) RolledBackSpec(input v1alpha1.Digest) bool {
	rollback := rs.LastRollback()
	return rollback != nil && !Abandoned(rollback) && overrides(rollback, input)
}

// RolledBackInput reports whether deploying an input would undo the last rollback: the input is either the one that
// the spec had at the time, or the one that was deployed. chart is the digest of the chart fetched for the input, if any.
func (rs Releases) RolledBackInput(input, chart v1alpha1.Digest) bool {
	rollback := rs.LastRollback()
	if rollback == nil || Abandoned(rollback) || hasInput(rollback, input, chart) {
		return false
	}
	from := rs.Get(rollback.Spec.Rollback.From)
	return overrides(rollback, input) || (from != nil && hasInput(from, input, chart))
}

// NeedsRetry reports whether an input can only be released by asking for a retry, because the spec would not change:
// a rollback overrode the input, its release did not complete, or its chart was published again under the same version.
func (rs Releases) NeedsRetry(input, chart v1alpha1.Digest) bool {
	newest := rs.Newest()
	if newest == nil {
		return false
	}
	// A rollback to a release whose content was lost runs the objects that were live, which may differ from the input's.
	inexact := newest.Spec.Rollback != nil && rs.Get(newest.Spec.Rollback.To) != nil &&
		ContentOf(rs.Get(newest.Spec.Rollback.To)) != ContentOf(newest)
	return overrides(newest, input) || (newest.Spec.Input == input && (Abandoned(newest) || newest.Spec.Chart != chart || inexact))
}

// CancelledChangeMessage tells the user that the last rollback replaced a change that was never released.
const CancelledChangeMessage = "the rollback cancelled a spec change that had not been released yet; " +
	"to release that change, run `sluice deploy --retry` or set the annotation " + v1alpha1.RetryAnnotation

// rollbackCancelledChange reports whether the last rollback overrode an input that no release was ever created for,
// for example because a freeze window blocked it.
func (rs Releases) rollbackCancelledChange() bool {
	rollback := rs.LastRollback()
	if rollback == nil || rs.Get(rollback.Spec.Rollback.From) == nil {
		return false
	}
	return !slices.ContainsFunc(rs, func(r *v1alpha1.Release) bool { return r.Spec.Input == rollback.Spec.Rollback.Overrides })
}

func hasInput(r *v1alpha1.Release, input, chart v1alpha1.Digest) bool {
	return r.Spec.Input == input && r.Spec.Chart == chart
}

// overrides reports whether a release is a rollback or restart that runs something other than the spec's input.
func overrides(r *v1alpha1.Release, input v1alpha1.Digest) bool {
	if r.Spec.Input == input {
		return false
	}
	return (r.Spec.Rollback != nil && r.Spec.Rollback.Overrides == input) || (r.Spec.Restart != nil && r.Spec.Restart.Overrides == input)
}

// specInput returns the input that the Application's spec had when a release was created.
func specInput(release *v1alpha1.Release) v1alpha1.Digest {
	switch {
	case release.Spec.Rollback != nil:
		return release.Spec.Rollback.Overrides
	case release.Spec.Restart != nil:
		return release.Spec.Restart.Overrides
	}
	return release.Spec.Input
}

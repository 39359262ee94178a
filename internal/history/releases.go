package history

import (
	"cmp"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// Releases holds an application's Releases, oldest first.
//
// Three of them matter most. Suppose release 1 completed, and release 2 then failed:
//
//	                                   Newest  Current  Deployed
//	release 2 was rolled back          2       1        1
//	release 2 was left in the cluster  2       1        2
type Releases []*v1alpha1.Release

// Newest returns the release that was created last, or nil.
func (rs Releases) Newest() *v1alpha1.Release {
	return rs.last(func(*v1alpha1.Release) bool { return true })
}

// Current returns the last release that completed, or nil.
func (rs Releases) Current() *v1alpha1.Release {
	return rs.last(completed)
}

// Deployed returns the release whose objects are in the cluster, fully or in part, or nil.
// If the newest release was rolled back to a release whose record has been deleted, Deployed returns the newest release.
func (rs Releases) Deployed() *v1alpha1.Release {
	if newest := rs.Newest(); newest == nil || newest.Status.Phase != v1alpha1.PhaseRolledBack || rs.deletedBaseline() != 0 {
		return newest
	}
	return rs.Current()
}

// CurrentIsDeployed reports whether a release has completed, and no later release has left changes in the cluster.
func (rs Releases) CurrentIsDeployed() bool {
	return rs.Current() != nil && rs.Deployed() == rs.Current()
}

// InProgress returns the oldest release that has not ended, or nil. Newer releases start only after it has ended.
func (rs Releases) InProgress() *v1alpha1.Release {
	release, _ := slicesx.Find(rs, func(r *v1alpha1.Release) bool { return !r.Status.Phase.Ended() })
	return release
}

// Get returns the release with the given number, or nil.
func (rs Releases) Get(number int32) *v1alpha1.Release {
	return rs.last(func(r *v1alpha1.Release) bool { return r.Spec.Number == number })
}

// RenderedBy returns the release that rendered a release's objects: the release itself, unless it is a rollback or a
// restart. If that one is no longer in the history, it returns the earliest that ran the same objects.
func (rs Releases) RenderedBy(release *v1alpha1.Release) *v1alpha1.Release {
	var earlier *v1alpha1.Release
	if rollback := release.Spec.Rollback; rollback != nil {
		earlier = rs.Get(rollback.To)
	} else if restart := release.Spec.Restart; restart != nil {
		earlier = rs.Get(restart.Of)
	}
	if earlier == nil || earlier.Spec.Number >= release.Spec.Number {
		return release
	}
	return rs.RenderedBy(earlier)
}

// NextNumber returns the number after that of the newest release.
func (rs Releases) NextNumber() int32 {
	if newest := rs.Newest(); newest != nil {
		return newest.Spec.Number + 1
	}
	return 1
}

// UnfinishedAdoption returns the bundle of the objects that the newest release adopted, unless that release completed.
// Until a release completes, those objects are what a failure rolls back to.
func (rs Releases) UnfinishedAdoption() v1alpha1.Digest {
	if newest := rs.Newest(); newest != nil && !completed(newest) {
		return newest.Spec.Adopted
	}
	return ""
}

// inventory returns the bundles whose objects the releases may have left in the cluster, oldest first.
func (rs Releases) inventory() []v1alpha1.Digest {
	newest := rs.Newest()
	if newest == nil {
		return nil
	}
	// A prune that fails does not fail the release, but it leaves older objects behind.
	pruneFailed := slices.ContainsFunc(newest.Status.Steps, isFailedPrune)
	if !rs.CurrentIsDeployed() || pruneFailed || rs.UnfinishedAdoption() != "" {
		return newest.Spec.Inventory
	}
	return []v1alpha1.Digest{cmp.Or(rs.Current().Spec.Applied, rs.Current().Spec.Bundle)}
}

func isFailedPrune(s v1alpha1.StepStatus) bool {
	return s.State == v1alpha1.StepIgnored && s.Action == string(program.Converge)
}

func (rs Releases) last(match func(*v1alpha1.Release) bool) *v1alpha1.Release {
	for _, r := range slices.Backward(rs) {
		if match(r) {
			return r
		}
	}
	return nil
}

func completed(r *v1alpha1.Release) bool { return r.Status.Phase == v1alpha1.PhaseComplete }

// Abandoned reports whether a release will never complete, because it has failed, was aborted or was superseded.
// Its rollback may still be in progress.
func Abandoned(r *v1alpha1.Release) bool {
	return !completed(r) && (r.Status.Phase.Ended() || r.Status.Cause != "" || r.Spec.Abort)
}

// Before returns the releases whose number is lower than the given one.
func (rs Releases) Before(number int32) Releases {
	return slicesx.Filter(rs, func(r *v1alpha1.Release) bool { return r.Spec.Number < number })
}

package history

import (
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
)

// HasGaps reports whether a release may have changed the cluster in ways that the remaining Releases do not show: the
// newest Release or its baseline has been deleted, or no release is known to have completed since a restore.
func (r Records) HasGaps() bool {
	if r.NextNumber() > r.Releases.NextNumber() {
		return true
	}
	newest := r.Releases.Newest()
	if newest == nil {
		return false
	}
	baselineDeleted := !completed(newest) && newest.Spec.Baseline != 0 && r.Releases.Get(newest.Spec.Baseline) == nil
	return baselineDeleted || (r.Releases.Current() == nil && slices.ContainsFunc(r.Releases, OutcomeUnknown))
}

// CurrentKeepsServing reports whether the current release's workloads still run, because each later release that was not
// rolled back is a canary that has not pruned them, or has applied nothing. It is false if there is no later release.
func (rs Releases) CurrentKeepsServing() bool {
	current := rs.Current()
	if current == nil || rs.CurrentIsDeployed() || rs.deletedBaseline() != 0 {
		return false
	}
	later := rs[slices.Index(rs, current)+1:]
	return !slices.ContainsFunc(later, mayHaveReplacedWorkloads)
}

// mayHaveReplacedWorkloads reports whether a release has started a task that replaces the stable workloads, and was not rolled back.
func mayHaveReplacedWorkloads(r *v1alpha1.Release) bool {
	if r.Status.Phase == v1alpha1.PhaseRolledBack {
		return false
	}
	isCanary := len(r.Status.Traffic) > 0
	return slices.ContainsFunc(r.Status.Steps, func(step v1alpha1.StepStatus) bool {
		op := program.Op(step.Action)
		replaces := op == program.Handover || (op == program.Converge && (!isCanary || step.Name == program.PruneTask))
		return step.StartedAt != nil && replaces
	})
}

// CurrentVersions returns the version labels of the current release's workloads. The label of an unversioned workload is "".
func (rs Releases) CurrentVersions() []string {
	current := rs.Current()
	if current == nil {
		return nil
	}
	if len(current.Status.Traffic) == 0 {
		return []string{""}
	}
	var versions []string
	for _, split := range current.Status.Traffic {
		for _, share := range split.Versions {
			if share.Release == current.Spec.Number {
				versions = append(versions, share.Version)
			}
		}
	}
	return versions
}

// deletedBaseline returns the number of the release that an unfinished or failed newest release started from, if its
// Release has been deleted and Current is an older one. Otherwise it returns 0.
func (rs Releases) deletedBaseline() int32 {
	newest, current := rs.Newest(), rs.Current()
	if current == nil || newest.Spec.Baseline <= current.Spec.Number || rs.Get(newest.Spec.Baseline) != nil {
		return 0
	}
	return newest.Spec.Baseline
}

// DeletedCurrent returns the number of the last release that completed, if its Release has been deleted and
// Releases.Current is therefore an older one, whose objects no longer run. Otherwise it returns 0.
func (r Records) DeletedCurrent() int32 {
	if current := r.Releases.Current(); current != nil && r.NewestDeleted() && r.Application.Status.Current > current.Spec.Number {
		return r.Application.Status.Current
	}
	return r.Releases.deletedBaseline()
}

// CurrentNumber returns the number of the last release that completed, or 0 if no completed Release is left.
func (r Records) CurrentNumber() int32 {
	if current := r.Releases.Current(); current != nil {
		return max(current.Spec.Number, r.DeletedCurrent())
	}
	return 0
}

// NextNumber returns the number that the next release will get. The number of a deleted Release is not used again.
func (r Records) NextNumber() int32 {
	return max(r.Releases.NextNumber(), r.Application.Status.Release+1)
}

// NewestDeleted reports whether someone has deleted the newest Release that the Application's status knows of.
func (r Records) NewestDeleted() bool {
	return r.Application != nil && !Deleting(r.Application) && r.NextNumber() > r.Releases.NextNumber()
}

// checkNotDeleted returns a problem.List if the newest Release was deleted and nothing new has been asked for since.
// Without that Release, its input would look unreleased, and its hooks would run a second time.
func (r Records) checkNotDeleted(input v1alpha1.Digest) error {
	status, requests := r.Application.Status, RequestsOf(r.Application)
	askedAgain := isNew(requests.Retry, status.Handled.Retry) || isNew(requests.Redeploy, status.Handled.Redeploy) ||
		isNew(requests.Rollback, status.Handled.Rollback)
	if !r.NewestDeleted() || askedAgain || (status.Input != "" && status.Input != input) {
		return nil
	}
	// An Application's status shows only the cause of a problem, so the fix for kubectl users is part of the cause.
	cause := fmt.Sprintf("the Release %s has been deleted, so Sluice cannot tell which of its hooks have run "+
		"(to release again, set the annotation %s to a new value)", WorkName(r.Application, status.Release), v1alpha1.RetryAnnotation)
	return problem.New(cause, "To release the same input again, with its hooks, run `sluice deploy --retry`.")
}

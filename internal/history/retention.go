package history

import (
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/slicesx"
)

// unreferencedGrace is how long stored content is kept although no record refers to it.
// It covers the time between a deploy storing its upload and updating the Application.
const unreferencedGrace = 10 * time.Minute

// Expired lists what can be deleted to keep an application's history within its limit.
type Expired struct {
	Releases Releases
	Runs     Runs
	// needed has a key for each stored bundle, program and upload that a record refers to. The value says whether to keep it.
	needed map[v1alpha1.Digest]bool
}

// IncludesContent reports whether a stored bundle, program or upload of the given age can be deleted.
func (e Expired) IncludesContent(digest v1alpha1.Digest, age time.Duration) bool {
	needed, referenced := e.needed[digest]
	return !needed && (referenced || age > unreferencedGrace)
}

// Expire returns what exceeds a limit on the number of Releases, and the same limit on the number of Runs.
func Expire(r Records, limit int) Expired {
	e := Expired{Releases: expiredReleases(r, limit), Runs: expiredRuns(r, limit), needed: map[v1alpha1.Digest]bool{}}
	refer := func(keep bool, digests ...v1alpha1.Digest) {
		for _, digest := range digests {
			e.needed[digest] = e.needed[digest] || keep
		}
	}
	refer(true, r.Application.Spec.Source.Upload, r.Releases.UnfinishedAdoption())
	refer(true, r.Inventory()...)
	if r.Pipeline != nil {
		refer(true, r.Pipeline.Spec.Upload)
	}
	if baseline := r.Baseline(); baseline != nil {
		refer(true, baseline.Applied)
	}
	for _, release := range r.Releases {
		refer(false, release.Spec.Inventory...)
		kept := !slices.Contains(e.Releases, release)
		refer(kept, release.Spec.Bundle, release.Spec.Program)
		// The upload of an expired release gets the grace period, because a deploy may have just stored it again.
		if kept {
			refer(true, release.Spec.Upload)
		}
	}
	for _, run := range r.Runs {
		refer(!slices.Contains(e.Runs, run), run.Spec.Program)
		refer(!run.Status.Phase.Ended(), run.Spec.Bundle)
	}
	return e
}

// expiredReleases never includes the newest release, the current release, the one that a rollback goes to, or a pinned release.
func expiredReleases(r Records, limit int) Releases {
	if r.Releases.InProgress() != nil {
		return nil
	}
	pins := slices.Concat(r.Application.Spec.Traffic.Pins, r.pinsInEffect())
	deletable := slicesx.Filter(r.Releases, func(release *v1alpha1.Release) bool {
		pinned := slices.ContainsFunc(pins, func(pin v1alpha1.Pin) bool { return pin.Release == release.Spec.Number })
		return !pinned && release != r.Releases.Newest() && release != r.Releases.Current() && release != r.Releases.Previous()
	})
	excess := max(0, len(r.Releases)-limit)
	return deletable[:min(excess, len(deletable))]
}

// expiredRuns never includes the newest Run, a Run in progress, or the pin changes that define the baseline and the inventory.
func expiredRuns(r Records, limit int) Runs {
	excess := max(0, len(r.Runs)-max(1, limit))
	return slicesx.Filter(r.Runs[:excess], func(run *v1alpha1.Run) bool {
		return run.Status.Phase.Ended() && run != r.lastCompletedPinChange() && run != r.PinChanges().Newest()
	})
}

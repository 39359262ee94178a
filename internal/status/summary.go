package status

import (
	"context"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/release"
	"sluice.dev/sluice/internal/report"
)

// History returns the reports of all Releases, oldest first, with their stored status and the Signals that it does not count yet.
func (s *Reader) History(ctx context.Context, releases history.Releases) []report.Release {
	views := make([]report.Release, len(releases))
	for i, r := range releases {
		views[i] = report.OfRelease(r, r.Status)
		s.addDerivedSummary(ctx, releases, r, &views[i])
		s.addPendingSignals(ctx, history.OfRelease(r), &views[i])
	}
	return views
}

// Runs is History for Runs.
func (s *Reader) Runs(ctx context.Context, runs []*v1alpha1.Run) []report.Release {
	views := report.OfRuns(runs)
	for i, run := range runs {
		s.addPendingSignals(ctx, history.OfRun(run), &views[i])
	}
	return views
}

// addDerivedSummary gives the report of a Release that has no summary, because an earlier version of Sluice created it,
// the images and changes that its stored objects show. It leaves out what cannot be read.
func (s *Reader) addDerivedSummary(ctx context.Context, releases history.Releases, r *v1alpha1.Release, view *report.Release) {
	if r.Spec.Summary != nil {
		return
	}
	after, err := s.store.Content.Bundle(ctx, r.Spec.Bundle)
	if err != nil {
		return
	}
	before, known := s.objectsBefore(ctx, releases, r)
	summary := release.Summarize(before, after)
	view.Images, view.ImagesOmitted = append([]v1alpha1.ContainerImage{}, summary.Images...), summary.ImagesOmitted
	if known {
		view.Changes, view.ChangesOmitted = append([]v1alpha1.ObjectChange{}, summary.Changes...), summary.ChangesOmitted
	}
}

// objectsBefore returns the objects that a release replaced, and whether they are known.
func (s *Reader) objectsBefore(ctx context.Context, releases history.Releases, r *v1alpha1.Release) (bundle.Bundle, bool) {
	number := r.Spec.Baseline
	if r.Spec.Rollback != nil {
		number = r.Spec.Rollback.From
	}
	earlier := releases.Get(number)
	if earlier == nil {
		return bundle.Bundle{}, number == 0 && r.Spec.Adopted == ""
	}
	objects, err := s.store.Content.Bundle(ctx, earlier.Spec.Bundle)
	return objects, err == nil
}

// addContents says what the current release runs.
func (s *Reader) addContents(ctx context.Context, releases history.Releases, view *report.Application) {
	current := releases.Current()
	described := report.Release{Contents: report.ContentsOf(current)}
	s.addDerivedSummary(ctx, releases, current, &described)
	view.Contents = described.Contents
}

package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/web/picture"
)

type releaseModel struct {
	heading
	// Work is the release that is shown, and is nil before the first release.
	Work *workModel
	// Runs holds the Runs that are shown with it: all that are in progress, and the newest.
	Runs    []*workModel
	Objects []report.Object
	Graph   picture.Graph
	Changes comparison
}

// IsRollbackTarget reports whether the page shows an earlier release that can be rolled back to.
func (m releaseModel) IsRollbackTarget() bool {
	return m.Past && slices.Contains(m.Actions.Choices.EarlierReleases, m.Work.Number)
}

// mergeFailingObjectsIntoHealth gives an application that has broken since its release one notice instead of two.
func (m *releaseModel) mergeFailingObjectsIntoHealth() {
	if !m.Past && !m.Deleting && m.Work.Phase == v1alpha1.PhaseComplete && m.Health.State == report.Degraded && m.Health.Message != "" {
		m.FailingObjects, m.Work.FailedObjects = m.Work.FailedObjects, nil
	}
}

func (s *Server) releasePage(r *http.Request) page {
	v := s.newViewer(r)
	return page{title: v.e.Key.Name, changed: v.e.Session.Changed(), load: func() (string, viewModel, error) {
		model, err := v.release(r.Context(), parseNumber(r.PathValue("release")))
		return "release", model, err
	}}
}

// release builds the page of the release with the wanted number, or of the newest release if wanted is 0.
func (v *viewer) release(ctx context.Context, wanted int32) (m releaseModel, err error) {
	r, h, err := v.readHeading(ctx, "release")
	m.heading = h
	if err != nil || (h.Release == nil && wanted == 0) {
		return m, err
	}
	release := r.Releases.Get(cmp.Or(wanted, r.Releases.NextNumber()-1))
	if release == nil {
		return m, notFound("that release is not in the history")
	}
	shown, w, driven := h.Release, history.OfRelease(release), h.Driver != ""
	if m.Past = release != r.Releases.Newest(); m.Past {
		shown = new(v.e.Status.Detailed(ctx, r.Application, w, driven))
		m.Traffic, m.TrafficDrift = release.Status.Traffic, nil
	} else {
		for _, run := range slices.Concat(h.OtherRuns, []*report.Release{h.Run}) {
			if run != nil {
				m.Runs = append(m.Runs, v.workOf(ctx, r, runNumbered(r, run.Number), *run, driven))
			}
		}
	}
	m.Work = v.workOf(ctx, r, w, *shown, driven)
	m.mergeFailingObjectsIntoHealth()
	m.Objects = shown.Objects
	m.Changes = v.compare(ctx, r.Releases, release.Spec.Baseline, shown.Number)

	// The program and the bundle are stored in Secrets. A user who cannot read those sees the objects without their dependencies.
	if release == r.Releases.Current() {
		w = r.Baseline()
	}
	p, _ := v.e.Store.Content.Program(ctx, w.Program)
	var applied bundle.Bundle
	if len(p.Objects.Present) > 0 {
		applied, _ = v.e.Store.Content.Bundle(ctx, w.Applied)
	}
	m.Graph = picture.Draw(p.Objects, applied, shown.Objects)
	return m, nil
}

// runNumbered returns the Run with that number, or nil.
func runNumbered(r history.Records, number int32) *history.Work {
	run, _ := slicesx.Find(r.Runs, func(run *v1alpha1.Run) bool { return run.Spec.Number == number })
	return history.OfRun(run)
}

type runModel struct {
	heading
	Work *workModel
}

func (s *Server) runPage(r *http.Request) page {
	v, ctx := s.newViewer(r), r.Context()
	return page{title: "A run of " + v.e.Key.Name, changed: v.e.Session.Changed(), load: func() (string, viewModel, error) {
		records, h, err := v.readHeading(ctx, "run")
		if err != nil {
			return "", nil, err
		}
		w, driven := runNumbered(records, parseNumber(r.PathValue("run"))), h.Driver != ""
		if w == nil || h.Release == nil {
			return "", nil, notFound("that run is not in the history")
		}
		h.Past = true
		return "run", runModel{h, v.workOf(ctx, records, w, v.e.Status.Detailed(ctx, records.Application, w, driven), driven)}, nil
	}}
}

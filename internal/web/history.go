package web

import (
	"fmt"
	"net/http"
	"slices"

	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

type historyModel struct {
	heading
	// Releases and Runs are ordered newest first.
	Releases []historyRow
	Runs     []report.Release
	Changes  comparison
	// Substituted, if set, says that Changes compares another pair than the one that the URL names.
	Substituted string
}

// Table returns the table of the application's releases.
func (m historyModel) Table() releaseTable {
	return releaseTable{Rows: m.Releases, Path: m.Path, Current: m.Current, Health: m.Health.State}
}

// releaseTable lists the releases of an application or a pipeline.
type releaseTable struct {
	Rows       []historyRow
	Path       string
	Current    int32
	OfPipeline bool
	// Health is shown beside an application's current release.
	Health report.HealthState
}

type historyRow struct {
	report.Release
	// ImageList is set for an application. For a pipeline, Reached lists the targets that the release has started on or skipped.
	ImageList imageList
	Reached   []targetRow
}

func (s *Server) historyPage(r *http.Request) page {
	v := s.newViewer(r)
	return page{title: fmt.Sprint("History of ", v.e.Key.Name), changed: v.e.Session.Changed(), load: func() (string, viewModel, error) {
		records, h, err := v.readHeading(r.Context(), "history")
		m := historyModel{heading: h, Runs: v.e.Status.Runs(r.Context(), records.Runs)}
		slices.Reverse(m.Runs)
		for _, release := range slices.Backward(v.e.Status.History(r.Context(), records.Releases)) {
			images := compareImages(report.ContentsOf(records.Releases.Get(release.Baseline)), release.Contents)
			m.Releases = append(m.Releases, historyRow{Release: release, ImageList: images})
		}
		if len(m.Releases) > 1 {
			numbers := slicesx.Map(m.Releases, func(row historyRow) int32 { return row.Number })
			from, to, substituted := pairToCompare(numbers, r.FormValue("from"), r.FormValue("to"))
			m.Changes, m.Substituted = v.compare(r.Context(), records.Releases, from, to), substituted
		}
		return "history", m, err
	}}
}

// pairToCompare returns the releases that the URL names, among numbers, which has at least two and is ordered newest first.
// In place of one that is not named or not there, it takes the newest release, or the one before the other of the pair.
func pairToCompare(numbers []int32, wantedFrom, wantedTo string) (from, to int32, substituted string) {
	pick := func(wanted string, fallback int32) int32 {
		if number := parseNumber(wanted); slices.Contains(numbers, number) {
			return number
		}
		if wanted != "" {
			substituted += fmt.Sprintf("Release %q is not in the history, so release %d is shown. ", wanted, fallback)
		}
		return fallback
	}
	to = pick(wantedTo, numbers[0])
	from = pick(wantedFrom, numbers[min(slices.Index(numbers, to)+1, len(numbers)-1)])
	return from, to, substituted
}

package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"sluice.dev/sluice/internal/report"
)

type historyModel struct {
	heading
	// Releases are the newest first.
	Releases []report.Release
	Changes  comparison
}

func (s *Server) historyPage(r *http.Request) page {
	v := s.newViewer(r)
	return page{title: fmt.Sprint("History of ", v.e.Key.Name), changed: v.e.Changed(), draw: func() (string, viewModel, error) {
		records, h, err := v.look(r.Context(), "history")
		m := historyModel{heading: h}
		for _, release := range slices.Backward(records.History) {
			m.Releases = append(m.Releases, report.OfRelease(release, release.Status))
		}
		if len(m.Releases) > 1 {
			m.Changes = v.compare(r.Context(), records.History, cmp.Or(number(r.FormValue("from")), m.Releases[1].Number), cmp.Or(number(r.FormValue("to")), m.Releases[0].Number))
		}
		return "history", m, err
	}}
}

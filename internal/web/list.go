package web

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/report"
)

const rowsPerPage = 100

// search is the filter of the application list. Tile is the label of the tile that is selected, if any.
type search struct{ Text, Namespace, Tile string }

func (s search) url(page int) string {
	query := url.Values{}
	for name, value := range map[string]string{"q": s.Text, "namespace": s.Namespace, "show": s.Tile} {
		if value != "" {
			query.Set(name, value)
		}
	}
	if page > 1 {
		query.Set("page", strconv.Itoa(page))
	}
	return "/?" + query.Encode()
}

// tile counts the applications that something is true of, and filters the list to them. One application can count in several.
type tile struct {
	Label, Tone string
	includes    func(row) bool

	Count    int
	Selected bool
	// URL selects the tile or, if it is selected, shows all again.
	URL string
}

var tiles = []tile{
	{Label: "waiting for you", Tone: "wait", includes: func(r row) bool { return r.WaitsForUser }},
	{Label: "failed", Tone: "bad", includes: func(r row) bool { return r.failed }},
	{Label: "degraded", Tone: "bad", includes: func(r row) bool { return r.Health.State == report.Degraded }},
	{Label: "drifted", Tone: "warn", includes: func(r row) bool { return len(r.Drift) > 0 }},
	{Label: "in progress", Tone: "busy", includes: func(r row) bool { return r.inProgress }},
	{Label: "complete", Tone: "good", includes: row.isComplete},
}

// urgency sorts the list in the order of the tiles, which has the applications that most need attention first.
func (r row) urgency() int {
	return slices.IndexFunc(tiles, func(t tile) bool { return t.includes(r) })
}

// matches reports whether each word is in the row's text, or in the label of a tile that counts the row.
func (r row) matches(words []string) bool {
	if len(words) == 0 {
		return true
	}
	text := r.text()
	for _, t := range tiles {
		if t.includes(r) {
			text += " " + t.Label
		}
	}
	text = strings.ToLower(text)
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

type listModel struct {
	search
	Rows       []row
	Namespaces []string
	// Total is the number of applications, and Found the number that match the search.
	Total, Found int
	Tiles        []tile
	// Previous and Next are the URLs of the adjacent pages, if those exist.
	Previous, Next string
	// OnlyNamespace is set if the user lacks permission to list all namespaces. It is the one namespace that is shown.
	OnlyNamespace string
}

func (s *Server) listPage(r *http.Request) page {
	wanted := search{Text: r.FormValue("q"), Namespace: r.FormValue("namespace"), Tile: r.FormValue("show")}
	number := int(max(1, parseNumber(r.FormValue("page"))))
	session := kube.NewSession(r.Context(), s.connection)
	reader := newRowReader(r.Context(), session, s.user, "")
	return page{title: "Applications", search: &wanted, changed: session.Changed(), load: func() (string, viewModel, error) {
		rows, err := reader.read(r.Context(), s.listedTargets(wanted.Namespace))
		if apierrors.IsForbidden(err) && reader.namespace == "" {
			reader = newRowReader(r.Context(), session, s.user, cmp.Or(wanted.Namespace, s.defaultNamespace))
			rows, err = reader.read(r.Context(), s.listedTargets(wanted.Namespace))
		}
		if apierrors.IsForbidden(err) {
			return "", nil, httpError{
				http.StatusForbidden,
				"you lack permission to list applications, both in all namespaces and in " + reader.namespace,
				"Choose a namespace that you have access to: sluice ui -n NAMESPACE.",
			}
		}
		model := listOf(rows, wanted, number)
		model.OnlyNamespace = reader.namespace
		return "list", model, err
	}}
}

// listOf filters, counts, sorts and paginates the rows. The tiles count what the text and the namespace select.
func listOf(rows []row, wanted search, page int) listModel {
	m := listModel{search: wanted, Total: len(rows), Tiles: slices.Clone(tiles)}
	isShown := func(row) bool { return true }
	for i := range m.Tiles {
		t, toggled := &m.Tiles[i], wanted
		if toggled.Tile, t.Selected = t.Label, t.Label == wanted.Tile; t.Selected {
			isShown, toggled.Tile = t.includes, ""
		}
		t.URL = toggled.url(1)
	}
	words := strings.Fields(strings.ToLower(wanted.Text))
	for _, r := range rows {
		m.Namespaces = append(m.Namespaces, r.Namespace)
		if (wanted.Namespace != "" && wanted.Namespace != r.Namespace) || !r.matches(words) {
			continue
		}
		for i, t := range m.Tiles {
			if t.includes(r) {
				m.Tiles[i].Count++
			}
		}
		if isShown(r) {
			m.Rows = append(m.Rows, r)
		}
	}
	slices.SortFunc(m.Rows, func(a, b row) int {
		byUrgency := cmp.Or(cmp.Compare(a.urgency(), b.urgency()), cmp.Compare(a.Application, b.Application))
		return cmp.Or(byUrgency, cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Path(), b.Path()))
	})
	if wanted.Namespace != "" {
		m.Namespaces = append(m.Namespaces, wanted.Namespace)
	}
	m.Namespaces = slices.Compact(slices.Sorted(slices.Values(m.Namespaces)))
	m.Found = len(m.Rows)
	last := max(1, (m.Found+rowsPerPage-1)/rowsPerPage)
	if page = min(page, last); page > 1 {
		m.Previous = wanted.url(page - 1)
	}
	if page < last {
		m.Next = wanted.url(page + 1)
	}
	m.Rows = m.Rows[(page-1)*rowsPerPage : min(m.Found, page*rowsPerPage)]
	return m
}

package web

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/store"
)

const rowsPerPage = 100

// search is what the list is narrowed to.
type search struct{ Text, Namespace string }

// urgency orders the list.
type urgency int

const (
	forYou urgency = iota
	failed
	waiting
	underWay
	settled
)

type row struct {
	report.Summary
	State   string
	Urgency urgency
}

// Yours says that it waits for the viewer.
func (r row) Yours() bool { return r.Urgency == forYou }

type listModel struct {
	search
	Rows       []row
	Namespaces []string
	// Total counts the applications, and Found those that the search leaves.
	Total, Found                    int
	Yours, Failed, UnderWay, AtRest int
	Previous, Next                  string
	// Only is set if the viewer may list no more than this namespace.
	Only string
}

func (m *listModel) tally(u urgency) {
	switch u {
	case forYou:
		m.Yours++
	case failed:
		m.Failed++
	case waiting, underWay:
		m.UnderWay++
	case settled:
		m.AtRest++
	}
}

func (s *Server) listPage(r *http.Request) page {
	wanted := search{Text: r.FormValue("q"), Namespace: r.FormValue("namespace")}
	session := kube.NewSession(r.Context(), s.connection)
	watch, signals, only := store.WatchAll(session, ""), store.WatchAllSignals(session, ""), ""
	return page{title: "Applications", search: &wanted, changed: session.Changed(), draw: func() (string, viewModel, error) {
		for {
			if err := watch.Load(r.Context()); err != nil {
				return "", nil, err
			}
			apps, err := watch.List()
			switch {
			case !apierrors.IsForbidden(err):
				model := s.listOf(apps, s.answersIn(r.Context(), signals), wanted, int(max(1, number(r.FormValue("page")))))
				model.Only = only
				return "list", model, err
			case only != "":
				return "", nil, refusal{http.StatusForbidden, failure{
					Error: "you may list applications neither everywhere nor in " + only, Next: "Name a namespace in which you may: sluice ui -n NAMESPACE.",
				}}
			}
			only = cmp.Or(wanted.Namespace, s.home)
			watch, signals = store.WatchAll(session, only), store.WatchAllSignals(session, only)
		}
	}}
}

// answer names a gate of a Release that the viewer has signalled. A status shows that only once a driver has come by.
type answer struct{ namespace, release, gate string }

func (s *Server) answersIn(ctx context.Context, watch *kube.Watch[*v1alpha1.Signal]) map[answer]bool {
	answers := map[answer]bool{}
	if watch.Load(ctx) != nil {
		return answers
	}
	signals, _ := watch.List() // who may not read them has given none
	for _, signal := range signals {
		if signal.Spec.By == s.user.Username && len(signal.OwnerReferences) > 0 {
			answers[answer{signal.Namespace, signal.OwnerReferences[0].Name, signal.Spec.Gate}] = true
		}
	}
	return answers
}

func (s *Server) listOf(apps []*v1alpha1.Application, answers map[answer]bool, wanted search, page int) listModel {
	m := listModel{search: wanted, Total: len(apps)}
	for _, app := range apps {
		m.Namespaces = append(m.Namespaces, app.Namespace)
		r := s.rowOf(app, answers)
		text := strings.ToLower(app.Namespace + "/" + app.Name + " " + badgeOf(r.State).Word)
		lacks := func(word string) bool { return !strings.Contains(text, word) }
		if (wanted.Namespace == "" || wanted.Namespace == app.Namespace) && !slices.ContainsFunc(strings.Fields(strings.ToLower(wanted.Text)), lacks) {
			m.Rows = append(m.Rows, r)
			m.tally(r.Urgency)
		}
	}
	slices.SortFunc(m.Rows, func(a, b row) int {
		return cmp.Or(cmp.Compare(a.Urgency, b.Urgency), cmp.Compare(a.Application, b.Application), cmp.Compare(a.Namespace, b.Namespace))
	})
	if wanted.Namespace != "" {
		m.Namespaces = append(m.Namespaces, wanted.Namespace)
	}
	m.Namespaces, m.Found = slices.Compact(slices.Sorted(slices.Values(m.Namespaces))), len(m.Rows)
	link := func(page int) string {
		return "/?" + url.Values{"q": {wanted.Text}, "namespace": {wanted.Namespace}, "page": {strconv.Itoa(page)}}.Encode()
	}
	last := max(1, (m.Found+rowsPerPage-1)/rowsPerPage)
	if page = min(page, last); page > 1 {
		m.Previous = link(page - 1)
	}
	if page < last {
		m.Next = link(page + 1)
	}
	m.Rows = m.Rows[(page-1)*rowsPerPage : min(m.Found, page*rowsPerPage)]
	return m
}

func (s *Server) rowOf(app *v1alpha1.Application, answers map[answer]bool) row {
	r, conditions := row{Summary: report.Summarize(app), State: "Pending", Urgency: underWay}, app.Status.Conditions
	if ready := meta.FindStatusCondition(conditions, v1alpha1.ConditionReady); ready != nil {
		r.State = ready.Reason
	}
	// The row has the number in a column of its own.
	r.Release.Message = strings.TrimPrefix(r.Release.Message, "release "+strconv.Itoa(int(r.Release.Number))+": ")
	yours := slices.DeleteFunc(slices.Clone(app.Status.Gates), func(gate v1alpha1.Gate) bool { return !plan.Admits(gate, s.user.Username, s.user.Groups) })
	unanswered := func(gate v1alpha1.Gate) bool {
		return !answers[answer{app.Namespace, store.WorkName(app, app.Status.Release), gate.Name}]
	}
	switch {
	case slices.ContainsFunc(yours, unanswered), app.Status.Phase == v1alpha1.PhaseWaiting && strings.HasPrefix(r.Release.Message, plan.HeldAfter):
		r.State, r.Urgency = string(v1alpha1.PhaseWaiting), forYou
	case len(yours) > 0:
		r.State, r.Urgency, r.Release.Message = string(v1alpha1.PhaseWaiting), waiting, "you have given your answer"
	case meta.IsStatusConditionTrue(conditions, v1alpha1.ConditionStalled):
		r.Urgency = failed
	case app.Status.Phase == v1alpha1.PhaseWaiting:
		r.Urgency = waiting
	case r.Ready:
		r.Urgency = settled
		// The badge says as much.
		if first, rest, _ := strings.Cut(r.Release.Message, "; "); first == "complete" {
			r.Release.Message = rest
		}
	}
	return r
}

package status

import (
	"context"
	"maps"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/health"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/objectlist"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/store"
)

// Lister summarizes all applications of a namespace, or of the cluster, with their live health. It reads each kind once,
// however many applications there are, and then keeps up to date through watches. It is not safe for concurrent use.
type Lister struct {
	session *kube.Session
	records *store.Catalog
	survey  *cluster.Survey
	lists   map[types.UID]*objectLists
	// drift shares the survey.
	drift *Watcher
}

// NewLister returns the Lister of a namespace, or of all namespaces if namespace is empty. It sends no request.
func NewLister(session *kube.Session, namespace string) *Lister {
	survey := cluster.NewSurvey(session, namespace == "")
	return &Lister{session: session, records: store.NewCatalog(session, namespace), survey: survey, drift: newWatcher(session, survey)}
}

// Listed is an application's records and its summary.
type Listed struct {
	Records history.Records
	Summary report.Summary
}

// List returns the applications, sorted by namespace and name.
func (l *Lister) List(ctx context.Context) ([]Listed, error) {
	all, hasHistory, err := l.records.Read(ctx)
	if err != nil {
		return nil, err
	}
	l.preload(ctx, all)
	lag := &lagAllowance{remaining: 500 * time.Millisecond}
	listed := make([]Listed, len(all))
	for i, r := range all {
		result := health.Unknown("you lack permission to list its Releases and Runs")
		if hasHistory {
			if result, err = judgeHealth(ctx, r, l.lists[r.Application.UID], l.survey, lag); err != nil {
				return nil, err
			}
		}
		listed[i] = listedOf(r, l.session.Clock.Now())
		listed[i].Summary.Health, listed[i].Summary.Ready = result.Health, result.Ready
	}
	return listed, nil
}

// listedOf returns what the records alone say about an application.
func listedOf(r history.Records, now time.Time) Listed {
	app := *r.Application
	// After a restore, the Application has no status until a driver has run.
	if len(r.Recovered) > 0 {
		app.Status = history.ApplicationStatus(r, nil, now)
	}
	summary := report.Summarize(&app)
	if pending := summary.Pending; pending != nil {
		summary.Release.Message = history.FrozenError{Until: pending.FrozenUntil}.MessageAt(now)
	}
	summary.Contents = report.ContentsOf(r.Releases.Get(app.Status.Current))
	summary.Release.Revision = report.ContentsOf(r.Releases.Get(app.Status.Release)).Revision
	return Listed{Records: r, Summary: summary}
}

// Drift returns the drift of an application that List has returned, or nil if that is not known.
// It reads the stored manifests only of an application that seems to have drifted.
func (l *Lister) Drift(ctx context.Context, listed Listed) []report.Drift {
	observed, _ := l.drift.Observe(ctx, listed.Records) // List has reported what cannot be read.
	return observed.Drift
}

// Summaries is List without the Applications. The result is never nil, so that its JSON is a list.
func (l *Lister) Summaries(ctx context.Context) ([]report.Summary, error) {
	listed, err := l.List(ctx)
	summaries := make([]report.Summary, len(listed))
	for i := range listed {
		summaries[i] = listed[i].Summary
	}
	return summaries, err
}

// preload reads the kinds of all the applications in parallel, and forgets the applications that have been deleted.
func (l *Lister) preload(ctx context.Context, all []history.Records) {
	known := l.lists
	l.lists = make(map[types.UID]*objectLists, len(all))
	var expected []objectlist.Expected
	for _, r := range all {
		app := r.Application
		lists := known[app.UID]
		if lists == nil {
			key := types.NamespacedName{Namespace: app.Namespace, Name: app.Name}
			lists = newObjectLists(key, store.NewContent(l.session, key))
			own, _ := expect(ctx, r, lists.cheapest) // judgeHealth reports the error
			expected = append(expected, own...)
		}
		l.lists[app.UID] = lists
	}
	maps.DeleteFunc(l.drift.applications, func(uid types.UID, _ *watchedApplication) bool { return l.lists[uid] == nil })
	l.survey.Preload(ctx, expected)
}

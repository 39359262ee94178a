package status

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/drift"
	"sluice.dev/sluice/internal/health"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/monitor"
	"sluice.dev/sluice/internal/objectlist"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/store"
)

// Watcher gives the controller the health and drift of one ServiceAccount's applications, again and again. They share one watch for
// each kind and namespace, so observing again sends no request. It is not safe for concurrent use.
type Watcher struct {
	session      *kube.Session
	survey       *cluster.Survey
	applications map[types.UID]*watchedApplication
}

// watchedApplication caches what is known of one application.
type watchedApplication struct {
	lists *objectLists
	// comparedVersions names the versions of the records and objects that drift and notChecked were found in.
	comparedVersions string
	drift            []report.Drift
	notChecked       []report.NotChecked
}

// NewWatcher returns a Watcher that reads with the session's permissions. It sends no request.
func NewWatcher(session *kube.Session) *Watcher {
	return newWatcher(session, cluster.NewSurvey(session, false))
}

func newWatcher(session *kube.Session, survey *cluster.Survey) *Watcher {
	return &Watcher{session: session, survey: survey, applications: map[types.UID]*watchedApplication{}}
}

// LostAccess reports whether the session has lost a permission that one of the watches was opened with.
func (w *Watcher) LostAccess(ctx context.Context) bool { return w.survey.LostAccess(ctx) }

// Observe returns an application's health and drift, as `sluice status` would report them.
func (w *Watcher) Observe(ctx context.Context, r history.Records) (monitor.Observation, error) {
	if result, decided := health.FromRecords(r); decided {
		return monitor.Observation{Health: result.Health}, nil
	}
	app := r.Application
	watched := w.applications[app.UID]
	if watched == nil {
		key := types.NamespacedName{Namespace: app.Namespace, Name: app.Name}
		watched = &watchedApplication{lists: newObjectLists(key, store.NewContent(w.session, key))}
		w.applications[app.UID] = watched
	}
	expected, err := expect(ctx, r, watched.lists.cheapest)
	if errors.Is(err, errNoObjectList) {
		return monitor.Observation{Health: health.Unknown(err.Error()).Health}, nil
	}
	if err != nil {
		return monitor.Observation{}, err
	}
	objects, err := w.survey.Observe(ctx, expected, spec.Of(app))
	if err != nil {
		return monitor.Observation{}, err
	}
	if versions := versionsOf(r, objects); versions != watched.comparedVersions && app.Spec.Drift.Mode != v1alpha1.DriftIgnore {
		if watched.drift, watched.notChecked, err = w.findDrift(ctx, r, watched.lists, objects); err != nil {
			return monitor.Observation{}, err
		}
		watched.comparedVersions = versions
	}
	observed := monitor.Observation{Health: health.Judge(r, objects).Health, Drift: watched.drift, NotChecked: watched.notChecked}
	for _, object := range objects {
		observed.RecheckAt = plan.Earliest(observed.RecheckAt, object.Verdict.RecheckAt)
	}
	return observed, nil
}

// findDrift compares the objects with the outlines in their Release. Only if that finds something does it read the stored manifests,
// which can tell that a field has been changed back.
func (w *Watcher) findDrift(
	ctx context.Context, r history.Records, lists *objectLists, objects []health.Object,
) ([]report.Drift, []report.NotChecked, error) {
	appSpec := spec.Of(r.Application)
	found, notChecked := drift.Find(objects, bundle.MaskOf())
	if found = drift.WithoutIgnored(found, objects, appSpec); len(found) == 0 && len(notChecked) == 0 {
		return nil, nil, nil
	}
	expected, mask, err := lists.expectWithManifests(ctx, r)
	if err != nil {
		return nil, nil, err
	}
	objects, err = w.survey.Observe(ctx, expected, appSpec)
	found, notChecked = drift.Find(objects, mask)
	return drift.WithoutIgnored(found, objects, appSpec), notChecked, err
}

// versionsOf returns a text that changes whenever the drift of the objects may have.
func versionsOf(r history.Records, objects []health.Object) string {
	var versions strings.Builder
	fmt.Fprintln(&versions, r.Application.Generation)
	for _, work := range objectlist.Relevant(r) {
		fmt.Fprintln(&versions, work.ResourceVersion)
	}
	for _, o := range objects {
		if o.Live != nil {
			versions.WriteString(o.Live.GetResourceVersion())
		}
		fmt.Fprintln(&versions, o.Forbidden, o.Unavailable, len(o.HPAs))
	}
	return versions.String()
}

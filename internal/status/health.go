package status

import (
	"context"
	"errors"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/health"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/spec"
)

// Health returns only the health of an application that exists, which takes fewer requests than its full report.
func (s *Reader) Health(ctx context.Context, r history.Records) (report.Health, error) {
	result, err := s.health(ctx, r)
	return result.Health, err
}

func (s *Reader) health(ctx context.Context, r history.Records) (health.Result, error) {
	survey := s.executions.Cluster.Survey
	if expected, err := expect(ctx, r, s.lists.cheapest); err == nil {
		survey.Preload(ctx, expected)
	}
	return judgeHealth(ctx, r, s.lists, survey, &lagAllowance{remaining: 2 * time.Second})
}

// objectsLeftBy returns the objects that a release leaves in the cluster: the restored ones if it was rolled back.
func objectsLeftBy(release *report.Release) []report.Object {
	switch {
	case release == nil:
		return nil
	case release.TriedRestore():
		return release.Restored
	}
	return release.Objects
}

// markDegraded corrects the objects that are listed as ready, although the application's health has found them broken.
// A Service without endpoints, for example, is ready as far as the Service itself shows.
func markDegraded(objects []report.Object, findings []health.Finding) {
	byObject := map[bundle.Ref]health.Finding{}
	for _, finding := range findings {
		byObject[finding.Ref] = finding
	}
	for i := range objects {
		object := &objects[i]
		if finding := byObject[object.Ref()]; finding.State == report.Degraded && object.State == v1alpha1.ObjectReady {
			object.State, object.Reason, object.Message = v1alpha1.ObjectFailed, finding.Reason, "it "+finding.Predicate
		}
	}
}

// lagAllowance is how long one report may still wait for the endpoints of Services to catch up with their pods.
// A release ends when its pods are ready, and a report that follows at once must not call that moment Degraded.
type lagAllowance struct{ remaining time.Duration }

// wait sleeps for a moment, and reports whether the allowance covered that.
func (a *lagAllowance) wait() bool {
	const moment = 25 * time.Millisecond
	if a.remaining < moment {
		return false
	}
	a.remaining -= moment
	time.Sleep(moment)
	return true
}

// judgeHealth is how `sluice status`, `sluice list` and the dashboard all get an application's health.
func judgeHealth(
	ctx context.Context, r history.Records, lists *objectLists, survey *cluster.Survey, lag *lagAllowance,
) (health.Result, error) {
	if result, decided := health.FromRecords(r); decided {
		return result, nil
	}
	expected, err := expect(ctx, r, lists.cheapest)
	if errors.Is(err, errNoObjectList) {
		return health.Unknown(err.Error()), nil
	}
	if err != nil {
		return health.Result{}, err
	}
	// The survey reads from watches, so observing again sends no request.
	for {
		objects, err := survey.Observe(ctx, expected, spec.Of(r.Application))
		if err != nil {
			return health.Result{}, err
		}
		if result := health.Judge(r, objects); !result.EndpointsLag || !lag.wait() {
			return result, nil
		}
	}
}

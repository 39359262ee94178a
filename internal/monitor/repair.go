package monitor

import (
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/report"
)

// The backoff of repairs. The same drift is repaired at once promptRepairs times. After that, the delay doubles each time.
const (
	promptRepairs  = 3
	minRepairDelay = 30 * time.Second
	maxRepairDelay = time.Hour
	// calmTime is how long there must be no need for a repair, after any delay, before the attempts count from 1 again.
	calmTime = 10 * time.Minute
)

// repairPlan says what to do about drift. At most one of request and notBefore is set.
type repairPlan struct {
	// request is the new value of the repair annotation.
	request string
	// notBefore is when the next repair may start, after attempts that have not helped.
	notBefore time.Time
	attempts  int
}

func planRepair(r history.Records, drift []report.Drift, now time.Time) repairPlan {
	app := r.Application
	// A release in progress, or one that has failed and is held, has objects that a repair would revert.
	atRest := history.Idle(app) && r.Releases.CurrentIsDeployed() && len(r.PinChanges().InProgress()) == 0
	if app.Spec.Drift.Mode != v1alpha1.DriftRepair || len(drift) == 0 || !atRest || len(r.Runs.Repairs().InProgress()) > 0 {
		return repairPlan{}
	}
	last, _ := history.AutomaticRepairOf(app)
	next := history.AutomaticRepair{At: now, Attempt: last.Attempt + 1, Drift: bundle.ShortHash(bundle.Sum(drift), 8)}
	switch due := last.At.Add(delayAfter(last.Attempt)); {
	case now.After(due.Add(calmTime)):
		next.Attempt = 1
	case next.Drift != last.Drift:
		// A fight over one field must not delay the repair of a deleted Deployment, nor start anew because of it.
		next.Attempt = last.Attempt
	case now.Before(due):
		return repairPlan{notBefore: due, attempts: last.Attempt}
	}
	return repairPlan{request: next.String()}
}

func delayAfter(attempts int) time.Duration {
	const maxDoublings = 16
	if attempts < promptRepairs {
		return 0
	}
	return min(minRepairDelay<<min(attempts-promptRepairs, maxDoublings), maxRepairDelay)
}

// Package monitor decides what the controller does about an application's health and drift: which conditions the Application
// gets, when to repair it, and which notifications are owed. It is pure: it reads no clock and sends no request.
package monitor

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/spec"
)

const (
	// settleTime is how long a problem must last before it is reported. The watches of different kinds are not in step: a
	// Service's endpoints lag behind its pods, and an object can be gone before the Release shows the step that deletes it.
	settleTime = 2 * time.Second
	// unknownSettleTime is longer, because the watches recover one by one after an outage of the API server.
	unknownSettleTime = 5 * time.Second
	// releaseGrace is how long a release in progress is left alone. Most end sooner, and then cause no writes of the conditions.
	releaseGrace = 30 * time.Second
)

// Observation is what an application's objects show at one moment.
type Observation struct {
	Health report.Health
	Drift  []report.Drift
	// NotChecked lists the objects whose drift is not known.
	NotChecked []report.NotChecked
	// RecheckAt is when the health may change although no object does. It is zero if it will not.
	RecheckAt time.Time
}

// Unsettled holds the problems that have been observed, and have not lasted long enough to be reported. It need not survive a restart.
type Unsettled struct{ health, drift sighting }

// sighting says since when a condition should have had a reason.
type sighting struct {
	reason string
	since  time.Time
}

// Decision is what to do for one application.
type Decision struct {
	// Conditions replaces the Application's conditions. It is the same as before if nothing has changed.
	Conditions []metav1.Condition
	// Repair is a new value for the repair annotation, or "".
	Repair string
	// Unsettled is for the next call of Next.
	Unsettled Unsettled
	// WakeAt is when to decide again if nothing changes. It is zero if there is no need.
	WakeAt time.Time
}

// Paused reports whether an application is not to be observed now, and when that ends by itself, if it does.
func Paused(r history.Records, now time.Time) (paused bool, until time.Time) {
	app, newest := r.Application, r.Releases.Newest()
	if history.Deleting(app) || (newest == nil && app.Status.Release == 0) {
		return true, time.Time{}
	}
	if newest == nil {
		return false, time.Time{}
	}
	// While the Application's status lags behind the Release, its driver is about to write it.
	moving := history.PhaseOf(newest.Status) == v1alpha1.PhaseProgressing || !statusIsCurrent(r)
	if until := newest.CreationTimestamp.Add(releaseGrace); moving && now.Before(until) {
		return true, until
	}
	return false, time.Time{}
}

// statusIsCurrent reports whether the Application's status describes its newest Release as that is now.
func statusIsCurrent(r history.Records) bool {
	status, newest := r.Application.Status, r.Releases.Newest()
	return newest != nil && status.Release == newest.Spec.Number && status.Phase == newest.Status.Phase
}

// Next decides what to do about an observation of an application that is not Paused.
//
// For example, after `kubectl delete deployment web` it first only asks to be called again in two seconds. It then sets Healthy to
// False and Drifted to True, and requests a repair if spec.drift.mode is Repair. If the Deployment is still missing after
// spec.patience, it sets Ready to False.
func Next(r history.Records, observed Observation, unsettled Unsettled, now time.Time) Decision {
	stored := r.Application.Status.Conditions
	d := Decision{Unsettled: unsettled, WakeAt: observed.RecheckAt}
	live := d.settle(&d.Unsettled.health, stored, healthyCondition(observed.Health), now)
	if r.Application.Spec.Drift.Mode != v1alpha1.DriftIgnore {
		var repair repairPlan
		// A rule that is not valid was meant to protect some field, which a repair would overwrite.
		invalid := spec.Of(r.Application).ValidateDrift()
		if len(invalid) == 0 {
			repair = planRepair(r, observed.Drift, now)
		}
		drifted := d.settle(&d.Unsettled.drift, stored, driftedCondition(r.Application, observed, invalid, repair), now)
		live = append(live, drifted...)
		if meta.IsStatusConditionTrue(drifted, v1alpha1.ConditionDrifted) {
			d.Repair, d.WakeAt = repair.request, plan.Earliest(d.WakeAt, repair.notBefore)
		}
	}
	d.Conditions = WithConditions(r, live, now)
	if notReadyAt := withStatusConditions(r, d.Conditions).NotReadyAt(); notReadyAt.After(now) {
		d.WakeAt = plan.Earliest(d.WakeAt, notReadyAt)
	}
	return d
}

// settle returns the condition to store: the wanted one if it is good news or has lasted, and otherwise the stored one, if any.
func (d *Decision) settle(seen *sighting, stored []metav1.Condition, wanted metav1.Condition, now time.Time) []metav1.Condition {
	var current []metav1.Condition
	wanted.LastTransitionTime = metav1.NewTime(now).Rfc3339Copy()
	if c := meta.FindStatusCondition(stored, wanted.Type); c != nil {
		current = []metav1.Condition{*c}
		// A change from Progressing to Degraded is a transition too, because patience counts from it.
		if c.Status == wanted.Status && (c.Reason == wanted.Reason || wanted.Type == v1alpha1.ConditionDrifted) {
			wanted.LastTransitionTime = c.LastTransitionTime
		}
	}
	if wanted.Reason == string(report.Healthy) || wanted.Reason == reasonNoDrift || slices.Contains(current, wanted) {
		*seen = sighting{}
		return []metav1.Condition{wanted}
	}
	if seen.reason != wanted.Reason {
		*seen = sighting{wanted.Reason, now}
	}
	delay := settleTime
	if wanted.Status == metav1.ConditionUnknown {
		delay = unknownSettleTime
	}
	if settled := seen.since.Add(delay); now.Before(settled) {
		d.WakeAt = plan.Earliest(d.WakeAt, settled)
		return current
	}
	*seen = sighting{}
	return []metav1.Condition{wanted}
}

// WithConditions returns the Application's conditions with live in place of Healthy and Drifted, and with Ready in step with them.
func WithConditions(r history.Records, live []metav1.Condition, now time.Time) []metav1.Condition {
	app := r.Application
	others := slices.DeleteFunc(slices.Clone(app.Status.Conditions), func(c metav1.Condition) bool {
		return c.Type == v1alpha1.ConditionHealthy || c.Type == v1alpha1.ConditionDrifted
	})
	// The new conditions go first. The health check for Argo CD in the first version's manual takes the last condition that is true.
	conditions := slices.Concat(live, others)
	ready := meta.FindStatusCondition(others, v1alpha1.ConditionReady)
	dependsOnHealth := ready != nil && (ready.Status == metav1.ConditionTrue || ready.Reason == history.ReasonDegraded)
	if !dependsOnHealth || !statusIsCurrent(r) || app.Status.Seen != history.RequestDigest(app) {
		return conditions
	}
	r = withStatusConditions(r, conditions)
	if ready.Status == metav1.ConditionTrue && r.NotReadyAt().IsZero() {
		return conditions
	}
	return history.ApplicationStatus(r, nil, now).Conditions
}

func withStatusConditions(r history.Records, conditions []metav1.Condition) history.Records {
	app := *r.Application
	app.Status.Conditions = conditions
	return r.With(&app)
}

package history

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/stringsx"
)

// The reasons that an Application's conditions can have, besides the phase of its newest release.
const (
	ReasonInvalid   = "Invalid"
	ReasonForbidden = "Forbidden"
	ReasonFrozen    = "Frozen"
	ReasonDeleting  = "Deleting"
	ReasonDegraded  = "Degraded"
)

// maxMessage limits the message of a condition, in bytes.
const maxMessage = 4000

// PhaseOf returns the phase of a Release or Run. One that has no status yet counts as Progressing.
func PhaseOf(status v1alpha1.ReleaseStatus) v1alpha1.Phase {
	return cmp.Or(status.Phase, v1alpha1.PhaseProgressing)
}

// WithConditions returns the status of a Release or Run with its observedGeneration and conditions set.
func WithConditions(status v1alpha1.ReleaseStatus, generation int64, now time.Time) v1alpha1.ReleaseStatus {
	status.ObservedGeneration = generation
	status.Conditions = activeConditionOf(status).applyTo(status.Conditions, generation, now)
	return status
}

// ApplicationStatus returns the status that the Application should have.
// blocked is the reason that its request cannot be carried out, such as a FrozenError or invalid input, or nil.
func ApplicationStatus(r Records, blocked error, now time.Time) v1alpha1.ApplicationStatus {
	app := r.Application
	status := v1alpha1.ApplicationStatus{
		ObservedGeneration: app.Generation, Seen: RequestDigest(app), Current: r.CurrentNumber(),
		Traffic: r.Traffic(), Gates: r.WaitingGates(), Repair: r.repairStatus(), HandleURL: app.Status.HandleURL,
	}
	active := activeConditionOf(v1alpha1.ReleaseStatus{})
	if newest := r.Releases.Newest(); newest != nil {
		status.Release = newest.Spec.Number
		status.Phase = PhaseOf(newest.Status)
		status.Handled, status.Input = newest.Spec.Requests, specInput(newest)
		active = activeConditionOf(newest.Status)
		active.message = fmt.Sprintf("release %d: %s", newest.Spec.Number, active.message)
	}
	// The status is all that is left of a deleted Release.
	if r.NewestDeleted() {
		status.Release = app.Status.Release
		status.Handled, status.Input = app.Status.Handled, app.Status.Input
	}
	if r.Releases.rollbackCancelledChange() {
		active.message += "; " + CancelledChangeMessage
	}
	if cancellation := r.Cancellation(); cancellation != nil {
		active.message += "; " + cancellation.String()
	}
	if notReadyAt := r.NotReadyAt(); !notReadyAt.IsZero() && !now.Before(notReadyAt) {
		cause := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ConditionHealthy).Message
		active = activeCondition{v1alpha1.ConditionStalled, ReasonDegraded, fmt.Sprintf("release %d is complete, but %s", status.Release, cause)}
	}
	frozen, isFrozen := errors.AsType[FrozenError](blocked)
	switch {
	case isFrozen:
		status.FrozenUntil, status.Pending = &metav1.Time{Time: frozen.Until}, frozen.Pending
		active = activeCondition{v1alpha1.ConditionReconciling, ReasonFrozen, frozen.Error()}
	case apierrors.IsForbidden(blocked):
		active = activeCondition{v1alpha1.ConditionStalled, ReasonForbidden, stringsx.Truncate(blocked.Error(), maxMessage)}
	case blocked != nil:
		active = activeCondition{v1alpha1.ConditionStalled, ReasonInvalid, stringsx.Truncate(blocked.Error(), maxMessage)}
	case Deleting(app):
		active = activeCondition{v1alpha1.ConditionReconciling, ReasonDeleting, DeletingMessage}
	}
	status.Conditions = active.applyTo(app.Status.Conditions, app.Generation, now)
	return status
}

// NotReadyAt returns when an application whose newest release is complete will have been degraded for spec.patience (the failure
// grace period), according to its Healthy condition. It returns the zero time for any other application.
func (r Records) NotReadyAt() time.Time {
	app, newest := r.Application, r.Releases.Newest()
	healthy := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ConditionHealthy)
	if healthy == nil || healthy.Reason != ReasonDegraded || app.Spec.ServiceAccountName == "" || newest == nil || !completed(newest) {
		return time.Time{}
	}
	since := healthy.LastTransitionTime.Time
	// The release may have been the fix, which the controller has not seen yet.
	if finished := newest.Status.FinishedAt; finished != nil && finished.After(since) {
		since = finished.Time
	}
	return since.Add(spec.Of(app).PatienceOrDefault())
}

// DeletingMessage is the status message of an application that is being deleted.
const DeletingMessage = "the application is being deleted"

// ObservedResult reads back what ApplicationStatus wrote. It reports whether the status reflects the Application's
// present spec and requests, and if so, returns what blocks them. Commands use it to follow the controller.
func ObservedResult(r Records) (observed bool, blocked error) {
	status := r.Application.Status
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	switch {
	case ready == nil || status.Seen != RequestDigest(r.Application) || status.Release != r.NextNumber()-1:
		return false, nil
	case ready.Reason == ReasonFrozen && status.FrozenUntil != nil:
		return true, FrozenError{Until: status.FrozenUntil.UTC(), Pending: status.Pending}
	case ready.Reason == ReasonInvalid || ready.Reason == ReasonForbidden:
		return true, errors.New(ready.Message)
	}
	return true, nil
}

// Idle reports whether an Application's status shows that there is nothing to do.
// The status does not reflect Runs in progress or changes to the objects in valuesFrom, so callers check those.
func Idle(app *v1alpha1.Application) bool {
	ready := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ConditionReady)
	ended := ready != nil && (ready.Reason == string(app.Status.Phase) || ready.Reason == ReasonDegraded) && app.Status.Phase.Ended()
	requested := Deleting(app) || RepairRequested(app) || isNew(RequestsOf(app).Restart, app.Status.Handled.Restart)
	return ended && !requested && app.Status.Seen == RequestDigest(app)
}

// activeCondition is the condition that is True. Exactly one of Ready, Reconciling and Stalled is.
type activeCondition struct {
	name, reason, message string
}

func activeConditionOf(status v1alpha1.ReleaseStatus) activeCondition {
	phase := PhaseOf(status)
	switch {
	case phase == v1alpha1.PhaseComplete:
		return activeCondition{v1alpha1.ConditionReady, string(phase), cmp.Or(status.Message, "complete")}
	case phase == v1alpha1.PhaseProgressing:
		// The status message lists the objects being waited for. Copying it would cause a write each time that changes.
		return activeCondition{v1alpha1.ConditionReconciling, string(phase), "in progress"}
	case !phase.Ended():
		return activeCondition{v1alpha1.ConditionReconciling, string(phase), status.Message}
	}
	return activeCondition{v1alpha1.ConditionStalled, string(phase), status.Message}
}

// applyTo returns a copy of conditions in which the active condition is True and the other two are False.
func (active activeCondition) applyTo(conditions []metav1.Condition, generation int64, now time.Time) []metav1.Condition {
	conditions = slices.Clone(conditions)
	for _, name := range []string{v1alpha1.ConditionReady, v1alpha1.ConditionReconciling, v1alpha1.ConditionStalled} {
		condition := metav1.Condition{
			Type: name, Status: metav1.ConditionFalse, Reason: active.reason,
			ObservedGeneration: generation, LastTransitionTime: metav1.NewTime(now),
		}
		if name == active.name {
			condition.Status = metav1.ConditionTrue
		}
		if name == active.name || name == v1alpha1.ConditionReady {
			condition.Message = active.message
		}
		meta.SetStatusCondition(&conditions, condition)
	}
	return conditions
}

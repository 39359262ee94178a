package monitor

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/spec"
)

// notified is the value of the annotation that records the notifications that have been sent, as JSON.
type notified struct {
	// Degraded is set from a Degraded notification until its Recovered one.
	Degraded bool `json:"degraded,omitempty"`
	// DriftedAt is the start of the last drift that a notification was sent for.
	DriftedAt time.Time `json:"driftedAt,omitzero"`
}

// Owed returns the notifications that follow from an Application's conditions and have not been sent. It also returns the value
// that v1alpha1.HealthNotifiedAnnotation gets once they have. So a controller that dies in between sends them again.
func Owed(r history.Records) (notices []report.Notification, annotation string) {
	app, newest := r.Application, r.Releases.Newest()
	if newest == nil || !slices.ContainsFunc(app.Spec.Notify, spec.ListsHealthEvent) {
		return nil, ""
	}
	var sent notified
	if json.Unmarshal([]byte(app.Annotations[v1alpha1.HealthNotifiedAnnotation]), &sent) != nil {
		sent = notified{}
	}
	owe := func(event v1alpha1.Event, at metav1.Time, message string) {
		release := report.OfRelease(newest, newest.Status).WithoutDetails()
		notices = append(notices, report.Notification{
			Event: event, Application: app.Name, Namespace: app.Namespace, Release: release, Message: message,
			ID: fmt.Sprintf("%s/%d/%s", app.UID, at.Unix(), event), Time: at.Time,
		})
	}
	switch c := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ConditionHealthy); {
	case c != nil && c.Reason == history.ReasonDegraded && !sent.Degraded:
		sent.Degraded = true
		owe(v1alpha1.EventDegraded, c.LastTransitionTime, c.Message)
	case c != nil && c.Status == metav1.ConditionTrue && sent.Degraded:
		sent.Degraded = false
		owe(v1alpha1.EventRecovered, c.LastTransitionTime, "")
	}
	c := meta.FindStatusCondition(app.Status.Conditions, v1alpha1.ConditionDrifted)
	if c != nil && c.Status == metav1.ConditionTrue && !c.LastTransitionTime.Time.Equal(sent.DriftedAt) {
		sent.DriftedAt = c.LastTransitionTime.UTC()
		owe(v1alpha1.EventDrifted, c.LastTransitionTime, c.Message)
	}
	encoded, _ := json.Marshal(sent) // a time from the API server always encodes
	return notices, string(encoded)
}

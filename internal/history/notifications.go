package history

import (
	"encoding/json"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

// NotificationsAnnotation holds a Release's NotificationLog as JSON. Only Releases of applications with spec.notify have it.
// It is not part of the status, because earlier versions of Sluice refuse to run a Release whose status has an unknown field.
const NotificationsAnnotation = "sluice.dev/notifications"

// Wants reports whether a webhook subscribes to an event.
func Wants(webhook v1alpha1.Notification, event v1alpha1.Event) bool {
	return slices.Contains(webhook.Events, event) || (len(webhook.Events) == 0 && slices.Contains(spec.ReleaseEvents, event))
}

// Occurrence is one event of one Release. Its Key is the same for every driver, and differs from that of the Release's other events.
type Occurrence struct {
	Event v1alpha1.Event
	Key   string
}

// Occurrences returns the events that a status shows to have happened, in order. It shows only the present wait, not earlier ones.
func Occurrences(status v1alpha1.ReleaseStatus) []Occurrence {
	return slicesx.Map(Events(v1alpha1.ReleaseStatus{}, status), func(event v1alpha1.Event) Occurrence {
		return OccurrenceOf(event, status)
	})
}

// OccurrenceOf identifies an event by the status that has caused it. A release can wait many times, even at the same gate.
func OccurrenceOf(event v1alpha1.Event, status v1alpha1.ReleaseStatus) Occurrence {
	if event != v1alpha1.EventWaiting {
		return Occurrence{Event: event, Key: string(event)}
	}
	place := []string{status.AchievedStep}
	for _, step := range status.Steps {
		if plan.AwaitsApproval(step) || step.Name == status.AchievedStep {
			place = append(place, fmt.Sprint(step.Name, "/", step.Attempts))
		}
	}
	return Occurrence{Event: event, Key: string(event) + "-" + bundle.ShortHash(bundle.Sum(place), 8)}
}

// NotificationLog records which of a Release's notifications have been sent. The rest follows from the status, so a
// notification is owed from the very write that causes it, and a driver that takes over can find it.
//
// For example, a Release is Complete and its log is {"events":["Started","Completed"],"sent":["Started"]}. Completed is owed.
type NotificationLog struct {
	// Events are those that some webhook wanted when the Release was created. A webhook that is added later gets no old events.
	Events []v1alpha1.Event `json:"events"`
	// Sent holds the keys of the Occurrences that were delivered, or whose delivery failed for good.
	Sent []string `json:"sent,omitempty"`
}

// NewNotificationLog returns the log of a new Release. It has no Events if nothing is to be sent.
func NewNotificationLog(app *v1alpha1.Application) NotificationLog {
	return NotificationLog{Events: slicesx.Filter(spec.ReleaseEvents, func(event v1alpha1.Event) bool {
		return slices.ContainsFunc(app.Spec.Notify, func(webhook v1alpha1.Notification) bool { return Wants(webhook, event) })
	})}
}

// NotificationLogOf returns the log of a Release. It is empty if there is none, or if it cannot be read.
func NotificationLogOf(w *Work) (log NotificationLog) {
	if text := w.Annotations[NotificationsAnnotation]; text == "" || json.Unmarshal([]byte(text), &log) != nil {
		return NotificationLog{}
	}
	return log
}

// Encode returns the value of NotificationsAnnotation.
func (log NotificationLog) Encode() string {
	data, _ := json.Marshal(log) // strings always encode
	return string(data)
}

// OwedNotifications returns the events of a Release that have happened, but are not recorded as sent.
func OwedNotifications(w *Work) []Occurrence {
	log := NotificationLogOf(w)
	if len(log.Events) == 0 || w.Status.Phase == "" {
		return nil
	}
	return slicesx.Filter(Occurrences(w.Status), func(o Occurrence) bool {
		return slices.Contains(log.Events, o.Event) && !slices.Contains(log.Sent, o.Key)
	})
}

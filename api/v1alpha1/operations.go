package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Window is a time, again and again, in which no new release starts. A rollback always may.
type Window struct {
	// Cron says when it begins, in five fields, as in "0 16 * * FRI".
	// +kubebuilder:validation:MaxLength=200
	Cron string `json:"cron"`
	// +kubebuilder:validation:XValidation:rule="duration(self) > duration('0s')",message="must be a positive duration, such as 64h"
	Duration metav1.Duration `json:"duration"`
	// TimeZone is a name such as Europe/Berlin. The default is UTC.
	// +kubebuilder:validation:MaxLength=100
	// +optional
	TimeZone string `json:"timeZone,omitempty"`
}

// Notification posts to a webhook as releases go on. Its failure fails none.
//
// +kubebuilder:validation:XValidation:rule="has(self.url) != has(self.secretRef)",message="set exactly one of url and secretRef"
type Notification struct {
	// +optional
	URL string `json:"url,omitempty"`
	// SecretRef names a Secret whose key url is the URL. Its other keys are headers.
	// +optional
	SecretRef *SecretRef `json:"secretRef,omitempty"`
	// Format is CloudEvents unless set.
	// +optional
	Format NotificationFormat `json:"format,omitempty"`
	// Events are those to post. The default is all.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=4
	// +optional
	Events []Event `json:"events,omitempty"`
}

// NotificationFormat is the shape of what is posted.
//
// +kubebuilder:validation:Enum=CloudEvents;Slack
type NotificationFormat string

// The values of NotificationFormat.
const (
	FormatCloudEvents NotificationFormat = "CloudEvents"
	FormatSlack       NotificationFormat = "Slack"
)

// Event is a turn that a release takes.
//
// +kubebuilder:validation:Enum=Started;Waiting;Completed;Failed
type Event string

// The values of Event.
const (
	EventStarted   Event = "Started"
	EventWaiting   Event = "Waiting"
	EventCompleted Event = "Completed"
	EventFailed    Event = "Failed"
)

// RepairStatus is how the last repair that was asked for has ended.
type RepairStatus struct {
	// Request is the value of the annotation.
	Request string `json:"request"`
	Phase   Phase  `json:"phase"`
	// +optional
	Message string `json:"message,omitempty"`
}

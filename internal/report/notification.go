package report

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/stringsx"
)

// Notification is the content of a notification: an event of a Release or Run, such as its start or its failure, or a change in
// an application's health or drift.
type Notification struct {
	Event       v1alpha1.Event `json:"event"`
	Application string         `json:"application"`
	// Pipeline is true if the release is that of a pipeline. Application is then the pipeline's name, and Namespace that of its home.
	Pipeline  bool   `json:"pipeline,omitempty"`
	Namespace string `json:"namespace"`
	// Release is sent without its steps, objects and logs. For Degraded, Recovered and Drifted, it is the newest release.
	Release Release `json:"release"`
	// Message says which objects are at fault. Only Degraded and Drifted have one.
	Message string `json:"message,omitempty"`
	// ID identifies the event. It is the same each time the event is sent, by any driver, so receivers can drop duplicates.
	ID   string    `json:"-"`
	Time time.Time `json:"-"`
}

// WithoutDetails returns the release as a Notification has it.
func (r Release) WithoutDetails() Release {
	r.Steps, r.Objects, r.Restored, r.Removed = []Step{}, []Object{}, nil, nil
	return r
}

// Subject names what the event is about: a release, such as "release 7", or the application.
func (n Notification) Subject() string {
	if _, ok := applicationEvents[n.Event]; ok {
		return n.Application
	}
	return n.Release.Title()
}

// applicationEvents describes the events that are about an application rather than one of its releases.
var applicationEvents = map[v1alpha1.Event]string{
	v1alpha1.EventDegraded:  "is degraded: ",
	v1alpha1.EventRecovered: "is healthy again",
	v1alpha1.EventDrifted:   "has drifted: ",
}

// Text describes the event in one line, such as "release 7 of shop in prod is complete".
func (n Notification) Text() string {
	if what, ok := applicationEvents[n.Event]; ok {
		return fmt.Sprintf("%s in %s %s%s", n.Application, n.Namespace, what, n.Message)
	}
	what := n.releaseEvent()
	if n.Event != v1alpha1.EventStarted && n.Release.Message != "" {
		what += ": " + n.Release.Message
	}
	text := fmt.Sprintf("%s of %s in %s %s", n.Release.Title(), n.Application, n.Namespace, what)
	if n.Pipeline {
		text = fmt.Sprintf("%s of pipeline %s %s", n.Release.Title(), n.Application, what)
	}
	return strings.Join(append([]string{text}, n.details()...), "; ")
}

// releaseEvent continues a sentence about a Release or Run, such as "is complete".
func (n Notification) releaseEvent() string {
	switch n.Event {
	case v1alpha1.EventStarted:
		return "has started (" + string(n.Release.Reason) + ")"
	case v1alpha1.EventWaiting:
		return "is waiting"
	case v1alpha1.EventCompleted:
		return "is complete"
	case v1alpha1.EventFailed:
		if n.Release.Phase == v1alpha1.PhaseRolledBack {
			return "has failed, and was rolled back"
		}
		return "has failed"
	}
	return ""
}

// details says what the release runs, and which exceptions users have asked for.
func (n Notification) details() []string {
	const maxImages = 3
	r := n.Release
	var details []string
	if r.Revision != "" {
		details = append(details, "revision "+r.ShortRevision())
	}
	if r.Description != "" {
		details = append(details, r.Description)
	}
	// Only the changed workloads, because an application may have dozens of images.
	changed := Contents{Images: slicesx.Filter(r.Images, func(container v1alpha1.ContainerImage) bool {
		return slices.ContainsFunc(r.Changes, func(change v1alpha1.ObjectChange) bool {
			return bundle.Ref{Kind: change.Kind, Name: change.Name}.String() == container.Workload
		})
	})}
	if images := changed.ImageNames(); len(images) > 0 {
		details = append(details, "with "+stringsx.JoinFirst(images, maxImages, ", "))
	}
	return append(details, r.Exceptions()...)
}

// Encode encodes the notification as a Slack message or a CloudEvent, and returns the content type and the body.
func (n Notification) Encode(format v1alpha1.NotificationFormat) (string, []byte) {
	if format == v1alpha1.FormatSlack {
		// Escape the text and turn off Markdown, or a status message could mention a channel or be shown as a link.
		body, _ := json.Marshal(struct {
			Text     string `json:"text"`
			Markdown bool   `json:"mrkdwn"`
		}{Text: strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(n.Text())})
		return "application/json", body
	}
	resource, kind := "applications", "release"
	if n.Pipeline {
		resource, kind = "pipelines", "pipelinerelease"
	}
	if applicationEvents[n.Event] != "" {
		kind = "application"
	}
	body, _ := json.Marshal(struct {
		Version     string       `json:"specversion"`
		ID          string       `json:"id"`
		Source      string       `json:"source"`
		Type        string       `json:"type"`
		Subject     string       `json:"subject"`
		Time        time.Time    `json:"time"`
		ContentType string       `json:"datacontenttype"`
		Data        Notification `json:"data"`
	}{
		Version: "1.0", ID: n.ID, Time: n.Time.UTC(), ContentType: "application/json", Data: n,
		Source:  fmt.Sprintf("/apis/%s/namespaces/%s/%s/%s", v1alpha1.GroupVersion, n.Namespace, resource, n.Application),
		Type:    "dev.sluice." + kind + "." + strings.ToLower(string(n.Event)),
		Subject: fmt.Sprintf("%s-%d", n.Application, n.Release.Number),
	})
	return "application/cloudevents+json", body
}

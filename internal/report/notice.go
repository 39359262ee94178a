package report

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// Notice is a turn that a Release or Run has taken.
type Notice struct {
	Event       v1alpha1.Event `json:"event"`
	Application string         `json:"application"`
	Namespace   string         `json:"namespace"`
	// Release has no steps, objects or logs.
	Release Release `json:"release"`
	// ID is the same for one turn, whoever sends it and however often.
	ID   string    `json:"-"`
	Time time.Time `json:"-"`
}

// Text says it in one line.
func (n Notice) Text() string {
	what := map[v1alpha1.Event]string{
		v1alpha1.EventStarted: "has started (" + string(n.Release.Reason) + ")", v1alpha1.EventWaiting: "is waiting",
		v1alpha1.EventCompleted: "is complete", v1alpha1.EventFailed: "has failed",
	}[n.Event]
	if n.Event == v1alpha1.EventFailed && n.Release.Phase == v1alpha1.PhaseRolledBack {
		what += ", and was rolled back"
	}
	if n.Event != v1alpha1.EventStarted && n.Release.Message != "" {
		what += ": " + n.Release.Message
	}
	return fmt.Sprintf("%s of %s in %s %s", n.Release.Title(), n.Application, n.Namespace, what)
}

// In returns the content type and the body of the notice in a format.
func (n Notice) In(format v1alpha1.NotificationFormat) (string, []byte) {
	if format == v1alpha1.FormatSlack {
		// A message could otherwise ping a channel, or pass for a link.
		body, _ := json.Marshal(struct {
			Text     string `json:"text"`
			Markdown bool   `json:"mrkdwn"`
		}{Text: strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(n.Text())})
		return "application/json", body
	}
	body, _ := json.Marshal(struct {
		Version     string    `json:"specversion"`
		ID          string    `json:"id"`
		Source      string    `json:"source"`
		Type        string    `json:"type"`
		Subject     string    `json:"subject"`
		Time        time.Time `json:"time"`
		ContentType string    `json:"datacontenttype"`
		Data        Notice    `json:"data"`
	}{
		Version: "1.0", ID: n.ID, Time: n.Time.UTC(), ContentType: "application/json", Data: n,
		Source:  fmt.Sprintf("/apis/%s/namespaces/%s/applications/%s", v1alpha1.GroupVersion, n.Namespace, n.Application),
		Type:    "dev.sluice.release." + strings.ToLower(string(n.Event)),
		Subject: fmt.Sprintf("%s-%d", n.Application, n.Release.Number),
	})
	return "application/cloudevents+json", body
}

package spec

import (
	"fmt"
	"net/url"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
)

// ReleaseEvents are the events that a webhook gets if it lists none.
var ReleaseEvents = []v1alpha1.Event{v1alpha1.EventStarted, v1alpha1.EventWaiting, v1alpha1.EventCompleted, v1alpha1.EventFailed}

// healthEvents are the events that only the controller sends, and only to the webhooks that list them.
var healthEvents = []v1alpha1.Event{v1alpha1.EventDegraded, v1alpha1.EventRecovered, v1alpha1.EventDrifted}

// ListsHealthEvent reports whether a webhook asks for Degraded, Recovered or Drifted.
func ListsHealthEvent(webhook v1alpha1.Notification) bool {
	return slices.ContainsFunc(webhook.Events, func(event v1alpha1.Event) bool { return slices.Contains(healthEvents, event) })
}

func (v *Validator) checkNotification(field string, n v1alpha1.Notification) {
	events := slices.Concat(ReleaseEvents, healthEvents)
	address, err := url.Parse(n.URL)
	switch {
	case (n.URL == "") == (n.SecretRef == nil):
		v.Reject(field, "must have exactly one of url and secretRef", "If the URL is secret, put it in the key url of a Secret.")
	case n.URL != "" && (err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https")):
		v.Reject(field+".url", "is not a URL", "Begin it with https:// or http://.")
	case n.URL != "" && address.User != nil:
		v.Reject(field+".url", CredentialsInURL, "Put the URL in the key url of a Secret, and name that Secret in secretRef.")
	case !unsetOrOneOf(n.Format, v1alpha1.FormatCloudEvents, v1alpha1.FormatSlack):
		v.Reject(field+".format", fmt.Sprintf("%q is not a format", n.Format), "Use CloudEvents or Slack.")
	case slices.ContainsFunc(n.Events, func(e v1alpha1.Event) bool { return !slices.Contains(events, e) }):
		v.Reject(field+".events", fmt.Sprintf("%v includes an unknown event", n.Events), fmt.Sprintf("Choose from %v.", events))
	case ListsHealthEvent(n) && v.spec.ServiceAccountName == "":
		v.Reject(field+".events", "only the controller sends Degraded, Recovered and Drifted", needsControllerFix)
	}
}

// CredentialsInURL is the cause of the problem with a URL that has a user name or password.
const CredentialsInURL = "contains credentials, which anyone who can read the Application could see"

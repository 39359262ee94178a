package history

import (
	"fmt"
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/spec"
)

func TestOwedNotifications(t *testing.T) {
	atGate := func(pass int32) v1alpha1.ReleaseStatus {
		gate := v1alpha1.StepStatus{Name: "qa", Action: "Gate", State: v1alpha1.StepRunning, Attempts: pass}
		return v1alpha1.ReleaseStatus{Phase: v1alpha1.PhaseWaiting, Steps: []v1alpha1.StepStatus{gate}}
	}
	all := func(sent ...string) string { return NotificationLog{Events: spec.ReleaseEvents, Sent: sent}.Encode() }
	firstWait := OccurrenceOf(v1alpha1.EventWaiting, atGate(1)).Key
	complete := v1alpha1.ReleaseStatus{Phase: v1alpha1.PhaseComplete}
	for name, test := range map[string]struct {
		log    string
		status v1alpha1.ReleaseStatus
		want   string
	}{
		"no log":              {"", complete, "[]"},
		"a damaged log":       {"{", complete, "[]"},
		"not started":         {all(), v1alpha1.ReleaseStatus{}, "[]"},
		"nothing sent":        {all(), complete, "[Started Completed]"},
		"an unwanted event":   {`{"events":["Failed"]}`, complete, "[]"},
		"rolled back":         {all("Started"), v1alpha1.ReleaseStatus{Phase: v1alpha1.PhaseRolledBack}, "[Failed]"},
		"the same wait":       {all("Started", firstWait), atGate(1), "[]"},
		"the same gate again": {all("Started", firstWait), atGate(2), "[Waiting]"},
	} {
		release := &v1alpha1.Release{Status: test.status}
		release.Annotations = map[string]string{NotificationsAnnotation: test.log}
		var events []v1alpha1.Event
		for _, owed := range OwedNotifications(OfRelease(release)) {
			events = append(events, owed.Event)
		}
		if got := fmt.Sprint(events); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

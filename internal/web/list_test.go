package web

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/status"
)

var (
	start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	ana   = authenticationv1.UserInfo{Username: "ana"}
)

// waitingAtGate returns the records of an application whose release 2 has been at the gate qa since start.
func waitingAtGate() history.Records {
	return history.Records{
		Application: &v1alpha1.Application{ObjectMeta: metav1.ObjectMeta{Name: "shop", Namespace: "prod"}},
		Releases: history.Releases{
			{Spec: v1alpha1.ReleaseSpec{Number: 1, Revision: "v1.4"}, Status: v1alpha1.ReleaseStatus{Phase: v1alpha1.PhaseComplete}},
			{
				ObjectMeta: metav1.ObjectMeta{UID: "two", CreationTimestamp: metav1.NewTime(start)},
				Spec:       v1alpha1.ReleaseSpec{Number: 2, Gates: []v1alpha1.Gate{{Name: "qa", Count: 1}}},
				Status: v1alpha1.ReleaseStatus{Phase: v1alpha1.PhaseWaiting, Message: "qa: 0 of 1 approvals", Steps: []v1alpha1.StepStatus{
					{Name: "qa", Action: "Gate", State: v1alpha1.StepRunning, Attempts: 1, StartedAt: new(metav1.NewMicroTime(start))},
				}},
			},
		},
	}
}

func approvalBy(user string, data map[string]string) *v1alpha1.Signal {
	return &v1alpha1.Signal{
		ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(start)},
		Spec:       v1alpha1.SignalSpec{UID: "two", Gate: "qa", Pass: 1, By: user, Status: v1alpha1.SignalSuccess, Data: data},
	}
}

// rowCase is the input of rowOf. It starts as waitingAtGate, an hour later, with no driver and a user who may do anything.
type rowCase struct {
	rowContext
	release *v1alpha1.Release
	health  report.HealthState
}

func (c *rowCase) setPhase(phase v1alpha1.Phase, message string) {
	c.release.Status = v1alpha1.ReleaseStatus{Phase: phase, Message: message}
}

func rowAfter(edit func(*rowCase)) row {
	r := waitingAtGate()
	c := rowCase{release: r.Releases.Newest(), health: report.Healthy, rowContext: rowContext{
		user: ana, now: start.Add(time.Hour),
		may: func(string, string) bool { return true }, isDriven: func() (bool, error) { return false, nil },
	}}
	edit(&c)
	r.Application.Status = history.ApplicationStatus(r, nil, c.now)
	summary := report.Summarize(r.Application)
	summary.Health.State, summary.Contents = c.health, report.ContentsOf(r.Releases.Current())
	return rowOf(status.Listed{Records: r, Summary: summary}, c.rowContext)
}

func pause(c *rowCase) {
	c.setPhase(v1alpha1.PhaseWaiting, "paused after half")
	c.release.Spec.TargetStep, c.release.Status.AchievedStep = "half", "half"
}

func forbid(c *rowCase) { c.may = func(string, string) bool { return false } }

func expire(c *rowCase) { c.release.Spec.Gates[0].Timeout = &metav1.Duration{Duration: time.Minute} }

var rowCases = []struct {
	name                string
	edit                func(*rowCase)
	state, notes, tiles string
}{
	{"at a gate", func(*rowCase) {}, "Waiting", "qa: 0 of 1 approvals", "waiting for you, in progress"},
	{"at a gate, for a viewer", forbid, "Waiting", "qa: 0 of 1 approvals", "in progress"},
	{
		"at a gate of others", func(c *rowCase) { c.release.Spec.Gates[0].Approvers = []string{"bo"} },
		"Waiting", "qa: 0 of 1 approvals", "in progress",
	},
	{"past the gate's timeout", expire, "Timed out", "gate qa of release 2 has timed out after 1m0s", "failed, in progress"},
	{
		"approved in time", func(c *rowCase) { expire(c); c.signals = append(c.signals, approvalBy("bo", nil)) },
		"Not advancing", "qa: 0 of 1 approvals; no sluice process is running it", "in progress",
	},
	{
		"approved by the user, as one of two",
		func(c *rowCase) {
			c.release.Spec.Gates[0].Count, c.signals = 2, append(c.signals, approvalBy("ana", nil))
		},
		"Waiting", "qa: 0 of 1 approvals; your decision is recorded", "in progress",
	},
	{
		"aborted", func(c *rowCase) { c.release.Spec.Abort, c.release.Generation = true, 1 },
		"Not advancing", "qa: 0 of 1 approvals; no sluice process is running it", "in progress",
	},
	{"paused", pause, "Waiting", "paused after half", "waiting for you, in progress"},
	{"paused, for a viewer", func(c *rowCase) { pause(c); forbid(c) }, "Waiting", "paused after half", "in progress"},
	{
		"its driver was killed", func(c *rowCase) { c.setPhase(v1alpha1.PhaseProgressing, "") },
		"Not advancing", "no sluice process is running it", "in progress",
	},
	{
		"driven",
		func(c *rowCase) {
			c.setPhase(v1alpha1.PhaseProgressing, "")
			c.isDriven = func() (bool, error) { return true, nil }
		},
		"Progressing", "", "in progress",
	},
	{
		"the Leases cannot be read",
		func(c *rowCase) {
			c.setPhase(v1alpha1.PhaseProgressing, "")
			c.isDriven = func() (bool, error) { return false, errors.New("forbidden") }
		},
		"Progressing", "whether it is advancing is not known, because the Leases cannot be read", "in progress",
	},
	{"complete", func(c *rowCase) { c.setPhase(v1alpha1.PhaseComplete, "") }, "Complete", "", "complete"},
	{
		"complete, with a note", func(c *rowCase) { c.setPhase(v1alpha1.PhaseComplete, "complete; a note") },
		"Complete", "a note", "complete",
	},
	{
		"complete, and broken since", func(c *rowCase) { c.setPhase(v1alpha1.PhaseComplete, ""); c.health = report.Degraded },
		"Not ready", "", "degraded",
	},
	{
		"rolled back", func(c *rowCase) { c.setPhase(v1alpha1.PhaseRolledBack, "deployment/web: crash loop") },
		"RolledBack", "deployment/web: crash loop", "failed",
	},
}

func TestRowShowsTheTrueState(t *testing.T) {
	for _, test := range rowCases {
		r := rowAfter(test.edit)
		counted := slicesx.Filter(tiles, func(t tile) bool { return t.includes(r) })
		got := []string{r.State, strings.Join(r.Notes, "; "), strings.Join(slicesx.Map(counted, func(t tile) string { return t.Label }), ", ")}
		if want := []string{test.state, test.notes, test.tiles}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", test.name, got, want)
		}
		if !r.ReleasedAt.Equal(start) {
			t.Errorf("%s: the age counts from %s, and not from the release", test.name, r.ReleasedAt)
		}
	}
}

func TestSearchAndTilesAgree(t *testing.T) {
	var rows []row
	for _, test := range rowCases {
		rows = append(rows, rowAfter(test.edit))
	}
	rows[0].Drift = []report.Drift{{Missing: true}}
	for i, tile := range listOf(rows, search{}, 1).Tiles {
		clicked, searched := listOf(rows, search{Tile: tile.Label}, 1), listOf(rows, search{Text: tile.Label}, 1)
		if tile.Count == 0 || clicked.Found != tile.Count || searched.Found != tile.Count || !clicked.Tiles[i].Selected {
			t.Errorf("%s counts %d, but a click finds %d and a search %d", tile.Label, tile.Count, clicked.Found, searched.Found)
		}
	}
	for text, want := range map[string]int{"Rolled back": 1, "CRASH": 1, "not advancing killed": 0, "timed out": 1, "v1.4 paused": 2} {
		if got := listOf(rows, search{Text: text}, 1).Found; got != want {
			t.Errorf("%q finds %d, want %d", text, got, want)
		}
	}
}

func TestSearchFindsTheImageOfAReleaseInProgress(t *testing.T) {
	r := rowAfter(func(c *rowCase) {
		c.release.Spec.Summary = &v1alpha1.ReleaseSummary{Images: []v1alpha1.ContainerImage{{Workload: "api", Image: "shop/api:2"}}}
	})
	if !r.matches([]string{"api:2"}) {
		t.Errorf("the text of the row is %q", r.text())
	}
}

package web

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
)

func TestPairToCompareIsAlwaysInTheHistory(t *testing.T) {
	for _, test := range []struct{ from, to, want string }{
		{"", "", "8 9 false"},
		{"9", "5", "9 5 false"},
		{"", "8", "5 8 false"},
		{"abc", "", "8 9 true"},
		{"2", "8", "5 8 true"},
		{"5", "0", "5 9 true"},
	} {
		from, to, substituted := pairToCompare([]int32{9, 8, 5}, test.from, test.to)
		if got := fmt.Sprint(from, to, substituted != ""); got != test.want {
			t.Errorf("from=%s&to=%s gives %s, want %s", test.from, test.to, got, test.want)
		}
	}
}

func TestApprovalAsksForTheDataThatIsStillMissing(t *testing.T) {
	w := history.OfRelease(waitingAtGate().Releases.Newest())
	w.Gates[0].Count, w.Gates[0].Data = 2, []string{"ticket", "window"}
	w.Gates[0].ConditionalData = []v1alpha1.ConditionalData{{Key: "zone", When: "x"}}
	for want, signals := range map[string][]*v1alpha1.Signal{
		"ticket:false window:false zone:false ": nil,
		"window:true zone:false ":               {approvalBy("bo", map[string]string{"ticket": "OPS-12"})},
	} {
		var got strings.Builder
		for _, field := range openGatesOf(w, signals, start)[0].modelFor(ana, "").Fields {
			fmt.Fprintf(&got, "%s:%t ", field.Key, field.Required)
		}
		if got.String() != want {
			t.Errorf("the fields are %q, want %q", &got, want)
		}
	}
}

func TestPinDialogStartsWithThePinOrTheRollbackTarget(t *testing.T) {
	// Release 4 was rolled back from.
	c := dialogChoices{rollbackChoices: rollbackChoices{EarlierReleases: []int32{4, 2, 1}, RollbackTarget: 2}}
	if c.offerPins(); c.DefaultPin.Release != 2 {
		t.Errorf("without pins, it starts with %v", c.DefaultPin)
	}
	c.Pins = []v1alpha1.Pin{{Release: 1, Weight: 30}}
	if c.offerPins(); describePin(c.DefaultPin) != "release 1 gets 30%" || fmt.Sprint(c.Pinnable) != "[4 2 1]" {
		t.Errorf("with a pin, it offers %v and starts with %v", c.Pinnable, c.DefaultPin)
	}
}

func TestChangedImagesComeFirst(t *testing.T) {
	running := func(db, api, worker string) report.Contents {
		return report.Contents{Images: []v1alpha1.ContainerImage{
			{Workload: "db", Image: db}, {Workload: "api", Image: api}, {Workload: "worker", Image: worker},
		}}
	}
	got := compareImages(running("pg:1", "app:1", "app:1"), running("pg:1", "app:2", "app:2")).First(1)
	if want := "{[{app:2 [api worker] app:1}] 1}"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestOutputSaysWhenItMayHaveBeenCut(t *testing.T) {
	for log, want := range map[string]bool{"done": false, strings.Repeat("line\n", 19) + "last": true, strings.Repeat("x", 4000): true} {
		if got := storedOutput(log).Notice != ""; got != want {
			t.Errorf("output of %d bytes has a notice: %t, want %t", len(log), got, want)
		}
	}
}

func TestReleasePageShowsAFrozenHotfixAndATimedOutGate(t *testing.T) {
	release := waitingAtGate().Releases.Newest()
	release.Spec.Gates[0].Timeout = &metav1.Duration{Duration: time.Minute}
	m := releaseModel{Work: newWorkModel(report.OfRelease(release, release.Status))}
	m.Work.Gates = []gateModel{openGatesOf(history.OfRelease(release), nil, start.Add(time.Hour))[0].modelFor(ana, "")}
	m.Cancelled = &v1alpha1.Justification{By: "cy", Reason: "not needed"}
	m.Pending = &report.Pending{PendingRelease: v1alpha1.PendingRelease{
		Revision: "v1.6", RequestedBy: "bo", SkipSteps: &v1alpha1.Justification{Reason: "INC-42"},
	}}
	html, err := renderTemplate("release", m)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"A hotfix is waiting for the freeze window", "v1.6", "requested by bo", "INC-42", "<b>cy</b> cancelled", "not needed",
		"Release 2 has timed out at gate qa", `data-dialog="approve" disabled title="It is too late to decide."`,
	} {
		if !strings.Contains(string(html), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestAnInterruptedStepIsNotShownAsSkipped(t *testing.T) {
	skipped := func(name string, from, to time.Duration) report.Step {
		return report.Step{
			Name: name, Action: string(program.Gate), State: v1alpha1.StepSkipped, Attempts: 1,
			StartedAt: start.Add(from), FinishedAt: start.Add(to),
		}
	}
	steps := []report.Step{
		skipped("by-hotfix", 0, time.Minute), skipped("running", time.Minute, time.Hour),
		{Name: "not-reached", Action: string(program.Gate), State: v1alpha1.StepSkipped, FinishedAt: start.Add(time.Hour)},
	}
	for want, work := range map[string]report.Release{
		"Skipped Aborted Skipped": {Phase: v1alpha1.PhaseRolledBack, Steps: steps, Aborted: &v1alpha1.Justification{}},
		"Skipped Stopped Skipped": {Phase: v1alpha1.PhaseFailed, Steps: steps},
		"Skipped Skipped Skipped": {Phase: v1alpha1.PhaseComplete, Steps: steps},
	} {
		var got []string
		for _, step := range newWorkModel(work).UserSteps {
			got = append(got, step.DisplayState)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %v, want %s", work.Phase, got, want)
		}
	}
}

func TestStepDetails(t *testing.T) {
	for _, test := range []struct {
		kind  string
		state v1alpha1.StepState
		total int32
		took  time.Duration
		want  string
	}{
		{"gate", v1alpha1.StepPending, 0, 0, "gate"},
		{"targets", v1alpha1.StepPending, 0, 0, ""},
		{"targets", v1alpha1.StepRunning, 2, 0, "0 of 2 targets"},
		{"targets", v1alpha1.StepSkipped, 2, 0, ""},
		{"targets", v1alpha1.StepSkipped, 2, time.Minute, "0 of 2 targets"},
	} {
		reported := report.Step{State: test.state, Total: test.total, StartedAt: start, FinishedAt: start.Add(test.took)}
		step := stepModel{Step: reported, Kind: test.kind}
		if got := step.Details(); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

package view

import (
	"strings"
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/report"
)

func TestStatusAsksForResumeOnlyIfApprovingIsNotEnough(t *testing.T) {
	t.Parallel()
	running := func(name, action string) report.Step {
		return report.Step{Name: name, Action: action, State: v1alpha1.StepRunning}
	}
	gate := running("qa", "Gate")
	for name, test := range map[string]struct {
		phase      v1alpha1.Phase
		steps      []report.Step
		controlled bool
		// uncounted means that there is an approval which no driver has counted.
		uncounted  bool
		wantResume bool
	}{
		"a gate":                    {phase: v1alpha1.PhaseWaiting, steps: []report.Step{gate}},
		"a gate after a canary":     {phase: v1alpha1.PhaseWaiting, steps: []report.Step{running("canary/guard", "Guard"), gate}},
		"a check in the background": {phase: v1alpha1.PhaseWaiting, steps: []report.Step{running("errors", "Check"), gate}, wantResume: true},
		"the controller waits":      {phase: v1alpha1.PhaseWaiting, steps: []report.Step{gate}, controlled: true},
		"the controller has stopped": {
			phase: v1alpha1.PhaseWaiting, steps: []report.Step{gate}, controlled: true, uncounted: true, wantResume: true,
		},
		"interrupted before the gate": {phase: v1alpha1.PhaseProgressing, steps: []report.Step{running("apply", "Converge")}, wantResume: true},
	} {
		app := report.Application{Application: "shop", Release: &report.Release{Number: 2, Phase: test.phase, Steps: test.steps}}
		app.Release.Uncounted = test.uncounted
		if test.controlled {
			app.ServiceAccount = "deployer"
		}
		var out strings.Builder
		For(&out).Status(app, func(verb string, _ ...string) string { return "sluice " + verb }, false)
		if strings.Contains(out.String(), "sluice resume") != test.wantResume {
			t.Errorf("%s: want a hint to resume: %t, got:\n%s", name, test.wantResume, &out)
		}
	}
}

func TestStatusListsOnlyDriftUnderItsHeading(t *testing.T) {
	t.Parallel()
	app := report.Application{Application: "shop", Current: 1, Release: &report.Release{Number: 1, Phase: v1alpha1.PhaseComplete}}
	app.Revision = "4f2a9c1"
	app.Drift = []report.Drift{{Ref: bundle.Ref{Kind: "Service", Name: "web"}, Missing: true}}
	var out strings.Builder
	For(&out).Status(app, func(verb string, _ ...string) string { return "sluice " + verb }, false)
	before, after, _ := strings.Cut(out.String(), "Drift:")
	if !strings.Contains(before, "4f2a9c1") || !strings.Contains(after, "service/web") {
		t.Errorf("want the revision above the heading, and the Service below it, got:\n%s", &out)
	}
}

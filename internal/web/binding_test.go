package web

import (
	"strings"
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/report"
)

func TestActionIsRefusedOnlyIfWhatItReliesOnHasChanged(t *testing.T) {
	const requests = " rollback restart redeploy pin"
	for _, test := range []struct {
		name             string
		edit             func(*situation, *v1alpha1.Release)
		refused, message string
	}{
		{"nothing", func(*situation, *v1alpha1.Release) {}, "", ""},
		{
			"one of several approvals",
			func(_ *situation, r *v1alpha1.Release) {
				r.Status.Steps[0].Signals = []v1alpha1.SignalRecord{{By: "bo"}}
			}, "", "",
		},
		{
			"a promotion", func(_ *situation, r *v1alpha1.Release) { r.Spec.TargetStep = "most" },
			"approve reject promote abort rollback restart redeploy pin", "release 2 is set to pause after most",
		},
		{
			"a hotfix", func(_ *situation, r *v1alpha1.Release) { r.Spec.SkipSteps = &v1alpha1.SkipSteps{} },
			"approve reject promote abort" + requests, "as a hotfix",
		},
		{"a step has passed", func(_ *situation, r *v1alpha1.Release) { r.Status.AchievedStep = "half" }, "promote", "is half"},
		{"the gate is reached again", func(_ *situation, r *v1alpha1.Release) { r.Status.Steps[0].Attempts++ }, "approve reject", "visit 2"},
		{
			"an abort", func(_ *situation, r *v1alpha1.Release) { r.Spec.Abort = true },
			"approve reject promote abort" + requests + " repair", "was aborted",
		},
		{
			"the release has completed", func(_ *situation, r *v1alpha1.Release) { r.Status.Phase = v1alpha1.PhaseComplete },
			"approve reject promote abort rollback restart redeploy run pin repair", "release 2",
		},
		{"an edit", func(s *situation, _ *v1alpha1.Release) { s.Application.Generation++ }, requests, "has been edited"},
		{
			"a pin", func(s *situation, _ *v1alpha1.Release) {
				s.Application.Spec.Traffic.Pins = []v1alpha1.Pin{{Release: 1, Weight: 5}}
			},
			requests + " repair", "release 1 gets 5%",
		},
		{
			"a Run", func(s *situation, _ *v1alpha1.Release) { s.Runs = history.Runs{{Spec: v1alpha1.RunSpec{Number: 1}}} },
			"run", "the newest run is run 1",
		},
		{"drift", func(s *situation, _ *v1alpha1.Release) { s.drift = []report.Drift{{Missing: true}} }, "repair", "the drift"},
	} {
		now := situation{Records: waitingAtGate()}
		shown := now.actionStates()
		test.edit(&now, now.Releases.Newest())
		var refused []string
		for _, entry := range shown {
			if err := (Binding{Release: 2, State: entry.State}).check(now, entry.Action, 0); err != nil {
				refused = append(refused, entry.Action)
				if !strings.Contains(err.Error(), test.message) {
					t.Errorf("%s: %s is refused with %q, want %q", test.name, entry.Action, err, test.message)
				}
			}
			if err := (Binding{Release: 2}).check(now, entry.Action, 0); err != nil {
				t.Errorf("%s: %s with no state is refused: %v", test.name, entry.Action, err)
			}
		}
		if got := strings.Join(refused, " "); got != strings.TrimSpace(test.refused) {
			t.Errorf("%s: %q are refused, want %q", test.name, got, test.refused)
		}
	}
}

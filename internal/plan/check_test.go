package plan_test

import (
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
)

// argo-rollouts#4479. Each sample comes an hour after the last, as when no driver runs in between.
func TestOnlyGoodSamplesPassACheck(t *testing.T) {
	p := program.Program{Forward: []program.Task{{ID: "errors", Op: program.Check, Call: &program.Call{Query: &program.Query{}}, Sampling: &program.Sampling{Every: time.Second, Good: 3, Tolerated: 2}}}}
	for samples, want := range map[string]v1alpha1.Phase{
		"":      v1alpha1.PhaseProgressing,
		"++":    v1alpha1.PhaseProgressing,
		"--+":   v1alpha1.PhaseProgressing,
		"+++":   v1alpha1.PhaseComplete,
		"+-+-+": v1alpha1.PhaseComplete,
		"++---": v1alpha1.PhaseFailed,
	} {
		now := epoch
		status := plan.Next(p, v1alpha1.ReleaseStatus{}, plan.Observed{}, now).Status
		for _, sample := range samples {
			now = now.Add(time.Hour)
			asking := plan.Next(p, status, plan.Observed{}, now)
			if len(asking.Actions) != 1 {
				t.Fatalf("%s: the actions are %v, want a call", samples, asking.Actions)
			}
			answer := plan.CallState{Done: true}
			if sample == '-' {
				answer.Failure = "no data"
			}
			status = plan.Next(p, asking.Status, plan.Observed{Calls: map[string]plan.CallState{"errors": answer}}, now).Status
		}
		if got := plan.Next(p, status, plan.Observed{}, now.Add(time.Hour)).Status; got.Phase != want || len(got.Steps[0].Samples) != len(samples) {
			t.Errorf("%q: %s with %d samples, want %s", samples, got.Phase, len(got.Steps[0].Samples), want)
		}
	}
}

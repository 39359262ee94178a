package web

import (
	"fmt"
	"strings"
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
)

func TestAnAnalysisShowsItsVerdictAndNotTheStateOfItsStep(t *testing.T) {
	for _, test := range []struct {
		state   v1alpha1.StepState
		verdict v1alpha1.Verdict
		want    badge
	}{
		{v1alpha1.StepRunning, "", badge{"Comparing", "busy"}},
		{v1alpha1.StepSucceeded, v1alpha1.VerdictPass, badge{"Passed", "good"}},
		{v1alpha1.StepIgnored, v1alpha1.VerdictFail, badge{"Failed", "bad"}},
		{v1alpha1.StepRunning, v1alpha1.VerdictInconclusive, badge{"Inconclusive", "wait"}},
		{v1alpha1.StepSucceeded, v1alpha1.VerdictInconclusive, badge{"Inconclusive", "warn"}},
		{v1alpha1.StepSkipped, "", badge{"Stopped without a verdict", "idle"}},
	} {
		if got := resultOf(report.Step{State: test.state, Analysis: &v1alpha1.AnalysisStatus{Verdict: test.verdict}}); got != test.want {
			t.Errorf("%s with the verdict %q: got %v, want %v", test.state, test.verdict, got, test.want)
		}
	}
}

func TestAStageDrawsItsPods(t *testing.T) {
	for _, test := range []struct{ updated, total, wantUpdated, wantMarks int }{
		{0, 3, 0, 3}, {1, 3, 1, 3}, {3, 2, 3, 3}, {0, 500, 0, 40}, {1, 500, 1, 40}, {250, 500, 20, 40}, {499, 500, 39, 40}, {500, 500, 40, 40},
	} {
		marks := stageModel{StagedWorkload: v1alpha1.StagedWorkload{Updated: int32(test.updated), Total: int32(test.total)}}.Marks()
		if strings.Count(fmt.Sprint(marks), "true") != test.wantUpdated || len(marks) != test.wantMarks {
			t.Errorf("%+v: got %v", test, marks)
		}
	}
}

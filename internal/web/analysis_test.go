package web

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/program"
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

func TestAnAnalysisSaysItsMessageOnce(t *testing.T) {
	const message = "42 requests were compared"
	for _, test := range []struct {
		phase   v1alpha1.Phase
		state   v1alpha1.StepState
		verdict v1alpha1.Verdict
		says    string
	}{
		{v1alpha1.PhaseProgressing, v1alpha1.StepRunning, "", "Comparing"},
		{v1alpha1.PhaseWaiting, v1alpha1.StepRunning, v1alpha1.VerdictInconclusive, "is waiting at analysis judge"},
		{v1alpha1.PhaseRolledBack, v1alpha1.StepFailed, v1alpha1.VerdictFail, "was rolled back"},
		{v1alpha1.PhaseComplete, v1alpha1.StepSucceeded, v1alpha1.VerdictPass, "Passed"},
	} {
		status := v1alpha1.ReleaseStatus{Phase: test.phase, Steps: []v1alpha1.StepStatus{{
			Name: "judge", Action: string(program.Analysis), State: test.state, Message: message,
			Analysis: &v1alpha1.AnalysisStatus{Verdict: test.verdict},
		}}}
		if test.phase != v1alpha1.PhaseComplete {
			status.Message = "analysis judge: " + message
		}
		work := newWorkModel(report.OfStatus(status))
		work.Steps[0].Outlook = nil
		for _, gate := range openGatesOf(&history.Work{Gates: []v1alpha1.Gate{{Name: "judge", Count: 1}}, Status: status}, nil, start) {
			work.Gates = append(work.Gates, gate.modelFor(authenticationv1.UserInfo{}, ""))
			work.Gates[0].Message = message
		}
		var page string
		for _, name := range []string{"notices", "work", "analyses"} {
			html, err := renderTemplate(name, work)
			if err != nil {
				t.Fatal(err)
			}
			page += regexp.MustCompile(`<[^>]*>`).ReplaceAllString(string(html), "")
		}
		if strings.Count(page, message) != 1 || !strings.Contains(page, test.says) || strings.Contains(page, "gate") {
			t.Errorf("%+v: the page says %s", test, page)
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

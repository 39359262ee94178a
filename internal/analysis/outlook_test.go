package analysis

import (
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// observe returns the status of an analysis after some scrapes, whatever its verdict would be.
func observe(s Settings, candidate, current server, scrapes int) (status v1alpha1.AnalysisStatus) {
	tracker := NewTracker(time.Time{})
	for i := range scrapes {
		scrape := Scrape{Workload: "deployment/web", Candidate: []Pod{candidate.at("new", i)}, Current: []Pod{current.at("old", i)}}
		status = s.Add(status, tracker.Next([]Scrape{scrape}, time.Time{}.Add(time.Duration(i)*s.Every)))
	}
	return status
}

func outlookAfter(s Settings, candidate, current server, scrapes int) *Outlook {
	return OutlookOf(v1alpha1.StepStatus{State: v1alpha1.StepRunning, Analysis: new(observe(s, candidate, current, scrapes))})
}

func TestOutlook(t *testing.T) {
	good, stable := server{requests: 200, errors: 1, slow: 2}, server{requests: 1800, errors: 9, slow: 18}
	limited, patient := defaults, defaults
	limited.MaxErrorRate, patient.For = new(0.001), 5*time.Minute
	restarting := good
	restarting.tamper = func(scrape int, pod *Pod) { pod.Containers[0].Restarts = int32(min(scrape/2, 1)) }
	for _, test := range []struct {
		name               string
		settings           Settings
		candidate          server
		scrapes            int
		nearest, pass, bad string
	}{
		{"warming up", defaults, good, 2, "inconclusive", "waiting for requests", "no sign"},
		{"no traffic", defaults, server{}, 9, "inconclusive", "not possible at present", "no sign"},
		{"equal", defaults, good, 7, "pass", "more requests in which", "no sign"},
		{"only time is missing", patient, good, 31, "pass", "passes in 2m30s", "no sign"},
		{"in the background", defaults, good, 31, "pass", "keeps watching", "no sign"},
		{"worse", defaults, server{requests: 200, errors: 20, slow: 2}, 5, "fail", "more requests", "looks worse, but"},
		{"one restart", defaults, restarting, 5, "fail", "more requests", "one more restart"},
		{"above the limit", limited, good, 7, "fail", "not possible while 0.5% errors", "maxErrorRate of 0.1%"},
	} {
		o := outlookAfter(test.settings, test.candidate, stable, test.scrapes)
		percents := map[string]int{"pass": o.Pass.Percent, "fail": o.Fail.Percent, "inconclusive": o.Inconclusive.Percent}
		if percents[test.nearest] != max(o.Pass.Percent, o.Fail.Percent, o.Inconclusive.Percent) ||
			!strings.Contains(o.Pass.Message, test.pass) || !strings.Contains(o.Fail.Message, test.bad) {
			t.Errorf("%s: %+v", test.name, *o)
		}
	}
}

func TestTheOutlookApproachesTheVerdict(t *testing.T) {
	stable := server{requests: 1800, errors: 9, slow: 18}
	for verdict, candidate := range map[v1alpha1.Verdict]server{
		v1alpha1.VerdictPass: {requests: 200, errors: 1, slow: 2}, v1alpha1.VerdictFail: {requests: 200, errors: 3, slow: 2},
	} {
		judgement, status := analyze(t, defaults, candidate, stable)
		last := 0
		for scrapes := 1; scrapes < int(status.Scrapes); scrapes++ {
			o := outlookAfter(defaults, candidate, stable, scrapes)
			now := map[v1alpha1.Verdict]int{v1alpha1.VerdictPass: o.Pass.Percent, v1alpha1.VerdictFail: o.Fail.Percent}[verdict]
			if now < last {
				t.Errorf("%s: it went from %d to %d at scrape %d", verdict, last, now, scrapes)
			}
			last = now
		}
		if status.Verdict = judgement.Verdict; judgement.Verdict != verdict || last < 75 {
			t.Errorf("%s was at %d just before the verdict %s", verdict, last, judgement.Verdict)
		}
		if o := OutlookOf(v1alpha1.StepStatus{State: v1alpha1.StepRunning, Analysis: &status}); o != nil {
			t.Errorf("an analysis with a verdict has the outlook %+v", *o)
		}
	}
}

func TestTheHistoryIsBoundedAndLosesNoRequest(t *testing.T) {
	status := observe(defaults, server{requests: 200, errors: 1, slow: 2}, server{requests: 1800, errors: 9, slow: 18}, 500)
	for _, c := range testedComparisons(status.Comparisons) {
		var sum Period
		periods := Periods(c)
		for _, p := range periods {
			if length := p.End - sum.End; length > 2*status.Elapsed.Duration/maxPeriods {
				t.Errorf("%s: one period has %s of %s", c.Name, length, status.Elapsed.Duration)
			}
			sum = Period{p.End, plus(sum.Candidate, p.Candidate), plus(sum.Current, p.Current)}
		}
		if len(periods) != maxPeriods || sum != (Period{status.Elapsed.Duration, c.Candidate, c.Current}) {
			t.Errorf("%s: %d periods add up to %+v, want %+v and %+v", c.Name, len(periods), sum, c.Candidate, c.Current)
		}
	}
}

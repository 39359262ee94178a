package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/slicesx"
)

// Outlook says how near each verdict of a running analysis is. The first whose progress reaches 100 is the verdict.
//
// For example, one minute into an analysis of a good candidate, Pass may be at 45 and need "about 2,300 more requests", Fail at 0,
// and Inconclusive at 10, because the timeout is ten minutes.
type Outlook struct {
	Pass         Nearness `json:"pass"`
	Fail         Nearness `json:"fail"`
	Inconclusive Nearness `json:"inconclusive"`
}

// Nearness is the progress towards one verdict.
type Nearness struct {
	// Percent is from 0 to 99. It is not a probability, and can go down again.
	Percent int    `json:"percent"`
	Message string `json:"message"`
}

func nearness(share float64, message string) Nearness {
	return Nearness{Percent: min(max(int(100*share), 0), 99), Message: message}
}

// OutlookOf returns the outlook of a step, or nil unless that is an analysis which is collecting evidence.
func OutlookOf(step v1alpha1.StepStatus) *Outlook {
	status := step.Analysis
	// The status has no timeout before the first scrape.
	if status == nil || step.State != v1alpha1.StepRunning || status.Verdict != "" || status.Timeout.Duration <= 0 {
		return nil
	}
	s := Settings{For: status.For.Duration, Timeout: status.Timeout.Duration, MaxErrorRate: status.MaxErrorRate}
	o := &Outlook{Pass: s.nearnessOfPass(*status), Fail: nearnessOfFail(*status), Inconclusive: s.nearnessOfTimeout(status.Elapsed.Duration)}
	// This failure takes the place of whichever other verdict comes first.
	if c, found := slicesx.Find(status.Comparisons, s.exceedsMaxErrorRate); found {
		text := describer{*status}
		above := fmt.Sprintf("%s%s errors is above the maxErrorRate of %s",
			text.prefix(text.workloadOf(c)), percent(rate(c.Candidate)), percent(*s.MaxErrorRate))
		o.Fail = Nearness{max(o.Fail.Percent, o.Pass.Percent, o.Inconclusive.Percent), above + "; it fails if that is still so at the end"}
		o.Pass = Nearness{Message: "not possible while " + above}
	}
	return o
}

func (s Settings) nearnessOfPass(status v1alpha1.AnalysisStatus) Nearness {
	tested := testedComparisons(status.Comparisons)
	switch problem := (describer{status}).problem(); {
	case problem != "":
		return Nearness{Message: "not possible at present: " + problem}
	case slices.ContainsFunc(tested, s.failsMostRequests):
		return Nearness{Message: "not possible while the candidate fails most requests"}
	case len(tested) == 0 || slices.ContainsFunc(tested, func(c v1alpha1.Comparison) bool { return len(c.Evidence.PassSums) == 0 }):
		return Nearness{Message: "waiting for requests to both versions"}
	case slices.ContainsFunc(status.Workloads, func(w v1alpha1.AnalyzedWorkload) bool { return !hasAllComparisons(status, w) }):
		return Nearness{Message: "waiting for enough requests to the current version to know its latency"}
	}
	share, wait := 1.0, s.For-status.Elapsed.Duration
	if wait > 0 {
		share = float64(status.Elapsed.Duration) / float64(s.For)
	}
	var needed int64
	for _, c := range slices.DeleteFunc(tested, hasPassed) {
		remaining := requestsToPass(c)
		c.Evidence = newEvidence(nil, nil)
		needed, share = max(needed, remaining), min(share, 1-float64(remaining)/float64(max(requestsToPass(c), 1)))
	}
	message := "needs about " + count(int64(roundToTwoDigits(float64(needed))), "more request") +
		" in which the candidate does as well as the current version"
	switch {
	case needed > 0 && wait > 0:
		return nearness(share, message+", and at least "+roundUp(wait)+" more")
	case needed > 0:
		return nearness(share, message)
	case wait > 0:
		return nearness(share, "has seen enough requests, and passes in "+roundUp(wait)+" if nothing changes")
	}
	return nearness(share, "has seen enough, and keeps watching while the later steps run")
}

func nearnessOfFail(status v1alpha1.AnalysisStatus) Nearness {
	shareOf := func(c v1alpha1.Comparison) float64 {
		switch {
		case c.Evidence != nil:
			// Each interval multiplies the evidence, so its logarithm is what grows at a steady pace.
			return math.Log(max(c.Evidence.Fail, 1)) / math.Log(FailThreshold(status))
		case c.Name == Restarts && rate(c.Candidate) > 2*rate(c.Current):
			return float64(c.Candidate.Bad) / 2
		}
		return 0
	}
	const noSign = "no sign that the candidate is worse"
	if len(status.Comparisons) == 0 {
		return Nearness{Message: noSign}
	}
	worst := slices.MaxFunc(status.Comparisons, func(a, b v1alpha1.Comparison) int { return cmp.Compare(shareOf(a), shareOf(b)) })
	text := describer{status}
	numbers := text.prefix(text.workloadOf(worst)) + text.comparison(worst)
	switch share := shareOf(worst); {
	case share < 0.01:
		return Nearness{Message: noSign}
	case worst.Evidence == nil:
		return nearness(share, "one more restart fails it; "+numbers)
	case worst.Evidence.Fail <= suspiciousEvidence:
		return nearness(share, "a difference that chance can easily explain; "+numbers)
	default:
		return nearness(share, "the candidate looks worse, but that could still be chance; "+numbers)
	}
}

func (s Settings) nearnessOfTimeout(elapsed time.Duration) Nearness {
	if elapsed >= s.Timeout {
		return nearness(1, "the timeout has passed, so it ends with the later steps")
	}
	return nearness(float64(elapsed)/float64(s.Timeout), "in "+roundUp(s.Timeout-elapsed)+", if it has neither passed nor failed by then")
}

func roundUp(d time.Duration) string { return (d + time.Second - 1).Truncate(time.Second).String() }

// Title names what a comparison counts, as in "errors" or "requests slower than 25ms".
func Title(status v1alpha1.AnalysisStatus, c v1alpha1.Comparison) string {
	if c.SlowerThan == nil {
		return c.Name
	}
	return "requests slower than " + boundText(*c.SlowerThan, describer{status}.workloadOf(c).LatencyMetric)
}

// DescribeCounts puts the counts of one version in a comparison into words, as in "4.8% of 420 requests" or "1 in 3 pods".
func DescribeCounts(c v1alpha1.Comparison, counts v1alpha1.Counts) string {
	switch {
	case c.Evidence == nil:
		return fmt.Sprintf("%d in %s", counts.Bad, count(counts.Total, "pod"))
	case counts.Total == 0:
		return "no requests"
	}
	return percent(rate(counts)) + " of " + count(counts.Total, "request")
}

package analysis

import (
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/slicesx"
)

// Judgement is a verdict with its explanation. The verdict is empty while the analysis must go on.
type Judgement struct {
	Verdict v1alpha1.Verdict `json:"verdict"`
	Message string           `json:"message"`
}

// Judge returns the verdict for the evidence so far. pooled is the verdict of all targets of a lockstep step together, if there is one.
// mayEnd is false while a background analysis must keep running, and the only possible verdict is then Fail.
func (s Settings) Judge(status v1alpha1.AnalysisStatus, pooled Judgement, mayEnd bool) Judgement {
	text := describer{status}
	if worse, found := findFailure(status); found {
		return Judgement{v1alpha1.VerdictFail, text.failure(worse)}
	}
	if pooled.Verdict == v1alpha1.VerdictFail {
		return pooled
	}
	passesAlone := status.OnlyLacksEvidence && allPass(status.Comparisons)
	passes := passesAlone || (status.OnlyLacksEvidence && pooled.Verdict == v1alpha1.VerdictPass)
	if timedOut := status.Elapsed.Duration >= s.Timeout; !mayEnd || (!passes && !timedOut) {
		return Judgement{Message: s.describeProgress(status)}
	}
	if c, found := slicesx.Find(status.Comparisons, s.exceedsMaxErrorRate); found {
		return Judgement{v1alpha1.VerdictFail, fmt.Sprintf("%s; maxErrorRate is %s", text.failure(c), percent(*s.MaxErrorRate))}
	}
	switch {
	case passesAlone:
		return Judgement{v1alpha1.VerdictPass, text.summary()}
	case passes:
		return pooled
	}
	return Judgement{v1alpha1.VerdictInconclusive, s.describeInconclusive(status)}
}

// NamingPod adds the name of a pod to a failure that restarts have caused. The status holds no names, so the pod is one
// that has restarted in the latest interval.
func (j Judgement) NamingPod(status v1alpha1.AnalysisStatus, latest Interval) Judgement {
	worse, _ := findFailure(status)
	w, _ := slicesx.Find(latest.Workloads, func(w WorkloadInterval) bool { return w.Name == worse.Workload })
	if pod := map[string]string{Restarts: w.Candidate.RestartedPod, OOMKills: w.Candidate.OOMKilledPod}[worse.Name]; pod != "" {
		j.Message += " (last in pod " + pod + ")"
	}
	return j
}

// findFailure returns the first comparison in which the candidate is worse.
func findFailure(status v1alpha1.AnalysisStatus) (v1alpha1.Comparison, bool) {
	threshold := FailThreshold(status)
	return slicesx.Find(status.Comparisons, func(c v1alpha1.Comparison) bool {
		candidate, current := c.Candidate, c.Current
		switch c.Name {
		case OOMKills:
			return candidate.Bad > 0 && current.Bad == 0
		case Restarts:
			// One restart may be the node's fault.
			return candidate.Bad >= 2 && rate(candidate) > 2*rate(current)
		}
		return c.Evidence.Fail >= threshold
	})
}

// maxTestsPerWorkload counts errors, and latency at two percentiles.
const maxTestsPerWorkload = 3

// FailThreshold returns the evidence at which a comparison fails. It grows with the number of tests, so that the chance of a
// false alarm from any of them stays the same. A workload always counts with the most tests that it can have. Without latency,
// that leaves a margin for a burst of errors, which Ville's inequality does not cover.
func FailThreshold(status v1alpha1.AnalysisStatus) float64 {
	return FailTest.Threshold * maxTestsPerWorkload * float64(max(len(status.Workloads), 1))
}

func hasAllComparisons(status v1alpha1.AnalysisStatus, w v1alpha1.AnalyzedWorkload) bool {
	return w.ErrorMetric != "" && (w.LatencyMetric == "" || findComparison(status.Comparisons, w.Name, LatencyP90) != nil)
}

// testedComparisons returns the comparisons that the sequential test decides.
func testedComparisons(comparisons []v1alpha1.Comparison) []v1alpha1.Comparison {
	return slicesx.Filter(comparisons, func(c v1alpha1.Comparison) bool { return c.Evidence != nil })
}

func hasPassed(c v1alpha1.Comparison) bool { return c.Evidence.Pass >= PassTest.Threshold }

func allPass(comparisons []v1alpha1.Comparison) bool {
	return !slices.ContainsFunc(testedComparisons(comparisons), func(c v1alpha1.Comparison) bool { return !hasPassed(c) })
}

// suspiciousEvidence is a limit on a target's own evidence for a failure. Above it, a pooled Pass does not apply to that target.
const suspiciousEvidence = 3

// onlyLacksEvidence reports whether every condition of a pass is met, apart from the evidence of PassTest.
func (s Settings) onlyLacksEvidence(status v1alpha1.AnalysisStatus) bool {
	isIncomplete := func(w v1alpha1.AnalyzedWorkload) bool { return w.Problem != "" || !hasAllComparisons(status, w) }
	isDoubtful := func(c v1alpha1.Comparison) bool {
		neverCompared := len(c.Evidence.PassSums) == 0
		return neverCompared || s.failsMostRequests(c) || (c.Evidence.Fail > suspiciousEvidence && !hasPassed(c))
	}
	return status.Elapsed.Duration >= s.For && len(status.Workloads) > 0 &&
		!slices.ContainsFunc(status.Workloads, isIncomplete) && !slices.ContainsFunc(testedComparisons(status.Comparisons), isDoubtful)
}

// failsMostRequests reports whether a candidate is too broken for a comparison to mean anything. If the user has set a
// limit, that decides instead.
func (s Settings) failsMostRequests(c v1alpha1.Comparison) bool {
	return c.Name == Errors && s.MaxErrorRate == nil && isTooCommon(c.Candidate)
}

func (s Settings) exceedsMaxErrorRate(c v1alpha1.Comparison) bool {
	return c.Name == Errors && s.MaxErrorRate != nil && rate(c.Candidate) > *s.MaxErrorRate
}

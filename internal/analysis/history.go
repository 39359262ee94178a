package analysis

import (
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// maxPeriods keeps the history of a comparison small, however long an analysis runs.
const maxPeriods = 24

// Period is one entry of a comparison's history. No verdict depends on it.
type Period struct {
	// End is the elapsed time of the analysis.
	End                time.Duration
	Candidate, Current v1alpha1.Counts
}

// Periods returns the history of a comparison, oldest first.
func Periods(c v1alpha1.Comparison) []Period {
	h := c.History
	if h == nil {
		return nil
	}
	// The lists have the same length, unless someone has edited the status.
	periods := make([]Period, min(len(h.Seconds), len(h.CandidateBad), len(h.CandidateTotal), len(h.CurrentBad), len(h.CurrentTotal)))
	for i := range periods {
		periods[i] = Period{
			End:       time.Duration(h.Seconds[i]) * time.Second,
			Candidate: v1alpha1.Counts{Bad: h.CandidateBad[i], Total: h.CandidateTotal[i]},
			Current:   v1alpha1.Counts{Bad: h.CurrentBad[i], Total: h.CurrentTotal[i]},
		}
	}
	return periods
}

func historyOf(periods []Period) *v1alpha1.CountHistory {
	h := &v1alpha1.CountHistory{}
	for _, p := range periods {
		h.Seconds = append(h.Seconds, int64(p.End.Round(time.Second).Seconds()))
		h.CandidateBad, h.CandidateTotal = append(h.CandidateBad, p.Candidate.Bad), append(h.CandidateTotal, p.Candidate.Total)
		h.CurrentBad, h.CurrentTotal = append(h.CurrentBad, p.Current.Bad), append(h.CurrentTotal, p.Current.Total)
	}
	return h
}

// addPeriod appends a period. If that makes too many, it merges the two neighbours that are shortest together, which keeps all
// periods at a similar length. start is when the first period began.
func addPeriod(periods []Period, next Period, start time.Duration) []Period {
	if periods = append(periods, next); len(periods) <= maxPeriods {
		return periods
	}
	first, shortest := 0, periods[1].End-start
	for i := 1; i < len(periods)-1; i++ {
		if length := periods[i+1].End - periods[i-1].End; length < shortest {
			first, shortest = i, length
		}
	}
	a, b := periods[first], periods[first+1]
	return slices.Replace(periods, first, first+2, Period{b.End, plus(a.Candidate, b.Candidate), plus(a.Current, b.Current)})
}

package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
)

// minRequestsForPercentiles is how many requests of the current version it takes to find its p90 and p99.
const minRequestsForPercentiles = 100

// chooseErrorMetric selects the workload's counter and histogram for the rest of the analysis, once both versions have them. Until then
// it returns what is missing.
//
// A pod may have several, such as an HTTP counter for its admin pages and a gRPC counter for its work. It selects the first counter
// that has at least half as many of the candidate's requests as the busiest one.
func (e workloadEvidence) chooseErrorMetric() string {
	if e.workload.ErrorMetric != "" {
		return ""
	}
	candidate, current := e.interval.Candidate.Total, e.interval.Current.Total
	most := candidate.mostRequests()
	busy := slicesx.Filter(e.settings.conventions(), func(c convention) bool {
		return most > 0 && 2*candidate.Requests[c.counter].Total >= most
	})
	chosen, found := slicesx.Find(busy, func(c convention) bool { return current.Requests[c.counter].Total > 0 })
	if !found {
		return e.whyNoErrorMetric(busy)
	}
	e.workload.ErrorMetric = chosen.counter
	if _, exported := current.Latency[chosen.histogram]; exported || e.settings.Histogram != "" {
		e.workload.LatencyMetric = chosen.histogram
	}
	return ""
}

// whyNoErrorMetric explains what is missing. ofCandidate holds the metrics that count the candidate's requests.
func (e workloadEvidence) whyNoErrorMetric(ofCandidate []convention) string {
	candidate, current := e.interval.Candidate.Total, e.interval.Current.Total
	noStatus := slices.Concat(slices.Sorted(maps.Keys(candidate.NoStatus)), slices.Sorted(maps.Keys(current.NoStatus)))
	switch {
	case len(ofCandidate) > 0:
		return fmt.Sprintf("the current version has had no requests, or does not export %s", ofCandidate[0].counter)
	case len(candidate.Requests) > 0:
		return "the candidate has had no requests"
	case len(current.Requests) > 0:
		return fmt.Sprintf("the candidate has had no requests, or does not export %s", slices.Min(slices.Collect(maps.Keys(current.Requests))))
	case len(noStatus) > 0 && e.settings.Bad != "":
		return fmt.Sprintf("%s lacks a label that errors.bad tests; correct errors.bad", noStatus[0])
	case len(noStatus) > 0:
		return fmt.Sprintf("%s has no label with an HTTP status or a gRPC code; set errors.bad to say which series are errors", noStatus[0])
	case e.settings.ErrorMetric != "":
		counter, _ := ParseSelector(e.settings.ErrorMetric) // The settings are valid.
		return fmt.Sprintf("no pod has had requests, or none exports %s; send requests, or correct errors.metric", e.settings.ErrorMetric) +
			cmp.Or(e.didYouMean(counter.Name, ""), e.didYouMean(counter.Name, countSuffix))
	}
	return "no pod has had requests, or none exports a well-known counter of requests; " +
		"send requests, or set errors.metric and errors.bad to name your counter"
}

// didYouMean suggests the metric of the current version that the user may have meant. Its series have the suffix.
func (e workloadEvidence) didYouMean(name, suffix string) string {
	if nearest := problem.Nearest(name+suffix, slices.Collect(maps.Keys(e.interval.Current.Total.Similar))); nearest != "" {
		return "; did you mean " + strings.TrimSuffix(nearest, suffix) + "?"
	}
	return ""
}

// chooseLatencyBounds adds the comparisons of latency, once the current version's percentiles are known. A request is slow if it
// is above the bucket boundary nearest to the percentile. The boundaries then stay fixed. It returns the problem, if there is one.
func (e workloadEvidence) chooseLatencyBounds() string {
	if e.comparison(LatencyP90) != nil {
		return ""
	}
	const fix = "; set latency.histogram to another histogram, or latency.ignore to true"
	name := e.workload.LatencyMetric
	candidate, recent := e.interval.Candidate.Total.Latency[name], e.interval.Current.Tracked.Latency[name]
	switch {
	case e.interval.Current.Total.Latency[name] == nil:
		return "the current version does not export the buckets of " + name + fix + e.didYouMean(name, bucketSuffix)
	case candidate == nil:
		return "the candidate does not export the buckets of " + name + fix
	case recent.total() < minRequestsForPercentiles:
		return ""
	}
	bounds := slicesx.Filter(slices.Sorted(maps.Keys(recent)), func(bound float64) bool {
		_, shared := candidate[bound]
		return shared && !math.IsInf(bound, 0)
	})
	if len(bounds) == 0 {
		return "the two versions have no bucket of " + name + " in common" + fix
	}
	p90, p99 := nearestBound(recent, bounds, 0.1), nearestBound(recent, bounds, 0.01)
	if isTooCommon(recent.slowerThan(p90)) {
		return "most requests are slower than the largest bucket of " + name + fix
	}
	e.addLatencyComparison(LatencyP90, p90)
	if p99 != p90 {
		e.addLatencyComparison(LatencyP99, p99)
	}
	return ""
}

// nearestBound returns the bound above which the share of requests is nearest to the wanted one. Of equal ones, it is the lowest.
func nearestBound(h Histogram, sortedBounds []float64, wanted float64) float64 {
	distance := func(bound float64) float64 { return math.Abs(rate(h.slowerThan(bound)) - wanted) }
	return slices.MinFunc(sortedBounds, func(a, b float64) int { return cmp.Compare(distance(a), distance(b)) })
}

// isTooCommon reports whether bad events are so common that twice as many are impossible. PassTest would pass anything then.
func isTooCommon(counts v1alpha1.Counts) bool { return rate(counts)*PassTest.Ratio >= 1 }

func (e workloadEvidence) addLatencyComparison(name string, bound float64) {
	c := v1alpha1.Comparison{Name: name, Workload: e.workload.Name, SlowerThan: &bound, Evidence: newEvidence(nil, nil)}
	before := slices.IndexFunc(e.status.Comparisons, func(c v1alpha1.Comparison) bool {
		return c.Workload == e.workload.Name && c.Name == Restarts
	})
	e.status.Comparisons = slices.Insert(e.status.Comparisons, before, c)
}

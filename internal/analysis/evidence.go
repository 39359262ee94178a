package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/stringsx"
)

// The names of comparisons. They are stored, and shown in JSON output.
const (
	Errors     = "errors"
	LatencyP90 = "latency p90"
	LatencyP99 = "latency p99"
	Restarts   = "restarts"
	OOMKills   = "OOM kills"
)

const (
	// maxResets is how many resets of counters are tolerated. More suggest that they do not count all of a pod's requests.
	maxResets = 2
	// maxProblem is the size limit of a workload's problem, in bytes.
	maxProblem = 600
)

// Add returns the status after one more interval. It does not modify its arguments.
func (s Settings) Add(before v1alpha1.AnalysisStatus, interval Interval) v1alpha1.AnalysisStatus {
	status := before.DeepCopy()
	status.Scrapes++
	status.Elapsed.Duration += interval.Length
	status.For.Duration, status.Timeout.Duration, status.MaxErrorRate = s.For, s.Timeout, s.MaxErrorRate
	for _, w := range interval.Workloads {
		if !slices.ContainsFunc(status.Workloads, func(known v1alpha1.AnalyzedWorkload) bool { return known.Name == w.Name }) {
			status.Workloads = append(status.Workloads, v1alpha1.AnalyzedWorkload{Name: w.Name})
			status.Comparisons = append(status.Comparisons,
				v1alpha1.Comparison{Name: Errors, Workload: w.Name, Evidence: newEvidence(nil, nil)},
				v1alpha1.Comparison{Name: Restarts, Workload: w.Name}, v1alpha1.Comparison{Name: OOMKills, Workload: w.Name})
		}
		at := slices.IndexFunc(status.Workloads, func(known v1alpha1.AnalyzedWorkload) bool { return known.Name == w.Name })
		e := workloadEvidence{settings: s, status: status, workload: &status.Workloads[at], interval: w}
		e.countRestarts()
		// The metrics are chosen when the warm-up ends, and requests count from the interval after that.
		var problem string
		if status.Elapsed.Duration >= s.Warmup {
			problem = e.chooseErrorMetric()
		}
		if before.Elapsed.Duration >= s.Warmup && e.workload.ErrorMetric != "" {
			e.countRequests(interval.Length.Seconds())
		}
		if e.workload.LatencyMetric != "" {
			problem = e.chooseLatencyBounds()
		}
		e.workload.Problem = stringsx.Truncate(cmp.Or(w.Problem, e.missingPods(), problem, e.unreliableCounts()), maxProblem)
	}
	status.OnlyLacksEvidence = s.onlyLacksEvidence(*status)
	return *status
}

// workloadEvidence adds one workload's part of an interval to a status.
type workloadEvidence struct {
	settings Settings
	status   *v1alpha1.AnalysisStatus
	workload *v1alpha1.AnalyzedWorkload
	interval WorkloadInterval
}

// comparison returns a pointer into the status, or nil if the workload has no comparison of that name.
func (e workloadEvidence) comparison(name string) *v1alpha1.Comparison {
	return findComparison(e.status.Comparisons, e.workload.Name, name)
}

func findComparison(comparisons []v1alpha1.Comparison, workload, name string) *v1alpha1.Comparison {
	if i := slices.IndexFunc(comparisons, func(c v1alpha1.Comparison) bool { return c.Workload == workload && c.Name == name }); i >= 0 {
		return &comparisons[i]
	}
	return nil
}

// countRestarts also counts during the warm-up.
func (e workloadEvidence) countRestarts() {
	add := func(counts *v1alpha1.Counts, events, pods int64) {
		*counts = v1alpha1.Counts{Bad: counts.Bad + events, Total: max(counts.Total, pods)}
	}
	candidate, current := e.interval.Candidate, e.interval.Current
	restarts, oomKills := e.comparison(Restarts), e.comparison(OOMKills)
	add(&restarts.Candidate, candidate.Restarts, candidate.Pods)
	add(&restarts.Current, current.Restarts, current.Pods)
	add(&oomKills.Candidate, candidate.OOMKills, candidate.Pods)
	add(&oomKills.Current, current.OOMKills, current.Pods)
	e.workload.Resets += candidate.Resets + current.Resets
}

func (e workloadEvidence) countRequests(seconds float64) {
	candidate, current := e.interval.Candidate.Increase, e.interval.Current.Increase
	counter, histogram := e.workload.ErrorMetric, e.workload.LatencyMetric
	e.add(e.comparison(Errors), candidate.Requests[counter], current.Requests[counter])
	e.workload.ProbeRequests += e.interval.Candidate.ProbesPerSecond * seconds
	for _, name := range []string{LatencyP90, LatencyP99} {
		if c := e.comparison(name); c != nil {
			e.add(c, candidate.Latency[histogram].slowerThan(*c.SlowerThan), current.Latency[histogram].slowerThan(*c.SlowerThan))
		}
	}
}

// add adds the requests of the interval to a comparison's evidence, and to its history.
func (e workloadEvidence) add(c *v1alpha1.Comparison, candidate, current v1alpha1.Counts) {
	addRequests(c, candidate, current)
	c.History = historyOf(addPeriod(Periods(*c), Period{e.status.Elapsed.Duration, candidate, current}, e.settings.Warmup))
}

func (e workloadEvidence) missingPods() string {
	switch {
	case e.interval.Candidate.Pods == 0:
		return "the candidate has no running pod"
	case e.interval.Current.Pods == 0:
		return "the current version has no running pod to compare the candidate with"
	}
	return ""
}

// unreliableCounts says why the counts may not describe the requests of users, if there is a reason to think so.
func (e workloadEvidence) unreliableCounts() string {
	// Prometheus may show the reset of a restarted pod's counters only in a later interval.
	restarts := e.comparison(Restarts)
	if int64(e.workload.Resets)-restarts.Candidate.Bad-restarts.Current.Bad > maxResets {
		return fmt.Sprintf("the counters have gone down %d times without a restart; "+
			"if a pod runs several processes, make them share their metrics, or set errors.metric to a proxy's counter", e.workload.Resets)
	}
	// Many counters have no label for the path, and so include these requests.
	const safetyFactor = 1.5
	if requests := e.comparison(Errors).Candidate.Total; requests > 0 && float64(requests) <= safetyFactor*e.workload.ProbeRequests {
		return "the candidate has had hardly more requests than its probes and these scrapes account for; give it more traffic"
	}
	return ""
}

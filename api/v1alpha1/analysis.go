package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// AnalysisAction compares the errors, latency and restarts of the candidate's pods with those of the current version's
// pods. Every field is optional: an empty analysis, {}, finds the pods' request metrics by itself.
type AnalysisAction struct {
	// Objects limits the analysis to some workloads, as kind/name. The default is every workload that has two versions
	// running at this step.
	// +listType=atomic
	// +optional
	Objects []string `json:"objects,omitempty"`

	// For is the minimum duration of an analysis that passes. It may fail sooner. The default is 1m.
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s')",message="must be a duration, such as 2m"
	// +optional
	For *metav1.Duration `json:"for,omitempty"`

	// Every is the interval between scrapes. The default is 5s.
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a duration of 1s or more"
	// +optional
	Every *metav1.Duration `json:"every,omitempty"`

	// Warmup is how long requests are not counted at the start of the step. The default is 10s.
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('0s')",message="must be a duration, such as 30s"
	// +optional
	Warmup *metav1.Duration `json:"warmup,omitempty"`

	// Errors says which counter counts requests, and which of its series are errors.
	// +optional
	Errors ErrorMetric `json:"errors,omitzero"`

	// Latency says which histogram measures the duration of requests.
	// +optional
	Latency LatencyMetric `json:"latency,omitzero"`

	// MaxErrorRate is the highest share of errors that the candidate may have, whatever the current version's share
	// is. For example, 0.05 means 5%. By default there is no such limit.
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=1
	// +optional
	MaxErrorRate *float64 `json:"maxErrorRate,omitempty"`

	// Port is the pods' port that serves metrics. The default is the annotation prometheus.io/port, or else whichever
	// of the pod's ports serves them.
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=65535
	// +optional
	Port *int32 `json:"port,omitempty"`

	// Path is the HTTP path of the metrics. The default is the annotation prometheus.io/path, or else the first that
	// works of /metrics, /actuator/prometheus, /q/metrics and /stats/prometheus.
	// +optional
	Path string `json:"path,omitempty"`

	// Prometheus is the URL of a Prometheus server to read the pods' metrics from, instead of scraping the pods.
	// +optional
	Prometheus string `json:"prometheus,omitempty"`

	// SecretRef names a Secret whose keys and values are sent to Prometheus as HTTP headers, such as Authorization.
	// The keys ca.crt, tls.crt and tls.key are not sent: they hold a private CA and a client certificate.
	// +optional
	SecretRef *SecretRef `json:"secretRef,omitempty"`

	// OnInconclusive says what happens if there is no verdict at the step's timeout. Wait asks a person to approve or
	// reject the step, like a gate, and Abort fails the step. The default is Wait.
	// +optional
	OnInconclusive OnInconclusive `json:"onInconclusive,omitempty"`
}

// ErrorMetric says how an analysis counts requests and errors.
type ErrorMetric struct {
	// Metric is the name of a counter of requests, and may have label matchers, as in jobs_total{queue="mail"}. By
	// default Sluice looks for the names that common libraries and proxies use.
	// +optional
	Metric string `json:"metric,omitempty"`

	// Bad holds the label matchers that select the errors among the counter's series, such as code=~"5..". The default
	// is an HTTP status of 5xx, or a gRPC code for a server error.
	// +optional
	Bad string `json:"bad,omitempty"`
}

// LatencyMetric says how an analysis measures latency.
type LatencyMetric struct {
	// Histogram is the name of a histogram of request durations, and may have label matchers. The default is the
	// histogram that belongs to the counter of requests, if the pods have one.
	// +optional
	Histogram string `json:"histogram,omitempty"`

	// Ignore leaves latency out of the analysis. The default is false.
	// +optional
	Ignore bool `json:"ignore,omitempty"`
}

// OnInconclusive says what happens if an analysis has no verdict in time.
//
// +kubebuilder:validation:Enum=Wait;Abort
type OnInconclusive string

// The values of OnInconclusive.
const (
	OnInconclusiveWait  OnInconclusive = "Wait"
	OnInconclusiveAbort OnInconclusive = "Abort"
)

// Verdict is the result of an analysis.
type Verdict string

// The values of Verdict.
const (
	VerdictPass         Verdict = "Pass"
	VerdictFail         Verdict = "Fail"
	VerdictInconclusive Verdict = "Inconclusive"
)

// AnalysisStatus holds the evidence that an analysis step has collected. Another sluice process can continue from it.
type AnalysisStatus struct {
	// Verdict is Pass, Fail or Inconclusive. It is absent while the analysis is collecting evidence.
	// +optional
	Verdict Verdict `json:"verdict,omitempty"`

	// Comparisons holds the counts of both versions, for each workload and each kind of bad event.
	// +listType=atomic
	// +optional
	Comparisons []Comparison `json:"comparisons,omitempty"`

	// Workloads says which metrics are used for each workload, and what is wrong with them.
	// +listType=atomic
	// +optional
	Workloads []AnalyzedWorkload `json:"workloads,omitempty"`

	// Scrapes is how often the pods have been scraped.
	// +optional
	Scrapes int32 `json:"scrapes,omitempty"`

	// ScrapedAt is when the pods were last scraped.
	// +optional
	ScrapedAt *metav1.MicroTime `json:"scrapedAt,omitempty"`

	// Elapsed is how long the pods have been observed. It leaves out the time in which no sluice process was running.
	// +optional
	Elapsed metav1.Duration `json:"elapsed,omitzero"`

	// For is the least elapsed time for a pass, as the step has it or by default.
	// +optional
	For metav1.Duration `json:"for,omitzero"`

	// Timeout is the elapsed time at which the analysis is inconclusive.
	// +optional
	Timeout metav1.Duration `json:"timeout,omitzero"`

	// MaxErrorRate is the step's maxErrorRate, if it has one.
	// +optional
	MaxErrorRate *float64 `json:"maxErrorRate,omitempty"`

	// OnlyLacksEvidence is true if the analysis needs only more requests to pass. In a lockstep step of a pipeline, the
	// requests to other targets can make up for them.
	// +optional
	OnlyLacksEvidence bool `json:"onlyLacksEvidence,omitempty"`
}

// AnalyzedWorkload describes the metrics of one workload in an analysis.
type AnalyzedWorkload struct {
	// Name identifies the workload, as kind/name.
	Name string `json:"name"`

	// ErrorMetric is the counter from which requests and errors are counted. It is absent until one has been found.
	// +optional
	ErrorMetric string `json:"errorMetric,omitempty"`

	// LatencyMetric is the histogram from which latency is compared. It is absent if latency is not compared.
	// +optional
	LatencyMetric string `json:"latencyMetric,omitempty"`

	// Problem says why the workload cannot pass at present, such as a pod that could not be scraped.
	// +optional
	Problem string `json:"problem,omitempty"`

	// Resets is how often a pod's counters have gone down although its containers had not restarted.
	// +optional
	Resets int32 `json:"resets,omitempty"`

	// ProbeRequests estimates how many requests the candidate has had from its HTTP probes and from Sluice's scrapes.
	// +optional
	ProbeRequests float64 `json:"probeRequests,omitempty"`
}

// Comparison counts one kind of bad event in both versions of a workload.
type Comparison struct {
	// Name is errors, latency p90, latency p99, restarts or OOM kills.
	Name string `json:"name"`

	// Workload identifies the workload, as kind/name.
	Workload string `json:"workload"`

	// SlowerThan is set for latency. It is the bucket boundary above which a request is bad, in the histogram's unit.
	// +optional
	SlowerThan *float64 `json:"slowerThan,omitempty"`

	// Candidate holds the counts of the new version.
	Candidate Counts `json:"candidate"`

	// Current holds the counts of the version that the candidate would replace.
	Current Counts `json:"current"`

	// Evidence is the state of the statistical test. Restarts and OOM kills have none.
	// +optional
	Evidence *Evidence `json:"evidence,omitempty"`

	// History divides the counts by time. It is only for display. Restarts and OOM kills have none.
	// +optional
	History *CountHistory `json:"history,omitempty"`
}

// CountHistory holds the counts of a comparison for consecutive periods. Each list has one entry for each period, oldest first.
// There are at most 24 periods: as the analysis goes on, neighbouring ones are merged.
type CountHistory struct {
	// Seconds holds the elapsed time of the analysis at the end of each period.
	// +listType=atomic
	Seconds []int64 `json:"seconds"`

	// CandidateBad holds the candidate's errors or slow requests.
	// +listType=atomic
	CandidateBad []int64 `json:"candidateBad"`

	// CandidateTotal holds the candidate's requests.
	// +listType=atomic
	CandidateTotal []int64 `json:"candidateTotal"`

	// CurrentBad holds the current version's errors or slow requests.
	// +listType=atomic
	CurrentBad []int64 `json:"currentBad"`

	// CurrentTotal holds the current version's requests.
	// +listType=atomic
	CurrentTotal []int64 `json:"currentTotal"`
}

// Counts says how many events were bad.
type Counts struct {
	// Bad is the number of errors, slow requests, restarts or OOM kills.
	Bad int64 `json:"bad"`

	// Total is the number of requests or, for restarts and OOM kills, the highest number of pods.
	Total int64 `json:"total"`
}

// Evidence is the state of the sequential test of one comparison.
type Evidence struct {
	// Fail is the evidence that the candidate is worse. It starts at 1. The analysis fails when it reaches 300 times the
	// number of workloads.
	Fail float64 `json:"fail"`

	// Pass is the evidence that the candidate is not much worse. It starts at 1, and must reach 20 for a pass.
	Pass float64 `json:"pass"`

	// FailSums holds the running sums that fail is computed from.
	// +listType=atomic
	// +optional
	FailSums []float64 `json:"failSums,omitempty"`

	// PassSums holds the running sums that pass is computed from.
	// +listType=atomic
	// +optional
	PassSums []float64 `json:"passSums,omitempty"`

	// UnpairedCandidate holds the candidate's latest requests, while the current version has had none to compare them with.
	// +optional
	UnpairedCandidate Counts `json:"unpairedCandidate,omitzero"`

	// UnpairedCurrent holds the current version's latest requests, while the candidate has had none to compare them with.
	// +optional
	UnpairedCurrent Counts `json:"unpairedCurrent,omitzero"`
}

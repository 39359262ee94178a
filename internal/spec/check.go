package spec

import (
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// The interval between the samples of a check step.
const (
	defaultInterval    = 10 * time.Second
	minInterval        = time.Second
	maxDefaultInterval = 30 * time.Second
)

// SamplingOf returns how long a check action takes samples for, and the interval between them.
func SamplingOf(check *v1alpha1.CheckAction) (window, interval time.Duration) {
	interval = defaultInterval
	if check.For != nil {
		window = check.For.Duration
		interval = min(max(window/10, minInterval), maxDefaultInterval)
	}
	if check.Every != nil {
		interval = check.Every.Duration
	}
	return window, interval
}

// CheckSampleSource checks that a check action has either prometheus and query, or http and value.
// It reports whether the action is valid.
func (v *Validator) CheckSampleSource(field string, check *v1alpha1.CheckAction) bool {
	const eitherForm = "Give either prometheus and query, or http and value."
	hasPrometheus, hasHTTP := check.Prometheus != "", check.HTTP != nil
	switch {
	case hasPrometheus && hasHTTP:
		v.Reject(field, "has both prometheus and http", eitherForm)
	case !hasPrometheus && !hasHTTP:
		v.Reject(field, "has neither prometheus nor http", eitherForm)
	case hasPrometheus && check.Value != "":
		v.Reject(field+".value", "has no effect with prometheus", eitherForm)
	case hasPrometheus && strings.TrimSpace(check.Query) == "":
		v.Reject(field, "has no query", "Give a PromQL query that returns one number.")
	case strings.ContainsAny(check.Prometheus, "?#"):
		v.rejectPrometheusURL(field)
	case hasHTTP && check.Query != "":
		v.Reject(field+".query", "has no effect with http", "Put the query in http.url or http.body.")
	case hasHTTP && check.SecretRef != nil:
		v.Reject(field+".secretRef", "has no effect with http", "Move it to http.secretRef.")
	case hasHTTP && strings.TrimSpace(check.Value) == "":
		v.Reject(field, "has no value", "Give a CEL expression that reads a number from the response, such as json.errorRatio.")
	default:
		return true
	}
	return false
}

// CheckSampling checks the bounds and the schedule of a check action, and reports whether they are valid.
func (v *Validator) CheckSampling(field string, check *v1alpha1.CheckAction, timeout time.Duration) bool {
	window, interval := SamplingOf(check)
	switch {
	case check.Min == nil && check.Max == nil:
		v.Reject(field, "has neither min nor max, so no value could fail it", "Set one of them, such as max: 0.01.")
	case check.Min != nil && check.Max != nil && *check.Min > *check.Max:
		v.Reject(field+".min", "is more than max", "Swap them.")
	case window < 0 || check.Failures < 0:
		v.Reject(field, "for and failures cannot be negative", "Use a duration such as 5m, and a count.")
	case interval < minInterval:
		v.Reject(field+".every", "is less than "+minInterval.String(), "Use the interval at which the metric is collected, or more.")
	case timeout > 0 && timeout < window:
		v.Reject(field+".for", "is longer than the step's timeout", "Shorten it, or lengthen the timeout.")
	default:
		return true
	}
	return false
}

// rejectPrometheusURL reports that the prometheus field of a check or analysis is not a base URL.
func (v *Validator) rejectPrometheusURL(action string) {
	v.Reject(action+".prometheus", "must not have a query or a fragment",
		"Give the server's base URL, such as http://prometheus.monitoring:9090.")
}

package spec

import (
	"fmt"
	"net/url"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/analysis"
)

// The defaults of an analysis step.
const (
	defaultAnalysisFor    = time.Minute
	defaultAnalysisEvery  = 5 * time.Second
	defaultAnalysisWarmup = 10 * time.Second
)

// AnalysisSettings returns the settings of an analysis step, with their defaults. timeout is the step's own, and may be nil.
func (s Spec) AnalysisSettings(action *v1alpha1.AnalysisAction, timeout *metav1.Duration) analysis.Settings {
	settings := analysis.Settings{
		For:    durationOr(action.For, defaultAnalysisFor),
		Every:  durationOr(action.Every, defaultAnalysisEvery),
		Warmup: durationOr(action.Warmup, defaultAnalysisWarmup),

		ErrorMetric: action.Errors.Metric, Bad: action.Errors.Bad, MaxErrorRate: action.MaxErrorRate,
		Histogram: action.Latency.Histogram, IgnoreLatency: action.Latency.Ignore,
	}
	settings.Timeout = durationOr(timeout, max(s.TimeoutOrDefault(), 2*settings.For))
	if action.For == nil {
		// A short timeout shortens the default of for, instead of being an error.
		settings.For = min(settings.For, settings.Timeout)
	}
	return settings
}

// CheckAnalysis checks an analysis action.
func (v *Validator) CheckAnalysis(field string, action *v1alpha1.AnalysisAction, settings analysis.Settings) {
	switch {
	case settings.For < 0 || settings.Warmup < 0:
		v.Reject(field, "for and warmup cannot be negative", "Use a duration such as 2m.")
	case settings.Every < minInterval:
		v.Reject(field+".every", "is less than "+minInterval.String(), "Use a duration such as 5s.")
	case settings.For > settings.Timeout:
		v.Reject(field+".for", "is longer than the step's timeout", "Shorten it, or lengthen the timeout.")
	case settings.Warmup >= settings.Timeout:
		v.Reject(field, "the warm-up of "+settings.Warmup.String()+" takes all of the step's timeout, so no request would be counted",
			"Set a shorter warmup, or lengthen the timeout.")
	}
	if limit := action.MaxErrorRate; limit != nil && (*limit < 0 || *limit > 1) {
		v.Reject(field+".maxErrorRate", "must be from 0 to 1", "Write a share, such as 0.05 for 5%.")
	}
	if !unsetOrOneOf(action.OnInconclusive, v1alpha1.OnInconclusiveWait, v1alpha1.OnInconclusiveAbort) {
		v.Reject(field+".onInconclusive", fmt.Sprintf("%q is not a policy", action.OnInconclusive), "Use Wait or Abort.")
	}
	v.checkAnalysisMetrics(field, action)
	v.checkAnalysisSource(field, action)
}

func (v *Validator) checkAnalysisMetrics(field string, action *v1alpha1.AnalysisAction) {
	if _, err := analysis.ParseSelector(action.Errors.Metric); err != nil && action.Errors.Metric != "" {
		v.RejectError(field+".errors.metric", err, "Write the name of a counter, such as http_requests_total. It may have label matchers.")
	}
	if _, err := analysis.ParseMatchers(action.Errors.Bad); err != nil && action.Errors.Bad != "" {
		v.RejectError(field+".errors.bad", err, `Write PromQL label matchers, such as 'code=~"5.."'.`)
	}
	if action.Latency.Histogram == "" {
		return
	}
	if _, err := analysis.ParseSelector(action.Latency.Histogram); err != nil {
		v.RejectError(field+".latency.histogram", err, "Write the name of a histogram, such as http_request_duration_seconds.")
	}
	if action.Latency.Ignore {
		v.Reject(field+".latency", "has both histogram and ignore", "Remove one of them.")
	}
}

// checkAnalysisSource checks the fields that say where the metrics come from.
func (v *Validator) checkAnalysisSource(field string, action *v1alpha1.AnalysisAction) {
	if port := action.Port; port != nil && (*port < 1 || *port > 65535) {
		v.Reject(field+".port", "must be from 1 to 65535", "Give the port on which the pods serve their metrics.")
	}
	if _, err := url.ParseRequestURI(action.Path); action.Path != "" && (err != nil || !strings.HasPrefix(action.Path, "/")) {
		v.Reject(field+".path", "is not the path of a URL", "Write it with its leading slash, such as /metrics.")
	}
	usesPrometheus := action.Prometheus != ""
	switch {
	case usesPrometheus && (action.Port != nil || action.Path != ""):
		v.Reject(field, "port and path have no effect with prometheus, because Sluice does not scrape the pods then", "Remove them.")
	case strings.ContainsAny(action.Prometheus, "?#"):
		v.rejectPrometheusURL(field)
	case action.SecretRef != nil && (!usesPrometheus || action.SecretRef.Name == ""):
		v.Reject(field+".secretRef", "needs a name, and is only sent to Prometheus", "Write secretRef: {name: NAME} and set prometheus.")
	}
}

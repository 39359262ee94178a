package analysis

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/labels"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/problem"
)

// maxCount is the highest value that a series may have. Above it a float64 cannot count single requests, and sums could overflow.
const maxCount = 1 << 53

// Series is one sample of a pod's metrics. The labels include the metric's name.
type Series struct {
	Labels labels.Labels
	Value  float64
}

// Name returns the name of the series' metric.
func (s Series) Name() string { return s.Labels.Get(model.MetricNameLabel) }

// Reader picks the series that an analysis needs out of a pod's metrics.
type Reader struct {
	// counters and buckets hold the matchers of each wanted metric, by the name of its series.
	counters, buckets map[string]Matchers
	// bad is nil unless the user has said which series are errors.
	bad Matchers
	// named holds the names of the series that the user has chosen, and so may have mistyped.
	named []string
}

// NewReader returns the Reader for a step's settings.
func NewReader(s Settings) (r Reader, err error) {
	r = Reader{counters: map[string]Matchers{}, buckets: map[string]Matchers{}}
	if s.Bad != "" {
		if r.bad, err = ParseMatchers(s.Bad); err != nil {
			return r, err
		}
	}
	var counter, histogram Selector
	if s.ErrorMetric != "" {
		if counter, err = ParseSelector(s.ErrorMetric); err != nil {
			return r, err
		}
	}
	histogram.Matchers = counter.Matchers
	if s.Histogram != "" {
		if histogram, err = ParseSelector(s.Histogram); err != nil {
			return r, err
		}
	}
	if s.ErrorMetric != "" {
		r.named = append(r.named, counter.Name, counter.Name+countSuffix)
	}
	if s.Histogram != "" {
		r.named = append(r.named, strings.TrimSuffix(histogram.Name, bucketSuffix)+bucketSuffix)
	}
	for _, c := range s.conventions() {
		r.counters[c.counter] = counter.Matchers
		if c.histogram != "" {
			r.buckets[c.histogram+bucketSuffix] = histogram.Matchers
		}
	}
	return r, nil
}

// conventions returns the metrics to look for, in order of preference. The settings must be valid.
func (s Settings) conventions() []convention {
	wanted := slices.Clone(conventions)
	if counter, err := ParseSelector(s.ErrorMetric); err == nil {
		// The name may be that of a histogram, or of its count.
		own := []convention{{counter.Name, strings.TrimSuffix(counter.Name, countSuffix)}, fromHistogram(counter.Name)}
		wanted = append(slices.DeleteFunc(wanted, func(c convention) bool { return c.counter != counter.Name }), own...)
	}
	histogram, err := ParseSelector(s.Histogram)
	for i := range wanted {
		if err == nil || s.IgnoreLatency {
			wanted[i].histogram = strings.TrimSuffix(histogram.Name, bucketSuffix)
		}
	}
	return wanted
}

// SeriesNames returns the names of the series that Read uses.
func (r Reader) SeriesNames() []string {
	return slices.Concat(slices.Sorted(maps.Keys(r.counters)), slices.Sorted(maps.Keys(r.buckets)))
}

// Wants reports whether Read has a use for the series of a name.
func (r Reader) Wants(name string) bool { return r.uses(name) || r.resemblesNamed(name) }

func (r Reader) uses(name string) bool {
	_, isCounter := r.counters[name]
	_, isBucket := r.buckets[name]
	return isCounter || isBucket
}

func (r Reader) resemblesNamed(name string) bool { return problem.Nearest(name, r.named) != "" }

// LabelNames returns the names of the labels that Read uses.
func (r Reader) LabelNames() []string {
	names := slices.Concat(httpStatusLabels, grpcStatusLabels, pathLabels, grpcMethodLabels,
		[]string{model.MetricNameLabel, labels.BucketLabel, istioReporterLabel, envoyListenerLabel})
	lists := slices.Concat(slices.Collect(maps.Values(r.counters)), slices.Collect(maps.Values(r.buckets)), []Matchers{r.bad})
	for _, matcher := range slices.Concat(lists...) {
		names = append(names, matcher.Name)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Read adds up one pod's series. probePaths holds the paths of the pod's probes and metrics, whose requests are not counted.
func (r Reader) Read(all []Series, probePaths []string) Counters {
	c := newCounters()
	hasStatus := map[string]bool{}
	for _, series := range all {
		if isCount := series.Value >= 0 && series.Value <= maxCount; !isCount || !isServedRequest(series.Labels, probePaths) {
			continue
		}
		name, count := series.Name(), int64(series.Value)
		if !r.uses(name) && !c.Similar[name] && r.resemblesNamed(name) {
			c.Similar[name] = true
		}
		if matchers, wanted := r.counters[name]; wanted && matchers.match(series.Labels) {
			counts := v1alpha1.Counts{Total: count}
			isError, known := r.classify(series.Labels)
			if isError {
				counts.Bad = count
			}
			c.Requests[name], hasStatus[name] = plus(c.Requests[name], counts), hasStatus[name] || known
		}
		if matchers, wanted := r.buckets[name]; wanted && matchers.match(series.Labels) {
			if bound, err := strconv.ParseFloat(series.Labels.Get(labels.BucketLabel), 64); err == nil && !math.IsNaN(bound) {
				c.addToBucket(strings.TrimSuffix(name, bucketSuffix), bound, count)
			}
		}
	}
	for name, known := range hasStatus {
		if known {
			continue
		}
		if c.Requests[name].Total > 0 {
			c.NoStatus[name] = true
		}
		delete(c.Requests, name)
	}
	return c
}

func (r Reader) classify(series labels.Labels) (isError, known bool) {
	if r.bad == nil {
		return statusOf(series)
	}
	return r.bad.match(series), r.bad.applyTo(series)
}

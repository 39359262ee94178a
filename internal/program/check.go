package program

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/spec"
)

// SampleKey is the key of a good sample's value, in the data that its Call returns.
const SampleKey = "value"

// Query says how a check gets one number from its Call, and which values are good. It has either Text or Value.
type Query struct {
	// Text is a PromQL query.
	Text string `json:"text"`
	// Value is a CEL expression that reads the number from the response.
	Value string   `json:"value,omitempty"`
	Min   *float64 `json:"min,omitempty"`
	Max   *float64 `json:"max,omitempty"`
}

// Sampling says how often a check takes a sample, and how many samples decide its result.
type Sampling struct {
	Every time.Duration `json:"every"`
	// Good is the number of good samples needed to pass. Elapsed time proves nothing, as no driver may have been running.
	Good int32 `json:"good"`
	// Tolerated is the number of bad samples that do not fail the check.
	Tolerated int32 `json:"tolerated,omitempty"`
}

// BoundsError means that a response held a number, which is outside the check's bounds.
// The message starts with that number, which the dashboard plots.
type BoundsError string

func (e BoundsError) Error() string { return string(e) }

func (c *compiler) addCheck(s step) {
	written := s.Check
	task := s.taskWithScope(Check, c.release)
	task.Repeats = true
	at := site{s, s.field + ".check", task.Scope}
	if c.validator.CheckSampleSource(at.field, written) {
		task.Call = c.compileSampleCall(at, written)
	}
	if c.validator.CheckSampling(at.field, written, task.Timeout) {
		// One sample at the start, and one at the end of each interval.
		window, interval := spec.SamplingOf(written)
		intervals := min((window+interval-1)/interval, math.MaxInt32-1)
		task.Sampling = &Sampling{Every: interval, Good: int32(intervals) + 1, Tolerated: written.Failures}
	}
	c.tasks.add(task)
	if s.Background && !c.tasks.undoing {
		c.tasks.backgroundChecks = append(c.tasks.backgroundChecks, task.ID)
	}
}

// compileSampleCall returns the template of the request for one sample.
func (c *compiler) compileSampleCall(at site, written *v1alpha1.CheckAction) *Call {
	if written.HTTP == nil {
		c.expressions.checkURL(at.child("prometheus"), written.Prometheus, stepEnv)
		c.expressions.checkTemplate(at.child("query"), written.Query)
		call := newPrometheusCall(written.Prometheus, written.SecretRef)
		call.Query = &Query{Text: written.Query, Min: written.Min, Max: written.Max}
		return call
	}
	call := c.compileCall(at.child("http"), written.HTTP, sampleEnvs)
	call.Query = &Query{Value: written.Value, Min: written.Min, Max: written.Max}
	c.expressions.checkNumber(at.child("value"), written.Value, sampleEnvs.response)
	return call
}

// CallTimeout returns how long one of a task's requests may take.
func (t Task) CallTimeout() time.Duration {
	if t.Sampling != nil {
		return defaultCallTimeout
	}
	return t.Timeout
}

// IsPrometheus reports whether the call is a check's query to Prometheus.
func (c *Call) IsPrometheus() bool { return c.Query != nil && c.Query.Value == "" }

// hasValue reports whether the call belongs to a check with http and value. The call may be nil.
func (c *Call) hasValue() bool { return c != nil && c.Query != nil && c.Query.Value != "" }

// readSample returns the number in the response to a check's request.
func (c *Call) readSample(response Response, variables Variables) (float64, error) {
	if c.IsPrometheus() {
		return parsePrometheusSample(response)
	}
	if err := c.checkExpected(response, variables); err != nil {
		return 0, err
	}
	number, err := sampleEnvs.response.Number(c.Query.Value)
	if err != nil {
		return 0, err
	}
	value, err := number.Eval(variables.withResponse(response))
	if err != nil {
		return 0, fmt.Errorf("no value in the response: %w", err)
	}
	return value, nil
}

// judge returns the data of a good sample, or an error that says why the sample is bad.
func (q *Query) judge(value float64) (map[string]string, error) {
	text := strconv.FormatFloat(value, 'g', 6, 64)
	switch {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return nil, errors.New("the value is " + text)
	case q.Min != nil && value < *q.Min:
		return nil, BoundsError(fmt.Sprintf("%s is below the min of %g", text, *q.Min))
	case q.Max != nil && value > *q.Max:
		return nil, BoundsError(fmt.Sprintf("%s is above the max of %g", text, *q.Max))
	}
	return map[string]string{SampleKey: text}, nil
}

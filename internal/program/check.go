package program

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"strconv"
	"strings"
	"time"

	"sluice.dev/sluice/internal/expr"
)

const (
	defaultEvery                = 10 * time.Second
	shortestEvery, longestEvery = time.Second, 30 * time.Second
	// SampleKey holds a good sample's value, in the data of its call.
	SampleKey = "value"
)

// Query makes a Call ask Prometheus for one number.
type Query struct {
	Text string   `json:"text"`
	Min  *float64 `json:"min,omitempty"`
	Max  *float64 `json:"max,omitempty"`
}

// Sampling says how often a check asks, and what it takes to pass.
type Sampling struct {
	Every time.Duration `json:"every"`
	// Good is the number of good samples that it needs. Time alone proves nothing: there may have been no driver.
	Good int32 `json:"good"`
	// Tolerated is the number of bad ones that it survives.
	Tolerated int32 `json:"tolerated,omitempty"`
}

func (c *compiler) check(s step) {
	written, task := s.Check, s.task(Check)
	task.Repeats, task.Scope, task.Target.Bundle = true, Scope{}, c.objects.Bundle
	task.Call = &Call{Method: "GET", URL: strings.TrimSuffix(written.Prometheus, "/") + "/api/v1/query", Query: &Query{Text: written.Query, Min: written.Min, Max: written.Max}}
	if written.SecretRef != nil {
		task.Call.Secret = written.SecretRef.Name
	}
	c.checkURL(s, ".check.prometheus", written.Prometheus, task.Scope)
	c.template(s, ".check.query", written.Query, task.Scope)

	var window time.Duration
	every := defaultEvery
	if written.For != nil {
		window = written.For.Duration
		every = min(max(window/10, shortestEvery), longestEvery)
	}
	if written.Every != nil {
		every = written.Every.Duration
	}
	switch {
	case strings.ContainsAny(written.Prometheus, "?#"):
		c.refuse(s.field+".check.prometheus", "it has a query or a fragment", "Give the server's own URL, such as http://prometheus.monitoring:9090.")
	case strings.TrimSpace(written.Query) == "":
		c.refuse(s.field+".check", "it has no query", "Give PromQL that yields one number.")
	case written.Min == nil && written.Max == nil:
		c.refuse(s.field+".check", "it has neither min nor max, so no value could fail it", "Give one of them, such as max: 0.01.")
	case written.Min != nil && written.Max != nil && *written.Min > *written.Max:
		c.refuse(s.field+".check.min", "it is more than max", "Swap them.")
	case window < 0 || written.Failures < 0:
		c.refuse(s.field+".check", "for and failures cannot be negative", "Use a duration such as 5m, and a count.")
	case every < shortestEvery:
		c.refuse(s.field+".check.every", "it is less than "+shortestEvery.String(), "Use the interval at which Prometheus scrapes, or more.")
	case task.Timeout > 0 && task.Timeout < window:
		c.refuse(s.field+".check.for", "it is longer than the step's timeout", "Shorten it, or lengthen the timeout.")
	default:
		task.Sampling = &Sampling{Every: every, Good: int32(min((window+every-1)/every, math.MaxInt32-1)) + 1, Tolerated: written.Failures}
	}
	c.add(task)
	if s.Background && !c.undoing {
		c.watching = append(c.watching, task.ID)
	}
}

// CallTimeout returns how long one of a task's requests may take.
func (t Task) CallTimeout() time.Duration {
	if t.Sampling != nil {
		return defaultCallTimeout
	}
	return t.Timeout
}

func (q *Query) parameters(variables Variables) (string, error) {
	text, err := render(q.Text, variables, expr.InPromQL)
	return "?" + url.Values{"query": {text}}.Encode(), err
}

// judge returns the value of a good sample, and otherwise says what is wrong with it.
func (q *Query) judge(answer Answer) (map[string]string, error) {
	value, err := sampleOf(answer)
	text := strconv.FormatFloat(value, 'g', 6, 64)
	switch {
	case err != nil:
		return nil, err
	case math.IsNaN(value) || math.IsInf(value, 0):
		return nil, errors.New("the value is " + text)
	case q.Min != nil && value < *q.Min:
		return nil, fmt.Errorf("%s is below the min of %g", text, *q.Min)
	case q.Max != nil && value > *q.Max:
		return nil, fmt.Errorf("%s is above the max of %g", text, *q.Max)
	}
	return map[string]string{SampleKey: text}, nil
}

func sampleOf(answer Answer) (float64, error) {
	var document struct {
		Status, Error string
		Data          struct {
			ResultType string
			Result     json.RawMessage
		}
	}
	if json.Unmarshal([]byte(answer.Body), &document) != nil || document.Status != "success" || answer.Status != 200 {
		return 0, fmt.Errorf("status %d: %s", answer.Status, cmp.Or(document.Error, "this is not an answer of Prometheus's"))
	}
	var pair []json.RawMessage
	switch kind := document.Data.ResultType; kind {
	case "scalar":
		_ = json.Unmarshal(document.Data.Result, &pair)
	case "vector":
		var series []struct{ Value []json.RawMessage }
		_ = json.Unmarshal(document.Data.Result, &series)
		if len(series) == 0 {
			return 0, errors.New("no data; if the pods are new, put a wait before the check, or tolerate some failures")
		}
		if len(series) > 1 {
			return 0, fmt.Errorf("the query gives %d series; make them one, with sum or max", len(series))
		}
		pair = series[0].Value
	default:
		return 0, fmt.Errorf("the query gives a %s, and not one number", kind)
	}
	var text string
	if len(pair) != 2 || json.Unmarshal(pair[1], &text) != nil {
		return 0, errors.New("the query gives no number")
	}
	return strconv.ParseFloat(text, 64)
}

package program

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/expr"
)

// newPrometheusCall returns a request to Prometheus' query API, without its query. secret may be nil.
func newPrometheusCall(address string, secret *v1alpha1.SecretRef) *Call {
	call := &Call{Method: "GET", URL: strings.TrimSuffix(address, "/") + "/api/v1/query"}
	if secret != nil {
		call.Secret = secret.Name
	}
	return call
}

func (q *Query) parameters(variables Variables) (string, error) {
	text, err := render(stepEnv, q.Text, variables, expr.InPromQL)
	return "?" + url.Values{"query": {text}}.Encode(), err
}

// isPromQLInfo reports whether a warning is only advice on the query, such as "metric might not be a counter".
// Prometheus 3 lists those under infos, but Thanos and some versions of Prometheus 2 list them under warnings.
func isPromQLInfo(warning string) bool { return strings.HasPrefix(warning, "PromQL info:") }

// QueryResult is the data of a response from Prometheus' query API.
type QueryResult struct {
	ResultType string
	Result     json.RawMessage
}

// ParseQueryResult returns the result of a query, or an error if the query has failed or the result may be incomplete.
func ParseQueryResult(response Response) (QueryResult, error) {
	var document struct {
		Status, Error string
		Warnings      []string
		// IsPartial is how VictoriaMetrics reports a partial result.
		IsPartial bool
		Data      QueryResult
	}
	if json.Unmarshal([]byte(response.Body), &document) != nil || document.Status != "success" || response.Status != 200 {
		return QueryResult{}, fmt.Errorf("status %d: %s", response.Status, cmp.Or(document.Error, "this is not a Prometheus response"))
	}
	// A partial result may lack exactly the series that would fail the check.
	if warnings := slices.DeleteFunc(document.Warnings, isPromQLInfo); len(warnings) > 0 {
		return QueryResult{}, fmt.Errorf("the result may be incomplete, because the server warns: %s", strings.Join(warnings, "; "))
	}
	if document.IsPartial {
		return QueryResult{}, errors.New("the result is incomplete: the server marks it as partial")
	}
	return document.Data, nil
}

func parsePrometheusSample(response Response) (float64, error) {
	data, err := ParseQueryResult(response)
	if err != nil {
		return 0, err
	}
	var pair []json.RawMessage
	switch kind := data.ResultType; kind {
	case "scalar":
		_ = json.Unmarshal(data.Result, &pair)
	case "vector":
		var series []struct{ Value []json.RawMessage }
		_ = json.Unmarshal(data.Result, &series)
		if len(series) == 0 {
			return 0, errors.New("no data; put a wait before the check if the pods are new, and use `or vector(0)` for a series that may not exist")
		}
		if len(series) > 1 {
			return 0, fmt.Errorf("the query returns %d series; aggregate them with sum or max", len(series))
		}
		pair = series[0].Value
	default:
		return 0, fmt.Errorf("the query returns a %s, and not one number", kind)
	}
	var text string
	if len(pair) != 2 || json.Unmarshal(pair[1], &text) != nil {
		return 0, errors.New("the query returns no number")
	}
	return strconv.ParseFloat(text, 64)
}

package scrape

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sluice.dev/sluice/internal/analysis"
	"sluice.dev/sluice/internal/slicesx"
)

func TestParseExposition(t *testing.T) {
	const (
		text        = "# TYPE jobs_total counter\njobs_total{code=\"200\",} 3.0 1700000000000\nother 1\n"
		openMetrics = "# TYPE jobs counter\njobs_total{code=\"200\"} 3 # {trace_id=\"abc\"} 1 1700000000.5\njobs_created{code=\"200\"} 17\n" +
			"# TYPE build info\nbuild_info{version=\"1\"} 1\n# EOF\n"
		openMetricsType = "application/openmetrics-text; version=1.0.0; charset=utf-8"
	)
	for name, test := range map[string]struct {
		body, contentType string
		valid             bool
	}{
		"text":                   {text, "text/plain; version=0.0.4", true},
		"no content type":        {text, "", true},
		"a wrong content type":   {text, "application/octet-stream", true},
		"OpenMetrics":            {openMetrics, openMetricsType, true},
		"OpenMetrics, cut short": {strings.TrimSuffix(openMetrics, "# EOF\n"), openMetricsType, false},
		"a page":                 {"<html><body>shop</body></html>", "text/html", false},
		"JSON":                   {`{"jobs_total": 3}`, "application/json", false},
	} {
		series, err := parseExposition([]byte(test.body), test.contentType, func(name string) bool { return name == "jobs_total" })
		got := slicesx.Map(series, func(s analysis.Series) string { return fmt.Sprint(s.Labels, " ", s.Value) })
		if (err == nil) != test.valid || (test.valid && !slices.Equal(got, []string{`{__name__="jobs_total", code="200"} 3`})) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func FuzzCounters(f *testing.F) {
	f.Add("http_requests_total{code=\"500\"} 3\nhttp_request_duration_seconds_bucket{le=\"+Inf\"} 3\n", "text/plain")
	f.Add("istio_requests_total{response_code=\"200\"} 1e3\n# EOF\n", "application/openmetrics-text")
	reader, err := analysis.NewReader(analysis.Settings{})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, body, contentType string) {
		series, _ := parseExposition([]byte(body), contentType, reader.Wants)
		for name, counts := range reader.Read(series, nil).Requests {
			if counts.Bad < 0 || counts.Bad > counts.Total {
				t.Errorf("%s has the counts %+v", name, counts)
			}
		}
	})
}

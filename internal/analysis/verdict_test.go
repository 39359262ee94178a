package analysis

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/prometheus/model/labels"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
)

const (
	counter   = "http_requests_total"
	histogram = "http_request_duration_seconds"
)

var defaults = Settings{For: time.Minute, Every: 5 * time.Second, Warmup: 10 * time.Second, Timeout: 10 * time.Minute}

// server is a pod that serves the same requests in every interval. Its fast requests take up to 10ms, and its slow ones over 25ms.
type server struct {
	requests, errors, slow int64
	// tamper, if set, changes what a scrape finds.
	tamper func(scrape int, pod *Pod)
}

func (s server) at(uid types.UID, scrape int) Pod {
	n, c := int64(scrape+1), newCounters()
	if s.requests > 0 {
		c.Requests[counter] = counts(n*s.errors, n*s.requests)
		notSlow := n * (s.requests - s.slow)
		c.Latency[histogram] = Histogram{0.01: min(n*s.requests*9/10, notSlow), 0.025: notSlow, 0.05: n * s.requests, math.Inf(1): n * s.requests}
	}
	pod := Pod{Name: "web-" + string(uid), UID: uid, Counters: &c, Containers: []Container{{Name: "app"}}, ProbesPerSecond: 0.3}
	if s.tamper != nil {
		s.tamper(scrape, &pod)
	}
	return pod
}

// analyze runs an analysis to its verdict. The status goes through JSON after each scrape, as it does in a cluster.
func analyze(t *testing.T, s Settings, candidate, current server) (Judgement, v1alpha1.AnalysisStatus) {
	t.Helper()
	var status v1alpha1.AnalysisStatus
	tracker := NewTracker(time.Time{})
	for i := 0; ; i++ {
		scrape := Scrape{Workload: "deployment/web", Candidate: []Pod{candidate.at("new", i)}, Current: []Pod{current.at("old", i)}}
		interval := tracker.Next([]Scrape{scrape}, time.Time{}.Add(time.Duration(i)*s.Every))
		encoded, err := json.Marshal(s.Add(status, interval))
		if status = (v1alpha1.AnalysisStatus{}); err != nil || json.Unmarshal(encoded, &status) != nil {
			t.Fatalf("the status does not survive JSON: %v", err)
		}
		if judgement := s.Judge(status, Judgement{}, true); judgement.Verdict != "" {
			return judgement.NamingPod(status, interval), status
		}
	}
}

func TestVerdicts(t *testing.T) {
	const pass, fail, inconclusive = v1alpha1.VerdictPass, v1alpha1.VerdictFail, v1alpha1.VerdictInconclusive
	good, stable := server{requests: 200, errors: 1, slow: 2}, server{requests: 1800, errors: 9, slow: 18}
	with := func(s server, tamper func(int, *Pod)) server {
		s.tamper = tamper
		return s
	}
	noHistogram := func(_ int, pod *Pod) { clear(pod.Counters.Latency) }
	restartsAt := func(oom bool, scrapes ...int) func(int, *Pod) {
		return func(scrape int, pod *Pod) {
			for _, at := range scrapes {
				if scrape >= at {
					pod.Containers[0].Restarts++
					pod.Containers[0].OOMKilled = oom
				}
			}
		}
	}
	ceiling := defaults
	ceiling.MaxErrorRate = new(0.05)
	named := defaults
	named.Histogram = "other_seconds"

	for name, test := range map[string]struct {
		settings           *Settings
		candidate, current server
		want               v1alpha1.Verdict
		says               string
	}{
		"equal versions": {nil, good, stable, pass, "errors: 0.5% of 2,400 requests, against 0.5% of 21,600; " +
			"latency p90: 10% of 2,400 requests over 10ms, against 10% of 21,600; latency p99: 1% of 2,400 requests over 25ms, " +
			"against 1% of 21,600 (from http_requests_total and http_request_duration_seconds)"},
		"more errors": {
			nil,
			server{requests: 200, errors: 10, slow: 2},
			stable, fail,
			"errors: 5% of 800 requests, against 0.5% of 7,200 (from http_requests_total)",
		},
		"a slower tail": {
			nil,
			server{requests: 200, errors: 1, slow: 20},
			stable, fail,
			"latency p99: 10% of 800 requests over 25ms, against 1% of 7,200 (from http_request_duration_seconds)",
		},
		"no histogram": {nil, with(good, noHistogram), with(stable, noHistogram), pass, "latency is not compared"},
		"the candidate has lost its histogram": {
			nil, with(good, noHistogram), stable, inconclusive,
			"the candidate does not export the buckets of http_request_duration_seconds; set latency.histogram",
		},
		"a histogram that does not exist": {&named, good, stable, inconclusive, "does not export the buckets of other_seconds"},
		"buckets that are too small": {nil, good, with(stable, func(_ int, pod *Pod) {
			h := pod.Counters.Latency[histogram]
			h[0.01], h[0.025], h[0.05] = 0, 0, 0
		}), inconclusive, "most requests are slower than the largest bucket"},
		"little traffic": {
			nil,
			server{requests: 10},
			server{requests: 90},
			inconclusive,
			"inconclusive after 10m0s: an equally good candidate needs about 3,000 more requests to pass, which is 25m0s at this rate",
		},
		"no traffic":               {nil, server{}, server{}, inconclusive, "no pod has had requests, or none exports a well-known counter"},
		"none for the candidate":   {nil, server{}, stable, inconclusive, "the candidate has had no requests, or does not export " + counter},
		"none for the old version": {nil, good, server{}, inconclusive, "the current version has had no requests"},
		"only probes": {
			nil, with(good, func(_ int, pod *Pod) { pod.ProbesPerSecond = 40 }), stable, inconclusive,
			"hardly more requests than its probes",
		},
		"a pod stops answering": {nil, with(good, func(scrape int, pod *Pod) {
			if scrape > 10 {
				pod.Counters, pod.Problem = nil, "cannot scrape pod web-1"
			}
		}), stable, inconclusive, "cannot scrape pod web-1"},
		"one reset": {nil, with(good, func(scrape int, pod *Pod) { *pod = good.at("new", scrape%9) }), stable, pass, "errors: 0.5%"},
		"counters of several processes": {
			nil, with(good, func(scrape int, pod *Pod) { *pod = good.at("new", scrape*(1+scrape%2*9)) }),
			stable, inconclusive, "times without a restart",
		},
		"one restart":   {nil, with(good, restartsAt(false, 4)), stable, pass, "restarts: 1 in 1 pod, against 0 in 1"},
		"two restarts":  {nil, with(good, restartsAt(false, 1, 6)), stable, fail, "restarts: 2 in 1 pod, against 0 in 1 (last in pod web-new)"},
		"both restart":  {nil, with(good, restartsAt(true, 4, 6)), with(stable, restartsAt(true, 3, 7)), pass, "restarts: 2"},
		"an OOM kill":   {nil, with(good, restartsAt(true, 4)), stable, fail, "OOM kills: 1 in 1 pod, against 0 in 1 (last in pod web-new)"},
		"both are down": {nil, server{requests: 200, errors: 200}, server{requests: 1800, errors: 1800}, inconclusive, "set maxErrorRate"},
		"both are above the limit": {
			&ceiling,
			server{requests: 200, errors: 20},
			server{requests: 1800, errors: 180},
			fail,
			"errors: 10% of",
		},
		"both are below the limit": {&ceiling, good, stable, pass, "errors: 0.5%"},
	} {
		settings := defaults
		if test.settings != nil {
			settings = *test.settings
		}
		if got, _ := analyze(t, settings, test.candidate, test.current); got.Verdict != test.want || !strings.Contains(got.Message, test.says) {
			t.Errorf("%s: got %s: %s\nwant %s: %s", name, got.Verdict, got.Message, test.want, test.says)
		}
	}
}

func TestAMistypedMetricGetsASuggestion(t *testing.T) {
	exported := []Series{
		{labels.FromStrings("__name__", "orders_total", "code", "200"), 100},
		{labels.FromStrings("__name__", "order_seconds_count", "code", "200"), 100},
		{labels.FromStrings("__name__", "order_seconds_bucket", "code", "200", "le", "+Inf"), 100},
	}
	for _, test := range []struct{ counter, histogram, ending string }{
		{`order_total{code!="404"}`, "", "did you mean orders_total?"},
		{"order_secnods", "", "did you mean order_seconds?"},
		{"orders_total", "order_second", "did you mean order_seconds?"},
		{"payments_total", "", "correct errors.metric"},
	} {
		settings := defaults
		settings.ErrorMetric, settings.Histogram = test.counter, test.histogram
		reader, err := NewReader(settings)
		if err != nil {
			t.Fatal(err)
		}
		scraped := slices.DeleteFunc(slices.Clone(exported), func(s Series) bool { return !reader.Wants(s.Name()) })
		pods := server{tamper: func(_ int, pod *Pod) { pod.Counters = new(reader.Read(scraped, nil)) }}
		if _, status := analyze(t, settings, pods, pods); !strings.HasSuffix(status.Workloads[0].Problem, test.ending) {
			t.Errorf("%+v: got %s", test, status.Workloads[0].Problem)
		}
	}
}

func TestNothingPassesBeforeFor(t *testing.T) {
	busy := server{requests: 100_000}
	if _, status := analyze(t, defaults, busy, busy); status.Elapsed.Duration != defaults.For {
		t.Errorf("it passed after %s, want %s", status.Elapsed.Duration, defaults.For)
	}
}

func TestANewProcessCountsNoRequestTwiceAndFindsARestartInBetween(t *testing.T) {
	lastScrape := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	pod := func(uid types.UID, exitedAt time.Time) Pod {
		p := server{requests: 100}.at(uid, 50)
		p.Containers[0] = Container{Name: "app", Restarts: 7, ExitedAt: exitedAt, OOMKilled: true}
		return p
	}
	scrape := Scrape{Candidate: []Pod{pod("new", lastScrape.Add(time.Minute))}, Current: []Pod{pod("old", lastScrape.Add(-time.Minute))}}
	interval := NewTracker(lastScrape).Next([]Scrape{scrape}, lastScrape.Add(time.Hour))
	w := interval.Workloads[0]
	if interval.Length != 0 || w.Candidate.Increase.HasRequests() || w.Candidate.OOMKills != 1 || w.Current.Restarts != 0 {
		t.Errorf("the first interval is %+v", interval)
	}
}

func TestPooledEvidenceDecidesWhatNoTargetCanAlone(t *testing.T) {
	short := defaults
	short.Timeout = time.Minute
	for want, candidate := range map[v1alpha1.Verdict]server{
		v1alpha1.VerdictPass: {requests: 200}, v1alpha1.VerdictFail: {requests: 200, errors: 2},
	} {
		current := server{requests: 1800, errors: 3 * candidate.errors}
		alone, status := analyze(t, short, candidate, current)
		pooled := Pool([]v1alpha1.AnalysisStatus{status, status, status})
		got := short.Judge(status, pooled, true)
		if alone.Verdict != v1alpha1.VerdictInconclusive || got.Verdict != want || !strings.HasPrefix(got.Message, "in 3 targets together, ") {
			t.Errorf("want %s, but alone it is %+v, and pooled %+v", want, alone, got)
		}
	}
}

func TestOtherTargetsDoNotPassOneWithoutTrafficOrWithErrors(t *testing.T) {
	short := defaults
	short.Timeout = time.Minute
	for name, candidate := range map[string]server{"no traffic": {}, "errors": {requests: 20, errors: 1}} {
		// The warm-up leaves two intervals, which are too few to fail it.
		short.Warmup = 50 * time.Second
		_, status := analyze(t, short, candidate, server{requests: 1800})
		if got := short.Judge(status, Judgement{Verdict: v1alpha1.VerdictPass}, true); got.Verdict != v1alpha1.VerdictInconclusive {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

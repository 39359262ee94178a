package scrape

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"

	"sluice.dev/sluice/internal/analysis"
	"sluice.dev/sluice/internal/kube"
)

// The limits of one request to a pod. The size is that after decompression.
const (
	requestTimeout = 5 * time.Second
	maxBodyBytes   = 16 << 20
)

const acceptedFormats = "application/openmetrics-text;version=1.0.0,text/plain;version=0.0.4;q=0.9,*/*;q=0.1"

// notMetrics is the error of a port that speaks HTTP, but has no metrics at the path that was tried.
type notMetrics string

func (e notMetrics) Error() string { return string(e) }

// forwardError means that the API server has not opened a port-forward, as opposed to the pod not answering through it.
type forwardError struct{ error }

// podClient scrapes one pod through port-forwards, which it keeps open.
type podClient struct {
	pod    *corev1.Pod
	client *http.Client
	close  context.CancelFunc
	// wanted reports whether to keep the series of a name.
	wanted func(name string) bool
	// found holds the endpoints that have counted requests, each with its one path. Until there are any, all are tried.
	found []endpoint
}

func newPodClient(ctx context.Context, session *kube.Session, pod *corev1.Pod, wanted func(name string) bool) *podClient {
	ctx, cancel := context.WithCancel(ctx)
	transport := &http.Transport{
		DialContext: func(_ context.Context, _, address string) (net.Conn, error) {
			_, text, _ := net.SplitHostPort(address)
			port, _ := strconv.ParseInt(text, 10, 32) // get has formatted it.
			conn, err := session.PortForward(ctx, pod, int32(port))
			if err != nil {
				return nil, forwardError{err}
			}
			return conn, nil
		},
		// The API server has identified the pod already, and no certificate names a pod's IP address.
		TLSClientConfig: &tls.Config{InsecureSkipVerify: true},
	}
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &podClient{pod: pod, client: &http.Client{Transport: transport, CheckRedirect: noRedirects}, close: cancel, wanted: wanted}
}

// read scrapes the pod, and converts its series to counters with count.
func (c *podClient) read(
	ctx context.Context, endpoints []endpoint, count func([]analysis.Series) analysis.Counters,
) (analysis.Counters, error) {
	if len(c.found) == 0 {
		return c.discover(ctx, endpoints, count)
	}
	var all []analysis.Series
	for _, e := range c.found {
		series, err := c.get(ctx, e, e.paths[0])
		if err != nil {
			return analysis.Counters{}, fmt.Errorf("cannot scrape pod %s: %w", c.pod.Name, err)
		}
		all = mergeEndpoints(all, series)
	}
	return count(all), nil
}

// discover tries every endpoint. A pod that serves metrics but no request counter is not an error: it may have had no requests yet.
func (c *podClient) discover(
	ctx context.Context, endpoints []endpoint, count func([]analysis.Series) analysis.Counters,
) (analysis.Counters, error) {
	const fix = "set port and path to where it serves its metrics, or prometheus to read them from there"
	if len(endpoints) == 0 {
		return analysis.Counters{}, fmt.Errorf("cannot scrape pod %s, which declares no port; %s", c.pod.Name, fix)
	}
	var all []analysis.Series
	var firstErr error
	answered := false
	for _, e := range endpoints {
		series, path, err := c.tryPaths(ctx, e)
		firstErr, answered = cmp.Or(firstErr, err), answered || err == nil
		all = mergeEndpoints(all, series)
		if count(series).HasRequests() {
			c.found = append(c.found, endpoint{e.scheme, e.port, []string{path}})
		}
	}
	if !answered {
		return analysis.Counters{}, fmt.Errorf("cannot scrape pod %s: %w; %s", c.pod.Name, firstErr, fix)
	}
	return count(all), nil
}

// tryPaths returns the series at the first of an endpoint's paths that has metrics, or else the error of the first path.
func (c *podClient) tryPaths(ctx context.Context, e endpoint) (series []analysis.Series, path string, firstErr error) {
	for _, path := range e.paths {
		series, err := c.get(ctx, e, path)
		if err == nil {
			return series, path, nil
		}
		firstErr = cmp.Or(firstErr, err)
		if _, speaksHTTP := errors.AsType[notMetrics](err); !speaksHTTP {
			break
		}
	}
	return nil, "", firstErr
}

// get returns the wanted series at one address. Its errors never quote the response, which may be anything that the pod serves.
func (c *podClient) get(ctx context.Context, e endpoint, path string) ([]analysis.Series, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, requestTimeout, fmt.Errorf("no answer within %s", requestTimeout))
	defer cancel()
	// The host is the one that Prometheus would send.
	address := e.scheme + "://" + net.JoinHostPort(cmp.Or(c.pod.Status.PodIP, "localhost"), strconv.Itoa(int(e.port))) + path
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", acceptedFormats)
	request.Header.Set("User-Agent", "sluice")
	response, err := c.client.Do(request)
	if refused, ok := errors.AsType[forwardError](err); ok {
		return nil, refused
	}
	if err != nil {
		return nil, fmt.Errorf("port %d: %w", e.port, cmp.Or(context.Cause(ctx), errors.New("it is closed, or does not speak "+e.scheme)))
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBodyBytes+1))
	at := fmt.Sprintf("%s on port %d", path, e.port)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", at, cmp.Or(context.Cause(ctx), err))
	case response.StatusCode != http.StatusOK:
		return nil, notMetrics(fmt.Sprintf("%s answers with status %d", at, response.StatusCode))
	case len(body) > maxBodyBytes:
		return nil, fmt.Errorf("%s is larger than %d MiB", at, maxBodyBytes>>20)
	}
	series, err := parseExposition(body, response.Header.Get("Content-Type"), c.wanted)
	if err != nil {
		return nil, notMetrics(at + " is in neither Prometheus' text format nor OpenMetrics")
	}
	return series, nil
}

// mergeEndpoints adds the metrics of one more endpoint, apart from those that an earlier one has served. A pod may serve the
// same counters on two ports, as it does when Istio merges the application's metrics with its own.
func mergeEndpoints(earlier, next []analysis.Series) []analysis.Series {
	served := map[string]bool{}
	for _, series := range earlier {
		served[series.Name()] = true
	}
	return append(earlier, slices.DeleteFunc(slices.Clone(next), func(series analysis.Series) bool { return served[series.Name()] })...)
}

package kube

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	retries    = 4
	firstPause = 25 * time.Millisecond
	// retryWindow keeps a slow failure, such as a webhook's timeout of 10 s, from being sat through again.
	retryWindow = 8 * time.Second
)

// Backoff spaces the attempts at one request. They are few and quick: it is for a hiccup, and not for an outage.
type Backoff struct{ paused int }

// Pause waits for the next attempt, and reports whether there is to be one.
func (b *Backoff) Pause(ctx context.Context) bool {
	if b.paused == retries {
		return false
	}
	pause := firstPause << b.paused
	b.paused++
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// Hiccup reports whether the server failed a request, or the connection broke under it. A write may have been made all the same.
func Hiccup(err error) bool {
	var status apierrors.APIStatus
	if errors.As(err, &status) {
		return status.Status().Code >= http.StatusInternalServerError
	}
	return dropped(err)
}

// dropped is false where no connection was made, so that a cluster which is down is reported at once.
func dropped(err error) bool {
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return failed.Op == "read" || failed.Op == "write"
	}
	if err == nil {
		return false
	}
	// net/http exports none of these.
	text := err.Error()
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || strings.Contains(text, "server closed idle connection") ||
		strings.Contains(text, "http2: client connection lost") || strings.Contains(text, "http2: server sent GOAWAY") || strings.Contains(text, "stream error: stream ID")
}

// badObject matches what server-side apply says, with a 500, of an object that it cannot read.
var badObject = regexp.MustCompile(`failed to (create typed patch|convert new) object`)

// retrier repeats the requests that change nothing, after a hiccup.
type retrier struct{ next http.RoundTripper }

func retrying(next http.RoundTripper) http.RoundTripper { return retrier{next} }

func (r retrier) RoundTrip(request *http.Request) (*http.Response, error) {
	if !repeatable(request) {
		return r.next.RoundTrip(request)
	}
	var backoff Backoff
	for began := time.Now(); ; {
		response, body, err := r.whole(request)
		// client-go obeys Retry-After itself.
		again := dropped(err) || (err == nil && response.StatusCode >= http.StatusInternalServerError && response.Header.Get("Retry-After") == "" && !badObject.Match(body))
		if !again || time.Since(began) > retryWindow || !backoff.Pause(request.Context()) {
			return response, err
		}
		if request.GetBody != nil {
			request = request.Clone(request.Context())
			if request.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
	}
}

// whole reads the answer to its end, since a connection may break in the middle of it.
func (r retrier) whole(request *http.Request) (*http.Response, []byte, error) {
	response, err := r.next.RoundTrip(request)
	if err != nil {
		return nil, nil, err
	}
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close() // all that there was is read
	if err != nil {
		return nil, nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, body, nil
}

// WrappedRoundTripper lets client-go reach the transport, to cancel requests and close connections.
func (r retrier) WrappedRoundTripper() http.RoundTripper { return r.next }

// repeatable is true of reads, dry runs and reviews. Streams are left to their readers, who know where they had got to.
func repeatable(request *http.Request) bool {
	query, path := request.URL.Query(), request.URL.Path
	switch {
	case query.Has("watch") || query.Has("follow") || request.Header.Get("Upgrade") != "":
		return false
	case request.Body != nil && request.Body != http.NoBody && request.GetBody == nil:
		return false
	}
	return request.Method == http.MethodGet || query.Has("dryRun") || triesDeletion(request) ||
		strings.HasSuffix(path, "/authentication.k8s.io/v1/selfsubjectreviews") || strings.HasSuffix(path, "/authorization.k8s.io/v1/selfsubjectaccessreviews")
}

// triesDeletion finds the one dry run that says so in its body.
func triesDeletion(request *http.Request) bool {
	if request.Method != http.MethodDelete || request.GetBody == nil {
		return false
	}
	var options metav1.DeleteOptions
	body, err := request.GetBody()
	return err == nil && json.NewDecoder(body).Decode(&options) == nil && len(options.DryRun) > 0
}

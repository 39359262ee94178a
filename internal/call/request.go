package call

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
)

const (
	maxResponseBytes = 1 << 20
	maxRedirects     = 5
	maxExcerptRunes  = 200
)

// run sends a step's request and checks the response. Secrets and tokens are masked in the result.
func (c *Caller) run(ctx context.Context, input Input) plan.CallState {
	ctx, cancel := context.WithTimeoutCause(ctx, input.Timeout, fmt.Errorf("timed out after %s", input.Timeout))
	defer cancel()
	secret, err := c.readSecret(ctx, input.Bundle, input.Namespace, input.Call.Secret)
	if err != nil {
		return plan.CallState{Done: true, Failure: err.Error()}
	}
	secret.mask = secret.mask.WithValues(input.CallbackTokens...)
	failed := func(message string) plan.CallState {
		return plan.CallState{Done: true, Failure: secret.mask.Redact(message)}
	}
	request, err := newRequest(ctx, input, secret.headers)
	if err != nil {
		return failed(err.Error())
	}
	response, err := c.send(request, input.Namespace, secret.tls)
	if err != nil {
		// If the request timed out or was cancelled, the context has the clearer error.
		return failed(cmp.Or(context.Cause(ctx), err).Error())
	}
	// Mask the tokens before the body is truncated: half of a token would not be recognized.
	response.Body = bundle.Mask{}.WithValues(input.CallbackTokens...).Redact(response.Body)
	data, err := input.Call.CheckResponse(response, input.Variables)
	if err != nil {
		return failed(err.Error() + failureDetail(err, response, input.Call))
	}
	for key, value := range data {
		data[key] = secret.mask.Redact(value)
	}
	return plan.CallState{Done: true, Summary: fmt.Sprintf("status %d", response.Status), Data: data}
}

// failureDetail returns a suffix for the error about an unexpected response, usually the start of the body.
// It omits the body if the request contained a Secret, because the server may echo it in an encoding that the mask misses.
func failureDetail(err error, response program.Response, call *program.Call) string {
	excerpt := []rune(strings.Join(strings.Fields(response.Body[:min(len(response.Body), 8*maxExcerptRunes)]), " "))
	_, outOfBounds := errors.AsType[program.BoundsError](err)
	switch {
	case outOfBounds:
		return ""
	case response.Status/100 == 3 && response.Headers["location"] != "":
		return ": a redirect is followed only on the same host, with the same method"
	case call.Secret != "" || call.IsPrometheus() || len(excerpt) == 0:
		return ""
	case len(excerpt) > maxExcerptRunes:
		return ": " + string(excerpt[:maxExcerptRunes]) + "…"
	}
	return ": " + string(excerpt)
}

// send sends a request and reads the response. A Service that is named without a namespace is looked up in namespace.
func (c *Caller) send(request *http.Request, namespace string, tlsConfig *tls.Config) (program.Response, error) {
	transport, err := c.transportFor(request.Context(), request.URL, namespace)
	if err != nil {
		return program.Response{}, err
	}
	transport.TLSClientConfig = tlsConfig.Clone() // net/http modifies it
	response, err := (&http.Client{Transport: transport, CheckRedirect: checkRedirect}).Do(request)
	if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted {
		const message = "the certificate of %s is signed by an unknown authority; put that CA's certificate in the secretRef's Secret, as %s"
		return program.Response{}, fmt.Errorf(message, request.URL.Host, caKey)
	}
	if urlErr, ok := errors.AsType[*url.Error](err); ok {
		// Leave out the URL, because the path of a webhook is often its secret.
		return program.Response{}, fmt.Errorf("no response from %s: %w", request.URL.Host, urlErr.Err)
	}
	if err != nil {
		return program.Response{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
	switch {
	case err != nil:
		return program.Response{}, fmt.Errorf("status %d, but reading the response failed: %w", response.StatusCode, err)
	case len(body) > maxResponseBytes:
		return program.Response{}, fmt.Errorf("status %d, but the response is larger than %d MiB", response.StatusCode, maxResponseBytes>>20)
	}
	answer := program.Response{Status: response.StatusCode, Body: string(body), Headers: map[string]string{}}
	for name, values := range response.Header {
		answer.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return answer, nil
}

func newRequest(ctx context.Context, input Input, fromSecret map[string]string) (*http.Request, error) {
	rendered, err := input.Call.Request(input.Variables)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, rendered.Method, rendered.URL, strings.NewReader(rendered.Body))
	if err != nil {
		return nil, err
	}
	// net/http escapes a space in the path, but sends one in the query as it is, which no server accepts.
	request.URL.RawQuery = strings.ReplaceAll(request.URL.RawQuery, " ", "%20")
	request.Header.Set("User-Agent", "sluice")
	if input.Call.Query != nil {
		// Each sample needs a new response. A server would repeat its first response to an Idempotency-Key.
		request.Header.Set("Cache-Control", "no-cache")
	} else {
		// The request is sent again on a retry, or when another process resumes the release.
		// The key is the same each time, so that the server can detect the duplicate.
		key := bundle.Sum(program.Attempt{Release: input.Attempt.Release, Task: input.Attempt.Task})
		request.Header.Set("Idempotency-Key", string(key))
	}
	for _, headers := range []map[string]string{rendered.Headers, fromSecret} {
		for name, value := range headers {
			request.Header.Set(name, value)
		}
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	return request, nil
}

// checkRedirect follows a redirect only if the scheme, host and method stay the same.
// Otherwise headers and data could leak to another server, or a POST could turn into a GET that does nothing.
func checkRedirect(next *http.Request, previous []*http.Request) error {
	first := previous[0]
	switch {
	case next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method:
		return http.ErrUseLastResponse
	case len(previous) > maxRedirects:
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	return nil
}

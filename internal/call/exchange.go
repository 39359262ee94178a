package call

import (
	"context"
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
	maxAnswer    = 1 << 20
	maxRedirects = 5
	excerptWidth = 200
)

func (c *Caller) perform(ctx context.Context, order Order) plan.CallState {
	ctx, cancel := context.WithTimeoutCause(ctx, order.Timeout, fmt.Errorf("timed out after %s", order.Timeout))
	defer cancel()
	secret, err := c.secretOf(ctx, order)
	if err != nil {
		return plan.CallState{Done: true, Failure: err.Error()}
	}
	secret.mask = secret.mask.And(order.Tokens...)
	answer, err := c.exchange(ctx, order, secret.headers)
	// Before any of it is cut to length.
	answer.Body = bundle.Mask{}.And(order.Tokens...).Hide(answer.Body)
	if ctx.Err() != nil && err != nil {
		err = context.Cause(ctx)
	}
	if err != nil {
		return plan.CallState{Done: true, Failure: secret.mask.Hide(err.Error())}
	}
	data, err := order.Call.Judge(answer, order.Variables)
	if err != nil {
		return plan.CallState{Done: true, Failure: secret.mask.Hide(err.Error() + remark(answer, order.Call))}
	}
	for key, value := range data {
		data[key] = secret.mask.Hide(value)
	}
	return plan.CallState{Done: true, Summary: fmt.Sprintf("status %d", answer.Status), Data: data}
}

// remark adds what helps to understand a bad answer. A server that was sent a secret may repeat it, in any encoding.
func remark(answer program.Answer, call *program.Call) string {
	excerpt := []rune(strings.Join(strings.Fields(answer.Body[:min(len(answer.Body), 8*excerptWidth)]), " "))
	switch {
	case answer.Status/100 == 3 && answer.Headers["location"] != "":
		return ": a redirect is followed only on the same host, with the same method"
	case call.Secret != "" || call.Query != nil || len(excerpt) == 0:
		return ""
	case len(excerpt) > excerptWidth:
		return ": " + string(excerpt[:excerptWidth]) + "…"
	}
	return ": " + string(excerpt)
}

func (c *Caller) exchange(ctx context.Context, order Order, secret map[string]string) (program.Answer, error) {
	request, err := requestOf(ctx, order, secret)
	if err != nil {
		return program.Answer{}, err
	}
	return c.send(request, order.Namespace)
}

func (c *Caller) send(request *http.Request, namespace string) (program.Answer, error) {
	transport, err := c.transportTo(request.Context(), request.URL, namespace)
	if err != nil {
		return program.Answer{}, err
	}
	response, err := (&http.Client{Transport: transport, CheckRedirect: stayOnHost}).Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		// The path of a webhook's URL often is its password.
		return program.Answer{}, fmt.Errorf("no answer from %s: %w", request.URL.Host, withURL.Err)
	} else if err != nil {
		return program.Answer{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer+1))
	switch {
	case err != nil:
		return program.Answer{}, fmt.Errorf("status %d, and then the answer broke off: %w", response.StatusCode, err)
	case len(body) > maxAnswer:
		return program.Answer{}, fmt.Errorf("status %d, but the answer has more than %d MiB", response.StatusCode, maxAnswer>>20)
	}
	answer := program.Answer{Status: response.StatusCode, Body: string(body), Headers: map[string]string{}}
	for name, values := range response.Header {
		answer.Headers[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	return answer, nil
}

func requestOf(ctx context.Context, order Order, secret map[string]string) (*http.Request, error) {
	filled, err := order.Call.Request(order.Variables)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, filled.Method, filled.URL, strings.NewReader(filled.Body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "sluice")
	// A driver that takes over makes the call again, and so does a retry: the key lets the server act once.
	request.Header.Set("Idempotency-Key", string(bundle.Sum(program.Attempt{Release: order.Attempt.Release, Task: order.Attempt.Task})))
	for _, headers := range []map[string]string{filled.Headers, secret} {
		for name, value := range headers {
			request.Header.Set(name, value)
		}
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	return request, nil
}

// stayOnHost keeps headers and data from another server, and a POST from turning into a GET that does nothing.
func stayOnHost(next *http.Request, before []*http.Request) error {
	first := before[0]
	switch {
	case next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method:
		return http.ErrUseLastResponse
	case len(before) > maxRedirects:
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	return nil
}

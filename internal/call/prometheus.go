package call

import (
	"context"
	"encoding/json"
	"errors"

	"sluice.dev/sluice/internal/program"
)

// QueryVector runs a PromQL query at the URL of input's call, and returns the resulting vector. Secrets are masked in its error.
func (c *Caller) QueryVector(ctx context.Context, input Input, query string) (json.RawMessage, error) {
	secret, err := c.readSecret(ctx, input.Bundle, input.Namespace, input.Call.Secret)
	if err != nil {
		return nil, err
	}
	vector, err := c.queryVector(ctx, input, secret, query)
	if err != nil {
		return nil, errors.New(secret.mask.Redact(err.Error()))
	}
	return vector, nil
}

func (c *Caller) queryVector(ctx context.Context, input Input, secret credentials, query string) (json.RawMessage, error) {
	// The context must end with the request, because that closes a port-forward.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	withQuery := *input.Call
	withQuery.Query = &program.Query{Text: query}
	input.Call = &withQuery
	request, err := newRequest(ctx, input, secret.headers)
	if err != nil {
		return nil, err
	}
	response, err := c.send(request, input.Namespace, secret.tls)
	if err != nil {
		return nil, err
	}
	result, err := program.ParseQueryResult(response)
	return result.Result, err
}

package call

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
)

const (
	postTimeout = 10 * time.Second
	postTries   = 3
)

// Post sends one notification, and tries again if the webhook is down or busy. Its error holds nothing of a secret URL.
func (c *Caller) Post(ctx context.Context, to v1alpha1.Notification, namespace, contentType string, body []byte) error {
	order := Order{Call: &program.Call{}, Namespace: namespace}
	if to.SecretRef != nil {
		order.Call.Secret = to.SecretRef.Name
	}
	secret, err := c.secretOf(ctx, order)
	if err != nil {
		return err
	}
	if to.SecretRef != nil {
		to.URL = secret.headers["url"]
		delete(secret.headers, "url")
	}
	for try := 1; ; try++ {
		again, err := c.post(ctx, to.URL, namespace, secret.headers, contentType, body)
		if err == nil || !again || try == postTries {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(time.Duration(try) * time.Second):
		}
	}
}

func (c *Caller) post(ctx context.Context, address, namespace string, headers map[string]string, contentType string, body []byte) (again bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil || request.URL.Host == "" {
		return false, errors.New("it has no URL: a Secret must hold one under the key url")
	}
	request.Header.Set("User-Agent", "sluice")
	request.Header.Set("Content-Type", contentType)
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	answer, err := c.send(request, namespace)
	if err == nil && answer.Status/100 != 2 {
		return answer.Status == http.StatusTooManyRequests || answer.Status/100 == 5, fmt.Errorf("%s answers with status %d", request.URL.Host, answer.Status)
	}
	return true, err
}

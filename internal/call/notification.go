package call

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
)

const postTimeout = 10 * time.Second

// postBackoff retries a notification twice, after one second and after two more.
var postBackoff = wait.Backoff{Duration: time.Second, Factor: 2, Steps: 2}

// Post sends one notification, and retries if the webhook is down or overloaded.
// The error names only the host, because the rest of the URL may be secret.
func (c *Caller) Post(ctx context.Context, to v1alpha1.Notification, namespace, contentType string, body []byte) (err error) {
	var secret credentials
	if to.SecretRef != nil {
		if secret, err = c.readSecret(ctx, bundle.Bundle{}, namespace, to.SecretRef.Name); err != nil {
			return err
		}
		to.URL = secret.headers["url"]
		delete(secret.headers, "url")
	}
	headers := http.Header{"User-Agent": {"sluice"}, "Content-Type": {contentType}}
	for name, value := range secret.headers {
		headers.Set(name, value)
	}
	kube.Retry(ctx, postBackoff, func() (retry bool) {
		retry, err = c.postOnce(ctx, to.URL, namespace, headers, secret.tls, body)
		return retry
	})
	return err
}

func (c *Caller) postOnce(
	ctx context.Context, address, namespace string, headers http.Header, tlsConfig *tls.Config, body []byte,
) (retry bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, postTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil || request.URL.Host == "" {
		return false, errors.New(`the notification has no valid URL: its Secret must hold one under the key "url"`)
	}
	request.Header = headers
	response, err := c.send(request, namespace, tlsConfig)
	if err != nil {
		return true, err
	}
	if response.Status/100 == 2 {
		return false, nil
	}
	retry = response.Status == http.StatusTooManyRequests || response.Status/100 == 5
	return retry, fmt.Errorf("%s responded with status %d", request.URL.Host, response.Status)
}

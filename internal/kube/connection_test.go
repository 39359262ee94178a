package kube

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// instant answers every request at once.
type instant struct{}

func (instant) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{
		StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"application/json"}},
		Body: io.NopCloser(strings.NewReader(`{"apiVersion": "v1", "kind": "ConfigMap"}`)),
	}, nil
}

// client-go's default is 5 requests a second. The bubble's clock moves only if something waits.
func TestRequestsAreNotRateLimited(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, err := Connect(&rest.Config{Host: "http://cluster.test", Transport: instant{}})
		if err != nil {
			t.Fatal(err)
		}
		start := time.Now()
		for range 100 {
			_, untyped := c.Dynamic.Resource(corev1.SchemeGroupVersion.WithResource("configmaps")).Namespace("shop").Get(t.Context(), "config", metav1.GetOptions{})
			_, typed := c.Core.ConfigMaps("shop").Get(t.Context(), "config", metav1.GetOptions{})
			if err := errors.Join(untyped, typed); err != nil {
				t.Fatal(err)
			}
		}
		if waited := time.Since(start); waited > 0 {
			t.Errorf("the requests were held back for %s", waited)
		}
	})
}

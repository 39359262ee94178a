package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

// addonsDigest covers all that makes the Gateway and Prometheus, so that a change restarts a sandbox.
func addonsDigest() string {
	digest := sha256.Sum256([]byte(gatewayAPIVersion + traefikVersion + traefikConfig + gatewayManifests +
		prometheusVersion + prometheusManifests))
	return fmt.Sprintf("%x", digest[:6])
}

func addonsAreStale(p plan) bool { return p.Kind == kindReal && p.Addons != addonsDigest() }

// startAddons starts both before it waits for either, and while the node is still coming up.
func (s *supervisor) startAddons(ctx context.Context, client kubernetes.Interface) error {
	if err := s.startPrometheus(ctx, client); err != nil {
		return err
	}
	return s.startGateway(ctx, client)
}

func awaitAddons(ctx context.Context, client kubernetes.Interface) error {
	if err := await(ctx, "traefik", func(ctx context.Context) error { return checkGateway(ctx, client) }); err != nil {
		return err
	}
	return await(ctx, "kubelet", func(ctx context.Context) error { return checkPrometheus(ctx, client) })
}

// endpoint is a path behind a Service, and the status that it has when all is well.
type endpoint struct {
	namespace, service string
	port               int
	path               string
	status             int
}

// check goes through the Service's address, as a pod would.
func (e endpoint) check(ctx context.Context, client kubernetes.Interface) error {
	service, err := client.CoreV1().Services(e.namespace).Get(ctx, e.service, metav1.GetOptions{})
	if err != nil {
		return fmt.Errorf("get the Service %s: %w", e.service, err)
	}
	url := "http://" + net.JoinHostPort(service.Spec.ClusterIP, strconv.Itoa(e.port)) + e.path
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return fmt.Errorf("ask %s: %w", e.service, err)
	}
	// Until kube-proxy knows the Service, packets to it vanish, so a fresh try beats a long wait.
	direct := http.Client{Timeout: 500 * time.Millisecond, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := direct.Do(request)
	if err != nil {
		return fmt.Errorf("ask %s: %w", e.service, err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != e.status {
		return fmt.Errorf("%s answers %s", e.service, response.Status)
	}
	return nil
}

// Package kube connects to a Kubernetes API server. It knows nothing about Sluice's own resources.
//
// A Connection holds the clients for one identity. Its HTTP transport retries requests that are safe to
// repeat, and keeps a Clock in step with the server. A Watch is an in-memory cache of the objects that match
// a Query. A Session groups the watches of one reader, so that the reader can sleep until any of them changes.
package kube

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

// FieldManager is the field manager name under which the API server records Sluice's writes.
const FieldManager = "sluice"

const (
	dialTimeout    = 10 * time.Second
	requestTimeout = time.Minute
)

// Connection holds the clients for one identity on one cluster.
//
// The CLI has one Connection, built from the user's kubeconfig. The controller has one for its own
// ServiceAccount, and derives another from it for each Application by impersonating that Application's ServiceAccount.
type Connection struct {
	// Context is the kubeconfig context that a command must name to reach this cluster. It is only set for a pipeline's clusters.
	Context   string
	Host      string
	Dynamic   dynamic.Interface
	Metadata  metadata.Interface
	Discovery discovery.DiscoveryInterface
	Core      core.CoreV1Interface
	// StreamingCore is Core without the request timeout, for logs and watches.
	StreamingCore core.CoreV1Interface
	Clock         *Clock

	config *rest.Config
	client *http.Client
	// impersonated is the user name of the ServiceAccount that was passed to Impersonate. It is empty on the original connection.
	impersonated string
	server       *serverState
	// remoteDialer is set by ConnectRemote.
	remoteDialer *net.Dialer
}

// serverState is shared by a connection and all the impersonating connections that are derived from it.
type serverState struct {
	outage  outageGate
	watches watchPool
	feeds   feedPool
	memo    sync.Map
}

// Connect builds the clients for a configuration. It sends no request.
func Connect(base *rest.Config) (*Connection, error) {
	return connect(base, &net.Dialer{Timeout: dialTimeout, KeepAlive: 30 * time.Second})
}

func connect(base *rest.Config, dialer *net.Dialer) (*Connection, error) {
	c := &Connection{
		Host:   base.Host,
		Clock:  &Clock{},
		config: base,
		server: &serverState{watches: watchPool{entries: map[poolKey]*poolEntry{}}, feeds: feedPool{entries: map[feedKey]*feedEntry{}}},
	}
	config := rest.CopyConfig(base)
	config.Dial = dialer.DialContext
	config.Wrap(func(next http.RoundTripper) http.RoundTripper {
		return retryTransport{next: next, clock: c.Clock, outage: &c.server.outage}
	})
	if config.Timeout == 0 {
		config.Timeout = requestTimeout
	}
	var err error
	if c.client, err = rest.HTTPClientFor(config); err != nil {
		return nil, fmt.Errorf("setting up a client for %s: %w", config.Host, err)
	}
	c.client.Transport = reauthenticatingTransport{next: c.client.Transport}
	return c, c.buildClients()
}

// buildClients builds the API clients on top of c.client.
func (c *Connection) buildClients() error {
	config := rest.CopyConfig(c.config)
	// There is no client-side rate limit: callers bound their own concurrency, and the server has API Priority and Fairness.
	config.QPS = -1
	config.Timeout = c.client.Timeout

	var errs [5]error
	c.Dynamic, errs[0] = dynamic.NewForConfigAndClient(config, c.client)
	c.Metadata, errs[1] = metadata.NewForConfigAndClient(config, c.client)
	c.Discovery, errs[2] = discovery.NewDiscoveryClientForConfigAndClient(config, c.client)
	c.Core, errs[3] = core.NewForConfigAndClient(config, c.client)
	config.Timeout = 0
	c.StreamingCore, errs[4] = core.NewForConfigAndClient(config, &http.Client{Transport: c.client.Transport})
	return errors.Join(errs[:]...)
}

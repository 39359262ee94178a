// Package kube is the way to one API server: clients, its clock, and watches.
package kube

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	authentication "k8s.io/client-go/kubernetes/typed/authentication/v1"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
)

// FieldManager is the name under which the API server records Sluice's writes.
const FieldManager = "sluice"

const (
	dialTimeout    = 10 * time.Second
	requestTimeout = time.Minute
)

// Connection holds the clients for one identity on one cluster.
type Connection struct {
	Host      string
	Dynamic   dynamic.Interface
	Metadata  metadata.Interface
	Discovery discovery.DiscoveryInterface
	Core      core.CoreV1Interface
	Clock     *Clock
	// StreamingCore has no timeout, for logs and watches.
	StreamingCore core.CoreV1Interface

	authentication authentication.AuthenticationV1Interface
	authorization  authorization.AuthorizationV1Interface
	config         *rest.Config
	client         *http.Client
	kinds          *lastDiscovery
	// actsAs is the user of a connection from As.
	actsAs string
	pool   *pool
}

// Connect makes the clients. It sends no request.
func Connect(base *rest.Config) (*Connection, error) {
	c := &Connection{Host: base.Host, Clock: &Clock{}, config: base, kinds: &lastDiscovery{}, pool: &pool{shares: map[shareKey]*share{}}}
	config := rest.CopyConfig(base)
	config.Dial = (&net.Dialer{Timeout: dialTimeout, KeepAlive: 30 * time.Second}).DialContext
	config.Wrap(c.Clock.listenTo)
	config.Wrap(retrying)
	if config.Timeout == 0 {
		config.Timeout = requestTimeout
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		return nil, fmt.Errorf("setting up a client for %s: %w", config.Host, err)
	}
	return c, c.useClient(client)
}

func (c *Connection) useClient(client *http.Client) error {
	config := rest.CopyConfig(c.config)
	// Callers bound their own concurrency, and the server has priority and fairness.
	c.client, config.QPS, config.Timeout = client, -1, client.Timeout
	endless := rest.CopyConfig(config)
	endless.Timeout = 0

	var errs [7]error
	c.Dynamic, errs[0] = dynamic.NewForConfigAndClient(config, client)
	c.Metadata, errs[1] = metadata.NewForConfigAndClient(config, client)
	c.Discovery, errs[2] = discovery.NewDiscoveryClientForConfigAndClient(config, client)
	c.Core, errs[3] = core.NewForConfigAndClient(config, client)
	c.authentication, errs[4] = authentication.NewForConfigAndClient(config, client)
	c.StreamingCore, errs[5] = core.NewForConfigAndClient(endless, &http.Client{Transport: client.Transport})
	c.authorization, errs[6] = authorization.NewForConfigAndClient(config, client)
	return errors.Join(errs[:]...)
}

// Transient reports whether a request that failed so may succeed if it is simply made again.
func Transient(err error) bool {
	var status apierrors.APIStatus
	if errors.As(err, &status) {
		code := status.Status().Code
		return code == http.StatusConflict || code == http.StatusTooManyRequests || code >= http.StatusInternalServerError
	}
	return Unreachable(err)
}

// Unreachable reports whether a request got no answer.
func Unreachable(err error) bool {
	var network net.Error
	return errors.As(err, &network)
}

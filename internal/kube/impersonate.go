package kube

import (
	"net/http"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
)

// sharedFor is how long one reading of the cluster's kinds serves all who ask.
const sharedFor = 2 * time.Second

// As returns a connection that acts as another user, over the same sockets.
func (c *Connection) As(user string) (*Connection, error) {
	config := rest.CopyConfig(c.config)
	config.Impersonate = rest.ImpersonationConfig{UserName: user}
	other := &Connection{Host: c.Host, Clock: c.Clock, config: config, actsAs: user, pool: c.pool}
	client := &http.Client{Timeout: c.client.Timeout, Transport: transport.NewImpersonatingRoundTripper(transport.ImpersonationConfig{UserName: user}, c.client.Transport)}
	err := other.useClient(client)
	other.Discovery = sharedDiscovery{other.Discovery, c.kinds}
	return other, err
}

// sharedDiscovery spares each of a thousand applications from reading what every user may read, and all read alike.
type sharedDiscovery struct {
	discovery.DiscoveryInterface
	last *lastDiscovery
}

type lastDiscovery struct {
	mu        sync.Mutex
	at        time.Time
	groups    []*metav1.APIGroup
	resources []*metav1.APIResourceList
}

func (d sharedDiscovery) ServerGroupsAndResources() ([]*metav1.APIGroup, []*metav1.APIResourceList, error) {
	d.last.mu.Lock()
	defer d.last.mu.Unlock()
	if time.Since(d.last.at) < sharedFor {
		return d.last.groups, d.last.resources, nil
	}
	groups, resources, err := d.DiscoveryInterface.ServerGroupsAndResources()
	if err == nil {
		d.last.at, d.last.groups, d.last.resources = time.Now(), groups, resources
	}
	return groups, resources, err
}

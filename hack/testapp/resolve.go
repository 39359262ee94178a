package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"time"
)

// serviceDialer finds Services by name from the node, where resolv.conf is the machine's own.
type serviceDialer struct {
	resolver *net.Resolver
	mu       sync.Mutex
	known    map[string]lookup
}

type lookup struct {
	addresses []net.IP
	expires   time.Time
}

func newServiceDialer(server string) *serviceDialer {
	return &serviceDialer{known: map[string]lookup{}, resolver: &net.Resolver{
		PreferGo: true,
		Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(server, "53"))
		},
	}}
}

func (d *serviceDialer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if host, port, err := net.SplitHostPort(address); err == nil && host != "localhost" && net.ParseIP(host) == nil {
		addresses, err := d.resolve(ctx, qualified(host))
		if err != nil {
			return nil, err
		}
		address = net.JoinHostPort(addresses[rand.IntN(len(addresses))].String(), port)
	}
	return dialAfresh(ctx, network, address)
}

// resolve keeps an answer for a second, or a load would be one on the name server too.
func (d *serviceDialer) resolve(ctx context.Context, name string) ([]net.IP, error) {
	d.mu.Lock()
	known := d.known[name]
	d.mu.Unlock()
	if time.Now().Before(known.expires) {
		return known.addresses, nil
	}
	addresses, err := d.resolver.LookupIP(ctx, "ip4", name)
	if err != nil {
		return nil, fmt.Errorf("find SERVICE.NAMESPACE in the cluster: %w", err)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.known[name] = lookup{addresses, time.Now().Add(time.Second)}
	return addresses, nil
}

// qualified completes a name as a pod's search list would.
func qualified(host string) string {
	for _, suffix := range []string{".", ".cluster.local", ".svc"} {
		host = strings.TrimSuffix(host, suffix)
	}
	return host + ".svc.cluster.local."
}

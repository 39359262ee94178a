package call

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"

	"sluice.dev/sluice/internal/kube"
)

var (
	// deniedByDefault holds the loopback, link-local and cloud metadata addresses.
	deniedByDefault = prefixes(
		"127.0.0.0/8", "0.0.0.0/8", "169.254.0.0/16", "100.100.100.200/32", "::1/128", "::/128", "fe80::/10", "fd00:ec2::/32")
	// nat64 is the range of IPv6 addresses that are translated to the IPv4 address in their last four bytes.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
)

func prefixes(texts ...string) []netip.Prefix {
	parsed := make([]netip.Prefix, len(texts))
	for i, text := range texts {
		parsed[i] = netip.MustParsePrefix(text)
	}
	return parsed
}

// Guard decides which IP addresses the controller may connect to for a URL that a tenant has chosen. It protects against
// server-side request forgery. The zero value permits everything except loopback, link-local and cloud metadata addresses.
//
// For example, denying 0.0.0.0/0 and allowing 10.96.0.0/16 limits IPv4 calls to a cluster's Service range.
type Guard struct {
	Allow, Deny []netip.Prefix
}

// Permits reports whether the address may be called. The longest prefix that contains the address decides.
// Among prefixes of the same length, Deny wins over Allow, and Allow wins over the default.
func (g Guard) Permits(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	if nat64.Contains(address) {
		bytes := address.As16()
		address = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	permitted, longest := address.IsValid(), 0
	match := func(ranges []netip.Prefix, permit bool) {
		for _, prefix := range ranges {
			if prefix.Contains(address) && prefix.Bits() >= longest {
				permitted, longest = permit, prefix.Bits()
			}
		}
	}
	match(deniedByDefault, false)
	match(g.Allow, true)
	match(g.Deny, false)
	return permitted
}

// Dialer returns a dialer that checks each IP address just before connecting, so that neither DNS nor a redirect can bypass the Guard.
func (g Guard) Dialer() *net.Dialer {
	return &net.Dialer{Timeout: 30 * time.Second, Control: func(_, hostPort string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(hostPort); err != nil || !g.Permits(target.Addr()) {
			return deniedError(target.Addr())
		}
		return nil
	}}
}

func deniedError(address netip.Addr) error {
	return fmt.Errorf("the controller refuses to call %s: the address is loopback, link-local or denied; "+
		"to permit it, add it to the controller's --allow-calls", address)
}

// DialerFor returns the dialer for a tenant's kubeconfig. With a proxy, Dialer sees only the proxy's address.
// So each connection to the proxy is preceded by a check of every address that the server's name resolves to.
func (g Guard) DialerFor(kubeconfig kube.Kubeconfig) *net.Dialer {
	dialer := g.Dialer()
	if kubeconfig.Proxy == nil {
		return dialer
	}
	checkProxy := dialer.Control
	dialer.ControlContext = func(ctx context.Context, network, hostPort string, conn syscall.RawConn) error {
		addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", kubeconfig.Server.Hostname())
		if err != nil {
			return fmt.Errorf("the controller cannot check the address of the server behind the proxy: %w", err)
		}
		for _, address := range addresses {
			if !g.Permits(address) {
				return deniedError(address.Unmap())
			}
		}
		return checkProxy(network, hostPort, conn)
	}
	return dialer
}

// Transport returns an HTTP transport that uses Dialer. It uses no proxy, because a proxy would hide the target's address.
func (g Guard) Transport() *http.Transport {
	return &http.Transport{
		DialContext:         g.Dialer().DialContext,
		ForceAttemptHTTP2:   true,
		TLSHandshakeTimeout: 10 * time.Second,
		IdleConnTimeout:     30 * time.Second,
	}
}

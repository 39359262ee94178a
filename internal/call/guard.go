package call

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"syscall"
	"time"
)

var (
	// closed are the addresses that lead to the caller's own machine, or to what its cloud keeps for it.
	closed = prefixes("127.0.0.0/8", "0.0.0.0/8", "169.254.0.0/16", "100.100.100.200/32", "::1/128", "::/128", "fe80::/10", "fd00:ec2::/32")
	// nat64 addresses end in the IPv4 address that they reach.
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
)

func prefixes(texts ...string) []netip.Prefix {
	parsed := make([]netip.Prefix, len(texts))
	for i, text := range texts {
		parsed[i] = netip.MustParsePrefix(text)
	}
	return parsed
}

// Guard says which addresses a controller calls on a tenant's word. The zero value refuses loopback and link-local ones.
type Guard struct {
	Allow, Deny []netip.Prefix
}

// Permits goes by the narrowest range that holds the address. Between equals, Deny wins over Allow, and Allow over the default.
func (g Guard) Permits(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	if bytes := address.As16(); nat64.Contains(address) {
		address = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	permitted, narrowest := address.IsValid(), 0
	weigh := func(ranges []netip.Prefix, permit bool) {
		for _, prefix := range ranges {
			if prefix.Contains(address) && prefix.Bits() >= narrowest {
				permitted, narrowest = permit, prefix.Bits()
			}
		}
	}
	weigh(closed, false)
	weigh(g.Allow, true)
	weigh(g.Deny, false)
	return permitted
}

// Dialer returns one that judges the address that it is about to connect to, so that neither a name nor a redirect gets round the rule.
func (g Guard) Dialer() *net.Dialer {
	return &net.Dialer{Timeout: 30 * time.Second, Control: func(_, hostPort string, _ syscall.RawConn) error {
		if target, err := netip.ParseAddrPort(hostPort); err != nil || !g.Permits(target.Addr()) {
			return fmt.Errorf("the controller refuses to call %s: it is loopback, link-local or denied; its --allow-calls would permit it", target.Addr())
		}
		return nil
	}}
}

// Transport returns one that dials so. It uses no proxy, behind which no address could be judged.
func (g Guard) Transport() *http.Transport {
	return &http.Transport{DialContext: g.Dialer().DialContext, ForceAttemptHTTP2: true, TLSHandshakeTimeout: 10 * time.Second, IdleConnTimeout: 30 * time.Second}
}

package main

import (
	"context"
	"math/rand/v2"
	"net"
)

// dialAfresh keeps one connection from meeting what is left of another, which would count as a lost request.
// The node remembers for two minutes to which pod it sent an address and port, even if that pod is gone, so each
// connection comes from any of 65,000 addresses that the sandbox gives its node. And it ends with a reset, which
// leaves no TIME_WAIT at the server.
func dialAfresh(ctx context.Context, network, address string) (net.Conn, error) {
	from := net.IPv4(10, 243, rand.N[byte](255), 1+rand.N[byte](254))
	conn, err := (&net.Dialer{LocalAddr: &net.TCPAddr{IP: from}}).DialContext(ctx, network, address)
	if tcp, ok := conn.(*net.TCPConn); ok {
		err = tcp.SetLinger(0)
	}
	return conn, err
}

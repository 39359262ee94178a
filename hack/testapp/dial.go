package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"syscall"
)

// These lie below the ports that the kernel hands out.
const firstPort, ports = 10000, 20000

var (
	portOffset = rand.Int64N(ports)
	dialed     atomic.Int64
)

// dialAfresh keeps one connection from meeting what is left of another, which would count as a lost request.
// It takes ports in turn, since the node remembers for a while to which pod it sent a port, even if that pod
// is gone. And the connection ends with a reset, which leaves no TIME_WAIT at the server.
func dialAfresh(ctx context.Context, network, address string) (net.Conn, error) {
	for {
		port := firstPort + int((portOffset+dialed.Add(1))%ports)
		conn, err := (&net.Dialer{LocalAddr: &net.TCPAddr{Port: port}}).DialContext(ctx, network, address)
		if errors.Is(err, syscall.EADDRINUSE) && ctx.Err() == nil {
			continue
		}
		if tcp, ok := conn.(*net.TCPConn); ok {
			err = tcp.SetLinger(0)
		}
		return conn, err
	}
}

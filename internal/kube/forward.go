package kube

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/portforward"
	"k8s.io/client-go/transport/spdy"
	"k8s.io/streaming/pkg/httpstream"
)

// Forward connects to a port of a pod through the API server. Unlike
// `kubectl port-forward`, it opens no local port for others to use. The connection ends with the context.
func (c *Connection) Forward(ctx context.Context, pod *corev1.Pod, port int32) (net.Conn, error) {
	tunnel, err := c.tunnelTo(pod)
	if err != nil {
		return nil, fmt.Errorf("forwarding a port of pod %s: %w", pod.Name, err)
	}
	context.AfterFunc(ctx, func() { _ = tunnel.Close() })
	open := func(kind string) (httpstream.Stream, error) {
		headers := http.Header{}
		headers.Set(corev1.StreamType, kind)
		headers.Set(corev1.PortHeader, strconv.Itoa(int(port)))
		headers.Set(corev1.PortForwardRequestIDHeader, "0")
		return tunnel.CreateStream(headers)
	}
	complaints, err := open(corev1.StreamTypeError)
	if err != nil {
		return nil, err
	}
	data, err := open(corev1.StreamTypeData)
	if err != nil {
		return nil, err
	}

	near, far := net.Pipe()
	conn := &forwarded{Conn: near, complaint: make(chan string, 1)}
	go func() { _, _ = io.Copy(data, far) }()
	go func() {
		_, _ = io.Copy(far, data)
		_ = far.Close()
	}()
	go func() {
		text, _ := io.ReadAll(io.LimitReader(complaints, maxComplaint))
		if len(text) > 0 {
			conn.complaint <- string(text)
			_ = far.Close()
		}
	}()
	return conn, nil
}

const maxComplaint = 1 << 10

func (c *Connection) tunnelTo(pod *corev1.Pod) (httpstream.Connection, error) {
	address := c.Core.RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("portforward").URL()
	webSocket, err := portforward.NewSPDYOverWebsocketDialerForStreaming(address, c.config)
	if err != nil {
		return nil, err
	}
	transport, upgrader, err := spdy.RoundTripperFor(c.config)
	if err != nil {
		return nil, err
	}
	// Some proxies pass only WebSockets, and some servers take only SPDY.
	plain := spdy.NewDialerForStreaming(upgrader, &http.Client{Transport: transport}, http.MethodPost, address)
	tunnel, _, err := portforward.NewFallbackDialerForStreaming(webSocket, plain, func(error) bool { return true }).Dial(portforward.PortForwardProtocolV1Name)
	return tunnel, err
}

// forwarded ends with the node's reason, such as a refused connection, if it has given one.
type forwarded struct {
	net.Conn
	complaint chan string
}

func (f *forwarded) Read(p []byte) (int, error) {
	n, err := f.Conn.Read(p)
	if err != nil && len(f.complaint) > 0 {
		err = errors.New(<-f.complaint)
	}
	return n, err
}

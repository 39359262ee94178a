// Package web serves the dashboard and its JSON API, with the rights of whoever started it.
package web

import (
	"context"
	"embed"
	"errors"
	"net"
	"net/http"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/store"
)

//go:embed assets templates
var files embed.FS

// Server is the dashboard of one cluster, for one user.
type Server struct {
	connection *kube.Connection
	user       authenticationv1.UserInfo
	// home is the namespace to show a user who may not list them all.
	home     string
	listener net.Listener
	door     *door
	drivers  *drivers
}

// New returns a server that will answer on the listener. It fails if the cluster cannot be used.
func New(ctx context.Context, connection *kube.Connection, home string, listener net.Listener) (*Server, error) {
	user, err := connection.Identity(ctx)
	if err != nil {
		return nil, err
	}
	if err := store.CheckInstalled(ctx, connection); errors.Is(err, store.ErrNotInstalled) {
		return nil, err
	}
	return &Server{connection: connection, user: user, home: home, listener: listener, door: newDoor(listener.Addr())}, nil
}

// URL returns the address to open, with the token.
func (s *Server) URL() string { return s.door.url(s.door.token) }

// OneTimeURL returns one that works once, for a command line that other users of the machine can read.
func (s *Server) OneTimeURL() string { return s.door.url(s.door.once) }

// Serve answers until the context ends, and returns once the releases that it drove are free for others.
func (s *Server) Serve(ctx context.Context) error {
	s.drivers = newDrivers(ctx, s.connection)
	defer s.drivers.wait()
	mux := http.NewServeMux()
	mux.Handle("GET /assets/", http.FileServerFS(files))
	s.routePages(mux)
	s.routeAPI(mux)
	server := &http.Server{Handler: s.door.guard(mux), ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// engineFor returns an engine for the application in a request's path. Its watches end with the request.
func (s *Server) engineFor(r *http.Request) *engine.Engine {
	return engine.New(r.Context(), s.connection, s.connection, types.NamespacedName{Namespace: r.PathValue("namespace"), Name: r.PathValue("application")})
}

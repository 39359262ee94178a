// Package web serves the dashboard and its JSON API, for `sluice ui`.
//
// The server has no credentials of its own: it uses the kubeconfig, and so the permissions, of the user who started it.
// Pages are html/template templates, which are rendered on the server and streamed to the browser when they change
// (see page). The buttons on a page call the JSON API, whose actions call package ops, as the CLI does.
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
// Create it with New, show URL to the user, and call Serve.
type Server struct {
	connection *kube.Connection
	user       authenticationv1.UserInfo
	// defaultNamespace is shown to a user who lacks permission to list all namespaces.
	defaultNamespace string
	listener         net.Listener
	auth             *authenticator
	drivers          *drivers
	probe            *clusterProbe
	mux              *http.ServeMux
	connect          Connector
	fleet            *fleet
}

// New returns a server that will serve on the listener. It fails if the cluster cannot be reached or Sluice is not installed.
func New(
	ctx context.Context, connection *kube.Connection, defaultNamespace string, listener net.Listener, connect Connector,
) (*Server, error) {
	user, err := connection.Identity(ctx)
	if err != nil {
		return nil, err
	}
	if err := store.CheckInstalled(ctx, connection); errors.Is(err, store.ErrNotInstalled) {
		return nil, err
	}
	return &Server{
		connection: connection, user: user, defaultNamespace: defaultNamespace, listener: listener, auth: newAuthenticator(listener.Addr()),
		connect: connect,
	}, nil
}

// URL returns the dashboard's URL, including the access token.
func (s *Server) URL() string { return s.auth.url(s.auth.token) }

// OneTimeURL returns a URL whose token works only once. Use it on a command line, which other users of the machine can read.
func (s *Server) OneTimeURL() string { return s.auth.url(s.auth.oneTimeToken) }

// Serve handles requests until ctx is done. It returns after its drivers have stopped and released their Leases.
func (s *Server) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	s.start(newFleet(ctx, s))
	defer s.fleet.wait()
	defer cancel()
	server := &http.Server{
		Handler: s.auth.middleware(s.mux), ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// start makes the server ready to answer requests, until the fleet's context is done.
func (s *Server) start(f *fleet) {
	s.fleet, s.mux = f, http.NewServeMux()
	s.drivers = newDrivers(f.ctx, s.connection, s.optionsFor)
	s.probe = newClusterProbe(f.ctx, s.connection, s.defaultNamespace)
	s.route(s.mux)
}

// router is the part of http.ServeMux that adds routes. A ServeMux cannot list its routes, so a test passes one that can.
type router interface {
	Handle(pattern string, handler http.Handler)
	HandleFunc(pattern string, handler func(http.ResponseWriter, *http.Request))
}

func (s *Server) route(mux router) {
	mux.Handle("GET /assets/", http.FileServerFS(files))
	s.routePages(mux)
	s.routeAPI(mux)
	s.routeMounts(mux)
}

// engineFor returns an engine for the application or the pipeline in a request's path. Its watches end with the request.
func (s *Server) engineFor(r *http.Request) *engine.Engine {
	key := types.NamespacedName{Namespace: r.PathValue("namespace"), Name: r.PathValue("application")}
	if name := r.PathValue("pipeline"); name != "" {
		key.Name = engine.PipelinePrefix + name
	}
	return engine.New(r.Context(), s.connection, key, s.optionsFor(key.Name))
}

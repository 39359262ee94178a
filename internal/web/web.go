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
}

// New returns a server that will serve on the listener. It fails if the cluster cannot be reached or Sluice is not installed.
func New(ctx context.Context, connection *kube.Connection, defaultNamespace string, listener net.Listener) (*Server, error) {
	user, err := connection.Identity(ctx)
	if err != nil {
		return nil, err
	}
	if err := store.CheckInstalled(ctx, connection); errors.Is(err, store.ErrNotInstalled) {
		return nil, err
	}
	return &Server{
		connection: connection, user: user, defaultNamespace: defaultNamespace, listener: listener, auth: newAuthenticator(listener.Addr()),
	}, nil
}

// URL returns the dashboard's URL, including the access token.
func (s *Server) URL() string { return s.auth.url(s.auth.token) }

// OneTimeURL returns a URL whose token works only once. Use it on a command line, which other users of the machine can read.
func (s *Server) OneTimeURL() string { return s.auth.url(s.auth.oneTimeToken) }

// Serve handles requests until ctx is done. It returns after its drivers have stopped and released their Leases.
func (s *Server) Serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	s.drivers = newDrivers(ctx, s.connection)
	s.probe = newClusterProbe(ctx, s.connection, s.defaultNamespace)
	defer s.drivers.supervisor.Wait()
	defer cancel()
	mux := http.NewServeMux()
	mux.Handle("GET /assets/", http.FileServerFS(files))
	s.routePages(mux)
	s.routeAPI(mux)
	server := &http.Server{
		Handler: s.auth.middleware(mux), ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx },
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// engineFor returns an engine for the application in a request's path. Its watches end with the request.
func (s *Server) engineFor(r *http.Request) *engine.Engine {
	key := types.NamespacedName{Namespace: r.PathValue("namespace"), Name: r.PathValue("application")}
	return engine.New(r.Context(), s.connection, key, engine.Options{})
}

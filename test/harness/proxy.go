package harness

import (
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

// Config returns the way to the cluster, for a test that asks too often to run kubectl each time.
func (s *Space) Config() *rest.Config {
	s.TB.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", s.Kubeconfig)
	if err != nil {
		s.TB.Fatal(err)
	}
	config.QPS = -1 // no limit
	return config
}

// Behind returns the space as seen through a proxy. The handler gets each request, and the API server to pass it to.
func (s *Space) Behind(handle func(w http.ResponseWriter, r *http.Request, server http.Handler)) *Space {
	s.TB.Helper()
	config := s.Config()
	target, err := url.Parse(config.Host)
	if err != nil {
		s.TB.Fatal(err)
	}
	server := httputil.NewSingleHostReverseProxy(target)
	if server.Transport, err = rest.TransportFor(config); err != nil {
		s.TB.Fatal(err)
	}
	server.ErrorLog = log.New(io.Discard, "", 0)
	// It lends the sandbox's administrator to whoever calls, and the path keeps other users of the machine out.
	secret := "/" + rand.Text()
	proxy := httptest.NewServer(http.StripPrefix(secret, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, server) })))
	s.TB.Cleanup(func() {
		proxy.CloseClientConnections()
		proxy.Close()
	})
	kubeconfig := "kubeconfig-" + rand.Text()
	s.Write(kubeconfig, fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: proxy,
  clusters: [{name: proxy, cluster: {server: %q}}], contexts: [{name: proxy, context: {cluster: proxy}}]}`, proxy.URL+secret))
	proxied := s.For(s.TB)
	proxied.Kubeconfig = kubeconfig
	return proxied
}

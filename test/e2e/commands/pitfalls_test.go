package commands

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"sluice.dev/sluice/test/harness"
)

// behind returns the space as seen through a proxy that only reads. The handler gets each request, and the API server to pass it to.
func behind(s *harness.Space, handle func(w http.ResponseWriter, r *http.Request, server http.Handler)) *harness.Space {
	s.TB.Helper()
	config, err := clientcmd.BuildConfigFromFlags("", s.Kubeconfig)
	if err != nil {
		s.TB.Fatal(err)
	}
	target, err := url.Parse(config.Host)
	if err != nil {
		s.TB.Fatal(err)
	}
	server := httputil.NewSingleHostReverseProxy(target)
	if server.Transport, err = rest.TransportFor(config); err != nil {
		s.TB.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) { handle(w, r, server) })
	proxy := httptest.NewServer(mux)
	s.TB.Cleanup(func() {
		proxy.CloseClientConnections()
		proxy.Close()
	})
	s.Write("kubeconfig", fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: proxy,
  clusters: [{name: proxy, cluster: {server: %q}}], contexts: [{name: proxy, context: {cluster: proxy}}]}`, proxy.URL))
	proxied := s.For(s.TB)
	proxied.Kubeconfig = "kubeconfig"
	return proxied
}

// cannotStream is how an API server on etcd 3.4 ends a watch that asks for a list. client-go's informers then poll, ever more slowly.
const cannotStream = `{"type": "ERROR", "object": {"apiVersion": "v1", "kind": "Status", "status": "Failure", "reason": "InternalError", "code": 500,
  "message": "a watch stream was requested by the client but the required storage feature RequestWatchProgress is disabled"}}`

func TestWaitWatchesOnAServerThatCannotStreamLists(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	write(s, latch)
	s.Kubectl("apply", "-f", "k8s")

	var watches atomic.Int32
	waiting := behind(s, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch query, resource := r.URL.Query(), path.Base(r.URL.Path); {
		case query.Has("sendInitialEvents"):
			w.Header().Set("Content-Type", "application/json")
			_, _ = fmt.Fprintln(w, cannotStream)
			return
		case resource == "configmaps" && query.Has("watch"):
			watches.Add(1)
			defer watches.Add(-1)
		case (resource == "configmaps" || resource == "latch") && watches.Load() > 0:
			// Only the watch can bring the news, which proves promptness without a clock.
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		server.ServeHTTP(w, r)
	}).Start("wait", "configmap/latch").Await("configmap/latch")
	s.Eventually("it watches", func() bool { return watches.Load() > 0 })
	openLatch(s)
	waiting.Wait().Exits(0)
}

// One kind after another would take most of a small release's time.
func TestKindsAreListedSideBySide(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	write(s, config("one"), harness.Secret("login", "one"), harness.Service("web"))
	s.Kubectl("apply", "-f", "k8s")

	asked := map[string]*atomic.Bool{"configmaps": {}, "secrets": {}, "services": {}}
	answer := make(chan struct{})
	waiting := behind(s, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if kind := asked[path.Base(r.URL.Path)]; kind != nil {
			kind.Store(true)
			select {
			case <-answer:
			case <-r.Context().Done():
				// A request that was given up is no longer beside the others.
				kind.Store(false)
				return
			}
		}
		server.ServeHTTP(w, r)
	}).Start("wait", "-f", "k8s")
	s.Eventually("all kinds are asked for, with none answered", func() bool {
		return asked["configmaps"].Load() && asked["secrets"].Load() && asked["services"].Load()
	})
	close(answer)
	waiting.Wait().Exits(0)
}

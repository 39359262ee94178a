package commands

import (
	"fmt"
	"net/http"
	"path"
	"sync/atomic"
	"testing"

	"sluice.dev/sluice/test/harness"
)

// cannotStream is how an API server on etcd 3.4 ends a watch that asks for a list. client-go's informers then poll, ever more slowly.
const cannotStream = `{"type": "ERROR", "object": {"apiVersion": "v1", "kind": "Status", "status": "Failure", "reason": "InternalError", "code": 500,
  "message": "a watch stream was requested by the client but the required storage feature RequestWatchProgress is disabled"}}`

func TestWaitWatchesOnAServerThatCannotStreamLists(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	write(s, latch)
	s.Kubectl("apply", "-f", "k8s")

	var watches atomic.Int32
	waiting := s.Behind(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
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
	waiting := s.Behind(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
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

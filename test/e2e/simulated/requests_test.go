package simulated

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"sluice.dev/sluice/test/harness"
)

func TestANewObjectCostsADryRunAndAWrite(t *testing.T) {
	t.Parallel()
	const objects = 30
	var requests atomic.Int32
	s := harness.Simulated(t).Behind(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.Contains(r.URL.Path, "/configmaps/") {
			requests.Add(1)
		}
		server.ServeHTTP(w, r)
	})
	var documents []string
	for i := range objects {
		documents = append(documents, harness.ConfigMap(fmt.Sprint("config-", i), "one"))
	}
	deploy(s, documents...).Exits(0)
	harness.Equal(s, "the requests to install", requests.Swap(0), 2*objects)
	deploy(s, documents...).Exits(0)
	harness.Equal(s, "the requests to find no change", requests.Load(), objects)
}

func TestASmallApplicationDoesNotReadItsNeighboursPods(t *testing.T) {
	t.Parallel()
	var lists atomic.Int32
	s := harness.Simulated(t).Behind(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/pods") || strings.HasSuffix(r.URL.Path, "/replicasets") {
			if lists.Add(1); r.URL.Query().Get("labelSelector") != "app=web" {
				t.Errorf("it asks for %s", r.URL)
			}
		}
		server.ServeHTTP(w, r)
	})
	deploy(s, harness.Workload{Name: "web"}.Deployment()).Exits(0)
	if lists.Load() == 0 {
		t.Error("it has not looked at its pods")
	}
}

func TestAnObjectThatAppearsJustBeforeTheWriteIsNotTakenOver(t *testing.T) {
	t.Parallel()
	direct := harness.Simulated(t)
	var made atomic.Bool
	s := direct.Behind(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPatch && strings.HasSuffix(r.URL.Path, "/configmaps/config") && !r.URL.Query().Has("dryRun") && !made.Swap(true) {
			direct.TryKubectl("create", "configmap", "config", "--from-literal=MESSAGE=theirs")
		}
		server.ServeHTTP(w, r)
	})
	deploy(s, harness.ConfigMap("config", "ours")).Exits(1).Says("already exists and belongs to someone else")
	harness.Equal(s, "the message", direct.Field("configmap/config", ".data.MESSAGE"), "theirs")
}

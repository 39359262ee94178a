package kube

import (
	"fmt"
	"io"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"
)

// subsetReader is one application's session, with its watch on the pods that have its label.
type subsetReader struct {
	*Session
	watch *Watch[*unstructured.Unstructured]
}

func startSubsetReader(t *testing.T, base *Connection, user, app string) subsetReader {
	t.Helper()
	connection, err := base.Impersonate(types.NamespacedName{Namespace: "shop", Name: user})
	if err != nil {
		t.Fatal(err)
	}
	session := NewSharingSession(t.Context(), connection)
	query := Query{Resource: corev1.SchemeGroupVersion.WithResource("pods"), Namespace: "shop", Labels: "app=" + app}
	reader := subsetReader{session, SubsetWatch(session, query, "app", Raw)}
	if err := reader.watch.Load(t.Context()); err != nil {
		t.Fatal(err)
	}
	synctest.Wait()
	return reader
}

func (r subsetReader) expect(t *testing.T, woken bool, pods int) {
	t.Helper()
	synctest.Wait()
	wasWoken := len(r.changed) > 0
	if wasWoken {
		<-r.changed
	}
	if cached, _ := r.watch.List(); wasWoken != woken || len(cached) != pods {
		t.Errorf("%s: woken is %t with %d pods, want %t with %d", r.watch.query.Labels, wasWoken, len(cached), woken, pods)
	}
}

func connectScripted(t *testing.T, server *scriptedTransport) *Connection {
	t.Helper()
	connection, err := Connect(&rest.Config{Host: "http://cluster.test", Transport: server})
	if err != nil {
		t.Fatal(err)
	}
	// A feed ends only feedLinger after its readers, and synctest requires that no goroutine is left.
	t.Cleanup(func() { time.Sleep(2 * feedLinger) })
	return connection
}

func TestFeedPassesEachEventToTheWatchThatSelectsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &scriptedTransport{}
		connection := connectScripted(t, server)
		startSubsetReader(t, connection, "ana", "first")
		server.expect(t, 0, "list", "watch 10")
		a, b := startSubsetReader(t, connection, "ana", "a"), startSubsetReader(t, connection, "ana", "b")
		server.expect(t, 0, "list", "watch 10")
		feed := server.streams[1]
		otherUser := startSubsetReader(t, connection, "ben", "a")
		server.expect(t, 0, "list", "watch 10")

		send := func(kind, app string, version int) {
			const event = `{"type": %q, "object": {"metadata": {"name": "web", "labels": {"app": %q}, "resourceVersion": "%d"}}}`
			_, _ = fmt.Fprintf(feed, event, kind, app, version)
		}
		send("ADDED", "a", 11)
		a.expect(t, true, 1)
		b.expect(t, false, 0)
		otherUser.expect(t, false, 0)
		send("MODIFIED", "b", 12)
		a.expect(t, true, 0)
		b.expect(t, true, 1)

		// A watch for which the feed has an object lists, and so does one that may not rely on the feed.
		startSubsetReader(t, connection, "ana", "b")
		server.expect(t, 0, "list")
		if !a.RequireLists(t.Context()) || a.RequireLists(t.Context()) {
			t.Error("RequireLists must list exactly once")
		}
		server.expect(t, 0, "list")

		// The three watches list again, and share one new feed.
		time.Sleep(time.Minute)
		_, _ = io.WriteString(feed, `{"type": "ERROR", "object": {"apiVersion": "v1", "kind": "Status", "code": 410, "message": "too old"}}`)
		if requests := server.requestsAfter(time.Minute); len(requests) != 5 || len(server.streams) != 4 {
			t.Errorf("after the feed expired, the requests are %q, want 4 lists and 1 watch", requests)
		}
		b.expect(t, true, 0)
	})
}

func TestSubsetWatchesPollIfTheUserMayNotWatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &scriptedTransport{failure: failure{code: http.StatusForbidden, watchesOnly: true}}
		connection := connectScripted(t, server)
		startSubsetReader(t, connection, "ana", "a")
		startSubsetReader(t, connection, "ana", "b")
		server.requestsAfter(time.Minute)
		// In each interval, each of the two lists and tries to watch.
		if requests := server.requestsAfter(10 * pollInterval); len(requests) != 40 {
			t.Errorf("got %d requests, want 40: %q", len(requests), requests)
		}
	})
}

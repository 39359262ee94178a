package dashboard

import (
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"sluice.dev/sluice/test/harness"
)

// While a page stays open, each link between it and the cluster breaks in turn, and is restored.
func TestPageSaysWhenItIsOutOfDate(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy(s, gated, "one")
	var expired, hanging atomic.Bool
	// As with a real API server, the watches that are open outlive both.
	proxied := s.ThroughProxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch {
		case expired.Load():
			w.WriteHeader(http.StatusUnauthorized)
		case hanging.Load():
			_, _ = io.Copy(io.Discard, r.Body) // Until then, the server does not notice that the client has gone.
			<-r.Context().Done()
		default:
			server.ServeHTTP(w, r)
		}
	})
	ui := serve(proxied)
	proxy := newBreakableProxy(ui)
	b := proxy.server.open(ui.shop())
	b.awaitText(".head", "Release 1 is ready")
	awaitLive := func() {
		t.Helper()
		s.Eventually("the warning has gone", func() bool { return b.text("#offline") == "" })
	}

	proxy.setDown(true)
	b.awaitText("#offline", "The connection is lost")
	deploy(s, gated, "two")
	proxy.setDown(false)
	b.awaitText(".notice", "Release 2 is waiting at gate qa")
	awaitLive()

	b.openDialog("approve")
	expired.Store(true)
	b.awaitText("#offline", "does not accept your credentials", "Log in to the cluster again")
	b.expectRefusal("does not accept your credentials")
	b.checkLayout("expired")
	expired.Store(false)
	awaitLive()
	harness.Equal(s, "Signals", signals(s), "")

	hanging.Store(true)
	b.awaitText("#offline", "The cluster is not answering", "This page may be out of date")
	ui.call("/", "", 502, "The cluster is not answering")
	hanging.Store(false)
	awaitLive()

	ui.process.Signal(os.Interrupt)
	b.awaitText("#offline", "The connection is lost", "start it again")
	serve(s, "--listen", strings.TrimPrefix(ui.origin, "http://"))
	b.awaitText("#offline", "sluice ui has been restarted", "Open the new URL")
}

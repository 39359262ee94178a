package dashboard

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
)

// wire is a proxy between the browser and the dashboard, which can be cut.
type wire struct {
	server *server
	proxy  *httptest.Server
	down   atomic.Bool
}

func newWire(ui *server) *wire {
	target, _ := url.Parse(ui.origin) // it came from a URL
	w, forward := &wire{}, httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	w.proxy = httptest.NewServer(http.HandlerFunc(func(response http.ResponseWriter, request *http.Request) {
		if w.down.Load() {
			panic(http.ErrAbortHandler)
		}
		forward.ServeHTTP(response, request)
	}))
	ui.TB.Cleanup(func() { w.cut(true); w.proxy.Close() })
	w.server = &server{ui.Space, ui.process, w.proxy.URL, ui.token}
	return w
}

func (w *wire) cut(down bool) {
	if w.down.Store(down); down {
		w.proxy.CloseClientConnections()
	}
}

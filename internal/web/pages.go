package web

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"time"
)

const (
	// shortestFrame lets a burst of changes be shown as one.
	shortestFrame = 100 * time.Millisecond
	// pulse is how often a page is drawn unasked, for what no watch tells of, and how often a quiet stream shows that it lives.
	pulse = 2 * time.Second
)

// page is something that can be drawn again and again.
type page struct {
	title string
	// search, if set, has the search field shown.
	search *search
	draw   func() (name string, model viewModel, err error)
	// changed receives when it may look different.
	changed <-chan struct{}
}

// viewModel is whatever its template reads.
type viewModel any

var templates = template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/*.html"))

func (s *Server) routePages(mux *http.ServeMux) {
	const application = "GET /apps/{namespace}/{application}"
	for pattern, open := range map[string]func(*http.Request) page{
		"GET /{$}": s.listPage, application: s.releasePage, application + "/releases/{release}": s.releasePage, application + "/history": s.historyPage,
		"GET /": func(*http.Request) page { return missingPage },
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			p := missingPage
			if checkPath(r) == nil {
				p = open(r)
			}
			if live(r) {
				stream(w, r, p)
				return
			}
			code, main := p.frame()
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.WriteHeader(code)
			_ = templates.ExecuteTemplate(w, "layout", struct { // the browser may have gone
				Title, User, Cluster string
				Search               *search
				Main                 template.HTML
			}{p.title, s.user.Username, s.connection.Host, p.search, main})
		})
	}
}

var missingPage = page{title: "Not found", draw: func() (string, viewModel, error) {
	return "", nil, refusal{http.StatusNotFound, failure{Error: "there is no such page"}}
}}

// live reports whether a page is asked for as a stream of its changes.
func live(r *http.Request) bool { return r.Header.Get("Accept") == "text/event-stream" }

// frame draws the part of a page that changes, or why that cannot be done.
func (p page) frame() (int, template.HTML) {
	var html bytes.Buffer
	code := http.StatusOK
	name, model, err := p.draw()
	if err == nil {
		err = templates.ExecuteTemplate(&html, name, model)
	}
	if err != nil {
		var why failure
		code, why = explain(err)
		html.Reset()
		_ = templates.ExecuteTemplate(&html, "failure", why) // it reads two strings
	}
	return code, template.HTML(html.String()) // a template has escaped it
}

// stream sends the whole of each frame, so that a browser which reconnects has nothing to catch up on.
func stream(w http.ResponseWriter, r *http.Request, p page) {
	w.Header().Set("Content-Type", "text/event-stream")
	var last template.HTML
	for {
		began, event := time.Now(), "event: pulse\ndata:\n\n"
		if _, html := p.frame(); html != last {
			// As JSON it is one line, whatever line ends a log has in it.
			var data bytes.Buffer
			encoder := json.NewEncoder(&data)
			encoder.SetEscapeHTML(false)
			_ = encoder.Encode(html) // a string always encodes
			last, event = html, "data: "+data.String()+"\n"
		}
		if _, err := fmt.Fprint(w, event); err != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
		time.Sleep(min(max(shortestFrame, time.Since(began)), pulse/8))
		select {
		case <-r.Context().Done():
			return
		case <-p.changed:
		case <-time.After(pulse):
		}
	}
}

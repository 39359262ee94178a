package web

import (
	"bytes"
	"html/template"
	"net/http"

	"sluice.dev/sluice/internal/engine"
)

// page is one URL of the dashboard, which can be rendered repeatedly.
//
// A normal request for /apps/prod/shop renders it once, inside the layout. The page's script then requests the same URL
// as an event stream, and receives a new frame, the HTML of the main element, whenever that HTML changes.
type page struct {
	title string
	// search is the current filter. The layout shows the search field only if it is set.
	search *search
	// load reads the current state, and returns the name of the template and the data for it.
	load func() (name string, model viewModel, err error)
	// changed receives a value when the state may have changed.
	changed <-chan struct{}
	// pipelinePath is the pipeline that the user has come from, if the page is that of a target. An error links back to it.
	pipelinePath string
}

// viewModel is the data of a template. Each template has its own type.
type viewModel any

type layoutModel struct {
	Title, User, Cluster string
	Search               *search
	Main                 template.HTML
}

var templates = template.Must(template.New("").Funcs(templateFuncs).ParseFS(files, "templates/*.html"))

func (s *Server) routePages(mux router) {
	const application, pipeline = "GET /apps/{namespace}/{application}", "GET /pipelines/{namespace}/{pipeline}"
	mux.HandleFunc(application+"/output", s.serveOutput)
	for pattern, open := range map[string]func(*http.Request) page{
		"GET /{$}":                          s.listPage,
		application:                         s.releasePage,
		application + "/releases/{release}": s.releasePage,
		application + "/runs/{run}":         s.runPage,
		application + "/history":            s.historyPage,
		pipeline:                            s.pipelinePage,
		pipeline + "/releases/{release}":    s.pipelinePage,
		pipeline + "/history":               s.pipelineHistoryPage,
		"GET /":                             func(*http.Request) page { return missingPage },
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			p := missingPage
			if checkPath(r) == nil {
				p = open(r)
			}
			s.servePage(w, r, p)
		})
	}
}

func (s *Server) servePage(w http.ResponseWriter, r *http.Request, p page) {
	p.pipelinePath = pipelineAbove(r)
	if wantsStream(r) {
		s.stream(w, r, p)
		return
	}
	first := s.firstFrame(r.Context(), p)
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(first.code)
	model := layoutModel{Title: p.title, User: s.user.Username, Cluster: s.connection.Host, Search: p.search, Main: first.html}
	_ = templates.ExecuteTemplate(w, "layout", model) // The browser may have disconnected.
}

var missingPage = page{title: "Not found", load: func() (string, viewModel, error) {
	return "", nil, notFound("there is no such page")
}}

// wantsStream reports whether the request asks for a page as a stream of frames.
func wantsStream(r *http.Request) bool { return r.Header.Get("Accept") == "text/event-stream" }

// frame is the main element of a page, or an error in its place, with the HTTP status code.
type frame struct {
	code int
	html template.HTML
}

func (p page) frame() frame {
	var html template.HTML
	// Pages are rendered outside the request's goroutine, where net/http would not recover from a panic.
	err := engine.Recovering(func() error {
		name, model, err := p.load()
		if err == nil {
			html, err = renderTemplate(name, model)
		}
		return err
	})
	if err != nil {
		return p.errorFrame(err)
	}
	return frame{http.StatusOK, html}
}

type errorModel struct {
	errorBody
	PipelinePath string
}

func (p page) errorFrame(err error) frame {
	code, body := errorResponse(err)
	html, _ := renderTemplate("error", errorModel{body, p.pipelinePath}) // This template only reads strings, so it cannot fail.
	return frame{code, html}
}

func renderTemplate(name string, model viewModel) (template.HTML, error) {
	var html bytes.Buffer
	err := templates.ExecuteTemplate(&html, name, model)
	return template.HTML(html.String()), err // html/template has escaped the content.
}

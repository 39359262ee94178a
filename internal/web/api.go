package web

import (
	"encoding/json"
	"errors"
	"net/http"
	"reflect"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/validation"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/status"
)

const (
	apiRoot         = "/api/v1"
	namespacePath   = "/namespaces/{namespace}"
	applicationPath = namespacePath + "/applications/{application}"
)

// endpoint is a route of the API. It has both the handler and everything that the OpenAPI document says about the route.
type endpoint struct {
	method, path, summary string
	// query lists the query parameters, which are all required integers.
	query          []string
	body, response reflect.Type
	handler        http.HandlerFunc
}

func getEndpoint[T any](path, summary string, handle func(*http.Request) (T, error), query ...string) endpoint {
	return endpoint{
		method: http.MethodGet, path: path, summary: summary, query: query, response: reflect.TypeFor[T](), handler: jsonHandler(handle),
	}
}

// jsonHandler returns a handler that writes the result of handle, or its error, as JSON.
func jsonHandler[T any](handle func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if err := checkPath(r); err != nil {
			writeError(w, err)
			return
		}
		value, err := handle(r)
		if err != nil {
			writeError(w, err)
			return
		}
		writeJSON(w, http.StatusOK, value)
	}
}

// checkPath rejects invalid names, because label and field selectors are built from them.
func checkPath(r *http.Request) error {
	for _, part := range []string{"namespace", "application", "pipeline"} {
		if name := r.PathValue(part); name != "" && len(validation.IsDNS1123Label(name)) > 0 {
			return notFound("the URL has an invalid " + part + " name")
		}
	}
	return nil
}

func (s *Server) routeAPI(mux router) {
	endpoints := append([]endpoint{
		getEndpoint("/applications", "Lists the applications in all namespaces", s.list),
		getEndpoint(namespacePath+"/applications", "Lists the applications in a namespace, as `sluice list` does", s.list),
		getEndpoint(applicationPath, "Shows an application, as `sluice status` does", s.status),
		getEndpoint(applicationPath+"/releases", "Lists an application's releases, oldest first", s.history),
		getEndpoint(applicationPath+"/runs", "Lists an application's Runs, oldest first: flows, repairs and changes of pins", s.runs),
		getEndpoint(applicationPath+"/diff", "Compares the objects, hooks and steps of two releases, with Secrets masked", s.diff, "from", "to"),
		getEndpoint(namespacePath+"/readiness/{kind}/{name}",
			"Reports the readiness of any object, whether or not Sluice manages it. The kind is written as for kubectl", s.readiness),
	}, s.actionEndpoints()...)
	endpoints = append(endpoints, s.pipelineEndpoints()...)
	for _, e := range endpoints {
		mux.Handle(e.method+" "+apiRoot+e.path, e.handler)
	}
	// routeMounts serves these. A target has the routes of an application, and an application's pipeline those of a pipeline.
	endpoints = append(endpoints, moved(endpoints, applicationPath, targetPath)...)
	endpoints = append(endpoints, moved(endpoints, pipelinePath, homePath)...)
	endpoints = append(endpoints, openAPIEndpoint)
	mux.Handle("GET "+apiRoot+"/openapi.json", jsonHandler(func(*http.Request) (openAPIDocument, error) { return buildOpenAPI(endpoints) }))
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		mux.HandleFunc(method+" "+apiRoot+"/", func(w http.ResponseWriter, _ *http.Request) {
			writeError(w, httpError{http.StatusNotFound, "there is no " + method + " route here", apiRoot + "/openapi.json lists the routes."})
		})
	}
}

func (s *Server) list(r *http.Request) ([]summaryResponse, error) {
	lister := status.NewLister(kube.NewSession(r.Context(), s.connection), r.PathValue("namespace"))
	apps, err := lister.List(r.Context())
	summaries := make([]summaryResponse, len(apps))
	for i, app := range apps {
		summaries[i] = summaryResponse{Summary: app.Summary, Drift: lister.Drift(r.Context(), app)}
	}
	return summaries, err
}

// readRecords reads the application in the request's path. A missing application is a 404.
func readRecords(r *http.Request, e *engine.Engine) (history.Records, error) {
	records, err := ops.Existing(r.Context(), e)
	if problems, missing := errors.AsType[problem.List](err); missing {
		err = notFound(problems[0].Cause)
	}
	return records, err
}

func (s *Server) status(r *http.Request) (applicationResponse, error) {
	e := s.engineFor(r)
	records, err := readRecords(r, e)
	if err != nil {
		return applicationResponse{}, err
	}
	app, err := e.Status.Application(r.Context(), records)
	return applicationResponseOf(app, records), err
}

func (s *Server) history(r *http.Request) ([]workResponse, error) {
	e := s.engineFor(r)
	records, err := readRecords(r, e)
	return workResponsesOf(e.Status.History(r.Context(), records.Releases)), err
}

func (s *Server) runs(r *http.Request) ([]workResponse, error) {
	e := s.engineFor(r)
	records, err := readRecords(r, e)
	return workResponsesOf(e.Status.Runs(r.Context(), records.Runs)), err
}

func (s *Server) diff(r *http.Request) ([]report.PlannedChange, error) {
	from, to := parseNumber(r.FormValue("from")), parseNumber(r.FormValue("to"))
	if from < 0 || to < 1 {
		return nil, httpError{http.StatusBadRequest, "from and to must be release numbers", "Use a query such as diff?from=1&to=2."}
	}
	e := s.engineFor(r)
	records, err := readRecords(r, e)
	if err != nil {
		return nil, err
	}
	return ops.Compare(r.Context(), e, records.Releases, from, to)
}

// parseNumber parses a release or page number. It returns 0 for an empty text, and -1, which matches no release, for an invalid one.
func parseNumber(text string) int32 {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil && text != "" {
		return -1
	}
	return int32(n)
}

func (s *Server) readiness(r *http.Request) (report.Object, error) {
	session := kube.NewSession(r.Context(), s.connection)
	object, exists, err := engine.JudgeObject(r.Context(), session, r.PathValue("namespace"), r.PathValue("kind")+"/"+r.PathValue("name"))
	if problem.Is(err) {
		return object, notFound(err.Error())
	}
	if err == nil && !exists {
		return object, notFound("there is no " + object.Ref().String())
	}
	return object, err
}

// errorBody is the response to a request that failed.
type errorBody struct {
	Error string `json:"error"`
	Next  string `json:"next,omitempty"`
}

// httpError is an error with its own HTTP status code. next tells the user what to do, and may be empty.
type httpError struct {
	code          int
	message, next string
}

func (e httpError) Error() string { return e.message }

func notFound(message string) error { return httpError{code: http.StatusNotFound, message: message} }

// errorResponse returns the status code and the body for any error.
func errorResponse(err error) (int, errorBody) {
	if own, ok := errors.AsType[httpError](err); ok {
		return own.code, errorBody{own.message, own.next}
	}
	body := errorBody{Error: err.Error()}
	switch problems, isBadInput := errors.AsType[problem.List](err); {
	case isBadInput:
		body.Next = problems[0].Fix
		if problems[0].Code == problem.MissingData {
			body.Next = "Give each of those a value in the approval's data."
		}
		return http.StatusUnprocessableEntity, body
	case apierrors.IsUnauthorized(err):
		return http.StatusBadGateway, errorBody{
			"the cluster does not accept your credentials, which may have expired",
			"Log in to the cluster again. If this message stays, restart sluice ui.",
		}
	case apierrors.IsForbidden(err):
		body.Next = "Ask a cluster administrator for that permission."
		return http.StatusForbidden, body
	case apierrors.IsInvalid(err):
		return http.StatusUnprocessableEntity, body
	case apierrors.IsConflict(err), errors.Is(err, problem.ErrNewerFormat):
		return http.StatusConflict, body
	case errors.Is(err, problem.ErrContentLost):
		return http.StatusGone, body
	}
	body.Next = "Check that the cluster is up, and that your credentials are still valid."
	return http.StatusBadGateway, body
}

func writeError(w http.ResponseWriter, err error) {
	code, body := errorResponse(err)
	writeJSON(w, code, body)
}

func writeJSON[T any](w http.ResponseWriter, code int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(value) // The client may have disconnected.
}

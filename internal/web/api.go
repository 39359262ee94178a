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
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/store"
)

const (
	apiRoot         = "/api/v1"
	namespacePath   = "/namespaces/{namespace}"
	applicationPath = namespacePath + "/applications/{application}"
)

// endpoint is a route of the API, and all that its description is made from.
type endpoint struct {
	method, path, summary string
	query                 []string
	body, answer          reflect.Type
	handler               http.HandlerFunc
}

func get[T any](path, summary string, answer func(*http.Request) (T, error), query ...string) endpoint {
	return endpoint{method: http.MethodGet, path: path, summary: summary, query: query, answer: reflect.TypeFor[T](), handler: answering(answer)}
}

func answering[T any](answer func(*http.Request) (T, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var value T
		err := checkPath(r)
		if err == nil {
			value, err = answer(r)
		}
		if err != nil {
			code, why := explain(err)
			writeJSON(w, code, why)
			return
		}
		writeJSON(w, http.StatusOK, value)
	}
}

// checkPath keeps what is no name out of the selectors that are built from it.
func checkPath(r *http.Request) error {
	for _, part := range []string{"namespace", "application"} {
		if name := r.PathValue(part); name != "" && len(validation.IsDNS1123Label(name)) > 0 {
			return refusal{http.StatusNotFound, failure{Error: "that is not the name of any " + part}}
		}
	}
	return nil
}

func (s *Server) routeAPI(mux *http.ServeMux) {
	endpoints := append([]endpoint{
		get("/applications", "Lists the applications of all namespaces", s.list),
		get(namespacePath+"/applications", "Lists the applications of a namespace, as `sluice list` does", s.list),
		get(applicationPath, "Shows an application, as `sluice status` does", s.status),
		get(applicationPath+"/releases", "Lists its releases, oldest first", s.history),
		get(applicationPath+"/diff", "Compares the objects of two releases, with Secrets masked", s.diff, "from", "to"),
		get(namespacePath+"/readiness/{kind}/{name}", "Judges any object, Sluice's or not. The kind is as for kubectl", s.readiness),
	}, s.actionEndpoints()...)
	for _, e := range endpoints {
		mux.Handle(e.method+" "+apiRoot+e.path, e.handler)
	}
	mux.Handle("GET "+apiRoot+"/openapi.json", answering(func(*http.Request) (description, error) { return describe(endpoints) }))
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		mux.HandleFunc(method+" "+apiRoot+"/", func(w http.ResponseWriter, _ *http.Request) {
			writeJSON(w, http.StatusNotFound, failure{Error: "there is nothing to " + method + " here", Next: apiRoot + "/openapi.json lists the routes."})
		})
	}
}

func (s *Server) list(r *http.Request) ([]report.Summary, error) {
	apps, err := store.List(r.Context(), s.connection, r.PathValue("namespace"))
	summaries := make([]report.Summary, len(apps))
	for i, app := range apps {
		summaries[i] = report.Summarize(app)
	}
	return summaries, err
}

func existing(r *http.Request, e *engine.Engine) (store.Records, error) {
	records, err := ops.Existing(r.Context(), e)
	if problems, missing := errors.AsType[problem.List](err); missing {
		err = refusal{http.StatusNotFound, failure{Error: problems[0].Cause}}
	}
	return records, err
}

func (s *Server) status(r *http.Request) (report.Application, error) {
	e := s.engineFor(r)
	records, err := existing(r, e)
	if err != nil {
		return report.Application{}, err
	}
	return e.Report(r.Context(), records)
}

func (s *Server) history(r *http.Request) ([]report.Release, error) {
	records, err := existing(r, s.engineFor(r))
	releases := make([]report.Release, len(records.History))
	for i, release := range records.History {
		releases[i] = report.OfRelease(release, release.Status)
	}
	return releases, err
}

func (s *Server) diff(r *http.Request) ([]report.PlannedChange, error) {
	from, to := number(r.FormValue("from")), number(r.FormValue("to"))
	if from < 0 || to < 1 {
		return nil, refusal{http.StatusBadRequest, failure{Error: "from and to must be numbers of releases", Next: "Write it as in diff?from=1&to=2."}}
	}
	e := s.engineFor(r)
	records, err := existing(r, e)
	if err != nil {
		return nil, err
	}
	return ops.Compare(r.Context(), e, records.History, from, to)
}

// number returns -1, which no release has, for what is neither a number nor empty.
func number(text string) int32 {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil && text != "" {
		return -1
	}
	return int32(n)
}

func (s *Server) readiness(r *http.Request) (report.Object, error) {
	session := kube.NewSession(r.Context(), s.connection)
	object, exists, err := engine.Verdict(r.Context(), session, r.PathValue("namespace"), r.PathValue("kind")+"/"+r.PathValue("name"))
	if errors.As(err, new(problem.List)) {
		return object, refusal{http.StatusNotFound, failure{Error: err.Error()}}
	} else if err == nil && !exists {
		return object, refusal{http.StatusNotFound, failure{Error: "there is no " + object.Ref().String()}}
	}
	return object, err
}

// failure is the answer to a request that was not carried out.
type failure struct {
	Error string `json:"error"`
	Next  string `json:"next,omitempty"`
}

// refusal is a failure with a status of its own.
type refusal struct {
	code int
	why  failure
}

func (r refusal) Error() string { return r.why.Error }

func explain(err error) (int, failure) {
	why := failure{Error: err.Error()}
	if own, ok := errors.AsType[refusal](err); ok {
		return own.code, own.why
	}
	switch problems, refused := errors.AsType[problem.List](err); {
	case refused:
		why.Next = problems[0].Fix
		return http.StatusUnprocessableEntity, why
	case apierrors.IsForbidden(err):
		why.Next = "Ask a cluster administrator for that right."
		return http.StatusForbidden, why
	case apierrors.IsInvalid(err):
		return http.StatusUnprocessableEntity, why
	case apierrors.IsConflict(err):
		return http.StatusConflict, why
	case errors.Is(err, store.ErrLost):
		return http.StatusGone, why
	}
	why.Next = "Check that the cluster is up, and that your login still holds."
	return http.StatusBadGateway, why
}

func writeJSON[T any](w http.ResponseWriter, code int, value T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_ = json.NewEncoder(w).Encode(value) // the caller may have gone
}

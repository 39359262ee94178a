package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/pipeline"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
)

// This file serves the pages and the API routes of an application or a pipeline that may be in another cluster.
//
// For example, /pipelines/prod/shop/targets/eu/history is answered by the Server of the target eu, as its /apps/NAMESPACE/shop/history.
// In the other direction, /apps/staging/shop/pipeline is the page of the pipeline that releases there. No URL names a context, so
// the dashboard only reaches the clusters that the records of a pipeline lead to.

// mount is the Server that answers a request instead. own is the location as that Server knows it, and public as the user does.
type mount struct {
	server      *Server
	own, public location
}

func (s *Server) routeMounts(mux router) {
	for _, m := range []struct {
		page, api string
		find      func(*http.Request) (mount, error)
	}{
		{"/pipelines/{namespace}/{pipeline}/targets/{target}", targetPath, s.findTarget},
		{"/apps/{namespace}/{application}/pipeline", homePath, s.findHome},
	} {
		for _, rest := range []string{"", "/{rest...}"} {
			for _, route := range []string{"GET " + m.page, "GET " + apiRoot + m.api, "POST " + apiRoot + m.api} {
				mux.HandleFunc(route+rest, func(w http.ResponseWriter, r *http.Request) { s.serveMounted(w, r, m.find) })
			}
		}
	}
}

func (s *Server) serveMounted(w http.ResponseWriter, r *http.Request, find func(*http.Request) (mount, error)) {
	// The watches of the search end with it, and not with a stream that lasts for hours.
	search := func() (mount, error) {
		if err := checkPath(r); err != nil {
			return mount{}, err
		}
		ctx, cancel := context.WithTimeout(r.Context(), 2*probeTimeout)
		defer cancel()
		return find(r.WithContext(ctx))
	}
	m, err := search()
	isAPI, rest := strings.HasPrefix(r.URL.Path, apiRoot), strings.TrimSuffix("/"+r.PathValue("rest"), "/")
	switch {
	case err != nil && isAPI:
		writeError(w, err)
	case err != nil:
		s.serveFailedMount(w, r, err, func() bool { _, err := search(); return err == nil })
	case !isAPI && !m.public.Mounted:
		http.Redirect(w, r, m.public.Path+rest, http.StatusSeeOther)
	default:
		inner := r.Clone(context.WithValue(r.Context(), locationKey{}, m.public))
		if inner.URL.Path, inner.URL.RawPath = m.own.Path+rest, ""; isAPI {
			inner.URL.Path = m.own.API + rest
		}
		m.server.mux.ServeHTTP(w, inner)
	}
}

// serveFailedMount shows why a page cannot be reached. Its stream ends once it can, so that the browser reconnects and gets it.
func (s *Server) serveFailedMount(w http.ResponseWriter, r *http.Request, err error, isReachable func() bool) {
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	go func() {
		for retry := time.Tick(retryDelay); ctx.Err() == nil; {
			select {
			case <-ctx.Done():
			case <-retry:
				if isReachable() {
					cancel()
				}
			}
		}
	}()
	s.servePage(w, r.WithContext(ctx), page{title: "Not available", load: func() (string, viewModel, error) { return "", nil, err }})
}

// findTarget finds the Application of a pipeline's target. Like --target, it refuses another cluster than the one in the record.
func (s *Server) findTarget(r *http.Request) (mount, error) {
	e := s.engineFor(r)
	records, err := readRecords(r, e)
	if err != nil {
		return mount{}, err
	}
	all := slices.Concat(pipeline.Addresses(records), pipeline.Removed(records))
	address, found := slicesx.Find(all, func(a v1alpha1.TargetAddress) bool { return a.Name == r.PathValue("target") })
	if !found || len(validation.IsDNS1123Label(address.Namespace)) > 0 {
		return mount{}, notFound("the pipeline has no such target")
	}
	m := mount{own: applicationLocation(address.Namespace, records.Pipeline.Name)}
	m.public = locationOf(r).below(targetSuffix(address.Name), address.Context)
	connection, _, err := pipeline.Of(e).Clusters().Reach(r.Context(), address)
	if err == nil {
		m.server, err = s.fleet.serverOf(r.Context(), connection, address.Namespace)
	}
	return m, unavailable("the target "+address.Name, err)
}

// findHome finds the pipeline that releases to an application.
func (s *Server) findHome(r *http.Request) (mount, error) {
	records, err := readRecords(r, s.engineFor(r))
	if err != nil {
		return mount{}, err
	}
	app := records.Application
	if app.Annotations[v1alpha1.PipelineAnnotation] == "" {
		return mount{}, notFound("no pipeline releases to this application")
	}
	home, err := pipeline.FindHome(r.Context(), s.pipelineConfig(), app)
	if err != nil {
		return mount{}, unavailable("the pipeline's home", err)
	}
	m := mount{own: pipelineLocation(home.Namespace, app.Name), public: locationOf(r).below("/pipeline", home.Context)}
	if home.Connection == s.connection && !locationOf(r).Mounted {
		m.public = m.own
	}
	m.server, err = s.fleet.serverOf(r.Context(), home.Connection, home.Namespace)
	return m, unavailable("the pipeline's home", err)
}

// unavailable says which cluster an error is about. A problem with the kubeconfig already does.
func unavailable(what string, err error) error {
	if err == nil || problem.Is(err) {
		return err
	}
	return fmt.Errorf("%s cannot be read: %w", what, err)
}

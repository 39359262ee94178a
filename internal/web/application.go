package web

import (
	"context"
	"errors"
	"net/http"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/store"
)

// heading is the data that all pages of an application share.
type heading struct {
	report.Application
	location
	// Target is the name of the pipeline's target, if a pipeline releases the application.
	Target  string
	Tab     string
	Actions actionMenu
	// Past is set on the page of an earlier Release or Run. That page has no Actions menu, which would act on other work.
	Past bool
	// FailingObjects are the details of the health notice. Only the page of the current release has them.
	FailingObjects []report.Object
	// DriverError is the error that stopped this process from running the application's release, if any.
	DriverError string
}

// ShowsCurrentRelease reports whether the heading describes the current release, which it does unless the page below does.
func (h heading) ShowsCurrentRelease() bool {
	return h.Current != 0 && !h.Deleting && (h.Tab != "release" || h.Past || h.Current != h.Actions.Release)
}

// comparison is the diff between two releases.
type comparison struct {
	From, To int32
	Changes  []report.PlannedChange
	// Unavailable, if set, explains why the diff cannot be shown.
	Unavailable string
}

// viewer holds the state of one request for an application's page. For a stream, it lasts as long as the page is open.
type viewer struct {
	*Server
	request     *http.Request
	e           *engine.Engine
	permissions permissions
	// compared caches the last comparison, which stays valid because the stored objects of a release never change.
	compared comparison
}

func (s *Server) newViewer(r *http.Request) *viewer {
	v := &viewer{Server: s, request: r, e: s.engineFor(r)}
	if wantsStream(r) {
		s.drivers.addViewer(r.Context(), v.e.Key)
	}
	return v
}

// readHeading reads the application. If the page is a stream and the application has pending work, it also starts a driver.
func (v *viewer) readHeading(ctx context.Context, tab string) (history.Records, heading, error) {
	h := heading{location: locationOf(v.request), Tab: tab}
	r, err := readRecords(v.request, v.e)
	if err != nil {
		return r, h, err
	}
	if h.Application, err = v.e.Status.Application(ctx, r); err != nil {
		return r, h, err
	}
	h.Target = r.Application.Annotations[v1alpha1.PipelineAnnotation]
	v.permissions.refresh(ctx, v.e)
	h.Actions = v.menuFor(ctx, r, h.Application)
	busy := !history.Idle(r.Application) || len(r.WorkInProgress()) > 0
	if wantsStream(v.request) && busy && v.permissions.mayDrive && v.e.Driver.Manages(r.Application) {
		if err := v.drivers.startForViewer(v.e.Key); err != nil && h.Message == "" {
			_, body := errorResponse(err)
			h.DriverError = body.Error
		}
	}
	return r, h, nil
}

func (v *viewer) compare(ctx context.Context, releases history.Releases, from, to int32) comparison {
	if c := v.compared; c.From == from && c.To == to && c.Unavailable == "" {
		return c
	}
	changes, err := ops.Compare(ctx, v.e, releases, from, to)
	v.compared = comparison{From: from, To: to, Changes: changes}
	if errors.Is(err, store.ErrSecretsForbidden) {
		err = store.ErrSecretsForbidden
	}
	if err != nil {
		v.compared.Unavailable = err.Error()
	}
	return v.compared
}

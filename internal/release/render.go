package release

import (
	"context"
	"fmt"
	"strings"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/draft"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/source/image"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/workload"
)

// Render renders the Application's sources for a new release.
func (l liveEnvironment) Render(ctx context.Context, r draft.Request, previous bundle.Bundle) (draft.Rendered, error) {
	app := r.Records.Application
	upload, chart, err := l.sources.load(ctx, app, r.Intent.Release)
	if err != nil {
		return draft.Rendered{}, err
	}
	request := render.Request{
		Upload: upload, Spec: spec.Spec{ApplicationSpec: app.Spec, Locate: r.Locate}, Generated: previous.Generated,
		Name: l.app.Name, Namespace: l.app.Namespace, Number: int(r.Intent.Release.Number),
		Cluster: l.cluster.Reader, Fetcher: l.sources.fetcher,
	}
	rendered := draft.Rendered{Chart: chart}
	if request.Lifecycles, rendered.Warnings, err = l.lifecycles(ctx, r, upload, previous); err != nil {
		return rendered, err
	}
	result, err := l.renderInto(ctx, &rendered, request)
	if err != nil {
		return rendered, err
	}
	running := false
	if len(previous.Objects) == 0 {
		if running, err = l.alreadyRunning(ctx, &rendered, app.Spec.Adopt, result.NewlyGenerated); err != nil {
			return rendered, err
		}
	}
	installed, err := l.installedBefore(ctx, request, rendered.Bundle, previous, running)
	if err != nil {
		return rendered, err
	}
	// Those sources are rendered again as upgrades. Their install hooks would replace what they created the first time.
	for _, name := range installed {
		request.Lifecycles[name] = bundle.Lifecycle{Upgrade: true, RevisionOffset: previous.HelmRevisions}
	}
	if len(installed) > 0 {
		if result, err = l.renderInto(ctx, &rendered, request); err != nil {
			return rendered, err
		}
	}
	rendered.Warnings = append(rendered.Warnings, result.Warnings...)
	cached := image.PossiblyCached(rendered.Bundle.Objects)
	if r.Intent.Kind == history.Redeploy && len(cached) > 0 {
		rendered.Warnings = append(rendered.Warnings, "a node may serve "+strings.Join(cached, ", ")+
			" from its cache, even if the tag was pushed again; --resolve-images pins tags to their digests")
	}
	return rendered, nil
}

// renderInto renders a request, and sets the bundle and the problems of rendered.
func (l liveEnvironment) renderInto(ctx context.Context, rendered *draft.Rendered, request render.Request) (render.Result, error) {
	result, err := render.Render(ctx, request)
	if err != nil {
		return result, err
	}
	rendered.Bundle, rendered.Problems, err = l.cluster.Resolver.Resolve(result.Objects, result.Extras, l.app.Namespace)
	return result, err
}

// alreadyRunning reports whether the workloads of an application that has no history exist all the same, because they
// are being adopted or because a deleted Application left them running.
//
// generated names the Template parameters, such as passwords, that this render has generated. New values would not match
// what running pods use, which is an error. They may not match the data on an existing PVC either, which is a warning.
func (l liveEnvironment) alreadyRunning(ctx context.Context, rendered *draft.Rendered, adopt bool, generated []string) (bool, error) {
	isPVC := func(object bundle.Object) bool { return object.Ref().GroupKind() == bundle.PVC }
	objects := slicesx.Filter(rendered.Bundle.Objects, func(object bundle.Object) bool {
		return workload.LongRunning(object) || (isPVC(object) && len(generated) > 0)
	})
	found, err := l.cluster.Reader.FindExisting(ctx, objects, func(bool) bool { return false })
	if err != nil {
		return false, err
	}
	if rendered.LeftRunning, err = l.cluster.Reader.OwnsWorkloadsLike(ctx, rendered.Bundle.Objects); err != nil {
		return false, err
	}
	running := rendered.LeftRunning
	names := strings.Join(generated, ", ")
	for i, live := range found {
		if live.Exists && isPVC(objects[i]) {
			rendered.Warnings = append(rendered.Warnings, fmt.Sprintf(
				"%s already exists, but %s gets a newly generated value; if the data needs the old value, pass it with --param", objects[i].Ref(),
				names))
		} else if live.Exists && (live.Owned || adopt) {
			running = true
			rendered.LeftRunning = rendered.LeftRunning || live.Owned
		}
	}
	if running && len(generated) > 0 {
		return true, problem.New("the application is running, and the values that were generated for it are not known: "+names,
			"Pass the values that it runs with, as in --param "+generated[0]+"=VALUE.")
	}
	return running, nil
}

package release

import (
	"context"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/spec"
)

// This file has what a pipeline needs to capture its input once, for all of its targets.

// InlineUpload returns the upload that `sluice deploy` would store for a spec that has its manifests, values and patches inline.
func (s *Sources) InlineUpload(ctx context.Context, written v1alpha1.ApplicationSpec) (bundle.Upload, error) {
	return s.buildUpload(ctx, written, spec.Spec{ApplicationSpec: written}.SourceEntries())
}

// ResolveImages renders an Application as its next release would, and returns the digests that its image tags resolve to.
func (b *Builder) ResolveImages(ctx context.Context, app *v1alpha1.Application) (map[string]string, error) {
	l := b.env
	upload, _, err := l.sources.load(ctx, app, &v1alpha1.ReleaseSpec{})
	if err != nil {
		return nil, err
	}
	result, err := render.Render(ctx, render.Request{
		Upload: upload, Spec: spec.Of(app), Name: l.app.Name, Namespace: l.app.Namespace, Number: 1,
		Cluster: l.cluster.Reader, Fetcher: l.sources.fetcher,
	})
	return result.ImageDigests, err
}

package release

import (
	"context"
	"fmt"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/store"
)

// Sources resolves an Application's source or sources, whose parts can be in several places: inline in the spec, in an upload
// that `sluice deploy` stored, in a chart repository, and in the Secrets and ConfigMaps of valuesFrom.
//
// The same files give the same digest wherever they are. Moving from `sluice deploy -f k8s/` to an Application with
// the same manifests inline therefore creates no new release.
type Sources struct {
	namespace string
	content   *store.Content
	cluster   *cluster.Reader
	fetcher   render.Fetcher

	lastUpload memo[v1alpha1.Digest]
	lastCharts memo[map[string]bundle.Chart]
}

// NewSources returns the Sources of one application. It sends no request.
func NewSources(namespace string, content *store.Content, c *cluster.Reader, fetcher render.Fetcher) *Sources {
	return &Sources{namespace: namespace, content: content, cluster: c, fetcher: fetcher}
}

// memo caches the last successful result of an expensive function.
type memo[T any] struct {
	key   v1alpha1.Digest
	value T
}

func (m *memo[T]) get(key v1alpha1.Digest, compute func() (T, error)) (T, error) {
	if m.key == key {
		return m.value, nil
	}
	value, err := compute()
	if err == nil {
		m.key, m.value = key, value
	}
	return value, err
}

// InputDigest returns the digest of everything in a spec that causes a new release when it changes.
// It fetches no chart and renders nothing, so a template that generates random values causes no release.
func (s *Sources) InputDigest(ctx context.Context, app *v1alpha1.Application) (v1alpha1.Digest, error) {
	upload, err := s.UploadDigest(ctx, app.Spec)
	if err != nil {
		return "", err
	}
	var sums []v1alpha1.Digest
	for _, entry := range spec.Of(app).SourceEntries() {
		layers, err := s.valuesFrom(ctx, entry)
		if err != nil {
			return "", err
		}
		values, _ := layers.MergeOnto(nil) // only --set flags can fail, and valuesFrom has none
		described := v1alpha1.Source{Upload: upload, Images: entry.Images, ResolveImages: entry.ResolveImages}
		if chart := entry.Chart; chart != nil {
			described.Chart = &v1alpha1.Chart{Repo: chart.Repo, Name: chart.Name, Version: chart.Version}
		}
		sums = append(sums, bundle.Sum(described), bundle.Sum(values))
		if entry.Name != "" {
			all := v1alpha1.Source{Images: app.Spec.Source.Images, ResolveImages: app.Spec.Source.ResolveImages}
			sums = append(sums, bundle.Sum(v1alpha1.NamedSource{Name: entry.Name, ReleaseName: entry.ReleaseNameIn(app.Name), Source: all}))
		}
	}
	return spec.Of(app).InputDigest(bundle.Sum(sums)), nil
}

// FetchCharts returns the charts that the sources name in repositories, by source, with their digest. Both are zero if they name none.
// The charts are cached only for one release number and one redeploy request, because a version can be published again.
func (s *Sources) FetchCharts(
	ctx context.Context, app *v1alpha1.Application, number int32, redeploy string,
) (map[string]bundle.Chart, v1alpha1.Digest, error) {
	entries := slicesx.Filter(spec.Of(app).SourceEntries(), func(entry spec.SourceEntry) bool { return entry.Chart != nil })
	if len(entries) == 0 {
		return nil, "", nil
	}
	refs := slicesx.Map(entries, func(entry spec.SourceEntry) string { return entry.Name + " " + string(bundle.Sum(entry.Chart)) })
	charts, err := s.lastCharts.get(bundle.Sum(fmt.Sprint(refs, number, redeploy)), func() (map[string]bundle.Chart, error) {
		charts := map[string]bundle.Chart{}
		for _, entry := range entries {
			chart, err := s.FetchChart(ctx, entry)
			if err != nil {
				return nil, err
			}
			charts[entry.Name] = chart
		}
		return charts, nil
	})
	sums := slicesx.Map(entries, func(entry spec.SourceEntry) v1alpha1.Digest { return bundle.Sum(charts[entry.Name].Files) })
	if len(sums) == 1 {
		return charts, sums[0], err
	}
	return charts, bundle.Sum(sums), err
}

// FetchChart downloads the chart of one source.
func (s *Sources) FetchChart(ctx context.Context, entry spec.SourceEntry) (bundle.Chart, error) {
	credentials, err := s.chartCredentials(ctx, entry)
	if err != nil {
		return bundle.Chart{}, err
	}
	chart, err := s.fetcher.Fetch(ctx, *entry.Chart, credentials)
	return chart, problem.InSource(entry.Name, err)
}

func (s *Sources) chartCredentials(ctx context.Context, entry spec.SourceEntry) (map[string][]byte, error) {
	ref := entry.Chart.SecretRef
	if ref == nil {
		return nil, nil
	}
	secret, err := s.cluster.ConfigMapOrSecret(ctx, bundle.Secret, ref.Name)
	if err != nil {
		return nil, fmt.Errorf("reading %s.chart.secretRef: %w", entry.Field, err)
	}
	if secret.Unstructured == nil {
		cause := fmt.Sprintf("%s.chart.secretRef: there is no secret/%s in namespace %s", entry.Field, ref.Name, s.namespace)
		return nil, problem.New(cause, "Create it, with the keys username and password.")
	}
	return bundle.SecretBytes(secret.Unstructured), nil
}

// load returns everything that is needed to render an application: its upload, with the fetched charts and the values of
// valuesFrom added. It also returns the digest of the fetched charts.
func (s *Sources) load(
	ctx context.Context, app *v1alpha1.Application, release *v1alpha1.ReleaseSpec,
) (bundle.Upload, v1alpha1.Digest, error) {
	digest, err := s.UploadDigest(ctx, app.Spec)
	if err != nil {
		return bundle.Upload{}, "", err
	}
	upload, err := s.content.Upload(ctx, digest)
	if err != nil {
		return upload, "", err
	}
	charts, chartDigest, err := s.FetchCharts(ctx, app, release.Number, release.Requests.Redeploy)
	if err != nil {
		return upload, "", err
	}
	for _, entry := range spec.Of(app).SourceEntries() {
		files := upload.Source(entry.Name)
		if entry.Chart != nil {
			files.Chart = charts[entry.Name]
		}
		values, err := s.valuesFrom(ctx, entry)
		if err != nil {
			return upload, "", err
		}
		upload = upload.WithSource(entry.Name, render.WithDefaultValues(files, values))
	}
	return upload, chartDigest, nil
}

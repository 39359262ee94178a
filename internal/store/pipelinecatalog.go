package store

import (
	"context"

	"golang.org/x/sync/errgroup"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
)

// PipelineCatalog is a Catalog of pipelines.
type PipelineCatalog struct {
	pipelines *kube.Watch[*v1alpha1.Pipeline]
	releases  *kube.Watch[*v1alpha1.Release]
}

// NewPipelineCatalog returns the PipelineCatalog of a namespace, or of all namespaces if namespace is empty. It sends no request.
func NewPipelineCatalog(session *kube.Session, namespace string) *PipelineCatalog {
	heads := kube.Query{Resource: pipelines, Namespace: namespace, AllNamespaces: namespace == ""}
	releases := heads
	releases.Resource = pipelineReleases
	return &PipelineCatalog{
		pipelines: kube.NewWatch(session, heads, kube.Typed[v1alpha1.Pipeline]),
		releases:  kube.NewWatch(session, releases, byApplication[v1alpha1.Release]),
	}
}

// Read returns the records of each pipeline, sorted by namespace and name. They have no releases if the user may not list those.
func (c *PipelineCatalog) Read(ctx context.Context) ([]history.Records, error) {
	var loading errgroup.Group
	loading.Go(func() error { return c.pipelines.Load(ctx) })
	loading.Go(func() error { return c.releases.Load(ctx) })
	if err := loading.Wait(); err != nil {
		return nil, err
	}
	if !c.pipelines.Served() {
		return nil, ErrNotInstalled
	}
	listed, err := c.pipelines.List()
	var all []history.Records
	for _, p := range listed {
		if p.DeletionTimestamp == nil {
			standIn := history.Records{}.WithPipeline(p).Application
			r := RecordsOf(standIn, c.releases.Children(applicationKey(p.Namespace, PipelinePrefix+p.Name)), nil)
			r.Pipeline = p
			all = append(all, r)
		}
	}
	return all, err
}

package status

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/store"
)

// PipelineLister summarizes the pipelines whose home is in a namespace, or in the cluster. It reads no target, so a cluster that is
// down cannot slow a list.
type PipelineLister struct {
	session *kube.Session
	records *store.PipelineCatalog
}

// NewPipelineLister returns the PipelineLister of a namespace, or of all namespaces if namespace is empty. It sends no request.
func NewPipelineLister(session *kube.Session, namespace string) *PipelineLister {
	return &PipelineLister{session: session, records: store.NewPipelineCatalog(session, namespace)}
}

// ListedPipeline is the summary of a pipeline. Listed describes the Application that stands in for it.
type ListedPipeline struct {
	Listed
	Pipeline report.PipelineSummary
}

// List returns the pipelines, sorted by namespace and name.
func (l *PipelineLister) List(ctx context.Context) ([]ListedPipeline, error) {
	all, err := l.records.Read(ctx)
	return slicesx.Map(all, func(r history.Records) ListedPipeline {
		standIn := listedOf(r, l.session.Clock.Now())
		return ListedPipeline{Listed: standIn, Pipeline: report.SummarizePipeline(r, standIn.Summary)}
	}), err
}

// Summaries is List with only the summaries. The result is never nil, so that its JSON is a list.
func (l *PipelineLister) Summaries(ctx context.Context) ([]report.PipelineSummary, error) {
	listed, err := l.List(ctx)
	return append([]report.PipelineSummary{}, slicesx.Map(listed, func(p ListedPipeline) report.PipelineSummary { return p.Pipeline })...), err
}

// HidesPipelines reports whether an error of a PipelineLister only means that the cluster lacks their CRD, or the user the
// permission. A list of applications then leaves the pipelines out.
func HidesPipelines(err error) bool {
	return errors.Is(err, store.ErrNotInstalled) || apierrors.IsForbidden(err)
}

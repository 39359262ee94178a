package view

import (
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

// PipelineList prints the pipelines of `sluice list`, each under the name by which commands address it.
func (p Printer) PipelineList(pipelines []report.PipelineSummary) {
	if len(pipelines) == 0 {
		return
	}
	rows := slicesx.Map(pipelines, func(s report.PipelineSummary) []string {
		targets := slicesx.Map(s.Targets, func(t report.TargetSummary) string { return t.Name })
		return []string{
			s.Namespace, "pipeline/" + s.Pipeline, number(s.Current), number(s.Release.Number), string(s.Release.Phase), "not checked",
			age(s.CreatedAt), s.ShortRevision(), abbreviate(targets), messageCell(s.Release.Message),
		}
	})
	p.table(withoutEmptyColumns("NAMESPACE NAME CURRENT RELEASE PHASE HEALTH AGE REVISION TARGETS MESSAGE", rows, "REVISION"))
	p.Note("To check the health of a pipeline's targets, run `sluice status pipeline/NAME -n NAMESPACE`.")
}

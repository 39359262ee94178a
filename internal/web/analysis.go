package web

import (
	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/analysis"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/web/picture"
)

// analysisModel is an analysis step that has started.
type analysisModel struct {
	report.Step
	Result    badge
	Workloads []analyzedWorkload
}

// analyzedWorkload holds the comparisons of one workload: those of requests, which have a chart, and those of pods.
type analyzedWorkload struct {
	v1alpha1.AnalyzedWorkload
	Requests, Pods []comparisonModel
}

type comparisonModel struct {
	v1alpha1.Comparison
	Title string
	// Trend is nil until a request has been counted, and for a release from before Sluice kept the history.
	Trend *picture.Trend
}

// Describe puts counts of the comparison into words.
func (c comparisonModel) Describe(counts v1alpha1.Counts) string {
	return analysis.DescribeCounts(c.Comparison, counts)
}

// verdictMeter shows how near one verdict is.
type verdictMeter struct {
	badge
	analysis.Nearness
}

// Meters returns the three verdicts, or nothing unless the analysis is collecting evidence.
func (a analysisModel) Meters() []verdictMeter {
	if a.Outlook == nil {
		return nil
	}
	return []verdictMeter{
		{badge{"Pass", "good"}, a.Outlook.Pass}, {badge{"Fail", "bad"}, a.Outlook.Fail}, {badge{"Inconclusive", "wait"}, a.Outlook.Inconclusive},
	}
}

// Analyses returns the analysis steps that have evidence, without the messages that the page shows further up.
func (w workModel) Analyses() (models []analysisModel) {
	for _, step := range w.Steps {
		if step.Analysis != nil && step.State != v1alpha1.StepPending {
			step.Message = unless(w.showsMessageOf(step), step.Message)
			models = append(models, analysisOf(step))
		}
	}
	return models
}

func analysisOf(step report.Step) analysisModel {
	m := analysisModel{Step: step, Result: resultOf(step)}
	for _, w := range step.Analysis.Workloads {
		shown := analyzedWorkload{AnalyzedWorkload: w}
		for _, c := range step.Analysis.Comparisons {
			model := comparisonModel{Comparison: c, Title: analysis.Title(*step.Analysis, c), Trend: picture.TrendOf(analysis.Periods(c))}
			if c.Workload == w.Name && c.Evidence != nil {
				shown.Requests = append(shown.Requests, model)
			} else if c.Workload == w.Name {
				shown.Pods = append(shown.Pods, model)
			}
		}
		m.Workloads = append(m.Workloads, shown)
	}
	return m
}

// resultOf returns the verdict of an analysis. That is not the step's state, which a person decides if the verdict is Inconclusive.
func resultOf(step report.Step) badge {
	switch verdict := step.Analysis.Verdict; {
	case verdict == v1alpha1.VerdictPass:
		return badge{"Passed", "good"}
	case verdict == v1alpha1.VerdictFail:
		return badge{"Failed", "bad"}
	case verdict == v1alpha1.VerdictInconclusive && step.State == v1alpha1.StepRunning:
		return badge{"Inconclusive", "wait"}
	case verdict == v1alpha1.VerdictInconclusive:
		return badge{"Inconclusive", "warn"}
	case step.State == v1alpha1.StepRunning:
		return badge{"Comparing", "busy"}
	}
	return badge{"Stopped without a verdict", "idle"}
}

package plan

import (
	"cmp"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/analysis"
	"sluice.dev/sluice/internal/stringsx"
)

// PooledVerdict is what the evidence of all targets of a lockstep step says about one attempt of an analysis step.
type PooledVerdict struct {
	analysis.Judgement
	Step    string `json:"step"`
	Attempt int32  `json:"attempt"`
}

// pooledVerdictOf returns the verdict for a step's current attempt, or the zero value.
func pooledVerdictOf(verdicts []PooledVerdict, step v1alpha1.StepStatus) analysis.Judgement {
	if i := slices.IndexFunc(verdicts, func(v PooledVerdict) bool { return v.Step == step.Name && v.Attempt == step.Attempts }); i >= 0 {
		return verdicts[i].Judgement
	}
	return analysis.Judgement{}
}

// advanceAnalysis has the driver scrape the pods of both versions at an interval, until package analysis has a verdict.
// Only the time between two scrapes by the same driver counts, so elapsed time alone gives no verdict.
func advanceAnalysis(in taskInput) taskResult {
	work := in.task.Analysis
	if len(work.Workloads) == 0 {
		return in.finish(v1alpha1.StepSkipped, work.SkipReason)
	}
	status := *cmp.Or(in.step.Analysis, &v1alpha1.AnalysisStatus{})
	scrape, started := in.observed.Calls[in.task.ID]
	if scrape.Done {
		status = work.Add(status, scrape.Interval)
		status.ScrapedAt = microTime(in.now)
	}
	mayEnd := in.task.RunsUntil == "" || in.directive == maySucceed
	judgement := work.Judge(status, pooledVerdictOf(in.observed.PooledVerdicts, in.step), mayEnd).NamingPod(status, scrape.Interval)
	status.Verdict = judgement.Verdict
	in.step.Analysis = &status

	switch judgement.Verdict {
	case v1alpha1.VerdictPass:
		return in.finish(v1alpha1.StepSucceeded, judgement.Message)
	case v1alpha1.VerdictFail:
		return in.finish(v1alpha1.StepFailed, judgement.Message)
	case v1alpha1.VerdictInconclusive:
		return awaitApproval(in, judgement.Message)
	}
	in.step.Message = stringsx.Truncate(judgement.Message, maxMessage)
	result := taskResult{step: in.step}
	switch {
	case status.ScrapedAt != nil && (scrape.Done || (!started && in.now.Before(status.ScrapedAt.Add(work.Every)))):
		result.wakeAt = status.ScrapedAt.Add(work.Every)
	case !started:
		result.actions = []Action{{Verb: Call, Task: in.task.ID}}
	}
	return result
}

// awaitApproval makes an inconclusive analysis wait for approval, like a gate. If the task has no Gate (onInconclusive: Abort), the
// analysis fails instead.
func awaitApproval(in taskInput, message string) taskResult {
	if in.task.Gate == nil {
		return in.finish(v1alpha1.StepFailed, message)
	}
	result := advanceGate(in)
	switch result.step.State {
	case v1alpha1.StepSucceeded:
		message = "approved, although it was " + message
	case v1alpha1.StepFailed:
		message = result.step.Message + "; it was " + message
	}
	result.step.Message = stringsx.Truncate(message, maxMessage)
	return result
}

// analysisProgress changes whenever the status of an analysis has something that a driver could not work out again.
type analysisProgress struct {
	scrapes int32
	verdict v1alpha1.Verdict
}

func analysisProgressOf(step v1alpha1.StepStatus) analysisProgress {
	if step.Analysis == nil {
		return analysisProgress{}
	}
	return analysisProgress{step.Analysis.Scrapes, step.Analysis.Verdict}
}

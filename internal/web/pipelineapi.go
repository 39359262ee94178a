package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/pipeline"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/status"
)

const (
	pipelinePath = namespacePath + "/pipelines/{pipeline}"
	targetPath   = pipelinePath + "/targets/{target}"
	// homePath leads from an application to the pipeline that releases to it.
	homePath = applicationPath + "/pipeline"
	// firstAnswerWait is how long after a monitor's start the API waits for targets that have not answered. A page never waits.
	firstAnswerWait = time.Second
)

// pipelineReport is embedded under this name for the same reason as applicationReport.
type pipelineReport = report.Pipeline

// pipelineResponse is the output of `sluice status` for a pipeline, with what its actions can be bound to.
type pipelineResponse struct {
	pipelineReport
	ActionStates []actionState `json:"actionStates,omitempty"`
}

// The request bodies of a pipeline's actions.
type (
	pipelineSignalBody struct {
		Binding
		Gate    string               `json:"gate,omitempty"`
		Reason  string               `json:"reason,omitempty"`
		Data    map[string]string    `json:"data,omitempty"`
		Targets []pipeline.ShownGate `json:"targets,omitempty" jsonschema:"For a gate in targets: only these, if it still waits in them"`
	}
	pipelineAbortBody struct {
		resumeBody
		Reason string `json:"reason,omitempty"`
	}
	pipelineRollbackBody struct {
		pipelineAbortBody
		To int32 `json:"to,omitempty"`
	}
	resumeBody struct {
		Binding
		SkipTargets []string `json:"skipTargets,omitempty" jsonschema:"Targets to leave as they are, as with --skip-target"`
	}
)

func (s *Server) pipelineEndpoints() []endpoint {
	actions := []endpoint{
		actionEndpoint(s, "approve", "Approves a gate of a pipeline or of its targets", signalPipeline(v1alpha1.SignalSuccess)),
		actionEndpoint(s, "reject", "Rejects a gate of a pipeline or of its targets", signalPipeline(v1alpha1.SignalFailure)),
		actionEndpoint(s, "promote", "Continues a pipeline that is paused after one of its own steps", promote),
		actionEndpoint(s, "abort", "Aborts a pipeline's release in progress, and rolls back as after a failure", abortPipeline),
		actionEndpoint(s, "rollback", "Returns the targets to what an earlier release of the pipeline gave them", rollBackPipeline),
		actionEndpoint(s, "resume", "Runs a pipeline's release until it ends or waits for a person", resumePipeline),
	}
	return slices.Concat([]endpoint{
		getEndpoint("/pipelines", "Lists the pipelines whose home is in this cluster", s.listPipelines),
		getEndpoint(namespacePath+"/pipelines", "Lists the pipelines of a namespace, as `sluice list --pipelines` does", s.listPipelines),
		getEndpoint(pipelinePath, "Shows a pipeline as `sluice status` does, without waiting for a slow cluster", s.pipelineStatus),
		getEndpoint(pipelinePath+"/releases", "Lists a pipeline's releases, oldest first", s.history),
	}, moved(actions, applicationPath, pipelinePath))
}

// moved returns the endpoints at and below one path, with another path in its place.
func moved(endpoints []endpoint, from, to string) (result []endpoint) {
	for _, e := range endpoints {
		if rest, found := strings.CutPrefix(e.path, from); found {
			e.path = to + rest
			result = append(result, e)
		}
	}
	return result
}

func (s *Server) listPipelines(r *http.Request) ([]report.PipelineSummary, error) {
	return status.NewPipelineLister(kube.NewSession(r.Context(), s.connection), r.PathValue("namespace")).Summaries(r.Context())
}

func (s *Server) pipelineStatus(r *http.Request) (response pipelineResponse, err error) {
	ctx, e := r.Context(), s.engineFor(r)
	records, err := readRecords(r, e)
	if err != nil {
		return response, err
	}
	response.ActionStates = situation{Records: records}.actionStates()
	monitor := s.monitorOf(records.Pipeline)
	monitor.Subscribe(ctx, e.Session.Notify)
	for late := time.After(time.Until(monitor.startedAt.Add(firstAnswerWait))); ; {
		response.pipelineReport, err = monitor.Status(ctx, e, records)
		if err != nil || !slices.ContainsFunc(response.Targets, func(t report.Target) bool { return t.Reading }) {
			return response, err
		}
		select {
		case <-e.Session.Changed():
		case <-late:
			return response, nil
		}
	}
}

func signalPipeline(answer v1alpha1.SignalStatus) actionFunc[pipelineSignalBody] {
	return func(ctx context.Context, e *engine.Engine, b pipelineSignalBody) (receipt, error) {
		vote := ops.Vote{Gate: b.Gate, Release: b.Release, Status: answer, Reason: b.Reason, Data: b.Data}
		if len(b.Targets) == 0 {
			return receiptOfTargets(pipeline.Signal(ctx, e, vote))
		}
		if b.Gate == "" {
			return receipt{}, problem.New("the request names targets, and no gate", "Send the name of the gate too.")
		}
		return receiptOfTargets(pipeline.SignalShown(ctx, e, vote, b.Targets))
	}
}

// receiptOfTargets converts the result of a vote. One that has reached no target at all is an error.
func receiptOfTargets(r pipeline.Receipt, err error) (receipt, error) {
	if moved, ok := errors.AsType[*pipeline.MovedOnError](err); ok {
		return receipt{}, httpError{http.StatusConflict, moved.Error(), "Review the new state first."}
	}
	missed := slicesx.Map(r.Missed, func(m pipeline.Miss) string { return fmt.Sprintf("the gate stays shut in %s: %s", m.Target, m.Cause) })
	if err == nil && len(r.Notes) == 0 {
		return receipt{}, httpError{http.StatusBadGateway, strings.Join(missed, "; "), "Try again, or have someone with access decide."}
	}
	warnings := slicesx.Filter(slices.Concat(missed, r.Warnings), func(warning string) bool { return warning != "" })
	return receipt{Message: strings.Join(r.Notes, "; "), Warnings: warnings}, err
}

func abortPipeline(ctx context.Context, e *engine.Engine, b pipelineAbortBody) (receipt, error) {
	_, err := ops.Abort(ctx, e, ops.Which{Release: b.Release}, b.Reason, b.SkipTargets...)
	return receipt{Message: "the abort was requested"}, err
}

func rollBackPipeline(ctx context.Context, e *engine.Engine, b pipelineRollbackBody) (receipt, error) {
	if err := checkTargets(ctx, e, b.SkipTargets); err != nil {
		return receipt{}, err
	}
	_, _, err := ops.Rollback(ctx, e, b.To, b.Reason, b.SkipTargets...)
	return receipt{Message: "the rollback was requested"}, err
}

// resumePipeline records nothing but the targets to leave out. Like every action, it is followed by a driver.
func resumePipeline(ctx context.Context, e *engine.Engine, b resumeBody) (receipt, error) {
	r, err := ops.Existing(ctx, e)
	if err != nil {
		return receipt{}, err
	}
	if reason := whyNotResumable(e, r); reason != "" {
		return receipt{}, problem.New(reason, ops.SeeStatus(e.Key))
	}
	if err := checkTargets(ctx, e, b.SkipTargets); err != nil {
		return receipt{}, err
	}
	return receipt{Message: "the pipeline is continuing"}, ops.SkipTargets(ctx, e, b.SkipTargets)
}

func whyNotResumable(e *engine.Engine, r history.Records) string {
	switch {
	case !e.Driver.Manages(r.Application):
		return "the controller runs this pipeline"
	case history.Deleting(r.Application):
		return "the pipeline is being deleted, which only a command continues"
	case history.Idle(r.Application) && r.Releases.InProgress() == nil:
		return "no release is in progress"
	}
	return ""
}

// checkTargets refuses what the commands refuse before they run a pipeline: an unknown name, and a missing or wrong context.
func checkTargets(ctx context.Context, e *engine.Engine, skipped []string) error {
	r, err := ops.Existing(ctx, e)
	if err != nil {
		return err
	}
	removed := slicesx.Map(pipeline.Removed(r), func(a v1alpha1.TargetAddress) string { return a.Name })
	known := slices.Concat(spec.Pipeline{PipelineSpec: r.Pipeline.Spec}.TargetNames(), removed)
	if err := ops.CheckTargetNames("skipTargets", skipped, known).Err(); err != nil {
		return err
	}
	return pipeline.CheckClusters(ctx, e, r, skipped)
}

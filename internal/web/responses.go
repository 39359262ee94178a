package web

import (
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

// applicationReport is embedded under this name, because the name Application would hide that field from the OpenAPI schema.
type applicationReport = report.Application

// The responses of the API are the CLI's JSON, plus what the pages show beyond that.
type (
	summaryResponse struct {
		report.Summary
		Drift []report.Drift `json:"drift,omitempty"`
	}
	applicationResponse struct {
		applicationReport
		Release      *workResponse   `json:"release,omitempty"`
		Run          *workResponse   `json:"run,omitempty"`
		OtherRuns    []*workResponse `json:"otherRuns,omitempty"`
		ActionStates []actionState   `json:"actionStates,omitempty" jsonschema:"For each action, the state that binds it to this response"`
	}
	workResponse struct {
		report.Release
		UserSteps []report.Step `json:"userSteps,omitempty" jsonschema:"The steps as the pages show them, with Sluice's own tasks folded in"`
	}
)

func applicationResponseOf(app report.Application, r history.Records) applicationResponse {
	return applicationResponse{
		applicationReport: app, Release: workResponseOf(app.Release), Run: workResponseOf(app.Run),
		OtherRuns: slicesx.Map(app.OtherRuns, workResponseOf), ActionStates: situation{r, app.Drift}.actionStates(),
	}
}

func workResponseOf(work *report.Release) *workResponse {
	if work == nil {
		return nil
	}
	return &workResponse{Release: *work, UserSteps: slicesx.Map(report.Fold(*work, nil), func(row report.Row) report.Step { return row.Step })}
}

// workResponsesOf never returns nil, so that its JSON is a list.
func workResponsesOf(work []report.Release) []workResponse {
	responses := make([]workResponse, len(work))
	for i := range work {
		responses[i] = *workResponseOf(&work[i])
	}
	return responses
}

package plan

import (
	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
)

// advanceCall has the driver send the request of an HTTP step, and waits for the response.
// The response is only kept in memory, so a driver that takes over sends the request again.
func advanceCall(in taskInput) taskResult {
	call, started := in.observed.Calls[in.task.ID]
	switch {
	case call.Done && call.Failure != "":
		return in.finish(v1alpha1.StepFailed, call.Failure)
	case call.Done:
		in.step.Data = call.Data
		return in.finish(v1alpha1.StepSucceeded, call.Summary)
	case in.shouldStop(started):
		return in.finish(v1alpha1.StepSkipped, program.StoppedMessage)
	}
	in.step.Message = "waiting for a response"
	result := taskResult{step: in.step, needsDriver: true}
	if !started {
		result.actions = []Action{{Verb: Call, Task: in.task.ID}}
	}
	return result
}

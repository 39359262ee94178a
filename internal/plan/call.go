package plan

import "sluice.dev/sluice/api/v1alpha1"

// call has the driver make a request. A driver that takes over has no answer, and makes it again.
func call(t turn) outcome {
	answer, begun := t.observed.Calls[t.task.ID]
	switch {
	case answer.Done && answer.Failure != "":
		return t.ended(v1alpha1.StepFailed, answer.Failure)
	case answer.Done:
		t.step.Data = answer.Data
		return t.ended(v1alpha1.StepSucceeded, answer.Summary)
	case t.order == stop, t.order == finish && !begun:
		return t.ended(v1alpha1.StepSkipped, "stopped")
	}
	t.step.Message = "waiting for an answer"
	out := outcome{step: t.step, busy: true}
	if !begun {
		out.actions = []Action{{Verb: Call, Task: t.task.ID}}
	}
	return out
}

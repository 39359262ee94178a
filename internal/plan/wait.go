package plan

import (
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// wait lets time pass, and waits for somebody else's objects.
func wait(t turn) outcome {
	out := converge(t)
	if until := t.step.StartedAt.Add(t.task.For); out.step.State == v1alpha1.StepSucceeded && t.now.Before(until) {
		out.step.State, out.step.Message = v1alpha1.StepRunning, "waiting for "+t.task.For.String()+", until "+until.UTC().Format(time.RFC3339)
		out.wakeAt = until
	}
	return out
}

package report

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
)

// The states that people are shown for a step that was running when its release ended early. Both are recorded as Skipped.
const (
	// StepAborted is a step that an abort has interrupted.
	StepAborted = "Aborted"
	// StepStopped is a step that a failure elsewhere has interrupted.
	StepStopped = "Stopped"
)

// HasFailed reports whether the work has failed, is being rolled back, or has been rolled back. An abort counts as a failure.
func (r Release) HasFailed() bool {
	return r.Phase == v1alpha1.PhaseFailed || r.Phase == v1alpha1.PhaseRolledBack || r.Phase == v1alpha1.PhaseRollingBack
}

// DisplayStateOf returns the state of one of the release's steps, or StepAborted or StepStopped if it was interrupted.
func (r Release) DisplayStateOf(step Step) string {
	switch {
	case !r.wasInterrupted(step):
		return string(step.State)
	case r.Aborted != nil:
		return StepAborted
	}
	return StepStopped
}

// wasInterrupted reports whether a step is Skipped only because it was running when the work failed.
// After a step that was skipped for a reason of its own, such as a hotfix, the next task has started.
func (r Release) wasInterrupted(step Step) bool {
	if !r.HasFailed() || step.State != v1alpha1.StepSkipped || step.Undo || step.Attempts == 0 {
		return false
	}
	return !slices.ContainsFunc(r.Steps, func(task Step) bool { return !task.Undo && !task.StartedAt.Before(step.FinishedAt) })
}

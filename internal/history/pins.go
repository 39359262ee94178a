package history

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// A pin keeps an earlier release serving a share of the traffic beside the current one. Every Release applies the pins
// that the spec has at the time. When only the pins change, a Run applies them instead. Releases and Runs are numbered
// separately, so the functions here order the two by their creation timestamps.

// PinChanges returns the Runs that changed the pins of the current release, or tried to.
func (r Records) PinChanges() Runs {
	current := r.Releases.Current()
	return slicesx.Filter(r.Runs, func(run *v1alpha1.Run) bool {
		return current != nil && run.Spec.Repin != nil && run.Spec.Release == current.Spec.Number
	})
}

// Unsettled reports whether a release or a change of pins after the baseline has neither completed nor been rolled back.
func (r Records) Unsettled() bool {
	return r.pinsPartlyApplied() || (r.Releases.Newest() != nil && !r.Releases.CurrentIsDeployed())
}

// pinsPartlyApplied reports whether the last change of pins has neither completed nor been rolled back.
func (r Records) pinsPartlyApplied() bool {
	run := r.PinChanges().Newest()
	return run != nil && run.Status.Phase != v1alpha1.PhaseComplete && run.Status.Phase != v1alpha1.PhaseRolledBack
}

func (r Records) lastCompletedPinChange() *v1alpha1.Run {
	return slicesx.Filter(r.PinChanges(), func(run *v1alpha1.Run) bool { return run.Status.Phase == v1alpha1.PhaseComplete }).Newest()
}

// pinsInEffect returns the pins of the baseline.
func (r Records) pinsInEffect() []v1alpha1.Pin {
	if run := r.lastCompletedPinChange(); run != nil {
		return run.Spec.Repin.Pins
	}
	if current := r.Releases.Current(); current != nil {
		return current.Spec.Pins
	}
	return nil
}

// SamePins reports whether two lists of pins are equal. A nil list equals an empty one.
func SamePins(a, b []v1alpha1.Pin) bool { return equality.Semantic.DeepEqual(a, b) }

// pinsChanged reports whether the spec's pins differ from those of the last attempt to apply pins.
// Comparing with the last attempt, even a failed one, keeps the controller from retrying in a loop.
func (r Records) pinsChanged() bool {
	if !r.Releases.CurrentIsDeployed() {
		return false
	}
	attempted := r.Releases.Newest().Spec.Pins
	if last := r.PinChanges().Newest(); last != nil && Follows(last, r.Releases.Newest()) {
		attempted = last.Spec.Repin.Pins
	}
	return !SamePins(r.Application.Spec.Traffic.Pins, attempted)
}

// pinsNotInEffect reports whether the cluster may have other pins than the spec.
func (r Records) pinsNotInEffect() bool {
	return r.Releases.CurrentIsDeployed() && (r.pinsPartlyApplied() || !SamePins(r.Application.Spec.Traffic.Pins, r.pinsInEffect()))
}

// Traffic returns the recorded traffic splits: those of the last Release or pin change that moved traffic or completed.
func (r Records) Traffic() []v1alpha1.Split {
	pinChanges := r.PinChanges()
	// undone is set once a newer release has removed the canaries of the releases that it superseded.
	undone := false
	for _, release := range slices.Backward(r.Releases) {
		// No pin change starts during a release, whatever the creation times say after a restore from a backup.
		for len(pinChanges) > 0 && release.Status.Phase.Ended() && Follows(pinChanges.Newest(), release) {
			if status := pinChanges.Newest().Status; status.Traffic != nil || status.Phase == v1alpha1.PhaseComplete {
				return status.Traffic
			}
			pinChanges = pinChanges[:len(pinChanges)-1]
		}
		status := release.Status
		undone = undone || status.Phase == v1alpha1.PhaseRolledBack
		if completed(release) || (status.Traffic != nil && !undone) {
			return status.Traffic
		}
		undone = undone || slices.ContainsFunc(status.Steps, hasEndedSplit)
	}
	return nil
}

// hasEndedSplit reports whether a step has let the Services select all their pods again, which empties status.traffic.
func hasEndedSplit(step v1alpha1.StepStatus) bool {
	return step.State == v1alpha1.StepSucceeded && step.Action == string(program.Converge) && strings.HasSuffix(step.Name, "/reopen")
}

// Follows reports whether a Run was created after a Release, or in the same second.
func Follows(run *v1alpha1.Run, release *v1alpha1.Release) bool {
	return !run.CreationTimestamp.Before(&release.CreationTimestamp)
}

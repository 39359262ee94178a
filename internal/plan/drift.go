package plan

import (
	"cmp"
	"fmt"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
)

// maxCorrections is how often a driver undoes changes to one object before it concludes that something keeps making them.
const maxCorrections = 10

// mustCorrect reports whether a task must undo an object's drift, which may be nil.
//
// If a controller changes a field again after Sluice has restored it, the controller is assumed to own the field, and its value stays.
// Pod templates and traffic splits are always restored, because they determine what is released.
func mustCorrect(node program.Node, drift *Drift) bool {
	return drift != nil && (drift.Corrections == 0 || drift.ByHand || drift.PodTemplate || routesTraffic(node))
}

// correct applies an object again to undo its drift. After maxCorrections attempts, the object fails instead.
func (e evaluator) correct(it item) objectResult {
	drift := it.live.Drift
	cause := cmp.Or(abbreviate(drift.Managers), "someone") + " changed " + cmp.Or(abbreviate(drift.Fields), "it")
	if drift.Corrections < maxCorrections {
		return e.write(it, Apply, "applying it again, because "+cause)
	}
	return newResult(v1alpha1.ObjectFailed, ReasonContested,
		fmt.Sprintf("%s again after Sluice had restored it %d times; stop whatever changes it, or leave that field out of the manifest",
			cause, drift.Corrections))
}

// Package history answers questions about an application from its records: the Application, its Releases and its Runs.
// It decides what the Application asks for next (Decide), which release a rollback returns to, what may be pruned from
// the history, and what the Application's status should say. It is pure: it reads no clock and sends no request.
package history

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/slicesx"
)

// Records holds the custom resources of one application.
//
// For example, after a first deploy, an upgrade that failed and `sluice run shop backup`, it holds the Application
// shop, the Releases shop-1 (Complete) and shop-2 (RolledBack), and the Run shop-1.
//
// The objects are shared with a watch cache. Copy an object before changing it.
type Records struct {
	// Application is nil if the application does not exist.
	Application *v1alpha1.Application
	// Pipeline is set if these are the records of a pipeline. See WithPipeline.
	Pipeline *v1alpha1.Pipeline
	Releases Releases
	Runs     Runs
	// Unsupported is set if a record has a field that this version of Sluice does not know.
	// Such records can be shown, but acting on them could ignore the field or drop it.
	Unsupported error
	// Recovered lists the Releases and Runs whose status comes from WithRecoveredStatus, and has not been saved yet.
	Recovered []types.UID
}

// With returns the records as they would be after app was saved.
func (r Records) With(app *v1alpha1.Application) Records {
	r.Application = app
	return r
}

// Work returns every Release and then every Run, each oldest first.
func (r Records) Work() []*Work {
	return slices.Concat(slicesx.Map(r.Releases, OfRelease), slicesx.Map(r.Runs, OfRun))
}

// WorkInProgress returns the Releases and Runs that have not ended.
func (r Records) WorkInProgress() []*Work {
	return slicesx.Filter(r.Work(), func(w *Work) bool { return !w.Status.Phase.Ended() })
}

// WorkByUID returns the Release or Run with the given UID, or nil.
func (r Records) WorkByUID(uid types.UID) *Work {
	w, _ := slicesx.Find(r.Work(), func(w *Work) bool { return w.UID == uid })
	return w
}

// Baseline returns the last completed work that defined the application's objects, or nil. That is the current release,
// unless a later Run has changed its pins. A failed release rolls back to the baseline, and a repair reapplies it.
func (r Records) Baseline() *Work {
	return cmp.Or(OfRun(r.lastCompletedPinChange()), OfRelease(r.Releases.Current()))
}

// Inventory returns the digests of the bundles whose objects may exist in the cluster, oldest first.
func (r Records) Inventory() []v1alpha1.Digest {
	// A pin change finishes its handover even if someone has deleted its Release.
	unfinished := slicesx.Filter(r.Runs, func(run *v1alpha1.Run) bool { return run.Spec.Repin != nil && !run.Status.Phase.Ended() })
	last := cmp.Or(r.PinChanges().Newest(), unfinished.Newest())
	if last == nil {
		return r.Releases.inventory()
	}
	newer := last.Spec.Repin.Inventory
	older := slicesx.Filter(r.Releases.inventory(), func(digest v1alpha1.Digest) bool { return !slices.Contains(newer, digest) })
	return append(older, newer...)
}

// WaitingGates returns the gates that are waiting for approval, in the active release and in the Runs in progress.
func (r Records) WaitingGates() []v1alpha1.Gate {
	var gates []v1alpha1.Gate
	for _, w := range r.WorkInProgress() {
		if w.Run == nil && w.Release != r.Releases.InProgress() {
			continue
		}
		gates = append(gates, slicesx.Filter(w.Gates, func(gate v1alpha1.Gate) bool {
			return plan.AwaitsApproval(plan.StepOf(w.Status, gate.Name))
		})...)
	}
	return gates
}

// SupersededBy describes what replaces work that is in progress, such as "release 8". It returns "" if nothing does.
func (r Records) SupersededBy(w *Work) string {
	isDeleteHooks := w.Run != nil && w.Run.Spec.Deletion != ""
	switch {
	case w.Run == nil && w.Release != r.Releases.Newest():
		return OfRelease(r.Releases.Newest()).String()
	case w.Run != nil && r.runIsObsolete(w.Run):
		return "a newer request"
	case Deleting(r.Application) && !isDeleteHooks:
		return "the deletion of the application"
	}
	return ""
}

// runIsObsolete reports whether a newer request has replaced the one that a Run was created for. A flow never becomes obsolete.
func (r Records) runIsObsolete(run *v1alpha1.Run) bool {
	switch {
	case run.Spec.Deletion != "":
		return run != r.DeleteHooks()
	case run.Spec.Repin != nil:
		return r.Releases.InProgress() != nil || run != r.PinChanges().Newest()
	case IsRepair(run.Spec):
		return r.repairIsObsolete(run)
	}
	return false
}

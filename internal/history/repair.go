package history

import (
	"fmt"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/slicesx"
)

// A repair reapplies the baseline's objects to undo drift. It is a Run, so any driver can continue it. No Run is created
// if all objects match their manifests and are ready.

// IsRepair reports whether a Run is a repair, which is any Run that has no flow, deletion or pins in its spec.
func IsRepair(run v1alpha1.RunSpec) bool {
	return run.Flow == "" && run.Deletion == "" && run.Repin == nil
}

// Repairs returns the Runs that are repairs.
func (runs Runs) Repairs() Runs {
	return slicesx.Filter(runs, func(run *v1alpha1.Run) bool { return IsRepair(run.Spec) })
}

// RepairRequested reports whether the Application has a request to undo drift that has not been answered.
func RepairRequested(app *v1alpha1.Application) bool {
	return isNew(app.Annotations[v1alpha1.RepairAnnotation], app.Status.Repair.Request)
}

// AutomaticRepair is a repair that the controller has requested because spec.drift.mode is Repair. It is stored as the value of
// the repair annotation, so a new controller goes on counting where the last one stopped.
type AutomaticRepair struct {
	At time.Time
	// Attempt counts the repairs that have followed each other closely, from 1.
	Attempt int
	// Drift is a hash of the drift that the repair undoes.
	Drift string
}

const automaticRepairFormat = "automatic/%d/%d/%s"

// String returns the value of the repair annotation.
func (a AutomaticRepair) String() string {
	return fmt.Sprintf(automaticRepairFormat, a.At.Unix(), a.Attempt, a.Drift)
}

// AutomaticRepairOf returns the Application's last repair request, and whether that is the controller's.
func AutomaticRepairOf(app *v1alpha1.Application) (a AutomaticRepair, automatic bool) {
	var at int64
	if _, err := fmt.Sscanf(app.Annotations[v1alpha1.RepairAnnotation], automaticRepairFormat, &at, &a.Attempt, &a.Drift); err != nil {
		return AutomaticRepair{}, false
	}
	a.At = time.Unix(at, 0)
	return a, true
}

// RequestedRepair returns the Run that was created for the Application's repair annotation, or nil.
func (r Records) RequestedRepair() *v1alpha1.Run {
	request := r.Application.Annotations[v1alpha1.RepairAnnotation]
	return slicesx.Filter(r.Runs.Repairs(), func(run *v1alpha1.Run) bool {
		return request != "" && run.Annotations[v1alpha1.RepairAnnotation] == request
	}).Newest()
}

// RepairDue reports whether a repair has been requested, and can start. It waits for other work that applies the objects.
func (r Records) RepairDue() bool {
	busy := r.Releases.InProgress() != nil || len(r.PinChanges().InProgress()) > 0 || len(r.Runs.Repairs().InProgress()) > 0
	return RepairRequested(r.Application) && r.RequestedRepair() == nil && !busy
}

// repairStatus returns the Application's status.repair.
func (r Records) repairStatus() v1alpha1.RepairStatus {
	run := r.RequestedRepair()
	if run == nil || !run.Status.Phase.Ended() {
		return r.Application.Status.Repair
	}
	return v1alpha1.RepairStatus{Request: run.Annotations[v1alpha1.RepairAnnotation], Phase: run.Status.Phase, Message: run.Status.Message}
}

// repairIsObsolete reports whether the objects that a repair applies are no longer those that the cluster should have.
func (r Records) repairIsObsolete(run *v1alpha1.Run) bool {
	return r.Releases.InProgress() != nil || len(r.PinChanges().InProgress()) > 0 || !r.BaselineIsDeployed(run.Spec.Bundle)
}

// BaselineIsDeployed reports whether a bundle holds the baseline's objects as applied, and no later release has replaced them.
func (r Records) BaselineIsDeployed(applied v1alpha1.Digest) bool {
	return r.Releases.CurrentIsDeployed() && r.Baseline().Applied == applied
}

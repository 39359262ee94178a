package plan

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
)

// OnlyWaitsForPerson reports whether a Release or Run is at a gate or paused, and nothing else is running but the tasks that
// monitor its objects. It then has no call, scrape, Job or pipeline target that would be lost if its driver released the Lease.
func OnlyWaitsForPerson(status v1alpha1.ReleaseStatus) bool {
	isWorking := func(step v1alpha1.StepStatus) bool {
		return step.State == v1alpha1.StepRunning && !AwaitsApproval(step) && !program.Op(step.Action).OnlyMonitors()
	}
	return status.Phase == v1alpha1.PhaseWaiting && !slices.ContainsFunc(status.Steps, isWorking) && len(WatchedTargets(status)) == 0
}

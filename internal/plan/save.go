package plan

import (
	"reflect"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
)

// MustSave reports whether the next status must be stored before the driver takes any action.
//
// That is so if a driver that continued from the saved status could do something wrong, such as run
// a Job twice. Losing any other change only makes a driver wait longer, so it can be saved later.
func MustSave(saved, next v1alpha1.ReleaseStatus) bool {
	// A command such as promote or approve waits until the status reflects its
	// request. It then exits, and no other driver may run for days.
	answersRequest := saved.ObservedGeneration != next.ObservedGeneration ||
		(next.Phase == v1alpha1.PhaseWaiting && saved.Message != next.Message)
	return answersRequest ||
		saved.Phase != next.Phase ||
		saved.Cause != next.Cause ||
		!slices.EqualFunc(saved.Traffic, next.Traffic, sameSplit) ||
		!slices.EqualFunc(saved.Steps, next.Steps, sameProgress) ||
		!slices.EqualFunc(saved.Targets, next.Targets, sameTargetProgress) ||
		!slices.Equal(trackedJobs(saved), trackedJobs(next))
}

// sameSplit ignores Bypasses, which an older CRD drops. The status would otherwise be saved in every pass.
func sameSplit(a, b v1alpha1.Split) bool {
	a.Bypasses, b.Bypasses = nil, nil
	return reflect.DeepEqual(a, b)
}

// sameProgress compares the fields of a step that a driver cannot work out again from the cluster.
func sameProgress(a, b v1alpha1.StepStatus) bool {
	sameAttempt := a.State == b.State && a.Attempts == b.Attempts
	sameSamples := a.Bad == b.Bad && (len(b.Samples) == 0 || a.Done == b.Done)
	// A handover writes to ReplicaSets, which does not update the Deployment's ChangedAt, so its timeouts count from ProgressedAt. A
	// driver that continued from an older ProgressedAt would time out at once.
	if b.Action == string(program.Handover) && !a.ProgressedAt.Equal(b.ProgressedAt) {
		return false
	}
	sameAnalysis := analysisProgressOf(a) == analysisProgressOf(b)
	return sameAttempt && sameSamples && sameAnalysis && a.Result == b.Result && a.Log == b.Log && len(a.Signals) == len(b.Signals)
}

// sameTargetProgress compares the fields that decide which targets are being released to, which have failed, and which must still be
// rolled back.
func sameTargetProgress(a, b v1alpha1.TargetStatus) bool {
	sameTimes := (a.FinishedAt == nil) == (b.FinishedAt == nil) && (a.UnreachableSince == nil) == (b.UnreachableSince == nil)
	return sameTimes && a.Name == b.Name && a.Rollback == b.Rollback && hasTargetFailed(a) == hasTargetFailed(b)
}

// trackedJobs returns the UID and state of each Job that the release has started.
func trackedJobs(status v1alpha1.ReleaseStatus) []string {
	var jobs []string
	for _, object := range status.Objects {
		if object.JobUID != "" {
			jobs = append(jobs, string(object.JobUID)+string(object.State))
		}
	}
	return jobs
}

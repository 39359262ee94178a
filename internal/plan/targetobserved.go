package plan

import (
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// ObservedPipeline is what the driver of a pipeline knows about its targets.
type ObservedPipeline struct {
	// Skipped names the targets that users have left out.
	Skipped []string
	// Targets has an entry for each of WatchedTargets, by name. A target that has not been read yet may lack one.
	Targets map[string]ObservedTarget
	// Health has the results of this driver's CheckHealth requests, by the target's name.
	Health map[string]TargetHealth
}

// ObservedTarget is the state of one target's Application, as far as it concerns one release of the pipeline.
// It may be stale, but unless Busy is set it is never older than the last request.
//
// Every request carries the token of the PipelineRelease, and the target's Release records that token. So a
// driver that takes over finds the same Release, and a request that is made twice has no second effect.
type ObservedTarget struct {
	// Read is false until the target's records have been read, and while Unreachable is set.
	Read bool
	// Unreachable says why the cluster cannot be reached.
	Unreachable string
	// Busy is true while a request is being made.
	Busy bool
	// Refused says why the target cannot carry out the last request. Making it again would not help.
	Refused string
	// Unchanged is true if the last request found nothing to do. Current is then the Release that already runs what was asked for.
	Unchanged bool
	Current   int32
	Exists    bool
	Deleting  bool
	// Forward is the answer to the request to deploy or restart, and Rollback the answer to the request to roll back.
	Forward, Rollback Answer
	// LastOutside is the number of the last Release that changed the target outside the pipeline, such as a manual deploy. Restarts,
	// and releases that were rolled back, do not count.
	LastOutside int32
	// Replaces is the number of a Release that was made outside the pipeline after the PipelineRelease was created, and that Forward
	// has replaced. It is 0 if there is none.
	Replaces int32
}

// Answer is the state of one request in a target's Application, and of the Release that was created for it.
type Answer struct {
	// Requested is true if the Application has the request.
	Requested bool
	// Frozen is true if a freeze window keeps the Release from being created.
	Frozen bool
	// Number is that of the Release. It is 0 until the Release exists, and the fields below it are then unset, except for Message.
	Number, Baseline int32
	Phase            v1alpha1.Phase
	Message          string
	// Abandoned is true once the Release has failed or was aborted, even if its rollback is still in progress.
	Abandoned bool
	// Waiting is true if the Release waits for a person, and its status reflects every promotion and approval so far.
	Waiting bool
	// Step is the step that the Release is at. Steps, AchievedStep and TargetStep are as in the Release.
	Step, AchievedStep, TargetStep string
	Steps                          []string
	// Analyses holds the analysis steps that have evidence, and PooledVerdicts what the pipeline has told the Release about them.
	Analyses       []v1alpha1.StepStatus
	PooledVerdicts []PooledVerdict
}

// TargetHealth is the result of a check of one target's health.
type TargetHealth struct {
	// Busy is true while a check is running. CheckedAt is zero until one has ended.
	Busy      bool
	CheckedAt time.Time
	// Degraded says what is wrong, and DegradedSince when this driver first saw that. A target that cannot be read is not degraded.
	Degraded      string
	DegradedSince time.Time
}

// TargetRequest is a request to one target. Each uses a control that users have too, and is safe to repeat.
type TargetRequest struct {
	Target string
	Verb   TargetVerb
	// Step is the step after which the Release pauses, for DeployTarget and PromoteTarget. If it is empty, the Release runs to its end.
	Step string
	// Release is the number of the Release to promote or abort, or to roll back from. To is the number of the one to roll back to.
	Release, To int32
	// Verdict is set for ShareVerdict.
	Verdict PooledVerdict
}

// TargetVerb is what a TargetRequest asks for.
type TargetVerb string

// The values of TargetVerb.
const (
	DeployTarget  TargetVerb = "deploy"
	RestartTarget TargetVerb = "restart"
	PromoteTarget TargetVerb = "promote"
	// AbortTarget aborts a Release or, if its number is 0, cancels the request that a freeze window blocks.
	AbortTarget TargetVerb = "abort"
	// RollBackTarget does nothing if LastOutside has become higher than the Release to roll back from.
	RollBackTarget TargetVerb = "roll back"
	DeleteTarget   TargetVerb = "delete"
	// ShareVerdict tells a Release what the evidence of all lockstep targets says about one of its analysis steps.
	ShareVerdict TargetVerb = "share verdict"
	// CheckHealth only reads. Its result appears in ObservedPipeline.Health.
	CheckHealth TargetVerb = "check health"
)

// WatchedTargets returns the targets that the driver must observe. It also drives their Applications, unless a controller does.
func WatchedTargets(status v1alpha1.ReleaseStatus) (names []string) {
	for _, t := range status.Targets {
		awaitsCluster := t.Rollback == v1alpha1.RollbackOwed && t.UnreachableSince != nil
		if isReleasing(t) || t.Rollback == v1alpha1.RollbackInProgress || awaitsCluster {
			names = append(names, t.Name)
		}
	}
	return names
}

func isReleasing(t v1alpha1.TargetStatus) bool { return t.StartedAt != nil && t.FinishedAt == nil }

// UnreachableRollbacks returns the targets that must still be rolled back, but whose clusters are unreachable. It returns nil if the
// release is also waiting for anything else.
func UnreachableRollbacks(status v1alpha1.ReleaseStatus) (names []string) {
	for _, t := range status.Targets {
		switch owed := t.Rollback == v1alpha1.RollbackOwed; {
		case owed && t.UnreachableSince != nil:
			names = append(names, t.Name)
		case owed || t.Rollback == v1alpha1.RollbackInProgress || isReleasing(t):
			return nil
		}
	}
	return names
}

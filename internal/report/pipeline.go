package report

import (
	"cmp"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

// Pipeline is the state of one pipeline, as `sluice status` shows it.
//
// For example, while release 4 waits at a gate after staging, Current is 3 and Release describes release 4. The target staging is
// Complete and has the new revision, and the production targets are Pending and have the old one.
type Pipeline struct {
	Pipeline string `json:"pipeline"`
	// Namespace is that of the target Home, which holds the pipeline's records.
	Namespace string `json:"namespace"`
	Home      string `json:"home,omitempty"`
	// Current is the number of the pipeline's last release that completed, or 0.
	Current int32 `json:"current"`
	// These fields, down to Cancelled, are as in Application.
	Message        string                  `json:"message,omitempty"`
	Deleting       bool                    `json:"deleting,omitempty"`
	Deleted        bool                    `json:"deleted,omitempty"`
	Ejected        bool                    `json:"ejected,omitempty"`
	ServiceAccount string                  `json:"serviceAccount,omitempty"`
	Driver         string                  `json:"driver,omitempty"`
	Release        *Release                `json:"release,omitempty"`
	Pending        *Pending                `json:"pending,omitempty"`
	Cancelled      *v1alpha1.Justification `json:"cancelled,omitempty"`
	// Targets is in the order of spec.targets.
	Targets []Target `json:"targets"`
	// RemovedTargets lists the targets that have left the pipeline, unless their Application is known to be gone.
	RemovedTargets []Target `json:"removedTargets,omitempty"`
}

// PipelineOf returns the report of a pipeline without its targets. home is the report of the records that stand in for an application.
func PipelineOf(home Application) Pipeline {
	return Pipeline{
		Pipeline: home.Application, Namespace: home.Namespace, Current: home.Current, Message: home.Message, Deleting: home.Deleting,
		ServiceAccount: home.ServiceAccount, Driver: home.Driver, Release: home.Release, Pending: home.Pending, Cancelled: home.Cancelled,
		Targets: []Target{},
	}
}

// Target is the state of one target: its part in the pipeline's newest release, and what its cluster runs now.
// Its release numbers are those of the target's own Application.
type Target struct {
	Name      string `json:"name"`
	Context   string `json:"context,omitempty"`
	Namespace string `json:"namespace"`
	// State is Pending, Unknown (the target cannot be read), Skipped, or the phase of Release.
	State   v1alpha1.TargetState `json:"state"`
	Message string               `json:"message,omitempty"`
	// Release is the number of the release that the pipeline's newest release has made or found here, and Step the step that it is at.
	Release int32  `json:"release,omitempty"`
	Step    string `json:"step,omitempty"`
	// PipelineStep names the step of the pipeline that releases to the target.
	PipelineStep string `json:"pipelineStep,omitempty"`
	// Steps lists the target's own hooks and steps in that release.
	Steps []TargetStep `json:"steps,omitempty"`
	// Gates lists the gates at which that release waits.
	Gates []Step `json:"gates,omitempty"`
	// Uncounted is as in Release.
	Uncounted bool `json:"uncounted,omitempty"`
	// Current is the number of the target's last release that completed, or 0. Contents describes that release.
	Current int32 `json:"current"`
	Contents
	Health Health `json:"health"`
	// Traffic is as in Application.
	Traffic []v1alpha1.Split `json:"traffic,omitempty"`
	// Drifted is true if an object differs from what Sluice has applied.
	Drifted bool `json:"drifted,omitempty"`
	// Rollback is set if the pipeline has to roll the target back, or has done so.
	Rollback v1alpha1.TargetRollback `json:"rollback,omitempty"`
	// RollbackOwedBy is the number of the pipeline's release that owes the rollback, and RollbackTo the release to return to.
	RollbackOwedBy int32 `json:"rollbackOwedBy,omitempty"`
	RollbackTo     int32 `json:"rollbackTo,omitempty"`
	// ChangedByHand is the number of a release that someone has made outside the pipeline, after the pipeline's last.
	ChangedByHand int32 `json:"changedByHand,omitempty"`
	// SkippedBy names the user who has left the target out.
	SkippedBy string `json:"skippedBy,omitempty"`
	// WrongCluster is true if the target's context leads to another cluster than the one that it was released to.
	WrongCluster bool `json:"wrongCluster,omitempty"`
	// Reading is true if the dashboard has only just asked the target's cluster, and has no answer yet.
	Reading bool `json:"reading,omitempty"`
}

// TargetStep is one of a target's own hooks and steps.
type TargetStep struct {
	Name  string             `json:"name"`
	State v1alpha1.StepState `json:"state"`
}

// LiveTarget is what has been read from a target's cluster.
type LiveTarget struct {
	// Unreadable says why nothing could be read. The fields after Reading are then unset.
	Unreadable   string
	WrongCluster bool
	Reading      bool
	Records      history.Records
	Health       Health
	Traffic      []v1alpha1.Split
	Drifted      bool
	// Newest is the report of the target's newest release, which also has the Signals that no driver has counted. It may be nil.
	Newest *Release
}

// OfTarget returns the report of one target. releases holds the pipeline's releases.
func OfTarget(releases history.Releases, address v1alpha1.TargetAddress, live LiveTarget) Target {
	t := Target{Name: address.Name, Context: address.Context, Namespace: address.Namespace, State: v1alpha1.TargetPending}
	if newest := releases.Newest(); newest != nil {
		t.addProgress(newest, live.Records.Releases)
	}
	if own := live.Newest; len(t.Gates) > 0 && own != nil && own.Number == t.Release {
		t.Gates, t.Uncounted = WaitingGates(*own), own.Uncounted
	}
	t.addOwedRollback(releases, live.Records.Releases)
	t.Steps, t.Traffic, t.Reading = stepsOfTarget(live.Records.Releases.Get(t.Release)), live.Traffic, live.Reading
	switch own := live.Records; {
	case live.Unreadable != "":
		if t.State != v1alpha1.TargetSkipped {
			t.State = v1alpha1.TargetUnknown
		}
		t.Message, t.Step, t.WrongCluster, t.Health = live.Unreadable, "", live.WrongCluster, Health{State: Unknown, Message: live.Unreadable}
	case own.Application == nil && releases.LastInTarget(t.Name) != 0:
		t.Health = Health{State: Degraded, Message: "its Application has been deleted"}
	case own.Application == nil:
		t.Health = Health{State: Unknown, Message: "nothing has been released yet"}
	default:
		t.Current, t.Contents, t.Health, t.Drifted = own.CurrentNumber(), ContentsOf(own.Releases.Current()), live.Health, live.Drifted
		if last, outside := releases.LastInTarget(t.Name), own.Releases.LastOutside(releases); last != 0 && outside > last {
			t.ChangedByHand = outside
		}
		// What the pipeline has recorded is no longer true.
		if t.ChangedByHand > t.Release && t.Release != 0 {
			t.Message = "a later release was made outside the pipeline"
		}
	}
	return t
}

// stepsOfTarget returns the hooks and steps that the user has written for a target's Release, which may be nil.
func stepsOfTarget(release *v1alpha1.Release) (steps []TargetStep) {
	if release == nil {
		return nil
	}
	for _, row := range Fold(OfStatus(release.Status), nil) {
		if row.Purpose == program.OwnStep && row.Name != spec.LockstepHook {
			steps = append(steps, TargetStep{Name: row.Name, State: row.State})
		}
	}
	return steps
}

func statusIn(release *v1alpha1.Release, name string) (v1alpha1.TargetStatus, bool) {
	return slicesx.Find(release.Status.Targets, func(t v1alpha1.TargetStatus) bool { return t.Name == name })
}

// addProgress adds the target's part in one release of the pipeline. own holds the target's Releases.
func (t *Target) addProgress(release *v1alpha1.Release, own history.Releases) {
	recorded, started := statusIn(release, t.Name)
	if started {
		t.State, t.Message, t.Step, t.Rollback = recorded.State, recorded.Message, recorded.Step, recorded.Rollback
		t.Release = cmp.Or(recorded.RollbackRelease, recorded.Release)
	}
	skip, skipped := slicesx.Find(release.Spec.SkippedTargets, func(s v1alpha1.SkippedTarget) bool { return s.Name == t.Name })
	if skipped && (recorded.FinishedAt == nil || recorded.State == v1alpha1.TargetSkipped) {
		t.State, t.SkippedBy, t.Step = v1alpha1.TargetSkipped, cmp.Or(skip.By, "someone"), ""
		return
	}
	// The record is only as recent as the pipeline's last driver, and a target can go on without one.
	settled := recorded.FinishedAt != nil && v1alpha1.Phase(recorded.State).Ended() && recorded.Rollback != v1alpha1.RollbackInProgress
	made := madeFor(release, own)
	if made == nil || settled {
		return
	}
	view := OfRelease(made, made.Status)
	if made.Spec.Rollback != nil && release.Spec.Rollback == nil {
		switch {
		case view.Phase == v1alpha1.PhaseComplete:
			view.Phase = v1alpha1.PhaseRolledBack
		case !view.Phase.Ended():
			view.Phase = v1alpha1.PhaseRollingBack
		}
	}
	t.State, t.Message, t.Release, t.Step, t.Gates = v1alpha1.TargetState(view.Phase), view.Message, view.Number, "", WaitingGates(view)
	if rows := Fold(view, nil); !view.Phase.Ended() {
		running, _ := slicesx.Find(rows, func(row Row) bool { return row.State == v1alpha1.StepRunning && row.Purpose == program.OwnStep })
		t.Step = cmp.Or(running.Name, view.AchievedStep)
	}
}

// madeFor returns the last of a target's Releases that one release of the pipeline has asked for, or nil.
func madeFor(release *v1alpha1.Release, own history.Releases) *v1alpha1.Release {
	token := history.PipelineToken(release)
	return cmp.Or(own.Answering(token, history.RollbackOf), own.Answering(token, history.RetryOf), own.Answering(token, history.RestartOf))
}

// addOwedRollback finds a rollback that one of the pipeline's releases has left undone. A release that has ended will never do
// it, so the rollback is owed until the target completes another release, or the one in question turns out to be rolled back.
func (t *Target) addOwedRollback(releases, own history.Releases) {
	for _, release := range slices.Backward(releases) {
		recorded, _ := statusIn(release, t.Name)
		ended := release.Status.Phase.Ended()
		if recorded.Rollback != v1alpha1.RollbackOwed && (recorded.Rollback != v1alpha1.RollbackInProgress || !ended) {
			if recorded.State == v1alpha1.TargetState(v1alpha1.PhaseComplete) {
				return
			}
			continue
		}
		made := cmp.Or(madeFor(release, own), own.Get(recorded.Release))
		if ended && len(own) > 0 && !stillRuns(own, made, release) {
			if release == releases.Newest() {
				t.Rollback = ""
			}
			return
		}
		t.Rollback, t.RollbackOwedBy, t.RollbackTo = v1alpha1.RollbackOwed, release.Spec.Number, recorded.Baseline
		if t.RollbackTo == 0 && made != nil {
			t.RollbackTo = made.Spec.Baseline
		}
		return
	}
}

// stillRuns reports whether a target still has the objects of made, which a release of the pipeline wanted to roll back. made may be nil.
func stillRuns(own history.Releases, made, release *v1alpha1.Release) bool {
	if made == nil || made.Status.Phase == v1alpha1.PhaseRolledBack {
		return false
	}
	if made.Spec.Rollback != nil && made == madeFor(release, own) {
		return made.Status.Phase != v1alpha1.PhaseComplete
	}
	return !slices.ContainsFunc(own, func(later *v1alpha1.Release) bool {
		return later.Spec.Number > made.Spec.Number && later.Spec.Restart == nil && later.Status.Phase == v1alpha1.PhaseComplete
	})
}

// WaitingGates returns the gates at which a Release or Run waits.
func WaitingGates(r Release) []Step { return slicesx.Filter(r.Steps, Step.AwaitsApproval) }

// Problem says why the target needs someone's attention, or returns "". It decides the result of `sluice status --exit-code`.
func (t Target) Problem() string {
	switch {
	case t.Rollback == v1alpha1.RollbackOwed:
		return "a rollback is owed"
	case t.Health.State != Healthy:
		return "its health is " + string(t.Health.State) + ": " + t.Health.Message
	case t.ChangedByHand != 0:
		return "it was changed outside the pipeline"
	case t.Rollback == "" && slices.Contains([]v1alpha1.Phase{v1alpha1.PhaseRolledBack, v1alpha1.PhaseFailed}, v1alpha1.Phase(t.State)):
		return "its release has failed"
	case t.Drifted:
		return "it has drifted from what was released"
	}
	return ""
}

// FailedTarget returns the target whose failure has stopped a release of a pipeline, and whether there is one.
func FailedTarget(r Release) (v1alpha1.TargetStatus, bool) {
	return slicesx.Find(r.Targets, func(t v1alpha1.TargetStatus) bool { return t.CausedFailure })
}

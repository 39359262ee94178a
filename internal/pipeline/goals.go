package pipeline

import (
	"context"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

// This file adapts the goals of package ops to a pipeline, whose work is partly in other clusters.

const (
	// owedRollbackTimeout is how long a command waits for unreachable clusters in which a rollback is pending.
	owedRollbackTimeout = 10 * time.Second
	// recheckInterval is how often a goal polls for a change in the targets, which no watch on the home cluster reports.
	recheckInterval = 100 * time.Millisecond
)

// OwedRollbacksError means that a release has nothing left to do but to roll back targets whose clusters cannot be reached.
type OwedRollbacksError struct {
	Release int32
	Targets []string
}

func (e *OwedRollbacksError) Error() string {
	return "a rollback is owed to " + ListNames(e.Targets) + ", which cannot be reached"
}

// UnlessUnreachable ends a goal with an OwedRollbacksError, instead of waiting for as long as a cluster is down. The time during which
// another command runs the pipeline does not count, because this one may reach what that one cannot.
func UnlessUnreachable(e *engine.Engine, goal engine.Goal) engine.Goal {
	var since time.Time
	return func(s engine.State) (*history.Work, bool, error) {
		w, done, err := goal(s)
		release := s.Releases.InProgress()
		if done || err != nil || release == nil || s.Application == nil {
			return w, done, err
		}
		switch owed := plan.UnreachableRollbacks(release.Status); {
		case len(owed) == 0 || (!s.Driving && e.Driver.Manages(s.Application)):
			since = time.Time{}
		case since.IsZero():
			since = time.Now()
			time.AfterFunc(owedRollbackTimeout, e.Session.Notify)
		case time.Since(since) >= owedRollbackTimeout:
			return w, true, &OwedRollbacksError{Release: release.Spec.Number, Targets: owed}
		}
		return w, false, nil
	}
}

// UntilStarted is ops.UntilStarted for a pipeline. It also waits until the targets have the requests that the pipeline has for them,
// and have done everything that needs no waiting.
func UntilStarted(e *engine.Engine, goal engine.Goal) engine.Goal {
	wasIdle := false
	return func(s engine.State) (*history.Work, bool, error) {
		w, done, err := goal(s)
		if done || err != nil {
			return w, done, err
		}
		_, started, _ := ops.UntilStarted(func(engine.State) (*history.Work, bool, error) { return w, false, nil })(s)
		if !s.Driving {
			return w, started, nil
		}
		// The planner must have seen the idle targets once, because it may have another request for them.
		idle := started && Of(e).isIdle()
		done, wasIdle = idle && wasIdle, idle
		time.AfterFunc(recheckInterval, e.Session.Notify)
		return w, done, nil
	}
}

// isIdle reports whether no request or health check is in progress. Only the pipeline's driver may call it.
func (ws *workers) isIdle() bool {
	for _, w := range ws.byName {
		o, _ := w.state() // The next pass returns the error.
		if answered := o.Read || o.Refused != ""; o.Unreachable == "" && (o.Busy || !answered || w.again.Load()) {
			return false
		}
	}
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, health := range ws.health {
		if health.Busy {
			return false
		}
	}
	return true
}

// UntilPaused is ops.UntilPaused for a pipeline. If another process runs the pipeline, its status may be older than a Signal or a
// promotion in a target, so the targets must confirm that they are where the status says.
func UntilPaused(ctx context.Context, e *engine.Engine, goal engine.Goal) engine.Goal {
	return func(s engine.State) (*history.Work, bool, error) {
		w, done, err := goal(s)
		if done || err != nil {
			return w, done, err
		}
		_, paused, err := ops.UntilPaused(ctx, e, func(engine.State) (*history.Work, bool, error) { return w, false, nil })(s)
		work := s.Releases.InProgress()
		if !paused || s.Driving || work == nil {
			return w, paused, err
		}
		hasMoved := func(l liveRelease) bool {
			seen, _ := slicesx.Find(work.Status.Targets, func(t v1alpha1.TargetStatus) bool { return t.Name == l.address.Name })
			return l.err == nil && (!l.paused || currentStep(l.release) != seen.Step)
		}
		targets := readReleasing(ctx, e, work)
		return w, len(targets) == 0 || (slices.ContainsFunc(targets, mayWaitForPerson) && !slices.ContainsFunc(targets, hasMoved)), nil
	}
}

// mayWaitForPerson is false for a paused target that is at a barrier of lockstep. If all are, the pipeline is about to promote them.
func mayWaitForPerson(l liveRelease) bool {
	return l.err != nil || l.manual || l.release.Spec.TargetStep == "" || l.release.Spec.TargetStep != l.release.Status.AchievedStep
}

// CheckingRollbacks makes the goal of an abort or a rejection fail if a target's rollback has failed, or is still owed.
func CheckingRollbacks(ctx context.Context, e *engine.Engine, goal engine.Goal) engine.Goal {
	return func(s engine.State) (*history.Work, bool, error) {
		w, done, err := goal(s)
		if !done || err != nil || w == nil || w.Release == nil {
			return w, done, err
		}
		var failed []string
		for _, t := range w.Release.Status.Targets {
			if t.Rollback == v1alpha1.RollbackFailed || t.Rollback == v1alpha1.RollbackOwed {
				failed = append(failed, t.Name)
			}
		}
		// A Release also ends as Failed if it has no baseline, or under onFailure: Hold. Only the target's own status shows whether a
		// rollback was attempted.
		for _, l := range readReleases(ctx, e, w.Release, func(t v1alpha1.TargetStatus) bool {
			return t.State == v1alpha1.TargetState(v1alpha1.PhaseFailed) && t.Release != 0 && !slices.Contains(failed, t.Name)
		}) {
			if l.err == nil && report.OfStatus(l.release.Status).TriedRestore() {
				failed = append(failed, l.address.Name)
			}
		}
		if len(failed) > 0 {
			return w, true, &ops.Failure{Message: "the rollback did not complete in " + ListNames(failed), Work: w}
		}
		return w, true, nil
	}
}

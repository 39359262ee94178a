package plan

import (
	"cmp"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// rollBackTargets rolls back one wave after another. Releases that are still in progress are aborted at once, whatever their wave. An
// unreachable target does not block the others. Its rollback stays pending (RollbackOwed), and the task keeps running until that
// rollback is done.
func (p *targetPlanner) rollBackTargets() {
	// reportRollbacks sets Total to at least 1, so it is only 0 in the first call.
	if p.step.Total == 0 {
		p.recordOwedRollbacks()
	}
	var names []string
	for _, wave := range p.work.Waves {
		names = append(names, wave.Targets...)
	}
	for _, name := range names {
		if t := p.statusOf(name); t != nil {
			p.advanceRollback(t)
		}
	}
	// Once the pipeline is superseded, or its own rollback is aborted, the rollbacks that have not started stay owed.
	if p.directive == keepRunning {
		p.startRollbacks()
	}
	p.reportRollbacks(slicesx.Filter(p.statusesOf(names), func(t v1alpha1.TargetStatus) bool { return t.Rollback != "" }))
}

// recordOwedRollbacks marks the targets that the task must roll back.
func (p *targetPlanner) recordOwedRollbacks() {
	for _, wave := range p.work.Waves {
		inScope := !p.work.OnlyFailedStep || StepOf(p.status, wave.Step).State != v1alpha1.StepSucceeded
		for _, name := range wave.Targets {
			numbers, returns := p.work.Returns[name]
			switch t := p.statusOf(name); {
			case returns:
				p.add(v1alpha1.TargetStatus{
					Name: name, State: v1alpha1.TargetPending, Release: numbers.From, Baseline: numbers.To, Rollback: v1alpha1.RollbackOwed,
				})
			case t == nil || !inScope || t.StartedAt == nil || t.Unchanged:
				continue
			case t.State == targetRolledBack:
				t.Rollback = v1alpha1.RollbackDone
			default:
				t.Rollback = v1alpha1.RollbackOwed
			}
		}
	}
}

// awaitsTurn reports whether a target's rollback is pending, and must wait for startRollbacks. A target whose release may still be in
// progress, or whose cluster was unreachable, does not wait.
func awaitsTurn(t v1alpha1.TargetStatus) bool {
	return t.Rollback == v1alpha1.RollbackOwed && !isReleasing(t) && t.UnreachableSince == nil
}

func withRollback(targets []v1alpha1.TargetStatus, states ...v1alpha1.TargetRollback) []v1alpha1.TargetStatus {
	return slicesx.Filter(targets, func(t v1alpha1.TargetStatus) bool { return slices.Contains(states, t.Rollback) })
}

// startRollbacks starts the next rollbacks, up to MaxParallel, in the first wave that has not been rolled back.
func (p *targetPlanner) startRollbacks() {
	for _, wave := range p.work.Waves {
		targets := p.statusesOf(wave.Targets)
		busy := len(withRollback(targets, v1alpha1.RollbackInProgress))
		for _, t := range targets {
			if awaitsTurn(t) && busy < wave.MaxParallel {
				p.statusOf(t.Name).Rollback = v1alpha1.RollbackInProgress
				busy++
			}
		}
		if busy > 0 {
			return
		}
	}
}

// reportRollbacks says what the task is waiting for, or ends it.
func (p *targetPlanner) reportRollbacks(targets []v1alpha1.TargetStatus) {
	busy, owed := withRollback(targets, v1alpha1.RollbackInProgress), withRollback(targets, v1alpha1.RollbackOwed)
	done, failed := withRollback(targets, v1alpha1.RollbackDone), withRollback(targets, v1alpha1.RollbackFailed)
	left := withRollback(targets, v1alpha1.RollbackSkipped, v1alpha1.RollbackOwed)
	p.result.step.Total, p.result.step.Done = int32(max(1, len(targets))), int32(len(done))
	switch {
	case len(busy) > 0:
		p.result.step.Message = "rolling back " + describeTargets(busy)
	case len(owed) > 0 && p.directive == keepRunning:
		p.result.step.Message = "a rollback is owed to " + describeTargets(owed)
	case len(failed) > 0:
		p.fail(failed[0].Name, describeTargets(failed))
	case p.work.Request == program.RequestRollback && p.directive == keepRunning:
		p.end(v1alpha1.StepSucceeded, describeTargets(left))
	case len(left) > 0 || len(done) == 0:
		// The release then ends as Failed, because RolledBack would not be true.
		p.end(v1alpha1.StepSkipped, describeTargets(left))
	default:
		p.end(v1alpha1.StepSucceeded, "")
	}
}

// advanceRollback advances the rollback of one target, if it has started or need not wait for its turn.
func (p *targetPlanner) advanceRollback(t *v1alpha1.TargetStatus) {
	if t.Rollback != v1alpha1.RollbackOwed && t.Rollback != v1alpha1.RollbackInProgress {
		return
	}
	if p.isSkipped(t.Name) {
		p.endRollback(t, v1alpha1.RollbackSkipped, v1alpha1.TargetSkipped, skippedMessage)
		return
	}
	if awaitsTurn(*t) {
		return
	}
	o, known := p.observe(t)
	t.Rollback = v1alpha1.RollbackInProgress
	if t.UnreachableSince != nil {
		t.Rollback = v1alpha1.RollbackOwed
	}
	if !known {
		return
	}
	if p.work.Request == program.RequestRollback || o.Rollback.Requested || p.undoRelease(t, o) {
		p.returnToBaseline(t, o)
	}
}

// undoRelease handles a target whose Release has not completed. It reports whether the target needs a rollback release instead.
func (p *targetPlanner) undoRelease(t *v1alpha1.TargetStatus, o ObservedTarget) bool {
	release := o.Forward
	if release.Number != 0 && (t.Release == 0 || t.Release == release.Number) {
		p.recordRelease(t, o)
	}
	switch {
	case !o.Read:
		p.endRollback(t, v1alpha1.RollbackFailed, v1alpha1.TargetUnknown, o.Refused)
	case t.Release == 0 && !release.Requested:
		// The pipeline has changed nothing here.
		state := t.State
		if state != targetFailed {
			state, t.Message = v1alpha1.TargetPending, ""
		}
		p.endRollback(t, "", state, t.Message)
	case t.Release != release.Number:
		p.endRollback(t, v1alpha1.RollbackSkipped, t.State, fmt.Sprintf("not rolled back: its release %d has been deleted", t.Release))
	case release.Phase == v1alpha1.PhaseComplete && release.Baseline == 0:
		p.endRollback(t, v1alpha1.RollbackSkipped, t.State, "not rolled back: this was its first release")
	case release.Phase == v1alpha1.PhaseComplete:
		return true
	case release.Phase == v1alpha1.PhaseRolledBack:
		p.endRollback(t, v1alpha1.RollbackDone, t.State, t.Message)
	case release.Phase.Ended():
		p.endRollback(t, v1alpha1.RollbackSkipped, t.State, "not rolled back: "+t.Message)
	case o.Refused != "":
		p.endRollback(t, v1alpha1.RollbackFailed, t.State, o.Refused)
	case release.Frozen, release.Number != 0 && !release.Abandoned:
		p.ask(TargetRequest{Target: t.Name, Verb: AbortTarget, Release: release.Number})
	}
	return false
}

// returnToBaseline rolls a target back from t.Release, which has completed, to t.Baseline.
func (p *targetPlanner) returnToBaseline(t *v1alpha1.TargetStatus, o ObservedTarget) {
	done := targetRolledBack
	if p.work.Request == program.RequestRollback {
		done = targetComplete
	}
	rollback := o.Rollback
	t.RollbackRelease = cmp.Or(t.RollbackRelease, rollback.Number)
	switch {
	case rollback.Phase == v1alpha1.PhaseComplete:
		p.endRollback(t, v1alpha1.RollbackDone, done, fmt.Sprintf("back at its own release %d", t.Baseline))
	case rollback.Phase.Ended():
		p.endRollback(t, v1alpha1.RollbackFailed, targetFailed, "its rollback did not complete: "+rollback.Message)
	case o.Refused != "":
		p.endRollback(t, v1alpha1.RollbackFailed, targetFailed, "it cannot be rolled back: "+o.Refused)
	case rollback.Number != 0 || rollback.Requested:
		setTargetState(t, targetRollingBack, rollback.Message)
	case o.LastOutside > t.Release:
		p.endRollback(t, v1alpha1.RollbackSkipped, v1alpha1.TargetSkipped,
			fmt.Sprintf("not rolled back: someone has made release %d outside the pipeline", o.LastOutside))
	case o.Unchanged:
		t.Unchanged, t.Release = true, o.Current
		p.endRollback(t, v1alpha1.RollbackDone, done, "unchanged")
	default:
		p.ask(TargetRequest{Target: t.Name, Verb: RollBackTarget, Release: t.Release, To: t.Baseline})
	}
}

func (p *targetPlanner) endRollback(t *v1alpha1.TargetStatus, result v1alpha1.TargetRollback, state v1alpha1.TargetState, message string) {
	t.Rollback, t.UnreachableSince = result, nil
	p.finishTarget(t, state, message)
}

package plan

import (
	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
)

// stopPolicy says what happens to the releases that are in progress in one wave.
type stopPolicy int

const (
	// letFinish lets them go on until they end, or wait for a person.
	letFinish stopPolicy = iota
	// abortReachable aborts them. It leaves a target that cannot be reached to the task or release that follows.
	abortReachable
	// abortAll aborts them, and waits for a cluster that cannot be reached, because nothing follows that would abort its release.
	abortAll
)

func (p *targetPlanner) stopPolicyOf(wave program.Wave) stopPolicy {
	switch {
	case p.observed.Abort || p.observed.SupersededBy != "":
		return abortReachable
	case len(wave.Barriers) > 0:
		return abortAll
	}
	return letFinish
}

// stopTargets waits until the targets' releases in progress have ended. After a failure under onFailure: Hold, they continue unless
// they are in lockstep. After an abort, or if the pipeline has a newer release, they are aborted.
func (p *targetPlanner) stopTargets() {
	var busy []v1alpha1.TargetStatus
	for _, wave := range p.work.Waves {
		policy := p.stopPolicyOf(wave)
		for _, name := range wave.Targets {
			t := p.statusOf(name)
			if t == nil {
				continue
			}
			if policy == abortAll && t.UnreachableSince != nil {
				// The release step may have marked the target as finished when it timed out. Watch it again.
				t.FinishedAt = nil
			}
			if isReleasing(*t) {
				p.stopTarget(t, policy)
			}
			if isReleasing(*t) {
				busy = append(busy, *t)
			}
		}
	}
	p.result.step.Message = describeTargets(busy)
	if len(busy) == 0 {
		p.end(v1alpha1.StepSucceeded, "")
	}
}

func (p *targetPlanner) stopTarget(t *v1alpha1.TargetStatus, policy stopPolicy) {
	if p.isSkipped(t.Name) {
		p.endRollback(t, "", v1alpha1.TargetSkipped, skippedMessage)
		return
	}
	o, known := p.observe(t)
	t.Rollback = ""
	if t.UnreachableSince != nil && policy != letFinish {
		t.Rollback = v1alpha1.RollbackOwed
	}
	switch release := o.Forward; {
	case o.Unreachable != "" && policy != abortAll:
		p.finishTarget(t, v1alpha1.TargetUnknown, "its release may be unfinished: "+o.Unreachable)
	case !known:
	case o.Refused != "" && !release.Phase.Ended():
		p.endRollback(t, "", targetFailed, o.Refused)
	case !release.Requested:
		p.finishTarget(t, v1alpha1.TargetPending, "")
	case release.Frozen, policy != letFinish && release.Number != 0 && !release.Phase.Ended() && !release.Abandoned:
		p.ask(TargetRequest{Target: t.Name, Verb: AbortTarget, Release: release.Number})
	case release.Number != 0:
		p.recordRelease(t, o)
		if release.Waiting && !release.Abandoned {
			p.finishTarget(t, t.State, release.Message)
		}
	}
}

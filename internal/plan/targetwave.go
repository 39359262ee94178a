package plan

import (
	"cmp"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// releaseWave releases to the targets of one step, MaxParallel at a time, until all have ended or too many have failed.
func (p *targetPlanner) releaseWave(wave program.Wave) {
	pending := p.followWave(wave)
	started := p.statusesOf(wave.Targets)
	active, failed := slicesx.Filter(started, isReleasing), slicesx.Filter(started, hasTargetFailed)
	p.result.step.Total, p.result.step.Done = int32(len(wave.Targets)), int32(len(started)-len(active))
	if len(failed) > wave.MaxFailures {
		p.fail(failed[0].Name, describeTargets(failed))
		return
	}
	if len(pending)+len(active) == 0 {
		exceptions := slicesx.Filter(started, func(t v1alpha1.TargetStatus) bool { return t.State != targetComplete })
		p.result.step.Done -= int32(len(exceptions))
		p.end(v1alpha1.StepSucceeded, describeTargets(exceptions))
		return
	}

	p.result.step.Message = describeTargets(active)
	// A driver that has just taken over does not know yet whether a target has failed in the meantime.
	if slices.ContainsFunc(active, p.isUnread) || p.shareVerdicts(wave, active) {
		return
	}
	starting := pending[:min(len(pending), max(0, wave.MaxParallel-len(active)))]
	promotions := p.lockstepPromotions(wave, active)
	if len(starting)+len(promotions) == 0 {
		p.reportWaiting(active)
		return
	}
	if !p.earlierTargetsAreHealthy(wave) {
		return
	}
	for _, request := range promotions {
		p.ask(request)
	}
	for _, name := range starting {
		p.start(name)
		p.askToRelease(name, wave)
	}
}

// followWave updates the status of the targets that are being released to, and returns those that have not started.
func (p *targetPlanner) followWave(wave program.Wave) (pending []string) {
	for _, name := range wave.Targets {
		switch t := p.statusOf(name); {
		case t == nil && p.isSkipped(name):
			p.finishTarget(p.add(v1alpha1.TargetStatus{Name: name}), v1alpha1.TargetSkipped, skippedMessage)
		case t == nil:
			pending = append(pending, name)
		case isReleasing(*t):
			p.followRelease(t, wave)
		}
	}
	return pending
}

// isUnread reports whether this driver has neither read a target, nor tried to, nor asked it for anything.
func (p *targetPlanner) isUnread(t v1alpha1.TargetStatus) bool {
	o := p.observed.Pipeline.Targets[t.Name]
	return !o.Read && !o.Busy && o.Unreachable == ""
}

// reportWaiting marks the step as waiting if every active target waits for a person, for a freeze window, or for another target that
// does. The message leaves out the targets that only wait for the others in lockstep.
func (p *targetPlanner) reportWaiting(active []v1alpha1.TargetStatus) {
	var atOwnStep []v1alpha1.TargetStatus
	for _, t := range active {
		o := p.observed.Pipeline.Targets[t.Name]
		release := o.Forward
		if o.Busy || (!release.Waiting && !release.Frozen) {
			return
		}
		if release.TargetStep == "" || release.AchievedStep != release.TargetStep {
			atOwnStep = append(atOwnStep, t)
		}
	}
	p.result.waitsForSignal = true
	p.result.step.Message = cmp.Or(describeTargets(atOwnStep), p.result.step.Message)
}

// hasTargetFailed reports whether a target's release has failed. That is so from the start of its rollback, so that the pipeline can
// react without waiting for the rollback to finish.
func hasTargetFailed(t v1alpha1.TargetStatus) bool {
	if t.FinishedAt == nil {
		return t.State == targetRollingBack
	}
	return t.State != targetComplete && t.State != v1alpha1.TargetSkipped
}

func (p *targetPlanner) askToRelease(name string, wave program.Wave) {
	request := TargetRequest{Target: name, Verb: DeployTarget}
	if p.work.Request == program.RequestRestart {
		request.Verb = RestartTarget
	}
	if len(wave.Barriers) > 0 {
		request.Step = wave.Barriers[0]
	}
	p.ask(request)
}

// followRelease updates the status of a target that is being released to, and repeats the request if the target does not have it.
func (p *targetPlanner) followRelease(t *v1alpha1.TargetStatus, wave program.Wave) {
	if p.isSkipped(t.Name) {
		p.finishTarget(t, v1alpha1.TargetSkipped, skippedMessage)
		return
	}
	o, known := p.observe(t)
	switch release := o.Forward; {
	case p.hasTimedOut(t, wave):
		p.finishTarget(t, v1alpha1.TargetUnknown, fmt.Sprintf("unreachable for %s: %s", wave.UnreachableTimeout, o.Unreachable))
	case !known:
	case t.Release != 0 && o.Read && release.Number != t.Release:
		p.finishTarget(t, targetFailed, fmt.Sprintf("its release %d has been deleted", t.Release))
	case o.Refused != "" && !release.Phase.Ended():
		t.Release, t.Baseline = cmp.Or(release.Number, t.Release), cmp.Or(release.Baseline, t.Baseline)
		p.finishTarget(t, targetFailed, o.Refused)
	case release.Number != 0:
		p.recordRelease(t, o)
	case o.Unchanged:
		t.Unchanged, t.Release = true, o.Current
		p.finishTarget(t, targetComplete, "unchanged")
	case release.Frozen:
		setTargetState(t, targetWaiting, release.Message)
	case release.Requested:
		setTargetState(t, targetProgressing, release.Message)
	default:
		p.askToRelease(t.Name, wave)
	}
}

// recordRelease copies the state of a target's Release into the pipeline's status.
func (p *targetPlanner) recordRelease(t *v1alpha1.TargetStatus, o ObservedTarget) {
	release := o.Forward
	t.Release, t.Baseline, t.Step = release.Number, release.Baseline, release.Step
	switch {
	case release.Phase == v1alpha1.PhaseComplete && o.Replaces != 0:
		p.finishTarget(t, targetComplete, fmt.Sprintf("it replaces release %d, which was made outside the pipeline meanwhile", o.Replaces))
	case release.Phase.Ended():
		p.finishTarget(t, v1alpha1.TargetState(release.Phase), release.Message)
	case release.Abandoned:
		setTargetState(t, targetRollingBack, release.Message)
	default:
		setTargetState(t, v1alpha1.TargetState(release.Phase), release.Message)
	}
}

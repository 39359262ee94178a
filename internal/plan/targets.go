package plan

import (
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/stringsx"
)

// maxTargetMessage keeps the status of the largest pipeline well within the size of an object.
const maxTargetMessage = 500

const skippedMessage = "left out with --skip-target"

// The states of a target that are phases of its Release.
const (
	targetProgressing = v1alpha1.TargetState(v1alpha1.PhaseProgressing)
	targetWaiting     = v1alpha1.TargetState(v1alpha1.PhaseWaiting)
	targetComplete    = v1alpha1.TargetState(v1alpha1.PhaseComplete)
	targetRollingBack = v1alpha1.TargetState(v1alpha1.PhaseRollingBack)
	targetRolledBack  = v1alpha1.TargetState(v1alpha1.PhaseRolledBack)
	targetFailed      = v1alpha1.TargetState(v1alpha1.PhaseFailed)
)

// advanceTargets is the executor of Release tasks. It decides which targets go next, and asks their Applications to deploy, promote,
// abort or roll back. It records that a target has started in status.targets before the driver makes the request.
func advanceTargets(in taskInput) taskResult {
	p := &targetPlanner{taskInput: in, work: *in.task.Release, targets: slices.Clone(in.status.Targets)}
	p.result.step = in.step
	switch request := p.work.Request; {
	case request == program.RequestDelete:
		p.deleteTargets()
	case request == program.RequestUndo || request == program.RequestRollback:
		p.rollBackTargets()
	case request == program.RequestStop || in.observed.SupersededBy != "":
		// No Undo task starts in a release that is superseded, so this task must stop its own targets.
		p.stopTargets()
	case in.directive == stopNow:
		// The Undo tasks take over the targets that have started.
		p.end(v1alpha1.StepSkipped, "")
	default:
		p.releaseWave(p.work.Waves[0])
	}
	// The driver starts to watch a target with its next observation.
	if !slices.Equal(WatchedTargets(in.status), WatchedTargets(v1alpha1.ReleaseStatus{Targets: p.targets})) {
		p.wakeAt(p.now)
	}
	p.result.updateStatus = func(status *v1alpha1.ReleaseStatus) { status.Targets = p.targets }
	return p.result
}

// targetPlanner builds the result of one call of advanceTargets.
type targetPlanner struct {
	taskInput
	work    program.TargetWork
	targets []v1alpha1.TargetStatus
	result  taskResult
}

// statusOf returns the status of a target, or nil if it has not started. The pointer is valid until the next call of add.
func (p *targetPlanner) statusOf(name string) *v1alpha1.TargetStatus {
	if i := slices.IndexFunc(p.targets, func(t v1alpha1.TargetStatus) bool { return t.Name == name }); i >= 0 {
		return &p.targets[i]
	}
	return nil
}

// statusesOf returns a copy of the status of each of the named targets that has one.
func (p *targetPlanner) statusesOf(names []string) (statuses []v1alpha1.TargetStatus) {
	for _, name := range names {
		if t := p.statusOf(name); t != nil {
			statuses = append(statuses, *t)
		}
	}
	return statuses
}

func (p *targetPlanner) add(t v1alpha1.TargetStatus) *v1alpha1.TargetStatus {
	p.targets = append(p.targets, t)
	return &p.targets[len(p.targets)-1]
}

// start records that the release to a target has started.
func (p *targetPlanner) start(name string) *v1alpha1.TargetStatus {
	return p.add(v1alpha1.TargetStatus{Name: name, State: targetProgressing, StartedAt: p.timestamp()})
}

// finishTarget stops waiting for a target's Release.
func (p *targetPlanner) finishTarget(t *v1alpha1.TargetStatus, state v1alpha1.TargetState, message string) {
	setTargetState(t, state, message)
	t.Step = ""
	if t.FinishedAt == nil {
		t.FinishedAt = p.timestamp()
	}
}

func setTargetState(t *v1alpha1.TargetStatus, state v1alpha1.TargetState, message string) {
	t.State, t.Message = state, stringsx.Truncate(message, maxTargetMessage)
}

func (p *targetPlanner) isSkipped(name string) bool {
	return slices.Contains(p.observed.Pipeline.Skipped, name)
}

// observe returns what is known of a watched target, and whether that can be acted on. It records a cluster that cannot be reached.
func (p *targetPlanner) observe(t *v1alpha1.TargetStatus) (ObservedTarget, bool) {
	o := p.observed.Pipeline.Targets[t.Name]
	switch {
	case o.Unreachable != "":
		state := v1alpha1.TargetUnknown
		if isReleasing(*t) && t.State == targetRollingBack {
			// Its release is known to have failed, and must keep counting against maxFailures.
			state = targetRollingBack
		}
		setTargetState(t, state, o.Unreachable)
		if t.UnreachableSince == nil {
			t.UnreachableSince = p.timestamp()
		}
	case o.Read:
		t.UnreachableSince = nil
	}
	return o, o.Unreachable == "" && !o.Busy && (o.Read || o.Refused != "")
}

// hasTimedOut reports whether a target has been unreachable for too long. A driver that takes over first tries the cluster itself.
func (p *targetPlanner) hasTimedOut(t *v1alpha1.TargetStatus, wave program.Wave) bool {
	if t.UnreachableSince == nil || p.observed.Pipeline.Targets[t.Name].Unreachable == "" {
		return false
	}
	deadline := t.UnreachableSince.Add(wave.UnreachableTimeout)
	if p.now.Before(deadline) {
		p.wakeAt(deadline)
	}
	return !p.now.Before(deadline)
}

func (p *targetPlanner) ask(request TargetRequest) {
	p.result.actions = append(p.result.actions, Action{Verb: Ask, Task: p.task.ID, Request: request})
}

func (p *targetPlanner) end(state v1alpha1.StepState, message string) {
	p.result.step.State, p.result.step.Message = state, stringsx.Truncate(message, maxMessage)
	p.result.actions = nil
}

// fail ends the task because of a target. A rollback that fails later does not change which target caused the failure.
func (p *targetPlanner) fail(target, message string) {
	if !slices.ContainsFunc(p.targets, func(t v1alpha1.TargetStatus) bool { return t.CausedFailure }) {
		p.statusOf(target).CausedFailure = true
	}
	p.end(v1alpha1.StepFailed, message)
}

func (p *targetPlanner) wakeAt(t time.Time) { p.result.wakeAt = Earliest(p.result.wakeAt, t) }

func (p *targetPlanner) timestamp() *metav1.Time {
	return new(metav1.NewTime(p.now.Truncate(time.Second)))
}

// describeTargets returns the message of the first of some targets, and counts the others.
func describeTargets(targets []v1alpha1.TargetStatus) string {
	if len(targets) == 0 {
		return ""
	}
	message := strings.TrimSuffix(targets[0].Name+": "+targets[0].Message, ": ")
	if len(targets) > 1 {
		message += " (and " + abbreviate(slicesx.Map(targets[1:], func(t v1alpha1.TargetStatus) string { return t.Name })) + ")"
	}
	return message
}

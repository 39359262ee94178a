package plan

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// supersededPrefix starts the cause of a release that was superseded while it was going forward. The cause is stored, so
// this must not change.
const supersededPrefix = "superseded by "

// planner builds the Decision of one call of Next.
//
// For example, a program has the tasks migrate, apply and prune, and migrate is
// running. If the observation shows that migrate has finished, the planner marks
// it Succeeded, marks apply Running, and asks to be called again at once. The
// next observation includes the objects of apply, so the next call can return
// the actions that write them.
type planner struct {
	Decision
	schedule schedule
	observed Observed
	now      time.Time
	// results holds the result of each task that this call has advanced or started, by task ID.
	results map[string]taskResult
	// degraded is true if a task has reported that it may be about to fail the release.
	degraded bool
}

// Next advances a release as far as one observation of the cluster allows.
func Next(prog program.Program, status v1alpha1.ReleaseStatus, observed Observed, now time.Time) Decision {
	// A superseded release never goes forward again, even if its successor is deleted, or is a deletion that is cancelled.
	if successor, superseded := strings.CutPrefix(status.Cause, supersededPrefix); superseded {
		observed.SupersededBy = cmp.Or(observed.SupersededBy, successor)
	}
	p := planner{observed: observed, now: now, results: map[string]taskResult{}}
	p.Status = *status.DeepCopy()
	p.schedule = schedule{prog, &p.Status, observed.TargetStep}
	if status.Phase.Ended() {
		return p.Decision
	}
	if status.Phase == "" {
		p.Status.Phase = v1alpha1.PhaseProgressing
		p.addSteps(prog.Forward, false)
	}
	if observed.SupersededBy != "" {
		p.supersede()
		return p.Decision
	}
	if observed.Abort {
		p.startRollback("aborted", false)
	}
	p.rewind()
	p.advanceTasks()
	p.updatePhase()
	for !p.Status.Phase.Ended() && p.startTasks() {
		p.updatePhase()
	}
	if !p.Status.Phase.Ended() {
		p.Status.Phase, p.Status.Message = describeProgress(p.schedule, p.results)
	}
	return p.Decision
}

func (p *planner) addSteps(tasks []program.Task, undo bool) {
	for _, task := range tasks {
		step := v1alpha1.StepStatus{Name: task.ID, Action: string(task.Op), State: v1alpha1.StepPending, Undo: undo}
		p.Status.Steps = append(p.Status.Steps, step)
	}
}

// rewind handles a targetStep that was moved to an earlier step. It resets the
// repeatable tasks after that step, such as gates and traffic steps, and the
// earlier tasks whose work they overwrote, so that all of those run again.
func (p *planner) rewind() {
	if p.schedule.rollingBack() {
		return
	}
	lastStage := p.schedule.lastStage()
	for _, task := range p.schedule.program.Forward {
		step := findStep(p.Status, task.ID)
		if task.Repeats && task.Stage > lastStage && (step.State != v1alpha1.StepPending || step.RetryAt != nil) {
			p.resetStep(task.ID)
			for _, id := range task.Overwrites {
				p.resetStep(id)
			}
		}
	}
}

func (p *planner) resetStep(id string) {
	step := findStep(p.Status, id)
	*step = v1alpha1.StepStatus{
		Name: id, Action: step.Action, State: v1alpha1.StepPending,
		Attempts: step.Attempts, Signals: step.Signals, Data: step.Data,
	}
	recordObjects(&p.Status, id, nil)
}

// updatePhase starts the rollback if a step has failed, and ends the release once every step has finished.
func (p *planner) updatePhase() {
	if failed, ok := slicesx.Find(p.Status.Steps, hasFailed); ok {
		p.startRollback(stepMessage(failed), p.schedule.program.HoldOnFailure)
	}
	// Before a rollback, a failure blocks every pending step. A rollback has
	// independent branches, and only the branch that failed is blocked.
	blocked := p.schedule.blocked()
	p.skipSteps(func(step v1alpha1.StepStatus) bool { return step.State == v1alpha1.StepPending && blocked[step.Name] })
	if !p.schedule.rollingBack() {
		p.Status.AchievedStep = p.schedule.achievedStep()
	}
	if !slices.ContainsFunc(p.Status.Steps, isUnfinished) {
		p.end(describeEnd(p.schedule))
	}
}

// startRollback abandons the forward tasks and adds the rollback tasks, unless the rollback has already started.
// With skipRestore (onFailure: Hold), it leaves out the tasks that restore the baseline.
func (p *planner) startRollback(cause string, skipRestore bool) {
	if p.schedule.rollingBack() {
		return
	}
	p.Status.Phase = v1alpha1.PhaseRollingBack
	p.Status.Cause = cmp.Or(cause, "failed")
	p.cancelActions()
	clear(p.results)
	p.degraded = false
	p.skipSteps(func(step v1alpha1.StepStatus) bool { return !p.schedule.needsShutdown(step) })
	if slices.ContainsFunc(p.Status.Steps, p.schedule.needsShutdown) {
		p.WakeAt = p.now
	}
	p.addSteps(slicesx.Filter(p.schedule.program.Undo, func(task program.Task) bool { return !task.RestoresBaseline || !skipRestore }), true)
}

// supersede ends the release in favor of newer work, once its running Jobs and HTTP calls have finished.
func (p *planner) supersede() {
	message := supersededPrefix + p.observed.SupersededBy
	// Steps may be skipped from here on, so the cause must be saved first.
	p.Status.Cause = cmp.Or(p.Status.Cause, message)
	p.advanceTasks()
	if step, ok := slicesx.Find(p.Status.Steps, p.schedule.needsShutdown); ok {
		p.Status.Message = message + "; waiting for step " + step.Name + " to finish"
		return
	}
	p.end(v1alpha1.PhaseSuperseded, message)
}

func (p *planner) end(phase v1alpha1.Phase, message string) {
	p.skipSteps(isUnfinished)
	p.cancelActions()
	p.Status.Phase = phase
	p.Status.Message = message
	p.Status.FinishedAt = new(metav1.NewTime(p.now))
}

func (p *planner) cancelActions() {
	p.Actions = nil
	p.WakeAt = time.Time{}
}

// skipSteps marks the unfinished steps that match as Skipped.
func (p *planner) skipSteps(match func(v1alpha1.StepStatus) bool) {
	for i := range p.Status.Steps {
		if step := &p.Status.Steps[i]; isUnfinished(*step) && match(*step) {
			step.State = v1alpha1.StepSkipped
			step.Reason = ""
			step.RetryAt = nil
			step.FinishedAt = microTime(p.now)
		}
	}
}

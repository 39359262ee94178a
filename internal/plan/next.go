// Package plan decides what happens next. Its functions are pure: they take
// what is stored, what was observed and the time, and return what to store and do.
package plan

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
)

// Decision is the result of Next. If MustSave says so, its status is stored before any of its actions is taken.
type Decision struct {
	Status  v1alpha1.ReleaseStatus
	Actions []Action
	// Objects holds every object of the tasks that ran. Status holds only some.
	Objects []v1alpha1.ObjectStatus
	// WakeAt is when to call Next again even if nothing has changed; zero is never.
	// Taking an action counts as a change.
	WakeAt time.Time
}

// Verb is what an action does to an object.
type Verb string

// The values of Verb.
const (
	Apply Verb = "apply"
	// Delete leaves the object's dependents to the garbage collector.
	Delete Verb = "delete"
	// DeleteWithPods keeps the object until its pods are gone.
	DeleteWithPods Verb = "delete with pods"
	// DeletePods deletes the action's Pods.
	DeletePods Verb = "delete pods"
)

// Action is one write. It is safe to repeat, and safe never to take.
type Action struct {
	Verb Verb
	Task string
	Ref  bundle.Ref
	// UID is the object that the decision was made on; no other may be touched. Empty means none.
	UID  types.UID
	Pods []Pod
}

// outcome is the result of one look at one running task.
type outcome struct {
	step    v1alpha1.StepStatus
	objects []v1alpha1.ObjectStatus
	actions []Action
	wakeAt  time.Time
}

// An executor advances the tasks of one Op. It is given the objects that it last returned, or some of them.
type executor func(program.Task, v1alpha1.StepStatus, []v1alpha1.ObjectStatus, Observed, time.Time) outcome

var executors = map[program.Op]executor{
	program.Converge: converge,
}

// Next advances a release by one look at the cluster.
func Next(p program.Program, status v1alpha1.ReleaseStatus, observed Observed, now time.Time) Decision {
	d := Decision{Status: *status.DeepCopy()}
	if Ended(status.Phase) {
		return d
	}
	if status.Phase == "" {
		d.enter(v1alpha1.PhaseProgressing, p.Forward)
	}
	switch {
	case observed.SupersededBy != "":
		d.end(v1alpha1.PhaseSuperseded, "superseded by "+observed.SupersededBy, now)
		return d
	case observed.Abort && d.Status.Phase == v1alpha1.PhaseProgressing:
		d.turnBack(p, "aborted", false, now)
	default:
		d.run(p, observed, now)
		d.settle(p, now)
	}
	d.start(p, now)
	return d
}

// Ended reports whether a release in this phase is over.
func Ended(phase v1alpha1.Phase) bool {
	return phase != "" && phase != v1alpha1.PhaseProgressing && phase != v1alpha1.PhaseRollingBack
}

// Running returns the tasks whose objects Next needs to see.
func Running(p program.Program, status v1alpha1.ReleaseStatus) []program.Task {
	var tasks []program.Task
	for _, step := range status.Steps {
		if task, ok := p.Task(step.Name); ok && step.State == v1alpha1.StepRunning {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

func (d *Decision) run(p program.Program, observed Observed, now time.Time) {
	for _, task := range Running(p, d.Status) {
		step := d.step(task.ID)
		result := executors[task.Op](task, *step, ObjectsOf(d.Status.Objects, task.ID), observed, now)
		*step = result.step
		if step.State == v1alpha1.StepFailed && task.Optional {
			step.State = v1alpha1.StepIgnored
		}
		if step.State != v1alpha1.StepRunning {
			step.FinishedAt = new(metav1.NewMicroTime(now))
		}
		if step.State == v1alpha1.StepSucceeded && !step.Undo {
			d.Status.AchievedStep = step.Name
		}
		d.Status.Objects = record(d.Status.Objects, task.ID, result.objects)
		d.Objects = append(d.Objects, result.objects...)
		d.Actions = append(d.Actions, result.actions...)
		d.WakeAt = Sooner(d.WakeAt, result.wakeAt)
	}
}

// settle moves to the next phase if the steps of this one have ended.
func (d *Decision) settle(p program.Program, now time.Time) {
	undoing := d.Status.Phase == v1alpha1.PhaseRollingBack
	failed, open, note := "", false, ""
	for _, step := range d.Status.Steps {
		if step.Undo != undoing {
			continue
		}
		switch step.State {
		case v1alpha1.StepFailed:
			failed = step.Message
		case v1alpha1.StepPending:
			open = true
		case v1alpha1.StepRunning:
			open, note = true, step.Message
		case v1alpha1.StepIgnored:
			note = step.Name + " was left unfinished: " + step.Message
		}
	}
	// While undoing, the message keeps the cause: that is what people look for.
	switch {
	case undoing && failed != "":
		d.end(v1alpha1.PhaseFailed, d.Status.Message+"; then the rollback failed: "+failed, now)
	case undoing && !open:
		d.end(v1alpha1.PhaseRolledBack, d.Status.Message, now)
	case undoing:
	case failed != "":
		d.turnBack(p, failed, p.Hold, now)
	case !open:
		d.end(v1alpha1.PhaseComplete, note, now)
	default:
		d.Status.Message = note
	}
}

// start begins the tasks whose time has come. They are looked at in the next call, once they have been observed.
func (d *Decision) start(p program.Program, now time.Time) {
	unfinished := func(id string) bool { return d.step(id).FinishedAt == nil }
	for i := range d.Status.Steps {
		step := &d.Status.Steps[i]
		if task, _ := p.Task(step.Name); step.State == v1alpha1.StepPending && !slices.ContainsFunc(task.After, unfinished) {
			step.State, step.StartedAt = v1alpha1.StepRunning, new(metav1.NewMicroTime(now))
			step.Attempts++
			d.WakeAt = now
		}
	}
}

func (d *Decision) turnBack(p program.Program, cause string, hold bool, now time.Time) {
	if hold || len(p.Undo) == 0 {
		d.end(v1alpha1.PhaseFailed, cause, now)
		return
	}
	d.stop(cause, now)
	d.enter(v1alpha1.PhaseRollingBack, p.Undo)
}

func (d *Decision) enter(phase v1alpha1.Phase, tasks []program.Task) {
	d.Status.Phase = phase
	for _, task := range tasks {
		d.Status.Steps = append(d.Status.Steps, v1alpha1.StepStatus{
			Name: task.ID, State: v1alpha1.StepPending, Undo: phase == v1alpha1.PhaseRollingBack,
		})
	}
}

func (d *Decision) end(phase v1alpha1.Phase, message string, now time.Time) {
	d.stop(message, now)
	d.Status.Phase, d.Status.FinishedAt = phase, new(metav1.NewTime(now))
}

// stop gives up every step that has not ended.
func (d *Decision) stop(message string, now time.Time) {
	d.Status.Message, d.Actions, d.WakeAt = message, nil, time.Time{}
	for i := range d.Status.Steps {
		if step := &d.Status.Steps[i]; step.FinishedAt == nil {
			step.State, step.FinishedAt = v1alpha1.StepSkipped, new(metav1.NewMicroTime(now))
		}
	}
}

func (d *Decision) step(id string) *v1alpha1.StepStatus {
	return &d.Status.Steps[slices.IndexFunc(d.Status.Steps, func(s v1alpha1.StepStatus) bool { return s.Name == id })]
}

// Sooner returns the earlier of two times, where zero is never.
func Sooner(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

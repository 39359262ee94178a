package report

import (
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// The names of the rows for Sluice's own work after the user's steps, and after a failure.
const (
	FinishRow   = "finish"
	RollbackRow = "rollback"
)

// Row is one step of a release as people see it: the user's step, together with the tasks that Sluice has added for it.
//
// For example, a release with the hook migrate and the steps canary and qa has about twenty tasks, which fold into:
//
//	migrate   migrate/needs, migrate
//	canary    isolate/pause, isolate, canary/grow, canary, and their guards and watches
//	qa        qa
//	finish    reapply, cutover/grow, cutover, handover, handover/reopen, prune, verify
//
// The embedded Step is the user's step, with the state and the times of all those tasks.
type Row struct {
	Step
	// Purpose is program.Finishes or program.RollsBack for those two rows, and otherwise program.OwnStep.
	Purpose program.Purpose
	// Objects lists the objects that the release changes or that have a problem. Failed objects come first.
	Objects []Object
	// Unchanged counts the objects that are not listed, because they are ready and the release leaves them as they are.
	Unchanged int
	// Targets lists the targets whose turn has come, if this is a release step of a pipeline.
	Targets []v1alpha1.TargetStatus
}

// task is a Step of a Release, with what it is for and the objects that it lists.
type task struct {
	Step
	program.Attribution
	objects []Object
}

// group holds the tasks of one Row.
type group struct {
	name    string
	purpose program.Purpose
	tasks   []task
}

// Fold returns the rows of a Release or Run. It needs nothing but the stored status and the release's list of changes.
//
// followed may be nil. It holds the objects that a display has already shown, and must show until they are ready.
func Fold(r Release, followed map[bundle.Ref]bool) []Row {
	filter := newObjectFilter(r, followed)
	var rows []Row
	for _, g := range groupTasks(tasksOf(r)) {
		row := g.row(filter.shows)
		// A repair does not record which objects it has restored. Only a display that has followed it knows.
		if r.Reason == ReasonRepair && followed == nil {
			row.Unchanged = 0
		}
		// The state that is displayed says so already.
		if r.wasInterrupted(row.Step) && row.Message == program.StoppedMessage {
			row.Message = ""
		}
		if row.Purpose != program.Finishes || g.isWorthShowing(row) {
			rows = append(rows, row)
		}
	}
	return withTargets(rows, r.Targets)
}

// Unfolded returns a row for every task, with all of its objects.
func Unfolded(r Release) []Row {
	rows := slicesx.Map(tasksOf(r), func(t task) Row {
		t.Attribution = program.Attribution{Task: t.Name}
		return group{name: t.Name, tasks: []task{t}}.row(func(task, Object) bool { return true })
	})
	return withTargets(rows, r.Targets)
}

func tasksOf(r Release) []task {
	attributor := program.NewAttributor(slicesx.Map(r.Steps, func(s Step) v1alpha1.StepStatus {
		return v1alpha1.StepStatus{Name: s.Name, Action: s.Action, Undo: s.Undo}
	}))
	objects := map[string][]Object{}
	for _, o := range AllObjects(r) {
		if o.Outdated != Replaced {
			objects[o.Step] = append(objects[o.Step], o)
		}
	}
	return slicesx.Map(r.Steps, func(s Step) task {
		t := task{Step: s, Attribution: attributor.Attribute(s.Name), objects: objects[s.Name]}
		if t.runsInBackground() && t.State != v1alpha1.StepRunning {
			// Once it has stopped, nothing updates what it last saw.
			t.objects = slicesx.Filter(t.objects, hasFailed)
		}
		return t
	})
}

func hasFailed(o Object) bool { return o.State == v1alpha1.ObjectFailed }

// runsInBackground reports whether the task keeps running after the step that it serves has ended.
func (t task) runsInBackground() bool { return t.Is(program.Watch) || t.Is(program.Guard) }

func (t task) wentWrong() bool {
	return t.State == v1alpha1.StepFailed || t.State == v1alpha1.StepIgnored
}

// groupTasks puts each task in the group of the step that it serves. The groups are in the order of those steps.
func groupTasks(tasks []task) []group {
	members, position := map[rowKey][]task{}, map[rowKey]int{}
	var keys []rowKey
	for i, t := range tasks {
		key := rowOf(tasks, i)
		if members[key] == nil {
			keys = append(keys, key)
		}
		members[key] = append(members[key], t)
		// The finish comes after the post hooks, although it starts before them. A rollback comes before the failure hooks.
		if t.Name == key.name || key.purpose == program.Finishes || len(members[key]) == 1 {
			position[key] = i
		}
	}
	slices.SortStableFunc(keys, func(a, b rowKey) int { return position[a] - position[b] })
	return slicesx.Map(keys, func(key rowKey) group {
		name := key.name
		if key.purpose != program.OwnStep && members[rowKey{name: name}] != nil {
			name = "sluice/" + name
		}
		return group{name: name, purpose: key.purpose, tasks: members[key]}
	})
}

// rowKey identifies a row. It has a purpose because a user's step may be called finish too.
type rowKey struct {
	name    string
	purpose program.Purpose
}

// rowOf returns the row of tasks[i].
func rowOf(tasks []task, i int) rowKey {
	t := tasks[i]
	// The objects of such a task are not listed, so only a row of its own can say what went wrong.
	if t.Is(program.Prepare) && t.wentWrong() {
		return rowKey{name: t.Name}
	}
	// candidates holds the steps that the task may serve, the most likely first.
	candidates := slicesx.Filter(tasks[i+1:], isForwardStep)
	switch t.Purpose {
	case program.OwnStep:
		return rowKey{name: t.Task}
	case program.Finishes:
		return rowKey{FinishRow, t.Purpose}
	case program.RollsBack:
		return rowKey{RollbackRow, t.Purpose}
	case program.TidiesPrevious:
		candidates = slicesx.Filter(tasks[:i], isForwardStep)
		slices.Reverse(candidates)
	case program.PreparesTraffic:
		candidates = slices.Concat(
			slicesx.Filter(candidates, func(step task) bool { return step.MovesTraffic }),
			slicesx.Filter(candidates, func(step task) bool { return step.Is(program.Converge) }))
	}
	if len(candidates) == 0 {
		return rowKey{FinishRow, program.Finishes}
	}
	return rowKey{name: candidates[0].Name}
}

func isForwardStep(t task) bool { return t.Purpose == program.OwnStep && t.Task == t.Name && !t.Undo }

// row combines the tasks of a group.
func (g group) row(shows func(task, Object) bool) Row {
	own, hasOwn := slicesx.Find(g.tasks, func(t task) bool { return g.purpose == program.OwnStep && t.Name == g.name })
	row := Row{Step: own.Step, Purpose: g.purpose}
	if !hasOwn {
		row.Step = Step{Name: g.name, Action: string(program.Converge), Undo: g.tasks[0].Undo}
	}
	if own.MovesTraffic {
		// The task that has the step's name only writes the routes, so its counts would mislead.
		row.Done, row.Total = 0, 0
	}
	for _, t := range g.tasks {
		row.Attempts = max(row.Attempts, t.Attempts)
		for _, o := range t.objects {
			if shows(t, o) {
				row.Objects = append(row.Objects, o)
			} else if !t.MovesTraffic && o.State == v1alpha1.ObjectReady {
				row.Unchanged++
			}
		}
	}
	failed := slicesx.Filter(row.Objects, hasFailed)
	row.Objects = slices.Concat(failed, slices.DeleteFunc(row.Objects, hasFailed))

	deciding := g.decidingTask(own, hasOwn)
	row.State, row.Message = deciding.State, deciding.message()
	row.StartedAt, row.FinishedAt = g.times(row.State)
	return row
}

// decidingTask returns the task whose state and message stand for the whole group.
func (g group) decidingTask(own task, hasOwn bool) task {
	if failed, ok := slicesx.Find(g.tasks, func(t task) bool { return t.State == v1alpha1.StepFailed }); ok {
		return failed
	}
	working := slicesx.Filter(g.tasks, func(t task) bool { return !t.runsInBackground() })
	if running, ok := slicesx.Find(working, func(t task) bool { return t.State == v1alpha1.StepRunning }); ok {
		return running
	}
	if hasOwn || len(working) == 0 {
		return own
	}
	last := working[len(working)-1]
	if last.State == v1alpha1.StepPending && slices.ContainsFunc(working, func(t task) bool { return t.State == v1alpha1.StepSucceeded }) {
		// Hooks run between the tasks of the finish, and between those of a rollback.
		return task{Step: Step{State: v1alpha1.StepRunning}}
	}
	if ignored, ok := slicesx.Find(working, task.wentWrong); ok {
		return ignored
	}
	return task{Step: Step{State: last.State}}
}

// message returns the task's message, unless that only repeats what its objects say, or describes a moment that has passed.
func (t task) message() string {
	switch {
	case !TracksObjects(t.Step) && !t.Is(program.Prepare):
		return t.Message
	case t.wentWrong() && !slices.ContainsFunc(t.objects, hasFailed):
		return t.Message
	case t.State == v1alpha1.StepSkipped && t.Attempts == 0:
		return t.Message // its condition was false
	case t.State == v1alpha1.StepRunning && t.Is(program.Converge) && t.Done == t.Total:
		return t.Message // it is draining
	case t.State == v1alpha1.StepSucceeded && len(t.Staged) > 0:
		return t.Message // how many pods it has updated
	}
	return ""
}

// times returns when the group's work started and ended. They leave out the tasks that run long before or after the step.
func (g group) times(state v1alpha1.StepState) (started, finished time.Time) {
	for _, t := range g.tasks {
		if len(g.tasks) > 1 && (t.runsInBackground() || t.Purpose == program.PreparesTraffic) {
			continue
		}
		if !t.StartedAt.IsZero() && (started.IsZero() || t.StartedAt.Before(started)) {
			started = t.StartedAt
		}
		if t.FinishedAt.After(finished) {
			finished = t.FinishedAt
		}
	}
	if state == v1alpha1.StepRunning || state == v1alpha1.StepPending {
		return started, time.Time{}
	}
	return started, finished
}

// isWorthShowing reports whether the finish does anything. In most releases it only finds that there is nothing to prune.
func (g group) isWorthShowing(row Row) bool {
	return len(row.Objects) > 0 || slices.ContainsFunc(g.tasks, func(t task) bool {
		return t.wentWrong() || (t.MovesTraffic && t.Attempts > 0)
	})
}

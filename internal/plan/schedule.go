package plan

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
)

// schedule answers questions about the order of tasks: which have passed, which
// may start, and how far the release may go. It reads the status that the planner
// is building, and never modifies it.
//
// For example, a program has the stages canary, qa and full, and targetStep is qa.
// Then lastStage is 1, so the tasks of full do not start. Once the tasks of canary
// and qa have passed, achievedStep is "qa" and the release is paused.
type schedule struct {
	program    program.Program
	status     *v1alpha1.ReleaseStatus
	targetStep string
}

// passedTasks holds the IDs of the tasks whose dependents may start.
//
// A task has passed if it has finished without failing, and all of its own dependencies
// have passed too. The second condition matters after a rewind: when a gate is
// reset, the finished tasks behind it must not let later tasks start.
type passedTasks map[string]bool

// add records whether a task has passed. Its dependencies must have been added before.
func (p passedTasks) add(task program.Task, step v1alpha1.StepStatus) {
	p[step.Name] = step.FinishedAt != nil && !hasFailed(step) && p.all(task.After)
}

func (p passedTasks) all(ids []string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool { return !p[id] })
}

func (s *schedule) passed() passedTasks {
	passed := passedTasks{}
	for _, step := range s.status.Steps {
		passed.add(s.task(step.Name), step)
	}
	return passed
}

// blocked returns the tasks that have failed, and those that depend on one that has.
func (s *schedule) blocked() map[string]bool {
	blocked := map[string]bool{}
	for _, step := range s.status.Steps {
		blocked[step.Name] = hasFailed(step) || slices.ContainsFunc(s.task(step.Name).After, func(id string) bool { return blocked[id] })
	}
	return blocked
}

// task returns the task with the given ID, or the zero Task if the program has none.
func (s *schedule) task(id string) program.Task {
	task, _ := s.program.Task(id)
	return task
}

// rollingBack reports whether the release has stopped going forward, because it failed, was aborted or was superseded.
func (s *schedule) rollingBack() bool { return s.status.Cause != "" }

// needsShutdown reports whether a step is running, and cannot simply be marked Skipped.
func (s *schedule) needsShutdown(step v1alpha1.StepStatus) bool {
	return step.State == v1alpha1.StepRunning && executors[s.task(step.Name).Op].needsShutdown
}

// lastStage returns the index of the last stage whose tasks may start.
// The targetStep is ignored during a rollback, and past the point of no return.
func (s *schedule) lastStage() int {
	pastNoReturn := slices.ContainsFunc(s.program.Forward, func(task program.Task) bool {
		return policyOf(task).pointOfNoReturn && StepOf(*s.status, task.ID).Attempts > 0
	})
	if pastNoReturn || s.rollingBack() {
		return len(s.program.Stages)
	}
	return s.program.StageOf(s.targetStep)
}

// paused reports whether the release has reached its targetStep and may not go further.
func (s *schedule) paused() bool {
	return s.targetStep != "" && s.status.AchievedStep == s.targetStep && s.lastStage() < len(s.program.Stages)
}

// dependenciesMet reports whether the tasks in task.After have passed, and those in task.Follows have finished.
func (s *schedule) dependenciesMet(task program.Task, passed passedTasks) bool {
	return passed.all(task.After) && s.haveEnded(task.Follows)
}

func (s *schedule) haveEnded(ids []string) bool {
	return !slices.ContainsFunc(ids, func(id string) bool {
		step := findStep(*s.status, id)
		return step != nil && isUnfinished(*step)
	})
}

// waitsOnlyForUntilTasks reports whether the task with the given ID could start,
// were it not for background tasks that have RunsUntil set and so run until this moment.
func (s *schedule) waitsOnlyForUntilTasks(id string, passed passedTasks) bool {
	task := s.task(id)
	return task.Stage <= s.lastStage() && s.haveEnded(task.Follows) && !slices.ContainsFunc(task.After, func(dependency string) bool {
		return !passed[dependency] && s.task(dependency).RunsUntil == ""
	})
}

// achievedStep returns the name of the last stage that the release has completed, or "" if there is none.
func (s *schedule) achievedStep() string {
	passed := s.passed()
	achieved := min(s.lastStage(), len(s.program.Stages)-1)
	for _, task := range s.program.Forward {
		if !passed[task.ID] && !task.Background {
			achieved = min(achieved, task.Stage-1)
		}
	}
	if achieved < 0 {
		return ""
	}
	return s.program.Stages[achieved].Name
}

package plan_test

import (
	"fmt"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/plan"
)

// course is a release's steps in the order that the user wrote, with the built-in ones where the manual puts them.
// Gates are judged by it, so that a wrong edge in the program cannot excuse itself.
type course v1alpha1.Steps

func courseOf(spec v1alpha1.ApplicationSpec) course {
	return course(slices.Concat(
		spec.Hooks.Pre, v1alpha1.Steps{{Name: "apply"}}, spec.Steps, v1alpha1.Steps{{Name: "apply-rest"}, {Name: "cutover"}},
		spec.Hooks.Post, v1alpha1.Steps{{Name: "prune"}, {Name: "autoscale"}},
	))
}

// before returns the steps that come before a task. An undo has none.
func (c course) before(task string) course {
	name, _, _ := strings.Cut(task, "/")
	return c[:max(0, slices.IndexFunc(c, func(s v1alpha1.Step) bool { return s.Name == name }))]
}

// actsOnlyPastOpenGates takes any pass through a gate: a hook that has begun goes on when the release is sent back.
func actsOnlyPastOpenGates(w *world, k *work, action plan.Action) error {
	return w.opened(k, k.course.before(action.Task), func(v1alpha1.StepStatus) int32 { return 1 }, k.status)
}

// goesOnlyPastOpenGates asks for the latest pass, before a task begins and before the release completes.
func goesOnlyPastOpenGates(w *world, l look) error {
	latest := func(gate v1alpha1.StepStatus) int32 { return gate.Attempts }
	if l.Status.Phase == v1alpha1.PhaseComplete {
		return w.opened(l.work, l.work.course, latest, l.Status)
	}
	for i, step := range l.Status.Steps {
		if step.State == v1alpha1.StepRunning && (i >= len(l.work.status.Steps) || l.work.status.Steps[i].Attempts != step.Attempts) {
			if err := w.opened(l.work, l.work.course.before(step.Name), latest, l.Status); err != nil {
				return fmt.Errorf("%s begins, but %w", step.Name, err)
			}
		}
	}
	return nil
}

func (w *world) opened(k *work, steps course, firstPass func(v1alpha1.StepStatus) int32, status v1alpha1.ReleaseStatus) error {
	for _, step := range steps {
		if step.Gate == nil || step.FailurePolicy == v1alpha1.FailurePolicyIgnore {
			continue
		}
		gate, most := plan.StepOf(status, step.Name), 0
		for pass := firstPass(gate); pass <= gate.Attempts; pass++ {
			most = max(most, w.approvals(k.release, step.Name, pass))
		}
		if most < int(*step.Gate.Count) {
			return fmt.Errorf("gate %s has %d of %d approvers", step.Name, most, *step.Gate.Count)
		}
	}
	return nil
}

// approvals counts the approvers of one pass through a gate, up to its first rejection.
func (w *world) approvals(r *v1alpha1.Release, gate string, pass int32) int {
	var approvers []string
	for _, signal := range w.signals {
		switch s := signal.Spec; {
		case s.UID != r.UID || s.Gate != gate || s.Pass != pass || s.By == "eve" || w.forgeable:
		case s.Status == v1alpha1.SignalFailure:
			return len(approvers)
		case !slices.Contains(approvers, s.By):
			approvers = append(approvers, s.By)
		}
	}
	return len(approvers)
}

package ops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
)

// Logs returns the output of a run step, from the last Release or Run that has started that step.
// It is the whole log while the pod exists, and afterwards the last lines, which the status keeps.
func Logs(ctx context.Context, e *engine.Engine, which Which, name string) (io.ReadCloser, error) {
	r, err := Existing(ctx, e)
	if err != nil {
		return nil, err
	}
	names, lastStartedBy := startedJobSteps(which.filter(r.Work()))
	if name, err = program.Find(name, names); err != nil {
		return nil, problem.New("only hooks and run steps that have started have logs; among those, "+err.Error(),
			fmt.Sprintf("`%s` shows the steps. For the logs of other pods, use `kubectl logs`.", Command(e.Key, "status")))
	}
	w := lastStartedBy[name]
	step := plan.StepOf(w.Status, name)
	if step.State == v1alpha1.StepRunning {
		log, err := liveLog(ctx, e, w, step)
		unavailable := apierrors.IsForbidden(err) || errors.Is(err, problem.ErrContentLost)
		if log != nil || (err != nil && !unavailable) {
			return log, err
		}
	}
	return io.NopCloser(strings.NewReader(step.Log)), nil
}

// startedJobSteps returns the names of the run steps that have started and, for each, the Release or Run that started it last.
func startedJobSteps(work []*history.Work) (names []string, lastStartedBy map[string]*history.Work) {
	lastStartedBy = map[string]*history.Work{}
	for _, w := range work {
		for _, step := range w.Status.Steps {
			if step.Action != string(program.Job) || step.StartedAt == nil {
				continue
			}
			last := lastStartedBy[step.Name]
			if last == nil {
				names = append(names, step.Name)
			}
			if last == nil || !step.StartedAt.Before(plan.StepOf(last.Status, step.Name).StartedAt) {
				lastStartedBy[step.Name] = w
			}
		}
	}
	return names, lastStartedBy
}

// liveLog returns the log of a step's pod, with secrets masked, or nil if there is no pod.
func liveLog(ctx context.Context, e *engine.Engine, w *history.Work, step v1alpha1.StepStatus) (io.ReadCloser, error) {
	p, err := e.Store.Content.Program(ctx, w.Program)
	if err != nil {
		return nil, err
	}
	task, _ := p.Task(step.Name)
	if task.Hook == nil {
		return nil, nil
	}
	var inventory []bundle.Bundle
	for _, digest := range w.Inventory {
		objects, err := e.Store.Content.Bundle(ctx, digest)
		if err != nil {
			return nil, err
		}
		inventory = append(inventory, objects)
	}
	mask := bundle.MaskOf(inventory...).WithValues(p.Tokens()...)
	return e.Cluster.Logs.OpenHookLog(ctx, task.Hook.JobOf(plan.AttemptOf(w.UID, step)), mask)
}

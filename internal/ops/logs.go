package ops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/store"
)

// Which picks a Release or a Run by its number. The zero value picks none in particular.
type Which struct {
	Release, Run int32
}

// Logs returns the output of a run step, from the last Release or Run that has started it.
// While its pod is there that is all of it, and afterwards the end.
func Logs(ctx context.Context, e *engine.Engine, which Which, name string) (io.ReadCloser, error) {
	r, err := Existing(ctx, e)
	if err != nil {
		return nil, err
	}
	var names []string
	last := map[string]*store.Work{}
	for _, w := range which.among(r) {
		for _, step := range w.Status.Steps {
			if step.Action != string(program.Job) || step.StartedAt == nil {
				continue
			}
			if before := last[step.Name]; before == nil {
				names = append(names, step.Name)
			} else if step.StartedAt.Before(plan.StepOf(before.Status, step.Name).StartedAt) {
				continue
			}
			last[step.Name] = w
		}
	}
	if name, err = program.Find(name, names); err != nil {
		return nil, problem.New("among the run steps that have started, "+err.Error(), fmt.Sprintf("Only those have output; `%s` shows the steps.", Command(e.Key, "status")))
	}
	w := last[name]
	step := plan.StepOf(w.Status, name)
	if step.State == v1alpha1.StepRunning {
		log, err := liveLog(ctx, e, w, step)
		if log != nil || (err != nil && !apierrors.IsForbidden(err) && !errors.Is(err, store.ErrLost)) {
			return log, err
		}
	}
	return io.NopCloser(strings.NewReader(step.Log)), nil
}

func liveLog(ctx context.Context, e *engine.Engine, w *store.Work, step v1alpha1.StepStatus) (io.ReadCloser, error) {
	p, err := e.Store.Program(ctx, w.Program)
	task, _ := p.Task(step.Name)
	if err != nil || task.Hook == nil {
		return nil, err
	}
	return e.Cluster.HookLog(ctx, task.Hook.JobOf(plan.AttemptOf(w.UID, step)))
}

func (which Which) among(r store.Records) []*store.Work {
	var all []*store.Work
	for _, release := range r.History {
		all = append(all, store.OfRelease(release))
	}
	for _, run := range r.Runs {
		all = append(all, store.OfRun(run))
	}
	return slices.DeleteFunc(all, func(w *store.Work) bool {
		picked := (w.Release != nil && w.Release.Spec.Number == which.Release) || (w.Run != nil && w.Run.Spec.Number == which.Run)
		return which != Which{} && !picked
	})
}

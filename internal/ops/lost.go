package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
)

// This file has what the operations do if the stored program of the newest release has been deleted.

// isLost reports whether the program of a Release or Run is known to be gone. A user who may not read Secrets cannot tell.
func isLost(ctx context.Context, e *engine.Engine, w *history.Work) bool {
	_, err := e.Store.Content.Program(ctx, w.Program)
	return errors.Is(err, problem.ErrContentLost)
}

// abortLost replaces a release that has lost its own rollback tasks with a rollback to the current release.
func abortLost(ctx context.Context, e *engine.Engine, r history.Records, reason string) (engine.Goal, error) {
	current := r.Releases.Current()
	if current == nil || (!r.Releases.CurrentKeepsServing() && isLost(ctx, e, r.Baseline())) {
		cause := fmt.Sprintf("release %d cannot be rolled back: the Secrets that store it and what it has replaced have been deleted",
			r.Releases.Newest().Spec.Number)
		return nil, problem.New(cause, "Deploy the files that you want to run. That replaces the release.")
	}
	_, goal, err := Rollback(ctx, e, current.Spec.Number, reason)
	return goal, err
}

// checkRepeatsNoHook returns an error if the new release has hooks. It is for a release that replaces a lost one of the same input,
// whose hooks may have run already, when the user has not passed --retry.
func (p *Preview) checkRepeatsNoHook() error {
	if !slices.ContainsFunc(p.Program.Forward, func(task program.Task) bool { return task.Op == program.Job || task.Op == program.HTTP }) {
		return nil
	}
	cause := fmt.Sprintf("the Secrets that store release %d have been deleted, and releasing its input again would repeat its hooks",
		p.records.Releases.Newest().Spec.Number)
	return problem.New(cause, "To release the same input again, with its hooks, pass --retry.")
}

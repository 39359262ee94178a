package ops

import (
	"context"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
)

// Resume returns the goal of finishing everything that is in progress. If number is not 0, that release must be in progress.
func Resume(ctx context.Context, e *engine.Engine, number int32) (engine.Goal, error) {
	r, err := Existing(ctx, e)
	if err != nil {
		return nil, err
	}
	if number != 0 {
		if err := checkInProgress(r, number); err != nil {
			return nil, err
		}
	}
	if history.Deleting(r.Application) {
		return deleted, nil
	}
	var goals []engine.Goal
	for _, run := range r.Runs.InProgress() {
		goals = append(goals, completed(run.UID))
	}
	if len(goals) == 0 || r.Releases.InProgress() != nil {
		goals = append(goals, newestCompleted())
	}
	return inOrder(goals...), nil
}

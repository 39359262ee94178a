package ops

import (
	"context"
	"slices"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

// Abort rolls back the release in progress or, if there is none, stops the Runs in progress. If there are none either, it
// cancels the release that a freeze window blocks. A Release or Run that is named must be in progress. reason may be empty.
// skipTargets is only for a pipeline, and names the targets to leave as they are.
func Abort(ctx context.Context, e *engine.Engine, which Which, reason string, skipTargets ...string) (engine.Goal, error) {
	if err := checkText("--reason", reason, spec.MaxReason).Err(); err != nil {
		return nil, err
	}
	r, err := Existing(ctx, e)
	if err != nil {
		return nil, err
	}
	who := justify(ctx, e, reason)
	if which == (Which{}) && IsFrozen(ctx, e, r) {
		return cancelFrozen(ctx, e, who)
	}
	work, err := workToAbort(r, which)
	if err != nil {
		return nil, err
	}
	if err := SkipTargets(ctx, e, skipTargets); err != nil {
		return nil, err
	}
	if newest := work[len(work)-1]; newest.Release != nil && isLost(ctx, e, newest) {
		return abortLost(ctx, e, r, reason)
	}
	var goals []engine.Goal
	for i, w := range slices.Backward(work) {
		// A second abort must not overwrite the name and reason of the first.
		if !w.Abort {
			if err := retryIdempotent(ctx, func() error { return e.Store.Abort(ctx, w, who) }); err != nil {
				return nil, err
			}
		}
		// Of several releases, only the newest is followed.
		if w.Run != nil || i == len(work)-1 {
			goals = append(goals, aborted(w.UID))
		}
	}
	return inOrder(goals...), nil
}

// workToAbort returns the Run that is named, or else the releases in progress, or else all Runs in progress. They are oldest first.
func workToAbort(r history.Records, which Which) ([]*history.Work, error) {
	work := Which{Run: which.Run}.filter(r.WorkInProgress())
	if which.Run != 0 && len(work) == 0 {
		return nil, runNotInProgress(r, which.Run)
	}
	if which.Run != 0 {
		return work, nil
	}
	// Aborting a second time is not an error: the caller then follows the rollback.
	err := Can(ActionAbort, r)
	if err == nil || problem.CodeOf(err) == problem.AlreadyRollingBack {
		// An older release can still be in progress, to let a hook finish. It is aborted too.
		return slicesx.Filter(work, func(w *history.Work) bool { return w.Release != nil }), checkInProgress(r, which.Release)
	}
	if which.Release != 0 || len(work) == 0 {
		return nil, err
	}
	return work, nil
}

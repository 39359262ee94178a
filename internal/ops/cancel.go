package ops

import (
	"context"
	"fmt"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
)

// IsFrozen reports whether a release is waiting for a freeze window to end, and nothing else is in progress. That includes a
// window that has ended while no driver was running. Abort cancels such a release. IsFrozen is false if the source cannot be read.
func IsFrozen(ctx context.Context, e *engine.Engine, r history.Records) bool {
	if r.Application == nil || len(r.WorkInProgress()) > 0 || Can(ActionRedeploy, r) != nil {
		return false
	}
	intent, _ := e.Builder.Decide(ctx, r)
	if intent.Release == nil || intent.Kind == history.Rollback {
		return false
	}
	return r.Application.Status.FrozenUntil != nil || history.CheckFreeze(r.Application, intent, e.Session.Clock.Now()) != nil
}

// cancelFrozen withdraws the request for a release that a freeze window blocks.
func cancelFrozen(ctx context.Context, e *engine.Engine, who v1alpha1.Justification) (engine.Goal, error) {
	err := retryOnConflict(func() error {
		r, err := Existing(ctx, e)
		if err != nil {
			return err
		}
		if !IsFrozen(ctx, e, r) {
			return problem.New("the change is no longer waiting for a freeze window", SeeStatus(e.Key))
		}
		if r.Releases.Newest() == nil || r.NewestDeleted() {
			return problem.New("a freeze window blocks the release, and there is no earlier release to stay at",
				fmt.Sprintf("Deploy other files, or run `%s` to remove the application.", Command(e.Key, "delete")))
		}
		input, err := e.Sources.InputDigest(ctx, r.Application)
		if err != nil {
			return err
		}
		return saveApplication(ctx, e, r.Application, history.CancelPending(r, input, who))
	})
	return statusIsCurrent, err
}

// SpecWasCancelled reports whether the spec holds a change that was cancelled. It returns false if the source cannot be read.
func SpecWasCancelled(ctx context.Context, e *engine.Engine, r history.Records) bool {
	if r.Cancellation() == nil {
		return false
	}
	input, err := e.Sources.InputDigest(ctx, r.Application)
	return err == nil && r.CancelledInput(input)
}

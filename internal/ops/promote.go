package ops

import (
	"cmp"
	"context"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
)

// Promotion says how far a release may go: to the step To, to its end if Full is set, and otherwise one step further.
type Promotion struct {
	To   string
	Full bool
	// SkipSteps makes the release a hotfix, which needs a Reason. Unless To is set, it implies Full.
	SkipSteps bool
	Reason    string
	// If Release is not 0, that release must be in progress.
	Release int32
}

// Check returns the problems with the promotion that do not depend on the release.
func (p Promotion) Check() problem.List { return checkReason(p.Reason, p.SkipSteps, "--skip-steps") }

// Promote changes the step after which the release in progress pauses.
func Promote(ctx context.Context, e *engine.Engine, p Promotion) (goal engine.Goal, err error) {
	if err := p.Check().Err(); err != nil {
		return nil, err
	}
	err = retryOnConflict(func() error {
		r, err := Existing(ctx, e)
		if err != nil {
			return err
		}
		if err := cmp.Or(checkPrecondition(ctx, r), checkInProgress(r, p.Release), Can(ActionPromote, r)); err != nil {
			return err
		}
		release := r.Releases.Newest()
		goal = completed(release.UID)
		target, err := p.targetStep(ctx, e, release)
		if err != nil {
			return err
		}
		if p.SkipSteps {
			if err := checkCanSkip(e, release); err != nil {
				return err
			}
			return skipSteps(ctx, e, release, p.Reason, target)
		}
		if target == release.Spec.TargetStep {
			return nil
		}
		return setTargetStep(ctx, e, release, target)
	})
	return goal, err
}

func (p Promotion) targetStep(ctx context.Context, e *engine.Engine, release *v1alpha1.Release) (string, error) {
	if p.Full || (p.SkipSteps && p.To == "") {
		return "", nil
	}
	if p.To == "" && history.InLockstep(release) {
		return "", problem.New("a pipeline keeps this release in lockstep, and its other targets may not have run their hooks yet",
			"Resume the pipeline. To move this target ahead of the others, pass --to STEP or --full.")
	}
	if p.To == "" {
		stored, err := e.Store.Content.Program(ctx, release.Spec.Program)
		return history.NextTargetStep(stored, release), err
	}
	step, err := program.Find(p.To, release.Spec.Steps)
	if err != nil {
		return "", problem.New(err.Error(), "Name one of the release's steps or hooks.")
	}
	if isPastStep(release, step) && (p.SkipSteps || release.Spec.SkipSteps != nil) {
		return "", problem.New("a hotfix cannot return to an earlier step, because it skips the steps that would move the traffic back",
			"`"+Command(e.Key, "abort")+"` rolls it back.")
	}
	return step, nil
}

// isPastStep reports whether a release has achieved a later step than the given one.
func isPastStep(release *v1alpha1.Release, step string) bool {
	return slices.Index(release.Spec.Steps, step) < slices.Index(release.Spec.Steps, release.Status.AchievedStep)
}

package pipeline

import (
	"context"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// Promote resumes the targets that are paused under promotion: Manual or, if there are none, the pipeline itself. With SkipSteps, both
// the pipeline's release and each target's release in progress become hotfixes. skipped names targets to leave out from now on.
func Promote(ctx context.Context, e *engine.Engine, p ops.Promotion, skipped []string) (Receipt, error) {
	work, err := inProgress(ctx, e, p.Release)
	if err != nil {
		return Receipt{}, err
	}
	if work == nil {
		goal, err := ops.Promote(ctx, e, p)
		return Receipt{Goal: goal}, err
	}
	if err := p.Check().Err(); err != nil {
		return Receipt{}, err
	}
	_, notOwnStep := program.Find(p.To, work.Spec.Steps)
	var paused []liveRelease
	if !p.SkipSteps && (p.To == "" || notOwnStep != nil) {
		paused = slicesx.Filter(readReleasing(ctx, e, work), func(l liveRelease) bool {
			return !slices.Contains(skipped, l.address.Name) && mayAwaitPromotion(l, work, p)
		})
	}
	// If --to names no step of the pipeline and no target is paused, ops.Promote rejects it below. No target may be skipped then.
	if p.To == "" || notOwnStep == nil || len(paused) > 0 {
		if err := ops.SkipTargets(ctx, e, skipped); err != nil {
			return Receipt{}, err
		}
	}
	receipt := Receipt{Goal: ops.Completed(work)}
	if len(paused) > 0 {
		err := receipt.deliver(ctx, e, paused, func(target *engine.Engine, release *v1alpha1.Release) (ops.Receipt, error) {
			_, err := ops.Promote(ctx, target, ops.Promotion{To: p.To, Full: p.Full, Release: release.Spec.Number})
			return ops.Receipt{Note: fmt.Sprintf("release %d is promoted", release.Spec.Number)}, err
		})
		return receipt, err
	}
	if receipt.Goal, err = ops.Promote(ctx, e, p); err != nil || !p.SkipSteps {
		return receipt, err
	}
	err = receipt.skipStepsInTargets(ctx, e, work.Spec.Number, p.Reason)
	return receipt, err
}

// mayAwaitPromotion reports whether a promotion is meant for a target. One that cannot be read counts if it was waiting when last seen.
func mayAwaitPromotion(l liveRelease, work *v1alpha1.Release, p ops.Promotion) bool {
	if l.err != nil {
		return slices.ContainsFunc(work.Status.Targets, func(t v1alpha1.TargetStatus) bool {
			return t.Name == l.address.Name && t.State == v1alpha1.TargetState(v1alpha1.PhaseWaiting)
		})
	}
	step := l.release.Spec.TargetStep
	return l.manual && !l.isOver() && (p.To != "" || (step != "" && (p.Full || step == l.release.Status.AchievedStep)))
}

// skipStepsInTargets makes each release in progress a hotfix. The targets whose turn comes later get that from the pipeline.
func (receipt *Receipt) skipStepsInTargets(ctx context.Context, e *engine.Engine, number int32, reason string) error {
	work, err := inProgress(ctx, e, number)
	if work == nil {
		return err
	}
	targets := slicesx.Filter(readReleasing(ctx, e, work), func(l liveRelease) bool { return !l.isOver() })
	// The pipeline has already changed, so this must not fail as bad input even if every target refuses. Missed lists the refusals.
	_ = receipt.deliver(ctx, e, targets, func(target *engine.Engine, release *v1alpha1.Release) (ops.Receipt, error) {
		err := ops.SkipStepsOfTarget(ctx, target, release.Spec.Number, reason)
		return ops.Receipt{Note: fmt.Sprintf("release %d skips its remaining steps", release.Spec.Number)}, err
	})
	return ctx.Err()
}

package pipeline

import (
	"context"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
)

// ShownGate is a target in which a user has seen a gate waiting.
type ShownGate struct {
	Target   string `json:"target"`
	Release  int32  `json:"release" jsonschema:"The number of the target's own release"`
	Attempts int32  `json:"attempts" jsonschema:"The attempts of the gate there, which count how often that release has reached it"`
}

// MovedOnError means that a gate no longer waits in a target as the user has seen it.
type MovedOnError struct{ Gate, Target string }

func (e *MovedOnError) Error() string {
	return fmt.Sprintf("gate %s no longer waits in %s as it was shown, so nothing was done", e.Gate, e.Target)
}

// SignalShown is Signal for a gate among the steps of the targets, and only for the targets in which the user has seen it waiting. It
// reads no other cluster. If any of them has moved on, it records nothing, and returns a MovedOnError. v.Gate is required.
func SignalShown(ctx context.Context, e *engine.Engine, v ops.Vote, shown []ShownGate) (Receipt, error) {
	work, err := inProgress(ctx, e, v.Release)
	if err != nil {
		return Receipt{}, err
	}
	if work == nil {
		return Receipt{}, problem.New(fmt.Sprintf("release %d is not in progress", v.Release), ops.SeeStatus(e.Key))
	}
	targets := readReleases(ctx, e, work, func(t v1alpha1.TargetStatus) bool {
		return isReleasing(work, t) && slices.ContainsFunc(shown, func(s ShownGate) bool { return s.Target == t.Name })
	})
	for _, s := range shown {
		l, found := slicesx.Find(targets, func(l liveRelease) bool { return l.address.Name == s.Target })
		if !found || (l.err == nil && !l.waitsAsShown(v.Gate, s)) {
			return Receipt{}, &MovedOnError{Gate: v.Gate, Target: s.Target}
		}
	}
	return signalTargets(ctx, e, work, v, targetGate{name: v.Gate, in: targets})
}

func (l liveRelease) waitsAsShown(gate string, s ShownGate) bool {
	step := plan.StepOf(l.release.Status, gate)
	return !l.isOver() && l.release.Spec.Number == s.Release && plan.AwaitsApproval(step) && step.Attempts == s.Attempts
}

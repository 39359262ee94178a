package pipeline

import (
	"context"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// Signal records an approval or a rejection in the caller's name. For one of the pipeline's own gates, it creates a Signal in the home
// target. For a gate among the targets' steps, it creates one in each target that is being released to, and the gate keeps waiting in
// any target that is in Receipt.Missed. v.Release is the number of a PipelineRelease.
func Signal(ctx context.Context, e *engine.Engine, v ops.Vote) (Receipt, error) {
	work, err := inProgress(ctx, e, v.Release)
	if err != nil {
		return Receipt{}, err
	}
	var gate targetGate
	if work != nil {
		if gate, err = findTargetGate(v.Gate, work, readReleasing(ctx, e, work)); err != nil {
			return Receipt{}, err
		}
	}
	if len(gate.in) == 0 {
		own, err := ops.Signal(ctx, e, v)
		if err == nil && v.Status == v1alpha1.SignalFailure {
			own.Goal = CheckingRollbacks(ctx, e, own.Goal)
		}
		return Receipt{Goal: own.Goal, Notes: []string{own.Note}, Warnings: []string{own.Warning}}, err
	}
	return signalTargets(ctx, e, work, v, gate)
}

// signalTargets records a vote in each target that has the gate.
func signalTargets(ctx context.Context, e *engine.Engine, work *v1alpha1.Release, v ops.Vote, gate targetGate) (Receipt, error) {
	receipt := Receipt{Goal: ops.Completed(work)}
	if v.Status == v1alpha1.SignalFailure {
		receipt.Goal = CheckingRollbacks(ctx, e, ops.Rejected(work))
	}
	err := receipt.deliver(ctx, e, gate.in, func(target *engine.Engine, release *v1alpha1.Release) (ops.Receipt, error) {
		vote := v
		vote.Gate, vote.Release = gate.name, release.Spec.Number
		return ops.Signal(ctx, target, vote)
	})
	return receipt, err
}

// targetGate is a gate among the steps of the targets. in lists the targets that have the gate, and the unreadable ones, which may.
type targetGate struct {
	name string
	in   []liveRelease
}

// findTargetGate returns the gate that a user means, or the zero value if that is one of the pipeline's own. name may be empty.
// A gate that is waiting comes before one that has not been reached.
func findTargetGate(name string, work *v1alpha1.Release, targets []liveRelease) (targetGate, error) {
	targets = slicesx.Filter(targets, func(l liveRelease) bool { return !l.isOver() })
	unreadable := slicesx.Filter(targets, func(l liveRelease) bool { return l.err != nil })
	releases := slicesx.Map(slicesx.Filter(targets, func(l liveRelease) bool { return l.err == nil }),
		func(l liveRelease) *v1alpha1.Release { return l.release })
	own := []*v1alpha1.Release{work}

	candidates := gatesIn(releases, name, v1alpha1.StepRunning)
	switch waitingAtHome := gatesIn(own, name, v1alpha1.StepRunning); {
	case len(waitingAtHome) > 0 && (name != "" || len(candidates) == 0):
		return targetGate{}, nil
	case len(candidates) > 0:
		candidates = append(candidates, waitingAtHome...)
	case name != "" && len(gatesIn(own, name, v1alpha1.StepPending)) > 0:
		return targetGate{}, nil
	case name != "":
		candidates = gatesIn(releases, name)
	case len(unreadable) > 0:
		// The waiting gate may be in one of the unreadable targets. Guessing could approve the wrong gate.
		return targetGate{in: unreadable}, nil
	default:
		if candidates = gatesIn(releases, name, v1alpha1.StepPending); len(candidates) > 0 {
			candidates = append(candidates, gatesIn(own, name, v1alpha1.StepPending)...)
		}
	}
	switch {
	case len(candidates) > 1:
		return targetGate{}, problem.New("this may mean any of the gates "+strings.Join(candidates, ", "),
			"Add the gate's name after the pipeline's, or address one target with --target.")
	case len(candidates) == 1:
		return targetGate{name: candidates[0], in: slicesx.Filter(targets, func(l liveRelease) bool {
			return l.err != nil || slices.ContainsFunc(l.release.Spec.Gates, func(g v1alpha1.Gate) bool { return g.Name == candidates[0] })
		})}, nil
	case len(gatesIn(own, name)) > 0:
		return targetGate{}, nil
	case len(unreadable) > 0 || name == "":
		return targetGate{in: unreadable}, nil
	}
	if known := slices.Concat(gatesIn(own, ""), gatesIn(releases, "")); len(known) > 0 {
		_, err := program.Find(name, known)
		return targetGate{}, problem.New(err.Error(), "Name a gate of the pipeline, or of a target whose release is in progress.")
	}
	return targetGate{}, nil
}

// gatesIn returns the full names of the releases' gates that a name means, if they are in one of the states. Empty means any.
func gatesIn(releases []*v1alpha1.Release, name string, states ...v1alpha1.StepState) []string {
	var names []string
	for _, release := range releases {
		for _, gate := range release.Spec.Gates {
			_, mismatch := program.Find(name, []string{gate.Name})
			step := plan.StepOf(release.Status, gate.Name)
			inState := len(states) == 0 || (slices.Contains(states, step.State) && plan.TakesApprovals(step))
			if (name == "" || mismatch == nil) && inState {
				names = append(names, gate.Name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

package plan_test

import (
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
)

// effect is what a move or a fault has brought about. A move that changes nothing has none.
type effect string

const (
	deployed       effect = "deploy: a release completed in place"
	versioned      effect = "deploy: a release completed with versions"
	superseded     effect = "deploy or delete: work was superseded"
	approved       effect = "approve: a gate opened"
	rejected       effect = "reject: a gate failed"
	promoted       effect = "promote: a held release went on"
	sentBack       effect = "promote: a release went back"
	aborted        effect = "abort: a release turned back"
	rolledBack     effect = "rollback: it completed"
	restarted      effect = "restart: it completed"
	pinned         effect = "pin: it completed, with another version running"
	deleted        effect = "delete: all was removed"
	cutOff         effect = "crash: a driver was cut off"
	staleObject    effect = "stale read: of an object"
	staleControls  effect = "stale read: of a Release or its Signals"
	conflicted     effect = "conflict: a status was refused"
	podsFailed     effect = "failing pods: they failed a step"
	podsRelapsed   effect = "failing pods: they failed a release after being ready"
	checkPassed    effect = "check: it passed"
	checkFailed    effect = "check: it failed"
	splitByService effect = "traffic: a Service was divided"
	splitByGateway effect = "traffic: a route was divided"
	sparedForeign  effect = "foreign: an object was in the way, and was left"

	// strandedByRollout is counted to keep it in sight, and is not asked for.
	strandedByRollout effect = "known gap: a Service was tied to pods that a failed rollout replaced after all"
)

var effects = []effect{
	deployed, versioned, superseded, approved, rejected, promoted, sentBack, aborted, rolledBack, restarted, pinned, deleted, cutOff,
	staleObject, staleControls, conflicted, podsFailed, podsRelapsed, checkPassed, checkFailed, splitByService, splitByGateway, sparedForeign,
}

type tally map[effect]int

func (t tally) addIf(happened bool, e effect) {
	if happened {
		t[e]++
	}
}

// count goes by the change from one stored status to the next.
func (w *world) count(k *work, before v1alpha1.ReleaseStatus) {
	after, t := *k.record.saved, w.tally
	t.addIf(before.Cause == "" && after.Cause == "aborted", aborted)
	t.addIf(after.Phase == v1alpha1.PhaseSuperseded, superseded)
	t.addIf(strings.HasPrefix(before.Message, plan.HeldAfter) && after.Phase == v1alpha1.PhaseProgressing && before.ObservedGeneration != after.ObservedGeneration, promoted)
	t.addIf(slices.ContainsFunc(before.Steps, func(s v1alpha1.StepStatus) bool {
		return s.FinishedAt != nil && plan.StepOf(after, s.Name).FinishedAt == nil
	}), sentBack)
	for i, step := range after.Steps {
		if i < len(before.Steps) && step.State != before.Steps[i].State {
			t.countStep(step, after)
		}
	}
	switch r := k.release; {
	case after.Phase != v1alpha1.PhaseComplete:
	case r == nil:
		t.addIf(slices.ContainsFunc(after.Traffic, func(s v1alpha1.Split) bool { return len(s.Versions) > 1 }), pinned)
	case r.Spec.Rollback != nil:
		t[rolledBack]++
	case r.Spec.Restart != nil:
		t.addIf(r.Spec.Bundle != w.history.Get(r.Spec.Restart.Of).Spec.Bundle, restarted)
	case len(k.program.Layout.Splits) > 0:
		t[versioned]++
	default:
		t[deployed]++
	}
}

func (t tally) countStep(step v1alpha1.StepStatus, status v1alpha1.ReleaseStatus) {
	passed, failed := step.State == v1alpha1.StepSucceeded, step.State == v1alpha1.StepFailed
	switch program.Op(step.Action) {
	case program.Gate:
		t.addIf(passed, approved)
		t.addIf(failed && strings.HasPrefix(step.Message, "rejected"), rejected)
	case program.Check:
		t.addIf(passed, checkPassed)
		t.addIf(failed, checkFailed)
	case program.Watch:
		t.addIf(failed && strings.Contains(step.Message, "it cannot start"), podsRelapsed)
	case program.Converge:
		t.addIf(failed && strings.Contains(step.Message, "it belongs to someone else"), sparedForeign)
		t.addIf(failed && slices.ContainsFunc(status.Objects, func(o v1alpha1.ObjectStatus) bool {
			return o.Step == step.Name && o.State == v1alpha1.ObjectFailed && o.Kind == bundle.Deployment.Kind && o.Reason != "Refused"
		}), podsFailed)
	}
}

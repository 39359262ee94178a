package ops

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

// gate is one gate of a Release or Run in progress, with the status of its step.
type gate struct {
	v1alpha1.Gate
	work *history.Work
	step v1alpha1.StepStatus
}

func (g gate) String() string {
	if g.step.Analysis != nil {
		return fmt.Sprintf("analysis %s of %s", g.Name, g.work)
	}
	return fmt.Sprintf("gate %s of %s", g.Name, g.work)
}

func (g gate) timedOut(now time.Time) bool { return plan.GateTimedOut(g.Gate, g.step, now) }

func gatesOf(w *history.Work) []gate {
	return slicesx.Map(w.Gates, func(g v1alpha1.Gate) gate { return gate{Gate: g, work: w, step: plan.StepOf(w.Status, g.Name)} })
}

// findGate returns the gate that a user means. name may be empty. Among the gates that match, it prefers one that is
// waiting, and then one that has not been reached.
func findGate(r history.Records, name string, which Which) (gate, error) {
	gates, err := gatesInProgress(r, which)
	if err != nil {
		return gate{}, err
	}
	if name != "" {
		names := slicesx.Map(gates, func(g gate) string { return g.Name })
		if name, err = program.Find(name, slices.Compact(slices.Sorted(slices.Values(names)))); err != nil {
			return gate{}, problem.New(err.Error(), fmt.Sprintf("Name a gate that `%s` shows.", Command(keyOf(r), "status")))
		}
		gates = slicesx.Filter(gates, func(g gate) bool { return g.Name == name })
	}
	approvable := slicesx.Filter(gates, func(g gate) bool { return plan.TakesApprovals(g.step) })
	if len(approvable) == 0 {
		cause := fmt.Sprintf("the analysis %s of %s is not inconclusive, so it takes no approval or rejection", gates[0].Name, gates[0].work)
		return gate{}, problem.New(cause, fmt.Sprintf("Wait for its verdict, or roll the release back with `%s`.", Command(keyOf(r), "abort")))
	}
	gates = preferredGates(approvable)
	if len(gates) > 1 {
		return gate{}, problem.New("this may mean any of: "+strings.Join(slicesx.Map(gates, gate.String), ", "),
			"Add the gate's name after the application's. If two Runs are at the same gate, abort one of them.")
	}
	return gates[0], nil
}

// preferredGates returns the gates that are waiting, or else those that have not been reached, or else all of them.
func preferredGates(gates []gate) []gate {
	for _, state := range []v1alpha1.StepState{v1alpha1.StepRunning, v1alpha1.StepPending} {
		if matching := slicesx.Filter(gates, func(g gate) bool { return g.step.State == state }); len(matching) > 0 {
			return matching
		}
	}
	return gates
}

// gatesInProgress returns the gates of the newest release and of the Runs in progress. It fails if there are none.
func gatesInProgress(r history.Records, which Which) ([]gate, error) {
	var work []*history.Work
	noRelease := checkInProgress(r, which.Release)
	if which.Run == 0 && noRelease == nil {
		work = append(work, history.OfRelease(r.Releases.Newest()))
	}
	if which.Release == 0 {
		work = append(work, which.filter(slicesx.Map(r.Runs.InProgress(), history.OfRun))...)
	}
	if len(work) == 0 && which.Run != 0 {
		return nil, runNotInProgress(r, which.Run)
	}
	if len(work) == 0 {
		return nil, noRelease
	}
	gates := slices.Concat(slicesx.Map(work, gatesOf)...)
	if len(gates) == 0 {
		return nil, problem.New(fmt.Sprintf("%s has no gate", work[0]),
			fmt.Sprintf("If it is paused after a step, `%s` continues it.", Command(keyOf(r), "promote")))
	}
	return gates, nil
}

// signalFor returns the Signal that records a user's vote.
func (g gate) signalFor(v Vote, user string, groups []string) v1alpha1.SignalSpec {
	// Callers often echo their callback URL, and anyone with the view role can read Signals.
	hideTokens := func(text string) string {
		return bundle.MaskOfValues(program.TokensIn(text, g.work.Gates)).Redact(text)
	}
	data := map[string]string{}
	for key, value := range v.Data {
		data[hideTokens(key)] = hideTokens(value)
	}
	return v1alpha1.SignalSpec{
		Gate: g.Name, Pass: plan.PassOf(g.step), Status: v.Status, ID: hideTokens(v.ID), Reason: hideTokens(v.Reason), Data: data,
		By: user,
		// The user's other groups are private.
		Groups: slicesx.Filter(groups, func(group string) bool { return slices.Contains(g.Approvers, spec.GroupPrefix+group) }),
	}
}

// admit decides whether a new Signal may be added to the existing ones. If its sender has already given the same
// answer, admit returns that earlier Signal, and no new one is needed.
func (g gate) admit(spec v1alpha1.SignalSpec, existing []*v1alpha1.Signal) (duplicate *v1alpha1.Signal, err error) {
	counted := plan.CountedSignals(g.Gate, spec.Pass, existing)
	duplicate, found := slicesx.Find(counted, func(s *v1alpha1.Signal) bool {
		return plan.SenderOf(s.Spec) == plan.SenderOf(spec) && s.Spec.Status == spec.Status
	})
	if found {
		return duplicate, nil
	}
	// Only a request to a callback URL has an ID.
	if spec.ID != "" && len(counted) >= maxHandleSignals {
		return nil, ErrTooManySignals
	}
	opensGate := spec.Status == v1alpha1.SignalSuccess && len(counted)+1 >= int(g.Count)
	if !opensGate {
		return nil, nil
	}
	data := map[string]string{}
	for _, signal := range counted {
		maps.Copy(data, signal.Spec.Data)
	}
	maps.Copy(data, spec.Data)
	if missing := program.MissingData(g.Gate, data); len(missing) > 0 {
		cause := fmt.Sprintf("this would open %s without the data %s, and a later step would fail", g, strings.Join(missing, ", "))
		return nil, problem.List{{
			Cause: cause, Code: problem.MissingData, Fix: "Add --data " + strings.Join(missing, "=VALUE --data ") + "=VALUE.",
		}}
	}
	return nil, nil
}

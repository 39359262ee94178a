package ops

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/store"
)

// As in the CRD.
const (
	maxReason   = 1024
	maxDataKeys = 32
)

// Vote is an approval or a rejection.
type Vote struct {
	// Gate may be empty if only one can be meant.
	Gate string
	// Release, unless 0, must be the release under way; Run, unless 0, is the Run whose gate it is.
	Release, Run int32
	// ID tells apart those who share a handle.
	ID     string
	Status v1alpha1.SignalStatus
	Reason string
	Data   map[string]string
}

// Receipt says what became of a Vote.
type Receipt struct {
	Goal engine.Goal
	// Note is for the voter. Warning, if set, is why the vote does not count.
	Note, Warning string
}

// Signal records a vote in the caller's name.
func Signal(ctx context.Context, e *engine.Engine, v Vote) (Receipt, error) {
	if err := v.check(); err != nil {
		return Receipt{}, err
	}
	r, err := Existing(ctx, e)
	if err != nil {
		return Receipt{}, err
	}
	at, err := gateFor(e, r, v)
	if err != nil {
		return Receipt{}, err
	}
	spec, err := v.signedFor(ctx, e, at)
	if err != nil {
		return Receipt{}, err
	}
	receipt, word := Receipt{Goal: finished(at.work.UID)}, "approved"
	if v.Status == v1alpha1.SignalFailure {
		receipt.Goal, word = rejected(at.work.UID), "rejected"
	}
	if at.step.FinishedAt != nil {
		if at.step.State != v1alpha1.StepSucceeded || v.Status != v1alpha1.SignalSuccess || len(v.Data) > 0 {
			return Receipt{}, problem.New(fmt.Sprintf("%s has ended already: %s", at, at.step.State), SeeStatus(e.Key))
		}
		receipt.Note = fmt.Sprintf("%s is open already, so nothing was recorded", at)
		return receipt, nil
	}

	given, err := e.Store.Signals(ctx, at.work)
	if err != nil {
		return Receipt{}, err
	}
	if len(at.Approvers) > 0 {
		proof, err := e.Store.ProvePolicy(ctx, at.work)
		if err != nil {
			return Receipt{}, err
		}
		given = slices.DeleteFunc(given, proof.Predates)
		if !proof.InForce {
			receipt.Warning = fmt.Sprintf("%s: %s; have a cluster administrator run `sluice install --crds-only`, and signal again", at, plan.Unverified)
		}
	}
	for _, earlier := range plan.Counted(at.Gate, spec.Pass, given) {
		if plan.Signer(earlier.Spec) != spec.By || earlier.Spec.Status != spec.Status {
			continue
		}
		if len(v.Data) > 0 && !maps.Equal(earlier.Spec.Data, v.Data) {
			return Receipt{}, problem.New(fmt.Sprintf("%s has %s %s already, with other data", spec.By, word, at), "A Signal cannot be changed. Abort the release if its data is wrong.")
		}
		receipt.Note = fmt.Sprintf("%s has %s %s already, which counts once", spec.By, word, at)
		return receipt, nil
	}
	if missing := v.lacks(at.Gate, plan.Counted(at.Gate, spec.Pass, given)); missing != "" {
		return Receipt{}, problem.New(fmt.Sprintf("this would open %s without the data %s, and a later step would fail", at, missing), "Add --data "+missing+"=VALUE.")
	}
	receipt.Note = fmt.Sprintf("%s has %s %s", spec.By, word, at)
	return receipt, createSignal(ctx, e, at.work, spec)
}

// lacks returns a key that later steps read and that nobody has given, if this vote is the last that the gate needs.
func (v Vote) lacks(gate v1alpha1.Gate, earlier []*v1alpha1.Signal) string {
	if v.Status != v1alpha1.SignalSuccess || len(earlier)+1 < int(gate.Count) {
		return ""
	}
	for _, key := range gate.Data {
		_, given := v.Data[key]
		if !given && !slices.ContainsFunc(earlier, func(s *v1alpha1.Signal) bool { _, has := s.Spec.Data[key]; return has }) {
			return key
		}
	}
	return ""
}

func (v Vote) check() error {
	switch {
	case len(v.Reason) > maxReason:
		return problem.New(fmt.Sprintf("the reason has more than %d bytes", maxReason), "Shorten it.")
	case len(v.Data) > maxDataKeys || program.SizeOf(v.Data) > program.MaxData:
		return problem.New(fmt.Sprintf("the data has more than %d keys or %d KiB", maxDataKeys, program.MaxData>>10), "Store it elsewhere, and pass its address.")
	}
	return nil
}

func (v Vote) signedFor(ctx context.Context, e *engine.Engine, at placedGate) (v1alpha1.SignalSpec, error) {
	user, err := e.Identity(ctx)
	if err != nil {
		return v1alpha1.SignalSpec{}, err
	}
	if !plan.Admits(at.Gate, user.Username, user.Groups) {
		return v1alpha1.SignalSpec{}, problem.New(fmt.Sprintf("%s is not an approver of %s", user.Username, at), "Ask one of these: "+strings.Join(at.Approvers, ", ")+".")
	}
	// Which other groups somebody is in is nobody's business.
	groups := slices.DeleteFunc(user.Groups, func(group string) bool { return !slices.Contains(at.Approvers, program.GroupPrefix+group) })
	v = v.withoutTokens(at.work.Gates)
	return v1alpha1.SignalSpec{Gate: at.Name, Pass: plan.PassOf(at.step), Status: v.Status, By: user.Username, Groups: groups, Reason: v.Reason, Data: v.Data}, nil
}

// placedGate is a gate of an open Release or Run.
type placedGate struct {
	v1alpha1.Gate
	work *store.Work
	step v1alpha1.StepStatus
}

func (g placedGate) String() string { return fmt.Sprintf("gate %s of %s", g.Name, g.work) }

// gateFor finds the gate that a vote means: of those that fit, the one that is waiting, or else the only one to come.
func gateFor(e *engine.Engine, r store.Records, v Vote) (placedGate, error) {
	gates, err := openGates(e, r, Which{Release: v.Release, Run: v.Run})
	if err != nil {
		return placedGate{}, err
	}
	if v.Gate != "" {
		var names []string
		for _, gate := range gates {
			names = append(names, gate.Name)
		}
		name, err := program.Find(v.Gate, slices.Compact(slices.Sorted(slices.Values(names))))
		if err != nil {
			return placedGate{}, problem.New(err.Error(), fmt.Sprintf("Name a gate that `%s` shows.", Command(e.Key, "status")))
		}
		gates = slices.DeleteFunc(gates, func(g placedGate) bool { return g.Name != name })
	}
	for _, state := range []v1alpha1.StepState{v1alpha1.StepRunning, v1alpha1.StepPending} {
		if some := slices.DeleteFunc(slices.Clone(gates), func(g placedGate) bool { return g.step.State != state }); len(some) > 0 {
			gates = some
			break
		}
	}
	if len(gates) > 1 {
		var names []string
		for _, gate := range gates {
			names = append(names, gate.String())
		}
		return placedGate{}, problem.New("this may mean any of: "+strings.Join(names, ", "), "Name the gate after the application. Of two Runs at the same gate, abort one.")
	}
	return gates[0], nil
}

// openGates returns at least one gate.
func openGates(e *engine.Engine, r store.Records, which Which) ([]placedGate, error) {
	var open []*store.Work
	release, err := underWay(e, r.History, which.Release)
	if which.Run != 0 {
		err = problem.New(fmt.Sprintf("run %d is not under way", which.Run), SeeStatus(e.Key))
	}
	if err == nil {
		open = append(open, store.OfRelease(release))
	}
	for _, run := range r.Runs.Open() {
		if which.Release == 0 && (which.Run == 0 || which.Run == run.Spec.Number) {
			open = append(open, store.OfRun(run))
		}
	}
	if len(open) == 0 {
		return nil, err
	}
	var gates []placedGate
	for _, w := range open {
		for _, gate := range w.Gates {
			gates = append(gates, placedGate{Gate: gate, work: w, step: plan.StepOf(w.Status, gate.Name)})
		}
	}
	if len(gates) == 0 {
		return nil, problem.New(fmt.Sprintf("%s has no gate", open[0]), fmt.Sprintf("If it is held after a step, `%s` moves it on.", Command(e.Key, "promote")))
	}
	return gates, nil
}

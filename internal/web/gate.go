package web

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// openGate is a gate that its step shows as waiting, with the Signals that count for it.
// While no driver is running, the step shows neither those Signals nor a timeout.
type openGate struct {
	v1alpha1.Gate
	// kind is "gate", or "analysis" for an inconclusive analysis, which waits as a gate does.
	kind    string
	signals []*v1alpha1.Signal
	// decided is true if the Signals open or fail the gate, and timedOut if it is too late for that.
	decided, timedOut bool
}

// openGatesOf returns the open gates of a Release or Run. signals may include those of other work.
func openGatesOf(w *history.Work, signals []*v1alpha1.Signal, now time.Time) (gates []openGate) {
	for _, gate := range w.Gates {
		step := plan.StepOf(w.Status, gate.Name)
		if !plan.AwaitsApproval(step) {
			continue
		}
		own := slicesx.Filter(signals, func(s *v1alpha1.Signal) bool {
			return s.Spec.UID == w.UID && !plan.GateTimedOut(gate, step, s.CreationTimestamp.Time)
		})
		g := openGate{Gate: gate, kind: stepKinds[program.Op(step.Action)], signals: plan.CountedSignals(gate, step.Attempts, own)}
		rejected := slices.ContainsFunc(g.signals, func(s *v1alpha1.Signal) bool { return s.Spec.Status == v1alpha1.SignalFailure })
		g.decided = step.Reason == "" && (rejected || len(g.signals) >= int(gate.Count))
		g.timedOut = !g.decided && plan.GateTimedOut(gate, step, now)
		gates = append(gates, g)
	}
	return gates
}

func (g openGate) hasDecisionOf(user authenticationv1.UserInfo) bool {
	return slices.ContainsFunc(g.signals, func(s *v1alpha1.Signal) bool { return s.Spec.By == user.Username && s.Spec.ID == "" })
}

// waitsFor reports whether the gate needs the user's decision, provided that the user may create Signals.
func (g openGate) waitsFor(user authenticationv1.UserInfo) bool {
	return !g.decided && !g.timedOut && !g.hasDecisionOf(user) && plan.IsApprover(g.Gate, user.Username, user.Groups)
}

// gateModel is a gate that is waiting for approval, as one user sees it.
type gateModel struct {
	// Kind is as in openGate.
	Kind, Name, Message string
	Approvers           []string
	// Run is the number of the Run that the gate belongs to. It is 0 for a gate of a Release.
	Run      int32
	TimedOut bool
	// Disabled, if set, explains why the user can neither approve nor reject the gate.
	Disabled string
	// AlreadyDecided, if set, explains that the user cannot approve again. The user can still reject.
	AlreadyDecided string
	// Given is the data of the approvals so far, and Fields is what the Approve dialog asks for by name.
	Given  map[string]string
	Fields []dataField
	// State binds an approval or rejection to this visit to the gate. See Binding.
	State string
	// Targets is set for a gate among the steps of a pipeline's targets, and Consequence for any gate on a pipeline's page.
	Targets     shownTargets
	Consequence string
}

// dataField is a key of a gate's data that a later step reads.
type dataField struct {
	Key, Hint string
	Required  bool
}

// modelFor returns the gate as a user sees it. denied is empty if the user may create Signals.
func (g openGate) modelFor(user authenticationv1.UserInfo, denied string) gateModel {
	m := gateModel{Kind: g.kind, Name: g.Name, Approvers: g.Approvers, TimedOut: g.timedOut, Given: map[string]string{}}
	notApprover := "Only " + strings.Join(g.Approvers, ", ") + " may decide, and you are " + user.Username + "."
	m.Disabled = cmp.Or(unless(!g.timedOut, "It is too late to decide."),
		unless(plan.IsApprover(g.Gate, user.Username, user.Groups), notApprover), denied)
	m.AlreadyDecided = cmp.Or(unless(!g.hasDecisionOf(user), "Your decision is recorded."), unless(!g.decided, "It has been decided."))
	for _, signal := range g.signals {
		maps.Copy(m.Given, signal.Spec.Data)
	}
	ask := func(field dataField) {
		if _, given := m.Given[field.Key]; !given && !slices.ContainsFunc(m.Fields, func(f dataField) bool { return f.Key == field.Key }) {
			m.Fields = append(m.Fields, field)
		}
	}
	isLast := len(g.signals)+1 >= int(g.Count)
	for _, key := range g.Data {
		ask(dataField{Key: key, Required: isLast, Hint: "required" + unless(isLast, ", from you or a later approver")})
	}
	for _, need := range g.ConditionalData {
		ask(dataField{Key: need.Key, Hint: "required if " + need.When})
	}
	return m
}

package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
)

// Unverified ends the message of a gate that cannot tell who a Signal is from.
const Unverified = "it stays shut, since the admission policy that proves who signals is not in force"

// Admits reports whether a user with these groups is one of a gate's approvers.
func Admits(gate v1alpha1.Gate, user string, groups []string) bool {
	return len(gate.Approvers) == 0 || slices.ContainsFunc(gate.Approvers, func(approver string) bool {
		if group, ok := strings.CutPrefix(approver, program.GroupPrefix); ok {
			return slices.Contains(groups, group)
		}
		return approver == user
	})
}

// PassOf returns the pass through a gate that a Signal made now is for: the one under way, or else the next.
func PassOf(step v1alpha1.StepStatus) int32 {
	if step.State == v1alpha1.StepRunning {
		return step.Attempts
	}
	return step.Attempts + 1
}

// Counted returns the Signals that count for one pass through a gate, oldest first: at most one of each kind from each approver.
func Counted(gate v1alpha1.Gate, pass int32, signals []*v1alpha1.Signal) []*v1alpha1.Signal {
	var counted []*v1alpha1.Signal
	for _, signal := range slices.SortedFunc(slices.Values(signals), func(a, b *v1alpha1.Signal) int {
		// Times have whole seconds only.
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(len(a.ResourceVersion), len(b.ResourceVersion)),
			cmp.Compare(a.ResourceVersion, b.ResourceVersion), cmp.Compare(a.Name, b.Name))
	}) {
		s := signal.Spec
		repeated := slices.ContainsFunc(counted, func(other *v1alpha1.Signal) bool {
			return other.Spec.By == s.By && other.Spec.ID == s.ID && other.Spec.Status == s.Status
		})
		admitted := (s.ID == "" && Admits(gate, s.By, s.Groups)) || (s.ID != "" && gate.Handle != "")
		if s.Gate == gate.Name && s.Pass == pass && admitted && !repeated && program.SizeOf(s.Data) <= program.MaxData {
			counted = append(counted, signal)
		}
	}
	return counted
}

// Signer says who a Signal is from.
func Signer(s v1alpha1.SignalSpec) string {
	if s.ID != "" {
		return "handle:" + s.ID
	}
	return s.By
}

// gate opens at enough distinct approvers, and fails at one rejection.
func gate(t turn) outcome {
	g, pass := *t.task.Gate, t.step.Attempts
	trusted := t.observed.SignalsVerified || len(g.Approvers) == 0
	// The cluster's own time says whether a Signal came in time: there may have been no driver to see it.
	// Those that do not count go first, or one of them would hide a later one from the same approver.
	counted := Counted(g, pass, slices.DeleteFunc(slices.Clone(t.observed.Signals), func(signal *v1alpha1.Signal) bool {
		late := t.task.Timeout > 0 && signal.CreationTimestamp.After(t.deadline())
		return late || !trusted || signal.Spec.UID != t.observed.UID
	}))

	t.step.Signals = slices.DeleteFunc(slices.Clone(t.step.Signals), func(r v1alpha1.SignalRecord) bool { return r.Pass == pass })
	approvals, data := int32(0), map[string]string{}
	for _, signal := range counted {
		s := signal.Spec
		t.step.Signals = append(t.step.Signals, v1alpha1.SignalRecord{By: Signer(s), Status: s.Status, Pass: pass, At: signal.CreationTimestamp, Reason: s.Reason})
		if s.Status == v1alpha1.SignalSuccess {
			approvals++
			maps.Copy(data, s.Data)
		}
	}
	if i := slices.IndexFunc(counted, func(signal *v1alpha1.Signal) bool { return signal.Spec.Status == v1alpha1.SignalFailure }); i >= 0 {
		return t.ended(v1alpha1.StepFailed, strings.TrimSuffix("rejected by "+Signer(counted[i].Spec)+": "+counted[i].Spec.Reason, ": "))
	}
	t.step.Message = tally(approvals, g)
	if approvals >= g.Count {
		t.step.Data = data
		return t.ended(v1alpha1.StepSucceeded, t.step.Message)
	}
	if !trusted {
		t.step.Message += "; " + Unverified
	}
	return t.bound(outcome{step: t.step, waits: true})
}

func tally(approvals int32, g v1alpha1.Gate) string {
	return fmt.Sprintf("%d of %d approvals", approvals, g.Count)
}

// Overheard returns a status that also shows the Signals which no driver has counted yet. It is for readers, and is never stored.
func Overheard(uid types.UID, gates []v1alpha1.Gate, status v1alpha1.ReleaseStatus, signals []*v1alpha1.Signal) v1alpha1.ReleaseStatus {
	m := move{Decision: Decision{Status: *status.DeepCopy()}}
	for _, g := range gates {
		step := m.step(g.Name)
		if step == nil || step.FinishedAt != nil || strings.HasSuffix(step.Message, Unverified) {
			continue
		}
		before, seen := described(*step), *step
		seen.Attempts = PassOf(*step)
		seen = gate(turn{task: program.Task{Gate: &g}, step: seen, observed: Observed{UID: uid, Signals: signals, SignalsVerified: true}}).step
		step.Signals = seen.Signals
		if step.State == v1alpha1.StepRunning {
			step.Message = seen.Message
			if m.Status.Message == before {
				m.Status.Message = described(*step)
			}
		}
	}
	return m.Status
}

// Unheard reports whether a waiting gate has Signals that no driver has counted yet.
func Unheard(gates []v1alpha1.Gate, status v1alpha1.ReleaseStatus, signals []*v1alpha1.Signal) bool {
	return slices.ContainsFunc(gates, func(gate v1alpha1.Gate) bool {
		step := StepOf(status, gate.Name)
		heard := slices.DeleteFunc(slices.Clone(step.Signals), func(r v1alpha1.SignalRecord) bool { return r.Pass != step.Attempts })
		return step.State == v1alpha1.StepRunning && !strings.HasSuffix(step.Message, Unverified) && len(Counted(gate, step.Attempts, signals)) > len(heard)
	})
}

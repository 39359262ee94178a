package plan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

// PolicyNotEnforcedMessage explains StepReasonPolicyNotEnforced to users.
const PolicyNotEnforcedMessage = "approvals are not counted, because the admission policy that verifies who sends them is not in force"

// advanceGate counts Signals, which are the approvals and rejections of a gate.
// The gate succeeds when enough different approvers have approved, and fails at the first rejection.
func advanceGate(in taskInput) taskResult {
	gate := *in.task.Gate
	step := &in.step
	pass := step.Attempts
	// Without the admission policy, a Signal can claim to be from any user.
	verified := in.observed.SignalsVerified || len(gate.Approvers) == 0
	// Invalid Signals are dropped first, or one of them would hide a later, valid Signal from the same approver.
	valid := slicesx.Filter(in.observed.Signals, func(signal *v1alpha1.Signal) bool {
		// The creation time decides, because no driver may have been running when the Signal arrived.
		late := in.task.Timeout > 0 && signal.CreationTimestamp.After(in.deadline())
		return verified && !late && signal.Spec.UID == in.observed.UID
	})

	step.Signals = slicesx.Filter(step.Signals, func(record v1alpha1.SignalRecord) bool { return record.Pass != pass })
	var approvals int32
	var rejection string
	data := map[string]string{}
	for _, signal := range CountedSignals(gate, pass, valid) {
		spec := signal.Spec
		step.Signals = append(step.Signals, v1alpha1.SignalRecord{
			By: SenderOf(spec), Status: spec.Status, Pass: pass, At: signal.CreationTimestamp, Reason: spec.Reason,
		})
		switch spec.Status {
		case v1alpha1.SignalSuccess:
			approvals++
			maps.Copy(data, spec.Data)
		case v1alpha1.SignalFailure:
			rejection = cmp.Or(rejection, strings.TrimSuffix("rejected by "+SenderOf(spec)+": "+spec.Reason, ": "))
		}
	}
	if rejection != "" {
		return in.finish(v1alpha1.StepFailed, rejection)
	}
	step.Reason = ""
	step.Message = fmt.Sprintf("%d of %d approvals", approvals, gate.Count)
	if approvals >= gate.Count {
		step.Data = data
		return in.finish(v1alpha1.StepSucceeded, step.Message)
	}
	if !verified {
		step.Reason = v1alpha1.StepReasonPolicyNotEnforced
		step.Message += "; " + PolicyNotEnforcedMessage
	}
	return in.applyTimeout(taskResult{step: *step, waitsForSignal: true})
}

// AwaitsApproval reports whether a step is waiting for a person to approve or reject it: a gate, or an inconclusive analysis.
func AwaitsApproval(step v1alpha1.StepStatus) bool {
	inconclusive := analysisProgressOf(step).verdict == v1alpha1.VerdictInconclusive
	return step.State == v1alpha1.StepRunning && (step.Action == string(program.Gate) || inconclusive)
}

// GateTimedOut reports whether a gate is past its timeout. While no driver is running, its step does not show that yet.
func GateTimedOut(gate v1alpha1.Gate, step v1alpha1.StepStatus, now time.Time) bool {
	return gate.Timeout != nil && step.State == v1alpha1.StepRunning && now.After(step.StartedAt.Add(gate.Timeout.Duration))
}

// TakesApprovals reports whether a step that is listed among a release's gates can be approved in its present state. A gate can be
// approved before it is reached, but an analysis only once it is inconclusive, so that the approver has seen its numbers.
func TakesApprovals(step v1alpha1.StepStatus) bool {
	return step.Action != string(program.Analysis) || analysisProgressOf(step).verdict == v1alpha1.VerdictInconclusive
}

// IsApprover reports whether a user with the given groups is an approver of the gate.
// A gate that lists no approvers accepts every user.
func IsApprover(gate v1alpha1.Gate, user string, groups []string) bool {
	return len(gate.Approvers) == 0 || slices.ContainsFunc(gate.Approvers, func(approver string) bool {
		if group, ok := strings.CutPrefix(approver, spec.GroupPrefix); ok {
			return slices.Contains(groups, group)
		}
		return approver == user
	})
}

// PassOf returns the pass that a new Signal for the gate's step belongs to: the current one, or else the next.
//
// A release can reach the same gate again after a retry or a rewind. Each time is
// one pass, numbered from 1, and the Signals of one pass do not count for another.
func PassOf(step v1alpha1.StepStatus) int32 {
	if step.State == v1alpha1.StepRunning {
		return step.Attempts
	}
	return step.Attempts + 1
}

// CountedSignals returns the Signals that count for one pass of a gate, oldest first.
// At most one approval and one rejection count from each sender.
func CountedSignals(gate v1alpha1.Gate, pass int32, signals []*v1alpha1.Signal) []*v1alpha1.Signal {
	var counted []*v1alpha1.Signal
	for _, signal := range slices.SortedFunc(slices.Values(signals), byCreation) {
		spec := signal.Spec
		duplicate := slices.ContainsFunc(counted, func(other *v1alpha1.Signal) bool {
			return other.Spec.By == spec.By && other.Spec.ID == spec.ID && other.Spec.Status == spec.Status
		})
		// A Signal with an ID came through the gate's callback URL (its handle).
		authorized := (spec.ID == "" && IsApprover(gate, spec.By, spec.Groups)) || (spec.ID != "" && gate.Handle != "")
		if spec.Gate == gate.Name && spec.Pass == pass && authorized && !duplicate && program.SizeOf(spec.Data) <= program.MaxData {
			counted = append(counted, signal)
		}
	}
	return counted
}

// byCreation orders Signals by age. Timestamps only have whole seconds, so the resourceVersion, as a number, breaks ties.
func byCreation(a, b *v1alpha1.Signal) int {
	return cmp.Or(
		a.CreationTimestamp.Compare(b.CreationTimestamp.Time),
		len(a.ResourceVersion)-len(b.ResourceVersion),
		cmp.Compare(a.ResourceVersion, b.ResourceVersion),
		cmp.Compare(a.Name, b.Name),
	)
}

// SenderOf returns who sent a Signal: a user name, or "handle:ID" for a caller of the callback URL.
func SenderOf(spec v1alpha1.SignalSpec) string {
	if spec.ID != "" {
		return "handle:" + spec.ID
	}
	return spec.By
}

// WithPendingSignals returns a copy of the status that also shows the Signals which no driver has counted yet.
// The copy is only for display, and must not be stored.
func WithPendingSignals(
	uid types.UID, gates []v1alpha1.Gate, status v1alpha1.ReleaseStatus, signals []*v1alpha1.Signal,
) v1alpha1.ReleaseStatus {
	status = *status.DeepCopy()
	observed := Observed{UID: uid, Signals: signals, SignalsVerified: true}
	for _, gate := range gates {
		step := findStep(status, gate.Name)
		if step == nil || step.FinishedAt != nil || policyNotEnforced(*step) || !TakesApprovals(*step) {
			continue
		}
		in := taskInput{task: program.Task{Gate: &gate}, step: *step, observed: observed}
		in.step.Attempts = PassOf(*step)
		preview := advanceGate(in).step
		step.Signals = preview.Signals
		if step.State != v1alpha1.StepRunning || step.Analysis != nil {
			continue
		}
		// If the release's message is a copy of this gate's, keep the two the same.
		if status.Message == stepMessage(*step) {
			status.Message = stepMessage(preview)
		}
		step.Message = preview.Message
	}
	return status
}

// HasPendingSignals reports whether a waiting gate has Signals that no driver has counted yet.
func HasPendingSignals(gates []v1alpha1.Gate, status v1alpha1.ReleaseStatus, signals []*v1alpha1.Signal) bool {
	return slices.ContainsFunc(gates, func(gate v1alpha1.Gate) bool {
		step := StepOf(status, gate.Name)
		recorded := slicesx.Filter(step.Signals, func(record v1alpha1.SignalRecord) bool { return record.Pass == step.Attempts })
		return AwaitsApproval(step) && !policyNotEnforced(step) && len(CountedSignals(gate, step.Attempts, signals)) > len(recorded)
	})
}

// policyNotEnforced reports whether a gate ignores Signals because it cannot verify who sent them.
//
// The message is a fallback for a status without a Reason: one that an earlier version
// of Sluice stored, or one that was stored under an earlier CRD, which drops the field.
func policyNotEnforced(step v1alpha1.StepStatus) bool {
	const legacyText = "it stays shut, since the admission policy that proves who signals is not in force"
	return step.Reason == v1alpha1.StepReasonPolicyNotEnforced ||
		strings.HasSuffix(step.Message, legacyText) || strings.HasSuffix(step.Message, PolicyNotEnforcedMessage)
}

package spec

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// GroupPrefix marks an approver as a group, as in group:qa.
const GroupPrefix = "group:"

var validName = regexp.MustCompile(`^[A-Za-z0-9]([-_A-Za-z0-9]{0,61}[A-Za-z0-9])?$`)

// CheckName checks the name of a step or a flow. kind says which.
func (v *Validator) CheckName(field, kind, name string) {
	if !validName.MatchString(name) {
		v.Reject(field, fmt.Sprintf("%q is not a valid %s name", name, kind),
			"Use up to 63 letters, digits, - and _, with a letter or digit at each end.")
	}
}

// CheckStep checks the fields that all steps have, and reports whether the step has exactly one action.
func (v *Validator) CheckStep(field string, s v1alpha1.Step) bool {
	v.CheckName(field+".name", "step", s.Name)
	if !unsetOrOneOf(s.FailurePolicy, v1alpha1.FailurePolicyAbort, v1alpha1.FailurePolicyRetry, v1alpha1.FailurePolicyIgnore) {
		v.Reject(field+".failurePolicy", fmt.Sprintf("%q is not a policy", s.FailurePolicy), "Use Abort, Retry or Ignore.")
	}
	if s.Retries != nil && s.FailurePolicy != v1alpha1.FailurePolicyRetry {
		v.Reject(field+".retries", "has no effect without failurePolicy: Retry", "Set that policy, or remove retries.")
	} else if s.Retries != nil && (*s.Retries < 0 || *s.Retries > MaxRetries) {
		v.Reject(field+".retries", fmt.Sprintf("must be from 0 to %d", MaxRetries), "Use a number such as 3.")
	}
	if s.Timeout != nil && s.Timeout.Duration <= 0 {
		v.Reject(field+".timeout", "must be greater than zero", "Use a duration such as 10m.")
	}
	actions := actionsOf(s)
	switch {
	case len(actions) == 0:
		v.Reject(field, "step "+s.Name+" has no action",
			"Give it one of apply, run, http, gate, wait, check, analysis, traffic and flow. "+
				"An action with no settings is written as gate: {}.")
	case len(actions) > 1:
		v.Reject(field, "step "+s.Name+" has several actions: "+strings.Join(actions, ", "), "Put each action in its own step.")
	}
	return len(actions) == 1
}

func actionsOf(s v1alpha1.Step) []string {
	set := map[string]bool{
		"apply": s.Apply != nil, "run": s.Run != nil, "http": s.HTTP != nil, "gate": s.Gate != nil,
		"wait": s.Wait != nil, "check": s.Check != nil, "analysis": s.Analysis != nil, "traffic": s.Traffic != nil, "flow": s.Flow != "",
	}
	maps.DeleteFunc(set, func(_ string, has bool) bool { return !has })
	return slices.Sorted(maps.Keys(set))
}

// GateCount returns how many approvals open a gate.
func GateCount(gate *v1alpha1.GateAction) int32 {
	if gate.Count == nil {
		return 1
	}
	return *gate.Count
}

// CheckGate checks a gate action.
func (v *Validator) CheckGate(field string, gate *v1alpha1.GateAction) {
	hasGroup := false
	for i, approver := range gate.Approvers {
		name, isGroup := strings.CutPrefix(approver, GroupPrefix)
		hasGroup = hasGroup || isGroup
		if name == "" || name != strings.TrimSpace(name) || len(approver) > MaxApproverName {
			v.Reject(fmt.Sprintf("%s.approvers[%d]", field, i), fmt.Sprintf("%.60q is not a valid user or group name", approver),
				"Write a user's name as `kubectl auth whoami` prints it, or group:NAME.")
		}
	}
	users := len(slices.Compact(slices.Sorted(slices.Values(gate.Approvers))))
	count := GateCount(gate)
	switch {
	case count < 1 || count > MaxGateCount:
		v.Reject(field+".count", fmt.Sprintf("must be from 1 to %d", MaxGateCount), "Use a number such as 2.")
	case len(gate.Approvers) > MaxApprovers:
		v.Reject(field+".approvers", fmt.Sprintf("there are more than %d", MaxApprovers), "Name a group, as group:NAME.")
	case users > 0 && !hasGroup && !gate.Handle && int(count) > users:
		v.Reject(field+".count", fmt.Sprintf("the gate could never open: it needs %d approvers and names %d", count, users),
			"Lower the count, or name more approvers.")
	}
	if gate.Handle && v.spec.ServiceAccountName == "" {
		v.Reject(field+".handle", "only the controller serves handles (callback URLs), and it only manages applications with a ServiceAccount",
			"Set spec.serviceAccountName.")
	}
}

// CheckWait checks the duration of a wait action, and returns it. It returns zero if the duration is not set or is invalid.
func (v *Validator) CheckWait(field string, wait *v1alpha1.WaitAction, timeout time.Duration) time.Duration {
	if wait.For == nil {
		if len(wait.Objects) == 0 {
			v.Reject(field, "has neither for nor objects", "Write wait: {for: 5m}, or name objects. To wait for a person, use a gate.")
		}
		return 0
	}
	if wait.For.Duration < 0 {
		v.Reject(field+".for", "must not be negative", "Use a duration such as 5m.")
		return 0
	}
	if timeout > 0 && timeout < wait.For.Duration {
		v.Reject(field+".for", "is longer than the step's timeout", "Shorten it, or lengthen the timeout.")
		return 0
	}
	return wait.For.Duration
}

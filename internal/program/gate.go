package program

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
)

// GroupPrefix begins an approver that is a group.
const GroupPrefix = "group:"

// As in the CRD.
const (
	maxQuorum       = 20
	maxApprovers    = 100
	maxApproverName = 512
)

func (c *compiler) gate(s step) {
	gate := v1alpha1.Gate{Name: s.id, Count: *cmp.Or(s.Gate.Count, new(int32(1))), Approvers: s.Gate.Approvers}
	for i, approver := range gate.Approvers {
		if name := strings.TrimPrefix(approver, GroupPrefix); name == "" || name != strings.TrimSpace(name) || len(approver) > maxApproverName {
			c.refuse(fmt.Sprintf("%s.gate.approvers[%d]", s.field, i), fmt.Sprintf("%.60q names nobody", approver), "Write a user's name as `kubectl auth whoami` prints it, or group:NAME.")
		}
	}
	people := len(slices.Compact(slices.Sorted(slices.Values(gate.Approvers))))
	groups := slices.ContainsFunc(gate.Approvers, func(approver string) bool { return strings.HasPrefix(approver, GroupPrefix) })
	switch {
	case gate.Count < 1 || gate.Count > maxQuorum:
		c.refuse(s.field+".gate.count", fmt.Sprintf("it must be from 1 to %d", maxQuorum), "Use a number such as 2.")
	case len(gate.Approvers) > maxApprovers:
		c.refuse(s.field+".gate.approvers", fmt.Sprintf("there are more than %d", maxApprovers), "Name a group, as group:NAME.")
	case people > 0 && !groups && !s.Gate.Handle && int(gate.Count) > people:
		c.refuse(s.field+".gate.count", fmt.Sprintf("the gate could never open: it needs %d approvers and names %d", gate.Count, people), "Lower the count, or name more approvers.")
	}
	if s.Gate.Handle {
		gate.Handle = Fingerprint(c.Facts.Handles.token(s.id))
		if c.Spec.ServiceAccountName == "" {
			c.refuse(s.field+".gate.handle", "only the controller serves handles, and it drives only an application that names an account", "Set spec.serviceAccountName.")
		}
	}
	task := s.task(Gate)
	task.Gate, task.Repeats = &gate, true
	c.add(task)
}

func (c *compiler) wait(s step) {
	task := s.task(Wait)
	task.Repeats, task.Origin = true, c.Spec.origin(s.field)
	switch {
	case s.Wait.For == nil && len(s.Wait.Objects) == 0:
		c.refuse(s.field+".wait", "it has neither for nor objects", "Write wait: {for: 5m}, or name objects. To wait for a person, use a gate.")
	case s.Wait.For == nil:
	case s.Wait.For.Duration < 0:
		c.refuse(s.field+".wait.for", "it is negative", "Use a duration such as 5m.")
	case task.Timeout > 0 && task.Timeout < s.Wait.For.Duration:
		c.refuse(s.field+".wait.for", "it is longer than the step's timeout", "Shorten it, or lengthen the timeout.")
	default:
		task.For = s.Wait.For.Duration
	}
	for i, text := range s.Wait.Objects {
		name, err := bundle.ParseName(text)
		if err != nil {
			c.refuse(fmt.Sprintf("%s.wait.objects[%d]", s.field, i), err.Error(), "Write it as for kubectl, such as deployment/db.")
			continue
		}
		// The kind is as it was written: only the cluster can tell which it means.
		ref := bundle.Ref{Group: name.Group, Kind: name.Kind, Namespace: c.Facts.Namespace, Name: name.Name}
		task.Target.Present = append(task.Target.Present, Node{Node: graph.Node{Ref: ref}, Mode: Await})
	}
	c.add(task)
}

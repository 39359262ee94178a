package web

import (
	"encoding/json"
	"slices"
	"strings"

	"sluice.dev/sluice/internal/pipeline"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

// shownTargets are the targets in which a gate is waiting. A decision applies to these, and to no target that gets there later.
type shownTargets []pipeline.ShownGate

// Names returns the names of the targets.
func (targets shownTargets) Names() string {
	return strings.Join(slicesx.Map(targets, func(t pipeline.ShownGate) string { return t.Target }), ", ")
}

// JSON returns the value of the field targets in a request.
func (targets shownTargets) JSON() (string, error) {
	encoded, err := json.Marshal(targets)
	return string(encoded), err
}

// gatesOfTargets returns the gates among the targets' own steps that are waiting, each name once. Their buttons are never disabled:
// the user may be someone else in each cluster, and a cluster that refuses a decision says why.
func gatesOfTargets(targets []report.Target, state string) (gates []gateModel) {
	messages := map[string][]string{}
	for _, t := range targets {
		for _, step := range t.Gates {
			i := slices.IndexFunc(gates, func(g gateModel) bool { return g.Name == step.Name })
			if i < 0 {
				i, gates = len(gates), append(gates, gateModel{
					Kind: stepKinds[program.Op(step.Action)], Name: step.Name, Message: step.Message, Approvers: step.Approvers, State: state,
				})
			}
			g := &gates[i]
			g.Targets = append(g.Targets, pipeline.ShownGate{Target: t.Name, Release: t.Release, Attempts: step.Attempts})
			for _, key := range step.Asks {
				if !slices.ContainsFunc(g.Fields, func(f dataField) bool { return f.Key == key }) {
					g.Fields = append(g.Fields, dataField{Key: key, Hint: "required, unless another approver gives it"})
				}
			}
			// If the targets differ in their messages or approvers, the gate lists those of each target.
			own := t.Name + ": " + step.Message + unless(len(step.Approvers) == 0, ", from "+strings.Join(step.Approvers, ", "))
			if messages[g.Name] = append(messages[g.Name], own); step.Message != g.Message || !slices.Equal(step.Approvers, g.Approvers) {
				g.Message, g.Approvers = strings.Join(messages[g.Name], "; "), nil
			}
		}
	}
	return gates
}

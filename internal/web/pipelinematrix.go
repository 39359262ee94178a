package web

import (
	"cmp"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

// The states of a target whose cluster has not been read.
const (
	stateReading    = "Reading"
	stateUnreadable = "Cannot be read"
)

// matrix is the table of a pipeline's targets against its steps. Each row leads through the steps that come before a target's
// turn, to the one that releases to it:
//
//	          staging    sign-off   prod
//	staging   Complete
//	eu        ✓          waiting    Pending
type matrix struct {
	Steps []stepModel
	Rows  []targetRow
	// Live is set if the rows also say what each target runs now. The matrix of an earlier release has only its record.
	Live bool
}

type targetRow struct {
	report.Target
	// Path is the page of the target's Application. It is empty if there is none to open.
	Path  string
	Cells []matrixCell
}

// matrixCell is one step in the row of a target. At most one of Own, Rollback and Ahead is set.
type matrixCell struct {
	Step stepModel
	// Own is set for the step that releases to the target, and Ahead for those before it.
	Own, Ahead bool
	// Rollback is set in the step that rolls the target back.
	Rollback *badge
}

var rollbackBadges = map[v1alpha1.TargetRollback]*badge{
	v1alpha1.RollbackOwed: {"Owed", "warn"}, v1alpha1.RollbackInProgress: {"Rolling back", "busy"},
	v1alpha1.RollbackDone: {"Done", "good"}, v1alpha1.RollbackSkipped: {"Left as it is", "warn"}, v1alpha1.RollbackFailed: {"Failed", "bad"},
}

// matrixOf lays out the targets in the order in which the steps reach them.
func matrixOf(at location, steps []stepModel, targets []report.Target, live bool) matrix {
	columnOf := func(t report.Target) int {
		return slices.IndexFunc(steps, func(s stepModel) bool { return s.Name == t.PipelineStep && !s.Undo })
	}
	m := matrix{Steps: steps, Live: live}
	for _, t := range slices.SortedStableFunc(slices.Values(targets), func(a, b report.Target) int { return columnOf(a) - columnOf(b) }) {
		row, own := targetRow{Target: t}, columnOf(t)
		if !t.WrongCluster && (t.Release != 0 || t.Current != 0 || t.State == v1alpha1.TargetUnknown) {
			row.Path = at.TargetPath(t.Name)
		}
		for i, step := range steps {
			cell := matrixCell{Step: step, Own: i == own, Ahead: i < own}
			if step.Undo {
				cell.Rollback = rollbackBadges[t.Rollback]
			}
			row.Cells = append(row.Cells, cell)
		}
		m.Rows = append(m.Rows, row)
	}
	return m
}

// IsUnreadable reports whether nothing is known of the target but what the pipeline has recorded.
func (r targetRow) IsUnreadable() bool {
	return r.Health.State == report.Unknown && (r.State == v1alpha1.TargetUnknown || r.Message == r.Health.Message)
}

// StateBadge is the target's part in the release.
func (r targetRow) StateBadge() badge {
	switch {
	case r.Reading && r.State == v1alpha1.TargetUnknown:
		return badge{stateReading, "idle"}
	case r.State == v1alpha1.TargetUnknown:
		return badge{string(r.State), "warn"}
	}
	return badgeOf(string(r.State))
}

// HealthBadge tells a target that cannot be read from one that has no health because nothing has been released to it.
func (r targetRow) HealthBadge() badge {
	switch {
	case r.Reading:
		return badge{stateReading, "idle"}
	case r.IsUnreadable():
		return badge{stateUnreadable, "warn"}
	}
	return badgeOf(string(r.Health.State))
}

// Note is the message below the state. It leaves out what the health and the steps already say.
func (r targetRow) Note() string {
	switch {
	case r.SkippedBy != "":
		return "left out by " + r.SkippedBy
	case r.IsUnreadable() || len(r.Gates) > 0:
		return ""
	}
	return r.Message
}

// Warnings lists the ways in which the target departs from the pipeline.
func (r targetRow) Warnings() []string {
	return slicesx.Filter([]string{
		unless(r.ChangedByHand == 0, fmt.Sprintf("release %d was made outside the pipeline", r.ChangedByHand)),
		unless(!r.Drifted, "it has drifted from what was released"),
		unless(r.RollbackOwedBy == 0, fmt.Sprintf("release %d of the pipeline owes it a rollback", r.RollbackOwedBy)),
	}, func(warning string) bool { return warning != "" })
}

// ToneOfStep returns the tone of one of the target's own steps.
func (r targetRow) ToneOfStep(step report.TargetStep) string {
	if slices.ContainsFunc(r.Gates, func(gate report.Step) bool { return gate.Name == step.Name }) {
		return "wait"
	}
	return badgeOf(string(step.State)).Tone
}

// healthOfTargets sums up the health of all targets, worst first. A target that has had no release is in no badge.
func healthOfTargets(targets []report.Target) (badges []badge) {
	counts := map[string]int{}
	for _, t := range targets {
		counts[targetRow{Target: t}.HealthBadge().Word]++
	}
	for _, kind := range []struct{ state, words, tone string }{
		{string(report.Degraded), "degraded", "bad"},
		{stateUnreadable, "cannot be read", "warn"},
		{string(report.Progressing), "progressing", "busy"},
		{string(report.Healthy), "healthy", "good"},
	} {
		if n := counts[kind.state]; n > 0 {
			badges = append(badges, badge{fmt.Sprintf("%d of %s %s", n, count(len(targets), "target"), kind.words), kind.tone})
		}
	}
	return badges
}

// hasMovedOn reports whether a target is further than the record of a waiting release says, so that the pipeline needs a driver.
func hasMovedOn(work report.Release, targets []report.Target) bool {
	return slices.ContainsFunc(slicesx.Filter(work.Targets, report.IsBusy), func(recorded v1alpha1.TargetStatus) bool {
		live, found := slicesx.Find(targets, func(t report.Target) bool { return t.Name == recorded.Name })
		differs := live.State != recorded.State || cmp.Or(live.Step, recorded.Step) != recorded.Step
		return found && live.State != v1alpha1.TargetUnknown && (differs || live.Uncounted)
	})
}

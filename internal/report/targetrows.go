package report

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

// withTargets puts each of a pipeline's targets below the release step that has dealt with it last.
//
// A status does not say which step a target belongs to, and an approver cannot read the program. But release steps run one after
// another, and each appends its targets to the status, so a step's Total says how many of them are its own.
func withTargets(rows []Row, targets []v1alpha1.TargetStatus) []Row {
	var forward []*Row
	var undo *Row
	for i := range rows {
		row := &rows[i]
		if !row.Is(program.Release) || row.StartedAt.IsZero() {
			continue
		}
		if row.Undo {
			undo = row
		} else {
			forward = append(forward, row)
		}
	}
	for i, row := range forward {
		own := len(targets)
		if i < len(forward)-1 {
			own = min(own, int(row.Total))
		}
		for _, t := range targets[:own] {
			if undo != nil && t.Rollback != "" {
				undo.Targets = append(undo.Targets, t)
			} else {
				row.Targets = append(row.Targets, t)
			}
		}
		targets = targets[own:]
	}
	for i, row := range rows {
		// The step's message only repeats that of a target, unless it is about a failure, or about why no target starts.
		settled := row.State != v1alpha1.StepRunning && row.State != v1alpha1.StepFailed && len(row.Targets) > 0
		if settled || (row.State == v1alpha1.StepRunning && slices.ContainsFunc(row.Targets, IsBusy)) {
			rows[i].Message = ""
		}
	}
	return rows
}

// StepsByTarget returns, for the name of each target, the step that releases to it in a release of a pipeline. The release says so
// for the targets whose turn has come, and the Pipeline's spec for the others.
func StepsByTarget(r Release, written spec.Pipeline) map[string]string {
	// Fold would put the targets that have been rolled back below the rollback.
	r.Targets = slicesx.Map(r.Targets, func(t v1alpha1.TargetStatus) v1alpha1.TargetStatus { return v1alpha1.TargetStatus{Name: t.Name} })
	rows := slicesx.Filter(Fold(r, nil), func(row Row) bool { return row.Is(program.Release) && !row.Undo })
	steps := map[string]string{}
	for _, step := range written.StepsOrDefault() {
		if step.Release == nil {
			continue
		}
		// A rollback has one step for all targets.
		if len(rows) == 1 {
			step.Name = rows[0].Name
		}
		for _, name := range written.TargetsOf(step.Release) {
			steps[name] = step.Name
		}
	}
	for _, row := range rows {
		for _, t := range row.Targets {
			steps[t.Name] = row.Name
		}
	}
	return steps
}

// IsBusy reports whether a pipeline is waiting for a target's release or rollback.
func IsBusy(t v1alpha1.TargetStatus) bool {
	return t.Rollback == v1alpha1.RollbackInProgress || (t.StartedAt != nil && t.FinishedAt == nil)
}

// NeedsAttention reports whether a target has failed, is waiting for a person, cannot be reached, or is not rolled back as it should be.
func NeedsAttention(t v1alpha1.TargetStatus) bool {
	switch t.Rollback {
	case v1alpha1.RollbackFailed, v1alpha1.RollbackSkipped:
		return true
	case v1alpha1.RollbackOwed, v1alpha1.RollbackInProgress, v1alpha1.RollbackDone:
		return t.UnreachableSince != nil
	}
	phase := v1alpha1.Phase(t.State)
	return phase != v1alpha1.PhaseProgressing && phase != v1alpha1.PhaseComplete && t.State != v1alpha1.TargetPending
}

package view

import (
	"fmt"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

// This file shows the targets of a pipeline's release steps, in the tree and in the log.

// targetState returns a target's state with its step, as in "Progressing at canary".
func targetState(t v1alpha1.TargetStatus) string {
	state := joinNonEmpty(" at ", string(t.State), t.Step)
	if t.Rollback == v1alpha1.RollbackOwed {
		state += ", rollback owed"
	}
	return state
}

func targetUrgency(t v1alpha1.TargetStatus) int {
	switch {
	case report.NeedsAttention(t):
		return 0
	case report.IsBusy(t):
		return 1
	}
	return 2
}

// targetLines draws up to shown of a row's targets. A step with many targets lists only those that are busy or need attention.
func (t tree) targetLines(trunk string, row report.Row, shown int) []string {
	targets := row.Targets
	if hasManyTargets(row) {
		targets = slicesx.Filter(targets, func(target v1alpha1.TargetStatus) bool {
			return report.NeedsAttention(target) || report.IsBusy(target)
		})
	}
	targets, hidden := mostUrgent(targets, min(shown, maxListed), targetUrgency)
	width := 0
	for _, target := range targets {
		width = max(width, len(target.Name))
	}
	var lines []string
	for i, target := range targets {
		branch, _ := branches(i == len(targets)-1 && hidden == 0)
		mark, s := t.targetMark(target)
		lines = append(lines, joinNonEmpty("  ",
			trunk+t.paint(faint, branch)+t.paint(s, mark)+" "+t.paint(plain, fmt.Sprintf("%-*s", width, target.Name)),
			t.paint(s, targetState(target)), t.paint(faint, target.Message)))
	}
	return append(lines, t.moreLine(trunk, hidden)...)
}

func hasManyTargets(row report.Row) bool { return max(int(row.Total), len(row.Targets)) > maxListed }

func (t tree) targetMark(target v1alpha1.TargetStatus) (string, style) {
	switch phase := v1alpha1.Phase(target.State); {
	case phase == v1alpha1.PhaseFailed, phase == v1alpha1.PhaseRolledBack && target.Rollback == "":
		return "✗", red
	case report.NeedsAttention(target):
		return "!", yellow
	case report.IsBusy(target):
		return t.spinner, cyan
	case target.Rollback == v1alpha1.RollbackOwed || target.State == v1alpha1.TargetPending:
		return "·", faint
	}
	return "✓", green
}

// printTargets prints what has changed in a release step. With few targets, each has a line for each of its steps. With many, the
// log has a line for each tenth of them, and for the first few that need attention.
func (l *lineDisplay) printTargets(work *report.Release, row report.Row) {
	if row.StartedAt.IsZero() {
		return
	}
	title := work.Title()
	announced := strings.HasPrefix(l.printed[topic{row.Name, title, "state"}], string(row.State))
	if row.State == v1alpha1.StepRunning && !announced {
		l.printState(work, row)
	}
	targets := row.Targets
	many := hasManyTargets(row) && !l.verbose
	if many {
		targets = slicesx.Filter(targets, report.NeedsAttention)
		targets = targets[:min(len(targets), maxListed)]
	}
	for _, t := range targets {
		l.printTarget(title, t)
	}
	if tenths := 10 * row.Done / max(1, row.Total); many && tenths > 0 && tenths < 10 {
		if l.changed(topic{row.Name, title, "progress"}, fmt.Sprint(tenths)) {
			l.printLine(fmt.Sprintf("%s Running: %d of %d targets", row.Name, row.Done, row.Total))
		}
	}
	if row.State != v1alpha1.StepRunning || row.Message != "" {
		l.printState(work, row)
	}
}

func (l *lineDisplay) printTarget(title string, t v1alpha1.TargetStatus) {
	about := topic{title, t.Name, "target"}
	text := joinNonEmpty(": ", targetState(t), t.Message)
	printText := func() {
		if l.changed(about, text) {
			l.printLine("target " + t.Name + " " + text)
		}
	}
	// A target whose rollback only waits for its turn needs no line.
	if t.Rollback == v1alpha1.RollbackOwed && t.UnreachableSince == nil && !l.verbose {
		return
	}
	phase := v1alpha1.Phase(t.State)
	inProgress := phase == v1alpha1.PhaseProgressing || phase == v1alpha1.PhaseWaiting || phase == v1alpha1.PhaseRollingBack
	// The first message of a rollback is its cause.
	startsRollback := phase == v1alpha1.PhaseRollingBack && !strings.HasPrefix(l.printed[about], string(phase))
	switch {
	case l.verbose || !inProgress || startsRollback:
		printText()
	case l.printed[about] != text:
		l.delayed.add(about, printText)
	}
}

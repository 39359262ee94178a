package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
)

const (
	maxNameColumn = 44
	liveLogLines  = 5
)

// tree draws a Release or Run as its rows, with the objects of each row below it:
//
//	shop · release 7 · Progressing
//	└─ … apply  11 of 12, 10 unchanged
//	   ├─ ✓ configmap/settings  Ready
//	   └─ … deployment/web      Progressing
type tree struct {
	Printer
	title, namespace string
	// spinner is the symbol for steps and objects that are in progress.
	spinner string
	// height is the number of lines available on the terminal. It is 0 when the tree is printed once, with no limit.
	height int
}

// lines draws the tree, showing fewer objects per step until it fits the height.
func (t tree) lines(r report.Release, rows []report.Row) []string {
	lines := t.draw(r, rows, math.MaxInt)
	if t.height == 0 {
		return lines
	}
	shown := t.height
	for len(lines) > t.height && shown > 0 {
		shown = shown * 3 / 4
		lines = t.draw(r, rows, shown)
	}
	return lines
}

// draw draws the tree with at most shown objects below each row.
func (t tree) draw(r report.Release, rows []report.Row, shown int) []string {
	lines := []string{joinNonEmpty(" · ",
		t.paint(bold, t.title), t.paint(plain, r.Title()), t.paint(faint, r.Chart), t.paint(phaseStyle(r.Phase), string(r.Phase)))}
	if r.HasFailed() && r.Message != "" {
		lines = append(lines, t.paint(red, "Cause: ")+t.paint(plain, r.Message))
	}
	for i, row := range rows {
		branch, trunk := branches(i == len(rows)-1)
		mark, s := t.stepMark(row.State)
		title := t.paint(faint, branch) + t.paint(s, mark) + " " + t.paint(bold, row.Name)
		lines = append(lines, joinNonEmpty("  ", title, t.paint(faint, detailOf(r, row))))
		for _, signal := range row.Signals {
			lines = append(lines, t.paint(faint, trunk)+"  "+t.paint(plain, signalText(signal)))
		}
		// The live display has already printed the step's output above the tree.
		if row.State == v1alpha1.StepFailed && t.height == 0 {
			lines = append(lines, t.logLines(t.paint(faint, trunk)+"  ", row.Log)...)
		}
		lines = append(lines, t.objectLines(t.paint(faint, trunk), row, shown)...)
		lines = append(lines, t.targetLines(t.paint(faint, trunk), row, shown)...)
	}
	// `sluice status` prints the splits itself, with bars.
	if t.height > 0 {
		for _, split := range r.Traffic {
			lines = append(lines, t.paint(cyan, splitText(split)))
		}
	}
	return lines
}

func detailOf(r report.Release, row report.Row) string {
	var state, progress, unchanged string
	if row.State != v1alpha1.StepSucceeded && row.State != v1alpha1.StepRunning {
		state = r.DisplayStateOf(row.Step)
	}
	if report.TracksObjects(row.Step) && row.Total > 0 {
		progress = fmt.Sprintf("%d of %d", row.Done, row.Total)
	}
	if row.Is(program.Release) && row.Total > 1 {
		progress = fmt.Sprintf("%d of %d targets", row.Done, row.Total)
	}
	if progress != "" && row.Unchanged > 0 {
		unchanged = fmt.Sprintf("%d unchanged", row.Unchanged)
	}
	return joinNonEmpty(", ", state, progress, unchanged, row.Message, elapsed(row.StartedAt, row.FinishedAt))
}

func (t tree) objectLines(trunk string, row report.Row, shown int) []string {
	objects, hidden := mostUrgent(row.Objects, shown, objectUrgency)
	width := 0
	for _, o := range objects {
		width = max(width, min(maxNameColumn, ansi.StringWidth(nameOf(o, t.namespace))))
	}
	var lines []string
	for i, o := range objects {
		branch, inner := branches(i == len(objects)-1 && hidden == 0)
		mark, s := t.objectMark(o, row.State == v1alpha1.StepRunning)
		name := t.paint(plain, nameOf(o, t.namespace))
		padding := strings.Repeat(" ", max(0, width-ansi.StringWidth(name)))
		details := joinNonEmpty("  ", t.paint(s, o.StateWord()), t.paint(detailStyle(o), o.Message))
		lines = append(lines, strings.TrimRight(trunk+t.paint(faint, branch)+t.paint(s, mark)+" "+name+padding+"  "+details, " "))
		log := t.logLines(trunk+t.paint(faint, inner)+"  ", o.Log)
		if t.height > 0 {
			log = log[max(0, len(log)-liveLogLines):]
		}
		lines = append(lines, log...)
	}
	return append(lines, t.moreLine(trunk, hidden)...)
}

// moreLine returns the line that counts what a row does not list, if there is any.
func (t tree) moreLine(trunk string, hidden int) []string {
	if hidden == 0 {
		return nil
	}
	branch, _ := branches(true)
	return []string{trunk + t.paint(faint, fmt.Sprintf("%s… %d more", branch, hidden))}
}

func isDone(o report.Object) bool {
	return o.State == v1alpha1.ObjectReady || o.State == v1alpha1.ObjectRemoved
}

func objectUrgency(o report.Object) int {
	switch {
	case o.State == v1alpha1.ObjectFailed || o.Failing:
		return 0
	case isDone(o):
		return 3
	case o.State == v1alpha1.ObjectPending:
		return 2
	}
	return 1
}

// mostUrgent returns the limit items with the lowest rank, in their original order, and the number that it left out.
func mostUrgent[T any](items []T, limit int, rank func(T) int) ([]T, int) {
	if len(items) <= limit {
		return items, 0
	}
	order := make([]int, len(items))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return rank(items[a]) - rank(items[b]) })
	kept := make([]T, 0, limit)
	for _, i := range slices.Sorted(slices.Values(order[:limit])) {
		kept = append(kept, items[i])
	}
	return kept, len(items) - limit
}

func branches(last bool) (branch, trunk string) {
	if last {
		return "└─ ", "   "
	}
	return "├─ ", "│  "
}

func (t tree) objectMark(o report.Object, running bool) (string, style) {
	switch {
	case o.Outdated == report.RolledBack:
		return "·", faint
	case o.State == v1alpha1.ObjectFailed:
		return "✗", red
	case o.Failing:
		return "!", yellow
	case o.Unverified || o.State == v1alpha1.ObjectSuspended || o.State == v1alpha1.ObjectKept:
		return "~", yellow
	case isDone(o):
		return "✓", green
	case o.State == v1alpha1.ObjectProgressing && running:
		return t.spinner, cyan
	}
	return "·", faint
}

func (t tree) stepMark(state v1alpha1.StepState) (string, style) {
	switch state {
	case v1alpha1.StepSucceeded:
		return "✓", green
	case v1alpha1.StepFailed:
		return "✗", red
	case v1alpha1.StepIgnored:
		return "!", yellow
	case v1alpha1.StepRunning:
		return t.spinner, cyan
	}
	return "·", faint
}

func detailStyle(o report.Object) style {
	if o.State == v1alpha1.ObjectFailed || o.Failing {
		return plain
	}
	return faint
}

func phaseStyle(phase v1alpha1.Phase) style {
	switch phase {
	case v1alpha1.PhaseComplete:
		return green
	case v1alpha1.PhaseFailed, v1alpha1.PhaseRolledBack:
		return red
	case v1alpha1.PhaseProgressing:
		return cyan
	}
	return yellow
}

package view

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

// settleTime is how long an object or a Job may be in progress before the log says what it is waiting for.
const settleTime = time.Second

// numbersInterval is how often the log repeats the numbers of a running analysis.
const numbersInterval = 30 * time.Second

var numberPattern = regexp.MustCompile(`[0-9][0-9.,]*`)

// lineDisplay prints one timestamped line for each change, which suits CI logs:
//
//	0.1s  deployment/web Progressing: applying
//	1.1s  deployment/web Progressing: 0 of 2 pods available
//	3.1s  deployment/web Ready: 2 of 2 pods available
//
// Most states of a rollout last for milliseconds. Unless it is verbose, it leaves out those that end within settleTime.
type lineDisplay struct {
	Printer
	namespace string
	verbose   bool
	started   time.Time

	mu sync.Mutex
	// printed holds the last text of each topic, so that only changes are printed.
	printed map[topic]string
	// followed holds the objects that have a line. The log goes on to say what becomes of them, even if they are unchanged.
	followed map[bundle.Ref]bool
	delayed  delayedLines
	// endedEarlier holds the end of each task that had ended before this command began. It is nil until the first work is shown.
	endedEarlier map[string]time.Time
	closed       bool
}

func newLineDisplay(w io.Writer, namespace string, verbose bool) *lineDisplay {
	l := &lineDisplay{
		Printer: Printer{w: w}, namespace: namespace, verbose: verbose, started: time.Now(),
		printed: map[topic]string{}, followed: map[bundle.Ref]bool{},
	}
	l.delayed.lock = &l.mu
	return l
}

// topic identifies one value whose changes are printed, such as the state of one object.
type topic struct {
	step, subject, aspect string
}

func (l *lineDisplay) Update(work *report.Release, notice string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if work != nil {
		if l.endedEarlier == nil {
			l.endedEarlier = stepsEndedBefore(work.Steps, l.started)
		}
		l.delayed.update(func() { l.printWork(work) })
	}
	if l.changed(topic{aspect: "notice"}, notice) && notice != "" {
		l.printLine(notice)
	}
}

func (l *lineDisplay) printWork(work *report.Release) {
	rows := rowsOf(*work, l.verbose, l.followed)
	// With only one step, its name adds nothing to the lines of its objects.
	namesRows := l.verbose || len(slicesx.Filter(rows, func(row report.Row) bool { return row.Purpose == program.OwnStep })) > 1
	failedAt := slices.IndexFunc(rows, func(row report.Row) bool { return row.State == v1alpha1.StepFailed })
	for i, row := range rows {
		// A failure stops the steps that run beside it. Their lines come after the cause.
		if i < failedAt && row.State == v1alpha1.StepSkipped && row.Attempts > 0 {
			l.printRow(work, rows[failedAt], namesRows)
		}
		// The step that has changed the split may have ended, and the next one started.
		if row.FinishedAt.IsZero() {
			l.printSplits(work.Traffic)
		}
		l.printRow(work, row, namesRows)
	}
	l.printSplits(work.Traffic)
	phase, title := string(work.Phase), work.Title()
	if title == "" || !l.changed(topic{subject: title, aspect: "phase"}, phase) {
		return
	}
	if work.Phase == v1alpha1.PhaseWaiting {
		l.printLine(title + ": " + phase + ": " + work.Message)
	} else if !work.FinishedAt.IsZero() {
		l.printLine(title + ": " + phase)
	}
}

// printRow prints what has changed in one row: the start of its step, then its objects, and then the step's end.
func (l *lineDisplay) printRow(work *report.Release, row report.Row, named bool) {
	if row.Is(program.Release) {
		l.printTargets(work, row)
		return
	}
	if row.Undo && work.TriedRestore() && l.changed(topic{aspect: "rollback"}, "started") {
		if work.Baseline == 0 {
			l.printLine("rolling back to the adopted objects")
		} else {
			l.printLine(fmt.Sprintf("rolling back to release %d", work.Baseline))
		}
	}
	for _, signal := range row.Signals {
		if text := signalText(signal); l.changed(topic{row.Name, work.Title(), text}, text) {
			l.printLine(row.Name + " " + text)
		}
	}
	isWorthALine := l.isWorthALine(row, named)
	if isWorthALine && row.State == v1alpha1.StepRunning && row.Message == "" {
		l.printState(work, row)
	}
	for _, o := range row.Objects {
		// The rollback's own lines say what has become of an object.
		if o.Outdated == report.Current && !l.wasReadyEarlier(work, o) {
			l.printObject(row.Undo, o)
		}
	}
	if isWorthALine {
		l.printState(work, row)
	}
}

// isWorthALine reports whether the state of a row is worth a line.
func (l *lineDisplay) isWorthALine(row report.Row, named bool) bool {
	switch {
	case row.Message != "":
		return true
	case row.StartedAt.IsZero() || row.State == v1alpha1.StepPending:
		return false
	case l.verbose:
		return true
	case !report.TracksObjects(row.Step):
		// A step that has just started is about to get a message.
		return row.State != v1alpha1.StepRunning
	}
	// The lines of the release say when a rollback starts and ends, and that it has stopped a step.
	return named && row.Purpose != program.RollsBack && row.State != v1alpha1.StepSkipped
}

func (l *lineDisplay) printState(work *report.Release, row report.Row) {
	about := topic{row.Name, work.Title(), "state"}
	printText := func(text string) {
		if l.changed(about, text) {
			l.printLine(row.Name + " " + text)
		}
	}
	text := joinNonEmpty(": ", work.DisplayStateOf(row.Step), row.Message)
	if row.Is(program.Analysis) && row.State == v1alpha1.StepRunning && !l.verbose && !l.isNumbersDue(about, text) {
		return
	}
	delays := row.Is(program.Job) && !l.verbose
	if row.State != v1alpha1.StepRunning || (row.Message != "" && !delays) {
		printText(text)
		return
	}
	// A step whose message has gone has not started again.
	if !strings.HasPrefix(l.printed[about], string(row.State)) {
		printText(string(row.State))
	}
	if row.Message != "" && l.printed[about] != text {
		l.delayed.add(about, func() { printText(text) })
	}
}

// isNumbersDue reports whether a text whose numbers keep changing is worth a line: if its words have changed, or once in a while.
func (l *lineDisplay) isNumbersDue(about topic, text string) bool {
	about.aspect = "words"
	return l.changed(about, fmt.Sprint(numberPattern.ReplaceAllString(text, ""), int(time.Since(l.started)/numbersInterval)))
}

func (l *lineDisplay) printSplits(splits []v1alpha1.Split) {
	for _, split := range splits {
		about := topic{subject: split.Namespace + "/" + split.Service, aspect: "traffic"}
		// A single version that gets all requests is only worth a line if the requests were split before.
		obvious := len(split.Versions) == 1 && l.printed[about] == "" && !l.verbose
		if text := splitText(split); !obvious && l.changed(about, text) {
			l.printLine(text)
		}
	}
}

// wasReadyEarlier reports whether an object was ready in a task that ended before this command began. It may not be ready any more.
// A task has a later end if the release has returned to an earlier step, and has run it again.
func (l *lineDisplay) wasReadyEarlier(work *report.Release, o report.Object) bool {
	end, ended := l.endedEarlier[o.Step]
	return ended && o.State == v1alpha1.ObjectReady &&
		slices.ContainsFunc(work.Steps, func(step report.Step) bool { return step.Name == o.Step && step.FinishedAt.Equal(end) })
}

func stepsEndedBefore(steps []report.Step, t time.Time) map[string]time.Time {
	ended := map[string]time.Time{}
	for _, step := range steps {
		if !step.FinishedAt.IsZero() && step.FinishedAt.Before(t) {
			ended[step.Name] = step.FinishedAt
		}
	}
	return ended
}

func (l *lineDisplay) Output(step, line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.closed {
		l.print(l.stamp() + l.outputLine(step, line))
	}
}

func (l *lineDisplay) printObject(rollback bool, o report.Object) {
	// Several steps can cover the same object, so its topic depends only on the direction of the release, not on the step.
	name := nameOf(o, l.namespace)
	stateTopic := topic{strconv.FormatBool(rollback), name + o.Group, "state"}
	// Pending is printed only as an object's first state, because the list of dependencies in its message keeps changing.
	if o.State == v1alpha1.ObjectPending && l.printed[stateTopic] != "" {
		return
	}
	text := joinNonEmpty(": ", o.StateWord(), o.Message)
	printText := func() {
		l.followed[o.Ref()] = true
		if l.changed(stateTopic, text) {
			l.printLine(name + " " + text)
		}
	}
	// A state without a reason describes a write, which is always worth a line.
	isTransient := o.State == v1alpha1.ObjectProgressing && o.Reason != "" && !o.Failing && !o.Unverified && o.Log == ""
	if isTransient && !l.verbose && l.printed[stateTopic] != text {
		l.delayed.add(stateTopic, printText)
		return
	}
	printText()
	// A crash loop repeats its log, so the log is printed once. The error message of a failed release includes the final log.
	if o.Log != "" && o.State != v1alpha1.ObjectFailed && l.changed(topic{stateTopic.step, stateTopic.subject, "log"}, "shown") {
		l.print(l.logLines("         ", o.Log)...)
	}
}

// changed records the text of a topic, and reports whether it differs from the previous text.
func (l *lineDisplay) changed(about topic, text string) bool {
	if l.printed[about] == text {
		return false
	}
	l.printed[about] = text
	return true
}

func (l *lineDisplay) printLine(text string) { l.print(l.stamp() + l.paint(plain, text)) }

func (l *lineDisplay) stamp() string { return fmt.Sprintf("%6.1fs  ", time.Since(l.started).Seconds()) }

func (l *lineDisplay) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.delayed.flush()
	l.closed = true
}

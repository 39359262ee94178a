package view

import (
	"fmt"
	"strconv"
	"sync"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
)

// lines prints one plain line for each change, as a CI log wants it.
type lines struct {
	Printer
	namespace string
	began     time.Time

	mu     sync.Mutex
	said   map[topic]string
	closed bool
}

// topic is something whose changes are told.
type topic struct {
	step, subject, aspect string
}

func (l *lines) Update(work *report.Release, notice string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if work != nil {
		l.work(work)
	}
	if l.news(topic{aspect: "notice"}, notice) && notice != "" {
		l.say(notice)
	}
}

func (l *lines) work(work *report.Release) {
	for _, step := range work.Steps {
		if step.Name == work.RestoreStep() && l.news(topic{aspect: "undo"}, "begun") {
			if work.Baseline == 0 {
				l.say("rolling back to what it adopted")
			} else {
				l.say(fmt.Sprintf("rolling back to release %d", work.Baseline))
			}
		}
		if !ofObjects(step) || (step.State == v1alpha1.StepSkipped && step.Attempts == 0) {
			l.step(work.Title(), step)
		}
		for _, o := range objectsOf(*work, step) {
			l.object(step.Undo, o)
		}
	}
	for _, split := range work.Traffic {
		if text := splitText(split); l.news(topic{subject: split.Namespace + "/" + split.Service, aspect: "traffic"}, text) {
			l.say(text)
		}
	}
	phase, title := string(work.Phase), work.Title()
	switch {
	case title == "" || !l.news(topic{subject: title, aspect: "phase"}, phase):
	case work.Phase == v1alpha1.PhaseWaiting:
		l.say(title + ": " + phase + ": " + work.Message)
	case !work.FinishedAt.IsZero():
		l.say(title + ": " + phase)
	}
}

func (l *lines) step(title string, step report.Step) {
	for _, signal := range step.Signals {
		if text := signalText(signal); l.news(topic{step.Name, title, text}, text) {
			l.say(step.Name + " " + text)
		}
	}
	// Until it has a message, all that a step that has just begun can say is that it has.
	quiet := step.Message == "" && (step.Attempts == 0 || step.State == v1alpha1.StepRunning)
	// The objects of hooks come and go in a moment, and matter only if that fails.
	if step.Is(program.Prepare) && step.State != v1alpha1.StepFailed && step.State != v1alpha1.StepIgnored {
		return
	}
	if text := joined(": ", string(step.State), step.Message); !quiet && l.news(topic{step.Name, title, "state"}, text) {
		l.say(step.Name + " " + text)
	}
}

func (l *lines) Output(step, line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.closed {
		l.print(l.stamp() + l.outputLine(step, line))
	}
}

func (l *lines) object(undo bool, o report.Object) {
	// Many steps may look at one object, and find it as it was.
	step, name := strconv.FormatBool(undo), nameOf(o, l.namespace)
	if o.State == v1alpha1.ObjectPending && l.said[topic{step, name + o.Group, "state"}] != "" {
		return
	}
	text := joined(": ", o.StateWord(), o.Message)
	// What a pending object waits for shrinks all the time, and is no news.
	gist := text
	if o.State == v1alpha1.ObjectPending {
		gist = string(o.State)
	}
	if l.news(topic{step, name + o.Group, "state"}, gist) {
		l.say(name + " " + text)
	}
	// A crash loop prints much the same again and again; the last log comes with the verdict.
	if o.Log != "" && o.State != v1alpha1.ObjectFailed && l.news(topic{step, name + o.Group, "log"}, "shown") {
		l.print(l.logLines("         ", o.Log)...)
	}
}

func (l *lines) news(about topic, text string) bool {
	if l.said[about] == text {
		return false
	}
	l.said[about] = text
	return true
}

func (l *lines) say(text string) { l.print(l.stamp() + l.paint(plain, text)) }

func (l *lines) stamp() string { return fmt.Sprintf("%6.1fs  ", time.Since(l.began).Seconds()) }

func (l *lines) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
}

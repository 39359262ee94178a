package view

import (
	"fmt"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
)

// lines prints one plain line for each change, as a CI log wants it.
type lines struct {
	Printer
	namespace string
	began     time.Time
	said      map[topic]string
}

// topic is something whose changes are told.
type topic struct {
	step, subject, aspect string
}

func (l *lines) Update(work *report.Release, notice string) {
	if l.news(topic{aspect: "notice"}, notice) && notice != "" {
		l.say(notice)
	}
	if work == nil {
		return
	}
	undoing := false
	for _, step := range work.Steps {
		if step.Undo && !undoing && l.news(topic{aspect: "undo"}, "begun") {
			l.say(fmt.Sprintf("rolling back to release %d", work.Baseline))
		}
		undoing = step.Undo
		for _, o := range objectsOf(*work, step) {
			l.object(step.Name, o)
		}
	}
	if phase := string(work.Phase); work.Number != 0 && l.news(topic{aspect: "phase"}, phase) && !work.FinishedAt.IsZero() {
		l.say(fmt.Sprintf("release %d: %s", work.Number, phase))
	}
}

func (l *lines) object(step string, o report.Object) {
	name := nameOf(o, l.namespace)
	text := joined(": ", stateOf(o), o.Message)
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

func (l *lines) say(text string) {
	l.print(fmt.Sprintf("%6.1fs  %s", time.Since(l.began).Seconds(), l.paint(plain, text)))
}

func (*lines) Close() {}

package web

import (
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/stringsx"
	"sluice.dev/sluice/internal/web/picture"
)

// maxExcerpt is the most bytes of a message that a table shows.
const maxExcerpt = 300

var templateFuncs = template.FuncMap{
	"badgeOf":         func(state viewModel) badge { return badgeOf(fmt.Sprint(state)) },
	"timestamp":       func(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) },
	"elapsed":         elapsed,
	"diffLines":       diffLines,
	"lower":           strings.ToLower,
	"join":            strings.Join,
	"objectState":     report.Object.StateWord,
	"bar":             picture.Bar,
	"bars":            picture.Bars,
	"describePin":     describePin,
	"describeSplit":   describeSplit,
	"describeHeaders": describeHeaders,
	"imagesOf":        func(c report.Contents) imageList { return compareImages(report.Contents{}, c) },
	"excerpt":         func(text string) string { return stringsx.Truncate(text, maxExcerpt) },
	"count":           count,
	"capitalize":      stringsx.Capitalize,
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// badge is how a state is displayed. The tone selects an icon as well as a color, so the color is never the only cue.
type badge struct{ Word, Tone string }

// The states that the dashboard shows in place of a phase or state that would mislead.
const (
	// stateNotReady is a complete release whose objects are degraded.
	stateNotReady = "Not ready"
	// stateNotAdvancing is work that has something to do, and no process to do it.
	stateNotAdvancing = "Not advancing"
	// stateTimedOut is work whose gate has timed out while no process was running.
	stateTimedOut = "Timed out"
)

func badgeOf(state string) badge {
	b := badge{state, picture.ToneOf(state)}
	switch v1alpha1.Phase(state) {
	case v1alpha1.PhaseRolledBack:
		b.Word = "Rolled back"
	case v1alpha1.PhaseRollingBack:
		b.Word = "Rolling back"
	case stateNotReady, stateTimedOut:
		b.Tone = "bad"
	case stateNotAdvancing, report.StepAborted:
		b.Tone = "warn"
	}
	return b
}

// describePin returns a text such as "release 3 gets 10% and requests with x-beta: yes".
func describePin(pin v1alpha1.Pin) string {
	var gets []string
	if pin.Weight > 0 || len(pin.Headers) == 0 {
		gets = append(gets, fmt.Sprintf("%d%%", pin.Weight))
	}
	if len(pin.Headers) > 0 {
		gets = append(gets, describeHeaders(pin.Headers))
	}
	return fmt.Sprintf("release %d gets %s", pin.Release, strings.Join(gets, " and "))
}

func describeHeaders(headers map[string]string) string {
	pairs := slicesx.Map(slices.Sorted(maps.Keys(headers)), func(name string) string { return name + ": " + headers[name] })
	return "requests with " + strings.Join(pairs, ", ")
}

// describeSplit returns a text such as "#1 by header · 75% #4 · 25% #5".
func describeSplit(split v1alpha1.Split) string {
	return strings.Join(slicesx.Map(picture.Bar(split), func(s picture.Segment) string {
		if s.OnlyByHeader() {
			return fmt.Sprintf("#%d by header", s.Release)
		}
		return fmt.Sprintf("%d%% #%d", s.Weight, s.Release)
	}), " · ")
}

func elapsed(from, to time.Time) string {
	switch d := to.Sub(from); {
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", max(d, 0).Seconds())
	case d < time.Hour:
		return fmt.Sprintf("%dm %ds", d/time.Minute, d%time.Minute/time.Second)
	default:
		return fmt.Sprintf("%dh %dm", d/time.Hour, d%time.Hour/time.Minute)
	}
}

type diffLine struct{ Class, Text string }

var diffClasses = map[byte]string{'+': "added", '-': "removed", '@': "hunk"}

// diffLines splits a diff into lines with CSS classes. It truncates very long diffs, such as that of a CRD.
func diffLines(diff string) []diffLine {
	const maxLines = 400
	var lines []diffLine
	for line := range strings.Lines(diff) {
		if len(lines) == maxLines {
			return append(lines, diffLine{"hunk", fmt.Sprintf("… and %d more lines; the API returns all\n", strings.Count(diff, "\n")-maxLines)})
		}
		lines = append(lines, diffLine{diffClasses[line[0]], line})
	}
	return lines
}

package web

import (
	"fmt"
	"html/template"
	"strings"
	"time"
	"unicode/utf8"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/web/picture"
)

var functions = template.FuncMap{
	"state":       func(state viewModel) badge { return badgeOf(fmt.Sprint(state)) },
	"stamp":       func(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) },
	"took":        took,
	"lines":       diffLines,
	"lower":       strings.ToLower,
	"join":        strings.Join,
	"objectState": report.Object.StateWord,
	"bar":         picture.Bar,
	"count":       count,
	"upper":       capitalize,
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func capitalize(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToUpper(text[:size]) + text[size:]
}

// badge is a state as it is shown: always a word and a sign, besides the colour of its tone.
type badge struct{ Word, Tone string }

func badgeOf(state string) badge {
	b := badge{state, picture.ToneOf(state)}
	switch v1alpha1.Phase(state) {
	case v1alpha1.PhaseRolledBack:
		b.Word = "Rolled back"
	case v1alpha1.PhaseRollingBack:
		b.Word = "Rolling back"
	}
	return b
}

func took(from, to time.Time) string {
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

// diffLines cuts short the diff of an object such as a CRD, which nobody reads to its end in a page.
func diffLines(diff string) []diffLine {
	const most = 400
	var lines []diffLine
	for line := range strings.Lines(diff) {
		if len(lines) == most {
			return append(lines, diffLine{"hunk", fmt.Sprintf("… and %d more lines, which the API has\n", strings.Count(diff, "\n")-most)})
		}
		lines = append(lines, diffLine{diffClasses[line[0]], line})
	}
	return lines
}

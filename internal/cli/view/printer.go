// Package view writes Sluice's output for people. Whatever it is given may come
// from a manifest, a log or a cluster, and reaches the terminal as text only.
package view

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/report"
)

// Printer writes to one stream, in colour if that is a terminal.
type Printer struct {
	w      io.Writer
	colour bool
}

// For returns the printer of a stream.
func For(w io.Writer) Printer {
	return Printer{w: w, colour: IsTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal[T any](stream T) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

type style = ansi.Style

var (
	plain  style
	bold   = style{}.Bold()
	faint  = style{}.Faint()
	red    = style{}.ForegroundColor(ansi.Red)
	green  = style{}.ForegroundColor(ansi.Green)
	yellow = style{}.ForegroundColor(ansi.Yellow)
	cyan   = style{}.ForegroundColor(ansi.Cyan)
)

// paint is the one way by which text becomes output.
func (p Printer) paint(s style, text string) string {
	text = defuse(text)
	if !p.colour || len(s) == 0 || text == "" {
		return text
	}
	return s.Styled(text)
}

// defuse makes one line of text that cannot move the cursor, set colours or reorder what is around it.
func defuse(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, ansi.Strip(strings.ToValidUTF8(text, string(unicode.ReplacementChar))))
}

// print writes lines that have been painted. There is nowhere to report a stream that fails.
func (p Printer) print(lines ...string) {
	if len(lines) > 0 {
		_, _ = io.WriteString(p.w, strings.Join(lines, "\n")+"\n")
	}
}

// Note prints a line.
func (p Printer) Note(text string) { p.print(p.paint(plain, text)) }

// Success prints a line of good news.
func (p Printer) Success(text string) { p.print(p.paint(green, "✓ ") + p.paint(plain, text)) }

// Warning prints a warning.
func (p Printer) Warning(text string) { p.print(p.paint(yellow, "warning: ") + p.paint(plain, text)) }

// logLines returns a log as a quotation.
func (p Printer) logLines(indent, log string) []string {
	var lines []string
	for line := range strings.Lines(log) {
		lines = append(lines, indent+p.paint(faint, "│ ")+p.paint(plain, strings.TrimRight(line, "\r\n")))
	}
	return lines
}

// nameOf returns kind/name, with the namespace if it is not the one in view.
func nameOf(o report.Object, home string) string {
	return nameOfRef(bundle.Ref{Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}, home)
}

func nameOfRef(ref bundle.Ref, home string) string {
	if home == "" || ref.Namespace == "" || ref.Namespace == home {
		return ref.String()
	}
	return fmt.Sprintf("%s (in %s)", ref, ref.Namespace)
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// took returns the time between two moments, or "" if either is unknown.
func took(from, to time.Time) string {
	if from.IsZero() || to.IsZero() {
		return ""
	}
	if d := to.Sub(from); d < time.Minute {
		return fmt.Sprintf("%.1fs", max(0, d.Seconds()))
	}
	return to.Sub(from).Round(time.Second).String()
}

func joined(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

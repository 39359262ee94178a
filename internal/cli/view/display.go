package view

import (
	"io"
	"os"
	"time"

	"sluice.dev/sluice/internal/report"
)

// Display shows work as it goes on.
type Display interface {
	// Update takes the latest state, which may be nil, and a notice about the following itself, which may be empty.
	Update(work *report.Release, notice string)
	// Output shows a line that a step has printed. It may be called from any goroutine, also after Close.
	Output(step, line string)
	// Close leaves the last state on the screen.
	Close()
}

// NewDisplay returns a live tree for a terminal, and plain lines for anything else.
func NewDisplay(w io.Writer, title, namespace string) Display {
	if file, ok := w.(*os.File); ok && IsTerminal(file) && os.Getenv("TERM") != "dumb" {
		return newLive(file, tree{Printer: For(w), title: title, namespace: namespace})
	}
	return &lines{Printer: Printer{w: w}, namespace: namespace, began: time.Now(), said: map[topic]string{}}
}

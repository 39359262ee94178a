package view

import (
	"os"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"sluice.dev/sluice/internal/report"
)

const frameInterval = 120 * time.Millisecond

var spinnerFrames = strings.Split("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏", "")

// live redraws a tree in place. It neither reads the terminal nor changes its
// modes, so stdin stays free for manifests and a killed process leaves nothing to reset.
type live struct {
	terminal *os.File
	tree     tree
	began    time.Time
	// drawn is the number of lines of the last frame.
	drawn      int
	stop, done chan struct{}

	mu     sync.Mutex
	work   *report.Release
	notice string
	// output holds the lines that go above the next frame, and stay.
	output []string
}

func newLive(terminal *os.File, t tree) *live {
	l := &live{terminal: terminal, tree: t, began: time.Now(), stop: make(chan struct{}), done: make(chan struct{})}
	go l.animate()
	return l
}

func (l *live) Update(work *report.Release, notice string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.work, l.notice = work, notice
}

func (l *live) Output(step, line string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.output = append(l.output, l.tree.outputLine(step, line))
}

func (l *live) Close() {
	close(l.stop)
	<-l.done
}

func (l *live) animate() {
	defer close(l.done)
	ticker := time.NewTicker(frameInterval)
	defer ticker.Stop()
	for frame := 0; ; frame++ {
		select {
		case <-l.stop:
			l.draw("…", true)
			return
		case <-ticker.C:
			l.draw(spinnerFrames[frame%len(spinnerFrames)], false)
		}
	}
}

func (l *live) draw(spinner string, last bool) {
	width, height, err := term.GetSize(int(l.terminal.Fd()))
	if err != nil || width == 0 || height == 0 {
		width, height = 80, 24
	}
	l.mu.Lock()
	work, notice, output := l.work, l.notice, l.output
	l.output = nil
	l.mu.Unlock()

	t := l.tree
	t.spinner, t.height = spinner, max(1, height-2)
	var lines []string
	if work != nil {
		lines = t.lines(*work)
		lines[0] += t.paint(faint, " · "+took(l.began, time.Now()))
		lines = lines[:min(len(lines), t.height)]
	}
	if notice != "" && !last {
		lines = append(lines, t.paint(yellow, notice))
	}

	var frame strings.Builder
	frame.WriteByte('\r')
	if l.drawn > 0 {
		frame.WriteString(ansi.CursorUp(l.drawn))
	}
	for _, line := range output {
		frame.WriteString(line + ansi.EraseLineRight + "\n")
	}
	for _, line := range lines {
		// A line that wrapped would put the next frame out of place.
		frame.WriteString(ansi.Truncate(line, width-1, "…") + ansi.EraseLineRight + "\n")
	}
	frame.WriteString(ansi.EraseScreenBelow)
	l.drawn = len(lines)
	_, _ = l.terminal.WriteString(frame.String())
}

package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
)

// Command returns a command line for the application in view.
type Command func(verb string, args ...string) string

// Log prints a step's output. Only a terminal is kept from its control characters.
func (p Printer) Log(text string) {
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		if IsTerminal(p.w) {
			line = p.paint(plain, line)
		}
		p.print(line)
	}
}

func (p Printer) outputLine(step, line string) string {
	return p.paint(faint, step+" │ ") + p.paint(plain, line)
}

// ofObjects reports whether a step is told by its objects, and not by its own message.
func ofObjects(step report.Step) bool { return step.Is(program.Converge) || step.Is(program.Watch) }

// signalText says who gave a signal, when and why.
func signalText(signal report.Signal) string {
	word := "approved"
	if signal.Status == v1alpha1.SignalFailure {
		word = "rejected"
	}
	return joined(": ", fmt.Sprintf("%s by %s at %s", word, signal.By, signal.At.Format(time.RFC3339)), signal.Reason)
}

// ReleaseFlag returns the flag that ties a command to a release.
func ReleaseFlag(work report.Release) string {
	if work.Number == 0 || work.IsRun() {
		return ""
	}
	return fmt.Sprintf(" --release %d", work.Number)
}

// WayOn returns the command that work waits for.
func WayOn(work report.Release, command Command) string {
	way := command("promote")
	if i := slices.IndexFunc(work.Steps, waitingGate); i >= 0 {
		way = command("approve", approval(work.Steps[i])...)
	}
	return way + ReleaseFlag(work)
}

func approval(gate report.Step) []string {
	args := []string{gate.Name}
	for _, key := range gate.Asks {
		args = append(args, "--data", key+"=…")
	}
	return args
}

func waitingGate(step report.Step) bool {
	return step.Is(program.Gate) && step.State == v1alpha1.StepRunning
}

// waysOn says what work that waits for somebody waits for, and how to give it.
func (p Printer) waysOn(work report.Release, command Command) {
	line := func(verb string, args ...string) string {
		return "`" + command(verb, args...) + ReleaseFlag(work) + "`"
	}
	if work.Uncounted {
		p.next(line("resume") + " acts on the signals that have come.")
		return
	}
	for _, gate := range work.Steps {
		if !waitingGate(gate) {
			continue
		}
		if len(gate.Approvers) > 0 {
			p.Note("Gate " + gate.Name + " takes approvals from " + strings.Join(gate.Approvers, ", ") + ".")
		}
		p.next(line("approve", approval(gate)...) + ", or " + line("reject", gate.Name) + ".")
	}
	if work.TargetStep != "" && work.AchievedStep == work.TargetStep {
		p.next(line("promote") + " goes on by one step, or with --full to the end; " + line("abort") + " undoes it.")
	}
}

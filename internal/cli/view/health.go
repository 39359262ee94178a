package view

import (
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/stringsx"
)

// health prints the line of `sluice status` on live health.
func (p Printer) health(app report.Application) {
	s := yellow
	switch app.Health.State {
	case report.Healthy:
		s = green
	case report.Degraded:
		s = red
	}
	p.print(p.paint(plain, "Health: ") + p.paint(s, joinNonEmpty(": ", string(app.Health.State), app.Health.Message)))
}

// drift prints the lines of `sluice status` on drift.
func (p Printer) drift(app report.Application) {
	if len(app.Drift) > 0 {
		p.print(p.paint(yellow, "Drift:"))
	}
	for _, drift := range app.Drift {
		p.print("  " + p.paint(bold, nameOfRef(drift.Ref, app.Namespace)) + ": " + p.paint(plain, drift.Description()))
	}
	p.notChecked(app.DriftNotChecked)
}

func (p Printer) notChecked(skipped []report.NotChecked) {
	if len(skipped) > 0 {
		names := slicesx.Map(skipped, report.NotChecked.String)
		p.print(p.paint(faint, "Not checked for drift: "+stringsx.JoinFirst(names, maxListed, ", ")))
	}
}

// readyWord returns the READY column of `sluice list`, in the words of a Kubernetes condition.
func readyWord(app report.Summary) string {
	switch {
	case app.Ready:
		return "True"
	case app.Health.State == report.Unknown && app.Current != 0:
		return "Unknown"
	}
	return "False"
}

package view

import (
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
)

// Status prints the output of `sluice status`. With verbose, it shows every task and object.
func (p Printer) Status(app report.Application, command Command, verbose bool) {
	summary, s := "no release has completed", red
	switch {
	case app.Ready:
		summary, s = fmt.Sprintf("release %d is current, and ready", app.Current), green
	case app.Current != 0 && app.Health.State == report.Unknown:
		summary, s = fmt.Sprintf("release %d is current", app.Current), yellow
	case app.Current != 0:
		summary = fmt.Sprintf("release %d is current, and not ready", app.Current)
	}
	p.print(p.paint(bold, app.Application) + p.paint(plain, " in "+app.Namespace+": ") + p.paint(s, summary))
	p.health(app)
	p.live(app, command)
	p.drift(app)
	if app.Message != "" {
		p.Warning(app.Message)
	}
	needsDriver := app.Deleting || app.Release == nil
	for _, work := range slices.Concat([]*report.Release{app.Release}, app.OtherRuns, []*report.Release{app.Run}) {
		if work == nil {
			continue
		}
		p.print("")
		p.print(tree{Printer: p, namespace: app.Namespace, spinner: "…"}.lines(*work, rowsOf(*work, verbose, nil))...)
		if work.Message != "" && !work.HasFailed() {
			p.print("", p.paint(plain, work.Message))
		}
		if work.Phase == v1alpha1.PhaseWaiting {
			p.unblockHints(*work, command)
		}
		needsDriver = needsDriver || (work.FinishedAt.IsZero() && !onlyNeedsCommand(app, *work))
	}
	if len(app.Traffic) > 0 {
		p.print("")
		p.liveSplits(app)
	}
	if needsDriver {
		p.print("", p.driverLine(app, command))
	}
}

// onlyNeedsCommand reports whether a Release or Run needs no process until someone runs the command that unblockHints has
// printed, because approve and promote also run the release.
func onlyNeedsCommand(app report.Application, work report.Release) bool {
	switch {
	case work.Phase != v1alpha1.PhaseWaiting:
		return false
	case report.AtTargetStep(work):
		return true
	// The controller holds no Lease while a release waits, so only an approval that it has not counted shows that it is down.
	case app.Driver != "" || (app.ServiceAccount != "" && work.Uncounted):
		return false
	}
	// A background step, such as a check, does not advance while the release waits.
	return !slices.ContainsFunc(work.Steps, func(step report.Step) bool {
		return step.State == v1alpha1.StepRunning && !step.AwaitsApproval() && !program.Op(step.Action).OnlyMonitors()
	})
}

// driverLine says which process is running the application's unfinished work, or how to start one.
func (p Printer) driverLine(app report.Application, command Command) string {
	switch {
	case app.Deleting && app.Run != nil && app.Run.Reason == report.ReasonDeletion && app.Run.Phase == v1alpha1.PhaseFailed:
		return p.paint(yellow, DeleteHooksFailedHint(command))
	case app.Driver != "" && app.ServiceAccount != "":
		return p.paint(plain, "It is being run by "+app.Driver+" (host/process ID/suffix).")
	case app.Driver != "":
		return p.paint(plain, "It is being run by "+app.Driver+" (host/process ID/suffix). "+
			"If that process has died, run `"+command("resume")+"`.")
	case app.ServiceAccount != "":
		return p.paint(yellow, "The controller is not running this release. If the controller is down, "+
			"or its --selector excludes this application, run `"+command("resume", "--local")+"`.")
	}
	if app.Release != nil && app.Release.Lockstep {
		return p.paint(yellow, "Not advancing: no sluice process is running. "+LockstepHint)
	}
	return p.paint(yellow, "Not advancing: no sluice process is running. Run `"+command("resume")+"` to continue.")
}

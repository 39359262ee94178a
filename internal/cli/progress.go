package cli

import (
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/report"
)

// controllerGrace is how long the controller may take to pick up a release before the CLI says that it is waiting for it.
const controllerGrace = 5 * time.Second

// progressDisplay shows the engine's progress, and remembers the last state of the work.
type progressDisplay struct {
	view.Display
	work *report.Release
	// command, if set, enables the hint that says which command a waiting release needs.
	command view.Command
	// lastDriven is when a process was last seen running the release.
	lastDriven time.Time
	// frozenUntil is set while a freeze window blocks the release.
	frozenUntil time.Time
}

func newDisplay(env *environment, title, namespace string) *progressDisplay {
	return &progressDisplay{Display: view.NewDisplay(env.Err, title, namespace, env.verbose), lastDriven: time.Now()}
}

func (d *progressDisplay) show(p engine.Progress) {
	if p.Work != nil {
		d.work = p.Work
	}
	if !p.Controlled || p.Driver != "" || p.NeedsNoLease {
		d.lastDriven = time.Now()
	}
	d.frozenUntil = p.FrozenUntil
	var notice string
	switch {
	case p.Retrying != nil:
		notice = "retrying: " + rootCause(p.Retrying).Error()
	case !p.FrozenUntil.IsZero():
		notice = d.frozenNotice(p)
	case time.Since(d.lastDriven) > controllerGrace:
		notice = "waiting for the controller; if it is down or its --selector excludes this application, use --local to run the release here"
	case d.work != nil && d.work.Lockstep && report.AtTargetStep(*d.work):
		notice = "waiting for its pipeline, which keeps it in lockstep; it is safe to stop this command"
	case d.work != nil && d.work.Phase == v1alpha1.PhaseWaiting && d.command != nil:
		notice = "waiting for `" + view.UnblockCommand(*d.work, d.command) + "`; it is safe to stop this command"
	case p.Driver != "" && p.Controlled:
		notice = "following the controller; it is safe to stop this command"
	case p.Driver != "":
		notice = "following " + p.Driver + ", which is running the release; if that process dies, this one takes over in a few seconds"
	}
	d.Update(d.work, notice)
}

func (d *progressDisplay) frozenNotice(p engine.Progress) string {
	frozen := history.FrozenError{Until: p.FrozenUntil}.Error()
	if p.Controlled {
		return frozen + "; the controller starts the release then, so it is safe to stop this command"
	}
	return frozen + "; if this command has ended by then, the release only starts when you run `sluice resume`"
}

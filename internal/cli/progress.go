package cli

import (
	"context"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/pipeline"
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
	// pauseEnded is set if the work's status says Waiting only because its driver has not yet seen a request.
	pauseEnded bool
}

func newDisplay(env *environment, title, namespace string) *progressDisplay {
	return &progressDisplay{Display: view.NewDisplay(env.Err, title, namespace, env.verbose), lastDriven: time.Now()}
}

func (d *progressDisplay) show(p engine.Progress) {
	if p.Work != nil {
		d.work = p.Work
	}
	if d.pauseEnded && d.work != nil && d.work.Phase == v1alpha1.PhaseWaiting {
		d.work = new(*d.work)
		d.work.Phase, d.work.Message = v1alpha1.PhaseProgressing, ""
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

// hidingEndedPause is for a goal that does not wait for the work's driver to see a promotion, an approval or an abort. It keeps
// the display from ending with the pause that the status describes, if that status is older than such a request.
func (d *progressDisplay) hidingEndedPause(ctx context.Context, e *engine.Engine, goal engine.Goal) engine.Goal {
	return func(s engine.State) (*history.Work, bool, error) {
		w, done, err := goal(s)
		if done && err == nil && w != nil && w.Status.Phase == v1alpha1.PhaseWaiting {
			// The request is recorded, so a failure to read must not fail the command.
			paused, readErr := isStillPaused(ctx, e, s, w)
			d.pauseEnded = readErr == nil && !paused
		}
		return w, done, err
	}
}

// isStillPaused reports whether --wait=gate would stop at the work's present status.
func isStillPaused(ctx context.Context, e *engine.Engine, s engine.State, w *history.Work) (bool, error) {
	if pipeline.Of(e) == nil {
		return ops.IsPaused(ctx, e, w, s.Driving)
	}
	_, paused, err := pipeline.UntilPaused(ctx, e, func(engine.State) (*history.Work, bool, error) { return w, false, nil })(s)
	return paused, err
}

func (d *progressDisplay) frozenNotice(p engine.Progress) string {
	frozen := history.FrozenError{Until: p.FrozenUntil}.Error()
	if p.Controlled {
		return frozen + "; the controller starts the release then, so it is safe to stop this command"
	}
	return frozen + "; if this command has ended by then, the release only starts when you run `sluice resume`"
}

package ops

import (
	"context"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/problem"
)

// Run runs a flow against the current release.
func Run(ctx context.Context, e *engine.Engine, flow string) (engine.Goal, error) {
	var goal engine.Goal
	err := racing(func() error {
		r, err := Existing(ctx, e)
		if err == nil {
			err = refuseIfDeleting(e, r)
		}
		switch {
		case err != nil:
			return err
		case flow == "":
			return problem.New("the flow has no name", "Name one of spec.flows.")
		case r.History.Current() == nil:
			return problem.New("no release of "+e.Key.Name+" has completed, so there is none to run it against", SeeStatus(e.Key))
		}
		by := caller(ctx, e)
		run, err := startRun(ctx, e, r, func() error {
			_, err := e.StartRun(ctx, r, flow, by)
			return err
		}, func(made v1alpha1.RunSpec) bool { return made.Flow == flow && made.RequestedBy == by })
		if err == nil {
			goal = finished(run.UID)
		}
		return err
	})
	return goal, err
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
)

// conclusion says why the following ended badly, and what to do next.
func conclusion(ctx context.Context, env *environment, e *engine.Engine, err error, work *report.Release) error {
	resume := ops.Command(e.Key, "resume")
	carryOn := fmt.Sprintf("`%s` carries on.", resume)
	if work != nil && view.ReleaseFlag(*work) != "" {
		carryOn = fmt.Sprintf("`%s --release %d` carries on; `%s --release %[2]d` undoes it.", resume, work.Number, ops.Command(e.Key, "abort"))
	}
	if work != nil && work.Phase == v1alpha1.PhaseWaiting {
		carryOn = fmt.Sprintf("It waits for `%s`.", view.WayOn(*work, commandFor(e)))
	}
	var failure *ops.Failure
	switch {
	case errors.As(err, &failure):
		return failed(e, failure, work)
	case errors.Is(err, errTimeout):
		return &ending{code: exitTimeout, message: "--timeout ran out before it was done", causes: unfinished(work), next: carryOn}
	case ctx.Err() != nil:
		return &ending{code: exitInterrupted, message: "interrupted", next: carryOn}
	case errors.As(err, new(problem.List)):
		return err
	}
	end := env.explain(err)
	end.code, end.next = exitFailed, end.next+" Then "+carryOn
	return end
}

func failed(e *engine.Engine, failure *ops.Failure, work *report.Release) error {
	status := ops.SeeStatus(e.Key)
	end := &ending{code: exitFailed, message: failure.Message, next: status}
	if end.causes = blamed(work); len(end.causes) > 0 {
		end.next = "Mend the cause, and run the command again. " + status
	}
	if failure.Work == nil {
		end.next = cmp.Or(failure.Next, end.next)
		return end
	}
	recorded := report.OfStatus(failure.Work.Status)
	end.steps = slices.DeleteFunc(slices.Clone(recorded.Steps), func(s report.Step) bool {
		return s.State != v1alpha1.StepFailed || s.Is(program.Converge) || s.Is(program.Watch)
	})
	if failure.Work.Run != nil {
		return runFailed(e, failure, end)
	}
	release := failure.Work.Release
	name, cause := fmt.Sprintf("release %d of %s", release.Spec.Number, e.Key.Name), ": "+failure.Message
	if len(end.causes)+len(end.steps) > 0 && !release.Spec.Abort {
		cause = ""
	}
	switch release.Status.Phase {
	case v1alpha1.PhaseRolledBack:
		end.message = name + " failed and was rolled back" + cause
		end.next = view.Capital(view.Restored(release.Spec.Baseline)) + ". Mend the cause, then deploy again."
		if release.Spec.Abort && len(end.causes) == 0 {
			end.message = name + " was aborted and rolled back"
			end.next = view.Capital(view.Restored(release.Spec.Baseline)) + ". Deploy again when it should go ahead."
		}
	case v1alpha1.PhaseSuperseded:
		end.message, end.causes, end.steps = name+" was "+failure.Message, nil, nil
	case v1alpha1.PhaseComplete:
		end.message, end.next = name+cause, fmt.Sprintf("`%s` goes back.", ops.Command(e.Key, "rollback"))
	default:
		end.message = name + " failed" + cause
		if recorded.TriedRestore() {
			end.message = name + " failed, and so did its rollback" + cause
		}
		wayOut := fmt.Sprintf("`%s` removes it.", ops.Command(e.Key, "delete"))
		if release.Spec.Baseline != 0 {
			wayOut = fmt.Sprintf("`%s` goes back to release %d.", ops.Command(e.Key, "rollback"), release.Spec.Baseline)
		}
		end.next = "All is left in place, to be looked at. Mend the cause, then deploy again; or " + wayOut
	}
	return end
}

func runFailed(e *engine.Engine, failure *ops.Failure, end *ending) error {
	run := failure.Work.Run
	name := report.OfRun(run, run.Status).Title() + " of " + e.Key.Name
	switch {
	case run.Status.Phase == v1alpha1.PhaseSuperseded:
		end.message, end.steps = name+" was "+end.message, nil
		return end
	case run.Status.Phase == v1alpha1.PhaseComplete:
		end.message = name + ": " + end.message
		return end
	case len(end.steps) > 0:
		end.message = name + " failed"
	default:
		end.message = name + " failed: " + end.message
	}
	end.next = cmp.Or(failure.Next, "Mend the cause, then run it again.")
	if run.Spec.Deletion != "" && failure.Next == "" {
		end.next = fmt.Sprintf("Nothing was removed. `%s` tries again, and with --no-hooks goes on without them.", ops.Command(e.Key, "delete"))
	}
	return end
}

func blamed(work *report.Release) []report.Object {
	return objectsOf(work, func(o report.Object) bool { return o.State == v1alpha1.ObjectFailed })
}

func unfinished(work *report.Release) []report.Object {
	return objectsOf(work, func(o report.Object) bool {
		return o.State == v1alpha1.ObjectFailed || (o.State == v1alpha1.ObjectProgressing && !o.Unverified)
	})
}

func objectsOf(work *report.Release, wanted func(report.Object) bool) []report.Object {
	if work == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Concat(work.Objects, work.Restored, work.Removed), func(o report.Object) bool { return !wanted(o) })
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/stringsx"
)

// explainFollowError turns the error that ended engine.Follow into a message, an exit code and a next step.
// work is the last state that was displayed, and may be nil.
func explainFollowError(ctx context.Context, env *environment, e *engine.Engine, err error, work *report.Release) error {
	command := commandFor(e)
	next := fmt.Sprintf("Run `%s` to continue.", command("resume"))
	if work != nil && view.ReleaseFlag(*work) != "" {
		next = fmt.Sprintf("Run `%[1]s%[3]s` to continue, or `%[2]s%[3]s` to roll back.",
			command("resume"), command("abort"), view.ReleaseFlag(*work))
	}
	if work != nil && work.Phase == v1alpha1.PhaseWaiting {
		next = fmt.Sprintf("It is waiting for `%s`.", view.UnblockCommand(*work, command))
	}
	var failure *ops.Failure
	switch {
	case errors.As(err, &failure):
		return explainFailure(e, failure, work)
	case errors.Is(err, errTimeout):
		return &exitError{code: exitTimeout, message: "--timeout ran out before it was done", causes: unreadyObjects(work), next: next}
	case ctx.Err() != nil:
		return &exitError{code: exitInterrupted, message: "interrupted", next: next}
	case problem.Is(err):
		return err
	}
	exit := env.explain(err)
	exit.code = exitFailed
	// The release is deleted with its namespace, so there is nothing to continue.
	if !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		exit.next += " " + next
	}
	return exit
}

// explainFailure describes a request that Sluice carried out and that did not succeed, such as a release that was rolled back.
func explainFailure(e *engine.Engine, failure *ops.Failure, work *report.Release) error {
	exit := &exitError{code: exitFailed, message: failure.Message, causes: failedObjects(work), next: ops.SeeStatus(e.Key)}
	hasFailedObjects := len(exit.causes) > 0
	if hasFailedObjects {
		exit.next = "Fix the cause, then run the command again. " + exit.next
	}
	if failure.Work == nil {
		exit.next = cmp.Or(failure.Next, exit.next)
		return exit
	}
	recorded := report.OfStatus(failure.Work.Status)
	if work != nil {
		// The displayed state lists every object, and the stored status only 200.
		exit.causes = report.Causes(*work)
	} else {
		exit.causes = report.Causes(recorded)
	}
	if failure.Work.Run != nil {
		return explainRunFailure(e, failure, exit)
	}

	release, command := failure.Work.Release, commandFor(e)
	name := fmt.Sprintf("release %d of %s", release.Spec.Number, e.Key.Name)
	// The failed objects and steps are listed below the message, and already give the cause.
	cause := ": " + failure.Message
	if len(exit.causes) > 0 && !release.Spec.Abort {
		cause = ""
	}
	switch release.Status.Phase {
	case v1alpha1.PhaseRolledBack:
		restored := stringsx.Capitalize(view.Restored(release.Spec.Baseline))
		exit.message = name + " failed and was rolled back" + cause
		exit.next = restored + ". Fix the cause, then deploy again."
		if release.Spec.Abort && !hasFailedObjects {
			exit.message = name + " was aborted and rolled back"
			exit.next = restored + ". Deploy again when you are ready."
		}
	case v1alpha1.PhaseSuperseded:
		return &exitError{code: exitFailed, message: name + " was " + failure.Message, next: exit.next}
	case v1alpha1.PhaseComplete:
		exit.message = name + cause
		exit.next = fmt.Sprintf("Run `%s` to return to the previous release.", command("rollback"))
	default:
		exit.message = name + " failed" + cause
		if recorded.TriedRestore() {
			exit.message = name + " failed, and so did its rollback" + cause
		}
		exit.next = nextAfterFailedRelease(release.Spec.Baseline, recorded.TriedRestore(), command)
	}
	return exit
}

// nextAfterFailedRelease returns the next step after a release that has failed and is not rolled back.
func nextAfterFailedRelease(baseline int32, rollbackFailed bool, command view.Command) string {
	const inspect = "The objects are left as they are for you to inspect. Fix the cause, then deploy again, or run "
	switch {
	case baseline == 0:
		return inspect + fmt.Sprintf("`%s` to remove the application.", command("delete"))
	case rollbackFailed:
		return fmt.Sprintf("Release %d could not be restored. Deploy a version that works, or fix what stopped the rollback and run `%s`.",
			baseline, command("rollback"))
	}
	return inspect + fmt.Sprintf("`%s` to return to release %d.", command("rollback"), baseline)
}

// explainRunFailure fills in the message and the next step for a Run: a flow, a change of pins, a repair, or the delete hooks.
func explainRunFailure(e *engine.Engine, failure *ops.Failure, exit *exitError) error {
	run := failure.Work.Run
	name := report.OfRun(run, run.Status).Title() + " of " + e.Key.Name
	switch {
	case run.Status.Phase == v1alpha1.PhaseSuperseded:
		exit.message = name + " was " + exit.message
		exit.causes = nil
		return exit
	case run.Status.Phase == v1alpha1.PhaseComplete:
		exit.message = name + ": " + exit.message
		return exit
	case len(exit.causes) > 0:
		exit.message = name + " failed"
	default:
		exit.message = name + " failed: " + exit.message
	}
	exit.next = cmp.Or(failure.Next, "Fix the cause, then run it again.")
	if history.IsRepair(run.Spec) {
		exit.next = "Fix the cause, then deploy again. " + ops.SeeStatus(e.Key)
	}
	if run.Spec.Deletion != "" {
		exit.next = cmp.Or(failure.Next, view.DeleteHooksFailedHint(commandFor(e)))
	}
	return exit
}

func failedObjects(work *report.Release) []report.Cause {
	return objectsOf(work, func(o report.Object) bool { return o.State == v1alpha1.ObjectFailed })
}

func unreadyObjects(work *report.Release) []report.Cause {
	return objectsOf(work, func(o report.Object) bool {
		return o.State == v1alpha1.ObjectFailed || (o.State == v1alpha1.ObjectProgressing && !o.Unverified)
	})
}

func objectsOf(work *report.Release, keep func(report.Object) bool) []report.Cause {
	if work == nil {
		return nil
	}
	return slicesx.Map(slicesx.Filter(report.AllObjects(*work), keep), report.CauseOf)
}

// frozenTimeout is the error of a command whose --timeout ran out while a freeze window blocked its release.
func frozenTimeout(e *engine.Engine, until time.Time) error {
	return &exitError{
		code: exitTimeout, message: "--timeout ran out, and nothing is released yet: " + history.FrozenError{Until: until}.Error(),
		next: fmt.Sprintf("The request is saved. Run `%s` after the window, unless the controller manages the application. "+
			"To cancel it, run `%s`.", ops.Command(e.Key, "resume"), ops.Command(e.Key, "abort")),
	}
}

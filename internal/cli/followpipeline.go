package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/pipeline"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

// targetsReadTimeout is finalReadTimeout for a report that reads every target of a pipeline.
const targetsReadTimeout = time.Minute

func (o *followOptions) shortenForPipeline(ctx context.Context, e *engine.Engine, goal engine.Goal) engine.Goal {
	switch o.wait.value {
	case waitNone:
		goal = pipeline.UntilStarted(e, goal)
	case waitGate:
		goal = pipeline.UntilPaused(ctx, e, goal)
	}
	return pipeline.UnlessUnreachable(e, goal)
}

// reportPipelineOutcome ends a command that has followed a pipeline. work is the last state that was displayed, and may be nil.
func (o *followOptions) reportPipelineOutcome(
	ctx context.Context, env *environment, e *engine.Engine, work *report.Release, met bool, followErr error,
) error {
	if followErr != nil {
		env.showPipelineAsJSON(ctx, e)
		return explainPipelineError(ctx, env, e, followErr, work)
	}
	// The text names the gates at which targets wait. If there was nothing to release, only the targets can tell whether all is well.
	unchanged := work == nil && met
	state, err := readFinalPipeline(ctx, e, env.json() || unchanged || (work != nil && work.Phase == v1alpha1.PhaseWaiting))
	if err != nil {
		return err
	}
	if state.ServiceAccount == "" {
		env.warn(unattendedCheckWarning(e, work))
	}
	if err := degradedTargetsError(e, state); o.deploys && unchanged && err != nil {
		// Under -o json the state is printed after a failure too. The failure matters more than a write error.
		_ = show(env, state, func(view.Printer) {})
		return err
	}
	return show(env, state, func(p view.Printer) { p.PipelineOutcome(state, work, met, commandFor(e)) })
}

// degradedTargetsError returns nil if no target is degraded.
func degradedTargetsError(e *engine.Engine, state report.Pipeline) error {
	degraded := slicesx.Filter(state.Targets, func(t report.Target) bool { return t.Health.State == report.Degraded && t.SkippedBy == "" })
	if len(degraded) == 0 {
		return nil
	}
	return &exitError{
		code: exitFailed, message: e.Key.Name + " has nothing to release, but not all of its targets work",
		causes: slicesx.Map(degraded, func(t report.Target) report.Cause { return report.Cause{Subject: t.Name, Message: t.Health.Message} }),
		next:   "To repair a target, deploy the same files with --target, as in `sluice deploy --target " + degraded[0].Name + "`.",
	}
}

// showPipelineAsJSON prints the state of a pipeline after a failure, under -o json. The failure matters more than any error here.
func (env *environment) showPipelineAsJSON(ctx context.Context, e *engine.Engine) {
	if !env.json() {
		return
	}
	if state, err := readFinalPipeline(ctx, e, true); err == nil {
		_ = show(env, state, nil)
	}
}

// readFinalPipeline reads a pipeline's state for a command's output. Reading the targets takes time, so it only does that if
// withTargets is set, or if it has to find out whether a removed target still exists.
func readFinalPipeline(ctx context.Context, e *engine.Engine, withTargets bool) (report.Pipeline, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), targetsReadTimeout)
	defer cancel()
	home, cancelHome := context.WithTimeout(ctx, finalReadTimeout)
	defer cancelHome()
	r, err := e.Store.Read(home)
	switch {
	case err != nil:
		return report.Pipeline{}, err
	case r.Pipeline == nil:
		name := strings.TrimPrefix(e.Key.Name, engine.PipelinePrefix)
		return report.Pipeline{Pipeline: name, Namespace: e.Key.Namespace, Deleted: true, Targets: []report.Target{}}, nil
	case withTargets || len(pipeline.Removed(r)) > 0:
		return pipeline.Status(ctx, e, r)
	}
	return e.Status.Pipeline(home, r)
}

// explainPipelineError is explainFollowError for a pipeline.
func explainPipelineError(ctx context.Context, env *environment, e *engine.Engine, err error, work *report.Release) error {
	command := commandFor(e)
	if owed, ok := errors.AsType[*pipeline.OwedRollbacksError](err); ok {
		exit := &exitError{
			code: exitFailed, message: fmt.Sprintf("release %d of %s: %s", owed.Release, e.Key.Name, owed),
			next: fmt.Sprintf("Once the cluster is back, `%s` does the rollback. To leave a target as it is, add --skip-target %s.",
				command("resume"), owed.Targets[0]),
		}
		if work != nil {
			exit.causes = report.Causes(*work)
		}
		return exit
	}
	if failure, ok := errors.AsType[*ops.Failure](err); ok && failure.Work != nil && failure.Work.Release != nil {
		return explainPipelineFailure(e, failure)
	}
	// The request has been recorded by now, so a problem with the kubeconfig must not be reported as if nothing had changed.
	if problems, ok := errors.AsType[problem.List](err); ok && work != nil && !work.Phase.Ended() {
		return &exitError{
			code: exitFailed, message: problems[0].String(), next: fmt.Sprintf("%s Then run `%s`.", problems[0].Fix, command("resume")),
		}
	}
	return explainFollowError(ctx, env, e, err, work)
}

// explainPipelineFailure describes a release of a pipeline that did not end as requested, and where that leaves the targets.
func explainPipelineFailure(e *engine.Engine, failure *ops.Failure) error {
	release, command := failure.Work.Release, commandFor(e)
	work := report.OfRelease(release, release.Status)
	name := fmt.Sprintf("release %d of %s", release.Spec.Number, e.Key.Name)
	exit := &exitError{code: exitFailed, next: view.TargetsAfterFailure(work)}
	switch release.Status.Phase {
	case v1alpha1.PhaseSuperseded:
		return &exitError{code: exitFailed, message: name + " was " + failure.Message, next: ops.SeeStatus(e.Key)}
	case v1alpha1.PhaseComplete:
		return &exitError{code: exitFailed, message: name + ": " + failure.Message, next: ops.SeeStatus(e.Key)}
	}
	exit.message, exit.causes = name+" failed", report.Causes(work)
	if release.Spec.Abort {
		exit.message = name + " was aborted"
	}
	if failure.Message != release.Status.Message || len(exit.causes) == 0 {
		exit.message += ": " + failure.Message
	}
	if failed, found := report.FailedTarget(work); found {
		exit.next += fmt.Sprintf(" `%s` shows what went wrong there.", command("status", "--target", failed.Name))
	}
	exit.next += " Fix the cause, then deploy again."
	return exit
}

// acceptReceipt prints what a request has recorded, and returns its goal. It fails if the request has missed a target.
// consequence says what that means there.
func (env *environment) acceptReceipt(
	ctx context.Context, e *engine.Engine, receipt pipeline.Receipt, err error, consequence string,
) (engine.Goal, error) {
	if err != nil {
		return nil, err
	}
	for _, note := range receipt.Notes {
		view.For(env.Err).Note(note)
	}
	env.warn(receipt.Warnings...)
	if len(receipt.Missed) == 0 {
		return receipt.Goal, nil
	}
	env.showPipelineAsJSON(ctx, e)
	exit := &exitError{code: exitFailed, next: fmt.Sprintf(
		"Run the command again, or have someone with access do so: what was recorded counts once. `%s` continues the other targets.",
		commandFor(e)("resume"))}
	var names []string
	for _, miss := range receipt.Missed {
		names, exit.causes = append(names, miss.Target), append(exit.causes, report.Cause{Subject: miss.Target, Message: miss.Cause})
	}
	exit.message = consequence + " in " + pipeline.ListNames(names)
	return nil, exit
}

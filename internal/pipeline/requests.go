package pipeline

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
)

// pendingRequest is a request to a target, with the arguments that the planner does not know.
type pendingRequest struct {
	plan.TargetRequest
	// input is for a deploy, and reason for an abort.
	input  ops.Input
	reason string
}

// deployInput returns the input with which one release of a pipeline deploys to a target. The target's Release gets the same revision
// and description. If the pipeline's release is a hotfix, so is the target's.
func deployInput(release v1alpha1.ReleaseSpec, request plan.TargetRequest, own bundle.TargetInput) ops.Input {
	in := targetInput(request.Target, own)
	in.Until, in.Revision, in.Description = request.Step, release.Revision, release.Description
	in.CreateNamespace = true
	if release.IgnoreFreeze != nil {
		in.IgnoreFreeze, in.Reason = true, release.IgnoreFreeze.Reason
	}
	if release.SkipSteps != nil {
		in.SkipSteps, in.Reason = true, release.SkipSteps.Reason
	}
	return in
}

// requests makes the requests of one release of a pipeline in one target, and reads the answers from that target's records.
type requests struct {
	token string
	// pipeline holds the pipeline's releases, up to this one. A Release that none of them has asked for is someone else's.
	pipeline history.Releases
	// restarts is set if the pipeline's release is a restart.
	restarts bool
	// validatedAt is the number of the target's newest Release when the pipeline's release was created.
	validatedAt int32

	// refused and unchanged are results of the last request. They are kept here because the target's records do not show them.
	refused   string
	unchanged bool
	// deleted is the goal of the deletion, once that has been asked for.
	deleted engine.Goal
}

// send makes one request. If the target refuses it, that is recorded in q.refused. Only other errors, such as a lost connection, are
// returned.
func (q *requests) send(ctx context.Context, e *engine.Engine, request pendingRequest) (err error) {
	q.refused, q.unchanged = "", false
	switch request.Verb {
	case plan.DeployTarget:
		q.unchanged, err = ops.DeployTarget(ctx, e, request.input, q.token)
	case plan.RestartTarget:
		err = ops.RestartTarget(ctx, e, q.token)
	case plan.RollBackTarget:
		q.unchanged, err = ops.RollBackTarget(ctx, e, q.pipeline, request.Release, request.To, q.token)
	case plan.DeleteTarget:
		q.deleted, err = ops.Delete(ctx, e, false)
	case plan.PromoteTarget:
		_, err = ops.Promote(ctx, e, ops.Promotion{To: request.Step, Full: request.Step == "", Release: request.Release})
	case plan.ShareVerdict:
		err = ops.ShareVerdict(ctx, e, request.Release, request.Verdict)
	case plan.AbortTarget:
		reason := cmp.Or(request.reason, "its pipeline has stopped")
		if request.Release == 0 {
			err = ops.CancelTarget(ctx, e, q.token, reason)
		} else {
			_, err = ops.Abort(ctx, e, ops.Which{Release: request.Release}, reason)
		}
	}
	if !problem.Is(err) && !errors.Is(err, problem.ErrContentLost) {
		return err
	}
	// A promotion or an abort is refused if the Release has just failed or ended, which the next observation shows.
	r, readErr := e.Store.Read(ctx)
	if release := r.Releases.Get(request.Release); release != nil && request.Verb != plan.RollBackTarget {
		if release.Status.Phase.Ended() || history.Abandoned(release) || release != r.Releases.Newest() {
			return readErr
		}
	}
	q.refused = err.Error()
	return readErr
}

// mustWithdraw reports whether the target has rejected a request that is still there.
func (q *requests) mustWithdraw(s engine.State) bool {
	return s.Rejected != nil && q.refused == "" && ops.AwaitsRelease(s.Records, q.token)
}

// withdraw cancels a rejected request. From then on, the planner sees a request that was refused and has left no trace.
func (q *requests) withdraw(ctx context.Context, e *engine.Engine, rejection error) error {
	if err := ops.WithdrawRejected(ctx, e, q.token); err != nil && !problem.Is(err) {
		return err
	}
	q.refused = rejection.Error()
	return nil
}

// observe returns the target's state for the planner.
func (q *requests) observe(ctx context.Context, e *engine.Engine, s engine.State) (o plan.ObservedTarget, err error) {
	o = plan.ObservedTarget{
		Read: true, Refused: q.refused, Unchanged: q.unchanged, Exists: s.Application != nil, Deleting: q.deleted != nil,
		LastOutside: s.Releases.LastOutside(q.pipeline),
	}
	if !o.Exists {
		return o, nil
	}
	o.Current = s.CurrentNumber()
	if q.deleted != nil {
		if _, _, failure := q.deleted(s); failure != nil {
			o.Refused = failure.Error()
		}
	}
	forward := history.RetryOf
	if q.restarts {
		forward = history.RestartOf
	}
	if o.Forward, err = q.answer(ctx, e, s, forward); err != nil {
		return o, err
	}
	if o.Rollback, err = q.answer(ctx, e, s, history.RollbackOf); err != nil {
		return o, err
	}
	if outside := s.Releases.Before(o.Forward.Number).LastOutside(q.pipeline); outside > q.validatedAt && !q.restarts {
		o.Replaces = outside
	}
	unanswered := func(a plan.Answer) bool { return a.Requested && a.Number == 0 }
	if s.Rejected != nil && (unanswered(o.Forward) || unanswered(o.Rollback)) {
		o.Refused = s.Rejected.Error()
	}
	return o, nil
}

func (q *requests) answer(
	ctx context.Context, e *engine.Engine, s engine.State, request func(v1alpha1.Requests) string,
) (plan.Answer, error) {
	a := plan.Answer{Requested: ops.HasRequest(s.Records, q.token, request)}
	release := s.Releases.Answering(q.token, request)
	switch {
	case !a.Requested:
		return a, nil
	case release == nil && !s.FrozenUntil.IsZero():
		a.Frozen, a.Message = true, history.FrozenError{Until: s.FrozenUntil}.Error()
		return a, nil
	case release == nil && !e.Driver.Manages(s.Application):
		a.Message = "waiting for that cluster's controller"
		return a, nil
	case release == nil:
		return a, nil
	}
	status := release.Status
	a.Number, a.Baseline, a.Phase, a.Message = release.Spec.Number, release.Spec.Baseline, history.PhaseOf(status), status.Message
	a.Steps, a.AchievedStep, a.TargetStep = release.Spec.Steps, status.AchievedStep, release.Spec.TargetStep
	// A newer Release supersedes this one, even if no driver has recorded that yet.
	a.Abandoned = history.Abandoned(release) || (!status.Phase.Ended() && release != s.Releases.Newest())
	a.Step = currentStep(release)
	a.Analyses = slicesx.Filter(status.Steps, func(step v1alpha1.StepStatus) bool { return step.Analysis != nil })
	a.PooledVerdicts = history.PooledVerdicts(history.OfRelease(release))
	if history.InLockstep(release) && a.Phase == v1alpha1.PhaseWaiting && a.AchievedStep == a.TargetStep {
		a.Message = history.LockstepMessage
	}
	// The controller may not have seen a promotion yet, and a status that says "paused" would then be out of date.
	paused, err := ops.IsPaused(ctx, e, history.OfRelease(release), s.Driving)
	a.Waiting = paused && !s.Again
	return a, err
}

// currentStep returns the step or hook that a Release is at: the one after which it is paused, or else the first that it has not passed.
func currentStep(release *v1alpha1.Release) string {
	steps, achieved := release.Spec.Steps, release.Status.AchievedStep
	next := slices.Index(steps, achieved) + 1
	if next == len(steps) || (achieved != "" && achieved == release.Spec.TargetStep) {
		return achieved
	}
	return steps[next]
}

package ops

import (
	"context"
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
)

// This file has the requests that a pipeline makes of a target's Application. They are the operations of users, with one
// difference: each takes the token of the pipeline's release, and has no effect if it is repeated with the same token.

// CheckTarget validates the input of a target as DeployTarget would, and changes nothing. It also returns the target's records.
func CheckTarget(ctx context.Context, e *engine.Engine, in Input) (*Preview, history.Records, error) {
	r, err := e.Store.Read(ctx)
	if err != nil {
		return nil, r, err
	}
	if err := Can(ActionDeploy, r); err != nil {
		return nil, r, err
	}
	// Whether an input that was rolled back may be released again has been decided for the whole pipeline.
	in.Retry = true
	p, err := preview(ctx, e, r, in)
	return p, r, err
}

// DeployTarget requests a release of the input. If the current release already has that input, it returns true and, unlike Deploy,
// repairs no drift.
func DeployTarget(ctx context.Context, e *engine.Engine, in Input, token string) (unchanged bool, err error) {
	in.token = token
	err = retryOnConflict(func() error {
		r, err := e.Store.Read(ctx)
		if err != nil || HasRequest(r, token, history.RetryOf) {
			return err
		}
		p, r, err := CheckTarget(ctx, e, in)
		if err != nil {
			return err
		}
		unchanged = p.Intent.Release == nil
		if !unchanged {
			return p.save(ctx, e)
		}
		// Settings such as timeout are not part of the input, and may have changed. An earlier request may still be pending.
		withdraws := r.Releases.WithdrawPipelineRequests(r.Application.DeepCopy())
		if !withdraws && equality.Semantic.DeepEqual(p.app.Spec, r.Application.Spec) {
			return nil
		}
		if err := e.Store.Content.PutUpload(ctx, p.app.Spec.Source.Upload, r.Application); err != nil {
			return err
		}
		return saveApplication(ctx, e, r.Application, p.app)
	})
	return unchanged, err
}

// RestartTarget asks for new pods.
func RestartTarget(ctx context.Context, e *engine.Engine, token string) error {
	r, err := e.Store.Read(ctx)
	if err != nil || HasRequest(r, token, history.RestartOf) {
		return err
	}
	_, _, err = restart(ctx, e, nil, token)
	return err
}

// CancelTarget cancels the request with the token, if a freeze window still blocks it. If that request has created the
// Application, there is no earlier release to stay at, and the Application is deleted.
func CancelTarget(ctx context.Context, e *engine.Engine, token, reason string) error {
	r, err := e.Store.Read(ctx)
	if err != nil {
		return err
	}
	if !AwaitsRelease(r, token) {
		return nil
	}
	if r.Releases.Newest() == nil && !r.NewestDeleted() {
		_, err = Delete(ctx, e, true)
		return err
	}
	_, err = cancelFrozen(ctx, e, justify(ctx, e, reason))
	// If the window has just ended, the Release is about to be created, and can then be aborted.
	if problem.Is(err) && !r.NewestDeleted() {
		return nil
	}
	return err
}

// WithdrawRejected cancels a request that the target's controller has rejected. Otherwise the controller would create the release
// once the cause is fixed, long after the pipeline has failed. A request for a first release cannot be cancelled, and stays.
func WithdrawRejected(ctx context.Context, e *engine.Engine, token string) error {
	return retryOnConflict(func() error {
		r, err := e.Store.Read(ctx)
		if err != nil || !AwaitsRelease(r, token) || r.Releases.Newest() == nil || r.NewestDeleted() {
			return err
		}
		input, err := e.Sources.InputDigest(ctx, r.Application)
		if err != nil {
			return err
		}
		who := justify(ctx, e, "the controller rejected it, and its pipeline has stopped")
		return saveApplication(ctx, e, r.Application, history.CancelPending(r, input, who))
	})
}

// AwaitsRelease reports whether the Application has a deploy or a restart with the token that no Release has answered.
func AwaitsRelease(r history.Records, token string) bool {
	isPending := func(request func(v1alpha1.Requests) string) bool {
		return HasRequest(r, token, request) && r.Releases.Answering(token, request) == nil
	}
	return isPending(history.RetryOf) || isPending(history.RestartOf)
}

// SkipStepsOfTarget makes a release in progress a hotfix. In lockstep, the release still pauses where it waits for the other targets.
func SkipStepsOfTarget(ctx context.Context, e *engine.Engine, number int32, reason string) error {
	return retryOnConflict(func() error {
		r, err := recordsInProgress(ctx, e, number)
		if err != nil {
			return err
		}
		release := r.Releases.Newest()
		if r.Application.Spec.Promotion == v1alpha1.PromotionManual {
			return skipSteps(ctx, e, release, reason, "")
		}
		return skipSteps(ctx, e, release, reason, release.Spec.TargetStep)
	})
}

// ShareVerdict tells a release in progress what the evidence of all lockstep targets says about one of its analysis steps.
func ShareVerdict(ctx context.Context, e *engine.Engine, number int32, verdict plan.PooledVerdict) error {
	r, err := recordsInProgress(ctx, e, number)
	if err != nil {
		return err
	}
	w := history.OfRelease(r.Releases.Newest())
	_, err = e.Store.Annotate(ctx, w, history.WithPooledVerdict(w, verdict))
	return err
}

// errNoReleaseNeeded makes requestRelease return without saving the Application.
var errNoReleaseNeeded = errors.New("no release is needed")

// RollBackTarget requests a rollback to the release numbered to. It does nothing if someone has released outside the pipeline after
// the release numbered from. It returns true if the target already runs the wanted objects. pipeline holds the PipelineReleases.
func RollBackTarget(
	ctx context.Context, e *engine.Engine, pipeline history.Releases, from, to int32, token string,
) (unchanged bool, err error) {
	_, _, err = requestRelease(ctx, e, ActionRollback, func(r history.Records) error {
		if HasRequest(r, token, history.RollbackOf) || r.Releases.LastOutside(pipeline) > from {
			return errNoReleaseNeeded
		}
		// A pending deploy has already changed the spec, and only a rollback overrides that.
		withdrawn := r.Releases.WithdrawPipelineRequests(r.Application)
		unchanged = !withdrawn && r.Releases.AlreadyRuns(to)
		if unchanged {
			return errNoReleaseNeeded
		}
		if _, err := r.Releases.RollbackTarget(to); err != nil {
			return problem.New(err.Error(), "Deploy the files of that release instead.")
		}
		setRollbackRequest(r.Application, to, token)
		return nil
	})
	if errors.Is(err, errNoReleaseNeeded) {
		return unchanged, nil
	}
	return unchanged, err
}

// HasRequest reports whether the Application has a request with the token, or a Release has answered one.
func HasRequest(r history.Records, token string, request func(v1alpha1.Requests) string) bool {
	pending := r.Application != nil && strings.HasSuffix(request(history.RequestsOf(r.Application)), token)
	return pending || r.Releases.Answering(token, request) != nil
}

// recordsInProgress returns the records of an application, or an error unless the given release is in progress and not rolling back.
func recordsInProgress(ctx context.Context, e *engine.Engine, number int32) (history.Records, error) {
	r, err := recordsFor(ctx, e, ActionPromote)
	if err != nil {
		return r, err
	}
	return r, checkInProgress(r, number)
}

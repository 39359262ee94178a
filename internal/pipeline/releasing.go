package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
)

// Receipt is the result of a user's request to a pipeline, such as an approval, which may also have to reach the Releases in its
// targets. The request is sent to those directly, with the user's own credentials, so a pipeline grants no additional permissions.
type Receipt struct {
	Goal engine.Goal
	// Notes tell the user what was recorded, and Warnings why some of that may not count.
	Notes, Warnings []string
	// Missed lists the targets that the request should have reached, and did not.
	Missed []Miss
}

// Miss says why a request did not reach one target.
type Miss struct {
	Target, Cause string
}

// liveRelease is the Release that one release of a pipeline has made in a target, as that target has it now.
type liveRelease struct {
	address v1alpha1.TargetAddress
	// release is nil if err is set.
	release *v1alpha1.Release
	// manual is set if the Application has promotion: Manual.
	manual bool
	// paused is set if the Release waits for a person, and its status reflects every promotion and approval so far.
	paused bool
	err    error
}

var errNotStarted = errors.New("its release has not been created yet")

// isOver reports whether it is too late for any request, because the Release has ended or is rolling back.
func (l liveRelease) isOver() bool {
	return l.release != nil && (l.release.Status.Phase.Ended() || history.Abandoned(l.release))
}

// readReleasing reads the Release in each target that a release of the pipeline is currently releasing to.
func readReleasing(ctx context.Context, e *engine.Engine, work *v1alpha1.Release) []liveRelease {
	return readReleases(ctx, e, work, func(t v1alpha1.TargetStatus) bool { return isReleasing(work, t) })
}

func isReleasing(work *v1alpha1.Release, t v1alpha1.TargetStatus) bool {
	return t.StartedAt != nil && t.FinishedAt == nil && !slices.Contains(ops.SkippedNames(work.Spec), t.Name)
}

func readReleases(ctx context.Context, e *engine.Engine, work *v1alpha1.Release, keep func(v1alpha1.TargetStatus) bool) []liveRelease {
	addresses := slicesx.Filter(work.Spec.Targets, func(address v1alpha1.TargetAddress) bool {
		return slices.ContainsFunc(work.Status.Targets, func(t v1alpha1.TargetStatus) bool { return t.Name == address.Name && keep(t) })
	})
	live := make([]liveRelease, len(addresses))
	clusters := Of(e).Clusters()
	errs := clusters.eachReachable(ctx, addresses, func(i int) error {
		return clusters.With(ctx, addresses[i], func(target *engine.Engine, _ v1alpha1.ClusterID) (err error) {
			live[i], err = readRelease(ctx, target, history.PipelineToken(work))
			return err
		})
	})
	for i := range live {
		live[i].address, live[i].err = addresses[i], errs[i]
	}
	return live
}

// readRelease reads the Release that a target has created for the PipelineRelease with the given token.
func readRelease(ctx context.Context, target *engine.Engine, token string) (liveRelease, error) {
	r, err := target.Store.Read(ctx)
	if err != nil {
		return liveRelease{}, err
	}
	release := cmp.Or(r.Releases.Answering(token, history.RetryOf), r.Releases.Answering(token, history.RestartOf))
	if release == nil || r.Application == nil {
		return liveRelease{}, errNotStarted
	}
	paused, err := ops.IsPaused(ctx, target, history.OfRelease(release), false)
	if err != nil {
		return liveRelease{}, err
	}
	return liveRelease{release: release, manual: r.Application.Spec.Promotion == v1alpha1.PromotionManual, paused: paused}, nil
}

// deliver makes a request of each target's Release, and records the results. A target that could not be read is a Miss.
// If every target refuses the request as bad input, nothing has changed, and deliver returns those problems.
func (receipt *Receipt) deliver(
	ctx context.Context, e *engine.Engine, targets []liveRelease, request func(*engine.Engine, *v1alpha1.Release) (ops.Receipt, error),
) error {
	readable := slicesx.Filter(targets, func(l liveRelease) bool { return l.err == nil })
	receipts := make([]ops.Receipt, len(readable))
	addresses := slicesx.Map(readable, func(l liveRelease) v1alpha1.TargetAddress { return l.address })
	errs := Of(e).Clusters().Each(ctx, addresses, func(i int, target *engine.Engine, _ v1alpha1.ClusterID) (err error) {
		if receipts[i], err = request(target, readable[i].release); !problem.Is(err) {
			return err
		}
		// A rejection in one target may have made the pipeline abort this one meanwhile.
		r, _ := target.Store.Read(ctx) // The refusal is the error to report.
		if now := (liveRelease{release: r.Releases.Get(readable[i].release.Spec.Number)}); now.isOver() {
			receipts[i].Note = fmt.Sprintf("release %d has ended or is rolling back, so nothing was recorded", now.release.Spec.Number)
			return nil
		}
		return err
	})
	if err := ctx.Err(); err != nil {
		return err
	}
	var refusals TargetProblems
	refused := 0
	for i, err := range errs {
		name := addresses[i].Name
		if err != nil {
			receipt.Missed = append(receipt.Missed, Miss{Target: name, Cause: whyUnreadable(err)})
		} else {
			receipt.Notes = append(receipt.Notes, name+": "+receipts[i].Note)
		}
		if warning := receipts[i].Warning; warning != "" {
			receipt.Warnings = append(receipt.Warnings, name+": "+warning)
		}
		if problem.Is(err) {
			refused++
			_ = refusals.Add(name, err) // Problems are always recorded.
		}
	}
	for _, target := range targets {
		if target.err != nil {
			receipt.Missed = append(receipt.Missed, Miss{Target: target.address.Name, Cause: whyUnreadable(target.err)})
		}
	}
	if refused == len(targets) {
		return refusals.Err()
	}
	return nil
}

// inProgress returns the pipeline's release in progress, which must have the given number unless that is 0. It returns nil if there is
// none. Callers then call package ops, which reports that to the user.
func inProgress(ctx context.Context, e *engine.Engine, number int32) (*v1alpha1.Release, error) {
	r, err := ops.Existing(ctx, e)
	newest := r.Releases.Newest()
	if err != nil || newest == nil || newest.Status.Phase.Ended() || history.Abandoned(newest) {
		return nil, err
	}
	if number != 0 && number != newest.Spec.Number {
		return nil, nil
	}
	return newest, nil
}

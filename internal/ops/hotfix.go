package ops

import (
	"context"
	"fmt"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
)

// skipSteps makes a release in progress a hotfix, and sets the step after which it pauses.
func skipSteps(ctx context.Context, e *engine.Engine, release *v1alpha1.Release, reason, targetStep string) error {
	request := release.Spec.SkipSteps
	if request == nil {
		request = &v1alpha1.SkipSteps{Justification: justify(ctx, e, reason), Steps: history.StepsLeftToSkip(release)}
	}
	write := func() error { return e.Store.SkipSteps(ctx, release, request, targetStep) }
	return retryUnlessRecorded(ctx, e, write, func(r history.Records) bool {
		w := r.WorkByUID(release.UID)
		return w != nil && w.Release.Spec.SkipSteps != nil && w.TargetStep == targetStep
	})
}

// checkCanSkip returns an error if a release in progress is too old to list the steps that a hotfix may skip.
func checkCanSkip(e *engine.Engine, release *v1alpha1.Release) error {
	if release.Spec.Summary != nil {
		return nil
	}
	cause := fmt.Sprintf("release %d cannot skip steps, because an earlier version of Sluice or of its CRDs created it", release.Spec.Number)
	return problem.New(cause, fmt.Sprintf("Approve and promote it, or run `%s` and deploy again with --skip-steps.", Command(e.Key, "abort")))
}

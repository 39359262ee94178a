package ops

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
)

// Deploy validates an input and, only if nothing is wrong with it, saves it as the Application's spec.
// If the input is that of the current release, no Release is created, and the goal is to repair any drift.
func Deploy(ctx context.Context, e *engine.Engine, in Input) (*Preview, engine.Goal, error) {
	var p *Preview
	err := retryOnConflict(func() error {
		r, err := e.Store.Read(ctx)
		if err != nil {
			return err
		}
		if err := Can(ActionDeploy, r); err != nil {
			return err
		}
		if p, err = preview(ctx, e, r, in); err != nil {
			return err
		}
		if p.skipsStepsInProgress() {
			if err := checkCanSkip(e, r.Releases.Newest()); err != nil {
				return err
			}
		}
		if p.Intent.Release == nil && in.Description != "" {
			p.Warnings = slices.Concat(p.Warnings, []string{"--description is not recorded, because this deploy creates no release"})
		}
		return p.save(ctx, e)
	})
	if err != nil {
		return nil, nil, err
	}
	goal, err := p.goal(ctx, e)
	return p, goal, err
}

// save stores the upload before the Application, so that an Application never names an upload that does not exist.
func (p *Preview) save(ctx context.Context, e *engine.Engine) error {
	existing, releases := p.records.Application, p.records.Releases
	// If another process drives the application, it is asked to repair any drift.
	if p.Intent.Kind == history.Unchanged && releases.InProgress() == nil && !e.Driver.Manages(p.app) {
		annotate(p.app, v1alpha1.RepairAnnotation, newToken())
		setRequestedBy(ctx, e, p.app)
	}
	if p.newNamespace {
		if err := retryIdempotent(ctx, func() error { return e.Cluster.Applier.CreateNamespace(ctx, p.Desired) }); err != nil {
			return err
		}
	}
	if err := retryIdempotent(ctx, func() error { return e.Store.Content.PutUpload(ctx, p.app.Spec.Source.Upload, existing) }); err != nil {
		return err
	}
	if !equality.Semantic.DeepEqual(existing, p.app) {
		if err := saveApplication(ctx, e, existing, p.app); err != nil {
			return err
		}
	}
	if p.skipsStepsInProgress() {
		return skipSteps(ctx, e, releases.Newest(), p.flags.Reason, p.hotfixTargetStep(releases.Newest()))
	}
	if p.Intent.Release == nil && p.changesTargetStep(releases.Newest()) {
		return setTargetStep(ctx, e, releases.Newest(), p.until)
	}
	return nil
}

// skipsStepsInProgress reports whether --skip-steps applies to a release of the same input that is already in progress.
// That release becomes the hotfix, so its hooks do not run a second time.
func (p *Preview) skipsStepsInProgress() bool {
	return p.flags.SkipSteps && p.Intent.Release == nil && !p.records.Releases.Newest().Status.Phase.Ended()
}

// hotfixTargetStep returns the step after which a release in progress pauses once it is a hotfix: none, unless --until names one.
func (p *Preview) hotfixTargetStep(release *v1alpha1.Release) string {
	if p.until == "" || p.changesTargetStep(release) {
		return p.until
	}
	return release.Spec.TargetStep
}

// changesTargetStep reports whether this deploy's --until, or its absence, applies to a release of the same input that
// is already in progress. A deploy never sends that release back to an earlier step.
func (p *Preview) changesTargetStep(release *v1alpha1.Release) bool {
	achieved := release.Status.AchievedStep
	alreadyPast := achieved != "" && p.Program.StageOf(achieved) > p.Program.StageOf(p.until)
	staysManual := p.until == "" && p.app.Spec.Promotion == v1alpha1.PromotionManual
	return !release.Status.Phase.Ended() && p.until != release.Spec.TargetStep && !staysManual && !alreadyPast
}

// goal returns what the command follows once the deploy has been saved.
func (p *Preview) goal(ctx context.Context, e *engine.Engine) (engine.Goal, error) {
	newest := p.records.Releases.Newest()
	switch {
	case p.Intent.Release != nil:
		return released(*p.Intent.Release, p.app.Spec), nil
	case p.Intent.Kind == history.ChangePins:
		return startPinChange(ctx, e)
	case !newest.Status.Phase.Ended():
		return released(newest.Spec, p.app.Spec), nil
	case !e.Driver.Manages(p.app):
		return repairAnswered(ctx, e, newest.Spec.Number, p.app.Annotations[v1alpha1.RepairAnnotation]), nil
	default:
		return startRepair(ctx, e, p.Program)
	}
}

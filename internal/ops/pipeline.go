package ops

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

// This file has the operations that only a pipeline has. Abort, Rollback, Restart, Promote, Signal, Resume and Delete work on the
// engine of a pipeline as they are.

// PipelineRequest is a deploy of a pipeline.
type PipelineRequest struct {
	// Pipeline has the name, labels, annotations and spec to save. Its spec.upload is cached, but not stored yet.
	Pipeline *v1alpha1.Pipeline
	DeployFlags
	SkipTargets []string
	// Validate checks the records as they would be after the deploy, without the given targets. It returns the pipeline's program,
	// and whether any target lacks the input.
	Validate func(ctx context.Context, r history.Records, skipped []string) (p program.Program, outdated bool, err error)
	// BeforeSave is called once nothing is wrong.
	BeforeSave func(context.Context) error
}

// DeployPipeline validates a pipeline and all of its targets and, only if nothing is wrong with them, saves it.
// The intent has no Release if every target already runs the input, or if a release of it is in progress.
func DeployPipeline(ctx context.Context, e *engine.Engine, request PipelineRequest) (intent history.Intent, goal engine.Goal, err error) {
	err = retryOnConflict(func() error {
		existing, err := e.Store.Read(ctx)
		if err != nil {
			return err
		}
		if err := Can(ActionDeploy, existing); err != nil {
			return err
		}
		desired := request.desired(existing.Pipeline)
		var until string
		if intent, until, err = request.decide(ctx, e, existing, desired); err != nil {
			return err
		}
		if err := request.save(ctx, e, existing, desired); err != nil {
			return err
		}
		saved := existing.WithPipeline(desired).Application.Spec
		if intent.Release != nil {
			goal = released(*intent.Release, saved)
			return nil
		}
		newest := existing.Releases.Newest()
		if newest.Status.Phase.Ended() {
			goal = statusIsCurrent
			return nil
		}
		goal = released(newest.Spec, saved)
		return request.applyToReleaseInProgress(ctx, e, until)
	})
	return intent, goal, err
}

func (request PipelineRequest) desired(existing *v1alpha1.Pipeline) *v1alpha1.Pipeline {
	desired := request.Pipeline.DeepCopy()
	if existing != nil {
		desired.ObjectMeta, desired.Status = *existing.ObjectMeta.DeepCopy(), existing.Status
	}
	desired.Labels = labels.Merge(desired.Labels, request.Pipeline.Labels)
	desired.Annotations = labels.Merge(desired.Annotations, request.Pipeline.Annotations)
	// This input is newer than any request that is still pending, so it cancels them.
	for _, key := range []string{v1alpha1.RollbackAnnotation, v1alpha1.DeleteAnnotation, v1alpha1.CancelledAnnotation} {
		delete(desired.Annotations, key)
	}
	return desired
}

// decide validates the desired Pipeline, and annotates it with what its release needs. until is the full name of the step of --until.
func (request PipelineRequest) decide(
	ctx context.Context, e *engine.Engine, existing history.Records, desired *v1alpha1.Pipeline,
) (intent history.Intent, until string, err error) {
	// r.Application shares its map of annotations with desired, so annotating one annotates both.
	r := existing.WithPipeline(desired)
	input, err := e.Sources.InputDigest(ctx, r.Application)
	if err != nil {
		return intent, "", err
	}
	newest := r.Releases.Newest()
	if r.Releases.RolledBackInput(input, "") && !request.Retry {
		return intent, "", rolledBackEarlier(r.Releases)
	}
	skipped := request.SkipTargets
	inProgress := newest != nil && !newest.Status.Phase.Ended() && !r.Releases.NeedsRetry(input, "") && newest.Spec.Input == input
	if inProgress {
		skipped = slices.Concat(skipped, SkippedNames(newest.Spec))
	}
	p, outdated, err := request.Validate(ctx, r, skipped)
	if err != nil {
		return intent, "", err
	}
	if request.Until != "" {
		if until, err = program.Find(request.Until, p.StageNames()); err != nil {
			return intent, "", problem.New("--until: "+err.Error(), "Name one of the pipeline's steps.")
		}
	}
	// A target can lack the pipeline's input because it failed, was left out, or was changed by hand.
	needsRetry := newest != nil && (r.Releases.NeedsRetry(input, "") || (outdated && !inProgress) || (request.Retry && r.NewestDeleted()))
	// If a release is due anyway, another command may have asked for it a moment ago, and a new token would supersede that one.
	due, _ := history.DecideDeploy(r, input) // The next call returns the error.
	if needsRetry && (due.Release == nil || due.Kind == history.Restart) {
		annotate(r.Application, v1alpha1.RetryAnnotation, newToken())
	}
	intent, err = history.DecideDeploy(r, input)
	if err != nil || intent.Release == nil {
		r.WithdrawNextRelease()
		return intent, until, err
	}
	setUntil(r.Application, until)
	setRequestedBy(ctx, e, r.Application)
	annotate(r.Application, v1alpha1.NextReleaseAnnotation, request.nextRelease(ctx, e, r.Application).For(intent.Release))
	// The PipelineRelease records those annotations, so the intent is decided once more.
	intent, err = history.DecideDeploy(r, input)
	return intent, until, err
}

// nextRelease returns what the request asks of the PipelineRelease that it creates.
func (request PipelineRequest) nextRelease(ctx context.Context, e *engine.Engine, app *v1alpha1.Application) history.NextRelease {
	next := Input{DeployFlags: request.DeployFlags, Annotations: request.Pipeline.Annotations}.nextRelease(ctx, e, app)
	next.SkipTargets = skippedBy(ctx, e, request.SkipTargets)
	// --ignore-freeze is recorded even outside the pipeline's windows, because a target may be in one of its own when its turn comes.
	if request.IgnoreFreeze {
		next.IgnoreFreeze = new(justify(ctx, e, request.Reason))
	}
	return next
}

// save stores the input before the Pipeline, so that a Pipeline never names an input that does not exist.
func (request PipelineRequest) save(ctx context.Context, e *engine.Engine, existing history.Records, desired *v1alpha1.Pipeline) error {
	if err := request.BeforeSave(ctx); err != nil {
		return err
	}
	if err := retryIdempotent(ctx, func() error {
		return e.Store.Content.PutPipelineInput(ctx, desired.Spec.Upload, existing.Application)
	}); err != nil {
		return err
	}
	isSaved := func(r history.Records) bool {
		same := func(a, b metav1.ObjectMeta) bool {
			return labels.Equals(a.Annotations, b.Annotations) && labels.Equals(a.Labels, b.Labels)
		}
		return r.Pipeline != nil && equality.Semantic.DeepEqual(r.Pipeline.Spec, desired.Spec) && same(r.Pipeline.ObjectMeta, desired.ObjectMeta)
	}
	if isSaved(existing) {
		return nil
	}
	return retryUnlessRecorded(ctx, e, func() error { return e.Store.SavePipeline(ctx, desired) }, isSaved)
}

// applyToReleaseInProgress applies the flags to a release of the same input that is already in progress.
func (request PipelineRequest) applyToReleaseInProgress(ctx context.Context, e *engine.Engine, until string) error {
	if err := SkipTargets(ctx, e, request.SkipTargets); err != nil {
		return err
	}
	r, err := Existing(ctx, e)
	if err != nil {
		return err
	}
	release := r.Releases.InProgress()
	if release == nil {
		return nil
	}
	// A deploy never sends a release back to an earlier step.
	if until != "" && isPastStep(release, until) {
		until = release.Spec.TargetStep
	}
	switch {
	case request.SkipSteps:
		return skipSteps(ctx, e, release, request.Reason, until)
	case until != release.Spec.TargetStep:
		return setTargetStep(ctx, e, release, until)
	}
	return nil
}

// SkipTargets leaves targets out of the pipeline's release in progress. The release no longer waits for those
// targets, and does not roll them back.
func SkipTargets(ctx context.Context, e *engine.Engine, names []string) error {
	if len(names) == 0 {
		return nil
	}
	return retryOnConflict(func() error {
		r, err := Existing(ctx, e)
		if err != nil {
			return err
		}
		if err := checkInProgress(r, 0); err != nil {
			return err
		}
		release := r.Releases.Newest()
		known := slicesx.Map(release.Spec.Targets, func(t v1alpha1.TargetAddress) string { return t.Name })
		if err := CheckTargetNames("--skip-target", names, known).Err(); err != nil {
			return err
		}
		added := slicesx.Filter(names, func(name string) bool { return !slices.Contains(SkippedNames(release.Spec), name) })
		if len(added) == 0 {
			return nil
		}
		return e.Store.SkipTargets(ctx, release, slices.Concat(release.Spec.SkippedTargets, skippedBy(ctx, e, added)))
	})
}

// CheckTargetNames reports the values of a flag that are not among the known names of targets.
func CheckTargetNames(flag string, names, known []string) (problems problem.List) {
	for _, name := range names {
		if !slices.Contains(known, name) {
			problems = append(problems, problem.Problem{Cause: flag + ": " + spec.UnknownTarget(name, known), Fix: "Name one of spec.targets."})
		}
	}
	return problems
}

// SkippedNames returns the names of the targets that a PipelineRelease leaves out.
func SkippedNames(release v1alpha1.ReleaseSpec) []string {
	return slicesx.Map(release.SkippedTargets, func(t v1alpha1.SkippedTarget) string { return t.Name })
}

func skippedBy(ctx context.Context, e *engine.Engine, names []string) (skipped []v1alpha1.SkippedTarget) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		skipped = append(skipped, v1alpha1.SkippedTarget{Name: name, By: recordedUsername(ctx, e)})
	}
	return skipped
}

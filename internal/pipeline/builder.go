package pipeline

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/draft"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/release"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

// validationTTL is how long the result of validating all targets is reused. Each target is validated again in its turn.
const validationTTL = 30 * time.Second

// Builder creates the PipelineReleases of one pipeline. It is not safe for concurrent use.
//
// `sluice deploy` validates the targets before it saves the Pipeline, and the reconciler then creates the release. The last result
// is cached, so that the targets are not all rendered a second time.
type Builder struct {
	home     *engine.Engine
	clusters *Clusters
	// handleURL is the controller's own base URL for gate callbacks. It is empty in the CLI.
	handleURL string

	cachedKey v1alpha1.Digest
	cachedAt  time.Time
	cached    *Validated
	cachedErr error
}

// validate captures the input of the records' Pipeline, and validates the pipeline and all targets but the skipped ones.
func (b *Builder) validate(ctx context.Context, r history.Records, skipped []string, checks Checks) (*Validated, error) {
	key := bundle.Sum([]v1alpha1.Digest{
		bundle.Sum(r.Pipeline.Spec), bundle.Sum(slices.Compact(slices.Sorted(slices.Values(skipped)))), bundle.Sum(r.NextNumber()),
	})
	if key == b.cachedKey && time.Since(b.cachedAt) < validationTTL {
		return b.cached, b.cachedErr
	}
	v, err := b.validateUncached(ctx, r, skipped, checks)
	if err == nil || problem.Is(err) {
		b.cachedKey, b.cachedAt, b.cached, b.cachedErr = key, time.Now(), v, err
	}
	return v, err
}

func (b *Builder) validateUncached(ctx context.Context, r history.Records, skipped []string, checks Checks) (*Validated, error) {
	p := spec.Pipeline{PipelineSpec: r.Pipeline.Spec, Locate: checks.Locate}
	if problems := slices.Concat(p.Validate(), ops.CheckTargetNames("--skip-target", skipped, p.TargetNames())); len(problems) > 0 {
		return nil, problems.Err()
	}
	input, err := b.inputOf(ctx, p)
	if err != nil {
		return nil, err
	}
	if input, err = b.capture(ctx, p, input, withoutSkipped(Addresses(r), skipped)); err != nil {
		return nil, err
	}
	compiled, problems := b.compile(r, p, input, "")
	v, targetProblems, err := b.validateTargets(ctx, r, input, skipped, checks)
	if err != nil {
		return nil, err
	}
	v.Warnings = slices.Concat(compiled.Warnings, v.Warnings)
	return v, slices.Concat(problems, targetProblems).Err()
}

func (b *Builder) compile(
	r history.Records, p spec.Pipeline, input bundle.PipelineInput, reason v1alpha1.Reason,
) (program.Compiled, problem.List) {
	specs := map[string]v1alpha1.ApplicationSpec{}
	for name, own := range input {
		specs[name] = own.Spec
	}
	return program.CompilePipeline(program.PipelineInput{Spec: p, Facts: b.facts(r, reason), Targets: specs})
}

func (b *Builder) facts(r history.Records, reason v1alpha1.Reason) program.Facts {
	return program.Facts{
		Application: r.Pipeline.Name, Namespace: r.Pipeline.Namespace, Number: r.NextNumber(), Reason: reason, First: r.Releases.Current() == nil,
		Handles: program.Handles{URL: cmp.Or(b.handleURL, r.Pipeline.Status.HandleURL), Key: rand.Text()},
	}
}

// releaseDraft is a PipelineRelease that has not been created.
type releaseDraft struct {
	spec     v1alpha1.ReleaseSpec
	program  program.Program
	warnings []string
}

func (b *Builder) draft(ctx context.Context, r history.Records, intent history.Intent) (d releaseDraft, err error) {
	d.spec = *intent.Release
	d.spec.RequestID = strings.ToLower(rand.Text())
	if intent.Kind == history.Rollback || intent.Kind == history.Restart {
		err = b.draftFromEarlier(ctx, r, &d)
	} else {
		err = b.draftFromInput(ctx, r, &d)
	}
	if err != nil {
		return d, err
	}
	// A pipeline has no objects of its own. Its content digest is that of its input, so that a rollback can tell its releases apart.
	d.spec.Bundle, d.spec.Content = bundle.Bundle{}.Digest(), d.spec.Upload
	d.spec.Inventory = []v1alpha1.Digest{d.spec.Bundle}
	d.spec.Steps, d.spec.Gates = d.program.StageNames(), d.program.Gates()
	if d.spec.TargetStep, err = history.InitialTargetStep(r, intent, d.program); err != nil {
		err = problem.New(v1alpha1.UntilAnnotation+": "+err.Error(), "Name one of the steps, or remove the annotation.")
	}
	return d, cmp.Or(history.BlameAnnotation(r.Application, v1alpha1.UntilAnnotation, err), release.CheckHandleURL(d.program))
}

func (b *Builder) draftFromInput(ctx context.Context, r history.Records, d *releaseDraft) error {
	v, err := b.validate(ctx, r, ops.SkippedNames(d.spec), Checks{})
	if err != nil {
		return err
	}
	compiled, _ := b.compile(r, spec.Pipeline{PipelineSpec: r.Pipeline.Spec}, v.Input, d.spec.Reason) // validate has reported any problems.
	d.program, d.warnings = compiled.Program, v.Warnings
	d.spec.Upload, d.spec.Targets = b.home.Store.Content.CachePipelineInput(v.Input), v.Addresses
	d.spec.Summary, d.spec.Skippable = cmp.Or(v.Summary, &v1alpha1.ReleaseSummary{}), compiled.Skippable
	if request := d.spec.SkipSteps; request != nil {
		d.spec.SkipSteps = &v1alpha1.SkipSteps{Justification: request.Justification, Steps: compiled.Skippable}
	}
	return nil
}

// draftFromEarlier drafts a rollback or a restart. It contacts no target, so that one which is down cannot block the others.
func (b *Builder) draftFromEarlier(ctx context.Context, r history.Records, d *releaseDraft) error {
	earlier := r.Releases.Current()
	if d.spec.Rollback != nil {
		earlier = r.Releases.Get(d.spec.Rollback.To)
	}
	// A target that has been removed since is no longer the pipeline's to change.
	names := spec.Pipeline{PipelineSpec: r.Pipeline.Spec}.TargetNames()
	waves, err := b.wavesOf(ctx, earlier, names)
	if err != nil {
		return err
	}
	d.spec.Targets = earlier.Spec.Targets
	d.spec.Summary = &v1alpha1.ReleaseSummary{}
	if summary := earlier.Spec.Summary; summary != nil {
		d.spec.Summary.Images, d.spec.Summary.ImagesOmitted = summary.Images, summary.ImagesOmitted
	}
	if d.spec.Rollback == nil {
		d.program = program.RestartTargets(waves, program.Facts{})
		return nil
	}
	returns := map[string]program.Return{}
	for _, t := range earlier.Status.Targets {
		if t.State == v1alpha1.TargetState(v1alpha1.PhaseComplete) && slices.Contains(names, t.Name) {
			returns[t.Name] = program.Return{From: r.Releases.LastInTarget(t.Name), To: cmp.Or(t.RollbackRelease, t.Release)}
		}
	}
	if left := slicesx.Filter(names, func(name string) bool { return returns[name].To == 0 }); len(left) > 0 {
		d.warnings = append(d.warnings, "the release that this returns to did not complete in "+ListNames(left)+", so nothing changes there")
	}
	d.program = program.RollBackTargets(waves, returns, program.Facts{})
	return nil
}

// wavesOf returns the waves of an earlier release, with only the named targets.
func (b *Builder) wavesOf(ctx context.Context, earlier *v1alpha1.Release, names []string) ([]program.Wave, error) {
	stored, err := b.home.Store.Content.Program(ctx, earlier.Spec.Program)
	waves := stored.Waves()
	for i := range waves {
		waves[i].Targets = slicesx.Filter(waves[i].Targets, func(name string) bool { return slices.Contains(names, name) })
	}
	return waves, lostAsProblem(err)
}

// Prepare implements engine.Releaser.
func (b *Builder) Prepare(ctx context.Context, r history.Records, intent history.Intent, _ release.Options) (*release.Prepared, error) {
	d, err := b.draft(ctx, r, intent)
	return &release.Prepared{Draft: draft.Draft{Program: d.program, Steps: d.spec.Steps, Warnings: d.warnings}}, err
}

// CreateRelease implements engine.Releaser.
func (b *Builder) CreateRelease(ctx context.Context, r history.Records, intent history.Intent) error {
	d, err := b.draft(ctx, r, intent)
	if err != nil {
		return history.BlameRequest(r, intent, err)
	}
	content := b.home.Store.Content
	if err := content.PutBundle(ctx, bundle.Bundle{}, r.Application); err != nil {
		return err
	}
	if d.spec.Rollback == nil && d.spec.Restart == nil {
		if err := content.PutPipelineInput(ctx, d.spec.Upload, r.Application); err != nil {
			return err
		}
	}
	if d.spec.Program, err = content.PutProgram(ctx, d.program, r.Application); err != nil {
		return err
	}
	return b.home.Store.CreateRelease(ctx, r.Application, d.spec)
}

// Removal implements engine.Pipeline. It leaves alone the targets that were never released to, and those that have been removed from
// spec.targets.
func (b *Builder) Removal(_ context.Context, r history.Records) (program.Program, error) {
	p := spec.Pipeline{PipelineSpec: r.Pipeline.Spec}
	var waves []program.Wave
	for _, step := range p.StepsOrDefault() {
		if step.Release == nil || history.Ejecting(r.Application) {
			continue
		}
		released := slicesx.Filter(p.TargetsOf(step.Release), func(name string) bool {
			_, known := r.Releases.AddressOf(name)
			return known
		})
		waves = append(waves, program.Wave{
			Step: step.Name, Targets: released, MaxParallel: maxConcurrentTargets, UnreachableTimeout: spec.UnreachableTimeout(step),
		})
	}
	return program.DeleteTargets(waves), nil
}

package draft

import (
	"context"
	"errors"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/spec"
)

// Compile drafts a request. What is wrong with the user's input is either in the draft's Problems or, if it stopped
// the compilation, in an error of type problem.List.
func Compile(ctx context.Context, env Environment, r Request) (*Draft, error) {
	app, releases := r.Records.Application, r.Records.Releases
	d := &drafter{env: env, request: r, releases: releases, input: program.Input{
		Spec:    spec.Spec{ApplicationSpec: app.Spec, Locate: r.Locate},
		Facts:   program.Facts{Application: app.Name, Namespace: app.Namespace, Number: r.Records.NextNumber(), Handles: r.Handles},
		Options: program.Options{Unsettled: r.Records.Unsettled()},
	}}
	compile := d.fromSource
	switch r.Intent.Kind {
	case history.Rollback:
		compile = d.rollback
	case history.Restart:
		compile = d.restart
	case history.ChangePins:
		compile = d.changePins
	case history.Unchanged:
		compile = d.unchanged
	case history.Repair:
		compile = d.repair
	}
	if err := compile(ctx); err != nil {
		return nil, err
	}
	return &d.draft, nil
}

// fromSource drafts an install, a change, a retry or a redeploy. All four render the Application's source.
func (d *drafter) fromSource(ctx context.Context) error {
	if err := d.loadBaselineIfStored(ctx); err != nil {
		return err
	}
	previous, err := d.bundleIfStored(ctx, d.releases.Newest())
	if err != nil {
		return err
	}
	rendered, err := d.env.Render(ctx, d.request, previous)
	if err != nil {
		return err
	}
	d.warn(rendered.Warnings...)
	d.draft.Problems = rendered.Problems
	d.input.Options.Hotfix = d.request.Intent.Release.SkipSteps != nil
	deployed, err := d.bundleIfStored(ctx, d.releases.Deployed())
	if err != nil {
		return err
	}
	if err := d.compileRelease(ctx, rendered); err != nil {
		return err
	}
	before := bundle.Union(d.input.Baseline.Stable().Written, deployed)
	warnings, problems := checkRemovedWorkloads(before, rendered.Bundle, d.input.Spec.AllowEmpty)
	d.warn(warnings...)
	d.draft.Problems = append(d.draft.Problems, problems...)
	return nil
}

// rollback drafts a release of an earlier release's objects. It applies them in their stored order, with no hooks or steps.
func (d *drafter) rollback(ctx context.Context) error {
	if err := d.loadBaselineIfStored(ctx); err != nil {
		return err
	}
	target := d.releases.Get(d.request.Intent.Release.Rollback.To)
	if d.lost.baseline && target == d.releases.Current() && d.releases.CurrentKeepsServing() {
		return d.rollbackToLiveObjects(ctx)
	}
	stored, err := d.env.Program(ctx, target.Spec.Program)
	if err != nil {
		return err
	}
	objects, err := d.env.Bundle(ctx, target.Spec.Bundle)
	if err != nil {
		return err
	}
	d.input.Options.ReuseOrder = &stored
	d.input.Options.SkipHooks = true
	if err := d.compileRelease(ctx, Rendered{Bundle: objects, Chart: target.Spec.Chart}); err != nil {
		return err
	}
	// The objects in the cluster may be those of a release that failed, and not the baseline's.
	deployed, err := d.bundleIfStored(ctx, d.releases.Deployed())
	if len(deployed.Objects) > 0 {
		d.draft.Replaced = deployed
	}
	return err
}

// restart drafts a release of the current release's objects with new restart tokens.
func (d *drafter) restart(ctx context.Context) error {
	if err := d.startFromBaseline(ctx); err != nil {
		return err
	}
	d.input.Options.IgnoreTrafficSteps = true
	return d.compileRelease(ctx, Rendered{Bundle: d.input.Bundle, Chart: d.releases.Current().Spec.Chart})
}

// changePins drafts a Run that gives the current release the pins of the spec.
func (d *drafter) changePins(ctx context.Context) error {
	if err := d.startFromBaseline(ctx); err != nil {
		return err
	}
	d.input.Facts = d.input.Baseline.Program.Facts
	d.input.Options.AlwaysRollBack = true
	return d.compile(ctx)
}

// startFromBaseline makes the compiler release the baseline's own objects again, in the same order and with no hooks.
func (d *drafter) startFromBaseline(ctx context.Context) error {
	baseline, err := LoadBaseline(ctx, d.env, d.request.Records)
	if err != nil {
		return err
	}
	d.input.Baseline, d.input.Bundle = baseline, baseline.Bundle
	d.input.Options.ReuseOrder = &baseline.Program
	d.input.Options.SkipHooks, d.input.Options.KeepLayout = true, true
	return nil
}

// unchanged drafts a deploy whose input is that of the newest release. The draft gets that release's stored program:
// as it is if the release is in progress, and as a repair if the release has completed.
func (d *drafter) unchanged(ctx context.Context) error {
	// Fields such as dependsOn, skipWait and adopt are not part of the input, so they may be new. Compiling checks them.
	if err := d.loadBaselineIfStored(ctx); err != nil {
		return err
	}
	newest := d.releases.Newest()
	objects, err := d.env.Bundle(ctx, newest.Spec.Bundle)
	if err != nil {
		return err
	}
	if err := d.adopt(ctx, Rendered{Bundle: objects}); err != nil {
		return err
	}
	if err := d.compile(ctx); err != nil {
		return err
	}
	if newest.Status.Phase == v1alpha1.PhaseComplete {
		return d.useRepairProgram(ctx)
	}
	return d.useStoredProgram(ctx, history.OfRelease(newest))
}

// repair drafts a program that reapplies the baseline. It ignores the spec, which may describe a release that failed.
func (d *drafter) repair(ctx context.Context) error {
	inventory, err := d.env.Inventory(ctx, d.request.Records.Inventory())
	if err != nil {
		return err
	}
	d.draft.Mask = bundle.MaskOf(inventory...)
	return d.useRepairProgram(ctx)
}

func (d *drafter) useRepairProgram(ctx context.Context) error {
	if err := d.useStoredProgram(ctx, d.request.Records.Baseline()); err != nil {
		return err
	}
	d.draft.Program = program.Repair(d.draft.Program)
	return nil
}

func (d *drafter) useStoredProgram(ctx context.Context, w *history.Work) (err error) {
	if d.draft.Program, err = d.env.Program(ctx, w.Program); err != nil {
		return err
	}
	d.draft.Applied, err = d.env.Bundle(ctx, w.Applied)
	return err
}

// loadBaselineIfStored loads the baseline, if there is one. If it is lost, recoverLostState replaces it.
func (d *drafter) loadBaselineIfStored(ctx context.Context) (err error) {
	if d.releases.Current() == nil {
		return nil
	}
	d.input.Baseline, err = LoadBaseline(ctx, d.env, d.request.Records)
	if errors.Is(err, problem.ErrContentLost) {
		d.lost.baseline = true
		return nil
	}
	return err
}

// LoadBaseline returns the stored objects and program of the baseline. There must be a current release.
func LoadBaseline(ctx context.Context, env Environment, r history.Records) (baseline *program.Completed, err error) {
	baseline = &program.Completed{}
	if baseline.Bundle, err = env.Bundle(ctx, r.Releases.Current().Spec.Bundle); err != nil {
		return nil, err
	}
	if baseline.Applied, err = env.Bundle(ctx, r.Baseline().Applied); err != nil {
		return nil, err
	}
	if baseline.Program, err = env.Program(ctx, r.Baseline().Program); err != nil {
		return nil, err
	}
	return baseline, nil
}

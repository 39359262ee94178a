package draft

import (
	"context"
	"errors"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/traffic"
	"sluice.dev/sluice/internal/workload"
)

// drafter holds the state of one call of Compile. It gathers the compiler's input, and then fills in the draft.
type drafter struct {
	env      Environment
	request  Request
	releases history.Releases
	input    program.Input
	draft    Draft
	lost     lostState
}

func (d *drafter) warn(warnings ...string) { d.draft.Warnings = append(d.draft.Warnings, warnings...) }

// compileRelease compiles a new Release of the given objects.
func (d *drafter) compileRelease(ctx context.Context, objects Rendered) error {
	if err := d.adopt(ctx, objects); err != nil {
		return err
	}
	if err := d.inherit(ctx); err != nil {
		return err
	}
	d.applyRestartToken()
	d.skipCompletedHooks()
	d.draft.Chart = objects.Chart
	d.input.Facts.Reason = d.request.Intent.Release.Reason
	// A chart that was published again under the same version is requested as a retry, because the spec is unchanged.
	if d.request.Intent.Kind == history.Retry && objects.Chart != d.releases.Newest().Spec.Chart {
		d.input.Facts.Reason = v1alpha1.ReasonChanged
	}
	return d.compile(ctx)
}

// adopt sets the objects to compile, and adds the live objects that they take over to the baseline.
func (d *drafter) adopt(ctx context.Context, objects Rendered) error {
	if err := d.recoverLostState(ctx, objects); err != nil {
		return err
	}
	adoption, err := d.env.FindAdoption(ctx, d.request, objects, d.input.Baseline)
	if err != nil {
		return err
	}
	// An unfinished release's snapshot also has the recovered objects, which the application already owns.
	adoption.Live = adoption.Live.Without(d.lost.applied)
	d.draft.Snapshot = bundle.Union(d.lost.applied, adoption.Live)
	d.warn(adoption.Warnings...)
	d.draft.Adoption = adoption
	d.input.Bundle = objects.Bundle
	d.input.Adoption = adoption.Adoption
	d.input.Baseline = adoption.Extend(d.input.Baseline)
	d.input.Facts.First = d.releases.Current() == nil && !slices.ContainsFunc(d.draft.Snapshot.Objects, workload.LongRunning)
	return nil
}

// inherit copies into the new objects what must outlast a release, such as the restart tokens of the running pods.
func (d *drafter) inherit(ctx context.Context) error {
	newest, err := d.bundleIfStored(ctx, d.releases.Newest())
	if err != nil {
		return err
	}
	deployed, err := d.bundleIfStored(ctx, d.releases.Deployed())
	if err != nil {
		return err
	}
	running := newest.WithObjects(slices.Concat(d.lost.written.Objects, deployed.Objects, d.input.Adoption.Live.Objects))
	d.input.Bundle = program.KeepConfigDigests(program.Inherit(d.input.Bundle, running), running, d.input.Baseline.Stable().Written)
	return nil
}

func (d *drafter) applyRestartToken() {
	intent := d.request.Intent
	if intent.RestartToken == "" {
		return
	}
	restarted, warnings, problems := program.Restart(d.input.Bundle, intent.RestartToken, intent.RestartOnly)
	d.input.Bundle = restarted
	d.warn(warnings...)
	if intent.Kind == history.Restart {
		d.draft.Problems = append(d.draft.Problems, problems...)
	} else if len(problems) > 0 {
		// The release has another purpose, and a mistyped workload name in the restart request must not block it.
		d.warn(v1alpha1.RestartOnlyAnnotation + ": " + problems.Error())
	}
}

// compile adds the pins, the facts about live objects and the inventory to the input, and runs the compiler.
func (d *drafter) compile(ctx context.Context) error {
	if err := d.loadPinned(ctx); err != nil {
		return err
	}
	if err := d.loadLiveFacts(ctx); err != nil {
		return err
	}
	earlier, err := d.env.Inventory(ctx, d.request.Records.Inventory())
	if err != nil {
		return err
	}
	written := d.input.Bundle
	d.draft.Bundles = []bundle.Bundle{written}
	if live := bundle.Union(d.lost.terminating, d.lost.inventory); len(live.Objects) > 0 {
		earlier = slices.Insert(earlier, 0, live)
		d.draft.Bundles = append(d.draft.Bundles, live)
	}
	if snapshot := d.draft.Snapshot; len(snapshot.Objects) > 0 {
		earlier = append(earlier, d.input.Adoption.Records, snapshot)
		d.draft.Bundles = append(d.draft.Bundles, d.input.Adoption.Records, snapshot, d.input.Baseline.Applied)
	}
	if d.input.Baseline != nil {
		d.draft.Baseline = &d.input.Baseline.Applied
	}
	d.input.Inventory = traffic.Inventory(earlier)
	d.input.Cluster.Narrowed = traffic.NarrowedServices(earlier)

	compiled, problems := program.Compile(d.input)
	d.draft.Program, d.draft.Applied = compiled.Program, compiled.Applied
	d.draft.Steps, d.draft.Skippable = compiled.StageNames(), compiled.Skippable
	d.draft.Replaced = d.input.Baseline.Stable().Written
	d.draft.Problems = append(d.draft.Problems, problems...)
	d.warn(compiled.Warnings...)

	applied := []bundle.Bundle{written}
	// With versions, the objects in the cluster differ from those that the user wrote.
	if compiled.Objects.Bundle != written.Digest() || compiled.All.Digest() != written.Digest() {
		applied = []bundle.Bundle{compiled.All, compiled.Applied}
		d.draft.Bundles = append(d.draft.Bundles, applied...)
	}
	d.draft.Inventory = compactInventory(slices.Concat(earlier, applied))
	d.draft.Mask = bundle.MaskOf(slices.Concat(earlier, applied, []bundle.Bundle{written})...)
	return nil
}

// loadPinned loads the objects of the pinned releases. The compiler reports any pin whose objects are missing.
func (d *drafter) loadPinned(ctx context.Context) error {
	d.input.Pinned = map[int32]bundle.Bundle{}
	for _, pin := range d.input.Spec.Traffic.Pins {
		release := d.releases.Get(pin.Release)
		if release == nil || release.Status.Phase != v1alpha1.PhaseComplete {
			continue
		}
		objects, err := d.env.Bundle(ctx, release.Spec.Bundle)
		if errors.Is(err, problem.ErrContentLost) {
			continue
		}
		if err != nil {
			return err
		}
		d.input.Pinned[pin.Release] = objects
	}
	return nil
}

// bundleIfStored returns a release's objects. The bundle is empty if release is nil or its content is lost.
func (d *drafter) bundleIfStored(ctx context.Context, release *v1alpha1.Release) (bundle.Bundle, error) {
	if release == nil {
		return bundle.Bundle{}, nil
	}
	objects, err := d.env.Bundle(ctx, release.Spec.Bundle)
	if errors.Is(err, problem.ErrContentLost) {
		return bundle.Bundle{}, nil
	}
	return objects, err
}

// compactInventory returns the digests of the bundles, leaving out any bundle whose objects are all in later bundles.
// That keeps the inventory from growing with each failed release.
func compactInventory(bundles []bundle.Bundle) []v1alpha1.Digest {
	var digests []v1alpha1.Digest
	var later bundle.Bundle
	for i, b := range slices.Backward(bundles) {
		if i == len(bundles)-1 || len(b.Without(later).Objects) > 0 {
			digests = append(digests, b.Digest())
			later = bundle.Union(later, b)
		}
	}
	slices.Reverse(digests)
	return digests
}

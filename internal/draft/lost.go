package draft

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/objectlist"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/traffic"
	"sluice.dev/sluice/internal/workload"
)

// lostState holds what was read from the cluster in place of records that have been deleted.
//
// For example, someone deletes the Secrets that store release 3, and release 4 is a canary. Without a baseline, the canary
// would be a first release and get all requests. So the live objects become its baseline, and an abort returns to them.
type lostState struct {
	// baseline is set if the stored content of the current release is gone.
	baseline bool
	// inventory holds the application's live objects, if the stored inventory may lack some.
	inventory bundle.Bundle
	// terminating holds those that are being deleted. They are not part of the baseline, but a prune must still wait for them.
	terminating bundle.Bundle
	// written and applied are those of the recovered baseline. They are empty if the stored baseline is used.
	written, applied bundle.Bundle
}

// recoverLostState reads the live objects if Releases, stored bundles or an earlier Application are missing. It makes them
// the baseline if the stored one is lost or out of date.
func (d *drafter) recoverLostState(ctx context.Context, next Rendered) error {
	digests := d.request.Records.Inventory()
	stored, err := d.env.Inventory(ctx, digests)
	if err != nil {
		return err
	}
	snapshot, err := d.storedSnapshot(ctx)
	snapshotLost := errors.Is(err, problem.ErrContentLost)
	if err != nil && !snapshotLost {
		return err
	}
	incomplete := d.lost.baseline || snapshotLost || next.LeftRunning || len(stored) < len(digests) || d.request.Records.HasGaps()
	var live []bundle.Object
	if incomplete || len(snapshot) > 0 {
		d.input.CompletedJobs = completedJobs(d.releases.Current())
	}
	if incomplete {
		if live, err = d.readLiveObjects(ctx, next.Bundle); err != nil {
			return err
		}
	}
	switch {
	case len(snapshot) > 0:
		// The live objects may have the changes of the unfinished release, which took the snapshot before it made any.
		d.useLiveBaseline(snapshot, next.Bundle)
	case len(live) > 0 && (d.input.Baseline == nil || d.baselineWasReplaced()):
		d.useLiveBaseline(live, next.Bundle)
		if !d.request.ContentHidden {
			d.warnOfLiveBaseline()
		}
	}
	return nil
}

// completedJobs returns the work digests of a completed release's Jobs, whose TTL may have deleted them. release may be nil.
func completedJobs(release *v1alpha1.Release) map[bundle.Ref]v1alpha1.Digest {
	if release == nil {
		return nil
	}
	list, _ := objectlist.Decode(release.Spec.Objects)
	jobs := map[bundle.Ref]v1alpha1.Digest{}
	for _, object := range list.Objects {
		if object.GroupKind() == bundle.Job && !object.Temporary {
			jobs[object.Ref] = object.Work
		}
	}
	return jobs
}

// storedSnapshot returns the baseline that the newest release recovered, unless that release or a later one completed.
func (d *drafter) storedSnapshot(ctx context.Context) ([]bundle.Object, error) {
	digest := d.releases.UnfinishedAdoption()
	if digest == "" || d.request.Records.DeletedCurrent() > d.releases.Newest().Spec.Number {
		return nil, nil
	}
	snapshot, err := d.env.Bundle(ctx, digest)
	// Objects that were adopted from another tool are in the same bundle, and have no such annotation.
	return slicesx.Filter(snapshot.Objects, func(object bundle.Object) bool {
		return object.Annotation(v1alpha1.OwnerAnnotation) == d.owner()
	}), err
}

func (d *drafter) owner() string { return d.input.Facts.Namespace + "/" + d.input.Facts.Application }

// readLiveObjects returns the live objects that a release has applied, oldest first, and notes them as inventory.
func (d *drafter) readLiveObjects(ctx context.Context, next bundle.Bundle) ([]bundle.Object, error) {
	live, err := d.env.LiveObjects(ctx, next)
	if err != nil {
		return nil, err
	}
	live = slicesx.Filter(live, func(object bundle.Object) bool {
		// What a hook has left behind is part of no release, and neither is what an earlier prune has kept.
		ofHook := object.IsHook() || object.IsArgoHook() || object.Annotation(v1alpha1.HookAnnotation) != ""
		kept := spec.KeepReason(object) != "" && !workload.LongRunning(object)
		return next.Has(object.Ref()) || (!ofHook && !kept)
	})
	isTerminating := func(object bundle.Object) bool { return object.GetDeletionTimestamp() != nil }
	d.lost.terminating = bundle.Bundle{}.WithObjects(slicesx.Map(slicesx.Filter(live, isTerminating), withoutDeletionTimestamp))
	live = slices.DeleteFunc(live, isTerminating)
	d.lost.inventory = program.AnnotateAdopted(bundle.Bundle{}.WithObjects(slicesx.Map(live, program.WithWithheldTTL)), nil)
	return slicesx.Map(live, func(object bundle.Object) bundle.Object {
		annotated, _ := d.lost.inventory.Get(object.Ref())
		return annotated
	}), nil
}

func withoutDeletionTimestamp(object bundle.Object) bundle.Object {
	object.Unstructured = object.DeepCopy()
	object.SetDeletionTimestamp(nil)
	return object
}

// baselineWasReplaced reports whether a release whose record is gone has completed, or has pruned a workload of the stored
// baseline. Going back to that baseline would then be a downgrade.
func (d *drafter) baselineWasReplaced() bool {
	if d.request.Records.DeletedCurrent() != 0 {
		return true
	}
	return d.request.Records.HasGaps() && slices.ContainsFunc(d.input.Baseline.Applied.Without(d.lost.inventory).Objects, workload.LongRunning)
}

func (d *drafter) useLiveBaseline(objects []bundle.Object, next bundle.Bundle) {
	live := traffic.Live{Objects: objects, Next: next, Options: d.input.Spec.TrafficOptions(), Release: d.request.Records.DeletedCurrent()}
	if d.lost.baseline && !d.request.Records.HasGaps() {
		live.Release, live.Versions = d.releases.Current().Spec.Number, d.releases.CurrentVersions()
	}
	stable := traffic.Recover(live)
	stable.Applied = program.MarkOwner(stable.Applied, d.owner())
	d.lost.written, d.lost.applied = stable.Written, stable.Applied
	d.input.Baseline = program.RecoveredBaseline(stable)
	d.input.Options.Unsettled = true
}

func (d *drafter) warnOfLiveBaseline() {
	warning := "the stored objects of the last release are lost, so a failure rolls back to the objects as they are now"
	others := slicesx.Filter(d.lost.inventory.Without(d.lost.applied).Objects, workload.LongRunning)
	if len(others) > 0 {
		warning += ", without the canaries or pinned versions " + listNames(others)
	}
	d.warn(warning)
}

// skipCompletedHooks leaves out the hooks, steps and Jobs of a release that only stores the lost current release again.
func (d *drafter) skipCompletedHooks() {
	intent, current := d.request.Intent, d.releases.Current()
	lost := d.lost.baseline && !d.request.ContentHidden
	if !lost || d.input.Baseline == nil || intent.Kind != history.Retry || current != d.releases.Newest() {
		return
	}
	if intent.Release.Input != current.Spec.Input || program.Content(d.input.Bundle) != history.ContentOf(current) {
		return
	}
	d.warn(fmt.Sprintf("the objects are those of release %d, so its hooks and steps do not run again", current.Spec.Number))
	d.input.Options.SkipHooks = true
	d.input.Options.Unsettled = false
	jobs := slicesx.Filter(d.input.Bundle.Objects, func(object bundle.Object) bool { return object.Ref().GroupKind() == bundle.Job })
	d.input.Baseline.Bundle = bundle.Union(d.input.Baseline.Bundle, bundle.Bundle{}.WithObjects(jobs))
}

// rollbackToLiveObjects drafts a rollback to the current release, whose stored content is lost but whose workloads still run.
func (d *drafter) rollbackToLiveObjects(ctx context.Context) error {
	if err := d.recoverLostState(ctx, Rendered{}); err != nil {
		return err
	}
	if d.input.Baseline == nil {
		return fmt.Errorf("release %d has no objects left in the cluster: %w", d.releases.Current().Spec.Number, problem.ErrContentLost)
	}
	// The Release still lists its objects, though not their content. The rollback fails if a workload or a Service is missing.
	list, _ := objectlist.Decode(d.releases.Current().Spec.Objects)
	for _, object := range list.Objects {
		serves := object.GroupKind() == bundle.Service || workload.LongRunning(bundle.Stub(object.Ref, object.Version))
		if serves && !object.Temporary && object.Namespace == d.input.Facts.Namespace && !d.lost.inventory.Has(object.Ref) {
			return fmt.Errorf("%s has been deleted, and cannot be restored: %w", object.Ref, problem.ErrContentLost)
		}
	}
	d.draft.Warnings = []string{fmt.Sprintf("the stored objects of release %d are lost, so its running workloads get all requests back, "+
		"but objects that a later release has changed in place keep that change", d.releases.Current().Spec.Number)}
	d.input.Options.ReuseOrder = &d.input.Baseline.Program
	d.input.Options.SkipHooks = true
	d.input.Bundle = d.lost.written
	d.draft.Snapshot = d.lost.applied
	d.input.Facts.Reason = v1alpha1.ReasonRollback
	return d.compile(ctx)
}

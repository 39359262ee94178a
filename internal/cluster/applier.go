package cluster

import (
	"cmp"
	"context"
	"fmt"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/workload"
)

// Applier writes an application's objects: it applies, deletes, stops, adopts and ejects them.
//
// Every write is safe to repeat, and names the UID that the planner saw. For example, if a Job is deleted between
// the observation and the apply, the apply fails instead of running the Job again. The Applier never overwrites
// an object that belongs to someone else. It logs each write at verbosity 1, without the object's content.
type Applier struct {
	cache  *objectCache
	owner  owner
	writes *writeTracker
}

// Write is one of the planner's actions, together with the manifest that it needs.
type Write struct {
	plan.Action
	// Desired is the zero Object if the object should not exist.
	Desired bundle.Object
	// Previous is the object's manifest in the baseline. It is only set for an object that was restored from a backup.
	Previous bundle.Object
	// KeepIgnoredBy is set for a write that must leave alone the fields in this spec's drift.ignore.
	KeepIgnoredBy spec.Spec
}

func (w Write) object() bundle.Object {
	if w.Desired.Unstructured == nil {
		return bundle.Stub(w.Ref, "")
	}
	return w.Desired
}

// Execute carries out the writes in parallel. A write that the API server rejects
// is not returned as an error: the Observer reports it with the object's next observation.
func (a *Applier) Execute(ctx context.Context, writes []Write) error {
	objects := slicesx.Map(writes, Write.object)
	locations, err := a.cache.locate(ctx, objects...)
	if err != nil {
		return err
	}
	executeAll := func(workloads bool) error {
		return inParallel(writes, func(i int, w Write) error {
			if _, isWorkload := workload.TemplatePath(w.Ref.GroupKind()); isWorkload != workloads {
				return nil
			}
			return a.writes.recordOutcome(keyOf(objects[i]), a.execute(ctx, locations[i], w))
		})
	}
	// Workloads go last, because a pod only gets environment variables for the Services that exist when it starts.
	if err := executeAll(false); err != nil {
		return err
	}
	return executeAll(true)
}

// ForgetFailures lets a new release try at once the writes that were rejected or undone in an earlier release.
func (a *Applier) ForgetFailures() {
	clear(a.writes.rejected)
	clear(a.writes.corrections)
	clear(a.writes.replicaSetsDenied)
}

func (a *Applier) execute(ctx context.Context, loc location, w Write) error {
	switch w.Verb {
	case plan.Apply, plan.ApplyPaused:
		return a.apply(ctx, loc, w)
	case plan.Scale:
		return a.scale(ctx, loc, w)
	case plan.Pause:
		return a.pause(ctx, loc, w.UID)
	case plan.Resume:
		return a.resume(ctx, loc, w.UID)
	case plan.DeleteReplicaSets, plan.TakeReplicaSet:
		return a.writeReplicaSets(ctx, loc, w)
	case plan.Adopt:
		return a.adopt(ctx, loc)
	case plan.Stop:
		return a.stop(ctx, loc, w.UID)
	case plan.DeletePods:
		return a.deletePods(ctx, loc.ref.Namespace, w.Pods)
	}
	return a.delete(ctx, loc, w)
}

// apply writes the object that has the action's UID. If the action has no UID, it creates the object.
func (a *Applier) apply(ctx context.Context, loc location, w Write) error {
	if loc.watch == nil {
		return apierrors.NewBadRequest(fmt.Sprintf("the cluster no longer has the kind %s", loc.ref.GroupKind()))
	}
	live, err := loc.cached()
	if err != nil {
		return err
	}
	if live == nil && w.UID == "" {
		object, err := a.buildRequest(ctx, w, nil)
		if err != nil {
			return err
		}
		// If this fails, the name may be taken. Reading the object below finds out by whom.
		created, err := loc.createIfAbsent(ctx, object)
		if logWrite(ctx, "create", loc.ref, err) == nil {
			return a.recordApplied(loc, w.Desired, created)
		}
	}
	if live == nil || live.GetUID() != w.UID {
		// The watch only shows objects with the application's label, and an apply would take over any other.
		if live, err = loc.get(ctx); err != nil {
			return err
		}
	}
	becomesCoOwner := live != nil && a.owner.canCoOwn(w.Desired, live)
	if live != nil && !becomesCoOwner && !a.owner.owns(live) {
		return apierrors.NewBadRequest(a.owner.conflictCause(ctx, live))
	}
	vanished := live == nil && w.UID != ""
	replaced := live != nil && !becomesCoOwner && live.GetUID() != w.UID && hasApplicationLabel(live)
	if vanished || replaced {
		// The planner decided on a stale cache. Refresh the cache, so that it decides again.
		loc.watch.Refresh(ctx)
		return nil
	}
	if live != nil {
		if live, err = patchBeforeApply(ctx, loc, w, live); err != nil {
			return err
		}
		if live, err = a.reclaimUntestedFields(ctx, loc, w, live); err != nil {
			return err
		}
	}
	object, err := a.buildRequest(ctx, w, live)
	if err != nil {
		return err
	}
	applied, err := a.applyOverEdits(ctx, loc, w, object, live)
	if logWrite(ctx, "apply", loc.ref, err) != nil {
		return err
	}
	if err := a.recordApplied(loc, w.Desired, applied); err != nil {
		return err
	}
	// After a restore from a backup, the pause belongs to another field manager, and so outlasts the apply.
	if w.Verb == plan.Apply && kindOf(applied) == bundle.Deployment && hasPausedLabel(applied) {
		return a.resume(ctx, loc, applied.GetUID())
	}
	return nil
}

// applyOverEdits applies an object. If someone's edit makes the merged object invalid, it removes that edit and applies again.
func (a *Applier) applyOverEdits(ctx context.Context, loc location, w Write, object, live *unstructured.Unstructured) (liveObject, error) {
	manager := a.owner.setOwnership(object, live)
	applied, err := loc.apply(ctx, object, manager)
	collision := findCollision(ctx, loc, object, live, err)
	if collision == nil {
		return applied, err
	}
	if _, err := savePatchedFields(ctx, loc, withFieldsReclaimed(w, live, isForeignManager, collision.sections...)); err != nil {
		return nil, err
	}
	return loc.apply(ctx, object, manager)
}

// buildRequest returns the object to send for a write. Live is nil if the object does not exist.
func (a *Applier) buildRequest(ctx context.Context, w Write, live liveObject) (*unstructured.Unstructured, error) {
	object := a.cache.objectToApply(ctx, w.Desired, live)
	if w.Replicas != nil {
		_ = unstructured.SetNestedField(object.Object, int64(*w.Replicas), "spec", "replicas")
	}
	if w.Verb == plan.ApplyPaused {
		setPaused(object, w.MaxSurge)
	}
	if err := a.cache.setStage(ctx, object, live, w.Action); err != nil {
		return nil, err
	}
	if live != nil {
		// If the object is deleted in the meantime, the apply must fail and not recreate it: a Job would run again.
		object.SetUID(live.GetUID())
	}
	return object, a.cache.resolvePodHashes(ctx, object)
}

func (a *Applier) recordApplied(loc location, want bundle.Object, applied liveObject) error {
	if !a.owner.hasApplied(want, applied) || (!hasApplicationLabel(applied) && !a.owner.coOwns(applied)) {
		return apierrors.NewBadRequest(
			"something in the cluster strips the sluice.dev label and annotations from this object, so it cannot be tracked")
	}
	a.writes.recordChange(loc, applied)
	a.writes.recordApply(want, applied)
	return nil
}

// finishWrite logs a write, records it if it succeeded, and returns its error.
func (a *Applier) finishWrite(ctx context.Context, verb string, loc location, written liveObject, err error) error {
	if err == nil {
		a.writes.recordChange(loc, written)
	}
	return logWrite(ctx, verb, loc.ref, err)
}

// logWrite logs the outcome of a write, and returns its error.
// It omits the error's message, which may quote the object's content.
func logWrite(ctx context.Context, verb string, ref bundle.Ref, err error) error {
	outcome := "Succeeded"
	if err != nil {
		outcome = cmp.Or(string(apierrors.ReasonForError(err)), "Failed")
	}
	logr.FromContextOrDiscard(ctx).V(1).Info("sent a write",
		"verb", verb, "object", ref.String(), "objectNamespace", ref.Namespace, "outcome", outcome)
	return err
}

// CreateNamespace creates the application's namespace. If the desired objects include it, their manifest is used.
func (a *Applier) CreateNamespace(ctx context.Context, desired []bundle.Object) error {
	if err := a.createNamespace(ctx, desired); client.IgnoreAlreadyExists(err) != nil {
		return fmt.Errorf("creating %s: %w", a.owner.namespaceRef(), err)
	}
	return nil
}

func (a *Applier) createNamespace(ctx context.Context, desired []bundle.Object) error {
	ref := a.owner.namespaceRef()
	want, bundled := slicesx.Find(desired, func(object bundle.Object) bool { return object.Ref() == ref })
	if !bundled {
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ref.Name}}
		_, err := a.cache.session.Core.Namespaces().Create(ctx, namespace, metav1.CreateOptions{FieldManager: kube.FieldManager})
		return logWrite(ctx, "create", ref, err)
	}
	locations, err := a.cache.locate(ctx, want)
	if err != nil {
		return err
	}
	return a.apply(ctx, locations[0], Write{Desired: want})
}

package plan_test

import (
	"fmt"
	"maps"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload/field"
	"sluice.dev/sluice/pkg/readiness"
)

// interference is something that another person or tool does to one of the application's objects.
type interference string

const (
	edits     interference = "edits"
	scales    interference = "scales"
	shrinks   interference = "scales to one pod"
	stops     interference = "scales to zero"
	restarts  interference = "restarts"
	undoes    interference = "undoes"
	reapplies interference = "reapplies"
	deletes   interference = "deletes"
)

// tampering records what other actors have done, for the invariants.
type tampering struct {
	// tampered holds the objects that another actor has changed or deleted, and that have not been applied since.
	tampered map[bundle.Ref]bool
	// splitOf holds the release whose traffic split each Service and route carries.
	splitOf map[bundle.Ref]*v1alpha1.Release
}

// interfere returns an action on a random object. The driver's watch shows the change at once.
func interfere(what interference) userAction {
	return userAction{do: func(w *world) {
		victims := slicesx.Filter(w.sortedObjects(), func(o *liveObject) bool { return w.canSuffer(o, what) })
		if len(victims) == 0 {
			return
		}
		w.interfereWith(victims[w.random.IntN(len(victims))], what)
	}}
}

func (w *world) interfereWith(o *liveObject, what interference) {
	w.log("other", "%s %s", what, o.ID)
	w.coverage.addIf(w.Releases.InProgress() != nil, interferenceDuringRelease)
	delete(w.stale, refOf(o.ID))
	w.change(o, what)
	// An outage that the other actor causes is not Sluice's. The entry points count again once they are available.
	clear(w.entryPoints)
}

func (w *world) canSuffer(o *liveObject, what interference) bool {
	if o.foreign || o.ofHook || o.terminating() || o.stopped {
		return false
	}
	// kubectl refuses these for a paused Deployment.
	if (what == restarts || what == undoes) && o.paused() {
		return false
	}
	switch what {
	case scales, shrinks, stops:
		return o.Served && o.ready()
	case restarts:
		return o.is(bundle.Deployment) && o.ready()
	case undoes:
		return o.is(bundle.Deployment) && o.previous.Unstructured != nil
	case reapplies:
		return o.is(bundle.Service) && o.labels["app"] != "" && len(o.labels) > 1
	}
	return o.is(bundle.Deployment) || o.is(bundle.ConfigMap) || o.is(bundle.Service) || o.is(httpRoute)
}

func (w *world) change(o *liveObject, what interference) {
	ref := refOf(o.ID)
	drift := &plan.Drift{ByHand: true, PodTemplate: o.is(bundle.Deployment) && what == edits}
	switch what {
	case restarts:
		// A restart is not drift. The old pods serve until the new ones are ready.
		o.restartedAt = w.now.String()
		if o.Served {
			o.template = string(bundle.Sum(field.Get[map[string]any](o.applied.Object, "spec")["template"])) + o.restartedAt
		}
		w.replacePods(o)
		return
	case deletes:
		delete(w.objects, ref)
	case undoes:
		// The old revision's annotations come back too, so the object has the digest of its old manifest.
		changedAt := o.changedAt
		w.apply(o, o.previous, plan.Action{Replicas: new(o.replicas)})
		o.changedAt, drift = changedAt, nil
		if o.verdict.State == readiness.Progressing {
			o.verdict.Message = startedByOther
		}
		// The pods are replaced at once, so that an outage which this causes counts as the other actor's.
		if ready := min(o.readyPods(), o.replicas); o.Served {
			for _, set := range o.sets {
				o.scale(set, 0)
			}
			o.scale(o.newSet(), o.replicas)
			o.newSet().ready = ready
		}
	case scales:
		// If the manifest has no replica count, that count is the other actor's to choose, and changing it is not drift.
		if o.Replicas == 0 {
			o.replicas++
			w.scaleSets(o)
			w.replacePods(o)
			return
		}
		o.replicas = int32(w.random.IntN(3))
		w.scaleSets(o)
		w.replacePods(o)
	case shrinks, stops:
		o.replicas = map[interference]int32{shrinks: 1, stops: 0}[what]
		w.scaleSets(o)
		w.replacePods(o)
	case reapplies:
		o.labels = map[string]string{"app": o.labels["app"]}
	case edits:
		if o.is(bundle.Service) {
			o.labels = map[string]string{"app": "nothing"}
		} else if o.is(httpRoute) {
			o.backends = map[bundle.Ref]int64{refOf("service/nothing"): 100}
		}
	}
	o.drift = drift
	w.tampered[ref] = true
}

// startedByOther is the message of a Deployment whose pods are starting because of another actor, and not because of a release.
const startedByOther = "another actor has started pods"

func (w *world) replacePods(o *liveObject) {
	o.verdict = readiness.Verdict{State: readiness.Progressing, Message: startedByOther, ReadyPods: o.readyPods()}
	if o.Served {
		w.specChanged(o)
	}
	o.nextSyncAt = w.shortlyAfter(0)
}

// noteWrite records that a write has repaired an object, and whether the object now carries a release's traffic split.
func (w *world) noteWrite(k *work, action plan.Action) {
	task, _ := k.program.Task(action.Task)
	node, present := slicesx.Find(task.Target.Present, func(node program.Node) bool { return node.Ref == action.Ref })
	live := w.objects[action.Ref]
	if present && (live == nil || live.foreign || live.drift != nil || !live.changedAt.Equal(w.now)) {
		return
	}
	tampered := w.tampered[action.Ref]
	w.coverage.addIf(tampered && task.Op == program.Verify, driftCorrectedByVerify)
	w.coverage.addIf(tampered && task.Op == program.Guard, splitRestoredByGuard)
	delete(w.tampered, action.Ref)
	// Restoring a split does not bring back a version that the other actor has deleted or scaled down. The next step does.
	isDeployment := func(ref bundle.Ref) bool { return ref.GroupKind() == bundle.Deployment }
	if task.Op == program.Guard && slices.ContainsFunc(slices.Collect(maps.Keys(w.tampered)), isDeployment) {
		clear(w.entryPoints)
	}
	delete(w.splitOf, action.Ref)
	asWritten := live != nil && len(live.labels) <= 1 && len(live.backends) <= 1
	if node.Override != nil && (task.Traffic != nil || task.Op == program.Guard) && !asWritten {
		w.splitOf[action.Ref] = k.release
	}
}

// completesWithItsOwnObjects requires that no object that a release or its rollback leaves behind has another actor's content.
func completesWithItsOwnObjects(w *world, call nextCall) error {
	var want bundle.Bundle
	switch call.Status.Phase {
	case v1alpha1.PhaseComplete:
		want = call.work.applied
	case v1alpha1.PhaseRolledBack:
		want = call.work.baseline.Applied
	default:
		return nil
	}
	for _, object := range want.Objects {
		if live := w.objects[object.Ref()]; live != nil && live.drift != nil {
			return fmt.Errorf("%s still has another actor's change", object.Ref())
		}
	}
	return nil
}

// waitsWithItsSplitInPlace requires that a driver does not rest while someone has changed the traffic split of its release.
func waitsWithItsSplitInPlace(w *world, call nextCall) error {
	if call.Status.Phase != v1alpha1.PhaseWaiting || len(call.Actions) > 0 || !call.WakeAt.IsZero() || call.work.release == nil {
		return nil
	}
	// A release that has failed and restores nothing, as with onFailure: Hold, leaves its objects to a person.
	restores := func(s v1alpha1.StepStatus) bool { return s.Name == program.RestoreTask }
	if call.Status.Cause != "" && !slices.ContainsFunc(call.Status.Steps, restores) {
		return nil
	}
	for _, ref := range slices.SortedFunc(maps.Keys(w.tampered), bundle.Ref.Compare) {
		if w.splitOf[ref] == call.work.release {
			return fmt.Errorf("%s has not been restored", ref)
		}
	}
	return nil
}

// withInterference returns a scenario in which other actors act between the user's actions, and during releases.
func (g *generator) withInterference(actions []userAction) []userAction {
	var mixed []userAction
	for _, action := range actions {
		mixed = append(mixed, action)
		if g.oneIn(2) {
			other := interfere(pick(g, edits, edits, scales, restarts, undoes, reapplies, deletes))
			if g.oneIn(8) {
				other = restoreWithoutStatus()
			}
			if g.oneIn(2) {
				other = other.afterReconciles(g.IntN(30))
			}
			mixed = append(mixed, other)
		}
	}
	return mixed
}

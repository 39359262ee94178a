package plan_test

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/pkg/readiness"
)

// controls are what users write to abort, promote or approve a release.
type controls struct {
	generation int64
	abort      bool
	targetStep string
	// signals is the number of Signals.
	signals int
	hotfix  bool
}

func (w *world) controlsOf(k *work) controls {
	if k.release == nil {
		return controls{}
	}
	return controls{k.release.Generation, k.release.Spec.Abort, k.release.Spec.TargetStep, len(w.signals), k.release.Spec.SkipSteps != nil}
}

// readControls updates the driver's copy of the controls, unless it injects a stale read.
func (d *driver) readControls() (stale bool) {
	k := d.work
	latest := d.controlsOf(k)
	if latest != k.controls && d.injects(d.faults.staleRead) {
		d.log("driver", "reads a stale copy of %s", k.release.Name)
		d.coverage[staleControlsRead]++
		return true
	}
	if latest.generation != k.controls.generation {
		k.status = *k.record.saved.DeepCopy()
	}
	k.controls = latest
	return false
}

// fromWatch returns an object as the driver's watch shows it, or nil.
func (d *driver) fromWatch(ref bundle.Ref) *liveObject {
	live := d.objects[ref]
	if !d.isStale(ref) {
		return live
	}
	old := d.stale[ref].liveObject
	d.coverage.addIf(live == nil || live.uid != old.uid || live.verdict.State != old.verdict.State, staleObjectRead)
	return &old
}

// observe reads the simulated cluster as package cluster reads a real one. A new Op adds what it needs here.
func (d *driver) observe() plan.Observed {
	k := d.work
	observed := plan.Observed{Patience: d.spec().PatienceOrDefault(), Targets: map[string]plan.Objects{}, Calls: map[string]plan.CallState{}}
	if k.release != nil {
		observed.UID = k.release.UID
		observed.Abort, observed.TargetStep = k.controls.abort, k.controls.targetStep
		observed.Signals = slices.Clone(d.signals[:k.controls.signals])
		observed.SignalsVerified = !d.policyMissing
		if newest := d.Releases.Newest(); newest != k.release {
			observed.SupersededBy = newest.Name
		} else if history.Deleting(d.Application) {
			observed.SupersededBy = "the application's deletion"
		}
	} else if k.record != nil {
		observed.UID = k.record.UID
		observed.SupersededBy = d.SupersededBy(history.OfRun(k.record.run))
	}
	for _, task := range plan.RunningTasks(k.programToRun(), k.status) {
		observed.Targets[task.ID] = d.observeTask(task)
		switch r, sent := k.responses[k.attemptOf(task.ID)]; {
		case sent && r.at.After(d.now):
			observed.Calls[task.ID] = plan.CallState{}
		case sent:
			observed.Calls[task.ID] = r.state
		}
	}
	return observed
}

func (d *driver) observeTask(task program.Task) (objects plan.Objects) {
	k := d.work
	target := plan.TargetOf(task, plan.StepOf(k.status, task.ID), k.owner.Release)
	onlyReads := task.Op == program.Wait || task.Op == program.CheckStable
	if !onlyReads && len(target.Present) > 0 && k.desired[task.ID][target.Present[0].Ref].Unstructured == nil {
		d.materialize(task)
	}
	for _, node := range target.Present {
		if onlyReads {
			objects.Present = append(objects.Present, d.observeAwaited(node.Ref))
			continue
		}
		o := d.observePresent(node.Ref, k.desired[task.ID][node.Ref])
		if o.UpToDate && task.CorrectsDriftOf(node) {
			o.Drift = d.fromWatch(node.Ref).drift
		}
		if node.NeedsEndpoints && o.UpToDate && !d.isAvailable(node.Ref) {
			o.Verdict = readiness.Verdict{State: readiness.Progressing, Reason: "NoEndpoints"}
		}
		if task.Op == program.Handover {
			o.Rollout = d.observeRollout(node.Ref)
		}
		objects.Present = append(objects.Present, o)
	}
	for _, node := range target.Absent {
		objects.Absent = append(objects.Absent, d.observeAbsent(node.Ref))
	}
	return objects
}

// materialize builds the objects that a task applies, and caches them.
func (d *driver) materialize(task program.Task) {
	k, b := d.work, d.bundles[task.Target.Bundle]
	var objects []bundle.Object
	if task.Hook != nil {
		objects = must(task.Hook.Materialize(b, k.attemptOf(task.ID), k.owner, nil))
	} else {
		objects = program.Materialize(b, task.Target, k.owner)
	}
	if k.desired[task.ID] == nil {
		k.desired[task.ID] = map[bundle.Ref]bundle.Object{}
	}
	for _, object := range objects {
		k.desired[task.ID][object.Ref()] = object
	}
}

// observeAwaited observes an object that a wait step names by kind and name.
func (d *driver) observeAwaited(ref bundle.Ref) plan.Object {
	live := d.objects[refOf(ref.String())]
	if live == nil {
		return plan.Object{Timeout: spec.DefaultTimeout}
	}
	return d.observePresent(refOf(live.ID), live.applied)
}

func (d *driver) observePresent(ref bundle.Ref, want bundle.Object) plan.Object {
	o, live := d.observeMetadata(ref)
	o.Timeout, o.SkipWait = d.spec().TimeoutOf(want), d.spec().SkipsWait(want)
	if rejection := d.work.rejections[want.Annotation(v1alpha1.DigestAnnotation)]; rejection != nil {
		o.Rejection = new(*rejection)
	}
	if live == nil {
		return o
	}
	o.UpToDate = live.matches(v1alpha1.DigestAnnotation, want)
	o.Verdict = live.verdict
	o.Replicas, o.Paused, o.PausedBySluice = live.replicas, live.paused(), live.pausedBySluice
	o.LacksPrimaryLabel = live.Served && live.labels[v1alpha1.PrimaryLabel] == ""
	if live.Pods > 0 {
		o.Replicas, o.Stage = live.size, d.observeStage(ref)
	}
	o.Rollout = live.status
	o.Rollout.Ready = live.readyPods()
	o.Rollout.NoReplicaSets = live.Served && len(live.sets) == 0
	if live.is(bundle.Service) && live.drift == nil {
		o.UpToDate = o.UpToDate && maps.Equal(live.labels, d.selectorOf(want))
	}
	if o.UpToDate && o.Verdict.Culprit != nil {
		o.Log = strings.Repeat("starting\n", live.Padding) + "panic: no database"
	}
	if live.is(bundle.Job) {
		o.Job = plan.Job{
			Finished:         live.isFinishedJob(),
			SpecDiffers:      !live.matches(v1alpha1.WorkAnnotation, want),
			FromOtherRelease: !live.matches(v1alpha1.ReleaseAnnotation, want),
		}
	}
	if live.ofHook && live.isFinishedJob() && !o.Terminating {
		o.Job.ExitCode = new(int32(1))
		if live.ready() {
			*o.Job.ExitCode = 0
		}
	}
	if live.stopped {
		o.Stopped = true
		o.Pods = live.pods()
	}
	if live.stuckPod {
		o.StuckPods = []plan.Pod{{Name: want.GetName() + "-0"}}
	}
	return o
}

func (d *driver) observeAbsent(ref bundle.Ref) plan.Object {
	o, live := d.observeMetadata(ref)
	if live != nil {
		o.Timeout, o.KeepReason = d.spec().TimeoutOf(live.applied), spec.KeepReason(live.applied)
		o.Verdict.Message = finalizerMessage
	}
	return o
}

// observeMetadata returns an object's UID and times. The live object is nil if it does not exist or is foreign.
func (d *driver) observeMetadata(ref bundle.Ref) (plan.Object, *liveObject) {
	live := d.fromWatch(ref)
	if live == nil || live.foreign {
		return plan.Object{}, nil
	}
	changedAt := cmp.Or(live.deletedAt, live.changedAt)
	if changedAt.Before(d.startedAt) {
		// Only the driver that made a change knows its exact time. The API server keeps whole seconds.
		changedAt = changedAt.Truncate(time.Second)
	}
	return plan.Object{UID: live.uid, Terminating: live.terminating(), ChangedAt: changedAt}, live
}

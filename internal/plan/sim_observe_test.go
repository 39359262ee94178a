package plan_test

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
)

// observe sees the model as package cluster sees a real one. A new Op adds what it needs here.
func (d *driver) observe() plan.Observed {
	w := d.work
	observed := plan.Observed{Patience: d.spec().PatienceOrDefault(), Targets: map[string]plan.Objects{}, Calls: map[string]plan.CallState{}}
	if w.release != nil {
		observed.UID, observed.Abort, observed.TargetStep = w.release.UID, w.release.Spec.Abort, w.release.Spec.TargetStep
		observed.Signals, observed.SignalsVerified = slices.Clone(d.signals), !d.forgeable
		if newest := d.history.Newest(); newest != w.release {
			observed.SupersededBy = newest.Name
		} else if plan.Deleting(d.app) {
			observed.SupersededBy = "the application's deletion"
		}
	}
	for _, task := range plan.Running(w.program, w.status) {
		observed.Targets[task.ID] = d.observeTask(task)
		switch a, begun := w.answers[w.attemptAt(task.ID)]; {
		case begun && a.at.After(d.now):
			observed.Calls[task.ID] = plan.CallState{}
		case begun:
			observed.Calls[task.ID] = a.state
		}
	}
	return observed
}

func (d *driver) observeTask(task program.Task) (objects plan.Objects) {
	w := d.work
	target := plan.TargetOf(task, plan.StepOf(w.status, task.ID), w.owner.Release)
	if task.Hook != nil && len(target.Present) > 0 && w.wanted[task.ID][target.Present[0].Ref].Unstructured == nil {
		for _, object := range must(task.Hook.Materialize(d.bundles[task.Target.Bundle], w.attemptAt(task.ID), w.owner, nil)) {
			w.wanted[task.ID][object.Ref()] = object
		}
	}
	for _, node := range target.Present {
		if task.Op != program.Wait {
			objects.Present = append(objects.Present, d.observePresent(w.wanted[task.ID][node.Ref]))
		} else if live := d.objects[refOf(node.Ref.String())]; live != nil {
			objects.Present = append(objects.Present, d.observePresent(live.applied))
		} else {
			objects.Present = append(objects.Present, plan.Object{Timeout: program.DefaultTimeout})
		}
	}
	for _, node := range target.Absent {
		objects.Absent = append(objects.Absent, d.observeAbsent(node.Ref))
	}
	return objects
}

func (d *driver) observePresent(want bundle.Object) plan.Object {
	o, live := d.identify(want.Ref())
	o.Timeout, o.SkipWait = d.spec().TimeoutOf(want), d.spec().SkipsWait(want)
	if refusal := d.work.refused[want.Annotation(v1alpha1.DigestAnnotation)]; refusal != nil {
		o.Refusal = new(*refusal)
	}
	if live == nil {
		return o
	}
	o.Current, o.Verdict = live.shares(v1alpha1.DigestAnnotation, want), live.verdict
	if o.Current && o.Verdict.Culprit != nil {
		o.Log = strings.Repeat("starting\n", live.Padding) + "panic: no database"
	}
	if live.is(bundle.Job) {
		o.Job = plan.Job{
			Finished:  live.finished(),
			OtherWork: !live.shares(v1alpha1.WorkAnnotation, want),
			Inherited: !live.shares(v1alpha1.ReleaseAnnotation, want),
		}
	}
	if live.transient && live.finished() && !o.Terminating {
		o.Job.ExitCode = new(int32(1))
		if live.ready() {
			*o.Job.ExitCode = 0
		}
	}
	if o.Stopped = live.stopped; o.Stopped {
		o.Pods = live.pods()
	}
	if live.stuckPod {
		o.StuckPods = []plan.Pod{{Name: want.GetName() + "-0"}}
	}
	return o
}

func (d *driver) observeAbsent(ref bundle.Ref) plan.Object {
	o, live := d.identify(ref)
	if live != nil {
		o.Timeout, o.KeepReason = d.spec().TimeoutOf(live.applied), program.KeepReason(live.applied)
		o.Verdict.Message = "its deletion waits for a finalizer"
	}
	return o
}

func (d *driver) identify(ref bundle.Ref) (plan.Object, *liveObject) {
	live := d.objects[ref]
	if live == nil || live.foreign {
		return plan.Object{}, nil
	}
	changedAt := cmp.Or(live.deletedAt, live.changedAt)
	if changedAt.Before(d.startedAt) {
		// Only the driver that wrote knows better than the server, which keeps whole seconds.
		changedAt = changedAt.Truncate(time.Second)
	}
	return plan.Object{UID: live.uid, Terminating: !live.deletedAt.IsZero(), ChangedAt: changedAt}, live
}

package plan_test

import (
	"cmp"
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
	observed := plan.Observed{Patience: d.spec().PatienceOrDefault(), Targets: map[string]plan.Objects{}}
	if w.release != nil {
		observed.Abort = w.release.Spec.Abort
		if newest := d.history.Newest(); newest != w.release {
			observed.SupersededBy = newest.Name
		} else if plan.Deleting(d.app) {
			observed.SupersededBy = "the application's deletion"
		}
	}
	for _, task := range plan.Running(w.program, w.status) {
		var objects plan.Objects
		for _, node := range task.Target.Present {
			objects.Present = append(objects.Present, d.observePresent(w.wanted[task.ID][node.Ref]))
		}
		for _, node := range task.Target.Absent {
			objects.Absent = append(objects.Absent, d.observeAbsent(node.Ref))
		}
		observed.Targets[task.ID] = objects
	}
	return observed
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

package plan

import (
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/traffic"
	"sluice.dev/sluice/pkg/readiness"
)

// sized examines a workload that must also have a number of pods.
func (s survey) sized(node program.Node, object Object) finding {
	count := node.Size.Replicas
	if node.Size.AtLeast {
		count = max(count, object.Replicas)
	}
	right, gone := object.Replicas == count, object.UID == "" || object.Terminating
	if restores := s.task.Target.Restore; node.Mode == program.Resize && (!gone || !restores) {
		// Only new pods that are on their way are worth a wait: a sick version must not hold up its own replacement.
		verdict := object.Verdict
		coming := (verdict.State == readiness.Progressing && !verdict.Held) || (restores && verdict.MayHeal && crashes(verdict) == 0 && verdict.ReadyPods == 0)
		if gone || (right && (!coming || !s.changed(object) || verdict.ReadyPods >= count)) {
			f := passed(v1alpha1.ObjectReady, "Sized", verdict.Message)
			f.applied = true
			return f
		}
		object.Current = true
	}
	object.Current = object.Current && right
	f := s.apply(node.Ref, object)
	if f.action != nil && (!gone || node.Mode != program.Resize || *node.Size != traffic.AnySize) {
		f.action.Replicas = &count
	}
	return f
}

// changed reports whether this task has written the object. The cluster keeps whole seconds.
func (s survey) changed(object Object) bool {
	return object.ChangedAt.After(s.startedAt.Add(-time.Second))
}

// awaitsFirstPod reports whether the task is making a Deployment again, and may yet get a pod of it.
func (s survey) awaitsFirstPod(ref bundle.Ref, object Object, f finding) bool {
	anew := object.UID == "" || object.Terminating || (s.changed(object) && object.Verdict.ReadyPods == 0)
	return anew && ref.GroupKind() == bundle.Deployment && !f.done && f.State == v1alpha1.ObjectProgressing
}

// drained keeps a task that has moved requests from ending until the change has had time to arrive: a route's status is ahead of its proxies.
func (t turn) drained(out outcome) outcome {
	// The cluster keeps whole seconds.
	recent := t.step.StartedAt.Add(-t.task.For - time.Second)
	for _, object := range t.observed.Targets[t.task.ID].Present {
		if t.task.For > 0 && object.ChangedAt.After(recent) && t.now.Before(out.step.ProgressedAt.Add(t.task.For)) {
			out.step.State, out.step.Message, out.wakeAt = v1alpha1.StepRunning, "draining for "+t.task.For.String(), out.step.ProgressedAt.Add(t.task.For)
		}
	}
	return out
}

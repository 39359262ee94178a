package plan

import (
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/pkg/readiness"
)

// sized examines a workload that must also have a number of pods.
func (s survey) sized(node program.Node, object Object) finding {
	count := node.Size.Replicas
	if node.Size.AtLeast {
		count = max(count, object.Replicas)
	}
	right := object.Replicas == count
	if node.Mode == program.Resize {
		// Only new pods that are on their way are worth a wait: a sick version must not hold up its own replacement.
		growing := object.ChangedAt.After(s.startedAt.Add(-time.Second)) && object.Verdict.State == readiness.Progressing && !object.Verdict.Held && object.Verdict.ReadyPods < count
		if object.UID == "" || object.Terminating || (right && !growing) {
			f := passed(v1alpha1.ObjectReady, "Sized", object.Verdict.Message)
			f.applied = true
			return f
		}
		object.Current = true
	}
	object.Current = object.Current && right
	f := s.apply(node.Ref, object)
	if f.action != nil {
		f.action.Replicas = &count
	}
	return f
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

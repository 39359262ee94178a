package plan

import (
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/pkg/readiness"
)

// watch fails if an object that was ready does. One that is only unready, as when its pods are moved, is left to recover.
func watch(t turn) outcome {
	s, out := t.survey(), outcome{step: t.step}
	var failing []finding
	for i, node := range t.task.Target.Present {
		object := t.observed.Targets[t.task.ID].Present[i]
		var f finding
		switch verdict := object.Verdict; {
		case object.UID == "" || object.Terminating:
			f = found(v1alpha1.ObjectFailed, "Missing", "it was deleted while the release was under way")
		case object.SkipWait || verdict.State != readiness.Failed:
			continue
		case verdict.MayHeal:
			f = s.endure(node.Ref, found(v1alpha1.ObjectProgressing, verdict.Reason, verdict.Message), crashes(verdict))
			// Past its patience it waits for another crash, which may never come.
			if f.State == v1alpha1.ObjectProgressing && f.wakeAt.IsZero() {
				if f.wakeAt = f.FailingSince.Add(object.Timeout); !t.now.Before(f.wakeAt) {
					f.State, f.wakeAt = v1alpha1.ObjectFailed, time.Time{}
				}
			}
		default:
			f = found(v1alpha1.ObjectFailed, verdict.Reason, verdict.Message)
		}
		f.name(t.task.ID, node.Ref)
		f.Log = object.Log
		failing, out.objects, out.wakeAt = append(failing, f), append(out.objects, f.ObjectStatus), Sooner(out.wakeAt, f.wakeAt)
	}
	failed := slices.DeleteFunc(slices.Clone(failing), func(f finding) bool { return f.State != v1alpha1.ObjectFailed })
	out.step.Message = ""
	switch {
	case len(failed) > 0:
		out.step.State, out.step.Message = v1alpha1.StepFailed, failure(failed)
	case len(failing) > 0:
		out.step.Message, out.alarmed = failure(failing), true
	case t.order == closing:
		out.step.State = v1alpha1.StepSucceeded
	}
	return out
}

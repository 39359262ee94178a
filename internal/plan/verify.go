package plan

import (
	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/pkg/readiness"
)

// advanceVerify applies again the objects that have been changed or deleted since an earlier task applied them, and
// waits for those to become ready. It neither waits for the other objects nor lists them: that task has judged them.
func advanceVerify(in taskInput) taskResult {
	e := newEvaluator(in, in.policy)
	items := in.presentItems(in.task.Target)
	intact := make([]bool, len(items))
	for i, it := range items {
		upToDate := !it.live.gone() && (it.upToDate || it.Mode == program.Create)
		_, recorded := e.recorded[it.Ref]
		// ChangedAt reveals a correction that a driver made just before it was killed, and so could not record in the status.
		corrected := recorded || (it.live.changedSince(in.step.StartedAt.Time) && it.isAwaited())
		if intact[i] = upToDate && !corrected; intact[i] {
			items[i].Dependencies, items[i].evaluate = nil, evaluator.intact
		}
	}
	result := e.converge(in.step, items, nil)
	var corrections []v1alpha1.ObjectStatus
	for i, object := range result.objects {
		if !intact[i] {
			corrections = append(corrections, object)
		}
	}
	result.objects = corrections
	result.step.Total = int32(len(corrections))
	result.step.Done = int32(len(corrections) - countUnfinished(corrections))
	return result
}

func (evaluator) intact(item) objectResult {
	return newResult(v1alpha1.ObjectReady, "", "").asDone().asApplied()
}

// isAwaited reports whether a task that applied the object would still wait for it to become ready.
func (it item) isAwaited() bool {
	unready := it.verdict.State == readiness.Progressing || it.verdict.State == readiness.Failed
	return unready && !it.skipWait && !it.verdict.Silent && it.Mode != program.Write
}

func countUnfinished(objects []v1alpha1.ObjectStatus) (count int) {
	for _, object := range objects {
		if !object.Unverified && object.State != v1alpha1.ObjectReady && object.State != v1alpha1.ObjectSuspended {
			count++
		}
	}
	return count
}

package plan

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/slicesx"
)

// These limits keep the status small, however many pods a stage has.
const (
	maxStagedWorkloads = 10 // workloads of one step
	maxStagedPods      = 20 // names of pods, of all workloads of one step together
)

// stagedWorkloads returns how many pods of each staged workload among the items are updated, and which.
func stagedWorkloads(items []item) []v1alpha1.StagedWorkload {
	var staged []v1alpha1.StagedWorkload
	for _, it := range items {
		if it.yielded || !it.HasUpdatedPods() || !it.live.UpToDate || len(staged) == maxStagedWorkloads {
			continue
		}
		ref, updated := it.Workload(), slicesx.Filter(it.live.Stage.Pods, isUpdated)
		w := v1alpha1.StagedWorkload{
			Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name, Updated: int32(len(updated)), Total: it.live.Stage.Desired,
			Pods: slicesx.Map(updated, func(pod StagedPod) string { return pod.Name }),
		}
		if original, found := slicesx.Find(items, func(other item) bool { return other.Ref == ref }); found && ref != it.Ref {
			w.Total += original.live.Replicas
		}
		staged = append(staged, w)
	}
	for i := range staged {
		staged[i].Pods = staged[i].Pods[:min(len(staged[i].Pods), maxStagedPods/len(staged))]
	}
	return staged
}

// recordStages records in the step which pods the task has updated. It also removes the workloads that the task leaves alone from the
// step's objects and counts.
func (r *taskResult) recordStages(items []item) {
	step := &r.step
	for i, it := range slices.Backward(items) {
		if it.yielded && r.objects[i].State == v1alpha1.ObjectReady {
			r.objects = slices.Delete(r.objects, i, i+1)
			step.Done, step.Total = step.Done-1, step.Total-1
		}
	}
	step.Staged = stagedWorkloads(items)
	if step.State == v1alpha1.StepSucceeded && len(step.Staged) > 0 {
		step.Message = abbreviate(slicesx.Map(step.Staged, func(w v1alpha1.StagedWorkload) string {
			return RefOf(v1alpha1.ObjectStatus{Kind: w.Kind, Name: w.Name}).String() + ": " + describeStage(int(w.Updated), w.Total)
		}))
	}
}

// refreshStages keeps a step's record of its pods up to date while its stage is in effect.
func refreshStages(step *v1alpha1.StepStatus, items []item) {
	for _, now := range stagedWorkloads(items) {
		i := slices.IndexFunc(step.Staged, func(w v1alpha1.StagedWorkload) bool {
			return w.Kind == now.Kind && w.Namespace == now.Namespace && w.Name == now.Name
		})
		if i >= 0 {
			now.Pods = now.Pods[:min(len(now.Pods), maxStagedPods/len(step.Staged))]
			step.Staged[i] = now
		}
	}
}

package web

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
)

// maxPodMarks is the most pods that are drawn one by one. A larger workload is drawn to scale.
const maxPodMarks = 40

// stagedModel is a workload that a release updates in stages.
type stagedModel struct {
	bundle.Ref
	Stages []stageModel
}

// stageModel is what one step has updated of a workload.
type stageModel struct {
	v1alpha1.StagedWorkload
	Step  string
	State v1alpha1.StepState
}

// Marks returns one entry for each pod, which is true if the pod is updated. To scale, it still shows that there are pods of each kind.
func (s stageModel) Marks() []bool {
	total := max(s.Total, s.Updated, 0)
	updated := s.Updated
	if total > maxPodMarks {
		updated = int32(int64(s.Updated) * maxPodMarks / int64(total))
		total, updated = maxPodMarks, max(updated, min(s.Updated, 1))
	}
	marks := make([]bool, total)
	for i := range updated {
		marks[i] = true
	}
	return marks
}

// Unnamed counts the updated pods that the status has no room to name.
func (s stageModel) Unnamed() int { return max(int(s.Updated)-len(s.Pods), 0) }

// StagedWorkloads returns the workloads of the stages that have started, each with its stages in order.
func (w workModel) StagedWorkloads() (models []stagedModel) {
	for _, step := range w.Steps {
		if step.State == v1alpha1.StepPending || step.Undo {
			continue
		}
		for _, staged := range step.Staged {
			ref := bundle.Ref{Kind: staged.Kind, Namespace: staged.Namespace, Name: staged.Name}
			i := slices.IndexFunc(models, func(m stagedModel) bool { return m.Ref == ref })
			if i < 0 {
				i, models = len(models), append(models, stagedModel{Ref: ref})
			}
			models[i].Stages = append(models[i].Stages, stageModel{staged, step.Name, step.State})
		}
	}
	return models
}

// StagesNote says what has become of the stages, if the release has left them behind.
func (w workModel) StagesNote() string {
	switch w.Phase {
	case v1alpha1.PhaseComplete:
		return "The release is complete, and has updated all pods since."
	case v1alpha1.PhaseRolledBack:
		return "The release was rolled back, and has returned these pods to the old version since."
	case v1alpha1.PhaseRollingBack:
		return "The release is returning these pods to the old version."
	case v1alpha1.PhaseFailed, v1alpha1.PhaseSuperseded:
		return "These are the pods as they were when the release ended."
	}
	return "The rest of the pods are updated by a later step, or at the end of the release."
}

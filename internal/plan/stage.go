package plan

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/pkg/readiness"
)

// stage is a StatefulSet or a DaemonSet of which a task wants a certain number of pods to be updated, and no more.
//
// A StatefulSet gets the new template and a partition, and its controller does the rest. A DaemonSet has no partition, so it
// keeps the old template, with the strategy OnDelete. To update the pod on one node, the writes are:
//
//  1. Apply the DaemonSet with the new template.
//  2. Delete the pod, and wait until the controller has created another.
//  3. Apply the DaemonSet with the old template, so that any other pod that is deleted comes back as it was.
//
// Each write is decided from the cluster alone, so another driver can continue, and a Guard can keep the number as it is.
type stage struct {
	item
	Stage
	wanted int
}

func newStage(it item) stage {
	return stage{item: it, Stage: it.live.Stage, wanted: int(it.Staging.Of(it.live.Stage.Desired))}
}

// stageWrite is an action, and the message that describes it.
type stageWrite struct {
	Action
	message string
}

func isUpdated(pod StagedPod) bool { return pod.Updated }

func isReady(pod StagedPod) bool { return pod.Ready }

func (s stage) updated() []StagedPod { return slicesx.Filter(s.Pods, isUpdated) }

// lacksPods reports whether the controller has yet to create a pod. That pod will get whichever template the workload has by then.
func (s stage) lacksPods() bool { return len(s.Pods) < int(s.Desired) }

// nextWrite returns the write that brings the workload closer to the stage, or nil if there is none to make now.
func (s stage) nextWrite() *stageWrite {
	if s.Ref.GroupKind() == bundle.StatefulSet {
		return s.nextStatefulSetWrite()
	}
	applyOldTemplate := &stageWrite{Action{Verb: Apply}, "applying it with its old template"}
	switch {
	case !s.upToDate:
		return applyOldTemplate
	case !s.Observed || s.lacksPods():
		return nil
	}
	outdated := slicesx.Filter(s.Pods, func(pod StagedPod) bool { return !pod.Updated })
	replace := s.deletable(outdated, s.wanted-len(s.updated()))
	switch {
	case s.HasNewTemplate && len(replace) > 0:
		return &stageWrite{Action{Verb: DeletePods, Pods: replace}, "replacing pods"}
	case s.HasNewTemplate:
		return applyOldTemplate
	case len(replace) > 0:
		return &stageWrite{Action{Verb: Apply, NewTemplate: true}, "applying it with its new template"}
	}
	return s.revertSurplus()
}

func (s stage) nextStatefulSetWrite() *stageWrite {
	partition := s.Desired - int32(s.wanted)
	switch {
	case !s.upToDate || s.Partition != partition:
		return &stageWrite{Action{Verb: Apply, Partition: &partition}, "applying"}
	case !s.Observed:
		return nil
	case len(s.live.StuckPods) > 0:
		return &stageWrite{Action{Verb: DeletePods, Pods: s.live.StuckPods}, stuckPodsMessage}
	}
	return s.revertSurplus()
}

// surplus returns the pods that must return to the old template: those of a later stage, and those of a superseded release.
func (s stage) surplus() []StagedPod {
	var surplus []StagedPod
	kept := 0
	for _, pod := range s.Pods {
		// For a StatefulSet, the partition decides which pods keep the new template.
		if pod.Updated && kept < s.wanted && s.Ref.GroupKind() == bundle.DaemonSet {
			kept++
		} else if pod.Revertible {
			surplus = append(surplus, pod)
		}
	}
	return surplus
}

func (s stage) revertSurplus() *stageWrite {
	if pods := s.deletable(s.surplus(), len(s.Pods)); len(pods) > 0 {
		return &stageWrite{Action{Verb: DeletePods, Pods: pods}, "returning pods to the old revision"}
	}
	return nil
}

// deletable returns up to limit of the pods, as far as maxUnavailable allows. As in a rolling update, those that are not ready
// come first, because deleting them makes nothing worse.
func (s stage) deletable(pods []StagedPod, limit int) []Pod {
	allowed := 1
	if s.Staging.MaxUnavailable != nil {
		scaled, _ := intstr.GetScaledValueFromIntOrPercent(s.Staging.MaxUnavailable, int(s.Desired), true) // the API server checks it
		allowed = max(allowed, scaled)
	}
	allowed -= int(s.Desired) - min(int(s.Available), len(slicesx.Filter(s.Pods, isReady)))
	ready := slicesx.Filter(pods, isReady)
	chosen := slices.Concat(slices.DeleteFunc(slices.Clone(pods), isReady), ready[:min(len(ready), max(0, allowed))])
	return slicesx.Map(chosen[:min(len(chosen), max(0, limit))], func(pod StagedPod) Pod { return pod.Pod })
}

// stageVerdict returns the readiness of the stage. An old pod that is not ready only matters if it keeps the stage from going on.
func (s stage) stageVerdict() readiness.Verdict {
	updated := s.updated()
	ready := len(slicesx.Filter(updated, isReady))
	// The controller's count says whether the ready pods have been so for minReadySeconds.
	available := ready == len(updated) && int(s.Available) >= len(slicesx.Filter(s.Pods, isReady))
	reached := s.Observed && !s.HasNewTemplate && len(updated) >= s.wanted && len(s.surplus()) == 0

	verdict := s.verdict
	switch blocker, blocked := slicesx.Find(s.Pods, func(pod StagedPod) bool { return !pod.Ready && !pod.Updated }); {
	case verdict.State == readiness.Failed:
	case reached && available:
		verdict = readiness.Verdict{State: readiness.Ready, Reason: string(ReasonStaged), Message: describeStage(len(updated), s.Desired)}
	case !verdict.Held && !s.Observed:
		// Until the controller has observed the new spec, status.updateRevision still names the previous revision.
		verdict = readiness.Verdict{State: readiness.Progressing, Reason: string(ReasonStaged), Message: "waiting for its controller"}
	case !verdict.Held:
		message := fmt.Sprintf("%d of %d updated pods ready", min(ready, s.wanted), s.wanted)
		verdict = readiness.Verdict{State: readiness.Progressing, Reason: string(ReasonStaged), Message: message}
		if blocked && len(updated) < s.wanted {
			verdict.Message += "; waiting for the old pod " + blocker.Name + " to be ready"
		}
	}
	verdict.ReadyPods = int32(min(ready, s.wanted))
	return verdict
}

func describeStage(updated int, total int32) string {
	return fmt.Sprintf("%d of %d pods updated", updated, total)
}

const noOldPodsMessage = "it has been deleted, so it has no old pods to keep"

// stage evaluates a workload in the mode Partial.
func (e evaluator) stage(it item) objectResult {
	if it.live.gone() {
		return newResult(v1alpha1.ObjectFailed, ReasonMissing, noOldPodsMessage)
	}
	s := newStage(it)
	if write := s.nextWrite(); write != nil {
		return e.writeStage(it, write)
	}
	// Later steps judge the updated pods, and a DaemonSet must not be left with its new template.
	it.verdict, it.skipWait = s.stageVerdict(), false
	return e.awaitReady(it)
}

func (e evaluator) writeStage(it item, write *stageWrite) objectResult {
	result := e.write(it, write.Verb, write.message)
	if result.action != nil {
		result.action = &write.Action
	}
	result.applied = it.upToDate
	return result
}

// restoreStage evaluates an unsettled workload for a Guard. Whether the pods become ready is for a Watch to judge.
func (e evaluator) restoreStage(it item) objectResult {
	if write := newStage(it).nextWrite(); write != nil {
		return e.writeStage(it, write)
	}
	// The timeout starts at the last write to the workload, even if an earlier task made that write.
	e.startedAt, e.progressedAt = time.Time{}, time.Time{}
	return e.wait(it, ReasonStaged, "waiting for its controller to replace a pod")
}

// isUnsettled reports whether a Guard has a write to make, now or as soon as the controller has acted.
func (s stage) isUnsettled() bool {
	return !s.live.gone() && (s.HasNewTemplate || s.nextWrite() != nil)
}

// yields reports whether a task must leave a staged workload alone. That is so if a later task has started to update the workload, or
// if the node would revert updated pods (Unstages) but no stage has run yet.
func (in taskInput) yields(node program.Node) bool {
	if node.Staging == nil {
		return false
	}
	wasTried := func(id string) bool { return StepOf(in.status, id).Attempts > 0 }
	later := node.Staging.Until
	return slices.ContainsFunc(later, in.hasStarted) || (node.Staging.Unstages && !slices.ContainsFunc(later, wasTried))
}

// withoutYielded removes the items that the task must leave alone. It modifies the slice.
func withoutYielded(items []item) []item {
	return slices.DeleteFunc(items, func(it item) bool { return it.yielded })
}

func (evaluator) yield(item) objectResult {
	return newResult(v1alpha1.ObjectReady, ReasonStaged, "").asDone().asApplied()
}

package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
	"sluice.dev/sluice/pkg/readiness"
)

// This file has the reads and writes with which some pods of a workload are updated before the others.

// templateGenerationLabel, on a DaemonSet's pod, counts the changes to the template up to the one that the pod was created from.
const templateGenerationLabel = "pod-template-generation"

// maxAbandoned limits how many revisions of superseded releases a DaemonSet remembers.
const maxAbandoned = 10

func revisionOf(pod *corev1.Pod) string { return pod.Labels[appsv1.ControllerRevisionHashLabelKey] }

// observeStage describes a staged workload, whose pods may be of two versions.
func (o *Observer) observeStage(live liveObject, pods []*corev1.Pod) plan.Stage {
	stage := plan.Stage{
		Observed:  hasObservedGeneration(live),
		Desired:   workload.Replicas(bundle.Object{Unstructured: live}),
		Available: countAt(live, "status.availableReplicas"),
	}
	pods = slicesx.Filter(pods, func(pod *corev1.Pod) bool {
		return pod.DeletionTimestamp == nil && o.writes.deletedAt[pod.UID].IsZero() && pod.Status.Phase != corev1.PodFailed
	})
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return strings.Compare(a.Name, b.Name) })
	switch kindOf(live) {
	case bundle.StatefulSet:
		observeStatefulSetStage(&stage, live, pods)
	case bundle.DaemonSet:
		observeDaemonSetStage(&stage, live, pods)
	default:
		stage.Pods = slicesx.Map(pods, func(pod *corev1.Pod) plan.StagedPod { return stagedPod(pod, true, false) })
	}
	return stage
}

func isStaged(live liveObject) bool {
	return annotation(live, v1alpha1.StagedKey) != "" || live.GetLabels()[v1alpha1.StagedKey] != ""
}

func stagedPod(pod *corev1.Pod, updated, revertible bool) plan.StagedPod {
	return plan.StagedPod{
		Pod: plan.Pod{Name: pod.Name, UID: pod.UID}, Ready: hasPodCondition(pod, corev1.PodReady), Updated: updated, Revertible: revertible,
	}
}

// positionOf returns the place of a StatefulSet's pod, counted from 0 as the partition is.
func positionOf(set liveObject, pod *corev1.Pod) int32 {
	ordinal, _ := strconv.ParseInt(strings.TrimPrefix(pod.Name, set.GetName()+"-"), 10, 32) // The pods are named SET-ORDINAL.
	return int32(ordinal) - countAt(set, "spec.ordinals.start")
}

func observeStatefulSetStage(stage *plan.Stage, live liveObject, pods []*corev1.Pod) {
	stage.Partition = countAt(live, "spec.updateStrategy.rollingUpdate.partition")
	updateRevision := field.Get[string](live.Object, "status.updateRevision")
	currentRevision := field.Get[string](live.Object, "status.currentRevision")
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return cmp.Compare(positionOf(live, b), positionOf(live, a)) })
	for _, pod := range pods {
		position := positionOf(live, pod)
		// The controller is about to delete the pods beyond the replica count.
		if position < 0 || position >= stage.Desired {
			continue
		}
		updated := revisionOf(pod) == updateRevision
		revertible := position < stage.Partition && revisionOf(pod) != currentRevision
		stage.Pods = append(stage.Pods, stagedPod(pod, updated, revertible))
	}
}

func observeDaemonSetStage(stage *plan.Stage, live liveObject, pods []*corev1.Pod) {
	state := stageStateOf(live, pods)
	stage.Desired = countAt(live, "status.desiredNumberScheduled")
	stage.Available = countAt(live, "status.numberAvailable")
	stage.HasNewTemplate = state.OldTemplate != nil
	// The old template may be that of the updated pods too, if the two differ only in defaults.
	oldRevision := ""
	if !stage.HasNewTemplate {
		oldRevision = revisionOfTemplate(live, pods)
	}
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int { return strings.Compare(nodeOf(a), nodeOf(b)) })
	for _, pod := range pods {
		revision := revisionOf(pod)
		updated := revision == state.Revision
		staged := updated || slices.Contains(state.Abandoned, revision)
		stage.Pods = append(stage.Pods, stagedPod(pod, updated, staged && revision != oldRevision))
	}
}

// nodeOf returns the node of a DaemonSet's pod. Until the pod is scheduled, only its affinity names the node.
func nodeOf(pod *corev1.Pod) string {
	affinity := pod.Spec.Affinity
	if pod.Spec.NodeName != "" || affinity == nil || affinity.NodeAffinity == nil {
		return pod.Spec.NodeName
	}
	required := cmp.Or(affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, &corev1.NodeSelector{})
	for _, term := range required.NodeSelectorTerms {
		for _, requirement := range term.MatchFields {
			return strings.Join(requirement.Values, "")
		}
	}
	return ""
}

// revisionOfTemplate returns the revision of the pods that a DaemonSet has created since its template last changed, or "".
// ControllerRevisions would tell it sooner, but Sluice then needs no permission to read those.
func revisionOfTemplate(daemonSet liveObject, pods []*corev1.Pod) string {
	for _, pod := range pods {
		if pod.Labels[templateGenerationLabel] == annotation(daemonSet, appsv1.DeprecatedTemplateGeneration) {
			return revisionOf(pod)
		}
	}
	return ""
}

// stageStateOf returns the state in a DaemonSet's annotation, with the revision of the pods that have been updated since.
func stageStateOf(daemonSet liveObject, pods []*corev1.Pod) workload.StageState {
	state := workload.StageStateOf(bundle.Object{Unstructured: daemonSet})
	if state.OldTemplate == nil {
		return state
	}
	// The new template gets another revision if someone changes it during a stage, as `kubectl rollout restart` does.
	if revision := revisionOfTemplate(daemonSet, pods); revision != "" && revision != state.Revision {
		state = withRevisionAbandoned(state)
		state.Revision = revision
	}
	return state
}

// withRevisionAbandoned moves the state's revision to the list of abandoned ones, which keeps the last maxAbandoned.
func withRevisionAbandoned(state workload.StageState) workload.StageState {
	if state.Revision != "" {
		all := slices.Concat(state.Abandoned, []string{state.Revision})
		state.Abandoned = all[max(0, len(all)-maxAbandoned):]
	}
	state.Revision = ""
	return state
}

// setStage changes the manifest of a staged StatefulSet or DaemonSet as an action asks.
func (c *objectCache) setStage(ctx context.Context, object *unstructured.Unstructured, live liveObject, action plan.Action) error {
	if action.Partition != nil {
		return setPartition(object, *action.Partition)
	}
	// A manifest that has a state already was read from the cluster, as the baseline of a release whose records were lost.
	recovered := annotation(object, v1alpha1.StageStateAnnotation) != ""
	if live == nil || recovered || !workload.HoldsOldTemplate(bundle.Object{Unstructured: object}) {
		return nil
	}
	related, err := c.ownedPods(ctx, live)
	if err != nil {
		return err
	}
	state := stageStateOf(live, related.Pods)
	if annotation(live, v1alpha1.StagedKey) != annotation(object, v1alpha1.StagedKey) {
		state = withRevisionAbandoned(state)
	}
	// The old template comes from the cluster. An unfinished release may have given the pods another one than the baseline's.
	if state.OldTemplate == nil {
		if state.OldTemplate, err = json.Marshal(field.Get[map[string]any](live.Object, "spec.template")); err != nil {
			return err
		}
	}
	if !action.NewTemplate {
		var template map[string]any
		if err := utiljson.Unmarshal(state.OldTemplate, &template); err != nil {
			return err
		}
		field.Get[map[string]any](object.Object, "spec")["template"] = template
		state.OldTemplate = nil
	}
	setAnnotation(object, v1alpha1.StageStateAnnotation, state.String())
	return nil
}

func setPartition(statefulSet *unstructured.Unstructured, partition int32) error {
	// A chart may leave either parent null.
	strategy := map[string]any{}
	maps.Copy(strategy, field.Get[map[string]any](statefulSet.Object, "spec.updateStrategy"))
	rollingUpdate := map[string]any{}
	maps.Copy(rollingUpdate, field.Get[map[string]any](strategy, "rollingUpdate"))
	rollingUpdate["partition"] = int64(partition)
	strategy["type"], strategy["rollingUpdate"] = string(appsv1.RollingUpdateStatefulSetStrategyType), rollingUpdate
	return unstructured.SetNestedField(statefulSet.Object, strategy, "spec", "updateStrategy")
}

// asStaged returns a staged DaemonSet as its readiness must be judged: like a StatefulSet with a partition, it has all the
// updated pods that it wants, and only their failures count. It returns any other object as it is.
func asStaged(live liveObject, related readiness.Related) (liveObject, readiness.Related) {
	if !workload.HoldsOldTemplate(bundle.Object{Unstructured: live}) {
		return live, related
	}
	revision := stageStateOf(live, related.Pods).Revision
	updated := slicesx.Filter(related.Pods, func(pod *corev1.Pod) bool { return revisionOf(pod) == revision })
	related.Pods = slicesx.Map(updated, func(pod *corev1.Pod) *corev1.Pod {
		current := *pod
		current.Labels = map[string]string{templateGenerationLabel: annotation(live, appsv1.DeprecatedTemplateGeneration)}
		return &current
	})
	live = live.DeepCopy()
	scheduled := field.Get[int64](live.Object, "status.currentNumberScheduled")
	_ = unstructured.SetNestedField(live.Object, scheduled, "status", "updatedNumberScheduled")
	return live, related
}

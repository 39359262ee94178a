package cluster

import (
	"context"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/pkg/readiness"
)

// stop scales a workload to zero, and saves its replica count in an annotation. It also removes the digest,
// so that the workload matches no manifest, and whichever version is applied next starts it again.
func (a *Applier) stop(ctx context.Context, loc location, uid types.UID) error {
	live, err := loc.cached()
	if err != nil || live == nil {
		return err
	}
	replicas, _ := replicasOf(live)
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:null,%q:"%d"}},"spec":{"replicas":0}}`,
		uid, v1alpha1.DigestAnnotation, v1alpha1.StoppedAnnotation, replicas)
	stopped, err := loc.patch(ctx, types.MergePatchType, patch)
	return a.finishWrite(ctx, "stop", loc, stopped, err)
}

func specReplicas(object *unstructured.Unstructured) (replicas int64, set bool) {
	replicas, set, _ = unstructured.NestedInt64(object.Object, "spec", "replicas")
	return replicas, set
}

// replicasOf returns a workload's replica count or, if Sluice has stopped the workload, the count that it had before.
func replicasOf(live liveObject) (int64, bool) {
	replicas, set := specReplicas(live)
	if before, err := strconv.ParseInt(annotation(live, v1alpha1.StoppedAnnotation), 10, 32); err == nil && replicas == 0 {
		return before, true
	}
	return replicas, set
}

func isScaledToZero(live liveObject) bool {
	replicas, set := specReplicas(live)
	return set && replicas == 0
}

// remainingPods counts the pods of a stopped workload that may still be running. The count is at
// least 1 while a controller has not caught up, because that controller may still create a pod.
func remainingPods(live liveObject, related readiness.Related) int {
	remaining := 0
	for _, pod := range related.Pods {
		// A finished pod, such as an evicted one, may never be deleted.
		finished := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
		if !finished || pod.DeletionTimestamp != nil {
			remaining++
		}
	}
	for _, controller := range append([]liveObject{live}, related.Owners...) {
		if !hasObservedGeneration(controller) || !isScaledToZero(controller) {
			return max(remaining, 1)
		}
	}
	return remaining
}

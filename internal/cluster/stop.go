package cluster

import (
	"context"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/pkg/readiness"
)

// stop takes a workload down to no pods, and notes on it how many it had. With
// its digest gone it is in no wanted form, so whichever is applied next starts it again.
func (c *Cluster) stop(ctx context.Context, p place, uid types.UID) error {
	live, err := p.live()
	if err != nil || live == nil {
		return err
	}
	count, _ := replicasOf(live)
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:null,%q:"%d"}},"spec":{"replicas":0}}`,
		uid, v1alpha1.DigestAnnotation, v1alpha1.StoppedAnnotation, count)
	stopped, err := c.client(p).Patch(ctx, p.ref.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: patchManager})
	if err != nil {
		return err
	}
	c.noteWrite(p, stopped)
	return nil
}

// replicasOf returns the count that a workload has, or had before it was stopped.
func replicasOf(live *unstructured.Unstructured) (int64, bool) {
	count, counted, _ := unstructured.NestedInt64(live.Object, "spec", "replicas")
	if before, err := strconv.ParseInt(annotation(live, v1alpha1.StoppedAnnotation), 10, 32); err == nil && count == 0 {
		return before, true
	}
	return count, counted
}

func stopped(live *unstructured.Unstructured) bool {
	count, counted, _ := unstructured.NestedInt64(live.Object, "spec", "replicas")
	return counted && count == 0
}

// podsLeft counts a workload's pods that may be running. A controller that is not up to date may yet make one.
func podsLeft(live *unstructured.Unstructured, related readiness.Related) int {
	left := 0
	for _, pod := range related.Pods {
		// One that was evicted long ago may stay for ever.
		if ended := pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed; !ended || pod.DeletionTimestamp != nil {
			left++
		}
	}
	for _, owner := range append([]*unstructured.Unstructured{live}, related.Owners...) {
		observed, _, _ := unstructured.NestedInt64(owner.Object, "status", "observedGeneration")
		if observed < owner.GetGeneration() || !stopped(owner) {
			left = max(left, 1)
		}
	}
	return left
}

package cluster

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
	"sluice.dev/sluice/pkg/readiness"
)

// fewWorkloads is how many in one namespace get watches of their own, by their selectors, so that a small
// application does not pay for its neighbours' pods. More have one watch on the whole namespace.
const fewWorkloads = 8

// intermediates are the resources between a workload and its pods.
var intermediates = map[schema.GroupKind]schema.GroupVersionResource{
	bundle.Deployment:       appsv1.SchemeGroupVersion.WithResource("replicasets"),
	bundle.DeploymentConfig: corev1.SchemeGroupVersion.WithResource("replicationcontrollers"),
}

func ownsPods(kind schema.GroupKind) bool {
	_, ok := workload.TemplatePath(kind)
	return ok && kind != bundle.Pod && kind != bundle.CronJob
}

// loader is a watch of any type.
type loader interface {
	Load(ctx context.Context, names ...string) error
}

// familyWatches returns the watches on a workload's pods, and on what is between if anything is.
func (c *Cluster) familyWatches(live *unstructured.Unstructured) (pods *kube.Watch[*corev1.Pod], between *objectWatch) {
	q := kube.Query{Resource: corev1.SchemeGroupVersion.WithResource("pods"), Namespace: live.GetNamespace()}
	if len(c.workloads[q.Namespace]) <= fewWorkloads {
		q.Labels = labels.Set(field.Labels(live.Object, "spec.selector.matchLabels")).String()
	}
	pods = watchOn(c, c.pods, q, kube.Typed[corev1.Pod])
	if resource, ok := intermediates[bundle.RefOf(live).GroupKind()]; ok {
		q.Resource = resource
		between = watchOn(c, c.objects, q, kube.Raw)
	}
	return pods, between
}

// watchFamilies fills, side by side, the watches that familyOf would fill one by one.
func (c *Cluster) watchFamilies(ctx context.Context, places []place) error {
	var workloads []*unstructured.Unstructured
	for _, p := range places {
		if !ownsPods(p.ref.GroupKind()) {
			continue
		}
		if c.workloads[p.ref.Namespace] == nil {
			c.workloads[p.ref.Namespace] = map[bundle.Ref]bool{}
		}
		c.workloads[p.ref.Namespace][p.ref] = true
		// Observing it reports the error.
		if live, _ := p.live(); live != nil {
			workloads = append(workloads, live)
		}
	}
	needed := map[loader]bool{}
	for _, live := range workloads {
		pods, between := c.familyWatches(live)
		needed[pods] = true
		if between != nil {
			needed[between] = true
		}
	}
	loading := limited()
	for watch := range needed {
		loading.Go(func() error { return watch.Load(ctx) })
	}
	return loading.Wait()
}

// familyOf returns the pods of an object, and their owners below it.
func (c *Cluster) familyOf(ctx context.Context, live *unstructured.Unstructured) (related readiness.Related, err error) {
	if !ownsPods(bundle.RefOf(live).GroupKind()) {
		return related, nil
	}
	pods, between := c.familyWatches(live)
	if between != nil {
		if err := between.Load(ctx); err != nil {
			return related, err
		}
		related.Owners = between.Children(live.GetUID())
	}
	if err := pods.Load(ctx); err != nil {
		return related, err
	}
	related.Pods = pods.Children(live.GetUID())
	for _, owner := range related.Owners {
		related.Pods = append(related.Pods, pods.Children(owner.GetUID())...)
	}
	return related, nil
}

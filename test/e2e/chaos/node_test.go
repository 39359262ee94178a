package chaos

import (
	"context"
	"fmt"
	"sync"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
)

// startTime leaves room for traffic to come too early: on the simulated node a pod is ready at once.
const startTime = 200 * time.Millisecond

// node is the scheduler of a namespace's pods. It starts them late, and fails those of some editions.
type node struct {
	world
	effects *tally
	// failing holds the reason for each edition that fails.
	failing sync.Map
}

func startNode(w world, effects *tally) *node {
	n, ctx := &node{world: w, effects: effects}, w.TB.Context()
	none, err := w.typed.CoreV1().Pods(w.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		w.TB.Fatal(err)
	}
	// Unlike a plain watch, it outlasts a server that ends one.
	added, err := watchtools.NewRetryWatcherWithContext(ctx, none.ResourceVersion, &cache.ListWatch{WatchFuncWithContext: w.typed.CoreV1().Pods(w.Namespace).Watch})
	if err != nil {
		w.TB.Fatal(err)
	}
	go func() {
		for event := range added.ResultChan() {
			if pod, ok := event.Object.(*corev1.Pod); ok && event.Type == watch.Added {
				time.AfterFunc(startTime, func() { n.start(ctx, *pod) })
			}
		}
	}()
	return n
}

// start ignores errors: the pod may be gone, and one that is left waiting shows as a release that does not end.
func (n *node) start(ctx context.Context, pod corev1.Pod) {
	if reason, fails := n.failing.Load(editionOf(pod)); fails {
		if n.fail(ctx, pod, fmt.Sprint(reason)) == nil {
			n.effects.add(podsNeverStart)
		}
		return
	}
	binding := &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: pod.Name}, Target: corev1.ObjectReference{Kind: "Node", Name: "node1"}}
	_ = n.typed.CoreV1().Pods(n.Namespace).Bind(ctx, binding, metav1.CreateOptions{})
}

func (n *node) fail(ctx context.Context, pod corev1.Pod, reason string) error {
	status := fmt.Appendf(nil, `{"status": {"conditions": [{"type": "Ready", "status": "False"}],
		"containerStatuses": [{"name": "app", "image": %q, "ready": false, "state": {"waiting": {"reason": %q}}}]}}`, pod.Spec.Containers[0].Image, reason)
	_, err := n.typed.CoreV1().Pods(n.Namespace).Patch(ctx, pod.Name, types.MergePatchType, status, metav1.PatchOptions{}, "status")
	return err
}

// breakEdition fails pods that run, and returns once their Deployment says so: no driver can know sooner.
func (n *node) breakEdition(edition, reason string) {
	n.failing.Store(edition, reason)
	n.Eventually("no pod of "+edition+" is ready", func() bool {
		for _, pod := range list[corev1.Pod](n.world, pods) {
			if editionOf(pod) == edition && isReady(pod) && n.fail(n.TB.Context(), pod, reason) == nil {
				n.effects.add(podsBreak)
			}
		}
		for _, d := range list[appsv1.Deployment](n.world, deployments) {
			if editionOf(corev1.Pod{Spec: d.Spec.Template.Spec}) == edition && d.Status.ReadyReplicas > 0 {
				return false
			}
		}
		return true
	})
}

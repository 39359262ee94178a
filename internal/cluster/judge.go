package cluster

import (
	"context"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/pkg/readiness"
)

var definitions = schema.GroupVersionResource{Group: bundle.CRD.Group, Version: "v1", Resource: "customresourcedefinitions"}

// judged is a verdict, and what it was made from.
type judged struct {
	verdict   readiness.Verdict
	evaluator *readiness.Evaluator
	versions  string
}

func (c *Cluster) eventsOf(ref bundle.Ref) *kube.Watch[*corev1.Event] {
	q := kube.Query{Resource: corev1.SchemeGroupVersion.WithResource("events"), Namespace: ref.Namespace, Fields: "type=" + corev1.EventTypeWarning}
	if ref.GroupKind() == bundle.Claim {
		// That a claim waits for its first consumer is a normal event; reading it needs no right to StorageClasses.
		q.Fields = "involvedObject.kind=" + ref.Kind
	}
	return watchOn(c, c.events, q, func(object *unstructured.Unstructured) (*corev1.Event, kube.Parent) {
		event, _ := kube.Typed[corev1.Event](object)
		return event, event.InvolvedObject.UID
	})
}

// judge returns the verdict on a live object. Events are watched only once some object is not ready.
func (c *Cluster) judge(ctx context.Context, p place, live *unstructured.Unstructured, rules Rules) (readiness.Related, readiness.Verdict, error) {
	related, err := c.familyOf(ctx, live)
	if err != nil {
		return related, readiness.Verdict{}, err
	}
	related.Now = c.session.Clock.Now()
	family := []metav1.Object{live}
	for _, owner := range related.Owners {
		family = append(family, owner)
	}
	for _, pod := range related.Pods {
		family = append(family, pod)
	}

	before, known := c.verdicts[live.GetUID()]
	if known && before.verdict.State == readiness.Ready && before.holds(rules, versionsOf(family), related) {
		return related, before.verdict, nil
	}
	if !known || before.verdict.State == readiness.Ready {
		if verdict := rules.Evaluator.Judge(live, related); verdict.State == readiness.Ready {
			return related, c.keep(live.GetUID(), verdict, rules, versionsOf(family)), nil
		}
	}

	if p.namespaced {
		events := c.eventsOf(p.ref)
		if err := events.Load(ctx); err != nil {
			return related, readiness.Verdict{}, err
		}
		for _, member := range family {
			related.Events = append(related.Events, events.Children(member.GetUID())...)
		}
		for _, event := range related.Events {
			family = append(family, event)
		}
	}
	if known && before.holds(rules, versionsOf(family), related) {
		return related, before.verdict, nil
	}
	return related, c.keep(live.GetUID(), rules.Evaluator.Judge(live, related), rules, versionsOf(family)), nil
}

func (j judged) holds(rules Rules, versions string, related readiness.Related) bool {
	return j.evaluator == rules.Evaluator && j.versions == versions &&
		(j.verdict.RecheckAt.IsZero() || related.Now.Before(j.verdict.RecheckAt))
}

func (c *Cluster) keep(uid types.UID, verdict readiness.Verdict, rules Rules, versions string) readiness.Verdict {
	verdict.Message, verdict.Reason = rules.Mask.Hide(verdict.Message), rules.Mask.Hide(verdict.Reason)
	c.verdicts[uid] = judged{verdict: verdict, evaluator: rules.Evaluator, versions: versions}
	return verdict
}

func versionsOf(objects []metav1.Object) string {
	var versions strings.Builder
	for _, object := range objects {
		versions.WriteString(object.GetResourceVersion())
		versions.WriteByte(' ')
	}
	return versions.String()
}

// statusless reports whether a kind has no status at all. Who may not read its CRD goes by the subresource.
func (c *Cluster) statusless(ctx context.Context, p place) bool {
	if p.hasStatus {
		return false
	}
	if defined, ok := c.kinds.bundled[p.gvk]; ok {
		return !defined.hasStatus
	}
	crd, err := c.session.Dynamic.Resource(definitions).Get(ctx, p.resource.GroupResource().String(), metav1.GetOptions{})
	switch {
	case err == nil:
		c.Expect([]bundle.Object{{Unstructured: crd}})
	case apierrors.IsForbidden(err) || apierrors.IsNotFound(err):
		c.kinds.bundled[p.gvk] = p.kind
	default:
		return false
	}
	return !c.kinds.bundled[p.gvk].hasStatus
}

// stuckPods returns the unready pods of other revisions that a rolling
// StatefulSet should replace: it will not until they are ready. While a pod of
// the wanted revision is itself not ready, nothing more is taken down.
func stuckPods(live *unstructured.Unstructured, pods []*corev1.Pod) []plan.Pod {
	set, _ := kube.Typed[appsv1.StatefulSet](live.DeepCopy())
	strategy := set.Spec.UpdateStrategy
	if strategy.Type == appsv1.OnDeleteStatefulSetStrategyType || set.Status.ObservedGeneration < set.Generation {
		return nil
	}
	first := 0
	if strategy.RollingUpdate != nil && strategy.RollingUpdate.Partition != nil {
		first = int(*strategy.RollingUpdate.Partition)
	}
	if set.Spec.Ordinals != nil {
		first += int(set.Spec.Ordinals.Start)
	}
	var stuck []plan.Pod
	for _, pod := range pods {
		ready := slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		})
		ordinal, err := strconv.Atoi(strings.TrimPrefix(pod.Name, set.Name+"-"))
		switch {
		case ready || err != nil || ordinal < first || pod.DeletionTimestamp != nil:
		case pod.Labels[appsv1.StatefulSetRevisionLabel] == set.Status.UpdateRevision:
			return nil
		default:
			stuck = append(stuck, plan.Pod{Name: pod.Name, UID: pod.UID})
		}
	}
	return stuck
}

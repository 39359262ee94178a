package cluster

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/workload"
)

// Write is an action, with the object that it is about.
type Write struct {
	plan.Action
	// Desired is zero if the object is wanted absent.
	Desired bundle.Object
}

func (w Write) object() bundle.Object {
	if w.Desired.Unstructured == nil {
		return bundle.StandIn(w.Ref, "")
	}
	return w.Desired
}

// Act takes the actions. What the cluster refuses is no error here: it shows in the next observation.
func (c *Cluster) Act(ctx context.Context, writes []Write) error {
	objects := make([]bundle.Object, len(writes))
	for i, w := range writes {
		objects[i] = w.object()
	}
	places, err := c.locate(ctx, objects)
	if err != nil {
		return err
	}
	// Workloads go second: a pod gets variables only for the Services that exist when it starts.
	for _, workloads := range []bool{false, true} {
		writing := limited()
		for i, w := range writes {
			if _, runsPods := workload.TemplatePath(w.Ref.GroupKind()); runsPods == workloads {
				writing.Go(func() error { return c.answered(w, c.take(ctx, places[i], w)) })
			}
		}
		if err := writing.Wait(); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) take(ctx context.Context, p place, w Write) error {
	switch w.Verb {
	case plan.Apply:
		return c.apply(ctx, p, w)
	case plan.Adopt:
		return c.adopt(ctx, p)
	case plan.Stop:
		return c.stop(ctx, p, w.UID)
	case plan.DeletePods:
		for _, pod := range w.Pods {
			err := c.session.Core.Pods(p.ref.Namespace).Delete(ctx, pod.Name, *metav1.NewPreconditionDeleteOptions(string(pod.UID)))
			if err := c.noteDeletion(pod.UID, err); err != nil {
				return err
			}
		}
		return nil
	}
	if c.shared[p.ref] {
		return c.leave(ctx, p, w.UID)
	}
	// In the foreground the garbage collector must know the kind, which for a new CRD takes half a minute.
	policy := metav1.DeletePropagationBackground
	if w.Verb == plan.DeleteWithPods && ownsPods(p.ref.GroupKind()) {
		policy = metav1.DeletePropagationForeground
	}
	return c.noteDeletion(w.UID, c.client(p).Delete(ctx, p.ref.Name, metav1.DeleteOptions{
		Preconditions: metav1.NewUIDPreconditions(string(w.UID)), PropagationPolicy: &policy,
	}))
}

// leave deletes an object that may be shared, or withdraws from it if it is.
func (c *Cluster) leave(ctx context.Context, p place, uid types.UID) error {
	return retryOnConflict(func() error {
		live, err := c.get(ctx, p)
		switch {
		case err != nil:
			return err
		case live == nil || live.GetUID() != uid || !c.owns(live):
			p.watch.Refresh(ctx)
			return nil
		case c.otherOwner(live) != "":
			return c.withdraw(ctx, p, live)
		}
		// Another owner may be joining at this moment.
		err = c.client(p).Delete(ctx, p.ref.Name, metav1.DeleteOptions{
			Preconditions: &metav1.Preconditions{UID: &uid, ResourceVersion: new(live.GetResourceVersion())}, PropagationPolicy: new(metav1.DeletePropagationBackground),
		})
		if apierrors.IsConflict(err) {
			return err
		}
		return c.noteDeletion(uid, err)
	})
}

// noteDeletion takes "not found" and "another UID" for success: that object is gone.
func (c *Cluster) noteDeletion(uid types.UID, err error) error {
	if err != nil && !apierrors.IsNotFound(err) && !apierrors.IsConflict(err) {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.deleted[uid] = c.session.Clock.Now()
	return nil
}

// apply writes the object that has the action's UID or, with none, one that does not exist.
func (c *Cluster) apply(ctx context.Context, p place, w Write) error {
	want, uid := w.Desired, w.UID
	if p.watch == nil {
		return apierrors.NewBadRequest(fmt.Sprintf("the cluster no longer has the kind %s", p.ref.GroupKind()))
	}
	live, err := p.live()
	if err == nil && live == nil && uid == "" {
		if object, err := c.fitted(ctx, w, nil); err != nil {
			return err
		} else if created := c.createIfFree(ctx, p, object, nil); created != nil {
			return c.noteApplied(p, want, created)
		}
	}
	if err == nil && (live == nil || live.GetUID() != uid) {
		// The watch shows only labelled objects, and apply would take over any other.
		live, err = c.get(ctx, p)
	}
	switch {
	case err != nil:
		return err
	case live != nil && c.joins(want, live):
	case live != nil && !c.owns(live):
		return apierrors.NewBadRequest(c.whose(live))
	case live == nil && uid != "", live != nil && live.GetUID() != uid && labelled(live):
		// The decision was made on an old view: make it again.
		p.watch.Refresh(ctx)
		return nil
	}
	if live, err = c.clearWay(ctx, p, want, live); err != nil {
		return err
	}
	object, err := c.fitted(ctx, w, live)
	if err != nil {
		return err
	}
	applied, err := c.client(p).Apply(ctx, p.ref.Name, object, c.signed(object, live))
	if err != nil {
		return err
	}
	return c.noteApplied(p, want, applied)
}

// fitted returns what to send, in order to apply a write over live.
func (c *Cluster) fitted(ctx context.Context, w Write, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	object := c.fit(ctx, w.Desired, live)
	if w.Replicas != nil {
		_ = unstructured.SetNestedField(object.Object, int64(*w.Replicas), "spec", "replicas")
	}
	if live != nil {
		// Should it vanish now, this must fail and not create it: a Job would run again.
		object.SetUID(live.GetUID())
	}
	return object, c.fillPodHashes(ctx, object)
}

// createIfFree applies an object only if none has its name, which spares reading that first: an apply ignores a resourceVersion
// when it creates, and no object that exists has this one. It returns nil on any failure, and the careful way then finds out why.
func (c *Cluster) createIfFree(ctx context.Context, p place, object *unstructured.Unstructured, dryRun []string) *unstructured.Unstructured {
	object.SetResourceVersion("1")
	created, err := c.client(p).Apply(ctx, p.ref.Name, object, metav1.ApplyOptions{FieldManager: kube.FieldManager, Force: true, DryRun: dryRun})
	if err != nil {
		return nil
	}
	return created
}

func (c *Cluster) noteApplied(p place, want bundle.Object, applied *unstructured.Unstructured) error {
	if c.digestOf(applied) != want.Annotation(v1alpha1.DigestAnnotation) || (!labelled(applied) && !c.coOwns(applied)) {
		return apierrors.NewBadRequest("something in the cluster strips the sluice.dev label and annotations from this object, so it cannot be tracked")
	}
	c.noteWrite(p, applied)
	return nil
}

func (c *Cluster) noteWrite(p place, written *unstructured.Unstructured) {
	p.watch.Wrote(written)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changed[written.GetUID()] = c.session.Clock.Now()
	delete(c.drifted, p.ref)
}

// find looks past the watch, which shows only labelled objects.
func (c *Cluster) find(ctx context.Context, p place) (*unstructured.Unstructured, error) {
	live, err := p.live()
	if err != nil || live != nil || p.watch == nil {
		return live, err
	}
	return c.get(ctx, p)
}

// get returns nil if the object does not exist.
func (c *Cluster) get(ctx context.Context, p place) (*unstructured.Unstructured, error) {
	live, err := c.client(p).Get(ctx, p.ref.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return live, err
}

func labelled(live *unstructured.Unstructured) bool {
	return live.GetLabels()[v1alpha1.ApplicationLabel] != ""
}

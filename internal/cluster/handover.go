package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/workload/field"
)

// This file has the reads and writes with which a canary keeps the stable pods, and then hands over the new ones.

func hasPausedLabel(deployment liveObject) bool {
	return deployment.GetLabels()[v1alpha1.PausedKey] != ""
}

func setPausedLabel(deployment *unstructured.Unstructured) {
	_ = unstructured.SetNestedField(deployment.Object, "true", "metadata", "labels", v1alpha1.PausedKey)
}

// observeDeployment sets what a Deployment itself says about its rollout.
func observeDeployment(state *plan.Workload, live liveObject, borrowed bool) {
	state.Paused = field.Get[bool](live.Object, "spec.paused")
	state.PausedBySluice = !borrowed && hasPausedLabel(live)
	state.LacksPrimaryLabel = field.StringMap(live.Object, "spec.template.metadata.labels")[v1alpha1.PrimaryLabel] == ""
	state.Rollout = plan.Rollout{
		Observed: hasObservedGeneration(live),
		Updated:  countAt(live, "status.updatedReplicas"),
		Total:    countAt(live, "status.replicas"),
		Ready:    countAt(live, "status.readyReplicas"),
		MaxSurge: countAt(live, "spec.strategy.rollingUpdate.maxSurge"),
	}
}

// ObserveReplicaSets adds a Deployment's ReplicaSets to its rollout.
func (o *Observer) ObserveReplicaSets(ctx context.Context, deployment bundle.Ref, rollout *plan.Rollout) error {
	live, err := o.cache.cached(ctx, deployment)
	if err != nil || live == nil {
		return err
	}
	// One watch serves both Deployments of a handover, so a ReplicaSet always belongs to exactly one of them.
	watch, err := o.cache.loadNamespace(ctx, replicaSetResources[bundle.Deployment], deployment.Namespace)
	if err != nil {
		return err
	}
	rollout.Denied = watch.ListDenied() != nil || o.writes.replicaSetsDenied[live.GetUID()]
	for _, set := range watch.Children(live.GetUID()) {
		if o.writes.deletedAt[set.GetUID()].IsZero() {
			rollout.ReplicaSets = append(rollout.ReplicaSets, plan.ReplicaSet{
				Name: set.GetName(), UID: set.GetUID(), Replicas: countAt(set, "spec.replicas"),
				Current: reflect.DeepEqual(templateFor(set, live), field.Get[map[string]any](set.Object, "spec.template")),
			})
		}
	}
	return nil
}

// templateFor returns the pod template with which a ReplicaSet counts as a Deployment's new one.
func templateFor(set, deployment liveObject) map[string]any {
	template, _, _ := unstructured.NestedMap(deployment.Object, "spec", "template")
	hash := field.StringMap(set.Object, "spec.template.metadata.labels")[bundle.PodHashLabel]
	_ = unstructured.SetNestedField(template, hash, "metadata", "labels", bundle.PodHashLabel)
	return template
}

func (a *Applier) scale(ctx context.Context, loc location, w Write) error {
	metadata := fmt.Sprintf(`"uid":%q`, w.UID)
	if w.Temporary {
		// Without its digest, the Deployment matches no manifest, so whichever version comes next is applied.
		metadata += fmt.Sprintf(`,"annotations":{%q:null}`, v1alpha1.DigestAnnotation)
	}
	scaled, err := loc.patch(ctx, types.MergePatchType, fmt.Appendf(nil, `{"metadata":{%s},"spec":{"replicas":%d}}`, metadata, *w.Replicas))
	return a.finishWrite(ctx, "scale", loc, scaled, err)
}

// pause pauses a Deployment. The next apply takes over the patched fields and removes them, which resumes it.
func (a *Applier) pause(ctx context.Context, loc location, uid types.UID) error {
	live, err := loc.cached()
	if err != nil || live == nil {
		return err
	}
	patch := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"paused": true}}}
	patch.SetUID(uid)
	setPausedLabel(patch)
	// Even a paused Deployment scales down its old ReplicaSets once all pods of the new one are available. So an
	// unfinished rolling update gets a template that no ReplicaSet has.
	if field.Get[int64](live.Object, "status.replicas") > field.Get[int64](live.Object, "status.updatedReplicas") {
		_ = unstructured.SetNestedField(patch.Object, "true", "spec", "template", "metadata", "annotations", v1alpha1.PausedKey)
	}
	encoded, err := json.Marshal(patch.Object)
	if err != nil {
		return err
	}
	paused, err := loc.patch(ctx, types.MergePatchType, encoded)
	return a.finishWrite(ctx, "pause", loc, paused, err)
}

func (a *Applier) resume(ctx context.Context, loc location, uid types.UID) error {
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"labels":{%q:null}},"spec":{"paused":null}}`, uid, v1alpha1.PausedKey)
	resumed, err := loc.patch(ctx, types.MergePatchType, patch)
	return a.finishWrite(ctx, "resume", loc, resumed, err)
}

// setPaused changes a Deployment's manifest for plan.ApplyPaused.
func setPaused(deployment *unstructured.Unstructured, maxSurge int32) {
	setPausedLabel(deployment)
	spec := field.Get[map[string]any](deployment.Object, "spec")
	rollingUpdate := map[string]any{"maxSurge": int64(maxSurge)}
	if maxUnavailable, set := field.Get[map[string]any](spec, "strategy.rollingUpdate")["maxUnavailable"]; set {
		rollingUpdate["maxUnavailable"] = maxUnavailable
	}
	spec["paused"] = true
	spec["strategy"] = map[string]any{"type": string(appsv1.RollingUpdateDeploymentStrategyType), "rollingUpdate": rollingUpdate}
}

// reclaimUntestedFields makes the apply that prepares a handover remove what the tested pods lack. It returns the updated Deployment.
func (a *Applier) reclaimUntestedFields(ctx context.Context, loc location, w Write, live liveObject) (liveObject, error) {
	if w.Tested == "" {
		return live, nil
	}
	watch, err := a.cache.loadNamespace(ctx, replicaSetResources[bundle.Deployment], loc.ref.Namespace)
	if err != nil {
		return nil, err
	}
	tested, err := watch.Get(w.Tested)
	if err != nil || tested == nil {
		return live, err
	}
	return savePatchedFields(ctx, loc, withUntestedFieldsReclaimed(live, tested))
}

// writeReplicaSets deletes or takes over the ReplicaSets of an action. If the API server does not allow that, the
// Observer reports it, and the planner falls back on a rolling update.
func (a *Applier) writeReplicaSets(ctx context.Context, deployment location, w Write) error {
	watch, err := a.cache.loadNamespace(ctx, replicaSetResources[bundle.Deployment], deployment.ref.Namespace)
	if err != nil {
		return err
	}
	for _, set := range w.ReplicaSets {
		loc := deployment
		loc.resource, loc.watch = replicaSetResources[bundle.Deployment], watch
		loc.ref.Kind, loc.ref.Name = "ReplicaSet", set.Name
		if w.Verb == plan.TakeReplicaSet {
			err = a.takeReplicaSet(ctx, loc, deployment)
		} else {
			err = loc.client().Delete(ctx, set.Name, *metav1.NewPreconditionDeleteOptions(string(set.UID)))
			err = a.writes.recordDeletion(set.UID, logWrite(ctx, "delete", loc.ref, err))
		}
		// An admission policy may answer with any of these.
		if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
			a.writes.recordReplicaSetsDenied(w.UID)
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// takeReplicaSet changes a ReplicaSet's owner and template together, so that it is never without an owner, and no
// other Deployment whose selector matches it can adopt it.
func (a *Applier) takeReplicaSet(ctx context.Context, loc, deployment location) error {
	set, err := loc.cached()
	if err != nil || set == nil {
		return err
	}
	owner, err := deployment.cached()
	if err != nil || owner == nil {
		return err
	}
	ref := metav1.NewControllerRef(owner, owner.GroupVersionKind())
	taken, err := patchOwnerAndTemplate(ctx, loc, set, ref, templateFor(set, owner))
	if apierrors.IsForbidden(err) {
		// Some clusters, such as OpenShift, require permission to update the owner's finalizers for this field.
		ref.BlockOwnerDeletion = nil
		taken, err = patchOwnerAndTemplate(ctx, loc, set, ref, templateFor(set, owner))
	}
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		// The planner decided on a stale cache. Refresh the cache, so that it decides again.
		loc.watch.Refresh(ctx)
		return nil
	}
	return a.finishWrite(ctx, "patch", loc, taken, err)
}

func patchOwnerAndTemplate(
	ctx context.Context, loc location, set liveObject, owner *metav1.OwnerReference, template map[string]any,
) (liveObject, error) {
	patch, err := json.Marshal([]map[string]any{
		{"op": "replace", "path": "/metadata/resourceVersion", "value": set.GetResourceVersion()},
		{"op": "replace", "path": "/metadata/ownerReferences", "value": []*metav1.OwnerReference{owner}},
		{"op": "replace", "path": "/spec/template", "value": template},
	})
	if err != nil {
		return nil, err
	}
	return loc.patch(ctx, types.JSONPatchType, patch)
}

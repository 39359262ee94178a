package controller

import (
	"context"
	"errors"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

// The cache's indexes of Releases, Runs and PipelineReleases.
const (
	// handleIndex has the fingerprints of their gates' callback URLs.
	handleIndex = "handle"
	// inProgressIndex has those that have not ended, still need their backup annotations or owe a notification,
	// under the name of their application and under allApplications.
	inProgressIndex = "inProgress"
	allApplications = "*"
)

// stripForCache keeps only the fields that the reconcilers, the monitors, the callback server and the metrics read, to save memory.
// An engine reads its own full copy of the records.
func stripForCache(object any) (any, error) {
	switch o := object.(type) {
	case *v1alpha1.Application:
		o.ManagedFields = nil
		delete(o.Annotations, "kubectl.kubernetes.io/last-applied-configuration")
		o.Spec = v1alpha1.ApplicationSpec{
			ServiceAccountName: o.Spec.ServiceAccountName, Source: v1alpha1.Source{ValuesFrom: spec.Of(o).ValuesFrom()},
			Patience: o.Spec.Patience, SkipWait: o.Spec.SkipWait, Readiness: o.Spec.Readiness, Drift: o.Spec.Drift, Notify: o.Spec.Notify,
		}
	case *v1alpha1.Pipeline:
		o.ManagedFields = nil
		delete(o.Annotations, "kubectl.kubernetes.io/last-applied-configuration")
		targets := slicesx.Map(o.Spec.Targets, func(t v1alpha1.Target) v1alpha1.Target {
			return v1alpha1.Target{Name: t.Name, Context: t.Context, KubeconfigSecretRef: t.KubeconfigSecretRef}
		})
		o.Spec = v1alpha1.PipelineSpec{ServiceAccountName: o.Spec.ServiceAccountName, Home: o.Spec.Home, Targets: targets}
	case *v1alpha1.PipelineRelease:
		o.Spec = v1alpha1.ReleaseSpec{Gates: o.Spec.Gates}
		stripWork(&o.ObjectMeta, &o.Status, false)
	case *v1alpha1.Release:
		o.Spec.Summary = nil
		stripWork(&o.ObjectMeta, &o.Status, o.Spec.Objects == "")
	case *v1alpha1.Run:
		stripWork(&o.ObjectMeta, &o.Status, o.Spec.Repin != nil && o.Spec.Repin.Objects == "")
	}
	return object, nil
}

// stripWork drops the details of a status. keepObjects is for work whose spec has no list of its objects, so that the status must tell.
func stripWork(meta *metav1.ObjectMeta, status *v1alpha1.ReleaseStatus, keepObjects bool) {
	meta.ManagedFields, status.Conditions, status.Targets = nil, nil, nil
	if keepObjects {
		return
	}
	status.Objects = nil
	if status.Phase == v1alpha1.PhaseComplete {
		status.Steps = nil
	}
}

// workIndex finds Releases, Runs and PipelineReleases in the cache.
type workIndex struct {
	cache cache.Cache
	// hasPipelines is false while the cluster lacks the CRDs of pipelines.
	hasPipelines atomic.Bool
}

func newWorkIndex(ctx context.Context, c cache.Cache) (*workIndex, error) {
	index := &workIndex{cache: c}
	return index, errors.Join(index.add(ctx, &v1alpha1.Release{}), index.add(ctx, &v1alpha1.Run{}))
}

func (x *workIndex) addPipelineReleases(ctx context.Context) error {
	err := x.add(ctx, &v1alpha1.PipelineRelease{})
	x.hasPipelines.Store(err == nil)
	return err
}

func (x *workIndex) add(ctx context.Context, kind client.Object) error {
	return errors.Join(x.cache.IndexField(ctx, kind, handleIndex, handleKeys), x.cache.IndexField(ctx, kind, inProgressIndex, inProgressKeys))
}

func handleKeys(object client.Object) (fingerprints []string) {
	for _, gate := range workOf(object).Gates {
		if gate.Handle != "" {
			fingerprints = append(fingerprints, string(gate.Handle))
		}
	}
	return fingerprints
}

func inProgressKeys(object client.Object) []string {
	if w := workOf(object); w.Status.Phase.Ended() && history.HasBackupAnnotations(w) && len(history.OwedNotifications(w)) == 0 {
		return nil
	}
	return []string{object.GetLabels()[v1alpha1.ApplicationLabel], allApplications}
}

// workOf gives a PipelineRelease the shape of a Release. Only its kind tells the two apart.
func workOf(object client.Object) *history.Work {
	switch o := object.(type) {
	case *v1alpha1.Run:
		return history.OfRun(o)
	case *v1alpha1.PipelineRelease:
		kind := metav1.TypeMeta{Kind: v1alpha1.PipelineReleaseKind}
		return history.OfRelease(&v1alpha1.Release{TypeMeta: kind, ObjectMeta: o.ObjectMeta, Spec: o.Spec, Status: o.Status})
	}
	release, _ := object.(*v1alpha1.Release)
	return history.OfRelease(release)
}

// find returns the work that an index has under a key. An empty namespace means all namespaces.
func (x *workIndex) find(ctx context.Context, namespace, index, key string) ([]*history.Work, error) {
	var releases v1alpha1.ReleaseList
	var runs v1alpha1.RunList
	var pipelineReleases v1alpha1.PipelineReleaseList
	options := []client.ListOption{client.InNamespace(namespace), client.MatchingFields{index: key}}
	err := errors.Join(x.cache.List(ctx, &releases, options...), x.cache.List(ctx, &runs, options...))
	if x.hasPipelines.Load() {
		err = errors.Join(err, x.cache.List(ctx, &pipelineReleases, options...))
	}
	var found []*history.Work
	for i := range releases.Items {
		found = append(found, workOf(&releases.Items[i]))
	}
	for i := range runs.Items {
		found = append(found, workOf(&runs.Items[i]))
	}
	for i := range pipelineReleases.Items {
		found = append(found, workOf(&pipelineReleases.Items[i]))
	}
	return found, err
}

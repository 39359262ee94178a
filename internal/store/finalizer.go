package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/kube"
)

var definitions = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}

// SetFinalizer adds Sluice's finalizer to an Application or takes it off, if the Application has not changed since it was read.
func SetFinalizer(ctx context.Context, c *kube.Connection, app *v1alpha1.Application, wanted bool) error {
	if slices.Contains(app.Finalizers, v1alpha1.Finalizer) == wanted {
		return nil
	}
	finalizers := slices.DeleteFunc(slices.Clone(app.Finalizers), func(name string) bool { return name == v1alpha1.Finalizer })
	if wanted {
		finalizers = append(finalizers, v1alpha1.Finalizer)
	}
	list, _ := json.Marshal(finalizers) // strings always encode
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"finalizers":%s}}`, app.ResourceVersion, list)
	_, err := c.Metadata.Resource(applications).Namespace(app.Namespace).Patch(ctx, app.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: kube.FieldManager})
	if err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("changing the finalizers of application %s: %w", app.Name, err)
	}
	return nil
}

// SweptAway reports whether an Application is being deleted only because its namespace is, or Sluice's CRD.
// The first takes its objects anyway, and with them the rights to remove any; the second must take none.
func SweptAway(ctx context.Context, c *kube.Connection, app *v1alpha1.Application) (bool, error) {
	if app.DeletionTimestamp == nil {
		return false, nil
	}
	for resource, name := range map[schema.GroupVersionResource]string{
		corev1.SchemeGroupVersion.WithResource("namespaces"): app.Namespace, definitions: applications.GroupResource().String(),
	} {
		holder, err := c.Metadata.Resource(resource).Get(ctx, name, metav1.GetOptions{})
		if err != nil && !apierrors.IsNotFound(err) {
			return false, fmt.Errorf("finding out why application %s is being deleted: %w", app.Name, err)
		}
		if err != nil || holder.DeletionTimestamp != nil {
			return true, nil
		}
	}
	return false, nil
}

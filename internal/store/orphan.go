package store

import (
	"context"
	"fmt"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/kube"
)

// The garbage collector takes the finalizer "orphan" off at once, often before a controller has seen it.
// What lasts is that it has first disowned the dependents, so an Application is given one as a witness: an empty Lease.

const witnessLabel = "sluice.dev/witness-of"

func witnessName(app *v1alpha1.Application) string { return "sluice-witness-" + string(app.UID) }

func (s *Store) witnesses() dynamic.ResourceInterface {
	return s.client(coordinationv1.SchemeGroupVersion.WithResource("leases"))
}

// PutWitness gives an Application its witness, unless it has one.
func (s *Store) PutWitness(ctx context.Context, app *v1alpha1.Application) error {
	witness := &unstructured.Unstructured{}
	witness.SetGroupVersionKind(coordinationv1.SchemeGroupVersion.WithKind("Lease"))
	witness.SetName(witnessName(app))
	witness.SetLabels(map[string]string{witnessLabel: app.Name})
	witness.SetOwnerReferences([]metav1.OwnerReference{{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.ApplicationKind, Name: app.Name, UID: app.UID}})
	if _, err := s.witnesses().Create(ctx, witness, metav1.CreateOptions{FieldManager: kube.FieldManager}); err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("creating lease %s: %w", witness.GetName(), err)
	}
	return nil
}

// DeleteWitness removes it if it may have been orphaned. Otherwise the garbage collector does.
func (s *Store) DeleteWitness(ctx context.Context, app *v1alpha1.Application) error {
	if app.DeletionTimestamp == nil {
		return nil
	}
	if err := s.witnesses().Delete(ctx, witnessName(app), metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("deleting lease %s: %w", witnessName(app), err)
	}
	return nil
}

// Orphaning reports whether an Application has been deleted with --cascade=orphan.
func (s *Store) Orphaning(ctx context.Context, app *v1alpha1.Application) (bool, error) {
	if app.DeletionTimestamp == nil {
		return false, nil
	}
	if slices.Contains(app.Finalizers, metav1.FinalizerOrphanDependents) {
		return true, nil
	}
	witness, err := s.witnesses().Get(ctx, witnessName(app), metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("finding out how application %s was deleted: %w", app.Name, err)
	}
	return len(witness.GetOwnerReferences()) == 0, nil
}

// RequestEject turns the deletion of an Application into an eject.
func (s *Store) RequestEject(ctx context.Context, app *v1alpha1.Application) error {
	patch := fmt.Appendf(nil, `{"metadata":{"uid":%q,"annotations":{%q:"orphan",%q:"orphan"}}}`, app.UID, v1alpha1.DeleteAnnotation, v1alpha1.EjectAnnotation)
	written, err := s.client(applications).Patch(ctx, app.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: kube.FieldManager})
	if err != nil {
		return fmt.Errorf("ejecting application %s: %w", app.Name, err)
	}
	s.application.Wrote(written)
	return nil
}

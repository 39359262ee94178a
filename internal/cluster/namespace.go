package cluster

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
)

// Home returns the identity of the namespace that holds the Application.
func (c *Cluster) Home() bundle.Ref {
	return bundle.Ref{Kind: bundle.Namespace.Kind, Name: c.owner.Application.Namespace}
}

// Homeless reports whether that namespace is known not to exist. Who may not ask is taken to have one.
func (c *Cluster) Homeless(ctx context.Context) (bool, error) {
	_, err := c.session.Core.Namespaces().Get(ctx, c.Home().Name, metav1.GetOptions{})
	if err == nil || apierrors.IsForbidden(err) || apierrors.IsNotFound(err) {
		return apierrors.IsNotFound(err), nil
	}
	return false, err
}

// CreateHome creates that namespace, from the desired objects if it is among them.
func (c *Cluster) CreateHome(ctx context.Context, desired []bundle.Object) error {
	if err := c.createHome(ctx, desired); err != nil && !apierrors.IsAlreadyExists(err) {
		return fmt.Errorf("creating %s: %w", c.Home(), err)
	}
	return nil
}

func (c *Cluster) createHome(ctx context.Context, desired []bundle.Object) error {
	for _, want := range desired {
		if want.Ref() == c.Home() {
			places, err := c.locate(ctx, []bundle.Object{want})
			if err != nil {
				return err
			}
			return c.apply(ctx, places[0], Write{Desired: want})
		}
	}
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.Home().Name}}
	_, err := c.session.Core.Namespaces().Create(ctx, namespace, metav1.CreateOptions{FieldManager: kube.FieldManager})
	return err
}

package install

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/store"
)

const (
	removalPoll    = 100 * time.Millisecond
	removalTimeout = 5 * time.Minute
)

// Present reports whether any of what is installed may be in the cluster.
func Present(ctx context.Context, c *kube.Connection) bool {
	b, err := WithController("", nil)
	return err != nil || slices.ContainsFunc(b.Objects, func(object bundle.Object) bool {
		_, err := clientFor(c, object).Get(ctx, object.GetName(), metav1.GetOptions{})
		// The namespace outlasts an uninstall if applications run in it.
		return !apierrors.IsNotFound(err) && object.Ref().GroupKind() != bundle.Namespace
	})
}

// Remove deletes all that is installed, and what is stored for the applications. It is safe to repeat.
func Remove(ctx context.Context, c *kube.Connection, apps []*v1alpha1.Application) error {
	b, err := WithController("", nil)
	if err != nil {
		return err
	}
	// The controller goes first, with its pods. Its namespace stays if somebody has put an application there.
	objects := slices.DeleteFunc(InOrder(b), func(o bundle.Object) bool {
		return o.Ref().GroupKind() == bundle.Namespace && slices.ContainsFunc(apps, func(app *v1alpha1.Application) bool { return app.Namespace == o.GetName() })
	})
	slices.Reverse(objects)
	for _, dryRun := range [][]string{{metav1.DryRunAll}, nil} {
		for _, object := range objects {
			if err := remove(ctx, c, object, dryRun); err != nil {
				return fmt.Errorf("removing %s: %w", object.Ref(), err)
			}
		}
	}
	return store.Purge(ctx, c)
}

func remove(ctx context.Context, c *kube.Connection, object bundle.Object, dryRun []string) error {
	options := metav1.DeleteOptions{DryRun: dryRun}
	if object.Ref().GroupKind() == bundle.Deployment {
		options.PropagationPolicy = new(metav1.DeletePropagationForeground)
	}
	// A namespace that is already going answers with a conflict.
	if err := clientFor(c, object).Delete(ctx, object.GetName(), options); apierrors.IsNotFound(err) {
		return nil
	} else if (err != nil && !apierrors.IsConflict(err)) || len(dryRun) > 0 {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, removalPoll, removalTimeout, true, func(ctx context.Context) (bool, error) {
		_, err := clientFor(c, object).Get(ctx, object.GetName(), metav1.GetOptions{})
		if err == nil && object.Ref().GroupKind() == bundle.CRD {
			return false, letGo(ctx, c)
		}
		if apierrors.IsNotFound(err) {
			return true, nil
		}
		return false, err
	})
}

// letGo takes the finalizer off every Application, now that no controller will.
func letGo(ctx context.Context, c *kube.Connection) error {
	apps, err := store.List(ctx, c, "")
	for _, app := range apps {
		if err := store.SetFinalizer(ctx, c, app, false); err != nil && !apierrors.IsConflict(err) {
			return err
		}
	}
	if errors.Is(err, store.ErrNotInstalled) {
		return nil
	}
	return err
}

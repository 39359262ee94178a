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
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/store"
)

const (
	removalPoll    = 100 * time.Millisecond
	removalTimeout = 5 * time.Minute
)

// Present reports whether any part of Sluice may be installed. An object that cannot be read counts as installed.
func Present(ctx context.Context, c *kube.Connection) bool {
	b, err := WithController(Controller{})
	return err != nil || slices.ContainsFunc(b.Objects, func(object bundle.Object) bool {
		_, err := clientFor(c, object).Get(ctx, object.GetName(), metav1.GetOptions{})
		// The Namespace does not count, because an uninstall keeps it if applications run in it.
		return !apierrors.IsNotFound(err) && object.Ref().GroupKind() != bundle.Namespace
	})
}

// Remove deletes everything that Sluice installed, and the stored history of every application. It leaves the
// applications' own objects running, and is safe to repeat. Like [Apply], it starts with a dry run.
func Remove(ctx context.Context, c *kube.Connection, apps []*v1alpha1.Application) error {
	b, err := WithController(Controller{})
	if err != nil {
		return err
	}
	installed, err := ReadInstalled(ctx, c)
	if err != nil {
		return err
	}
	// The controller's namespace stays if it holds an application, which would be deleted with it.
	objects := slices.DeleteFunc(InOrder(b), func(o bundle.Object) bool {
		return o.Ref().GroupKind() == bundle.Namespace &&
			slices.ContainsFunc(apps, func(app *v1alpha1.Application) bool { return app.Namespace == o.GetName() })
	})
	// The controller and its pods are deleted first, so that it does not react to the deletion of the rest.
	slices.Reverse(objects)
	deployments := slicesx.Filter(installed.own, func(o bundle.Object) bool { return o.Ref().GroupKind() == bundle.Deployment })
	objects = slices.Concat(installed.own, slicesx.Map(deployments, leaderLease), objects)
	for _, dryRun := range [][]string{{metav1.DryRunAll}, nil} {
		for _, object := range objects {
			if err := deleteAndWait(ctx, c, object, dryRun); err != nil {
				return fmt.Errorf("removing %s: %w", object.Ref(), err)
			}
		}
	}
	return store.Purge(ctx, c)
}

func deleteAndWait(ctx context.Context, c *kube.Connection, object bundle.Object, dryRun []string) error {
	options := metav1.DeleteOptions{DryRun: dryRun}
	if object.Ref().GroupKind() == bundle.Deployment {
		options.PropagationPolicy = new(metav1.DeletePropagationForeground)
	}
	err := clientFor(c, object).Delete(ctx, object.GetName(), options)
	if apierrors.IsNotFound(err) {
		return nil
	}
	// Deleting a namespace that is already terminating returns a conflict. Wait for that namespace too.
	if (err != nil && !apierrors.IsConflict(err)) || len(dryRun) > 0 {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, removalPoll, removalTimeout, true, func(ctx context.Context) (bool, error) {
		_, err := clientFor(c, object).Get(ctx, object.GetName(), metav1.GetOptions{})
		switch {
		case apierrors.IsNotFound(err):
			return true, nil
		case err != nil:
			return false, err
		case object.Ref().GroupKind() == bundle.CRD:
			return false, removeFinalizers(ctx, c)
		}
		return false, nil
	})
}

// removeFinalizers removes Sluice's finalizer from every Application. The controller has been deleted and cannot
// do so, and the finalizers would block the deletion of the CRD.
func removeFinalizers(ctx context.Context, c *kube.Connection) error {
	apps, err := store.List(ctx, c, "")
	if errors.Is(err, store.ErrNotInstalled) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, app := range apps {
		// After a conflict, the caller's next poll tries again.
		if err := store.SetFinalizer(ctx, c, app, false); err != nil && !apierrors.IsConflict(err) {
			return err
		}
	}
	return nil
}

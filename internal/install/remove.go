package install

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/store"
)

const (
	removalPoll    = 100 * time.Millisecond
	removalTimeout = 5 * time.Minute
)

// Remove deletes all that is installed, and what is stored for applications. It is safe to repeat.
func Remove(ctx context.Context, c *kube.Connection) error {
	b, err := Objects()
	if err != nil {
		return err
	}
	if err := remove(ctx, c, b.Objects, []string{metav1.DryRunAll}); err != nil {
		return err
	}
	if err := remove(ctx, c, b.Objects, nil); err != nil {
		return err
	}
	return store.Purge(ctx, c)
}

// remove deletes the objects and, unless it is a dry run, waits until they are gone.
func remove(ctx context.Context, c *kube.Connection, objects []bundle.Object, dryRun []string) error {
	for _, object := range slices.Backward(objects) {
		err := clientFor(c, object).Delete(ctx, object.GetName(), metav1.DeleteOptions{DryRun: dryRun, PropagationPolicy: new(metav1.DeletePropagationBackground)})
		if err != nil && !apierrors.IsNotFound(err) {
			return fmt.Errorf("removing %s: %w", object.Ref(), err)
		}
	}
	if len(dryRun) > 0 {
		return nil
	}
	for _, object := range objects {
		err := wait.PollUntilContextTimeout(ctx, removalPoll, removalTimeout, true, func(ctx context.Context) (bool, error) {
			_, err := clientFor(c, object).Get(ctx, object.GetName(), metav1.GetOptions{})
			if apierrors.IsNotFound(err) {
				return true, nil
			}
			return false, err
		})
		if err != nil {
			return fmt.Errorf("waiting for %s to go: %w", object.Ref(), err)
		}
	}
	return nil
}

// Package install puts Sluice's CRDs, roles and controller into a cluster.
package install

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/source"
)

//go:embed manifests/*.yaml
var manifests embed.FS

// Objects returns what is installed besides the controller.
func Objects() (bundle.Bundle, error) {
	files, err := fs.Glob(manifests, "manifests/*.yaml")
	if err != nil {
		return bundle.Bundle{}, err
	}
	var objects []bundle.Object
	for _, file := range files {
		data, err := manifests.ReadFile(file)
		if err != nil {
			return bundle.Bundle{}, err
		}
		parsed, problems := source.Parse(file, data)
		if err := problems.Err(); err != nil {
			return bundle.Bundle{}, err
		}
		objects = append(objects, parsed...)
	}
	b, problems := bundle.New(objects)
	return b, problems.Err()
}

// Apply creates or updates the objects. It tries them all first, so that a missing right leaves
// nothing half done; those whose namespace is still to come cannot be tried.
func Apply(ctx context.Context, c *kube.Connection, b bundle.Bundle) error {
	for _, dryRun := range [][]string{{metav1.DryRunAll}, nil} {
		for _, object := range InOrder(b) {
			options := metav1.ApplyOptions{FieldManager: kube.FieldManager, Force: true, DryRun: dryRun}
			if _, err := clientFor(c, object).Apply(ctx, object.GetName(), object.Unstructured, options); err != nil && (dryRun == nil || !apierrors.IsNotFound(err)) {
				return fmt.Errorf("installing %s: %w", object.Ref(), err)
			}
		}
	}
	return nil
}

func clientFor(c *kube.Connection, object bundle.Object) dynamic.ResourceInterface {
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind()) // right for these kinds
	return c.Dynamic.Resource(resource).Namespace(object.GetNamespace())
}

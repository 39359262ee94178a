package install

import (
	"context"
	_ "embed"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/source/image"
)

// ServiceURL is where pods reach the controller.
const ServiceURL = "http://sluice-controller.sluice-system.svc"

//go:embed controller.yaml
var controllerManifests []byte

// WithController returns all that is installed, with a controller of that image and those flags.
func WithController(ref string, flags []string) (bundle.Bundle, error) {
	b, err := Objects()
	if err != nil {
		return b, err
	}
	objects, problems := source.Parse("controller.yaml", controllerManifests)
	for _, object := range objects {
		for _, container := range image.Containers(object) {
			container["image"] = ref
			_ = unstructured.SetNestedStringSlice(container, append([]string{"controller"}, flags...), "args") // its parent is a map
		}
	}
	return b.With(slices.Concat(b.Objects, objects)), problems.Err()
}

// InOrder returns the objects with the Namespace first, and the controller after all that it needs.
func InOrder(b bundle.Bundle) []bundle.Object {
	rank := map[string]int{bundle.Namespace.Kind: -1, bundle.Deployment.Kind: 1}
	return slices.SortedStableFunc(slices.Values(b.Objects), func(x, y bundle.Object) int { return rank[x.GetKind()] - rank[y.GetKind()] })
}

// RunningFlags returns the arguments of the controller that is installed. It returns none if there is none, or it cannot be read.
func RunningFlags(ctx context.Context, c *kube.Connection, b bundle.Bundle) []string {
	var flags []string
	for _, object := range b.Objects {
		if object.Ref().GroupKind() != bundle.Deployment {
			continue
		}
		live, err := clientFor(c, object).Get(ctx, object.GetName(), metav1.GetOptions{})
		if err != nil {
			return nil
		}
		for _, container := range image.Containers(bundle.Object{Unstructured: live}) {
			args, _, _ := unstructured.NestedStringSlice(container, "args")
			flags = append(flags, args...)
		}
	}
	return flags
}

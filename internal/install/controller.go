package install

import (
	_ "embed"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/bundle"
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

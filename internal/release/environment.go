package release

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/execution"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/store"
	"sluice.dev/sluice/internal/workload/field"
)

// liveEnvironment is the draft.Environment of a real cluster.
type liveEnvironment struct {
	*store.Content
	app        types.NamespacedName
	cluster    *cluster.Cluster
	sources    *Sources
	executions execution.Factory
}

// bundleIfStored returns a stored bundle, or an empty one if its content is lost.
func (l liveEnvironment) bundleIfStored(ctx context.Context, digest v1alpha1.Digest) (bundle.Bundle, error) {
	stored, err := l.Bundle(ctx, digest)
	if errors.Is(err, problem.ErrContentLost) {
		return bundle.Bundle{}, nil
	}
	return stored, err
}

// Inventory returns those of the bundles that are still stored.
func (l liveEnvironment) Inventory(ctx context.Context, digests []v1alpha1.Digest) ([]bundle.Bundle, error) {
	return l.executions.LoadInventory(ctx, digests)
}

// Replicas returns spec.replicas of a live workload, and whether the workload exists.
func (l liveEnvironment) Replicas(ctx context.Context, ref bundle.Ref) (int32, bool, error) {
	live, err := l.cluster.Reader.Get(ctx, ref)
	if err != nil || live == nil {
		return 0, false, err
	}
	return int32(field.Get[int64](live.Object, "spec.replicas")), true, nil
}

// DestinationRules returns the DestinationRules in a namespace that the application does not own, oldest first.
func (l liveEnvironment) DestinationRules(ctx context.Context, namespace string) ([]bundle.Object, error) {
	kind := schema.GroupVersionKind{Group: "networking.istio.io", Version: "v1", Kind: "DestinationRule"}
	return l.cluster.Reader.ListUnowned(ctx, kind, namespace)
}

// HasForeignHPA reports whether an HPA that does not belong to the application scales a workload.
func (l liveEnvironment) HasForeignHPA(ctx context.Context, ref bundle.Ref) bool {
	return l.cluster.Reader.HasForeignHPA(ctx, ref)
}

// ForeignKeys returns the keys of a live ConfigMap's or Secret's data that someone other than Sluice has set.
func (l liveEnvironment) ForeignKeys(ctx context.Context, ref bundle.Ref) ([]string, error) {
	return l.cluster.Reader.ForeignKeys(ctx, ref)
}

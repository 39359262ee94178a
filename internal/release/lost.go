package release

import (
	"context"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/slicesx"
)

// LiveObjects finds the application's objects by their label. Of the cluster-scoped objects, it finds only the known ones.
func (l liveEnvironment) LiveObjects(ctx context.Context, known bundle.Bundle) ([]bundle.Object, error) {
	l.cluster.Resolver.Expect(known.Objects)
	namespaces := append(slicesx.Map(known.Objects, func(object bundle.Object) string { return object.Ref().Namespace }), l.app.Namespace)
	slices.Sort(namespaces)
	var labelled []bundle.Object
	for _, namespace := range slicesx.Filter(slices.Compact(namespaces), func(namespace string) bool { return namespace != "" }) {
		found, err := l.cluster.Resolver.ResolveSelectorWithTerminating(ctx, v1alpha1.ApplicationLabel+"="+l.app.Name, namespace)
		if err != nil {
			return nil, err
		}
		labelled = append(labelled, found...)
	}
	// Releases, Runs and Signals have the label too.
	labelled = slicesx.Filter(labelled, func(object bundle.Object) bool { return object.Ref().Group != v1alpha1.GroupVersion.Group })
	return l.cluster.Reader.OwnedManifests(ctx, bundle.Union(bundle.Bundle{}.WithObjects(labelled), known).Objects)
}

// Inventory returns the bundles whose objects may exist in the cluster. If some are lost, the live objects replace them.
func (b *Builder) Inventory(ctx context.Context, r history.Records) ([]bundle.Bundle, error) {
	digests := r.Inventory()
	stored, err := b.env.Inventory(ctx, digests)
	if err != nil || (len(stored) == len(digests) && !r.HasGaps()) {
		return stored, err
	}
	live, err := b.env.LiveObjects(ctx, bundle.Bundle{})
	return slices.Insert(stored, 0, bundle.Bundle{}.WithObjects(live)), err
}

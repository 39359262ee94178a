package release

import (
	"context"
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/draft"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// viewerEnvironment is the draft.Environment of a user who may not read Secrets, and so cannot read stored releases. Package draft
// then takes the live objects as the baseline, as it does when those Secrets have been deleted.
type viewerEnvironment struct {
	liveEnvironment
	// released holds a stub for each object that the Releases list.
	released bundle.Bundle
}

// Render renders the source, and corrects the differences that come from a chart's lookups being forbidden.
func (v viewerEnvironment) Render(ctx context.Context, r draft.Request, _ bundle.Bundle) (draft.Rendered, error) {
	// With the released objects as the previous bundle, an upgrade is not mistaken for an adoption.
	render := func() (draft.Rendered, error) { return v.liveEnvironment.Render(ctx, r, v.released) }
	rendered, err := render()
	denied := v.cluster.Reader.DeniedLookups()
	if len(denied) == 0 {
		return rendered, err
	}
	if problems, failed := errors.AsType[problem.List](err); failed {
		render = func() (draft.Rendered, error) { return v.renderAsInstall(ctx, r) }
		rendered, err = render()
		if problem.Is(err) {
			return rendered, append(problems, problem.Problem{
				Cause: "you may not read " + denied[0].String() + ", so looking it up found nothing",
				Fix:   "If that is the cause of the other problems, ask for permission to get it.",
			})
		}
	}
	if err != nil {
		return rendered, err
	}
	again, err := render()
	if err != nil {
		return rendered, err
	}
	return rendered, v.keepLiveChecksums(ctx, rendered.Bundle, again.Bundle)
}

// renderAsInstall renders an upgrade as if it were an install. Many charts refuse an upgrade that cannot find the old password.
func (v viewerEnvironment) renderAsInstall(ctx context.Context, r draft.Request) (draft.Rendered, error) {
	r.Records.Releases = nil
	attempted := v.released
	attempted.Sources = map[string]bundle.Lifecycle{}
	for _, entry := range spec.Of(r.Records.Application).SourceEntries() {
		attempted.Sources[entry.Name] = bundle.Lifecycle{}
	}
	rendered, err := v.liveEnvironment.Render(ctx, r, attempted)
	// The hooks that would run are still those of an upgrade.
	rendered.Bundle.Upgrade, rendered.Bundle.Sources = true, nil
	rendered.Warnings = append(rendered.Warnings, "a chart does not render as an upgrade, perhaps because of a lookup that you may not make, "+
		"so this shows it as it renders for an install")
	return rendered, err
}

// keepLiveChecksums sets each pod annotation that differs between two renders of one input to its live value. Such an annotation is
// the checksum of a password that the chart has generated again, only because it could not look up the real one.
func (v viewerEnvironment) keepLiveChecksums(ctx context.Context, rendered, again bundle.Bundle) error {
	const path = "spec.template.metadata.annotations"
	for _, object := range slicesx.Filter(rendered.Objects, workload.LongRunning) {
		other, found := again.Get(object.Ref())
		live, err := v.cluster.Reader.Get(ctx, object.Ref())
		if err != nil && !apierrors.IsForbidden(err) {
			return err
		}
		if !found || live == nil {
			continue
		}
		for key, value := range field.StringMap(object.Object, path) {
			liveValue, isLive := field.StringMap(live.Object, path)[key]
			differsBetweenRenders := value != field.StringMap(other.Object, path)[key]
			if isLive && differsBetweenRenders {
				_ = unstructured.SetNestedField(object.Object, liveValue, "spec", "template", "metadata", "annotations", key) // The map exists.
			}
		}
	}
	return nil
}

// FindAdoption leaves out the warnings about Helm's records, which are Secrets.
func (v viewerEnvironment) FindAdoption(
	ctx context.Context, r draft.Request, rendered draft.Rendered, baseline *program.Completed,
) (draft.Adoption, error) {
	adoption, err := v.liveEnvironment.FindAdoption(ctx, r, rendered, baseline)
	adoption.Warnings = nil
	return adoption, err
}

// LiveObjects adds the released objects that cannot be read. It assumes that they match the new manifests.
func (v viewerEnvironment) LiveObjects(ctx context.Context, next bundle.Bundle) ([]bundle.Object, error) {
	live, err := v.liveEnvironment.LiveObjects(ctx, bundle.Union(v.released, next))
	if err != nil {
		return nil, err
	}
	assumed := slicesx.Filter(bundle.Union(v.released, next).Objects, func(object bundle.Object) bool { return v.released.Has(object.Ref()) })
	unreadable, err := v.cluster.Reader.Unreadable(ctx, assumed)
	return slices.Concat(live, unreadable.Objects), err
}

// ForeignKeys returns no keys for an object that cannot be read.
func (v viewerEnvironment) ForeignKeys(ctx context.Context, ref bundle.Ref) ([]string, error) {
	keys, err := v.liveEnvironment.ForeignKeys(ctx, ref)
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	return keys, err
}

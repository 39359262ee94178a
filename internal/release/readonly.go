package release

import (
	"context"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/draft"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/objectlist"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

// prepareReadOnly is prepare for a user who may only read. The result can be shown, but must never be released.
func (b *Builder) prepareReadOnly(ctx context.Context, request draft.Request, newNamespace bool) (*Prepared, error) {
	limits := report.ReadOnlyLimits{Released: releasedObjects(request.Records)}
	var env draft.Environment = b.env
	if b.env.cluster.Reader.Access() == cluster.ReadOnlyWithoutSecrets {
		b.store.Content.TreatForbiddenAsLost()
		env = viewerEnvironment{b.env, limits.Released}
		request = withoutStoredContent(request, &limits)
	}
	d, err := draft.Compile(ctx, env, request)
	if err != nil {
		return nil, err
	}
	if limits.RenderedAgain {
		d.Program = program.Repair(d.Program)
	}
	p := b.newPrepared(d)
	err = b.validateObjects(ctx, p, newNamespace)
	limits.DeniedLookups = b.env.cluster.Reader.DeniedLookups()
	limits.Generated = request.ContentHidden && len(d.Applied.Generated) > 0 && len(limits.Released.Objects) > 0
	limits.HistoryHidden = request.ContentHidden && len(request.Records.Releases) == 0
	limits.Decrypted = request.ContentHidden && (len(d.Bundles[0].Secrets) > 0 || mayHaveDecryptedValues(request.Records.Releases))
	p.Changes, p.NotChecked = limits.Apply(p.Changes)
	return p, err
}

// mayHaveDecryptedValues reports whether the live objects may hold values from SOPS: those of the current release, or of a later
// one that has not completed. A Release has no summary if older CRDs have dropped it, and may then have such values too.
func mayHaveDecryptedValues(releases history.Releases) bool {
	current := releases.Current()
	return slices.ContainsFunc(releases, func(r *v1alpha1.Release) bool {
		mayBeLive := current == nil || r.Spec.Number >= current.Spec.Number
		return mayBeLive && (r.Spec.Summary == nil || r.Spec.Summary.Decrypted)
	})
}

// withoutStoredContent turns a request into one that can be drafted from the source and the live objects alone.
func withoutStoredContent(request draft.Request, limits *report.ReadOnlyLimits) draft.Request {
	request.ContentHidden = true
	if app := request.Records.Application; len(app.Spec.Traffic.Pins) > 0 {
		app = app.DeepCopy()
		app.Spec.Traffic.Pins = nil
		request.Records = request.Records.With(app)
		limits.PinsOmitted = true
	}
	// These intents start from the stored objects of the newest release, so its input is rendered again instead.
	if kind := request.Intent.Kind; kind == history.Unchanged || kind == history.ChangePins || kind == history.Restart {
		newest := request.Records.Releases.Newest()
		request.Intent = history.Intent{Kind: history.Retry, Release: newest.Spec.DeepCopy()}
		limits.RenderedAgain = newest.Status.Phase == v1alpha1.PhaseComplete
	}
	return request
}

// releasedObjects returns a stub for each object that the current release, or one in progress, has applied.
func releasedObjects(r history.Records) bundle.Bundle {
	var stubs []bundle.Object
	for _, release := range []*v1alpha1.Release{r.Releases.Current(), r.Releases.Deployed()} {
		if release == nil {
			continue
		}
		list, stored := objectlist.Decode(release.Spec.Objects)
		if !stored {
			list, _ = objectlist.OfStatus(release.Status)
		}
		for _, object := range slicesx.Filter(list.Objects, func(object objectlist.Object) bool { return !object.Temporary }) {
			stubs = append(stubs, bundle.Stub(object.Ref, object.Version))
		}
	}
	return bundle.Bundle{}.WithObjects(stubs)
}

package release

import (
	"context"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/draft"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/source/helm"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/workload"
)

// lifecycles decides for each source whether its chart sees an install or an upgrade, and which revision.
// previous is the bundle of the newest release.
//
// A chart sees the release's number plus its RevisionOffset. For example, an item of spec.sources that is added in release 5
// gets the offset -4, so it is installed as revision 1, and upgraded to revision 2 in release 6.
func (l liveEnvironment) lifecycles(
	ctx context.Context, r draft.Request, upload bundle.Upload, previous bundle.Bundle,
) (lifecycles map[string]bundle.Lifecycle, warnings []string, err error) {
	app, releases, number := r.Records.Application, r.Records.Releases, int(r.Intent.Release.Number)
	var current bundle.Bundle
	if releases.Current() != nil && len(app.Spec.Sources) > 0 {
		if current, err = l.bundleIfStored(ctx, releases.Current().Spec.Bundle); err != nil {
			return nil, nil, err
		}
	}
	adopting := app.Spec.Adopt || releases.UnfinishedAdoption() != ""
	lifecycles = map[string]bundle.Lifecycle{}
	for _, entry := range spec.Of(app).SourceEntries() {
		lifecycle, completed := current.Sources[entry.Name]
		switch {
		case entry.Name == "":
			completed = releases.Current() != nil
			lifecycle = bundle.Lifecycle{Upgrade: adopting && previous.Upgrade, RevisionOffset: previous.HelmRevisions}
		case !completed && previous.Sources[entry.Name].Upgrade:
			lifecycle = previous.Sources[entry.Name]
		case !completed:
			lifecycle = bundle.Lifecycle{RevisionOffset: 1 - number}
		}
		lifecycle.Upgrade = lifecycle.Upgrade || completed
		lifecycles[entry.Name] = lifecycle
		if completed || !adopting {
			continue
		}

		// A chart that is adopted from Helm must see an upgrade, with a revision that continues Helm's.
		name := entry.ReleaseNameIn(l.app.Name)
		adopted, err := l.cluster.Reader.HelmRelease(ctx, types.NamespacedName{Namespace: l.app.Namespace, Name: name})
		if err != nil {
			return nil, nil, err
		}
		if adopted.Revision > 0 {
			offset := adopted.LastRevision
			if entry.Name != "" {
				offset += 1 - number
			}
			lifecycles[entry.Name] = bundle.Lifecycle{Upgrade: true, RevisionOffset: max(lifecycle.RevisionOffset, offset)}
		}
		if missing := helm.MissingPaths(upload.Source(entry.Name).Values, adopted.Values); len(missing) > 0 {
			warnings = append(warnings, "the Helm release "+name+" has values that this release lacks, "+
				"and adoption deletes Helm's record of them: "+strings.Join(missing, ", ")+"; --reuse keeps them")
		}
	}
	return lifecycles, warnings, nil
}

// installedBefore returns the sources that were rendered for an install although they are in the cluster already. That happens when
// records are lost, when objects that kubectl applied are adopted, and when a source gets a new name. It leaves out the sources that
// have no chart and no hooks, which render the same either way. running says whether an application with no history has workloads.
func (l liveEnvironment) installedBefore(
	ctx context.Context, request render.Request, rendered, previous bundle.Bundle, running bool,
) (names []string, err error) {
	for _, entry := range request.Spec.SourceEntries() {
		isOwn := func(object bundle.Object) bool { return object.Origin.Source == entry.Name }
		dependsOnLifecycle := len(request.Upload.Source(entry.Name).Chart.Files) > 0 || slices.ContainsFunc(rendered.Hooks, isOwn)
		// What an install that failed has left behind does not make the next attempt an upgrade.
		_, attempted := previous.Sources[entry.Name]
		if request.Lifecycles[entry.Name].Upgrade || attempted || !dependsOnLifecycle {
			continue
		}
		installed := running
		if entry.Name != "" {
			if installed, err = l.anyInstalled(ctx, slicesx.Filter(rendered.Objects, isOwn), request.Spec.Adopt); err != nil {
				return nil, err
			}
		}
		if installed {
			names = append(names, entry.Name)
		}
	}
	return names, nil
}

// anyInstalled reports whether the application owns one of the objects, or is about to adopt one of the workloads among them.
func (l liveEnvironment) anyInstalled(ctx context.Context, objects []bundle.Object, adopt bool) (bool, error) {
	found, err := l.cluster.Reader.FindExisting(ctx, objects, func(bool) bool { return false })
	for i, live := range found {
		if live.Exists && (live.Owned || (adopt && workload.LongRunning(objects[i]))) {
			return true, err
		}
	}
	return false, err
}

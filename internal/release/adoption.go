package release

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/draft"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/workload"
)

// FindAdoption finds the live objects that a release takes over: those that an earlier release started to adopt before it
// failed and, with spec.adopt, all others that the application does not own yet.
func (l liveEnvironment) FindAdoption(
	ctx context.Context, r draft.Request, rendered draft.Rendered, baseline *program.Completed,
) (adoption draft.Adoption, err error) {
	l.cluster.Resolver.Expect(rendered.Bundle.Objects)
	var started bundle.Bundle
	if digest := r.Records.Releases.UnfinishedAdoption(); digest != "" {
		if started, err = l.bundleIfStored(ctx, digest); err != nil {
			return adoption, err
		}
	}
	adopt := r.Records.Application.Spec.Adopt
	var wanted, hooks []bundle.Object
	if adopt && r.Intent.Kind != history.Rollback && r.Intent.Kind != history.Restart {
		wanted = rendered.Bundle.Without(started).Objects
		hooks = slicesx.Map(rendered.Bundle.Hooks, func(hook bundle.Object) bundle.Object {
			return bundle.Stub(workload.HookRef(hook), hook.GroupVersionKind().Version)
		})
	}
	objects := slices.Concat(started.Objects, wanted, hooks)
	found, err := l.cluster.Reader.FindExisting(ctx, objects, func(owned bool) bool { return !owned && adopt })
	if err != nil {
		return adoption, err
	}
	var live, hookLeftovers []bundle.Object
	for i, f := range found {
		adoptable := f.Manifest.Unstructured != nil
		wasStarted := i < len(started.Objects)
		isHook := i >= len(started.Objects)+len(wanted)
		switch {
		case wasStarted && f.Exists:
			live = append(live, objects[i])
		case adoptable && !isHook:
			live = append(live, render.WithoutRepeatedEntries(f.Manifest))
			adoption.New = true
		case adoptable:
			hookLeftovers = append(hookLeftovers, objects[i])
		}
	}
	adoption.Live = program.AnnotateAdopted(bundle.Bundle{}.WithObjects(live), baseline)
	adoption.Leftovers = bundle.Bundle{}.WithObjects(hookLeftovers)
	err = l.addHelmRecords(ctx, &adoption, rendered.Bundle)
	return adoption, err
}

// addHelmRecords adds the Secrets or ConfigMaps in which Helm records the releases that the adopted objects belong to.
// They are deleted once the release completes, so it also warns of objects that only those Helm releases have.
func (l liveEnvironment) addHelmRecords(ctx context.Context, adoption *draft.Adoption, wanted bundle.Bundle) error {
	var seen []types.NamespacedName
	var records []bundle.Object
	wantedNames := slicesx.Map(wanted.Objects, nameOf)
	for _, object := range adoption.Live.Objects {
		name, fromHelm := cluster.HelmReleaseOf(object)
		if !fromHelm || slices.Contains(seen, name) {
			continue
		}
		seen = append(seen, name)
		release, err := l.cluster.Reader.HelmRelease(ctx, name)
		if err != nil {
			return err
		}
		if len(release.Records) == 0 {
			adoption.Warnings = append(adoption.Warnings, fmt.Sprintf("found no Secret or ConfigMap with a record of the Helm release %s; "+
				"if Helm keeps its records elsewhere, delete them there, or `helm uninstall` will delete the adopted objects", name))
		}
		records = append(records, release.Records...)
		helmObjects, _ := source.Rendered("", []string{release.Manifest}) // objects that do not parse only shorten the warning
		unmanaged := slicesx.Filter(slicesx.Map(helmObjects, nameOf), func(name string) bool { return !slices.Contains(wantedNames, name) })
		if len(unmanaged) > 0 {
			adoption.Warnings = append(adoption.Warnings, fmt.Sprintf(
				"the Helm release %s also has %s: these stay in the cluster, and will be unmanaged", name.Name, strings.Join(unmanaged, ", ")))
		}
	}
	adoption.Records = bundle.Bundle{}.WithObjects(records)
	return nil
}

func nameOf(object bundle.Object) string { return object.Ref().String() }

package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/source/image"
	"sluice.dev/sluice/internal/spec"
)

// Current is the part of one target's current release that can be promoted to another target: its manifests and charts, its images and
// its revision. It has none of that target's values, parameters or patches. `sluice deploy --target eu --from staging` reads it.
type Current struct {
	Target   string
	Release  int32
	Revision string
	// Files has only manifests, charts and image digests.
	Files bundle.Upload
	// Decrypted holds the values that must be masked if the files contain them.
	Decrypted []string

	// spec is that of the target's Application. specIsCurrent is false if that has changed since the release.
	spec          spec.Spec
	specIsCurrent bool
	images        []string
}

// ReadCurrent reads the current release of a target. It needs no other cluster. It returns a problem if the target has a release in
// progress, or if its current release is not what is deployed.
func ReadCurrent(ctx context.Context, e *engine.Engine, target string) (Current, error) {
	r, err := e.Store.Read(ctx)
	if err != nil {
		return Current{}, err
	}
	if r.Application == nil || r.Releases.Newest() == nil {
		return Current{}, problem.New("--from: nothing has been released to "+target, "Deploy with --target "+target+" first.")
	}
	if newest := r.Releases.Newest(); r.Releases.InProgress() != nil || !r.Releases.CurrentIsDeployed() {
		return Current{}, problem.New(fmt.Sprintf("--from: release %d of %s is not complete", newest.Spec.Number, target),
			"Finish it or roll it back. `sluice status --target "+target+"` shows its state.")
	}
	stored, err := ops.Get(ctx, e, r.CurrentNumber())
	if err != nil {
		return Current{}, err
	}
	upload, err := stored.Upload(ctx, e)
	if err != nil {
		return Current{}, err
	}
	rendered := r.Releases.RenderedBy(stored.Release).Spec
	input, err := e.Sources.InputDigest(ctx, r.Application)
	c := Current{
		Target: target, Release: stored.Release.Spec.Number, Revision: rendered.Revision, Decrypted: upload.Secrets,
		spec: spec.Of(r.Application), specIsCurrent: err == nil && input == rendered.Input, images: imagesOf(stored.Bundle),
	}
	for _, name := range upload.SourceNames() {
		c.Files = c.Files.WithSource(name, bundle.Upload{Objects: upload.Source(name).Objects, Chart: upload.Source(name).Chart})
	}
	if c.Files.ImageDigests = upload.ImageDigests; upload.ImageDigests == nil && c.spec.ResolvesImages() {
		c.Files.ImageDigests = map[string]string{}
		for _, ref := range c.images {
			if tagged, digest, pinned := strings.Cut(ref, "@"); pinned {
				c.Files.ImageDigests[tagged] = digest
			}
		}
	}
	return c, nil
}

func imagesOf(b bundle.Bundle) []string {
	var images []string
	for _, object := range slices.Concat(b.Objects, b.Hooks) {
		images = append(images, slicesx.Map(image.Containers(object), image.Container.Image)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(images)))
}

// GiveTo returns the spec and the files with which another target releases this input. own is that target's spec, and theirs is the
// spec of c.Target, both as they are in the pipeline's file now. A setting that is the same in both is taken from the release. If the
// two differ, the setting in own is used.
func (c Current) GiveTo(own, theirs spec.Spec) (spec.Spec, bundle.Upload, problem.List) {
	v, files := spec.NewValidator(own), bundle.Upload{ImageDigests: c.Files.ImageDigests}
	given := spec.Spec{ApplicationSpec: *own.DeepCopy(), Locate: own.Locate}
	for i, entry := range own.SourceEntries() {
		other, inFile := sourceNamed(theirs, entry.Name)
		switch one := c.Files.Source(entry.Name); {
		case len(one.Objects)+len(one.Chart.Files) == 0:
			v.Reject(entry.Field, fmt.Sprintf("release %d of %s lacks this source", c.Release, c.Target),
				"Release it there first, or deploy without --from.")
		case inFile && differingFiles(entry.Source, other.Source) != "":
			field := differingFiles(entry.Source, other.Source)
			v.Reject(entry.Field+"."+field, c.Target+" has another "+field+", so its files are not meant for this target",
				"Give both the same source, and keep what differs in values and patches. Or deploy without --from.")
		default:
			files = files.WithSource(entry.Name, bundle.Upload{Objects: one.Objects, Chart: one.Chart})
		}
		source := spec.SourceAt(&given.ApplicationSpec, i)
		released, _ := sourceNamed(c.spec, entry.Name)
		source.Path, source.Inline, source.Chart = "", "", nil
		c.giveImages(v, entry.Field, source, other.Source, released.Source)
	}
	if len(own.Sources) > 0 {
		c.giveImages(v, "spec.source", &given.Source, theirs.Source, c.spec.Source)
	}
	return given, files, v.Problems
}

// differingFiles returns the field in which two sources name different files, or "".
func differingFiles(a, b v1alpha1.Source) string {
	switch {
	case a.Path != b.Path:
		return "path"
	case a.Inline != b.Inline:
		return "inline"
	case !equality.Semantic.DeepEqual(a.Chart, b.Chart):
		return "chart"
	}
	return ""
}

func sourceNamed(s spec.Spec, name string) (spec.SourceEntry, bool) {
	return slicesx.Find(s.SourceEntries(), func(entry spec.SourceEntry) bool { return entry.Name == name })
}

// giveImages carries over what --image and --resolve-images have set in the release, and the images that the file had at that time.
func (c Current) giveImages(v *spec.Validator, field string, own *v1alpha1.Source, theirs, released v1alpha1.Source) {
	own.ResolveImages = own.ResolveImages || (released.ResolveImages && !theirs.ResolveImages)
	images := map[string]string{}
	maps.Copy(images, own.Images)
	for _, key := range slices.Concat(slices.Collect(maps.Keys(own.Images)), slices.Collect(maps.Keys(released.Images))) {
		ref, has := released.Images[key]
		switch {
		case own.Images[key] != theirs.Images[key]:
		case !c.specIsCurrent && !c.runs(ref):
			v.Reject(field+".images", fmt.Sprintf("the image %s of release %d is not known, because the Application in %s has changed since",
				key, c.Release, c.Target), "Deploy to "+c.Target+" again.")
		case has:
			images[key] = ref
		default:
			delete(images, key)
		}
	}
	if own.Images = images; len(images) == 0 {
		own.Images = nil
	}
}

func (c Current) runs(ref string) bool {
	return slices.ContainsFunc(c.images, func(running string) bool { return running == ref || strings.HasPrefix(running, ref+"@") })
}

// UntestedImages returns the images of a bundle that the release does not run. A chart's values can cause those,
// as they are not taken over.
func (c Current) UntestedImages(b bundle.Bundle) []string {
	return slicesx.Filter(imagesOf(b), func(ref string) bool { return ref != "" && !c.runs(ref) })
}

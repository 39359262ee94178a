package release

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/source/helm"
	"sluice.dev/sluice/internal/spec"
)

// UploadDigest returns the digest of the upload with an application's files, values, parameters and patches. If the spec has any
// of those inline, it builds and caches the upload that `sluice deploy` would have stored for them.
func (s *Sources) UploadDigest(ctx context.Context, written v1alpha1.ApplicationSpec) (v1alpha1.Digest, error) {
	entries := spec.Spec{ApplicationSpec: written}.SourceEntries()
	differsFromStored := func(entry spec.SourceEntry) bool {
		return !usesUpload(entry) || entry.Values != nil || len(entry.Parameters) > 0
	}
	if len(written.Sources)+len(written.Patches) == 0 && !differsFromStored(entries[0]) {
		return written.Source.Upload, nil
	}
	key := bundle.Sum(v1alpha1.ApplicationSpec{Source: written.Source, Sources: written.Sources, Patches: written.Patches})
	return s.lastUpload.get(key, func() (v1alpha1.Digest, error) {
		upload, err := s.buildUpload(ctx, written, entries)
		if err != nil {
			return "", err
		}
		return s.content.CacheUpload(s.withoutOwnNamespace(upload)), nil
	})
}

// usesUpload reports whether a source's files are those that `sluice deploy` has stored.
// That command removes inline, but `kubectl apply` leaves spec.source.upload in place. So if both are set, inline is the newer one.
func usesUpload(entry spec.SourceEntry) bool { return entry.Upload != "" && entry.Inline == "" }

func (s *Sources) buildUpload(
	ctx context.Context, written v1alpha1.ApplicationSpec, entries []spec.SourceEntry,
) (_ bundle.Upload, err error) {
	if problems := (spec.Spec{ApplicationSpec: written}).ValidateSources(); len(problems) > 0 {
		return bundle.Upload{}, problems
	}
	var stored bundle.Upload
	if slices.ContainsFunc(entries, usesUpload) {
		if stored, err = s.content.Upload(ctx, written.Source.Upload); err != nil {
			return stored, err
		}
	}
	upload := bundle.Upload{Patches: stored.Patches, Secrets: stored.Secrets, ImageDigests: stored.ImageDigests}
	overrides := render.Overrides{Files: map[string][]helm.Layer{}}
	for _, entry := range entries {
		files, layers, err := readEntry(entry, stored)
		if err != nil {
			return upload, problem.InSource(entry.Name, err)
		}
		upload = upload.WithSource(entry.Name, files)
		overrides.Files[entry.Name] = layers
	}
	if len(written.Patches) > 0 {
		upload.Patches = nil
	}
	for i, item := range written.Patches {
		field := fmt.Sprintf("spec.patches[%d]", i)
		patch, problems := source.ParsePatch(item, problem.Origin{File: field}, field+".patch", []byte(item.Patch))
		if len(problems) > 0 {
			return upload, problems
		}
		upload.Patches = append(upload.Patches, patch)
	}
	return overrides.Apply(upload)
}

// readEntry returns the stored or inline files of one source with its parameters, and its inline values.
func readEntry(entry spec.SourceEntry, stored bundle.Upload) (upload bundle.Upload, values []helm.Layer, err error) {
	switch {
	case usesUpload(entry):
		upload = stored.Source(entry.Name)
		if entry.Name != "" && upload.Digest() != entry.Upload {
			return upload, nil, problem.New(entry.Field+".upload is not what `sluice deploy` has stored for this source",
				"Deploy from your files again, or replace upload with inline or chart.")
		}
	case entry.Inline != "":
		objects, problems := source.Parse(entry.Field+".inline", []byte(entry.Inline))
		if len(problems) > 0 {
			return upload, nil, problems.Err()
		}
		upload.Objects = objects
	}
	upload.Parameters = labels.Merge(upload.Parameters, entry.Parameters)
	if entry.Values == nil {
		return upload, nil, nil
	}
	layer, err := helm.ParseValues(entry.Field+".values", entry.Values.Raw)
	return upload, []helm.Layer{layer}, err
}

// SetUpload makes an upload readable from the store without storing it, and writes its digests into a spec.
func (s *Sources) SetUpload(written *v1alpha1.ApplicationSpec, upload bundle.Upload) {
	upload = s.withoutOwnNamespace(upload)
	written.Source.Upload = s.content.CacheUpload(upload)
	written.Sources = slices.Clone(written.Sources)
	for i, entry := range written.Sources {
		written.Sources[i].Upload = upload.Source(entry.Name).Digest()
	}
}

// withoutOwnNamespace clears metadata.namespace wherever that is the application's own, so that adding or removing the field
// causes no release.
func (s *Sources) withoutOwnNamespace(upload bundle.Upload) bundle.Upload {
	objects := make(bundle.List, len(upload.Objects))
	for i, object := range upload.Objects {
		objects[i] = object
		if object.GetNamespace() == s.namespace {
			objects[i].Unstructured = object.DeepCopy()
			objects[i].SetNamespace("")
		}
	}
	upload.Objects = objects
	for _, named := range upload.Sources {
		upload = upload.WithSource(named.Name, s.withoutOwnNamespace(named.Upload))
	}
	return upload
}

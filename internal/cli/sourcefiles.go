package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/source/helm"
	"sluice.dev/sluice/internal/spec"
)

// readSpec reads the files that the sources and patches of an Application manifest refer to, and removes those fields from the spec.
// If the flags replace the source, only its values are read.
func (in *input) readSpec(ctx context.Context, file bundle.Object, flagsReplaceSource bool) {
	if problems := in.Spec.ValidateSources(); len(problems) > 0 {
		in.addFatal(problems)
		return
	}
	in.Overrides.Files = map[string][]helm.Layer{}
	for _, entry := range in.Spec.SourceEntries() {
		r := sourceReader{in: in, name: entry.Name, upload: in.Upload.Source(entry.Name)}
		if flagsReplaceSource {
			in.Spec.Source.Chart = nil
		} else {
			r.readEntry(ctx, file, entry)
		}
		in.Overrides.Files[entry.Name] = r.readEntryValues(ctx, file, entry)
		r.upload.Parameters = entry.Parameters
		// With a path of ".", the manifests include the Application's own file.
		r.upload.Objects, _ = splitApplications(r.upload.Objects)
		in.Upload = in.Upload.WithSource(entry.Name, r.upload)
	}
	for i, patch := range in.Spec.Patches {
		in.readPatch(ctx, file, fmt.Sprintf("spec.patches[%d]", i), patch)
	}
	in.Spec = in.Spec.WithoutContent()
}

// beside resolves a path that is relative to the file that holds an Application.
func beside(file bundle.Object, path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(file.Origin.File), path)
}

func (in *input) readPatch(ctx context.Context, file bundle.Object, field string, written v1alpha1.Patch) {
	if (written.Path == "") == (written.Patch == "") {
		in.addFatal(problem.List{file.Problem(field, field+" must have either a path or a patch", "Set one of the two.")})
		return
	}
	name, data := file.Origin.File+" ("+field+".patch)", []byte(written.Patch)
	var problems problem.List
	if written.Path != "" {
		name = beside(file, written.Path)
		in.filesRead = append(in.filesRead, name)
		data, problems = in.files.patches.read(in, name, func(sops *source.SOPS) ([]byte, problem.List) {
			data, problems := source.ReadFile(name, nil)
			if len(problems) > 0 {
				return nil, problems
			}
			return sops.Decrypt(ctx, name, data)
		})
	}
	var patch bundle.Patch
	if len(problems) == 0 {
		patch, problems = source.ParsePatch(written, file.OriginOf(field), name, data)
	}
	in.addFatal(problems.Err())
	in.Upload.Patches = append(in.Upload.Patches, patch)
}

// sourceReader reads the local files of one source. It adds their problems to the input, under the source's name.
type sourceReader struct {
	in     *input
	name   string
	upload bundle.Upload
}

func (r *sourceReader) addFatal(err error) { r.in.addFatal(problem.InSource(r.name, err)) }

func (r *sourceReader) addObjects(objects []bundle.Object, problems problem.List) {
	r.upload.Objects = append(r.upload.Objects, objects...)
	r.in.incomplete = r.in.incomplete || len(problems) > 0
	for _, p := range problems {
		p.Source = r.name
		r.in.add(p)
	}
}

// readEntry reads the path or the inline manifests of a source in an Application manifest.
func (r *sourceReader) readEntry(ctx context.Context, file bundle.Object, entry spec.SourceEntry) {
	reject := func(cause, fix string) { r.in.add(file.Problem(entry.Field, entry.Field+" "+cause, fix)) }
	switch {
	case entry.Path != "" && entry.Inline != "":
		reject("has both a path and inline", "Keep one of the two.")
	case entry.Path != "" && entry.Chart != nil:
		reject("has both a path and a chart", "Keep one of the two.")
	case entry.Path != "":
		r.readPaths(ctx, []string{beside(file, entry.Path)}, nil)
	case entry.Inline != "":
		name := file.Origin.File + " (" + entry.Field + ".inline)"
		r.addObjects(r.in.files.objects.read(r.in, name+entry.Inline, func(*source.SOPS) ([]bundle.Object, problem.List) {
			return source.Parse(name, []byte(entry.Inline))
		}))
	case entry.Name != "" && entry.Chart == nil:
		reject("names no manifests and no chart", "Set its path, inline or chart.")
	}
}

// readEntryValues reads the valuesFiles and the values of a source in an Application manifest.
func (r *sourceReader) readEntryValues(ctx context.Context, file bundle.Object, entry spec.SourceEntry) (layers []helm.Layer) {
	for _, path := range entry.ValuesFiles {
		layers = append(layers, r.readValues(ctx, beside(file, path), nil))
	}
	if entry.Values == nil {
		return layers
	}
	field := entry.Field + ".values"
	layer := helm.Layer{Locate: func(path string) problem.Origin { return file.OriginOf(field + "." + path) }}
	if json.Unmarshal(entry.Values.Raw, (*map[string]any)(&layer.Values)) != nil {
		r.addFatal(problem.List{file.Problem(field, field+" must be a map",
			"Write the values as in values.yaml. To read them from files, use valuesFiles.")})
	}
	return append(layers, layer)
}

// readValues reads a values file, unless the command has read it before.
func (r *sourceReader) readValues(ctx context.Context, file string, stdin io.Reader) helm.Layer {
	r.in.filesRead = append(r.in.filesRead, file)
	layer, problems := r.in.files.values.read(r.in, file, func(sops *source.SOPS) (helm.Layer, problem.List) {
		return readValuesFile(ctx, sops, file, stdin)
	})
	r.addFatal(problems.Err())
	return layer
}

// readValuesFile parses a values file, which may be encrypted. The result has the lines of the file, not those of the plain text.
func readValuesFile(ctx context.Context, sops *source.SOPS, file string, stdin io.Reader) (helm.Layer, problem.List) {
	data, problems := source.ReadFile(file, stdin)
	layer, err := helm.ParseValues(file, data)
	err = cmp.Or(problems.Err(), err)
	if err != nil || !source.IsEncrypted(data) {
		return layer, asProblems(err)
	}
	plainText, problems := sops.Decrypt(ctx, file, data)
	plain, err := helm.ParseValues(file, plainText)
	layer.Values = plain.Values
	return layer, asProblems(cmp.Or(problems.Err(), err))
}

// readPaths reads local sources. It detects whether each path is a kustomization, a chart or plain manifests.
func (r *sourceReader) readPaths(ctx context.Context, paths []string, stdin io.Reader) {
	var manifests []string
	for _, path := range paths {
		switch {
		case source.FindKustomization(path) != "":
			r.addObjects(r.in.files.objects.read(r.in, path, func(sops *source.SOPS) ([]bundle.Object, problem.List) {
				return sops.Kustomize(ctx, path)
			}))
		case helm.IsChart(path):
			r.loadChart(ctx, path)
		default:
			manifests = append(manifests, path)
		}
	}
	if len(manifests) > 0 {
		r.addObjects(r.in.files.objects.read(r.in, strings.Join(manifests, "\x00"), func(sops *source.SOPS) ([]bundle.Object, problem.List) {
			return sops.Manifests(ctx, manifests, stdin)
		}))
	}
	for _, path := range source.EmptyFiles(manifests) {
		r.in.warnings = append(r.in.warnings, path+" is empty, so any objects that it had in the last release will be deleted")
	}
}

func (r *sourceReader) loadChart(ctx context.Context, path string) {
	if len(r.upload.Chart.Files) > 0 {
		r.in.add(problem.Problem{
			Origin: problem.Origin{File: path}, Cause: "found a second chart; the first is " + r.upload.Chart.Location,
			Fix: "To deploy several charts as one application, list them in spec.sources.",
		})
		return
	}
	var problems problem.List
	r.upload.Chart, problems = r.in.files.charts.read(r.in, path, func(*source.SOPS) (bundle.Chart, problem.List) {
		chart, err := render.LocalFetcher().Load(ctx, path)
		return chart, asProblems(err)
	})
	r.addFatal(problems.Err())
}

package cli

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

// selfContained returns an Application that embeds its sources and patches, and so needs no other file.
func (in *input) selfContained(ctx context.Context, env *environment, namespace string) (v1alpha1.Application, error) {
	app := v1alpha1.Application{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.ApplicationKind},
		ObjectMeta: metav1.ObjectMeta{Name: in.name, Namespace: in.namespace, Labels: in.Labels, Annotations: in.Annotations},
	}
	in.checkEmbeddable()
	if len(in.sops.Files) > 0 {
		return app, in.Problems.Err()
	}
	if err := in.embedSources(ctx, env, namespace); err != nil {
		return app, err
	}
	app.Spec = in.Spec.ApplicationSpec
	for _, patch := range in.Upload.Patches {
		documents := slicesx.Map(patch.Documents, func(document json.RawMessage) string {
			text, _ := yaml.JSONToYAML(document) // The documents are valid JSON.
			return string(text)
		})
		app.Spec.Patches = append(app.Spec.Patches,
			v1alpha1.Patch{Patch: strings.Join(documents, "---\n"), Target: patch.Target, Options: patch.Options})
	}
	if app.Spec.Source.Chart != nil {
		env.warn("if `sluice deploy` has released this application before, the values that it stored still count; after you apply this, " +
			"discard them with: kubectl patch sapp " + in.name + ` --type=merge -p '{"spec":{"source":{"upload":null}}}'`)
	}
	return app, nil
}

// checkEmbeddable adds the problems that keep the input from being written as one Application.
func (in *input) checkEmbeddable() {
	if in.name == "" {
		in.add(problem.Problem{Cause: "the application has no name", Fix: "Pass a name, as in `sluice render shop -f k8s/ --application`."})
	} else {
		in.add(checkName(in.name, problem.Origin{})...)
	}
	for _, file := range in.sops.Files {
		in.add(problem.Problem{
			Origin: problem.Origin{File: file}, Cause: "the file is encrypted with SOPS, and the Application would contain its plain text",
			Fix: "Keep these values in a Secret that your GitOps tool decrypts, and name that Secret in valuesFrom.",
		})
	}
	for _, entry := range in.Spec.SourceEntries() {
		if in.isLocalChart(entry) && len(entry.ValuesFrom) > 0 {
			in.add(problem.Problem{
				Origin: problem.Origin{Source: entry.Name},
				Cause:  "valuesFrom cannot be used with a local chart, because the Application would contain the chart's rendered objects",
				Fix:    "Publish the chart, and set " + entry.Field + ".chart to it.",
			})
		}
	}
}

func (in *input) isLocalChart(entry spec.SourceEntry) bool {
	return len(in.Upload.Source(entry.Name).Chart.Files) > 0
}

// embedSources writes the files, values and parameters of each source into the spec. It first checks that they render.
func (in *input) embedSources(ctx context.Context, env *environment, namespace string) error {
	entries := in.Spec.SourceEntries()
	// A chart that needs Secrets from the cluster cannot be rendered here.
	needsCluster := slices.ContainsFunc(entries, func(entry spec.SourceEntry) bool {
		return len(entry.ValuesFrom) > 0 || (entry.Chart != nil && entry.Chart.SecretRef != nil)
	})
	err := in.Problems.Err()
	if !needsCluster {
		_, err = in.withSources(entries).renderOffline(ctx, namespace)
	}
	if err != nil {
		return err
	}
	upload, err := in.Overrides.Apply(in.Upload)
	if err != nil {
		return err
	}
	embedded := make([]v1alpha1.Source, len(entries))
	for i, entry := range entries {
		one := upload.Source(entry.Name)
		if in.isLocalChart(entry) {
			if one, err = in.renderLocalChart(ctx, entry, upload, namespace); err != nil {
				return err
			}
			env.warn(upload.Source(entry.Name).Chart.Location + ": the chart is local, so the Application contains its objects as " +
				"rendered now, including any random passwords; publish the chart to have each release render it")
		}
		if embedded[i], err = embed(entry.Source, one); err != nil {
			return err
		}
	}
	for i, entry := range entries {
		*spec.SourceAt(&in.Spec.ApplicationSpec, i) = embedded[i]
		if entry.Name != "" && entry.Chart == nil {
			in.Spec.Sources[i].ReleaseName = ""
		}
	}
	return nil
}

// withSources returns a copy of the input that has the given sources, and resolves no image tags: each release does that itself.
func (in *input) withSources(entries []spec.SourceEntry) *input {
	copied := *in
	copied.Spec.Source.ResolveImages = false
	copied.Spec.Sources = nil
	for _, entry := range entries {
		entry.ResolveImages = false
		if entry.Name != "" {
			copied.Spec.Sources = append(copied.Spec.Sources, entry.NamedSource)
		}
	}
	return &copied
}

// renderLocalChart returns an upload of the objects that one source renders to. Patches and images are left for the release to apply.
func (in *input) renderLocalChart(ctx context.Context, entry spec.SourceEntry, all bundle.Upload, namespace string) (bundle.Upload, error) {
	entry.Images = nil
	alone := in.withSources([]spec.SourceEntry{entry})
	alone.Spec.Source.Images = nil
	alone.Upload, alone.Overrides = all, render.Overrides{}
	alone.Upload.Patches = nil
	result, err := alone.renderSource(ctx, namespace)
	return bundle.Upload{Objects: slices.Concat(bundle.Bundle{}.WithObjects(result.Objects).Objects, result.Extras.Hooks)}, err
}

// embed returns a source that has the content of an upload in its own fields.
func embed(from v1alpha1.Source, upload bundle.Upload) (v1alpha1.Source, error) {
	if len(upload.Values) > 0 {
		from.Values = &runtime.RawExtension{}
		from.Values.Raw, _ = json.Marshal(map[string]any(upload.Values)) // The values were decoded from JSON, so they always encode.
	}
	text, err := asYAML(upload.Objects)
	from.Inline, from.Parameters = string(text), upload.Parameters
	return from, err
}

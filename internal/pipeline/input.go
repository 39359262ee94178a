package pipeline

import (
	"context"
	"fmt"
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/spec"
)

// TargetSpec returns the spec of the target with the given index: spec.application with the target's overrides.
// Its problems, and later ones, are located where each field was written.
func TargetSpec(p spec.Pipeline, index int) (spec.Spec, problem.List) {
	merged, problems := p.MergeOverrides(index)
	settings := p.Settings()
	locate := func(field string) problem.Origin { return settings.Origin(merged.WrittenAt(field)) }
	object := bundle.Object{
		Unstructured: &unstructured.Unstructured{Object: map[string]any{"spec": merged.Fields}},
		Origin:       locate("spec"), Locate: func(field string) int { return locate(field).Line },
	}
	var app v1alpha1.Application
	for _, found := range source.Decode(object, &app) {
		found.Object = ""
		problems = append(problems, found)
	}
	return spec.Spec{ApplicationSpec: app.Spec, Locate: locate}, problems
}

// inputOf returns what a Pipeline asks to release: the input that `sluice deploy` has stored, or else the one that its spec holds.
func (b *Builder) inputOf(ctx context.Context, p spec.Pipeline) (bundle.PipelineInput, error) {
	if p.Application == nil && p.Upload == "" {
		return nil, problem.New("spec.application is missing", "Set it to the spec of the Application that every target gets.")
	}
	if p.Application == nil {
		return b.storedInput(ctx, p)
	}
	input := bundle.PipelineInput{}
	var problems TargetProblems
	for i, target := range p.Targets {
		own, found := TargetSpec(p, i)
		err := append(found, checkNoLocalFiles(own)...).Err()
		var upload bundle.Upload
		if err == nil {
			upload, err = b.home.Sources.InlineUpload(ctx, own.ApplicationSpec)
		}
		if err := problems.Add(target.Name, err); err != nil {
			return nil, err
		}
		input[target.Name] = bundle.TargetInput{Spec: own.WithoutContent().ApplicationSpec, Upload: upload}
	}
	return input, problems.Err()
}

func (b *Builder) storedInput(ctx context.Context, p spec.Pipeline) (bundle.PipelineInput, error) {
	stored, err := b.home.Store.Content.PipelineInput(ctx, p.Upload)
	if err != nil {
		return nil, lostAsProblem(err)
	}
	input := bundle.PipelineInput{}
	for i, target := range p.Targets {
		own, has := stored[target.Name]
		if !has || target.Overrides != nil {
			return nil, problem.New(fmt.Sprintf("spec.targets[%d]: `sluice deploy` did not store this input for the target %s", i, target.Name),
				"Make the change in your files and deploy again, or set spec.application.")
		}
		input[target.Name] = own
	}
	return input, nil
}

// checkNoLocalFiles reports the fields that only the CLI can read. The API server does that for an Application.
func checkNoLocalFiles(s spec.Spec) problem.List {
	v := spec.NewValidator(s)
	const fix = "Run `sluice deploy` on this file, or use inline, chart, values and patch."
	for _, entry := range s.SourceEntries() {
		if entry.Path != "" || len(entry.ValuesFiles) > 0 || entry.Upload != "" {
			v.Reject(entry.Field, "only sluice deploy can read path and valuesFiles, and set upload", fix)
		}
	}
	if slices.ContainsFunc(s.Patches, func(patch v1alpha1.Patch) bool { return patch.Path != "" }) {
		v.Reject("spec.patches", "only sluice deploy can read path", fix)
	}
	return v.Problems
}

// capture returns an input that depends on no repository or registry any more: it has the charts, and the digests of the images of
// the sources with resolveImages. Each chart and each tag is asked for once, whichever targets use it.
func (b *Builder) capture(
	ctx context.Context, p spec.Pipeline, input bundle.PipelineInput, addresses []v1alpha1.TargetAddress,
) (bundle.PipelineInput, error) {
	captured := bundle.PipelineInput{}
	charts := map[v1alpha1.Digest]bundle.Chart{}
	var problems TargetProblems
	for _, name := range p.TargetNames() {
		own := input[name]
		own.Spec = p.ForTarget(name, *own.Spec.DeepCopy())
		if err := problems.Add(name, b.fetchCharts(ctx, &own, charts)); err != nil {
			return nil, err
		}
		captured[name] = own
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return captured, b.resolveImages(ctx, captured, addresses)
}

// fetchCharts replaces a target's references to charts with those charts. A secretRef names a Secret of the home target.
func (b *Builder) fetchCharts(ctx context.Context, own *bundle.TargetInput, fetched map[v1alpha1.Digest]bundle.Chart) error {
	for i, entry := range (spec.Spec{ApplicationSpec: own.Spec}).SourceEntries() {
		if entry.Chart == nil {
			continue
		}
		key := bundle.Sum(entry.Chart)
		if _, has := fetched[key]; !has {
			chart, err := b.home.Sources.FetchChart(ctx, entry)
			if err != nil {
				return err
			}
			fetched[key] = chart
		}
		upload := own.Upload.Source(entry.Name)
		upload.Chart = fetched[key]
		own.Upload = own.Upload.WithSource(entry.Name, upload)
		spec.SourceAt(&own.Spec, i).Chart = nil
	}
	return nil
}

// resolveImages records the image digests of the targets that ask for them and have none yet. Finding a target's images takes a
// render in its cluster. That goes one target at a time, so that each finds the tags which the earlier ones have resolved.
func (b *Builder) resolveImages(ctx context.Context, input bundle.PipelineInput, addresses []v1alpha1.TargetAddress) error {
	known := map[string]string{}
	var problems TargetProblems
	for _, address := range addresses {
		own := input[address.Name]
		if !(spec.Spec{ApplicationSpec: own.Spec}).ResolvesImages() || own.Upload.ImageDigests != nil {
			continue
		}
		own.Upload.ImageDigests = known
		err := b.clusters.With(ctx, address, func(e *engine.Engine, _ v1alpha1.ClusterID) (err error) {
			app := &v1alpha1.Application{ObjectMeta: metav1.ObjectMeta{Name: e.Key.Name, Namespace: e.Key.Namespace}, Spec: own.Spec}
			e.Sources.SetUpload(&app.Spec, own.Upload)
			own.Upload.ImageDigests, err = e.Builder.ResolveImages(ctx, app)
			return err
		})
		if err := problems.Add(address.Name, err); err != nil {
			return err
		}
		maps.Copy(known, own.Upload.ImageDigests)
		input[address.Name] = own
	}
	return problems.Err()
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/render"
)

// rendering is the result of rendering and compiling an input without a cluster.
type rendering struct {
	// written holds the objects as the source defines them, and applied as Sluice would apply them. Both end with the hooks.
	written, applied []bundle.Object
	warnings         []string
}

// renderSource fetches the remote charts, and renders the sources with the user's local credentials.
func (in *input) renderSource(ctx context.Context, namespace string) (render.Result, error) {
	upload, err := in.Overrides.Apply(in.Upload)
	if err != nil {
		return render.Result{}, err
	}
	fetcher := render.LocalFetcher()
	for _, entry := range in.Spec.SourceEntries() {
		if entry.Chart == nil {
			continue
		}
		// The Secret that secretRef names is in the cluster, and cannot be read here.
		ref := *entry.Chart
		ref.SecretRef = nil
		chart, fetched := in.files.fetched[bundle.Sum(ref)]
		if !fetched {
			if chart, err = fetcher.Fetch(ctx, ref, nil); err != nil {
				return render.Result{}, problem.InSource(entry.Name, err)
			}
			in.files.fetched[bundle.Sum(ref)] = chart
		}
		withChart := upload.Source(entry.Name)
		withChart.Chart = chart
		upload = upload.WithSource(entry.Name, withChart)
	}
	return render.Render(ctx, render.Request{
		Upload: upload, Spec: in.Spec, Fetcher: fetcher, KubeVersion: in.kubeVersion,
		Name: cmp.Or(in.name, "release-name"), Namespace: cmp.Or(namespace, metav1.NamespaceDefault), Number: 1,
	})
}

// renderOffline renders and compiles the input without a cluster, and returns the problems that this finds.
func (in *input) renderOffline(ctx context.Context, namespace string) (rendering, error) {
	if in.unrenderable || !in.HasSource() {
		return rendering{}, in.Problems.Err()
	}
	result, err := in.renderSource(ctx, namespace)
	if problems, isBadInput := errors.AsType[problem.List](err); isBadInput {
		return rendering{}, slices.Concat(in.Problems, problems).Err()
	}
	if err != nil {
		return rendering{}, err
	}
	b, duplicates := bundle.New(result.Objects)
	b.Extras = result.Extras
	spec := in.Spec
	// Pinned releases are stored in the cluster.
	spec.Traffic.Pins = nil
	compiled, problems := program.Compile(program.Input{Spec: spec, Bundle: b})
	r := rendering{written: slices.Concat(b.Objects, b.Hooks), warnings: slices.Concat(result.Warnings, compiled.Warnings)}
	for _, node := range compiled.Objects.Present {
		object, _ := compiled.Applied.Get(node.Ref)
		r.applied = append(r.applied, object)
	}
	r.applied = append(r.applied, b.Hooks...)
	return r, in.withoutFollowOnProblems(slices.Concat(in.Problems, duplicates, problems))
}

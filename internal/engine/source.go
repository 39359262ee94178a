package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/source/helm"
	"sluice.dev/sluice/internal/workload/field"
)

// memo is the last result of something costly, and the key that it was worked out for.
type memo[T any] struct {
	key   v1alpha1.Digest
	value T
}

func (m *memo[T]) get(key v1alpha1.Digest, work func() (T, error)) (T, error) {
	if m.key == key {
		return m.value, nil
	}
	value, err := work()
	if err == nil {
		m.key, m.value = key, value
	}
	return value, err
}

// InputOf returns the digest of an Application's input. It neither fetches nor renders.
func (e *Engine) InputOf(ctx context.Context, spec v1alpha1.ApplicationSpec) (v1alpha1.Digest, error) {
	upload, err := e.UploadOf(ctx, spec.Source)
	if err != nil {
		return "", err
	}
	from, err := e.valuesFrom(ctx, spec.Source)
	if err != nil {
		return "", err
	}
	stored, _ := from.Over(nil) // it has no flags, which alone can fail
	described := v1alpha1.Source{Upload: upload, Images: spec.Source.Images, ResolveImages: spec.Source.ResolveImages}
	if chart := spec.Source.Chart; chart != nil {
		described.Chart = &v1alpha1.Chart{Repo: chart.Repo, Name: chart.Name, Version: chart.Version}
	}
	return program.InputDigest(bundle.Sum([]v1alpha1.Digest{bundle.Sum(described), bundle.Sum(stored)}), spec), nil
}

// UploadOf returns the digest of the upload that has a source's files, values and parameters. Where
// the source holds those itself, it is the one that deploy would have made of them, and the store remembers it.
func (e *Engine) UploadOf(ctx context.Context, from v1alpha1.Source) (v1alpha1.Digest, error) {
	if from.Upload != "" && from.Values == nil && len(from.Parameters) == 0 {
		return from.Upload, nil
	}
	return e.uploaded.get(bundle.Sum(from), func() (v1alpha1.Digest, error) {
		var upload bundle.Upload
		var problems problem.List
		var err error
		if from.Upload != "" {
			upload, err = e.Store.Upload(ctx, from.Upload)
		} else if from.Inline != "" {
			upload.Objects, problems = source.Parse("spec.source.inline", []byte(from.Inline))
		}
		var own helm.Overrides
		if from.Values != nil && err == nil {
			own.Files = make([]helm.Layer, 1)
			own.Files[0], err = helm.ParseValues("spec.source.values", from.Values.Raw)
		}
		if err := cmp.Or(err, problems.Err()); err != nil {
			return "", err
		}
		if upload, err = render.Override(upload, own, from.Parameters); err != nil {
			return "", err
		}
		return e.RememberUpload(upload), nil
	})
}

// RememberUpload makes an upload known to the store. To name the application's own namespace in a manifest is to name none.
func (e *Engine) RememberUpload(upload bundle.Upload) v1alpha1.Digest {
	objects := make(bundle.List, len(upload.Objects))
	for i, object := range upload.Objects {
		objects[i] = object
		if object.GetNamespace() == e.Key.Namespace {
			objects[i].Unstructured = object.DeepCopy()
			objects[i].SetNamespace("")
		}
	}
	upload.Objects = objects
	return e.Store.RememberUpload(upload)
}

func (e *Engine) valuesFrom(ctx context.Context, from v1alpha1.Source) (helm.Overrides, error) {
	var values helm.Overrides
	for i, entry := range from.ValuesFrom {
		kind, ref, place := bundle.Secret, entry.SecretKeyRef, fmt.Sprintf("spec.source.valuesFrom[%d]", i)
		if (ref == nil) == (entry.ConfigMapKeyRef == nil) || cmp.Or(ref, entry.ConfigMapKeyRef).Name == "" {
			return values, problem.New(place+": it must name one Secret or one ConfigMap", "Write it as in secretKeyRef: {name: shop-values, key: values.yaml}.")
		} else if ref == nil {
			kind, ref = bundle.ConfigMap, entry.ConfigMapKeyRef
		}
		object, err := e.Cluster.Configuration(ctx, kind, ref.Name)
		if err != nil {
			return values, fmt.Errorf("reading %s: %w", place, err)
		}
		name, key := bundle.Ref{Kind: kind.Kind, Name: ref.Name}.String(), cmp.Or(ref.Key, "values.yaml")
		var data []byte
		if object.Unstructured != nil && kind == bundle.Secret {
			data = bundle.SecretBytes(object.Unstructured)[key]
		} else if object.Unstructured != nil {
			if text, has := field.Labels(object.Object, "data")[key]; has {
				data = []byte(text)
			}
		}
		if data == nil && !ref.Optional {
			return values, problem.New(fmt.Sprintf("%s: there is no %s with the key %s in namespace %s", place, name, key, e.Key.Namespace), "Create it, or mark the entry optional: true.")
		}
		layer, err := helm.ParseValues(name+" ("+key+")", data)
		if err != nil {
			return values, err
		}
		values.Files = append(values.Files, layer)
	}
	return values, nil
}

// Fetch returns the chart that a spec names and its digest, or zeros. It is fetched anew for each release and each redeploy.
func (e *Engine) Fetch(ctx context.Context, from v1alpha1.Source, number int32, redeploy string) (bundle.Chart, v1alpha1.Digest, error) {
	if from.Chart == nil {
		return bundle.Chart{}, "", nil
	}
	chart, err := e.fetched.get(bundle.Sum(fmt.Sprint(bundle.Sum(from.Chart), number, redeploy)), func() (bundle.Chart, error) {
		var login map[string][]byte
		if ref := from.Chart.SecretRef; ref != nil {
			secret, err := e.Cluster.Configuration(ctx, bundle.Secret, ref.Name)
			if err != nil {
				return bundle.Chart{}, fmt.Errorf("reading spec.source.chart.secretRef: %w", err)
			}
			if secret.Unstructured == nil {
				return bundle.Chart{}, problem.New(fmt.Sprintf("spec.source.chart.secretRef: there is no secret/%s in namespace %s", ref.Name, e.Key.Namespace), "Create it, with the keys username and password.")
			}
			login = bundle.SecretBytes(secret.Unstructured)
		}
		return e.Reach.Fetch(ctx, *from.Chart, login)
	})
	return chart, bundle.Sum(chart.Files), err
}

// render makes the bundle of a new release. Newest is that of the release before it.
func (e *Engine) render(ctx context.Context, p Proposal, newest bundle.Bundle, d *Draft) (bundle.Bundle, error) {
	from, h := p.Spec.Source, p.Records.History
	request := render.Request{
		Images: from.Images, ResolveImages: from.ResolveImages, Name: e.Key.Name, Namespace: e.Key.Namespace,
		Revision: int(p.Due.Number), Upgrade: h.Current() != nil, Generated: newest.Generated, Cluster: e.Cluster, Reach: e.Reach,
	}
	var err error
	if request.Upload, d.chart, err = e.whole(ctx, from, p.Due); err != nil {
		return bundle.Bundle{}, err
	}
	if !request.Upgrade && (p.Spec.Adopt || h.Adopted() != "") {
		earlier, err := e.Cluster.HelmRelease(ctx, e.Key)
		if err != nil {
			return bundle.Bundle{}, err
		}
		request.Upgrade, request.Revision = earlier.Revision > 0 || newest.Upgrade, request.Revision+earlier.Revision
		if lost := helm.Lacking(request.Upload.Values, earlier.Values); len(lost) > 0 {
			d.Warnings = append(d.Warnings, "the Helm release has values that this one lacks, and Helm's record of them is about to go: "+strings.Join(lost, ", ")+"; --reuse keeps them")
		}
	}
	for first := h.Newest() == nil; ; first, request.Upgrade = false, true {
		result, err := render.Render(ctx, request)
		if err != nil {
			return bundle.Bundle{}, err
		}
		b, unresolved, err := e.Cluster.Resolve(result.Objects, result.Extras, e.Key.Namespace)
		ran := false
		if err == nil && first {
			ran, err = e.ranBefore(ctx, p, b, result.Fresh, d)
		}
		switch {
		case err != nil:
			return b, err
		case ran && len(result.Fresh) > 0:
			return b, problem.New("the application is running, and the values that were generated for it are not known: "+strings.Join(result.Fresh, ", "), "Pass those that it runs with, as --param "+result.Fresh[0]+"=VALUE.")
		// Its install hooks have run, and would now replace what they made.
		case ran && !request.Upgrade && len(b.Hooks)+len(request.Upload.Chart.Files) > 0:
			continue
		}
		d.problems, d.Warnings = append(d.problems, unresolved...), append(d.Warnings, result.Warnings...)
		return b, nil
	}
}

// whole returns a source's upload, with its fetched chart and its values from the cluster.
func (e *Engine) whole(ctx context.Context, from v1alpha1.Source, due *v1alpha1.ReleaseSpec) (upload bundle.Upload, fetched v1alpha1.Digest, err error) {
	digest, err := e.UploadOf(ctx, from)
	if err == nil {
		upload, err = e.Store.Upload(ctx, digest)
	}
	if err == nil && from.Chart != nil {
		upload.Chart, fetched, err = e.Fetch(ctx, from, due.Number, due.Requests.Redeploy)
	}
	if err != nil {
		return upload, "", err
	}
	stored, err := e.valuesFrom(ctx, from)
	return render.Underlay(upload, stored), fetched, err
}

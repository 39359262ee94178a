package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/source/helm"
)

// sourceOptions are the flags that stand for spec.source.
type sourceOptions struct {
	files                                     []string
	kustomization, chart, repo, version       string
	values, set, setString, parameters, image []string
	plainHTTP, resolveImages                  bool
	changed                                   func(flag string) bool
}

func (o *sourceOptions) bind(cmd *cobra.Command) {
	bindFiles(cmd, &o.files, "Manifests, a kustomization, chart or Template, or a file that holds an Application; - is stdin (repeatable)")
	flags := cmd.Flags()
	flags.StringVarP(&o.kustomization, "kustomize", "k", "", "The `DIR` of a kustomization")
	flags.StringVar(&o.chart, "chart", "", "A Helm `CHART`: a folder, a .tgz, REPO/NAME, an oci:// or https:// URL, or a name in --repo")
	flags.StringVar(&o.repo, "repo", "", "The `URL` of the chart's repository or registry, or its name in Helm")
	flags.StringVar(&o.version, "version", "", "The chart's `VERSION`, or a range (default the newest)")
	flags.BoolVar(&o.plainHTTP, "plain-http", false, "Reach the chart's registry without TLS")
	flags.StringSliceVar(&o.values, "values", nil, "A `FILE` of values for the chart; - is stdin (repeatable)")
	flags.StringArrayVar(&o.set, "set", nil, "A value for the chart, as `KEY=VALUE` (repeatable)")
	flags.StringArrayVar(&o.setString, "set-string", nil, "The same `KEY=VALUE`, always as a string (repeatable)")
	flags.StringArrayVar(&o.parameters, "param", nil, "A parameter of the Template, as `NAME=VALUE` (repeatable)")
	flags.StringArrayVar(&o.image, "image", nil, "Replace an image, as `NAME=REF`; NAME is a container's, or an image's without its tag (repeatable)")
	flags.BoolVar(&o.resolveImages, "resolve-images", false, "Pin each image's tag to its digest when a release is made")
	o.changed = flags.Changed
}

// given reports whether the flags name a source, or an Application's file.
func (o *sourceOptions) given() bool { return len(o.files) > 0 || o.kustomization+o.chart != "" }

// readPaths reads local sources, each as what it is.
func (in *input) readPaths(ctx context.Context, paths []string, stdin io.Reader) {
	var manifests []string
	for _, path := range paths {
		switch {
		case source.KustomizationIn(path) != "":
			in.take(source.Kustomize(path))
		case helm.IsChart(path):
			in.loadChart(ctx, path)
		default:
			manifests = append(manifests, path)
		}
	}
	if len(manifests) > 0 {
		in.take(source.Manifests(manifests, stdin))
	}
}

func (in *input) take(objects []bundle.Object, problems problem.List) {
	in.Upload.Objects, in.partial = append(in.Upload.Objects, objects...), in.partial || len(problems) > 0
	in.add(problems...)
}

func (in *input) loadChart(ctx context.Context, path string) {
	if len(in.Upload.Chart.Files) > 0 {
		in.add(problem.Problem{Origin: problem.Origin{File: path}, Cause: "a second chart: the first is " + in.Upload.Chart.Place, Fix: "Make an application of each, or a chart that depends on both."})
		return
	}
	var err error
	in.Upload.Chart, err = render.FromHere().Load(ctx, path)
	in.fail(err)
}

// fail adds an error after which nothing can be rendered.
func (in *input) fail(err error) {
	problems, listed := errors.AsType[problem.List](err)
	if err != nil && !listed {
		problems = problem.List{{Cause: err.Error()}}
	}
	in.add(problems...)
	in.broken = in.broken || err != nil
}

// readFlags reads the sources that the flags name.
func (o *sourceOptions) readFlags(ctx context.Context, in *input, stdin io.Reader) {
	in.readPaths(ctx, o.files, stdin)
	if o.kustomization != "" {
		in.take(source.Kustomize(o.kustomization))
	}
	if o.chart != "" && !o.remote() {
		in.loadChart(ctx, o.chart)
	}
}

func (o *sourceOptions) remote() bool {
	return o.chart != "" && (o.repo != "" || helm.IsRemote(o.chart))
}

// readSpec reads what an Application's file names, and leaves in its source only what may stand in the cluster.
func (in *input) readSpec(ctx context.Context, object bundle.Object, overridden bool) {
	from := in.Spec.Source
	beside := func(path string) string {
		if path = filepath.FromSlash(path); filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(filepath.Dir(object.Origin.File), path)
	}
	switch {
	case overridden:
		from.Chart = nil
	case from.Path != "" && from.Inline != "":
		in.add(object.Problem("spec.source", "spec.source has both a path and inline", "Keep one of the two."))
	case from.Path != "" && from.Chart != nil:
		in.add(object.Problem("spec.source", "spec.source has both a path and a chart", "Keep one of the two."))
	case from.Path != "":
		in.readPaths(ctx, []string{beside(from.Path)}, nil)
	case from.Inline != "":
		in.take(source.Parse(object.Origin.File+" (spec.source.inline)", []byte(from.Inline)))
	}
	for _, file := range from.ValuesFiles {
		in.readValues(beside(file), nil)
	}
	if from.Values != nil {
		layer := helm.Layer{Locate: func(path string) problem.Origin { return object.OriginOf("spec.source.values." + path) }}
		if json.Unmarshal(from.Values.Raw, (*map[string]any)(&layer.Values)) != nil {
			in.fail(problem.List{object.Problem("spec.source.values", "spec.source.values must be a map", "Write it as in values.yaml; files go in valuesFiles.")})
		}
		in.Values.Files = append(in.Values.Files, layer)
	}
	in.Parameters = from.Parameters
	in.Spec.Source = v1alpha1.Source{Chart: from.Chart, ValuesFrom: from.ValuesFrom, Images: from.Images, ResolveImages: from.ResolveImages}
}

func (in *input) readValues(file string, stdin io.Reader) {
	data, problems := source.ReadFile(file, stdin)
	layer, err := helm.ParseValues(file, data)
	in.fail(cmp.Or(problems.Err(), err))
	in.Values.Files = append(in.Values.Files, layer)
}

// override lays the flags over the spec's source.
func (o *sourceOptions) override(in *input, stdin io.Reader) {
	for _, file := range o.values {
		in.readValues(file, stdin)
	}
	from := &in.Spec.Source
	in.Values.Set, in.Values.SetString = o.set, o.setString
	in.Parameters, from.Images = in.pairs("--param", in.Parameters, o.parameters), in.pairs("--image", from.Images, o.image)
	if o.changed("resolve-images") {
		from.ResolveImages = o.resolveImages
	}
	var chart v1alpha1.Chart
	if from.Chart != nil {
		chart = *from.Chart
	}
	name, repo := chart.Name, cmp.Or(o.repo, chart.Repo)
	switch {
	case o.remote():
		name, repo, chart.Version = o.chart, o.repo, ""
	case from.Chart == nil && (o.repo != "" || o.version != "" || o.plainHTTP):
		in.fail(problem.New("--repo, --version and --plain-http are for a chart in a repository, and none is named", "Leave them out for a local chart; for one in a repository, pass --chart and --repo."))
		return
	case from.Chart == nil:
		return
	}
	ref, err := helm.Reference(name, repo)
	in.fail(err)
	if len(in.Upload.Chart.Files) > 0 {
		in.fail(problem.New("there are two charts: "+in.Upload.Chart.Place+" and "+ref.Name, "Make an application of each."))
	}
	ref.Version, ref.PlainHTTP = cmp.Or(o.version, ref.Version, chart.Version), o.plainHTTP
	// A login must not go to another repository than the one that it was named for.
	if ref.Repo == strings.TrimSuffix(chart.Repo, "/") {
		ref.SecretRef, ref.PlainHTTP = chart.SecretRef, ref.PlainHTTP || chart.PlainHTTP
	}
	from.Chart = &ref
}

// pairs adds flags of the form NAME=VALUE to a map. It quotes none that is wrong, as all of it may be the value.
func (in *input) pairs(flag string, base map[string]string, texts []string) map[string]string {
	if len(texts) == 0 {
		return base
	}
	all := map[string]string{}
	maps.Copy(all, base)
	for i, text := range texts {
		name, value, ok := strings.Cut(text, "=")
		if !ok || name == "" {
			in.fail(problem.New(fmt.Sprintf("%s number %d is not of the form NAME=VALUE", flag, i+1), "Put an = between the two."))
		}
		all[name] = value
	}
	return all
}

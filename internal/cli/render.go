package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/render"
)

type renderOptions struct {
	inputOptions
	application bool
}

func newRender(env *environment) *cobra.Command {
	var o renderOptions
	cmd := &cobra.Command{
		Use:   "render [APP]",
		Short: "Print the application's objects, with no cluster",
		Long: `Render prints the objects as YAML, each after those that it needs, then a chart's hooks, and
makes every check that needs no cluster. Unlike all other output, it holds the values of Secrets.

With --application it prints an Application that needs no other file, for Git or kubectl apply.`,
		Example: `  sluice render -f k8s/
  sluice render shop --chart ./chart --values prod.yaml
  sluice render --application    # as ./sluice.yaml says`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), env, args) },
	}
	o.bind(cmd)
	cmd.Flags().BoolVar(&o.application, "application", false, "Print a self-contained Application in place of the objects")
	return cmd
}

func (o *renderOptions) run(ctx context.Context, env *environment, args []string) error {
	in, err := o.read(ctx, env, args)
	if err != nil {
		return err
	}
	// There need be no kubeconfig.
	namespace, fromFlag, _ := env.clientConfig().Namespace()
	if fromFlag {
		in.namespace = namespace
	}
	if o.application {
		return in.printApplication(ctx, env, cmp.Or(in.namespace, namespace))
	}
	r, err := in.offline(ctx, cmp.Or(in.namespace, namespace))
	if err != nil {
		return err
	}
	if len(in.Spec.Traffic.Pins) > 0 {
		r.warnings = append(r.warnings, "the pins are left out: only the cluster has their releases; `sluice diff` shows them")
	}
	if len(in.Spec.Source.ValuesFrom) > 0 {
		r.warnings = append(r.warnings, "valuesFrom is left out: only the cluster has those values; `sluice diff` reads them")
	}
	for _, warning := range r.warnings {
		view.For(env.Err).Warning(warning)
	}
	for _, object := range r.applied {
		if annotations := object.GetAnnotations(); annotations[v1alpha1.ChartCRDAnnotation] != "" {
			unstructured.RemoveNestedField(object.Object, "metadata", "annotations", v1alpha1.ChartCRDAnnotation)
			if len(annotations) == 1 {
				object.SetAnnotations(nil)
			}
		}
	}
	return printObjects(env, r.applied)
}

// printObjects prints YAML documents, or a List in JSON.
func printObjects(env *environment, objects []bundle.Object) error {
	if env.json() {
		list := &unstructured.UnstructuredList{}
		list.SetAPIVersion("v1")
		list.SetKind("List")
		for _, object := range objects {
			list.Items = append(list.Items, *object.Unstructured)
		}
		return show(env, list, nil)
	}
	text, err := asYAML(objects)
	if err == nil {
		_, err = env.Out.Write(text)
	}
	return err
}

// rendering is an input as far as it can be taken with no cluster. Its lists end with the hooks.
type rendering struct {
	written, applied []bundle.Object
	warnings         []string
}

// offline renders the input, and does all the checks that need no cluster.
func (in *input) offline(ctx context.Context, namespace string) (rendering, error) {
	if in.broken || !in.HasSource() {
		return rendering{}, in.Problems.Err()
	}
	from := in.Spec.Source
	request := render.Request{
		Images: from.Images, ResolveImages: from.ResolveImages, Reach: render.FromHere(),
		Name: cmp.Or(in.name, "release-name"), Namespace: cmp.Or(namespace, metav1.NamespaceDefault), Revision: 1,
	}
	var result render.Result
	var err error
	if request.Upload, err = render.Override(in.Upload, in.Values, in.Parameters); err == nil && from.Chart != nil {
		// Its secretRef is in the cluster, so the user's own logins must do.
		ref := *from.Chart
		ref.SecretRef = nil
		request.Upload.Chart, err = request.Reach.Fetch(ctx, ref, nil)
	}
	if err == nil {
		result, err = render.Render(ctx, request)
	}
	if problems, refused := errors.AsType[problem.List](err); refused {
		return rendering{}, slices.Concat(in.Problems, problems).Err()
	} else if err != nil {
		return rendering{}, err
	}
	b, duplicates := bundle.New(result.Objects)
	spec := in.Spec
	// Only the cluster has the pinned releases.
	b.Extras, spec.Traffic.Pins = result.Extras, nil
	compiled, problems := program.Compile(program.Input{Spec: spec, Bundle: b})
	r := rendering{written: slices.Concat(b.Objects, b.Hooks), warnings: slices.Concat(result.Warnings, compiled.Warnings)}
	for _, node := range compiled.Objects.Present {
		object, _ := compiled.Applied.Get(node.Ref)
		r.applied = append(r.applied, object)
	}
	r.applied = append(r.applied, b.Hooks...)
	return r, in.withoutEchoes(slices.Concat(in.Problems, duplicates, problems))
}

func (in *input) printApplication(ctx context.Context, env *environment, namespace string) error {
	local, from := len(in.Upload.Chart.Files) > 0, in.Spec.Source
	if in.name == "" {
		in.add(problem.Problem{Cause: "the application has no name", Fix: "Give it one, as in `sluice render shop -f k8s/ --application`."})
	} else {
		in.add(checkName(in.name, problem.Origin{})...)
	}
	if local && len(from.ValuesFrom) > 0 {
		in.add(problem.Problem{Cause: "an Application can hold a local chart only as rendered objects, and those cannot take valuesFrom", Fix: "Publish the chart, and name it in spec.source.chart."})
	}
	// Tags are for each release to resolve. A chart that needs the cluster's Secrets cannot be tried here.
	in.Spec.Source.ResolveImages = false
	r, err := rendering{}, in.Problems.Err()
	if len(from.ValuesFrom) == 0 && (from.Chart == nil || from.Chart.SecretRef == nil) {
		r, err = in.offline(ctx, namespace)
	}
	if err != nil {
		return err
	}
	upload, err := render.Override(in.Upload, in.Values, in.Parameters)
	if err != nil {
		return err
	}
	if local {
		view.For(env.Err).Warning("the chart is local, so the Application holds what it renders now, random passwords included; publish it to have each release render it")
		upload, from.Images = bundle.Upload{Objects: r.written}, nil
	}
	if len(upload.Values) > 0 {
		from.Values = &runtime.RawExtension{}
		from.Values.Raw, _ = json.Marshal(map[string]any(upload.Values)) // they were read through JSON
	}
	text, err := asYAML(upload.Objects)
	if err != nil {
		return err
	}
	from.Inline, from.Parameters = string(text), upload.Parameters
	app := v1alpha1.Application{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1alpha1.GroupVersion.String(), Kind: v1alpha1.ApplicationKind},
		ObjectMeta: metav1.ObjectMeta{Name: in.name, Namespace: in.namespace, Labels: in.Labels, Annotations: in.Annotations}, Spec: in.Spec.ApplicationSpec,
	}
	app.Spec.Source = from
	if env.json() {
		return show(env, app, nil)
	}
	if text, err = yaml.Marshal(app); err == nil {
		_, err = env.Out.Write(text)
	}
	return err
}

func asYAML(objects []bundle.Object) ([]byte, error) {
	documents := make([][]byte, len(objects))
	for i, object := range objects {
		var err error
		if documents[i], err = yaml.Marshal(object.Object); err != nil {
			return nil, err
		}
	}
	return bytes.Join(documents, []byte("---\n")), nil
}

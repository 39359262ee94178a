package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/api/v1alpha1"
)

type renderOptions struct {
	inputOptions
	application bool
	kubeVersion kubeVersionFlag
}

func newRender(env *environment) *cobra.Command {
	var o renderOptions
	cmd := &cobra.Command{
		Use:   "render [APP]",
		Short: "Print the application's objects, without a cluster",
		Long: `Render prints the objects as YAML in dependency order, followed by the chart's hooks. Unlike the
output of other commands, it includes the values of Secrets.

It checks the Application's settings and the dependencies between objects. It does not check the
objects against their Kubernetes schemas; sluice validate does that.

With --application it prints a self-contained Application instead, for Git or kubectl apply.`,
		Example: `  sluice render -f k8s/
  sluice render shop --chart ./chart --values prod.yaml
  sluice render --application    # use ./sluice.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), env, args) },
	}
	o.bind(cmd)
	cmd.Flags().BoolVar(&o.application, "application", false, "Print a self-contained Application instead of the objects")
	cmd.Flags().Var(&o.kubeVersion, "kube-version", "The Kubernetes version that a chart sees in .Capabilities")
	return cmd
}

func (o *renderOptions) run(ctx context.Context, env *environment, args []string) error {
	in, err := o.read(ctx, env, args)
	if err != nil {
		return err
	}
	if in.pipeline != nil {
		return needsTarget("render", in.pipeline.file.spec().TargetNames())
	}
	in.kubeVersion = string(o.kubeVersion)
	// Render works without a kubeconfig, so a failure to load one is ignored.
	namespace, fromFlag, _ := env.clientConfig().Namespace()
	if fromFlag && in.target == nil {
		in.namespace = namespace
	}
	if o.application {
		return in.printApplication(ctx, env, cmp.Or(in.namespace, namespace))
	}
	r, err := in.renderOffline(ctx, cmp.Or(in.namespace, namespace))
	if err != nil {
		return err
	}
	if len(in.Spec.Traffic.Pins) > 0 {
		r.warnings = append(r.warnings, "the pins are omitted because their releases are stored in the cluster; `sluice diff` shows them")
	}
	if len(in.Spec.ValuesFrom()) > 0 {
		r.warnings = append(r.warnings, "valuesFrom is ignored because those values are in the cluster; `sluice diff` reads them")
	}
	env.warn(r.warnings...)
	// The annotation that identifies a chart's CRDs is internal, and not part of what the chart renders.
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

func (in *input) printApplication(ctx context.Context, env *environment, namespace string) error {
	app, err := in.selfContained(ctx, env, namespace)
	if err != nil {
		return err
	}
	if env.json() {
		return show(env, app, nil)
	}
	return env.write(yaml.Marshal(app))
}

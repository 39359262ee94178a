package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/builtin"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/source"
)

type validateOptions struct {
	inputOptions
	kubeVersion kubeVersionFlag
}

func newValidate(env *environment) *cobra.Command {
	var o validateOptions
	cmd := &cobra.Command{
		Use:   "validate [APP]",
		Short: "Check the application's files, without a cluster",
		Long: `Validate renders the source, and checks sluice.yaml, the hooks and steps, and the dependencies
between objects. It checks objects of built-in kinds for unknown fields and wrong types, and for
API versions that the Kubernetes version does not serve. It exits with 2 if it finds a problem.

For a pipeline it checks the steps and every target, and needs no kubeconfig.

It does not check custom resources, missing fields other than images, or the range of a value.
The cluster checks those in sluice diff, if you have permission to deploy.`,
		Example: `  sluice validate -f k8s/
  sluice validate shop --chart ./chart --values prod.yaml
  sluice validate --kube-version 1.31    # use ./sluice.yaml`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), env, args) },
	}
	o.bind(cmd)
	cmd.Flags().Var(&o.kubeVersion, "kube-version", "The Kubernetes version to check against (default the newest that Sluice knows)")
	return cmd
}

func (o *validateOptions) run(ctx context.Context, env *environment, args []string) error {
	in, err := o.read(ctx, env, args)
	if err != nil {
		return err
	}
	if len(args) > 0 {
		in.add(checkName(in.name, problem.Origin{})...)
	}
	target := cmp.Or(o.kubeVersion, kubeVersionFlag(fmt.Sprintf("1.%d.0", builtin.NewestMinor())))
	if target.minor() > builtin.NewestMinor() {
		env.warn(fmt.Sprintf("this sluice has the schemas of Kubernetes 1.%d, so it refuses any newer field or kind", builtin.NewestMinor()))
	}
	if in.pipeline != nil {
		return validatePipeline(ctx, env, in.pipeline, target)
	}
	// Validate works without a kubeconfig, so a failure to load one is ignored.
	namespace, fromFlag, _ := env.clientConfig().Namespace()
	if !fromFlag || in.target != nil {
		namespace = cmp.Or(in.namespace, namespace)
	}
	result, warnings, err := in.validate(ctx, namespace, target)
	env.warn(warnings...)
	if err != nil {
		return err
	}
	return show(env, result, func(p view.Printer) { p.Validation(result) })
}

// validate renders one application, and checks it against a version of Kubernetes. It also returns the warnings.
func (in *input) validate(ctx context.Context, namespace string, version kubeVersionFlag) (report.Validation, []string, error) {
	in.kubeVersion = string(version)
	r, err := in.renderOffline(ctx, namespace)
	problems, isBadInput := errors.AsType[problem.List](err)
	if err != nil && !isBadInput {
		return report.Validation{}, nil, err
	}
	check := source.CheckSchemas(r.written, version.minor())
	// Where both report a value of the wrong type, only the problem from the schema check is kept.
	problems = slices.DeleteFunc(problems, func(p problem.Problem) bool {
		samePlace := func(other problem.Problem) bool { return other.Origin == p.Origin && other.Object == p.Object }
		return p.Code == problem.WrongType && slices.ContainsFunc(check.Problems, samePlace)
	})
	result := report.Validation{KubeVersion: in.kubeVersion, Objects: len(r.written)}
	if len(check.NoSchema) > 0 {
		result.NotChecked = append(result.NotChecked, report.Omission{
			Check: report.CheckSchema, Message: "the fields of objects whose schema only a cluster has", Objects: check.NoSchema,
		})
	}
	if len(in.Spec.Traffic.Pins) > 0 {
		result.NotChecked = append(result.NotChecked, report.Omission{
			Check: report.CheckPins, Message: "the pins, whose releases are stored in the cluster",
		})
	}
	if len(in.Spec.ValuesFrom()) > 0 {
		result.NotChecked = append(result.NotChecked, report.Omission{
			Check: report.CheckValuesFrom, Message: "the values of valuesFrom, which are in the cluster",
		})
	}
	return result, slices.Concat(r.warnings, check.Warnings), slices.Concat(problems, check.Problems).Err()
}

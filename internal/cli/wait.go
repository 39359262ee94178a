package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/source"
)

type waitOptions struct {
	files             []string
	selector          string
	timeout, patience duration
}

func newWait(env *environment) *cobra.Command {
	var o waitOptions
	cmd := &cobra.Command{
		Use:   "wait KIND/NAME... | -f PATH | -l SELECTOR",
		Short: "Wait until objects are ready, or say why they will not be",
		Long: `Wait judges any objects as a release would, whoever made them. It needs no CRDs, and
changes nothing. An object that does not exist yet is waited for.`,
		Example: `  sluice wait deployment/web job/migrate
  kubectl apply -f k8s/ && sluice wait -f k8s/
  sluice wait -l app=shop --timeout 2m`,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), env, args) },
	}
	bindFiles(cmd, &o.files, "A file or folder of manifests whose objects to wait for; - is stdin (repeatable)")
	flags := cmd.Flags()
	flags.StringVarP(&o.selector, "selector", "l", "", "Wait for the namespace's objects, of any kind, that have these labels now")
	flags.Var(&o.timeout, "timeout", "Give up after this long, with exit code 3 (without it, an object fails after 10m)")
	flags.Var(&o.patience, "patience", "How long a failure that may heal is given, such as an image pull (default 30s)")
	return cmd
}

func (o *waitOptions) run(ctx context.Context, env *environment, args []string) error {
	if len(args) == 0 && len(o.files) == 0 && o.selector == "" {
		return problem.New("nothing to wait for", "Name objects as in `sluice wait deployment/web`, or pass -f or -l.")
	}
	if _, err := labels.Parse(o.selector); err != nil {
		return problem.New("the selector cannot be read: "+err.Error(), "Write it as for kubectl, such as -l app=shop.")
	}
	var objects []bundle.Object
	if len(o.files) > 0 {
		var problems problem.List
		if objects, problems = source.Manifests(o.files, env.In); len(problems) > 0 {
			return problems.Err()
		}
	}
	connection, namespace, err := env.connect("")
	if err != nil {
		return err
	}
	session := kube.NewSession(env.watches, connection)
	c := cluster.New(session, types.NamespacedName{})
	b, err := o.find(ctx, c, namespace, args, objects)
	if err != nil {
		return err
	}

	waiting, cancel := o.timeout.bound(ctx)
	defer cancel()
	display := newDisplay(env, "", namespace)
	result, err := engine.Await(waiting, session, c, b, o.spec(), display.show)
	display.Close()
	if err == nil && result.Phase != v1alpha1.PhaseComplete {
		err = &ending{code: exitFailed, message: "not all objects will become ready", causes: blamed(&result), next: "Mend the cause, then wait again."}
	} else if errors.Is(err, errTimeout) {
		err = &ending{code: exitTimeout, message: "--timeout ran out", causes: unfinished(&result), next: "Wait again, or with a longer --timeout."}
	}
	if err != nil && !errors.As(err, new(*ending)) {
		return err
	}
	return errors.Join(err, show(env, withoutSteps(result.Objects), func(p view.Printer) {
		if err == nil {
			p.Awaited(result)
		}
	}))
}

func (o *waitOptions) find(ctx context.Context, c *cluster.Cluster, namespace string, names []string, objects []bundle.Object) (bundle.Bundle, error) {
	written, problems, err := c.Resolve(objects, bundle.Extras{}, namespace)
	if err != nil {
		return bundle.Bundle{}, err
	}
	var found []bundle.Object
	for _, name := range names {
		object, err := c.Named(name, namespace)
		var bad problem.List
		if err != nil && !errors.As(err, &bad) {
			return bundle.Bundle{}, err
		}
		found, problems = append(found, object), append(problems, bad...)
	}
	if len(problems) > 0 {
		return bundle.Bundle{}, problems.Err()
	}
	if o.selector != "" {
		selected, err := c.Selected(ctx, o.selector, namespace)
		if err != nil {
			return bundle.Bundle{}, err
		}
		if len(selected) == 0 {
			return bundle.Bundle{}, &ending{
				code: exitFailed, message: fmt.Sprintf("nothing in namespace %s matches %s", namespace, o.selector),
				next: "Check the labels and -n. To wait for an object that is still to come, name it.",
			}
		}
		found = append(found, selected...)
	}
	named, _ := bundle.New(found) // naming an object twice is no mistake
	return bundle.Union(named, written), nil
}

func (o *waitOptions) spec() v1alpha1.ApplicationSpec {
	var spec v1alpha1.ApplicationSpec
	if o.patience.value != nil {
		spec.Patience = &metav1.Duration{Duration: *o.patience.value}
	}
	if o.timeout.value != nil && *o.timeout.value > 0 {
		// The flag alone decides when to give up, even if it is shorter than one look at the cluster.
		spec.Timeout = &metav1.Duration{Duration: *o.timeout.value + time.Hour}
	}
	return spec
}

func withoutSteps(objects []report.Object) []report.Object {
	for i := range objects {
		objects[i].Step = ""
	}
	return objects
}

package cli

import (
	"context"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/install"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
)

type installOptions struct {
	crdsOnly bool
}

func newInstall(env *environment) *cobra.Command {
	var o installOptions
	cmd := &cobra.Command{
		Use:   "install --crds-only",
		Short: "Install Sluice's CRDs, once per cluster",
		Long: `Install creates or upgrades the CRDs in which Sluice keeps its state, and adds rights on them
to the built-in roles view, edit and admin. It starts nothing. It needs a cluster
administrator; deploying afterwards needs rights in one namespace alone.`,
		Example: `  sluice install --crds-only`,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), env) },
	}
	cmd.Flags().BoolVar(&o.crdsOnly, "crds-only", false, "Install the CRDs and roles, and nothing that runs")
	return cmd
}

func (o *installOptions) run(ctx context.Context, env *environment) error {
	if !o.crdsOnly {
		return problem.New("this version has nothing to install but its CRDs", "Run `sluice install --crds-only`.")
	}
	b, err := install.Objects()
	if err != nil {
		return err
	}
	connection, _, err := env.connect("")
	if err != nil {
		return err
	}
	if err := install.Apply(ctx, connection, b); apierrors.IsForbidden(err) {
		return &ending{code: exitFailed, message: err.Error(), next: "Have a cluster administrator run this, once."}
	} else if err != nil {
		return err
	}
	session := kube.NewSession(env.watches, connection)
	result, err := engine.Await(ctx, session, cluster.New(session, types.NamespacedName{}), b, v1alpha1.ApplicationSpec{}, func(engine.Progress) {})
	if err != nil {
		return err
	}
	if result.Phase != v1alpha1.PhaseComplete {
		return &ending{code: exitFailed, message: "the cluster did not accept the CRDs", causes: blamed(&result), next: "Mend the cause, then install again."}
	}
	return show(env, withoutSteps(result.Objects), func(p view.Printer) {
		p.Success("Sluice's CRDs are installed on " + env.host + ". Next: `sluice deploy APP -f PATH`.")
	})
}

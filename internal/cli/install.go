package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/install"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
)

type installOptions struct {
	reachOptions
	crdsOnly, dryRun bool
	image            string
}

func newInstall(env *environment) *cobra.Command {
	var o installOptions
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Install or upgrade Sluice's CRDs and, unless --crds-only, its controller",
		Long: `Install creates or upgrades the CRDs in which Sluice keeps its state, adds rights on them to the
built-in roles view, edit and admin, and runs the controller in the namespace sluice-system.
With --crds-only it starts nothing, which is enough for all that the CLI drives itself.
It needs a cluster administrator; deploying afterwards needs rights in one namespace alone.`,
		Example: `  sluice install --crds-only
  sluice install --image example.com/sluice:v1 --handle-url https://sluice.example.com
  sluice install --image example.com/sluice:v1 --dry-run > sluice-install.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), env) },
	}
	o.bind(cmd, install.ServiceURL)
	flags := cmd.Flags()
	flags.BoolVar(&o.crdsOnly, "crds-only", false, "Install the CRDs and roles, and nothing that runs")
	flags.BoolVar(&o.dryRun, "dry-run", false, "Print the objects as YAML, with no cluster")
	flags.StringVar(&o.image, "image", "", "The controller's `IMAGE` (default "+defaultImage()+", as make image names it)")
	return cmd
}

func defaultImage() string {
	return "sluice.dev/sluice:" + strings.ReplaceAll(currentVersion().Version, "+", "_")
}

func (o *installOptions) objects() (bundle.Bundle, error) {
	switch err := o.check(); {
	case err != nil:
		return bundle.Bundle{}, err
	case o.crdsOnly && o.image+o.handleURL+o.allow.String()+o.deny.String() != "":
		return bundle.Bundle{}, problem.New("--crds-only installs no controller, so the controller's flags have no effect", "Leave out one or the other.")
	case o.crdsOnly:
		return install.Objects()
	}
	flags := o.controllerFlags()
	if o.handleURL == "" {
		flags = slices.Insert(flags, 0, defaultHandleFlag)
	}
	return install.WithController(cmp.Or(o.image, defaultImage()), flags)
}

const defaultHandleFlag = "--handle-url=" + install.ServiceURL

// controllerFlags returns those that the user has given.
func (o *installOptions) controllerFlags() []string {
	var flags []string
	if o.handleURL != "" {
		flags = append(flags, "--handle-url="+o.handleURL)
	}
	if len(o.allow) > 0 {
		flags = append(flags, "--allow-calls="+o.allow.String())
	}
	if len(o.deny) > 0 {
		flags = append(flags, "--deny-calls="+o.deny.String())
	}
	return flags
}

// droppedFlags returns the settings of the running controller of which the given flags say nothing.
func droppedFlags(running, given []string) []string {
	return slices.DeleteFunc(slices.Clone(running), func(flag string) bool {
		name, _, _ := strings.Cut(flag, "=")
		return !strings.HasPrefix(flag, "-") || flag == defaultHandleFlag || slices.ContainsFunc(given, func(other string) bool { return strings.HasPrefix(other, name+"=") })
	})
}

func (o *installOptions) run(ctx context.Context, env *environment) error {
	b, err := o.objects()
	if err != nil {
		return err
	}
	if o.dryRun {
		return printObjects(env, install.InOrder(b))
	}
	connection, _, err := env.connect("")
	if err != nil {
		return err
	}
	if dropped := droppedFlags(install.RunningFlags(ctx, connection, b), o.controllerFlags()); len(dropped) > 0 {
		view.For(env.Err).Warning("this drops the controller's " + strings.Join(dropped, " ") + "; to keep a setting, install again with its flag")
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
	what := "Sluice's CRDs and its controller are"
	if o.crdsOnly {
		what = "Sluice's CRDs are"
	}
	if result.Phase != v1alpha1.PhaseComplete {
		return &ending{code: exitFailed, message: what + " not all ready", causes: blamed(&result), next: "Mend the cause, then install again. --image must name an image that the nodes can pull."}
	}
	return show(env, withoutSteps(result.Objects), func(p view.Printer) {
		p.Success(what + " installed on " + env.host + ". Next: `sluice deploy APP -f PATH`.")
	})
}

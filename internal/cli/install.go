package cli

import (
	"cmp"
	"context"
	"fmt"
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
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
)

type installOptions struct {
	networkOptions
	crdsOnly, dryRun bool
	image            string
	shards           int
	// shardsGiven tells --shards 1, which is a decision, from an upgrade that has forgotten the flag.
	shardsGiven   bool
	networkPolicy bool
}

func newInstall(env *environment) *cobra.Command {
	var o installOptions
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Install or upgrade Sluice's CRDs and, optionally, its controller",
		Long: `Install creates or upgrades the CRDs in which Sluice stores its state, adds permissions for them
to the built-in roles view, edit and admin, and runs the controller in the namespace sluice-system.
With --crds-only it installs no controller, which is enough to release from the CLI.

Installing requires a cluster administrator. After that, deploying only requires permissions in
the application's namespace.`,
		Example: `  sluice install --crds-only
  sluice install --image example.com/sluice:v1 --handle-url https://sluice.example.com
  sluice install --image example.com/sluice:v1 --shards 3
  sluice install --image example.com/sluice:v1 --dry-run > sluice-install.yaml`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.shardsGiven = cmd.Flags().Changed("shards")
			return o.run(cmd.Context(), env)
		},
	}
	o.bind(cmd, install.ServiceURL)
	flags := cmd.Flags()
	flags.BoolVar(&o.crdsOnly, "crds-only", false, "Install the CRDs and roles, but not the controller")
	flags.BoolVar(&o.dryRun, "dry-run", false, "Print the objects as YAML instead of applying them; needs no cluster")
	flags.StringVar(&o.image, "image", "", "The controller's `IMAGE` (default "+defaultImage()+", the name that make image builds)")
	flags.IntVar(&o.shards, "shards", 1, "Divide the Applications and Pipelines among `N` Deployments of the controller")
	flags.BoolVar(&o.networkPolicy, "network-policy", true, "Install a NetworkPolicy for the controller; set to false if you write your own")
	return cmd
}

func defaultImage() string {
	return "sluice.dev/sluice:" + strings.ReplaceAll(currentVersion().Version, "+", "_")
}

func (o *installOptions) objects() (bundle.Bundle, error) {
	if err := o.validate(); err != nil {
		return bundle.Bundle{}, err
	}
	if err := validateShardCount(o.shards); err != nil {
		return bundle.Bundle{}, err
	}
	if o.crdsOnly && (o.image != "" || len(o.controllerFlags()) > 0 || o.shardsGiven || !o.networkPolicy) {
		return bundle.Bundle{}, problem.New("--crds-only installs no controller, so the controller's flags have no effect",
			"Remove either --crds-only or the controller's flags.")
	}
	if o.crdsOnly {
		return install.Objects()
	}
	return install.WithController(o.controller())
}

func (o *installOptions) controller() install.Controller {
	flags := o.controllerFlags()
	if o.handleURL == "" {
		flags = slices.Insert(flags, 0, defaultHandleFlag)
	}
	return install.Controller{Image: cmp.Or(o.image, defaultImage()), Flags: flags, Shards: o.shards, NoNetworkPolicy: !o.networkPolicy}
}

const defaultHandleFlag = "--handle-url=" + install.ServiceURL

// controllerFlags returns the flags that the user passed, as arguments for the controller's container.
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

// droppedFlags returns the flags of the running controller that this install does not pass again.
func droppedFlags(running, given []string) []string {
	return slicesx.Filter(running, func(flag string) bool {
		name, _, _ := strings.Cut(flag, "=")
		passedAgain := slices.ContainsFunc(given, func(other string) bool { return strings.HasPrefix(other, name+"=") })
		return strings.HasPrefix(flag, "-") && flag != defaultHandleFlag && !passedAgain
	})
}

// reviewInstalled reads the controller that this install replaces, and warns about what the user may not expect.
// With --crds-only it returns nothing, so that a controller is left as it is.
func (o *installOptions) reviewInstalled(ctx context.Context, env *environment, c *kube.Connection) (install.Installed, error) {
	if o.crdsOnly {
		return install.Installed{}, nil
	}
	installed, err := install.ReadInstalled(ctx, c)
	if err != nil {
		return installed, err
	}
	given := o.controllerFlags()
	if o.shardsGiven {
		given = append(given, fmt.Sprint("--shards=", o.shards))
	}
	if dropped := droppedFlags(installed.Flags(), given); len(dropped) > 0 {
		env.warn("this drops the controller's " + strings.Join(dropped, " ") + "; to keep a setting, install again with its flag")
	}
	env.warn(installed.Warnings(o.controller())...)
	return installed, nil
}

// suggestAdmin explains a Forbidden error from install or uninstall, and returns any other error unchanged.
func suggestAdmin(err error) error {
	if apierrors.IsForbidden(err) {
		return &exitError{code: exitFailed, message: err.Error(), next: "Ask a cluster administrator to run this command."}
	}
	return err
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
	if err := install.CheckKubernetesVersion(connection); err != nil {
		return err
	}
	earlier, err := o.reviewInstalled(ctx, env, connection)
	if err != nil {
		return suggestAdmin(err)
	}
	if err := install.Apply(ctx, connection, b); err != nil {
		return suggestAdmin(err)
	}
	session := kube.NewSession(env.watchCtx, connection)
	c := cluster.New(session, types.NamespacedName{}, nil)
	result, err := engine.Wait(ctx, session, c, b, spec.Spec{}, nil)
	if err != nil {
		return err
	}
	what := "Sluice's CRDs and its controller are"
	if o.crdsOnly {
		what = "Sluice's CRDs are"
	}
	if result.Phase != v1alpha1.PhaseComplete {
		return &exitError{
			code: exitFailed, message: what + " not all ready", causes: failedObjects(&result),
			next: "Fix the cause, then install again. --image must name an image of sluice that the nodes can pull and run.",
		}
	}
	// The old shards go only now, so that they keep serving if the new ones cannot start.
	if err := earlier.Prune(ctx, connection, b); err != nil {
		return suggestAdmin(err)
	}
	return show(env, withoutSteps(result.Objects), func(p view.Printer) {
		p.Success(what + " installed on " + env.host + ". Next: `sluice deploy APP -f PATH`.")
	})
}

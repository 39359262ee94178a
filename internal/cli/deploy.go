package cli

import (
	"context"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
)

type deployOptions struct {
	inputOptions
	followOptions
	retry, createNamespace bool
	until                  string
}

func newDeploy(env *environment) *cobra.Command {
	var o deployOptions
	cmd := &cobra.Command{
		Use:   "deploy [APP]",
		Short: "Release an application, wait until it is ready, and roll back if it fails",
		Long: `Deploy renders the source, validates all of its objects against the cluster, applies
each once what it needs is ready, waits for the rest, and prunes what has left the files.
If anything fails, it says why and restores the last release that completed.

Input that has not changed makes no release: deploy then only puts back what has drifted.
Settings come from ./sluice.yaml, or from an Application given with -f; flags override them.`,
		Example: `  sluice deploy shop -f k8s/
  sluice deploy shop -f app.yaml -f db.yaml -n prod --create-namespace
  sluice deploy shop -k overlays/prod --image shop/api=shop/api:1.4
  sluice deploy shop --chart ./chart --values prod.yaml --set image.tag=2
  sluice deploy cache --chart oci://HOST/charts/redis --version 1.4.2 --adopt --reuse
  sluice deploy shop -f template.json --param NAME=shop
  sluice deploy --until backend  # and later: sluice promote shop --full
  sluice deploy                  # as ./sluice.yaml says`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: env.completeApplication,
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.until != "" && !cmd.Flags().Changed("wait") {
				o.wait.value = waitGate
			}
			return o.run(cmd.Context(), env, args)
		},
	}
	o.bindForCluster(cmd)
	o.bind(cmd)
	flags := cmd.Flags()
	flags.StringArrayVar(&o.skipWait, "skip-wait", nil, "Apply this `KIND/NAME`, but do not wait for it (repeatable)")
	flags.Var(&o.patience, "patience", "How long a failure that may heal is given, such as an image pull (default 30s)")
	flags.StringVar(&o.until, "until", "", "Hold the release after this `STEP` until it is promoted; implies --wait=gate")
	flags.BoolVar(&o.retry, "retry", false, "Release the input even though a rollback went away from it")
	flags.BoolVar(&o.createNamespace, "create-namespace", false, "Create the application's namespace if it does not exist")
	return cmd
}

func (o *deployOptions) run(ctx context.Context, env *environment, args []string) error {
	in, err := o.read(ctx, env, args)
	if err != nil {
		return err
	}
	in.Retry, in.CreateNamespace, in.Until = o.retry, o.createNamespace, o.until
	var (
		e       *engine.Engine
		preview *ops.Preview
		goal    engine.Goal
	)
	err = in.submit(ctx, env, func(connected *engine.Engine) (err error) {
		e, connected.Local = connected, o.local
		preview, goal, err = ops.Deploy(ctx, e, in.Input)
		return err
	})
	if err := env.announce(e, preview, err); err != nil {
		return err
	}
	return o.follow(ctx, env, e, goal)
}

// announce says what a request is about to do, unless it has failed.
func (env *environment) announce(e *engine.Engine, preview *ops.Preview, failure error) error {
	if failure == nil {
		env.warn(preview.Mask.Hide, preview.Warnings)
		view.For(env.Err).Intent(planOf(e, preview))
	}
	return failure
}

package cli

import (
	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
)

type redeployOptions struct {
	followOptions
	resolveImages, retry bool
}

func newRedeploy(env *environment) *cobra.Command {
	var o redeployOptions
	cmd := &cobra.Command{
		Use:   "redeploy APP",
		Short: "Release the same input again: fetched afresh, with new pods and every hook and step",
		Long: `Redeploy fetches the chart again, even under the same version, renders the source as it was last
deployed, and releases it with new pods and every hook, gate and traffic step. It reads no local file.

A node that already has an image does not pull its tag again, unless imagePullPolicy is Always.
With --resolve-images each release pins tags to digests, so a redeploy takes what was pushed last.`,
		Example: `  sluice redeploy shop
  sluice redeploy shop --resolve-images`,
		Args: oneApplication, ValidArgsFunction: env.completeApplication,
		RunE: func(cmd *cobra.Command, args []string) error {
			return o.request(cmd.Context(), env, args[0], func(e *engine.Engine) (engine.Goal, error) {
				preview, goal, err := ops.Redeploy(cmd.Context(), e, o.resolveImages, o.retry)
				return goal, env.announce(e, preview, err)
			})
		},
	}
	o.bind(cmd)
	cmd.Flags().BoolVar(&o.resolveImages, "resolve-images", false, "Pin each image's tag to its digest, until a deploy says otherwise")
	cmd.Flags().BoolVar(&o.retry, "retry", false, "Release the input even though a rollback went away from it")
	return cmd
}

package cli

import (
	"context"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/status"
)

type listOptions struct {
	allNamespaces, onlyPipelines bool
}

func newList(env *environment) *cobra.Command {
	var o listOptions
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List applications, with their health and the state of their newest release",
		Long: `List shows the applications, and then the pipelines that have their home here. It reads no other
cluster; sluice status pipeline/NAME shows the health of a pipeline's targets.

With -o json it prints the applications, or with --pipelines the pipelines.`,
		Example: `  sluice list
  sluice list -A -o json
  sluice list -A --pipelines -o json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), env) },
	}
	cmd.Flags().BoolVarP(&o.allNamespaces, "all-namespaces", "A", false, "List applications in all namespaces")
	cmd.Flags().BoolVar(&o.onlyPipelines, "pipelines", false, "List only pipelines")
	return cmd
}

func (o listOptions) run(ctx context.Context, env *environment) error {
	connection, namespace, err := env.connect("")
	if err != nil {
		return err
	}
	where := "in namespace " + namespace + ". Pass -n for another namespace, or -A for all of them."
	if o.allNamespaces {
		namespace, where = "", "in any namespace."
	}
	ctx, stopWatches := context.WithCancel(ctx)
	defer stopWatches()
	session := kube.NewSession(ctx, connection)
	pipelines := status.NewPipelineLister(session, namespace)
	if o.onlyPipelines {
		return listOnlyPipelines(ctx, env, pipelines, where)
	}
	summaries, err := status.NewLister(session, namespace).Summaries(ctx)
	if err != nil {
		return err
	}
	if len(summaries) == 0 {
		view.For(env.Err).Note("No applications " + where + " Create one with `sluice deploy APP -f PATH`.")
	}
	return show(env, summaries, func(p view.Printer) {
		p.List(summaries)
		listPipelinesBelow(ctx, env, p, pipelines, len(summaries) > 0)
	})
}

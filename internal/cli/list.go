package cli

import (
	"context"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/store"
)

type listOptions struct {
	allNamespaces bool
}

func newList(env *environment) *cobra.Command {
	var o listOptions
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List applications, with how their newest release went",
		Example: `  sluice list
  sluice list -A -o json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), env) },
	}
	cmd.Flags().BoolVarP(&o.allNamespaces, "all-namespaces", "A", false, "List those of all namespaces")
	return cmd
}

func (o *listOptions) run(ctx context.Context, env *environment) error {
	connection, namespace, err := env.connect("")
	if err != nil {
		return err
	}
	if o.allNamespaces {
		namespace = ""
	}
	apps, err := store.List(ctx, connection, namespace)
	if err != nil {
		return err
	}
	summaries := make([]report.Summary, len(apps))
	for i, app := range apps {
		summaries[i] = report.Summarize(app)
	}
	if len(apps) == 0 {
		view.For(env.Err).Note("No applications here. `sluice deploy APP -f PATH` makes one; -A looks in all namespaces.")
	}
	return show(env, summaries, func(p view.Printer) { p.List(summaries) })
}

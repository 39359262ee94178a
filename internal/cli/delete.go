package cli

import (
	"bufio"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
)

type deleteOptions struct {
	followOptions
	yes, noHooks bool
}

func newDelete(env *environment) *cobra.Command {
	var o deleteOptions
	cmd := &cobra.Command{
		Use:   "delete APP",
		Short: "Remove an application and its history",
		Long: `Delete runs the delete hooks, removes the application's objects in the reverse of their order,
waits until they are gone, and then removes its releases. Claims, Namespaces and CRDs stay
unless they are marked sluice.dev/prune: "true". On a terminal it asks first.`,
		Example: `  sluice delete shop
  sluice delete shop --yes`,
		Args: oneApplication, ValidArgsFunction: env.completeApplication,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), env, args[0]) },
	}
	o.bind(cmd)
	cmd.Flags().BoolVarP(&o.yes, "yes", "y", false, "Do not ask")
	cmd.Flags().BoolVar(&o.noHooks, "no-hooks", false, "Leave out the delete hooks")
	return cmd
}

func (o *deleteOptions) run(ctx context.Context, env *environment, name string) error {
	return o.request(ctx, env, name, func(e *engine.Engine) (engine.Goal, error) {
		if _, err := ops.Existing(ctx, e); err != nil {
			return nil, err
		}
		question := fmt.Sprintf("Delete %s and its objects from namespace %s on %s?", name, e.Key.Namespace, env.host)
		if !o.yes && view.IsTerminal(env.In) && !confirm(ctx, env, question) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			return nil, &ending{code: exitBadInput, message: "nothing was deleted", next: "Answer y, or pass --yes, to delete it."}
		}
		return ops.Delete(ctx, e, o.noHooks)
	})
}

func confirm(ctx context.Context, env *environment, question string) bool {
	_, _ = fmt.Fprint(env.Err, question, " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(env.In).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		_, _ = fmt.Fprintln(env.Err)
		return false
	case word := <-answer:
		return word == "y" || word == "yes"
	}
}

package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/install"
	"sluice.dev/sluice/internal/store"
)

func newUninstall(env *environment) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove Sluice from the cluster, and leave all applications running",
		Long: `Uninstall removes what install made, and with it every Application and its history.
It deletes no workload. Their objects keep Sluice's marks, so a later deploy takes them
up again; eject an application first to hand it to kubectl. On a terminal it asks first.`,
		Example: `  sluice uninstall`,
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return runUninstall(cmd.Context(), env, yes) },
	}
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "Do not ask")
	return cmd
}

func runUninstall(ctx context.Context, env *environment, yes bool) error {
	connection, _, err := env.connect("")
	if err != nil {
		return err
	}
	apps, err := store.List(ctx, connection, "")
	if err != nil && !errors.Is(err, store.ErrNotInstalled) {
		return err
	}
	if err := env.confirm(ctx, yes, fmt.Sprintf("Remove Sluice from %s, with the history of %d applications?", env.host, len(apps))); err != nil {
		return err
	}
	outcome := "Sluice is removed from "
	if !install.Present(ctx, connection) {
		outcome = "Sluice is not installed on "
	}
	if err := install.Remove(ctx, connection, apps); apierrors.IsForbidden(err) {
		return &ending{code: exitFailed, message: err.Error(), next: "Have a cluster administrator run this."}
	} else if err != nil {
		return err
	}
	result := struct {
		LeftRunning []string `json:"leftRunning"`
	}{[]string{}}
	for _, app := range apps {
		result.LeftRunning = append(result.LeftRunning, app.Namespace+"/"+app.Name)
	}
	return show(env, result, func(p view.Printer) {
		p.Success(outcome + env.host + ".")
		for _, name := range result.LeftRunning {
			p.Note("  " + name + " is left running")
		}
	})
}

// Package cli is the sluice command. Each command has its own file: options, a constructor and a run function.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"k8s.io/klog/v2"

	"sluice.dev/sluice/internal/problem"
)

// Streams are where a command reads and writes: data goes to Out, progress and errors to Err.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Main runs the process's command line, and returns its exit code.
func Main() int {
	// client-go would log what we report ourselves.
	klog.SetLogger(logr.Discard())
	// So would Helm, with the user's values.
	slog.SetDefault(slog.New(slog.DiscardHandler))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once, which is safe too.
	context.AfterFunc(ctx, stop)
	return Run(ctx, os.Args, Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
}

// Run runs a command line, program name included, and returns its exit code. The context's end is an interrupt.
func Run(ctx context.Context, args []string, streams Streams) int {
	// Watches outlive an interrupt, so that the command can still say where things stand.
	watches, stopWatches := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWatches()
	env := &environment{Streams: streams, watches: watches}
	root := newRoot(env)
	if strings.HasPrefix(filepath.Base(args[0]), "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl sluice"}
	}
	root.SetArgs(args[1:])

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitOK
	case !env.parsed:
		err = problem.New(strings.TrimSpace(err.Error()), fmt.Sprintf("`%s --help` shows how to use it.", cmd.CommandPath()))
	case ctx.Err() != nil && !errors.As(err, new(*ending)):
		err = &ending{code: exitInterrupted, message: "interrupted", next: "Run the command again."}
	}
	return env.fail(err)
}

func newRoot(env *environment) *cobra.Command {
	root := &cobra.Command{
		Use:     "sluice",
		Version: currentVersion().String(),
		Short:   "Release a whole application to Kubernetes",
		Long: `Sluice releases a whole application to Kubernetes from the manifests, kustomization,
Helm chart or OpenShift Template that you have: in dependency order, waiting until it is
really ready, and rolling back if it fails.
It needs nothing running in the cluster, and can be killed at any instant.

Exit codes: 0 done; 1 failed, superseded, or no cluster; 2 bad input, and nothing
was changed; 3 --timeout ran out; 130 interrupted.`,
		Example: `  sluice install --crds-only     # once per cluster
  sluice deploy shop -f k8s/
  sluice status shop`,
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRun: func(*cobra.Command, []string) { env.parsed = true },
	}
	root.SetIn(env.In)
	root.SetOut(env.Out)
	root.SetErr(env.Err)
	env.bind(root)

	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Release:", []*cobra.Command{newDeploy(env), newResume(env), newAbort(env), newRollback(env), newRestart(env), newRedeploy(env), newRun(env), newDelete(env), newEject(env)}},
		{"Decide:", []*cobra.Command{newApprove(env), newReject(env), newHandle(env), newPromote(env), newTraffic(env)}},
		{"Look:", []*cobra.Command{newDiff(env), newRender(env), newStatus(env), newList(env), newHistory(env), newLogs(env), newUI(env)}},
		{"Any objects, Sluice's or not:", []*cobra.Command{newWait(env), newHealth(env)}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	// Cobra would take -v for it, which means something else to kubectl.
	root.Flags().Bool("version", false, "Print Sluice's version")
	root.SetVersionTemplate("{{.Version}}\n")
	root.AddCommand(newInit(env), newInstall(env), newUninstall(env), newController(env), newRenderChild(env), newVersion(env), newCompletion(env))
	return root
}

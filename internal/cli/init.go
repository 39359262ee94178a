package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/install"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/scaffold"
)

func newInit(env *environment) *cobra.Command {
	var schema, pipeline bool
	cmd := &cobra.Command{
		Use:   "init [APP]",
		Short: "Create a commented sluice.yaml for the project in this directory",
		Long: `Init searches this directory and its subdirectories for a Helm chart, a kustomization, an OpenShift
Template or plain manifests, and writes a sluice.yaml that points to what it finds. It needs no
cluster and never overwrites a file.

With --pipeline it writes a Pipeline, with a target for each context of your kubeconfig.`,
		Example: `  sluice init                    # name the application after the directory
  sluice init shop
  sluice init shop --pipeline
  sluice init --schema > sluice.schema.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if schema {
				return env.write(install.Schema())
			}
			name := ""
			if len(args) > 0 {
				name = args[0]
			}
			return runInit(cmd.Context(), env, name, pipeline)
		},
	}
	cmd.Flags().BoolVar(&schema, "schema", false, "Print the JSON Schema of sluice.yaml, for editors, instead of creating the file")
	cmd.Flags().BoolVar(&pipeline, "pipeline", false, "Write a Pipeline, with a target for each context of the kubeconfig")
	return cmd
}

func runInit(ctx context.Context, env *environment, name string, pipeline bool) error {
	if problems := checkName(name, problem.Origin{}); name != "" && len(problems) > 0 {
		return problems
	}
	if _, err := os.Lstat(applicationFile); !errors.Is(err, fs.ErrNotExist) {
		return fileProblem("the file already exists", "Edit it, or move it away first.")
	}
	draft, err := scaffold.Discover(ctx, ".", name)
	if err != nil {
		return err
	}
	if pipeline {
		return initPipeline(env, draft)
	}
	if err := writeApplicationFile(draft.File()); err != nil {
		return err
	}
	return show(env, draft, func(p view.Printer) { printDraft(p, draft, "`sluice diff`, then `sluice deploy`") })
}

func initPipeline(env *environment, found scaffold.Draft) error {
	config, err := env.clientConfig().RawConfig()
	if err != nil {
		return problem.New("the kubeconfig cannot be used: "+err.Error(), "Check KUBECONFIG and --kubeconfig.")
	}
	var contexts []scaffold.Context
	for name, entry := range config.Contexts {
		contexts = append(contexts, scaffold.Context{
			Name: name, Cluster: entry.Cluster, Namespace: cmp.Or(env.overrides.Context.Namespace, entry.Namespace),
		})
	}
	draft, err := found.Pipeline(contexts)
	if err != nil {
		return err
	}
	if err := writeApplicationFile(draft.File()); err != nil {
		return err
	}
	return show(env, draft, func(p view.Printer) {
		printDraft(p, found, "delete the targets that you do not release to, check `home`, and run `sluice diff`")
	})
}

func writeApplicationFile(text []byte, err error) error {
	if err != nil {
		return err
	}
	if err := os.WriteFile(applicationFile, text, 0o644); err != nil {
		return fileProblem("the file cannot be written: "+rootCause(err).Error(), "Check the permissions of this directory.")
	}
	return nil
}

func fileProblem(cause, fix string) error {
	return problem.List{{Origin: problem.Origin{File: applicationFile}, Cause: cause, Fix: fix}}
}

func printDraft(p view.Printer, draft scaffold.Draft, next string) {
	p.Success("Wrote " + applicationFile + " for " + draft.Name + ", from " + draft.Kind + " (" + draft.Path + "). Next: " + next + ".")
	for _, warning := range draft.Problems {
		p.Warning(warning)
	}
}

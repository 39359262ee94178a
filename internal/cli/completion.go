package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/store"
)

const completionTimeout = 2 * time.Second

func newCompletion(env *environment) *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print a shell completion script for commands, flags and application names",
		Example: `  source <(sluice completion bash)
  sluice completion fish > ~/.config/fish/completions/sluice.fish`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch args[0] {
			case "bash":
				return cmd.Root().GenBashCompletionV2(env.Out, true)
			case "zsh":
				return cmd.Root().GenZshCompletion(env.Out)
			case "fish":
				return cmd.Root().GenFishCompletion(env.Out, true)
			}
			return cmd.Root().GenPowerShellCompletionWithDesc(env.Out)
		},
	}
}

// completeApplication suggests the application of ./sluice.yaml, which may be in another namespace, and those in the cluster.
// The shell cannot display an error during completion, so a failure just yields fewer suggestions.
func (env *environment) completeApplication(cmd *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var names []cobra.Completion
	if inFile, problems := applicationInDirectory(); inFile.Name != "" && len(problems) == 0 {
		names = append(names, inFile.Name)
	}
	connection, namespace, err := env.connect("")
	if err != nil {
		return names, cobra.ShellCompDirectiveNoFileComp
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionTimeout)
	defer cancel()
	apps, _ := store.List(ctx, connection, namespace)
	for _, app := range apps {
		if !slices.Contains(names, app.Name) {
			names = append(names, app.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// oneApplication validates the arguments of a command that takes [APP]. withEngine finds the application if it is omitted.
func oneApplication(cmd *cobra.Command, args []string) error {
	if len(args) > 1 {
		return errors.New(cmd.Name() + " takes the name of one application")
	}
	return nil
}

// applicationAnd validates the arguments of a command that takes an application name and a second argument, such as GATE.
// The first argument is always APP, so APP can only be omitted together with the second argument.
func applicationAnd(what string, required bool) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == 2 || (len(args) < 2 && !required) {
			return nil
		}
		return errors.New(cmd.Name() + " takes the name of one application, followed by a " + what)
	}
}

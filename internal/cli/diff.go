package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
)

type diffOptions struct {
	inputOptions
}

func newDiff(env *environment) *cobra.Command {
	var o diffOptions
	cmd := &cobra.Command{
		Use:   "diff [APP]",
		Short: "Show what a deploy would change, and in what order",
		Long: `Diff validates the input as deploy does, and shows each object that would be created,
updated or pruned, in order, with the hooks and gates between them.
It changes nothing, and shows no value of a Secret.
It exits 0 whether or not there are changes; in JSON, "changes" lists them.`,
		Example: `  sluice diff shop -f k8s/
  sluice diff -o json            # as ./sluice.yaml says`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: env.completeApplication,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), env, args) },
	}
	o.bindForCluster(cmd)
	return cmd
}

func (o *diffOptions) run(ctx context.Context, env *environment, args []string) error {
	in, err := o.read(ctx, env, args)
	if err != nil {
		return err
	}
	return in.submit(ctx, env, func(e *engine.Engine) error {
		preview, err := ops.Diff(ctx, e, in.Input)
		if err != nil {
			return err
		}
		env.warn(preview.Mask.Hide, preview.Warnings)
		plan := planOf(e, preview)
		if risk := undrained(in.Spec, preview); risk != "" {
			view.For(env.Err).Warning(risk)
		}
		for i, change := range plan.Changes {
			plan.Changes[i].Diff = change.Change.Diff(preview.Mask)
		}
		return show(env, plan, func(p view.Printer) { p.Plan(plan) })
	})
}

// undrained names the workloads whose pods would be replaced with nothing to keep them serving until their Service knows.
func undrained(spec program.Spec, preview *ops.Preview) string {
	var names []string
	atRisk := program.AtRisk(spec, preview.Applied)
	for _, change := range preview.Changes {
		if change.Verb == report.Update && slices.Contains(atRisk, change.Ref) {
			names = append(names, change.String())
		}
	}
	if len(names) == 0 {
		return ""
	}
	return strings.Join(names, ", ") + ": with no preStop hook, pods that stop at once lose requests as they are replaced; spec.traffic.drain: 5s adds one"
}

func planOf(e *engine.Engine, preview *ops.Preview) report.Plan {
	plan := report.PlanOf(preview.Program, preview.Changes)
	plan.Application, plan.Namespace = e.Key.Name, e.Key.Namespace
	if preview.Due != nil {
		plan.Release = preview.Due.Number
	}
	return plan
}

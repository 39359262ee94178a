package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/store"
)

type diffOptions struct {
	inputOptions
	from, to releaseNumber
	exitCode bool
}

func newDiff(env *environment) *cobra.Command {
	var o diffOptions
	cmd := &cobra.Command{
		Use:   "diff [APP]",
		Short: "Show what a deploy would change, or compare two releases",
		Long: `Diff validates the input as deploy does, and shows each object that would be created, updated
or pruned, in order, with the hooks and steps between them. It changes nothing, and masks the
values of Secrets.

With read-only permissions, such as those of the role view, it compares the input with the live
objects, and says what it could not check.

For a pipeline it shows every target, and groups those whose changes are the same.

With --from and --to it compares two releases instead: their objects, hooks and steps.

It exits with 0 whether or not there are changes, unless you pass --exit-code.`,
		Example: `  sluice diff shop -f k8s/
  sluice diff -o markdown        # use ./sluice.yaml, and print a pull request comment
  sluice diff shop --from 3 --to 5`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: env.completeApplication,
	}
	o.bindForCluster(cmd)
	var inputFlags []*pflag.Flag
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { inputFlags = append(inputFlags, flag) })
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if o.from == 0 && o.to == 0 {
			return o.previewDeploy(cmd.Context(), env, args)
		}
		if o.from == 0 || o.to == 0 {
			return problem.New("--from and --to must be used together", "Pass both, as in --from 3 --to 5. `sluice history` lists the releases.")
		}
		if flag, passed := slicesx.Find(inputFlags, func(flag *pflag.Flag) bool { return flag.Changed }); passed {
			return problem.New("--"+flag.Name+" cannot be used with --from and --to, which compare two stored releases", "Remove one or the other.")
		}
		return env.withEngine(&engine.Options{}, func(ctx context.Context, e *engine.Engine, _ []string) error {
			return o.compareReleases(ctx, env, e)
		})(cmd, args)
	}
	flags := cmd.Flags()
	flags.Var(&o.from, "from", "Compare this release with that of --to")
	flags.Var(&o.to, "to", "Compare that of --from with this release")
	flags.BoolVar(&o.exitCode, "exit-code", false, "Exit with 4 if there are changes")
	// This hides the global flag, which has no markdown.
	flags.VarP(&diffOutputFlag{env}, "output", "o", "Output format")
	return cmd
}

const markdownOutput = "markdown"

// diffOutputFlag is the global --output flag, with one more format.
type diffOutputFlag struct{ env *environment }

func (f *diffOutputFlag) extended() *enumFlag {
	return &enumFlag{allowed: append(slices.Clone(f.env.output.allowed), markdownOutput)}
}

func (f *diffOutputFlag) String() string { return f.env.output.value }
func (f *diffOutputFlag) Type() string   { return f.extended().Type() }

func (f *diffOutputFlag) Set(value string) error {
	if err := f.extended().Set(value); err != nil {
		return err
	}
	f.env.output.value = value
	return nil
}

func (o *diffOptions) previewDeploy(ctx context.Context, env *environment, args []string) error {
	in, err := o.read(ctx, env, args)
	if err != nil {
		return err
	}
	if in.pipeline != nil {
		return o.previewPipeline(ctx, env, in.pipeline)
	}
	var plan report.Plan
	var warnings []string
	err = in.submit(ctx, env, engine.Options{}, func(e *engine.Engine) error {
		preview, err := ops.Diff(ctx, e, in.Input)
		if err != nil {
			return explainForbidden(err)
		}
		env.printWarnings(preview)
		env.warn(drainWarning(in.Spec, preview))
		warnings = slicesx.Map(slices.Concat(in.warnings, preview.Warnings), preview.Mask.Redact)
		plan = planWithDiffs(e, preview)
		return nil
	})
	if err != nil {
		return err
	}
	if env.output.value == markdownOutput {
		_, err = io.WriteString(env.Out, view.PlanMarkdown(plan, warnings))
	} else {
		err = show(env, plan, func(p view.Printer) { p.Plan(plan) })
	}
	if err == nil && o.exitCode && plan.HasChanges() {
		return &exitError{code: exitChanges, message: "a deploy of " + plan.Application + " would make changes"}
	}
	return err
}

func (o *diffOptions) compareReleases(ctx context.Context, env *environment, e *engine.Engine) error {
	records, err := ops.Existing(ctx, e)
	if err != nil {
		return err
	}
	if records.Pipeline != nil {
		return needsTarget("diff --from --to", spec.Pipeline{PipelineSpec: records.Pipeline.Spec}.TargetNames())
	}
	c := report.Comparison{Application: e.Key.Name, Namespace: e.Key.Namespace, From: int32(o.from), To: int32(o.to)}
	if c.Changes, err = ops.Compare(ctx, e, records.Releases, c.From, c.To); err != nil {
		return explainForbidden(err)
	}
	if env.output.value == markdownOutput {
		_, err = io.WriteString(env.Out, view.ComparisonMarkdown(c))
	} else {
		err = show(env, c, func(p view.Printer) { p.Comparison(c) })
	}
	if err == nil && o.exitCode && len(c.Changes) > 0 {
		return &exitError{code: exitChanges, message: fmt.Sprintf("releases %d and %d differ", c.From, c.To)}
	}
	return err
}

// explainForbidden replaces the usual advice, to ask for the role view, where that role is not enough.
func explainForbidden(err error) error {
	switch {
	case errors.Is(err, store.ErrSecretsForbidden):
		return &exitError{
			code: exitFailed, message: store.ErrSecretsForbidden.Error(),
			next: "Ask for permission to get Secrets in this namespace. Without it, diff can compare your files with the live objects, " +
				"but cannot use --reuse, --from or --to.",
		}
	case apierrors.IsForbidden(err):
		return &exitError{
			code: exitFailed, message: err.Error(),
			next: "Ask a cluster administrator for that permission. Besides the role view, diff needs to get any Secret " +
				"that valuesFrom or a chart's secretRef names.",
		}
	}
	return err
}

// drainWarning names the updated workloads whose old pods may stop before their Service stops sending them requests.
// It returns "" if there are none.
func drainWarning(s spec.Spec, preview *ops.Preview) string {
	var names []string
	atRisk := program.UndrainedWorkloads(s, preview.Applied)
	for _, change := range preview.Changes {
		if change.Verb == report.Update && slices.Contains(atRisk, change.Ref) {
			names = append(names, change.String())
		}
	}
	if len(names) == 0 {
		return ""
	}
	return strings.Join(names, ", ") + ": pods without a preStop hook can lose requests during a rolling update; " +
		"set spec.traffic.drain: 5s to add one"
}

func planWithDiffs(e *engine.Engine, preview *ops.Preview) report.Plan {
	plan := planOf(e, preview)
	for i, change := range plan.Changes {
		plan.Changes[i].Diff = change.Change.Diff(preview.Mask)
	}
	return plan
}

func planOf(e *engine.Engine, preview *ops.Preview) report.Plan {
	plan := report.PlanOf(preview.Program, preview.Changes)
	plan.Application, plan.Namespace = e.Key.Name, e.Key.Namespace
	plan.NotChecked, plan.Continues = preview.NotChecked, preview.Continues
	if preview.Intent.Release != nil {
		plan.Release = preview.Intent.Release.Number
	}
	return plan
}

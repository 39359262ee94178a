package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/pipeline"
	"sluice.dev/sluice/internal/problem"
)

// applicationPrefix makes a name mean an Application, even beside the file of a pipeline with that name.
const applicationPrefix = "application/"

// pipelineCommands are the commands that can address a whole pipeline. The others need --target.
var pipelineCommands = []string{
	"deploy", "diff", "validate", "status", "history", "approve", "reject", "handle", "promote", "abort", "rollback", "restart", "resume",
	"delete",
}

// givenName is a command's APP argument: shop, pipeline/shop or application/shop. It is zero if there is none.
type givenName struct {
	name                      string
	isPipeline, isApplication bool
}

func parseName(args []string) givenName {
	if len(args) == 0 {
		return givenName{}
	}
	if name, found := strings.CutPrefix(args[0], engine.PipelinePrefix); found && name != "" {
		return givenName{name: name, isPipeline: true}
	}
	if name, found := strings.CutPrefix(args[0], applicationPrefix); found && name != "" {
		return givenName{name: name, isApplication: true}
	}
	return givenName{name: args[0]}
}

// bindTarget adds --target to a command that addresses an application, and to its subcommands that do.
func (env *environment) bindTarget(cmd *cobra.Command) {
	if strings.Contains(cmd.Use, "APP") || cmd.Name() == "ui" {
		cmd.Flags().Var((*targetFlag)(&env.target), "target", "Address only the Application in the pipeline's target with this `NAME`")
	}
	for _, sub := range cmd.Commands() {
		env.bindTarget(sub)
	}
}

// engineFunc is the body of a command whose first argument is APP. args are the arguments after APP.
type engineFunc func(ctx context.Context, e *engine.Engine, args []string) error

// withEngine returns a RunE that calls run with the engine of APP. It reads options only then, once the flags have been parsed.
// If the command has no arguments, APP is that of ./sluice.yaml. For the engine of a pipeline, pipeline.Of is not nil.
func (env *environment) withEngine(options *engine.Options, run engineFunc) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		e, err := env.selectEngine(cmd, args, *options)
		if err != nil {
			return err
		}
		return run(cmd.Context(), e, args[min(1, len(args)):])
	}
}

func (env *environment) selectEngine(cmd *cobra.Command, args []string, options engine.Options) (*engine.Engine, error) {
	named := parseName(args)
	selected, err := env.selectPipeline(named)
	switch {
	case err != nil:
		return nil, err
	case selected == nil && named.isApplication:
		return env.applicationEngine(named.name, options)
	case selected == nil:
		key, err := env.selectApplication(cmd, args)
		if err != nil {
			return nil, err
		}
		return env.engine(key.Name, key.Namespace, options)
	case env.target != "":
		// Beside the file, `pipeline/shop -n NS` gives -n to the home alone, so only the record can say where the target is.
		target, err := env.selectTarget(cmd.Context(), selected, env.target, named.isPipeline)
		if err != nil {
			return nil, err
		}
		return target.engine(cmd.Context(), env, options)
	case !slices.Contains(pipelineCommands, cmd.Name()):
		return nil, needsTarget(strings.TrimPrefix(cmd.CommandPath(), cmd.Root().DisplayName()+" "), selected.targetNames())
	}
	return env.pipelineEngine(selected, options)
}

// applicationEngine returns the engine of application/NAME, which takes nothing from ./sluice.yaml.
func (env *environment) applicationEngine(name string, options engine.Options) (*engine.Engine, error) {
	e, err := env.engine(name, "", options)
	if err != nil {
		return nil, err
	}
	e.Session.Context = env.currentContext()
	env.addressed = e
	return e, nil
}

// selectedPipeline is the pipeline that a command addresses.
type selectedPipeline struct {
	name string
	// home has only a context and a namespace, unless it is from the file.
	home v1alpha1.TargetAddress
	// file is nil unless the command has the pipeline's file.
	file *pipelineFile
	// record is the result of recordIfReadable, once that has been called.
	record *history.Records
}

func (s *selectedPipeline) targetNames() []string {
	if s.file == nil {
		return nil
	}
	return s.file.spec().TargetNames()
}

// selectPipeline returns the pipeline that a command addresses, or nil if it addresses an application.
func (env *environment) selectPipeline(named givenName) (*selectedPipeline, error) {
	if named.isApplication && env.target != "" {
		return nil, problem.New("--target needs a pipeline", "Write "+engine.PipelinePrefix+named.name+", or leave out --target.")
	}
	object, problems := objectInDirectory()
	besideFile := object.Unstructured != nil && isPipeline(object) && !named.isApplication &&
		cmp.Or(named.name, object.GetName()) == object.GetName()
	if !besideFile && !named.isPipeline && env.target == "" {
		return nil, nil
	}
	if !besideFile && named.name == "" {
		return nil, cmp.Or(problems.Err(), problem.New("--target needs a pipeline, and there is none in this directory",
			"Run this beside the pipeline's "+applicationFile+", or name it, as in "+engine.PipelinePrefix+"shop."))
	}
	flags := v1alpha1.TargetAddress{Context: env.overrides.CurrentContext, Namespace: env.overrides.Context.Namespace}
	selected := &selectedPipeline{name: named.name}
	if besideFile {
		file := env.decodePipeline(object, named)
		problems = slices.Concat(problems, file.problems, file.checkHome())
		// `pipeline/NAME -n NAMESPACE` says where the home is, and so works even if the file has mistakes.
		needsFile := !named.isPipeline || flags.Namespace == ""
		if len(problems) > 0 && needsFile {
			return nil, problems.Err()
		}
		if len(problems) == 0 {
			selected = file.selected()
		}
		if !named.isPipeline {
			env.warn(file.unusedFlags(env.overrides)...)
			return selected, nil
		}
	}
	home := &selected.home
	home.Context = cmp.Or(flags.Context, home.Context, env.currentContext())
	home.Namespace = cmp.Or(flags.Namespace, home.Namespace, env.contextNamespace(home.Context))
	return selected, checkName(selected.name, problem.Origin{}).Err()
}

// pipelineEngine returns the engine of a pipeline, which is in its home target. It sends no request.
func (env *environment) pipelineEngine(selected *selectedPipeline, options engine.Options) (*engine.Engine, error) {
	e, err := env.homeEngine(selected, options)
	if err != nil {
		return nil, err
	}
	env.host = e.Session.Host
	env.addressed = e
	return e, nil
}

// homeEngine returns the engine of a pipeline. Unlike pipelineEngine, it does not make the pipeline the subject of errors and hints.
func (env *environment) homeEngine(selected *selectedPipeline, options engine.Options) (*engine.Engine, error) {
	home := selected.home
	if file := selected.file; file != nil && home.Context == file.address(home.Name).Context {
		if err := file.checkContexts(env, home.Name).Err(); err != nil {
			return nil, err
		}
	}
	connection, err := env.connectContext(home.Context)
	if err := cmp.Or(err, checkNamespace(home.Namespace)); err != nil {
		return nil, err
	}
	key := types.NamespacedName{Namespace: home.Namespace, Name: selected.name}
	return engine.New(env.watchCtx, connection, key, env.pipelineConfig(options).Options(options)), nil
}

func (env *environment) pipelineConfig(options engine.Options) pipeline.Config {
	return pipeline.Config{Connect: env.connectTarget, Target: options}
}

// needsTarget is the error of a command that cannot address a whole pipeline. names lists the targets, and may be empty.
func needsTarget(command string, names []string) error {
	fix := "Add --target NAME."
	if len(names) > 0 {
		fix = "Add --target with one of " + pipeline.ListNames(names) + "."
	}
	return problem.New(fmt.Sprintf("%s works on one target of a pipeline, and not on the whole pipeline", command), fix)
}

var errSkipNeedsPipeline = problem.New("--skip-target only applies to a whole pipeline",
	"Remove it, or address a pipeline without --target.")

func bindSkipTargets(cmd *cobra.Command, names *[]string) {
	cmd.Flags().StringArrayVar(names, "skip-target", nil, "Leave the pipeline's target with this `NAME` out of the release (repeatable)")
}

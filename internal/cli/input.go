package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/spec"
)

const applicationFile = "sluice.yaml"

// inputOptions are the flags that select the input of deploy, diff and render.
type inputOptions struct {
	sourceOptions
	skipWait                 []string
	patience                 durationFlag
	adopt, reuse, allowEmpty bool
	// skipTargets is only for a pipeline, and fromTarget for one of its targets.
	skipTargets []string
	fromTarget  targetFlag
}

// bindForCluster adds the source flags, and the flags that need a cluster.
func (o *inputOptions) bindForCluster(cmd *cobra.Command) {
	o.bind(cmd)
	cmd.Flags().BoolVar(&o.adopt, "adopt", false, "Take over existing objects that Helm or kubectl created")
	cmd.Flags().BoolVar(&o.allowEmpty, "allow-empty", false, "Allow a release that deletes every workload and adds none")
	cmd.Flags().BoolVar(&o.reuse, "reuse", false, "Reuse the last deployed source and values (with --adopt, Helm's); flags override them")
	bindSkipTargets(cmd, &o.skipTargets)
}

// input is an application as the user's files and flags define it.
//
// For `sluice deploy -f k8s/ --image web=web:2` next to a sluice.yaml, the name and spec come from sluice.yaml,
// the manifests in k8s/ replace its source, and the image override is added to the spec.
// Mistakes are collected in Problems rather than returned, so that the user sees all of them at once.
type input struct {
	ops.Input
	name, namespace string
	// kubeVersion is the Kubernetes version that charts see when they are rendered without a cluster. It may be empty.
	kubeVersion string
	// sops reads the local files, and remembers what it has decrypted.
	sops source.SOPS
	// filesRead lists the values files, patches and files of --set-file that have been read.
	filesRead []string
	// warnings are printed as soon as the input has been read.
	warnings []string
	// incomplete is set if some manifests could not be read.
	incomplete bool
	// unrenderable is set after a problem that makes rendering impossible, such as an unreadable chart.
	unrenderable bool
	// files is shared by the targets of a pipeline.
	files *fileCache

	// pipeline is set if the file is a Pipeline and there is no --target. No other field is then meaningful.
	pipeline *pipelineInput
	// target is set if this is the input of the one target that --target names.
	target *selectedTarget
}

// read builds the input. It returns an error only if the cluster cannot be read or the context is cancelled.
// Mistakes in the input go to input.Problems, to be reported together with those that the cluster finds.
func (o *inputOptions) read(ctx context.Context, env *environment, args []string) (input, error) {
	in := input{files: newFileCache()}
	named := parseName(args)
	in.name = named.name
	o.readFlags(ctx, &in, env.In)
	file, hasFile := o.findApplication(&in)
	o.replacesSource = in.Upload.HasFiles() || o.chart.name+o.kustomization != ""
	switch {
	case o.fromTarget != "" && env.target == "":
		return in, problem.New("--from needs --target", "Name both targets of the pipeline, as in --target eu --from staging.")
	case hasFile && isPipeline(file):
		return o.readPipeline(ctx, env, in, file, named)
	case named.isPipeline || env.target != "":
		return in, cmp.Or(in.Problems.Err(), problem.New("there is no Pipeline in "+applicationFile+" or in the files of -f",
			"Run this beside the pipeline's "+applicationFile+", or pass that file with -f."))
	case len(o.skipTargets) > 0:
		return in, errSkipNeedsPipeline
	case hasFile:
		in.decode(file)
	}
	stored, err := o.storedSpec(ctx, env, &in)
	if err != nil {
		return in, err
	}
	o.complete(ctx, env, &in, file, stored)
	env.warn(in.warnings...)
	return in, ctx.Err()
}

// complete reads the files that the input's spec refers to, and applies the flags. file is zero if there is none. stored is for --reuse.
func (o *inputOptions) complete(ctx context.Context, env *environment, in *input, file bundle.Object, stored *v1alpha1.ApplicationSpec) {
	hasFile := file.Unstructured != nil
	switch {
	case stored != nil:
		if !hasFile {
			in.Spec.ApplicationSpec = *stored
			in.Spec.Adopt, in.Spec.AllowEmpty = false, false
		}
		in.Spec.Source, in.Spec.Sources = stored.Source, stored.Sources
		in.Spec = in.Spec.WithoutContent()
		if o.replacesSource && !o.chart.isRemote() {
			in.Spec.Source.Chart = nil
		}
	case hasFile:
		chart := in.Spec.Source.Chart
		in.readSpec(ctx, file, o.replacesSource || o.fromTarget != "")
		if o.chart.isRemote() {
			in.Spec.Source.Chart = chart
		}
	}
	o.override(ctx, in, env.In)
	in.downloadPrivateCharts(ctx)
	in.Overrides.Decrypted = in.sops.Values
	if !in.HasSource() && len(in.Problems) == 0 && !o.reuse {
		in.add(noSourceProblem(file, hasFile))
	}

	for _, name := range o.skipWait {
		if !slices.Contains(in.Spec.SkipWait, name) {
			in.Spec.SkipWait = append(in.Spec.SkipWait, name)
		}
	}
	if o.patience.value != nil {
		in.Spec.Patience = o.patience.value
	}
	in.Spec.Adopt = in.Spec.Adopt || o.adopt
	in.Spec.AllowEmpty = in.Spec.AllowEmpty || o.allowEmpty
	in.Reuse = o.reuse
}

func noSourceProblem(file bundle.Object, hasFile bool) problem.Problem {
	if hasFile {
		return file.Problem("spec.source", "spec.source names no manifests, or they contain no objects",
			"Set its path, inline or chart, or pass -f. To remove an application, use `sluice delete`.")
	}
	return problem.Problem{
		Cause: "nothing to read: there is no -f, -k or --chart, and no " + applicationFile + " in this directory",
		Fix:   "Pass your manifests, as in `sluice deploy shop -f k8s/`.",
	}
}

// storedSpec returns the Application's spec in the cluster. It returns nil without --reuse, or if the Application does not exist.
func (o *inputOptions) storedSpec(ctx context.Context, env *environment, in *input) (*v1alpha1.ApplicationSpec, error) {
	if !o.reuse || len(checkName(in.name, problem.Origin{})) > 0 {
		return nil, nil
	}
	e, err := in.engine(ctx, env, engine.Options{})
	if err != nil {
		return nil, err
	}
	r, err := e.Store.Read(ctx)
	if err != nil || r.Application == nil {
		return nil, err
	}
	return r.Application.Spec.DeepCopy(), nil
}

// findApplication removes the Application from the objects passed with -f, and returns it. If there is none, it reads ./sluice.yaml.
func (o *inputOptions) findApplication(in *input) (bundle.Object, bool) {
	var applications []bundle.Object
	in.Upload.Objects, applications = splitApplications(in.Upload.Objects)
	alreadyRead := slices.ContainsFunc(o.files, func(f string) bool { return filepath.Clean(f) == applicationFile })
	if _, err := os.Stat(applicationFile); err == nil && len(applications) == 0 && !alreadyRead {
		applications = in.readApplicationFile(o.hasSource() || o.reuse)
	}
	if len(applications) == 0 {
		return bundle.Object{}, false
	}
	for _, extra := range applications[1:] {
		in.add(extra.Problem("", "found a second Application; the first is at "+applications[0].Origin.String(), "Deploy them one at a time."))
	}
	return applications[0], true
}

// readApplicationFile returns the Applications in ./sluice.yaml.
// It ignores the file if the command line names a different application and gives that application a source.
func (in *input) readApplicationFile(hasSource bool) []bundle.Object {
	objects, problems := source.Manifests([]string{applicationFile}, nil)
	others, applications := splitApplications(objects)
	if hasSource && in.name != "" && len(applications) > 0 && applications[0].GetName() != in.name {
		return nil
	}
	in.add(problems...)
	for _, other := range others {
		in.add(other.Problem("kind", applicationFile+" may contain only an Application or a Pipeline of "+v1alpha1.GroupVersion.String(),
			"Move the other manifests to their own file, and set spec.source.path to it."))
	}
	return applications
}

// decode reads the name, metadata and spec from an Application manifest.
func (in *input) decode(object bundle.Object) {
	var app v1alpha1.Application
	if object.GetAPIVersion() != v1alpha1.GroupVersion.String() {
		in.add(object.Problem("apiVersion", "unknown version "+object.GetAPIVersion(), "Use "+v1alpha1.GroupVersion.String()+"."))
	}
	in.add(source.Decode(object, &app)...)
	if in.name == "" {
		in.name = app.Name
		in.add(checkName(app.Name, object.OriginOf("metadata.name"))...)
	}
	in.namespace = app.Namespace
	in.Labels = app.Labels
	in.Annotations = app.Annotations
	in.Spec = spec.Spec{ApplicationSpec: app.Spec, Locate: object.OriginOf}
	sharesFile := slices.ContainsFunc(in.Upload.Objects, func(o bundle.Object) bool { return o.Origin.File == object.Origin.File })
	if from := app.Spec.Source; sharesFile && (from.Path+from.Inline != "" || from.Chart != nil || len(app.Spec.Sources) > 0) {
		in.add(object.Problem("spec.source", "the Application sets a source, but its file also contains manifests", "Keep one of the two."))
	}
}

func (in *input) add(problems ...problem.Problem) {
	in.Problems = append(in.Problems, problems...)
}

// splitApplications separates the Applications and Pipelines from the other objects.
func splitApplications(objects []bundle.Object) (others, applications []bundle.Object) {
	for _, object := range objects {
		if ref := object.Ref(); ref.Group == v1alpha1.GroupVersion.Group && (ref.Kind == v1alpha1.ApplicationKind || isPipeline(object)) {
			applications = append(applications, object)
		} else {
			others = append(others, object)
		}
	}
	return others, applications
}

// withoutFollowOnProblems drops the problems about missing objects if some manifests could not be read,
// because those objects may be in the unreadable files.
func (in *input) withoutFollowOnProblems(problems problem.List) error {
	return slicesx.Filter(problems, func(p problem.Problem) bool { return !in.incomplete || p.Code != problem.MissingObject }).Err()
}

// engine connects to the cluster, and returns the engine of the input's application.
func (in *input) engine(ctx context.Context, env *environment, options engine.Options) (*engine.Engine, error) {
	if in.target != nil {
		return in.target.engine(ctx, env, options)
	}
	return env.engine(in.name, in.namespace, options)
}

// submit runs an operation on the cluster, and returns the problems of the input together with those that the operation finds.
// If the cluster cannot be used, it still reports the problems that can be found offline.
func (in *input) submit(ctx context.Context, env *environment, options engine.Options, operation func(*engine.Engine) error) error {
	hasSource := in.HasSource() || (in.Reuse && len(in.Problems) == 0)
	if in.unrenderable || !hasSource {
		return in.Problems.Err()
	}
	// A sluice.yaml that could not be read probably has the name.
	fileIsBroken := slices.ContainsFunc(in.Problems, func(p problem.Problem) bool { return p.File == applicationFile })
	if in.name == "" && !fileIsBroken {
		in.add(problem.Problem{
			Cause: "the application has no name",
			Fix:   "Pass a name, as in `sluice deploy shop -f k8s/`, or create a " + applicationFile + ".",
		})
	}
	e, err := in.engine(ctx, env, options)
	if err != nil {
		return in.offlineProblemsOr(ctx, err)
	}
	err = in.capture(ctx, env, e)
	if err == nil {
		err = operation(e)
	}
	problems, isBadInput := errors.AsType[problem.List](err)
	if err != nil && !isBadInput {
		return in.offlineProblemsOr(ctx, err)
	}
	return in.withoutFollowOnProblems(slices.Concat(in.Problems, problems))
}

// offlineProblemsOr returns the problems of the input that can be found without a cluster or, if there are none, clusterErr.
func (in *input) offlineProblemsOr(ctx context.Context, clusterErr error) error {
	// Only plain manifests are sure to render the same way without the cluster.
	needsCluster := slices.ContainsFunc(in.Spec.SourceEntries(), func(entry spec.SourceEntry) bool {
		upload := in.Upload.Source(entry.Name)
		return len(upload.Chart.Files) > 0 || entry.Chart != nil || entry.ResolveImages || slices.ContainsFunc(upload.Objects, source.IsTemplate)
	})
	if in.Reuse || needsCluster || in.Spec.Source.ResolveImages {
		return cmp.Or(in.Problems.Err(), clusterErr)
	}
	_, offlineErr := in.renderOffline(ctx, "")
	return cmp.Or(offlineErr, clusterErr)
}

// addFatal records an error that makes rendering impossible. It ignores nil.
func (in *input) addFatal(err error) {
	if err == nil {
		return
	}
	in.add(asProblems(err)...)
	in.unrenderable = true
}

// asProblems returns the problems in an error from reading the input. Any other error becomes one.
func asProblems(err error) problem.List {
	problems, ok := errors.AsType[problem.List](err)
	if !ok && err != nil {
		return problem.List{{Cause: err.Error()}}
	}
	return problems
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/source"
)

const applicationFile = "sluice.yaml"

// inputOptions say what deploy, diff and render read.
type inputOptions struct {
	sourceOptions
	skipWait     []string
	patience     duration
	adopt, reuse bool
}

// bindForCluster adds the flags that mean something only with a cluster.
func (o *inputOptions) bindForCluster(cmd *cobra.Command) {
	o.bind(cmd)
	cmd.Flags().BoolVar(&o.adopt, "adopt", false, "Take over objects that Helm or kubectl made, as they run")
	cmd.Flags().BoolVar(&o.reuse, "reuse", false, "Keep the stored source and values, but for what flags name; with --adopt, Helm's values")
}

func bindFiles(cmd *cobra.Command, files *[]string, usage string) {
	cmd.Flags().StringArrayVarP(files, "filename", "f", nil, usage)
}

// input is an application as the user's files and flags give it.
type input struct {
	ops.Input
	name, namespace string
	// partial says that some manifests could not be read; broken, that nothing can be rendered.
	partial, broken bool
}

// read gathers all problems in input.Problems, so that the cluster can add its own. An error is the cluster's.
func (o *inputOptions) read(ctx context.Context, env *environment, args []string) (input, error) {
	var in input
	if len(args) > 0 {
		in.name = args[0]
	}
	o.readFlags(ctx, &in, env.In)
	file, hasFile := o.findApplication(&in)
	if hasFile {
		in.decode(file)
	}
	overridden := len(in.Upload.Objects)+len(in.Upload.Chart.Files) > 0 || o.chart+o.kustomization != ""
	stored, err := o.stored(ctx, env, &in)
	switch {
	case err != nil:
		return in, err
	case stored != nil:
		if !hasFile {
			in.Spec.ApplicationSpec, in.Spec.Adopt = *stored, false
		}
		in.Spec.Source = v1alpha1.Source{Chart: stored.Source.Chart, ValuesFrom: stored.Source.ValuesFrom, Images: stored.Source.Images, ResolveImages: stored.Source.ResolveImages}
		if overridden && !o.remote() {
			in.Spec.Source.Chart = nil
		}
	case hasFile:
		chart := in.Spec.Source.Chart
		in.readSpec(ctx, file, overridden)
		if o.remote() {
			in.Spec.Source.Chart = chart
		}
		// A path of "." holds the Application itself.
		in.Upload.Objects, _ = splitApplications(in.Upload.Objects)
	}
	o.override(&in, env.In)
	switch {
	case in.HasSource() || len(in.Problems) > 0 || o.reuse:
	case hasFile:
		in.add(file.Problem("spec.source", "spec.source names no manifests, or holds no objects", "Set its path, inline or chart, or pass -f. To remove an application, use `sluice delete`."))
	default:
		in.add(problem.Problem{Cause: "nothing to read: there is no -f, -k or --chart, and no " + applicationFile + " in this folder", Fix: "Name your manifests, as in `sluice deploy shop -f k8s/`."})
	}

	for _, name := range o.skipWait {
		if !slices.Contains(in.Spec.SkipWait, name) {
			in.Spec.SkipWait = append(in.Spec.SkipWait, name)
		}
	}
	if o.patience.value != nil {
		in.Spec.Patience = &metav1.Duration{Duration: *o.patience.value}
	}
	in.Spec.Adopt, in.Reuse = in.Spec.Adopt || o.adopt, o.reuse
	return in, ctx.Err()
}

// stored returns the spec that --reuse keeps, if there is one.
func (o *inputOptions) stored(ctx context.Context, env *environment, in *input) (*v1alpha1.ApplicationSpec, error) {
	if !o.reuse || len(checkName(in.name, problem.Origin{})) > 0 {
		return nil, nil
	}
	e, err := env.engine(in.name, in.namespace)
	if err != nil {
		return nil, err
	}
	r, err := e.Store.Read(ctx)
	if err != nil || r.Application == nil {
		return nil, err
	}
	return r.Application.Spec.DeepCopy(), nil
}

// findApplication takes the Application out of what -f has given, or else reads the one in this folder.
func (o *inputOptions) findApplication(in *input) (bundle.Object, bool) {
	var applications []bundle.Object
	in.Upload.Objects, applications = splitApplications(in.Upload.Objects)
	named := slices.ContainsFunc(o.files, func(f string) bool { return filepath.Clean(f) == applicationFile })
	if _, err := os.Stat(applicationFile); err == nil && len(applications) == 0 && !named {
		applications = in.readApplicationFile(o.given() || o.reuse)
	}
	if len(applications) == 0 {
		return bundle.Object{}, false
	}
	for _, extra := range applications[1:] {
		in.add(extra.Problem("", "a second Application: the first is at "+applications[0].Origin.String(), "Deploy them one at a time."))
	}
	return applications[0], true
}

// readApplicationFile returns the Application in this folder, unless the command line is about another one.
func (in *input) readApplicationFile(hasSource bool) []bundle.Object {
	objects, problems := source.Manifests([]string{applicationFile}, nil)
	others, applications := splitApplications(objects)
	if hasSource && in.name != "" && len(applications) > 0 && applications[0].GetName() != in.name {
		return nil
	}
	in.add(problems...)
	for _, other := range others {
		in.add(other.Problem("kind", applicationFile+" may hold only an Application of "+v1alpha1.GroupVersion.String(), "Move manifests to a file that spec.source.path names."))
	}
	return applications
}

// decode takes the Application's settings.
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
	in.namespace, in.Labels, in.Annotations = app.Namespace, app.Labels, app.Annotations
	in.Spec = program.Spec{ApplicationSpec: app.Spec, Locate: object.OriginOf}
	beside := slices.ContainsFunc(in.Upload.Objects, func(o bundle.Object) bool { return o.Origin.File == object.Origin.File })
	if from := app.Spec.Source; beside && (from.Path+from.Inline != "" || from.Chart != nil) {
		in.add(object.Problem("spec.source", "the Application has a source, and manifests beside it in the same file", "Keep one of the two."))
	}
}

func (in *input) add(problems ...problem.Problem) {
	in.Problems = append(in.Problems, problems...)
}

func splitApplications(objects []bundle.Object) (others, applications []bundle.Object) {
	for _, object := range objects {
		if ref := object.Ref(); ref.Group == v1alpha1.GroupVersion.Group && ref.Kind == v1alpha1.ApplicationKind {
			applications = append(applications, object)
		} else {
			others = append(others, object)
		}
	}
	return others, applications
}

// withoutEchoes drops the complaints about missing objects, if those may be in a file that could not be read.
func (in *input) withoutEchoes(problems problem.List) error {
	return slices.DeleteFunc(problems, func(p problem.Problem) bool {
		return in.partial && strings.Contains(p.Cause, bundle.NoSuchObject)
	}).Err()
}

// submit hands the input to an operation on the cluster. Without one, what is wrong with the input is still told.
func (in *input) submit(ctx context.Context, env *environment, operation func(*engine.Engine) error) error {
	usable := !in.broken && (in.HasSource() || (in.Reuse && len(in.Problems) == 0))
	if in.name == "" && usable {
		in.add(problem.Problem{Cause: "the application has no name", Fix: fmt.Sprintf("Give it one, as in `sluice deploy shop -f k8s/`, or write a %s.", applicationFile)})
	}
	err := in.Problems.Err()
	if usable && (err == nil || len(checkName(in.name, problem.Origin{})) == 0) {
		var e *engine.Engine
		if e, err = env.engine(in.name, in.namespace); err == nil {
			var problems problem.List
			if err = operation(e); err == nil || errors.As(err, &problems) {
				return in.withoutEchoes(slices.Concat(in.Problems, problems))
			}
		}
	}
	// Anything but plain files may render otherwise with a cluster than without.
	if !usable || in.Reuse || len(in.Upload.Chart.Files) > 0 || in.Spec.Source.Chart != nil || in.Spec.Source.ResolveImages || slices.ContainsFunc(in.Upload.Objects, source.IsTemplate) {
		return cmp.Or(in.Problems.Err(), err)
	}
	if _, local := in.offline(ctx, ""); local != nil {
		return local
	}
	return err
}

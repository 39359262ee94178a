package cli

import (
	"errors"
	"fmt"
	"io"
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
	files    []string
	skipWait []string
	patience duration
}

func (o *inputOptions) bind(cmd *cobra.Command) {
	bindFiles(cmd, &o.files, "A file or folder of manifests, or a file that holds an Application; - is stdin (repeatable)")
}

func bindFiles(cmd *cobra.Command, files *[]string, usage string) {
	cmd.Flags().StringArrayVarP(files, "filename", "f", nil, usage)
}

// input is an application as the user's files and flags give it.
type input struct {
	ops.Input
	name, namespace string
	// partial says that some manifests could not be read.
	partial bool
}

// read gathers all problems in input.Problems, so that the cluster can add its own.
func (o *inputOptions) read(stdin io.Reader, args []string) input {
	var in input
	if len(args) > 0 {
		in.name = args[0]
	}
	var applications []bundle.Object
	if len(o.files) > 0 {
		in.Objects, in.Problems = source.Manifests(o.files, stdin)
		in.Objects, applications = splitApplications(in.Objects)
		in.partial = len(in.Problems) > 0
	}
	if _, err := os.Stat(applicationFile); err == nil && len(applications) == 0 && !o.names(applicationFile) {
		applications = in.readApplicationFile(len(o.files) > 0)
	}

	for _, extra := range applications[min(1, len(applications)):] {
		in.add(extra.Problem("", "a second Application: the first is at "+applications[0].Origin.String(), "Deploy them one at a time."))
	}
	switch {
	case len(applications) > 0:
		in.adopt(applications[0])
	case len(o.files) == 0 && len(in.Problems) == 0:
		in.add(problem.Problem{Cause: "nothing to read: there is no -f, and no " + applicationFile + " in this folder", Fix: "Name your manifests, as in `sluice deploy shop -f k8s/`."})
	}

	if len(o.skipWait) > 0 {
		in.Spec.SkipWait = slices.Concat(in.Spec.SkipWait, o.skipWait)
	}
	if o.patience.value != nil {
		in.Spec.Patience = &metav1.Duration{Duration: *o.patience.value}
	}
	return in
}

func (o *inputOptions) names(file string) bool {
	return slices.ContainsFunc(o.files, func(f string) bool { return filepath.Clean(f) == file })
}

// readApplicationFile returns the Application in this folder, unless the command line is about another one.
func (in *input) readApplicationFile(hasFiles bool) []bundle.Object {
	objects, problems := source.Manifests([]string{applicationFile}, nil)
	others, applications := splitApplications(objects)
	if hasFiles && in.name != "" && len(applications) > 0 && applications[0].GetName() != in.name {
		return nil
	}
	in.add(problems...)
	for _, other := range others {
		in.add(other.Problem("kind", applicationFile+" may hold only an Application of "+v1alpha1.GroupVersion.String(), "Move manifests to a file that spec.source.path names."))
	}
	return applications
}

// adopt takes the Application's settings, and its source unless -f has given manifests.
func (in *input) adopt(object bundle.Object) {
	var app v1alpha1.Application
	if object.GetAPIVersion() != v1alpha1.GroupVersion.String() {
		in.add(object.Problem("apiVersion", "unknown version "+object.GetAPIVersion(), "Use "+v1alpha1.GroupVersion.String()+"."))
	}
	undecoded := source.Decode(object, &app)
	in.add(undecoded...)
	if in.name == "" {
		in.name = app.Name
		in.add(checkName(app.Name, object.Problem("metadata.name", "", "").Origin)...)
	}
	in.namespace, in.Labels, in.Annotations = app.Namespace, app.Labels, app.Annotations
	in.Spec = program.Spec{ApplicationSpec: app.Spec, Locate: func(field string) problem.Origin { return object.Problem(field, "", "").Origin }}

	from := app.Spec.Source
	beside := slices.ContainsFunc(in.Objects, func(o bundle.Object) bool { return o.Origin.File == object.Origin.File })
	var objects []bundle.Object
	var problems problem.List
	switch {
	case beside && from != v1alpha1.Source{}:
		in.add(object.Problem("spec.source", "the Application has a source, and manifests beside it in the same file", "Keep one of the two."))
	case len(in.Objects) > 0:
	case from.Path != "" && from.Inline != "":
		in.add(object.Problem("spec.source", "spec.source has both a path and inline", "Keep one of the two."))
	case from.Path != "":
		path := filepath.FromSlash(from.Path)
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(object.Origin.File), path)
		}
		objects, problems = source.Manifests([]string{path}, nil)
	case from.Inline != "":
		objects, problems = source.Parse(object.Origin.File+" (spec.source.inline)", []byte(from.Inline))
	case len(undecoded) == 0:
		in.add(object.Problem("spec.source", "spec.source names no manifests", "Set spec.source.path or spec.source.inline, or pass -f."))
	}
	// A path of "." holds the Application itself.
	objects, _ = splitApplications(objects)
	in.Objects, in.partial = append(in.Objects, objects...), in.partial || len(problems) > 0
	if in.add(problems...); len(in.Objects) == 0 && len(in.Problems) == 0 {
		in.add(object.Problem("spec.source", "spec.source holds no objects", "Point it at your manifests. To remove an application, use `sluice delete`."))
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

// compile does all the checks that need no cluster.
func (in *input) compile() (bundle.Bundle, program.Program, error) {
	if len(in.Objects) == 0 {
		return bundle.Bundle{}, program.Program{}, in.Problems.Err()
	}
	b, duplicates := bundle.New(in.Objects)
	spec := in.Spec
	// Only the cluster has the pinned releases.
	spec.Traffic.Pins = nil
	compiled, problems := program.Compile(program.Input{Spec: spec, Bundle: b})
	return compiled.Applied, compiled.Program, in.withoutEchoes(slices.Concat(in.Problems, duplicates, problems))
}

// withoutEchoes drops the complaints about missing objects, if those may be in a file that could not be read.
func (in *input) withoutEchoes(problems problem.List) error {
	return slices.DeleteFunc(problems, func(p problem.Problem) bool {
		return in.partial && strings.Contains(p.Cause, bundle.NoSuchObject)
	}).Err()
}

// submit hands the input to an operation on the cluster. Without one, what is wrong with the input is still told.
func (in *input) submit(env *environment, operation func(*engine.Engine) error) error {
	if in.name == "" && len(in.Objects) > 0 {
		in.add(problem.Problem{Cause: "the application has no name", Fix: fmt.Sprintf("Give it one, as in `sluice deploy shop -f k8s/`, or write a %s.", applicationFile)})
	}
	err := in.Problems.Err()
	if len(in.Objects) > 0 && (err == nil || len(checkName(in.name, problem.Origin{})) == 0) {
		var e *engine.Engine
		if e, err = env.engine(in.name, in.namespace); err == nil {
			var problems problem.List
			if err = operation(e); err == nil || errors.As(err, &problems) {
				return in.withoutEchoes(problems)
			}
		}
	}
	_, _, local := in.compile()
	if local != nil {
		return local
	}
	return err
}

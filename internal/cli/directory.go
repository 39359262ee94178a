package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cli/view"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/source"
)

// selectApplication returns the name of the application that a command addresses, and the namespace that ./sluice.yaml gives it,
// if any. Every command must look where `sluice deploy` put the application, and not at one of the same name elsewhere.
func (env *environment) selectApplication(cmd *cobra.Command, args []string) (types.NamespacedName, error) {
	inFile, problems := applicationInDirectory()
	hasNamespaceFlag := env.overrides.Context.Namespace != ""
	switch {
	case len(args) == 0 && len(problems) > 0:
		return types.NamespacedName{}, problems.Err()
	case len(args) == 0 && inFile.Name == "":
		return types.NamespacedName{}, problem.New("no application is named, and there is no "+applicationFile+" in this directory",
			fmt.Sprintf("Pass a name, as in `%s shop`. `sluice list` lists the applications.", cmd.CommandPath()))
	case len(args) > 0 && (hasNamespaceFlag || args[0] != inFile.Name):
		if !hasNamespaceFlag && inFile.Name == "" && len(problems) > 0 {
			env.warn("no namespace is taken from " + applicationFile + ", because it cannot be read: " + problems[0].String())
		}
		return types.NamespacedName{Name: args[0]}, nil
	}
	if inFile.Namespace != "" && !hasNamespaceFlag {
		view.For(env.Err).Note("Using namespace " + inFile.Namespace + ", from " + applicationFile + ".")
	}
	return inFile, nil
}

// applicationInDirectory returns the name and namespace in ./sluice.yaml, as far as they can be read, and the mistakes in that file.
// Both results are empty if there is no such file. It does not read the source that the file names.
func applicationInDirectory() (types.NamespacedName, problem.List) {
	object, problems := objectInDirectory()
	if object.Unstructured == nil {
		return types.NamespacedName{}, problems
	}
	return types.NamespacedName{Name: object.GetName(), Namespace: object.GetNamespace()}, problems
}

// objectInDirectory returns the Application or Pipeline in ./sluice.yaml, or the zero value if there is none.
func objectInDirectory() (bundle.Object, problem.List) {
	if _, err := os.Lstat(applicationFile); errors.Is(err, fs.ErrNotExist) {
		return bundle.Object{}, nil
	}
	objects, problems := source.Manifests([]string{applicationFile}, nil)
	_, applications := splitApplications(objects)
	if len(applications) == 0 && len(problems) == 0 {
		problems = problem.List{{
			Origin: problem.Origin{File: applicationFile}, Cause: "it has no Application of " + v1alpha1.GroupVersion.String(),
			Fix: "Add one, as `sluice init` writes it, or pass the application's name.",
		}}
	}
	if len(applications) == 0 {
		return bundle.Object{}, problems
	}
	first := applications[0]
	for _, extra := range applications[1:] {
		problems = append(problems, extra.Problem("", "found a second Application; the first is at "+first.Origin.String(),
			"Keep one Application in this file, or pass the application's name."))
	}
	// Decoding finds a misspelled field. Without it, `namspace: prod` would send the command to the kubeconfig's namespace.
	if !isPipeline(first) {
		problems = append(problems, source.Decode(first, &v1alpha1.Application{})...)
	}
	return first, slices.Concat(problems, checkName(first.GetName(), first.OriginOf("metadata.name")))
}

// Package scaffold implements `sluice init`. It searches a project directory for a Helm chart, a kustomization, an OpenShift Template
// or plain manifests, and generates a commented sluice.yaml that deploys what it finds.
package scaffold

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/render"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/source/helm"
	"sluice.dev/sluice/internal/source/openshift"
	"sluice.dev/sluice/internal/spec"
)

// maxSearchDepth is how many levels of subdirectories are searched. Projects keep their manifests near the top.
const maxSearchDepth = 3

//go:embed sluice.yaml.tmpl
var fileTemplateText string

var (
	fileTemplate          = parseTemplate(fileTemplateText)
	invalidNameCharacters = regexp.MustCompile(`[^a-z0-9]+`)
	// skippedDirectories contain manifests that the project does not deploy.
	skippedDirectories = []string{"node_modules", "vendor", "testdata"}
)

// Draft describes the source that was found in a project, and fills both sluice.yaml.tmpl and the JSON output of `sluice init`.
// For example, a directory shop/ with a chart in deploy/chart gives {Name: "shop", Path: "deploy/chart", Kind: "a Helm chart"}.
type Draft struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// Kind says what Path is, as in "a Helm chart".
	Kind string `json:"kind"`
	// Others are the paths of the other sources that were found.
	Others []string `json:"others,omitempty"`

	ValuesFiles []string              `json:"-"`
	Chart       bool                  `json:"-"`
	Parameters  []openshift.Parameter `json:"-"`
	// Problems lists the problems that a deploy would report, such as a required parameter without a value.
	Problems []string `json:"needs,omitempty"`
	// Workload is the kind/name that the commented-out hook in sluice.yaml uses.
	Workload string `json:"-"`
}

// Discover searches a directory for sources, and describes the one nearest to the top. If name is empty, it is derived from the directory.
func Discover(ctx context.Context, dir, name string) (Draft, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return Draft{}, err
	}
	found := findSources(dir, ".", 0)
	if len(found) == 0 {
		return Draft{}, problem.List{{
			Origin: problem.Origin{File: dir}, Cause: "there is no chart, kustomization, Template or manifest here",
			Fix: "Run `sluice init` in your project's directory. If it skipped your manifests, `sluice render -f PATH` shows why.",
		}}
	}
	derived := strings.Trim(invalidNameCharacters.ReplaceAllString(strings.ToLower(filepath.Base(absolute)), "-"), "-")
	derived = strings.TrimRight(derived[:min(len(derived), spec.MaxApplicationName)], "-")
	d := Draft{Name: cmp.Or(name, derived, "app"), Path: found[0], Others: found[1:], Workload: "deployment/NAME"}
	if err := d.inspect(ctx, dir); err != nil {
		d.Problems = strings.Split(err.Error(), "\n")
	}
	return d, nil
}

// findSources returns the sources at or below path, relative to root, with the least deeply nested first.
func findSources(root, path string, depth int) []string {
	full := filepath.Join(root, path)
	if source.FindKustomization(full) != "" || helm.IsChart(full) || isManifestRoot(full) {
		return []string{filepath.ToSlash(path)}
	}
	var found []string
	entries, _ := os.ReadDir(full) // This fails for a file, which has no entries to search.
	for _, entry := range entries {
		name := entry.Name()
		skipped := strings.HasPrefix(name, ".") || slices.Contains(skippedDirectories, name)
		if depth < maxSearchDepth && !skipped && (entry.IsDir() || source.HasManifestExtension(name)) {
			found = append(found, findSources(root, filepath.Join(path, name), depth+1)...)
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return found
}

// isManifestRoot reports whether a path contains manifests and nothing invalid. It is false if all the manifests are in one
// subdirectory, because that subdirectory is then the better source.
func isManifestRoot(path string) bool {
	objects, problems := source.Manifests([]string{path}, nil)
	if len(problems) > 0 {
		return false
	}
	var subdirectories []string
	for _, object := range objects {
		relative, _ := filepath.Rel(path, object.Origin.File)
		first, _, nested := strings.Cut(filepath.ToSlash(relative), "/")
		if !nested {
			return true
		}
		subdirectories = append(subdirectories, first)
	}
	return len(slices.Compact(subdirectories)) > 1
}

// inspect reads and renders the source to fill in the rest of the draft. It returns the error that a deploy would report.
func (d *Draft) inspect(ctx context.Context, dir string) error {
	path := filepath.Join(dir, d.Path)
	request := render.Request{Name: d.Name, Namespace: "default", Number: 1, Fetcher: render.LocalFetcher()}
	var err error
	switch {
	case source.FindKustomization(path) != "":
		d.Kind = "a kustomization"
		var problems problem.List
		request.Upload.Objects, problems = source.Kustomize(path)
		err = problems.Err()
	case helm.IsChart(path):
		d.Kind = "a Helm chart"
		d.Chart = true
		request.Upload.Chart, err = request.Fetcher.Load(ctx, path)
		d.ValuesFiles = findValuesFiles(dir, d.Path)
	default:
		d.Kind = "manifests"
		request.Upload.Objects, _ = source.Manifests([]string{path}, nil) // findSources has checked that they are valid.
		for _, object := range slicesx.Filter(request.Upload.Objects, source.IsTemplate) {
			d.Kind = "an OpenShift Template"
			d.Parameters = append(d.Parameters, openshift.ParametersOf(object)...)
		}
	}
	if err != nil {
		return err
	}
	result, err := render.Render(ctx, request)
	// A Deployment comes last, so it is preferred to a StatefulSet.
	for _, kind := range []string{bundle.StatefulSet.Kind, bundle.Deployment.Kind} {
		if workload, found := slicesx.Find(result.Objects, func(o bundle.Object) bool { return o.GetKind() == kind }); found {
			d.Workload = workload.Ref().String()
		}
	}
	return err
}

// findValuesFiles returns the values files in the project directory and in the chart's directory, except the chart's own values.yaml.
func findValuesFiles(dir, chart string) []string {
	var files []string
	for _, subdirectory := range slices.Compact([]string{".", chart}) {
		// The directory is not part of the pattern, because its name may contain glob characters such as brackets.
		names, _ := fs.Glob(os.DirFS(filepath.Join(dir, subdirectory)), "*values*.y*ml")
		for _, name := range names {
			if subdirectory != chart || name != "values.yaml" {
				files = append(files, filepath.ToSlash(filepath.Join(subdirectory, name)))
			}
		}
	}
	return files
}

// File returns the content of sluice.yaml.
func (d Draft) File() ([]byte, error) { return execute(fileTemplate, d) }

func parseTemplate(text string) *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"quote": strconv.Quote}).Parse(text))
}

func execute[T Draft | PipelineDraft](t *template.Template, draft T) ([]byte, error) {
	var file bytes.Buffer
	if err := t.Execute(&file, draft); err != nil {
		return nil, fmt.Errorf("writing sluice.yaml: %w", err)
	}
	return file.Bytes(), nil
}

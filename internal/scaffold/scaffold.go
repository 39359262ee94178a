// Package scaffold looks at a folder, and drafts its sluice.yaml.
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
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/source/helm"
	"sluice.dev/sluice/internal/source/openshift"
)

// Projects keep their manifests near the top.
const deepest = 3

//go:embed sluice.yaml.tmpl
var text string

var (
	layout     = template.Must(template.New("").Funcs(template.FuncMap{"quote": strconv.Quote}).Parse(text))
	notInNames = regexp.MustCompile(`[^a-z0-9]+`)
	// foreignFolders hold files that are not the project's own.
	foreignFolders = []string{"node_modules", "vendor", "testdata"}
)

// Draft is what was found in a folder.
type Draft struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// Kind says what Path is, as in "a Helm chart".
	Kind string `json:"kind"`
	// Others are further sources in the folder.
	Others []string `json:"others,omitempty"`

	ValuesFiles []string              `json:"-"`
	Chart       bool                  `json:"-"`
	Parameters  []openshift.Parameter `json:"-"`
	// Needs says what a deploy would still ask for.
	Needs []string `json:"needs,omitempty"`
	// Workload is the one that the examples name.
	Workload string `json:"-"`
}

// Look finds the source in a folder. The name is that of the folder unless given.
func Look(ctx context.Context, folder, name string) (Draft, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return Draft{}, err
	}
	found := sourcesIn(folder, ".", 0)
	if len(found) == 0 {
		return Draft{}, problem.List{{
			Origin: problem.Origin{File: folder}, Cause: "there is no chart, kustomization, Template or manifest here",
			Fix: "Run it in the folder of your project; `sluice render -f PATH` says what is wrong with files that it has passed over.",
		}}
	}
	own := strings.Trim(notInNames.ReplaceAllString(strings.ToLower(filepath.Base(absolute)), "-"), "-")
	d := Draft{Name: cmp.Or(name, strings.TrimRight(own[:min(len(own), 53)], "-"), "app"), Path: found[0], Others: found[1:], Workload: "deployment/NAME"}
	d.describe(ctx, folder)
	return d, nil
}

// sourcesIn returns the paths that could each be a source, the nearest first.
func sourcesIn(root, path string, depth int) []string {
	full := filepath.Join(root, path)
	if source.KustomizationIn(full) != "" || helm.IsChart(full) {
		return []string{filepath.ToSlash(path)}
	}
	if objects, problems := source.Manifests([]string{full}, nil); len(objects) > 0 && len(problems) == 0 && !inOneSubfolder(full, objects) {
		return []string{filepath.ToSlash(path)}
	}
	var found []string
	entries, _ := os.ReadDir(full) // a file has none
	for _, entry := range entries {
		manifest := slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(entry.Name()))
		if depth < deepest && (entry.IsDir() || manifest) && !strings.HasPrefix(entry.Name(), ".") && !slices.Contains(foreignFolders, entry.Name()) {
			found = append(found, sourcesIn(root, filepath.Join(path, entry.Name()), depth+1)...)
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	return found
}

// inOneSubfolder reports whether a folder has its manifests in just one of its folders, which is then the better path.
func inOneSubfolder(folder string, objects []bundle.Object) bool {
	var parts []string
	for _, object := range objects {
		relative, _ := filepath.Rel(folder, object.Origin.File)
		first, _, nested := strings.Cut(filepath.ToSlash(relative), "/")
		if !nested {
			return false
		}
		parts = append(parts, first)
	}
	return len(slices.Compact(parts)) == 1
}

func (d *Draft) describe(ctx context.Context, folder string) {
	path := filepath.Join(folder, d.Path)
	request := render.Request{Name: d.Name, Namespace: "default", Revision: 1, Reach: render.FromHere()}
	var err error
	switch {
	case source.KustomizationIn(path) != "":
		var problems problem.List
		request.Upload.Objects, problems = source.Kustomize(path)
		d.Kind, err = "a kustomization", problems.Err()
	case helm.IsChart(path):
		d.Kind, d.Chart = "a Helm chart", true
		request.Upload.Chart, err = request.Reach.Load(ctx, path)
		d.ValuesFiles = valuesFiles(folder, d.Path)
	default:
		d.Kind = "manifests"
		request.Upload.Objects, _ = source.Manifests([]string{path}, nil) // they have been read without a problem
		for _, object := range request.Upload.Objects {
			if source.IsTemplate(object) {
				d.Kind, d.Parameters = "an OpenShift Template", append(d.Parameters, openshift.ParametersOf(object)...)
			}
		}
	}
	var result render.Result
	if err == nil {
		result, err = render.Render(ctx, request)
	}
	if err != nil {
		d.Needs = strings.Split(err.Error(), "\n")
	}
	for _, kind := range []string{bundle.StatefulSet.Kind, bundle.Deployment.Kind} {
		if i := slices.IndexFunc(result.Objects, func(o bundle.Object) bool { return o.GetKind() == kind && !o.IsHook() }); i >= 0 {
			d.Workload = result.Objects[i].Ref().String()
		}
	}
}

// valuesFiles returns the files of values in the folder and in its chart, but for the chart's defaults.
func valuesFiles(folder, chart string) []string {
	var files []string
	for _, place := range slices.Compact([]string{".", chart}) {
		// The folder stays out of the pattern, as its name may have brackets.
		names, _ := fs.Glob(os.DirFS(filepath.Join(folder, place)), "*values*.y*ml")
		for _, name := range names {
			if place != chart || name != "values.yaml" {
				files = append(files, filepath.ToSlash(filepath.Join(place, name)))
			}
		}
	}
	return files
}

// File returns the text of sluice.yaml.
func (d Draft) File() ([]byte, error) {
	var file bytes.Buffer
	if err := layout.Execute(&file, d); err != nil {
		return nil, fmt.Errorf("writing sluice.yaml: %w", err)
	}
	return file.Bytes(), nil
}

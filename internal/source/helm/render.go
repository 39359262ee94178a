package helm

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/common"
	commonutil "helm.sh/helm/v4/pkg/chart/common/util"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/workload/field"
)

// Cluster is what a chart may ask of the cluster.
type Cluster interface {
	Capabilities() (version string, kinds []schema.GroupVersionKind, err error)
	Lookup(ctx context.Context, kind schema.GroupVersionKind, namespace, name string) (map[string]any, error)
}

// Release is all that a chart is rendered from.
type Release struct {
	Chart           bundle.Chart
	Values          bundle.Values
	LocateValue     func(path []string) problem.Origin `json:"-"`
	Name, Namespace string
	Revision        int
	Upgrade         bool
	// Cluster is nil to render as helm template does.
	Cluster Cluster `json:"-"`
	// Get returns what a values schema refers to.
	Get func(ctx context.Context, address string) (string, error) `json:"-"`
	// Isolate, which needs a Cluster, has it rendered in a process of its own.
	Isolate bool `json:"-"`
}

type renderer struct{ Release }

// Render returns a chart's objects, with its hooks and the CRDs of crds/, and its notes.
func Render(ctx context.Context, release Release) ([]bundle.Object, string, error) {
	if release.Isolate {
		return renderInChild(ctx, release)
	}
	r := renderer{release}
	c, err := load(r.Chart)
	if err != nil {
		return nil, "", err
	}
	given, _ := Overrides{}.Over(r.Values) // a copy, as templates may write to it
	if err := r.prepare(c, given); err != nil {
		return nil, "", err
	}
	objects, problems := r.crds(c)
	capabilities, err := r.capabilities(c, objects)
	if err != nil {
		return nil, "", err
	}
	options := common.ReleaseOptions{Name: r.Name, Namespace: r.Namespace, Revision: r.Revision, IsInstall: !r.Upgrade, IsUpgrade: r.Upgrade}
	top, err := commonutil.ToRenderValuesWithSchemaValidation(c, given, options, capabilities, true)
	if err != nil {
		return nil, "", r.explain(err)
	}
	values, _ := top["Values"].(common.Values)
	if problems = append(problems, r.checkSchema(ctx, c, values, nil)...); len(problems) > 0 {
		return nil, "", problems.Err()
	}
	files, err := r.execute(ctx, c, top)
	if err != nil {
		return nil, "", err
	}
	var rendered []bundle.Object
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !strings.HasSuffix(name, "NOTES.txt") {
			found, flaws := r.parse(name, files[name])
			rendered, problems = append(rendered, found...), append(problems, flaws...)
		}
	}
	// Among hooks of one weight and name, this is the order.
	slices.SortStableFunc(rendered, func(a, b bundle.Object) int { return rank(a) - rank(b) })
	objects = slices.DeleteFunc(objects, func(crd bundle.Object) bool {
		return slices.ContainsFunc(rendered, func(o bundle.Object) bool { return o.Ref() == crd.Ref() })
	})
	return append(objects, rendered...), files[path.Join(c.Name(), "templates", "NOTES.txt")], problems.Err()
}

func rank(object bundle.Object) int {
	if at := slices.Index(releaseutil.InstallOrder, object.GetKind()); at >= 0 {
		return at
	}
	return len(releaseutil.InstallOrder)
}

func (r renderer) prepare(c *chart.Chart, values map[string]any) error {
	if c.Metadata.Type == "library" {
		return refuse(r.Chart.Place, "this is a library chart, which has no objects", "Deploy a chart that uses it.")
	}
	if absent := missing(c); len(absent) > 0 {
		return refuse(r.Chart.Place, "the dependency "+absent[0].Name+" is not in its charts/", "Run `helm dependency build` before `helm package`.")
	}
	if err := chartutil.ProcessDependencies(c, values); err != nil {
		return r.explain(err)
	}
	return nil
}

// crds returns the objects of the crds folders. Dependencies often bring the same one.
func (r renderer) crds(c *chart.Chart) ([]bundle.Object, problem.List) {
	var objects []bundle.Object
	var problems problem.List
	for _, file := range c.CRDObjects() {
		found, flaws := r.parse(file.Filename, string(file.File.Data))
		problems = append(problems, flaws...)
		for _, object := range found {
			if object.Ref().GroupKind() == bundle.CRD {
				_ = unstructured.SetNestedField(object.Object, "true", "metadata", "annotations", v1alpha1.ChartCRDAnnotation) // they have been checked
			}
			if !slices.ContainsFunc(objects, func(o bundle.Object) bool { return o.Ref() == object.Ref() }) {
				objects = append(objects, object)
			}
		}
	}
	return objects, problems
}

func (r renderer) capabilities(c *chart.Chart, crds []bundle.Object) (*common.Capabilities, error) {
	capabilities := common.DefaultCapabilities.Copy()
	if r.Cluster != nil {
		version, kinds, err := r.Cluster.Capabilities()
		if err != nil {
			return nil, err
		}
		parsed, err := common.ParseKubeVersion(version)
		if err != nil {
			return nil, fmt.Errorf("reading the cluster's version: %w", err)
		}
		// Helm has installed these by the time that it renders.
		for _, crd := range crds {
			for _, name := range field.All[string](crd.Object, "spec.versions.name") {
				kinds = append(kinds, schema.GroupVersionKind{Group: field.Get[string](crd.Object, "spec.group"), Version: name, Kind: field.Get[string](crd.Object, "spec.names.kind")})
			}
		}
		var names []string
		for _, kind := range kinds {
			names = append(names, kind.GroupVersion().String(), kind.GroupVersion().String()+"/"+kind.Kind)
		}
		capabilities.KubeVersion, capabilities.APIVersions = *parsed, slices.Compact(slices.Sorted(slices.Values(names)))
	}
	if wanted := c.Metadata.KubeVersion; wanted != "" && !chartutil.IsCompatibleRange(wanted, capabilities.KubeVersion.String()) {
		return nil, refuse(path.Join(r.Chart.Place, chartFile), fmt.Sprintf("the chart needs Kubernetes %s, and this is %s", wanted, capabilities.KubeVersion.Version), "Pick another version of the chart.")
	}
	return capabilities, nil
}

func (r renderer) execute(ctx context.Context, c *chart.Chart, top common.Values) (map[string]string, error) {
	var e engine.Engine
	// A template's error does not say whether it was the cluster's.
	var trouble error
	if r.Cluster != nil {
		e.CustomTemplateFuncs = template.FuncMap{"lookup": func(apiVersion, kind, namespace, name string) (map[string]any, error) {
			var found map[string]any
			if trouble = ctx.Err(); trouble == nil {
				found, trouble = r.Cluster.Lookup(ctx, schema.FromAPIVersionAndKind(apiVersion, kind), namespace, name)
			}
			return found, trouble
		}}
	}
	files, err := e.RenderWithContext(ctx, c, top)
	switch {
	case trouble != nil:
		return nil, fmt.Errorf("the chart's lookup: %w", trouble)
	case err != nil:
		return nil, r.explain(err)
	}
	size := 0
	for _, text := range files {
		if size += len(text); size > source.MaxInputBytes {
			return nil, refuse(r.Chart.Place, fmt.Sprintf("what it renders is over the limit of %d MiB", source.MaxInputBytes>>20), "Check its values.")
		}
	}
	return files, nil
}

func (r renderer) parse(name, text string) ([]bundle.Object, problem.List) {
	documents := releaseutil.SplitManifests(text)
	var ordered []string
	for i := range len(documents) {
		ordered = append(ordered, documents["manifest-"+strconv.Itoa(i)])
	}
	return source.Rendered(r.fileOf(name), ordered)
}

// fileOf turns Helm's name of a file, which begins with that of the chart, into a path.
func (r renderer) fileOf(name string) string {
	_, inside, _ := strings.Cut(name, "/")
	return path.Join(r.Chart.Place, inside)
}

var (
	templatePlace = regexp.MustCompile(`([^\s():"]+/templates/[^\s():"]+):(\d+)(?::\d+)?`)
	errorFrame    = regexp.MustCompile(`executing "[^"]*" |error calling (?:include|tpl):\s*`)
)

// explain places an error at the innermost template that it names, and hides the user's values in it.
func (r renderer) explain(err error) error {
	origin, text := problem.Origin{File: r.Chart.Place}, err.Error()
	if places := templatePlace.FindAllStringSubmatchIndex(text, -1); places != nil {
		last := places[len(places)-1]
		// What follows the place in a chart's own message is prose.
		if strings.HasPrefix(text, "execution error at") {
			last = places[0]
		}
		origin.File = r.fileOf(text[last[2]:last[3]])
		origin.Line, _ = strconv.Atoi(text[last[4]:last[5]])
		text = strings.TrimLeft(text[last[1]:], "): \n")
	}
	text = bundle.MaskOfTexts(texts(map[string]any(r.Values))).Hide(errorFrame.ReplaceAllString(text, ""))
	return problem.List{{Origin: origin, Cause: strings.Join(strings.Fields(text), " "), Fix: "Correct the values, or the template."}}
}

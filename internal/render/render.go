// Package render turns a source into an application's objects. It reads no file: all that it needs is uploaded, fetched, or in the cluster.
package render

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/source/helm"
	"sluice.dev/sluice/internal/source/image"
	"sluice.dev/sluice/internal/workload/field"
)

// Reach is how repositories and registries are reached.
type Reach = helm.Fetcher

// FromHere returns the reach of a person at this machine.
func FromHere() Reach {
	transport, _ := http.DefaultTransport.(*http.Transport)
	return Reach{Transport: transport, UserLogins: true}
}

// Request is all that is rendered from.
type Request struct {
	// Upload has the chart, even if that was fetched, and all of the values.
	Upload          bundle.Upload
	Images          map[string]string
	ResolveImages   bool
	Name, Namespace string
	Revision        int
	Upgrade         bool
	// Generated holds the parameters that earlier releases have generated.
	Generated map[string]string
	// Cluster is nil to render for none in particular.
	Cluster helm.Cluster
	Reach   Reach
}

// Result is a rendered source. Its objects may still lack their namespace.
type Result struct {
	Objects  []bundle.Object
	Extras   bundle.Extras
	Warnings []string
	// Fresh names the parameters that have just been generated, and that the objects use.
	Fresh []string
}

// Render returns a problem.List if the source is wrong, along with those of its objects that are not.
func Render(ctx context.Context, r Request) (Result, error) {
	var result Result
	var templates []bundle.Object
	for _, object := range r.Upload.Objects {
		if source.IsTemplate(object) {
			templates = append(templates, object)
			continue
		}
		if len(r.Images) > 0 || r.ResolveImages {
			object.Unstructured = object.DeepCopy()
		}
		result.Objects = append(result.Objects, object)
	}
	var problems problem.List
	for _, part := range []func() error{
		func() error { return r.chart(ctx, &result) },
		func() error { return r.templates(ctx, templates, &result) },
	} {
		err := part()
		if found, ok := errors.AsType[problem.List](err); ok {
			problems = append(problems, found...)
		} else if err != nil {
			return result, err
		}
	}
	// Among too few objects, a name that matches none would be no mistake.
	if unmatched := image.Replace(result.Objects, r.Images); len(problems) == 0 {
		problems = unmatched
	}
	if r.ResolveImages && len(problems) == 0 {
		resolver := image.Resolver{Transport: r.Reach.Transport, UserLogins: r.Reach.UserLogins, PullSecrets: r.pullSecrets(ctx, result.Objects)}
		if err := resolver.Pin(ctx, result.Objects); err != nil {
			return result, err
		}
	}
	result.separateHooks()
	result.Extras.Upgrade = r.Upgrade && len(result.Extras.Hooks)+len(r.Upload.Chart.Files) > 0
	if len(result.Objects)+len(result.Extras.Hooks)+len(problems) == 0 {
		return result, problem.New("the source gives no objects", "Check its values. To remove an application, use `sluice delete`.")
	}
	return result, problems.Err()
}

func (r Request) chart(ctx context.Context, result *Result) error {
	if len(r.Upload.Chart.Files) == 0 {
		if len(r.Upload.Values) > 0 {
			return problem.New("there are values, and no chart that would read them", "Name a chart with --chart. A Template takes --param, and any source takes --image.")
		}
		return nil
	}
	locate := r.Upload.LocateValue
	if locate == nil {
		locate = helm.Overrides{}.Locate
	}
	result.Extras.Chart = helm.NameOf(r.Upload.Chart)
	objects, notes, err := helm.Render(ctx, helm.Release{
		Chart: r.Upload.Chart, Values: r.Upload.Values, LocateValue: locate,
		Name: r.Name, Namespace: r.Namespace, Revision: r.Revision, Upgrade: r.Upgrade, Cluster: r.Cluster, Get: r.Reach.Get, Isolate: r.Reach.Isolate,
	})
	result.Objects = append(result.Objects, objects...)
	result.note(notes)
	return err
}

func (result *Result) note(text string) {
	result.Extras.Notes = strings.TrimSpace(result.Extras.Notes + "\n\n" + text)
}

// separateHooks also serves manifests that helm template has printed.
func (result *Result) separateHooks() {
	result.Objects = slices.DeleteFunc(result.Objects, func(object bundle.Object) bool {
		if object.IsHook() {
			result.Extras.Hooks = append(result.Extras.Hooks, object)
		}
		return object.IsHook()
	})
}

// pullSecrets returns the logins that the pods would pull with. One that cannot be read is only one less to try.
func (r Request) pullSecrets(ctx context.Context, objects []bundle.Object) [][]byte {
	names := field.All[string](r.lookUp(ctx, bundle.Account, "default"), "imagePullSecrets.name")
	for _, object := range objects {
		for _, path := range []string{"", "spec.", "spec.template.spec.", "spec.jobTemplate.spec.template.spec."} {
			names = append(names, field.All[string](object.Object, path+"imagePullSecrets.name")...)
		}
	}
	var configs [][]byte
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		var data map[string][]byte
		if i := slices.IndexFunc(objects, func(o bundle.Object) bool { return o.Ref().GroupKind() == bundle.Secret && o.GetName() == name }); i >= 0 {
			data = bundle.SecretBytes(objects[i].Unstructured)
		} else {
			data = r.liveSecret(ctx, name)
		}
		configs = append(configs, data[corev1.DockerConfigJsonKey])
	}
	return configs
}

func (r Request) liveSecret(ctx context.Context, name string) map[string][]byte {
	return bundle.SecretBytes(&unstructured.Unstructured{Object: r.lookUp(ctx, bundle.Secret, name)})
}

// lookUp returns an object of the application's namespace, or nothing if it cannot be had.
func (r Request) lookUp(ctx context.Context, kind schema.GroupKind, name string) map[string]any {
	if r.Cluster == nil || name == "" {
		return nil
	}
	found, _ := r.Cluster.Lookup(ctx, kind.WithVersion("v1"), r.Namespace, name)
	return found
}

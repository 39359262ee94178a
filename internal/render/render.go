// Package render turns an upload into an application's objects. An upload is the source as the user gave it: manifests, OpenShift
// Templates with their parameters, and a Helm chart with its values.
//
// It reads no source files. Everything comes from the upload, the network or the cluster, so the CLI and the controller render alike.
package render

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/source/helm"
	"sluice.dev/sluice/internal/source/image"
	"sluice.dev/sluice/internal/spec"
)

// Fetcher holds the transport and credential settings for requests to chart repositories and image registries.
type Fetcher = helm.Fetcher

// LocalFetcher returns a fetcher that uses the Helm and Docker credentials on this machine.
func LocalFetcher() Fetcher {
	transport, _ := http.DefaultTransport.(*http.Transport)
	return Fetcher{Transport: transport, UseLocalCredentials: true}
}

// Request is the input of Render. For example, `sluice deploy shop --chart ./chart --set replicas=3 --image api=example.test/api:2`
// gives a Request with the Name "shop", an Upload with the chart's files and the value replicas, and a Spec with one image.
type Request struct {
	// Upload must already contain the charts, even those from repositories, and all of the user's values.
	Upload bundle.Upload
	// Spec names the sources, and says which images to replace and to resolve.
	Spec spec.Spec
	// Name and Namespace are those of the application, and Number is that of the release.
	Name, Namespace string
	Number          int
	// Lifecycles says, by the name of a source, whether its chart sees an upgrade, and which revision. The default is an install.
	Lifecycles map[string]bundle.Lifecycle
	// Generated holds the Template parameters that were generated for earlier releases.
	Generated map[string]string
	// Cluster may be nil, to render without a cluster.
	Cluster helm.Cluster
	Fetcher Fetcher
	// KubeVersion is the Kubernetes version that a chart sees if Cluster is nil. It may be empty.
	KubeVersion string
}

// Result is the output of Render.
type Result struct {
	// Objects excludes Helm hooks, which are in Extras. An object has no namespace unless its source sets one.
	Objects  []bundle.Object
	Extras   bundle.Extras
	Warnings []string
	// ImageDigests has the digest that each image tag was resolved to.
	ImageDigests map[string]string
	// NewlyGenerated lists the Template parameters that were generated for the first time, and whose values appear in the objects.
	NewlyGenerated []string
}

// Render renders each source, applies the patches, replaces and pins images, and separates the Helm hooks from the other objects.
// If the input has mistakes, the error is a problem.List, and the Result still has the valid objects.
func Render(ctx context.Context, r Request) (Result, error) {
	var result Result
	if problems := r.Spec.ValidateSources(); len(problems) > 0 {
		return result, problems.Err()
	}
	problems, err := r.renderSources(ctx, &result)
	if err != nil {
		return result, err
	}
	if tooMany := source.CheckObjectCount("", len(result.Objects)); len(tooMany) > 0 {
		return Result{}, tooMany
	}
	// If some objects failed to render, a patch or an --image that matches nothing may be meant for one of them, so it is not reported.
	editProblems := r.edit(&result)
	if len(problems) == 0 {
		problems = editProblems
	}
	objects, argoProblems := convertArgoHooks(result.Objects, r.Number)
	result.Objects = objects
	problems = slices.Concat(problems, argoProblems, result.mergeRepeatedEntries(), checkHookNames(result.Objects, r.Namespace))
	for _, object := range result.Objects {
		problems = append(problems, source.CheckNotEncrypted(object)...)
	}
	if len(problems) == 0 {
		if result.ImageDigests, err = r.pinImages(ctx, result.Objects); err != nil {
			return result, err
		}
	}
	if len(result.Objects)+len(problems) == 0 {
		return result, problem.New("the source renders no objects", "Check its values. To remove an application, use `sluice delete`.")
	}
	// Plain manifests can contain hooks too, for example if they are the output of `helm template`.
	result.Extras.Hooks = slicesx.Filter(result.Objects, bundle.Object.IsHook)
	result.Objects = slices.DeleteFunc(result.Objects, bundle.Object.IsHook)
	r.recordLifecycles(&result.Extras)
	result.Extras.Secrets = r.Upload.Secrets
	return result, result.masked(problems).Err()
}

// edit applies the patches and then replaces the images, so that --image wins over a patch.
func (r Request) edit(result *Result) (problems problem.List) {
	for _, patch := range r.Upload.Patches {
		var found problem.List
		result.Objects, found = source.ApplyPatch(result.Objects, patch, r.Namespace)
		problems = append(problems, found...)
	}
	for _, entry := range r.Spec.Sources {
		for _, p := range image.Replace(objectsOf(result.Objects, entry.Name), entry.Images) {
			p.Source = entry.Name
			problems = append(problems, p)
		}
	}
	return append(problems, image.Replace(result.Objects, r.Spec.Source.Images)...)
}

func objectsOf(objects []bundle.Object, source string) []bundle.Object {
	return slicesx.Filter(objects, func(object bundle.Object) bool { return object.Origin.Source == source })
}

// pinImages resolves the image tags of the sources that ask for it to digests.
func (r Request) pinImages(ctx context.Context, objects []bundle.Object) (map[string]string, error) {
	var pinned []bundle.Object
	for _, entry := range r.Spec.SourceEntries() {
		if entry.ResolveImages || r.Spec.Source.ResolveImages {
			pinned = append(pinned, objectsOf(objects, entry.Name)...)
		}
	}
	if len(pinned) == 0 {
		return nil, nil
	}
	resolver := image.Resolver{
		Transport: r.Fetcher.Transport, UseLocalCredentials: r.Fetcher.UseLocalCredentials, Keyring: r.keyring(ctx, objects),
		Known: r.Upload.ImageDigests,
	}
	return resolver.Pin(ctx, pinned)
}

func (r Request) recordLifecycles(extras *bundle.Extras) {
	if len(r.Spec.Sources) == 0 {
		// Upgrade is part of the bundle's digest, so it is set only if a chart or a hook depends on it.
		extras.Upgrade = r.Lifecycles[""].Upgrade && len(extras.Hooks)+len(r.Upload.Chart.Files) > 0
		extras.HelmRevisions = r.Lifecycles[""].RevisionOffset
		return
	}
	extras.Sources = map[string]bundle.Lifecycle{}
	for _, entry := range r.Spec.Sources {
		extras.Sources[entry.Name] = r.Lifecycles[entry.Name]
		extras.Upgrade = extras.Upgrade || r.Lifecycles[entry.Name].Upgrade
	}
}

// masked hides the decrypted values in problems and warnings. A chart's `fail` can print any value.
func (result *Result) masked(problems problem.List) problem.List {
	mask := bundle.MaskOf(bundle.Bundle{Extras: bundle.Extras{Secrets: result.Extras.Secrets}})
	result.Warnings = slicesx.Map(result.Warnings, mask.Redact)
	return slicesx.Map(problems, func(p problem.Problem) problem.Problem {
		p.Cause = mask.Redact(p.Cause)
		return p
	})
}

// checkHookNames reports a hook that has the name of another source's object or hook. Within one chart that is allowed.
// bundle.New reports the ordinary objects that two sources define.
func checkHookNames(objects []bundle.Object, namespace string) (problems problem.List) {
	first := map[bundle.Ref]bundle.Object{}
	for _, object := range objects {
		ref := refIn(namespace, object)
		other, seen := first[ref]
		if !seen {
			first[ref] = object
		} else if other.Origin.Source != object.Origin.Source && (object.IsHook() || other.IsHook()) {
			problems = append(problems, bundle.Duplicate(object, other))
		}
	}
	return problems
}

// refIn returns the reference of an object, with the given namespace if the object sets none.
func refIn(namespace string, object bundle.Object) bundle.Ref {
	ref := object.Ref()
	ref.Namespace = cmp.Or(ref.Namespace, namespace)
	return ref
}

// liveSecret returns the data of a Secret in the application's namespace.
func (r Request) liveSecret(ctx context.Context, name string) map[string][]byte {
	return bundle.SecretBytes(r.liveObject(ctx, bundle.Ref{Kind: bundle.Secret.Kind, Namespace: r.Namespace, Name: name}))
}

// liveObject returns an object of the core API group. The result is empty if the object does not exist or cannot be read.
func (r Request) liveObject(ctx context.Context, ref bundle.Ref) *unstructured.Unstructured {
	var live unstructured.Unstructured
	if r.Cluster != nil && ref.Name != "" {
		live.Object, _ = r.Cluster.Lookup(ctx, ref.GroupKind().WithVersion("v1"), ref.Namespace, ref.Name)
	}
	return &live
}

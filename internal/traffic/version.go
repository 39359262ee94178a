package traffic

import (
	"maps"
	"slices"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

const hashLength = 8

var budgetKind = schema.GroupKind{Group: policyv1.GroupName, Kind: "PodDisruptionBudget"}

// Version is one form of a group of workloads. It is stored with programs.
type Version struct {
	Release int32 `json:"release"`
	// Hash covers all that makes its pods what they are.
	Hash string `json:"hash"`
	// InPlace says that its objects have their own names, and its pods no version label.
	InPlace bool `json:"inPlace,omitempty"`
	// Services are as they were written.
	Services  []*unstructured.Unstructured `json:"services"`
	Workloads []Workload                   `json:"workloads"`
}

// Workload is one workload of a Version.
type Workload struct {
	// Name is as it was written; Ref, as it is applied.
	Name   string            `json:"name"`
	Ref    bundle.Ref        `json:"ref"`
	Labels map[string]string `json:"labels"`
	// Replicas is its full size. Unless that is Fixed, it is somebody else's to change.
	Replicas int32 `json:"replicas"`
	Fixed    bool  `json:"fixed,omitempty"`
}

// Label returns the value of the version label on its pods, if they have one.
func (v Version) Label() string {
	if v.InPlace {
		return ""
	}
	return v.Hash
}

func (v Version) service(ref bundle.Ref) (bundle.Object, bool) {
	i := slices.IndexFunc(v.Services, func(service *unstructured.Unstructured) bool { return bundle.RefOf(service) == ref })
	if i < 0 {
		return bundle.Object{}, false
	}
	return bundle.Object{Unstructured: v.Services[i]}, true
}

// Role is what an object is to its version.
type Role int

// The values of Role, in the order in which the objects are applied.
const (
	Configuration Role = iota
	Pods
	Budget
	// Entry is a Service that reaches one version alone.
	Entry
	Autoscaler
)

// Part is an object of a version.
type Part struct {
	bundle.Object
	Role Role
	// From is the object that it was made from.
	From bundle.Ref
}

// hash is part of the stored format: another result would replace every pod.
func (g group) hash() string {
	type made struct {
		Name          string
		Spec          map[string]any
		Configuration []v1alpha1.Digest
	}
	var all []made
	for _, object := range g.workloads {
		path, _ := workload.TemplatePath(object.Ref().GroupKind())
		template, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
		each := made{Name: object.GetName(), Spec: map[string]any{"template": template, "selector": field.Get[map[string]any](object.Object, "spec.selector")}}
		for _, config := range g.configurationOf(object) {
			each.Configuration = append(each.Configuration, bundle.Content(config))
		}
		all = append(all, each)
	}
	return bundle.Short(bundle.Sum(struct {
		Workloads []made
		Drain     *time.Duration
		Mesh      bool
	}{all, g.options.Drain, g.router == v1alpha1.RouterIstio}), hashLength)
}

func (g group) configurationOf(object bundle.Object) []bundle.Object {
	var found []bundle.Object
	for _, ref := range workload.Configuration(object) {
		if config, bundled := g.source.Get(ref); bundled {
			found = append(found, config)
		}
	}
	return found
}

// inPlace returns the group as a version whose objects keep their names.
func (g group) inPlace(release int32) Version {
	v := Version{Release: release, Hash: g.hash(), InPlace: true}
	for _, service := range g.services {
		v.Services = append(v.Services, service.Unstructured)
	}
	for _, object := range g.workloads {
		count, set, _ := unstructured.NestedInt64(object.Object, "spec", "replicas")
		w := Workload{Name: object.GetName(), Ref: object.Ref(), Labels: workload.PodLabels(object), Replicas: 1, Fixed: set && len(g.autoscalersOf(object)) == 0}
		if set {
			w.Replicas = int32(count)
		}
		v.Workloads = append(v.Workloads, w)
	}
	return v
}

func (g group) autoscalersOf(object bundle.Object) []bundle.Object {
	return slices.DeleteFunc(slices.Clone(g.source.Objects), func(other bundle.Object) bool { return bundle.ScaleTarget(other) != object.Ref() })
}

// versioned returns the group as a version of its own, and its objects.
func (g group) versioned(release int32) (Version, []Part) {
	v := g.inPlace(release)
	v.InPlace = false
	var parts []Part
	names := map[bundle.Ref]string{}
	part := func(original bundle.Object, role Role) bundle.Object {
		object := original.Renamed(bundle.Suffixed(original.GetName(), v.Hash))
		setLabels(object, map[string]string{v1alpha1.VersionLabel: v.Hash}, "metadata", "labels")
		names[original.Ref()], parts = object.GetName(), append(parts, Part{Object: object, Role: role, From: original.Ref()})
		return object
	}
	for i, original := range g.workloads {
		for _, config := range g.configurationOf(original) {
			if names[config.Ref()] == "" {
				// With the original's labels and annotations, others would take it for the original.
				duplicate := part(config, Configuration)
				duplicate.SetLabels(map[string]string{v1alpha1.VersionLabel: v.Hash})
				duplicate.SetAnnotations(nil)
				duplicate.SetFinalizers(nil)
			}
		}
		object := part(original, Pods)
		workload.RenameConfiguration(object, names)
		g.label(object, original.GetName(), v.Hash)
		v.Workloads[i].Ref, v.Workloads[i].Labels = object.Ref(), workload.PodLabels(object)
		addDrain(object, g.options.DrainOrDefault())
		for _, autoscaler := range g.autoscalersOf(original) {
			_ = unstructured.SetNestedField(part(autoscaler, Autoscaler).Object, object.GetName(), "spec", "scaleTargetRef", "name")
		}
	}
	for _, budget := range g.budgets() {
		setLabels(part(budget, Budget), map[string]string{v1alpha1.VersionLabel: v.Hash}, "spec", "selector", "matchLabels")
	}
	return v, parts
}

func (g group) label(object bundle.Object, name, hash string) {
	const longestValue = 63
	if len(name) > longestValue {
		name = bundle.Suffixed(name, "x")
	}
	own := map[string]string{v1alpha1.WorkloadLabel: name, v1alpha1.VersionLabel: hash}
	setLabels(object, own, "metadata", "labels")
	setLabels(object, own, "spec", "selector", "matchLabels")
	own[v1alpha1.VersionedKey] = "true"
	if g.router == v1alpha1.RouterIstio {
		own["app"], own["version"] = g.services[0].GetName(), hash
		for _, key := range []string{"app", "version"} {
			if _, has := workload.PodLabels(object)[key]; has {
				delete(own, key)
			}
		}
	}
	setLabels(object, own, "spec", "template", "metadata", "labels")
}

// budgets returns the disruption budgets that cover the group and nothing else. One for all versions would let every current pod be evicted.
func (g group) budgets() []bundle.Object {
	return slices.DeleteFunc(slices.Clone(g.source.Objects), func(object bundle.Object) bool {
		var budget policyv1.PodDisruptionBudget
		if object.Ref().GroupKind() != budgetKind || runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, &budget) != nil {
			return true
		}
		covered := slices.DeleteFunc(slices.Clone(g.source.Objects), func(other bundle.Object) bool {
			return !workload.LongRunning(other) || other.GetNamespace() != budget.Namespace || !selects(budget.Spec.Selector, workload.PodLabels(other))
		})
		return len(covered) == 0 || slices.ContainsFunc(covered, func(other bundle.Object) bool {
			return !slices.ContainsFunc(g.workloads, func(own bundle.Object) bool { return own.Ref() == other.Ref() })
		})
	})
}

// inPlaceBudgets returns the budgets under their own names, narrowed to the pods in place.
// As written they would count the pods of versions too, and a pod with two budgets cannot be evicted.
func (g group) inPlaceBudgets() []bundle.Object {
	budgets := g.budgets()
	for i := range budgets {
		budgets[i].Unstructured = budgets[i].DeepCopy()
		path := []string{"spec", "selector", "matchExpressions"}
		written, _, _ := unstructured.NestedSlice(budgets[i].Object, path...)
		unversioned := map[string]any{"key": v1alpha1.VersionLabel, "operator": string(metav1.LabelSelectorOpDoesNotExist)}
		_ = unstructured.SetNestedSlice(budgets[i].Object, append(written, unversioned), path...)
	}
	return budgets
}

func setLabels(object bundle.Object, more map[string]string, path ...string) {
	all, _, _ := unstructured.NestedNullCoercingStringMap(object.Object, path...)
	if all == nil {
		all = map[string]string{}
	}
	maps.Copy(all, more)
	// This fails only where a parent is no map, which the API server reports better than we could.
	_ = unstructured.SetNestedStringMap(object.Object, all, path...)
}

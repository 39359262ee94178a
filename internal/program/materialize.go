package program

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
)

// Owner is whom objects are applied for.
type Owner struct {
	Application types.NamespacedName
	Release     types.UID
}

// rolling are the kinds that replace their pods when their template changes.
var rolling = []schema.GroupKind{bundle.Deployment, bundle.StatefulSet, bundle.DaemonSet, bundle.DeploymentConfig}

// Materialize returns the objects of target.Present as they are sent to the cluster.
func Materialize(b bundle.Bundle, target Target, owner Owner) []bundle.Object {
	configuration, autoscalers := configurationDigests(b), map[bundle.Ref]bundle.Ref{}
	for _, object := range b.Objects {
		if target := bundle.ScaleTarget(object); target.Name != "" {
			autoscalers[target] = object.Ref()
		}
	}
	for _, node := range target.Present {
		// Pods that start on what an earlier release left must be replaced once it is brought up to date.
		if _, ok := configuration[node.Ref]; ok && node.Mode == Create {
			configuration[node.Ref] = bundle.Sum("as it was")
		}
	}
	objects := make([]bundle.Object, len(target.Present))
	for i, node := range target.Present {
		written, _ := b.Get(node.Ref)
		if node.Form != nil {
			written.Unstructured = node.Form
		}
		object := written
		if node.Mode != Await {
			object.Unstructured = written.DeepCopy()
			adapt(object, node.Mode, configuration)
			if autoscaler, ok := autoscalers[node.Ref]; ok {
				set(object, autoscaler.String(), "metadata", "annotations", v1alpha1.AutoscalerAnnotation)
			}
			mark(object, owner)
		}
		objects[i] = object
	}
	return objects
}

func adapt(object bundle.Object, mode Mode, configuration map[bundle.Ref]v1alpha1.Digest) {
	switch kind := object.Ref().GroupKind(); {
	case kind == bundle.Secret:
		// Server-side apply never removes a key that came in as stringData.
		if data := bundle.SecretData(object.Unstructured); len(data) > 0 {
			_ = unstructured.SetNestedStringMap(object.Object, data, "data")
		}
		delete(object.Object, "stringData")
	case kind == bundle.Job:
		set(object, string(work(object)), "metadata", "annotations", v1alpha1.WorkAnnotation)
		if mode == Run {
			// A Job that vanished while no driver ran could not be told from one that never started.
			unstructured.RemoveNestedField(object.Object, "spec", "ttlSecondsAfterFinished")
		}
	case slices.Contains(rolling, kind):
		if read := string(readBy(object, configuration)); read != "" && read != object.Annotation(v1alpha1.AdoptedConfigurationAnnotation) {
			set(object, read, "spec", "template", "metadata", "annotations", v1alpha1.ConfigurationAnnotation)
		}
	}
}

// readBy returns the digest of the configuration that a workload's pods read, or "" if they read none.
func readBy(object bundle.Object, configuration map[bundle.Ref]v1alpha1.Digest) v1alpha1.Digest {
	var read []v1alpha1.Digest
	for _, ref := range workload.Configuration(object) {
		if digest, ok := configuration[ref]; ok {
			read = append(read, digest)
		}
	}
	if len(read) == 0 {
		return ""
	}
	return bundle.Sum(read)
}

func mark(object bundle.Object, owner Owner) {
	// Objects exported from a cluster carry the marks of their last release.
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", v1alpha1.DigestAnnotation)
	set(object, owner.Application.Name, "metadata", "labels", v1alpha1.ApplicationLabel)
	set(object, owner.Application.String(), "metadata", "annotations", v1alpha1.OwnerAnnotation)
	set(object, string(bundle.Sum(object.Object)), "metadata", "annotations", v1alpha1.DigestAnnotation)
	if object.Ref().GroupKind() == bundle.Job {
		set(object, string(owner.Release), "metadata", "annotations", v1alpha1.ReleaseAnnotation)
	}
}

// set fails only where a parent is no map, which the API server reports better than we could.
func set(object bundle.Object, value string, path ...string) {
	_ = unstructured.SetNestedField(object.Object, value, path...)
}

func configurationDigests(b bundle.Bundle) map[bundle.Ref]v1alpha1.Digest {
	digests := map[bundle.Ref]v1alpha1.Digest{}
	for _, object := range b.Objects {
		if ref := object.Ref(); ref.GroupKind() == bundle.Secret || ref.GroupKind() == bundle.ConfigMap {
			digests[ref] = bundle.Content(object)
		}
	}
	return digests
}

// work returns the digest of what a Job does: its spec, less the fields that can change in place.
func work(job bundle.Object) v1alpha1.Digest {
	spec, _, _ := unstructured.NestedMap(job.Object, "spec")
	for _, field := range []string{"activeDeadlineSeconds", "backoffLimit", "parallelism", "suspend", "ttlSecondsAfterFinished"} {
		delete(spec, field)
	}
	return bundle.Sum(spec)
}

func expires(job bundle.Object) bool {
	_, found, _ := unstructured.NestedFieldNoCopy(job.Object, "spec", "ttlSecondsAfterFinished")
	return found
}

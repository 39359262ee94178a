// Package workload understands the objects that run pods: where their pod
// template is, what it refers to, and which Services select it.
package workload

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
)

var templatePaths = map[schema.GroupKind][]string{
	bundle.Deployment:               {"spec", "template"},
	bundle.StatefulSet:              {"spec", "template"},
	bundle.DaemonSet:                {"spec", "template"},
	bundle.ReplicaSet:               {"spec", "template"},
	bundle.Job:                      {"spec", "template"},
	bundle.CronJob:                  {"spec", "jobTemplate", "spec", "template"},
	bundle.Pod:                      {},
	{Kind: "ReplicationController"}: {"spec", "template"},
	bundle.DeploymentConfig:         {"spec", "template"},
	// Older OpenShift Templates leave out the group.
	{Kind: "DeploymentConfig"}: {"spec", "template"},
}

// TemplatePath returns where a kind keeps its pod template, and whether it has
// one. A Pod is its own template, so its path is empty.
func TemplatePath(kind schema.GroupKind) ([]string, bool) {
	path, ok := templatePaths[kind]
	return slices.Clone(path), ok
}

// RunsPods reports whether objects of the kind have a pod template.
func RunsPods(kind schema.GroupKind) bool {
	_, ok := templatePaths[kind]
	return ok
}

// LongRunning reports whether the object runs pods that serve, as opposed to
// pods that run to completion.
func LongRunning(o bundle.Object) bool {
	switch kind := kindOf(o); kind {
	case bundle.Job, bundle.CronJob:
		return false
	case bundle.Pod:
		policy := field.Get[string](o.Object, "spec.restartPolicy")
		return policy == "" || policy == string(corev1.RestartPolicyAlways)
	default:
		return RunsPods(kind)
	}
}

// PodTemplate returns a copy of the object's pod template. It reports false if
// there is none, or if one of its fields has the wrong type.
func PodTemplate(o bundle.Object) (corev1.PodTemplateSpec, bool) {
	var template corev1.PodTemplateSpec
	raw := rawTemplate(o)
	if raw == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(raw, &template) != nil {
		return corev1.PodTemplateSpec{}, false
	}
	return template, true
}

// Recreates reports whether the workload stops all its old pods before it starts a new one.
func Recreates(o bundle.Object) bool {
	return field.Get[string](o.Object, "spec.strategy.type") == "Recreate" && LongRunning(o)
}

// PodLabels returns the labels that the object gives its pods.
func PodLabels(o bundle.Object) map[string]string {
	return field.Labels(rawTemplate(o), "metadata.labels")
}

func rawTemplate(o bundle.Object) map[string]any {
	path, ok := templatePaths[kindOf(o)]
	if !ok {
		return nil
	}
	return field.Get[map[string]any](o.Object, strings.Join(path, "."))
}

func kindOf(o bundle.Object) schema.GroupKind {
	if o.Unstructured == nil {
		return schema.GroupKind{}
	}
	return o.GroupVersionKind().GroupKind()
}

// Replicas returns the number of pods that a workload asks for.
func Replicas(o bundle.Object) int32 {
	if counts := field.All[int64](o.Object, "spec.replicas"); len(counts) > 0 {
		return int32(counts[0])
	}
	return 1
}

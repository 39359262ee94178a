package traffic

import (
	"math"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// addDrain makes containers that have no preStop hook go on serving for a while: proxies hear of a pod's end after the pod does.
func addDrain(object bundle.Object, drain time.Duration) {
	seconds, containers := int64(math.Ceil(drain.Seconds())), undrained(object)
	if seconds == 0 || len(containers) == 0 {
		return
	}
	for _, container := range containers {
		if container["lifecycle"] == nil {
			delete(container, "lifecycle")
		}
		_ = unstructured.SetNestedField(container, map[string]any{"sleep": map[string]any{"seconds": seconds}}, "lifecycle", "preStop")
	}
	// The sleep must not come out of the time that the program has to shut down.
	pod := podOf(object)
	grace, set := pod["terminationGracePeriodSeconds"].(int64)
	if !set {
		grace = corev1.DefaultTerminationGracePeriodSeconds
	}
	pod["terminationGracePeriodSeconds"] = grace + seconds
}

func podOf(object bundle.Object) map[string]any {
	path, _ := workload.TemplatePath(object.Ref().GroupKind())
	template, _, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
	fields, _ := template.(map[string]any)
	return field.Get[map[string]any](fields, "spec")
}

func undrained(object bundle.Object) []map[string]any {
	var containers []map[string]any
	for _, container := range field.All[map[string]any](podOf(object), "containers") {
		if len(field.Get[map[string]any](container, "lifecycle.preStop")) == 0 {
			containers = append(containers, container)
		}
	}
	return containers
}

// servesWhileRolling reports whether a workload replaces its pods while a Service sends them requests.
func servesWhileRolling(object bundle.Object) bool {
	kind := object.Ref().GroupKind()
	return (kind == bundle.Deployment || kind == bundle.StatefulSet || kind == bundle.DaemonSet) && !workload.Recreates(object)
}

// Undrained returns the workloads behind a Service of which no container waits before it stops.
func Undrained(b bundle.Bundle) []bundle.Ref {
	var refs []bundle.Ref
	for _, g := range groupsOf(b, Options{}) {
		for _, object := range g.workloads {
			if servesWhileRolling(object) && len(undrained(object)) == len(field.All[map[string]any](podOf(object), "containers")) {
				refs = append(refs, object.Ref())
			}
		}
	}
	return refs
}

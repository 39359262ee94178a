package workload

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/workload/field"
)

// neverReady is a readiness gate that nothing sets. It keeps a hook's pod out of every
// Service while it keeps the workload's labels, by which NetworkPolicies let it through.
const neverReady corev1.PodConditionType = "sluice.dev/serves-requests"

const defaultContainerAnnotation = "kubectl.kubernetes.io/default-container"

// HookTemplate returns the template of a pod that runs one of a workload's containers to its
// end. That container is the only one left in Containers: the others have become sidecars,
// which the kubelet stops when it ends. Services are those that the pod must stay out of.
func HookTemplate(from bundle.Object, container string, services []bundle.Object) (corev1.PodTemplateSpec, error) {
	template, ok := PodTemplate(from)
	if !ok || len(template.Spec.Containers) == 0 {
		return template, fmt.Errorf("%s has no pod template", from.Ref())
	}
	template.ObjectMeta = metav1.ObjectMeta{Labels: template.Labels, Annotations: template.Annotations}
	spec := &template.Spec
	main, err := findContainer(template, container)
	if err != nil {
		return template, fmt.Errorf("%s has %w", from.Ref(), err)
	}
	for i, c := range spec.Containers {
		if i != main {
			c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
			spec.InitContainers = append(spec.InitContainers, c)
		}
	}
	spec.Containers = spec.Containers[main : main+1]
	spec.Containers[0].Lifecycle, spec.Containers[0].RestartPolicy, spec.Containers[0].RestartPolicyRules = nil, nil, nil
	for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range containers {
			c := &containers[i]
			// A hostPort would keep the pod off every node that runs the workload.
			c.LivenessProbe, c.ReadinessProbe, c.StartupProbe, c.Ports, c.ResizePolicy = nil, nil, nil, nil, nil
		}
	}

	spec.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: neverReady}}
	spec.Hostname, spec.Subdomain, spec.TopologySpreadConstraints = "", "", nil
	dropAntiAffinityToItself(&template)
	leaveUnreadyServices(&template, from, services)
	// A StatefulSet's claims belong to its pods, and two writers would ruin the data.
	for _, name := range field.All[string](from.Object, "spec.volumeClaimTemplates.metadata.name") {
		spec.Volumes = slices.DeleteFunc(spec.Volumes, func(v corev1.Volume) bool { return v.Name == name })
		spec.Volumes = append(spec.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
	}
	return template, nil
}

func findContainer(template corev1.PodTemplateSpec, name string) (int, error) {
	var names []string
	for _, c := range template.Spec.Containers {
		names = append(names, c.Name)
	}
	i := slices.Index(names, cmp.Or(name, template.Annotations[defaultContainerAnnotation]))
	if i >= 0 || name == "" {
		return max(i, 0), nil
	}
	if nearest := problem.Nearest(name, names); nearest != "" {
		return 0, fmt.Errorf("no container %s; did you mean %s?", name, nearest)
	}
	return 0, fmt.Errorf("no container %s, only %s", name, strings.Join(names, ", "))
}

// dropAntiAffinityToItself also drops the label by which the workload's running pods would repel the hook's.
func dropAntiAffinityToItself(template *corev1.PodTemplateSpec) {
	affinity := template.Spec.Affinity
	if affinity == nil || affinity.PodAntiAffinity == nil {
		return
	}
	own := labels.Set(maps.Clone(template.Labels))
	terms := &affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	*terms = slices.DeleteFunc(*terms, func(term corev1.PodAffinityTerm) bool {
		selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		if err != nil || !selector.Matches(own) {
			return false
		}
		requirements, _ := selector.Requirements()
		for _, r := range requirements {
			if selector.Matches(labels.Set(template.Labels)) && !r.Matches(labels.Set{}) {
				delete(template.Labels, r.Key())
			}
		}
		return true
	})
}

// leaveUnreadyServices drops one selector label for each Service that sends requests to unready pods too.
func leaveUnreadyServices(template *corev1.PodTemplateSpec, from bundle.Object, services []bundle.Object) {
	for _, service := range services {
		selector := field.Labels(service.Object, "spec.selector")
		if service.GetNamespace() == from.GetNamespace() && field.Get[bool](service.Object, "spec.publishNotReadyAddresses") &&
			len(selector) > 0 && labels.SelectorFromSet(selector).Matches(labels.Set(template.Labels)) {
			delete(template.Labels, slices.Max(slices.Collect(maps.Keys(selector))))
		}
	}
}

package scrape

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"sluice.dev/sluice/internal/analysis"
	"sluice.dev/sluice/internal/slicesx"
)

// maxPorts limits the ports of one pod that are tried.
const maxPorts = 8

var (
	// usualPaths are those of most client libraries, of Spring Boot, of Quarkus, and of Envoy and Istio.
	usualPaths      = []string{"/metrics", "/actuator/prometheus", "/q/metrics", "/stats/prometheus"}
	metricsPortName = regexp.MustCompile(`metrics|prom`)
)

// endpoint is a port of a pod that may serve metrics, with the paths to try there.
type endpoint struct {
	scheme string
	port   int32
	paths  []string
}

// endpointsOf returns where a pod may serve metrics. port and path are the step's, and are zero unless the user has set them.
func endpointsOf(pod *corev1.Pod, port int32, path string, servicePorts []int32) []endpoint {
	scheme, paths := "http", usualPaths
	if pod.Annotations["prometheus.io/scheme"] == "https" {
		scheme = "https"
	}
	if annotated := pod.Annotations["prometheus.io/path"]; path != "" {
		paths = []string{path}
	} else if strings.HasPrefix(annotated, "/") {
		paths = distinct(slices.Concat([]string{annotated}, usualPaths))
	}
	ports := []int32{port}
	if port == 0 {
		ports = portsOf(pod, servicePorts)
	}
	return slicesx.Map(ports[:min(len(ports), maxPorts)], func(port int32) endpoint { return endpoint{scheme, port, paths} })
}

// portsOf returns the ports that are annotated or named as those of metrics. Only if there are none does it return the pod's
// other ports, which may not speak HTTP.
func portsOf(pod *corev1.Pod, servicePorts []int32) []int32 {
	var named, others []int32
	if port, err := strconv.ParseUint(pod.Annotations["prometheus.io/port"], 10, 16); err == nil {
		named = append(named, int32(port))
	}
	for _, container := range runningContainers(pod) {
		for _, port := range container.Ports {
			switch {
			case cmp.Or(port.Protocol, corev1.ProtocolTCP) != corev1.ProtocolTCP:
			case metricsPortName.MatchString(port.Name):
				named = append(named, port.ContainerPort)
			default:
				others = append(others, port.ContainerPort)
			}
		}
	}
	if len(named) > 0 {
		return distinct(named)
	}
	for _, probe := range httpProbes(pod) {
		if probe.HTTPGet.Port.Type == intstr.Int {
			others = append(others, probe.HTTPGet.Port.IntVal)
		}
	}
	return distinct(slices.Concat(servicePorts, others))
}

// distinct returns the values without duplicates, in their original order.
func distinct[T comparable](values []T) (kept []T) {
	for _, value := range values {
		if !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}

// runningContainers returns a pod's containers, and then its native sidecars.
func runningContainers(pod *corev1.Pod) []corev1.Container {
	return slices.Concat(pod.Spec.Containers, slicesx.Filter(pod.Spec.InitContainers, func(c corev1.Container) bool {
		return c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
	}))
}

// httpProbes returns the HTTP probes that keep running while the pod does.
func httpProbes(pod *corev1.Pod) (probes []*corev1.Probe) {
	for _, container := range runningContainers(pod) {
		probes = append(probes, container.ReadinessProbe, container.LivenessProbe)
	}
	return slices.DeleteFunc(probes, func(probe *corev1.Probe) bool { return probe == nil || probe.HTTPGet == nil })
}

func probesPerSecond(pod *corev1.Pod) (rate float64) {
	for _, probe := range httpProbes(pod) {
		rate += 1 / float64(max(probe.PeriodSeconds, 1))
	}
	return rate
}

// probePaths returns the paths that probes and scrapes request. It leaves out /, which users request too.
func probePaths(pod *corev1.Pod, endpoints []endpoint) []string {
	paths := slicesx.Map(httpProbes(pod), func(probe *corev1.Probe) string { return probe.HTTPGet.Path })
	for _, e := range endpoints {
		paths = append(paths, e.paths...)
	}
	return slices.DeleteFunc(distinct(paths), func(path string) bool { return path == "/" || path == "" })
}

func containersOf(pod *corev1.Pod) []analysis.Container {
	statuses := slices.Concat(pod.Status.ContainerStatuses, pod.Status.InitContainerStatuses)
	return slicesx.Map(statuses, func(status corev1.ContainerStatus) analysis.Container {
		container := analysis.Container{Name: status.Name, Restarts: status.RestartCount}
		if exit := status.LastTerminationState.Terminated; exit != nil {
			container.ExitedAt, container.OOMKilled = exit.FinishedAt.Time, exit.Reason == "OOMKilled"
		}
		return container
	})
}

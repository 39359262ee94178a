// Package traffic lays an application out as versions behind its Services, and
// says which objects send how many requests to each. It is pure: package program turns its states into tasks.
package traffic

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

// DefaultDrain covers the time that proxies commonly take to hear of a change.
const DefaultDrain = 5 * time.Second

// Options are the settings that shape versions.
type Options struct {
	Router v1alpha1.Router `json:"router,omitempty"`
	// Drain is nil unless the user has set it.
	Drain *time.Duration `json:"drain,omitempty"`
}

// DrainOrDefault returns the drain of versions.
func (o Options) DrainOrDefault() time.Duration { return *cmp.Or(o.Drain, new(DefaultDrain)) }

// group is workloads and Services that select them. They are replaced together.
type group struct {
	source              bundle.Bundle
	options             Options
	services, workloads []bundle.Object
	router              v1alpha1.Router
	// obstacle says why the group must stay in place, if it must.
	obstacle string
}

// groupsOf returns the connected sets of a bundle's Services and long-running workloads.
func groupsOf(b bundle.Bundle, options Options) []group {
	index := workload.NewIndex(b.Objects)
	var sets [][]int
	for i, service := range b.Objects {
		set := slices.DeleteFunc(index.Behind(service), func(at int) bool { return !workload.LongRunning(b.Objects[at]) })
		if len(set) == 0 {
			continue
		}
		set = append(set, i)
		sets = slices.DeleteFunc(sets, func(other []int) bool {
			overlaps := slices.ContainsFunc(other, func(at int) bool { return slices.Contains(set, at) })
			if overlaps {
				set = append(set, other...)
			}
			return overlaps
		})
		sets = append(sets, slices.Compact(slices.Sorted(slices.Values(set))))
	}
	groups := make([]group, len(sets))
	for i, set := range sets {
		g := group{source: b, options: options}
		for _, at := range set {
			if object := b.Objects[at]; object.Ref().GroupKind() == bundle.Service {
				g.services = append(g.services, object)
			} else {
				g.workloads, g.obstacle = append(g.workloads, object), cmp.Or(g.obstacle, obstacle(b, object))
			}
		}
		g.router = routerFor(b, g.services, options.Router)
		groups[i] = g
	}
	return groups
}

// obstacle says why a workload cannot run twice.
func obstacle(b bundle.Bundle, object bundle.Object) string {
	name := object.Ref().String()
	template, _ := workload.PodTemplate(object)
	switch {
	case object.Ref().GroupKind() != bundle.Deployment:
		return name + " is no Deployment"
	case object.Annotation(v1alpha1.VersionedKey) == "false":
		return name + " says " + v1alpha1.VersionedKey + `: "false"`
	case workload.Recreates(object):
		return name + " has the strategy Recreate"
	case holdsHostPort(template.Spec):
		return name + " holds a port of its node"
	case shunsItself(template):
		return name + " requires anti-affinity to itself"
	}
	for _, volume := range template.Spec.Volumes {
		if volume.PersistentVolumeClaim == nil {
			continue
		}
		claim, bundled := b.Get(bundle.Ref{Kind: bundle.Claim.Kind, Namespace: object.GetNamespace(), Name: volume.PersistentVolumeClaim.ClaimName})
		switch {
		case !bundled && !volume.PersistentVolumeClaim.ReadOnly && object.Annotation(v1alpha1.VersionedKey) != "true":
			return name + " writes to a claim that is not among the files; if two versions can share it, say " + v1alpha1.VersionedKey + `: "true"`
		case bundled && !slices.ContainsFunc(field.All[string](claim.Object, "spec.accessModes"), shared):
			return name + " mounts a claim that takes one writer"
		}
	}
	return ""
}

func shared(mode string) bool {
	return mode == string(corev1.ReadWriteMany) || mode == string(corev1.ReadOnlyMany)
}

func holdsHostPort(pod corev1.PodSpec) bool {
	return pod.HostNetwork || slices.ContainsFunc(slices.Concat(pod.Containers, pod.InitContainers), func(c corev1.Container) bool {
		return slices.ContainsFunc(c.Ports, func(port corev1.ContainerPort) bool { return port.HostPort != 0 })
	})
}

func shunsItself(template corev1.PodTemplateSpec) bool {
	affinity := template.Spec.Affinity
	if affinity == nil || affinity.PodAntiAffinity == nil {
		return false
	}
	return slices.ContainsFunc(affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution, func(term corev1.PodAffinityTerm) bool {
		// With matchLabelKeys, it shuns only pods of its own revision.
		return len(term.MatchLabelKeys) == 0 && selects(term.LabelSelector, template.Labels)
	})
}

func selects(written *metav1.LabelSelector, pod map[string]string) bool {
	selector, err := metav1.LabelSelectorAsSelector(written)
	return err == nil && selector.Matches(labels.Set(pod))
}

// routerFor chooses how a group's requests are divided.
func routerFor(b bundle.Bundle, services []bundle.Object, wanted v1alpha1.Router) v1alpha1.Router {
	named := func(names func(route bundle.Object, service bundle.Ref) bool) bool {
		return slices.ContainsFunc(b.Objects, func(route bundle.Object) bool {
			return slices.ContainsFunc(services, func(service bundle.Object) bool { return names(route, service.Ref()) })
		})
	}
	switch {
	case wanted == v1alpha1.RouterService || wanted == v1alpha1.RouterIstio:
		return wanted
	case named(gatewayRouteNames):
		return v1alpha1.RouterGatewayAPI
	case wanted != v1alpha1.RouterGatewayAPI && named(virtualServiceNames):
		return v1alpha1.RouterIstio
	}
	return v1alpha1.RouterService
}

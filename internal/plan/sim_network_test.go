package plan_test

import (
	"strings"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
	"sluice.dev/sluice/pkg/readiness"
)

// endpoint is what decides where requests go. It is read from the object as it was applied, the way Kubernetes reads it.
type endpoint struct {
	// labels are those of a Deployment's pods, or the selector of a Service.
	labels map[string]string
	// serving counts the pods that have become ready. During a rollout they are of an earlier template.
	replicas, serving         int32
	templateHash, servingHash string
	// midRollout says that a Service was tied to the pods of a Deployment in place while their replacements were failing.
	midRollout bool
	// backends gives each Service that a route names its largest share of any rule's requests, in percent.
	backends map[bundle.Ref]int64
}

// wire reads an object that has just been applied, and reports whether it is a Deployment that keeps its pods.
func (c *cluster) wire(o *liveObject, size *int32) (samePods bool) {
	spec := field.Get[map[string]any](o.applied.Object, "spec")
	switch {
	case o.is(httpRoute):
		o.backends = backendsOf(spec)
	case o.is(bundle.Service):
		o.labels, o.midRollout = field.Labels(spec, "selector"), false
		name, asks := strings.CutPrefix(o.labels[bundle.PodHashLabel], bundle.LivePodHash)
		if d := c.objects[refOf("deployment/"+name)]; asks && d != nil {
			o.labels[bundle.PodHashLabel], o.midRollout = d.podHash(), d.podHash() != d.templateHash && d.verdict.State == readiness.Failed
		}
	case o.Served:
		before := o.templateHash
		o.labels, o.templateHash = field.Labels(spec, "template.metadata.labels"), string(bundle.Sum(spec["template"]))
		switch written, fixed := spec["replicas"].(int64); {
		case size != nil:
			o.replicas = *size
		case fixed:
			o.replicas = int32(written)
		case before == "":
			o.replicas = 1
		}
		o.serving = min(o.serving, o.replicas)
		return before == o.templateHash
	}
	return false
}

func (e endpoint) podHash() string {
	if e.serving == 0 {
		return e.templateHash
	}
	return e.servingHash
}

func backendsOf(spec map[string]any) map[bundle.Ref]int64 {
	backends := map[bundle.Ref]int64{}
	for _, rule := range field.All[map[string]any](spec, "rules") {
		weights, total := map[string]int64{}, int64(0)
		for _, backend := range field.All[map[string]any](rule, "backendRefs") {
			weight, set := backend["weight"].(int64)
			if !set {
				weight = 1
			}
			weights[field.Get[string](backend, "name")] += weight
			total += weight
		}
		for name, weight := range weights {
			if ref := refOf("service/" + name); weight > 0 {
				backends[ref] = max(backends[ref], weight*100/total)
			}
		}
	}
	return backends
}

func (o *liveObject) selects(d *liveObject) bool {
	if !d.Served || d.replicas == 0 || !d.deletedAt.IsZero() || !o.deletedAt.IsZero() {
		return false
	}
	for key, value := range o.labels {
		if d.labels[key] != value && (key != bundle.PodHashLabel || d.podHash() != value) {
			return false
		}
	}
	return true
}

// shares gives each Deployment that a Service or route leads to the percentage of requests that may reach it.
type shares map[*liveObject]int64

// follow returns where the requests to a Service or route go, and whether all of them find a pod that has become ready.
func (c *cluster) follow(ref bundle.Ref) (reached shares, answered bool) {
	o := c.objects[ref]
	if o == nil || !o.deletedAt.IsZero() {
		return nil, false
	}
	reached = shares{}
	if o.backends == nil {
		for _, d := range c.objects {
			if o.selects(d) {
				reached[d], answered = 100, answered || d.serving > 0
			}
		}
		return reached, answered
	}
	answered = true
	for service, share := range o.backends {
		behind, answers := c.follow(service)
		for d := range behind {
			reached[d] += share
		}
		answered = answered && answers
	}
	return reached, answered
}

func (c *cluster) answers(ref bundle.Ref) bool {
	_, answered := c.follow(ref)
	return answered
}

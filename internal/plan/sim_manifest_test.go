package plan_test

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/workload/field"
)

// fate is what an object's controller makes of it.
type fate string

const (
	healthy fate = ""
	// broken fails for good.
	broken fate = "broken"
	// flaky fails in a way that may heal, and does within the default patience.
	flaky fate = "flaky"
	// unpullable fails in a way that may heal, and never does.
	unpullable fate = "unpullable"
	// crashing has a ready count that goes up and down for ever.
	crashing fate = "crashing"
	// relapsing is ready for a while, and then crashes for ever.
	relapsing fate = "relapsing"
	hanging   fate = "hanging"
	silent    fate = "silent"
)

// admission is how the API server answers a write.
type admission string

const (
	admitted       admission = ""
	invalid        admission = "invalid"
	refusedAtFirst admission = "refused at first"
	refusedAlways  admission = "refused always"
)

// forever outlasts any simulation.
const forever = 1000 * time.Hour

// manifest is an object as a scenario writes it. It travels inside the real
// object, so that the model cluster acts on what was applied and on nothing else.
type manifest struct {
	// ID is kind/name.
	ID      string
	Version int
	Fate    fate
	// Takes is how long the controller needs, besides a random moment.
	Takes time.Duration
	// Calls names an object without which this one crashes, though no edge says so.
	Calls string
	// Reads names a ConfigMap that the pods read.
	Reads string
	Needs []string
	Wave  int

	Admission admission
	// Finalizer is how long a deletion takes.
	Finalizer time.Duration
	Keep      bool
	// Expires gives a Job a time to live of zero.
	Expires bool
	// Padding lengthens the controller's messages.
	Padding int
	// Recreate gives a Deployment that strategy. Offline, on a hook, names one that must have no pods.
	Recreate bool   `json:",omitempty"`
	Offline  string `json:",omitempty"`
	// Served puts a Deployment behind the Service of its name. Replicas, unless 0, fixes its size.
	Served   bool  `json:",omitempty"`
	Replicas int64 `json:",omitempty"`
}

var (
	widget    = schema.GroupKind{Group: "example.io", Kind: "Widget"}
	httpRoute = schema.GroupKind{Group: "gateway.networking.k8s.io", Kind: "HTTPRoute"}
)

var modelKinds = map[string]schema.GroupKind{
	"configmap": bundle.ConfigMap, "persistentvolumeclaim": bundle.Claim, "customresourcedefinition": bundle.CRD,
	"deployment": bundle.Deployment, "statefulset": bundle.StatefulSet, "job": bundle.Job, "widget": widget,
	"service": bundle.Service, "httproute": httpRoute,
}

func refOf(id string) bundle.Ref {
	kind, name, _ := strings.Cut(id, "/")
	ref := bundle.Ref{Group: modelKinds[kind].Group, Kind: modelKinds[kind].Kind, Namespace: "shop", Name: name}
	if ref.GroupKind() == bundle.CRD {
		ref.Namespace = ""
	}
	return ref
}

func (m manifest) is(kind schema.GroupKind) bool { return refOf(m.ID).GroupKind() == kind }

// kept is the model's own reading of which objects must outlive their application.
func (m manifest) kept() bool { return m.Keep || m.is(bundle.Claim) || m.is(bundle.CRD) }

func (m manifest) object() bundle.Object {
	ref, text := refOf(m.ID), string(must(json.Marshal(m)))
	spec := map[string]any{"model": text}
	object := &unstructured.Unstructured{Object: map[string]any{"spec": spec}}
	object.SetGroupVersionKind(ref.GroupKind().WithVersion("v1"))
	object.SetNamespace(ref.Namespace)
	object.SetName(ref.Name)

	annotations := map[string]string{}
	if len(m.Needs) > 0 {
		annotations["sluice.dev/depends-on"] = strings.Join(m.Needs, ",")
	}
	if m.Wave != 0 {
		annotations["argocd.argoproj.io/sync-wave"] = strconv.Itoa(m.Wave)
	}
	if m.Keep {
		annotations[v1alpha1.PruneAnnotation] = "false"
	}
	object.SetAnnotations(annotations)

	if m.Expires {
		spec["ttlSecondsAfterFinished"] = int64(0)
	}
	if m.is(bundle.ConfigMap) {
		object.Object["data"] = map[string]any{"model": text}
	}
	pod := map[string]any{"containers": []any{map[string]any{"name": "app", "image": "app:" + strconv.Itoa(m.Version)}}}
	if m.Reads != "" {
		pod["volumes"] = []any{map[string]any{"name": "config", "configMap": map[string]any{"name": refOf(m.Reads).Name}}}
	}
	if m.Reads != "" || m.is(bundle.Deployment) {
		spec["template"] = map[string]any{"spec": pod}
	}
	if m.Recreate {
		spec["strategy"] = map[string]any{"type": "Recreate"}
	}
	m.connect(spec)
	return bundle.Object{Unstructured: object}
}

// connect ties a route to the Service of its name, and that to the Deployment.
func (m manifest) connect(spec map[string]any) {
	name := refOf(m.ID).Name
	switch {
	case m.is(httpRoute):
		spec["rules"] = []any{map[string]any{"backendRefs": []any{map[string]any{"name": name, "port": int64(80)}}}}
	case m.is(bundle.Service):
		spec["selector"], spec["ports"] = map[string]any{"app": name}, []any{map[string]any{"port": int64(80)}}
	case m.Served:
		spec["selector"] = map[string]any{"matchLabels": map[string]any{"app": name}}
		field.Get[map[string]any](spec, "template")["metadata"] = map[string]any{"labels": map[string]any{"app": name}}
	}
	if m.Replicas != 0 {
		spec["replicas"] = m.Replicas
	}
}

func modelText(object bundle.Object) string {
	text, _, _ := unstructured.NestedString(object.Object, "spec", "model")
	if text != "" {
		return text
	}
	if args := field.All[string](object.Object, "spec.template.spec.containers.args"); len(args) > 0 {
		return args[0]
	}
	// The Services that Sluice makes for versions have no model.
	return "{}"
}

func manifestOf(object bundle.Object) manifest {
	return decode[manifest]([]byte(modelText(object)))
}

func bundleOf(manifests ...manifest) bundle.Bundle {
	objects := make([]bundle.Object, len(manifests))
	for i, m := range manifests {
		objects[i] = m.object()
	}
	b, problems := bundle.New(objects)
	return must(b, problems.Err())
}

// must is for errors that only a mistake in a test can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decode[T any](data []byte) T {
	var value T
	err := json.Unmarshal(data, &value)
	return must(value, err)
}

// throughJSON loses what a real server would, such as nanoseconds.
func throughJSON[T any](value T) T {
	return decode[T](must(json.Marshal(value)))
}

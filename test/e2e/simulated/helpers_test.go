package simulated

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/test/harness"
)

const (
	app = "shop"
	// manifests is the one file of most tests.
	manifests = "k8s/all.yaml"
	// forever is a patience that outlasts the test, so that a command which waits for it fails.
	forever = "--patience=1h"
	// nowhere keeps a pod from being scheduled, which is the one way to keep a simulated pod from being ready.
	nowhere = "nodeSelector: {example.test/node: none},"
)

// deploy makes the documents the application's manifests, and deploys them.
func deploy(s *harness.Space, documents ...string) harness.Result {
	s.TB.Helper()
	s.Write(manifests, documents...)
	return s.Sluice("deploy", app, "-f", "k8s", forever)
}

// marker returns an empty ConfigMap with annotations in flow style.
func marker(name, annotations string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s, annotations: {%s}}\n", name, annotations)
}

// failureAfter returns an object that fails the release once the named ones are ready.
func failureAfter(objects string) string {
	return marker("failure", fmt.Sprintf(`sluice.dev/failed-when: "true", sluice.dev/depends-on: %q`, objects))
}

func claim(name, size, metadata, spec string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {%s name: %s}\n"+
		"spec: {%s accessModes: [ReadWriteOnce], resources: {requests: {storage: %s}}}\n", metadata, name, spec, size)
}

func autoscaler(name string) string {
	return fmt.Sprintf("apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {name: %s}\n"+
		"spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %[1]s}}\n", name)
}

// widgets is a custom kind in a group that one test has to itself.
type widgets struct {
	group string
	// condition, in flow style, is what every widget reports. The CRD's default stands in for an operator.
	condition string
}

func newWidgets(s *harness.Space, condition string) widgets {
	w := widgets{group: s.Namespace + ".example.test", condition: condition}
	deleteAtEnd(s, "crd/"+w.resource())
	return w
}

func (w widgets) resource() string { return "widgets." + w.group }

// crd defines the kind, with these text fields in its spec.
func (w widgets) crd(fields ...string) string {
	var properties strings.Builder
	for _, field := range fields {
		properties.WriteString(field + ": {type: string},")
	}
	var status string
	if w.condition != "" {
		status = "default: {conditions: [{" + w.condition + "}]},"
	}
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %s}
spec:
  group: %s
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {
        spec: {type: object, properties: {%s}}, status: {%s type: object, x-kubernetes-preserve-unknown-fields: true}}}}}
`, w.resource(), w.group, &properties, status)
}

func (w widgets) object(name, rest string) string {
	return fmt.Sprintf("apiVersion: %s/v1\nkind: Widget\nmetadata: {name: %s}\n%s\n", w.group, name, rest)
}

// deleteAtEnd removes an object that does not go with the namespace.
func deleteAtEnd(s *harness.Space, object string) {
	s.TB.Cleanup(func() { s.TryKubectl("delete", object, "--wait=false") })
}

// create makes objects that are not the application's.
func create(s *harness.Space, documents ...string) {
	s.TB.Helper()
	s.Write("other.yaml", documents...)
	s.Kubectl("create", "-f", "other.yaml")
}

// names lists the objects of some kinds, but for the one that every namespace is given in its own time.
func names(s *harness.Space, kinds string) []string {
	s.TB.Helper()
	return strings.Fields(s.Kubectl("get", kinds, "--field-selector=metadata.name!=kube-root-ca.crt", "-o", "name"))
}

// snapshot changes with any write of Sluice's, and with none of the cluster's controllers.
func snapshot(s *harness.Space) string {
	s.TB.Helper()
	return s.Kubectl("get", "configmaps,secrets,deployments,applications.sluice.dev,releases.sluice.dev", "--field-selector=metadata.name!=kube-root-ca.crt",
		"-o", `jsonpath={range .items[*]}{.kind}/{.metadata.name} {.metadata.uid} {.metadata.generation} {.metadata.labels} {.data}{"\n"}{end}`)
}

func wantField(s *harness.Space, object, path, want string) {
	s.TB.Helper()
	if got := s.Field(object, path); got != want {
		s.TB.Errorf("%s has %s = %q, want %q", object, path, got, want)
	}
}

func wantRelease(s *harness.Space, number int32, phase v1alpha1.Phase) report.Application {
	s.TB.Helper()
	status := s.Status(app)
	if r := status.Release; r == nil || r.Number != number || r.Phase != phase {
		s.TB.Fatalf("the newest release is %+v, want %d and %s", r, number, phase)
	}
	return status
}

func find(tb testing.TB, objects []report.Object, kind, name string) report.Object {
	tb.Helper()
	i := slices.IndexFunc(objects, func(o report.Object) bool { return o.Kind == kind && o.Name == name })
	if i < 0 {
		tb.Fatalf("no %s %s among %+v", kind, name, objects)
	}
	return objects[i]
}

// limit puts a quota in force.
func limit(s *harness.Space, hard string) {
	s.TB.Helper()
	s.Kubectl("create", "quota", "limit", "--hard="+hard)
	s.Eventually("the quota is counted", func() bool { return s.Field("quota/limit", ".status.used") != "" })
}

package harness

import (
	"cmp"
	"fmt"
	"strings"
)

// Image is on the real node, and holds hack/testapp. So do the tags 2 and 3.
const Image = "example.test/app:1"

// Workload describes a manifest. The text fields are YAML in flow style, each item followed by a comma.
type Workload struct {
	Name string
	// Image is the constant Image unless set.
	Image string
	// Metadata, Spec, Pod and Container are more fields, such as "replicas: 2,".
	Metadata, Spec, Pod, Container string
}

func (w Workload) template(pod, container string) string {
	return fmt.Sprintf(`
  template: {metadata: {labels: {app: %[1]s}}, spec: {%[3]s %[4]s terminationGracePeriodSeconds: 1,
    containers: [{name: app, %[5]s %[6]s image: %[2]q}]}}`, w.Name, cmp.Or(w.Image, Image), pod, w.Pod, container, w.Container)
}

func (w Workload) serving(kind, spec string) string {
	const probe = "readinessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 1},"
	return fmt.Sprintf("apiVersion: apps/v1\nkind: %s\nmetadata: {%s name: %s}\nspec: {%s %s\n  selector: {matchLabels: {app: %[3]s}},%[6]s}\n",
		kind, w.Metadata, w.Name, spec, w.Spec, w.template("", probe))
}

// Deployment returns a Deployment whose pods have the label app=Name, and a readiness probe.
func (w Workload) Deployment() string { return w.serving("Deployment", "") }

// StatefulSet returns a StatefulSet like the Deployment.
func (w Workload) StatefulSet() string { return w.serving("StatefulSet", "serviceName: "+w.Name+",") }

// DaemonSet returns a DaemonSet like the Deployment.
func (w Workload) DaemonSet() string { return w.serving("DaemonSet", "") }

// Job returns a Job that prints the text, waits so many seconds and exits with the code. It is not retried.
func (w Workload) Job(text string, code, seconds int) string {
	args := fmt.Sprintf(`args: [job, %q, "%d", "%d"],`, text, code, seconds)
	return fmt.Sprintf("apiVersion: batch/v1\nkind: Job\nmetadata: {%s name: %s}\nspec: {%s backoffLimit: 0,%s}\n",
		w.Metadata, w.Name, w.Spec, w.template("restartPolicy: Never,", args))
}

// Service returns a Service, on port 80, for the workload of that name.
func Service(name string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Service\nmetadata: {name: %s}\nspec: {selector: {app: %[1]s}, ports: [{port: 80, targetPort: 8080}]}\n", name)
}

// HTTPRoute returns a route, named like the Service, that leads the host from the real sandbox's Gateway to its port 80.
// All tests share that Gateway, so the host must be the test's own.
func HTTPRoute(service, host string) string {
	return fmt.Sprintf(`apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: %s}
spec:
  parentRefs: [{name: gateway, namespace: default}]
  hostnames: [%q]
  rules: [{backendRefs: [{name: %[1]s, port: 80}]}]
`, service, host)
}

// ConfigMap returns a ConfigMap with the key MESSAGE.
func ConfigMap(name, message string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata: {MESSAGE: %q}\n", name, message)
}

// Secret returns a Secret with the key MESSAGE.
func Secret(name, message string) string {
	return fmt.Sprintf("apiVersion: v1\nkind: Secret\nmetadata: {name: %s}\nstringData: {MESSAGE: %q}\n", name, message)
}

// Application returns a sluice.yaml for the folder k8s, with more fields of its spec in block style, unindented.
func Application(name string, spec ...string) string {
	text := fmt.Sprintf("apiVersion: sluice.dev/v1alpha1\nkind: Application\nmetadata: {name: %s}\nspec:\n  source: {path: k8s}\n", name)
	for _, line := range spec {
		text += "  " + line + "\n"
	}
	return text
}

// InlineApplication returns an Application that holds its manifests, for kubectl alone.
func InlineApplication(name string, manifests []string, spec ...string) string {
	inline := "source:\n    inline: |\n      " + strings.ReplaceAll(strings.Join(manifests, "\n---\n"), "\n", "\n      ")
	return strings.Replace(Application(name, spec...), "source: {path: k8s}", inline, 1)
}

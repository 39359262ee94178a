package compat

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

const administrators = "system:masters"

var (
	deployments  = appsv1.SchemeGroupVersion.WithKind("Deployment")
	statefulSets = appsv1.SchemeGroupVersion.WithKind("StatefulSet")
	secrets      = corev1.SchemeGroupVersion.WithKind("Secret")
	pods         = corev1.SchemeGroupVersion.WithKind("Pod")
)

// namespace is a space whose name is given, with the outside world that its steps call.
type namespace struct {
	*harness.Space
	config  *rest.Config
	outside *httptest.Server

	mu    sync.Mutex
	calls []string
}

// newNamespace needs a private cluster: on a shared one, two runs would want the same name.
func newNamespace(t *testing.T, cluster *harness.Space, name string) *namespace {
	t.Helper()
	n := &namespace{Space: cluster.For(t)}
	n.Namespace, n.Dir = name, t.TempDir()
	n.Kubectl("create", "namespace", name)
	var err error
	n.config, err = clientcmd.BuildConfigFromFlags("", n.Kubeconfig)
	check(t, err)
	n.config.QPS = -1
	n.outside = httptest.NewServer(http.HandlerFunc(n.answer))
	t.Cleanup(n.outside.Close)
	return n
}

// answer stands in for Prometheus and for any webhook.
func (n *namespace) answer(w http.ResponseWriter, r *http.Request) {
	if strings.HasSuffix(r.URL.Path, "/api/v1/query") {
		_, _ = io.WriteString(w, `{"status":"success","data":{"resultType":"vector","result":[{"metric":{},"value":[1,"0"]}]}}`)
		return
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.calls = append(n.calls, r.URL.String())
	_, _ = io.WriteString(w, `{"ticket":"T-7"}`)
}

func (n *namespace) called() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.calls)
}

// succeed runs sluice. A stored program's URLs cannot be changed, so a proxy leads them to the test's own server.
func (n *namespace) succeed(args ...string) harness.Result {
	n.TB.Helper()
	cmd := n.Command(harness.Binary(n.TB), append([]string{"-n", n.Namespace}, args...)...)
	cmd.Env = append(cmd.Env, "HTTP_PROXY="+n.outside.URL, "NO_PROXY=", "no_proxy=")
	return n.Launch(cmd).Wait().Exits(0)
}

func (n *namespace) deploy(flags ...string) harness.Result {
	n.TB.Helper()
	return n.succeed(append([]string{"deploy", app}, flags...)...)
}

func (n *namespace) approveAs(user, gate string, flags ...string) {
	n.TB.Helper()
	n.succeed(append([]string{"approve", app, gate, "--as", user, "--as-group", administrators}, flags...)...)
}

func (n *namespace) client(kind schema.GroupVersionKind, as rest.ImpersonationConfig) dynamic.ResourceInterface {
	n.TB.Helper()
	config := rest.CopyConfig(n.config)
	config.Impersonate = as
	client, err := dynamic.NewForConfig(config)
	check(n.TB, err)
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	return client.Resource(resource).Namespace(n.Namespace)
}

func (n *namespace) list(kinds ...schema.GroupVersionKind) []unstructured.Unstructured {
	n.TB.Helper()
	var objects []unstructured.Unstructured
	for _, kind := range kinds {
		list, err := n.client(kind, rest.ImpersonationConfig{}).List(n.TB.Context(), metav1.ListOptions{})
		check(n.TB, err)
		objects = append(objects, list.Items...)
	}
	return objects
}

// contents returns what Sluice has written, owners first. Kubernetes makes the rest again by itself.
func (n *namespace) contents() []unstructured.Unstructured {
	n.TB.Helper()
	ours, core := v1alpha1.GroupVersion.WithKind, corev1.SchemeGroupVersion.WithKind
	return slices.DeleteFunc(n.list(
		ours(v1alpha1.ApplicationKind), ours(v1alpha1.ReleaseKind), ours(v1alpha1.RunKind), ours(v1alpha1.SignalKind),
		secrets, core("ConfigMap"), core("Service"), deployments, statefulSets,
	), func(o unstructured.Unstructured) bool { return o.GetName() == "kube-root-ca.crt" })
}

func nameOf(o *unstructured.Unstructured) string {
	return strings.ToLower(o.GetKind()) + "/" + o.GetName()
}

// workload is what Deployments and StatefulSets have in common.
type workload struct {
	Spec struct {
		Replicas int32
		Template json.RawMessage
	}
	Status struct {
		ObservedGeneration      int64
		Replicas, ReadyReplicas int32
	}
}

func (n *namespace) templates() map[string]json.RawMessage {
	n.TB.Helper()
	templates := map[string]json.RawMessage{}
	for _, o := range n.list(deployments, statefulSets) {
		templates[nameOf(&o)] = decode[workload](n.TB, encode(n.TB, &o)).Spec.Template
	}
	return templates
}

// running waits until the workloads are at rest, and returns all that a restart of one would change.
func (n *namespace) running() map[string]string {
	n.TB.Helper()
	var state map[string]string
	n.Eventually("the workloads are at rest", func() bool {
		state = map[string]string{}
		var podsWanted int32
		for _, o := range n.list(deployments, statefulSets) {
			w := decode[workload](n.TB, encode(n.TB, &o))
			if w.Status.ObservedGeneration != o.GetGeneration() || w.Status.ReadyReplicas != w.Spec.Replicas || w.Status.Replicas != w.Spec.Replicas {
				return false
			}
			podsWanted += w.Spec.Replicas
			state[nameOf(&o)] = fmt.Sprintf("%s generation %d %s", o.GetUID(), o.GetGeneration(), w.Spec.Template)
		}
		for _, pod := range n.list(pods) {
			if owner := metav1.GetControllerOf(&pod); owner != nil && owner.Kind != "Job" {
				state[nameOf(&pod)] = string(pod.GetUID())
				podsWanted--
			}
		}
		return podsWanted == 0
	})
	return state
}

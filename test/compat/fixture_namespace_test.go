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
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

const adminGroup = "system:masters"

var (
	deployments  = appsv1.SchemeGroupVersion.WithKind("Deployment")
	statefulSets = appsv1.SchemeGroupVersion.WithKind("StatefulSet")
	daemonSets   = appsv1.SchemeGroupVersion.WithKind("DaemonSet")
	secrets      = corev1.SchemeGroupVersion.WithKind("Secret")
	pods         = corev1.SchemeGroupVersion.WithKind("Pod")
	services     = corev1.SchemeGroupVersion.WithKind("Service")
	leases       = schema.GroupVersionKind{Group: "coordination.k8s.io", Version: "v1", Kind: "Lease"}

	// routingKinds are the kinds, apart from workloads, that Sluice rewrites when it runs several versions.
	routingKinds = []schema.GroupVersionKind{
		services,
		{Group: "gateway.networking.k8s.io", Version: "v1", Kind: "HTTPRoute"},
		{Group: "networking.k8s.io", Version: "v1", Kind: "Ingress"},
		{Group: "networking.istio.io", Version: "v1", Kind: "DestinationRule"},
		{Group: "networking.istio.io", Version: "v1", Kind: "VirtualService"},
		{Group: "autoscaling", Version: "v2", Kind: "HorizontalPodAutoscaler"},
		{Group: "policy", Version: "v1", Kind: "PodDisruptionBudget"},
	}
)

// namespace is a harness.Space with a fixed name, together with a stub for the external services that its steps call.
type namespace struct {
	*harness.Space
	config         *rest.Config
	externalServer *httptest.Server

	mu    sync.Mutex
	calls []string
	// podQueries counts an analysis's queries for the metrics of each pod, by their text.
	podQueries map[string]int
}

// newNamespace needs a private cluster, because two test runs on a shared cluster would use the same namespace name.
func newNamespace(t *testing.T, cluster *harness.Space, name string) *namespace {
	t.Helper()
	n := &namespace{Space: cluster.For(t), podQueries: map[string]int{}}
	n.Namespace = name
	n.Dir = t.TempDir()
	n.Kubectl("create", "namespace", name)
	n.config = n.Config()
	n.externalServer = httptest.NewServer(http.HandlerFunc(n.serveExternal))
	t.Cleanup(n.externalServer.Close)
	return n
}

// serveExternal answers Prometheus queries, and records every other request as a webhook call.
func (n *namespace) serveExternal(w http.ResponseWriter, r *http.Request) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if strings.HasSuffix(r.URL.Path, "/api/v1/query") {
		_, _ = fmt.Fprintf(w, `{"status":"success","data":{"resultType":"vector","result":[%s]}}`, n.samplesFor(r.FormValue("query")))
		return
	}
	n.calls = append(n.calls, r.URL.String())
	_, _ = io.WriteString(w, `{"ticket":"T-7"}`)
}

// samplesFor answers a check with 0. To an analysis, a pod has had ten more requests each time, of which one has failed.
func (n *namespace) samplesFor(query string) string {
	const counter = "http_requests_total"
	if !strings.Contains(query, counter) {
		return `{"metric":{},"value":[1,"0"]}`
	}
	n.podQueries[query]++
	sample := func(code string, perQuery int) string {
		return fmt.Sprintf(`{"metric":{"__name__":%q,"code":%q},"value":[1,"%d"]}`, counter, code, perQuery*n.podQueries[query])
	}
	return sample("200", 9) + "," + sample("500", 1)
}

func (n *namespace) externalCalls() []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(n.calls)
}

// mustRun runs sluice, which must exit with 0. The URLs in a stored program cannot be changed, so HTTP_PROXY redirects the calls
// to the test's own server.
func (n *namespace) mustRun(args ...string) harness.Result {
	n.TB.Helper()
	cmd := n.Command(harness.Binary(n.TB), append([]string{"-n", n.Namespace}, args...)...)
	cmd.Env = append(cmd.Env, "HTTP_PROXY="+n.externalServer.URL, "NO_PROXY=", "no_proxy=")
	return n.Launch(cmd).Wait().Exits(0)
}

func (n *namespace) deploy(flags ...string) harness.Result {
	n.TB.Helper()
	return n.mustRun(append([]string{"deploy", app}, flags...)...)
}

func (n *namespace) approveAs(user, gate string, flags ...string) {
	n.TB.Helper()
	n.mustRun(append([]string{"approve", app, gate, "--as", user, "--as-group", adminGroup}, flags...)...)
}

// finish completes the unfinished release of a fixture.
func (n *namespace) finish(info fixtureInfo) {
	n.TB.Helper()
	if info.Gate == "" {
		n.mustRun("promote", app, "--full")
		return
	}
	// Some gates need two approvals, so that this one suffices only if the stored approval still counts.
	n.approveAs("ben", info.Gate)
}

func (n *namespace) client(kind schema.GroupVersionKind, as rest.ImpersonationConfig) dynamic.ResourceInterface {
	n.TB.Helper()
	config := rest.CopyConfig(n.config)
	config.Impersonate = as
	client, err := dynamic.NewForConfig(config)
	must(n.TB, err)
	resource, _ := meta.UnsafeGuessKindToResource(kind)
	return client.Resource(resource).Namespace(n.Namespace)
}

// list treats a kind whose CRD is not installed as having no objects.
func (n *namespace) list(kinds ...schema.GroupVersionKind) []unstructured.Unstructured {
	n.TB.Helper()
	var objects []unstructured.Unstructured
	for _, kind := range kinds {
		list, err := n.client(kind, rest.ImpersonationConfig{}).List(n.TB.Context(), metav1.ListOptions{})
		if apierrors.IsNotFound(err) {
			continue
		}
		must(n.TB, err)
		objects = append(objects, list.Items...)
	}
	return objects
}

// recordableObjects returns the objects that a fixture must contain, with owners before their dependents.
// It leaves out what Kubernetes recreates by itself, such as ReplicaSets and pods.
func (n *namespace) recordableObjects() []unstructured.Unstructured {
	n.TB.Helper()
	sluice, core := v1alpha1.GroupVersion.WithKind, corev1.SchemeGroupVersion.WithKind
	kinds := []schema.GroupVersionKind{
		sluice(v1alpha1.ApplicationKind), sluice(v1alpha1.ReleaseKind), sluice(v1alpha1.RunKind), sluice(v1alpha1.SignalKind),
		sluice(v1alpha1.PipelineKind), sluice(v1alpha1.PipelineReleaseKind), leases, secrets, core("ConfigMap"), deployments, statefulSets,
		daemonSets,
	}
	return slices.DeleteFunc(n.list(slices.Concat(kinds, routingKinds)...), func(o unstructured.Unstructured) bool {
		// The application's Lease only says which process runs the release, and may contain a host name.
		return o.GetName() == "kube-root-ca.crt" || o.GetName() == webhookSecret ||
			(o.GroupVersionKind() == leases && strings.HasPrefix(o.GetName(), "sluice.") && strings.HasSuffix(o.GetName(), "."+app))
	})
}

func kindAndName(o *unstructured.Unstructured) string {
	return strings.ToLower(o.GetKind()) + "/" + o.GetName()
}

// workload holds the fields of Deployments, StatefulSets and DaemonSets that the tests read.
type workload struct {
	Spec struct {
		Replicas int32
		Template json.RawMessage
	}
	Status struct {
		ObservedGeneration      int64
		Replicas, ReadyReplicas int32
		// A DaemonSet has these instead.
		DesiredNumberScheduled, NumberReady int32
	}
}

// stagedTemplates returns the template of the updated pods of each staged DaemonSet, from its ControllerRevision.
func (n *namespace) stagedTemplates() map[string]json.RawMessage {
	templates := map[string]json.RawMessage{}
	for _, o := range n.list(daemonSets) {
		if state := o.GetAnnotations()[v1alpha1.StageStateAnnotation]; state != "" {
			revision := decode[struct{ Revision string }](n.TB, []byte(state)).Revision
			data := n.Field("controllerrevision/"+o.GetName()+"-"+revision, ".data.spec.template")
			template := decode[map[string]json.RawMessage](n.TB, []byte(data))
			delete(template, "$patch")
			templates[kindAndName(&o)] = encode(n.TB, template)
		}
	}
	return templates
}

func (n *namespace) templates() map[string]json.RawMessage {
	n.TB.Helper()
	templates := map[string]json.RawMessage{}
	for _, o := range n.list(deployments, statefulSets, daemonSets) {
		templates[kindAndName(&o)] = decode[workload](n.TB, encode(n.TB, &o)).Spec.Template
	}
	return templates
}

// snapshot waits until no rollout is in progress. It returns the UID, generation and pod template of each workload, the UID of
// each pod, and the routing. Two snapshots are equal only if nothing was restarted or rerouted between them.
func (n *namespace) snapshot() map[string]string {
	n.TB.Helper()
	var state map[string]string
	n.Eventually("all workloads have finished rolling out", func() bool {
		state = map[string]string{}
		var podsWanted int32
		for _, o := range n.list(deployments, statefulSets, daemonSets) {
			w := decode[workload](n.TB, encode(n.TB, &o))
			rolledOut := w.Status.ReadyReplicas == w.Spec.Replicas && w.Status.Replicas == w.Spec.Replicas &&
				w.Status.NumberReady == w.Status.DesiredNumberScheduled
			if w.Status.ObservedGeneration != o.GetGeneration() || !rolledOut {
				return false
			}
			podsWanted += w.Spec.Replicas + w.Status.DesiredNumberScheduled
			state[kindAndName(&o)] = fmt.Sprintf("%s generation %d %s", o.GetUID(), o.GetGeneration(), w.Spec.Template)
		}
		for _, pod := range n.list(pods) {
			if owner := metav1.GetControllerOf(&pod); owner != nil && owner.Kind != "Job" {
				state[kindAndName(&pod)] = string(pod.GetUID())
				podsWanted--
			}
		}
		return podsWanted == 0
	})
	for name, spec := range n.routing() {
		state[name] = string(spec)
	}
	return state
}

// routing returns the spec of each object of the routingKinds. Their names and selectors contain the version hashes.
func (n *namespace) routing() map[string]json.RawMessage {
	n.TB.Helper()
	specs := map[string]json.RawMessage{}
	for _, o := range n.list(routingKinds...) {
		specs[kindAndName(&o)] = encode(n.TB, withoutServerFields(&o).Object["spec"])
	}
	return specs
}

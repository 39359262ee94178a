package chaos

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

var (
	applications     = v1alpha1.GroupVersion.WithResource("applications")
	releases         = v1alpha1.GroupVersion.WithResource("releases")
	runs             = v1alpha1.GroupVersion.WithResource("runs")
	pods             = corev1.SchemeGroupVersion.WithResource("pods")
	services         = corev1.SchemeGroupVersion.WithResource("services")
	configMaps       = corev1.SchemeGroupVersion.WithResource("configmaps")
	deployments      = schema.GroupVersionResource{Group: "apps", Version: "v1", Resource: "deployments"}
	virtualServices  = schema.GroupVersionResource{Group: "networking.istio.io", Version: "v1", Resource: "virtualservices"}
	destinationRules = virtualServices.GroupVersion().WithResource("destinationrules")
)

// world is a namespace as it truly is: read past the proxy, and with none of Sluice's code.
type world struct {
	*harness.Space
	typed   kubernetes.Interface
	untyped dynamic.Interface
	// mesh says that Istio divides the requests, and not the Service.
	mesh bool
}

func newWorld(s *harness.Space, mesh bool) world {
	if mesh {
		harness.InstallIstioCRDs(s)
	}
	config := s.Config()
	return world{Space: s, typed: kubernetes.NewForConfigOrDie(config), untyped: dynamic.NewForConfigOrDie(config), mesh: mesh}
}

func (w world) client(resource schema.GroupVersionResource) dynamic.ResourceInterface {
	return w.untyped.Resource(resource).Namespace(w.Namespace)
}

// must may be called from any goroutine.
func (w world) must(err error) {
	w.TB.Helper()
	if err != nil {
		w.TB.Error(err)
	}
}

func list[T any](w world, resource schema.GroupVersionResource) []T {
	found, err := w.client(resource).List(context.Background(), metav1.ListOptions{})
	if w.must(err); err != nil {
		return nil
	}
	items := make([]T, len(found.Items))
	for i, item := range found.Items {
		w.must(runtime.DefaultUnstructuredConverter.FromUnstructured(item.Object, &items[i]))
	}
	return items
}

func ended(phase v1alpha1.Phase) bool {
	return slices.Contains([]v1alpha1.Phase{v1alpha1.PhaseComplete, v1alpha1.PhaseRolledBack, v1alpha1.PhaseFailed, v1alpha1.PhaseSuperseded}, phase)
}

// history is oldest first.
func (w world) history() []v1alpha1.Release {
	return slices.SortedFunc(slices.Values(list[v1alpha1.Release](w, releases)), func(a, b v1alpha1.Release) int { return cmp.Compare(a.Spec.Number, b.Spec.Number) })
}

// driven returns the oldest release that has not ended, or nil.
func (w world) driven() *v1alpha1.Release {
	for _, release := range w.history() {
		if !ended(release.Status.Phase) {
			return &release
		}
	}
	return nil
}

// application returns nil if there is none.
func (w world) application() *v1alpha1.Application {
	for _, app := range list[v1alpha1.Application](w, applications) {
		return &app
	}
	return nil
}

func (w world) deleting() bool {
	app := w.application()
	return app != nil && app.Annotations[v1alpha1.DeleteAnnotation] != ""
}

// backend is where a share of the requests for web goes.
type backend struct {
	selector string
	percent  int
	ready    []corev1.Pod
}

type virtualService struct {
	Spec struct {
		HTTP []struct {
			Route []struct {
				Weight      int `json:"weight"`
				Destination struct {
					Subset string `json:"subset"`
				} `json:"destination"`
			} `json:"route"`
		} `json:"http"`
	} `json:"spec"`
}

type destinationRule struct {
	Spec struct {
		Subsets []struct {
			Name   string     `json:"name"`
			Labels labels.Set `json:"labels"`
		} `json:"subsets"`
	} `json:"spec"`
}

// backends follows requests as kube-proxy and Istio would.
func (w world) backends() []backend {
	all := list[corev1.Service](w, services)
	at := slices.IndexFunc(all, func(s corev1.Service) bool { return s.Name == "web" })
	if at < 0 {
		return nil
	}
	serving := slices.DeleteFunc(list[corev1.Pod](w, pods), func(pod corev1.Pod) bool {
		return !isReady(pod) || isHook(pod) || !labels.SelectorFromSet(all[at].Spec.Selector).Matches(labels.Set(pod.Labels))
	})
	whole := []backend{{selector: labels.Set(all[at].Spec.Selector).String(), percent: 100, ready: serving}}
	if !w.mesh {
		return whole
	}
	subsets := map[string]labels.Set{"": {}}
	for _, rule := range list[destinationRule](w, destinationRules) {
		for _, subset := range rule.Spec.Subsets {
			subsets[subset.Name] = subset.Labels
		}
	}
	routes := list[virtualService](w, virtualServices)
	if len(routes) == 0 {
		return whole
	}
	var divided []backend
	// No move routes by headers, so there is one rule.
	route := routes[0].Spec.HTTP[0].Route
	for _, to := range route {
		b := backend{selector: whole[0].selector + " subset " + to.Destination.Subset, percent: to.Weight}
		if len(route) == 1 {
			b.percent = 100
		}
		if subset, defined := subsets[to.Destination.Subset]; defined {
			b.ready = slices.DeleteFunc(slices.Clone(serving), func(pod corev1.Pod) bool { return !subset.AsSelector().Matches(labels.Set(pod.Labels)) })
		}
		if b.percent > 0 {
			divided = append(divided, b)
		}
	}
	return divided
}

func isReady(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func isHook(pod corev1.Pod) bool { return pod.Labels["job-name"] != "" }

// editionOf names the files that a pod of web comes from.
func editionOf(pod corev1.Pod) string { return pod.Spec.Containers[0].Args[0] }

package chaos

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
)

// change is a request that writes.
type change struct {
	method, path                           string
	namespace, resource, name, subresource string
}

func changeOf(r *http.Request) change {
	_, within, _ := strings.Cut(r.URL.Path, "/namespaces/")
	parts := append(strings.Split(within, "/"), "", "", "")
	return change{method: r.Method, path: r.URL.Path, namespace: parts[0], resource: parts[1], name: parts[2], subresource: parts[3]}
}

func (c change) String() string { return c.method + " " + c.path }

func decode[T any](w world, data []byte) (value T) {
	w.must(json.Unmarshal(data, &value))
	return value
}

type foreignObject struct {
	resource schema.GroupVersionResource
	name     string
}

// auditor checks the invariants around each write. It must be given one at a time.
type auditor struct {
	world
	// votes holds what each release was told. A rejection stands.
	votes map[types.UID]v1alpha1.SignalStatus
	// admitted holds the editions that have rightly got past the gate.
	admitted map[string]bool
	// foreign holds the resourceVersions of what is somebody else's.
	foreign map[foreignObject]string
	jobs    map[string]bool
}

func newAuditor(w world) *auditor {
	return &auditor{world: w, votes: map[types.UID]v1alpha1.SignalStatus{}, admitted: map[string]bool{}, foreign: map[foreignObject]string{}, jobs: map[string]bool{}}
}

// before returns what to call with the server's answer, if that accepts the write.
func (a *auditor) before(c change) (accepted func(code int, object []byte)) {
	var backends []backend
	routes := c.resource == virtualServices.Resource || c.resource == destinationRules.Resource || (c.resource == services.Resource && c.name == "web")
	if routes || c.resource == deployments.Resource {
		backends = a.backends()
	}
	return func(code int, object []byte) {
		a.checkNotForeign(c)
		switch {
		case routes:
			a.checkRouting(c, backends, a.backends())
		case c.resource == deployments.Resource:
			a.checkCapacity(c, backends, object)
		case c.method == http.MethodDelete:
		case c.resource == "signals":
			if vote := decode[v1alpha1.Signal](a.world, object).Spec; a.votes[vote.UID] != v1alpha1.SignalFailure {
				a.votes[vote.UID] = vote.Status
			}
		case c.resource == releases.Resource:
			if release := decode[v1alpha1.Release](a.world, object); release.Status.Phase == v1alpha1.PhaseComplete && release.Spec.Rollback == nil && release.Spec.Restart == nil {
				a.checkApproved(&release, "completes")
			}
		case c.name == "ledger":
			if edition := decode[corev1.ConfigMap](a.world, object).Data["MESSAGE"]; !a.admitted[edition] {
				a.admitted[edition] = a.checkApproved(a.driven(), "writes "+edition+" into the ledger")
			}
		case c.resource == "jobs" && code == http.StatusCreated:
			a.checkJob(c.name)
		}
	}
}

// checkApproved is for what comes after the gate, which only a release with nothing before it may skip.
func (a *auditor) checkApproved(release *v1alpha1.Release, deed string) bool {
	switch {
	case release == nil:
		a.TB.Errorf("a gate is skipped: with no release under way, a driver %s", deed)
	case release.Spec.Baseline != 0 && a.votes[release.UID] != v1alpha1.SignalSuccess:
		a.TB.Errorf("a gate is skipped: release %d %s, and its vote is %q", release.Spec.Number, deed, a.votes[release.UID])
	default:
		return true
	}
	return false
}

func (a *auditor) checkJob(name string) {
	release := a.driven()
	if strings.Contains(name, "announce") {
		a.checkApproved(release, "runs its post hook")
	}
	if release == nil {
		a.TB.Errorf("Job %s is made with no release under way", name)
		return
	}
	for _, hook := range []string{"migrate", "announce"} {
		if key := string(release.UID) + hook; strings.Contains(name, hook) {
			if a.jobs[key] {
				a.TB.Errorf("a Job runs twice: release %d makes %s", release.Spec.Number, name)
			}
			a.jobs[key] = true
		}
	}
}

// checkRouting lets a Service come before its first pods.
func (a *auditor) checkRouting(c change, before, after []backend) {
	if !slices.ContainsFunc(before, func(b backend) bool { return len(b.ready) > 0 }) || a.deleting() {
		return
	}
	if len(after) == 0 {
		a.TB.Errorf("traffic goes to no ready version: %s leaves it nowhere to go", c)
	}
	for _, b := range after {
		if slices.ContainsFunc(before, func(old backend) bool {
			return old.selector == b.selector && old.percent >= b.percent && (len(old.ready) == 0 || len(b.ready) > 0)
		}) {
			continue
		}
		if len(b.ready) == 0 {
			a.TB.Errorf("traffic goes to no ready version: %s sends %d%% to %s", c, b.percent, b.selector)
		} else if b.percent > canaryWeight && !slices.ContainsFunc(b.ready, func(pod corev1.Pod) bool { return a.admitted[editionOf(pod)] }) {
			a.checkApproved(a.driven(), "sends "+editionOf(b.ready[0])+" more than a canary's share")
		}
	}
}

// checkCapacity is about a Deployment that is deleted or scaled to nothing.
func (a *auditor) checkCapacity(c change, backends []backend, object []byte) {
	if c.method != http.MethodDelete && *decode[appsv1.Deployment](a.world, object).Spec.Replicas > 0 {
		return
	}
	its := labels.SelectorFromSet(labels.Set{v1alpha1.VersionLabel: strings.TrimPrefix(c.name, "web-")})
	for _, b := range backends {
		if len(b.ready) > 0 && !slices.ContainsFunc(b.ready, func(pod corev1.Pod) bool { return !its.Matches(labels.Set(pod.Labels)) }) && !a.deleting() {
			a.TB.Errorf("traffic goes to no ready version: %s takes the last pods of %s, which has %d%%", c, b.selector, b.percent)
		}
	}
}

// checkNotForeign is for accepted writes only: a new object is sent on the condition that its name is free.
func (a *auditor) checkNotForeign(c change) {
	if c.namespace != a.Namespace {
		a.TB.Errorf("something foreign is touched: %s", c)
	}
	for object := range a.foreign {
		if object.resource.Resource == c.resource && object.name == c.name {
			a.TB.Errorf("something foreign is touched: %s", c)
		}
	}
}

// checkEnd also finds what the garbage collector has done to foreign objects on Sluice's behalf.
func (a *auditor) checkEnd() {
	for object, version := range a.foreign {
		if live, err := a.client(object.resource).Get(a.TB.Context(), object.name, metav1.GetOptions{}); err != nil || live.GetResourceVersion() != version {
			a.TB.Errorf("something foreign is touched: %s/%s has changed or gone (%v)", object.resource.Resource, object.name, err)
		}
	}
	if release := a.driven(); release != nil {
		a.TB.Errorf("a release does not end: %d is %s: %s", release.Spec.Number, release.Status.Phase, release.Status.Message)
	}
	for _, run := range list[v1alpha1.Run](a.world, runs) {
		if !ended(run.Status.Phase) {
			a.TB.Errorf("a run does not end: %d is %s: %s", run.Spec.Number, run.Status.Phase, run.Status.Message)
		}
	}
}

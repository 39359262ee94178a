package traffic

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

// halfAtAGate needs no drain, since no requests are under way.
const halfAtAGate = `traffic: {drain: 0s}
steps: [{name: half, traffic: {weight: 50}}, {name: qa, gate: {}, when: "!release.first"}]`

// eachBaseline runs a test for both forms that the current version can have, and gives it the spec that makes that form.
func eachBaseline(t *testing.T, space func(testing.TB) *harness.Space, test func(s *shop, first string)) {
	t.Helper()
	for name, first := range map[string]string{"in place": "", "versioned": halfAtAGate} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			web := harness.Workload{Name: "web", Spec: "replicas: 1,", Container: "envFrom: [{configMapRef: {name: config}}],"}
			test(&shop{Space: space(t), router: v1alpha1.RouterService, web: web}, first)
		})
	}
}

// evict tries to evict a pod in a dry run, once every budget has counted its pods: a stale one refuses for no good reason.
func (s *shop) evict(pod string) harness.Result {
	s.TB.Helper()
	s.Eventually("the budgets have counted their pods", func() bool {
		// Of two budgets that select a pod only one hears of it, so all are made to count again.
		s.Kubectl("annotate", "pdb", "--all", "--overwrite", "example.test/recount="+rand.Text())
		budgets := harness.JSON[policyv1.PodDisruptionBudgetList](s.TryKubectl("get", "pdb", "-o", "json").Exits(0))
		return !slices.ContainsFunc(budgets.Items, func(budget policyv1.PodDisruptionBudget) bool {
			selected := s.names("pods", "-l", metav1.FormatLabelSelector(budget.Spec.Selector))
			return budget.Status.ObservedGeneration != budget.Generation || int(budget.Status.CurrentHealthy) != len(selected)
		})
	})
	name := strings.TrimPrefix(pod, "pod/")
	s.Write("eviction.json", fmt.Sprintf(`{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": %q}}`, name))
	return s.TryKubectl("create", "--raw", "/api/v1/namespaces/"+s.Namespace+"/pods/"+name+"/eviction?dryRun=All", "-f", "eviction.json")
}

func TestACanarysPodsDoNotCountForTheCurrentVersionsBudget(t *testing.T) {
	t.Parallel()
	eachBaseline(t, harness.Simulated, func(s *shop, first string) {
		s.more = []string{"{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}}"}
		s.deploy("one", first).Exits(0)
		current, deployment := s.names("pods")[0], s.names("deployments")[0]
		s.deploy("two", halfAtAGate, "--wait=gate").Exits(0)
		canary := slices.DeleteFunc(s.names("pods"), func(pod string) bool { return pod == current })[0]
		s.evict(canary).Omits("more than one PodDisruptionBudget")
		s.evict(current).Exits(1).Says("would violate the pod's disruption budget")

		// A pod of its own version does count.
		s.Kubectl("scale", deployment, "--replicas=2")
		s.Eventually("it has a second pod", func() bool { return s.Field(deployment, ".status.readyReplicas") == "2" })
		s.evict(current).Exits(0)
	})
}

func TestABudgetInPlaceIsNarrowedOnlyWhileVersionsRunBesideIt(t *testing.T) {
	t.Parallel()
	web := harness.Workload{Name: "web", Spec: "replicas: 1,", Container: "envFrom: [{configMapRef: {name: config}}],"}
	s := &shop{Space: harness.Simulated(t), router: v1alpha1.RouterService, web: web, more: []string{
		`{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web},
		  spec: {minAvailable: 1, selector: {matchExpressions: [{key: app, operator: In, values: [web]}]}}}`,
	}}
	asWritten := func(when string) {
		t.Helper()
		harness.Equal(s.Space, "what the budgets select by "+when, s.Field("pdb", ".items[*].spec.selector.matchExpressions[*].key"), "app")
	}
	eachGuardsItsOwn := func(pods int) {
		t.Helper()
		harness.Equal(s.Space, "pods", len(s.names("pods")), pods)
		for _, pod := range s.names("pods") {
			s.evict(pod).Exits(1).Says("would violate the pod's disruption budget")
		}
	}
	const inPlace = "traffic: {drain: 0s}"
	// The old pods and the new ones both run until the post hooks have ended.
	const held = "\nhooks: {post: [{name: qa, gate: {}}]}"

	s.deploy("one", inPlace).Exits(0)
	s.deploy("two", halfAtAGate, "--wait=gate").Exits(0)
	eachGuardsItsOwn(2)
	s.Sluice("abort", "shop").Exits(0)
	asWritten("after an abort")

	s.deploy("three", halfAtAGate, "--wait=gate").Exits(0)
	s.deploy("four", inPlace).Exits(0)
	asWritten("after a release in place has superseded a canary")

	s.deploy("five", "traffic: {drain: 0s, pins: [{release: 4, weight: 50}]}"+held, "--wait=gate").Exits(0)
	eachGuardsItsOwn(3)
	s.Sluice("approve", "shop").Exits(0)
	eachGuardsItsOwn(2)

	s.deploy("six", "traffic: {drain: 0s, pins: []}"+held, "--wait=gate").Exits(0)
	eachGuardsItsOwn(3)
	s.Sluice("approve", "shop").Exits(0)
	asWritten("back in place")
}

// argo-rollouts#958 and #1297
func TestAnOldPodThatRestartsDuringACanaryGetsTheOldConfiguration(t *testing.T) {
	t.Parallel()
	eachBaseline(t, harness.Real, func(s *shop, first string) {
		s.deploy("one", first).Exits(0)
		old := s.names("pods")[0]
		s.web.Image = "example.test/app:2"
		s.deploy("two", halfAtAGate, "--wait=gate").Exits(0)
		s.Kubectl("delete", old)

		var answers []string
		s.Eventually("its replacement answers beside the canary", func() bool {
			answers = nil
			for _, pod := range harness.JSON[corev1.PodList](s.TryKubectl("get", "pods", "-o", "json").Exits(0)).Items {
				if r := s.TryKubectl("get", "--raw", "/api/v1/namespaces/"+s.Namespace+"/pods/"+pod.Name+":8080/proxy/"); r.Code == 0 {
					answers = append(answers, pod.Spec.Containers[0].Image+" says "+strings.TrimSpace(r.Stdout))
				}
			}
			return len(answers) == 2
		})
		slices.Sort(answers)
		harness.Equal(s.Space, "the answers", strings.Join(answers, ", "), harness.Image+" says one, "+s.web.Image+" says two")
	})
}

// argo-rollouts#4847. Two autoscalers that select one pod both stop, with AmbiguousSelector.
func TestTheNewAutoscalerIsMadeOnlyOnceTheOldOneIsGone(t *testing.T) {
	t.Parallel()
	eachBaseline(t, harness.Simulated, func(s *shop, first string) {
		s.more = []string{"{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}}"}
		target := func() string { return s.Field("hpa", ".items[*].spec.scaleTargetRef.name") }
		s.deploy("one", first).Exits(0)
		old := target()

		// A watch, since an overlap could come and go between two looks.
		watch := s.Command(harness.Tool(s.TB, "kubectl"), "-n", s.Namespace, "get", "hpa", "--watch", "--output-watch-events",
			"-o", `jsonpath={.type} {.object.spec.scaleTargetRef.name}{"\n"}`)
		stdout, err := watch.StdoutPipe()
		if err == nil {
			err = watch.Start()
		}
		if err != nil {
			s.TB.Fatal(err)
		}
		defer func() { _, _ = watch.Process.Kill(), watch.Wait() }()
		events := bufio.NewScanner(stdout)
		next := func() string {
			for events.Scan() {
				if !strings.HasPrefix(events.Text(), "MODIFIED") {
					return events.Text()
				}
			}
			return "the watch has ended"
		}
		harness.Equal(s.Space, "the first event", next(), "ADDED "+old)

		s.deploy("two", halfAtAGate, "--wait=gate").Exits(0)
		harness.Equal(s.Space, "what is autoscaled at the gate", target(), old)
		s.Sluice("approve", "shop").Exits(0)
		harness.Equal(s.Space, "the second event", next(), "DELETED "+old)
		harness.Equal(s.Space, "the third event", next(), "ADDED "+s.Field("deployments", ".items[*].metadata.name"))
	})
}

// A sleep that is longer than the grace period is refused, and a shorter one would use up the application's own time.
func TestADrainIsAddedToTheGracePeriod(t *testing.T) {
	t.Parallel()
	s := &shop{Space: harness.Simulated(t), web: harness.Workload{Name: "web"}}
	s.deploy("one", "traffic: {drain: 10s}").Exits(0)
	harness.Equal(s.Space, "the sleep", s.Field("deployment/web", ".spec.template.spec.containers[0].lifecycle.preStop.sleep.seconds"), "10")
	harness.Equal(s.Space, "the grace period, which was 1", s.Field("deployment/web", ".spec.template.spec.terminationGracePeriodSeconds"), "11")
}

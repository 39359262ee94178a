package program_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/program"
)

func TestPoliciesTakeEffectBeforeTheRouteThatNeedsThem(t *testing.T) {
	const (
		route = `{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: web},
		  spec: {rules: [{name: main, backendRefs: [{name: web, port: 80}]}]}}`
		policy = `{apiVersion: example.test/v1, kind: Policy, metadata: {name: auth},
		  spec: {targetRefs: [{kind: HTTPRoute, name: web, sectionName: main}]}}`
		steps = "{steps: [{name: some, traffic: {weight: 1}}, {name: f, flow: f}], flows: {f: [{name: staff, traffic: {headers: {X-Try: a}}}]}}"
	)
	h := newHistory(t)
	h.complete(h.input("{}", bundleOf(t, config, webService, webPods, route, policy)))
	p := h.start(h.input(steps, bundleOf(t, config, webService, edit(webPods, "web:1", "web:2"), route, policy))).Program
	at := slices.IndexFunc(p.Forward, func(task program.Task) bool { return strings.HasSuffix(task.ID, "/policies") })
	if at < 0 {
		t.Fatal("no task writes the policies")
	}
	first, step := p.Forward[at], p.Forward[at+1]
	if first.ID != step.ID+"/policies" || !strings.HasSuffix(step.ID, "staff") || first.For != 5*time.Second || step.After[0] != first.ID {
		t.Errorf("want the step staff to follow its policies by the drain period, got %+v and %+v", first, step)
	}
	duplicate := first.Target.Present[0].Ref
	if guard, _ := p.Task(step.ID + "/guard"); !slices.Contains(guard.Target.PresentRefs(), duplicate) {
		t.Errorf("%s is not guarded", duplicate)
	}
}

func TestCanaryIngressIsDeletedAndDrainedBeforeItsVersion(t *testing.T) {
	const (
		ingress = `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web},
		  spec: {rules: [{http: {paths: [{path: /, backend: {service: {name: web, port: {number: 80}}}}]}}]}}`
		spec = "{traffic: {router: Ingress}, steps: [{name: canary, traffic: {weight: 10}}]}"
	)
	h := newHistory(t)
	release := func(image string) program.Input {
		return h.input(spec, bundleOf(t, config, webService, edit(webPods, "web:1", image), ingress))
	}
	h.complete(release("web:1"))
	h.start(release("web:2"))
	p := storeAndDecode(t, h.start(release("web:3")).Program)
	if p.Version != 7 {
		t.Errorf("the format version is %d", p.Version)
	}
	for _, id := range []string{"isolate", "cutover", "route-back"} {
		task, _ := p.Task(id)
		if task.For == 0 || !slices.ContainsFunc(task.Target.AbsentRefs(), func(ref bundle.Ref) bool { return ref.Name == "web-canary" }) {
			t.Errorf("%s deletes %v, and drains for %s", id, task.Target.AbsentRefs(), task.For)
		}
	}
}

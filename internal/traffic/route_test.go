package traffic_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/yaml"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/traffic"
	"sluice.dev/sluice/internal/workload"
	"sluice.dev/sluice/internal/workload/field"
)

func bundleOf(t *testing.T, texts ...string) bundle.Bundle {
	t.Helper()
	var objects []bundle.Object
	for _, text := range texts {
		object := &unstructured.Unstructured{}
		data, err := yaml.YAMLToJSON([]byte(text))
		if err == nil {
			err = object.UnmarshalJSON(data)
		}
		if err != nil {
			t.Fatal(err)
		}
		objects = append(objects, bundle.Object{Unstructured: object})
	}
	b, problems := bundle.New(objects)
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	return b
}

const service = `{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}`

func web(image, replicas int, pod string) string {
	return fmt.Sprintf(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: %d, selector: {matchLabels: {app: web}},
	  template: {metadata: {labels: {app: web}}, spec: {%s containers: [{name: app, image: "web:%d"}]}}}}`, replicas, pod, image)
}

// routes returns a route that sends own of own+other requests to web, and has a second rule that does not name it.
func routes(router v1alpha1.Router, own, other int) []string {
	switch router {
	case v1alpha1.RouterGatewayAPI:
		return []string{fmt.Sprintf(`{apiVersion: gateway.networking.k8s.io/v1, kind: GRPCRoute, metadata: {name: web}, spec: {rules: [
		  {name: main, filters: [{type: Mine}], matches: [{headers: [{name: tenant, value: a}]}], backendRefs: [{name: web, port: 80, weight: %d}, {name: other, port: 80, weight: %d}]},
		  {backendRefs: [{name: other, port: 80}]}]}}`, own, other)}
	case v1alpha1.RouterIstio:
		return []string{fmt.Sprintf(`{apiVersion: networking.istio.io/v1, kind: VirtualService, metadata: {name: web}, spec: {http: [
		  {name: main, filters: [{type: Mine}], match: [{headers: {tenant: {exact: a}}}], route: [{destination: {host: web}, weight: %d}, {destination: {host: other}, weight: %d}]},
		  {route: [{destination: {host: other}}]}]}}`, own, other)}
	}
	return nil
}

// reach follows a state's objects as a proxy would, and returns the share of requests that each image gets.
func reach(t *testing.T, router v1alpha1.Router, plan *traffic.Plan, state traffic.State, tagged bool) map[string]float64 {
	t.Helper()
	fronts, _ := bundle.New(slices.Concat(state.Subsets, state.Fronts, state.Followers, plan.All.Objects))
	shares := map[string]float64{}
	send := func(selector map[string]string, share float64) {
		pods, total := map[string]float64{}, 0.0
		for _, object := range plan.All.Objects {
			if size, sized := state.Sizes[object.Ref()]; workload.LongRunning(object) && labels.SelectorFromSet(selector).Matches(labels.Set(workload.PodLabels(object))) {
				if !sized {
					size.Replicas = workload.Replicas(object)
				}
				pods[field.Get[string](object.Object, "spec.template.spec.containers.image")] += float64(size.Replicas)
				total += float64(size.Replicas)
			}
		}
		if total == 0 {
			t.Fatalf("%v gets requests and has no pods", selector)
		}
		for image, count := range pods {
			if count > 0 {
				shares[image] += share * count / total
			}
		}
	}
	selectorOf := func(name string) map[string]string {
		object, ok := fronts.Get(bundle.Ref{Kind: "Service", Name: name})
		if !ok {
			t.Fatalf("there is no service/%s", name)
		}
		return field.Labels(object.Object, "spec.selector")
	}
	if router == v1alpha1.RouterService {
		send(selectorOf("web"), 100)
		return shares
	}

	var rules, subsets []map[string]any
	for _, object := range fronts.Objects {
		rules = slices.Concat(rules, field.All[map[string]any](object.Object, "spec.rules"), field.All[map[string]any](object.Object, "spec.http"))
		subsets = append(subsets, field.All[map[string]any](object.Object, "spec.subsets")...)
	}
	rule := rules[slices.IndexFunc(rules, func(rule map[string]any) bool { return tagged || !strings.Contains(fmt.Sprint(rule), "x-try") })]
	if text := fmt.Sprint(rule); !strings.Contains(text, "tenant") || !strings.Contains(text, "Mine") || strings.Contains(fmt.Sprint(rules[len(rules)-1]), "weight") {
		t.Fatalf("the user's rules have not survived: %v", rules)
	}
	destinations, total := slices.Concat(field.All[map[string]any](rule, "backendRefs"), field.All[map[string]any](rule, "route")), 0.0
	for _, destination := range destinations {
		total += float64(field.Get[int64](destination, "weight"))
	}
	for _, destination := range destinations {
		share := 100 * float64(field.Get[int64](destination, "weight")) / total
		subset := slices.IndexFunc(subsets, func(s map[string]any) bool { return s["name"] == field.Get[string](destination, "destination.subset") })
		switch name := field.Get[string](destination, "name") + field.Get[string](destination, "destination.host"); {
		case name == "other":
			shares[name] += share
		case subset >= 0:
			send(field.Labels(subsets[subset], "labels"), share)
		default:
			send(selectorOf(name), share)
		}
	}
	return shares
}

func TestEveryRouterDeliversTheSplitThatWasAskedFor(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		router := []v1alpha1.Router{v1alpha1.RouterService, v1alpha1.RouterGatewayAPI, v1alpha1.RouterIstio}[seed%3]
		replicas, own, other := 1+random.IntN(20), 1+random.IntN(9), random.IntN(2)*random.IntN(9)
		edition := func(image int) bundle.Bundle {
			return bundleOf(t, append(routes(router, own, other), service, web(image, replicas, ""))...)
		}
		first := traffic.NewPlan(traffic.Input{Release: 4, Bundle: edition(4), Versioned: true})
		in := traffic.Input{
			Release: 5, Bundle: edition(5), Versioned: true, Inventory: first.Final,
			Standing: traffic.Standing{Release: 4, Written: edition(4), Applied: first.Final, Layout: first.Layout},
		}
		pinned, free := map[string]int32{}, int32(100)
		for release := range random.IntN(4) {
			weight := 1 + random.Int32N(25)
			in.Pins = append(in.Pins, traffic.Pin{Pin: v1alpha1.Pin{Release: int32(release), Weight: weight}, Bundle: edition(release)})
			pinned[fmt.Sprint("web:", release)], free = weight, free-weight
		}
		plan := traffic.NewPlan(in)
		step := traffic.Step{Weight: []int32{1 + random.Int32N(free), 100}[random.IntN(2)], Headers: map[string]string{"x-try": "1"}}
		canary, err := plan.At(step)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}

		check := func(name string, state traffic.State, tagged bool, pins map[string]int32, current, candidate int32) {
			want := map[string]float64{}
			for image, weight := range pins {
				want[image] = float64(weight)
			}
			want["web:4"], want["web:5"] = float64(current), float64(candidate)
			got, reported := reach(t, router, plan, state, tagged), int32(0)
			for _, share := range state.Status[0].Versions {
				reported += share.Weight
				image := fmt.Sprint("web:", share.Release)
				if router == v1alpha1.RouterService && want[image] > 0 {
					// Whole pods come only near a weight, and the status must say how near.
					want[image] = float64(share.Weight)
				}
			}
			scale, tolerance := float64(own)/float64(own+other), 1e-9
			if router == v1alpha1.RouterService {
				scale, tolerance = 1, 1
			}
			for image, weight := range want {
				if math.Abs(got[image]-weight*scale) > tolerance || (weight > 0) != (got[image] > 0) || reported != 100 {
					t.Fatalf("seed %d, %s, %s: requests go %v, want %v of %.2f of them; the status has %+v", seed, router, name, got, want, scale, state.Status)
				}
			}
		}
		check("the step", canary, false, pinned, free-min(step.Weight, free), min(step.Weight, free))
		check("the end", plan.End(), false, pinned, 0, free)
		check("the start", plan.Start(), false, nil, 100, 0)
		if router != v1alpha1.RouterService {
			check("the step, with its header", canary, true, nil, 0, 100)
		}
	}
}

func TestWhatCannotRunTwiceStaysInPlace(t *testing.T) {
	const claim = `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce]}}`
	plain := web(1, 1, "")
	for want, text := range map[string]string{
		"Recreate":      strings.Replace(plain, "replicas:", "strategy: {type: Recreate}, replicas:", 1),
		"a port":        strings.Replace(plain, "name: app,", "name: app, ports: [{containerPort: 80, hostPort: 80}],", 1),
		"one writer":    web(1, 1, "volumes: [{name: d, persistentVolumeClaim: {claimName: data}}],"),
		"anti-affinity": web(1, 1, "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{labelSelector: {matchLabels: {app: web}}}]}},"),
		"versioned":     strings.Replace(plain, "name: web}", `name: web, annotations: {sluice.dev/versioned: "false"}}`, 1),
		"no Deployment": strings.Replace(plain, "Deployment", "StatefulSet", 1),
	} {
		b := bundleOf(t, service, claim, text)
		plan := traffic.NewPlan(traffic.Input{Bundle: b, Versioned: true})
		if plan.Final.Digest() != b.Digest() || len(plan.Warnings) != 2 || !strings.Contains(plan.Warnings[0], want) || !strings.Contains(plan.Warnings[1], "nothing to act on") {
			t.Errorf("%s: the objects have changed, or the warnings are %q", want, plan.Warnings)
		}
	}
}

// Another hash would replace the pods of every application at its next release.
func TestTheNameOfAVersionIsStable(t *testing.T) {
	names := func(text string) []string {
		var all []string
		for _, object := range traffic.NewPlan(traffic.Input{Bundle: bundleOf(t, service, text), Versioned: true}).Final.Objects {
			all = append(all, object.Ref().String())
		}
		return all
	}
	for _, replicas := range []int{1, 7} {
		if diff := cmp.Diff([]string{"deployment/web-ef4d544f", "service/web", "service/web-preview"}, names(web(1, replicas, ""))); diff != "" {
			t.Errorf("with %d replicas (-want +got):\n%s", replicas, diff)
		}
	}
}

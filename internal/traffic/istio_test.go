package traffic_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/traffic"
	"sluice.dev/sluice/internal/workload/field"
)

const toWeb = "route: [{destination: {host: web}}]"

func istioObject(kind, namespace, name, spec string) string {
	return fmt.Sprintf("{apiVersion: networking.istio.io/v1, kind: %s, metadata: {namespace: %s, name: %s}, spec: {%s}}",
		kind, namespace, name, spec)
}

func virtualService(spec string) string { return istioObject("VirtualService", "shop", "own", spec) }

// istioCanary plans a first canary of web in the namespace shop, and returns its step at weight 0.
func istioCanary(t *testing.T, serviceYAML string, files, clusterRules []string) (*traffic.Plan, traffic.State) {
	t.Helper()
	release := func(image int) bundle.Bundle {
		inShop := func(text string) string { return strings.Replace(text, "{name: web", "{namespace: shop, name: web", 1) }
		return bundleOf(t, slices.Concat([]string{inShop(serviceYAML), inShop(web(image, 1, ""))}, files)...)
	}
	options := traffic.Options{Router: v1alpha1.RouterIstio}
	plan := traffic.NewPlan(traffic.Input{
		Release: 2, Bundle: release(2), Options: options, Versioned: true,
		Facts:  traffic.ClusterFacts{DestinationRules: bundleOf(t, clusterRules...).Objects},
		Stable: traffic.Stable{Release: 1, Written: release(1), Applied: release(1), Layout: traffic.Layout{Options: options}},
	})
	step, err := plan.Rollouts.At(traffic.Step{})
	if err != nil {
		t.Fatal(err)
	}
	return plan, step
}

func TestIstioRoutesCallersInTheMeshOrSaysThatItCannot(t *testing.T) {
	const http = "http: [{" + toWeb + "}]"
	withPort := func(port string) string { return strings.Replace(service, "{port: 80}", "{port: 80}, "+port, 1) }
	for name, test := range map[string]struct {
		service   string
		files     []string
		generates bool
		bypass    string
	}{
		"no route":              {service, nil, true, ""},
		"mesh route":            {service, []string{virtualService("hosts: [web], " + http)}, false, ""},
		"full host name":        {service, []string{virtualService("hosts: [web.shop.svc.cluster.local], " + http)}, false, ""},
		"wildcard host":         {service, []string{virtualService("hosts: ['*.shop.svc.cluster.local'], " + http)}, false, ""},
		"gateway and mesh":      {service, []string{virtualService("hosts: [web], gateways: [edge, mesh], " + http)}, false, ""},
		"gateway only":          {service, []string{virtualService("hosts: ['*'], gateways: [edge], " + http)}, true, ""},
		"route of another host": {service, []string{virtualService("hosts: [shop.example.com], " + http)}, true, ""},
		"private route":         {service, []string{virtualService("hosts: [web], exportTo: [.], " + http)}, false, "exportTo (shop)"},
		"private route and Service": {
			strings.Replace(service, "{name: web", "{name: web, annotations: {networking.istio.io/exportTo: .}", 1),
			[]string{virtualService("hosts: [web], exportTo: [shop], " + http)},
			false, "",
		},
		"private subsets": {
			service, []string{istioObject("DestinationRule", "shop", "web", "host: web, exportTo: [.]")}, true, "exportTo (shop)",
		},
		"rule for the gateway only": {
			service,
			[]string{virtualService("hosts: [web], gateways: [edge, mesh], http: [{match: [{gateways: [edge]}], " + toWeb + "}]")},
			false, "port 80 that no http rule",
		},
		"rule for one port": {
			withPort("{port: 81}"), []string{virtualService("hosts: [web], http: [{match: [{port: 80}], " + toWeb + "}]")}, false, "port 81",
		},
		"TCP port":        {withPort("{port: 90, name: tcp-db}"), nil, true, ""},
		"unrouted TCP":    {withPort("{port: 90, name: tcp-db}"), []string{virtualService("hosts: [web], " + http)}, false, "no tcp rule"},
		"TLS by name":     {withPort("{port: 443, name: https-web}"), nil, true, "port 443 that no tls rule"},
		"TLS by protocol": {withPort("{port: 443, name: http, appProtocol: TLS}"), nil, true, "port 443 that no tls rule"},
		"UDP port":        {withPort("{port: 53, protocol: UDP}"), nil, true, "port 53"},
		"load balancer":   {strings.Replace(service, "spec: {", "spec: {type: LoadBalancer, ", 1), nil, true, "LoadBalancer"},
		"TLS with its rule": {
			withPort("{port: 443, name: https}"),
			[]string{virtualService("hosts: [web], " + http + ", tls: [{match: [{sniHosts: [web]}], " + toWeb + "}]")},
			false, "",
		},
		"Ingress": {service, []string{`{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {namespace: shop, name: edge},
		  spec: {defaultBackend: {service: {name: web}}}}`}, true, "ingress/edge"},
	} {
		t.Run(name, func(t *testing.T) {
			plan, step := istioCanary(t, test.service, test.files, nil)
			routes := slicesx.Filter(step.Routing(), func(o bundle.Object) bool { return o.GetKind() == "VirtualService" })
			generated := slices.ContainsFunc(routes, func(route bundle.Object) bool { return route.GetName() == "web" })
			if generated != test.generates || len(plan.Problems) > 0 {
				t.Errorf("a route was generated: %t, want %t; problems: %v", generated, test.generates, plan.Problems)
			}
			stable := field.All[string](plan.Isolation.Start.Prerequisites[0].Object, "spec.subsets.name")[0]
			for _, route := range routes {
				if got := field.All[string](route.Object, "spec.http.route.destination.subset"); !slices.Equal(got, []string{stable}) {
					t.Errorf("at weight 0, %s sends requests to %v", route.Ref(), got)
				}
			}
			for what, got := range map[string][]string{"status": step.Status[0].Bypasses, "warnings": plan.Warnings} {
				if (test.bypass == "") != (len(got) == 0) || len(got) > 1 || !strings.Contains(strings.Join(got, ""), test.bypass) {
					t.Errorf("%s: got %q, want %q", what, got, test.bypass)
				}
			}
		})
	}
}

func TestIstioRouteMustSeeTheSubsets(t *testing.T) {
	private := istioObject("DestinationRule", "shop", "web", "host: web, exportTo: [.]")
	for exportTo, wantProblems := range map[string]int{"[]": 1, "[., edge]": 1, "[shop]": 0} {
		route := virtualService("hosts: [web], exportTo: " + exportTo + ", http: [{" + toWeb + "}]")
		if plan, _ := istioCanary(t, service, []string{private, route}, nil); len(plan.Problems) != wantProblems {
			t.Errorf("with exportTo %s, the problems are %v", exportTo, plan.Problems)
		}
	}
}

func TestGeneratedDestinationRuleKeepsThePolicyThatApplied(t *testing.T) {
	// A rule's policy shows which rule it is.
	rule := func(namespace, name, host, more string) string {
		return istioObject("DestinationRule", namespace, name, fmt.Sprintf("%s host: %q, trafficPolicy: {tls: {sni: %s}}", more, host, name))
	}
	root := rule("istio-system", "root", "*.local", "")
	for name, test := range map[string]struct {
		rules []string
		want  string
	}{
		"none":                 {nil, ""},
		"any host":             {[]string{rule("shop", "any", "*", "")}, "any"},
		"root namespace":       {[]string{root}, "root"},
		"exact host in root":   {[]string{root, rule("istio-system", "exact", "web.shop.svc.cluster.local", "")}, "exact"},
		"own namespace first":  {[]string{root, rule("shop", "own", "*", "")}, "own"},
		"most specific":        {[]string{rule("shop", "wide", "*.local", ""), rule("shop", "near", "*.shop.svc.cluster.local", "")}, "near"},
		"other cluster domain": {[]string{rule("shop", "custom", "*.shop.svc.corp.example", "")}, "custom"},
		"other hosts":          {[]string{root, rule("shop", "a", "*.bank.svc.cluster.local", ""), rule("shop", "b", "*.com", "")}, "root"},
		"a caller's namespace": {[]string{rule("bank", "caller", "*.local", "")}, ""},
		"not exported":         {[]string{rule("istio-system", "private", "*.local", "exportTo: [.],")}, ""},
		"no policy":            {[]string{root, istioObject("DestinationRule", "shop", "plain", "host: '*.local'")}, ""},
	} {
		for where, lists := range map[string][2][]string{"files": {test.rules, nil}, "cluster": {nil, test.rules}} {
			plan, step := istioCanary(t, service, lists[0], lists[1])
			for _, objects := range [][]bundle.Object{plan.Isolation.Start.Prerequisites, step.Prerequisites} {
				ref := bundle.Ref{Group: "networking.istio.io", Kind: "DestinationRule", Namespace: "shop", Name: "web"}
				generated, found := bundle.Bundle{}.WithObjects(objects).Get(ref)
				if !found {
					t.Fatalf("%s, in the %s: no DestinationRule was generated", name, where)
				}
				if got := field.Get[string](generated.Object, "spec.trafficPolicy.tls.sni"); got != test.want {
					t.Errorf("%s, in the %s: the policy is that of %q, want %q", name, where, got, test.want)
				}
			}
		}
	}
}

func TestEveryCallersDestinationRuleGetsTheSubsets(t *testing.T) {
	const host = "host: web.shop.svc.cluster.local"
	_, step := istioCanary(t, service, []string{
		istioObject("DestinationRule", "shop", "a-main", host),
		istioObject("DestinationRule", "shop", "b-merged", host+", subsets: [{name: all, labels: {app: web}, trafficPolicy: {mine: 1}}]"),
		istioObject("DestinationRule", "shop", "selective", host+", workloadSelector: {matchLabels: {app: batch}}"),
		istioObject("DestinationRule", "bank", "caller", host),
		virtualService("hosts: [web], http: [{route: [{destination: {host: web, subset: all}}]}]"),
	}, nil)
	named := field.Get[string](step.ApplyFirst[0].Object, "spec.http.route.destination.subset")
	got := map[string]string{}
	for _, rule := range step.Prerequisites {
		for _, subset := range field.All[map[string]any](rule.Object, "spec.subsets") {
			if subset["name"] == named {
				policy, _ := json.Marshal(subset["trafficPolicy"])
				got[rule.GetName()] = string(policy)
			}
		}
	}
	const policy = `{"mine":1}`
	if diff := cmp.Diff(map[string]string{"a-main": policy, "selective": policy, "caller": policy}, got); diff != "" {
		t.Errorf("the rules that define %s (-want +got):\n%s", named, diff)
	}
}

// A release that supersedes this one finds the subsets that the route may still name in All.
func TestAllKeepsTheCandidatesSubsetIfTheReleaseEndsWithARule(t *testing.T) {
	plan, step := istioCanary(t, service, []string{istioObject("DestinationRule", "shop", "web", "host: web")}, nil)
	rule, _ := plan.All.Get(step.Prerequisites[0].Ref())
	subsets := field.All[map[string]any](rule.Object, "spec.subsets")
	names := slicesx.Map(subsets, func(subset map[string]any) string { return field.Get[string](subset, "name") })
	if want := []string{"in-place", plan.Rollouts.VersionLabels()["web"].Candidate}; !slices.Equal(names, want) {
		t.Errorf("All has the subsets %v, want %v", names, want)
	}
}

package traffic

import (
	"fmt"
	"maps"
	"math"
	"strings"
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

const ramp = "steps: [{name: quarter, traffic: {weight: 25}}, {name: half, traffic: {weight: 50}}, {name: all, traffic: {weight: 100}}]"

// shop is an application whose Deployment web answers with its ConfigMap's message, and so tells its version.
type shop struct {
	*harness.Space
	router v1alpha1.Router
	web    harness.Workload
	more   []string
}

func newShop(t *testing.T, router v1alpha1.Router, replicas int) *shop {
	t.Helper()
	return &shop{Space: harness.Real(t), router: router, web: harness.Workload{
		Name: "web", Spec: fmt.Sprintf("replicas: %d,", replicas), Container: "envFrom: [{configMapRef: {name: config}}],",
	}}
}

func eachRouter(t *testing.T, replicas int, test func(*shop)) {
	t.Helper()
	for _, router := range []v1alpha1.Router{v1alpha1.RouterGatewayAPI, v1alpha1.RouterService} {
		t.Run(string(router), func(t *testing.T) {
			t.Parallel()
			test(newShop(t, router, replicas))
		})
	}
}

func (s *shop) write(message, spec string) {
	s.TB.Helper()
	documents := append([]string{harness.ConfigMap("config", message), s.web.Deployment(), harness.Service("web")}, s.more...)
	if s.router == v1alpha1.RouterGatewayAPI {
		documents = append(documents, harness.HTTPRoute("web", s.Namespace+".test"))
	}
	s.Write("sluice.yaml", harness.Application("shop", strings.Split(spec, "\n")...))
	s.Write("k8s/app.yaml", documents...)
}

func (s *shop) deploy(message, spec string, flags ...string) harness.Result {
	s.TB.Helper()
	s.write(message, spec)
	return s.Sluice(append([]string{"deploy"}, flags...)...)
}

// front returns the address by which users come, and its headers.
func (s *shop) front() (string, []string) {
	if s.router == v1alpha1.RouterGatewayAPI {
		return harness.Gateway, []string{"Host:" + s.Namespace + ".test"}
	}
	return "http://web." + s.Namespace + "/", nil
}

// losingNothing sends 200 requests a second while something is done, and until the pods that it has removed are gone.
func (s *shop) losingNothing(what string, do func()) {
	s.TB.Helper()
	url, headers := s.front()
	address := s.Field("service/web", ".spec.clusterIP")
	load := s.Load(url, headers...)
	do()
	s.Eventually("the pods that are leaving have left", func() bool {
		return s.Kubectl("get", "pods", "-o", "jsonpath={.items[*].metadata.deletionTimestamp}") == ""
	})
	result := load.Stop()
	s.TB.Logf("%s, %s: %d sent, %d lost; %v", s.router, what, result.Sent, result.Failed, result.Answers)
	if result.Failed > 0 || result.Sent == 0 {
		s.TB.Errorf("%s: %d of %d requests were lost: %v", what, result.Failed, result.Sent, result.Errors)
	}
	harness.Equal(s.Space, "the Service's address", s.Field("service/web", ".spec.clusterIP"), address)
}

// wantShares waits until the answers are divided as given, in percent. A Gateway takes a moment to follow.
func (s *shop) wantShares(want map[string]int, more ...string) {
	s.TB.Helper()
	const requests = 600
	// The Service router picks at random, where the Gateway takes turns.
	tolerance := 5.0
	if s.router == v1alpha1.RouterService {
		tolerance = 8
	}
	url, headers := s.front()
	s.Eventually(fmt.Sprint("the shares are ", want), func() bool {
		sample := s.Sample(url, requests, append(headers, more...)...)
		answers := sample.Answers
		s.TB.Logf("%s: asked for %v, and %d requests gave %v; failures: %v", s.router, want, requests, answers, sample.Errors)
		for message, percent := range want {
			if math.Abs(float64(answers[message])*100/requests-float64(percent)) > tolerance {
				return false
			}
		}
		// Failures come from what went before, and would be blamed on what comes next.
		return len(answers) == len(want) && sample.Failed == 0
	})
}

// wantWeights checks the status of service/web, by release.
func (s *shop) wantWeights(want map[int32]int32) {
	s.TB.Helper()
	got := map[int32]int32{}
	for _, split := range s.Status("shop").Traffic {
		for _, share := range split.Versions {
			if split.Service == "web" && split.Router == s.router {
				got[share.Release] = share.Weight
			}
		}
	}
	if !maps.Equal(got, want) {
		s.TB.Errorf("the status has the weights %v, want %v", got, want)
	}
}

func (s *shop) names(kinds string, flags ...string) []string {
	s.TB.Helper()
	return strings.Fields(s.Kubectl(append([]string{"get", kinds, "-o", "name"}, flags...)...))
}

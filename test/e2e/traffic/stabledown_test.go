package traffic

import (
	"testing"

	"sluice.dev/sluice/test/harness"
)

func TestCandidateKeepsServingWhileTheStableVersionIsDown(t *testing.T) {
	t.Parallel()
	eachRouter(t, 1, func(s *shop) {
		const (
			settings = "traffic: {drain: 5s}\npatience: 2s\n"
			steps    = "steps: [{name: all, traffic: {weight: 100}}, {name: qa, gate: {}}]"
			kept     = "deployment/web has no ready pod, so deployment/web-"
		)
		// Only the stable version reads this ConfigMap, so only its pods cannot start again without it.
		s.Kubectl("create", "configmap", "legacy")
		independent := s.web
		s.web.Container = "envFrom: [{configMapRef: {name: config}}, {configMapRef: {name: legacy}}],"
		s.deploy("one", settings).Exits(0)
		s.web = independent
		s.deploy("two", settings+steps, "--wait=gate").Exits(0)
		s.wantShares(map[string]int{"two": 100})
		s.Kubectl("delete", "configmap", "legacy")
		s.Kubectl("delete", "pods", "--selector", "!sluice.dev/version")

		s.withoutRequestLoss("an abort and a new canary, with the stable version down", func() {
			s.Sluice("abort", "shop").Exits(1).Says(kept)
			s.deploy("three", settings+steps, "--wait=gate").Exits(0).Says("requests stay where they are until the cutover")
			s.wantShares(map[string]int{"two": 100})
			s.Sluice("approve", "shop").Exits(0).Says(kept)
		})
		s.wantShares(map[string]int{"three": 100})
		s.wantOwnNames()
		harness.Equal(s.Space, "the health", string(s.Status("shop").Health.State), "Healthy")
	})
}

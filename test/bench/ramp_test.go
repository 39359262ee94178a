package bench

import (
	"fmt"
	"testing"
	"time"

	"sluice.dev/sluice/test/harness"
)

// BenchmarkRamp reports the median seconds of a 25/50/100 ramp of 4 pods through the Gateway, and of a plain rolling update of the same.
func BenchmarkRamp(b *testing.B) {
	ramped, rolled := harness.Real(b), harness.Real(b)
	ramped.Write("sluice.yaml", harness.Application("web", "steps: [{name: a, traffic: {weight: 25}}, {name: b, traffic: {weight: 50}}, {name: c, traffic: {weight: 100}}]"))
	f := figures{}
	round := func(version int) {
		web := harness.Workload{Name: "web", Spec: "replicas: 4,", Container: fmt.Sprintf("env: [{name: MESSAGE, value: v%d}],", version)}
		for _, s := range []*harness.Space{ramped, rolled} {
			s.Write("k8s/web.yaml", web.Deployment(), harness.Service("web"), harness.HTTPRoute("web", s.Namespace+".test"))
			name, began := "ramp", time.Now()
			if s == ramped {
				s.Sluice("deploy").Exits(0)
			} else {
				name = "rolling"
				s.Kubectl("apply", "-f", "k8s")
				s.Kubectl("rollout", "status", "deployment/web")
			}
			f.add(name+"-complete-s", time.Since(began).Seconds())
			awaitPods(s, 4)
			f.add(name+"-pods-gone-s", time.Since(began).Seconds())
		}
	}
	round(0)
	clear(f)
	for version := 1; b.Loop(); version++ {
		round(version)
	}
	f.reportMedians(b)
}

package dashboard

import (
	"fmt"
	"testing"

	"sluice.dev/sluice/test/harness"
)

func TestAnAnalysisOfAStageIsShownAsItRuns(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	// Two equal versions that have no errors can never fail. With latency, they would once in some hundred runs.
	const steps = `steps: [{name: first, apply: {objects: [statefulset/db], updated: 1}}, ` +
		`{name: judge, analysis: {for: 5m, every: 1s, warmup: 1s, port: 8080, latency: {ignore: true}}}]`
	release := func(version int, wait string) {
		db := harness.Workload{
			Name: "db", Spec: "replicas: 2, podManagementPolicy: Parallel,", Container: fmt.Sprintf("env: [{name: MESSAGE, value: v%d}],", version),
		}
		write(s, steps, db.StatefulSet(), harness.Service("db"))
		s.Sluice("deploy", wait).Exits(0)
	}
	release(1, "--wait=done")
	release(2, "--wait=none")
	ui := serve(s)
	b := ui.open(ui.shop())
	b.awaitText(".stages", "statefulset/db", "first: 1 of 2 pods updated", "db-1")
	b.awaitText(".analysis", "Comparing")
	b.Eventually("both versions have a line", func() bool {
		s.Sample("http://db."+s.Namespace+"/", 100)
		return evaluate[bool](b, `[".candidate", ".stable"].every(v => document.querySelectorAll(".trends " + v + " circle").length > 2)`)
	})
	b.awaitText(".analysis", "Candidate: 0% of", "Current: 0% of", "http_requests_total", "Restarts: 0 in 1 pod")
	b.awaitText(".meters", "more requests in which the candidate does as well",
		"No sign that the candidate is worse", "if it has neither passed")
	b.checkLayout("analysis")
	shop := ui.api("/applications/shop")
	ui.call(shop, "", 200, `"outlook":{"pass":{"percent":`, `"history":{"seconds":[`, `"updated":1,"total":2,"pods":["db-1"]`)

	ui.call(shop+"/abort", `{"release": 2}`, 200)
	b.awaitText(".analysis", "Stopped without a verdict", "Candidate: 0% of")
	b.awaitText(".stages", "these pods to the old version")
	harness.Equal(s, "how near the verdicts are", b.text(".meters"), "")
}

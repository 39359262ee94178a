package steps

import (
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/test/harness"
)

const threePhases = `steps:
- {name: a, apply: {objects: [configmap/a]}}
- {name: b, apply: {selector: "tier=b"}}
- {name: c, apply: {}}`

func writePhases(s *harness.Space, spec, version string) {
	write(s, spec, harness.ConfigMap("a", version), harness.ConfigMap("c", version),
		"{apiVersion: v1, kind: ConfigMap, metadata: {name: b, labels: {tier: b}}, data: {MESSAGE: '"+version+"'}}")
}

func wantVersions(s *harness.Space, want string) {
	s.TB.Helper()
	harness.Equal(s, "the versions of a, b and c",
		s.Kubectl("get", "configmaps", "-l", v1alpha1.ApplicationLabel, "-o", "jsonpath={.items[*].data.MESSAGE}"), want)
}

func TestReleaseIsPromotedStepByStep(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	writePhases(s, threePhases, "1")
	s.Sluice("deploy", "--until", "a").Exits(0).Says("paused after a", "sluice promote shop")
	wantVersions(s, "1")
	harness.Equal(s, "objects in status", len(wantPhase(s, v1alpha1.PhaseWaiting).Objects), 3)
	s.Sluice("deploy", "--until", "a").Exits(0)
	s.Sluice("promote", "shop").Exits(0).Says("paused after b")
	wantVersions(s, "1 1")
	s.Sluice("deploy").Exits(0).Says("Release 1 of shop is complete")

	writePhases(s, threePhases+"\npromotion: Manual", "2")
	following := s.Start("deploy").Await("paused after a")
	wantVersions(s, "2 1 1")
	s.TryKubectl("patch", "release/shop-2", "--type=merge", "-p", `{"spec":{"targetStep":"d"}}`).Exits(1).Says("targetStep must be one of")
	s.Kubectl("patch", "release/shop-2", "--type=merge", "-p", `{"spec":{"targetStep":"b"}}`)
	s.Kubectl("wait", "release/shop-2", "--for=jsonpath={.status.achievedStep}=b", "--timeout="+harness.Timeout.String())
	wantVersions(s, "2 2 1")
	s.Sluice("promote", "shop", "--to", "x").Exits(2).Says("there is no x")
	s.Sluice("promote", "shop", "--full").Exits(0).Says("Release 2 of shop is complete")
	following.Wait().Exits(0)

	writePhases(s, threePhases, "3")
	s.Sluice("deploy", "--until", "b").Exits(0)
	s.Sluice("abort", "shop").Exits(0)
	wantVersions(s, "2 2 2")
}

// No controller runs here, so the status still describes the pause when each command ends.
func TestWaitNoneDoesNotReportAPauseThatItHasEnded(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	writeConfigOnly(s, s.CreateServiceAccount("deployer", "edit")+"\nsteps: [{name: all, apply: {}}, {name: qa, gate: {}}]", "one")
	s.Sluice("deploy", "--local", "--until", "all").Exits(0)
	s.Sluice("resume", "shop", "--wait=none").Exits(0).Says("is waiting: paused after all")
	s.Sluice("promote", "shop", "--full", "--wait=none").Exits(0).Says("is not done yet").Omits("paused after")
	s.Sluice("resume", "shop", "--local", "--wait=gate").Exits(0).Says("is waiting: gate qa")
	s.Sluice("approve", "shop", "--wait=none").Exits(0).Says("is not done yet").Omits("is waiting")
}

func TestSteppingBackRepeatsGatesButNotCalls(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	listener := serve(s, ok)
	writeConfigOnly(s, `steps: [{name: all, apply: {}}, {name: qa, gate: {}}, {name: tell, http: {url: "`+listener.URL+`"}}]`, "one")
	s.Sluice("deploy", "--until", "tell").Exits(0)
	s.Sluice("approve", "shop").Exits(0).Says("paused after tell")
	s.Sluice("promote", "shop", "--to", "all").Exits(0).Says("paused after all")
	s.Sluice("promote", "shop", "--full").Exits(0).Says("gate qa: 0 of 1 approvals")
	s.Sluice("approve", "shop").Exits(0).Says("is complete")
	harness.Equal(s, "calls", len(listener.requestsTo("/")), 1)
}

func TestDiffShowsWhatComesBeforeTheFirstGate(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	writePhases(s, "steps: [{name: first, apply: {objects: [configmap/c]}}, {name: qa, gate: {}}]", "1")
	s.Sluice("diff").Exits(0).Says("> gate qa", "1 change before the first gate")
	changes := harness.JSON[report.Plan](s.Sluice("diff", "-o", "json").Exits(0)).Changes
	if len(changes) != 3 || changes[0].Name != "c" || changes[0].Gated || !changes[1].Gated {
		t.Errorf("changes = %+v, want c, and the others behind the gate", changes)
	}
}

func TestWaitStepWaitsForForeignObject(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	writeConfigOnly(s, "steps: [{name: db, wait: {objects: [deploy/db]}}, {name: all, apply: {}}]", "one")
	deploy := s.Start("deploy").Await("db Running")
	harness.Equal(s, "the configuration", liveMessage(s), "")
	s.Write("db.yaml", harness.Workload{Name: "db"}.Deployment())
	s.Kubectl("apply", "-f", "db.yaml")
	deploy.Wait().Exits(0)
	harness.Equal(s, "ready pods", s.Field("deployment/db", ".status.readyReplicas"), "1")
}

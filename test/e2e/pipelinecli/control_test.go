package pipelinecli

import (
	"net/http"
	"strings"
	"testing"

	"sluice.dev/sluice/test/harness"
)

// gatedProd has the gate qa in eu and us, which release in lockstep.
var gatedProd = file{application: "steps: [{name: qa, gate: {}}]", steps: inLockstep, overrides: map[string]string{"staging": "steps: []"}}

func TestAnApproverOpensAGateWhereTheyMay(t *testing.T) {
	p := newProject(t)
	p.write("one", gatedProd)
	waiting := p.sluice("deploy", "--wait=gate").Exits(0).Says("Gate qa in eu, us")
	p.sluice("approve", "shop", "qb").Exits(2).Says("did you mean qa")
	p.sluice("approve", "--release", "2").Exits(2).Says("release 2 is not in progress")

	approve := append(p.hint(waiting, "approve"), p.in["eu"].As("ann", "approver")...)
	p.elsewhere().sluice(approve...).Exits(1).Says("eu: ann has approved gate qa", "the gate stays shut in us", "you lack permission")
	p.wantStates(p.sluice("resume", "--wait=gate", "-o", "json").Exits(0), "Waiting: Complete Waiting Waiting")

	p.in["us"].As("ann", "approver")
	p.sluice("approve", "--as=ann", "-o", "json").Exits(0).Says("us: ann has approved gate qa", `"pipeline": "shop"`)
	p.sluice("resume").Exits(0)
	p.wantReleases("Complete Complete Complete")
	harness.Equal(p.Space, "the Signals", p.each("signals", ".items[*].spec.by"), "- ann ann")
}

func TestApproveWaitsForTheProcessThatRunsThePipeline(t *testing.T) {
	p := newProject(t)
	p.write("one", gatedProd)
	deploy := p.StartPipeline("deploy").Await("waiting for `")
	p.wantStates(p.sluice("approve", "-o", "json").Exits(0), "Complete: Complete Complete Complete")
	deploy.Wait().Exits(0)
}

func TestRejectRollsBackTheStep(t *testing.T) {
	p := newProject(t)
	p.write("one", file{steps: allAtOnce})
	p.sluice("deploy").Exits(0)
	p.write("two", gatedProd)
	p.sluice("deploy", "--wait=gate").Exits(0)
	p.sluice("reject").Exits(0).Says("Rolled back: eu, us", "Still on this release: staging")
	p.wantMessages("two one one")
}

func TestPromoteMovesWhatIsPaused(t *testing.T) {
	p := newProject(t)
	p.write("one", file{steps: inOrder, overrides: map[string]string{
		"eu": "promotion: Manual, steps: [{name: a, wait: {for: 1ms}}, {name: b, wait: {for: 1ms}}, {name: c, wait: {for: 1ms}}]",
	}})
	p.wantStates(p.sluice("deploy", "--until", "staging", "-o", "json").Exits(0), "Waiting: Complete Pending Pending")
	p.sluice("promote", "--to", "nowhere", "--skip-target", "us").Exits(2)
	p.wantStates(p.sluice("promote", "-o", "json").Exits(0), "Waiting: Complete Waiting Pending")
	p.sluice("promote", "--to", "b").Exits(0).Says("eu: release 1 is promoted")
	harness.Equal(p.Space, "the step", p.in["eu"].Field("releases.sluice.dev/shop-1", ".status.achievedStep"), "b")
	p.wantStates(p.sluice("promote", "--full", "--skip-target", "us", "-o", "json").Exits(0), "Complete: Complete Complete Skipped")
}

func TestAHotfixReachesTheReleasesInProgress(t *testing.T) {
	p := newProject(t)
	f := gatedProd
	f.application = "steps: [{name: qa, gate: {}}, {name: bake, wait: {for: 1h}}]"
	p.write("one", f)
	p.sluice("deploy", "--wait=gate").Exits(0)
	p.sluice("promote", "--skip-steps").Exits(2).Says("needs a reason")
	p.sluice("promote", "--skip-steps", "--reason", "INC-42").Exits(0)
	p.wantReleases("Complete Complete Complete")
	harness.Equal(p.Space, "the reasons", p.each("releases.sluice.dev", "..skipSteps.reason"), "- INC-42 INC-42")
}

func TestWaitNoneLeavesNothingHalfRequested(t *testing.T) {
	p := newProject(t)
	p.write("one", file{steps: allAtOnce})
	p.sluice("deploy").Exits(0)
	p.write("two", file{steps: allAtOnce, application: "steps: [{name: bake, wait: {for: 1h}}]"})
	p.sluice("deploy", "--wait=none").Exits(0)
	p.wantReleases("Complete,Progressing Complete,Progressing Complete,Progressing")
	p.wantMessages("two two two")
	p.sluice("abort", "--wait=none").Exits(0)
	harness.Equal(p.Space, "aborted", p.each("releases.sluice.dev/shop-2", ".spec.abort"), "true true true")
}

func TestWaitNoneDoesNotReportAPauseThatItHasEnded(t *testing.T) {
	p := newProject(t)
	p.write("one", file{steps: inOrder})
	p.sluice("deploy", "--until", "staging").Exits(0)
	p.sluice("resume", "--wait=none").Exits(0).Says("is waiting: paused after staging")
	p.sluice("promote", "--full", "--wait=none").Exits(0).Omits("paused after")
}

func TestSkipTargetLeavesATargetAsItIs(t *testing.T) {
	p := newProject(t)
	p.write("one", file{steps: allAtOnce})
	p.sluice("deploy").Exits(0)
	p.write("two", file{steps: withSignOff})
	p.sluice("deploy", "--wait=gate").Exits(0)

	noUS := p.withOnly("staging", "eu")
	before := p.in["eu"].Kubectl("get", "pipelinereleases,leases", "-o", "yaml")
	noUS.sluice("resume", "--skip-target", "staging").Exits(2).Says(`the context "us", which this kubeconfig lacks`)
	noUS.sluice("resume", "--skip-target", "asia").Exits(2).Says(`no target "asia"`)
	harness.Equal(p.Space, "the records", p.in["eu"].Kubectl("get", "pipelinereleases,leases", "-o", "yaml"), before)
	noUS.sluice("resume", "--skip-target", "us", "--wait=gate").Exits(0)
	noUS.sluice("approve").Exits(0)
	p.wantMessages("two two one")

	p.sluice("rollback", "--skip-target", "staging").Exits(0)
	p.wantMessages("two one one")
}

func TestAnOwedRollbackEndsTheCommand(t *testing.T) {
	p := newProject(t)
	p.write("one", file{steps: allAtOnce})
	p.sluice("deploy").Exits(0)
	p.write("two", gatedProd)
	p.sluice("deploy", "--wait=gate").Exits(0)
	p.down["us"].Store(true)
	owed := p.sluice("abort").Exits(1).Says("a rollback is owed to us")
	p.wantMessages("two one two")
	p.down["us"].Store(false)
	p.elsewhere().sluice(p.hint(owed, "resume")...).Exits(1).Says("was aborted", "Rolled back: eu, us")
	p.wantMessages("two one one")
}

func TestAbortFailsIfARollbackDoes(t *testing.T) {
	p := newProject(t)
	p.write("one", file{steps: allAtOnce})
	p.sluice("deploy").Exits(0)
	p.write("two", gatedProd)
	p.sluice("deploy", "--wait=gate").Exits(0)
	p.contexts["us"] = p.in["us"].ThroughProxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method != http.MethodPatch || !strings.HasSuffix(r.URL.Path, "/configmaps/config") {
			server.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusUnprocessableEntity)
		_, _ = w.Write([]byte(`{"apiVersion": "v1", "kind": "Status", "status": "Failure",
			"reason": "Invalid", "code": 422, "message": "denied"}`))
	})
	p.withOnly(names...).sluice("abort").Exits(1).Says("the rollback did not complete in us")
	p.wantMessages("two one two")
}

func TestAbortOfAFirstReleaseSucceeds(t *testing.T) {
	p := newProject(t)
	p.write("one", gatedProd)
	p.sluice("deploy", "--wait=gate").Exits(0)
	p.wantStates(p.sluice("abort", "--skip-target", "us", "-o", "json").Exits(0), "Failed: Complete Failed Skipped")
	p.wantReleases("Complete Failed Waiting")
}

package pipelinecli

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/test/harness"
)

func TestHintsWorkFromAnyDirectory(t *testing.T) {
	p := newProject(t)
	p.write("one", file{steps: withSignOff})
	waiting := p.sluice("deploy", "--wait=gate").Exits(0)
	refused := p.sluice("restart", "shop").Exits(2).Says("release 1 is in progress")
	p.elsewhere().sluice(append(p.hint(refused, "resume"), "--wait=gate")...).Exits(0).Says("sign-off")
	p.elsewhere().sluice(p.hint(waiting, "approve")...).Exits(0)
	p.wantMessages("one one one")
	// The -n of a hint says where the home is, and moves no other target there.
	p.sluice(append([]string{"deploy"}, p.hint(refused, "resume")[1:]...)...).Exits(0).Says("unchanged")

	// Beside the file too, the hint of one target means that target, and needs no other cluster.
	p.write("two", file{steps: withSignOff, application: "steps: [{name: qa, gate: {}}]"})
	alone := p.withOnly("us")
	waiting = alone.sluice("deploy", "--target", "us", "--wait=gate").Exits(0)
	alone.sluice(p.hint(waiting, "approve")...).Exits(0)
	p.wantReleases("Complete Complete Complete,Complete")
}

func TestCommandsAddressOneTarget(t *testing.T) {
	p := newProject(t)
	p.writeChart("one")
	p.Write("sluice.yaml", file{
		source: "{path: chart}", application: "flows: {nap: [{name: nap, wait: {for: 1ms}}]}", steps: inLockstep,
		overrides: map[string]string{"us": "source: {values: {own: only-us}}"},
	}.String())
	p.sluice("deploy").Exits(0)
	for _, args := range [][]string{
		{"get", "values"}, {"logs", "shop", "x"}, {"traffic"}, {"run", "shop", "nap"}, {"render"}, {"eject"}, {"redeploy"},
	} {
		p.sluice(args...).Exits(2).Says("works on one target", "--target with one of staging, eu, us")
	}
	p.sluice("restart", "shop", "web").Exits(2).Says("Leave out the workloads")
	p.sluice("delete", "--no-hooks").Exits(2).Says("--no-hooks does not apply")
	p.sluice("status", "--target", "asia").Exits(2).Says(`no target "asia"`)
	p.sluice("status", "other", "--context", "eu").Exits(2).Says("there is no application other")
	p.sluice("abort", "application/shop", "--context", "us", "--skip-target", "eu").Exits(2).Says("only applies to a whole pipeline")
	p.elsewhere().sluice("status", "--target", "us").Exits(2).Says("--target needs a pipeline")

	p.sluice("deploy", "--target", "us").Exits(0).Says("unchanged")
	p.sluice("deploy").Exits(0).Says("unchanged")
	p.wantReleases("Complete Complete Complete")
	p.sluice("render", "--target", "us").Exits(0).Says("one/none/only-us")
	p.elsewhere().sluice("get", "values", "pipeline/shop", "--context", "eu", "--target", "us").Exits(0).Says("only-us")
	p.withOnly("eu").elsewhere().sluice("traffic", "pipeline/shop", "--context", "eu", "--target", "us").Exits(2).
		Says(`the context "us", which this kubeconfig lacks`)
	ui := p.StartPipeline("ui", "--target", "us", "--no-open").Await("The dashboard of ")
	ui.Signal(os.Interrupt).Says(strings.TrimSpace(p.Kubectl("config", "view", "--minify", "--context=us", "-o", "jsonpath={..server}")))

	p.down["eu"].Store(true)
	p.sluice("run", "shop", "nap", "--target", "us").Exits(0)
	status := harness.JSON[report.Application](p.sluice("redeploy", "--target", "us", "-o", "json").Exits(0))
	harness.Equal(p.Space, "the namespace", status.Namespace, p.in["us"].Namespace)
	p.wantReleases("Complete Complete Complete,Complete")
}

func TestAnUnchangedDeployReportsADegradedTarget(t *testing.T) {
	p := newProject(t)
	p.write("one", file{steps: allAtOnce})
	p.sluice("deploy").Exits(0)
	p.in["us"].Kubectl("delete", "configmap", "-l", "sluice.dev/application")
	p.sluice("deploy").Exits(1).Says("not all of its targets work", "is missing", "sluice deploy --target us")
	p.wantStates(p.sluice("deploy", "-o", "json").Exits(1), "Complete: Complete Complete Complete")
	// Like an application's, a pipeline's resume reports the result of the newest release.
	p.sluice("resume").Exits(0).Says("is complete")
	p.in["us"].Sluice("resume", "shop").Exits(0).Says("is complete")
	p.sluice("deploy", "--target", "us").Exits(0)
	p.sluice("deploy").Exits(0).Says("unchanged")
}

func TestAnotherClusterIsRefused(t *testing.T) {
	p := newProject(t)
	p.write("one", file{})
	p.Write("sluice.yaml", strings.Replace(file{steps: withSignOff}.String(), "context: us, ", "", 1))
	p.sluice("deploy", "--wait=gate", "--context", "us").Exits(0)
	// A cluster is known by the UID of kube-system.
	another := p.in["us"].ThroughProxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		r.URL.Path = strings.Replace(r.URL.Path, "/namespaces/kube-system", "/namespaces/default", 1)
		server.ServeHTTP(w, r)
	})
	p.contexts["us"], p.contexts["laptop"] = another, another
	wrong := p.withOnly("staging", "eu", "us", "laptop")
	for _, args := range [][]string{{"resume"}, {"delete"}, {"deploy", "--target=us", "--context=us"}, {"deploy", "--context=laptop"}} {
		wrong.sluice(args...).Exits(2).Says("another cluster than the one that the target us was released to")
	}
	p.wantReleases("Complete - -")
	// The approval is recorded by then, so this is not bad input.
	wrong.sluice("approve").Exits(1).Says("another cluster", "sluice resume pipeline/shop")
	p.wantReleases("Complete Complete -")
}

func TestARemovedTargetIsDeletedOnlyWhenAsked(t *testing.T) {
	p := newProject(t)
	p.write("one", file{})
	p.sluice("deploy").Exits(0)
	withoutUS, _, _ := strings.Cut(file{}.String(), "    - {name: us")
	p.Write("sluice.yaml", strings.Replace(withoutUS, "name: staging", "name: test", 1))
	removed := p.sluice("deploy").Exits(0).Says("us: it has been removed")
	p.wantMessages("one one one")
	p.sluice("delete", "--target", "staging").Exits(2).Says("staging is now called test")
	p.sluice(p.hint(removed, "delete")...).Exits(0)
	p.wantMessages("one one -")

	deleted := p.sluice("delete", "-o", "json").Exits(0).
		Says("test (namespace "+p.in["staging"].Namespace+", context staging)", "eu (namespace")
	harness.Equal(p.Space, "deleted", harness.JSON[report.Pipeline](deleted).Deleted, true)
	p.wantMessages("- - -")
}

func TestFromReleasesWhatAnotherTargetRuns(t *testing.T) {
	p := newProject(t)
	p.writeChart("one")
	f := file{source: "{path: chart}", steps: inOrder, overrides: map[string]string{
		"staging": "source: {values: {own: stg, shared: stg}}", "us": "source: {values: {own: us}}",
	}}
	p.Write("sluice.yaml", f.String())
	ci := p.withOnly("staging", "us")
	ci.sluice("deploy", "--target", "staging", "--revision", "r1", "--image", "app=example.test/web:2").Exits(0)

	p.writeChart("two")
	ci.sluice("deploy", "--target", "us", "--from", "staging").Exits(0).Omits("does not run")
	p.wantMessages("one/stg/stg - one/none/us")
	harness.Equal(p.Space, "the images", p.each("deployment/web", "..image"), "example.test/web:2 - example.test/web:2")
	harness.Equal(p.Space, "the revision", p.in["us"].History("shop")[0].Revision, "r1")
	if err := os.RemoveAll(filepath.Join(p.Dir, "chart")); err != nil {
		t.Fatal(err)
	}
	ci.sluice("deploy", "--target", "us", "--from", "staging").Exits(0).Says("unchanged")

	f.overrides["us"] = "source: {path: overlays/us}"
	p.Write("sluice.yaml", f.String())
	ci.sluice("deploy", "--target", "us", "--from", "staging").Exits(2).Says("sluice.yaml:11", "staging has another path")
	f.overrides["us"] = "source: null, sources: [{name: db, path: db}]"
	p.Write("sluice.yaml", f.String())
	ci.sluice("deploy", "--target", "us", "--from", "staging").Exits(2).Says("sluice.yaml:11", "release 1 of staging lacks this source")

	p.writeChart("two")
	p.Write("sluice.yaml", file{source: "{path: chart}", application: "steps: [{name: qa, gate: {}}]", steps: inOrder}.String())
	ci.sluice("deploy", "--target", "staging", "--wait=gate").Exits(0)
	ci.sluice("deploy", "--target", "us", "--from", "staging").Exits(2).Says("release 2 of staging is not complete")
	p.wantReleases("Complete,Waiting - Complete")
}

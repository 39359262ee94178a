package restore

import (
	"net/http"
	"os"
	"strings"
	"testing"

	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/test/harness"
)

func TestNothingRunsAgainAfterARestore(t *testing.T) {
	t.Parallel()
	s := newShop(harness.Simulated(t))
	s.deploy("one")
	s.deploy("two")
	s.Sluice("run", "shop", "backup").Exits(0)
	export(s.Space).replace(s.Space)

	s.expect(3, "two", "1 Complete", "2 Complete")
	harness.Equal(s.Space, "the current release in the list", harness.JSON[[]report.Summary](s.Sluice("list", "-o", "json"))[0].Current, 2)
	s.Sluice("deploy").Exits(0).Says("shop is unchanged")
	s.Sluice("resume", "shop").Exits(0)
	s.expect(3, "two", "1 Complete", "2 Complete")
	harness.Equal(s.Space, "the saved phase", s.Field("releases.sluice.dev/shop-2", ".status.phase"), "Complete")

	s.Sluice("rollback", "shop").Exits(0)
	s.expect(3, "one", "1 Complete", "2 Complete", "3 Complete")
}

func TestARestoredReleaseThatWasInProgressWaitsForARetry(t *testing.T) {
	t.Parallel()
	s := newShop(harness.Simulated(t))
	s.deploy("one")
	s.deploy("two", gated)
	export(s.Space).replace(s.Space)

	s.Sluice("deploy").Exits(2).Says("restored from a backup", "--retry")
	s.Sluice("resume", "shop").Exits(1).Says("restored from a backup", "--retry")
	s.Sluice("deploy").Exits(2).Says("restored from a backup", "--retry")
	s.expect(2, "one", "1 Complete", "2 Failed")

	s.Sluice("deploy", "--retry", "--wait=gate").Exits(0)
	s.Sluice("approve", "shop").Exits(0)
	s.expect(3, "two", "1 Complete", "2 Failed", "3 Complete")
}

func TestRecordsOfTheFirstVersion(t *testing.T) {
	t.Parallel()
	s := newShop(harness.Simulated(t))
	s.deploy("one")
	s.deploy("two")

	// Any command that drives the application annotates them.
	s.Kubectl("annotate", "releases.sluice.dev", "--all", "sluice.dev/origin-", "sluice.dev/outcome-")
	s.Sluice("deploy").Exits(0)
	export(s.Space).replace(s.Space)
	s.Sluice("deploy").Exits(0)
	s.expect(2, "two", "1 Complete", "2 Complete")

	// A backup from before that has no outcomes.
	export(s.Space).withoutBackupAnnotations().replace(s.Space)
	s.Sluice("deploy").Exits(2).Says("restored from a backup", "--retry")
	s.expect(2, "two", "1 Failed", "2 Failed")
	s.Sluice("deploy", "--retry").Exits(0)
	s.expect(3, "two", "1 Failed", "2 Failed", "3 Complete")
}

func TestTheControllerRunsNothingAgainAfterARestore(t *testing.T) {
	t.Parallel()
	space := harness.Private(t)
	start := func() harness.Controller { return space.StartController("--allow-calls", "127.0.0.0/8") }
	controller := start()
	s := newShop(space, space.CreateServiceAccount("deployer", "sluice:deployer"))
	awaitReason := func(reason string) {
		s.Eventually("the Ready condition has the reason "+reason, func() bool {
			return s.Field("applications.sluice.dev/shop", `.status.conditions[?(@.type=="Ready")].reason`) == reason
		})
	}
	s.deploy("one")
	s.deploy("two")

	// The controller annotates the records of an idle application too.
	s.Kubectl("annotate", "releases.sluice.dev", "--all", "sluice.dev/origin-", "sluice.dev/outcome-")
	controller.Signal(os.Interrupt)
	controller = start()
	s.Eventually("release 2 is annotated", func() bool {
		return s.Field("releases.sluice.dev/shop-2", `.metadata.annotations.sluice\.dev/outcome`) != ""
	})

	controller.Signal(os.Interrupt)
	export(space).replace(space)
	controller = start()
	awaitReason("Complete")
	s.expect(2, "two", "1 Complete", "2 Complete")

	controller.Signal(os.Interrupt)
	export(space).withoutBackupAnnotations().replace(space)
	start()
	awaitReason("Failed")
	s.expect(2, "two", "1 Failed", "2 Failed")
}

func TestACopyInAnotherNamespaceIsRefusedWithAWayOut(t *testing.T) {
	t.Parallel()
	original := newShop(harness.Simulated(t))
	original.deploy("one")
	copied := &shop{Space: original.NewSpace(t), url: original.url, calls: original.calls}
	export(original.Space).restoreInto(copied.Space)

	copied.write("two")
	for _, command := range [][]string{{"deploy"}, {"delete", "shop", "--yes"}, {"restart", "shop"}, {"resume", "shop"}} {
		copied.Sluice(command...).Exits(2).Says("restored from namespace "+original.Namespace, "sluice eject shop")
	}
	harness.Equal(copied.Space, "whether the copy is ready", copied.Status("shop").Ready, false)

	copied.Sluice("eject", "shop", "--yes").Exits(0)
	copied.Sluice("deploy", "--adopt").Exits(0)
	copied.expect(2, "two", "1 Complete")
	original.expect(2, "one", "1 Complete")
	original.Sluice("deploy").Exits(0).Says("shop is unchanged")
}

func TestDeletingReleasesRunsNoHookTwice(t *testing.T) {
	t.Parallel()
	for name, releases := range map[string]string{"the newest": "shop-2", "all": "--all"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newShop(harness.Simulated(t))
			s.deploy("one")
			s.write("two", gated)
			deploying := s.Start("deploy").Await("sluice approve")
			s.Kubectl("delete", "releases.sluice.dev", releases)
			deploying.Wait().Exits(1).Says("shop-2 has been deleted").Omits("panic")
			s.Sluice("deploy").Exits(2).Says("shop-2 has been deleted", "--retry")
			harness.Equal(s.Space, "the calls of the hook", s.calls.Load(), 2)

			s.Sluice("deploy", "--retry", "--wait=gate").Exits(0).Says("Release 3 of shop is waiting")
			s.Sluice("approve", "shop").Exits(0)
			harness.Equal(s.Space, "the calls of the hook", s.calls.Load(), 3)
		})
	}
}

func TestDeletingTheNamespaceEndsADeployWithAnError(t *testing.T) {
	t.Parallel()
	s := newShop(harness.Simulated(t))
	s.write("one", gated)
	deploying := s.Start("deploy").Await("sluice approve")
	s.Kubectl("delete", "namespace", s.Namespace, "--wait=false")
	deploying.Wait().Exits(1).Says("deleted").Omits("panic")
	harness.Equal(s.Space, "the calls of the hook", s.calls.Load(), 1)
}

func TestADeployNeedsNoPermissionToPatchReleases(t *testing.T) {
	t.Parallel()
	s := newShop(harness.Simulated(t).ThroughProxy(func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPatch && strings.Contains(r.URL.Path, "/releases/") {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		server.ServeHTTP(w, r)
	}))
	s.deploy("one")
	s.deploy("two")
	s.expect(2, "two", "1 Complete", "2 Complete")
}

func TestAFieldThatLeavesTheFilesIsRemovedFromARestoredObject(t *testing.T) {
	t.Parallel()
	s := newShop(harness.Simulated(t))
	write := func(fields, deployment, container string) {
		s.write("one")
		s.Write("k8s/app.yaml",
			"{apiVersion: v1, kind: ConfigMap, metadata: {name: config}, data: {"+fields+" KEPT: a}}",
			"{apiVersion: v1, kind: Secret, metadata: {name: password}, stringData: {"+fields+" KEPT: a}}",
			harness.Workload{Name: "web", Spec: deployment, Container: container}.Deployment())
	}
	const probe = "livenessProbe: {tcpSocket: {port: 8080}}, env: [{name: OLD, value: a}],"
	write("FIRST: a, SECOND: a,", "replicas: 2, minReadySeconds: 1,", probe)
	s.Sluice("deploy").Exits(0)
	s.Kubectl("patch", "configmap/config", "--type=merge", "-p", `{"data": {"THEIRS": "a"}}`)
	export(s.Space).replace(s.Space)

	write("SECOND: a,", "", "")
	s.Sluice("diff").Says("-  FIRST: a", "-  minReadySeconds: 1", "name: OLD").Omits("-  THEIRS", "-  replicas")
	s.Sluice("deploy").Exits(0)
	harness.Equal(s.Space, "the ConfigMap", s.Field("configmap/config", ".data"), `{"KEPT":"a","SECOND":"a","THEIRS":"a"}`)
	harness.Equal(s.Space, "the Secret", s.Field("secret/password", ".data"), `{"KEPT":"YQ==","SECOND":"YQ=="}`)
	harness.Equal(s.Space, "the replicas", s.Field("deployment/web", ".spec.replicas"), "2")
	for _, path := range []string{"minReadySeconds", "template.spec.containers[0].livenessProbe", "template.spec.containers[0].env"} {
		harness.Equal(s.Space, path, s.Field("deployment/web", ".spec."+path), "")
	}

	// kubectl still manages the fields that the first release after the restore has kept.
	write("", "", "")
	s.Sluice("deploy").Exits(0)
	harness.Equal(s.Space, "the ConfigMap", s.Field("configmap/config", ".data"), `{"KEPT":"a","THEIRS":"a"}`)
}

func TestTheDefaultsOfARestoredDeploymentDoNotCountAsAdded(t *testing.T) {
	t.Parallel()
	s := newShop(harness.Simulated(t), "steps: [{name: canary, traffic: {weight: 50}}]")
	s.Write("k8s/service.yaml", harness.Service("web"))
	s.deploy("one")
	export(s.Space).replace(s.Space)

	s.Write("k8s/app.yaml", harness.ConfigMap("config", "one"), harness.Workload{Name: "web", Image: "example.test/app:2"}.Deployment())
	s.Sluice("diff").Says("example.test/app:2").Omits("someone has added")
	s.Kubectl("set", "env", "deployment/web", "ADDED=1")
	s.Sluice("diff").Says("someone has added .spec.template.spec.containers[app].env[ADDED].value to")
}

package sources

import (
	"testing"

	"sluice.dev/sluice/test/harness"
)

func TestARestartReplacesPodsOnce(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	write := func(message string) {
		s.Write("k8s/app.yaml", harness.ConfigMap("other", message), harness.Workload{Name: "web"}.Deployment(), harness.Workload{Name: "db"}.StatefulSet())
	}
	s.Write("sluice.yaml", harness.Application("shop", "hooks: {pre: [{name: migrate, run: {from: deployment/web}}]}"))
	// replaced runs something, and says whose pods it has replaced.
	replaced := func(do func()) (whose string) {
		web, db := pods(s, "-l", "app=web,!job-name"), pods(s, "-l", "app=db")
		if do(); pods(s, "-l", "app=web,!job-name") != web {
			whose += "web "
		}
		if pods(s, "-l", "app=db") != db {
			whose += "db"
		}
		return whose
	}
	by := func(args ...string) string { return replaced(func() { s.Sluice(args...).Exits(0) }) }
	write("one")
	s.Sluice("deploy").Exits(0)
	harness.Equal(s, "restarted", by("restart", "shop"), "web db")
	harness.Equal(s, "ReplicaSets", s.Field("deployment/web", `.metadata.annotations.deployment\.kubernetes\.io/revision`), "2")
	harness.Equal(s, "its reason and hooks", string(s.Status("shop").Release.Reason)+jobsOf(s.Status("shop").Release), "Restart")
	harness.Equal(s, "restarted by the same input", by("deploy"), "")
	write("two")
	harness.Equal(s, "restarted by an unrelated release", by("deploy"), "")
	harness.Equal(s, "restarted by name", by("restart", "shop", "db"), "db")
	harness.Equal(s, "restarted by a rollback", by("rollback", "shop"), "")
	harness.Equal(s, "what the rollback restored", s.Field("configmap/other", ".data.MESSAGE"), "one")
	harness.Equal(s, "restarted by kind and name", by("restart", "shop", "Deployment/web"), "web ")
	harness.Equal(s, "what a restart after a rollback runs", s.Field("configmap/other", ".data.MESSAGE"), "one")
	s.Sluice("deploy").Exits(2).Says("--retry")
	s.Sluice("redeploy", "shop").Exits(2).Says("--retry")
	s.Sluice("deploy", "--reuse", "--image", "app=example.test/app:2").Exits(2).Says("--retry")
	s.Sluice("restart", "shop", "deployment/wbe").Exits(2).Says("did you mean deployment/web?")

	for _, request := range []string{"restart", "redeploy"} {
		harness.Equal(s, "restarted by annotation", replaced(func() {
			s.Kubectl("annotate", "--overwrite", "sapp/shop", "sluice.dev/"+request+"=on Monday")
			s.Sluice("resume", "shop").Exits(0)
		}), "web db")
		harness.Equal(s, "what is acknowledged", s.Field("sapp/shop", ".status.handled."+request), "on Monday")
	}
	harness.Equal(s, "the hooks of a redeploy", jobsOf(s.Status("shop").Release), "migrate:Succeeded")
	harness.Equal(s, "releases", len(s.History("shop")), 8)
}

func TestARedeployTakesEveryStepAndARestartNone(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	s.Write("k8s/app.yaml", harness.Workload{Name: "web"}.Deployment(), harness.Service("web"))
	s.Write("sluice.yaml", harness.Application("shop", "traffic: {drain: 0s}", "steps: [{name: canary, traffic: {weight: 50}}, {name: qa, gate: {}}]"))
	s.Sluice("deploy", "--wait=gate").Exits(0)
	s.Sluice("restart", "shop").Exits(2).Says("release 1 is under way")
	s.Sluice("eject", "shop").Exits(2).Says("release 1 is under way")
	s.Sluice("approve", "shop").Exits(0)
	before := names(s, "deployments")
	s.Sluice("restart", "shop").Exits(0)
	differ(s, "the version", names(s, "deployments"), before)
	s.Sluice("redeploy", "shop", "--wait=gate").Exits(0).Says("gate qa")
	harness.Equal(s, "versions that serve", len(s.Status("shop").Traffic[0].Versions), 2)
}

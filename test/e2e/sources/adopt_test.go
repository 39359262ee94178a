package sources

import (
	"path/filepath"
	"strings"
	"testing"

	"sluice.dev/sluice/test/harness"
)

func TestAdoptingAHelmReleaseOfRedis(t *testing.T) {
	t.Parallel()
	s, chart := harness.Simulated(t), filepath.Join(harness.Corpus(t), "charts", "redis")
	helm(s, "install", "cache", chart, "--wait", "--set", "replica.replicaCount=1,commonLabels.team=sales").Exits(0)
	running, password := pods(s), s.Field("secret/cache-redis", ".data")
	s.Sluice("deploy", "cache", "--chart", chart).Exits(2).Says("the Helm release cache", "--adopt")
	s.Sluice("diff", "cache", "--chart", chart, "--adopt").Exits(0).Says("lacks", "commonLabels, replica", "--reuse")

	s.Sluice("deploy", "cache", "--chart", chart, "--adopt", "--reuse").Exits(0)
	harness.Equal(s, "the pods", pods(s), running)
	harness.Equal(s, "whether the password is the same", s.Field("secret/cache-redis", ".data") == password, true)
	helm(s, "uninstall", "cache").Exits(1)
	s.Sluice("deploy", "cache", "--reuse").Exits(0).Says("is unchanged")

	s.Sluice("deploy", "cache", "--reuse", "--set", "commonLabels=null").Exits(0)
	harness.Equal(s, "a label that left the values", s.Field("service/cache-redis-master", ".metadata.labels.team"), "")
}

func shop(message, container string) []string {
	web := harness.Workload{Name: "web", Container: "envFrom: [{configMapRef: {name: config}}, {secretRef: {name: login}}], " + container}
	return []string{harness.ConfigMap("config", message) + "---\n" + harness.Secret("login", "secret"), web.Deployment(), harness.Service("web"), harness.Workload{Name: "seed"}.Job("seeded", 0, 0)}
}

const extra = "env: [{name: OLD, value: x}],"

func TestAdoptingAndEjecting(t *testing.T) {
	t.Parallel()
	for tool, install := range map[string]func(*harness.Space){
		"client-side": func(s *harness.Space) { s.Kubectl("apply", "-f", "chart/templates") },
		"server-side": func(s *harness.Space) { s.Kubectl("apply", "--server-side", "-f", "chart/templates") },
		"helm":        func(s *harness.Space) { helm(s, "install", "shop", "chart").Exits(0) },
		"helm-update": func(s *harness.Space) { helm(s, "install", "shop", "chart", "--server-side=false").Exits(0) },
	} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			s := harness.Simulated(t)
			write := func(message, container string) {
				writeChart(s, map[string]string{"app": strings.Join(shop(message, container), "---\n")})
			}
			deploy := func(flags ...string) harness.Result {
				return s.Sluice(append([]string{"deploy", "shop", "-f", "chart/templates"}, flags...)...).Exits(0)
			}
			state := func() string {
				s.Kubectl("rollout", "status", "deployment/web")
				return pods(s, "-l", "app=web") + s.Field("job/seed", ".metadata.uid") + s.Field("service/web", ".spec.clusterIP")
			}
			env := func() string { return s.Field("deployment/web", ".spec.template.spec.containers[0].env") }
			write("one", extra)
			install(s)
			s.Kubectl("rollout", "restart", "deployment/web")
			before := state()
			deploy("--adopt")
			deploy().Says("is unchanged")
			deploy("--image", "app="+harness.Image)
			harness.Equal(s, "the pods, the Job and the address", state(), before)
			harness.Equal(s, "Helm's records", s.Kubectl("get", "secrets", "-l", "owner=helm", "-o", "name"), "")

			write("two", extra)
			deploy()
			differ(s, "the pods, with new configuration", state(), before)
			write("two", "")
			deploy()
			harness.Equal(s, "a variable that left the files", env(), "")

			write("two", extra)
			deploy()
			s.Sluice("restart", "shop").Exits(0)
			before = state()
			s.Sluice("eject", "shop").Exits(0).Says("is ejected")
			harness.Equal(s, "what Sluice has left", names(s, "applications.sluice.dev,releases.sluice.dev,secrets"), "secret/login")
			s.TryKubectl("get", "deployment/web", "service/web", "-o", "yaml").Omits("sluice.dev/owner", "sluice.dev/application")
			apply := []string{"apply", "-f", "chart/templates", "--server-side=" + map[bool]string{true: "true", false: "false"}[tool == "server-side"]}
			s.TryKubectl(apply...).Exits(0).Omits("conflict")
			harness.Equal(s, "the pods after kubectl apply", state(), before)
			write("three", "")
			s.Kubectl(apply...)
			harness.Equal(s, "a variable that kubectl removes", env(), "")
		})
	}
}

func TestAFailedAdoptionGoesBackToWhatRan(t *testing.T) {
	t.Parallel()
	s := harness.Real(t)
	writeChart(s, map[string]string{"app": strings.Join(shop("one", extra)[:3], "---\n")})
	helm(s, "install", "shop", "chart", "--wait").Exits(0)
	running := pods(s)
	s.Write("next.yaml", shop("two", "")[:3]...)
	s.Sluice("deploy", "shop", "-f", "next.yaml", "--adopt", "--image", "app=example.test/missing:1", "--patience", "1s").Exits(1).Says("What it adopted is running as before")
	harness.Equal(s, "the pods", pods(s), running)
	harness.Equal(s, "the configuration", s.Field("configmap/config", ".data.MESSAGE"), "one")
	helm(s, "status", "shop").Exits(0)

	s.Sluice("deploy", "shop", "--chart", "chart").Exits(0)
	harness.Equal(s, "the pods", pods(s), running)
	helm(s, "status", "shop").Exits(1)
}

// argo-rollouts#2507
func TestADeploymentIsAdoptedIntoACanary(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	s.Write("k8s/app.yaml", shop("one", "")[:3]...)
	s.Kubectl("apply", "-f", "k8s")
	s.Kubectl("rollout", "status", "deployment/web")
	running := pods(s)
	s.Write("sluice.yaml", harness.Application("shop", "adopt: true", "traffic: {}", "steps: [{name: canary, traffic: {weight: 50}}, {name: qa, gate: {}}]"))
	s.Write("k8s/app.yaml", shop("two", "")[:3]...)
	s.Sluice("deploy", "--wait=gate").Exits(0)
	harness.Equal(s, "the adopted pods", pods(s, "-l", "!sluice.dev/version"), running)
	harness.Equal(s, "what they read", s.Field("configmap/config", ".data.MESSAGE"), "one")
	harness.Equal(s, "versions that serve", len(s.Status("shop").Traffic[0].Versions), 2)
	s.Sluice("abort", "shop").Exits(0)
	harness.Equal(s, "the pods after an abort", pods(s, "-l", "!sluice.dev/version"), running)

	s.Write("k8s/app.yaml", shop("one", "")[:3]...)
	s.Sluice("deploy", "--wait=gate").Exits(0)
	s.Sluice("approve", "shop").Exits(0)
	harness.Equal(s, "the pods, if nothing changes", pods(s, "-l", "!sluice.dev/version"), running)
}

func TestASharedObjectGoesWithItsLastOwner(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	shared := func(key string) string {
		return "{apiVersion: v1, kind: ConfigMap, metadata: {name: common, annotations: {sluice.dev/shared: 'true'}}, data: {both: x, " + key + ": x}}"
	}
	s.Write("a.yaml", shared("a"), harness.ConfigMap("a", "x"))
	s.Write("b.yaml", shared("b"))
	s.Write("c.yaml", harness.ConfigMap("common", "x"))
	s.Sluice("deploy", "a", "-f", "a.yaml").Exits(0)
	s.Sluice("deploy", "c", "-f", "c.yaml", "--adopt").Exits(2).Says("the Sluice application "+s.Namespace+"/a", "sluice.dev/shared")
	s.Sluice("deploy", "b", "-f", "b.yaml").Exits(0)
	harness.Equal(s, "the data", s.Field("configmap/common", ".data"), `{"a":"x","b":"x","both":"x"}`)
	for _, app := range []string{"a", "b"} {
		s.Sluice("deploy", app, "-f", app+".yaml").Exits(0).Says("has not changed").Omits("to update")
	}
	s.Sluice("delete", "a").Exits(0).Says(s.Namespace + "/b has it too")
	harness.Equal(s, "the data", s.Field("configmap/common", ".data"), `{"b":"x","both":"x"}`)
	harness.Equal(s, "whether b is ready", s.Status("b").Ready, true)
	s.Sluice("delete", "b").Exits(0)
	harness.Equal(s, "what is left", names(s, "configmaps"), "configmap/kube-root-ca.crt")

	for _, command := range [][]string{{"deploy", "a", "-f", "a.yaml"}, {"deploy", "b", "-f", "b.yaml"}, {"eject", "a"}, {"delete", "b"}} {
		s.Sluice(command...).Exits(0)
	}
	harness.Equal(s, "what an ejected application still has", s.Field("configmap/common", ".data.a"), "x")
}

func TestUninstallLeavesApplicationsRunning(t *testing.T) {
	t.Parallel()
	s := harness.Private(t)
	once := strings.Replace(harness.Secret("once", "{{ randAlpha 9 }}"), "{name", "{annotations: {helm.sh/hook: pre-install}, name", 1)
	writeChart(s, map[string]string{"app": strings.Join(shop("one", ""), "---\n"), "once": once})
	s.Sluice("deploy", "shop", "--chart", "chart").Exits(0)
	s.Sluice("restart", "shop").Exits(0)
	running, made := pods(s), s.Field("secret/once", ".data")
	s.Sluice("uninstall").Exits(0).Says("is removed")
	s.Sluice("uninstall").Exits(0).Says("is not installed")
	s.TryKubectl("get", "crds,clusterroles,validatingadmissionpolicies,secrets", "-o", "name").Exits(0).Omits("sluice")
	s.Sluice("install", "--crds-only").Exits(0)
	s.Sluice("deploy", "shop", "--chart", "chart").Exits(0)
	s.Sluice("eject", "shop").Exits(0)
	s.Sluice("deploy", "shop", "--chart", "chart", "--adopt").Exits(0)
	harness.Equal(s, "the pods", pods(s), running)
	harness.Equal(s, "whether what the install made is the same", s.Field("secret/once", ".data") == made, true)
}

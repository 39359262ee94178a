package controller

import (
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"sluice.dev/sluice/test/harness"
)

// longValue is longer than what the controller caches of a value that only Sluice manages.
var longValue = strings.Repeat("x", 1000)

func applyWebShop(s *harness.Space, spec ...string) {
	s.TB.Helper()
	web := harness.Workload{Name: "web", Spec: "replicas: 1,", Container: "resources: {limits: {memory: 64Mi}},"}
	apply(s, app, []string{web.Deployment(), harness.Service("web"), harness.ConfigMap("config", longValue)}, spec...)
	await(s, "sapp/shop", condition("Healthy", "status"), "True")
	await(s, "sapp/shop", condition("Drifted", "status"), "False")
}

func setConfig(s *harness.Space, value string) {
	s.Kubectl("patch", "configmap/config", "-p", `{"data": {"MESSAGE": "`+value+`"}}`)
}

func healthEvents(server *recordingServer) string {
	return strings.Join(regexp.MustCompile(`dev\.sluice\.application\.\w+`).FindAllString(server.received(), -1), " ")
}

func testOutageIsReported(s *harness.Space, c harness.Controller, serviceAccount string) {
	listed, unlisted := newRecordingServer(s, "127.0.0.1", ok), newRecordingServer(s, "127.0.0.1", ok)
	applyWebShop(s, serviceAccount, "patience: 3s",
		"notify: [{url: '"+listed.URL+"', events: [Degraded, Recovered]}, {url: '"+unlisted.URL+"'}]")

	setConfig(s, "edited")
	await(s, "sapp/shop", condition("Drifted", "message"), "configmap/config: kubectl-patch changed .data.MESSAGE")
	setConfig(s, longValue)
	await(s, "sapp/shop", condition("Drifted", "status"), "False")

	s.Kubectl("delete", "deployment/web")
	await(s, "sapp/shop", condition("Ready", "message"), "release 1 is complete, but deployment/web is missing")
	harness.Equal(s, "the true conditions", s.Field("sapp/shop", `.status.conditions[?(@.status=="True")].type`), "Drifted Stalled")
	_, metrics := request(s, http.MethodGet, c.URL+"/metrics", "")
	for _, gauge := range []string{`sluice_applications{health="Degraded"} `, "\nsluice_drifted_applications "} {
		if !strings.Contains(metrics, gauge) || strings.Contains(metrics, gauge+"0") {
			s.TB.Errorf("the metrics do not count the application in %s", gauge)
		}
	}
	harness.Equal(s, "the Runs in mode Warn", s.Kubectl("get", "runs.sluice.dev", "-o", "name"), "")

	s.Kubectl("annotate", "sapp/shop", "sluice.dev/repair=1")
	await(s, "sapp/shop", condition("Ready", "status"), "True")
	s.Eventually("the webhook has both events", func() bool {
		return healthEvents(listed) == "dev.sluice.application.degraded dev.sluice.application.recovered"
	})
	harness.Equal(s, "the events for a webhook that lists none", healthEvents(unlisted), "")
	s.Eventually("there are Events", func() bool {
		events := s.Kubectl("get", "events", "--field-selector", "involvedObject.kind=Application")
		return strings.Contains(events, "Degraded") && strings.Contains(events, "Drifted") && strings.Contains(events, "Recovered")
	})

	s.Kubectl("patch", "sapp/shop", "--type=merge", "-p", `{"spec": {"serviceAccountName": null, "notify": null}}`)
	s.Eventually("the conditions are gone", func() bool {
		return s.Field("sapp/shop", ".status.conditions[*].type") == "Ready Reconciling Stalled"
	})
}

func testDriftIsRepaired(s *harness.Space, _ harness.Controller, serviceAccount string) {
	const containers = ".spec.template.spec.containers"
	applyWebShop(s, serviceAccount, "drift: {mode: Repair, ignore: [{target: {kind: Deployment}, paths: [.spec.replicas,",
		"  '"+containers+"[*].resources', '"+containers+"[app].env[KEPT].value']}]}")
	const image = containers + "[0].image"
	repaired := func(object, path, want string) {
		s.TB.Helper()
		await(s, object, path, want)
		s.Eventually("the repair has ended", func() bool {
			request, answer, _ := strings.Cut(s.Field("sapp/shop", `.metadata.annotations.sluice\.dev/repair}|{.status.repair.request`), "|")
			return request == answer
		})
		await(s, "sapp/shop", condition("Drifted", "status"), "False")
	}
	s.Kubectl("delete", "deployment/web")
	repaired("deployment/web", image, harness.Image)

	s.Kubectl("scale", "deployment/web", "--replicas=2")
	// All three commands have one field manager.
	s.Kubectl("set", "resources", "deployment/web", "--limits=memory=128Mi")
	s.Kubectl("set", "env", "deployment/web", "KEPT=1", "ADDED=2")
	s.Kubectl("set", "image", "deployment/web", "*=example.test/other")
	repaired("deployment/web", image, harness.Image)
	ignored := s.Field("deployment/web", ".spec.replicas} {"+containers+"[0].resources.limits.memory} {"+containers+"[0].env")
	harness.Equal(s, "the ignored fields", ignored, `2 128Mi [{"name":"KEPT","value":"1"}]`)
	await(s, "sapp/shop", condition("Healthy", "status"), "True")
	s.Sluice("status", app, "--exit-code").Exits(0)
	s.Sluice("history", app, "--runs").Says("the controller")

	// Another controller takes a field back each time.
	s.Eventually("the repairs back off", func() bool {
		if s.Field("configmap/config", ".data.MESSAGE") != "mine" {
			s.Kubectl("patch", "configmap/config", "--field-manager=rival", "-p", `{"data": {"MESSAGE": "mine"}}`)
		}
		return s.Field("sapp/shop", condition("Drifted", "reason")) == "RepairBackOff"
	})
	await(s, "sapp/shop", condition("Drifted", "message"), "rival changed .data.MESSAGE")
	harness.Equal(s, "Ready", s.Field("sapp/shop", condition("Ready", "status")), "True")
}

func testHealthWithoutPermissions(s *harness.Space, _ harness.Controller, serviceAccount string) {
	applyWebShop(s, serviceAccount)
	apply(s, "other", []string{harness.ConfigMap("other", "one")}, s.CreateServiceAccount("other", "edit"))
	s.Kubectl("delete", "rolebinding/deployer")
	await(s, "sapp/shop", condition("Healthy", "message"), "cannot be read with the ServiceAccount's permissions")
	await(s, "sapp/shop", condition("Drifted", "status"), "Unknown")
	harness.Equal(s, "Healthy", s.Field("sapp/shop", condition("Healthy", "status")), "Unknown")
	await(s, "sapp/other", condition("Healthy", "status"), "True")
}

// The new pods take longer to start than the application's patience, so Ready would turn False if they counted as an outage.
func TestScaleUpAndEvictionLeaveApplicationReady(t *testing.T) {
	t.Parallel()
	s := spaceWithController(t)
	web := harness.Workload{Name: "web", Container: "env: [{name: READY_AFTER, value: 5s}],"}
	apply(s, app, []string{web.Deployment(), harness.Service("web")}, s.CreateServiceAccount("deployer", "edit"))
	await(s, "sapp/shop", condition("Healthy", "status"), "True")
	s.Kubectl("patch", "sapp/shop", "--type=merge", "-p", `{"spec": {"patience": "1s"}}`)
	await(s, "sapp/shop", condition("Ready", "observedGeneration"), "2")
	conditions := s.Launch(s.Command(harness.Tool(t, "kubectl"), "-n", s.Namespace, "get", "sapp/shop", "--watch", "-o",
		"jsonpath=Ready={"+condition("Ready", "status")+"} {"+condition("Healthy", "reason")+`} {"\n"}`))
	firstPod := s.Kubectl("get", "pods", "-o", "jsonpath={.items[0].metadata.name}")
	awaitNewPod := func() {
		await(s, "sapp/shop", condition("Healthy", "reason"), "Progressing")
		await(s, "sapp/shop", condition("Healthy", "status"), "True")
	}

	s.Kubectl("scale", "deployment/web", "--replicas=2")
	awaitNewPod()
	// This is what `kubectl drain` asks for. The node itself is shared with other tests.
	s.Write("eviction.json", `{"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": "`+firstPod+`"}}`)
	s.Kubectl("create", "--raw", "/api/v1/namespaces/"+s.Namespace+"/pods/"+firstPod+"/eviction", "-f", "eviction.json")
	awaitNewPod()
	conditions.Signal(syscall.SIGTERM).Says("Ready=True Progressing").Omits("Ready=False", "Degraded")
}

func TestHealthNotificationSurvivesItsController(t *testing.T) {
	t.Parallel()
	s := harness.Private(t)
	var answering atomic.Bool
	webhook := newRecordingServer(s, "127.0.0.1", func(_ http.ResponseWriter, r *http.Request) {
		if !answering.Load() {
			<-r.Context().Done()
		}
	})
	first := s.StartController("--allow-calls", "127.0.0.1")
	apply(s, app, config("one"), s.CreateServiceAccount("deployer", "edit"), "notify: [{url: '"+webhook.URL+"', events: [Drifted]}]")
	await(s, "sapp/shop", condition("Healthy", "status"), "True")
	setConfig(s, "edited")
	s.Eventually("the notification is being sent", func() bool { return webhook.received() != "" })
	first.Signal(syscall.SIGKILL)
	answering.Store(true)

	s.StartController("--allow-calls", "127.0.0.1")
	await(s, "sapp/shop", `.metadata.annotations.sluice\.dev/health-notified`, "driftedAt")
	requests := strings.Split(webhook.received(), "\n")
	if len(requests) < 2 || requests[0] != requests[len(requests)-1] {
		t.Errorf("the second controller has not sent the same notification again:\n%s", webhook.received())
	}
}

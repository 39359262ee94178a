package simulated

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/test/harness"
)

const (
	applyThenGate  = "steps: [{name: apply, apply: {}}, {name: qa, gate: {}}]"
	canaryThenGate = "steps: [{name: canary, traffic: {weight: 25}}, {name: qa, gate: {}}]\ntraffic: {drain: 0s}"
	webImage       = ".spec.template.spec.containers[0].image"
)

// webAt returns the Deployment web with a tag of the test image, and more fields for its container.
func webAt(tag int, container string) string {
	return harness.Workload{Name: "web", Image: fmt.Sprint("example.test/app:", tag), Spec: "replicas: 4,", Container: container}.Deployment()
}

// writeWithSteps saves the manifests, and a sluice.yaml with more fields of the spec.
func writeWithSteps(s *harness.Space, spec string, documents ...string) {
	s.Write(manifests, documents...)
	s.Write("sluice.yaml", harness.Application(app, strings.Split(spec, "\n")...))
}

func runs(s *harness.Space) []report.Release {
	return harness.JSON[[]report.Release](s.Sluice("history", app, "--runs", "-o", "json").Exits(0))
}

func TestChangesAtAGateAreUndoneBeforeTheReleaseCompletes(t *testing.T) {
	t.Parallel()
	const oldVariable = "env: [{name: OLD, value: x}],"
	const removeProbe = `[{"op":"remove","path":"/spec/template/spec/containers/0/readinessProbe"}]`
	for name, change := range map[string][]string{
		"rollout undo":   {"rollout", "undo", "deployment/web"},
		"set image":      {"set", "image", "deployment/web", "app=example.test/app:3"},
		"scale":          {"scale", "deployment/web", "--replicas=1"},
		"removed field":  {"patch", "deployment/web", "--type=json", "-p", removeProbe},
		"edited config":  {"patch", "configmap/config", "-p", `{"data":{"MESSAGE":"edited"}}`},
		"deleted config": {"delete", "configmap/config"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := harness.Simulated(t)
			deploy(s, webAt(1, oldVariable), harness.ConfigMap("config", "one")).Exits(0)
			writeWithSteps(s, applyThenGate, webAt(2, ""), harness.ConfigMap("config", "two"))
			s.Sluice("deploy", "--wait=gate").Exits(0)
			wanted := s.Field("deployment/web", ".spec")

			s.Kubectl(change...)
			if name == "set image" {
				s.Sluice("status", app, "--exit-code").Exits(4).Says("Release 2 is in progress, and undoes the drift when it moves on")
				s.Sluice("resume", app, "--wait=gate").Exits(0).Omits("deployment/web Ready")
			}
			s.Sluice("approve", app, "--wait=done").Exits(0).Says("Release 2 of shop is complete")
			wantField(s, "deployment/web", ".spec", wanted)
			wantField(s, "deployment/web", ".status.updatedReplicas", "4")
			wantField(s, "configmap/config", ".data.MESSAGE", "two")
		})
	}
}

func TestRestartAndAddedFieldsSurviveARelease(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	writeWithSteps(s, applyThenGate, webAt(1, ""))
	s.Sluice("deploy", "--wait=gate").Exits(0)
	s.Kubectl("rollout", "restart", "deployment/web")
	s.Kubectl("set", "env", "deployment/web", "DEBUG=1")
	edited := s.Field("deployment/web", ".spec")

	s.Sluice("approve", app, "--wait=done").Exits(0).Omits("applying it again")
	wantField(s, "deployment/web", ".spec", edited)
}

func TestDriverRestoresItsTrafficSplit(t *testing.T) {
	t.Parallel()
	for router, objects := range map[string][]string{"service": {"service/web"}, "gateway": {"service/web", "httproute/web"}} {
		t.Run(router, func(t *testing.T) {
			t.Parallel()
			s := harness.Simulated(t)
			routing := []string{harness.Service("web")}
			if router == "gateway" {
				harness.InstallHTTPRouteCRD(s)
				routing = append(routing, harness.HTTPRoute("web", "web.example.test"))
			}
			spec := canaryThenGate + "\npatience: 0s"
			writeWithSteps(s, "patience: 0s", append(routing, webAt(1, ""))...)
			s.Sluice("deploy").Exits(0)
			writeWithSteps(s, spec, append(routing, webAt(2, ""))...)
			driver := s.Start("deploy").Await("Waiting")

			if router == "gateway" {
				candidate := s.Field("httproute/web", ".spec.rules[0].backendRefs[?(@.weight==25)].name")
				objects = append(objects, "service/"+candidate)
			}
			for _, object := range objects {
				path, edit := ".spec.selector", `{"spec":{"selector":{"app":"other"}}}`
				if object == "httproute/web" {
					path, edit = ".spec.rules", `{"spec":{"rules":[{"backendRefs":[{"name":"other","port":80}]}]}}`
				}
				wanted := s.Field(object, path)
				for _, change := range [][]string{{"patch", object, "--type=merge", "-p", edit}, {"delete", object}} {
					s.Kubectl(change...)
					s.Eventually(object+" is restored after "+change[0], func() bool {
						return s.TryKubectl("get", object, "-o", "jsonpath={"+path+"}").Stdout == wanted
					})
				}
			}
			s.Sluice("approve", app).Exits(0)
			driver.Wait().Exits(0).Says("kubectl-patch changed .spec.selector", "Release 2 of shop is complete")
		})
	}
}

// A command that follows a release can see the driver's next write before it sees the status that explains it.
func TestOnlyTheDriverSaysThatSomeoneHasChangedItsSplit(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	writeWithSteps(s, "", harness.Service("web"), webAt(1, ""))
	s.Sluice("deploy").Exits(0)
	writeWithSteps(s, canaryThenGate, harness.Service("web"), webAt(2, ""))
	driver := s.Start("deploy").Await("Waiting")
	// Its Lease outlasts it by a few seconds.
	driver.Signal(os.Kill)
	s.Kubectl("annotate", "service/web", "--overwrite", "sluice.dev/digest=of-the-next-step")
	s.Sluice("status", app, "-o", "json").Says("Waiting").Omits("someone has changed")
}

// fight sends a patch as a controller would, whenever a field of an object does not have the controller's value.
func fight(s *harness.Space, driver *harness.Process, object, path, value, patch string) harness.Result {
	ended := make(chan harness.Result, 1)
	go func() { ended <- driver.Wait() }()
	for {
		select {
		case result := <-ended:
			return result
		default:
			if s.Field(object, path) != value {
				s.Kubectl("patch", object, "--field-manager=operator", "-p", patch)
			}
		}
	}
}

func TestReleaseFailsIfAControllerKeepsReplacingItsPodTemplate(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	// The ConfigMap is never ready, which keeps the apply step running for as long as the fight lasts.
	s.Write(manifests, webAt(1, ""), emptyConfigMap("never", `sluice.dev/ready-when: "false"`))
	driver := s.Start("deploy", app, "-f", "k8s").Await("deployment/web")
	s.Eventually("the Deployment exists", func() bool { return s.TryKubectl("get", "deployment/web").Code == 0 })
	patch := `{"spec":{"template":{"spec":{"containers":[{"name":"app","image":"example.test/app:3"}]}}}}`
	fight(s, driver, "deployment/web", webImage, "example.test/app:3", patch).Exits(1).
		Says(`operator changed .spec.template.spec.containers[name="app"].image again after Sluice had restored it 10 times`)
}

func TestFieldsThatAControllerFillsInOrInsistsOnAreLeftToIt(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	config := "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: config}\ndata: {token: '', mode: mine}\n"
	// The release waits for the latch, which the test opens once it has played the part of the controller.
	const open = `sluice.dev/ready-when: "has(self.data)"`
	s.Write(manifests, config, emptyConfigMap("latch", open))
	driver := s.Start("deploy", app, "-f", "k8s").Await("configmap/config Ready")
	patch := func(data string) {
		s.Kubectl("patch", "configmap/config", "--field-manager=operator", "-p", `{"data":`+data+`}`)
	}

	patch(`{"token":"issued","mode":"theirs"}`)
	s.Eventually("the mode is restored once", func() bool { return s.Field("configmap/config", ".data.mode") == "mine" })
	patch(`{"mode":"theirs"}`)
	s.Kubectl("patch", "configmap/latch", "-p", `{"data":{"open":"yes"}}`)
	driver.Wait().Exits(0)
	wantField(s, "configmap/config", ".data", `{"mode":"theirs","token":"issued"}`)
}

func TestRepairIsARunThatResumeContinues(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	// The Deployment is applied after the ConfigMap is ready, which the test controls.
	config := emptyConfigMap("config", `sluice.dev/ready-when: "!has(self.data)"`)
	deploy(s, config, webAt(1, "envFrom: [{configMapRef: {name: config}}],")).Exits(0)
	s.Sluice("deploy", app, "-f", "k8s").Exits(0).Says("shop is unchanged: release 1 is ready")
	harness.Equal(s, "the number of Runs without drift", len(runs(s)), 0)

	s.Kubectl("patch", "configmap/config", "-p", `{"data":{"hold":"yes"}}`)
	s.Kubectl("set", "image", "deployment/web", "app=example.test/app:3")
	s.Sluice("deploy", app, "-f", "k8s", "--wait=none").Exits(0).Says("is not done yet")
	wantField(s, "deployment/web", webImage, "example.test/app:3")

	s.Kubectl("patch", "configmap/config", "-p", `{"data":null}`)
	s.Sluice("resume", app).Exits(0).Says("kubectl-set changed", "shop is repaired: release 1 is ready")
	wantField(s, "deployment/web", webImage, "example.test/app:1")
	s.Sluice("history", app).Exits(0).Says("Repair of release 1")
	harness.Equal(s, "the number of releases", len(s.History(app)), 1)
	if all := runs(s); len(all) != 1 || all[0].Reason != report.ReasonRepair || all[0].Phase != v1alpha1.PhaseComplete {
		t.Errorf("the Runs are %+v, want one complete repair", all)
	}
}

func TestReleaseSupersedesARepair(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	config := emptyConfigMap("config", `sluice.dev/ready-when: "!has(self.data)"`)
	deploy(s, config, webAt(1, "")).Exits(0)
	s.Kubectl("patch", "configmap/config", "-p", `{"data":{"hold":"yes"}}`)
	s.Sluice("deploy", app, "-f", "k8s", "--wait=none").Exits(0)

	deploy(s, webAt(2, "")).Exits(0)
	wantField(s, "deployment/web", webImage, "example.test/app:2")
	harness.Equal(s, "the phase of the repair", runs(s)[0].Phase, v1alpha1.PhaseSuperseded)
}

func TestResumedReleaseCorrectsDriftThatItDidNotValidate(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy(s, harness.ConfigMap("config", "wanted"), webAt(1, "")).Exits(0)
	s.Kubectl("patch", "configmap/config", "-p", `{"data":{"MESSAGE":"edited"}}`)
	writeWithSteps(s, "steps: [{name: qa, gate: {}}, {name: apply, apply: {}}]", harness.ConfigMap("config", "wanted"), webAt(2, ""))
	s.Sluice("deploy", "--wait=gate").Exits(0)

	s.Sluice("approve", app, "--wait=done").Exits(0)
	wantField(s, "configmap/config", ".data.MESSAGE", "wanted")
}

func TestFilesWinOverAnEditThatCollidesWithThem(t *testing.T) {
	t.Parallel()
	service := strings.Replace(harness.Service("web"), "port: 80", "name: http, port: 80", 1)
	const variable = "env: [{name: MODE, value: mine}],"
	for name, edit := range map[string]struct{ object, section, patch string }{
		"port": {"service/web", ".spec.ports", `[{"op":"replace","path":"/spec/ports/0/port","value":83}]`},
		"probe handler": {"deployment/web", ".spec.template", `[{"op":"replace","path":"/spec/template/spec/containers/0/readinessProbe",
			"value":{"tcpSocket":{"port":8080}}}]`},
		"source of a variable": {"deployment/web", ".spec.template", `[{"op":"replace","path":"/spec/template/spec/containers/0/env/0",
			"value":{"name":"MODE","valueFrom":{"fieldRef":{"fieldPath":"metadata.name"}}}}]`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := harness.Simulated(t)
			deploy(s, service, webAt(1, variable), harness.ConfigMap("config", "one")).Exits(0)
			wanted := s.Field(edit.object, edit.section)
			for _, work := range []func() harness.Result{
				func() harness.Result { return s.Sluice("deploy", app, "-f", "k8s") },
				func() harness.Result {
					return deploy(s, service, webAt(1, variable), harness.ConfigMap("config", "two"))
				},
				func() harness.Result { return s.Sluice("rollback", app) },
			} {
				s.Kubectl("patch", edit.object, "--type=json", "-p", edit.patch)
				work().Exits(0)
				wantField(s, edit.object, edit.section, wanted)
			}
		})
	}
}

func TestInvalidManifestIsStillRefusedBesideAnEdit(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	service := strings.Replace(harness.Service("web"), "port: 80", "name: http, port: 80", 1)
	deploy(s, service).Exits(0)
	s.Kubectl("patch", "service/web", "--type=json", "-p", `[{"op":"replace","path":"/spec/ports/0/port","value":83}]`)
	deploy(s, strings.Replace(service, "name: http", "name: NOT_VALID", 1)).Exits(2).Says("spec.ports")
	wantField(s, "service/web", ".spec.ports[*].port", "83")
}

func TestLogAndStatusGiveEachObjectItsTrueState(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	deploy(s, webAt(1, ""), harness.Service("web"), harness.ConfigMap("old", "mine")).Exits(0)

	writeWithSteps(s, canaryThenGate, webAt(2, ""), harness.Service("web"))
	s.Sluice("deploy", "--wait=gate").Exits(0)
	s.Sluice("abort", app).Exits(0)
	for line := range strings.Lines(s.Sluice("status", app).Stdout + s.Sluice("status", app, "-v").Stdout) {
		if strings.Contains(line, "deployment/web-") && strings.Contains(line, "Ready") {
			t.Errorf("status shows the deleted candidate as ready: %s", line)
		}
	}

	s.Kubectl("delete", "configmap/old")
	create(s, harness.ConfigMap("old", "theirs"))
	s.Sluice("deploy", "--wait=gate").Exits(0)
	result := s.Sluice("approve", app, "--wait=done", "-v").Exits(0).Says("configmap/old Kept: it does not belong to this application")
	result.Stderr = regexp.MustCompile(`(?m)^time=.*\n`).ReplaceAllString(result.Stderr, "")
	s.Sluice("status", app).Exits(0).Says("configmap/old", "Kept").Omits("deployment/web-")
	// The user's Deployment takes over the pods, so the candidate is the one to go.
	candidate := regexp.MustCompile(`deployment/web-\w+`).FindString(result.Stderr)
	_, afterDeletion, deleted := strings.Cut(result.Stderr, candidate+" Removed")
	if candidate == "" || !deleted || strings.Contains(afterDeletion, candidate) {
		t.Errorf("the candidate must be reported as removed, and then no more:\n%s", result)
	}
}

func TestSecretsAreCheckedForDriftAfterACanary(t *testing.T) {
	t.Parallel()
	s := harness.Simulated(t)
	for tag := 1; tag <= 2; tag++ {
		writeWithSteps(s, "steps: [{name: canary, traffic: {weight: 25}}]\ntraffic: {drain: 0s}",
			webAt(tag, ""), harness.Service("web"), harness.Secret("login", "wanted"))
		s.Sluice("deploy").Exits(0)
	}
	s.Kubectl("patch", "secret/login", "-p", `{"stringData":{"MESSAGE":"edited"}}`)
	s.Sluice("status", app, "--exit-code").Exits(4).Says("secret/login: kubectl-patch changed").Omits("Not checked")
}

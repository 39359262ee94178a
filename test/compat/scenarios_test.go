package compat

import (
	"fmt"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/test/harness"
)

// scenarios are the fixtures that the recorder can produce, by name. Changing a scenario does not change a recorded fixture.
var scenarios = map[string]func(*recording){
	"manifests":         recordManifests,
	"chart":             recordChart,
	"kustomization":     recordKustomization,
	"template":          recordTemplate,
	"pinned":            recordPinned,
	"waiting":           recordWaiting,
	"gateway-paused":    recordGatewayPaused,
	"istio-canary":      recordIstioCanary,
	"autoscaled-canary": recordAutoscaledCanary,
	"controller-idle":   recordControllerIdle,
	"controller-canary": recordControllerCanary,
	"rolled-back":       recordRolledBack,
	"failed-hold":       recordFailedHold,
	"large-bundle":      recordLargeBundle,
	"ingress-canary":    recordIngressCanary,
	"sources":           recordSources,
	"staged":            recordStaged,
	"pipeline":          recordPipeline,
	"analysis":          recordAnalysis,
	"analysis-history":  recordAnalysisHistory,
	"superseding":       recordSuperseding,
	"daemonset":         recordDaemonSet,
	"monitored":         recordMonitored,
}

const (
	readsSettings = "envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: login}}],"
	noDrain       = "traffic: {drain: 0s}"
)

func image(tag int) string { return fmt.Sprintf("example.test/app:%d", tag) }

func writeWebManifests(r *recording, tag int) {
	r.Write("k8s/web.yaml", harness.Workload{Name: "web", Image: image(tag), Container: readsSettings}.Deployment(), harness.Service("web"),
		harness.ConfigMap("settings", fmt.Sprint("edition ", tag)), harness.Secret("login", "not-a-real-password"),
		harness.ConfigMap("note", unrelatedValue))
}

func recordManifests(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, "dependsOn: {deployment/web: [statefulset/db]}",
		"flows: {backup: [{name: dump, run: {from: statefulset/db, args: [dump]}}]}"))
	r.Write("k8s/db.yaml", harness.Workload{Name: "db", Container: "envFrom: [{secretRef: {name: login}}],"}.StatefulSet())
	writeWebManifests(r, 1)
	r.deploy()
	r.markRollbackTarget()
	writeWebManifests(r, 2)
	r.deploy()
	r.mustRun("run", app, "backup")
}

func recordChart(r *recording) {
	r.Write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n")
	r.Write("chart/values.yaml", "tag: 1\nlimit: 1\nnote: "+unrelatedValue+"\n")
	r.Write("chart/templates/NOTES.txt", "{{ .Release.Name }} is open.\n")
	r.Write("chart/templates/web.yaml",
		harness.Workload{Name: "web", Image: "example.test/app:{{ .Values.tag }}", Container: readsSettings}.Deployment(),
		harness.ConfigMap("settings", "at most {{ .Values.limit }}"), harness.Secret("login", "not-a-real-password"),
		harness.ConfigMap("note", "{{ .Values.note }}"))
	// Helm prints this number as 1e+07 when it comes from a file, but as 10000000 from --set. The upload must preserve that.
	r.Write("prod.yaml", "limit: 10000000\n")
	r.info.SourceFlags = []string{"--chart", "./chart", "--values", "prod.yaml"}
	r.deploy(r.info.SourceFlags...)
	r.mustRun("restart", app)
	r.markRollbackTarget()
	r.info.SourceFlags = append(r.info.SourceFlags, "--set", "tag=2")
	r.deploy(r.info.SourceFlags...)
}

func recordSources(r *recording) {
	r.Write("chart/Chart.yaml", "apiVersion: v2\nname: cache\nversion: 1.0.0\n")
	r.Write("chart/templates/cache.yaml", harness.Workload{Name: "cache", Image: "example.test/app:{{ .Values.tag }}"}.StatefulSet())
	r.Write("sluice.yaml", strings.Replace(harness.Application(app, "patches: [{target: {kind: StatefulSet}, patch: 'spec: {replicas: 2}'}]"),
		"source: {path: k8s}", "sources: [{name: app, path: k8s}, {name: cache, path: chart, values: {tag: 1}}]", 1))
	writeWebManifests(r, 1)
	r.deploy()
	r.markRollbackTarget()
	writeWebManifests(r, 2)
	r.deploy()
}

func recordKustomization(r *recording) {
	const kustomization = `resources: [web.yaml]
namePrefix: prod-
images: [{name: example.test/app, newTag: "%d"}]
configMapGenerator: [{name: settings, literals: [MESSAGE=hello]}]
`
	r.Write("k8s/web.yaml", harness.Workload{Name: "web", Container: readsSettings}.Deployment(),
		harness.Workload{Name: "adopted", Image: "example.test/other:1", Container: readsSettings}.Deployment(),
		harness.Secret("login", "not-a-real-password"), harness.ConfigMap("note", unrelatedValue))
	r.Write("k8s/kustomization.yaml", fmt.Sprintf(kustomization, 1))
	r.Kubectl("apply", "-k", "k8s")
	r.info.SourceFlags = []string{"-k", "k8s"}
	r.deploy("-k", "k8s", "--adopt")
	r.markRollbackTarget()
	r.Write("k8s/kustomization.yaml", fmt.Sprintf(kustomization, 2))
	r.deploy(r.info.SourceFlags...)
}

func recordTemplate(r *recording) {
	r.Write("template.yaml", `apiVersion: template.openshift.io/v1
kind: Template
metadata: {name: shop}
message: The password is ${PASSWORD}.
parameters:
  - {name: TAG, value: "1"}
  - {name: PASSWORD, generate: expression, from: "[a-z]{12}"}
objects:
  - {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {PASSWORD: "${PASSWORD}"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: note}, data: {MESSAGE: `+unrelatedValue+`}}
  - apiVersion: apps.openshift.io/v1
    kind: DeploymentConfig
    metadata: {name: web}
    spec:
      replicas: 1
      selector: {app: web}
      strategy:
        type: Rolling
        rollingParams: {pre: {failurePolicy: Abort, execNewPod: {containerName: app, command: [migrate]}}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: app, image: "example.test/app:${TAG}", envFrom: [{secretRef: {name: login}}]}]}
`)
	r.deploy("-f", "template.yaml")
	r.markRollbackTarget()
	r.info.SourceFlags = []string{"-f", "template.yaml", "--param", "TAG=2"}
	r.deploy(r.info.SourceFlags...)
}

// recordPinned sets a drain, because the drain is written into the pod templates and so affects the version hashes.
func recordPinned(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, "traffic: {drain: 1s}", "steps: [{name: canary, traffic: {weight: 50}}]"))
	writeWebManifests(r, 1)
	r.deploy()
	r.markRollbackTarget()
	writeWebManifests(r, 2)
	r.deploy()
	r.mustRun("traffic", app, "--pin", "1=50")
}

func recordWaiting(r *recording) {
	const second = `when: "release.number == 2"`
	r.Write("sluice.yaml", harness.Application(app, noDrain,
		"hooks:",
		"  pre: [{name: open, "+second+`, http: {url: "http://hooks.example.test/open", body: {release: "${{ release.number }}"}}}]`,
		"  mid: [{name: migrate, run: {from: deployment/worker, args: [migrate]}}]",
		"  post: [{name: close, "+second+`,`,
		`    http: {url: "http://hooks.example.test/close/${{ steps.open.data.ticket }}/${{ steps.qa.data.build }}"}}]`,
		`  failure: [{name: page, run: {from: deployment/web, args: ["${{ release.cause }}"]}}]`,
		"steps:",
		"  - {name: canary, traffic: {weight: 50}}",
		"  - {name: qa, "+second+", gate: {count: 2}}",
		"  - {name: settle, "+second+", wait: {for: 1ms}}",
		"  - {name: errors, "+second+`, check: {prometheus: "http://prometheus.example.test",`,
		`      query: 'errors{version="${{ versions.web.candidate }}"}', max: 0.5}}`,
	))
	r.Write("k8s/hook.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: upgraded, annotations: {helm.sh/hook: post-upgrade}}\n")
	write := func(tag int) {
		writeWebManifests(r, tag)
		r.Write("k8s/worker.yaml", harness.Workload{Name: "worker", Image: image(tag), Spec: "strategy: {type: Recreate},"}.Deployment())
	}
	write(1)
	r.deploy()
	r.markRollbackTarget()
	write(2)
	r.deploy("--wait=gate")
	r.info.Gate = "qa"
	r.approveAs("ana", r.info.Gate, "--reason", "checkout works", "--data", "build=b42")
	r.info.PendingCalls = []string{"http://hooks.example.test/close/T-7/b42"}
}

const (
	canaryAtGate = `steps: [{name: canary, traffic: {weight: 50}}, {name: qa, when: "release.number == 2", gate: {}}]`
	// On the simulated node no controller reports on routes or HPAs. Sluice waits for a status for as long as `patience` says.
	shortPatience = "patience: 1s"
)

// deployTwice completes release 1, and starts release 2 with another image and configuration.
func deployTwice(r *recording, secondFlags ...string) {
	writeWebManifests(r, 1)
	r.deploy()
	r.markRollbackTarget()
	writeWebManifests(r, 2)
	r.deploy(secondFlags...)
}

// deployUntilGate leaves release 2 waiting at the gate qa.
func deployUntilGate(r *recording) {
	deployTwice(r, "--wait=gate")
	r.info.Gate = "qa"
}

func recordGatewayPaused(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, shortPatience, "traffic: {drain: 1s}", "steps:",
		"  - {name: canary, traffic: {weight: 25, headers: {x-canary: 'yes'}}}",
		"  - {name: half, traffic: {weight: 50}}"))
	r.Write("k8s/route.yaml", harness.HTTPRoute("web", "shop.example.test"))
	r.info.PausedAfter = "canary"
	deployTwice(r, "--until", r.info.PausedAfter)
}

func recordIstioCanary(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, shortPatience, "traffic: {router: Istio, drain: 1s}", "steps:",
		"  - {name: canary, traffic: {weight: 10, headers: {x-canary: 'yes'}}}",
		`  - {name: qa, when: "release.number == 2", gate: {}}`))
	deployUntilGate(r)
}

func recordIngressCanary(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, shortPatience, "traffic: {router: Ingress, drain: 0s}", canaryAtGate))
	r.Write("k8s/route.yaml", `{apiVersion: networking.k8s.io/v1, kind: Ingress,
  metadata: {name: web, annotations: {sluice.dev/wait: "false"}},
  spec: {rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}}`)
	deployUntilGate(r)
}

// recordAnalysis leaves an analysis inconclusive, because simulated pods cannot be scraped.
func recordAnalysis(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, noDrain, "steps:", "  - {name: canary, traffic: {weight: 50}}",
		`  - {name: qa, when: "release.number == 2", timeout: 2s, analysis: {every: 1s, warmup: 0s, maxErrorRate: 0.05}}`))
	deployUntilGate(r)
}

// recordAnalysisHistory leaves an analysis inconclusive after it has counted a few requests in each of several periods.
func recordAnalysisHistory(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, noDrain, "steps:", "  - {name: canary, traffic: {weight: 50}}",
		`  - {name: qa, when: "release.number == 2", timeout: 5s,`,
		`      analysis: {every: 1s, warmup: 0s, prometheus: "http://prometheus.example.test"}}`))
	deployUntilGate(r)
}

func recordAutoscaledCanary(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, shortPatience, noDrain, canaryAtGate))
	r.Write("k8s/scaling.yaml", harness.HPA("web"), harness.PDB("web"))
	deployUntilGate(r)
}

// recordStaged leaves a StatefulSet and a worker at their first stage, on copies of their configuration. A fixture has no
// ControllerRevisions, from which old pods would be restored, so the StatefulSet has only its updated pod.
func recordStaged(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, "steps:",
		"  - {name: settle, wait: {for: 1ms}}",
		"  - {name: first, apply: {updated: 1}}",
		`  - {name: qa, when: "release.number == 2", gate: {}}`,
		`  - {name: most, apply: {updated: "60%"}}`))
	write := func(tag int) {
		workload := func(name, spec string) harness.Workload {
			return harness.Workload{Name: name, Image: image(tag), Spec: spec, Container: readsSettings}
		}
		r.Write("k8s/app.yaml", workload("db", "").StatefulSet(), workload("worker", "replicas: 3,").Deployment(),
			harness.ConfigMap("settings", fmt.Sprint("edition ", tag)), harness.Secret("login", "not-a-real-password"),
			harness.ConfigMap("note", unrelatedValue))
	}
	write(1)
	r.deploy()
	r.markRollbackTarget()
	write(2)
	r.deploy("--wait=gate")
	r.info.Gate = "qa"
}

// recordDaemonSet leaves a DaemonSet at its first stage, beside a canary with a pin. A check of a JSON response is still to come.
func recordDaemonSet(r *recording) {
	const third = `when: "release.number == 3"`
	r.Write("sluice.yaml", harness.Application(app, noDrain, "steps:",
		"  - {name: canary, traffic: {weight: 50}}",
		"  - {name: first, apply: {objects: [daemonset/agent], updated: 1}}",
		"  - {name: qa, "+third+", gate: {approvers: [ben]}}",
		"  - {name: stats, "+third+", failurePolicy: Retry, retries: 1,",
		`      check: {http: {url: "http://api.example.test/stats"}, value: size(json.ticket), min: 3, failures: 1}}`))
	deploy := func(tag int, flags ...string) {
		writeWebManifests(r, tag)
		r.Write("k8s/agent.yaml", harness.Workload{Name: "agent", Image: image(tag), Container: readsSettings}.DaemonSet())
		r.deploy(flags...)
	}
	deploy(1)
	deploy(2)
	r.mustRun("traffic", app, "--pin", "1=25")
	r.markRollbackTarget()
	deploy(3, "--wait=gate")
	r.info.Gate, r.info.PendingCalls = "qa", []string{"http://api.example.test/stats"}
}

// recordSuperseding leaves a canary at its gate that has superseded another, and so has checked that the stable version is up.
func recordSuperseding(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, noDrain,
		`steps: [{name: canary, traffic: {weight: 50}}, {name: qa, when: "release.number in [2, 3]", gate: {}}]`))
	deployUntilGate(r)
	writeWebManifests(r, 3)
	r.deploy("--wait=gate")
}

// recordMonitored leaves a hotfix, after which the controller has reported drift and repaired it.
func recordMonitored(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, r.startController(), noDrain, canaryAtGate,
		"drift: {mode: Repair, ignore: [{target: {kind: Deployment, name: web}, paths: [.spec.replicas]}]}",
		"notify: [{secretRef: {name: "+webhookSecret+"}, events: [Completed, Degraded, Drifted]}]"))
	deployTwice(r, "--skip-steps", "--reason", "checkout is down", "--revision", "4f2a9c1", "--description", "Fix the checkout")
	r.Kubectl("patch", "configmap/note", "-p", `{"data": {"MESSAGE": "edited"}}`)
	r.Eventually("the controller has repaired the drift, and has recorded its notifications", func() bool {
		condition := func(name string) string {
			return r.Field("sapp/"+app, `.status.conditions[?(@.type=="`+name+`")].status`)
		}
		return r.Kubectl("get", "runs.sluice.dev", "-o", "jsonpath={.items[*].status.phase}") == string(v1alpha1.PhaseComplete) &&
			condition("Drifted") == "False" && condition("Healthy") == "True" &&
			strings.Contains(r.Field("sapp/"+app, ".metadata.annotations"), v1alpha1.HealthNotifiedAnnotation)
	})
}

func recordControllerIdle(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, r.startController()))
	deployTwice(r)
}

func recordControllerCanary(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, r.startController(), noDrain, canaryAtGate))
	deployUntilGate(r)
}

// rejectSecondRelease makes release 2 fail at the gate qa, and end in the given phase.
func rejectSecondRelease(r *recording, phase v1alpha1.Phase) {
	deployTwice(r, "--wait=gate")
	r.Sluice("reject", app, "qa", "--reason", "checkout is broken")
	r.Sluice("resume", app).Exits(1)
	r.info.FailedPhase = phase
	harness.Equal(r.Space, "the phase of release 2", r.Status(app).Release.Phase, phase)
}

func recordRolledBack(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, noDrain, canaryAtGate))
	rejectSecondRelease(r, v1alpha1.PhaseRolledBack)
	// A fixture's files describe the workloads that are running, which are those of release 1 again.
	writeWebManifests(r, 1)
}

func recordFailedHold(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, "onFailure: Hold", `hooks: {post: [{name: qa, when: "release.number == 2", gate: {}}]}`))
	rejectSecondRelease(r, v1alpha1.PhaseFailed)
}

// recordLargeBundle stores one bundle that is just too large for a single Secret after compression.
// To keep the fixture small, that data is recorded only once: the chart generates it, so it is not in the input files or the
// upload, and it belongs to delete hooks, so it is not in any live object.
func recordLargeBundle(r *recording) {
	r.Write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n")
	r.Write("chart/values.yaml", "tag: 1\nparts: 0\nnote: "+unrelatedValue+"\n")
	r.Write("chart/templates/web.yaml",
		harness.Workload{Name: "web", Image: "example.test/app:{{ .Values.tag }}"}.Deployment(),
		harness.ConfigMap("note", "{{ .Values.note }}"))
	r.Write("chart/templates/filler.yaml", `{{- range $part := until (int .Values.parts) }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: filler-{{ $part }}, annotations: {helm.sh/hook: pre-delete}}
data: {filler: "{{ range $i := until 9140 }}{{ printf "%d-%d" $part $i | sha256sum }}{{ end }}"}
{{- end }}
`)
	r.deploy("--chart", "./chart")
	r.markRollbackTarget()
	r.info.SourceFlags = []string{"--chart", "./chart", "--set", "tag=2,parts=3"}
	r.deploy(r.info.SourceFlags...)
}

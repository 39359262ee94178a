package compat

import (
	"fmt"

	"sluice.dev/sluice/test/harness"
)

// scenarios are what the recorder does. Changing one changes no fixture that exists.
var scenarios = map[string]func(*recording){
	"manifests": recordManifests, "chart": recordChart, "kustomization": recordKustomization,
	"template": recordTemplate, "pinned": recordPinned, "waiting": recordWaiting,
}

const (
	readsSettings = "envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: login}}],"
	noDrain       = "traffic: {drain: 0s}"
)

func image(tag int) string { return fmt.Sprintf("example.test/app:%d", tag) }

func writeWeb(r *recording, tag int) {
	r.Write("k8s/web.yaml", harness.Workload{Name: "web", Image: image(tag), Container: readsSettings}.Deployment(), harness.Service("web"),
		harness.ConfigMap("settings", fmt.Sprint("edition ", tag)), harness.Secret("login", "not-a-real-password"), harness.ConfigMap("note", unrelatedValue))
}

func recordManifests(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, "dependsOn: {deployment/web: [statefulset/db]}",
		"flows: {backup: [{name: dump, run: {from: statefulset/db, args: [dump]}}]}"))
	r.Write("k8s/db.yaml", harness.Workload{Name: "db", Container: "envFrom: [{secretRef: {name: login}}],"}.StatefulSet())
	writeWeb(r, 1)
	r.deploy()
	r.markEarlier()
	writeWeb(r, 2)
	r.deploy()
	r.succeed("run", app, "backup")
}

func recordChart(r *recording) {
	r.Write("chart/Chart.yaml", "apiVersion: v2\nname: shop\nversion: 1.0.0\n")
	r.Write("chart/values.yaml", "tag: 1\nlimit: 1\nnote: "+unrelatedValue+"\n")
	r.Write("chart/templates/NOTES.txt", "{{ .Release.Name }} is open.\n")
	r.Write("chart/templates/web.yaml",
		harness.Workload{Name: "web", Image: "example.test/app:{{ .Values.tag }}", Container: readsSettings}.Deployment(),
		harness.ConfigMap("settings", "at most {{ .Values.limit }}"), harness.Secret("login", "not-a-real-password"), harness.ConfigMap("note", "{{ .Values.note }}"))
	// Helm prints this number in one way from a file, and in another from --set.
	r.Write("prod.yaml", "limit: 10000000\n")
	r.Source = []string{"--chart", "./chart", "--values", "prod.yaml"}
	r.deploy(r.Source...)
	r.succeed("restart", app)
	r.markEarlier()
	r.Source = append(r.Source, "--set", "tag=2")
	r.deploy(r.Source...)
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
	r.Source = []string{"-k", "k8s"}
	r.deploy("-k", "k8s", "--adopt")
	r.markEarlier()
	r.Write("k8s/kustomization.yaml", fmt.Sprintf(kustomization, 2))
	r.deploy(r.Source...)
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
	r.markEarlier()
	r.Source = []string{"-f", "template.yaml", "--param", "TAG=2"}
	r.deploy(r.Source...)
}

// recordPinned has a drain, since that is written into pod templates and so into the hashes of versions.
func recordPinned(r *recording) {
	r.Write("sluice.yaml", harness.Application(app, "traffic: {drain: 1s}", "steps: [{name: canary, traffic: {weight: 50}}]"))
	writeWeb(r, 1)
	r.deploy()
	r.markEarlier()
	writeWeb(r, 2)
	r.deploy()
	r.succeed("traffic", app, "--pin", "1=50")
}

func recordWaiting(r *recording) {
	const second = `when: "release.number == 2"`
	r.Write("sluice.yaml", harness.Application(app, noDrain,
		"hooks:",
		"  pre: [{name: open, "+second+`, http: {url: "http://hooks.example.test/open", body: {release: "${{ release.number }}"}}}]`,
		"  mid: [{name: migrate, run: {from: deployment/worker, args: [migrate]}}]",
		"  post: [{name: close, "+second+`, http: {url: "http://hooks.example.test/close/${{ steps.open.data.ticket }}/${{ steps.qa.data.build }}"}}]`,
		`  failure: [{name: page, run: {from: deployment/web, args: ["${{ release.cause }}"]}}]`,
		"steps:",
		"  - {name: canary, traffic: {weight: 50}}",
		"  - {name: qa, "+second+", gate: {count: 2}}",
		"  - {name: settle, "+second+", wait: {for: 1ms}}",
		"  - {name: errors, "+second+`, check: {prometheus: "http://prometheus.example.test", query: 'errors{version="${{ versions.web.candidate }}"}', max: 0.5}}`,
	))
	r.Write("k8s/hook.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: upgraded, annotations: {helm.sh/hook: post-upgrade}}\n")
	write := func(tag int) {
		writeWeb(r, tag)
		r.Write("k8s/worker.yaml", harness.Workload{Name: "worker", Image: image(tag), Spec: "strategy: {type: Recreate},"}.Deployment())
	}
	write(1)
	r.deploy()
	r.markEarlier()
	write(2)
	r.deploy("--wait=gate")
	r.Gate = "qa"
	r.approveAs("ana", r.Gate, "--reason", "checkout works", "--data", "build=b42")
	r.CallsToCome = []string{"http://hooks.example.test/close/T-7/b42"}
}

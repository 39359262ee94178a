apiVersion: apps/v1
kind: DaemonSet
metadata: { name: agent}
spec: { 
  selector: {matchLabels: {app: agent}},
  template: {metadata: {labels: {app: agent}}, spec: {  terminationGracePeriodSeconds: 1,
    containers: [{name: app, readinessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 1}, envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: login}}], image: "example.test/app:3"}]}}}

apiVersion: apps/v1
kind: StatefulSet
metadata: { name: db}
spec: {serviceName: db, 
  selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}}, spec: {  terminationGracePeriodSeconds: 1,
    containers: [{name: app, readinessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 1}, envFrom: [{secretRef: {name: login}}], image: "example.test/app:1"}]}}}

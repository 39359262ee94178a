apiVersion: apps/v1
kind: Deployment
metadata: { name: web}
spec: { 
  selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {  terminationGracePeriodSeconds: 1,
    containers: [{name: app, readinessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 1}, envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: login}}], image: "example.test/app:1"}]}}}

---
apiVersion: apps/v1
kind: Deployment
metadata: { name: adopted}
spec: { 
  selector: {matchLabels: {app: adopted}},
  template: {metadata: {labels: {app: adopted}}, spec: {  terminationGracePeriodSeconds: 1,
    containers: [{name: app, readinessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 1}, envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: login}}], image: "example.test/other:1"}]}}}

---
apiVersion: v1
kind: Secret
metadata: {name: login}
stringData: {MESSAGE: "not-a-real-password"}

---
apiVersion: v1
kind: ConfigMap
metadata: {name: note}
data: {MESSAGE: "unrelated-value"}

apiVersion: apps/v1
kind: Deployment
metadata: { name: web}
spec: { 
  selector: {matchLabels: {app: web}},
  template: {metadata: {labels: {app: web}}, spec: {  terminationGracePeriodSeconds: 1,
    containers: [{name: app, readinessProbe: {httpGet: {path: /healthz, port: 8080}, periodSeconds: 1}, envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: login}}], image: "example.test/app:3"}]}}}

---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {app: web}, ports: [{port: 80, targetPort: 8080}]}

---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings}
data: {MESSAGE: "edition 3"}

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

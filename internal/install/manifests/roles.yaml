# The built-in roles know nothing of custom resources; these are merged into them.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice:aggregate-to-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [sluice.dev]
    resources: [applications, releases]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluice:aggregate-to-edit
  labels:
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [sluice.dev]
    resources: [applications, releases]
    verbs: [get, list, watch, create, update, patch, delete]
  - apiGroups: [sluice.dev]
    resources: [applications/status, releases/status]
    verbs: [get, update]

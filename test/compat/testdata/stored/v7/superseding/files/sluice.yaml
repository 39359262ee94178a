apiVersion: sluice.dev/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  source: {path: k8s}
  traffic: {drain: 0s}
  steps: [{name: canary, traffic: {weight: 50}}, {name: qa, when: "release.number in [2, 3]", gate: {}}]

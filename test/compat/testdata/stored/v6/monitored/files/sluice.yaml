apiVersion: sluice.dev/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  source: {path: k8s}
  serviceAccountName: deployer
  traffic: {drain: 0s}
  steps: [{name: canary, traffic: {weight: 50}}, {name: qa, when: "release.number == 2", gate: {}}]
  drift: {mode: Repair, ignore: [{target: {kind: Deployment, name: web}, paths: [.spec.replicas]}]}
  notify: [{secretRef: {name: webhook}, events: [Completed, Degraded, Drifted]}]

apiVersion: sluice.dev/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  source: {path: k8s}
  traffic: {drain: 0s}
  steps:
    - {name: canary, traffic: {weight: 50}}
    - {name: first, apply: {objects: [daemonset/agent], updated: 1}}
    - {name: qa, when: "release.number == 3", gate: {approvers: [ben]}}
    - {name: stats, when: "release.number == 3", failurePolicy: Retry, retries: 1,
        check: {http: {url: "http://api.example.test/stats"}, value: size(json.ticket), min: 3, failures: 1}}

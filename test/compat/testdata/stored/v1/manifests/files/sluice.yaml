apiVersion: sluice.dev/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  source: {path: k8s}
  dependsOn: {deployment/web: [statefulset/db]}
  flows: {backup: [{name: dump, run: {from: statefulset/db, args: [dump]}}]}

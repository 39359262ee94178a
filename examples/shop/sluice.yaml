apiVersion: sluice.dev/v1alpha1
kind: Application
metadata:
  name: shop
spec:
  source:
    path: k8s
  # Sluice sees for itself that pods need their ConfigMaps, Secrets and claims.
  # What one program needs of another, only you can tell it.
  dependsOn:
    job/migrate: [service/db]
    deployment/api: [job/migrate]
    deployment/web: [service/api]
  patience: 10s

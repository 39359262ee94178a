apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  MESSAGE: welcome
---
apiVersion: v1
kind: Secret
metadata:
  name: db-login
stringData:
  PASSWORD: not-a-real-password

apiVersion: template.openshift.io/v1
kind: Template
metadata: {name: shop}
message: The password is ${PASSWORD}.
parameters:
  - {name: TAG, value: "1"}
  - {name: PASSWORD, generate: expression, from: "[a-z]{12}"}
objects:
  - {apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {PASSWORD: "${PASSWORD}"}}
  - {apiVersion: v1, kind: ConfigMap, metadata: {name: note}, data: {MESSAGE: unrelated-value}}
  - apiVersion: apps.openshift.io/v1
    kind: DeploymentConfig
    metadata: {name: web}
    spec:
      replicas: 1
      selector: {app: web}
      strategy:
        type: Rolling
        rollingParams: {pre: {failurePolicy: Abort, execNewPod: {containerName: app, command: [migrate]}}}
      template:
        metadata: {labels: {app: web}}
        spec: {containers: [{name: app, image: "example.test/app:${TAG}", envFrom: [{secretRef: {name: login}}]}]}

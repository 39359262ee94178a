# It matches CREATE alone. The CRD keeps a Signal's spec from changing, and matching
# UPDATE would keep even the garbage collector from touching another's Signal.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: signals.sluice.dev
spec:
  failurePolicy: Fail
  # This field is atomic, so it spells out the server's defaults: without them a second applier would conflict.
  matchConstraints:
    matchPolicy: Equivalent
    namespaceSelector: {}
    objectSelector: {}
    resourceRules:
      - apiGroups: [sluice.dev]
        apiVersions: ["*"]
        operations: [CREATE]
        resources: [signals]
        scope: "*"
  validations:
    - expression: object.spec.by == request.userInfo.username
      messageExpression: "'spec.by must be your own user name, ' + request.userInfo.username"
      reason: Forbidden
    - expression: object.spec.?groups.orValue([]).all(group, group in request.userInfo.?groups.orValue([]))
      message: spec.groups may hold only groups that you are in
      reason: Forbidden
    # With ids of their own choosing, one person could pass for several.
    - expression: "!has(object.spec.id) || authorizer.requestResource.check('relay').allowed()"
      message: only the controller may set spec.id
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: signals.sluice.dev
spec:
  policyName: signals.sluice.dev
  validationActions: [Deny]

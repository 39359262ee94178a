---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: signals.sluice.dev
spec:
  group: sluice.dev
  names:
    categories:
    - sluice
    kind: Signal
    listKind: SignalList
    plural: signals
    singular: signal
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.gate
      name: Gate
      type: string
    - jsonPath: .spec.status
      name: Status
      type: string
    - jsonPath: .spec.by
      name: By
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.reason
      name: Reason
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Signal is one approval or rejection, of one pass through one
          gate of one Release or Run.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: SignalSpec is immutable. An admission policy holds by and
              groups to the caller's own.
            properties:
              by:
                description: By is the caller's user name, as `kubectl auth whoami`
                  prints it.
                maxLength: 512
                minLength: 1
                type: string
              data:
                additionalProperties:
                  type: string
                description: Data is what later steps read as steps.GATE.data.
                maxProperties: 32
                type: object
              gate:
                description: Gate is the name of the step.
                maxLength: 1024
                type: string
              groups:
                description: Groups are some of the caller's groups.
                items:
                  maxLength: 512
                  type: string
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              id:
                description: ID is set on a Signal that came through a handle. The
                  policy allows it only to those with the verb relay.
                maxLength: 256
                type: string
              pass:
                default: 1
                description: Pass counts the times that the gate has been reached,
                  as the step's attempts do.
                format: int32
                minimum: 1
                type: integer
              reason:
                maxLength: 1024
                type: string
              status:
                description: SignalStatus is what a Signal says.
                enum:
                - Success
                - Failure
                type: string
              uid:
                description: UID is that of the Release or Run.
                type: string
            required:
            - by
            - gate
            - status
            - uid
            type: object
            x-kubernetes-validations:
            - message: a Signal cannot be changed
              rule: self == oldSelf
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}

---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: applications.sluice.dev
spec:
  group: sluice.dev
  names:
    categories:
    - sluice
    kind: Application
    listKind: ApplicationList
    plural: applications
    shortNames:
    - sapp
    singular: application
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.current
      name: Current
      type: integer
    - jsonPath: .status.release
      name: Release
      type: integer
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Application is what the user wants to run. The engine never writes
          its spec.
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
            description: ApplicationSpec says what to release, and how.
            properties:
              dependsOn:
                additionalProperties:
                  items:
                    type: string
                  type: array
                description: 'DependsOn adds edges: each key, as kind/name, is applied
                  once the objects that it lists are ready.'
                type: object
              onFailure:
                description: OnFailure says what becomes of a release that fails.
                  The default is Rollback.
                enum:
                - Rollback
                - Hold
                type: string
              patience:
                description: |-
                  Patience is how long a failure that may heal is given, counted from when
                  the release last made progress. The default is 30s.
                type: string
                x-kubernetes-validations:
                - message: must be a duration, such as 30s
                  rule: duration(self) >= duration('0s')
              readiness:
                description: Readiness replaces Sluice's judgement of some kinds.
                items:
                  description: ReadinessRule judges the objects of one kind with CEL,
                    which sees the object as self.
                  properties:
                    failed:
                      description: Failed is true when the object has failed for good.
                      type: string
                    group:
                      type: string
                    kind:
                      minLength: 1
                      type: string
                    ready:
                      description: Ready is true when the object is ready.
                      type: string
                  required:
                  - kind
                  type: object
                  x-kubernetes-validations:
                  - message: set ready, failed or both
                    rule: has(self.ready) || has(self.failed)
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              revisionHistoryLimit:
                description: |-
                  RevisionHistoryLimit is how many Releases are kept. The newest and the
                  current one are kept whatever it says. The default is 10.
                format: int32
                minimum: 0
                type: integer
              skipWait:
                description: SkipWait lists objects, as kind/name, that are applied
                  but not waited for.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              source:
                description: Source is where the application's objects come from.
                properties:
                  inline:
                    description: Inline holds manifests as text.
                    type: string
                  path:
                    description: Path is a file or folder of manifests, relative to
                      the file that holds this Application.
                    type: string
                  upload:
                    description: Upload names the manifests that sluice deploy stored
                      in Secrets.
                    maxLength: 63
                    pattern: ^v[0-9]+-[0-9a-f]+$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: 'only sluice deploy can read a path: run it on this file,
                    or use inline'
                  rule: '!has(self.path)'
                - message: set exactly one of inline and upload
                  rule: has(self.path) || has(self.inline) != has(self.upload)
              timeout:
                description: Timeout is how long one object may take to become ready.
                  The default is 10m.
                type: string
                x-kubernetes-validations:
                - message: must be a positive duration, such as 10m
                  rule: duration(self) > duration('0s')
            required:
            - source
            type: object
          status:
            default:
              observedGeneration: -1
            description: ApplicationStatus sums up the application's Releases.
            properties:
              conditions:
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              current:
                description: Current is the number of the last release that completed.
                format: int32
                type: integer
              handled:
                description: Handled echoes the request annotations, once their Release
                  exists.
                properties:
                  retry:
                    type: string
                  rollback:
                    type: string
                type: object
              observedGeneration:
                format: int64
                type: integer
              phase:
                description: Phase is the phase of the newest release.
                type: string
              release:
                description: Release is the number of the newest release.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the name must have at most 53 characters and no dot
          rule: self.metadata.name.size() <= 53 && !self.metadata.name.contains('.')
    served: true
    storage: true
    subresources:
      status: {}

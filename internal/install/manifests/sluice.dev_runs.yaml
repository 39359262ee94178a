---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: runs.sluice.dev
spec:
  group: sluice.dev
  names:
    categories:
    - sluice
    kind: Run
    listKind: RunList
    plural: runs
    shortNames:
    - srun
    singular: run
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.flow
      name: Flow
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Run is one execution of a flow, of the delete hooks, or of a
          change of pins.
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
            description: RunSpec is immutable, but for abort.
            properties:
              abort:
                description: Abort stops it, if it is still under way.
                type: boolean
              application:
                maxLength: 53
                type: string
              bundle:
                description: Bundle names that release's objects, as the Run leaves
                  them.
                maxLength: 63
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
              deletion:
                allOf:
                - maxLength: 63
                - maxLength: 63
                description: Deletion is the request for deletion that the delete
                  hooks run for.
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
                x-kubernetes-validations:
                - message: only abort may change
                  rule: self == oldSelf
              flow:
                description: Flow is the flow that runs. It is empty for the delete
                  hooks, and for a change of pins.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: only abort may change
                  rule: self == oldSelf
              gates:
                items:
                  description: Gate is a gate of a Release or Run. It stands in their
                    spec for approvers, who cannot read the program.
                  properties:
                    approvers:
                      items:
                        maxLength: 512
                        type: string
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: atomic
                    count:
                      format: int32
                      type: integer
                    data:
                      description: Data names the keys without which a later step
                        would fail.
                      items:
                        maxLength: 4096
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    handle:
                      description: Handle is the fingerprint of the token in its URL,
                        if it has one.
                      maxLength: 63
                      pattern: ^v[0-9]+-[0-9a-f]+$
                      type: string
                    name:
                      maxLength: 1024
                      type: string
                  required:
                  - count
                  - name
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: only abort may change
                  rule: self == oldSelf
              number:
                description: Number counts the application's Runs.
                format: int32
                minimum: 1
                type: integer
              program:
                description: Program names its tasks.
                maxLength: 63
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
              release:
                description: Release is the release that it runs against.
                format: int32
                type: integer
              repin:
                description: Repin is set if it changes the pins.
                properties:
                  inventory:
                    description: Inventory names the bundles whose objects may be
                      live, oldest first.
                    items:
                      description: Digest names content by the version of its format
                        and a hash.
                      maxLength: 63
                      pattern: ^v[0-9]+-[0-9a-f]+$
                      type: string
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-type: atomic
                  pins:
                    items:
                      description: Pin keeps the versions of one release running and
                        reachable.
                      properties:
                        headers:
                          additionalProperties:
                            type: string
                          description: Headers sends it the requests that have all
                            of these values.
                          type: object
                        release:
                          format: int32
                          minimum: 1
                          type: integer
                        weight:
                          description: Weight is its percentage of all requests.
                          format: int32
                          maximum: 100
                          minimum: 0
                          type: integer
                      required:
                      - release
                      type: object
                    maxItems: 14
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - inventory
                type: object
                x-kubernetes-validations:
                - message: only abort may change
                  rule: self == oldSelf
              requestedBy:
                description: RequestedBy is who asked for it, by their own account.
                maxLength: 512
                type: string
                x-kubernetes-validations:
                - message: only abort may change
                  rule: self == oldSelf
            required:
            - application
            - bundle
            - number
            - program
            - release
            type: object
            x-kubernetes-validations:
            - message: only abort may change
              rule: self.application == oldSelf.application && self.number == oldSelf.number
                && self.release == oldSelf.release && self.bundle == oldSelf.bundle
                && self.program == oldSelf.program
            - message: only abort may change
              rule: has(self.flow) == has(oldSelf.flow) && has(self.deletion) == has(oldSelf.deletion)
                && has(self.gates) == has(oldSelf.gates) && has(self.repin) == has(oldSelf.repin)
                && has(self.requestedBy) == has(oldSelf.requestedBy)
            - message: an abort cannot be taken back
              rule: self.?abort.orValue(false) || !oldSelf.?abort.orValue(false)
          status:
            default:
              observedGeneration: -1
            description: ReleaseStatus is all that a driver needs to carry on with
              a Release or a Run. Its size is bounded.
            properties:
              achievedStep:
                description: AchievedStep is the last of spec.steps that the release
                  has got past.
                type: string
              cause:
                description: Cause is why the release has turned back. It is empty
                  while the release goes forward.
                type: string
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
              finishedAt:
                format: date-time
                type: string
              message:
                description: Message says what the release waits for, or why it ended
                  as it did.
                type: string
              objects:
                description: 'Objects holds the objects that matter most: failures
                  first. Each step counts all of its own.'
                items:
                  description: ObjectStatus is the state of one object in one step.
                  properties:
                    crashes:
                      description: Crashes is how often its containers had crashed
                        when patience began to run.
                      format: int32
                      type: integer
                    failingSince:
                      description: FailingSince is when a failure that may heal was
                        first seen.
                      format: date-time
                      type: string
                    group:
                      type: string
                    jobUID:
                      description: JobUID records that a Job was started, so that
                        it is not started again if it vanishes.
                      type: string
                    kind:
                      type: string
                    log:
                      description: Log is the end of the log of the container that
                        failed.
                      type: string
                    message:
                      type: string
                    name:
                      type: string
                    namespace:
                      type: string
                    reason:
                      type: string
                    removal:
                      description: Removal marks an object that the step removes.
                      type: boolean
                    state:
                      description: ObjectState is how far one object is.
                      type: string
                    step:
                      type: string
                    unverified:
                      description: Unverified marks an object that was passed although
                        nothing said that it is ready.
                      type: boolean
                  required:
                  - kind
                  - name
                  - state
                  - step
                  type: object
                maxItems: 200
                type: array
                x-kubernetes-list-type: atomic
              observedGeneration:
                format: int64
                type: integer
              phase:
                description: Phase is how far a release is.
                type: string
              steps:
                items:
                  description: StepStatus is the state of one task of the program.
                  properties:
                    action:
                      description: 'Action is the kind of task: Converge, Prepare,
                        Job, HTTP, Gate, Wait, Check or Watch.'
                      type: string
                    attempts:
                      format: int32
                      type: integer
                    bad:
                      description: Bad counts all its samples that have failed.
                      format: int32
                      type: integer
                    best:
                      description: Best is the furthest that the step has come, in
                        objects and ready pods.
                      format: int32
                      type: integer
                    data:
                      additionalProperties:
                        type: string
                      description: Data is what later steps read as steps.NAME.data.
                      type: object
                    done:
                      description: Done counts those that it no longer waits for,
                        or has taken.
                      format: int32
                      type: integer
                    exitCode:
                      format: int32
                      type: integer
                    failures:
                      description: Failures counts the attempts that have failed in
                        a row.
                      format: int32
                      type: integer
                    finishedAt:
                      format: date-time
                      type: string
                    log:
                      description: Log is the end of a Job's log.
                      type: string
                    max:
                      type: number
                    message:
                      type: string
                    min:
                      description: Min and Max are its bounds, for those who cannot
                        read the program.
                      type: number
                    name:
                      type: string
                    progressedAt:
                      description: ProgressedAt is when Best last rose.
                      format: date-time
                      type: string
                    result:
                      description: Result is how a Job has ended. It is saved before
                        the Job is deleted, and becomes the state after that.
                      type: string
                    retryAt:
                      description: RetryAt is when the next attempt starts.
                      format: date-time
                      type: string
                    samples:
                      description: Samples are a check's last ones.
                      items:
                        description: Sample is one result of a check's query.
                        properties:
                          at:
                            format: date-time
                            type: string
                          good:
                            type: boolean
                          message:
                            description: Message is the value, or why there is none.
                            type: string
                        required:
                        - at
                        - good
                        - message
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    signals:
                      items:
                        description: SignalRecord is a Signal that a gate has counted.
                          It outlives the Signal.
                        properties:
                          at:
                            format: date-time
                            type: string
                          by:
                            type: string
                          pass:
                            format: int32
                            type: integer
                          reason:
                            type: string
                          status:
                            description: SignalStatus is what a Signal says.
                            enum:
                            - Success
                            - Failure
                            type: string
                        required:
                        - at
                        - by
                        - pass
                        - status
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    startedAt:
                      format: date-time
                      type: string
                    state:
                      description: StepState is how far a step is.
                      type: string
                    total:
                      description: Total counts the step's objects, or the good samples
                        that a check needs.
                      format: int32
                      type: integer
                    undo:
                      description: Undo marks the steps that follow a failure or an
                        abort.
                      type: boolean
                  required:
                  - name
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              traffic:
                description: Traffic is how it has last divided the requests.
                items:
                  description: Split is how the requests to one Service are divided.
                  properties:
                    namespace:
                      type: string
                    router:
                      description: Router is a way to divide requests.
                      enum:
                      - Auto
                      - Service
                      - GatewayAPI
                      - Istio
                      type: string
                    service:
                      type: string
                    versions:
                      items:
                        description: Share is one version's part of a Split.
                        properties:
                          deployments:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          headers:
                            description: Headers lists the sets of headers that lead
                              to it.
                            items:
                              additionalProperties:
                                type: string
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          pinned:
                            type: boolean
                          release:
                            format: int32
                            type: integer
                          requested:
                            description: Requested is the weight that was asked for.
                            format: int32
                            type: integer
                          version:
                            description: Version is the value of its pods' version
                              label. A workload in place has none.
                            type: string
                          weight:
                            description: Weight is its percentage of the requests.
                              Under the Service router, that is its share of the pods.
                            format: int32
                            type: integer
                        required:
                        - deployments
                        - release
                        - requested
                        - weight
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - namespace
                  - router
                  - service
                  - versions
                  type: object
                type: array
                x-kubernetes-list-type: atomic
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}

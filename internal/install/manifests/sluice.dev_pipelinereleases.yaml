---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: pipelinereleases.sluice.dev
spec:
  group: sluice.dev
  names:
    categories:
    - sluice
    kind: PipelineRelease
    listKind: PipelineReleaseList
    plural: pipelinereleases
    shortNames:
    - sprel
    singular: pipelinerelease
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.reason
      name: Reason
      type: string
    - jsonPath: .spec.revision
      name: Revision
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.achievedStep
      name: Achieved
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
        description: |-
          PipelineRelease records one attempt to release a Pipeline. Sluice creates it, and names it PIPELINE-N.

          It has the fields of a Release, and is approved, paused and aborted in the same way. Its spec.application names the Pipeline.
          It has no objects of its own: spec.targets and status.targets lead to the Release that it has made in each target.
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
            description: Spec says what this release applies, and where. Only targetStep,
              skipSteps, skippedTargets, abort and aborted may change.
            properties:
              abort:
                description: |-
                  Abort, set to true, stops a release that is in progress and rolls it back. It cannot be set to false again.
                  The default is false.
                type: boolean
              aborted:
                description: Aborted says who set abort, and why.
                properties:
                  by:
                    description: By names the user. The name is not verified.
                    maxLength: 512
                    type: string
                  reason:
                    description: Reason is the reason that the user gave.
                    maxLength: 1024
                    type: string
                type: object
              adopted:
                description: |-
                  Adopted is the digest of a stored copy of the existing objects that this release takes over, as they were
                  before it. If the release fails, they are restored from that copy.
                maxLength: 63
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              annotated:
                description: |-
                  Annotated holds digests of the Application's annotations sluice.dev/revision and sluice.dev/description. A later
                  release takes one of those annotations only if its value has changed since.
                properties:
                  description:
                    description: Description is the digest of the annotation sluice.dev/description.
                      It is absent if the annotation is.
                    maxLength: 63
                    pattern: ^v[0-9]+-[0-9a-f]+$
                    type: string
                  revision:
                    description: Revision is the digest of the annotation sluice.dev/revision.
                      It is absent if the annotation is.
                    maxLength: 63
                    pattern: ^v[0-9]+-[0-9a-f]+$
                    type: string
                type: object
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              application:
                description: Application is the name of the Application that is released,
                  in the same namespace.
                maxLength: 53
                type: string
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              applied:
                description: |-
                  Applied is the digest of the objects as they exist once the release completes, with their version labels
                  and the objects of pins. It is absent if it equals bundle, as it does when no Deployment is versioned.
                maxLength: 63
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              baseline:
                description: |-
                  Baseline is the number of the last release that completed before this one. It is restored if this release
                  fails or is aborted. It is absent if no release had completed.
                format: int32
                type: integer
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              bundle:
                description: Bundle is the digest of the release's rendered objects,
                  which are stored in Secrets.
                maxLength: 63
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              chart:
                description: |-
                  Chart is the digest of the Helm chart that was downloaded for this release. It is absent if no chart was
                  downloaded.
                maxLength: 63
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              chartName:
                description: ChartName is the name and version of the release's Helm
                  chart. It is absent for other sources.
                maxLength: 200
                type: string
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              content:
                description: |-
                  Content is the digest of the rendered objects alone. It leaves out Helm hooks, the chart's name and version, and the
                  annotations sluice.dev/restart and sluice.dev/adopted-configuration. Two releases that differ only by a restart therefore
                  have the same content. It is absent if it equals spec.bundle.
                maxLength: 63
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              deleteHooks:
                description: DeleteHooks is true if the rendered objects include Helm
                  hooks that run when the application is deleted.
                type: boolean
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              description:
                description: Description says what the release is for, in the words
                  of the user who requested it.
                maxLength: 1024
                type: string
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              gates:
                description: |-
                  Gates describes the release's approval steps, for approvers who may not read the Secrets that hold the
                  release's tasks.
                items:
                  description: |-
                    Gate describes a step of a Release or Run that waits for approval. It is published in the resource because
                    approvers may not be allowed to read the Secrets that hold the compiled tasks.
                  properties:
                    approvers:
                      description: |-
                        Approvers lists who may approve or reject the gate, as user names or group:NAME. If it is empty, anyone who
                        can create a Signal may.
                      items:
                        maxLength: 512
                        type: string
                      maxItems: 100
                      type: array
                      x-kubernetes-list-type: atomic
                    conditionalData:
                      description: ConditionalData lists the keys that approvals must
                        supply only if their other data lets a later step run.
                      items:
                        description: ConditionalData is a key of a gate's data that
                          is read by a step whose condition also reads the gate.
                        properties:
                          key:
                            description: Key is the key that the step reads.
                            maxLength: 4096
                            type: string
                          step:
                            description: Step is the name by which the condition refers
                              to the gate, as in steps.NAME.
                            maxLength: 1024
                            type: string
                          when:
                            description: When is the step's condition, a CEL expression.
                              The key is required unless the gate's data makes it
                              false.
                            maxLength: 4096
                            type: string
                        required:
                        - key
                        - step
                        - when
                        type: object
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    count:
                      description: Count is how many distinct approvers must approve
                        the gate.
                      format: int32
                      type: integer
                    data:
                      description: Data lists the keys that approvals must supply
                        in their data, because a later step reads them.
                      items:
                        maxLength: 4096
                        type: string
                      maxItems: 32
                      type: array
                      x-kubernetes-list-type: atomic
                    handle:
                      description: |-
                        Handle is a digest of the secret token in the gate's callback URL. It is absent if the gate has no callback
                        URL.
                      maxLength: 63
                      pattern: ^v[0-9]+-[0-9a-f]+$
                      type: string
                    name:
                      description: Name is the name of the gate step.
                      maxLength: 1024
                      type: string
                    timeout:
                      description: |-
                        Timeout is how long the gate waits for approval, counted from the start of its step. It is absent if there is
                        no limit.
                      maxLength: 32
                      type: string
                  required:
                  - count
                  - name
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              ignoreFreeze:
                description: IgnoreFreeze is set if the release was created during
                  a freeze window, at a user's request.
                properties:
                  by:
                    description: By names the user. The name is not verified.
                    maxLength: 512
                    type: string
                  reason:
                    description: Reason is the reason that the user gave.
                    maxLength: 1024
                    type: string
                type: object
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              input:
                description: |-
                  Input is the digest of what the release was built from: the Application's source, values, hooks and steps, and
                  its traffic router and drain. Sluice creates a new release when the Application's input has a different
                  digest.
                maxLength: 63
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              inventory:
                description: |-
                  Inventory lists the digests of all stored sets of objects (bundles) that may still have objects in the
                  cluster, oldest first. Sluice prunes the objects that are in the inventory but not in this release.
                items:
                  description: Digest identifies content by a format version and a
                    hash, as in v1-3f9a0c.
                  maxLength: 63
                  pattern: ^v[0-9]+-[0-9a-f]+$
                  type: string
                maxItems: 1000
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              number:
                description: Number is the release's position in the application's
                  history, starting at 1.
                format: int32
                minimum: 1
                type: integer
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              objects:
                description: |-
                  Objects lists the release's objects, the steps that write them and the fields that they set, compressed.
                  It holds no value of a Secret. Sluice uses it to report health and drift without reading the Secrets that hold
                  the rendered objects. Its format is internal. It is absent if an earlier version of Sluice created the Release.
                type: string
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              pins:
                description: Pins lists the earlier releases that this release keeps
                  running and serving requests.
                items:
                  description: Pin keeps the Deployments of an earlier release running,
                    and sends them a share of the requests.
                  properties:
                    headers:
                      additionalProperties:
                        type: string
                      description: |-
                        Headers sends the pinned release every request that has all of these header values. It requires the GatewayAPI,
                        Istio or Ingress router.
                      type: object
                    release:
                      description: Release is the number of the earlier release to
                        keep running.
                      format: int32
                      minimum: 1
                      type: integer
                    weight:
                      description: Weight is the percentage of all requests that the
                        pinned release receives. The default is 0.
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
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              program:
                description: |-
                  Program is the digest of the release's compiled tasks, which are stored in Secrets. They include the tasks
                  that roll the release back.
                maxLength: 63
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              reason:
                description: |-
                  Reason says why the release was created. Install is the first release, and Changed follows a change to the
                  Application. Retry, Rollback, Restart and Redeploy were requested by a user.
                enum:
                - Install
                - Changed
                - Retry
                - Rollback
                - Restart
                - Redeploy
                type: string
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              requestID:
                description: |-
                  RequestID is a random value that a PipelineRelease puts in the request annotations of its targets. The Release that it makes
                  in a target has the same value in spec.requests.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              requestedBy:
                description: |-
                  RequestedBy names the user who requested the release. It is copied from the Application's annotation
                  sluice.dev/requested-by, and is not verified.
                type: string
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              requests:
                description: |-
                  Requests holds the values that the Application's request annotations (such as sluice.dev/restart) had when
                  this release was created. A request with one of these values has been handled, and creates no further release.
                properties:
                  redeploy:
                    description: |-
                      Redeploy is the value of the annotation sluice.dev/redeploy, which requests that the source be fetched,
                      rendered and released again.
                    type: string
                  restart:
                    description: Restart is the value of the annotation sluice.dev/restart,
                      which requests new pods for the current release.
                    type: string
                  retry:
                    description: Retry is the value of the annotation sluice.dev/retry,
                      which requests a new release of the same input.
                    type: string
                  rollback:
                    description: Rollback is the value of the annotation sluice.dev/rollback,
                      which requests a rollback to an earlier release.
                    type: string
                  until:
                    description: |-
                      Until is the value of the annotation sluice.dev/until, which names the step after which the next release
                      pauses.
                    type: string
                type: object
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              restart:
                description: |-
                  Restart is set if this release is a restart, which applies the objects of the last completed release with new
                  pods.
                properties:
                  of:
                    description: Of is the number of the release whose objects the
                      restart applies.
                    format: int32
                    type: integer
                  overrides:
                    description: |-
                      Overrides is the digest of the Application's input (source, hooks and steps) at the time of the restart. After
                      a rollback it differs from the running release's input, and Sluice does not release it again unless a user
                      requests it.
                    maxLength: 63
                    pattern: ^v[0-9]+-[0-9a-f]+$
                    type: string
                  workloads:
                    description: Workloads lists the workloads whose pods are replaced.
                      If it is empty, all workloads are restarted.
                    items:
                      maxLength: 512
                      type: string
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                required:
                - of
                - overrides
                type: object
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              revision:
                description: |-
                  Revision identifies the version of the source that the release runs, usually by its Git commit. A rollback or
                  restart has the revision of the release whose objects it applies.
                maxLength: 256
                type: string
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              rollback:
                description: Rollback is set if this release is a rollback, which
                  applies the objects of an earlier release.
                properties:
                  from:
                    description: From is the number of the release that was running
                      when the rollback was requested.
                    format: int32
                    type: integer
                  overrides:
                    description: |-
                      Overrides is the digest of the Application's input (source, hooks and steps) at the time of the rollback. A
                      rollback does not change the Application's spec, so Sluice records that input here, and does not release it
                      again unless a user requests it.
                    maxLength: 63
                    pattern: ^v[0-9]+-[0-9a-f]+$
                    type: string
                  to:
                    description: To is the number of the earlier release whose objects
                      the rollback applies.
                    format: int32
                    type: integer
                required:
                - from
                - overrides
                - to
                type: object
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              skipSteps:
                description: SkipSteps makes the release a hotfix. It can be set while
                  the release is in progress, and cannot change afterwards.
                properties:
                  by:
                    description: By names the user. The name is not verified.
                    maxLength: 512
                    type: string
                  reason:
                    description: Reason is the reason that the user gave.
                    maxLength: 1024
                    type: string
                  steps:
                    description: Steps lists the tasks to skip. A name that is not
                      in the Release's spec.skippable has no effect.
                    items:
                      maxLength: 1024
                      type: string
                    maxItems: 200
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
                x-kubernetes-validations:
                - message: skipSteps cannot change once it is set
                  rule: self == oldSelf
              skippable:
                description: |-
                  Skippable lists the tasks that a hotfix may skip: those of traffic, wait, check and analysis steps, and of the gates
                  that need one approval, have no approvers or callback URL, and whose data no step reads.
                items:
                  maxLength: 1024
                  type: string
                maxItems: 200
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              skippedTargets:
                description: SkippedTargets lists the targets that a PipelineRelease
                  leaves as they are. More can be added while it is in progress.
                items:
                  description: SkippedTarget records that a user has left a target
                    out of a PipelineRelease.
                  properties:
                    by:
                      description: By names the user. The name is not verified.
                      maxLength: 512
                      type: string
                    name:
                      description: Name is the name of the target.
                      maxLength: 63
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 200
                type: array
                x-kubernetes-list-type: atomic
              steps:
                description: |-
                  Steps lists, in order, the names of the steps and hooks after which the release can pause. They are the valid
                  values of targetStep.
                items:
                  maxLength: 1024
                  type: string
                maxItems: 200
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              summary:
                description: |-
                  Summary lists the release's images and the objects that it changes. It holds no value of a Secret. It is absent
                  if an earlier version of Sluice created the Release.
                properties:
                  changes:
                    description: |-
                      Changes lists up to 100 objects whose manifests differ from those of the last release that completed or, in a
                      rollback, of the release that was running.
                    items:
                      description: ObjectChange is what a release does to one object.
                      properties:
                        action:
                          description: Action is Create, Update, Delete, or Keep (the
                            object leaves the application, but stays in the cluster).
                          maxLength: 63
                          type: string
                        kind:
                          description: Kind is the object's kind.
                          maxLength: 512
                          type: string
                        name:
                          description: Name is the object's name.
                          maxLength: 512
                          type: string
                        namespace:
                          description: Namespace is the object's namespace. It is
                            absent for a cluster-scoped object.
                          maxLength: 512
                          type: string
                      required:
                      - action
                      - kind
                      - name
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                  changesOmitted:
                    description: ChangesOmitted is the number of objects that changes
                      has no room for.
                    format: int32
                    type: integer
                  decrypted:
                    description: |-
                      Decrypted is true if the release has values that were decrypted with SOPS. A diff by a user who may not read
                      Secrets cannot know those values, and so hides all old text.
                    type: boolean
                  images:
                    description: Images lists the images of up to 100 containers,
                      including init containers.
                    items:
                      description: ContainerImage is the image of one container of
                        a workload.
                      properties:
                        container:
                          description: Container is the name of the container.
                          maxLength: 512
                          type: string
                        image:
                          description: Image is the image as the manifest names it.
                          maxLength: 512
                          type: string
                        workload:
                          description: Workload names the workload, as in deployment/web.
                          maxLength: 512
                          type: string
                      required:
                      - container
                      - image
                      - workload
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                  imagesOmitted:
                    description: ImagesOmitted is the number of containers that images
                      has no room for.
                    format: int32
                    type: integer
                type: object
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              targetStep:
                description: |-
                  TargetStep pauses the release after the named step, which must be one of spec.steps. Change it to promote the
                  release, or to return to an earlier step. Doing so never skips a gate. By default it is empty, and the release
                  runs to its end.
                maxLength: 1024
                type: string
              targets:
                description: Targets says where the targets of a PipelineRelease are.
                  A Release has none.
                items:
                  description: TargetAddress says where a target was when a PipelineRelease
                    was created.
                  properties:
                    cluster:
                      description: Cluster identifies the cluster. Sluice refuses
                        a context or a Secret that now points to another cluster.
                      properties:
                        ca:
                          description: CA is a digest of the cluster's certificate
                            authority, from the ConfigMap kube-root-ca.crt.
                          maxLength: 63
                          pattern: ^v[0-9]+-[0-9a-f]+$
                          type: string
                        server:
                          description: Server is a digest of the API server's address.
                          maxLength: 63
                          pattern: ^v[0-9]+-[0-9a-f]+$
                          type: string
                        uid:
                          description: UID is the UID of the namespace kube-system.
                          type: string
                      type: object
                    context:
                      description: Context is the kubeconfig context with which the
                        sluice command reaches the cluster.
                      maxLength: 512
                      type: string
                    kubeconfigSecret:
                      description: KubeconfigSecret names the Secret with which the
                        controller reaches the cluster.
                      maxLength: 253
                      type: string
                    name:
                      description: Name is the name of the target.
                      maxLength: 63
                      type: string
                    namespace:
                      description: Namespace is the namespace of the target's Application.
                      maxLength: 63
                      type: string
                    newest:
                      description: |-
                        Newest is the number of the target's newest Release when the PipelineRelease was created. Sluice reports any later
                        Release that the pipeline has not made.
                      format: int32
                      type: integer
                  required:
                  - name
                  - namespace
                  type: object
                maxItems: 200
                type: array
                x-kubernetes-list-type: atomic
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
              upload:
                description: |-
                  Upload is the digest of the files and values that the release was rendered from, which are stored in Secrets. It
                  is absent if an earlier version of Sluice rendered them, or if spec.source is inline and has no values.
                maxLength: 63
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
                x-kubernetes-validations:
                - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                    may change
                  rule: self == oldSelf
            required:
            - application
            - bundle
            - input
            - inventory
            - number
            - program
            - reason
            type: object
            x-kubernetes-validations:
            - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                may change
              rule: has(self.baseline) == has(oldSelf.baseline) && has(self.rollback)
                == has(oldSelf.rollback) && has(self.requests) == has(oldSelf.requests)
                && has(self.requestedBy) == has(oldSelf.requestedBy) && has(self.steps)
                == has(oldSelf.steps) && has(self.gates) == has(oldSelf.gates) &&
                has(self.applied) == has(oldSelf.applied) && has(self.pins) == has(oldSelf.pins)
            - message: only targetStep, skipSteps, skippedTargets, abort and aborted
                may change
              rule: has(self.restart) == has(oldSelf.restart) && has(self.content)
                == has(oldSelf.content) && has(self.chart) == has(oldSelf.chart) &&
                has(self.chartName) == has(oldSelf.chartName) && has(self.adopted)
                == has(oldSelf.adopted) && has(self.deleteHooks) == has(oldSelf.deleteHooks)
            - message: an abort cannot be taken back
              rule: self.?abort.orValue(false) || !oldSelf.?abort.orValue(false)
            - message: targetStep must be one of spec.steps, or empty
              rule: '!has(self.targetStep) || self.targetStep.size() == 0 || (has(self.steps)
                && self.steps.exists(step, step == self.targetStep))'
          status:
            default:
              observedGeneration: -1
            description: Status records the progress and the outcome of the release.
            properties:
              achievedStep:
                description: |-
                  AchievedStep is the last of a Release's spec.steps that has been passed. The release is paused when this
                  equals spec.targetStep.
                type: string
              cause:
                description: Cause is the failure or abort that stopped the Release
                  or Run from going forward. It is empty until then.
                type: string
              conditions:
                description: |-
                  Conditions are Ready, Reconciling and Stalled, of which exactly one is true. Ready means that the Release or
                  Run completed, Reconciling that it has not ended yet, and Stalled that it ended without completing.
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
                description: FinishedAt is when the Release or Run ended.
                format: date-time
                type: string
              message:
                description: Message says what the Release or Run is waiting for,
                  or why it ended as it did.
                type: string
              objects:
                description: |-
                  Objects holds the state of up to 200 objects, with failed objects first. The total and done fields of each
                  step count all of the step's objects, including those that are not listed here.
                items:
                  description: ObjectStatus is the state of one object in one step.
                  properties:
                    crashes:
                      description: |-
                        Crashes is how many times the object's containers had crashed when the failure grace period (the Application's
                        spec.patience) started. A crash loop fails the release only after a further crash.
                      format: int32
                      type: integer
                    failingSince:
                      description: |-
                        FailingSince is when Sluice first saw a failure of the object that may resolve itself, such as an image pull
                        error.
                      format: date-time
                      type: string
                    group:
                      description: Group is the object's API group. It is absent for
                        the core group.
                      type: string
                    jobUID:
                      description: |-
                        JobUID is the UID of a Job that has been started. It keeps Sluice from starting the Job again if the Job is
                        deleted.
                      type: string
                    kind:
                      description: Kind is the object's kind.
                      type: string
                    log:
                      description: Log holds the last lines printed by the object's
                        failed container.
                      type: string
                    message:
                      description: Message explains the object's state in words.
                      type: string
                    name:
                      description: Name is the object's name.
                      type: string
                    namespace:
                      description: Namespace is the object's namespace. It is absent
                        for a cluster-scoped object.
                      type: string
                    reason:
                      description: Reason is a machine-readable explanation of the
                        object's state, such as CrashLoopBackOff.
                      type: string
                    removal:
                      description: Removal is true if the step removes the object
                        from the application instead of applying it.
                      type: boolean
                    state:
                      description: |-
                        State is Pending (not started), Progressing, Ready, Suspended (paused, or with nothing to do yet), Failed,
                        Removed, or Kept (it has left the application, but stays in the cluster).
                      type: string
                    step:
                      description: Step is the name of the step that applies, deletes
                        or waits for the object.
                      type: string
                    unverified:
                      description: |-
                        Unverified is true if the release continued without evidence that the object is ready, because the object
                        reports no status or was not waited for.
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
                description: |-
                  ObservedGeneration is the metadata.generation that this status describes. It is -1 until Sluice has started
                  the Release or Run.
                format: int64
                type: integer
              phase:
                description: |-
                  Phase is the overall state. While the work is in progress it is Progressing, Waiting (at a gate, or paused) or
                  RollingBack. Afterwards it is Complete, RolledBack, Failed or Superseded.
                type: string
              steps:
                description: |-
                  Steps holds the state of each task: the user's hooks and steps, and those that Sluice adds, such as apply and
                  prune.
                items:
                  description: 'StepStatus is the state of one task of a Release or
                    Run: a hook, a step, or a task that Sluice adds.'
                  properties:
                    action:
                      description: |-
                        Action is the kind of task: Converge (apply or delete the application's objects), Prepare (the same for
                        adopted objects and Helm hooks), Job, HTTP, Gate, Wait, Check, Analysis, Watch (monitor the workloads that an
                        earlier step changed), Verify (apply again what someone else has changed), Guard (keep a traffic split or a
                        stage in place), Handover (give the candidate's pods to the user's Deployment), CheckStable (check that the
                        stable version has a ready pod before requests return to it), Release (release to the targets of a pipeline),
                        or Skip (a step that a hotfix skips).
                      type: string
                    analysis:
                      description: Analysis holds the evidence and the verdict of
                        an analysis step.
                      properties:
                        comparisons:
                          description: Comparisons holds the counts of both versions,
                            for each workload and each kind of bad event.
                          items:
                            description: Comparison counts one kind of bad event in
                              both versions of a workload.
                            properties:
                              candidate:
                                description: Candidate holds the counts of the new
                                  version.
                                properties:
                                  bad:
                                    description: Bad is the number of errors, slow
                                      requests, restarts or OOM kills.
                                    format: int64
                                    type: integer
                                  total:
                                    description: Total is the number of requests or,
                                      for restarts and OOM kills, the highest number
                                      of pods.
                                    format: int64
                                    type: integer
                                required:
                                - bad
                                - total
                                type: object
                              current:
                                description: Current holds the counts of the version
                                  that the candidate would replace.
                                properties:
                                  bad:
                                    description: Bad is the number of errors, slow
                                      requests, restarts or OOM kills.
                                    format: int64
                                    type: integer
                                  total:
                                    description: Total is the number of requests or,
                                      for restarts and OOM kills, the highest number
                                      of pods.
                                    format: int64
                                    type: integer
                                required:
                                - bad
                                - total
                                type: object
                              evidence:
                                description: Evidence is the state of the statistical
                                  test. Restarts and OOM kills have none.
                                properties:
                                  fail:
                                    description: |-
                                      Fail is the evidence that the candidate is worse. It starts at 1. The analysis fails when it reaches 300 times the
                                      number of workloads.
                                    type: number
                                  failSums:
                                    description: FailSums holds the running sums that
                                      fail is computed from.
                                    items:
                                      type: number
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  pass:
                                    description: Pass is the evidence that the candidate
                                      is not much worse. It starts at 1, and must
                                      reach 20 for a pass.
                                    type: number
                                  passSums:
                                    description: PassSums holds the running sums that
                                      pass is computed from.
                                    items:
                                      type: number
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  unpairedCandidate:
                                    description: UnpairedCandidate holds the candidate's
                                      latest requests, while the current version has
                                      had none to compare them with.
                                    properties:
                                      bad:
                                        description: Bad is the number of errors,
                                          slow requests, restarts or OOM kills.
                                        format: int64
                                        type: integer
                                      total:
                                        description: Total is the number of requests
                                          or, for restarts and OOM kills, the highest
                                          number of pods.
                                        format: int64
                                        type: integer
                                    required:
                                    - bad
                                    - total
                                    type: object
                                  unpairedCurrent:
                                    description: UnpairedCurrent holds the current
                                      version's latest requests, while the candidate
                                      has had none to compare them with.
                                    properties:
                                      bad:
                                        description: Bad is the number of errors,
                                          slow requests, restarts or OOM kills.
                                        format: int64
                                        type: integer
                                      total:
                                        description: Total is the number of requests
                                          or, for restarts and OOM kills, the highest
                                          number of pods.
                                        format: int64
                                        type: integer
                                    required:
                                    - bad
                                    - total
                                    type: object
                                required:
                                - fail
                                - pass
                                type: object
                              history:
                                description: History divides the counts by time. It
                                  is only for display. Restarts and OOM kills have
                                  none.
                                properties:
                                  candidateBad:
                                    description: CandidateBad holds the candidate's
                                      errors or slow requests.
                                    items:
                                      format: int64
                                      type: integer
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  candidateTotal:
                                    description: CandidateTotal holds the candidate's
                                      requests.
                                    items:
                                      format: int64
                                      type: integer
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  currentBad:
                                    description: CurrentBad holds the current version's
                                      errors or slow requests.
                                    items:
                                      format: int64
                                      type: integer
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  currentTotal:
                                    description: CurrentTotal holds the current version's
                                      requests.
                                    items:
                                      format: int64
                                      type: integer
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  seconds:
                                    description: Seconds holds the elapsed time of
                                      the analysis at the end of each period.
                                    items:
                                      format: int64
                                      type: integer
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - candidateBad
                                - candidateTotal
                                - currentBad
                                - currentTotal
                                - seconds
                                type: object
                              name:
                                description: Name is errors, latency p90, latency
                                  p99, restarts or OOM kills.
                                type: string
                              slowerThan:
                                description: SlowerThan is set for latency. It is
                                  the bucket boundary above which a request is bad,
                                  in the histogram's unit.
                                type: number
                              workload:
                                description: Workload identifies the workload, as
                                  kind/name.
                                type: string
                            required:
                            - candidate
                            - current
                            - name
                            - workload
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        elapsed:
                          description: Elapsed is how long the pods have been observed.
                            It leaves out the time in which no sluice process was
                            running.
                          type: string
                        for:
                          description: For is the least elapsed time for a pass, as
                            the step has it or by default.
                          type: string
                        maxErrorRate:
                          description: MaxErrorRate is the step's maxErrorRate, if
                            it has one.
                          type: number
                        onlyLacksEvidence:
                          description: |-
                            OnlyLacksEvidence is true if the analysis needs only more requests to pass. In a lockstep step of a pipeline, the
                            requests to other targets can make up for them.
                          type: boolean
                        scrapedAt:
                          description: ScrapedAt is when the pods were last scraped.
                          format: date-time
                          type: string
                        scrapes:
                          description: Scrapes is how often the pods have been scraped.
                          format: int32
                          type: integer
                        timeout:
                          description: Timeout is the elapsed time at which the analysis
                            is inconclusive.
                          type: string
                        verdict:
                          description: Verdict is Pass, Fail or Inconclusive. It is
                            absent while the analysis is collecting evidence.
                          type: string
                        workloads:
                          description: Workloads says which metrics are used for each
                            workload, and what is wrong with them.
                          items:
                            description: AnalyzedWorkload describes the metrics of
                              one workload in an analysis.
                            properties:
                              errorMetric:
                                description: ErrorMetric is the counter from which
                                  requests and errors are counted. It is absent until
                                  one has been found.
                                type: string
                              latencyMetric:
                                description: LatencyMetric is the histogram from which
                                  latency is compared. It is absent if latency is
                                  not compared.
                                type: string
                              name:
                                description: Name identifies the workload, as kind/name.
                                type: string
                              probeRequests:
                                description: ProbeRequests estimates how many requests
                                  the candidate has had from its HTTP probes and from
                                  Sluice's scrapes.
                                type: number
                              problem:
                                description: Problem says why the workload cannot
                                  pass at present, such as a pod that could not be
                                  scraped.
                                type: string
                              resets:
                                description: Resets is how often a pod's counters
                                  have gone down although its containers had not restarted.
                                format: int32
                                type: integer
                            required:
                            - name
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                    attempts:
                      description: Attempts is how many times the step has been started.
                      format: int32
                      type: integer
                    bad:
                      description: Bad is how many samples of a check step have been
                        bad, including those that samples does not list any more.
                      format: int32
                      type: integer
                    best:
                      description: |-
                        Best is the highest progress that the step has reached, counted in objects and ready pods. Sluice uses it to
                        tell real progress from a pod that keeps becoming ready and crashing.
                      format: int32
                      type: integer
                    data:
                      additionalProperties:
                        type: string
                      description: |-
                        Data holds the values that later steps read as steps.NAME.data: the data given with a gate's approvals, or the
                        top-level fields of an http step's JSON response.
                      type: object
                    done:
                      description: |-
                        Done is the number of objects that the step has finished with or, for a check step, the number of good samples
                        so far.
                      format: int32
                      type: integer
                    exitCode:
                      description: ExitCode is the exit code of the container that
                        the step's Job ran.
                      format: int32
                      type: integer
                    failures:
                      description: Failures is how many consecutive attempts of the
                        step have failed.
                      format: int32
                      type: integer
                    finishedAt:
                      description: FinishedAt is when the step ended.
                      format: date-time
                      type: string
                    log:
                      description: Log holds the last lines that the step's Job printed,
                        with the values of Secrets masked.
                      type: string
                    max:
                      description: |-
                        Max is the highest value that a check step accepts. It is copied here for users who may not read the Secrets
                        that hold the compiled tasks.
                      type: number
                    message:
                      description: Message says what the step is waiting for, or why
                        it ended as it did.
                      type: string
                    min:
                      description: |-
                        Min is the lowest value that a check step accepts. It is copied here for users who may not read the Secrets
                        that hold the compiled tasks.
                      type: number
                    name:
                      description: Name identifies the step. A step inside a flow
                        is named STEP/INNER.
                      type: string
                    progressedAt:
                      description: |-
                        ProgressedAt is when the step last made progress. The failure grace period (the Application's spec.patience)
                        restarts at this time.
                      format: date-time
                      type: string
                    reason:
                      description: |-
                        Reason is a machine-readable explanation of the step's state. Its only value is PolicyNotEnforced: a gate
                        accepts no approvals, because the admission policy that verifies approvers is not in force.
                      type: string
                    result:
                      description: |-
                        Result is the outcome of the step's Job. It is saved before the Job is deleted, so that the Job never runs
                        twice, and becomes the step's state once the Job is gone.
                      type: string
                    retryAt:
                      description: RetryAt is when the next attempt of a failed step
                        starts.
                      format: date-time
                      type: string
                    samples:
                      description: Samples holds the last 20 results of a check step.
                      items:
                        description: Sample is one result of a check step.
                        properties:
                          at:
                            description: At is when the sample was taken.
                            format: date-time
                            type: string
                          good:
                            description: Good is true if the result was one number
                              within the check's bounds.
                            type: boolean
                          message:
                            description: Message is the number that was measured,
                              or the reason why the sample is bad.
                            type: string
                        required:
                        - at
                        - good
                        - message
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    signals:
                      description: Signals lists the approvals and rejections that
                        a gate step has counted.
                      items:
                        description: |-
                          SignalRecord is an approval or rejection that a gate has counted. The record remains after the Signal object
                          is deleted.
                        properties:
                          at:
                            description: At is the time of the approval or rejection.
                            format: date-time
                            type: string
                          by:
                            description: By names the user, or the sender at the gate's
                              callback URL, who approved or rejected the gate.
                            type: string
                          pass:
                            description: Pass says which visit to the gate the approval
                              or rejection counted for, starting at 1.
                            format: int32
                            type: integer
                          reason:
                            description: Reason is the explanation that was given
                              with the approval or rejection.
                            type: string
                          status:
                            description: Status is Success for an approval, and Failure
                              for a rejection.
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
                    staged:
                      description: Staged says, for an apply step with updated, how
                        many pods of each workload are updated. It lists up to 10
                        workloads.
                      items:
                        description: StagedWorkload is a workload of which a step
                          has updated some pods.
                        properties:
                          kind:
                            description: Kind is StatefulSet, DaemonSet or Deployment.
                            type: string
                          name:
                            description: Name is the workload's name in the manifests.
                            type: string
                          namespace:
                            description: Namespace is the workload's namespace.
                            type: string
                          pods:
                            description: Pods names the updated pods. A step names
                              at most 20.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          total:
                            description: Total is the number of pods of both versions
                              together.
                            format: int32
                            type: integer
                          updated:
                            description: Updated is the number of pods that run the
                              new version.
                            format: int32
                            type: integer
                        required:
                        - kind
                        - name
                        - namespace
                        - total
                        - updated
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    startedAt:
                      description: StartedAt is when the step started.
                      format: date-time
                      type: string
                    state:
                      description: |-
                        State is Pending, Running, Succeeded, Failed, Skipped, or Ignored (the step failed, and the release continued
                        regardless).
                      type: string
                    total:
                      description: Total is the number of objects in the step or,
                        for a check step, the number of good samples that it needs.
                      format: int32
                      type: integer
                    undo:
                      description: 'Undo is true for the steps that run after a failure
                        or an abort: the rollback and the failure hooks.'
                      type: boolean
                  required:
                  - name
                  - state
                  type: object
                type: array
                x-kubernetes-list-type: atomic
              targets:
                description: Targets holds the progress of a PipelineRelease in each
                  target whose turn has come. A Release or Run has none.
                items:
                  description: TargetStatus is the progress of a PipelineRelease in
                    one target.
                  properties:
                    baseline:
                      description: Baseline is the number of the target's Release
                        that a rollback returns to.
                      format: int32
                      type: integer
                    causedFailure:
                      description: CausedFailure is true for the first target that
                        has made a step of the pipeline fail.
                      type: boolean
                    finishedAt:
                      description: FinishedAt is when the pipeline stopped waiting
                        for the target's Release.
                      format: date-time
                      type: string
                    message:
                      description: Message says what the target is waiting for, or
                        why it ended as it did.
                      type: string
                    name:
                      description: Name is the name of the target.
                      type: string
                    release:
                      description: Release is the number of the target's Release that
                        runs this input.
                      format: int32
                      type: integer
                    rollback:
                      description: |-
                        Rollback is set if the pipeline has to roll the target back. It is Owed (not started), InProgress, Done, Skipped
                        or Failed.
                      type: string
                    rollbackRelease:
                      description: RollbackRelease is the number of the target's Release
                        that has rolled it back, if that took a new one.
                      format: int32
                      type: integer
                    startedAt:
                      description: StartedAt is when the target's turn came.
                      format: date-time
                      type: string
                    state:
                      description: State is Pending, Unknown (the cluster cannot be
                        reached), Skipped, or the phase of the target's Release.
                      type: string
                    step:
                      description: Step is the step that the target's Release is at.
                      type: string
                    unchanged:
                      description: Unchanged is true if the target already ran this
                        input, so that the pipeline has made no Release there.
                      type: boolean
                    unreachableSince:
                      description: UnreachableSince is set while the target's cluster
                        cannot be reached.
                      format: date-time
                      type: string
                  required:
                  - name
                  - state
                  type: object
                maxItems: 200
                type: array
                x-kubernetes-list-type: atomic
              traffic:
                description: |-
                  Traffic is the split of requests between versions that this Release or Run last applied, for each Service. It
                  is not measured from live traffic.
                items:
                  description: Split says how the requests to one Service are split
                    between versions.
                  properties:
                    bypasses:
                      description: |-
                        Bypasses describes the requests that the weights do not apply to, because no route covers them. Those reach the pods
                        of every version, even of a version with a weight of 0.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    namespace:
                      description: Namespace is the namespace of the Service.
                      type: string
                    router:
                      description: 'Router is the mechanism that splits the Service''s
                        requests: Service, GatewayAPI, Istio or Ingress.'
                      enum:
                      - Auto
                      - Service
                      - GatewayAPI
                      - Istio
                      - Ingress
                      type: string
                    service:
                      description: Service is the name of the Service.
                      type: string
                    versions:
                      description: Versions lists the versions behind the Service,
                        with each one's share of the requests.
                      items:
                        description: Share is one version's part of the requests to
                          a Service.
                        properties:
                          deployments:
                            description: Deployments lists the names of the Deployments
                              that run this version.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          headers:
                            description: |-
                              Headers lists sets of header values. A request that has all the values of one set goes to this version,
                              whatever the weights.
                            items:
                              additionalProperties:
                                type: string
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          pinned:
                            description: Pinned is true if a pin keeps this version
                              of an earlier release running.
                            type: boolean
                          release:
                            description: Release is the number of the release that
                              the version belongs to.
                            format: int32
                            type: integer
                          requested:
                            description: Requested is the percentage of requests that
                              a traffic step or pin asked for.
                            format: int32
                            type: integer
                          version:
                            description: |-
                              Version is the value of the label sluice.dev/version on the version's pods. It is absent for a Deployment that
                              runs under its own name, without versions.
                            type: string
                          weight:
                            description: |-
                              Weight is the percentage of requests that the version receives. Under the Service router it is the version's
                              share of the pods, which may differ from the requested weight.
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

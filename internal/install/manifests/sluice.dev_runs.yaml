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
        description: |-
          Run records one execution of steps outside a release: a flow (a named list of steps in the Application), the
          delete hooks, a change to the pins (the earlier releases that keep serving requests), or a repair of drift. A Run
          that has none of spec.flow, spec.deletion and spec.repin is a repair. Sluice creates it.

          For example, `sluice run shop backup` creates a Run that executes the flow named backup against the last
          completed release of shop. Like a Release, a Run can be resumed, approved and aborted.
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
            description: Spec says what this Run executes. Only abort and aborted
              may change.
            properties:
              abort:
                description: Abort, set to true, stops a Run that is in progress.
                  It cannot be set to false again. The default is false.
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
              application:
                description: Application is the name of the Application that the Run
                  belongs to, in the same namespace.
                maxLength: 53
                type: string
              bundle:
                description: |-
                  Bundle is the digest of the application's objects as they exist once the Run completes. The objects are stored
                  in Secrets.
                maxLength: 63
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
              deletion:
                allOf:
                - maxLength: 63
                - maxLength: 63
                description: |-
                  Deletion is set if the Run executes the delete hooks. It is a digest of the Application's annotation
                  sluice.dev/delete, and so identifies the request for deletion.
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
                x-kubernetes-validations:
                - message: only abort may change
                  rule: self == oldSelf
              flow:
                description: |-
                  Flow is the name of the flow, from the Application's spec.flows, that the Run executes. It is empty if the Run
                  executes the delete hooks, changes the pins or repairs drift.
                maxLength: 63
                type: string
                x-kubernetes-validations:
                - message: only abort may change
                  rule: self == oldSelf
              gates:
                description: |-
                  Gates describes the Run's approval steps, for approvers who may not read the Secrets that hold the Run's
                  tasks.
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
                - message: only abort may change
                  rule: self == oldSelf
              number:
                description: |-
                  Number is the Run's position among the application's Runs, starting at 1. Runs and Releases are numbered
                  separately.
                format: int32
                minimum: 1
                type: integer
              program:
                description: Program is the digest of the Run's compiled tasks, which
                  are stored in Secrets.
                maxLength: 63
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
              release:
                description: Release is the number of the completed release that the
                  Run executes against.
                format: int32
                type: integer
              repin:
                description: Repin is set if the Run changes which earlier releases
                  are pinned, that is, kept running and serving requests.
                properties:
                  inventory:
                    description: |-
                      Inventory lists the digests of all stored sets of objects (bundles) that may still have objects in the
                      cluster, oldest first. Sluice prunes the objects of the inventory that the new pins do not need.
                    items:
                      description: Digest identifies content by a format version and
                        a hash, as in v1-3f9a0c.
                      maxLength: 63
                      pattern: ^v[0-9]+-[0-9a-f]+$
                      type: string
                    maxItems: 1000
                    type: array
                    x-kubernetes-list-type: atomic
                  objects:
                    description: Objects lists the application's objects under the
                      new pins, in the same form as spec.objects of a Release.
                    type: string
                  pins:
                    description: |-
                      Pins lists all the earlier releases that serve requests once the Run completes. If it is empty, the Run
                      removes every pin.
                    items:
                      description: Pin keeps the Deployments of an earlier release
                        running, and sends them a share of the requests.
                      properties:
                        headers:
                          additionalProperties:
                            type: string
                          description: |-
                            Headers sends the pinned release every request that has all of these header values. It requires the GatewayAPI,
                            Istio or Ingress router.
                          type: object
                        release:
                          description: Release is the number of the earlier release
                            to keep running.
                          format: int32
                          minimum: 1
                          type: integer
                        weight:
                          description: Weight is the percentage of all requests that
                            the pinned release receives. The default is 0.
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
                description: RequestedBy names the user who requested the Run. The
                  name is not verified.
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
            description: Status records the progress and the outcome of the Run. It
              has the same fields as the status of a Release.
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

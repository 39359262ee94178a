---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: pipelines.sluice.dev
spec:
  group: sluice.dev
  names:
    categories:
    - sluice
    kind: Pipeline
    listKind: PipelineList
    plural: pipelines
    shortNames:
    - spipe
    singular: pipeline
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
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Pipeline releases one application to several targets, such as staging and then two production clusters. Each target gets
          an ordinary Application in its own cluster. Each attempt to release to all of them is recorded as a PipelineRelease.

          The Pipeline and its PipelineReleases are kept in one of the targets, its home. The request annotations of an Application,
          such as sluice.dev/retry and sluice.dev/rollback, work on a Pipeline too.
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
            description: Spec says what to release, where, and in what order.
            properties:
              application:
                description: |-
                  Application is the spec of the Application that every target gets, before that target's overrides. `sluice deploy`
                  stores it in Secrets instead, because it may hold secret values, and sets upload.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              home:
                description: |-
                  Home names the target that holds the Pipeline, its history and its input. Whoever may deploy there can bypass the
                  pipeline's gates and read every target's values, so choose the most trusted target.
                maxLength: 63
                type: string
              notify:
                description: Notify lists the webhooks to call when a release of the
                  pipeline starts, waits, completes or fails.
                items:
                  description: |-
                    Notification is a webhook that Sluice posts to as a release progresses. A failed notification never fails a
                    release.
                  properties:
                    events:
                      description: |-
                        Events lists the events to post: Started, Waiting, Completed or Failed. The default is those four. For an
                        Application that it manages, the controller also posts Degraded, Recovered and Drifted, if they are listed.
                      items:
                        description: |-
                          Event is a change in a release's phase, or in an application's health or drift, that can be sent as a notification.
                          Failed includes a release that was rolled back.
                        enum:
                        - Started
                        - Waiting
                        - Completed
                        - Failed
                        - Degraded
                        - Recovered
                        - Drifted
                        type: string
                      maxItems: 7
                      type: array
                      x-kubernetes-list-type: atomic
                    format:
                      description: 'Format is the format of the request body: CloudEvents
                        or Slack. The default is CloudEvents.'
                      enum:
                      - CloudEvents
                      - Slack
                      type: string
                    secretRef:
                      description: |-
                        SecretRef names a Secret that holds the webhook's address under the key url. The Secret's other keys are sent
                        as HTTP headers, except for the certificates in ca.crt, tls.crt and tls.key. Set either url or secretRef.
                      properties:
                        name:
                          description: Name is the name of the Secret, in the Application's
                            namespace.
                          minLength: 1
                          type: string
                      required:
                      - name
                      type: object
                    url:
                      description: URL is the webhook's address. Set either url or
                        secretRef.
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of url and secretRef
                    rule: has(self.url) != has(self.secretRef)
                maxItems: 10
                type: array
                x-kubernetes-list-type: atomic
              onFailure:
                description: |-
                  OnFailure says which other targets are rolled back when the pipeline fails. The failing target always follows its own
                  onFailure. RollbackStep rolls back the other targets of the same step. RollbackAll rolls back every target, in reverse
                  order. Hold rolls back none. The default is RollbackStep.
                enum:
                - RollbackStep
                - RollbackAll
                - Hold
                type: string
              revisionHistoryLimit:
                description: RevisionHistoryLimit is how many PipelineReleases are
                  kept. The default is 10.
                format: int32
                minimum: 0
                type: integer
              serviceAccountName:
                description: |-
                  ServiceAccountName hands the pipeline to the Sluice controller of its home cluster, which then impersonates this
                  ServiceAccount of the Pipeline's namespace. By default a pipeline advances only while a sluice command is running.
                maxLength: 253
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
              steps:
                description: |-
                  Steps are what each release of the pipeline does, in order. Every target must be in exactly one release step. By default
                  the pipeline releases to one target after another.
                items:
                  description: 'PipelineStep is one step of a pipeline. It has a name
                    and exactly one action: release, gate, wait, http or check.'
                  properties:
                    background:
                      description: Background starts the next step without waiting
                        for this one. A release step cannot run in the background.
                      type: boolean
                    check:
                      description: Check repeats a Prometheus query or an HTTP request,
                        and fails if the result is out of bounds.
                      properties:
                        every:
                          description: |-
                            Every is the interval between samples. The default is a tenth of for, but at least 1s and at most 30s. Without
                            for, the default is 10s.
                          type: string
                        failures:
                          description: Failures is how many bad samples the check
                            tolerates. The default is 0.
                          format: int32
                          minimum: 0
                          type: integer
                        for:
                          description: |-
                            For is the period that good samples must cover: the check needs for/every + 1 of them. By default one good
                            sample is enough.
                          type: string
                        http:
                          description: |-
                            HTTP is the request to send for each sample, with no Idempotency-Key header. Its expressions can read the time
                            of the sample as now. A response that would fail an http step counts as a bad sample.
                          properties:
                            body:
                              description: 'Body is the request body: a string, or
                                a map or list that is sent as JSON. It may contain
                                ${{ }} expressions.'
                              x-kubernetes-preserve-unknown-fields: true
                            expect:
                              description: |-
                                Expect is a CEL expression that must be true for the step to succeed. It reads the response as status,
                                headers, body and json. By default any 2xx status succeeds.
                              type: string
                            headers:
                              additionalProperties:
                                type: string
                              description: Headers are added to the request. Values
                                may contain ${{ }} expressions.
                              type: object
                            method:
                              description: Method is the HTTP method. The default
                                is POST if there is a body, and GET otherwise.
                              type: string
                            secretRef:
                              description: |-
                                SecretRef names a Secret whose keys and values are sent as additional headers, such as Authorization.
                                The keys ca.crt, tls.crt and tls.key are not sent: they hold a private CA and a client certificate.
                              properties:
                                name:
                                  description: Name is the name of the Secret, in
                                    the Application's namespace.
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              type: object
                            url:
                              description: URL is the address to call. It may contain
                                ${{ }} expressions.
                              type: string
                          required:
                          - url
                          type: object
                        max:
                          description: Max is the highest result that counts as a
                            good sample. Set min, max or both.
                          type: number
                        min:
                          description: Min is the lowest result that counts as a good
                            sample. Set min, max or both.
                          type: number
                        prometheus:
                          description: Prometheus is the URL of the Prometheus server,
                            such as http://prometheus.monitoring:9090.
                          type: string
                        query:
                          description: |-
                            Query is a PromQL query that returns exactly one number. It may contain ${{ }} expressions. An error, no data,
                            NaN, several series or a warning count as a bad sample.
                          type: string
                        secretRef:
                          description: |-
                            SecretRef names a Secret whose keys and values are sent to Prometheus as HTTP headers, such as Authorization.
                            The keys ca.crt, tls.crt and tls.key are not sent: they hold a private CA and a client certificate.
                            With http, use http.secretRef instead.
                          properties:
                            name:
                              description: Name is the name of the Secret, in the
                                Application's namespace.
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        value:
                          description: |-
                            Value is a CEL expression that reads the response to http as status, headers, body and json. It gives a number,
                            a string that holds a number, or a list with one of those. Anything else counts as a bad sample.
                          type: string
                      type: object
                    failurePolicy:
                      description: |-
                        FailurePolicy says what happens if the step fails: Abort, Retry or Ignore. The default is Abort. A release step has
                        maxFailures instead.
                      enum:
                      - Abort
                      - Retry
                      - Ignore
                      type: string
                    gate:
                      description: Gate waits for approval, such as by `sluice approve`.
                        One rejection fails the step.
                      properties:
                        approvers:
                          description: |-
                            Approvers lists who may approve or reject the gate, as user names or group:NAME. By default anyone who can
                            create a Signal object in the namespace may.
                          items:
                            maxLength: 512
                            type: string
                          maxItems: 100
                          type: array
                          x-kubernetes-list-type: atomic
                        count:
                          description: Count is how many distinct approvers must approve
                            the gate. The default is 1.
                          format: int32
                          maximum: 20
                          minimum: 1
                          type: integer
                        handle:
                          description: |-
                            Handle gives the gate a secret callback URL on the Sluice controller, to which another system can POST an
                            approval. Each distinct id in those requests counts as one approver. The default is false.
                          type: boolean
                      type: object
                    http:
                      description: HTTP sends an HTTP request. A Service or Secret
                        that it names is in the home target.
                      properties:
                        body:
                          description: 'Body is the request body: a string, or a map
                            or list that is sent as JSON. It may contain ${{ }} expressions.'
                          x-kubernetes-preserve-unknown-fields: true
                        expect:
                          description: |-
                            Expect is a CEL expression that must be true for the step to succeed. It reads the response as status,
                            headers, body and json. By default any 2xx status succeeds.
                          type: string
                        headers:
                          additionalProperties:
                            type: string
                          description: Headers are added to the request. Values may
                            contain ${{ }} expressions.
                          type: object
                        method:
                          description: Method is the HTTP method. The default is POST
                            if there is a body, and GET otherwise.
                          type: string
                        secretRef:
                          description: |-
                            SecretRef names a Secret whose keys and values are sent as additional headers, such as Authorization.
                            The keys ca.crt, tls.crt and tls.key are not sent: they hold a private CA and a client certificate.
                          properties:
                            name:
                              description: Name is the name of the Secret, in the
                                Application's namespace.
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        url:
                          description: URL is the address to call. It may contain
                            ${{ }} expressions.
                          type: string
                      required:
                      - url
                      type: object
                    name:
                      description: Name identifies the step in commands, expressions
                        and statuses. It must be unique.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                      type: string
                    release:
                      description: Release releases the application to some of the
                        targets, and waits until each of those releases is Complete.
                      properties:
                        lockstep:
                          description: |-
                            Lockstep releases to all of the targets at once. All of them finish their pre hooks, and then each of their steps, before
                            any starts the next. One failure aborts them all. The targets must have the same steps.
                          type: boolean
                        maxFailures:
                          description: MaxFailures is how many of the targets may
                            fail without failing the step. The default is 0.
                          format: int32
                          minimum: 0
                          type: integer
                        maxParallel:
                          description: MaxParallel is how many of the targets release
                            at the same time. The default is 1.
                          format: int32
                          minimum: 1
                          type: integer
                        selector:
                          description: Selector is a label selector, such as env=prod.
                            The targets that it matches start in the order of spec.targets.
                          type: string
                        targets:
                          description: Targets lists targets by name, in the order
                            in which they start.
                          items:
                            type: string
                          maxItems: 200
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                    retries:
                      description: 'Retries is how many more attempts a failed step
                        gets. It requires failurePolicy: Retry. The default is 3.'
                      format: int32
                      maximum: 1000
                      minimum: 0
                      type: integer
                    timeout:
                      description: |-
                        Timeout limits one attempt of the step. For a release step it is how long a target may be unreachable before it counts
                        as failed, and the default is 10m. The default is 30s for http, and no limit for gate and check.
                      type: string
                      x-kubernetes-validations:
                      - message: must be a positive duration, such as 10m
                        rule: duration(self) > duration('0s')
                    wait:
                      description: Wait waits for a fixed time, until objects in the
                        home target are ready, or both.
                      properties:
                        for:
                          description: For is how long to wait, such as 5m.
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration, such as 5m
                            rule: duration(self) >= duration('0s')
                        objects:
                          description: |-
                            Objects lists objects that must be ready, as kind/name. They are in the Application's namespace, and need not
                            belong to the application.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                    when:
                      description: When is a CEL expression, such as !release.first.
                        The step is skipped if it is false. A release step cannot
                        have one.
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              targets:
                description: Targets lists the places to release to. Each is a namespace
                  in a cluster.
                items:
                  description: Target is a namespace in a cluster that a pipeline
                    releases to.
                  properties:
                    context:
                      description: Context is the kubeconfig context with which the
                        sluice command reaches the cluster. The default is the current
                        context.
                      maxLength: 512
                      type: string
                    kubeconfigSecretRef:
                      description: |-
                        KubeconfigSecretRef names a Secret with a kubeconfig under the key value, with which the controller reaches the cluster.
                        That kubeconfig may not run programs or read files. By default the target is in the controller's own cluster.
                      properties:
                        name:
                          description: Name is the name of the Secret, in the Application's
                            namespace.
                          minLength: 1
                          type: string
                      required:
                      - name
                      type: object
                    labels:
                      additionalProperties:
                        type: string
                      description: Labels let a release step choose the target with
                        a selector.
                      type: object
                    name:
                      description: Name identifies the target in steps and commands.
                        It must be unique.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                      type: string
                    namespace:
                      description: |-
                        Namespace is the namespace of the target's Application. The default is the namespace in the Pipeline's metadata. If
                        the Pipeline has none, the sluice command uses the namespace of the context.
                      maxLength: 63
                      type: string
                    overrides:
                      description: |-
                        Overrides is merged into spec.application for this target. Maps merge and lists replace, except that valuesFiles,
                        valuesFrom and patches append, and sources merge by name. A null removes a field.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  required:
                  - name
                  type: object
                maxItems: 200
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              upload:
                description: |-
                  Upload is the digest of what `sluice deploy` has stored for the targets. The command sets it; do not set it by hand. It
                  is ignored if application is set.
                maxLength: 63
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
              windows:
                description: |-
                  Windows are freeze windows: recurring periods during which the pipeline starts no new release. To keep a release that is
                  in progress out of one target, give that target's Application windows.
                items:
                  description: 'Window is a freeze window: a recurring period during
                    which no new release starts. It never blocks a rollback.'
                  properties:
                    cron:
                      description: Cron says when the freeze window starts, as a five-field
                        cron expression such as "0 16 * * FRI".
                      maxLength: 200
                      type: string
                    duration:
                      description: Duration is how long the freeze window lasts each
                        time, such as 64h.
                      type: string
                      x-kubernetes-validations:
                      - message: must be a positive duration, such as 64h
                        rule: duration(self) > duration('0s')
                    timeZone:
                      description: TimeZone is the IANA time zone in which cron is
                        read, such as Europe/Berlin. The default is UTC.
                      maxLength: 100
                      type: string
                  required:
                  - cron
                  - duration
                  type: object
                maxItems: 50
                type: array
                x-kubernetes-list-type: atomic
            required:
            - home
            - targets
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status summarizes the pipeline's PipelineReleases. It has
              the same fields as the status of an Application.
            properties:
              conditions:
                description: |-
                  Conditions are Ready, Reconciling and Stalled, of which exactly one is true. Ready means that the newest
                  release completed. Reconciling means that work is in progress or waiting. Stalled means that the newest
                  release did not complete, that the spec or a request was rejected, or that the application has been degraded for
                  spec.patience. The controller adds the conditions Healthy and Drifted.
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
                  It is absent until one has.
                format: int32
                type: integer
              frozenUntil:
                description: |-
                  FrozenUntil is set while a freeze window (spec.windows) blocks a pending release. It is the time at which that
                  release can start.
                format: date-time
                type: string
              gates:
                description: Gates lists the approval steps at which a Release or
                  Run of this application is waiting.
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
                type: array
                x-kubernetes-list-type: atomic
              handleURL:
                description: 'HandleURL is the base URL at which the controller serves
                  the callback URLs of gates that have handle: true.'
                type: string
              handled:
                description: |-
                  Handled holds the values that the request annotations (such as sluice.dev/restart) had when the newest Release
                  was created. A request has been handled once its value appears here.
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
              input:
                description: |-
                  Input is the digest of the Application's source, hooks and steps when the newest Release was created. If that
                  Release is deleted, Sluice uses the digest to avoid releasing the same input a second time.
                maxLength: 63
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
              observedGeneration:
                description: |-
                  ObservedGeneration is the metadata.generation that this status describes. It is -1 until Sluice has processed
                  the Application.
                format: int64
                type: integer
              pending:
                description: Pending describes the release that a freeze window blocks.
                  It is set together with frozenUntil.
                properties:
                  description:
                    description: Description is the description that the release will
                      have.
                    type: string
                  reason:
                    description: Reason says why the release will be created, as in
                      a Release's spec.
                    enum:
                    - Install
                    - Changed
                    - Retry
                    - Rollback
                    - Restart
                    - Redeploy
                    type: string
                  requestedBy:
                    description: RequestedBy names the user who requested the release.
                      The name is not verified.
                    type: string
                  revision:
                    description: Revision is the revision that the release will have.
                    type: string
                  skipSteps:
                    description: SkipSteps is set if the release will be a hotfix.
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
                type: object
              phase:
                description: |-
                  Phase is the phase of the newest release: Progressing, Waiting, RollingBack, Complete, RolledBack, Failed or
                  Superseded.
                type: string
              release:
                description: Release is the number of the newest release, whatever
                  its outcome.
                format: int32
                type: integer
              repair:
                description: |-
                  Repair is the result of the last drift repair that was requested with the annotation sluice.dev/repair. A
                  repair reapplies objects that differ from their manifests.
                properties:
                  message:
                    description: Message explains the outcome of the repair.
                    type: string
                  phase:
                    description: Phase is the outcome of the repair, such as Complete
                      or Failed.
                    type: string
                  request:
                    description: Request is the value of the annotation sluice.dev/repair
                      that requested this repair.
                    type: string
                required:
                - phase
                - request
                type: object
              seen:
                description: |-
                  Seen is a digest of the metadata.generation and the request annotations (such as sluice.dev/restart) that this
                  status describes. Sluice uses it to notice new annotations, which do not change the generation.
                maxLength: 63
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
              traffic:
                description: |-
                  Traffic is the split of requests between versions that Sluice last applied, for each Service. It is not
                  measured from live traffic.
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
        x-kubernetes-validations:
        - message: the name must have at most 53 characters and no dot
          rule: self.metadata.name.size() <= 53 && !self.metadata.name.contains('.')
    served: true
    storage: true
    subresources:
      status: {}

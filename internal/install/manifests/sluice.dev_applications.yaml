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
    - jsonPath: .spec.serviceAccountName
      name: Account
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    - jsonPath: .status.conditions[?(@.type=="Healthy")].reason
      name: Health
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Drifted")].status
      name: Drifted
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          Application describes an application that Sluice releases: where its Kubernetes objects come from, and which
          hooks and steps a release of them goes through. Each attempt to release it is recorded as a Release.

          For example, an Application named shop whose spec.source.chart changes from version 1.4 to 1.5 gets a new
          Release, such as shop-7, which applies the new objects and waits until they are ready. The file sluice.yaml
          holds an Application. Users and their commands write the spec; running a release never changes it.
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
            description: Spec says what to release, and how.
            properties:
              adopt:
                description: |-
                  Adopt lets a release take over objects that already exist and belong to no other Application, such as those
                  installed by Helm or kubectl. The default is false: such an object is an error.
                type: boolean
              allowEmpty:
                description: |-
                  AllowEmpty lets a release delete every workload of the application and add none. The default is false: such a
                  release is rejected, because it usually comes from a missing file or forgotten values.
                type: boolean
              dependsOn:
                additionalProperties:
                  items:
                    type: string
                  type: array
                description: |-
                  DependsOn declares dependencies that Sluice cannot infer from the manifests. Each key is an object that is
                  applied only when the objects in its list are ready. Objects are written as kind/name, as in {deployment/api:
                  [statefulset/db]}.
                type: object
              drift:
                description: Drift says what happens when someone changes or deletes
                  the application's objects between releases.
                properties:
                  ignore:
                    description: |-
                      Ignore lists the fields that others may change. Their drift is not reported, and the controller's own repairs leave them as
                      they are. A release, or a repair that a user asks for, still sets them.
                    items:
                      description: DriftIgnoreRule names fields whose changes are
                        not drift.
                      properties:
                        paths:
                          description: |-
                            Paths lists fields as `sluice status` prints them, such as .spec.replicas or .spec.template.spec.containers[app].image. A
                            path includes all fields below it, and [*] stands for any item of a list.
                          items:
                            maxLength: 1024
                            pattern: ^\..
                            type: string
                          maxItems: 100
                          minItems: 1
                          type: array
                          x-kubernetes-list-type: atomic
                        target:
                          description: Target selects objects, as in a patch. By default
                            the rule applies to all objects.
                          properties:
                            annotationSelector:
                              description: AnnotationSelector has the syntax of a
                                label selector, and matches the object's annotations.
                              type: string
                            group:
                              description: Group matches the object's API group.
                              type: string
                            kind:
                              description: Kind matches the object's kind.
                              type: string
                            labelSelector:
                              description: LabelSelector is a label selector, such
                                as tier=db.
                              type: string
                            name:
                              description: Name matches the object's name.
                              type: string
                            namespace:
                              description: Namespace matches the object's namespace,
                                which by default is the Application's.
                              type: string
                            version:
                              description: Version matches the object's API version,
                                without its group.
                              type: string
                          type: object
                      required:
                      - paths
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                  mode:
                    description: |-
                      Mode is Warn, Repair or Ignore. With Warn, drift is reported. With Repair, the controller also undoes it, which requires
                      spec.serviceAccountName. With Ignore, it is not reported. The default is Warn.
                    enum:
                    - Warn
                    - Repair
                    - Ignore
                    type: string
                type: object
              flows:
                additionalProperties:
                  description: Steps is a list of steps that run in order.
                  items:
                    description: |-
                      Step is one unit of work in a release, hook or flow. It has a name and exactly one action: apply, run, http,
                      gate, wait, check, analysis, traffic or flow. For example, {name: qa, gate: {}} waits for one approval.
                    properties:
                      analysis:
                        description: |-
                          Analysis compares the errors, latency and restarts of the new pods with those of the current version's pods, and
                          fails if the new ones are worse. It needs no metrics system and no thresholds.
                        properties:
                          errors:
                            description: Errors says which counter counts requests,
                              and which of its series are errors.
                            properties:
                              bad:
                                description: |-
                                  Bad holds the label matchers that select the errors among the counter's series, such as code=~"5..". The default
                                  is an HTTP status of 5xx, or a gRPC code for a server error.
                                type: string
                              metric:
                                description: |-
                                  Metric is the name of a counter of requests, and may have label matchers, as in jobs_total{queue="mail"}. By
                                  default Sluice looks for the names that common libraries and proxies use.
                                type: string
                            type: object
                          every:
                            description: Every is the interval between scrapes. The
                              default is 5s.
                            type: string
                            x-kubernetes-validations:
                            - message: must be a duration of 1s or more
                              rule: duration(self) >= duration('1s')
                          for:
                            description: For is the minimum duration of an analysis
                              that passes. It may fail sooner. The default is 1m.
                            type: string
                            x-kubernetes-validations:
                            - message: must be a duration, such as 2m
                              rule: duration(self) >= duration('0s')
                          latency:
                            description: Latency says which histogram measures the
                              duration of requests.
                            properties:
                              histogram:
                                description: |-
                                  Histogram is the name of a histogram of request durations, and may have label matchers. The default is the
                                  histogram that belongs to the counter of requests, if the pods have one.
                                type: string
                              ignore:
                                description: Ignore leaves latency out of the analysis.
                                  The default is false.
                                type: boolean
                            type: object
                          maxErrorRate:
                            description: |-
                              MaxErrorRate is the highest share of errors that the candidate may have, whatever the current version's share
                              is. For example, 0.05 means 5%. By default there is no such limit.
                            maximum: 1
                            minimum: 0
                            type: number
                          objects:
                            description: |-
                              Objects limits the analysis to some workloads, as kind/name. The default is every workload that has two versions
                              running at this step.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          onInconclusive:
                            description: |-
                              OnInconclusive says what happens if there is no verdict at the step's timeout. Wait asks a person to approve or
                              reject the step, like a gate, and Abort fails the step. The default is Wait.
                            enum:
                            - Wait
                            - Abort
                            type: string
                          path:
                            description: |-
                              Path is the HTTP path of the metrics. The default is the annotation prometheus.io/path, or else the first that
                              works of /metrics, /actuator/prometheus, /q/metrics and /stats/prometheus.
                            type: string
                          port:
                            description: |-
                              Port is the pods' port that serves metrics. The default is the annotation prometheus.io/port, or else whichever
                              of the pod's ports serves them.
                            format: int32
                            maximum: 65535
                            minimum: 1
                            type: integer
                          prometheus:
                            description: Prometheus is the URL of a Prometheus server
                              to read the pods' metrics from, instead of scraping
                              the pods.
                            type: string
                          secretRef:
                            description: |-
                              SecretRef names a Secret whose keys and values are sent to Prometheus as HTTP headers, such as Authorization.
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
                          warmup:
                            description: Warmup is how long requests are not counted
                              at the start of the step. The default is 10s.
                            type: string
                            x-kubernetes-validations:
                            - message: must be a duration, such as 30s
                              rule: duration(self) >= duration('0s')
                        type: object
                      apply:
                        description: |-
                          Apply applies some of the application's objects, with their dependencies, and waits until they are ready. An
                          empty apply, {}, applies all objects that no earlier step has applied.
                        properties:
                          objects:
                            description: Objects lists the objects to apply, as kind/name.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          selector:
                            description: Selector is a label selector, such as tier=db,
                              that chooses the objects to apply.
                            type: string
                          updated:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              Updated makes the step update only this many pods of each StatefulSet, DaemonSet or Deployment that it names, as a
                              number or a percentage such as "25%". A later step, or the end of the release, updates the rest. By default all
                              pods are updated.
                            x-kubernetes-int-or-string: true
                        type: object
                      background:
                        description: |-
                          Background starts the next step without waiting for this one. The release waits for background steps before
                          its post hooks. The default is false.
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
                                description: 'Body is the request body: a string,
                                  or a map or list that is sent as JSON. It may contain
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
                            description: Max is the highest result that counts as
                              a good sample. Set min, max or both.
                            type: number
                          min:
                            description: Min is the lowest result that counts as a
                              good sample. Set min, max or both.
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
                          FailurePolicy says what happens if the step fails. Abort fails the release, Retry runs the step again, and
                          Ignore continues with the next step. The default is Abort.
                        enum:
                        - Abort
                        - Retry
                        - Ignore
                        type: string
                      flow:
                        description: Flow runs the steps of the named entry of spec.flows
                          at this point.
                        type: string
                      gate:
                        description: |-
                          Gate waits for approval, such as by `sluice approve`. One rejection fails the step. Anyone who can edit the
                          Application can bypass its gates.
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
                            description: Count is how many distinct approvers must
                              approve the gate. The default is 1.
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
                        description: |-
                          HTTP sends an HTTP request. The request may be sent more than once, always with the same Idempotency-Key
                          header.
                        properties:
                          body:
                            description: 'Body is the request body: a string, or a
                              map or list that is sent as JSON. It may contain ${{
                              }} expressions.'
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
                            description: Method is the HTTP method. The default is
                              POST if there is a body, and GET otherwise.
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
                          and statuses. It must be unique in its list.
                        maxLength: 63
                        pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                        type: string
                      retries:
                        description: 'Retries is how many more attempts a failed step
                          gets. It requires failurePolicy: Retry. The default is 3.'
                        format: int32
                        maximum: 1000
                        minimum: 0
                        type: integer
                      run:
                        description: Run runs a container to completion, as a Job.
                        properties:
                          args:
                            description: Args replaces the container's arguments.
                              They may contain ${{ }} expressions.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          command:
                            description: Command replaces the container's command.
                              The default is the inherited container's, or the image's
                              entrypoint.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          container:
                            description: |-
                              Container names the container to run from the inherited pod template. The default is the pod's default
                              container.
                            type: string
                          env:
                            description: Env adds environment variables to those of
                              the inherited container. Values may contain ${{ }} expressions.
                            items:
                              description: EnvVar represents an environment variable
                                present in a Container.
                              properties:
                                name:
                                  description: |-
                                    Name of the environment variable.
                                    May consist of any printable ASCII characters except '='.
                                  type: string
                                value:
                                  description: |-
                                    Variable references $(VAR_NAME) are expanded
                                    using the previously defined environment variables in the container and
                                    any service environment variables. If a variable cannot be resolved,
                                    the reference in the input string will be unchanged. Double $$ are reduced
                                    to a single $, which allows for escaping the $(VAR_NAME) syntax: i.e.
                                    "$$(VAR_NAME)" will produce the string literal "$(VAR_NAME)".
                                    Escaped references will never be expanded, regardless of whether the variable
                                    exists or not.
                                    Defaults to "".
                                  type: string
                                valueFrom:
                                  description: Source for the environment variable's
                                    value. Cannot be used if value is not empty.
                                  properties:
                                    configMapKeyRef:
                                      description: Selects a key of a ConfigMap.
                                      properties:
                                        key:
                                          description: |-
                                            The key to select from the ConfigMap's Data field.
                                            Keys in the BinaryData field are not currently propagated to container env vars.
                                          type: string
                                        name:
                                          default: ""
                                          description: |-
                                            Name of the referent.
                                            This field is effectively required, but due to backwards compatibility is
                                            allowed to be empty. Instances of this type with an empty value here are
                                            almost certainly wrong.
                                            More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                          type: string
                                        optional:
                                          description: Specify whether the ConfigMap
                                            or its key must be defined
                                          type: boolean
                                      required:
                                      - key
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    fieldRef:
                                      description: |-
                                        Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`,
                                        spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs.
                                      properties:
                                        apiVersion:
                                          description: Version of the schema the FieldPath
                                            is written in terms of, defaults to "v1".
                                          type: string
                                        fieldPath:
                                          description: Path of the field to select
                                            in the specified API version.
                                          type: string
                                      required:
                                      - fieldPath
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    fileKeyRef:
                                      description: |-
                                        FileKeyRef selects a key of the env file.
                                        Requires the EnvFiles feature gate to be enabled.
                                      properties:
                                        key:
                                          description: |-
                                            The key within the env file. An invalid key will prevent the pod from starting.
                                            The keys defined within a source may consist of any printable ASCII characters except '='.
                                            During Alpha stage of the EnvFiles feature gate, the key size is limited to 128 characters.
                                          type: string
                                        optional:
                                          default: false
                                          description: |-
                                            Specify whether the file or its key must be defined. If the file or key
                                            does not exist, then the env var is not published.
                                            If optional is set to true and the specified key does not exist,
                                            the environment variable will not be set in the Pod's containers.

                                            If optional is set to false and the specified key does not exist,
                                            an error will be returned during Pod creation.
                                          type: boolean
                                        path:
                                          description: |-
                                            The path within the volume from which to select the file.
                                            Must be relative and may not contain the '..' path or start with '..'.
                                          type: string
                                        volumeName:
                                          description: The name of the volume mount
                                            containing the env file.
                                          type: string
                                      required:
                                      - key
                                      - path
                                      - volumeName
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    resourceFieldRef:
                                      description: |-
                                        Selects a resource of the container: only resources limits and requests
                                        (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported.
                                      properties:
                                        containerName:
                                          description: 'Container name: required for
                                            volumes, optional for env vars'
                                          type: string
                                        divisor:
                                          anyOf:
                                          - type: integer
                                          - type: string
                                          description: Specifies the output format
                                            of the exposed resources, defaults to
                                            "1"
                                          pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                          x-kubernetes-int-or-string: true
                                        resource:
                                          description: 'Required: resource to select'
                                          type: string
                                      required:
                                      - resource
                                      type: object
                                      x-kubernetes-map-type: atomic
                                    secretKeyRef:
                                      description: Selects a key of a secret in the
                                        pod's namespace
                                      properties:
                                        key:
                                          description: The key of the secret to select
                                            from.  Must be a valid secret key.
                                          type: string
                                        name:
                                          default: ""
                                          description: |-
                                            Name of the referent.
                                            This field is effectively required, but due to backwards compatibility is
                                            allowed to be empty. Instances of this type with an empty value here are
                                            almost certainly wrong.
                                            More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                          type: string
                                        optional:
                                          description: Specify whether the Secret
                                            or its key must be defined
                                          type: boolean
                                      required:
                                      - key
                                      type: object
                                      x-kubernetes-map-type: atomic
                                  type: object
                              required:
                              - name
                              type: object
                            type: array
                            x-kubernetes-list-type: atomic
                          from:
                            description: |-
                              From names one of the application's workloads, as kind/name. The Job inherits that workload's pod template
                              from the new release: its image, environment, volumes and ServiceAccount.
                            type: string
                          image:
                            description: |-
                              Image is the image to run. It is required without from; with from, the default is the inherited container's
                              image.
                            type: string
                          resources:
                            description: Resources replaces the container's requests
                              and limits. The default is those of the inherited container,
                              or none.
                            properties:
                              claims:
                                description: |-
                                  Claims lists the names of resources, defined in spec.resourceClaims,
                                  that are used by this container.

                                  This field depends on the
                                  DynamicResourceAllocation feature gate.

                                  This field is immutable. It can only be set for containers.
                                items:
                                  description: ResourceClaim references one entry
                                    in PodSpec.ResourceClaims.
                                  properties:
                                    name:
                                      description: |-
                                        Name must match the name of one entry in pod.spec.resourceClaims of
                                        the Pod where this field is used. It makes that resource available
                                        inside a container.
                                      type: string
                                    request:
                                      description: |-
                                        Request is the name chosen for a request in the referenced claim.
                                        If empty, everything from the claim is made available, otherwise
                                        only the result of this request.
                                      type: string
                                  required:
                                  - name
                                  type: object
                                type: array
                                x-kubernetes-list-map-keys:
                                - name
                                x-kubernetes-list-type: map
                              limits:
                                additionalProperties:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                description: |-
                                  Limits describes the maximum amount of compute resources allowed.
                                  More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                type: object
                              requests:
                                additionalProperties:
                                  anyOf:
                                  - type: integer
                                  - type: string
                                  pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                  x-kubernetes-int-or-string: true
                                description: |-
                                  Requests describes the minimum amount of compute resources required.
                                  If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                                  otherwise to an implementation-defined value. Requests cannot exceed Limits.
                                  More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                type: object
                            type: object
                          securityContext:
                            description: |-
                              SecurityContext is the container's security context. With from, each field that it sets replaces that field of
                              the inherited container.
                            properties:
                              allowPrivilegeEscalation:
                                description: |-
                                  AllowPrivilegeEscalation controls whether a process can gain more
                                  privileges than its parent process. This bool directly controls if
                                  the no_new_privs flag will be set on the container process.
                                  AllowPrivilegeEscalation is true always when the container is:
                                  1) run as Privileged
                                  2) has CAP_SYS_ADMIN
                                  Note that this field cannot be set when spec.os.name is windows.
                                type: boolean
                              appArmorProfile:
                                description: |-
                                  appArmorProfile is the AppArmor options to use by this container. If set, this profile
                                  overrides the pod's appArmorProfile.
                                  Note that this field cannot be set when spec.os.name is windows.
                                properties:
                                  localhostProfile:
                                    description: |-
                                      localhostProfile indicates a profile loaded on the node that should be used.
                                      The profile must be preconfigured on the node to work.
                                      Must match the loaded name of the profile.
                                      Must be set if and only if type is "Localhost".
                                    type: string
                                  type:
                                    description: |-
                                      type indicates which kind of AppArmor profile will be applied.
                                      Valid options are:
                                        Localhost - a profile pre-loaded on the node.
                                        RuntimeDefault - the container runtime's default profile.
                                        Unconfined - no AppArmor enforcement.
                                    type: string
                                required:
                                - type
                                type: object
                              capabilities:
                                description: |-
                                  The capabilities to add/drop when running containers.
                                  Defaults to the default set of capabilities granted by the container runtime.
                                  Note that this field cannot be set when spec.os.name is windows.
                                properties:
                                  add:
                                    description: Added capabilities
                                    items:
                                      description: Capability represent POSIX capabilities
                                        type
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                  drop:
                                    description: Removed capabilities
                                    items:
                                      description: Capability represent POSIX capabilities
                                        type
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                type: object
                              privileged:
                                description: |-
                                  Run container in privileged mode.
                                  Processes in privileged containers are essentially equivalent to root on the host.
                                  Defaults to false.
                                  Note that this field cannot be set when spec.os.name is windows.
                                type: boolean
                              procMount:
                                description: |-
                                  procMount denotes the type of proc mount to use for the containers.
                                  The default value is Default which uses the container runtime defaults for
                                  readonly paths and masked paths.
                                  Note that this field cannot be set when spec.os.name is windows.
                                type: string
                              readOnlyRootFilesystem:
                                description: |-
                                  Whether this container has a read-only root filesystem.
                                  Default is false.
                                  Note that this field cannot be set when spec.os.name is windows.
                                type: boolean
                              runAsGroup:
                                description: |-
                                  The GID to run the entrypoint of the container process.
                                  Uses runtime default if unset.
                                  May also be set in PodSecurityContext.  If set in both SecurityContext and
                                  PodSecurityContext, the value specified in SecurityContext takes precedence.
                                  Note that this field cannot be set when spec.os.name is windows.
                                format: int64
                                type: integer
                              runAsNonRoot:
                                description: |-
                                  Indicates that the container must run as a non-root user.
                                  If true, the Kubelet will validate the image at runtime to ensure that it
                                  does not run as UID 0 (root) and fail to start the container if it does.
                                  If unset or false, no such validation will be performed.
                                  May also be set in PodSecurityContext.  If set in both SecurityContext and
                                  PodSecurityContext, the value specified in SecurityContext takes precedence.
                                type: boolean
                              runAsUser:
                                description: |-
                                  The UID to run the entrypoint of the container process.
                                  Defaults to user specified in image metadata if unspecified.
                                  May also be set in PodSecurityContext.  If set in both SecurityContext and
                                  PodSecurityContext, the value specified in SecurityContext takes precedence.
                                  Note that this field cannot be set when spec.os.name is windows.
                                format: int64
                                type: integer
                              seLinuxOptions:
                                description: |-
                                  The SELinux context to be applied to the container.
                                  If unspecified, the container runtime will allocate a random SELinux context for each
                                  container.  May also be set in PodSecurityContext.  If set in both SecurityContext and
                                  PodSecurityContext, the value specified in SecurityContext takes precedence.
                                  Note that this field cannot be set when spec.os.name is windows.
                                properties:
                                  level:
                                    description: Level is SELinux level label that
                                      applies to the container.
                                    type: string
                                  role:
                                    description: Role is a SELinux role label that
                                      applies to the container.
                                    type: string
                                  type:
                                    description: Type is a SELinux type label that
                                      applies to the container.
                                    type: string
                                  user:
                                    description: User is a SELinux user label that
                                      applies to the container.
                                    type: string
                                type: object
                              seccompProfile:
                                description: |-
                                  The seccomp options to use by this container. If seccomp options are
                                  provided at both the pod & container level, the container options
                                  override the pod options.
                                  Note that this field cannot be set when spec.os.name is windows.
                                properties:
                                  localhostProfile:
                                    description: |-
                                      localhostProfile indicates a profile defined in a file on the node should be used.
                                      The profile must be preconfigured on the node to work.
                                      Must be a descending path, relative to the kubelet's configured seccomp profile location.
                                      Must be set if type is "Localhost". Must NOT be set for any other type.
                                    type: string
                                  type:
                                    description: |-
                                      type indicates which kind of seccomp profile will be applied.
                                      Valid options are:

                                      Localhost - a profile defined in a file on the node should be used.
                                      RuntimeDefault - the container runtime default profile should be used.
                                      Unconfined - no profile should be applied.
                                    type: string
                                required:
                                - type
                                type: object
                              windowsOptions:
                                description: |-
                                  The Windows specific settings applied to all containers.
                                  If unspecified, the options from the PodSecurityContext will be used.
                                  If set in both SecurityContext and PodSecurityContext, the value specified in SecurityContext takes precedence.
                                  Note that this field cannot be set when spec.os.name is linux.
                                properties:
                                  gmsaCredentialSpec:
                                    description: |-
                                      GMSACredentialSpec is where the GMSA admission webhook
                                      (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the
                                      GMSA credential spec named by the GMSACredentialSpecName field.
                                    type: string
                                  gmsaCredentialSpecName:
                                    description: GMSACredentialSpecName is the name
                                      of the GMSA credential spec to use.
                                    type: string
                                  hostProcess:
                                    description: |-
                                      HostProcess determines if a container should be run as a 'Host Process' container.
                                      All of a Pod's containers must have the same effective HostProcess value
                                      (it is not allowed to have a mix of HostProcess containers and non-HostProcess containers).
                                      In addition, if HostProcess is true then HostNetwork must also be set to true.
                                    type: boolean
                                  runAsUserName:
                                    description: |-
                                      The UserName in Windows to run the entrypoint of the container process.
                                      Defaults to the user specified in image metadata if unspecified.
                                      May also be set in PodSecurityContext. If set in both SecurityContext and
                                      PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    type: string
                                type: object
                            type: object
                          serviceAccountName:
                            description: |-
                              ServiceAccountName names the ServiceAccount that the pod runs as. The default is that of the inherited pod
                              template, or the namespace's default ServiceAccount.
                            maxLength: 253
                            type: string
                        type: object
                      timeout:
                        description: |-
                          Timeout limits one attempt of the step. The default is 30s for http, and no limit for gate and check. For run,
                          and for each object of the other actions, the default is the Application's spec.timeout. An analysis is
                          inconclusive at its timeout, whose default is spec.timeout or twice the analysis's for, whichever is longer.
                        type: string
                        x-kubernetes-validations:
                        - message: must be a positive duration, such as 10m
                          rule: duration(self) > duration('0s')
                      traffic:
                        description: |-
                          Traffic starts the new version of each changed Deployment beside the stable version, and sends it a share of
                          the requests.
                        properties:
                          headers:
                            additionalProperties:
                              type: string
                            description: |-
                              Headers sends the new version every request that has all of these header values, whatever the weight. It
                              requires the GatewayAPI, Istio or Ingress router.
                            type: object
                          replicas:
                            anyOf:
                            - type: integer
                            - type: string
                            description: |-
                              Replicas is the new version's number of pods, or a percentage of its full size, such as "100%". By default it
                              is proportional to weight, and at least 1.
                            x-kubernetes-int-or-string: true
                          weight:
                            description: |-
                              Weight is the percentage of all requests that the new version receives. 100 means all requests that do not go
                              to a pinned release. The default is 0.
                            format: int32
                            maximum: 100
                            minimum: 0
                            type: integer
                        type: object
                      wait:
                        description: Wait waits for a fixed time, until objects outside
                          the application are ready, or both.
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
                        description: |-
                          When is a CEL expression, such as !release.first. The step is skipped if it is false. By default the step
                          always runs.
                        type: string
                    required:
                    - name
                    type: object
                  maxItems: 100
                  type: array
                  x-kubernetes-list-type: atomic
                description: |-
                  Flows are named lists of steps. A hook or step can call a flow with its flow field, and `sluice run APP FLOW`
                  runs one outside a release.
                maxProperties: 50
                type: object
              hooks:
                description: |-
                  Hooks are steps that run at fixed points: before, during or after a release, after a failed release, or when
                  the application is deleted.
                properties:
                  delete:
                    description: |-
                      Delete lists steps that run when the application is deleted, before any of its objects is. If one fails,
                      nothing is deleted.
                    items:
                      description: |-
                        Step is one unit of work in a release, hook or flow. It has a name and exactly one action: apply, run, http,
                        gate, wait, check, analysis, traffic or flow. For example, {name: qa, gate: {}} waits for one approval.
                      properties:
                        analysis:
                          description: |-
                            Analysis compares the errors, latency and restarts of the new pods with those of the current version's pods, and
                            fails if the new ones are worse. It needs no metrics system and no thresholds.
                          properties:
                            errors:
                              description: Errors says which counter counts requests,
                                and which of its series are errors.
                              properties:
                                bad:
                                  description: |-
                                    Bad holds the label matchers that select the errors among the counter's series, such as code=~"5..". The default
                                    is an HTTP status of 5xx, or a gRPC code for a server error.
                                  type: string
                                metric:
                                  description: |-
                                    Metric is the name of a counter of requests, and may have label matchers, as in jobs_total{queue="mail"}. By
                                    default Sluice looks for the names that common libraries and proxies use.
                                  type: string
                              type: object
                            every:
                              description: Every is the interval between scrapes.
                                The default is 5s.
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration of 1s or more
                                rule: duration(self) >= duration('1s')
                            for:
                              description: For is the minimum duration of an analysis
                                that passes. It may fail sooner. The default is 1m.
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration, such as 2m
                                rule: duration(self) >= duration('0s')
                            latency:
                              description: Latency says which histogram measures the
                                duration of requests.
                              properties:
                                histogram:
                                  description: |-
                                    Histogram is the name of a histogram of request durations, and may have label matchers. The default is the
                                    histogram that belongs to the counter of requests, if the pods have one.
                                  type: string
                                ignore:
                                  description: Ignore leaves latency out of the analysis.
                                    The default is false.
                                  type: boolean
                              type: object
                            maxErrorRate:
                              description: |-
                                MaxErrorRate is the highest share of errors that the candidate may have, whatever the current version's share
                                is. For example, 0.05 means 5%. By default there is no such limit.
                              maximum: 1
                              minimum: 0
                              type: number
                            objects:
                              description: |-
                                Objects limits the analysis to some workloads, as kind/name. The default is every workload that has two versions
                                running at this step.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            onInconclusive:
                              description: |-
                                OnInconclusive says what happens if there is no verdict at the step's timeout. Wait asks a person to approve or
                                reject the step, like a gate, and Abort fails the step. The default is Wait.
                              enum:
                              - Wait
                              - Abort
                              type: string
                            path:
                              description: |-
                                Path is the HTTP path of the metrics. The default is the annotation prometheus.io/path, or else the first that
                                works of /metrics, /actuator/prometheus, /q/metrics and /stats/prometheus.
                              type: string
                            port:
                              description: |-
                                Port is the pods' port that serves metrics. The default is the annotation prometheus.io/port, or else whichever
                                of the pod's ports serves them.
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                            prometheus:
                              description: Prometheus is the URL of a Prometheus server
                                to read the pods' metrics from, instead of scraping
                                the pods.
                              type: string
                            secretRef:
                              description: |-
                                SecretRef names a Secret whose keys and values are sent to Prometheus as HTTP headers, such as Authorization.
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
                            warmup:
                              description: Warmup is how long requests are not counted
                                at the start of the step. The default is 10s.
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration, such as 30s
                                rule: duration(self) >= duration('0s')
                          type: object
                        apply:
                          description: |-
                            Apply applies some of the application's objects, with their dependencies, and waits until they are ready. An
                            empty apply, {}, applies all objects that no earlier step has applied.
                          properties:
                            objects:
                              description: Objects lists the objects to apply, as
                                kind/name.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            selector:
                              description: Selector is a label selector, such as tier=db,
                                that chooses the objects to apply.
                              type: string
                            updated:
                              anyOf:
                              - type: integer
                              - type: string
                              description: |-
                                Updated makes the step update only this many pods of each StatefulSet, DaemonSet or Deployment that it names, as a
                                number or a percentage such as "25%". A later step, or the end of the release, updates the rest. By default all
                                pods are updated.
                              x-kubernetes-int-or-string: true
                          type: object
                        background:
                          description: |-
                            Background starts the next step without waiting for this one. The release waits for background steps before
                            its post hooks. The default is false.
                          type: boolean
                        check:
                          description: Check repeats a Prometheus query or an HTTP
                            request, and fails if the result is out of bounds.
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
                                  description: 'Body is the request body: a string,
                                    or a map or list that is sent as JSON. It may
                                    contain ${{ }} expressions.'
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
                                      description: Name is the name of the Secret,
                                        in the Application's namespace.
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  type: object
                                url:
                                  description: URL is the address to call. It may
                                    contain ${{ }} expressions.
                                  type: string
                              required:
                              - url
                              type: object
                            max:
                              description: Max is the highest result that counts as
                                a good sample. Set min, max or both.
                              type: number
                            min:
                              description: Min is the lowest result that counts as
                                a good sample. Set min, max or both.
                              type: number
                            prometheus:
                              description: Prometheus is the URL of the Prometheus
                                server, such as http://prometheus.monitoring:9090.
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
                                  description: Name is the name of the Secret, in
                                    the Application's namespace.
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
                            FailurePolicy says what happens if the step fails. Abort fails the release, Retry runs the step again, and
                            Ignore continues with the next step. The default is Abort.
                          enum:
                          - Abort
                          - Retry
                          - Ignore
                          type: string
                        flow:
                          description: Flow runs the steps of the named entry of spec.flows
                            at this point.
                          type: string
                        gate:
                          description: |-
                            Gate waits for approval, such as by `sluice approve`. One rejection fails the step. Anyone who can edit the
                            Application can bypass its gates.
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
                              description: Count is how many distinct approvers must
                                approve the gate. The default is 1.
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
                          description: |-
                            HTTP sends an HTTP request. The request may be sent more than once, always with the same Idempotency-Key
                            header.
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
                        name:
                          description: Name identifies the step in commands, expressions
                            and statuses. It must be unique in its list.
                          maxLength: 63
                          pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                          type: string
                        retries:
                          description: 'Retries is how many more attempts a failed
                            step gets. It requires failurePolicy: Retry. The default
                            is 3.'
                          format: int32
                          maximum: 1000
                          minimum: 0
                          type: integer
                        run:
                          description: Run runs a container to completion, as a Job.
                          properties:
                            args:
                              description: Args replaces the container's arguments.
                                They may contain ${{ }} expressions.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              description: Command replaces the container's command.
                                The default is the inherited container's, or the image's
                                entrypoint.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            container:
                              description: |-
                                Container names the container to run from the inherited pod template. The default is the pod's default
                                container.
                              type: string
                            env:
                              description: Env adds environment variables to those
                                of the inherited container. Values may contain ${{
                                }} expressions.
                              items:
                                description: EnvVar represents an environment variable
                                  present in a Container.
                                properties:
                                  name:
                                    description: |-
                                      Name of the environment variable.
                                      May consist of any printable ASCII characters except '='.
                                    type: string
                                  value:
                                    description: |-
                                      Variable references $(VAR_NAME) are expanded
                                      using the previously defined environment variables in the container and
                                      any service environment variables. If a variable cannot be resolved,
                                      the reference in the input string will be unchanged. Double $$ are reduced
                                      to a single $, which allows for escaping the $(VAR_NAME) syntax: i.e.
                                      "$$(VAR_NAME)" will produce the string literal "$(VAR_NAME)".
                                      Escaped references will never be expanded, regardless of whether the variable
                                      exists or not.
                                      Defaults to "".
                                    type: string
                                  valueFrom:
                                    description: Source for the environment variable's
                                      value. Cannot be used if value is not empty.
                                    properties:
                                      configMapKeyRef:
                                        description: Selects a key of a ConfigMap.
                                        properties:
                                          key:
                                            description: |-
                                              The key to select from the ConfigMap's Data field.
                                              Keys in the BinaryData field are not currently propagated to container env vars.
                                            type: string
                                          name:
                                            default: ""
                                            description: |-
                                              Name of the referent.
                                              This field is effectively required, but due to backwards compatibility is
                                              allowed to be empty. Instances of this type with an empty value here are
                                              almost certainly wrong.
                                              More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                            type: string
                                          optional:
                                            description: Specify whether the ConfigMap
                                              or its key must be defined
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        description: |-
                                          Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`,
                                          spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs.
                                        properties:
                                          apiVersion:
                                            description: Version of the schema the
                                              FieldPath is written in terms of, defaults
                                              to "v1".
                                            type: string
                                          fieldPath:
                                            description: Path of the field to select
                                              in the specified API version.
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        description: |-
                                          FileKeyRef selects a key of the env file.
                                          Requires the EnvFiles feature gate to be enabled.
                                        properties:
                                          key:
                                            description: |-
                                              The key within the env file. An invalid key will prevent the pod from starting.
                                              The keys defined within a source may consist of any printable ASCII characters except '='.
                                              During Alpha stage of the EnvFiles feature gate, the key size is limited to 128 characters.
                                            type: string
                                          optional:
                                            default: false
                                            description: |-
                                              Specify whether the file or its key must be defined. If the file or key
                                              does not exist, then the env var is not published.
                                              If optional is set to true and the specified key does not exist,
                                              the environment variable will not be set in the Pod's containers.

                                              If optional is set to false and the specified key does not exist,
                                              an error will be returned during Pod creation.
                                            type: boolean
                                          path:
                                            description: |-
                                              The path within the volume from which to select the file.
                                              Must be relative and may not contain the '..' path or start with '..'.
                                            type: string
                                          volumeName:
                                            description: The name of the volume mount
                                              containing the env file.
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      resourceFieldRef:
                                        description: |-
                                          Selects a resource of the container: only resources limits and requests
                                          (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported.
                                        properties:
                                          containerName:
                                            description: 'Container name: required
                                              for volumes, optional for env vars'
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: Specifies the output format
                                              of the exposed resources, defaults to
                                              "1"
                                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            description: 'Required: resource to select'
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        description: Selects a key of a secret in
                                          the pod's namespace
                                        properties:
                                          key:
                                            description: The key of the secret to
                                              select from.  Must be a valid secret
                                              key.
                                            type: string
                                          name:
                                            default: ""
                                            description: |-
                                              Name of the referent.
                                              This field is effectively required, but due to backwards compatibility is
                                              allowed to be empty. Instances of this type with an empty value here are
                                              almost certainly wrong.
                                              More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                            type: string
                                          optional:
                                            description: Specify whether the Secret
                                              or its key must be defined
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            from:
                              description: |-
                                From names one of the application's workloads, as kind/name. The Job inherits that workload's pod template
                                from the new release: its image, environment, volumes and ServiceAccount.
                              type: string
                            image:
                              description: |-
                                Image is the image to run. It is required without from; with from, the default is the inherited container's
                                image.
                              type: string
                            resources:
                              description: Resources replaces the container's requests
                                and limits. The default is those of the inherited
                                container, or none.
                              properties:
                                claims:
                                  description: |-
                                    Claims lists the names of resources, defined in spec.resourceClaims,
                                    that are used by this container.

                                    This field depends on the
                                    DynamicResourceAllocation feature gate.

                                    This field is immutable. It can only be set for containers.
                                  items:
                                    description: ResourceClaim references one entry
                                      in PodSpec.ResourceClaims.
                                    properties:
                                      name:
                                        description: |-
                                          Name must match the name of one entry in pod.spec.resourceClaims of
                                          the Pod where this field is used. It makes that resource available
                                          inside a container.
                                        type: string
                                      request:
                                        description: |-
                                          Request is the name chosen for a request in the referenced claim.
                                          If empty, everything from the claim is made available, otherwise
                                          only the result of this request.
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                limits:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  description: |-
                                    Limits describes the maximum amount of compute resources allowed.
                                    More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                  type: object
                                requests:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  description: |-
                                    Requests describes the minimum amount of compute resources required.
                                    If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                                    otherwise to an implementation-defined value. Requests cannot exceed Limits.
                                    More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                  type: object
                              type: object
                            securityContext:
                              description: |-
                                SecurityContext is the container's security context. With from, each field that it sets replaces that field of
                                the inherited container.
                              properties:
                                allowPrivilegeEscalation:
                                  description: |-
                                    AllowPrivilegeEscalation controls whether a process can gain more
                                    privileges than its parent process. This bool directly controls if
                                    the no_new_privs flag will be set on the container process.
                                    AllowPrivilegeEscalation is true always when the container is:
                                    1) run as Privileged
                                    2) has CAP_SYS_ADMIN
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: boolean
                                appArmorProfile:
                                  description: |-
                                    appArmorProfile is the AppArmor options to use by this container. If set, this profile
                                    overrides the pod's appArmorProfile.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    localhostProfile:
                                      description: |-
                                        localhostProfile indicates a profile loaded on the node that should be used.
                                        The profile must be preconfigured on the node to work.
                                        Must match the loaded name of the profile.
                                        Must be set if and only if type is "Localhost".
                                      type: string
                                    type:
                                      description: |-
                                        type indicates which kind of AppArmor profile will be applied.
                                        Valid options are:
                                          Localhost - a profile pre-loaded on the node.
                                          RuntimeDefault - the container runtime's default profile.
                                          Unconfined - no AppArmor enforcement.
                                      type: string
                                  required:
                                  - type
                                  type: object
                                capabilities:
                                  description: |-
                                    The capabilities to add/drop when running containers.
                                    Defaults to the default set of capabilities granted by the container runtime.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    add:
                                      description: Added capabilities
                                      items:
                                        description: Capability represent POSIX capabilities
                                          type
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    drop:
                                      description: Removed capabilities
                                      items:
                                        description: Capability represent POSIX capabilities
                                          type
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                privileged:
                                  description: |-
                                    Run container in privileged mode.
                                    Processes in privileged containers are essentially equivalent to root on the host.
                                    Defaults to false.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: boolean
                                procMount:
                                  description: |-
                                    procMount denotes the type of proc mount to use for the containers.
                                    The default value is Default which uses the container runtime defaults for
                                    readonly paths and masked paths.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: string
                                readOnlyRootFilesystem:
                                  description: |-
                                    Whether this container has a read-only root filesystem.
                                    Default is false.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: boolean
                                runAsGroup:
                                  description: |-
                                    The GID to run the entrypoint of the container process.
                                    Uses runtime default if unset.
                                    May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  format: int64
                                  type: integer
                                runAsNonRoot:
                                  description: |-
                                    Indicates that the container must run as a non-root user.
                                    If true, the Kubelet will validate the image at runtime to ensure that it
                                    does not run as UID 0 (root) and fail to start the container if it does.
                                    If unset or false, no such validation will be performed.
                                    May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                  type: boolean
                                runAsUser:
                                  description: |-
                                    The UID to run the entrypoint of the container process.
                                    Defaults to user specified in image metadata if unspecified.
                                    May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  format: int64
                                  type: integer
                                seLinuxOptions:
                                  description: |-
                                    The SELinux context to be applied to the container.
                                    If unspecified, the container runtime will allocate a random SELinux context for each
                                    container.  May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    level:
                                      description: Level is SELinux level label that
                                        applies to the container.
                                      type: string
                                    role:
                                      description: Role is a SELinux role label that
                                        applies to the container.
                                      type: string
                                    type:
                                      description: Type is a SELinux type label that
                                        applies to the container.
                                      type: string
                                    user:
                                      description: User is a SELinux user label that
                                        applies to the container.
                                      type: string
                                  type: object
                                seccompProfile:
                                  description: |-
                                    The seccomp options to use by this container. If seccomp options are
                                    provided at both the pod & container level, the container options
                                    override the pod options.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    localhostProfile:
                                      description: |-
                                        localhostProfile indicates a profile defined in a file on the node should be used.
                                        The profile must be preconfigured on the node to work.
                                        Must be a descending path, relative to the kubelet's configured seccomp profile location.
                                        Must be set if type is "Localhost". Must NOT be set for any other type.
                                      type: string
                                    type:
                                      description: |-
                                        type indicates which kind of seccomp profile will be applied.
                                        Valid options are:

                                        Localhost - a profile defined in a file on the node should be used.
                                        RuntimeDefault - the container runtime default profile should be used.
                                        Unconfined - no profile should be applied.
                                      type: string
                                  required:
                                  - type
                                  type: object
                                windowsOptions:
                                  description: |-
                                    The Windows specific settings applied to all containers.
                                    If unspecified, the options from the PodSecurityContext will be used.
                                    If set in both SecurityContext and PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is linux.
                                  properties:
                                    gmsaCredentialSpec:
                                      description: |-
                                        GMSACredentialSpec is where the GMSA admission webhook
                                        (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the
                                        GMSA credential spec named by the GMSACredentialSpecName field.
                                      type: string
                                    gmsaCredentialSpecName:
                                      description: GMSACredentialSpecName is the name
                                        of the GMSA credential spec to use.
                                      type: string
                                    hostProcess:
                                      description: |-
                                        HostProcess determines if a container should be run as a 'Host Process' container.
                                        All of a Pod's containers must have the same effective HostProcess value
                                        (it is not allowed to have a mix of HostProcess containers and non-HostProcess containers).
                                        In addition, if HostProcess is true then HostNetwork must also be set to true.
                                      type: boolean
                                    runAsUserName:
                                      description: |-
                                        The UserName in Windows to run the entrypoint of the container process.
                                        Defaults to the user specified in image metadata if unspecified.
                                        May also be set in PodSecurityContext. If set in both SecurityContext and
                                        PodSecurityContext, the value specified in SecurityContext takes precedence.
                                      type: string
                                  type: object
                              type: object
                            serviceAccountName:
                              description: |-
                                ServiceAccountName names the ServiceAccount that the pod runs as. The default is that of the inherited pod
                                template, or the namespace's default ServiceAccount.
                              maxLength: 253
                              type: string
                          type: object
                        timeout:
                          description: |-
                            Timeout limits one attempt of the step. The default is 30s for http, and no limit for gate and check. For run,
                            and for each object of the other actions, the default is the Application's spec.timeout. An analysis is
                            inconclusive at its timeout, whose default is spec.timeout or twice the analysis's for, whichever is longer.
                          type: string
                          x-kubernetes-validations:
                          - message: must be a positive duration, such as 10m
                            rule: duration(self) > duration('0s')
                        traffic:
                          description: |-
                            Traffic starts the new version of each changed Deployment beside the stable version, and sends it a share of
                            the requests.
                          properties:
                            headers:
                              additionalProperties:
                                type: string
                              description: |-
                                Headers sends the new version every request that has all of these header values, whatever the weight. It
                                requires the GatewayAPI, Istio or Ingress router.
                              type: object
                            replicas:
                              anyOf:
                              - type: integer
                              - type: string
                              description: |-
                                Replicas is the new version's number of pods, or a percentage of its full size, such as "100%". By default it
                                is proportional to weight, and at least 1.
                              x-kubernetes-int-or-string: true
                            weight:
                              description: |-
                                Weight is the percentage of all requests that the new version receives. 100 means all requests that do not go
                                to a pinned release. The default is 0.
                              format: int32
                              maximum: 100
                              minimum: 0
                              type: integer
                          type: object
                        wait:
                          description: Wait waits for a fixed time, until objects
                            outside the application are ready, or both.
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
                          description: |-
                            When is a CEL expression, such as !release.first. The step is skipped if it is false. By default the step
                            always runs.
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                  failure:
                    description: |-
                      Failure lists steps that run after a release has failed or was aborted, once the last completed release has
                      been restored.
                    items:
                      description: |-
                        Step is one unit of work in a release, hook or flow. It has a name and exactly one action: apply, run, http,
                        gate, wait, check, analysis, traffic or flow. For example, {name: qa, gate: {}} waits for one approval.
                      properties:
                        analysis:
                          description: |-
                            Analysis compares the errors, latency and restarts of the new pods with those of the current version's pods, and
                            fails if the new ones are worse. It needs no metrics system and no thresholds.
                          properties:
                            errors:
                              description: Errors says which counter counts requests,
                                and which of its series are errors.
                              properties:
                                bad:
                                  description: |-
                                    Bad holds the label matchers that select the errors among the counter's series, such as code=~"5..". The default
                                    is an HTTP status of 5xx, or a gRPC code for a server error.
                                  type: string
                                metric:
                                  description: |-
                                    Metric is the name of a counter of requests, and may have label matchers, as in jobs_total{queue="mail"}. By
                                    default Sluice looks for the names that common libraries and proxies use.
                                  type: string
                              type: object
                            every:
                              description: Every is the interval between scrapes.
                                The default is 5s.
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration of 1s or more
                                rule: duration(self) >= duration('1s')
                            for:
                              description: For is the minimum duration of an analysis
                                that passes. It may fail sooner. The default is 1m.
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration, such as 2m
                                rule: duration(self) >= duration('0s')
                            latency:
                              description: Latency says which histogram measures the
                                duration of requests.
                              properties:
                                histogram:
                                  description: |-
                                    Histogram is the name of a histogram of request durations, and may have label matchers. The default is the
                                    histogram that belongs to the counter of requests, if the pods have one.
                                  type: string
                                ignore:
                                  description: Ignore leaves latency out of the analysis.
                                    The default is false.
                                  type: boolean
                              type: object
                            maxErrorRate:
                              description: |-
                                MaxErrorRate is the highest share of errors that the candidate may have, whatever the current version's share
                                is. For example, 0.05 means 5%. By default there is no such limit.
                              maximum: 1
                              minimum: 0
                              type: number
                            objects:
                              description: |-
                                Objects limits the analysis to some workloads, as kind/name. The default is every workload that has two versions
                                running at this step.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            onInconclusive:
                              description: |-
                                OnInconclusive says what happens if there is no verdict at the step's timeout. Wait asks a person to approve or
                                reject the step, like a gate, and Abort fails the step. The default is Wait.
                              enum:
                              - Wait
                              - Abort
                              type: string
                            path:
                              description: |-
                                Path is the HTTP path of the metrics. The default is the annotation prometheus.io/path, or else the first that
                                works of /metrics, /actuator/prometheus, /q/metrics and /stats/prometheus.
                              type: string
                            port:
                              description: |-
                                Port is the pods' port that serves metrics. The default is the annotation prometheus.io/port, or else whichever
                                of the pod's ports serves them.
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                            prometheus:
                              description: Prometheus is the URL of a Prometheus server
                                to read the pods' metrics from, instead of scraping
                                the pods.
                              type: string
                            secretRef:
                              description: |-
                                SecretRef names a Secret whose keys and values are sent to Prometheus as HTTP headers, such as Authorization.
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
                            warmup:
                              description: Warmup is how long requests are not counted
                                at the start of the step. The default is 10s.
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration, such as 30s
                                rule: duration(self) >= duration('0s')
                          type: object
                        apply:
                          description: |-
                            Apply applies some of the application's objects, with their dependencies, and waits until they are ready. An
                            empty apply, {}, applies all objects that no earlier step has applied.
                          properties:
                            objects:
                              description: Objects lists the objects to apply, as
                                kind/name.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            selector:
                              description: Selector is a label selector, such as tier=db,
                                that chooses the objects to apply.
                              type: string
                            updated:
                              anyOf:
                              - type: integer
                              - type: string
                              description: |-
                                Updated makes the step update only this many pods of each StatefulSet, DaemonSet or Deployment that it names, as a
                                number or a percentage such as "25%". A later step, or the end of the release, updates the rest. By default all
                                pods are updated.
                              x-kubernetes-int-or-string: true
                          type: object
                        background:
                          description: |-
                            Background starts the next step without waiting for this one. The release waits for background steps before
                            its post hooks. The default is false.
                          type: boolean
                        check:
                          description: Check repeats a Prometheus query or an HTTP
                            request, and fails if the result is out of bounds.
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
                                  description: 'Body is the request body: a string,
                                    or a map or list that is sent as JSON. It may
                                    contain ${{ }} expressions.'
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
                                      description: Name is the name of the Secret,
                                        in the Application's namespace.
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  type: object
                                url:
                                  description: URL is the address to call. It may
                                    contain ${{ }} expressions.
                                  type: string
                              required:
                              - url
                              type: object
                            max:
                              description: Max is the highest result that counts as
                                a good sample. Set min, max or both.
                              type: number
                            min:
                              description: Min is the lowest result that counts as
                                a good sample. Set min, max or both.
                              type: number
                            prometheus:
                              description: Prometheus is the URL of the Prometheus
                                server, such as http://prometheus.monitoring:9090.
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
                                  description: Name is the name of the Secret, in
                                    the Application's namespace.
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
                            FailurePolicy says what happens if the step fails. Abort fails the release, Retry runs the step again, and
                            Ignore continues with the next step. The default is Abort.
                          enum:
                          - Abort
                          - Retry
                          - Ignore
                          type: string
                        flow:
                          description: Flow runs the steps of the named entry of spec.flows
                            at this point.
                          type: string
                        gate:
                          description: |-
                            Gate waits for approval, such as by `sluice approve`. One rejection fails the step. Anyone who can edit the
                            Application can bypass its gates.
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
                              description: Count is how many distinct approvers must
                                approve the gate. The default is 1.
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
                          description: |-
                            HTTP sends an HTTP request. The request may be sent more than once, always with the same Idempotency-Key
                            header.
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
                        name:
                          description: Name identifies the step in commands, expressions
                            and statuses. It must be unique in its list.
                          maxLength: 63
                          pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                          type: string
                        retries:
                          description: 'Retries is how many more attempts a failed
                            step gets. It requires failurePolicy: Retry. The default
                            is 3.'
                          format: int32
                          maximum: 1000
                          minimum: 0
                          type: integer
                        run:
                          description: Run runs a container to completion, as a Job.
                          properties:
                            args:
                              description: Args replaces the container's arguments.
                                They may contain ${{ }} expressions.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              description: Command replaces the container's command.
                                The default is the inherited container's, or the image's
                                entrypoint.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            container:
                              description: |-
                                Container names the container to run from the inherited pod template. The default is the pod's default
                                container.
                              type: string
                            env:
                              description: Env adds environment variables to those
                                of the inherited container. Values may contain ${{
                                }} expressions.
                              items:
                                description: EnvVar represents an environment variable
                                  present in a Container.
                                properties:
                                  name:
                                    description: |-
                                      Name of the environment variable.
                                      May consist of any printable ASCII characters except '='.
                                    type: string
                                  value:
                                    description: |-
                                      Variable references $(VAR_NAME) are expanded
                                      using the previously defined environment variables in the container and
                                      any service environment variables. If a variable cannot be resolved,
                                      the reference in the input string will be unchanged. Double $$ are reduced
                                      to a single $, which allows for escaping the $(VAR_NAME) syntax: i.e.
                                      "$$(VAR_NAME)" will produce the string literal "$(VAR_NAME)".
                                      Escaped references will never be expanded, regardless of whether the variable
                                      exists or not.
                                      Defaults to "".
                                    type: string
                                  valueFrom:
                                    description: Source for the environment variable's
                                      value. Cannot be used if value is not empty.
                                    properties:
                                      configMapKeyRef:
                                        description: Selects a key of a ConfigMap.
                                        properties:
                                          key:
                                            description: |-
                                              The key to select from the ConfigMap's Data field.
                                              Keys in the BinaryData field are not currently propagated to container env vars.
                                            type: string
                                          name:
                                            default: ""
                                            description: |-
                                              Name of the referent.
                                              This field is effectively required, but due to backwards compatibility is
                                              allowed to be empty. Instances of this type with an empty value here are
                                              almost certainly wrong.
                                              More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                            type: string
                                          optional:
                                            description: Specify whether the ConfigMap
                                              or its key must be defined
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        description: |-
                                          Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`,
                                          spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs.
                                        properties:
                                          apiVersion:
                                            description: Version of the schema the
                                              FieldPath is written in terms of, defaults
                                              to "v1".
                                            type: string
                                          fieldPath:
                                            description: Path of the field to select
                                              in the specified API version.
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        description: |-
                                          FileKeyRef selects a key of the env file.
                                          Requires the EnvFiles feature gate to be enabled.
                                        properties:
                                          key:
                                            description: |-
                                              The key within the env file. An invalid key will prevent the pod from starting.
                                              The keys defined within a source may consist of any printable ASCII characters except '='.
                                              During Alpha stage of the EnvFiles feature gate, the key size is limited to 128 characters.
                                            type: string
                                          optional:
                                            default: false
                                            description: |-
                                              Specify whether the file or its key must be defined. If the file or key
                                              does not exist, then the env var is not published.
                                              If optional is set to true and the specified key does not exist,
                                              the environment variable will not be set in the Pod's containers.

                                              If optional is set to false and the specified key does not exist,
                                              an error will be returned during Pod creation.
                                            type: boolean
                                          path:
                                            description: |-
                                              The path within the volume from which to select the file.
                                              Must be relative and may not contain the '..' path or start with '..'.
                                            type: string
                                          volumeName:
                                            description: The name of the volume mount
                                              containing the env file.
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      resourceFieldRef:
                                        description: |-
                                          Selects a resource of the container: only resources limits and requests
                                          (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported.
                                        properties:
                                          containerName:
                                            description: 'Container name: required
                                              for volumes, optional for env vars'
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: Specifies the output format
                                              of the exposed resources, defaults to
                                              "1"
                                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            description: 'Required: resource to select'
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        description: Selects a key of a secret in
                                          the pod's namespace
                                        properties:
                                          key:
                                            description: The key of the secret to
                                              select from.  Must be a valid secret
                                              key.
                                            type: string
                                          name:
                                            default: ""
                                            description: |-
                                              Name of the referent.
                                              This field is effectively required, but due to backwards compatibility is
                                              allowed to be empty. Instances of this type with an empty value here are
                                              almost certainly wrong.
                                              More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                            type: string
                                          optional:
                                            description: Specify whether the Secret
                                              or its key must be defined
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            from:
                              description: |-
                                From names one of the application's workloads, as kind/name. The Job inherits that workload's pod template
                                from the new release: its image, environment, volumes and ServiceAccount.
                              type: string
                            image:
                              description: |-
                                Image is the image to run. It is required without from; with from, the default is the inherited container's
                                image.
                              type: string
                            resources:
                              description: Resources replaces the container's requests
                                and limits. The default is those of the inherited
                                container, or none.
                              properties:
                                claims:
                                  description: |-
                                    Claims lists the names of resources, defined in spec.resourceClaims,
                                    that are used by this container.

                                    This field depends on the
                                    DynamicResourceAllocation feature gate.

                                    This field is immutable. It can only be set for containers.
                                  items:
                                    description: ResourceClaim references one entry
                                      in PodSpec.ResourceClaims.
                                    properties:
                                      name:
                                        description: |-
                                          Name must match the name of one entry in pod.spec.resourceClaims of
                                          the Pod where this field is used. It makes that resource available
                                          inside a container.
                                        type: string
                                      request:
                                        description: |-
                                          Request is the name chosen for a request in the referenced claim.
                                          If empty, everything from the claim is made available, otherwise
                                          only the result of this request.
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                limits:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  description: |-
                                    Limits describes the maximum amount of compute resources allowed.
                                    More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                  type: object
                                requests:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  description: |-
                                    Requests describes the minimum amount of compute resources required.
                                    If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                                    otherwise to an implementation-defined value. Requests cannot exceed Limits.
                                    More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                  type: object
                              type: object
                            securityContext:
                              description: |-
                                SecurityContext is the container's security context. With from, each field that it sets replaces that field of
                                the inherited container.
                              properties:
                                allowPrivilegeEscalation:
                                  description: |-
                                    AllowPrivilegeEscalation controls whether a process can gain more
                                    privileges than its parent process. This bool directly controls if
                                    the no_new_privs flag will be set on the container process.
                                    AllowPrivilegeEscalation is true always when the container is:
                                    1) run as Privileged
                                    2) has CAP_SYS_ADMIN
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: boolean
                                appArmorProfile:
                                  description: |-
                                    appArmorProfile is the AppArmor options to use by this container. If set, this profile
                                    overrides the pod's appArmorProfile.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    localhostProfile:
                                      description: |-
                                        localhostProfile indicates a profile loaded on the node that should be used.
                                        The profile must be preconfigured on the node to work.
                                        Must match the loaded name of the profile.
                                        Must be set if and only if type is "Localhost".
                                      type: string
                                    type:
                                      description: |-
                                        type indicates which kind of AppArmor profile will be applied.
                                        Valid options are:
                                          Localhost - a profile pre-loaded on the node.
                                          RuntimeDefault - the container runtime's default profile.
                                          Unconfined - no AppArmor enforcement.
                                      type: string
                                  required:
                                  - type
                                  type: object
                                capabilities:
                                  description: |-
                                    The capabilities to add/drop when running containers.
                                    Defaults to the default set of capabilities granted by the container runtime.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    add:
                                      description: Added capabilities
                                      items:
                                        description: Capability represent POSIX capabilities
                                          type
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    drop:
                                      description: Removed capabilities
                                      items:
                                        description: Capability represent POSIX capabilities
                                          type
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                privileged:
                                  description: |-
                                    Run container in privileged mode.
                                    Processes in privileged containers are essentially equivalent to root on the host.
                                    Defaults to false.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: boolean
                                procMount:
                                  description: |-
                                    procMount denotes the type of proc mount to use for the containers.
                                    The default value is Default which uses the container runtime defaults for
                                    readonly paths and masked paths.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: string
                                readOnlyRootFilesystem:
                                  description: |-
                                    Whether this container has a read-only root filesystem.
                                    Default is false.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: boolean
                                runAsGroup:
                                  description: |-
                                    The GID to run the entrypoint of the container process.
                                    Uses runtime default if unset.
                                    May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  format: int64
                                  type: integer
                                runAsNonRoot:
                                  description: |-
                                    Indicates that the container must run as a non-root user.
                                    If true, the Kubelet will validate the image at runtime to ensure that it
                                    does not run as UID 0 (root) and fail to start the container if it does.
                                    If unset or false, no such validation will be performed.
                                    May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                  type: boolean
                                runAsUser:
                                  description: |-
                                    The UID to run the entrypoint of the container process.
                                    Defaults to user specified in image metadata if unspecified.
                                    May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  format: int64
                                  type: integer
                                seLinuxOptions:
                                  description: |-
                                    The SELinux context to be applied to the container.
                                    If unspecified, the container runtime will allocate a random SELinux context for each
                                    container.  May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    level:
                                      description: Level is SELinux level label that
                                        applies to the container.
                                      type: string
                                    role:
                                      description: Role is a SELinux role label that
                                        applies to the container.
                                      type: string
                                    type:
                                      description: Type is a SELinux type label that
                                        applies to the container.
                                      type: string
                                    user:
                                      description: User is a SELinux user label that
                                        applies to the container.
                                      type: string
                                  type: object
                                seccompProfile:
                                  description: |-
                                    The seccomp options to use by this container. If seccomp options are
                                    provided at both the pod & container level, the container options
                                    override the pod options.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    localhostProfile:
                                      description: |-
                                        localhostProfile indicates a profile defined in a file on the node should be used.
                                        The profile must be preconfigured on the node to work.
                                        Must be a descending path, relative to the kubelet's configured seccomp profile location.
                                        Must be set if type is "Localhost". Must NOT be set for any other type.
                                      type: string
                                    type:
                                      description: |-
                                        type indicates which kind of seccomp profile will be applied.
                                        Valid options are:

                                        Localhost - a profile defined in a file on the node should be used.
                                        RuntimeDefault - the container runtime default profile should be used.
                                        Unconfined - no profile should be applied.
                                      type: string
                                  required:
                                  - type
                                  type: object
                                windowsOptions:
                                  description: |-
                                    The Windows specific settings applied to all containers.
                                    If unspecified, the options from the PodSecurityContext will be used.
                                    If set in both SecurityContext and PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is linux.
                                  properties:
                                    gmsaCredentialSpec:
                                      description: |-
                                        GMSACredentialSpec is where the GMSA admission webhook
                                        (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the
                                        GMSA credential spec named by the GMSACredentialSpecName field.
                                      type: string
                                    gmsaCredentialSpecName:
                                      description: GMSACredentialSpecName is the name
                                        of the GMSA credential spec to use.
                                      type: string
                                    hostProcess:
                                      description: |-
                                        HostProcess determines if a container should be run as a 'Host Process' container.
                                        All of a Pod's containers must have the same effective HostProcess value
                                        (it is not allowed to have a mix of HostProcess containers and non-HostProcess containers).
                                        In addition, if HostProcess is true then HostNetwork must also be set to true.
                                      type: boolean
                                    runAsUserName:
                                      description: |-
                                        The UserName in Windows to run the entrypoint of the container process.
                                        Defaults to the user specified in image metadata if unspecified.
                                        May also be set in PodSecurityContext. If set in both SecurityContext and
                                        PodSecurityContext, the value specified in SecurityContext takes precedence.
                                      type: string
                                  type: object
                              type: object
                            serviceAccountName:
                              description: |-
                                ServiceAccountName names the ServiceAccount that the pod runs as. The default is that of the inherited pod
                                template, or the namespace's default ServiceAccount.
                              maxLength: 253
                              type: string
                          type: object
                        timeout:
                          description: |-
                            Timeout limits one attempt of the step. The default is 30s for http, and no limit for gate and check. For run,
                            and for each object of the other actions, the default is the Application's spec.timeout. An analysis is
                            inconclusive at its timeout, whose default is spec.timeout or twice the analysis's for, whichever is longer.
                          type: string
                          x-kubernetes-validations:
                          - message: must be a positive duration, such as 10m
                            rule: duration(self) > duration('0s')
                        traffic:
                          description: |-
                            Traffic starts the new version of each changed Deployment beside the stable version, and sends it a share of
                            the requests.
                          properties:
                            headers:
                              additionalProperties:
                                type: string
                              description: |-
                                Headers sends the new version every request that has all of these header values, whatever the weight. It
                                requires the GatewayAPI, Istio or Ingress router.
                              type: object
                            replicas:
                              anyOf:
                              - type: integer
                              - type: string
                              description: |-
                                Replicas is the new version's number of pods, or a percentage of its full size, such as "100%". By default it
                                is proportional to weight, and at least 1.
                              x-kubernetes-int-or-string: true
                            weight:
                              description: |-
                                Weight is the percentage of all requests that the new version receives. 100 means all requests that do not go
                                to a pinned release. The default is 0.
                              format: int32
                              maximum: 100
                              minimum: 0
                              type: integer
                          type: object
                        wait:
                          description: Wait waits for a fixed time, until objects
                            outside the application are ready, or both.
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
                          description: |-
                            When is a CEL expression, such as !release.first. The step is skipped if it is false. By default the step
                            always runs.
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                  mid:
                    description: |-
                      Mid lists steps that run after the old pods of changed workloads with the Recreate strategy have stopped, and
                      before their new pods start.
                    items:
                      description: |-
                        Step is one unit of work in a release, hook or flow. It has a name and exactly one action: apply, run, http,
                        gate, wait, check, analysis, traffic or flow. For example, {name: qa, gate: {}} waits for one approval.
                      properties:
                        analysis:
                          description: |-
                            Analysis compares the errors, latency and restarts of the new pods with those of the current version's pods, and
                            fails if the new ones are worse. It needs no metrics system and no thresholds.
                          properties:
                            errors:
                              description: Errors says which counter counts requests,
                                and which of its series are errors.
                              properties:
                                bad:
                                  description: |-
                                    Bad holds the label matchers that select the errors among the counter's series, such as code=~"5..". The default
                                    is an HTTP status of 5xx, or a gRPC code for a server error.
                                  type: string
                                metric:
                                  description: |-
                                    Metric is the name of a counter of requests, and may have label matchers, as in jobs_total{queue="mail"}. By
                                    default Sluice looks for the names that common libraries and proxies use.
                                  type: string
                              type: object
                            every:
                              description: Every is the interval between scrapes.
                                The default is 5s.
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration of 1s or more
                                rule: duration(self) >= duration('1s')
                            for:
                              description: For is the minimum duration of an analysis
                                that passes. It may fail sooner. The default is 1m.
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration, such as 2m
                                rule: duration(self) >= duration('0s')
                            latency:
                              description: Latency says which histogram measures the
                                duration of requests.
                              properties:
                                histogram:
                                  description: |-
                                    Histogram is the name of a histogram of request durations, and may have label matchers. The default is the
                                    histogram that belongs to the counter of requests, if the pods have one.
                                  type: string
                                ignore:
                                  description: Ignore leaves latency out of the analysis.
                                    The default is false.
                                  type: boolean
                              type: object
                            maxErrorRate:
                              description: |-
                                MaxErrorRate is the highest share of errors that the candidate may have, whatever the current version's share
                                is. For example, 0.05 means 5%. By default there is no such limit.
                              maximum: 1
                              minimum: 0
                              type: number
                            objects:
                              description: |-
                                Objects limits the analysis to some workloads, as kind/name. The default is every workload that has two versions
                                running at this step.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            onInconclusive:
                              description: |-
                                OnInconclusive says what happens if there is no verdict at the step's timeout. Wait asks a person to approve or
                                reject the step, like a gate, and Abort fails the step. The default is Wait.
                              enum:
                              - Wait
                              - Abort
                              type: string
                            path:
                              description: |-
                                Path is the HTTP path of the metrics. The default is the annotation prometheus.io/path, or else the first that
                                works of /metrics, /actuator/prometheus, /q/metrics and /stats/prometheus.
                              type: string
                            port:
                              description: |-
                                Port is the pods' port that serves metrics. The default is the annotation prometheus.io/port, or else whichever
                                of the pod's ports serves them.
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                            prometheus:
                              description: Prometheus is the URL of a Prometheus server
                                to read the pods' metrics from, instead of scraping
                                the pods.
                              type: string
                            secretRef:
                              description: |-
                                SecretRef names a Secret whose keys and values are sent to Prometheus as HTTP headers, such as Authorization.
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
                            warmup:
                              description: Warmup is how long requests are not counted
                                at the start of the step. The default is 10s.
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration, such as 30s
                                rule: duration(self) >= duration('0s')
                          type: object
                        apply:
                          description: |-
                            Apply applies some of the application's objects, with their dependencies, and waits until they are ready. An
                            empty apply, {}, applies all objects that no earlier step has applied.
                          properties:
                            objects:
                              description: Objects lists the objects to apply, as
                                kind/name.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            selector:
                              description: Selector is a label selector, such as tier=db,
                                that chooses the objects to apply.
                              type: string
                            updated:
                              anyOf:
                              - type: integer
                              - type: string
                              description: |-
                                Updated makes the step update only this many pods of each StatefulSet, DaemonSet or Deployment that it names, as a
                                number or a percentage such as "25%". A later step, or the end of the release, updates the rest. By default all
                                pods are updated.
                              x-kubernetes-int-or-string: true
                          type: object
                        background:
                          description: |-
                            Background starts the next step without waiting for this one. The release waits for background steps before
                            its post hooks. The default is false.
                          type: boolean
                        check:
                          description: Check repeats a Prometheus query or an HTTP
                            request, and fails if the result is out of bounds.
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
                                  description: 'Body is the request body: a string,
                                    or a map or list that is sent as JSON. It may
                                    contain ${{ }} expressions.'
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
                                      description: Name is the name of the Secret,
                                        in the Application's namespace.
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  type: object
                                url:
                                  description: URL is the address to call. It may
                                    contain ${{ }} expressions.
                                  type: string
                              required:
                              - url
                              type: object
                            max:
                              description: Max is the highest result that counts as
                                a good sample. Set min, max or both.
                              type: number
                            min:
                              description: Min is the lowest result that counts as
                                a good sample. Set min, max or both.
                              type: number
                            prometheus:
                              description: Prometheus is the URL of the Prometheus
                                server, such as http://prometheus.monitoring:9090.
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
                                  description: Name is the name of the Secret, in
                                    the Application's namespace.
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
                            FailurePolicy says what happens if the step fails. Abort fails the release, Retry runs the step again, and
                            Ignore continues with the next step. The default is Abort.
                          enum:
                          - Abort
                          - Retry
                          - Ignore
                          type: string
                        flow:
                          description: Flow runs the steps of the named entry of spec.flows
                            at this point.
                          type: string
                        gate:
                          description: |-
                            Gate waits for approval, such as by `sluice approve`. One rejection fails the step. Anyone who can edit the
                            Application can bypass its gates.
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
                              description: Count is how many distinct approvers must
                                approve the gate. The default is 1.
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
                          description: |-
                            HTTP sends an HTTP request. The request may be sent more than once, always with the same Idempotency-Key
                            header.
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
                        name:
                          description: Name identifies the step in commands, expressions
                            and statuses. It must be unique in its list.
                          maxLength: 63
                          pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                          type: string
                        retries:
                          description: 'Retries is how many more attempts a failed
                            step gets. It requires failurePolicy: Retry. The default
                            is 3.'
                          format: int32
                          maximum: 1000
                          minimum: 0
                          type: integer
                        run:
                          description: Run runs a container to completion, as a Job.
                          properties:
                            args:
                              description: Args replaces the container's arguments.
                                They may contain ${{ }} expressions.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              description: Command replaces the container's command.
                                The default is the inherited container's, or the image's
                                entrypoint.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            container:
                              description: |-
                                Container names the container to run from the inherited pod template. The default is the pod's default
                                container.
                              type: string
                            env:
                              description: Env adds environment variables to those
                                of the inherited container. Values may contain ${{
                                }} expressions.
                              items:
                                description: EnvVar represents an environment variable
                                  present in a Container.
                                properties:
                                  name:
                                    description: |-
                                      Name of the environment variable.
                                      May consist of any printable ASCII characters except '='.
                                    type: string
                                  value:
                                    description: |-
                                      Variable references $(VAR_NAME) are expanded
                                      using the previously defined environment variables in the container and
                                      any service environment variables. If a variable cannot be resolved,
                                      the reference in the input string will be unchanged. Double $$ are reduced
                                      to a single $, which allows for escaping the $(VAR_NAME) syntax: i.e.
                                      "$$(VAR_NAME)" will produce the string literal "$(VAR_NAME)".
                                      Escaped references will never be expanded, regardless of whether the variable
                                      exists or not.
                                      Defaults to "".
                                    type: string
                                  valueFrom:
                                    description: Source for the environment variable's
                                      value. Cannot be used if value is not empty.
                                    properties:
                                      configMapKeyRef:
                                        description: Selects a key of a ConfigMap.
                                        properties:
                                          key:
                                            description: |-
                                              The key to select from the ConfigMap's Data field.
                                              Keys in the BinaryData field are not currently propagated to container env vars.
                                            type: string
                                          name:
                                            default: ""
                                            description: |-
                                              Name of the referent.
                                              This field is effectively required, but due to backwards compatibility is
                                              allowed to be empty. Instances of this type with an empty value here are
                                              almost certainly wrong.
                                              More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                            type: string
                                          optional:
                                            description: Specify whether the ConfigMap
                                              or its key must be defined
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        description: |-
                                          Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`,
                                          spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs.
                                        properties:
                                          apiVersion:
                                            description: Version of the schema the
                                              FieldPath is written in terms of, defaults
                                              to "v1".
                                            type: string
                                          fieldPath:
                                            description: Path of the field to select
                                              in the specified API version.
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        description: |-
                                          FileKeyRef selects a key of the env file.
                                          Requires the EnvFiles feature gate to be enabled.
                                        properties:
                                          key:
                                            description: |-
                                              The key within the env file. An invalid key will prevent the pod from starting.
                                              The keys defined within a source may consist of any printable ASCII characters except '='.
                                              During Alpha stage of the EnvFiles feature gate, the key size is limited to 128 characters.
                                            type: string
                                          optional:
                                            default: false
                                            description: |-
                                              Specify whether the file or its key must be defined. If the file or key
                                              does not exist, then the env var is not published.
                                              If optional is set to true and the specified key does not exist,
                                              the environment variable will not be set in the Pod's containers.

                                              If optional is set to false and the specified key does not exist,
                                              an error will be returned during Pod creation.
                                            type: boolean
                                          path:
                                            description: |-
                                              The path within the volume from which to select the file.
                                              Must be relative and may not contain the '..' path or start with '..'.
                                            type: string
                                          volumeName:
                                            description: The name of the volume mount
                                              containing the env file.
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      resourceFieldRef:
                                        description: |-
                                          Selects a resource of the container: only resources limits and requests
                                          (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported.
                                        properties:
                                          containerName:
                                            description: 'Container name: required
                                              for volumes, optional for env vars'
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: Specifies the output format
                                              of the exposed resources, defaults to
                                              "1"
                                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            description: 'Required: resource to select'
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        description: Selects a key of a secret in
                                          the pod's namespace
                                        properties:
                                          key:
                                            description: The key of the secret to
                                              select from.  Must be a valid secret
                                              key.
                                            type: string
                                          name:
                                            default: ""
                                            description: |-
                                              Name of the referent.
                                              This field is effectively required, but due to backwards compatibility is
                                              allowed to be empty. Instances of this type with an empty value here are
                                              almost certainly wrong.
                                              More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                            type: string
                                          optional:
                                            description: Specify whether the Secret
                                              or its key must be defined
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            from:
                              description: |-
                                From names one of the application's workloads, as kind/name. The Job inherits that workload's pod template
                                from the new release: its image, environment, volumes and ServiceAccount.
                              type: string
                            image:
                              description: |-
                                Image is the image to run. It is required without from; with from, the default is the inherited container's
                                image.
                              type: string
                            resources:
                              description: Resources replaces the container's requests
                                and limits. The default is those of the inherited
                                container, or none.
                              properties:
                                claims:
                                  description: |-
                                    Claims lists the names of resources, defined in spec.resourceClaims,
                                    that are used by this container.

                                    This field depends on the
                                    DynamicResourceAllocation feature gate.

                                    This field is immutable. It can only be set for containers.
                                  items:
                                    description: ResourceClaim references one entry
                                      in PodSpec.ResourceClaims.
                                    properties:
                                      name:
                                        description: |-
                                          Name must match the name of one entry in pod.spec.resourceClaims of
                                          the Pod where this field is used. It makes that resource available
                                          inside a container.
                                        type: string
                                      request:
                                        description: |-
                                          Request is the name chosen for a request in the referenced claim.
                                          If empty, everything from the claim is made available, otherwise
                                          only the result of this request.
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                limits:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  description: |-
                                    Limits describes the maximum amount of compute resources allowed.
                                    More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                  type: object
                                requests:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  description: |-
                                    Requests describes the minimum amount of compute resources required.
                                    If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                                    otherwise to an implementation-defined value. Requests cannot exceed Limits.
                                    More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                  type: object
                              type: object
                            securityContext:
                              description: |-
                                SecurityContext is the container's security context. With from, each field that it sets replaces that field of
                                the inherited container.
                              properties:
                                allowPrivilegeEscalation:
                                  description: |-
                                    AllowPrivilegeEscalation controls whether a process can gain more
                                    privileges than its parent process. This bool directly controls if
                                    the no_new_privs flag will be set on the container process.
                                    AllowPrivilegeEscalation is true always when the container is:
                                    1) run as Privileged
                                    2) has CAP_SYS_ADMIN
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: boolean
                                appArmorProfile:
                                  description: |-
                                    appArmorProfile is the AppArmor options to use by this container. If set, this profile
                                    overrides the pod's appArmorProfile.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    localhostProfile:
                                      description: |-
                                        localhostProfile indicates a profile loaded on the node that should be used.
                                        The profile must be preconfigured on the node to work.
                                        Must match the loaded name of the profile.
                                        Must be set if and only if type is "Localhost".
                                      type: string
                                    type:
                                      description: |-
                                        type indicates which kind of AppArmor profile will be applied.
                                        Valid options are:
                                          Localhost - a profile pre-loaded on the node.
                                          RuntimeDefault - the container runtime's default profile.
                                          Unconfined - no AppArmor enforcement.
                                      type: string
                                  required:
                                  - type
                                  type: object
                                capabilities:
                                  description: |-
                                    The capabilities to add/drop when running containers.
                                    Defaults to the default set of capabilities granted by the container runtime.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    add:
                                      description: Added capabilities
                                      items:
                                        description: Capability represent POSIX capabilities
                                          type
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    drop:
                                      description: Removed capabilities
                                      items:
                                        description: Capability represent POSIX capabilities
                                          type
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                privileged:
                                  description: |-
                                    Run container in privileged mode.
                                    Processes in privileged containers are essentially equivalent to root on the host.
                                    Defaults to false.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: boolean
                                procMount:
                                  description: |-
                                    procMount denotes the type of proc mount to use for the containers.
                                    The default value is Default which uses the container runtime defaults for
                                    readonly paths and masked paths.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: string
                                readOnlyRootFilesystem:
                                  description: |-
                                    Whether this container has a read-only root filesystem.
                                    Default is false.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: boolean
                                runAsGroup:
                                  description: |-
                                    The GID to run the entrypoint of the container process.
                                    Uses runtime default if unset.
                                    May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  format: int64
                                  type: integer
                                runAsNonRoot:
                                  description: |-
                                    Indicates that the container must run as a non-root user.
                                    If true, the Kubelet will validate the image at runtime to ensure that it
                                    does not run as UID 0 (root) and fail to start the container if it does.
                                    If unset or false, no such validation will be performed.
                                    May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                  type: boolean
                                runAsUser:
                                  description: |-
                                    The UID to run the entrypoint of the container process.
                                    Defaults to user specified in image metadata if unspecified.
                                    May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  format: int64
                                  type: integer
                                seLinuxOptions:
                                  description: |-
                                    The SELinux context to be applied to the container.
                                    If unspecified, the container runtime will allocate a random SELinux context for each
                                    container.  May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    level:
                                      description: Level is SELinux level label that
                                        applies to the container.
                                      type: string
                                    role:
                                      description: Role is a SELinux role label that
                                        applies to the container.
                                      type: string
                                    type:
                                      description: Type is a SELinux type label that
                                        applies to the container.
                                      type: string
                                    user:
                                      description: User is a SELinux user label that
                                        applies to the container.
                                      type: string
                                  type: object
                                seccompProfile:
                                  description: |-
                                    The seccomp options to use by this container. If seccomp options are
                                    provided at both the pod & container level, the container options
                                    override the pod options.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    localhostProfile:
                                      description: |-
                                        localhostProfile indicates a profile defined in a file on the node should be used.
                                        The profile must be preconfigured on the node to work.
                                        Must be a descending path, relative to the kubelet's configured seccomp profile location.
                                        Must be set if type is "Localhost". Must NOT be set for any other type.
                                      type: string
                                    type:
                                      description: |-
                                        type indicates which kind of seccomp profile will be applied.
                                        Valid options are:

                                        Localhost - a profile defined in a file on the node should be used.
                                        RuntimeDefault - the container runtime default profile should be used.
                                        Unconfined - no profile should be applied.
                                      type: string
                                  required:
                                  - type
                                  type: object
                                windowsOptions:
                                  description: |-
                                    The Windows specific settings applied to all containers.
                                    If unspecified, the options from the PodSecurityContext will be used.
                                    If set in both SecurityContext and PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is linux.
                                  properties:
                                    gmsaCredentialSpec:
                                      description: |-
                                        GMSACredentialSpec is where the GMSA admission webhook
                                        (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the
                                        GMSA credential spec named by the GMSACredentialSpecName field.
                                      type: string
                                    gmsaCredentialSpecName:
                                      description: GMSACredentialSpecName is the name
                                        of the GMSA credential spec to use.
                                      type: string
                                    hostProcess:
                                      description: |-
                                        HostProcess determines if a container should be run as a 'Host Process' container.
                                        All of a Pod's containers must have the same effective HostProcess value
                                        (it is not allowed to have a mix of HostProcess containers and non-HostProcess containers).
                                        In addition, if HostProcess is true then HostNetwork must also be set to true.
                                      type: boolean
                                    runAsUserName:
                                      description: |-
                                        The UserName in Windows to run the entrypoint of the container process.
                                        Defaults to the user specified in image metadata if unspecified.
                                        May also be set in PodSecurityContext. If set in both SecurityContext and
                                        PodSecurityContext, the value specified in SecurityContext takes precedence.
                                      type: string
                                  type: object
                              type: object
                            serviceAccountName:
                              description: |-
                                ServiceAccountName names the ServiceAccount that the pod runs as. The default is that of the inherited pod
                                template, or the namespace's default ServiceAccount.
                              maxLength: 253
                              type: string
                          type: object
                        timeout:
                          description: |-
                            Timeout limits one attempt of the step. The default is 30s for http, and no limit for gate and check. For run,
                            and for each object of the other actions, the default is the Application's spec.timeout. An analysis is
                            inconclusive at its timeout, whose default is spec.timeout or twice the analysis's for, whichever is longer.
                          type: string
                          x-kubernetes-validations:
                          - message: must be a positive duration, such as 10m
                            rule: duration(self) > duration('0s')
                        traffic:
                          description: |-
                            Traffic starts the new version of each changed Deployment beside the stable version, and sends it a share of
                            the requests.
                          properties:
                            headers:
                              additionalProperties:
                                type: string
                              description: |-
                                Headers sends the new version every request that has all of these header values, whatever the weight. It
                                requires the GatewayAPI, Istio or Ingress router.
                              type: object
                            replicas:
                              anyOf:
                              - type: integer
                              - type: string
                              description: |-
                                Replicas is the new version's number of pods, or a percentage of its full size, such as "100%". By default it
                                is proportional to weight, and at least 1.
                              x-kubernetes-int-or-string: true
                            weight:
                              description: |-
                                Weight is the percentage of all requests that the new version receives. 100 means all requests that do not go
                                to a pinned release. The default is 0.
                              format: int32
                              maximum: 100
                              minimum: 0
                              type: integer
                          type: object
                        wait:
                          description: Wait waits for a fixed time, until objects
                            outside the application are ready, or both.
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
                          description: |-
                            When is a CEL expression, such as !release.first. The step is skipped if it is false. By default the step
                            always runs.
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                  post:
                    description: |-
                      Post lists steps that run when all objects of a release are ready, before old objects are pruned. A failure
                      here fails the release.
                    items:
                      description: |-
                        Step is one unit of work in a release, hook or flow. It has a name and exactly one action: apply, run, http,
                        gate, wait, check, analysis, traffic or flow. For example, {name: qa, gate: {}} waits for one approval.
                      properties:
                        analysis:
                          description: |-
                            Analysis compares the errors, latency and restarts of the new pods with those of the current version's pods, and
                            fails if the new ones are worse. It needs no metrics system and no thresholds.
                          properties:
                            errors:
                              description: Errors says which counter counts requests,
                                and which of its series are errors.
                              properties:
                                bad:
                                  description: |-
                                    Bad holds the label matchers that select the errors among the counter's series, such as code=~"5..". The default
                                    is an HTTP status of 5xx, or a gRPC code for a server error.
                                  type: string
                                metric:
                                  description: |-
                                    Metric is the name of a counter of requests, and may have label matchers, as in jobs_total{queue="mail"}. By
                                    default Sluice looks for the names that common libraries and proxies use.
                                  type: string
                              type: object
                            every:
                              description: Every is the interval between scrapes.
                                The default is 5s.
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration of 1s or more
                                rule: duration(self) >= duration('1s')
                            for:
                              description: For is the minimum duration of an analysis
                                that passes. It may fail sooner. The default is 1m.
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration, such as 2m
                                rule: duration(self) >= duration('0s')
                            latency:
                              description: Latency says which histogram measures the
                                duration of requests.
                              properties:
                                histogram:
                                  description: |-
                                    Histogram is the name of a histogram of request durations, and may have label matchers. The default is the
                                    histogram that belongs to the counter of requests, if the pods have one.
                                  type: string
                                ignore:
                                  description: Ignore leaves latency out of the analysis.
                                    The default is false.
                                  type: boolean
                              type: object
                            maxErrorRate:
                              description: |-
                                MaxErrorRate is the highest share of errors that the candidate may have, whatever the current version's share
                                is. For example, 0.05 means 5%. By default there is no such limit.
                              maximum: 1
                              minimum: 0
                              type: number
                            objects:
                              description: |-
                                Objects limits the analysis to some workloads, as kind/name. The default is every workload that has two versions
                                running at this step.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            onInconclusive:
                              description: |-
                                OnInconclusive says what happens if there is no verdict at the step's timeout. Wait asks a person to approve or
                                reject the step, like a gate, and Abort fails the step. The default is Wait.
                              enum:
                              - Wait
                              - Abort
                              type: string
                            path:
                              description: |-
                                Path is the HTTP path of the metrics. The default is the annotation prometheus.io/path, or else the first that
                                works of /metrics, /actuator/prometheus, /q/metrics and /stats/prometheus.
                              type: string
                            port:
                              description: |-
                                Port is the pods' port that serves metrics. The default is the annotation prometheus.io/port, or else whichever
                                of the pod's ports serves them.
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                            prometheus:
                              description: Prometheus is the URL of a Prometheus server
                                to read the pods' metrics from, instead of scraping
                                the pods.
                              type: string
                            secretRef:
                              description: |-
                                SecretRef names a Secret whose keys and values are sent to Prometheus as HTTP headers, such as Authorization.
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
                            warmup:
                              description: Warmup is how long requests are not counted
                                at the start of the step. The default is 10s.
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration, such as 30s
                                rule: duration(self) >= duration('0s')
                          type: object
                        apply:
                          description: |-
                            Apply applies some of the application's objects, with their dependencies, and waits until they are ready. An
                            empty apply, {}, applies all objects that no earlier step has applied.
                          properties:
                            objects:
                              description: Objects lists the objects to apply, as
                                kind/name.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            selector:
                              description: Selector is a label selector, such as tier=db,
                                that chooses the objects to apply.
                              type: string
                            updated:
                              anyOf:
                              - type: integer
                              - type: string
                              description: |-
                                Updated makes the step update only this many pods of each StatefulSet, DaemonSet or Deployment that it names, as a
                                number or a percentage such as "25%". A later step, or the end of the release, updates the rest. By default all
                                pods are updated.
                              x-kubernetes-int-or-string: true
                          type: object
                        background:
                          description: |-
                            Background starts the next step without waiting for this one. The release waits for background steps before
                            its post hooks. The default is false.
                          type: boolean
                        check:
                          description: Check repeats a Prometheus query or an HTTP
                            request, and fails if the result is out of bounds.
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
                                  description: 'Body is the request body: a string,
                                    or a map or list that is sent as JSON. It may
                                    contain ${{ }} expressions.'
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
                                      description: Name is the name of the Secret,
                                        in the Application's namespace.
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  type: object
                                url:
                                  description: URL is the address to call. It may
                                    contain ${{ }} expressions.
                                  type: string
                              required:
                              - url
                              type: object
                            max:
                              description: Max is the highest result that counts as
                                a good sample. Set min, max or both.
                              type: number
                            min:
                              description: Min is the lowest result that counts as
                                a good sample. Set min, max or both.
                              type: number
                            prometheus:
                              description: Prometheus is the URL of the Prometheus
                                server, such as http://prometheus.monitoring:9090.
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
                                  description: Name is the name of the Secret, in
                                    the Application's namespace.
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
                            FailurePolicy says what happens if the step fails. Abort fails the release, Retry runs the step again, and
                            Ignore continues with the next step. The default is Abort.
                          enum:
                          - Abort
                          - Retry
                          - Ignore
                          type: string
                        flow:
                          description: Flow runs the steps of the named entry of spec.flows
                            at this point.
                          type: string
                        gate:
                          description: |-
                            Gate waits for approval, such as by `sluice approve`. One rejection fails the step. Anyone who can edit the
                            Application can bypass its gates.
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
                              description: Count is how many distinct approvers must
                                approve the gate. The default is 1.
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
                          description: |-
                            HTTP sends an HTTP request. The request may be sent more than once, always with the same Idempotency-Key
                            header.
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
                        name:
                          description: Name identifies the step in commands, expressions
                            and statuses. It must be unique in its list.
                          maxLength: 63
                          pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                          type: string
                        retries:
                          description: 'Retries is how many more attempts a failed
                            step gets. It requires failurePolicy: Retry. The default
                            is 3.'
                          format: int32
                          maximum: 1000
                          minimum: 0
                          type: integer
                        run:
                          description: Run runs a container to completion, as a Job.
                          properties:
                            args:
                              description: Args replaces the container's arguments.
                                They may contain ${{ }} expressions.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              description: Command replaces the container's command.
                                The default is the inherited container's, or the image's
                                entrypoint.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            container:
                              description: |-
                                Container names the container to run from the inherited pod template. The default is the pod's default
                                container.
                              type: string
                            env:
                              description: Env adds environment variables to those
                                of the inherited container. Values may contain ${{
                                }} expressions.
                              items:
                                description: EnvVar represents an environment variable
                                  present in a Container.
                                properties:
                                  name:
                                    description: |-
                                      Name of the environment variable.
                                      May consist of any printable ASCII characters except '='.
                                    type: string
                                  value:
                                    description: |-
                                      Variable references $(VAR_NAME) are expanded
                                      using the previously defined environment variables in the container and
                                      any service environment variables. If a variable cannot be resolved,
                                      the reference in the input string will be unchanged. Double $$ are reduced
                                      to a single $, which allows for escaping the $(VAR_NAME) syntax: i.e.
                                      "$$(VAR_NAME)" will produce the string literal "$(VAR_NAME)".
                                      Escaped references will never be expanded, regardless of whether the variable
                                      exists or not.
                                      Defaults to "".
                                    type: string
                                  valueFrom:
                                    description: Source for the environment variable's
                                      value. Cannot be used if value is not empty.
                                    properties:
                                      configMapKeyRef:
                                        description: Selects a key of a ConfigMap.
                                        properties:
                                          key:
                                            description: |-
                                              The key to select from the ConfigMap's Data field.
                                              Keys in the BinaryData field are not currently propagated to container env vars.
                                            type: string
                                          name:
                                            default: ""
                                            description: |-
                                              Name of the referent.
                                              This field is effectively required, but due to backwards compatibility is
                                              allowed to be empty. Instances of this type with an empty value here are
                                              almost certainly wrong.
                                              More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                            type: string
                                          optional:
                                            description: Specify whether the ConfigMap
                                              or its key must be defined
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        description: |-
                                          Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`,
                                          spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs.
                                        properties:
                                          apiVersion:
                                            description: Version of the schema the
                                              FieldPath is written in terms of, defaults
                                              to "v1".
                                            type: string
                                          fieldPath:
                                            description: Path of the field to select
                                              in the specified API version.
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        description: |-
                                          FileKeyRef selects a key of the env file.
                                          Requires the EnvFiles feature gate to be enabled.
                                        properties:
                                          key:
                                            description: |-
                                              The key within the env file. An invalid key will prevent the pod from starting.
                                              The keys defined within a source may consist of any printable ASCII characters except '='.
                                              During Alpha stage of the EnvFiles feature gate, the key size is limited to 128 characters.
                                            type: string
                                          optional:
                                            default: false
                                            description: |-
                                              Specify whether the file or its key must be defined. If the file or key
                                              does not exist, then the env var is not published.
                                              If optional is set to true and the specified key does not exist,
                                              the environment variable will not be set in the Pod's containers.

                                              If optional is set to false and the specified key does not exist,
                                              an error will be returned during Pod creation.
                                            type: boolean
                                          path:
                                            description: |-
                                              The path within the volume from which to select the file.
                                              Must be relative and may not contain the '..' path or start with '..'.
                                            type: string
                                          volumeName:
                                            description: The name of the volume mount
                                              containing the env file.
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      resourceFieldRef:
                                        description: |-
                                          Selects a resource of the container: only resources limits and requests
                                          (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported.
                                        properties:
                                          containerName:
                                            description: 'Container name: required
                                              for volumes, optional for env vars'
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: Specifies the output format
                                              of the exposed resources, defaults to
                                              "1"
                                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            description: 'Required: resource to select'
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        description: Selects a key of a secret in
                                          the pod's namespace
                                        properties:
                                          key:
                                            description: The key of the secret to
                                              select from.  Must be a valid secret
                                              key.
                                            type: string
                                          name:
                                            default: ""
                                            description: |-
                                              Name of the referent.
                                              This field is effectively required, but due to backwards compatibility is
                                              allowed to be empty. Instances of this type with an empty value here are
                                              almost certainly wrong.
                                              More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                            type: string
                                          optional:
                                            description: Specify whether the Secret
                                              or its key must be defined
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            from:
                              description: |-
                                From names one of the application's workloads, as kind/name. The Job inherits that workload's pod template
                                from the new release: its image, environment, volumes and ServiceAccount.
                              type: string
                            image:
                              description: |-
                                Image is the image to run. It is required without from; with from, the default is the inherited container's
                                image.
                              type: string
                            resources:
                              description: Resources replaces the container's requests
                                and limits. The default is those of the inherited
                                container, or none.
                              properties:
                                claims:
                                  description: |-
                                    Claims lists the names of resources, defined in spec.resourceClaims,
                                    that are used by this container.

                                    This field depends on the
                                    DynamicResourceAllocation feature gate.

                                    This field is immutable. It can only be set for containers.
                                  items:
                                    description: ResourceClaim references one entry
                                      in PodSpec.ResourceClaims.
                                    properties:
                                      name:
                                        description: |-
                                          Name must match the name of one entry in pod.spec.resourceClaims of
                                          the Pod where this field is used. It makes that resource available
                                          inside a container.
                                        type: string
                                      request:
                                        description: |-
                                          Request is the name chosen for a request in the referenced claim.
                                          If empty, everything from the claim is made available, otherwise
                                          only the result of this request.
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                limits:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  description: |-
                                    Limits describes the maximum amount of compute resources allowed.
                                    More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                  type: object
                                requests:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  description: |-
                                    Requests describes the minimum amount of compute resources required.
                                    If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                                    otherwise to an implementation-defined value. Requests cannot exceed Limits.
                                    More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                  type: object
                              type: object
                            securityContext:
                              description: |-
                                SecurityContext is the container's security context. With from, each field that it sets replaces that field of
                                the inherited container.
                              properties:
                                allowPrivilegeEscalation:
                                  description: |-
                                    AllowPrivilegeEscalation controls whether a process can gain more
                                    privileges than its parent process. This bool directly controls if
                                    the no_new_privs flag will be set on the container process.
                                    AllowPrivilegeEscalation is true always when the container is:
                                    1) run as Privileged
                                    2) has CAP_SYS_ADMIN
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: boolean
                                appArmorProfile:
                                  description: |-
                                    appArmorProfile is the AppArmor options to use by this container. If set, this profile
                                    overrides the pod's appArmorProfile.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    localhostProfile:
                                      description: |-
                                        localhostProfile indicates a profile loaded on the node that should be used.
                                        The profile must be preconfigured on the node to work.
                                        Must match the loaded name of the profile.
                                        Must be set if and only if type is "Localhost".
                                      type: string
                                    type:
                                      description: |-
                                        type indicates which kind of AppArmor profile will be applied.
                                        Valid options are:
                                          Localhost - a profile pre-loaded on the node.
                                          RuntimeDefault - the container runtime's default profile.
                                          Unconfined - no AppArmor enforcement.
                                      type: string
                                  required:
                                  - type
                                  type: object
                                capabilities:
                                  description: |-
                                    The capabilities to add/drop when running containers.
                                    Defaults to the default set of capabilities granted by the container runtime.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    add:
                                      description: Added capabilities
                                      items:
                                        description: Capability represent POSIX capabilities
                                          type
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    drop:
                                      description: Removed capabilities
                                      items:
                                        description: Capability represent POSIX capabilities
                                          type
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                privileged:
                                  description: |-
                                    Run container in privileged mode.
                                    Processes in privileged containers are essentially equivalent to root on the host.
                                    Defaults to false.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: boolean
                                procMount:
                                  description: |-
                                    procMount denotes the type of proc mount to use for the containers.
                                    The default value is Default which uses the container runtime defaults for
                                    readonly paths and masked paths.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: string
                                readOnlyRootFilesystem:
                                  description: |-
                                    Whether this container has a read-only root filesystem.
                                    Default is false.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: boolean
                                runAsGroup:
                                  description: |-
                                    The GID to run the entrypoint of the container process.
                                    Uses runtime default if unset.
                                    May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  format: int64
                                  type: integer
                                runAsNonRoot:
                                  description: |-
                                    Indicates that the container must run as a non-root user.
                                    If true, the Kubelet will validate the image at runtime to ensure that it
                                    does not run as UID 0 (root) and fail to start the container if it does.
                                    If unset or false, no such validation will be performed.
                                    May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                  type: boolean
                                runAsUser:
                                  description: |-
                                    The UID to run the entrypoint of the container process.
                                    Defaults to user specified in image metadata if unspecified.
                                    May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  format: int64
                                  type: integer
                                seLinuxOptions:
                                  description: |-
                                    The SELinux context to be applied to the container.
                                    If unspecified, the container runtime will allocate a random SELinux context for each
                                    container.  May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    level:
                                      description: Level is SELinux level label that
                                        applies to the container.
                                      type: string
                                    role:
                                      description: Role is a SELinux role label that
                                        applies to the container.
                                      type: string
                                    type:
                                      description: Type is a SELinux type label that
                                        applies to the container.
                                      type: string
                                    user:
                                      description: User is a SELinux user label that
                                        applies to the container.
                                      type: string
                                  type: object
                                seccompProfile:
                                  description: |-
                                    The seccomp options to use by this container. If seccomp options are
                                    provided at both the pod & container level, the container options
                                    override the pod options.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    localhostProfile:
                                      description: |-
                                        localhostProfile indicates a profile defined in a file on the node should be used.
                                        The profile must be preconfigured on the node to work.
                                        Must be a descending path, relative to the kubelet's configured seccomp profile location.
                                        Must be set if type is "Localhost". Must NOT be set for any other type.
                                      type: string
                                    type:
                                      description: |-
                                        type indicates which kind of seccomp profile will be applied.
                                        Valid options are:

                                        Localhost - a profile defined in a file on the node should be used.
                                        RuntimeDefault - the container runtime default profile should be used.
                                        Unconfined - no profile should be applied.
                                      type: string
                                  required:
                                  - type
                                  type: object
                                windowsOptions:
                                  description: |-
                                    The Windows specific settings applied to all containers.
                                    If unspecified, the options from the PodSecurityContext will be used.
                                    If set in both SecurityContext and PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is linux.
                                  properties:
                                    gmsaCredentialSpec:
                                      description: |-
                                        GMSACredentialSpec is where the GMSA admission webhook
                                        (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the
                                        GMSA credential spec named by the GMSACredentialSpecName field.
                                      type: string
                                    gmsaCredentialSpecName:
                                      description: GMSACredentialSpecName is the name
                                        of the GMSA credential spec to use.
                                      type: string
                                    hostProcess:
                                      description: |-
                                        HostProcess determines if a container should be run as a 'Host Process' container.
                                        All of a Pod's containers must have the same effective HostProcess value
                                        (it is not allowed to have a mix of HostProcess containers and non-HostProcess containers).
                                        In addition, if HostProcess is true then HostNetwork must also be set to true.
                                      type: boolean
                                    runAsUserName:
                                      description: |-
                                        The UserName in Windows to run the entrypoint of the container process.
                                        Defaults to the user specified in image metadata if unspecified.
                                        May also be set in PodSecurityContext. If set in both SecurityContext and
                                        PodSecurityContext, the value specified in SecurityContext takes precedence.
                                      type: string
                                  type: object
                              type: object
                            serviceAccountName:
                              description: |-
                                ServiceAccountName names the ServiceAccount that the pod runs as. The default is that of the inherited pod
                                template, or the namespace's default ServiceAccount.
                              maxLength: 253
                              type: string
                          type: object
                        timeout:
                          description: |-
                            Timeout limits one attempt of the step. The default is 30s for http, and no limit for gate and check. For run,
                            and for each object of the other actions, the default is the Application's spec.timeout. An analysis is
                            inconclusive at its timeout, whose default is spec.timeout or twice the analysis's for, whichever is longer.
                          type: string
                          x-kubernetes-validations:
                          - message: must be a positive duration, such as 10m
                            rule: duration(self) > duration('0s')
                        traffic:
                          description: |-
                            Traffic starts the new version of each changed Deployment beside the stable version, and sends it a share of
                            the requests.
                          properties:
                            headers:
                              additionalProperties:
                                type: string
                              description: |-
                                Headers sends the new version every request that has all of these header values, whatever the weight. It
                                requires the GatewayAPI, Istio or Ingress router.
                              type: object
                            replicas:
                              anyOf:
                              - type: integer
                              - type: string
                              description: |-
                                Replicas is the new version's number of pods, or a percentage of its full size, such as "100%". By default it
                                is proportional to weight, and at least 1.
                              x-kubernetes-int-or-string: true
                            weight:
                              description: |-
                                Weight is the percentage of all requests that the new version receives. 100 means all requests that do not go
                                to a pinned release. The default is 0.
                              format: int32
                              maximum: 100
                              minimum: 0
                              type: integer
                          type: object
                        wait:
                          description: Wait waits for a fixed time, until objects
                            outside the application are ready, or both.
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
                          description: |-
                            When is a CEL expression, such as !release.first. The step is skipped if it is false. By default the step
                            always runs.
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                  pre:
                    description: |-
                      Pre lists steps that run at the start of a release, while the old pods still serve. A database migration
                      usually goes here.
                    items:
                      description: |-
                        Step is one unit of work in a release, hook or flow. It has a name and exactly one action: apply, run, http,
                        gate, wait, check, analysis, traffic or flow. For example, {name: qa, gate: {}} waits for one approval.
                      properties:
                        analysis:
                          description: |-
                            Analysis compares the errors, latency and restarts of the new pods with those of the current version's pods, and
                            fails if the new ones are worse. It needs no metrics system and no thresholds.
                          properties:
                            errors:
                              description: Errors says which counter counts requests,
                                and which of its series are errors.
                              properties:
                                bad:
                                  description: |-
                                    Bad holds the label matchers that select the errors among the counter's series, such as code=~"5..". The default
                                    is an HTTP status of 5xx, or a gRPC code for a server error.
                                  type: string
                                metric:
                                  description: |-
                                    Metric is the name of a counter of requests, and may have label matchers, as in jobs_total{queue="mail"}. By
                                    default Sluice looks for the names that common libraries and proxies use.
                                  type: string
                              type: object
                            every:
                              description: Every is the interval between scrapes.
                                The default is 5s.
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration of 1s or more
                                rule: duration(self) >= duration('1s')
                            for:
                              description: For is the minimum duration of an analysis
                                that passes. It may fail sooner. The default is 1m.
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration, such as 2m
                                rule: duration(self) >= duration('0s')
                            latency:
                              description: Latency says which histogram measures the
                                duration of requests.
                              properties:
                                histogram:
                                  description: |-
                                    Histogram is the name of a histogram of request durations, and may have label matchers. The default is the
                                    histogram that belongs to the counter of requests, if the pods have one.
                                  type: string
                                ignore:
                                  description: Ignore leaves latency out of the analysis.
                                    The default is false.
                                  type: boolean
                              type: object
                            maxErrorRate:
                              description: |-
                                MaxErrorRate is the highest share of errors that the candidate may have, whatever the current version's share
                                is. For example, 0.05 means 5%. By default there is no such limit.
                              maximum: 1
                              minimum: 0
                              type: number
                            objects:
                              description: |-
                                Objects limits the analysis to some workloads, as kind/name. The default is every workload that has two versions
                                running at this step.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            onInconclusive:
                              description: |-
                                OnInconclusive says what happens if there is no verdict at the step's timeout. Wait asks a person to approve or
                                reject the step, like a gate, and Abort fails the step. The default is Wait.
                              enum:
                              - Wait
                              - Abort
                              type: string
                            path:
                              description: |-
                                Path is the HTTP path of the metrics. The default is the annotation prometheus.io/path, or else the first that
                                works of /metrics, /actuator/prometheus, /q/metrics and /stats/prometheus.
                              type: string
                            port:
                              description: |-
                                Port is the pods' port that serves metrics. The default is the annotation prometheus.io/port, or else whichever
                                of the pod's ports serves them.
                              format: int32
                              maximum: 65535
                              minimum: 1
                              type: integer
                            prometheus:
                              description: Prometheus is the URL of a Prometheus server
                                to read the pods' metrics from, instead of scraping
                                the pods.
                              type: string
                            secretRef:
                              description: |-
                                SecretRef names a Secret whose keys and values are sent to Prometheus as HTTP headers, such as Authorization.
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
                            warmup:
                              description: Warmup is how long requests are not counted
                                at the start of the step. The default is 10s.
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration, such as 30s
                                rule: duration(self) >= duration('0s')
                          type: object
                        apply:
                          description: |-
                            Apply applies some of the application's objects, with their dependencies, and waits until they are ready. An
                            empty apply, {}, applies all objects that no earlier step has applied.
                          properties:
                            objects:
                              description: Objects lists the objects to apply, as
                                kind/name.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            selector:
                              description: Selector is a label selector, such as tier=db,
                                that chooses the objects to apply.
                              type: string
                            updated:
                              anyOf:
                              - type: integer
                              - type: string
                              description: |-
                                Updated makes the step update only this many pods of each StatefulSet, DaemonSet or Deployment that it names, as a
                                number or a percentage such as "25%". A later step, or the end of the release, updates the rest. By default all
                                pods are updated.
                              x-kubernetes-int-or-string: true
                          type: object
                        background:
                          description: |-
                            Background starts the next step without waiting for this one. The release waits for background steps before
                            its post hooks. The default is false.
                          type: boolean
                        check:
                          description: Check repeats a Prometheus query or an HTTP
                            request, and fails if the result is out of bounds.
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
                                  description: 'Body is the request body: a string,
                                    or a map or list that is sent as JSON. It may
                                    contain ${{ }} expressions.'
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
                                      description: Name is the name of the Secret,
                                        in the Application's namespace.
                                      minLength: 1
                                      type: string
                                  required:
                                  - name
                                  type: object
                                url:
                                  description: URL is the address to call. It may
                                    contain ${{ }} expressions.
                                  type: string
                              required:
                              - url
                              type: object
                            max:
                              description: Max is the highest result that counts as
                                a good sample. Set min, max or both.
                              type: number
                            min:
                              description: Min is the lowest result that counts as
                                a good sample. Set min, max or both.
                              type: number
                            prometheus:
                              description: Prometheus is the URL of the Prometheus
                                server, such as http://prometheus.monitoring:9090.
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
                                  description: Name is the name of the Secret, in
                                    the Application's namespace.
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
                            FailurePolicy says what happens if the step fails. Abort fails the release, Retry runs the step again, and
                            Ignore continues with the next step. The default is Abort.
                          enum:
                          - Abort
                          - Retry
                          - Ignore
                          type: string
                        flow:
                          description: Flow runs the steps of the named entry of spec.flows
                            at this point.
                          type: string
                        gate:
                          description: |-
                            Gate waits for approval, such as by `sluice approve`. One rejection fails the step. Anyone who can edit the
                            Application can bypass its gates.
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
                              description: Count is how many distinct approvers must
                                approve the gate. The default is 1.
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
                          description: |-
                            HTTP sends an HTTP request. The request may be sent more than once, always with the same Idempotency-Key
                            header.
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
                        name:
                          description: Name identifies the step in commands, expressions
                            and statuses. It must be unique in its list.
                          maxLength: 63
                          pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                          type: string
                        retries:
                          description: 'Retries is how many more attempts a failed
                            step gets. It requires failurePolicy: Retry. The default
                            is 3.'
                          format: int32
                          maximum: 1000
                          minimum: 0
                          type: integer
                        run:
                          description: Run runs a container to completion, as a Job.
                          properties:
                            args:
                              description: Args replaces the container's arguments.
                                They may contain ${{ }} expressions.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              description: Command replaces the container's command.
                                The default is the inherited container's, or the image's
                                entrypoint.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            container:
                              description: |-
                                Container names the container to run from the inherited pod template. The default is the pod's default
                                container.
                              type: string
                            env:
                              description: Env adds environment variables to those
                                of the inherited container. Values may contain ${{
                                }} expressions.
                              items:
                                description: EnvVar represents an environment variable
                                  present in a Container.
                                properties:
                                  name:
                                    description: |-
                                      Name of the environment variable.
                                      May consist of any printable ASCII characters except '='.
                                    type: string
                                  value:
                                    description: |-
                                      Variable references $(VAR_NAME) are expanded
                                      using the previously defined environment variables in the container and
                                      any service environment variables. If a variable cannot be resolved,
                                      the reference in the input string will be unchanged. Double $$ are reduced
                                      to a single $, which allows for escaping the $(VAR_NAME) syntax: i.e.
                                      "$$(VAR_NAME)" will produce the string literal "$(VAR_NAME)".
                                      Escaped references will never be expanded, regardless of whether the variable
                                      exists or not.
                                      Defaults to "".
                                    type: string
                                  valueFrom:
                                    description: Source for the environment variable's
                                      value. Cannot be used if value is not empty.
                                    properties:
                                      configMapKeyRef:
                                        description: Selects a key of a ConfigMap.
                                        properties:
                                          key:
                                            description: |-
                                              The key to select from the ConfigMap's Data field.
                                              Keys in the BinaryData field are not currently propagated to container env vars.
                                            type: string
                                          name:
                                            default: ""
                                            description: |-
                                              Name of the referent.
                                              This field is effectively required, but due to backwards compatibility is
                                              allowed to be empty. Instances of this type with an empty value here are
                                              almost certainly wrong.
                                              More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                            type: string
                                          optional:
                                            description: Specify whether the ConfigMap
                                              or its key must be defined
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fieldRef:
                                        description: |-
                                          Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`,
                                          spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs.
                                        properties:
                                          apiVersion:
                                            description: Version of the schema the
                                              FieldPath is written in terms of, defaults
                                              to "v1".
                                            type: string
                                          fieldPath:
                                            description: Path of the field to select
                                              in the specified API version.
                                            type: string
                                        required:
                                        - fieldPath
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      fileKeyRef:
                                        description: |-
                                          FileKeyRef selects a key of the env file.
                                          Requires the EnvFiles feature gate to be enabled.
                                        properties:
                                          key:
                                            description: |-
                                              The key within the env file. An invalid key will prevent the pod from starting.
                                              The keys defined within a source may consist of any printable ASCII characters except '='.
                                              During Alpha stage of the EnvFiles feature gate, the key size is limited to 128 characters.
                                            type: string
                                          optional:
                                            default: false
                                            description: |-
                                              Specify whether the file or its key must be defined. If the file or key
                                              does not exist, then the env var is not published.
                                              If optional is set to true and the specified key does not exist,
                                              the environment variable will not be set in the Pod's containers.

                                              If optional is set to false and the specified key does not exist,
                                              an error will be returned during Pod creation.
                                            type: boolean
                                          path:
                                            description: |-
                                              The path within the volume from which to select the file.
                                              Must be relative and may not contain the '..' path or start with '..'.
                                            type: string
                                          volumeName:
                                            description: The name of the volume mount
                                              containing the env file.
                                            type: string
                                        required:
                                        - key
                                        - path
                                        - volumeName
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      resourceFieldRef:
                                        description: |-
                                          Selects a resource of the container: only resources limits and requests
                                          (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported.
                                        properties:
                                          containerName:
                                            description: 'Container name: required
                                              for volumes, optional for env vars'
                                            type: string
                                          divisor:
                                            anyOf:
                                            - type: integer
                                            - type: string
                                            description: Specifies the output format
                                              of the exposed resources, defaults to
                                              "1"
                                            pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                            x-kubernetes-int-or-string: true
                                          resource:
                                            description: 'Required: resource to select'
                                            type: string
                                        required:
                                        - resource
                                        type: object
                                        x-kubernetes-map-type: atomic
                                      secretKeyRef:
                                        description: Selects a key of a secret in
                                          the pod's namespace
                                        properties:
                                          key:
                                            description: The key of the secret to
                                              select from.  Must be a valid secret
                                              key.
                                            type: string
                                          name:
                                            default: ""
                                            description: |-
                                              Name of the referent.
                                              This field is effectively required, but due to backwards compatibility is
                                              allowed to be empty. Instances of this type with an empty value here are
                                              almost certainly wrong.
                                              More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                            type: string
                                          optional:
                                            description: Specify whether the Secret
                                              or its key must be defined
                                            type: boolean
                                        required:
                                        - key
                                        type: object
                                        x-kubernetes-map-type: atomic
                                    type: object
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            from:
                              description: |-
                                From names one of the application's workloads, as kind/name. The Job inherits that workload's pod template
                                from the new release: its image, environment, volumes and ServiceAccount.
                              type: string
                            image:
                              description: |-
                                Image is the image to run. It is required without from; with from, the default is the inherited container's
                                image.
                              type: string
                            resources:
                              description: Resources replaces the container's requests
                                and limits. The default is those of the inherited
                                container, or none.
                              properties:
                                claims:
                                  description: |-
                                    Claims lists the names of resources, defined in spec.resourceClaims,
                                    that are used by this container.

                                    This field depends on the
                                    DynamicResourceAllocation feature gate.

                                    This field is immutable. It can only be set for containers.
                                  items:
                                    description: ResourceClaim references one entry
                                      in PodSpec.ResourceClaims.
                                    properties:
                                      name:
                                        description: |-
                                          Name must match the name of one entry in pod.spec.resourceClaims of
                                          the Pod where this field is used. It makes that resource available
                                          inside a container.
                                        type: string
                                      request:
                                        description: |-
                                          Request is the name chosen for a request in the referenced claim.
                                          If empty, everything from the claim is made available, otherwise
                                          only the result of this request.
                                        type: string
                                    required:
                                    - name
                                    type: object
                                  type: array
                                  x-kubernetes-list-map-keys:
                                  - name
                                  x-kubernetes-list-type: map
                                limits:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  description: |-
                                    Limits describes the maximum amount of compute resources allowed.
                                    More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                  type: object
                                requests:
                                  additionalProperties:
                                    anyOf:
                                    - type: integer
                                    - type: string
                                    pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                    x-kubernetes-int-or-string: true
                                  description: |-
                                    Requests describes the minimum amount of compute resources required.
                                    If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                                    otherwise to an implementation-defined value. Requests cannot exceed Limits.
                                    More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                                  type: object
                              type: object
                            securityContext:
                              description: |-
                                SecurityContext is the container's security context. With from, each field that it sets replaces that field of
                                the inherited container.
                              properties:
                                allowPrivilegeEscalation:
                                  description: |-
                                    AllowPrivilegeEscalation controls whether a process can gain more
                                    privileges than its parent process. This bool directly controls if
                                    the no_new_privs flag will be set on the container process.
                                    AllowPrivilegeEscalation is true always when the container is:
                                    1) run as Privileged
                                    2) has CAP_SYS_ADMIN
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: boolean
                                appArmorProfile:
                                  description: |-
                                    appArmorProfile is the AppArmor options to use by this container. If set, this profile
                                    overrides the pod's appArmorProfile.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    localhostProfile:
                                      description: |-
                                        localhostProfile indicates a profile loaded on the node that should be used.
                                        The profile must be preconfigured on the node to work.
                                        Must match the loaded name of the profile.
                                        Must be set if and only if type is "Localhost".
                                      type: string
                                    type:
                                      description: |-
                                        type indicates which kind of AppArmor profile will be applied.
                                        Valid options are:
                                          Localhost - a profile pre-loaded on the node.
                                          RuntimeDefault - the container runtime's default profile.
                                          Unconfined - no AppArmor enforcement.
                                      type: string
                                  required:
                                  - type
                                  type: object
                                capabilities:
                                  description: |-
                                    The capabilities to add/drop when running containers.
                                    Defaults to the default set of capabilities granted by the container runtime.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    add:
                                      description: Added capabilities
                                      items:
                                        description: Capability represent POSIX capabilities
                                          type
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                    drop:
                                      description: Removed capabilities
                                      items:
                                        description: Capability represent POSIX capabilities
                                          type
                                        type: string
                                      type: array
                                      x-kubernetes-list-type: atomic
                                  type: object
                                privileged:
                                  description: |-
                                    Run container in privileged mode.
                                    Processes in privileged containers are essentially equivalent to root on the host.
                                    Defaults to false.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: boolean
                                procMount:
                                  description: |-
                                    procMount denotes the type of proc mount to use for the containers.
                                    The default value is Default which uses the container runtime defaults for
                                    readonly paths and masked paths.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: string
                                readOnlyRootFilesystem:
                                  description: |-
                                    Whether this container has a read-only root filesystem.
                                    Default is false.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  type: boolean
                                runAsGroup:
                                  description: |-
                                    The GID to run the entrypoint of the container process.
                                    Uses runtime default if unset.
                                    May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  format: int64
                                  type: integer
                                runAsNonRoot:
                                  description: |-
                                    Indicates that the container must run as a non-root user.
                                    If true, the Kubelet will validate the image at runtime to ensure that it
                                    does not run as UID 0 (root) and fail to start the container if it does.
                                    If unset or false, no such validation will be performed.
                                    May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                  type: boolean
                                runAsUser:
                                  description: |-
                                    The UID to run the entrypoint of the container process.
                                    Defaults to user specified in image metadata if unspecified.
                                    May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  format: int64
                                  type: integer
                                seLinuxOptions:
                                  description: |-
                                    The SELinux context to be applied to the container.
                                    If unspecified, the container runtime will allocate a random SELinux context for each
                                    container.  May also be set in PodSecurityContext.  If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    level:
                                      description: Level is SELinux level label that
                                        applies to the container.
                                      type: string
                                    role:
                                      description: Role is a SELinux role label that
                                        applies to the container.
                                      type: string
                                    type:
                                      description: Type is a SELinux type label that
                                        applies to the container.
                                      type: string
                                    user:
                                      description: User is a SELinux user label that
                                        applies to the container.
                                      type: string
                                  type: object
                                seccompProfile:
                                  description: |-
                                    The seccomp options to use by this container. If seccomp options are
                                    provided at both the pod & container level, the container options
                                    override the pod options.
                                    Note that this field cannot be set when spec.os.name is windows.
                                  properties:
                                    localhostProfile:
                                      description: |-
                                        localhostProfile indicates a profile defined in a file on the node should be used.
                                        The profile must be preconfigured on the node to work.
                                        Must be a descending path, relative to the kubelet's configured seccomp profile location.
                                        Must be set if type is "Localhost". Must NOT be set for any other type.
                                      type: string
                                    type:
                                      description: |-
                                        type indicates which kind of seccomp profile will be applied.
                                        Valid options are:

                                        Localhost - a profile defined in a file on the node should be used.
                                        RuntimeDefault - the container runtime default profile should be used.
                                        Unconfined - no profile should be applied.
                                      type: string
                                  required:
                                  - type
                                  type: object
                                windowsOptions:
                                  description: |-
                                    The Windows specific settings applied to all containers.
                                    If unspecified, the options from the PodSecurityContext will be used.
                                    If set in both SecurityContext and PodSecurityContext, the value specified in SecurityContext takes precedence.
                                    Note that this field cannot be set when spec.os.name is linux.
                                  properties:
                                    gmsaCredentialSpec:
                                      description: |-
                                        GMSACredentialSpec is where the GMSA admission webhook
                                        (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the
                                        GMSA credential spec named by the GMSACredentialSpecName field.
                                      type: string
                                    gmsaCredentialSpecName:
                                      description: GMSACredentialSpecName is the name
                                        of the GMSA credential spec to use.
                                      type: string
                                    hostProcess:
                                      description: |-
                                        HostProcess determines if a container should be run as a 'Host Process' container.
                                        All of a Pod's containers must have the same effective HostProcess value
                                        (it is not allowed to have a mix of HostProcess containers and non-HostProcess containers).
                                        In addition, if HostProcess is true then HostNetwork must also be set to true.
                                      type: boolean
                                    runAsUserName:
                                      description: |-
                                        The UserName in Windows to run the entrypoint of the container process.
                                        Defaults to the user specified in image metadata if unspecified.
                                        May also be set in PodSecurityContext. If set in both SecurityContext and
                                        PodSecurityContext, the value specified in SecurityContext takes precedence.
                                      type: string
                                  type: object
                              type: object
                            serviceAccountName:
                              description: |-
                                ServiceAccountName names the ServiceAccount that the pod runs as. The default is that of the inherited pod
                                template, or the namespace's default ServiceAccount.
                              maxLength: 253
                              type: string
                          type: object
                        timeout:
                          description: |-
                            Timeout limits one attempt of the step. The default is 30s for http, and no limit for gate and check. For run,
                            and for each object of the other actions, the default is the Application's spec.timeout. An analysis is
                            inconclusive at its timeout, whose default is spec.timeout or twice the analysis's for, whichever is longer.
                          type: string
                          x-kubernetes-validations:
                          - message: must be a positive duration, such as 10m
                            rule: duration(self) > duration('0s')
                        traffic:
                          description: |-
                            Traffic starts the new version of each changed Deployment beside the stable version, and sends it a share of
                            the requests.
                          properties:
                            headers:
                              additionalProperties:
                                type: string
                              description: |-
                                Headers sends the new version every request that has all of these header values, whatever the weight. It
                                requires the GatewayAPI, Istio or Ingress router.
                              type: object
                            replicas:
                              anyOf:
                              - type: integer
                              - type: string
                              description: |-
                                Replicas is the new version's number of pods, or a percentage of its full size, such as "100%". By default it
                                is proportional to weight, and at least 1.
                              x-kubernetes-int-or-string: true
                            weight:
                              description: |-
                                Weight is the percentage of all requests that the new version receives. 100 means all requests that do not go
                                to a pinned release. The default is 0.
                              format: int32
                              maximum: 100
                              minimum: 0
                              type: integer
                          type: object
                        wait:
                          description: Wait waits for a fixed time, until objects
                            outside the application are ready, or both.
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
                          description: |-
                            When is a CEL expression, such as !release.first. The step is skipped if it is false. By default the step
                            always runs.
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              notify:
                description: |-
                  Notify lists the webhooks to call when a release starts, waits, completes or fails, or when the application's
                  health or drift changes.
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
                  OnFailure says what happens when a release fails. Rollback restores the last release that completed. Hold
                  leaves the failed release's objects in the cluster for inspection. The default is Rollback.
                enum:
                - Rollback
                - Hold
                type: string
              patches:
                description: |-
                  Patches change the rendered objects of all sources, including their hooks. They are applied in order, and before
                  spec.source.images.
                items:
                  description: Patch changes rendered objects. It has the format of
                    an entry of a kustomization's patches.
                  properties:
                    options:
                      description: Options let a strategic merge patch change the
                        name or the kind of its target.
                      properties:
                        allowKindChange:
                          description: AllowKindChange gives the target the kind that
                            is in the patch. The default is false.
                          type: boolean
                        allowNameChange:
                          description: AllowNameChange gives the target the name that
                            is in the patch. The default is false.
                          type: boolean
                      type: object
                    patch:
                      description: Patch is a strategic merge patch, or a list of
                        JSON Patch (RFC 6902) operations, as YAML or JSON text.
                      type: string
                    path:
                      description: |-
                        Path is a file that holds the patch, relative to the file that holds this Application. Only the sluice command can
                        read it: the API server rejects an Application that sets path.
                      type: string
                    target:
                      description: |-
                        Target selects the objects to patch. A JSON Patch needs it. By default a strategic merge patch applies to the object
                        that has its kind and name. A patch that matches no object is an error.
                      properties:
                        annotationSelector:
                          description: AnnotationSelector has the syntax of a label
                            selector, and matches the object's annotations.
                          type: string
                        group:
                          description: Group matches the object's API group.
                          type: string
                        kind:
                          description: Kind matches the object's kind.
                          type: string
                        labelSelector:
                          description: LabelSelector is a label selector, such as
                            tier=db.
                          type: string
                        name:
                          description: Name matches the object's name.
                          type: string
                        namespace:
                          description: Namespace matches the object's namespace, which
                            by default is the Application's.
                          type: string
                        version:
                          description: Version matches the object's API version, without
                            its group.
                          type: string
                      type: object
                  type: object
                  x-kubernetes-validations:
                  - message: 'only sluice deploy can read path: run it on this file,
                      or use what `sluice render --application` prints'
                    rule: '!has(self.path)'
                  - message: set patch
                    rule: has(self.path) || has(self.patch)
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              patience:
                description: |-
                  Patience is the failure grace period: how long a release tolerates a failure that may resolve itself, such as
                  an image pull error or a crash loop. The period restarts whenever the release makes progress. It is also how long
                  the application may be degraded before the controller sets its Ready condition to false. The default is 30s.
                type: string
                x-kubernetes-validations:
                - message: must be a duration, such as 30s
                  rule: duration(self) >= duration('0s')
              promotion:
                description: |-
                  Promotion says whether a release goes from step to step by itself. Manual pauses each release after its first
                  step, until `sluice promote` is run or the Release's spec.targetStep is changed. The default is Automatic.
                enum:
                - Automatic
                - Manual
                type: string
              readiness:
                description: |-
                  Readiness holds custom rules that decide when the objects of a kind are ready or have failed. Kinds without a
                  rule are judged by Sluice's built-in rules.
                items:
                  description: |-
                    ReadinessRule decides when the objects of one kind are ready or have failed. Its CEL expressions read the
                    object as self.
                  properties:
                    failed:
                      description: |-
                        Failed is a CEL expression that is true when the object, self, has failed permanently. It is evaluated before
                        ready, and fails the release at once.
                      type: string
                    group:
                      description: Group is the API group of the objects, such as
                        example.io. The default is the core group.
                      type: string
                    kind:
                      description: Kind is the kind of the objects, such as Queue.
                      minLength: 1
                      type: string
                    ready:
                      description: |-
                        Ready is a CEL expression that is true when the object, self, is ready, as in self.status.brokers >=
                        self.spec.brokers. By default Sluice's built-in rules decide.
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
                  RevisionHistoryLimit is how many Releases are kept, and how many Runs. The newest release, the last release
                  that completed, the release that a rollback would return to, and releases named in spec.traffic.pins are always
                  kept. The default is 10.
                format: int32
                minimum: 0
                type: integer
              serviceAccountName:
                description: |-
                  ServiceAccountName hands the application to the Sluice controller, which then runs its releases by
                  impersonating this ServiceAccount of the Application's namespace. By default the controller ignores the
                  Application, and a release advances only while a sluice command is running.
                maxLength: 253
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
              skipWait:
                description: |-
                  SkipWait lists objects, as kind/name, that a release applies without waiting for them to become ready. By
                  default a release waits for every object.
                items:
                  type: string
                type: array
                x-kubernetes-list-type: atomic
              source:
                description: |-
                  Source says where the application's objects come from: manifests, a kustomization, a Helm chart or an
                  OpenShift Template. Beside sources, it may set only images and resolveImages, which then apply to all of them.
                properties:
                  chart:
                    description: Chart refers to a Helm chart in an HTTP repository
                      or an OCI registry.
                    properties:
                      name:
                        description: Name is the chart's name in the repository.
                        minLength: 1
                        type: string
                      plainHTTP:
                        description: PlainHTTP connects to an OCI registry without
                          TLS. The default is false.
                        type: boolean
                      repo:
                        description: |-
                          Repo is the URL of an HTTP chart repository, or of the path in an OCI registry that holds the chart, as in
                          oci://HOST/charts.
                        minLength: 1
                        type: string
                      secretRef:
                        description: |-
                          SecretRef names a Secret with the repository's credentials: the keys username and password, or
                          .dockerconfigjson. For TLS it may also have ca.crt, tls.crt and tls.key.
                        properties:
                          name:
                            description: Name is the name of the Secret, in the Application's
                              namespace.
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      version:
                        description: |-
                          Version is the chart's version, or a range such as 1.4.x. The default is the newest version that is not a
                          pre-release.
                        type: string
                    required:
                    - name
                    - repo
                    type: object
                  images:
                    additionalProperties:
                      type: string
                    description: |-
                      Images replaces container images in the rendered objects. Each key is a container's name, or an image's name
                      without its tag. Each value is the image to use instead.
                    type: object
                  inline:
                    description: Inline holds manifests, or an OpenShift Template,
                      as YAML or JSON text.
                    type: string
                  parameters:
                    additionalProperties:
                      type: string
                    description: |-
                      Parameters sets the parameters of an OpenShift Template, by name. The others take their defaults from the
                      Template.
                    type: object
                  path:
                    description: |-
                      Path is a manifest file, a directory of manifests, a kustomization, a Helm chart or an OpenShift Template,
                      relative to the file that holds this Application. Only the sluice command can read it: the API server rejects
                      an Application that sets path.
                    type: string
                  resolveImages:
                    description: |-
                      ResolveImages looks up the digest of each image's tag when a release is created, and deploys that digest. The
                      default is false.
                    type: boolean
                  upload:
                    description: |-
                      Upload is the digest of the local files, values and parameters that `sluice deploy` stored in Secrets. The
                      command sets it; do not set it by hand. It is ignored if inline is set.
                    maxLength: 63
                    pattern: ^v[0-9]+-[0-9a-f]+$
                    type: string
                  values:
                    description: Values holds Helm values. They override those of
                      valuesFrom and valuesFiles.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  valuesFiles:
                    description: |-
                      ValuesFiles lists files of Helm values, relative to the file that holds this Application. Later files override
                      earlier ones. Only the sluice command can read them: the API server rejects an Application that sets
                      valuesFiles.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  valuesFrom:
                    description: |-
                      ValuesFrom reads Helm values from Secrets and ConfigMaps in the Application's namespace. Later entries
                      override earlier ones, and valuesFiles and values override them all.
                    items:
                      description: ValuesSource refers to a file of Helm values in
                        a Secret or ConfigMap of the Application's namespace.
                      properties:
                        configMapKeyRef:
                          description: ConfigMapKeyRef reads Helm values from one
                            key of a ConfigMap. Set either secretKeyRef or configMapKeyRef.
                          properties:
                            key:
                              description: Key is the key that holds the Helm values.
                                The default is values.yaml.
                              type: string
                            name:
                              description: Name is the name of the Secret or ConfigMap,
                                in the Application's namespace.
                              minLength: 1
                              type: string
                            optional:
                              description: Optional allows the Secret or ConfigMap,
                                or its key, to be missing. The default is false.
                              type: boolean
                          required:
                          - name
                          type: object
                        secretKeyRef:
                          description: SecretKeyRef reads Helm values from one key
                            of a Secret. Set either secretKeyRef or configMapKeyRef.
                          properties:
                            key:
                              description: Key is the key that holds the Helm values.
                                The default is values.yaml.
                              type: string
                            name:
                              description: Name is the name of the Secret or ConfigMap,
                                in the Application's namespace.
                              minLength: 1
                              type: string
                            optional:
                              description: Optional allows the Secret or ConfigMap,
                                or its key, to be missing. The default is false.
                              type: boolean
                          required:
                          - name
                          type: object
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of secretKeyRef and configMapKeyRef
                        rule: has(self.secretKeyRef) != has(self.configMapKeyRef)
                    maxItems: 50
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
                x-kubernetes-validations:
                - message: 'only sluice deploy can read path and valuesFiles: run
                    it on this file, or use what `sluice render --application` prints'
                  rule: '!has(self.path) && !has(self.valuesFiles)'
              sources:
                description: |-
                  Sources combines several charts, kustomizations and directories of manifests into one release, with one order and one
                  rollback. Use either source or sources.
                items:
                  description: NamedSource is one of an application's several sources.
                    It has the fields of a Source, which apply to it alone.
                  properties:
                    chart:
                      description: Chart refers to a Helm chart in an HTTP repository
                        or an OCI registry.
                      properties:
                        name:
                          description: Name is the chart's name in the repository.
                          minLength: 1
                          type: string
                        plainHTTP:
                          description: PlainHTTP connects to an OCI registry without
                            TLS. The default is false.
                          type: boolean
                        repo:
                          description: |-
                            Repo is the URL of an HTTP chart repository, or of the path in an OCI registry that holds the chart, as in
                            oci://HOST/charts.
                          minLength: 1
                          type: string
                        secretRef:
                          description: |-
                            SecretRef names a Secret with the repository's credentials: the keys username and password, or
                            .dockerconfigjson. For TLS it may also have ca.crt, tls.crt and tls.key.
                          properties:
                            name:
                              description: Name is the name of the Secret, in the
                                Application's namespace.
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        version:
                          description: |-
                            Version is the chart's version, or a range such as 1.4.x. The default is the newest version that is not a
                            pre-release.
                          type: string
                      required:
                      - name
                      - repo
                      type: object
                    images:
                      additionalProperties:
                        type: string
                      description: |-
                        Images replaces container images in the rendered objects. Each key is a container's name, or an image's name
                        without its tag. Each value is the image to use instead.
                      type: object
                    inline:
                      description: Inline holds manifests, or an OpenShift Template,
                        as YAML or JSON text.
                      type: string
                    name:
                      description: Name identifies the source in messages and in flags,
                        as in --set NAME.image.tag=2. It must be unique.
                      maxLength: 53
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    parameters:
                      additionalProperties:
                        type: string
                      description: |-
                        Parameters sets the parameters of an OpenShift Template, by name. The others take their defaults from the
                        Template.
                      type: object
                    path:
                      description: |-
                        Path is a manifest file, a directory of manifests, a kustomization, a Helm chart or an OpenShift Template,
                        relative to the file that holds this Application. Only the sluice command can read it: the API server rejects
                        an Application that sets path.
                      type: string
                    releaseName:
                      description: |-
                        ReleaseName is what the source's chart sees as .Release.Name, and the name of the Helm release that it adopts. The
                        default is the Application's name, a dash and the source's name.
                      maxLength: 53
                      type: string
                    resolveImages:
                      description: |-
                        ResolveImages looks up the digest of each image's tag when a release is created, and deploys that digest. The
                        default is false.
                      type: boolean
                    upload:
                      description: |-
                        Upload is the digest of the local files, values and parameters that `sluice deploy` stored in Secrets. The
                        command sets it; do not set it by hand. It is ignored if inline is set.
                      maxLength: 63
                      pattern: ^v[0-9]+-[0-9a-f]+$
                      type: string
                    values:
                      description: Values holds Helm values. They override those of
                        valuesFrom and valuesFiles.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    valuesFiles:
                      description: |-
                        ValuesFiles lists files of Helm values, relative to the file that holds this Application. Later files override
                        earlier ones. Only the sluice command can read them: the API server rejects an Application that sets
                        valuesFiles.
                      items:
                        type: string
                      type: array
                      x-kubernetes-list-type: atomic
                    valuesFrom:
                      description: |-
                        ValuesFrom reads Helm values from Secrets and ConfigMaps in the Application's namespace. Later entries
                        override earlier ones, and valuesFiles and values override them all.
                      items:
                        description: ValuesSource refers to a file of Helm values
                          in a Secret or ConfigMap of the Application's namespace.
                        properties:
                          configMapKeyRef:
                            description: ConfigMapKeyRef reads Helm values from one
                              key of a ConfigMap. Set either secretKeyRef or configMapKeyRef.
                            properties:
                              key:
                                description: Key is the key that holds the Helm values.
                                  The default is values.yaml.
                                type: string
                              name:
                                description: Name is the name of the Secret or ConfigMap,
                                  in the Application's namespace.
                                minLength: 1
                                type: string
                              optional:
                                description: Optional allows the Secret or ConfigMap,
                                  or its key, to be missing. The default is false.
                                type: boolean
                            required:
                            - name
                            type: object
                          secretKeyRef:
                            description: SecretKeyRef reads Helm values from one key
                              of a Secret. Set either secretKeyRef or configMapKeyRef.
                            properties:
                              key:
                                description: Key is the key that holds the Helm values.
                                  The default is values.yaml.
                                type: string
                              name:
                                description: Name is the name of the Secret or ConfigMap,
                                  in the Application's namespace.
                                minLength: 1
                                type: string
                              optional:
                                description: Optional allows the Secret or ConfigMap,
                                  or its key, to be missing. The default is false.
                                type: boolean
                            required:
                            - name
                            type: object
                        type: object
                        x-kubernetes-validations:
                        - message: set exactly one of secretKeyRef and configMapKeyRef
                          rule: has(self.secretKeyRef) != has(self.configMapKeyRef)
                      maxItems: 50
                      type: array
                      x-kubernetes-list-type: atomic
                  required:
                  - name
                  type: object
                  x-kubernetes-validations:
                  - message: set one of inline, chart and upload
                    rule: has(self.path) || has(self.inline) || has(self.upload) ||
                      has(self.chart)
                  - message: 'only sluice deploy can read path and valuesFiles: run
                      it on this file, or use what `sluice render --application` prints'
                    rule: '!has(self.path) && !has(self.valuesFiles)'
                maxItems: 20
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
              steps:
                description: |-
                  Steps are what each release does, in order, between its pre and post hooks. If no step is an apply or traffic
                  step, all objects are applied before the first step. By default a release applies all objects in dependency
                  order and waits until they are ready.
                items:
                  description: |-
                    Step is one unit of work in a release, hook or flow. It has a name and exactly one action: apply, run, http,
                    gate, wait, check, analysis, traffic or flow. For example, {name: qa, gate: {}} waits for one approval.
                  properties:
                    analysis:
                      description: |-
                        Analysis compares the errors, latency and restarts of the new pods with those of the current version's pods, and
                        fails if the new ones are worse. It needs no metrics system and no thresholds.
                      properties:
                        errors:
                          description: Errors says which counter counts requests,
                            and which of its series are errors.
                          properties:
                            bad:
                              description: |-
                                Bad holds the label matchers that select the errors among the counter's series, such as code=~"5..". The default
                                is an HTTP status of 5xx, or a gRPC code for a server error.
                              type: string
                            metric:
                              description: |-
                                Metric is the name of a counter of requests, and may have label matchers, as in jobs_total{queue="mail"}. By
                                default Sluice looks for the names that common libraries and proxies use.
                              type: string
                          type: object
                        every:
                          description: Every is the interval between scrapes. The
                            default is 5s.
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration of 1s or more
                            rule: duration(self) >= duration('1s')
                        for:
                          description: For is the minimum duration of an analysis
                            that passes. It may fail sooner. The default is 1m.
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration, such as 2m
                            rule: duration(self) >= duration('0s')
                        latency:
                          description: Latency says which histogram measures the duration
                            of requests.
                          properties:
                            histogram:
                              description: |-
                                Histogram is the name of a histogram of request durations, and may have label matchers. The default is the
                                histogram that belongs to the counter of requests, if the pods have one.
                              type: string
                            ignore:
                              description: Ignore leaves latency out of the analysis.
                                The default is false.
                              type: boolean
                          type: object
                        maxErrorRate:
                          description: |-
                            MaxErrorRate is the highest share of errors that the candidate may have, whatever the current version's share
                            is. For example, 0.05 means 5%. By default there is no such limit.
                          maximum: 1
                          minimum: 0
                          type: number
                        objects:
                          description: |-
                            Objects limits the analysis to some workloads, as kind/name. The default is every workload that has two versions
                            running at this step.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        onInconclusive:
                          description: |-
                            OnInconclusive says what happens if there is no verdict at the step's timeout. Wait asks a person to approve or
                            reject the step, like a gate, and Abort fails the step. The default is Wait.
                          enum:
                          - Wait
                          - Abort
                          type: string
                        path:
                          description: |-
                            Path is the HTTP path of the metrics. The default is the annotation prometheus.io/path, or else the first that
                            works of /metrics, /actuator/prometheus, /q/metrics and /stats/prometheus.
                          type: string
                        port:
                          description: |-
                            Port is the pods' port that serves metrics. The default is the annotation prometheus.io/port, or else whichever
                            of the pod's ports serves them.
                          format: int32
                          maximum: 65535
                          minimum: 1
                          type: integer
                        prometheus:
                          description: Prometheus is the URL of a Prometheus server
                            to read the pods' metrics from, instead of scraping the
                            pods.
                          type: string
                        secretRef:
                          description: |-
                            SecretRef names a Secret whose keys and values are sent to Prometheus as HTTP headers, such as Authorization.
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
                        warmup:
                          description: Warmup is how long requests are not counted
                            at the start of the step. The default is 10s.
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration, such as 30s
                            rule: duration(self) >= duration('0s')
                      type: object
                    apply:
                      description: |-
                        Apply applies some of the application's objects, with their dependencies, and waits until they are ready. An
                        empty apply, {}, applies all objects that no earlier step has applied.
                      properties:
                        objects:
                          description: Objects lists the objects to apply, as kind/name.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        selector:
                          description: Selector is a label selector, such as tier=db,
                            that chooses the objects to apply.
                          type: string
                        updated:
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            Updated makes the step update only this many pods of each StatefulSet, DaemonSet or Deployment that it names, as a
                            number or a percentage such as "25%". A later step, or the end of the release, updates the rest. By default all
                            pods are updated.
                          x-kubernetes-int-or-string: true
                      type: object
                    background:
                      description: |-
                        Background starts the next step without waiting for this one. The release waits for background steps before
                        its post hooks. The default is false.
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
                        FailurePolicy says what happens if the step fails. Abort fails the release, Retry runs the step again, and
                        Ignore continues with the next step. The default is Abort.
                      enum:
                      - Abort
                      - Retry
                      - Ignore
                      type: string
                    flow:
                      description: Flow runs the steps of the named entry of spec.flows
                        at this point.
                      type: string
                    gate:
                      description: |-
                        Gate waits for approval, such as by `sluice approve`. One rejection fails the step. Anyone who can edit the
                        Application can bypass its gates.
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
                      description: |-
                        HTTP sends an HTTP request. The request may be sent more than once, always with the same Idempotency-Key
                        header.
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
                        and statuses. It must be unique in its list.
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                      type: string
                    retries:
                      description: 'Retries is how many more attempts a failed step
                        gets. It requires failurePolicy: Retry. The default is 3.'
                      format: int32
                      maximum: 1000
                      minimum: 0
                      type: integer
                    run:
                      description: Run runs a container to completion, as a Job.
                      properties:
                        args:
                          description: Args replaces the container's arguments. They
                            may contain ${{ }} expressions.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        command:
                          description: Command replaces the container's command. The
                            default is the inherited container's, or the image's entrypoint.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        container:
                          description: |-
                            Container names the container to run from the inherited pod template. The default is the pod's default
                            container.
                          type: string
                        env:
                          description: Env adds environment variables to those of
                            the inherited container. Values may contain ${{ }} expressions.
                          items:
                            description: EnvVar represents an environment variable
                              present in a Container.
                            properties:
                              name:
                                description: |-
                                  Name of the environment variable.
                                  May consist of any printable ASCII characters except '='.
                                type: string
                              value:
                                description: |-
                                  Variable references $(VAR_NAME) are expanded
                                  using the previously defined environment variables in the container and
                                  any service environment variables. If a variable cannot be resolved,
                                  the reference in the input string will be unchanged. Double $$ are reduced
                                  to a single $, which allows for escaping the $(VAR_NAME) syntax: i.e.
                                  "$$(VAR_NAME)" will produce the string literal "$(VAR_NAME)".
                                  Escaped references will never be expanded, regardless of whether the variable
                                  exists or not.
                                  Defaults to "".
                                type: string
                              valueFrom:
                                description: Source for the environment variable's
                                  value. Cannot be used if value is not empty.
                                properties:
                                  configMapKeyRef:
                                    description: Selects a key of a ConfigMap.
                                    properties:
                                      key:
                                        description: |-
                                          The key to select from the ConfigMap's Data field.
                                          Keys in the BinaryData field are not currently propagated to container env vars.
                                        type: string
                                      name:
                                        default: ""
                                        description: |-
                                          Name of the referent.
                                          This field is effectively required, but due to backwards compatibility is
                                          allowed to be empty. Instances of this type with an empty value here are
                                          almost certainly wrong.
                                          More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                        type: string
                                      optional:
                                        description: Specify whether the ConfigMap
                                          or its key must be defined
                                        type: boolean
                                    required:
                                    - key
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  fieldRef:
                                    description: |-
                                      Selects a field of the pod: supports metadata.name, metadata.namespace, `metadata.labels['<KEY>']`, `metadata.annotations['<KEY>']`,
                                      spec.nodeName, spec.serviceAccountName, status.hostIP, status.podIP, status.podIPs.
                                    properties:
                                      apiVersion:
                                        description: Version of the schema the FieldPath
                                          is written in terms of, defaults to "v1".
                                        type: string
                                      fieldPath:
                                        description: Path of the field to select in
                                          the specified API version.
                                        type: string
                                    required:
                                    - fieldPath
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  fileKeyRef:
                                    description: |-
                                      FileKeyRef selects a key of the env file.
                                      Requires the EnvFiles feature gate to be enabled.
                                    properties:
                                      key:
                                        description: |-
                                          The key within the env file. An invalid key will prevent the pod from starting.
                                          The keys defined within a source may consist of any printable ASCII characters except '='.
                                          During Alpha stage of the EnvFiles feature gate, the key size is limited to 128 characters.
                                        type: string
                                      optional:
                                        default: false
                                        description: |-
                                          Specify whether the file or its key must be defined. If the file or key
                                          does not exist, then the env var is not published.
                                          If optional is set to true and the specified key does not exist,
                                          the environment variable will not be set in the Pod's containers.

                                          If optional is set to false and the specified key does not exist,
                                          an error will be returned during Pod creation.
                                        type: boolean
                                      path:
                                        description: |-
                                          The path within the volume from which to select the file.
                                          Must be relative and may not contain the '..' path or start with '..'.
                                        type: string
                                      volumeName:
                                        description: The name of the volume mount
                                          containing the env file.
                                        type: string
                                    required:
                                    - key
                                    - path
                                    - volumeName
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  resourceFieldRef:
                                    description: |-
                                      Selects a resource of the container: only resources limits and requests
                                      (limits.cpu, limits.memory, limits.ephemeral-storage, requests.cpu, requests.memory and requests.ephemeral-storage) are currently supported.
                                    properties:
                                      containerName:
                                        description: 'Container name: required for
                                          volumes, optional for env vars'
                                        type: string
                                      divisor:
                                        anyOf:
                                        - type: integer
                                        - type: string
                                        description: Specifies the output format of
                                          the exposed resources, defaults to "1"
                                        pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                        x-kubernetes-int-or-string: true
                                      resource:
                                        description: 'Required: resource to select'
                                        type: string
                                    required:
                                    - resource
                                    type: object
                                    x-kubernetes-map-type: atomic
                                  secretKeyRef:
                                    description: Selects a key of a secret in the
                                      pod's namespace
                                    properties:
                                      key:
                                        description: The key of the secret to select
                                          from.  Must be a valid secret key.
                                        type: string
                                      name:
                                        default: ""
                                        description: |-
                                          Name of the referent.
                                          This field is effectively required, but due to backwards compatibility is
                                          allowed to be empty. Instances of this type with an empty value here are
                                          almost certainly wrong.
                                          More info: https://kubernetes.io/docs/concepts/overview/working-with-objects/names/#names
                                        type: string
                                      optional:
                                        description: Specify whether the Secret or
                                          its key must be defined
                                        type: boolean
                                    required:
                                    - key
                                    type: object
                                    x-kubernetes-map-type: atomic
                                type: object
                            required:
                            - name
                            type: object
                          type: array
                          x-kubernetes-list-type: atomic
                        from:
                          description: |-
                            From names one of the application's workloads, as kind/name. The Job inherits that workload's pod template
                            from the new release: its image, environment, volumes and ServiceAccount.
                          type: string
                        image:
                          description: |-
                            Image is the image to run. It is required without from; with from, the default is the inherited container's
                            image.
                          type: string
                        resources:
                          description: Resources replaces the container's requests
                            and limits. The default is those of the inherited container,
                            or none.
                          properties:
                            claims:
                              description: |-
                                Claims lists the names of resources, defined in spec.resourceClaims,
                                that are used by this container.

                                This field depends on the
                                DynamicResourceAllocation feature gate.

                                This field is immutable. It can only be set for containers.
                              items:
                                description: ResourceClaim references one entry in
                                  PodSpec.ResourceClaims.
                                properties:
                                  name:
                                    description: |-
                                      Name must match the name of one entry in pod.spec.resourceClaims of
                                      the Pod where this field is used. It makes that resource available
                                      inside a container.
                                    type: string
                                  request:
                                    description: |-
                                      Request is the name chosen for a request in the referenced claim.
                                      If empty, everything from the claim is made available, otherwise
                                      only the result of this request.
                                    type: string
                                required:
                                - name
                                type: object
                              type: array
                              x-kubernetes-list-map-keys:
                              - name
                              x-kubernetes-list-type: map
                            limits:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              description: |-
                                Limits describes the maximum amount of compute resources allowed.
                                More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                              type: object
                            requests:
                              additionalProperties:
                                anyOf:
                                - type: integer
                                - type: string
                                pattern: ^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$
                                x-kubernetes-int-or-string: true
                              description: |-
                                Requests describes the minimum amount of compute resources required.
                                If Requests is omitted for a container, it defaults to Limits if that is explicitly specified,
                                otherwise to an implementation-defined value. Requests cannot exceed Limits.
                                More info: https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/
                              type: object
                          type: object
                        securityContext:
                          description: |-
                            SecurityContext is the container's security context. With from, each field that it sets replaces that field of
                            the inherited container.
                          properties:
                            allowPrivilegeEscalation:
                              description: |-
                                AllowPrivilegeEscalation controls whether a process can gain more
                                privileges than its parent process. This bool directly controls if
                                the no_new_privs flag will be set on the container process.
                                AllowPrivilegeEscalation is true always when the container is:
                                1) run as Privileged
                                2) has CAP_SYS_ADMIN
                                Note that this field cannot be set when spec.os.name is windows.
                              type: boolean
                            appArmorProfile:
                              description: |-
                                appArmorProfile is the AppArmor options to use by this container. If set, this profile
                                overrides the pod's appArmorProfile.
                                Note that this field cannot be set when spec.os.name is windows.
                              properties:
                                localhostProfile:
                                  description: |-
                                    localhostProfile indicates a profile loaded on the node that should be used.
                                    The profile must be preconfigured on the node to work.
                                    Must match the loaded name of the profile.
                                    Must be set if and only if type is "Localhost".
                                  type: string
                                type:
                                  description: |-
                                    type indicates which kind of AppArmor profile will be applied.
                                    Valid options are:
                                      Localhost - a profile pre-loaded on the node.
                                      RuntimeDefault - the container runtime's default profile.
                                      Unconfined - no AppArmor enforcement.
                                  type: string
                              required:
                              - type
                              type: object
                            capabilities:
                              description: |-
                                The capabilities to add/drop when running containers.
                                Defaults to the default set of capabilities granted by the container runtime.
                                Note that this field cannot be set when spec.os.name is windows.
                              properties:
                                add:
                                  description: Added capabilities
                                  items:
                                    description: Capability represent POSIX capabilities
                                      type
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                                drop:
                                  description: Removed capabilities
                                  items:
                                    description: Capability represent POSIX capabilities
                                      type
                                    type: string
                                  type: array
                                  x-kubernetes-list-type: atomic
                              type: object
                            privileged:
                              description: |-
                                Run container in privileged mode.
                                Processes in privileged containers are essentially equivalent to root on the host.
                                Defaults to false.
                                Note that this field cannot be set when spec.os.name is windows.
                              type: boolean
                            procMount:
                              description: |-
                                procMount denotes the type of proc mount to use for the containers.
                                The default value is Default which uses the container runtime defaults for
                                readonly paths and masked paths.
                                Note that this field cannot be set when spec.os.name is windows.
                              type: string
                            readOnlyRootFilesystem:
                              description: |-
                                Whether this container has a read-only root filesystem.
                                Default is false.
                                Note that this field cannot be set when spec.os.name is windows.
                              type: boolean
                            runAsGroup:
                              description: |-
                                The GID to run the entrypoint of the container process.
                                Uses runtime default if unset.
                                May also be set in PodSecurityContext.  If set in both SecurityContext and
                                PodSecurityContext, the value specified in SecurityContext takes precedence.
                                Note that this field cannot be set when spec.os.name is windows.
                              format: int64
                              type: integer
                            runAsNonRoot:
                              description: |-
                                Indicates that the container must run as a non-root user.
                                If true, the Kubelet will validate the image at runtime to ensure that it
                                does not run as UID 0 (root) and fail to start the container if it does.
                                If unset or false, no such validation will be performed.
                                May also be set in PodSecurityContext.  If set in both SecurityContext and
                                PodSecurityContext, the value specified in SecurityContext takes precedence.
                              type: boolean
                            runAsUser:
                              description: |-
                                The UID to run the entrypoint of the container process.
                                Defaults to user specified in image metadata if unspecified.
                                May also be set in PodSecurityContext.  If set in both SecurityContext and
                                PodSecurityContext, the value specified in SecurityContext takes precedence.
                                Note that this field cannot be set when spec.os.name is windows.
                              format: int64
                              type: integer
                            seLinuxOptions:
                              description: |-
                                The SELinux context to be applied to the container.
                                If unspecified, the container runtime will allocate a random SELinux context for each
                                container.  May also be set in PodSecurityContext.  If set in both SecurityContext and
                                PodSecurityContext, the value specified in SecurityContext takes precedence.
                                Note that this field cannot be set when spec.os.name is windows.
                              properties:
                                level:
                                  description: Level is SELinux level label that applies
                                    to the container.
                                  type: string
                                role:
                                  description: Role is a SELinux role label that applies
                                    to the container.
                                  type: string
                                type:
                                  description: Type is a SELinux type label that applies
                                    to the container.
                                  type: string
                                user:
                                  description: User is a SELinux user label that applies
                                    to the container.
                                  type: string
                              type: object
                            seccompProfile:
                              description: |-
                                The seccomp options to use by this container. If seccomp options are
                                provided at both the pod & container level, the container options
                                override the pod options.
                                Note that this field cannot be set when spec.os.name is windows.
                              properties:
                                localhostProfile:
                                  description: |-
                                    localhostProfile indicates a profile defined in a file on the node should be used.
                                    The profile must be preconfigured on the node to work.
                                    Must be a descending path, relative to the kubelet's configured seccomp profile location.
                                    Must be set if type is "Localhost". Must NOT be set for any other type.
                                  type: string
                                type:
                                  description: |-
                                    type indicates which kind of seccomp profile will be applied.
                                    Valid options are:

                                    Localhost - a profile defined in a file on the node should be used.
                                    RuntimeDefault - the container runtime default profile should be used.
                                    Unconfined - no profile should be applied.
                                  type: string
                              required:
                              - type
                              type: object
                            windowsOptions:
                              description: |-
                                The Windows specific settings applied to all containers.
                                If unspecified, the options from the PodSecurityContext will be used.
                                If set in both SecurityContext and PodSecurityContext, the value specified in SecurityContext takes precedence.
                                Note that this field cannot be set when spec.os.name is linux.
                              properties:
                                gmsaCredentialSpec:
                                  description: |-
                                    GMSACredentialSpec is where the GMSA admission webhook
                                    (https://github.com/kubernetes-sigs/windows-gmsa) inlines the contents of the
                                    GMSA credential spec named by the GMSACredentialSpecName field.
                                  type: string
                                gmsaCredentialSpecName:
                                  description: GMSACredentialSpecName is the name
                                    of the GMSA credential spec to use.
                                  type: string
                                hostProcess:
                                  description: |-
                                    HostProcess determines if a container should be run as a 'Host Process' container.
                                    All of a Pod's containers must have the same effective HostProcess value
                                    (it is not allowed to have a mix of HostProcess containers and non-HostProcess containers).
                                    In addition, if HostProcess is true then HostNetwork must also be set to true.
                                  type: boolean
                                runAsUserName:
                                  description: |-
                                    The UserName in Windows to run the entrypoint of the container process.
                                    Defaults to the user specified in image metadata if unspecified.
                                    May also be set in PodSecurityContext. If set in both SecurityContext and
                                    PodSecurityContext, the value specified in SecurityContext takes precedence.
                                  type: string
                              type: object
                          type: object
                        serviceAccountName:
                          description: |-
                            ServiceAccountName names the ServiceAccount that the pod runs as. The default is that of the inherited pod
                            template, or the namespace's default ServiceAccount.
                          maxLength: 253
                          type: string
                      type: object
                    timeout:
                      description: |-
                        Timeout limits one attempt of the step. The default is 30s for http, and no limit for gate and check. For run,
                        and for each object of the other actions, the default is the Application's spec.timeout. An analysis is
                        inconclusive at its timeout, whose default is spec.timeout or twice the analysis's for, whichever is longer.
                      type: string
                      x-kubernetes-validations:
                      - message: must be a positive duration, such as 10m
                        rule: duration(self) > duration('0s')
                    traffic:
                      description: |-
                        Traffic starts the new version of each changed Deployment beside the stable version, and sends it a share of
                        the requests.
                      properties:
                        headers:
                          additionalProperties:
                            type: string
                          description: |-
                            Headers sends the new version every request that has all of these header values, whatever the weight. It
                            requires the GatewayAPI, Istio or Ingress router.
                          type: object
                        replicas:
                          anyOf:
                          - type: integer
                          - type: string
                          description: |-
                            Replicas is the new version's number of pods, or a percentage of its full size, such as "100%". By default it
                            is proportional to weight, and at least 1.
                          x-kubernetes-int-or-string: true
                        weight:
                          description: |-
                            Weight is the percentage of all requests that the new version receives. 100 means all requests that do not go
                            to a pinned release. The default is 0.
                          format: int32
                          maximum: 100
                          minimum: 0
                          type: integer
                      type: object
                    wait:
                      description: Wait waits for a fixed time, until objects outside
                        the application are ready, or both.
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
                      description: |-
                        When is a CEL expression, such as !release.first. The step is skipped if it is false. By default the step
                        always runs.
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              timeout:
                description: |-
                  Timeout is how long each object may take to become ready before the release fails. The annotation
                  sluice.dev/timeout overrides it for one object. The default is 10m.
                type: string
                x-kubernetes-validations:
                - message: must be a positive duration, such as 10m
                  rule: duration(self) > duration('0s')
              traffic:
                description: |-
                  Traffic configures how requests are split when several versions of a Deployment run side by side, as they do
                  during a canary.
                properties:
                  drain:
                    description: |-
                      Drain is how long Sluice allows for a routing change to reach all proxies. It is also how long a terminating
                      pod keeps serving, through a preStop sleep that Sluice adds. The default is 5s for Deployments that run as
                      versions (under traffic steps or pins); other workloads get the sleep only if drain is set. 0s turns off both.
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration, such as 5s
                      rule: duration(self) >= duration('0s')
                  pins:
                    description: |-
                      Pins lists earlier releases that keep running and serving a share of the requests, through later releases,
                      until they are removed from this list.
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
                  router:
                    description: |-
                      Router is the mechanism that splits requests: GatewayAPI (weights in an HTTPRoute or GRPCRoute), Istio
                      (weights in a VirtualService), Ingress (the canary annotations of ingress-nginx) or Service (the ratio of ready
                      pods). The default is Auto, which chooses for each Service according to the routes in the manifests that refer
                      to it, and never chooses Ingress.
                    enum:
                    - Auto
                    - Service
                    - GatewayAPI
                    - Istio
                    - Ingress
                    type: string
                type: object
              windows:
                description: |-
                  Windows are freeze windows: recurring periods during which no new release starts. They do not block a
                  rollback, or a release that is already in progress.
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
            type: object
            x-kubernetes-validations:
            - message: set sources, or set one of inline, chart and upload in source
              rule: has(self.sources) || has(self.source) && (has(self.source.path)
                || has(self.source.inline) || has(self.source.upload) || has(self.source.chart))
            - message: beside sources, source may set only images and resolveImages
              rule: '!has(self.sources) || !has(self.source) || !(has(self.source.inline)
                || has(self.source.chart) || has(self.source.values) || has(self.source.valuesFrom)
                || has(self.source.parameters))'
          status:
            default:
              observedGeneration: -1
            description: |-
              Status summarizes the application's Releases. Only if the controller manages the application does it also
              report the health and drift of the application's objects.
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

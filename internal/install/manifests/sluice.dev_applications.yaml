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
              adopt:
                description: Adopt takes over objects that exist and are no other
                  Application's, such as those of Helm or kubectl.
                type: boolean
              dependsOn:
                additionalProperties:
                  items:
                    type: string
                  type: array
                description: 'DependsOn adds edges: each key, as kind/name, is applied
                  once the objects that it lists are ready.'
                type: object
              flows:
                additionalProperties:
                  description: Steps run one after the other.
                  items:
                    description: Step has a name and exactly one action.
                    properties:
                      apply:
                        description: ApplyAction applies some objects and what they
                          need, and waits until they are ready. Empty, it takes all
                          that is left.
                        properties:
                          objects:
                            description: Objects are named as kind/name.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          selector:
                            description: Selector picks objects by their labels, as
                              in tier=db.
                            type: string
                        type: object
                      background:
                        description: Background lets the next step start at once.
                          The release waits for this one before its post hooks.
                        type: boolean
                      check:
                        description: CheckAction judges a Prometheus query again and
                          again.
                        properties:
                          every:
                            description: Every is the time between samples. The default
                              is a tenth of for, within 1s and 30s; with no for, it
                              is 10s.
                            type: string
                          failures:
                            description: Failures is how many bad samples are tolerated.
                            format: int32
                            minimum: 0
                            type: integer
                          for:
                            description: For is the time that good samples must cover.
                              The default is one sample.
                            type: string
                          max:
                            type: number
                          min:
                            type: number
                          prometheus:
                            description: Prometheus is the server's URL.
                            type: string
                          query:
                            description: Query must give one number.
                            type: string
                          secretRef:
                            description: SecretRef names a Secret whose keys are headers.
                            properties:
                              name:
                                minLength: 1
                                type: string
                            required:
                            - name
                            type: object
                        required:
                        - prometheus
                        - query
                        type: object
                      failurePolicy:
                        description: FailurePolicy says what a failure of the step
                          leads to. The default is Abort.
                        enum:
                        - Abort
                        - Retry
                        - Ignore
                        type: string
                      flow:
                        description: Flow runs the named flow in this place.
                        type: string
                      gate:
                        description: GateAction waits for Signals.
                        properties:
                          approvers:
                            description: Approvers are user names, or group:NAME.
                              With none, anybody who may create a Signal is one.
                            items:
                              maxLength: 512
                              type: string
                            maxItems: 100
                            type: array
                            x-kubernetes-list-type: atomic
                          count:
                            description: Count is how many distinct approvers open
                              the gate. The default is 1.
                            format: int32
                            maximum: 20
                            minimum: 1
                            type: integer
                          handle:
                            description: Handle gives the gate a secret URL on the
                              controller. Each distinct id that posts to it counts
                              as an approver.
                            type: boolean
                        type: object
                      http:
                        description: HTTPAction calls a URL, at least once, with an
                          Idempotency-Key header.
                        properties:
                          body:
                            description: Body is text, or a map or list that is sent
                              as JSON.
                            x-kubernetes-preserve-unknown-fields: true
                          expect:
                            description: Expect is CEL over status, headers, body
                              and json. The default takes any 2xx.
                            type: string
                          headers:
                            additionalProperties:
                              type: string
                            type: object
                          method:
                            description: Method is GET, or POST if there is a body,
                              unless set.
                            type: string
                          secretRef:
                            description: SecretRef names a Secret whose keys and values
                              are more headers.
                            properties:
                              name:
                                minLength: 1
                                type: string
                            required:
                            - name
                            type: object
                          url:
                            type: string
                        required:
                        - url
                        type: object
                      name:
                        maxLength: 63
                        pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                        type: string
                      retries:
                        description: Retries is how often Retry tries again. The default
                          is 3.
                        format: int32
                        maximum: 1000
                        minimum: 0
                        type: integer
                      run:
                        description: RunAction runs a Job.
                        properties:
                          args:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          command:
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                          container:
                            description: Container is the one of that template to
                              run. The default is the pod's default container.
                            type: string
                          env:
                            description: Env is as in a container, and is added to
                              what is inherited.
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
                            description: From names a workload, as kind/name, whose
                              whole new pod template the Job inherits.
                            type: string
                          image:
                            type: string
                        type: object
                      timeout:
                        description: |-
                          Timeout bounds one attempt. The default is 30s for a call, none for a gate or a check,
                          and the Application's for a run and for each object of the other steps.
                        type: string
                        x-kubernetes-validations:
                        - message: must be a positive duration, such as 10m
                          rule: duration(self) > duration('0s')
                      traffic:
                        description: TrafficAction sends a share of requests to the
                          new version.
                        properties:
                          headers:
                            additionalProperties:
                              type: string
                            description: Headers sends it the requests that have all
                              of these values, whatever the weight.
                            type: object
                          replicas:
                            anyOf:
                            - type: integer
                            - type: string
                            description: Replicas is its number of pods, or a percentage
                              of its full size. The default follows the weight.
                            x-kubernetes-int-or-string: true
                          weight:
                            description: Weight is its percentage of all requests.
                              100 is all that is not pinned.
                            format: int32
                            maximum: 100
                            minimum: 0
                            type: integer
                        type: object
                      wait:
                        description: WaitAction waits for a time, for objects that
                          are not the application's, or both.
                        properties:
                          for:
                            type: string
                            x-kubernetes-validations:
                            - message: must be a duration, such as 5m
                              rule: duration(self) >= duration('0s')
                          objects:
                            description: Objects are named as kind/name, in the Application's
                              namespace.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        type: object
                      when:
                        description: When is CEL. The step is skipped if it is false.
                        type: string
                    required:
                    - name
                    type: object
                  maxItems: 100
                  type: array
                  x-kubernetes-list-type: atomic
                description: Flows are named lists of steps, for use in other lists
                  and by sluice run.
                maxProperties: 50
                type: object
              hooks:
                description: Hooks are steps at fixed moments of an application's
                  life.
                properties:
                  delete:
                    description: Delete runs before the application's objects are
                      deleted.
                    items:
                      description: Step has a name and exactly one action.
                      properties:
                        apply:
                          description: ApplyAction applies some objects and what they
                            need, and waits until they are ready. Empty, it takes
                            all that is left.
                          properties:
                            objects:
                              description: Objects are named as kind/name.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            selector:
                              description: Selector picks objects by their labels,
                                as in tier=db.
                              type: string
                          type: object
                        background:
                          description: Background lets the next step start at once.
                            The release waits for this one before its post hooks.
                          type: boolean
                        check:
                          description: CheckAction judges a Prometheus query again
                            and again.
                          properties:
                            every:
                              description: Every is the time between samples. The
                                default is a tenth of for, within 1s and 30s; with
                                no for, it is 10s.
                              type: string
                            failures:
                              description: Failures is how many bad samples are tolerated.
                              format: int32
                              minimum: 0
                              type: integer
                            for:
                              description: For is the time that good samples must
                                cover. The default is one sample.
                              type: string
                            max:
                              type: number
                            min:
                              type: number
                            prometheus:
                              description: Prometheus is the server's URL.
                              type: string
                            query:
                              description: Query must give one number.
                              type: string
                            secretRef:
                              description: SecretRef names a Secret whose keys are
                                headers.
                              properties:
                                name:
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              type: object
                          required:
                          - prometheus
                          - query
                          type: object
                        failurePolicy:
                          description: FailurePolicy says what a failure of the step
                            leads to. The default is Abort.
                          enum:
                          - Abort
                          - Retry
                          - Ignore
                          type: string
                        flow:
                          description: Flow runs the named flow in this place.
                          type: string
                        gate:
                          description: GateAction waits for Signals.
                          properties:
                            approvers:
                              description: Approvers are user names, or group:NAME.
                                With none, anybody who may create a Signal is one.
                              items:
                                maxLength: 512
                                type: string
                              maxItems: 100
                              type: array
                              x-kubernetes-list-type: atomic
                            count:
                              description: Count is how many distinct approvers open
                                the gate. The default is 1.
                              format: int32
                              maximum: 20
                              minimum: 1
                              type: integer
                            handle:
                              description: Handle gives the gate a secret URL on the
                                controller. Each distinct id that posts to it counts
                                as an approver.
                              type: boolean
                          type: object
                        http:
                          description: HTTPAction calls a URL, at least once, with
                            an Idempotency-Key header.
                          properties:
                            body:
                              description: Body is text, or a map or list that is
                                sent as JSON.
                              x-kubernetes-preserve-unknown-fields: true
                            expect:
                              description: Expect is CEL over status, headers, body
                                and json. The default takes any 2xx.
                              type: string
                            headers:
                              additionalProperties:
                                type: string
                              type: object
                            method:
                              description: Method is GET, or POST if there is a body,
                                unless set.
                              type: string
                            secretRef:
                              description: SecretRef names a Secret whose keys and
                                values are more headers.
                              properties:
                                name:
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              type: object
                            url:
                              type: string
                          required:
                          - url
                          type: object
                        name:
                          maxLength: 63
                          pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                          type: string
                        retries:
                          description: Retries is how often Retry tries again. The
                            default is 3.
                          format: int32
                          maximum: 1000
                          minimum: 0
                          type: integer
                        run:
                          description: RunAction runs a Job.
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            container:
                              description: Container is the one of that template to
                                run. The default is the pod's default container.
                              type: string
                            env:
                              description: Env is as in a container, and is added
                                to what is inherited.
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
                              description: From names a workload, as kind/name, whose
                                whole new pod template the Job inherits.
                              type: string
                            image:
                              type: string
                          type: object
                        timeout:
                          description: |-
                            Timeout bounds one attempt. The default is 30s for a call, none for a gate or a check,
                            and the Application's for a run and for each object of the other steps.
                          type: string
                          x-kubernetes-validations:
                          - message: must be a positive duration, such as 10m
                            rule: duration(self) > duration('0s')
                        traffic:
                          description: TrafficAction sends a share of requests to
                            the new version.
                          properties:
                            headers:
                              additionalProperties:
                                type: string
                              description: Headers sends it the requests that have
                                all of these values, whatever the weight.
                              type: object
                            replicas:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Replicas is its number of pods, or a percentage
                                of its full size. The default follows the weight.
                              x-kubernetes-int-or-string: true
                            weight:
                              description: Weight is its percentage of all requests.
                                100 is all that is not pinned.
                              format: int32
                              maximum: 100
                              minimum: 0
                              type: integer
                          type: object
                        wait:
                          description: WaitAction waits for a time, for objects that
                            are not the application's, or both.
                          properties:
                            for:
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration, such as 5m
                                rule: duration(self) >= duration('0s')
                            objects:
                              description: Objects are named as kind/name, in the
                                Application's namespace.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                        when:
                          description: When is CEL. The step is skipped if it is false.
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                  failure:
                    description: Failure runs after a release has failed or was aborted,
                      and the baseline has been restored.
                    items:
                      description: Step has a name and exactly one action.
                      properties:
                        apply:
                          description: ApplyAction applies some objects and what they
                            need, and waits until they are ready. Empty, it takes
                            all that is left.
                          properties:
                            objects:
                              description: Objects are named as kind/name.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            selector:
                              description: Selector picks objects by their labels,
                                as in tier=db.
                              type: string
                          type: object
                        background:
                          description: Background lets the next step start at once.
                            The release waits for this one before its post hooks.
                          type: boolean
                        check:
                          description: CheckAction judges a Prometheus query again
                            and again.
                          properties:
                            every:
                              description: Every is the time between samples. The
                                default is a tenth of for, within 1s and 30s; with
                                no for, it is 10s.
                              type: string
                            failures:
                              description: Failures is how many bad samples are tolerated.
                              format: int32
                              minimum: 0
                              type: integer
                            for:
                              description: For is the time that good samples must
                                cover. The default is one sample.
                              type: string
                            max:
                              type: number
                            min:
                              type: number
                            prometheus:
                              description: Prometheus is the server's URL.
                              type: string
                            query:
                              description: Query must give one number.
                              type: string
                            secretRef:
                              description: SecretRef names a Secret whose keys are
                                headers.
                              properties:
                                name:
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              type: object
                          required:
                          - prometheus
                          - query
                          type: object
                        failurePolicy:
                          description: FailurePolicy says what a failure of the step
                            leads to. The default is Abort.
                          enum:
                          - Abort
                          - Retry
                          - Ignore
                          type: string
                        flow:
                          description: Flow runs the named flow in this place.
                          type: string
                        gate:
                          description: GateAction waits for Signals.
                          properties:
                            approvers:
                              description: Approvers are user names, or group:NAME.
                                With none, anybody who may create a Signal is one.
                              items:
                                maxLength: 512
                                type: string
                              maxItems: 100
                              type: array
                              x-kubernetes-list-type: atomic
                            count:
                              description: Count is how many distinct approvers open
                                the gate. The default is 1.
                              format: int32
                              maximum: 20
                              minimum: 1
                              type: integer
                            handle:
                              description: Handle gives the gate a secret URL on the
                                controller. Each distinct id that posts to it counts
                                as an approver.
                              type: boolean
                          type: object
                        http:
                          description: HTTPAction calls a URL, at least once, with
                            an Idempotency-Key header.
                          properties:
                            body:
                              description: Body is text, or a map or list that is
                                sent as JSON.
                              x-kubernetes-preserve-unknown-fields: true
                            expect:
                              description: Expect is CEL over status, headers, body
                                and json. The default takes any 2xx.
                              type: string
                            headers:
                              additionalProperties:
                                type: string
                              type: object
                            method:
                              description: Method is GET, or POST if there is a body,
                                unless set.
                              type: string
                            secretRef:
                              description: SecretRef names a Secret whose keys and
                                values are more headers.
                              properties:
                                name:
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              type: object
                            url:
                              type: string
                          required:
                          - url
                          type: object
                        name:
                          maxLength: 63
                          pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                          type: string
                        retries:
                          description: Retries is how often Retry tries again. The
                            default is 3.
                          format: int32
                          maximum: 1000
                          minimum: 0
                          type: integer
                        run:
                          description: RunAction runs a Job.
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            container:
                              description: Container is the one of that template to
                                run. The default is the pod's default container.
                              type: string
                            env:
                              description: Env is as in a container, and is added
                                to what is inherited.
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
                              description: From names a workload, as kind/name, whose
                                whole new pod template the Job inherits.
                              type: string
                            image:
                              type: string
                          type: object
                        timeout:
                          description: |-
                            Timeout bounds one attempt. The default is 30s for a call, none for a gate or a check,
                            and the Application's for a run and for each object of the other steps.
                          type: string
                          x-kubernetes-validations:
                          - message: must be a positive duration, such as 10m
                            rule: duration(self) > duration('0s')
                        traffic:
                          description: TrafficAction sends a share of requests to
                            the new version.
                          properties:
                            headers:
                              additionalProperties:
                                type: string
                              description: Headers sends it the requests that have
                                all of these values, whatever the weight.
                              type: object
                            replicas:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Replicas is its number of pods, or a percentage
                                of its full size. The default follows the weight.
                              x-kubernetes-int-or-string: true
                            weight:
                              description: Weight is its percentage of all requests.
                                100 is all that is not pinned.
                              format: int32
                              maximum: 100
                              minimum: 0
                              type: integer
                          type: object
                        wait:
                          description: WaitAction waits for a time, for objects that
                            are not the application's, or both.
                          properties:
                            for:
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration, such as 5m
                                rule: duration(self) >= duration('0s')
                            objects:
                              description: Objects are named as kind/name, in the
                                Application's namespace.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                        when:
                          description: When is CEL. The step is skipped if it is false.
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                  mid:
                    description: Mid runs when the old pods of the changed Recreate
                      workloads are gone, and the new ones not yet started.
                    items:
                      description: Step has a name and exactly one action.
                      properties:
                        apply:
                          description: ApplyAction applies some objects and what they
                            need, and waits until they are ready. Empty, it takes
                            all that is left.
                          properties:
                            objects:
                              description: Objects are named as kind/name.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            selector:
                              description: Selector picks objects by their labels,
                                as in tier=db.
                              type: string
                          type: object
                        background:
                          description: Background lets the next step start at once.
                            The release waits for this one before its post hooks.
                          type: boolean
                        check:
                          description: CheckAction judges a Prometheus query again
                            and again.
                          properties:
                            every:
                              description: Every is the time between samples. The
                                default is a tenth of for, within 1s and 30s; with
                                no for, it is 10s.
                              type: string
                            failures:
                              description: Failures is how many bad samples are tolerated.
                              format: int32
                              minimum: 0
                              type: integer
                            for:
                              description: For is the time that good samples must
                                cover. The default is one sample.
                              type: string
                            max:
                              type: number
                            min:
                              type: number
                            prometheus:
                              description: Prometheus is the server's URL.
                              type: string
                            query:
                              description: Query must give one number.
                              type: string
                            secretRef:
                              description: SecretRef names a Secret whose keys are
                                headers.
                              properties:
                                name:
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              type: object
                          required:
                          - prometheus
                          - query
                          type: object
                        failurePolicy:
                          description: FailurePolicy says what a failure of the step
                            leads to. The default is Abort.
                          enum:
                          - Abort
                          - Retry
                          - Ignore
                          type: string
                        flow:
                          description: Flow runs the named flow in this place.
                          type: string
                        gate:
                          description: GateAction waits for Signals.
                          properties:
                            approvers:
                              description: Approvers are user names, or group:NAME.
                                With none, anybody who may create a Signal is one.
                              items:
                                maxLength: 512
                                type: string
                              maxItems: 100
                              type: array
                              x-kubernetes-list-type: atomic
                            count:
                              description: Count is how many distinct approvers open
                                the gate. The default is 1.
                              format: int32
                              maximum: 20
                              minimum: 1
                              type: integer
                            handle:
                              description: Handle gives the gate a secret URL on the
                                controller. Each distinct id that posts to it counts
                                as an approver.
                              type: boolean
                          type: object
                        http:
                          description: HTTPAction calls a URL, at least once, with
                            an Idempotency-Key header.
                          properties:
                            body:
                              description: Body is text, or a map or list that is
                                sent as JSON.
                              x-kubernetes-preserve-unknown-fields: true
                            expect:
                              description: Expect is CEL over status, headers, body
                                and json. The default takes any 2xx.
                              type: string
                            headers:
                              additionalProperties:
                                type: string
                              type: object
                            method:
                              description: Method is GET, or POST if there is a body,
                                unless set.
                              type: string
                            secretRef:
                              description: SecretRef names a Secret whose keys and
                                values are more headers.
                              properties:
                                name:
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              type: object
                            url:
                              type: string
                          required:
                          - url
                          type: object
                        name:
                          maxLength: 63
                          pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                          type: string
                        retries:
                          description: Retries is how often Retry tries again. The
                            default is 3.
                          format: int32
                          maximum: 1000
                          minimum: 0
                          type: integer
                        run:
                          description: RunAction runs a Job.
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            container:
                              description: Container is the one of that template to
                                run. The default is the pod's default container.
                              type: string
                            env:
                              description: Env is as in a container, and is added
                                to what is inherited.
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
                              description: From names a workload, as kind/name, whose
                                whole new pod template the Job inherits.
                              type: string
                            image:
                              type: string
                          type: object
                        timeout:
                          description: |-
                            Timeout bounds one attempt. The default is 30s for a call, none for a gate or a check,
                            and the Application's for a run and for each object of the other steps.
                          type: string
                          x-kubernetes-validations:
                          - message: must be a positive duration, such as 10m
                            rule: duration(self) > duration('0s')
                        traffic:
                          description: TrafficAction sends a share of requests to
                            the new version.
                          properties:
                            headers:
                              additionalProperties:
                                type: string
                              description: Headers sends it the requests that have
                                all of these values, whatever the weight.
                              type: object
                            replicas:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Replicas is its number of pods, or a percentage
                                of its full size. The default follows the weight.
                              x-kubernetes-int-or-string: true
                            weight:
                              description: Weight is its percentage of all requests.
                                100 is all that is not pinned.
                              format: int32
                              maximum: 100
                              minimum: 0
                              type: integer
                          type: object
                        wait:
                          description: WaitAction waits for a time, for objects that
                            are not the application's, or both.
                          properties:
                            for:
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration, such as 5m
                                rule: duration(self) >= duration('0s')
                            objects:
                              description: Objects are named as kind/name, in the
                                Application's namespace.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                        when:
                          description: When is CEL. The step is skipped if it is false.
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                  post:
                    description: Post runs once everything is ready, before anything
                      is pruned.
                    items:
                      description: Step has a name and exactly one action.
                      properties:
                        apply:
                          description: ApplyAction applies some objects and what they
                            need, and waits until they are ready. Empty, it takes
                            all that is left.
                          properties:
                            objects:
                              description: Objects are named as kind/name.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            selector:
                              description: Selector picks objects by their labels,
                                as in tier=db.
                              type: string
                          type: object
                        background:
                          description: Background lets the next step start at once.
                            The release waits for this one before its post hooks.
                          type: boolean
                        check:
                          description: CheckAction judges a Prometheus query again
                            and again.
                          properties:
                            every:
                              description: Every is the time between samples. The
                                default is a tenth of for, within 1s and 30s; with
                                no for, it is 10s.
                              type: string
                            failures:
                              description: Failures is how many bad samples are tolerated.
                              format: int32
                              minimum: 0
                              type: integer
                            for:
                              description: For is the time that good samples must
                                cover. The default is one sample.
                              type: string
                            max:
                              type: number
                            min:
                              type: number
                            prometheus:
                              description: Prometheus is the server's URL.
                              type: string
                            query:
                              description: Query must give one number.
                              type: string
                            secretRef:
                              description: SecretRef names a Secret whose keys are
                                headers.
                              properties:
                                name:
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              type: object
                          required:
                          - prometheus
                          - query
                          type: object
                        failurePolicy:
                          description: FailurePolicy says what a failure of the step
                            leads to. The default is Abort.
                          enum:
                          - Abort
                          - Retry
                          - Ignore
                          type: string
                        flow:
                          description: Flow runs the named flow in this place.
                          type: string
                        gate:
                          description: GateAction waits for Signals.
                          properties:
                            approvers:
                              description: Approvers are user names, or group:NAME.
                                With none, anybody who may create a Signal is one.
                              items:
                                maxLength: 512
                                type: string
                              maxItems: 100
                              type: array
                              x-kubernetes-list-type: atomic
                            count:
                              description: Count is how many distinct approvers open
                                the gate. The default is 1.
                              format: int32
                              maximum: 20
                              minimum: 1
                              type: integer
                            handle:
                              description: Handle gives the gate a secret URL on the
                                controller. Each distinct id that posts to it counts
                                as an approver.
                              type: boolean
                          type: object
                        http:
                          description: HTTPAction calls a URL, at least once, with
                            an Idempotency-Key header.
                          properties:
                            body:
                              description: Body is text, or a map or list that is
                                sent as JSON.
                              x-kubernetes-preserve-unknown-fields: true
                            expect:
                              description: Expect is CEL over status, headers, body
                                and json. The default takes any 2xx.
                              type: string
                            headers:
                              additionalProperties:
                                type: string
                              type: object
                            method:
                              description: Method is GET, or POST if there is a body,
                                unless set.
                              type: string
                            secretRef:
                              description: SecretRef names a Secret whose keys and
                                values are more headers.
                              properties:
                                name:
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              type: object
                            url:
                              type: string
                          required:
                          - url
                          type: object
                        name:
                          maxLength: 63
                          pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                          type: string
                        retries:
                          description: Retries is how often Retry tries again. The
                            default is 3.
                          format: int32
                          maximum: 1000
                          minimum: 0
                          type: integer
                        run:
                          description: RunAction runs a Job.
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            container:
                              description: Container is the one of that template to
                                run. The default is the pod's default container.
                              type: string
                            env:
                              description: Env is as in a container, and is added
                                to what is inherited.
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
                              description: From names a workload, as kind/name, whose
                                whole new pod template the Job inherits.
                              type: string
                            image:
                              type: string
                          type: object
                        timeout:
                          description: |-
                            Timeout bounds one attempt. The default is 30s for a call, none for a gate or a check,
                            and the Application's for a run and for each object of the other steps.
                          type: string
                          x-kubernetes-validations:
                          - message: must be a positive duration, such as 10m
                            rule: duration(self) > duration('0s')
                        traffic:
                          description: TrafficAction sends a share of requests to
                            the new version.
                          properties:
                            headers:
                              additionalProperties:
                                type: string
                              description: Headers sends it the requests that have
                                all of these values, whatever the weight.
                              type: object
                            replicas:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Replicas is its number of pods, or a percentage
                                of its full size. The default follows the weight.
                              x-kubernetes-int-or-string: true
                            weight:
                              description: Weight is its percentage of all requests.
                                100 is all that is not pinned.
                              format: int32
                              maximum: 100
                              minimum: 0
                              type: integer
                          type: object
                        wait:
                          description: WaitAction waits for a time, for objects that
                            are not the application's, or both.
                          properties:
                            for:
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration, such as 5m
                                rule: duration(self) >= duration('0s')
                            objects:
                              description: Objects are named as kind/name, in the
                                Application's namespace.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                        when:
                          description: When is CEL. The step is skipped if it is false.
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                  pre:
                    description: Pre runs before the release's steps, while the old
                      version is untouched.
                    items:
                      description: Step has a name and exactly one action.
                      properties:
                        apply:
                          description: ApplyAction applies some objects and what they
                            need, and waits until they are ready. Empty, it takes
                            all that is left.
                          properties:
                            objects:
                              description: Objects are named as kind/name.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            selector:
                              description: Selector picks objects by their labels,
                                as in tier=db.
                              type: string
                          type: object
                        background:
                          description: Background lets the next step start at once.
                            The release waits for this one before its post hooks.
                          type: boolean
                        check:
                          description: CheckAction judges a Prometheus query again
                            and again.
                          properties:
                            every:
                              description: Every is the time between samples. The
                                default is a tenth of for, within 1s and 30s; with
                                no for, it is 10s.
                              type: string
                            failures:
                              description: Failures is how many bad samples are tolerated.
                              format: int32
                              minimum: 0
                              type: integer
                            for:
                              description: For is the time that good samples must
                                cover. The default is one sample.
                              type: string
                            max:
                              type: number
                            min:
                              type: number
                            prometheus:
                              description: Prometheus is the server's URL.
                              type: string
                            query:
                              description: Query must give one number.
                              type: string
                            secretRef:
                              description: SecretRef names a Secret whose keys are
                                headers.
                              properties:
                                name:
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              type: object
                          required:
                          - prometheus
                          - query
                          type: object
                        failurePolicy:
                          description: FailurePolicy says what a failure of the step
                            leads to. The default is Abort.
                          enum:
                          - Abort
                          - Retry
                          - Ignore
                          type: string
                        flow:
                          description: Flow runs the named flow in this place.
                          type: string
                        gate:
                          description: GateAction waits for Signals.
                          properties:
                            approvers:
                              description: Approvers are user names, or group:NAME.
                                With none, anybody who may create a Signal is one.
                              items:
                                maxLength: 512
                                type: string
                              maxItems: 100
                              type: array
                              x-kubernetes-list-type: atomic
                            count:
                              description: Count is how many distinct approvers open
                                the gate. The default is 1.
                              format: int32
                              maximum: 20
                              minimum: 1
                              type: integer
                            handle:
                              description: Handle gives the gate a secret URL on the
                                controller. Each distinct id that posts to it counts
                                as an approver.
                              type: boolean
                          type: object
                        http:
                          description: HTTPAction calls a URL, at least once, with
                            an Idempotency-Key header.
                          properties:
                            body:
                              description: Body is text, or a map or list that is
                                sent as JSON.
                              x-kubernetes-preserve-unknown-fields: true
                            expect:
                              description: Expect is CEL over status, headers, body
                                and json. The default takes any 2xx.
                              type: string
                            headers:
                              additionalProperties:
                                type: string
                              type: object
                            method:
                              description: Method is GET, or POST if there is a body,
                                unless set.
                              type: string
                            secretRef:
                              description: SecretRef names a Secret whose keys and
                                values are more headers.
                              properties:
                                name:
                                  minLength: 1
                                  type: string
                              required:
                              - name
                              type: object
                            url:
                              type: string
                          required:
                          - url
                          type: object
                        name:
                          maxLength: 63
                          pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                          type: string
                        retries:
                          description: Retries is how often Retry tries again. The
                            default is 3.
                          format: int32
                          maximum: 1000
                          minimum: 0
                          type: integer
                        run:
                          description: RunAction runs a Job.
                          properties:
                            args:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            command:
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                            container:
                              description: Container is the one of that template to
                                run. The default is the pod's default container.
                              type: string
                            env:
                              description: Env is as in a container, and is added
                                to what is inherited.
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
                              description: From names a workload, as kind/name, whose
                                whole new pod template the Job inherits.
                              type: string
                            image:
                              type: string
                          type: object
                        timeout:
                          description: |-
                            Timeout bounds one attempt. The default is 30s for a call, none for a gate or a check,
                            and the Application's for a run and for each object of the other steps.
                          type: string
                          x-kubernetes-validations:
                          - message: must be a positive duration, such as 10m
                            rule: duration(self) > duration('0s')
                        traffic:
                          description: TrafficAction sends a share of requests to
                            the new version.
                          properties:
                            headers:
                              additionalProperties:
                                type: string
                              description: Headers sends it the requests that have
                                all of these values, whatever the weight.
                              type: object
                            replicas:
                              anyOf:
                              - type: integer
                              - type: string
                              description: Replicas is its number of pods, or a percentage
                                of its full size. The default follows the weight.
                              x-kubernetes-int-or-string: true
                            weight:
                              description: Weight is its percentage of all requests.
                                100 is all that is not pinned.
                              format: int32
                              maximum: 100
                              minimum: 0
                              type: integer
                          type: object
                        wait:
                          description: WaitAction waits for a time, for objects that
                            are not the application's, or both.
                          properties:
                            for:
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration, such as 5m
                                rule: duration(self) >= duration('0s')
                            objects:
                              description: Objects are named as kind/name, in the
                                Application's namespace.
                              items:
                                type: string
                              type: array
                              x-kubernetes-list-type: atomic
                          type: object
                        when:
                          description: When is CEL. The step is skipped if it is false.
                          type: string
                      required:
                      - name
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              notify:
                items:
                  description: Notification posts to a webhook as releases go on.
                    Its failure fails none.
                  properties:
                    events:
                      description: Events are those to post. The default is all.
                      items:
                        description: Event is a turn that a release takes.
                        enum:
                        - Started
                        - Waiting
                        - Completed
                        - Failed
                        type: string
                      maxItems: 4
                      type: array
                      x-kubernetes-list-type: atomic
                    format:
                      description: Format is CloudEvents unless set.
                      enum:
                      - CloudEvents
                      - Slack
                      type: string
                    secretRef:
                      description: SecretRef names a Secret whose key url is the URL.
                        Its other keys are headers.
                      properties:
                        name:
                          minLength: 1
                          type: string
                      required:
                      - name
                      type: object
                    url:
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of url and secretRef
                    rule: has(self.url) != has(self.secretRef)
                maxItems: 10
                type: array
                x-kubernetes-list-type: atomic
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
              promotion:
                description: Promotion, as Manual, holds each release after its first
                  step. The default is Automatic.
                enum:
                - Automatic
                - Manual
                type: string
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
                  RevisionHistoryLimit is how many Releases are kept. The newest, the
                  current and the pinned ones are kept whatever it says. The default is 10.
                format: int32
                minimum: 0
                type: integer
              serviceAccountName:
                description: ServiceAccountName has the controller drive the application,
                  as this account of its namespace.
                maxLength: 253
                pattern: ^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$
                type: string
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
                  chart:
                    description: Chart is a Helm chart in a repository or registry.
                    properties:
                      name:
                        minLength: 1
                        type: string
                      plainHTTP:
                        description: PlainHTTP reaches an OCI registry without TLS.
                        type: boolean
                      repo:
                        description: Repo is the URL of an HTTP repository, or of
                          a folder of an OCI registry, as in oci://HOST/charts.
                        minLength: 1
                        type: string
                      secretRef:
                        description: SecretRef names a Secret with username and password,
                          or .dockerconfigjson; and, for TLS, ca.crt, tls.crt and
                          tls.key.
                        properties:
                          name:
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      version:
                        description: Version is a version or a range, such as 1.4.x.
                          The default is the newest that is no pre-release.
                        type: string
                    required:
                    - name
                    - repo
                    type: object
                  images:
                    additionalProperties:
                      type: string
                    description: Images replaces images. A key is an image's name
                      without its tag, or a container's name.
                    type: object
                  inline:
                    description: Inline holds manifests or a Template as text.
                    type: string
                  parameters:
                    additionalProperties:
                      type: string
                    description: Parameters are those of an OpenShift Template.
                    type: object
                  path:
                    description: Path is a file, folder, kustomization, chart or Template,
                      relative to the file that holds this Application.
                    type: string
                  resolveImages:
                    description: ResolveImages pins each image's tag to its digest
                      when a Release is made.
                    type: boolean
                  upload:
                    description: Upload names the files, values and parameters that
                      sluice deploy stored in Secrets.
                    maxLength: 63
                    pattern: ^v[0-9]+-[0-9a-f]+$
                    type: string
                  values:
                    description: Values win over valuesFrom and valuesFiles.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  valuesFiles:
                    description: ValuesFiles are files of values, relative to the
                      file that holds this Application. Later ones win.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  valuesFrom:
                    description: ValuesFrom holds a chart's values in the cluster.
                      Later entries win, and all other values win over these.
                    items:
                      description: ValuesSource is a file of values in a Secret or
                        a ConfigMap of the Application's namespace.
                      properties:
                        configMapKeyRef:
                          description: KeyRef names one key of a Secret or ConfigMap.
                          properties:
                            key:
                              description: Key is values.yaml unless set.
                              type: string
                            name:
                              minLength: 1
                              type: string
                            optional:
                              description: Optional lets the object or the key be
                                missing.
                              type: boolean
                          required:
                          - name
                          type: object
                        secretKeyRef:
                          description: KeyRef names one key of a Secret or ConfigMap.
                          properties:
                            key:
                              description: Key is values.yaml unless set.
                              type: string
                            name:
                              minLength: 1
                              type: string
                            optional:
                              description: Optional lets the object or the key be
                                missing.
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
                - message: set one of inline, chart and upload
                  rule: has(self.path) || has(self.inline) || has(self.upload) ||
                    has(self.chart)
                - message: set only one of inline and upload
                  rule: '!has(self.inline) || !has(self.upload)'
              steps:
                description: Steps are the course of a release. With no apply among
                  them, everything is applied first.
                items:
                  description: Step has a name and exactly one action.
                  properties:
                    apply:
                      description: ApplyAction applies some objects and what they
                        need, and waits until they are ready. Empty, it takes all
                        that is left.
                      properties:
                        objects:
                          description: Objects are named as kind/name.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        selector:
                          description: Selector picks objects by their labels, as
                            in tier=db.
                          type: string
                      type: object
                    background:
                      description: Background lets the next step start at once. The
                        release waits for this one before its post hooks.
                      type: boolean
                    check:
                      description: CheckAction judges a Prometheus query again and
                        again.
                      properties:
                        every:
                          description: Every is the time between samples. The default
                            is a tenth of for, within 1s and 30s; with no for, it
                            is 10s.
                          type: string
                        failures:
                          description: Failures is how many bad samples are tolerated.
                          format: int32
                          minimum: 0
                          type: integer
                        for:
                          description: For is the time that good samples must cover.
                            The default is one sample.
                          type: string
                        max:
                          type: number
                        min:
                          type: number
                        prometheus:
                          description: Prometheus is the server's URL.
                          type: string
                        query:
                          description: Query must give one number.
                          type: string
                        secretRef:
                          description: SecretRef names a Secret whose keys are headers.
                          properties:
                            name:
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                      required:
                      - prometheus
                      - query
                      type: object
                    failurePolicy:
                      description: FailurePolicy says what a failure of the step leads
                        to. The default is Abort.
                      enum:
                      - Abort
                      - Retry
                      - Ignore
                      type: string
                    flow:
                      description: Flow runs the named flow in this place.
                      type: string
                    gate:
                      description: GateAction waits for Signals.
                      properties:
                        approvers:
                          description: Approvers are user names, or group:NAME. With
                            none, anybody who may create a Signal is one.
                          items:
                            maxLength: 512
                            type: string
                          maxItems: 100
                          type: array
                          x-kubernetes-list-type: atomic
                        count:
                          description: Count is how many distinct approvers open the
                            gate. The default is 1.
                          format: int32
                          maximum: 20
                          minimum: 1
                          type: integer
                        handle:
                          description: Handle gives the gate a secret URL on the controller.
                            Each distinct id that posts to it counts as an approver.
                          type: boolean
                      type: object
                    http:
                      description: HTTPAction calls a URL, at least once, with an
                        Idempotency-Key header.
                      properties:
                        body:
                          description: Body is text, or a map or list that is sent
                            as JSON.
                          x-kubernetes-preserve-unknown-fields: true
                        expect:
                          description: Expect is CEL over status, headers, body and
                            json. The default takes any 2xx.
                          type: string
                        headers:
                          additionalProperties:
                            type: string
                          type: object
                        method:
                          description: Method is GET, or POST if there is a body,
                            unless set.
                          type: string
                        secretRef:
                          description: SecretRef names a Secret whose keys and values
                            are more headers.
                          properties:
                            name:
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        url:
                          type: string
                      required:
                      - url
                      type: object
                    name:
                      maxLength: 63
                      pattern: ^[A-Za-z0-9]([-_A-Za-z0-9]*[A-Za-z0-9])?$
                      type: string
                    retries:
                      description: Retries is how often Retry tries again. The default
                        is 3.
                      format: int32
                      maximum: 1000
                      minimum: 0
                      type: integer
                    run:
                      description: RunAction runs a Job.
                      properties:
                        args:
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        command:
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                        container:
                          description: Container is the one of that template to run.
                            The default is the pod's default container.
                          type: string
                        env:
                          description: Env is as in a container, and is added to what
                            is inherited.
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
                          description: From names a workload, as kind/name, whose
                            whole new pod template the Job inherits.
                          type: string
                        image:
                          type: string
                      type: object
                    timeout:
                      description: |-
                        Timeout bounds one attempt. The default is 30s for a call, none for a gate or a check,
                        and the Application's for a run and for each object of the other steps.
                      type: string
                      x-kubernetes-validations:
                      - message: must be a positive duration, such as 10m
                        rule: duration(self) > duration('0s')
                    traffic:
                      description: TrafficAction sends a share of requests to the
                        new version.
                      properties:
                        headers:
                          additionalProperties:
                            type: string
                          description: Headers sends it the requests that have all
                            of these values, whatever the weight.
                          type: object
                        replicas:
                          anyOf:
                          - type: integer
                          - type: string
                          description: Replicas is its number of pods, or a percentage
                            of its full size. The default follows the weight.
                          x-kubernetes-int-or-string: true
                        weight:
                          description: Weight is its percentage of all requests. 100
                            is all that is not pinned.
                          format: int32
                          maximum: 100
                          minimum: 0
                          type: integer
                      type: object
                    wait:
                      description: WaitAction waits for a time, for objects that are
                        not the application's, or both.
                      properties:
                        for:
                          type: string
                          x-kubernetes-validations:
                          - message: must be a duration, such as 5m
                            rule: duration(self) >= duration('0s')
                        objects:
                          description: Objects are named as kind/name, in the Application's
                            namespace.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      type: object
                    when:
                      description: When is CEL. The step is skipped if it is false.
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              timeout:
                description: Timeout is how long one object may take to become ready.
                  The default is 10m.
                type: string
                x-kubernetes-validations:
                - message: must be a positive duration, such as 10m
                  rule: duration(self) > duration('0s')
              traffic:
                description: Traffic says how requests are divided between versions.
                properties:
                  drain:
                    description: |-
                      Drain is how long a pod goes on serving after it was told to stop, and how
                      long a change of routes is given to arrive. The default is 5s, for versions only.
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration, such as 5s
                      rule: duration(self) >= duration('0s')
                  pins:
                    description: Pins keep earlier releases serving.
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
                  router:
                    description: Router divides them. The default is Auto, which chooses
                      for each Service by the routes that name it.
                    enum:
                    - Auto
                    - Service
                    - GatewayAPI
                    - Istio
                    type: string
                type: object
              windows:
                description: Windows are the times in which no new release starts.
                items:
                  description: Window is a time, again and again, in which no new
                    release starts. A rollback always may.
                  properties:
                    cron:
                      description: Cron says when it begins, in five fields, as in
                        "0 16 * * FRI".
                      maxLength: 200
                      type: string
                    duration:
                      type: string
                      x-kubernetes-validations:
                      - message: must be a positive duration, such as 64h
                        rule: duration(self) > duration('0s')
                    timeZone:
                      description: TimeZone is a name such as Europe/Berlin. The default
                        is UTC.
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
              frozenUntil:
                description: FrozenUntil is when the release that a window holds will
                  start.
                format: date-time
                type: string
              gates:
                description: Gates are those that wait, in a release or a Run.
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
                type: array
                x-kubernetes-list-type: atomic
              handleURL:
                description: HandleURL is where the controller serves the handles
                  of gates.
                type: string
              handled:
                description: Handled echoes the request annotations, once their Release
                  exists.
                properties:
                  redeploy:
                    type: string
                  restart:
                    type: string
                  retry:
                    type: string
                  rollback:
                    type: string
                  until:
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
              repair:
                description: RepairStatus is how the last repair that was asked for
                  has ended.
                properties:
                  message:
                    type: string
                  phase:
                    description: Phase is how far a release is.
                    type: string
                  request:
                    description: Request is the value of the annotation.
                    type: string
                required:
                - phase
                - request
                type: object
              seen:
                description: Seen is the digest of the generation and the requests
                  that this status answers.
                maxLength: 63
                pattern: ^v[0-9]+-[0-9a-f]+$
                type: string
              traffic:
                description: Traffic is how requests were last divided.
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
        x-kubernetes-validations:
        - message: the name must have at most 53 characters and no dot
          rule: self.metadata.name.size() <= 53 && !self.metadata.name.contains('.')
    served: true
    storage: true
    subresources:
      status: {}

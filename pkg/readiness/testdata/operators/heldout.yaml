# Model-labelled objects, written from each operator's API types or controller, and kept as a held-out set: no rule was changed for them.
# Whoever changes a rule for one of them must move the whole set to studied.yaml, and write a new one. Their CRDs are in ../definitions.yaml.
Trident:
  TridentBackendConfig.trident.netapp.io:
    - {label: Healthy, status: {phase: Bound, lastOperationStatus: Success, message: Backend 'nas' created, deletionPolicy: delete, backendInfo: {backendName: nas}}}
    - {label: Healthy, status: {phase: Bound, lastOperationStatus: Success, message: Backend 'nas' updated, deletionPolicy: retain, backendInfo: {backendName: nas}}}
    - {label: Progressing}
    - {label: Degraded, status: {phase: "", lastOperationStatus: Failed, message: "Failed to create backend: no route to host"}}
    - {label: Degraded, status: {phase: Bound, lastOperationStatus: Failed, message: Failed to apply the backend update; bad credentials, backendInfo: {backendName: nas}}}
Dell Container Storage Modules:
  ContainerStorageModule.storage.dell.com:
    - {label: Healthy, status: {state: Succeeded, controllerStatus: {available: "2", desired: "2", failed: "0"}, nodeStatus: {available: "3", desired: "3", failed: "0"}}}
    - {label: Healthy, status: {state: Succeeded, controllerStatus: {available: "0", desired: "0", failed: "0"}}}
    - {label: Progressing, gets: Failed+MayHeal, status: {state: Failed, controllerStatus: {available: "0", desired: "2", failed: "2"}, nodeStatus: {available: "1", desired: "3", failed: "2"}}}
    - {label: Progressing}
Feast:
  FeatureStore.feast.dev:
    - {label: Healthy, conditions: [OnlineStore=True@0 Ready, Client=True@0 Ready, CronJob=True@0 Ready, FeatureStore=True@2 Ready], status: {phase: Ready, feastVersion: 0.49.0}}
    - {label: Healthy, gets: Progressing, conditions: [Authorization=True@0 Ready, OfflineStore=True@0 Ready, Registry=True@0 Ready, Client=True@0 Ready, FeatureStore=True@3 Ready], status: {phase: Ready, feastVersion: 0.49.0}}
    - {label: Progressing, conditions: [OnlineStore=True@0 Ready, Client=True@0 Ready, FeatureStore=Unknown@0 DeploymentNotAvailable], status: {phase: Pending}}
    - {label: Degraded, conditions: [OnlineStore=False@0 OnlineStoreDeploymentFailed, FeatureStore=False@0 FeatureStoreFailed], status: {phase: Failed}}
Seldon Core:
  Model.mlops.seldon.io:
    - {label: Healthy, conditions: [ModelReady=True@1, Ready=True@1], status: {replicas: 1, availableReplicas: 1}}
    - {label: Healthy, conditions: [ModelReady=True@4, Ready=True@4], spec: {replicas: 3}, status: {replicas: 3, availableReplicas: 3}}
    - {label: Progressing, conditions: [ModelReady=False@0 ModelProgressing, Ready=False@0 ModelProgressing], status: {replicas: 1}}
    - {label: Progressing, conditions: [ModelReady=True@1, Ready=True@1], spec: {replicas: 3}, status: {replicas: 3, availableReplicas: 1}}
    - {label: Degraded, conditions: [ModelReady=False@1 ModelFailed, Ready=False@1 ModelFailed], status: {replicas: 1}}
Karmada Operator:
  Karmada.operator.karmada.io:
    - {label: Healthy, conditions: [Ready=True@3 Completed], status: {secretRef: {name: karmada-admin-config}}}
    - {label: Healthy, conditions: [Ready=True@9 Completed], status: {secretRef: {name: karmada-admin-config}, apiServerService: {name: karmada-apiserver}}}
    - {label: Progressing, conditions: [Ready=False@0 Progressing karmada init job is in progressing]}
    - {label: Degraded, conditions: [Ready=False@0 Failed failed to install etcd]}
Pulumi:
  Stack.pulumi.com:
    - {label: Healthy, conditions: [Ready=True@3 ProcessingCompleted], status: {observedGeneration: 2, lastUpdate: {state: succeeded, type: up, generation: 2}}}
    - {label: Healthy, conditions: [Ready=True@8 ProcessingCompleted], status: {observedGeneration: 2, outputs: {bucket: logs}, lastUpdate: {state: succeeded, failures: 0}}}
    - {label: Progressing, conditions: [Ready=False@5 NotReadyInProgress, Reconciling=True@5 StackProcessing], status: {observedGeneration: 2, lastUpdate: {state: succeeded, generation: 1}, currentUpdate: {generation: 2}}}
    - {label: Progressing, conditions: [Ready=True@3 ProcessingCompleted], status: {observedGeneration: 1, lastUpdate: {state: succeeded}}}
    - {label: Degraded, conditions: [Ready=False@0 NotReadyStalled, Stalled=True@0 SpecInvalid], status: {observedGeneration: 2}}
NMState:
  NodeNetworkConfigurationPolicy.nmstate.io:
    - {label: Healthy, conditions: [Available=True@2 SuccessfullyConfigured 3/3 nodes successfully configured, Degraded=False@2 SuccessfullyConfigured, Progressing=False@2 SuccessfullyConfigured, Ignored=False@0 SuccessfullyConfigured]}
    - {label: Healthy, conditions: [Available=True@2 SuccessfullyConfigured, Degraded=False@2 SuccessfullyConfigured, Progressing=False@2 ConfigurationProgressing], status: {lastUnavailableNodeCountUpdate: "2026-01-01T00:02:00Z"}}
    - {label: Progressing, conditions: [Available=Unknown@0, Degraded=Unknown@0, Progressing=Unknown@0]}
    - {label: Progressing, conditions: [Available=Unknown@0 ConfigurationProgressing, Degraded=Unknown@0 ConfigurationProgressing, Progressing=True@0 ConfigurationProgressing, Ignored=False@0 ConfigurationProgressing]}
    - {label: Degraded, conditions: [Available=False@1 FailedToConfigure, Degraded=True@1 FailedToConfigure, Progressing=False@1 ConfigurationProgressing]}
KubeDB:
  Postgres.kubedb.com:
    - {label: Healthy, conditions: [ProvisioningStarted=True@0 DatabaseProvisioningStartedSuccessfully, ReplicaReady=True@1 AllReplicasReady, AcceptingConnection=True@2/2 DatabaseAcceptingConnectionRequest, Ready=True@2/2 ReadinessCheckSucceeded, Provisioned=True@2/2 DatabaseSuccessfullyProvisioned], status: {phase: Ready, observedGeneration: 2}}
    - {label: Healthy, conditions: [ProvisioningStarted=True@0 DatabaseProvisioningStartedSuccessfully, ReplicaReady=True@8 AllReplicasReady, AcceptingConnection=True@2/2 DatabaseAcceptingConnectionRequest, Ready=True@2/2 ReadinessCheckSucceeded, Provisioned=True@2/1 DatabaseSuccessfullyProvisioned], status: {phase: Ready, observedGeneration: 2}}
    - {label: Progressing, conditions: [ProvisioningStarted=True@0 DatabaseProvisioningStartedSuccessfully, ReplicaReady=False@0 SomeReplicasNotReady], status: {phase: Provisioning}}
    - {label: Degraded, gets: Ready, conditions: [ProvisioningStarted=True@0 DatabaseProvisioningStartedSuccessfully, ReplicaReady=False@9 SomeReplicasNotReady, AcceptingConnection=True@2/2 DatabaseAcceptingConnectionRequest, Ready=True@2/2 ReadinessCheckSucceeded, Provisioned=True@2/2 DatabaseSuccessfullyProvisioned], status: {phase: Critical, observedGeneration: 2}}
    - {label: Suspended, conditions: [ProvisioningStarted=True@0 DatabaseProvisioningStartedSuccessfully, Halted=True@9 DatabaseHaltedSuccessfully], spec: {halted: true}, status: {phase: Halted, observedGeneration: 2}}
    - {label: Progressing, conditions: [ProvisioningStarted=True@0 DatabaseProvisioningStartedSuccessfully, ReplicaReady=True@1 AllReplicasReady, AcceptingConnection=False@1/2 DatabaseNotAcceptingConnectionRequest, Ready=False@1/2 ReadinessCheckFailed], status: {phase: Provisioning}}
SpiceDB Operator:
  SpiceDBCluster.authzed.com:
    - {label: Healthy, gets: Progressing+Silent, status: {observedGeneration: 2, image: "spicedb:v1.35.0", currentMigrationHash: n5, targetMigrationHash: n5, version: {name: v1.35.0, channel: stable}}}
    - {label: Progressing, conditions: [Validating=True@0 ConfigChanged], status: {observedGeneration: 2}}
    - {label: Progressing, conditions: [Migrating=True@0 MigratingDatastoreToHead], status: {observedGeneration: 2, targetMigrationHash: n5}}
    - {label: Degraded, conditions: [ValidatingFailed=True@0 InvalidConfig], status: {observedGeneration: 2}}
    - {label: Degraded, conditions: [Migrating=False@2 MigrationFailed, Paused=True@2 PausedByController], status: {observedGeneration: 2}}
Stackable:
  TrinoCluster.trino.stackable.tech:
    - {label: Healthy, conditions: [Available=True@2, ReconciliationPaused=False@0, Stopped=False@0]}
    - {label: Healthy, conditions: [Available=True@9, ReconciliationPaused=False@5, Stopped=False@7], spec: {clusterOperation: {stopped: false, reconciliationPaused: false}}}
    - {label: Progressing, conditions: [Available=False@0, ReconciliationPaused=False@0, Stopped=False@0]}
    - {label: Suspended, conditions: [Available=True@2, ReconciliationPaused=True@5, Stopped=False@0], spec: {clusterOperation: {reconciliationPaused: true}}}
Summerwind runners:
  RunnerDeployment.actions.summerwind.dev:
    - {label: Healthy, spec: {replicas: 2}, status: {replicas: 2, desiredReplicas: 2, updatedReplicas: 2, readyReplicas: 2, availableReplicas: 2}}
    - {label: Healthy, spec: {replicas: 0}, status: {replicas: 0, desiredReplicas: 0, updatedReplicas: 0, readyReplicas: 0, availableReplicas: 0}}
    - {label: Progressing, spec: {replicas: 2}, status: {replicas: 2, desiredReplicas: 2, updatedReplicas: 2, readyReplicas: 0, availableReplicas: 0}}
    - {label: Progressing, spec: {replicas: 2}, status: {replicas: 3, desiredReplicas: 2, updatedReplicas: 1, readyReplicas: 2, availableReplicas: 2}}
Fission:
  Package.fission.io:
    - {label: Healthy, gets: Progressing+Silent, status: {buildstatus: succeeded, buildlog: done, lastUpdateTimestamp: "2026-01-01T00:02:00Z"}}
    - {label: Healthy, gets: Progressing+Silent, status: {buildstatus: none, lastUpdateTimestamp: "2026-01-01T00:00:00Z"}}
    - {label: Progressing, status: {buildstatus: pending}}
    - {label: Progressing, status: {buildstatus: running, lastUpdateTimestamp: "2026-01-01T00:00:00Z"}}
    - {label: Degraded, gets: Progressing+Silent, status: {buildstatus: failed, buildlog: exit status 1}}
Flux Operator:
  FluxInstance.fluxcd.controlplane.io:
    - {label: Healthy, conditions: [Ready=True@1/2 ReconciliationSucceeded], status: {lastAppliedRevision: v2.4.0, lastAttemptedRevision: v2.4.0}}
    - {label: Healthy, conditions: [Ready=True@9/2 ReconciliationSucceeded], status: {lastAppliedRevision: v2.5.0, lastAttemptedRevision: v2.5.0, history: [{lastReconciledStatus: ReconciliationSucceeded}, {lastReconciledStatus: BuildFailed}]}}
    - {label: Progressing, conditions: [Reconciling=True@0/2 Progressing, Ready=Unknown@0/2 Progressing]}
    - {label: Progressing, conditions: [Ready=True@1/1 ReconciliationSucceeded], status: {lastAppliedRevision: v2.4.0}}
    - {label: Degraded, conditions: [Stalled=True@0/2 BuildFailed, Ready=False@0/2 BuildFailed]}
Config Sync:
  RootSync.configsync.gke.io:
    - {label: Healthy, gets: Progressing+Silent, conditions: [Reconciling=False@1, Syncing=False@2 Sync Sync Completed], status: {observedGeneration: 2, lastSyncedCommit: a1, reconciler: root-reconciler, source: {commit: a1, errorSummary: {}}, sync: {commit: a1, errorSummary: {}}}}
    - {label: Healthy, conditions: [Reconciling=False@6, Stalled=False@5, Syncing=False@7 Sync Sync Completed], status: {observedGeneration: 2, lastSyncedCommit: b2, rendering: {commit: b2, message: Rendering succeeded}, sync: {commit: b2, errorSummary: {}}}}
    - {label: Progressing, conditions: [Reconciling=True@0 Deployment], status: {observedGeneration: 2}}
    - {label: Progressing, gets: Ready, conditions: [Reconciling=False@1, Syncing=True@1 Sync Syncing], status: {observedGeneration: 2, source: {commit: a1}}}
    - {label: Degraded, conditions: [Stalled=True@0 Validation], status: {observedGeneration: 2}}
Authorino:
  AuthConfig.authorino.kuadrant.io:
    - {label: Healthy, conditions: [Available=True@0 HostsLinked, Ready=True@0 Reconciled], status: {summary: {ready: true, numHostsReady: 1/1}}}
    - {label: Healthy, conditions: [Available=True@0 HostsLinked, Ready=True@4 Reconciled], status: {summary: {ready: true, numHostsReady: 2/2, festivalWristbandEnabled: false}}}
    - {label: Progressing, conditions: [Available=False@0 HostsNotLinked, Ready=False@0 Reconciling], status: {summary: {ready: false, numHostsReady: 0/1}}}
    - {label: Degraded, gets: Progressing, conditions: [Available=True@0 HostsLinked, Ready=False@0 HostsNotLinked], status: {summary: {ready: false, numHostsReady: 1/2}}}
Tekton Operator:
  TektonConfig.operator.tekton.dev:
    - {label: Healthy, conditions: [ComponentsReady=True@3, PostInstall=True@3, PreInstall=True@0, Ready=True@3], status: {observedGeneration: 2, profile: all, version: v0.70.0}}
    - {label: Healthy, conditions: [ComponentsReady=True@8, PostInstall=True@3, PreInstall=True@0, Ready=True@8], status: {observedGeneration: 2, profile: lite, version: v0.71.0}}
    - {label: Progressing, conditions: [ComponentsReady=Unknown@0, PostInstall=Unknown@0, PreInstall=Unknown@0, Ready=Unknown@0]}
    - {label: Progressing, gets: Failed+MayHeal, conditions: ["ComponentsReady=False@0 Error Components not in ready state: TektonPipeline: reconcile again and proceed", PostInstall=Unknown@0, PreInstall=True@0, "Ready=False@0 Error Components not in ready state: TektonPipeline: reconcile again and proceed"], status: {observedGeneration: 2}}
    - {label: Degraded, conditions: [ComponentsReady=Unknown@0, PreInstall=False@0 Error PreReconciliation failed, Ready=False@0 Error PreReconciliation failed], status: {observedGeneration: 2}}
Object bucket claims:
  ObjectBucketClaim.objectbucket.io:
    - {label: Healthy, status: {phase: Bound}}
    - {label: Progressing}
    - {label: Progressing, status: {phase: Pending}}
Kruise Rollouts:
  Rollout.rollouts.kruise.io:
    - {label: Healthy, status: {phase: Healthy, observedGeneration: 2, message: workload deployment is completed, canaryStatus: {currentStepIndex: 3, currentStepState: Completed, canaryReplicas: 0, canaryReadyReplicas: 0}}}
    - {label: Healthy, conditions: [Progressing=False@8 Completed, Succeeded=True@8], status: {phase: Healthy, observedGeneration: 2, canaryStatus: {currentStepState: Completed, canaryReplicas: 5, canaryReadyReplicas: 5}}}
    - {label: Progressing, status: {phase: Initial, observedGeneration: 2, message: Workload Not Found}}
    - {label: Progressing, conditions: [Progressing=True@5 InRolling], status: {phase: Progressing, observedGeneration: 2, canaryStatus: {currentStepState: StepUpgrade, canaryReplicas: 1, canaryReadyReplicas: 0}}}
    - {label: Progressing, status: {phase: Healthy, observedGeneration: 1}}
DevWorkspace Operator:
  DevWorkspace.workspace.devfile.io:
    - {label: Healthy, conditions: [ServiceAccountReady=True@2, RoutingReady=True@2, Ready=True@2, PullSecretsReady=True@2, ComponentsReady=True@2], status: {phase: Running, message: Workspace is running}}
    - {label: Healthy, conditions: [ServiceAccountReady=True@9, RoutingReady=True@9, Ready=True@9, FailedStart=Unknown@9, ComponentsReady=True@9], status: {phase: Running, message: "https://ide.example.com"}}
    - {label: Progressing, conditions: [ServiceAccountReady=True@0, RoutingReady=True@0, ComponentsReady=True@0], status: {phase: Starting, message: Waiting for deployment to be ready}}
    - {label: Degraded, conditions: [FailedStart=True@1, ComponentsReady=True@1], status: {phase: Failed, message: Container tools has state ImagePullBackOff}}
Vault Secrets Operator (ricoberger.de):
  VaultSecret.ricoberger.de:
    - {label: Healthy, conditions: [SecretCreated=True@0/2 Created Secret was created]}
    - {label: Healthy, conditions: [SecretCreated=True@5/2 Updated Secret was updated]}
    - {label: Progressing, conditions: [SecretCreated=True@0/1 Created Secret was created]}
    - {label: Degraded, conditions: [SecretCreated=False@0/2 FetchFailed permission denied]}
RBAC Manager:
  RBACDefinition.rbacmanager.reactiveops.io:
    - {label: Healthy, gets: Progressing+Silent, withCRD: Ready}
Multus:
  NetworkAttachmentDefinition.k8s.cni.cncf.io:
    - {label: Healthy, gets: Progressing+Silent, withCRD: Ready, spec: {config: "{}"}}
Linkerd:
  AuthorizationPolicy.policy.linkerd.io:
    - {label: Healthy, gets: Progressing+Silent, withCRD: Ready, spec: {targetRef: {kind: Server, name: web}}}
Aenix etcd Operator:
  EtcdCluster.etcd.aenix.io:
    - {label: Healthy, conditions: [Initialized=True@0/2 InitializationComplete, Ready=True@1/2 StatefulSetReady], spec: {replicas: 3}}
    - {label: Healthy, conditions: [Initialized=True@0/2 InitializationComplete, Ready=True@7/2 StatefulSetReady], spec: {replicas: 5}}
    - {label: Progressing, conditions: [Initialized=True@0/2 InitializationComplete, Ready=False@0/2 WaitingForFirstQuorum], spec: {replicas: 3}}
    - {label: Degraded, conditions: [Initialized=True@0/2 InitializationComplete, Ready=True@1/2 StatefulSetReady, Error=True@9 Splitbrain], spec: {replicas: 3}}
OceanBase:
  OBCluster.oceanbase.oceanbase.com:
    - {label: Healthy, status: {status: running, image: "oceanbase:4.2", obzones: [{zone: zone1, status: running}]}}
    - {label: Healthy, status: {status: running, obzones: [{zone: zone1, status: running}, {zone: zone2, status: running}], parameters: [{name: system_memory, value: 2G}]}}
    - {label: Progressing, status: {status: new, obzones: [{zone: zone1, status: new}], operationContext: {name: bootstrap obcluster, taskStatus: running}}}
    - {label: Progressing, gets: Ready, status: {status: bootstrapped, obzones: [{zone: zone1, status: running}], operationContext: {taskStatus: running}}}
    - {label: Progressing, status: {status: modify obzone replica, obzones: [{zone: zone1, status: add observer}]}}
    - {label: Degraded, status: {status: failed}}
YDB:
  Storage.ydb.tech:
    - {label: Healthy, conditions: [StorageReady=True@4 Completed, StoragePrepared=True@0 Completed, StorageInitialized=True@3 Completed, StorageProvisioned=True@4 Completed], spec: {nodes: 8}, status: {state: Ready}}
    - {label: Healthy, conditions: [StorageReady=True@9 Completed, StoragePrepared=True@0 Completed, StorageInitialized=True@3 Completed, StorageProvisioned=True@9 Completed], spec: {nodes: 9, pause: false}, status: {state: Ready}}
    - {label: Progressing, conditions: [StorageReady=Unknown@0 InProgress, StoragePrepared=Unknown@0 InProgress], status: {state: Preparing}}
    - {label: Progressing, gets: Ready, conditions: [StorageReady=True@4 Completed, StoragePrepared=True@0 Completed, StorageInitialized=True@3 Completed, StorageProvisioned=False@8 InProgress], spec: {nodes: 9}, status: {state: Ready}}
    - {label: Suspended, conditions: [StorageReady=False@8 NotRequired, StoragePrepared=True@0 Completed, StoragePaused=True@8 Completed], spec: {pause: true}, status: {state: Paused}}
Coherence:
  Coherence.coherence.oracle.com:
    - {label: Healthy, conditions: [Initialized=True@0, Versioned=True@0, Created=True@0, Ready=True@2], spec: {replicas: 3}, status: {phase: Ready, replicas: 3, currentReplicas: 3, readyReplicas: 3}}
    - {label: Healthy, gets: Progressing+Silent, conditions: [Initialized=True@0, Versioned=True@0, Created=True@0, Ready=True@9, RollingUpgrade=False@9, Failed=True@4], spec: {replicas: 3}, status: {phase: Ready, replicas: 3, currentReplicas: 3, readyReplicas: 3}}
    - {label: Progressing, conditions: [Initialized=True@0, Versioned=True@0, Created=True@0], spec: {replicas: 3}, status: {phase: Created, replicas: 3, currentReplicas: 3, readyReplicas: 0}}
    - {label: Progressing, conditions: [Initialized=True@0, Created=True@0, Ready=False@5, RollingUpgrade=True@5], spec: {replicas: 3}, status: {phase: RollingUpgrade, replicas: 3, currentReplicas: 2, readyReplicas: 3}}
    - {label: Degraded, conditions: [Initialized=True@0, Failed=True@0], spec: {replicas: 3}, status: {phase: Failed, replicas: 3, currentReplicas: 0, readyReplicas: 0}}
Falcon Operator:
  FalconNodeSensor.falcon.crowdstrike.com:
    - {label: Healthy, conditions: [Pending=False@0/2 RequirementsNotMet, ConfigMapReady=True@0/2 InstallSucceeded, DaemonSetReady=True@0/2 InstallSucceeded, Success=True@0/2 InstallSucceeded], status: {sensor: 7.10.0, version: 1.2.0}}
    - {label: Healthy, conditions: [Pending=False@0/1 RequirementsNotMet, ConfigMapReady=True@0/1 InstallSucceeded, DaemonSetReady=True@0/2 UpdateSucceeded, Success=True@0/2 InstallSucceeded], status: {sensor: 7.11.0, version: 1.2.0}}
    - {label: Progressing, conditions: [Pending=False@0/2 RequirementsNotMet], status: {version: 1.2.0}}
    - {label: Degraded, gets: Ready, conditions: [Pending=False@0/2 RequirementsNotMet, ConfigMapReady=True@0/2 InstallSucceeded, Failed=False@0/2 InstallFailed], status: {version: 1.2.0}}
Tyk Operator:
  ApiDefinition.tyk.tyk.io:
    - {label: Healthy, status: {api_id: a1, latestCRDSpecHash: "41", latestTransaction: {status: Successful, time: "2026-01-01T00:00:00Z"}}}
    - {label: Healthy, status: {api_id: a1, linked_by_policies: [{name: gold}], latestTransaction: {status: Successful, time: "2026-01-01T00:05:00Z"}}}
    - {label: Progressing}
    - {label: Degraded, status: {api_id: "", latestTransaction: {status: Failed, error: connection refused}}}
Cloudflare Origin CA Issuer:
  OriginIssuer.cert-manager.k8s.cloudflare.com:
    - {label: Healthy, conditions: [Ready=True@0 Verified]}
    - {label: Progressing}
    - {label: Degraded, conditions: [Ready=False@0 NotFound Failed to retrieve auth secret]}
OpenShift Logging:
  ClusterLogForwarder.observability.openshift.io:
    - {label: Healthy, conditions: [observability.openshift.io/Authorized=True@0 ClusterRolesExist, observability.openshift.io/Valid=True@0 ValidationSuccess, Ready=True@0 ReconciliationComplete]}
    - {label: Healthy, conditions: [observability.openshift.io/Authorized=True@3 ClusterRolesExist, observability.openshift.io/Valid=True@3 ValidationSuccess, Ready=True@3 ReconciliationComplete], status: {outputConditions: [{type: observability.openshift.io/ValidOutput-loki, status: "True", reason: ValidationSuccess}]}}
    - {label: Degraded, conditions: [observability.openshift.io/Authorized=False@0 ClusterRoleMissing, observability.openshift.io/Valid=False@0 ValidationFailure, Ready=False@0 ValidationFailure]}
    - {label: Progressing}
Kernel Module Management:
  Module.kmm.sigs.x-k8s.io:
    - {label: Healthy, gets: Progressing+Silent, withCRD: Ready, status: {devicePlugin: {}, moduleLoader: {nodesMatchingSelectorNumber: 3, desiredNumber: 3, availableNumber: 3}}}
    - {label: Healthy, gets: Progressing+Silent, withCRD: Ready, status: {devicePlugin: {nodesMatchingSelectorNumber: 2, desiredNumber: 2, availableNumber: 2}, moduleLoader: {nodesMatchingSelectorNumber: 2, desiredNumber: 2, availableNumber: 2}}}
    - {label: Progressing, withCRD: Ready, status: {devicePlugin: {}, moduleLoader: {nodesMatchingSelectorNumber: 3, desiredNumber: 3}}}
    - {label: Progressing, withCRD: Ready, status: {devicePlugin: {nodesMatchingSelectorNumber: 2, desiredNumber: 2, availableNumber: 1}, moduleLoader: {nodesMatchingSelectorNumber: 2, desiredNumber: 2, availableNumber: 2}}}
Cluster API Operator:
  InfrastructureProvider.operator.cluster.x-k8s.io:
    - {label: Healthy, conditions: [Ready=True@2 DeploymentAvailable, PreflightCheckPassed=True@0, ProviderInstalled=True@1], status: {observedGeneration: 2, contract: v1beta1, installedVersion: v2.5.0}}
    - {label: Healthy, conditions: [Ready=True@8 DeploymentAvailable, PreflightCheckPassed=True@0, ProviderInstalled=True@1, ProviderUpgraded=True@7], status: {observedGeneration: 2, installedVersion: v2.6.0}}
    - {label: Progressing, conditions: [PreflightCheckPassed=False@0 WaitingForCoreProviderReady]}
    - {label: Progressing, conditions: [Ready=False@1 NoDeploymentAvailableConditionReason, PreflightCheckPassed=True@0, ProviderInstalled=True@1], status: {observedGeneration: 2}}
    - {label: Degraded, conditions: [PreflightCheckPassed=True@0, ProviderInstalled=False@0 ComponentsFetchError]}
WildFly Operator:
  WildFlyServer.wildfly.org:
    - {label: Healthy, spec: {replicas: 2}, status: {replicas: 2, scalingdownPods: 0, pods: [{name: app-0, podIP: 10.0.0.4, state: ACTIVE}, {name: app-1, podIP: 10.0.0.5, state: ACTIVE}]}}
    - {label: Progressing, spec: {replicas: 2}, status: {replicas: 0, scalingdownPods: 0}}
    - {label: Progressing, spec: {replicas: 1}, status: {replicas: 2, scalingdownPods: 1, pods: [{name: app-0, state: ACTIVE}, {name: app-1, state: SCALING_DOWN_RECOVERY_INVESTIGATION}]}}
K8sGPT:
  K8sGPT.core.k8sgpt.ai:
    - {label: Healthy, gets: Progressing+Silent, withCRD: Ready, spec: {ai: {backend: openai}}}
SeaweedFS Operator:
  Seaweed.seaweed.seaweedfs.com:
    - {label: Healthy, conditions: [Ready=True@2/2 Ready], status: {observedGeneration: 2, master: {replicas: 3, readyReplicas: 3}, volume: {replicas: 1, readyReplicas: 1}, filer: {}}}
    - {label: Healthy, conditions: [Ready=True@6/2 Ready], status: {observedGeneration: 2, master: {replicas: 1, readyReplicas: 1}, volume: {}, filer: {replicas: 2, readyReplicas: 2}}}
    - {label: Progressing, conditions: [Ready=False@0/2 NotReady], status: {observedGeneration: 2, master: {replicas: 3, readyReplicas: 1}, volume: {replicas: 1}}}
    - {label: Progressing, conditions: [Ready=True@2/1 Ready], status: {observedGeneration: 1, master: {replicas: 3, readyReplicas: 3}}}
Cloud SQL Proxy Operator:
  AuthProxyWorkload.cloudsql.cloud.google.com:
    - {label: Healthy, conditions: [UpToDate=True@0/2 FinishedReconcile], status: {WorkloadStatus: [{kind: Deployment, name: web, conditions: [{type: WorkloadUpToDate, status: "True", reason: UpToDate}]}]}}
    - {label: Healthy, conditions: [UpToDate=True@0/2 NoWorkloadsFound]}
    - {label: Progressing}
    - {label: Progressing, conditions: [UpToDate=True@0/1 FinishedReconcile]}
Red Hat Developer Hub:
  Backstage.rhdh.redhat.com:
    - {label: Healthy, conditions: [Deployed=True@3 Deployed]}
    - {label: Progressing, conditions: [Deployed=False@0 DeployInProgress no conditions reported yet]}
    - {label: Degraded, conditions: [Deployed=False@0 DeployFailed exceeded quota]}
Instana:
  InstanaAgent.instana.io:
    - {label: Healthy, conditions: [ReconcileSucceeded=True@0/2 ReconcileSucceeded, AllAgentsAvailable=True@2/2 AllDesiredAgentsAvailable, AllK8sSensorsAvailable=True@1/2 AllDesiredK8sensorsAvailable], status: {status: Running, observedGeneration: 2}}
    - {label: Healthy, conditions: [ReconcileSucceeded=True@0/2 ReconcileSucceeded, AllAgentsAvailable=True@7/2 AllDesiredAgentsAvailable], status: {status: Running, observedGeneration: 2, oldVersionsUpdated: true}}
    - {label: Progressing, conditions: [ReconcileSucceeded=True@0/2 ReconcileSucceeded, AllAgentsAvailable=False@0/2 NotAllDesiredAgentsAvailable, AllK8sSensorsAvailable=True@1/2 AllDesiredK8sensorsAvailable], status: {status: Running, observedGeneration: 2}}
    - {label: Degraded, conditions: [ReconcileSucceeded=False@0/2 ReconcileFailed], status: {status: Failed, reason: the secret is invalid, observedGeneration: 2}}
Vertica:
  VerticaDB.vertica.com:
    - {label: Healthy, gets: Progressing+Silent, conditions: [AutoRestartVertica=True@0 Detected, DBInitialized=True@3 Initialized], status: {subclusterCount: 1, addedToDBCount: 3, upNodeCount: 3}}
    - {label: Healthy, gets: Progressing+Silent, conditions: [AutoRestartVertica=True@0 Detected, DBInitialized=True@3 Initialized, UpgradeInProgress=False@9 UpgradeFinished], status: {subclusterCount: 2, addedToDBCount: 6, upNodeCount: 6, upgradeStatus: ""}}
    - {label: Progressing, conditions: [AutoRestartVertica=True@0 Detected], status: {subclusterCount: 1, addedToDBCount: 0, upNodeCount: 0}}
    - {label: Progressing, conditions: [AutoRestartVertica=True@0 Detected, DBInitialized=True@3 Initialized, UpgradeInProgress=True@6 UpgradeStarted], status: {subclusterCount: 1, addedToDBCount: 3, upNodeCount: 0, upgradeStatus: Restarting cluster with new image}}
kagent:
  Agent.kagent.dev:
    - {label: Healthy, conditions: [Accepted=True@0/2 Reconciled, Ready=True@1/2 DeploymentReady], status: {observedGeneration: 2}}
    - {label: Healthy, conditions: [Accepted=True@4/2 Reconciled, Ready=True@5/2 DeploymentReady], spec: {type: BYO}, status: {observedGeneration: 2}}
    - {label: Progressing, conditions: [Accepted=True@0/2 Reconciled, Ready=Unknown@0/2 DeploymentNotFound], status: {observedGeneration: 2}}
    - {label: Progressing, conditions: [Accepted=True@0/2 Reconciled, Ready=False@0/2 DeploymentNotReady], status: {observedGeneration: 2}}
    - {label: Degraded, conditions: [Accepted=False@5/2 ReconcileFailed, Ready=True@1/2 DeploymentReady], status: {observedGeneration: 2}}
Cryostat:
  Cryostat.operator.cryostat.io:
    - {label: Healthy, conditions: [TLSSetupComplete=True@0 AllCertificatesReady, MainDeploymentAvailable=True@2 MinimumReplicasAvailable, MainDeploymentProgressing=True@0 NewReplicaSetAvailable], status: {applicationUrl: "https://cryostat.example.com"}}
    - {label: Healthy, conditions: [TLSSetupComplete=True@0 CertManagerDisabled, DatabaseDeploymentAvailable=True@1 MinimumReplicasAvailable, DatabaseDeploymentProgressing=True@0 NewReplicaSetAvailable, MainDeploymentAvailable=True@2 MinimumReplicasAvailable, MainDeploymentProgressing=True@0 NewReplicaSetAvailable]}
    - {label: Progressing, conditions: [TLSSetupComplete=False@0 WaitingForCertificate]}
    - {label: Progressing, conditions: [TLSSetupComplete=True@0 AllCertificatesReady, MainDeploymentAvailable=False@0 MinimumReplicasUnavailable, MainDeploymentProgressing=True@0 ReplicaSetUpdated]}
    - {label: Degraded, conditions: [TLSSetupComplete=True@0 AllCertificatesReady, MainDeploymentAvailable=False@0 MinimumReplicasUnavailable, MainDeploymentReplicaFailure=True@0 FailedCreate]}
WebLogic:
  Domain.weblogic.oracle:
    - {label: Healthy, conditions: [Available=True@4, Completed=True@5], status: {observedGeneration: 2, servers: [{serverName: admin, state: RUNNING, stateGoal: RUNNING}]}}
    - {label: Healthy, conditions: [Completed=True@9, Available=True@4], status: {observedGeneration: 2, servers: [{serverName: admin, state: RUNNING, stateGoal: RUNNING}, {serverName: spare, state: SHUTDOWN, stateGoal: SHUTDOWN}]}}
    - {label: Progressing, conditions: [Available=False@0, Completed=False@0], status: {observedGeneration: 2}}
    - {label: Progressing, conditions: [Rolling=True@7, Completed=False@7, Available=True@4], status: {observedGeneration: 2}}
    - {label: Degraded, conditions: [Failed=True@1 Introspection, Available=False@0, Completed=False@0], status: {observedGeneration: 2, reason: Introspection}}
    - {label: Progressing, conditions: [Available=True@4, Completed=True@5], status: {observedGeneration: 1}}
StackRox:
  Central.platform.stackrox.io:
    - {label: Healthy, conditions: [Deployed=True@1 InstallSuccessful, Initialized=True@0, Irreconcilable=False@1, ReleaseFailed=False@1], status: {productVersion: 4.4.0, deployedRelease: {version: 400.4.0}}}
    - {label: Healthy, conditions: [Deployed=True@1 UpgradeSuccessful, Initialized=True@0, Irreconcilable=False@6, ReleaseFailed=False@6], status: {productVersion: 4.5.0}}
    - {label: Progressing, conditions: [Deployed=False@0, Initialized=True@0]}
    - {label: Degraded, conditions: [Deployed=True@1 InstallSuccessful, Initialized=True@0, Irreconcilable=True@5 ReconcileError, ReleaseFailed=True@5 UpgradeError]}

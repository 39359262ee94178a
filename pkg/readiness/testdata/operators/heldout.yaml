# Model-labelled objects, written from each operator's API types or controller, and kept as a held-out set: no rule was changed for them.
# Whoever changes a rule for one of them must move the whole set to studied.yaml, and write a new one. Their CRDs are in ../definitions.yaml.
Percona Operator for MongoDB:
  PerconaServerMongoDB.psmdb.percona.com:
    - {label: Healthy, gets: Progressing, conditions: [initializing=True, ready=True], status: {state: ready, size: 3, ready: 3, observedGeneration: 2, replsets: {rs0: {initialized: true, size: 3, ready: 3, status: ready}}}}
    - {label: Healthy, gets: Failed+MayHeal, conditions: [error=True ErrorReconcile, initializing=True, ready=True], status: {state: ready, size: 6, ready: 6, observedGeneration: 2, mongos: {size: 3, ready: 3, status: ready}}}
    - {label: Progressing, conditions: [initializing=True], status: {state: initializing, size: 3, ready: 1, observedGeneration: 2}}
    - {label: Progressing, conditions: [initializing=True, ready=True], status: {state: ready, size: 3, ready: 3, observedGeneration: 1}}
    - {label: Degraded, conditions: [initializing=True, error=True ErrorReconcile], status: {state: error, message: "Error: wrong psmdb options"}}
Percona Operator for PostgreSQL:
  PerconaPGCluster.pgv2.percona.com:
    - {label: Healthy, conditions: [ReadyForBackup=True AllConditionsAreTrue, PGBackRestRepoHostReady=True, PGBackRestReplicaCreate=True, ProxyAvailable=True], status: {state: ready, observedGeneration: 2, postgres: {size: 3, ready: 3}, pgbouncer: {size: 3, ready: 3}}}
    - {label: Healthy, conditions: [ReadyForBackup=False PGBackRestRepoHostReady], status: {state: ready, observedGeneration: 2, postgres: {size: 1, ready: 1}, pgbouncer: {size: 0, ready: 0}}}
    - {label: Progressing, conditions: [ReadyForBackup=False PGBackRestRepoHostReady], status: {state: initializing, observedGeneration: 2, postgres: {size: 3, ready: 0}, pgbouncer: {size: 3, ready: 0}}}
    - {label: Progressing, conditions: [ReadyForBackup=True AllConditionsAreTrue, ProxyAvailable=True], status: {state: initializing, observedGeneration: 2, postgres: {size: 3, ready: 3}, pgbouncer: {size: 3, ready: 3}}}
    - {label: Suspended, spec: {pause: true}, status: {state: paused, observedGeneration: 2, postgres: {size: 0, ready: 0}}}
AWX Operator:
  AWX.awx.ansible.com:
    - {label: Healthy, conditions: [Running=True Successful, Successful=True Successful, Failure=False], status: {adminUser: admin, version: 24.6.1}}
    - {label: Healthy, conditions: [Failure=False, Running=True Successful, Successful=True Successful], status: {adminUser: admin, version: 24.6.1, URL: "https://awx.example.com"}}
    - {label: Progressing, gets: Ready, conditions: [Running=True Running]}
    - {label: Progressing, conditions: [Failure=False, Successful=False Successful, Running=True Running], status: {adminUser: admin, version: 24.6.0}}
    - {label: Degraded, conditions: [Running=False Running, Failure=True Failed, Successful=False]}
Mattermost Operator:
  Mattermost.installation.mattermost.com:
    - {label: Healthy, status: {state: stable, replicas: 2, updatedReplicas: 2, observedGeneration: 2, endpoint: chat.example.com}}
    - {label: Healthy, status: {state: stable, replicas: 1, updatedReplicas: 1, observedGeneration: 2, resourcePatch: {servicePatch: {applied: true}}}}
    - {label: Progressing, status: {state: reconciling, observedGeneration: 2}}
    - {label: Progressing, gets: Ready, status: {state: ready, replicas: 3, updatedReplicas: 1, observedGeneration: 2}}
    - {label: Progressing, status: {state: stable, replicas: 2, updatedReplicas: 2, observedGeneration: 1}}
    - {label: Degraded, status: {state: reconciling, observedGeneration: 2, error: failed to get the database secret}}
Fluent Operator:
  FluentBit.fluentbit.fluent.io:
    - {label: Healthy, gets: Progressing+Silent, withCRD: Ready}
Spotahome Redis Operator:
  RedisFailover.databases.spotahome.com:
    - {label: Healthy, gets: Progressing+Silent, withCRD: Ready, spec: {redis: {replicas: 3}, sentinel: {replicas: 3}}}
Dapr:
  Component.dapr.io:
    - {label: Healthy, gets: Progressing+Silent, withCRD: Ready, spec: {type: state.redis, version: v1}}
Kubegres:
  Kubegres.kubegres.reactive-tech.io:
    - {label: Healthy, gets: Progressing+Silent, spec: {replicas: 3}, status: {enforcedReplicas: 3, lastCreatedInstanceIndex: 3, blockingOperation: {statefulSetOperation: {}}, previousBlockingOperation: {operationId: Replica DB count spec enforcement}}}
    - {label: Healthy, gets: Progressing+Silent, spec: {replicas: 1}, status: {enforcedReplicas: 1, lastCreatedInstanceIndex: 1, blockingOperation: {statefulSetOperation: {}}, previousBlockingOperation: {operationId: Primary DB count spec enforcement}}}
    - {label: Progressing, spec: {replicas: 3}, status: {enforcedReplicas: 1, lastCreatedInstanceIndex: 1, blockingOperation: {operationId: Primary DB count spec enforcement}}}
    - {label: Degraded, gets: Progressing+Silent, spec: {replicas: 3}, status: {enforcedReplicas: 2, lastCreatedInstanceIndex: 2, blockingOperation: {operationId: Replica DB count spec enforcement, hasTimedOut: true}}}
NebulaGraph Operator:
  NebulaCluster.apps.nebula-graph.io:
    - {label: Healthy, conditions: [Ready=True Ready], status: {observedGeneration: 2, graphd: {phase: Running, workload: {replicas: 1, readyReplicas: 1, updatedReplicas: 1}}}}
    - {label: Healthy, conditions: [Ready=True Ready], status: {observedGeneration: 2, storaged: {phase: Running, hostsAdded: true, lastBalanceJob: {jobID: 4}, workload: {replicas: 5, readyReplicas: 5, updatedReplicas: 5}}}}
    - {label: Progressing, gets: Failed+MayHeal, conditions: [Ready=False MetadUnhealthy], status: {metad: {phase: Running, workload: {replicas: 3, updatedReplicas: 3}}}}
    - {label: Progressing, conditions: [Ready=False WorkloadNotUpToDate], status: {observedGeneration: 2, graphd: {phase: Update}}}
    - {label: Progressing, conditions: [Ready=True Ready], status: {observedGeneration: 1}}
KubeVela:
  Application.core.oam.dev:
    - {label: Healthy, conditions: [Parsed=True Available, Revision=True Available, Policy=True Available, Render=True Available, Workflow=True Available, Ready=True ReconcileSuccess], status: {status: running, observedGeneration: 2, services: [{name: web, healthy: true}], workflow: {status: succeeded, finished: true, suspend: false, terminated: false}}}
    - {label: Healthy, gets: Failed+MayHeal, conditions: [Synced=False ReconcileError, Parsed=True Available, Render=True Available, Workflow=True Available, Ready=True ReconcileSuccess], status: {status: running, observedGeneration: 2, services: [{name: web, healthy: true}, {name: db, healthy: true}]}}
    - {label: Progressing, gets: Ready, conditions: [Parsed=True Available, Revision=True Available, Policy=True Available, Render=True Available], status: {status: runningWorkflow, observedGeneration: 2, services: [{name: web, healthy: false}], workflow: {status: executing, finished: false}}}
    - {label: Suspended, gets: Progressing, conditions: [Parsed=True Available, Render=True Available], status: {status: workflowSuspending, observedGeneration: 2, workflow: {status: suspending, suspend: true}}}
    - {label: Degraded, conditions: [Parsed=True Available, Render=True Available], status: {status: workflowFailed, observedGeneration: 2, workflow: {status: failed, finished: true}}}
    - {label: Degraded, conditions: [Parsed=True Available, Render=True Available, Ready=True ReconcileSuccess], status: {status: unhealthy, observedGeneration: 2, services: [{name: web, healthy: false}]}}
Eclipse Che:
  CheCluster.org.eclipse.che:
    - {label: Healthy, status: {chePhase: Active, cheVersion: 7.90.0, cheURL: "https://che.example.com"}}
    - {label: Healthy, status: {chePhase: Active, gatewayPhase: Established, cheVersion: 7.90.0, cheURL: "https://che.example.com"}}
    - {label: Progressing, status: {chePhase: Inactive}}
    - {label: Progressing, status: {chePhase: RollingUpdate, cheVersion: 7.89.0, cheURL: "https://che.example.com"}}
    - {label: Degraded, status: {reason: InstallOrUpdateFailed, message: the ingress domain is not set}}
Quay Operator:
  QuayRegistry.quay.redhat.com:
    - {label: Healthy, conditions: [ComponentPostgresReady=True ComponentReady, ComponentQuayReady=True ComponentReady, Available=True HealthChecksPassing, ComponentsCreated=True ComponentsCreationSuccess, RolloutBlocked=False ComponentsCreationSuccess], status: {currentVersion: 3.9.0}}
    - {label: Healthy, conditions: [ComponentPostgresReady=True ComponentNotManaged, ComponentQuayReady=True ComponentReady, Available=True HealthChecksPassing, RolloutBlocked=False ComponentsCreationSuccess], status: {currentVersion: 3.9.0}}
    - {label: Progressing, conditions: [ComponentPostgresReady=False ComponentNotReady, ComponentQuayReady=False ComponentNotReady, Available=False ComponentNotReady, ComponentsCreated=False MigrationsInProgress]}
    - {label: Degraded, conditions: [Available=False ComponentNotReady, RolloutBlocked=True ConfigInvalid]}
    - {label: Degraded, conditions: [ComponentQuayReady=True ComponentReady, Available=True HealthChecksPassing, RolloutBlocked=True ConfigInvalid], status: {currentVersion: 3.9.0}}
NooBaa:
  NooBaa.noobaa.io:
    - {label: Healthy, conditions: [Available=True SystemPhaseReady, Progressing=False SystemPhaseReady, Degraded=False SystemPhaseReady, Upgradeable=True SystemPhaseReady, KMS-Type=k8s, KMS-Status=Sync], status: {phase: Ready, observedGeneration: 2, upgradePhase: NoUpgrade, endpoints: {readyCount: 1}}}
    - {label: Healthy, conditions: [Available=True SystemPhaseReady, Progressing=False SystemPhaseReady, Degraded=False SystemPhaseReady, Upgradeable=True SystemPhaseReady], status: {phase: Ready, observedGeneration: 2, upgradePhase: DoneUpgrade, dbStatus: {dbClusterStatus: Ready}}}
    - {label: Progressing, conditions: [Available=False SystemPhaseCreating, Progressing=True SystemPhaseCreating, Degraded=False], status: {phase: Creating, observedGeneration: 2}}
    - {label: Progressing, gets: Failed+MayHeal, conditions: [Available=False TemporaryError, Progressing=True TemporaryError, Degraded=False], status: {phase: Connecting, observedGeneration: 2}}
    - {label: Degraded, conditions: [Available=Unknown InvalidImage, Progressing=False InvalidImage, Degraded=True InvalidImage], status: {phase: Rejected, observedGeneration: 2}}
KEDA HTTP Add-on:
  HTTPScaledObject.http.keda.sh:
    - {label: Healthy, status: {targetService: "web:80", conditions: [{type: Ready, status: "True", reason: Reconciled, observedGeneration: 2}]}}
    - {label: Healthy, spec: {replicas: {min: 0, max: 10}}, status: {targetService: "web:80", conditions: [{type: Ready, status: "True", reason: Reconciled, observedGeneration: 2}]}}
    - {label: Progressing, status: {targetService: "web:80", conditions: [{type: Ready, status: "True", reason: Reconciled, observedGeneration: 1}]}}
    - {label: Degraded, status: {conditions: [{type: Ready, status: "False", reason: CreateError, observedGeneration: 2}]}}
Jenkins Operator:
  Jenkins.jenkins.io:
    - {label: Healthy, gets: Progressing+Silent, status: {operatorVersion: v0.8.0, provisionStartTime: "2030-01-01T00:00:00Z", baseConfigurationCompletedTime: "2030-01-01T00:03:00Z", userConfigurationCompletedTime: "2030-01-01T00:04:00Z"}}
    - {label: Healthy, gets: Progressing+Silent, status: {provisionStartTime: "2030-01-01T00:00:00Z", baseConfigurationCompletedTime: "2030-01-01T00:03:00Z", userConfigurationCompletedTime: "2030-01-01T00:04:00Z", lastBackup: 7, pendingBackup: 7, restoredBackup: 3}}
    - {label: Progressing, status: {operatorVersion: v0.8.0, provisionStartTime: "2030-01-01T00:00:00Z"}}
    - {label: Progressing, status: {provisionStartTime: "2030-01-01T00:00:00Z", baseConfigurationCompletedTime: "2030-01-01T00:03:00Z"}}
AWS App Mesh Controller:
  VirtualNode.appmesh.k8s.aws:
    - {label: Healthy, conditions: [VirtualNodeActive=True], status: {virtualNodeARN: "arn:aws:appmesh:node"}}
    - {label: Healthy, conditions: [VirtualNodeActive=True], status: {virtualNodeARN: "arn:aws:appmesh:node", observedGeneration: 2}}
    - {label: Progressing}
    - {label: Progressing, conditions: [VirtualNodeActive=False], status: {virtualNodeARN: "arn:aws:appmesh:node"}}
AWS Private CA Issuer:
  AWSPCAIssuer.awspca.cert-manager.io:
    - {label: Healthy, conditions: [Ready=True Verified Issuer verified]}
    - {label: Progressing}
    - {label: Degraded, conditions: [Ready=False Validation Failed to validate resource]}
    - {label: Degraded, conditions: [Ready=False Error Failed to retrieve secret]}
Intel Device Plugins:
  GpuDevicePlugin.deviceplugin.intel.com:
    - {label: Healthy, status: {desiredNumberScheduled: 2, numberReady: 2, nodeNames: [a, b], controlledDaemonSet: {name: gpu}}}
    - {label: Healthy, status: {desiredNumberScheduled: 0, numberReady: 0, controlledDaemonSet: {name: gpu}}}
    - {label: Progressing}
    - {label: Progressing, status: {desiredNumberScheduled: 2, numberReady: 1, nodeNames: [a, b], controlledDaemonSet: {name: gpu}}}
NVIDIA Network Operator:
  NicClusterPolicy.mellanox.com:
    - {label: Healthy, status: {state: ready, appliedStates: [{name: state-OFED, state: ready}, {name: state-multus-cni, state: ready}]}}
    - {label: Healthy, status: {state: ready, appliedStates: [{name: state-OFED, state: ignore}, {name: state-multus-cni, state: ready}]}}
    - {label: Progressing, status: {state: notReady, appliedStates: [{name: state-OFED, state: notReady}]}}
    - {label: Degraded, gets: Progressing, status: {state: notReady, appliedStates: [{name: state-OFED, state: error}]}}
    - {label: Degraded, status: {state: ignore, reason: Unsupported NicClusterPolicy instance}}
NVIDIA NIM Operator:
  NIMService.apps.nvidia.com:
    - {label: Healthy, conditions: [Ready=True Ready, Failed=False Ready], status: {state: Ready}}
    - {label: Healthy, spec: {replicas: 2}, conditions: [Ready=True Ready, Failed=False Ready], status: {state: Ready, availableReplicas: 2, model: {name: llama}}}
    - {label: Progressing, conditions: [Ready=False NIMCacheNotReady, Failed=False Ready], status: {state: NotReady}}
    - {label: Progressing, conditions: [Ready=False NotReady, Failed=False Ready], status: {state: NotReady}}
    - {label: Degraded, conditions: [Ready=False Failed, Failed=True DeploymentFailed], status: {state: Failed}}
NetObserv:
  FlowCollector.flows.netobserv.io:
    - {label: Healthy, conditions: [Ready=True Ready, FlowCollectorLegacyReady=True Ready, FlowCollectorLegacyFailure=False NoFailure, MonitoringReady=True Ready, MonitoringFailure=False NoFailure]}
    - {label: Healthy, conditions: [Ready=True Ready, FlowCollectorLegacyReady=True Ready, MonitoringReady=Unknown ComponentUnused, MonitoringFailure=False NoFailure]}
    - {label: Progressing, conditions: [Ready=False Pending, FlowCollectorLegacyReady=False DaemonSetNotReady, FlowCollectorLegacyFailure=False NoFailure]}
    - {label: Degraded, conditions: [Ready=False SomeFailures, FlowCollectorLegacyReady=False CannotCreateNamespace, FlowCollectorLegacyFailure=True CannotCreateNamespace]}
Pixie:
  Vizier.px.dev:
    - {label: Healthy, status: {vizierPhase: Healthy, reconciliationPhase: Ready, version: 0.14.9}}
    - {label: Healthy, status: {vizierPhase: Healthy, reconciliationPhase: Ready, version: 0.14.9, lastReconciliationPhaseTime: "2030-01-01T00:00:00Z", sentryDSN: dsn}}
    - {label: Progressing, status: {reconciliationPhase: Updating}}
    - {label: Progressing, status: {vizierPhase: Updating, reconciliationPhase: Ready, vizierReason: ControlPlanePodsPending}}
    - {label: Degraded, status: {vizierPhase: Unhealthy, reconciliationPhase: Ready, vizierReason: ControlPlanePodsFailed}}
    - {label: Degraded, status: {vizierPhase: Healthy, reconciliationPhase: Failed, version: 0.14.8}}
SchemaHero:
  Table.schemas.schemahero.io:
    - {label: Healthy, gets: Progressing+Silent, withCRD: Ready, status: {lastPlannedTableSpecSHA: 4f2a}}
    - {label: Progressing, withCRD: Ready}
Teleport:
  TeleportRoleV7.resources.teleport.dev:
    - {label: Healthy, conditions: [ValidStructure=True NoError, TeleportResourceOwned=True NewResource, SuccessfullyReconciled=True NoError]}
    - {label: Healthy, conditions: [ValidStructure=True NoError, TeleportResourceOwned=True OriginLabelMatching, SuccessfullyReconciled=True NoError]}
    - {label: Progressing, gets: Ready, conditions: [ValidStructure=True NoError]}
    - {label: Degraded, conditions: [ValidStructure=False FailedToDecode]}
    - {label: Degraded, conditions: [ValidStructure=True NoError, TeleportResourceOwned=True NewResource, SuccessfullyReconciled=False TeleportError]}
Dask Operator:
  DaskCluster.kubernetes.dask.org:
    - {label: Healthy, status: {phase: Running}}
    - {label: Healthy, spec: {worker: {replicas: 3}}, status: {phase: Running, replicas: 3}}
    - {label: Progressing}
    - {label: Progressing, gets: Ready, status: {phase: Created}}
GreptimeDB Operator:
  GreptimeDBCluster.greptime.io:
    - {label: Healthy, conditions: [Ready=True ClusterReady], status: {clusterPhase: Running, observedGeneration: 2, frontend: {replicas: 1, readyReplicas: 1}, datanode: {replicas: 3, readyReplicas: 3}}}
    - {label: Healthy, conditions: [Ready=True ClusterReady], status: {clusterPhase: Running, observedGeneration: 2, datanode: {replicas: 3, readyReplicas: 3}, flownode: {replicas: 0, readyReplicas: 0}}}
    - {label: Progressing, status: {clusterPhase: Starting, observedGeneration: 2, meta: {replicas: 1, readyReplicas: 0}}}
    - {label: Progressing, conditions: [Ready=True ClusterReady], status: {clusterPhase: Updating, observedGeneration: 2, datanode: {replicas: 3, readyReplicas: 2}}}
    - {label: Degraded, status: {clusterPhase: Error, observedGeneration: 2}}
Spinnaker Operator:
  SpinnakerService.spinnaker.io:
    - {label: Healthy, status: {status: OK, serviceCount: 1, services: [{name: spin-gate, replicas: 1, readyReplicas: 1}]}}
    - {label: Healthy, status: {status: OK, serviceCount: 1, version: 1.30.1, uiUrl: "https://deck.example.com", services: [{name: spin-deck, replicas: 2, readyReplicas: 2}]}}
    - {label: Progressing, status: {status: N/A, services: []}}
    - {label: Progressing, status: {status: Updating, serviceCount: 1, services: [{name: spin-gate, replicas: 2, readyReplicas: 1}]}}
    - {label: Progressing, status: {status: Unavailable, serviceCount: 1, services: [{name: spin-gate, replicas: 1}]}}
Rancher Backup:
  Backup.resources.cattle.io:
    - {label: Healthy, conditions: [Ready=True, Uploaded=True], status: {backupType: One-time, filename: a.tar.gz, observedGeneration: 2, lastSnapshotTs: "2030-01-01T00:00:00Z"}}
    - {label: Healthy, conditions: [Ready=True, Uploaded=True], status: {backupType: Recurring, filename: a.tar.gz, observedGeneration: 2, nextSnapshotAt: "2030-01-02T00:00:00Z"}}
    - {label: Progressing}
    - {label: Degraded, conditions: [Reconciling=False Error no storage location, Ready=Unknown], status: {observedGeneration: 0}}
ActiveMQ Artemis Operator:
  ActiveMQArtemis.broker.amq.io:
    - {label: Healthy, conditions: [Valid=True ValidationSucceeded, Deployed=True AllPodsReady, BrokerPropertiesApplied=True Applied, Ready=True ResourceReady], status: {podStatus: {ready: [a-ss-0]}}}
    - {label: Healthy, conditions: [Valid=Unknown, Deployed=True AllPodsReady, Ready=True ResourceReady], status: {podStatus: {ready: [a-ss-0, a-ss-1]}}}
    - {label: Progressing, conditions: [Valid=True ValidationSucceeded, Deployed=False PodsNotReady, Ready=False WaitingForAllConditions], status: {podStatus: {starting: [a-ss-0]}}}
    - {label: Degraded, conditions: [Valid=False MissingDependentResources, Deployed=False ValidationFailed, Ready=False WaitingForAllConditions], status: {podStatus: {stopped: [a-ss]}}}
Runtime Component Operator:
  RuntimeComponent.rc.app.stacks:
    - {label: Healthy, conditions: [Reconciled=True, ResourcesReady=True MinimumReplicasAvailable, Ready=True], status: {imageReference: web}}
    - {label: Healthy, spec: {createKnativeService: true}, conditions: [Reconciled=True, ResourcesReady=True, Ready=True], status: {imageReference: web}}
    - {label: Progressing, conditions: [Reconciled=True, ResourcesReady=False MinimumReplicasUnavailable, Ready=False ResourcesNotReady]}
    - {label: Progressing, conditions: [Reconciled=True, ResourcesReady=False ReplicaSetUpdating, Ready=False ResourcesNotReady]}
    - {label: Degraded, conditions: [Reconciled=False Invalid, Ready=False ApplicationNotReconciled]}
Harbor Operator:
  HarborCluster.goharbor.io:
    - {label: Healthy, conditions: [CacheReady=True, DatabaseReady=True, StorageReady=True, ServiceReady=True], status: {status: healthy, revision: 17}}
    - {label: Healthy, conditions: [CacheReady=True, DatabaseReady=True, StorageReady=True, ServiceReady=True, ConfigurationReady=True], status: {status: healthy, revision: 18}}
    - {label: Progressing, conditions: [CacheReady=True, DatabaseReady=Unknown, StorageReady=True], status: {status: provisioning, revision: 12}}
    - {label: Progressing, conditions: [CacheReady=True, DatabaseReady=True, StorageReady=True], status: {status: provisioning, revision: 13}}
    - {label: Degraded, conditions: [CacheReady=True, DatabaseReady=False, StorageReady=True], status: {status: unhealthy, revision: 14}}
Node Feature Discovery Operator:
  NodeFeatureDiscovery.nfd.kubernetes.io:
    - {label: Healthy, conditions: [Available=True, Upgradeable=True, Progressing=False, Degraded=False]}
    - {label: Progressing}
    - {label: Progressing, conditions: [Available=False, Upgradeable=False, Progressing=True warningNFDWorkerDaemonSetProgressing, Degraded=False]}
    - {label: Degraded, conditions: [Available=False, Upgradeable=False, Progressing=False, Degraded=True FailedGettingNFDWorkerConfig]}
Doris Operator:
  DorisCluster.doris.selectdb.com:
    - {label: Healthy, status: {feStatus: {runningInstances: [fe-0], componentCondition: {phase: available}}, beStatus: {runningInstances: [be-0], componentCondition: {phase: available}}}}
    - {label: Healthy, status: {feStatus: {componentCondition: {phase: available}}, beStatus: {componentCondition: {phase: available}}, cnStatus: {componentCondition: {phase: available}}, brokerStatus: {componentCondition: {phase: available}}}}
    - {label: Progressing, status: {feStatus: {creatingInstances: [fe-0], componentCondition: {phase: reconciling}}, beStatus: {componentCondition: {phase: waitScheduling}}}}
    - {label: Progressing, status: {feStatus: {runningInstances: [fe-0], componentCondition: {phase: available}}, beStatus: {creatingInstances: [be-0], componentCondition: {phase: reconciling}}}}
    - {label: Degraded, status: {feStatus: {runningInstances: [fe-0], componentCondition: {phase: available}}, beStatus: {failedInstances: [be-0], componentCondition: {phase: haveMemberFailed}}}}
Bank-Vaults:
  Vault.vault.banzaicloud.com:
    - {label: Healthy, spec: {size: 1}, conditions: [Healthy=True], status: {leader: vault-0, nodes: [vault-0]}}
    - {label: Healthy, spec: {size: 3}, conditions: [Healthy=True], status: {leader: vault-1, nodes: [vault-0, vault-1, vault-2]}}
    - {label: Progressing, spec: {size: 1}, status: {leader: "", nodes: [vault-0], conditions: [{type: Healthy, status: "False", error: connection refused}]}}
    - {label: Progressing, spec: {size: 3}, status: {leader: vault-0, nodes: [vault-0, vault-1], conditions: [{type: Healthy, status: "False", error: no such host}]}}
Nuclio:
  NuclioFunction.nuclio.io:
    - {label: Healthy, status: {state: ready, httpPort: 31000, scaleToZero: {lastScaleEvent: resourceUpdated}}}
    - {label: Healthy, gets: Progressing+Silent, spec: {minReplicas: 0}, status: {state: scaledToZero, scaleToZero: {lastScaleEvent: scaleToZeroCompleted}}}
    - {label: Progressing, status: {state: waitingForResourceConfiguration}}
    - {label: Degraded, status: {state: unhealthy, message: Failed to wait for function resources to be available}}
    - {label: Degraded, status: {state: error, message: Failed to create/update function}}
Aerospike Operator:
  AerospikeCluster.asdb.aerospike.com:
    - {label: Healthy, spec: {size: 2}, status: {phase: Completed, size: 2, isReadinessProbeEnabled: true, pods: {a-0-0: {podPort: 3000}, a-0-1: {podPort: 3000}}}}
    - {label: Healthy, spec: {size: 1}, status: {phase: Completed, size: 1, maxUnavailable: 1, pods: {a-0-0: {podPort: 3000}}}}
    - {label: Progressing, spec: {size: 2}, status: {phase: InProgress, pods: {}}}
    - {label: Progressing, gets: Ready, spec: {size: 3}, status: {phase: Completed, size: 2, pods: {a-0-0: {podPort: 3000}, a-0-1: {podPort: 3000}}}}
    - {label: Degraded, spec: {size: 2}, status: {phase: Error, pods: {}}}
Spotify Flink Operator:
  FlinkCluster.flinkoperator.k8s.io:
    - {label: Healthy, status: {state: Running, components: {jobManagerStatefulSet: {state: Ready}, taskManagerStatefulSet: {state: Ready}}}}
    - {label: Healthy, status: {state: Running, components: {jobManagerStatefulSet: {state: Ready}, job: {state: Running}}, savepoint: {state: Succeeded}}}
    - {label: Progressing, status: {state: Creating, components: {jobManagerStatefulSet: {state: NotReady}}}}
    - {label: Progressing, status: {state: Updating, components: {jobManagerStatefulSet: {state: Updating}, job: {state: Updating}}}}
    - {label: Degraded, gets: Ready, status: {state: Running, components: {jobManagerStatefulSet: {state: Ready}, job: {state: Failed}}}}
OpenYurt:
  YurtAppSet.apps.openyurt.io:
    - {label: Healthy, conditions: [PoolFound=True, AppDispatched=True, AppReady=True AllWorkloadsReady], status: {observedGeneration: 2, totalWorkloads: 2, readyWorkloads: 2, updatedWorkloads: 2}}
    - {label: Healthy, gets: Progressing, conditions: [PoolFound=True, AppDispatched=True, AppUpdated=True, AppDeleted=True, AppReady=True AllWorkloadsReady], status: {observedGeneration: 2, totalWorkloads: 1, readyWorkloads: 1, updatedWorkloads: 1}}
    - {label: Progressing, conditions: [PoolFound=True, AppDispatched=True, AppReady=False NotAllWorkloadsReady], status: {observedGeneration: 2, totalWorkloads: 2, readyWorkloads: 1, updatedWorkloads: 2}}
    - {label: Progressing, conditions: [PoolFound=True, AppDispatched=True, AppReady=True AllWorkloadsReady], status: {observedGeneration: 1, totalWorkloads: 2, readyWorkloads: 2, updatedWorkloads: 2}}
    - {label: Degraded, conditions: [PoolFound=True, AppDispatched=False CreateWorkloadError, AppReady=False NoWorkloadFound], status: {observedGeneration: 2, totalWorkloads: 0, readyWorkloads: 0, updatedWorkloads: 0}}
Secret Generator:
  StringSecret.secretgenerator.mittwald.de:
    - {label: Healthy, gets: Progressing+Silent, withCRD: Ready, status: {secret: {kind: Secret, name: password}}}
    - {label: Progressing, withCRD: Ready}

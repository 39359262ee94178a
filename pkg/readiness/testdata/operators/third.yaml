# Model-labelled objects, written from each operator's API types and controller. The conventions were changed to fit them.
Longhorn:
  Volume.longhorn.io:
    - {label: Healthy, conditions: &volume [Scheduled=True, Restore=False, TooManySnapshots=False, WaitForBackingImage=False], status: {state: attached, robustness: healthy}}
    - {label: Healthy, gets: Progressing+Silent, conditions: *volume, status: {state: detached, robustness: unknown}}
    - {label: Progressing, status: {state: creating, robustness: ""}}
    - {label: Progressing, conditions: *volume, status: {state: attaching, robustness: unknown}}
    - {label: Degraded, gets: Progressing+Silent, conditions: *volume, status: {state: detached, robustness: faulted}}
    - {label: Degraded, conditions: [Scheduled=False ReplicaSchedulingFailure, Restore=False], status: {state: attached, robustness: degraded}}
Temporal Operator:
  TemporalCluster.temporal.io:
    - {label: Healthy, conditions: [ReconcileSuccess=True LastReconcileCycleSucceded, Ready=True ServicesReady], status: {services: [{name: frontend, ready: true}]}}
    - {label: Healthy, conditions: [ReconcileError=True LastReconcileCycleFailed the object has been modified, ReconcileSuccess=True LastReconcileCycleSucceded, Ready=True ServicesReady]}
    - {label: Progressing, conditions: [Ready=Unknown Progressing]}
    - {label: Progressing, conditions: [ReconcileSuccess=True LastReconcileCycleSucceded, Ready=False ServicesNotReady]}
    - {label: Progressing, status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}}
    - {label: Degraded, conditions: [Ready=Unknown Progressing, ReconcileError=True PersistenceReconciliationFailed]}
OpenSearch Operator:
  OpenSearchCluster.opensearch.opster.io:
    - {label: Healthy, status: {phase: RUNNING, health: green, initialized: true, availableNodes: 3, componentsStatus: [{component: Restarter, status: Finished}]}}
    - {label: Progressing, status: {phase: PENDING}}
    - {label: Progressing, status: {phase: RUNNING, health: unknown, componentsStatus: []}}
    - {label: Progressing, status: {phase: RUNNING, health: green, initialized: true, componentsStatus: [{component: Upgrader, status: Upgrading}]}}
    - {label: Degraded, status: {phase: RUNNING, health: red, initialized: true}}
  OpensearchRole.opensearch.opster.io:
    - {label: Healthy, status: {state: CREATED, existingRole: false}}
    - {label: Progressing, status: {state: PENDING, reason: waiting for opensearch cluster to exist}}
    - {label: Degraded, status: {state: ERROR}}
MySQL Operator:
  InnoDBCluster.mysql.oracle.com:
    - {label: Healthy, spec: {instances: 3}, status: {cluster: {status: ONLINE, onlineInstances: 3}, kopf: {progress: {}}}}
    - {label: Progressing, spec: {instances: 3}, status: {cluster: {status: PENDING, onlineInstances: 0}}}
    - {label: Progressing, spec: {instances: 3}, status: {cluster: {status: ONLINE_PARTIAL, onlineInstances: 2}}}
    - {label: Degraded, spec: {instances: 3}, status: {cluster: {status: NO_QUORUM, onlineInstances: 1}}}
    - {label: Degraded, gets: Progressing, spec: {instances: 3}, status: {cluster: {status: OFFLINE, onlineInstances: 0}}}
EMQX Operator:
  EMQX.apps.emqx.io:
    - label: Healthy
      status:
        coreNodesStatus: {replicas: 2, readyReplicas: 2, currentReplicas: 2, updateReplicas: 2}
        conditions:
          - {type: Ready, status: "True", lastTransitionTime: "2030-01-01T00:02:00Z"}
          - {type: CoreNodesReady, status: "True", lastTransitionTime: "2030-01-01T00:01:00Z"}
          - {type: CoreNodesProgressing, status: "True", reason: CreateNewStatefulSet, lastTransitionTime: "2030-01-01T00:00:00Z"}
    - {label: Progressing, conditions: [CoreNodesProgressing=True CreateNewStatefulSet, Initialized=True], status: {coreNodesStatus: {replicas: 2}}}
    - {label: Progressing, conditions: [ReplicantNodesProgressing=True CreateNewReplicaSet, CoreNodesReady=True, CoreNodesProgressing=True, Initialized=True]}
VolSync:
  ReplicationSource.volsync.backube:
    - {label: Healthy, conditions: [Synchronizing=False WaitingForSchedule], status: {lastSyncTime: "2030-01-01T00:00:00Z", latestMoverStatus: {result: Successful}}}
    - {label: Healthy, conditions: [Synchronizing=False WaitingForManual], status: {lastManualSync: first, latestMoverStatus: {result: Successful}}}
    - {label: Progressing, conditions: [Synchronizing=True SyncInProgress], status: {latestMoverStatus: {}}}
    - {label: Degraded, conditions: [Synchronizing=False Error a replication method must be specified]}
    - {label: Degraded, gets: Progressing, conditions: [Synchronizing=True SyncInProgress], status: {latestMoverStatus: {result: Failed}}}
Kubeflow Training Operator:
  PyTorchJob.kubeflow.org:
    - {label: Healthy, conditions: [Created=True PyTorchJobCreated, Running=False PyTorchJobRunning, Succeeded=True PyTorchJobSucceeded], status: {replicaStatuses: {Master: {succeeded: 1}}}}
    - {label: Progressing, conditions: [Created=True PyTorchJobCreated], status: {replicaStatuses: {Master: {}}}}
    - {label: Progressing, conditions: [Created=True PyTorchJobCreated, Running=True PyTorchJobRunning], status: {replicaStatuses: {Master: {active: 1}}}}
    - {label: Progressing, conditions: [Created=True PyTorchJobCreated, Restarting=True PyTorchJobRestarting]}
    - {label: Degraded, conditions: [Created=True PyTorchJobCreated, Running=False PyTorchJobRunning, Failed=True PyTorchJobFailed]}
Flagger:
  Canary.flagger.app:
    - {label: Healthy, conditions: [Promoted=True Initialized], status: {phase: Initialized, failedChecks: 0, canaryWeight: 0}}
    - {label: Healthy, conditions: [Promoted=True Succeeded], status: {phase: Succeeded, failedChecks: 0, canaryWeight: 0}}
    - {label: Progressing, conditions: [Promoted=Unknown Initializing], status: {phase: Initializing}}
    - {label: Progressing, conditions: [Promoted=Unknown Progressing], status: {phase: Progressing, failedChecks: 1, canaryWeight: 20}}
    - {label: Progressing, conditions: [Promoted=Unknown Finalising], status: {phase: Finalising}}
    - {label: Degraded, conditions: [Promoted=False Failed], status: {phase: Failed}}
NVIDIA GPU Operator:
  ClusterPolicy.nvidia.com:
    - {label: Healthy, conditions: [Ready=True Reconciled, Error=False Ready], status: {state: ready}}
    - {label: Healthy, conditions: [Ready=True NoGPUNodes, Error=False Ready], status: {state: ready}}
    - {label: Progressing, conditions: [Ready=False Error, Error=True OperandNotReady], status: {state: notReady}}
    - {label: Degraded, conditions: [Ready=False Error, Error=True ReconcileFailed], status: {state: notReady}}
Azure Service Operator:
  StorageAccount.storage.azure.com:
    - {label: Healthy, conditions: [Ready=True Succeeded], status: {provisioningState: Succeeded, statusOfPrimary: available, encryption: {services: {blob: {enabled: true}}}}}
    - {label: Progressing, conditions: [Ready=False Reconciling]}
    - {label: Progressing, conditions: [Ready=False WaitingForOwner]}
    - {label: Progressing, status: {provisioningState: Succeeded, conditions: [{type: Ready, status: "True", observedGeneration: 1}]}}
    - {label: Degraded, status: {conditions: [{type: Ready, status: "False", severity: Error, reason: StorageAccountAlreadyTaken, observedGeneration: 2}]}}
Agones:
  Fleet.agones.dev:
    - {label: Healthy, spec: {replicas: 5}, status: {replicas: 5, readyReplicas: 5, allocatedReplicas: 0, reservedReplicas: 0}}
    - {label: Healthy, spec: {replicas: 5}, status: {replicas: 5, readyReplicas: 2, allocatedReplicas: 3, reservedReplicas: 0}}
    - {label: Progressing, spec: {replicas: 5}, status: {replicas: 5, readyReplicas: 1, allocatedReplicas: 0, reservedReplicas: 0}}
  FleetAutoscaler.autoscaling.agones.dev:
    - {label: Healthy, status: {ableToScale: true, scalingLimited: false, currentReplicas: 5, desiredReplicas: 5}}
    - {label: Degraded, gets: Progressing, status: {ableToScale: false, scalingLimited: false, currentReplicas: 0, desiredReplicas: 0}}
k6 Operator:
  TestRun.k6.io:
    - {label: Healthy, conditions: [CloudTestRun=False, TestRunRunning=False, TeardownExecuted=False, CloudTestRunAborted=False, CloudPLZTestRun=False], status: {stage: finished}}
    - {label: Progressing, conditions: [CloudTestRun=Unknown, TestRunRunning=Unknown TestRunPreparation, TeardownExecuted=False], status: {stage: initialization}}
    - {label: Progressing, conditions: [CloudTestRun=False, TestRunRunning=Unknown TestRunPreparation, TeardownExecuted=False], status: {stage: created}}
    - {label: Progressing, conditions: [CloudTestRun=False, TestRunRunning=True, TeardownExecuted=False], status: {stage: started}}
    - {label: Degraded, conditions: [CloudTestRun=Unknown, TestRunRunning=Unknown TestRunPreparation, TeardownExecuted=False], status: {stage: error}}
Security Profiles Operator:
  SeccompProfile.security-profiles-operator.x-k8s.io:
    - {label: Healthy, conditions: [Ready=True Available], status: {status: Installed}}
    - {label: Progressing, conditions: [Ready=False Creating], status: {status: InProgress}}
    - {label: Degraded, conditions: [Ready=False Unavailable], status: {status: Error}}
Infisical:
  InfisicalSecret.secrets.infisical.com:
    - {label: Healthy, conditions: [secrets.infisical.com/LoadedInfisicalToken=True OK, secrets.infisical.com/ReadyToSyncSecrets=True OK, secrets.infisical.com/AutoRedeployReady=True OK]}
    - {label: Progressing, gets: Ready, conditions: [secrets.infisical.com/LoadedInfisicalToken=True OK]}
    - {label: Degraded, conditions: [secrets.infisical.com/LoadedInfisicalToken=True OK, secrets.infisical.com/ReadyToSyncSecrets=False Error, secrets.infisical.com/AutoRedeployReady=False Stopped]}
Chaos Mesh:
  NetworkChaos.chaos-mesh.org:
    - {label: Healthy, status: {experiment: {phase: Running}}}
    - {label: Healthy, status: {experiment: {phase: Finished}}}
    - {label: Degraded, status: {failedMessage: no pod is selected, experiment: {phase: Failed}}}
Tailscale:
  Connector.tailscale.com:
    - {label: Healthy, conditions: [ConnectorReady=True ConnectorCreated], status: {isExitNode: false}}
    - {label: Progressing, status: {conditions: [{type: ConnectorReady, status: "True", observedGeneration: 1}]}}
    - {label: Degraded, conditions: [ConnectorReady=False ConnectorInvalid]}
  ProxyGroup.tailscale.com:
    - {label: Healthy, conditions: [ProxyGroupAvailable=True ProxyGroupAvailable, ProxyGroupReady=True ProxyGroupReady]}
    - {label: Progressing, conditions: [ProxyGroupAvailable=True ProxyGroupAvailable, ProxyGroupReady=False ProxyGroupCreating]}
Volcano:
  Job.batch.volcano.sh:
    - {label: Healthy, status: {state: {phase: Completed}, minAvailable: 2, succeeded: 2, conditions: [{status: Pending}, {status: Running}, {status: Completed}]}}
    - {label: Healthy, status: {state: {phase: Completed}, minAvailable: 2, succeeded: 2, failed: 1, retryCount: 1}}
    - {label: Progressing, status: {state: {phase: Pending}, minAvailable: 2, conditions: [{status: Pending}]}}
    - {label: Progressing, status: {state: {phase: Running}, minAvailable: 2, running: 2}}
    - {label: Degraded, status: {state: {phase: Failed}, minAvailable: 2, failed: 2}}
  Queue.scheduling.volcano.sh:
    - {label: Healthy, status: {state: Open, pending: 2, running: 1}}
Pulsar Resources Operator:
  PulsarTopic.resource.streamnative.io:
    - {label: Healthy, conditions: [Ready=True Reconciled], status: {observedGeneration: 2}}
    - {label: Progressing, conditions: [Ready=True Reconciled], status: {observedGeneration: 1}}
    - {label: Progressing}
    - {label: Degraded, conditions: [Ready=False ReconcileError]}
CSI Snapshotter:
  VolumeSnapshot.snapshot.storage.k8s.io:
    - {label: Healthy, status: {readyToUse: true, restoreSize: 1Gi}}
    - {label: Progressing, status: {readyToUse: false}}
    - {label: Degraded, status: {readyToUse: false, error: {message: the snapshot class is missing}}}
Rancher Fleet:
  GitRepo.fleet.cattle.io:
    - label: Healthy
      conditions: &fleet [Ready=True, GitPolling=True, Reconciling=False, Stalled=False, Accepted=True]
      status: {observedGeneration: 2, readyClusters: 2, desiredReadyClusters: 2, gitJobStatus: Current, summary: {ready: 2, desiredReady: 2}}
    - {label: Progressing, conditions: [Ready=True, Reconciling=True, Stalled=False], status: {gitJobStatus: InProgress, display: {state: GitUpdating}}}
    - {label: Progressing, conditions: [Ready=False  WaitApplied(1), Stalled=False, Accepted=True], status: {readyClusters: 1, desiredReadyClusters: 2}}
    - {label: Progressing, conditions: *fleet, status: {observedGeneration: 1}}
    - {label: Degraded, conditions: [Ready=True, Stalled=True Stalled], status: {gitJobStatus: Failed}}
Envoy Gateway:
  SecurityPolicy.gateway.envoyproxy.io:
    - {label: Healthy, status: {ancestors: [{conditions: [{type: Accepted, status: "True", observedGeneration: 2}]}]}}
    - {label: Healthy, status: {ancestors: [{conditions: [{type: Accepted, status: "True"}, {type: Warning, status: "True", reason: DeprecatedField}]}]}}
    - {label: Progressing, status: {ancestors: [{conditions: [{type: Accepted, status: "True", observedGeneration: 1}]}]}}
    - {label: Degraded, status: {ancestors: [{conditions: [{type: Accepted, status: "False", reason: Invalid, observedGeneration: 2}]}]}}
Kueue:
  LocalQueue.kueue.x-k8s.io:
    - {label: Healthy, conditions: [Active=True Ready], status: {pendingWorkloads: 0, admittedWorkloads: 0}}
    - {label: Healthy, conditions: [Active=True Ready], status: {pendingWorkloads: 4, admittedWorkloads: 2}}
    - {label: Degraded, gets: Progressing, conditions: [Active=False ClusterQueueDoesNotExist], status: {pendingWorkloads: 0}}
Consul:
  ServiceDefaults.consul.hashicorp.com:
    - {label: Healthy, conditions: [Synced=True], status: {lastSyncedTime: "2030-01-01T00:00:00Z"}}
    - {label: Progressing, conditions: [Synced=Unknown]}
    - {label: Degraded, conditions: [Synced=False ConsulAgentError]}
Tekton:
  TaskRun.tekton.dev:
    - {label: Healthy, conditions: [Succeeded=True Succeeded], status: {steps: [{name: build, terminated: {exitCode: 0, reason: Completed}}]}}
    - {label: Healthy, conditions: [Succeeded=True Succeeded], status: {retriesStatus: [{conditions: [{type: Succeeded, status: "False", reason: Failed}]}]}}
    - {label: Progressing, conditions: [Succeeded=Unknown Pending]}
    - {label: Progressing, conditions: [Succeeded=Unknown Running]}
    - {label: Degraded, conditions: [Succeeded=False TaskRunTimeout]}

# Model-labelled objects, written from each operator's API types or controller, and kept as a held-out set: no rule was changed for them.
# Whoever changes a rule for one of them must move the whole set to another file, and write a new one.
Hazelcast:
  HotBackup.hazelcast.com:
    - {label: Healthy, status: {state: Success}}
    - {label: Progressing, status: {state: Pending}}
    - {label: Progressing, status: {state: NotStarted}}
    - {label: Progressing, status: {state: InProgress}}
    - {label: Degraded, status: {state: Failure, message: persistence is not enabled}}
Bitpoke MySQL Operator:
  MysqlBackup.mysql.presslabs.org:
    - {label: Healthy, conditions: [Complete=True], status: {completed: true}}
    - {label: Progressing}
    - {label: Degraded, conditions: [Failed=True BackoffLimitExceeded], status: {completed: true}}
DB Operator:
  Database.kinda.rocks:
    - {label: Healthy, gets: Progressing+Silent, status: {status: true, engine: postgres, proxyStatus: {status: false, sqlPort: 0}}}
    - {label: Healthy, gets: Progressing+Silent, status: {status: true, engine: mysql, proxyStatus: {status: true, sqlPort: 3306}}}
    - {label: Progressing, status: {status: false, engine: postgres, proxyStatus: {status: false}}}
K8ssandra:
  MedusaBackupJob.medusa.k8ssandra.io:
    - {label: Healthy, gets: Progressing+Silent, status: {startTime: "2030-01-01T00:00:00Z", finishTime: "2030-01-01T00:05:00Z", finished: [a, b]}}
    - {label: Progressing, status: {startTime: "2030-01-01T00:00:00Z", inProgress: [b], finished: [a]}}
    - {label: Degraded, gets: Progressing+Silent, status: {finishTime: "2030-01-01T00:05:00Z", finished: [a], failed: [b]}}
RisingWave:
  RisingWave.risingwave.risingwavelabs.com:
    - {label: Healthy, conditions: [Running=True], status: {observedGeneration: 2, componentReplicas: {meta: {target: 1, running: 1}}}}
    - {label: Healthy, conditions: [Running=True, Upgrading=False, Initializing=False], status: {observedGeneration: 2}}
    - {label: Progressing, conditions: [Initializing=True, Running=False], status: {componentReplicas: {meta: {target: 1, running: 0}}}}
    - {label: Progressing, conditions: [Running=True, Upgrading=True], status: {observedGeneration: 2}}
    - {label: Progressing, conditions: [Running=True], status: {observedGeneration: 1}}
    - {label: Degraded, conditions: [Failed=True, Running=False]}
NiFiKop:
  NifiRegistryClient.nifi.konpyutaika.com:
    - {label: Healthy, gets: Progressing+Silent, status: {id: 5f1c, version: 1}}
    - {label: Progressing}
TopoLVM:
  LogicalVolume.topolvm.io:
    - {label: Healthy, gets: Progressing+Silent, status: {volumeID: 7a3e, currentSize: 1Gi}}
    - {label: Progressing}
    - {label: Degraded, gets: Progressing+Silent, status: {code: 8, message: no enough space left on VG}}
CSI Addons:
  VolumeReplication.replication.storage.openshift.io:
    - {label: Healthy, conditions: &primary [Completed=True Promoted, Degraded=False Healthy, Resyncing=False NotResyncing], status: {state: Primary, observedGeneration: 2}}
    - {label: Healthy, conditions: [Completed=True Demoted, Degraded=False Healthy, Resyncing=False NotResyncing], status: {state: Secondary}}
    - {label: Progressing, gets: Failed+MayHeal, conditions: [Completed=True Demoted, Degraded=True VolumeDegraded, Resyncing=True ResyncTriggered], status: {state: Secondary}}
    - {label: Progressing, conditions: *primary, status: {state: Primary, observedGeneration: 1}}
    - {label: Degraded, conditions: [Completed=False FailedToPromote, Degraded=True Error, Resyncing=False NotResyncing], status: {state: Unknown}}
Liqo:
  NamespaceOffloading.offloading.liqo.io:
    - {label: Healthy, status: {offloadingPhase: Ready, observedGeneration: 2, remoteNamespacesConditions: {a: [{type: OffloadingRequired, status: "True"}, {type: Ready, status: "True"}]}}}
    - {label: Healthy, status: {offloadingPhase: Ready, remoteNamespacesConditions: {a: [{type: Ready, status: "True"}], b: [{type: OffloadingRequired, status: "False"}]}}}
    - {label: Progressing, status: {offloadingPhase: InProgress}}
    - {label: Progressing, status: {offloadingPhase: Ready, observedGeneration: 1}}
    - {label: Degraded, status: {offloadingPhase: SomeFailed}}
k8gb:
  Gslb.k8gb.absa.oss:
    - {label: Healthy, gets: Progressing+Silent, status: {geoTag: eu, serviceHealth: {shop.test: Healthy}, healthyRecords: {shop.test: [192.0.2.1]}}}
    - {label: Degraded, gets: Progressing+Silent, status: {geoTag: eu, serviceHealth: {shop.test: Unhealthy}, healthyRecords: {}}}
    - {label: Degraded, gets: Progressing+Silent, status: {geoTag: eu, serviceHealth: {shop.test: NotFound}, healthyRecords: {}}}
Sail Operator:
  IstioCNI.sailoperator.io:
    - {label: Healthy, conditions: &sail [Reconciled=True, Ready=True], status: {state: Healthy, observedGeneration: 2}}
    - {label: Progressing, conditions: [Reconciled=True, Ready=False DaemonSetNotReady], status: {state: DaemonSetNotReady}}
    - {label: Progressing, conditions: *sail, status: {state: Healthy, observedGeneration: 1}}
    - {label: Degraded, conditions: [Reconciled=False ReconcileError, Ready=True], status: {state: ReconcileError}}
Amazon VPC Resource Controller:
  SecurityGroupPolicy.vpcresources.k8s.aws:
    - {label: Healthy, gets: Progressing+Silent}
DigitalOcean Operator:
  DatabaseCluster.databases.digitalocean.com:
    - {label: Healthy, status: {uuid: 9cc1, status: online}}
    - {label: Progressing, status: {uuid: 9cc1, status: creating}}
    - {label: Progressing, status: {uuid: 9cc1, status: resizing}}
Open Cluster Management:
  ManifestWork.work.open-cluster-management.io:
    - {label: Healthy, conditions: [Applied=True AppliedManifestWorkComplete, Available=True ResourcesAvailable], status: {resourceStatus: {manifests: [{conditions: [{type: Applied, status: "True"}]}]}}}
    - {label: Healthy, conditions: [Applied=True AppliedManifestWorkComplete, Available=True ResourcesAvailable, Complete=True ConditionRulesPassed]}
    - {label: Progressing, gets: Ready, conditions: [Applied=True AppliedManifestWorkComplete]}
    - {label: Progressing, status: {conditions: [{type: Applied, status: "True", observedGeneration: 1}, {type: Available, status: "True", observedGeneration: 1}]}}
    - {label: Degraded, conditions: [Applied=False AppliedManifestWorkFailed, Available=True ResourcesAvailable]}
SAP BTP Service Operator:
  ServiceInstance.services.cloud.sap.com:
    - {label: Healthy, conditions: [Succeeded=True Created, Ready=True Provisioned], status: {ready: "True", observedGeneration: 2}}
    - {label: Healthy, conditions: [Succeeded=True Updated, Ready=True Provisioned, Shared=False UnShareSucceeded], status: {ready: "True"}}
    - {label: Progressing, conditions: [Succeeded=False CreateInProgress, Ready=False NotProvisioned], status: {ready: "False"}}
    - {label: Progressing, gets: Ready, conditions: [Succeeded=False UpdateInProgress, Ready=True Provisioned], status: {ready: "True", operationType: update}}
    - {label: Degraded, conditions: [Succeeded=False CreateFailed, Failed=True CreateFailed, Ready=False NotProvisioned], status: {ready: "False"}}
    - {label: Degraded, conditions: [Succeeded=False UpdateFailed, Failed=True UpdateFailed, Ready=True Provisioned], status: {ready: "True"}}
KAITO:
  Workspace.kaito.sh:
    - {label: Healthy, conditions: [NodeClaimReady=True, ResourceReady=True, InferenceReady=True, WorkspaceSucceeded=True workspaceSucceeded]}
    - {label: Healthy, conditions: [ResourceReady=True, JobStarted=True, WorkspaceSucceeded=True workspaceSucceeded]}
    - {label: Progressing, conditions: [NodeClaimReady=False, ResourceReady=False, WorkspaceSucceeded=False workspacePending]}
    - {label: Progressing, conditions: [ResourceReady=True, JobStarted=True, WorkspaceSucceeded=False workspacePending]}
    - {label: Degraded, conditions: [ResourceReady=True, InferenceReady=False, WorkspaceSucceeded=False workspaceFailed]}
KubeAI:
  Model.kubeai.org:
    - {label: Healthy, gets: Progressing+Silent, spec: {replicas: 2}, status: {replicas: {all: 2, ready: 2}}}
    - {label: Healthy, gets: Progressing+Silent, spec: {replicas: 0}, status: {replicas: {all: 0, ready: 0}}}
    - {label: Progressing, spec: {replicas: 2}, status: {replicas: {all: 2, ready: 0}, cache: {loaded: false}}}
Kargo:
  Warehouse.kargo.akuity.io:
    - {label: Healthy, conditions: &kargo [Ready=True ArtifactsDiscovered, Healthy=True ReconciliationSucceeded], status: {observedGeneration: 2}}
    - {label: Progressing, conditions: [Reconciling=True ScheduledDiscovery, Ready=False DiscoveryInProgress, Healthy=Unknown Pending]}
    - {label: Progressing, conditions: *kargo, status: {observedGeneration: 1}}
    - {label: Degraded, conditions: [Ready=False DiscoveryFailure, Healthy=False DiscoveryFailed]}
  Stage.kargo.akuity.io:
    - {label: Healthy, conditions: [Ready=True Verified, Healthy=True Healthy, Verified=True Verified], status: {health: {status: Healthy}}}
    - {label: Progressing, conditions: [Promoting=True ActivePromotion, Ready=False ActivePromotion, Healthy=Unknown]}
K3s Helm Controller:
  HelmChart.helm.cattle.io:
    - {label: Healthy, gets: Progressing+Silent, status: {jobName: helm-install-web}}
    - {label: Progressing}
Namespace Configuration Operator:
  NamespaceConfig.redhatcop.redhat.io:
    - {label: Healthy, conditions: [ReconcileSuccess=True LastReconcileCycleSucceded]}
    - label: Healthy
      gets: Failed+MayHeal
      status:
        conditions:
          - {type: ReconcileError, status: "True", reason: LastReconcileCycleFailed, lastTransitionTime: "2030-01-01T00:00:00Z"}
          - {type: ReconcileSuccess, status: "True", reason: LastReconcileCycleSucceded, lastTransitionTime: "2030-01-01T00:01:00Z"}
    - {label: Progressing, status: {conditions: [{type: ReconcileSuccess, status: "True", observedGeneration: 1}]}}
    - {label: Degraded, conditions: [ReconcileError=True LastReconcileCycleFailed]}
SOPS Secrets Operator:
  SopsSecret.isindir.github.com:
    - {label: Healthy, status: {message: Healthy}}
    - {label: Progressing}
    - {label: Degraded, gets: Progressing+Silent, status: {message: Decryption error}}
SPIRE Controller Manager:
  ClusterStaticEntry.spire.spiffe.io:
    - {label: Healthy, gets: Progressing+Silent, status: {rendered: true, masked: false, set: true}}
    - {label: Degraded, gets: Progressing+Silent, status: {rendered: false, masked: false, set: false}}
    - {label: Degraded, gets: Progressing+Silent, status: {rendered: true, masked: true, set: false}}
Step Issuer:
  StepIssuer.certmanager.step.sm:
    - {label: Healthy, conditions: [Ready=True Verified]}
    - {label: Progressing}
    - {label: Degraded, conditions: [Ready=False Validation Failed to validate resource]}
    - {label: Degraded, conditions: [Ready=False NotFound]}
Pyrra:
  ServiceLevelObjective.pyrra.dev:
    - {label: Healthy, gets: Progressing+Silent, status: {type: PrometheusRule}}
    - {label: Progressing}
Perses:
  PersesDashboard.perses.dev:
    - {label: Healthy, conditions: [Available=True Reconciled, Degraded=False Reconciled]}
    - {label: Progressing, conditions: [Available=Unknown Reconciling]}
    - {label: Degraded, conditions: [Available=False PersesBackendError, Degraded=True PersesBackendError]}
Spin Operator:
  SpinApp.core.spinkube.dev:
    - {label: Healthy, spec: {replicas: 2}, conditions: &spin [Available=True MinimumReplicasAvailable, Progressing=True NewReplicaSetAvailable], status: {readyReplicas: 2}}
    - {label: Healthy, spec: {enableAutoscaling: true}, conditions: *spin, status: {readyReplicas: 5}}
    - {label: Progressing, spec: {replicas: 2}, conditions: [Available=False MinimumReplicasUnavailable, Progressing=True ReplicaSetUpdated], status: {readyReplicas: 0}}
    - {label: Progressing, spec: {replicas: 2}, conditions: [Available=True MinimumReplicasAvailable, Progressing=True ReplicaSetUpdated], status: {readyReplicas: 2}}
    - {label: Degraded, spec: {replicas: 2}, conditions: [Available=False MinimumReplicasUnavailable, Progressing=False ProgressDeadlineExceeded], status: {readyReplicas: 0}}
kube-green:
  SleepInfo.kube-green.com:
    - {label: Healthy, gets: Progressing+Silent, status: {lastScheduleTime: "2030-01-01T00:00:00Z", operation: WAKE_UP}}
Node Maintenance Operator:
  NodeMaintenance.nodemaintenance.medik8s.io:
    - {label: Healthy, status: {phase: Succeeded, drainProgress: 100, totalpods: 9, evictionPods: 4}}
    - {label: Progressing, gets: Ready, status: {phase: Running, drainProgress: 50, pendingPods: [a, b]}}
    - {label: Degraded, status: {phase: Failed, lastError: the lease is held, errorOnLeaseCount: 4}}
LitmusChaos:
  ChaosResult.litmuschaos.io:
    - {label: Healthy, status: {experimentStatus: {phase: Completed, verdict: Pass}, history: {passedRuns: 1, failedRuns: 0}}}
    - {label: Healthy, status: {experimentStatus: {phase: Completed, verdict: Pass}, probeStatuses: [{name: web, status: {verdict: Passed}}], history: {passedRuns: 1, failedRuns: 2}}}
    - {label: Progressing, gets: Ready, status: {experimentStatus: {phase: Running, verdict: Awaited}}}
    - {label: Degraded, gets: Ready, status: {experimentStatus: {phase: Completed, verdict: Fail, failureOutput: {failedStep: probe}}}}
kro:
  ResourceGraphDefinition.kro.run:
    - {label: Healthy, conditions: [GraphAccepted=True, KindReady=True, ControllerReady=True, Ready=True], status: {state: Active}}
    - {label: Progressing, conditions: [GraphAccepted=True, GraphRevisionsResolved=Unknown, Ready=Unknown]}
    - {label: Progressing, status: {state: Active, conditions: [{type: Ready, status: "True", observedGeneration: 1}]}}
    - {label: Degraded, conditions: [GraphAccepted=False InvalidResourceGraph, Ready=False InvalidResourceGraph], status: {state: Inactive}}
KubeStash:
  BackupStorage.storage.kubestash.com:
    - {label: Healthy, conditions: &store [BackendInitialized=True BackendInitializationSucceeded, RepositorySynced=True RepositorySyncSucceeded], status: {phase: Ready}}
    - {label: Healthy, conditions: *store, status: {phase: Ready, totalSize: 2Gi, repositories: [{name: db, synced: true}]}}
    - {label: Progressing, conditions: [BackupStorageSecretFound=True], status: {phase: NotReady}}
    - {label: Degraded, conditions: [BackendInitialized=False BackendInitializationFailed], status: {phase: NotReady}}
OADP:
  DataProtectionApplication.oadp.openshift.io:
    - {label: Healthy, conditions: [Reconciled=True Complete, VeleroReady=True DeploymentReady]}
    - {label: Healthy, conditions: [Reconciled=True Complete, CredentialsFileDeprecated=True CredentialsFileDeprecated, VeleroReady=True DeploymentReady]}
    - {label: Progressing, conditions: [Reconciled=True Complete, VeleroReady=False DeploymentNotReady]}
    - {label: Degraded, conditions: [Reconciled=False Error]}

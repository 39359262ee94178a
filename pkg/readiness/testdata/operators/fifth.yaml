# Model-labelled objects, written from each operator's API types or controller. The conventions were changed to fit them.
Atlas Operator:
  AtlasMigration.db.atlasgo.io:
    - {label: Healthy, conditions: &atlas [Ready=True Applied, Reconciling=False Applied, Stalled=False Applied], status: {observedGeneration: 2, lastAppliedVersion: "3", failed: 0}}
    - {label: Progressing, status: {observedGeneration: -1}}
    - {label: Progressing, conditions: [Ready=False Reconciling, Reconciling=True Reconciling, Stalled=False Reconciling]}
    - {label: Progressing, conditions: *atlas, status: {observedGeneration: 1}}
    - {label: Degraded, conditions: [Ready=False Migrating, Reconciling=False Migrating, Stalled=True Migrating], status: {failed: 2}}
  AtlasSchema.db.atlasgo.io:
    - {label: Healthy, conditions: *atlas, status: {observedGeneration: 2, last_applied: 1893456000}}
External Postgres Operator:
  Postgres.db.movetokube.com:
    - {label: Healthy, status: {succeeded: true, roles: {owner: shop-group}}}
    - {label: Healthy, status: {succeeded: true, roles: {owner: shop-group}, schemas: [orders], extensions: [pgcrypto]}}
    - {label: Progressing}
    - {label: Degraded, gets: Progressing, status: {succeeded: false, roles: {owner: ""}}}
ArangoDB:
  ArangoDeployment.database.arangodb.com:
    - {label: Healthy, conditions: [Ready=True, UpToDate=True, BootstrapCompleted=True, BootstrapSucceded=True], status: {phase: Running, members: {single: [{phase: Created}]}}}
    - {label: Healthy, conditions: [Ready=True, UpToDate=True, BackupInProgress=True, LicenseSet=True], status: {phase: Running}}
    - {label: Healthy, conditions: [Ready=True, UpToDate=True, UpdateInProgress=False, Maintenance=False], status: {phase: Running}}
    - {label: Progressing, conditions: [Ready=False, UpToDate=False], status: {phase: Running}}
    - {label: Progressing, conditions: [Ready=True, UpToDate=False, UpgradeInProgress=True], status: {phase: Running}}
    - {label: Degraded, conditions: [Ready=False, PodSchedulingFailure=True], status: {phase: Running}}
Druid Operator:
  Druid.druid.apache.org:
    - {label: Healthy, gets: Progressing+Silent, status: {pods: [broker-0], druidNodeStatus: {druidNode: All, druidNodeConditionStatus: "True", druidNodeConditionType: DruidClusterReady, reason: All Druid Nodes are in Ready Condition}}}
    - {label: Progressing, status: {druidNodeStatus: {druidNode: brokers, druidNodeConditionStatus: "True", druidNodeConditionType: DruidNodeRollingUpdate, reason: "Druid Node [brokers] is Rolling Update"}}}
    - {label: Degraded, gets: Progressing+Silent, status: {druidNodeStatus: {druidNode: broker-0, druidNodeConditionStatus: "True", druidNodeConditionType: DruidNodeErrorState, reason: ContainersNotReady}}}
StarRocks:
  StarRocksCluster.starrocks.com:
    - {label: Healthy, status: {phase: running, starRocksFeStatus: {phase: running, runningInstances: [fe-0]}, starRocksBeStatus: {phase: running}}}
    - {label: Healthy, status: {phase: running, starRocksFeStatus: {phase: running}, disasterRecoveryStatus: {phase: done, observedGeneration: 1}}}
    - {label: Progressing, status: {phase: reconciling, starRocksFeStatus: {phase: reconciling, creatingInstances: [fe-0]}}}
    - {label: Progressing, status: {phase: reconciling, starRocksFeStatus: {phase: running}, starRocksBeStatus: {phase: reconciling}}}
    - {label: Degraded, status: {phase: failed, starRocksFeStatus: {phase: failed, failedInstances: [fe-0]}}}
etcd-druid:
  Etcd.druid.gardener.cloud:
    - {label: Healthy, spec: {replicas: 3}, conditions: &etcd [Ready=True Quorate, AllMembersReady=True AllMembersReady, BackupReady=True BackupSucceeded], status: {ready: true, readyReplicas: 3, lastOperation: {state: Succeeded}}}
    - {label: Healthy, spec: {replicas: 3}, conditions: [Ready=True Quorate, AllMembersReady=True AllMembersReady, BackupReady=Unknown Unknown], status: {ready: true, readyReplicas: 3}}
    - {label: Progressing, conditions: [Ready=Unknown NoMembersInStatus], status: {ready: false, lastOperation: {state: Processing}}}
    - {label: Progressing, spec: {replicas: 3}, conditions: [Ready=True Quorate, AllMembersReady=False NotAllMembersReady], status: {ready: false, readyReplicas: 2}}
    - {label: Progressing, conditions: *etcd, status: {ready: true, observedGeneration: 1}}
    - {label: Degraded, conditions: [Ready=False QuorumLost], status: {ready: false}}
FoundationDB:
  FoundationDBBackup.apps.foundationdb.org:
    - {label: Healthy, gets: Progressing+Silent, status: {agentCount: 2, deploymentConfigured: true, backupDetails: {running: true, restorable: true}, generations: {reconciled: 2}}}
    - {label: Progressing, status: {deploymentConfigured: true, generations: {needsBackupAgentUpdate: 2, needsBackupStart: 2}}}
    - {label: Progressing, status: {agentCount: 2, deploymentConfigured: true, backupDetails: {running: true}, generations: {reconciled: 1}}}
RocketMQ Operator:
  NameService.rocketmq.apache.org:
    - {label: Healthy, gets: Progressing+Silent, spec: {size: 2}, status: {nameServers: [192.0.2.1, 192.0.2.2]}}
    - {label: Progressing, spec: {size: 2}, status: {nameServers: [192.0.2.1]}}
Knative Eventing:
  Trigger.eventing.knative.dev:
    - {label: Healthy, conditions: &trigger [BrokerReady=True, DeadLetterSinkResolved=True DeadLetterSinkNotConfigured, Ready=True, SubscriberResolved=True, SubscriptionReady=True], status: {observedGeneration: 2}}
    - {label: Healthy, conditions: [BrokerReady=True, DeadLetterSinkResolved=True, OIDCIdentityCreated=True FeatureNotYetSupported, Ready=True, SubscriptionReady=True]}
    - {label: Progressing, conditions: [BrokerReady=Unknown BrokerNotConfigured, Ready=Unknown BrokerNotConfigured]}
    - {label: Progressing, conditions: *trigger, status: {observedGeneration: 1}}
    - {label: Degraded, gets: Progressing, conditions: [BrokerReady=False BrokerDoesNotExist, Ready=False BrokerDoesNotExist]}
Fluid:
  AlluxioRuntime.data.fluid.io:
    - {label: Healthy, conditions: [MasterInitialized=True, MasterReady=True, WorkersInitialized=True, WorkersReady=True], status: {masterPhase: Ready, workerPhase: Ready, fusePhase: Ready, workerNumberReady: 2}}
    - {label: Healthy, conditions: [MasterReady=True, WorkersReady=True, WorkersScaledOut=True], status: {masterPhase: Ready, workerPhase: Ready, fusePhase: ""}}
    - {label: Progressing, conditions: [MasterInitialized=True], status: {masterPhase: NotReady, workerPhase: ""}}
    - {label: Progressing, gets: Ready, conditions: [MasterInitialized=True, MasterReady=True], status: {masterPhase: Ready, workerPhase: ""}}
    - {label: Progressing, conditions: [MasterReady=True, WorkersReady=True], status: {masterPhase: Ready, workerPhase: PartialReady}}
  DataLoad.data.fluid.io:
    - {label: Healthy, conditions: [Complete=True], status: {phase: Complete, duration: 1m}}
    - {label: Progressing, status: {phase: Executing, duration: Unfinished}}
    - {label: Degraded, conditions: [Failed=True BackoffLimitExceeded], status: {phase: Failed}}
OpenEBS:
  LVMVolume.local.openebs.io:
    - {label: Healthy, status: {state: Ready}}
    - {label: Progressing, status: {state: Pending}}
    - {label: Degraded, status: {state: Failed, error: {code: InsufficientCapacity}}}
Antrea:
  NetworkPolicy.crd.antrea.io:
    - {label: Healthy, conditions: [Realizable=True], status: {phase: Realized, observedGeneration: 2, currentNodesRealized: 3, desiredNodesRealized: 3}}
    - {label: Healthy, conditions: [Realizable=True], status: {phase: Realized, observedGeneration: 2, currentNodesRealized: 0, desiredNodesRealized: 0}}
    - {label: Progressing, conditions: [Realizable=True], status: {phase: Pending}}
    - {label: Progressing, conditions: [Realizable=True], status: {phase: Realizing, currentNodesRealized: 1, desiredNodesRealized: 3}}
    - {label: Progressing, conditions: [Realizable=True], status: {phase: Realized, observedGeneration: 1}}
    - {label: Degraded, conditions: [Realizable=True, RealizationFailure=True NetworkPolicyRealizationFailedOnNode], status: {phase: Failed}}
ngrok:
  Domain.ingress.k8s.ngrok.com:
    - {label: Healthy, conditions: [DomainCreated=True DomainCreated, CertificateReady=True NgrokManaged, DNSConfigured=True NgrokManaged, Ready=True DomainActive], status: {id: rd_1}}
    - {label: Healthy, gets: Progressing, conditions: [DomainCreated=True DomainCreated, CertificateReady=True CertificateReady, Ready=True DomainActive, Progressing=True Provisioning], status: {id: rd_1}}
    - {label: Progressing, gets: Failed+MayHeal, conditions: [DomainCreated=True DomainCreated, CertificateReady=False ProvisioningError, Ready=False ProvisioningError, Progressing=True Provisioning]}
    - {label: Progressing, status: {conditions: [{type: Ready, status: "True", observedGeneration: 1}]}}
    - {label: Degraded, conditions: [DomainCreated=False DomainCreationFailed, Ready=False DomainCreationFailed]}
Emissary:
  Host.getambassador.io:
    - {label: Healthy, status: {state: Ready, tlsCertificateSource: ACME}}
    - {label: Healthy, status: {state: Ready, tlsCertificateSource: None}}
    - {label: Progressing, status: {state: Initial}}
    - {label: Progressing, status: {state: Pending, phaseCompleted: ACMEUserRegistered, phasePending: ACMECertificateChallenge}}
    - {label: Degraded, status: {state: Error, errorReason: the challenge was not answered}}
Submariner:
  GlobalEgressIP.submariner.io:
    - {label: Healthy, conditions: [Allocated=True Success], status: {allocatedIPs: [192.0.2.1]}}
    - {label: Progressing}
    - {label: Degraded, conditions: [Allocated=False IPPoolAllocationFailed]}
OpenStack Resource Controller:
  Server.openstack.k-orc.cloud:
    - {label: Healthy, conditions: &orc [Available=True Success, Progressing=False Success], status: {resource: {status: ACTIVE}}}
    - {label: Progressing, conditions: [Available=False Progressing, Progressing=True Progressing], status: {resource: {status: BUILD}}}
    - {label: Progressing, conditions: [Available=True Success, Progressing=True Progressing]}
    - {label: Progressing, status: {conditions: [{type: Available, status: "True", observedGeneration: 1}]}}
    - {label: Degraded, conditions: [Available=False InvalidConfiguration, Progressing=False InvalidConfiguration]}
    - {label: Degraded, conditions: [Available=True Success, Progressing=False UnrecoverableError]}
  Port.openstack.k-orc.cloud:
    - {label: Healthy, conditions: *orc, status: {resource: {status: DOWN, adminStateUp: true}}}
Kamaji:
  TenantControlPlane.kamaji.clastix.io:
    - {label: Healthy, status: {kubernetesResources: {version: {status: Ready}, deployment: {observedGeneration: 3, replicas: 2, readyReplicas: 2, updatedReplicas: 2}}, addons: {coreDNS: {enabled: true}}}}
    - {label: Healthy, status: {kubernetesResources: {version: {status: Ready}, deployment: {observedGeneration: 1, replicas: 2, readyReplicas: 2, updatedReplicas: 2}}, addons: {coreDNS: {enabled: false}}}}
    - {label: Progressing, status: {kubernetesResources: {version: {status: Provisioning}}}}
    - {label: Progressing, status: {kubernetesResources: {version: {status: Upgrading}, deployment: {replicas: 3, readyReplicas: 2, updatedReplicas: 1}}}}
    - {label: Degraded, gets: Progressing, status: {kubernetesResources: {version: {status: NotReady}, deployment: {replicas: 2, updatedReplicas: 2, unavailableReplicas: 2}}}}
System Upgrade Controller:
  Plan.upgrade.cattle.io:
    - {label: Healthy, conditions: &plan [Validated=True PlanIsValid, LatestResolved=True Version], status: {latestVersion: v1.31.1}}
    - {label: Healthy, conditions: [Validated=True PlanIsValid, LatestResolved=True Channel], status: {latestVersion: v1.31.1}}
    - {label: Progressing, conditions: *plan, status: {applying: [node-1]}}
    - {label: Degraded, conditions: [Validated=False Error]}
    - {label: Degraded, conditions: [Validated=True PlanIsValid, LatestResolved=False Error]}
JobSet:
  JobSet.jobset.x-k8s.io:
    - {label: Healthy, conditions: [Completed=True AllJobsCompleted], status: {terminalState: Completed, replicatedJobsStatus: [{name: workers, ready: 0, succeeded: 2, failed: 0}]}}
    - {label: Healthy, conditions: [Suspended=False ResumeJobs, Completed=True AllJobsCompleted], status: {terminalState: Completed, restarts: 1}}
    - {label: Progressing, status: {restarts: 0, replicatedJobsStatus: [{name: workers, ready: 2, active: 2, succeeded: 0, failed: 0}]}}
    - {label: Progressing, conditions: [StartupPolicyInProgress=True InOrderStartupPolicyInProgress]}
    - {label: Progressing, conditions: [StartupPolicyCompleted=True InOrderStartupPolicyCompleted], status: {replicatedJobsStatus: [{name: workers, ready: 2, active: 2}]}}
    - {label: Degraded, conditions: [Failed=True ReachedMaxRestarts], status: {terminalState: Failed}}
Tofu Controller:
  Terraform.infra.contrib.fluxcd.io:
    - {label: Healthy, conditions: &tofu [Ready=True NoDrift, Plan=False TerraformPlannedNoChanges, Apply=True TerraformAppliedSucceed], status: {observedGeneration: 2, plan: {lastApplied: plan-1}}}
    - {label: Healthy, conditions: [Ready=True TerraformAppliedSucceed, Plan=True TerraformPlannedWithChanges, Apply=True TerraformAppliedSucceed, StateLocked=False ForceUnlock]}
    - {label: Progressing, conditions: [Ready=Unknown TerraformPlannedWithChanges, Plan=True TerraformPlannedWithChanges], status: {plan: {pending: plan-2}}}
    - {label: Progressing, conditions: [Ready=False DependencyNotReady]}
    - {label: Progressing, conditions: *tofu, status: {observedGeneration: 1}}
    - {label: Degraded, conditions: [Ready=False TFExecApplyFailed, Apply=False TerraformAppliedFail]}
Hydra Maester:
  OAuth2Client.hydra.ory.sh:
    - {label: Healthy, conditions: [Ready=True], status: {observedGeneration: 2, reconciliationError: {}}}
    - {label: Progressing, conditions: [Ready=True], status: {observedGeneration: 1, reconciliationError: {}}}
    - {label: Degraded, gets: Progressing, conditions: [Ready=False], status: {observedGeneration: 2, reconciliationError: {statusCode: CLIENT_REGISTRATION_FAILED}}}
Azure Key Vault to Kubernetes:
  AzureKeyVaultSecret.spv.no:
    - {label: Healthy, gets: Progressing+Silent, status: {secretName: db, secretHash: 9f2c, lastAzureUpdate: "2030-01-01T00:00:00Z"}}
    - {label: Progressing}
Kanister:
  ActionSet.cr.kanister.io:
    - {label: Healthy, status: {state: complete, error: {message: ""}, actions: [{name: backup, phases: [{name: dump, state: complete}]}]}}
    - {label: Progressing, status: {state: pending, actions: [{name: backup, phases: [{name: dump, state: pending}]}]}}
    - {label: Progressing, status: {state: running, actions: [{name: backup, phases: [{name: dump, state: running}]}]}}
    - {label: Degraded, status: {state: failed, error: {message: the pod exited}}}
Stash:
  BackupConfiguration.stash.appscode.com:
    - {label: Healthy, spec: {schedule: "@daily"}, conditions: &stash [ValidationPassed=True, RepositoryFound=True RepositoryAvailable, BackupTargetFound=True TargetAvailable, CronJobCreated=True CronJobCreationSucceeded], status: {phase: Ready, observedGeneration: 2}}
    - {label: Healthy, spec: {schedule: "@daily"}, conditions: [RepositoryFound=True RepositoryAvailable, StashSidecarInjected=True SidecarInjectionSucceeded, CronJobCreated=True], status: {phase: Ready}}
    - {label: Progressing, conditions: [RepositoryFound=True RepositoryAvailable, BackupTargetFound=False TargetNotAvailable], status: {phase: NotReady}}
    - {label: Progressing, conditions: *stash, status: {phase: Ready, observedGeneration: 1}}
    - {label: Degraded, conditions: [ValidationPassed=False ResourceValidationFailed], status: {phase: Invalid}}
Dynatrace:
  DynaKube.dynatrace.com:
    - {label: Healthy, conditions: [Tokens=True TokenReady], status: {phase: Running, oneAgent: {version: "1.300"}}}
    - {label: Healthy, conditions: [Tokens=True TokenReady, ActiveGateStatefulSet=True StatefulSetCreated], status: {phase: Running, activeGate: {source: tenant-registry}}}
    - {label: Progressing, conditions: [Tokens=True TokenReady], status: {phase: Deploying}}
    - {label: Degraded, conditions: [Tokens=False TokenError], status: {phase: Error}}
Splunk Operator:
  Standalone.enterprise.splunk.com:
    - {label: Healthy, spec: {replicas: 1}, status: {phase: Ready, replicas: 1, readyReplicas: 1, telAppInstalled: true, message: "", appContext: {isDeploymentInProgress: false}}}
    - {label: Healthy, gets: Progressing, spec: {replicas: 0}, status: {phase: Ready, replicas: 1, readyReplicas: 1, telAppInstalled: true}}
    - {label: Progressing, spec: {replicas: 1}, status: {phase: Pending, replicas: 1, readyReplicas: 0}}
    - {label: Progressing, spec: {replicas: 2}, status: {phase: ScalingUp, replicas: 2, readyReplicas: 1}}
    - {label: Progressing, spec: {replicas: 1}, status: {phase: Updating, replicas: 1, readyReplicas: 1}}
    - {label: Degraded, status: {phase: Error, message: the app repository is invalid}}
Google Managed Prometheus:
  PodMonitoring.monitoring.googleapis.com:
    - {label: Healthy, conditions: [ConfigurationCreateSuccess=True], status: {observedGeneration: 2}}
    - {label: Healthy, conditions: [ConfigurationCreateSuccess=True], status: {observedGeneration: 2, endpointStatuses: [{name: web, activeTargets: 2, sampleGroups: [{sampleTargets: [{health: up}]}]}]}}
    - {label: Progressing, conditions: [ConfigurationCreateSuccess=True], status: {observedGeneration: 1}}
    - {label: Degraded, conditions: [ConfigurationCreateSuccess=False ScrapeConfigError], status: {observedGeneration: 2}}
kapp-controller:
  App.kappctrl.k14s.io:
    - {label: Healthy, conditions: [ReconcileSucceeded=True], status: {observedGeneration: 2, friendlyDescription: Reconcile succeeded, deploy: {exitCode: 0, finished: true}}}
    - {label: Progressing, conditions: [Reconciling=True], status: {observedGeneration: 2, friendlyDescription: Reconciling}}
    - {label: Progressing, conditions: [ReconcileSucceeded=True], status: {observedGeneration: 1}}
    - {label: Degraded, conditions: [ReconcileFailed=True], status: {observedGeneration: 2, deploy: {exitCode: 1, finished: true}}}
  PackageInstall.packaging.carvel.dev:
    - {label: Healthy, conditions: [ReconcileSucceeded=True], status: {observedGeneration: 2, version: 1.2.0}}
Hierarchical Namespaces:
  SubnamespaceAnchor.hnc.x-k8s.io:
    - {label: Healthy, status: {status: Ok}}
    - {label: Progressing, status: {status: Missing}}
    - {label: Degraded, status: {status: Conflict}}
    - {label: Degraded, status: {status: Forbidden}}
Operator SDK Helm operators:
  NginxIngress.charts.nginx.org:
    - {label: Healthy, conditions: [Initialized=True, Deployed=True InstallSuccessful], status: {deployedRelease: {name: edge}}}
    - {label: Healthy, conditions: [Initialized=True, Deployed=True UpgradeSuccessful], status: {deployedRelease: {name: edge}}}
    - {label: Progressing, conditions: [Initialized=True]}
    - {label: Degraded, conditions: [Initialized=True, Deployed=True InstallSuccessful, ReleaseFailed=True UpgradeError]}
    - {label: Degraded, conditions: [Initialized=True, Deployed=True InstallSuccessful, Irreconcilable=True ReconcileError]}
Sveltos:
  ClusterSummary.config.projectsveltos.io:
    - {label: Healthy, status: {dependencies: no dependencies, featureSummaries: [{featureID: Resources, status: Provisioned}]}}
    - {label: Healthy, status: {featureSummaries: [{featureID: Helm, status: Provisioned}], helmReleaseSummaries: [{releaseName: web, status: Managing}]}}
    - {label: Progressing, status: {featureSummaries: [{featureID: Resources, status: Provisioning}]}}
    - {label: Degraded, status: {featureSummaries: [{featureID: Helm, status: Failed, failureMessage: the chart is missing}]}}

# Model-labelled objects, written from each operator's API types and controller. The conventions were changed to fit them.
KubeBlocks:
  Cluster.apps.kubeblocks.io:
    - {label: Healthy, conditions: &blocks [ProvisioningStarted=True PreCheckSucceed, ApplyResources=True ApplyResourcesSucceed, ReplicasReady=True AllReplicasReady, Ready=True ClusterReady], status: {phase: Running, observedGeneration: 2, components: {mysql: {phase: Running}}}}
    - {label: Progressing, conditions: [ProvisioningStarted=True PreCheckSucceed, ApplyResources=True ApplyResourcesSucceed], status: {phase: Creating}}
    - {label: Progressing, conditions: [ReplicasReady=False ReplicasNotReady, Ready=False ComponentsNotReady], status: {phase: Updating}}
    - {label: Progressing, conditions: *blocks, status: {phase: Running, observedGeneration: 1}}
    - {label: Degraded, conditions: [ProvisioningStarted=False PreCheckFailed]}
    - {label: Degraded, conditions: [ReplicasReady=False ReplicasNotReady, Ready=False ComponentsNotReady], status: {phase: Abnormal}}
Milvus Operator:
  Milvus.milvus.io:
    - {label: Healthy, conditions: [EtcdReady=True EtcdReady, StorageReady=True StorageReady, MilvusReady=True ReasonMilvusHealthy, MilvusUpdated=True MilvusComponentsUpdated], status: {status: Healthy, observedGeneration: 2}}
    - {label: Healthy, conditions: [EtcdReady=True EtcdReady, StorageReady=True S3StorageAssumeReady, MilvusReady=True ReasonMilvusHealthy], status: {status: Healthy, ingress: {loadBalancer: {}}}}
    - {label: Progressing, conditions: [EtcdReady=False EtcdNotReady, MilvusReady=False DependencyNotReady], status: {status: Pending}}
    - {label: Progressing, conditions: [MilvusReady=True ReasonMilvusHealthy, MilvusUpdated=False MilvusUpgradingImage], status: {status: Healthy}}
    - {label: Degraded, conditions: [MilvusReady=False MilvusComponentNotHealthy], status: {status: Unhealthy}}
MongoDB Atlas Operator:
  AtlasDeployment.atlas.mongodb.com:
    - {label: Healthy, conditions: [Ready=True, ResourceVersionIsValid=True, ValidationSucceeded=True, DeploymentReady=True], status: {stateName: IDLE, observedGeneration: 2}}
    - {label: Healthy, conditions: [Ready=True, DeploymentReady=True, SearchIndexesReady=True], status: {stateName: IDLE, searchIndexes: [{name: a, status: Ready}]}}
    - {label: Progressing, conditions: [Ready=False, ValidationSucceeded=True, DeploymentReady=False DeploymentCreating], status: {stateName: CREATING}}
    - {label: Progressing, conditions: [Ready=True, DeploymentReady=True], status: {stateName: IDLE, observedGeneration: 1}}
    - {label: Degraded, conditions: [Ready=False, DeploymentReady=False DeploymentNotCreatedInAtlas the region is invalid]}
Koperator:
  KafkaCluster.kafka.banzaicloud.io:
    - {label: Healthy, status: {state: ClusterRunning, alertCount: 0, cruiseControlTopicStatus: CruiseControlTopicReady, brokersState: {"0": {configurationState: ConfigInSync}}}}
    - {label: Healthy, status: {state: ClusterRunning, cruiseControlTopicStatus: CruiseControlTopicReady, rollingUpgradeStatus: {errorCount: 0, lastSuccess: "2030-01-01 00:00:00"}}}
    - {label: Progressing, status: {state: ClusterReconciling, cruiseControlTopicStatus: CruiseControlTopicNotReady}}
    - {label: Progressing, status: {state: ClusterRollingUpgrading, brokersState: {"0": {configurationState: ConfigOutOfSync}}}}
  KafkaTopic.kafka.banzaicloud.io:
    - {label: Healthy, status: {state: created, managedBy: koperator}}
    - {label: Progressing}
Piraeus:
  LinstorCluster.piraeus.io:
    - {label: Healthy, conditions: [Applied=True AsExpected, Available=True AsExpected, Configured=True AsExpected]}
    - {label: Progressing, conditions: [Applied=True AsExpected, Available=Unknown NotObserved, Configured=Unknown NotObserved]}
    - {label: Progressing, status: {conditions: [{type: Available, status: "True", observedGeneration: 1}]}}
    - {label: Degraded, conditions: [Applied=False Error, Available=True AsExpected, Configured=True AsExpected]}
    - {label: Degraded, conditions: [Applied=True AsExpected, Available=True AsExpected, Configured=False Error]}
  LinstorSatelliteConfiguration.piraeus.io:
    - {label: Healthy, conditions: [Applied=True AsExpected], status: {matched: 3}}
Containerized Data Importer:
  DataVolume.cdi.kubevirt.io:
    - {label: Healthy, conditions: [Bound=True Bound, Ready=True, Running=False Completed Import Complete], status: {phase: Succeeded, progress: 100.0%}}
    - {label: Healthy, conditions: [Bound=True Bound, Ready=True, Running=False], status: {phase: Succeeded, progress: N/A, restartCount: 1}}
    - {label: Progressing, gets: Failed+MayHeal, conditions: [Bound=False NotFound No PVC found, Ready=False, Running=False]}
    - {label: Progressing, conditions: [Bound=False Pending, Ready=False, Running=False], status: {phase: ImportScheduled}}
    - {label: Progressing, conditions: [Bound=True Bound, Ready=False TransferRunning, Running=True], status: {phase: ImportInProgress, progress: 41.0%}}
    - {label: Degraded, conditions: [Bound=True Bound, Ready=False, Running=False Error], status: {phase: ImportInProgress, restartCount: 4}}
SR-IOV Network Operator:
  SriovNetworkNodeState.sriovnetwork.openshift.io:
    - {label: Healthy, status: {syncStatus: Succeeded, interfaces: [{name: ens1, numVfs: 4}]}}
    - {label: Progressing, status: {syncStatus: InProgress}}
    - {label: Degraded, status: {syncStatus: Failed, lastSyncError: cannot allocate memory}}
Aiven Operator:
  PostgreSQL.aiven.io:
    - {label: Healthy, conditions: [Initialized=True Preconditions, Running=True CheckRunning Instance is running on Aiven side], status: {state: RUNNING}}
    - {label: Healthy, spec: {powered: false}, conditions: [Initialized=True Preconditions, Running=True CheckRunning Instance is powered off on Aiven side], status: {state: POWEROFF}}
    - {label: Progressing, conditions: [Initialized=True Created, Running=Unknown Created], status: {state: REBUILDING}}
    - {label: Progressing, conditions: [Initialized=True Updated, Running=Unknown Updated], status: {state: RUNNING}}
    - {label: Degraded, gets: Progressing+Silent, conditions: [Error=Unknown CreateOrUpdate failed to create service]}
  Database.aiven.io:
    - {label: Healthy, conditions: [Initialized=True Created, Running=True CheckRunning Instance is running on Aiven side]}
KServe:
  InferenceService.serving.kserve.io:
    - {label: Healthy, conditions: &served [IngressReady=True, PredictorReady=True, Ready=True, Stopped=False], status: {modelStatus: {transitionStatus: UpToDate, states: {activeModelState: Loaded}}}}
    - {label: Healthy, conditions: *served, status: {modelStatus: {transitionStatus: UpToDate, lastFailureInfo: {reason: ModelLoadFailed}, copies: {failedCopies: 0}}}}
    - {label: Healthy, conditions: [PredictorReady=True, Ready=True], status: {modelStatus: {transitionStatus: UpToDate, states: {activeModelState: Standby}}}}
    - {label: Progressing, conditions: [PredictorReady=Unknown, Ready=Unknown], status: {modelStatus: {transitionStatus: InProgress}}}
    - {label: Progressing, conditions: [PredictorReady=False MinimumReplicasUnavailable, Ready=False MinimumReplicasUnavailable]}
    - {label: Progressing, conditions: *served, status: {observedGeneration: 1}}
    - {label: Degraded, conditions: [PredictorReady=False RevisionFailed, Ready=False RevisionMissing], status: {modelStatus: {transitionStatus: BlockedByFailedLoad}}}
kpack:
  Image.kpack.io:
    - {label: Healthy, conditions: [Ready=True, BuilderReady=True], status: {observedGeneration: 2, latestBuildReason: CONFIG, buildCounter: 2}}
    - {label: Healthy, conditions: [Ready=True UpToDate, BuilderReady=True BuilderReady, BuilderUpToDate=True BuilderUpToDate], status: {latestBuildReason: COMMIT}}
    - {label: Progressing, conditions: [Ready=Unknown  web-build-2 is executing, BuilderReady=True]}
    - {label: Progressing, conditions: [Ready=True, BuilderReady=True], status: {observedGeneration: 1}}
    - {label: Degraded, conditions: [Ready=False BuildFailed, BuilderReady=True]}
Capsule:
  Tenant.capsule.clastix.io:
    - {label: Healthy, status: {state: Active, size: 0}}
    - {label: Healthy, status: {state: Active, size: 2, namespaces: [a, b]}}
    - {label: Progressing}
K8up:
  Backup.k8up.io:
    - {label: Healthy, conditions: [PreBackupPodReady=True NoPreBackupPodsFound, Progressing=False Finished, Completed=True Succeeded], status: {started: true, finished: true}}
    - {label: Healthy, conditions: [PreBackupPodReady=True Ready, Progressing=False Finished, Completed=True Succeeded, Scrubbed=True Succeeded], status: {finished: true}}
    - {label: Progressing, conditions: [PreBackupPodReady=Unknown Waiting]}
    - {label: Progressing, conditions: [PreBackupPodReady=True NoPreBackupPodsFound]}
    - {label: Progressing, conditions: [PreBackupPodReady=True Ready, Ready=True Ready, Progressing=True Started], status: {started: true}}
    - {label: Degraded, conditions: [Progressing=False Finished, Completed=True Failed], status: {finished: true}}
  Schedule.k8up.io:
    - {label: Healthy, conditions: [Ready=True Ready], status: {effectiveSchedules: [{jobType: backup, generatedSchedule: 4 2 * * *}]}}
Sloth:
  PrometheusServiceLevel.sloth.slok.dev:
    - {label: Healthy, status: {observedGeneration: 2, processedSLOs: 2, promOpRulesGenerated: true, promOpRulesGeneratedSLOs: 2}}
    - {label: Progressing, status: {observedGeneration: 1, processedSLOs: 2, promOpRulesGenerated: true, promOpRulesGeneratedSLOs: 2}}
    - {label: Degraded, gets: Progressing+Silent, status: {observedGeneration: 2, processedSLOs: 2, promOpRulesGenerated: false, promOpRulesGeneratedSLOs: 0}}
Doppler:
  DopplerSecret.secrets.doppler.com:
    - {label: Healthy, conditions: [secrets.doppler.com/SecretSyncReady=True OK Controller is continuously syncing secrets, secrets.doppler.com/DeploymentReloadReady=True OK]}
    - {label: Degraded, conditions: [secrets.doppler.com/SecretSyncReady=False Error, secrets.doppler.com/DeploymentReloadReady=False Stopped]}
    - {label: Degraded, conditions: [secrets.doppler.com/SecretSyncReady=True OK, secrets.doppler.com/DeploymentReloadReady=False Error]}
Kubewarden:
  ClusterAdmissionPolicy.policies.kubewarden.io:
    - {label: Healthy, conditions: &warden [PolicyActive=True PolicyActive, PolicyServerConfigurationUpToDate=True ConfigurationVersionMatch, PolicyUniquelyReachable=True LatestReplicaSetRunning], status: {policyStatus: active, mode: protect}}
    - {label: Healthy, conditions: *warden, status: {policyStatus: active, mode: monitor}}
    - {label: Progressing, conditions: [PolicyActive=False PolicyActive], status: {policyStatus: scheduled}}
    - {label: Progressing, conditions: [PolicyActive=False PolicyActive, PolicyUniquelyReachable=False LatestReplicaSetNotRunning], status: {policyStatus: pending}}
HCP Terraform Operator:
  Module.app.terraform.io:
    - {label: Healthy, status: {observedGeneration: 2, configurationVersion: {status: uploaded}, run: {status: applied}}}
    - {label: Healthy, status: {observedGeneration: 2, configurationVersion: {status: uploaded}, run: {status: planned_and_finished}}}
    - {label: Progressing, status: {observedGeneration: 2, configurationVersion: {status: pending}}}
    - {label: Progressing, status: {observedGeneration: 2, configurationVersion: {status: uploaded}, run: {status: planning}}}
    - {label: Progressing, gets: Ready, status: {observedGeneration: 2, configurationVersion: {status: uploaded}, run: {status: planned}}}
    - {label: Degraded, status: {observedGeneration: 2, configurationVersion: {status: uploaded}, run: {status: errored}}}
Tempo Operator:
  TempoStack.tempo.grafana.com:
    - {label: Healthy, conditions: [Pending=False PendingComponents, Ready=True Ready], status: {components: {ingester: {Running: [tempo-0]}}}}
    - {label: Healthy, conditions: [Failed=False FailedComponents, Pending=False PendingComponents, Ready=True Ready]}
    - {label: Healthy, conditions: [ConfigurationError=False InvalidStorageConfig, Pending=False PendingComponents, Ready=True Ready]}
    - {label: Progressing, conditions: [Pending=True PendingComponents]}
    - {label: Progressing, conditions: [Pending=True PendingComponents, Ready=False Ready]}
    - {label: Degraded, conditions: [Failed=True FailedComponents, Ready=False Ready]}
Vitess Operator:
  EtcdLockserver.planetscale.com:
    - {label: Healthy, status: {observedGeneration: 2, available: "True"}}
    - {label: Progressing, status: {observedGeneration: 2, available: Unknown}}
    - {label: Progressing, status: {observedGeneration: 2, available: "False"}}
    - {label: Progressing, status: {observedGeneration: 1, available: "True"}}
Shipwright:
  Build.shipwright.io:
    - {label: Healthy, status: {registered: "True", reason: Succeeded, message: all validations succeeded}}
    - {label: Degraded, status: {registered: "False", reason: BuildStrategyNotFound}}
    - {label: Degraded, gets: Progressing+Silent, status: {registered: "False", reason: UndefinedParameter}}
  BuildRun.shipwright.io:
    - {label: Healthy, conditions: [Succeeded=True Succeeded], status: {buildSpec: {strategy: {name: kaniko}}}}
    - {label: Progressing, conditions: [Succeeded=Unknown Running]}
    - {label: Degraded, conditions: [Succeeded=False BuildRunTimeout]}
Kube-OVN:
  Subnet.kubeovn.io:
    - {label: Healthy, conditions: [Validated=True ValidateLogicalSwitchSuccess, Ready=True ResetLogicalSwitchAclSuccess, Error=Unknown Init Not Observed], status: {v4availableIPs: 250, v4usingIPs: 3}}
    - {label: Healthy, gets: Progressing+Silent, conditions: [Validated=True ValidateLogicalSwitchSuccess, Ready=True SetPrivateLogicalSwitchSuccess, Error=True ValidateLogicalSwitchFailed]}
    - {label: Progressing, conditions: [Ready=Unknown Init, Validated=Unknown Init, Error=Unknown Init]}
    - {label: Degraded, conditions: [Validated=False ValidateLogicalSwitchFailed, Ready=False ValidateLogicalSwitchFailed, Error=True ValidateLogicalSwitchFailed]}
Skupper:
  Site.skupper.io:
    - {label: Healthy, conditions: [Configured=True Ready, Running=True Ready OK, Ready=True Ready], status: {status: Ready, message: OK}}
    - {label: Healthy, conditions: [Configured=True Ready, Running=True Ready OK, Resolved=False Pending, Ready=True Ready], status: {status: Ready, message: OK}}
    - {label: Progressing, conditions: [Configured=True Ready, Ready=False Pending Not Running], status: {status: Pending}}
    - {label: Degraded, conditions: [Configured=False Error, Ready=False Error], status: {status: Error}}
  Listener.skupper.io:
    - {label: Healthy, conditions: [Configured=True Ready, Matched=True Ready, Ready=True Ready], status: {status: Ready, hasMatchingConnector: true}}
    - {label: Progressing, conditions: [Configured=True Ready, Matched=False Pending, Ready=False Pending], status: {status: Pending}}
LeaderWorkerSet:
  LeaderWorkerSet.leaderworkerset.x-k8s.io:
    - {label: Healthy, spec: {replicas: 2}, conditions: &groups [Progressing=False GroupsProgressing, Available=True AllGroupsReady], status: {replicas: 2, readyReplicas: 2, updatedReplicas: 2}}
    - {label: Healthy, spec: {replicas: 0}, conditions: *groups, status: {observedGeneration: 2}}
    - {label: Progressing, spec: {replicas: 2}, conditions: [Progressing=True GroupsProgressing], status: {replicas: 2, updatedReplicas: 2}}
    - {label: Progressing, spec: {replicas: 2}, conditions: [Available=False AllGroupsReady, UpdateInProgress=True GroupsUpdating], status: {replicas: 2, readyReplicas: 2, updatedReplicas: 1}}
    - {label: Progressing, spec: {replicas: 3}, conditions: *groups, status: {replicas: 2, readyReplicas: 2, updatedReplicas: 2}}
Infinispan Operator:
  Infinispan.infinispan.org:
    - {label: Healthy, conditions: [PreliminaryChecksPassed=True, WellFormed=True], status: {operand: {phase: Running}, podStatus: {ready: [a, b]}}}
    - {label: Healthy, conditions: [PreliminaryChecksPassed=True, WellFormed=True, GracefulShutdown=False, Stopping=False, Upgrade=False], status: {operand: {phase: Running}}}
    - {label: Progressing, conditions: [PreliminaryChecksPassed=True, WellFormed=Unknown], status: {operand: {phase: Pending}, podStatus: {starting: [a]}}}
    - {label: Progressing, conditions: [PreliminaryChecksPassed=True, WellFormed=False, ScalingUp=True], status: {operand: {phase: Running}}}
    - {label: Degraded, gets: Progressing, conditions: [PreliminaryChecksPassed=False  the memory limit is too low]}
Camel K:
  Integration.camel.apache.org:
    - {label: Healthy, conditions: &camel [IntegrationKitAvailable=True, CronJobAvailable=False CronJobNotAvailableReason, KnativeServiceAvailable=False KnativeServiceNotAvailable, DeploymentAvailable=True, Ready=True DeploymentReady], status: {phase: Running, replicas: 1}}
    - {label: Healthy, conditions: [CronJobAvailable=True CronJobAvailableReason, DeploymentAvailable=False DeploymentAvailable, Ready=True CronJobCreated], status: {phase: Running, replicas: 0}}
    - {label: Progressing, conditions: [IntegrationPlatformAvailable=True], status: {phase: Building Kit}}
    - {label: Progressing, conditions: [DeploymentAvailable=True, Ready=False DeploymentProgressing], status: {phase: Running}}
    - {label: Progressing, conditions: *camel, status: {phase: Running, observedGeneration: 1}}
    - {label: Degraded, conditions: [Ready=False Error], status: {phase: Error}}
Metal3:
  BareMetalHost.metal3.io:
    - {label: Healthy, status: {operationalStatus: OK, errorMessage: "", poweredOn: true, provisioning: {state: provisioned}}}
    - {label: Healthy, status: {operationalStatus: OK, errorMessage: "", poweredOn: false, provisioning: {state: available}}}
    - {label: Healthy, conditions: [Manageable=True, AvailableForProvisioning=False NotAvailable, Provisioned=True, Ready=True Provisioned, Progressing=False NotProgressing], status: {operationalStatus: OK, provisioning: {state: provisioned}}}
    - {label: Progressing, status: {operationalStatus: OK, provisioning: {state: inspecting}}}
    - {label: Progressing, status: {operationalStatus: OK, provisioning: {state: provisioning}}}
    - {label: Degraded, status: {operationalStatus: error, errorType: registration error, provisioning: {state: registering}}}

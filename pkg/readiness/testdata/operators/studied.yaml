# Model-labelled objects, written from each operator's API types. The rules were written with them in view.
# The format is described by operatorObject in operators_test.go.
cert-manager:
  Certificate.cert-manager.io:
    - {label: Healthy, conditions: [Ready=True Ready Certificate is up to date and has not expired], status: {revision: 1}}
    - {label: Progressing, conditions: [Ready=False DoesNotExist the Secret does not exist, Issuing=True DoesNotExist]}
    - {label: Progressing, conditions: [Ready=False SecretMismatch the private key does not match, Issuing=True SecretMismatch]}
    - {label: Progressing, conditions: [Ready=False Expired, Issuing=True Expired]}
    - {label: Degraded, conditions: [Ready=False DoesNotExist, Issuing=False Failed the request has failed]}
  ClusterIssuer.cert-manager.io:
    - {label: Healthy, conditions: [Ready=True ACMEAccountRegistered], status: {acme: {uri: "https://acme.test/1"}}}
    - {label: Degraded, conditions: [Ready=False ErrRegisterACMEAccount]}
trust-manager:
  Bundle.trust.cert-manager.io:
    - {label: Healthy, conditions: [Synced=True Synced]}
    - {label: Degraded, conditions: [Synced=False SourceNotFound]}
External Secrets:
  ExternalSecret.external-secrets.io:
    - {label: Healthy, conditions: [Ready=True SecretSynced], status: {binding: {name: db}}}
    - {label: Healthy, conditions: [Ready=True SecretMissing the secret is kept as its deletion policy says]}
    - {label: Degraded, conditions: [Ready=False SecretSyncedError]}
  SecretStore.external-secrets.io:
    - {label: Healthy, conditions: [Ready=True Valid], status: {capabilities: ReadWrite}}
    - {label: Degraded, conditions: [Ready=False InvalidProviderConfig]}
Sealed Secrets:
  SealedSecret.bitnami.com:
    - {label: Healthy, conditions: [Synced=True], status: {observedGeneration: 2}}
    - {label: Progressing, conditions: [Synced=True], status: {observedGeneration: 1}}
    - {label: Degraded, conditions: ["Synced=False  no key could decrypt secret (password)"], status: {observedGeneration: 2}}
Vault Secrets Operator:
  VaultStaticSecret.secrets.hashicorp.com:
    - {label: Healthy, status: {lastGeneration: 2, secretMAC: bWFj}}
    - {label: Progressing, status: {lastGeneration: 1, secretMAC: bWFj}}
    - {label: Healthy, conditions: [SecretSynced=True Synced, Healthy=True Healthy, Ready=True Ready], status: {lastGeneration: 2}}
  VaultConnection.secrets.hashicorp.com:
    - {label: Healthy, status: {valid: true}}
    - {label: Progressing, status: {valid: false}}
Secrets Store CSI Driver:
  SecretProviderClass.secrets-store.csi.x-k8s.io:
    - {label: Healthy}
KEDA:
  ScaledObject.keda.sh:
    - {label: Healthy, conditions: [Ready=True ScaledObjectReady, Active=False ScalerNotActive, Fallback=False NoFallbackFound, Paused=Unknown]}
    - label: Healthy
      conditions: [Ready=True ScaledObjectReady, Active=True ScalerActive, Fallback=Unknown]
      status: {health: {s0-queue: {numberOfFailures: 0, status: Happy}}}
    - {label: Progressing, conditions: [Ready=Unknown, Active=Unknown, Fallback=Unknown, Paused=Unknown]}
    - {label: Degraded, conditions: [Ready=False ScaledObjectCheckFailed, Active=Unknown UnkownState]}
    - {label: Suspended, conditions: [Ready=True ScaledObjectReady, Paused=True ScaledObjectPaused]}
  TriggerAuthentication.keda.sh:
    - {label: Healthy}
    - {label: Healthy, status: {scaledobjects: worker}}
Vertical Pod Autoscaler:
  VerticalPodAutoscaler.autoscaling.k8s.io:
    - {label: Healthy, conditions: [RecommendationProvided=True]}
    - {label: Healthy, conditions: [RecommendationProvided=True, LowConfidence=True]}
    - {label: Progressing, conditions: [RecommendationProvided=False NoPodsMatched, NoPodsMatched=True NoPodsMatched]}
    - {label: Degraded, conditions: [ConfigUnsupported=True, RecommendationProvided=False]}
Karpenter:
  NodePool.karpenter.sh:
    - {label: Healthy, conditions: [ValidationSucceeded=True, NodeClassReady=True, NodeRegistrationHealthy=Unknown AwaitingReconciliation, Ready=True]}
    - {label: Progressing, conditions: [ValidationSucceeded=True, NodeClassReady=Unknown AwaitingReconciliation, Ready=Unknown ReconcilingDependents]}
    - {label: Degraded, conditions: [ValidationSucceeded=True, NodeClassReady=False NodeClassNotFound, Ready=False UnhealthyDependents]}
CloudNativePG:
  Cluster.postgresql.cnpg.io:
    - label: Healthy
      spec: {instances: 3}
      conditions: [Ready=True ClusterIsReady, ContinuousArchiving=True ContinuousArchivingSuccess]
      status: {phase: Cluster in healthy state, instances: 3, readyInstances: 3}
    - label: Healthy
      spec: {instances: 3}
      conditions: [Ready=True ClusterIsReady, LastBackupSucceeded=False LastBackupFailed]
      status: {phase: Cluster in healthy state, instances: 3, readyInstances: 3}
    - {label: Progressing, spec: {instances: 3}, conditions: [Ready=False ClusterIsNotReady], status: {phase: Setting up primary, instances: 1}}
    - {label: Progressing, conditions: [Ready=True ClusterIsReady], status: {phase: Primary instance is being restarted in-place}}
    - {label: Progressing, conditions: [Ready=False ClusterIsNotReady], status: {phase: Failing over}}
    - {label: Progressing, conditions: [Ready=True ClusterIsReady], status: {phase: Cluster upgrade delayed}}
    - {label: Degraded, status: {phase: Cluster has incomplete or invalid image catalog}}
  Pooler.postgresql.cnpg.io:
    - {label: Healthy, spec: {instances: 2}, status: {instances: 2, secrets: {serverCA: {name: ca, version: "7"}}}}
  Database.postgresql.cnpg.io:
    - {label: Healthy, status: {applied: true, observedGeneration: 2}}
    - {label: Degraded, status: {applied: false, message: 'ERROR: role "shop" does not exist'}}
  ScheduledBackup.postgresql.cnpg.io:
    - {label: Healthy, spec: {schedule: "0 0 0 * * *"}, status: {lastCheckTime: "2030-01-01T00:00:00Z"}}
Zalando Postgres Operator:
  postgresql.acid.zalan.do:
    - {label: Healthy, status: {PostgresClusterStatus: Running}}
    - {label: Progressing, status: {PostgresClusterStatus: Updating}}
    - {label: Degraded, status: {PostgresClusterStatus: CreateFailed}}
Crunchy Postgres Operator:
  PostgresCluster.postgres-operator.crunchydata.com:
    - label: Healthy
      conditions: [PGBackRestRepoHostReady=True RepoHostReady, PGBackRestReplicaCreate=True RepoBackupComplete, ProxyAvailable=True]
      status: {observedGeneration: 2, instances: [{name: a, replicas: 2, readyReplicas: 2, updatedReplicas: 2}]}
    - label: Progressing
      conditions: [PGBackRestRepoHostReady=True RepoHostReady, ProxyAvailable=True]
      status: {observedGeneration: 2, instances: [{name: a, replicas: 2, readyReplicas: 1, updatedReplicas: 2}]}
    - label: Progressing
      conditions: [PGBackRestRepoHostReady=True RepoHostReady]
      status: {observedGeneration: 2, instances: [{name: a, replicas: 2, updatedReplicas: 2}]}
    - {label: Healthy, status: {observedGeneration: 2, instances: [{name: a, replicas: 1, readyReplicas: 1, updatedReplicas: 1}]}}
Percona XtraDB Cluster:
  PerconaXtraDBCluster.pxc.percona.com:
    - label: Healthy
      status:
        state: ready
        conditions:
          - {type: initializing, status: "True", lastTransitionTime: "2030-01-01T00:00:00Z"}
          - {type: ready, status: "True", lastTransitionTime: "2030-01-01T00:04:00Z"}
    - {label: Healthy, conditions: [initializing=True, error=True ErrorReconcile, initializing=True, ready=True], status: {state: ready}}
    - {label: Progressing, conditions: [initializing=True], status: {state: initializing, size: 5, ready: 2}}
    - {label: Degraded, conditions: [initializing=True, error=True ErrorReconcile], status: {state: error}}
    - {label: Suspended, spec: {pause: true}, status: {state: paused}}
MongoDB Community:
  MongoDBCommunity.mongodbcommunity.mongodb.com:
    - {label: Healthy, spec: {members: 3}, status: {phase: Running, currentMongoDBMembers: 3, currentStatefulSetReplicas: 3}}
    - {label: Progressing, spec: {members: 3}, status: {phase: Pending, message: "ReplicaSet is not yet ready, retrying in 10 seconds"}}
    - {label: Degraded, status: {phase: Failed, message: the password Secret is missing}}
Elastic Cloud on Kubernetes:
  Elasticsearch.elasticsearch.k8s.elastic.co:
    - label: Healthy
      spec: {nodeSets: [{count: 3}]}
      conditions: [ReconciliationComplete=True, RunningDesiredVersion=True, ElasticsearchIsReachable=True, ResourcesAwareManagement=False]
      status: {phase: Ready, health: green, availableNodes: 3}
    - {label: Progressing, spec: {nodeSets: [{count: 3}]}, status: {phase: ApplyingChanges, health: unknown}}
    - {label: Progressing, spec: {nodeSets: [{count: 3}]}, status: {phase: ApplyingChanges, health: red, availableNodes: 1}}
    - {label: Degraded, spec: {nodeSets: [{count: 3}]}, status: {phase: Ready, health: red, availableNodes: 3}}
    - {label: Degraded, status: {phase: Invalid}}
  Kibana.kibana.k8s.elastic.co:
    - {label: Healthy, spec: {count: 1}, status: {health: green, availableNodes: 1, count: 1, associationStatus: Established}}
    - {label: Progressing, spec: {count: 1}, status: {health: red, count: 1, associationStatus: Established}}
RabbitMQ Cluster Operator:
  RabbitmqCluster.rabbitmq.com:
    - label: Healthy
      conditions: [AllReplicasReady=True AllPodsAreReady, ClusterAvailable=True, NoWarnings=False MemoryRequestAndLimitDifferent, ReconcileSuccess=True]
    - label: Progressing
      conditions: [AllReplicasReady=False NotAllPodsReady, ClusterAvailable=False NoEndpointsAvailable, ReconcileSuccess=Unknown Initialising]
    - {label: Progressing, conditions: [AllReplicasReady=Unknown MissingStatefulSet Could not find StatefulSet]}
    - {label: Degraded, conditions: [AllReplicasReady=True, ClusterAvailable=True, ReconcileSuccess=False Error]}
Strimzi:
  Kafka.kafka.strimzi.io:
    - {label: Healthy, conditions: [Ready=True], status: {observedGeneration: 2, kafkaMetadataState: KRaft}}
    - {label: Healthy, conditions: [Ready=True, Warning=True DeprecatedFields, Warning=True KafkaStorage], status: {observedGeneration: 2}}
    - {label: Progressing, conditions: [NotReady=True Creating], status: {observedGeneration: 0}}
    - {label: Degraded, conditions: [NotReady=True InvalidResourceException], status: {observedGeneration: 2}}
    - {label: Suspended, conditions: [ReconciliationPaused=True]}
  KafkaNodePool.kafka.strimzi.io:
    - {label: Healthy, spec: {replicas: 3}, status: {observedGeneration: 2, replicas: 3, nodeIds: [0, 1, 2], conditions: []}}
  KafkaConnector.kafka.strimzi.io:
    - {label: Healthy, conditions: [Ready=True], status: {connectorStatus: {connector: {state: RUNNING}, tasks: [{id: 0, state: RUNNING}]}}}
    - {label: Degraded, conditions: [NotReady=True ConnectRestException], status: {connectorStatus: {connector: {state: FAILED}}}}
Prometheus Operator:
  Prometheus.monitoring.coreos.com:
    - {label: Healthy, spec: {replicas: 2}, conditions: [Available=True, Reconciled=True], status: {replicas: 2, availableReplicas: 2, updatedReplicas: 2}}
    - label: Healthy
      spec: {replicas: 2, shards: 2}
      conditions: [Available=True, Reconciled=True]
      status: {replicas: 4, availableReplicas: 4, updatedReplicas: 4, shards: 2}
    - {label: Progressing, spec: {replicas: 2}, conditions: [Available=Degraded SomePodsNotReady, Reconciled=True], status: {replicas: 2, availableReplicas: 1}}
    - {label: Degraded, conditions: [Available=True, Reconciled=False ReconciliationFailed]}
  ServiceMonitor.monitoring.coreos.com: [{label: Healthy}]
  Probe.monitoring.coreos.com: [{label: Healthy}]
  AlertmanagerConfig.monitoring.coreos.com: [{label: Healthy}]
OpenTelemetry Operator:
  OpenTelemetryCollector.opentelemetry.io:
    - {label: Healthy, spec: {replicas: 2}, status: {version: 0.110.0, scale: {replicas: 2, statusReplicas: 2/2}}}
    - {label: Progressing, spec: {replicas: 2}, status: {version: 0.110.0, scale: {replicas: 2, statusReplicas: 1/2}}}
  Instrumentation.opentelemetry.io: [{label: Healthy}]
Grafana Operator:
  Grafana.grafana.integreatly.org:
    - {label: Healthy, status: {stage: complete, stageStatus: success}}
    - {label: Progressing, status: {stage: deployment, stageStatus: in progress}}
    - {label: Degraded, status: {stage: ingress, stageStatus: failed, lastMessage: no such class}}
  GrafanaDashboard.grafana.integreatly.org:
    - {label: Healthy, conditions: [DashboardSynchronized=True ApplySuccessful]}
    - {label: Degraded, conditions: [DashboardSynchronized=False ApplyFailed]}
Jaeger Operator:
  Jaeger.jaegertracing.io:
    - {label: Healthy, status: {phase: Running, version: 1.57.0}}
    - {label: Degraded, status: {phase: Failed}}
VictoriaMetrics Operator:
  VMCluster.operator.victoriametrics.com:
    - {label: Healthy, status: {updateStatus: operational, observedGeneration: 2}}
    - {label: Progressing, status: {updateStatus: expanding, observedGeneration: 2}}
    - {label: Degraded, status: {updateStatus: failed, reason: no storage class}}
    - {label: Suspended, status: {updateStatus: paused}}
Logging Operator:
  Flow.logging.banzaicloud.io:
    - {label: Healthy, status: {active: true}}
    - {label: Degraded, status: {active: false, problems: ["dangling local output reference: s3"], problemsCount: 1}}
Contour:
  HTTPProxy.projectcontour.io:
    - {label: Healthy, conditions: [Valid=True Valid], status: {currentStatus: valid, description: Valid HTTPProxy}}
    - {label: Progressing, status: {currentStatus: NotReconciled, description: Waiting for controller}}
    - {label: Degraded, conditions: [Valid=False ErrorPresent], status: {currentStatus: invalid}}
Traefik:
  IngressRoute.traefik.io: [{label: Healthy}]
  Middleware.traefik.io: [{label: Healthy}]
AWS Load Balancer Controller:
  TargetGroupBinding.elbv2.k8s.aws:
    - {label: Healthy, status: {observedGeneration: 2}}
    - {label: Progressing, status: {observedGeneration: 1}}
ExternalDNS:
  DNSEndpoint.externaldns.k8s.io:
    - {label: Healthy, status: {observedGeneration: 2}}
    - {label: Progressing}
Cilium:
  CiliumNetworkPolicy.cilium.io:
    - {label: Healthy, conditions: [Valid=True]}
    - {label: Degraded, conditions: ["Valid=False  rule must have one of EndpointSelector or NodeSelector"]}
Argo Rollouts:
  Rollout.argoproj.io:
    - label: Healthy
      spec: {replicas: 2}
      conditions: [Paused=False RolloutPaused, Completed=True, Healthy=True, Progressing=True NewReplicaSetAvailable, Available=True]
      status: {phase: Healthy, observedGeneration: "2", replicas: 2, readyReplicas: 2, updatedReplicas: 2}
    - label: Progressing
      spec: {replicas: 2}
      conditions: [Completed=False, Healthy=False RolloutHealthy Rollout is not healthy, Progressing=True ReplicaSetUpdated, Available=True]
      status: {phase: Progressing, replicas: 3, readyReplicas: 2, updatedReplicas: 1}
    - {label: Suspended, conditions: [Healthy=False, Paused=True RolloutPaused], status: {phase: Paused}}
    - {label: Degraded, conditions: [Progressing=False RolloutAborted], status: {phase: Degraded}}
Knative Serving:
  Service.serving.knative.dev:
    - {label: Healthy, conditions: [ConfigurationsReady=True, Ready=True, RoutesReady=True]}
    - {label: Progressing, conditions: [ConfigurationsReady=Unknown, Ready=Unknown RevisionMissing, RoutesReady=Unknown RevisionMissing]}
    - {label: Degraded, conditions: [ConfigurationsReady=False RevisionFailed, Ready=False RevisionMissing]}
OpenKruise:
  CloneSet.apps.kruise.io:
    - {label: Healthy, spec: {replicas: 4}, status: {replicas: 4, readyReplicas: 4, availableReplicas: 4, updatedReplicas: 4}}
    - {label: Healthy, spec: {replicas: 4}, status: {replicas: 4, readyReplicas: 4, updatedReplicas: 1, expectedUpdatedReplicas: 1}}
    - {label: Progressing, spec: {replicas: 4}, status: {replicas: 4, readyReplicas: 4, updatedReplicas: 2, expectedUpdatedReplicas: 4}}
    - {label: Degraded, spec: {replicas: 4}, conditions: [FailedScale=True], status: {replicas: 0, readyReplicas: 0}}
Flux:
  HelmRelease.helm.toolkit.fluxcd.io:
    - {label: Healthy, conditions: [Ready=True UpgradeSucceeded, Released=True UpgradeSucceeded]}
    - {label: Progressing, conditions: [Reconciling=True Progressing, Ready=Unknown Progressing]}
    - {label: Progressing, conditions: [Ready=False DependencyNotReady]}
    - {label: Degraded, conditions: [Ready=False RollbackSucceeded, Released=False UpgradeFailed, Remediated=True RollbackSucceeded]}
Kyverno:
  ClusterPolicy.kyverno.io:
    - {label: Healthy, conditions: [Ready=True Succeeded], status: {validatingadmissionpolicy: {generated: false, message: ""}}}
    - {label: Degraded, conditions: [Ready=False Failed]}
Velero:
  Schedule.velero.io:
    - {label: Healthy, status: {phase: Enabled}}
    - {label: Progressing, status: {phase: New}}
    - {label: Degraded, status: {phase: FailedValidation, validationErrors: [bad schedule]}}
Rook:
  CephCluster.ceph.rook.io:
    - {label: Healthy, conditions: [Ready=True ClusterCreated], status: {phase: Ready, state: Created, ceph: {health: HEALTH_OK}}}
    - label: Healthy
      gets: Progressing+Silent
      conditions: [Ready=True ClusterCreated]
      status: {phase: Ready, state: Created, ceph: {health: HEALTH_WARN}}
    - {label: Progressing, conditions: [Progressing=True ClusterProgressing], status: {phase: Progressing, state: Creating}}
    - {label: Degraded, conditions: [Ready=True ClusterCreated], status: {phase: Ready, state: Created, ceph: {health: HEALTH_ERR}}}
MariaDB Operator:
  MariaDB.k8s.mariadb.com:
    - label: Healthy
      spec: {replicas: 3}
      conditions: [Ready=True StatefulSetReady Running, GaleraReady=True GaleraReady, GaleraConfigured=True GaleraConfigured, Updated=True Updated]
      status: {replicas: 3, currentPrimary: db-0}
    - {label: Progressing, conditions: [Ready=False StatefulSetNotReady Not ready]}
    - {label: Progressing, conditions: [Ready=False SwitchPrimary Switching primary, PrimarySwitched=False SwitchPrimary]}
    - {label: Degraded, conditions: [Ready=False Failed Error reconciling Service]}
  Backup.k8s.mariadb.com:
    - {label: Healthy, conditions: [Complete=True JobComplete Success]}
    - {label: Progressing, conditions: [Complete=False JobRunning Running]}
    - {label: Degraded, conditions: [Complete=True JobFailed Failed]}
Redis Operator:
  RedisCluster.redis.redis.opstreelabs.in:
    - {label: Healthy, spec: {clusterSize: 3}, status: {state: Ready, reason: RedisCluster is ready, readyLeaderReplicas: 3, readyFollowerReplicas: 3}}
    - {label: Progressing, status: {state: Initializing, reason: RedisCluster is initializing leaders}}
    - {label: Progressing, status: {state: Bootstrap, reason: RedisCluster is bootstrapping, readyLeaderReplicas: 3}}
    - {label: Degraded, status: {state: Failed}}
NATS JetStream Controller:
  Stream.jetstream.nats.io:
    - {label: Healthy, conditions: [Ready=True Created Stream successfully created], status: {observedGeneration: 2}}
    - {label: Degraded, conditions: [Ready=False Errored no servers available], status: {observedGeneration: 2}}
Cass Operator:
  CassandraDatacenter.cassandra.datastax.com:
    - label: Healthy
      spec: {size: 3}
      conditions: [Stopped=False, ReplacingNodes=False, Updating=False, RollingRestart=False, Resuming=False, Valid=True, Initialized=True, Ready=True]
      status: {cassandraOperatorProgress: Ready, observedGeneration: 2}
    - {label: Progressing, conditions: [ScalingUp=True], status: {cassandraOperatorProgress: Updating}}
    - {label: Progressing, conditions: [Initialized=True, Ready=True, ScalingUp=True], status: {cassandraOperatorProgress: Updating}}
    - {label: Progressing, conditions: [Initialized=True, Ready=True, RollingRestart=True], status: {cassandraOperatorProgress: Updating}}
    - {label: Suspended, conditions: [Stopped=True, Ready=False]}
Loki Operator:
  LokiStack.loki.grafana.com:
    - {label: Healthy, conditions: [Pending=False PendingComponents, Ready=True ReadyComponents, Warning=True StorageNeedsSchemaUpdate]}
    - {label: Healthy, conditions: [Failed=False FailedComponents, Pending=False PendingComponents, Ready=True ReadyComponents]}
    - {label: Healthy, conditions: [Degraded=False InvalidObjectStorageSecret, Ready=True ReadyComponents]}
    - {label: Progressing, conditions: [Ready=False ReadyComponents, Pending=True PendingComponents]}
    - {label: Degraded, conditions: [Degraded=True MissingObjectStorageSecret]}
NGINX Ingress Controller:
  VirtualServer.k8s.nginx.org:
    - {label: Healthy, status: {state: Valid, reason: AddedOrUpdated}}
    - {label: Degraded, status: {state: Invalid, reason: Rejected}}
KubeRay:
  RayCluster.ray.io:
    - label: Healthy
      conditions: [HeadPodReady=True HeadPodRunningAndReady, RayClusterProvisioned=True AllPodRunningAndReadyFirstTime, RayClusterSuspended=False RayClusterSuspended, RayClusterSuspending=False RayClusterSuspending]
      status: {state: ready, desiredWorkerReplicas: 2, readyWorkerReplicas: 2}
    - {label: Progressing, conditions: [HeadPodReady=False HeadPodNotFound Head Pod not found, RayClusterProvisioned=False RayClusterPodsProvisioning]}
    - {label: Progressing, conditions: [HeadPodReady=True HeadPodRunningAndReady, RayClusterProvisioned=False RayClusterPodsProvisioning]}
    - label: Progressing
      conditions: [HeadPodReady=True HeadPodRunningAndReady, RayClusterProvisioned=True AllPodRunningAndReadyFirstTime]
      status: {state: ready, desiredWorkerReplicas: 4, readyWorkerReplicas: 2}
    - {label: Degraded, conditions: [ReplicaFailure=True FailedCreateHeadPod]}
Spark Operator:
  ScheduledSparkApplication.sparkoperator.k8s.io:
    - {label: Healthy, spec: {schedule: "@hourly"}, status: {scheduleState: Scheduled, nextRun: "2030-01-01T01:00:00Z"}}
    - {label: Degraded, spec: {schedule: x}, status: {scheduleState: FailedValidation}}
Solr Operator:
  SolrCloud.solr.apache.org:
    - {label: Healthy, spec: {replicas: 3}, status: {replicas: 3, readyReplicas: 3, upToDateNodes: 3, backupRestoreReady: false}}
    - {label: Progressing, spec: {replicas: 3}, status: {replicas: 3, readyReplicas: 1, upToDateNodes: 3}}
    - {label: Progressing, spec: {replicas: 3}, status: {replicas: 3, readyReplicas: 3, upToDateNodes: 1}}
ZooKeeper Operator:
  ZookeeperCluster.zookeeper.pravega.io:
    - {label: Healthy, spec: {replicas: 3}, conditions: [PodsReady=True, Upgrading=False, Error=False], status: {replicas: 3, readyReplicas: 3}}
    - {label: Progressing, spec: {replicas: 3}, conditions: [PodsReady=False, Upgrading=False, Error=False], status: {replicas: 3}}
    - {label: Progressing, conditions: [PodsReady=True, Upgrading=True UpdatingZookeeper, Error=False]}
    - {label: Degraded, conditions: [PodsReady=False, Upgrading=False, Error=True UpgradeFailed]}
TiDB Operator:
  TidbCluster.pingcap.com:
    - {label: Healthy, conditions: [Ready=True Ready], status: {pd: {phase: Normal, synced: true}, tikv: {phase: Normal, synced: true}}}
    - {label: Progressing, conditions: [Ready=False StatefulSetNotUpToDate], status: {pd: {phase: Upgrade}}}
Kong Ingress Controller:
  KongConsumer.configuration.konghq.com:
    - {label: Healthy, conditions: [Programmed=True Programmed]}
    - {label: Progressing, conditions: [Programmed=Unknown Pending Waiting for controller]}
    - {label: Degraded, conditions: [Programmed=False Invalid]}
Actions Runner Controller:
  AutoscalingRunnerSet.actions.github.com:
    - {label: Healthy, status: {phase: Running, currentRunners: 0, pendingEphemeralRunners: 0, failedEphemeralRunners: 0}}
    - {label: Healthy, gets: Progressing+Silent, status: {state: "", currentRunners: 2, runningEphemeralRunners: 2, pendingEphemeralRunners: 0, failedEphemeralRunners: 0}}
    - {label: Progressing, status: {phase: Pending}}
ClickHouse Operator:
  ClickHouseInstallation.clickhouse.altinity.com:
    - {label: Healthy, status: {status: Completed, clusters: 1, shards: 2, replicas: 0, hosts: 2}}
    - {label: Healthy, status: {status: Completed, hosts: 2, errors: [an earlier update failed]}}
    - {label: Progressing, status: {status: InProgress, hosts: 2}}
    - {label: Progressing, status: {status: InProgress, hosts: 2, errors: [an earlier update failed]}}
1Password Operator:
  OnePasswordItem.onepassword.com:
    - {label: Healthy, conditions: [Ready=True]}
    - {label: Degraded, conditions: ["Ready=False  failed to retrieve item"]}
Dragonfly Operator:
  Dragonfly.dragonflydb.io:
    - {label: Healthy, status: {phase: ready}}
    - {label: Progressing, status: {phase: configuring-replication}}
    - {label: Progressing, status: {phase: resources-created}}
MetalLB:
  IPAddressPool.metallb.io:
    - {label: Healthy, status: {assignedIPv4: 1, assignedIPv6: 0, availableIPv4: 9, availableIPv6: 0}}
Scylla Operator:
  ScyllaCluster.scylla.scylladb.com:
    - label: Healthy
      conditions: [StatefulSetControllerProgressing=False AsExpected, Available=True AsExpected, Progressing=False AsExpected, Degraded=False AsExpected]
      status: {observedGeneration: 2, members: 3, readyMembers: 3, racks: {a: {members: 3, readyMembers: 3}}}
    - label: Progressing
      conditions: [Available=False MembersNotReady, Progressing=True WaitingForStatefulSetRollout, Degraded=False AsExpected]
      status: {observedGeneration: 2, members: 3, readyMembers: 1}
    - {label: Healthy, status: {observedGeneration: 2, racks: {a: {members: 3, readyMembers: 3, updatedMembers: 3}}}}
    - {label: Progressing, status: {observedGeneration: 2, racks: {a: {members: 3, readyMembers: 2, updatedMembers: 3}}}}
    - {label: Degraded, conditions: [Available=True AsExpected, Progressing=False AsExpected, Degraded=True Error]}
CockroachDB Operator:
  CrdbCluster.crdb.cockroachlabs.com:
    - {label: Healthy, conditions: [Initialized=True, CrdbVersionChecked=True], status: {clusterStatus: Finished, version: v24.1.0}}
    - {label: Progressing, conditions: [Initialized=False, CrdbVersionChecked=False], status: {clusterStatus: Starting}}
    - {label: Degraded, conditions: [Initialized=False], status: {clusterStatus: Failed}}
MOCO:
  MySQLCluster.moco.cybozu.com:
    - label: Healthy
      conditions: [Initialized=True, Available=True, Healthy=True, StatefulSetReady=True, ReconcileSuccess=True, ClusteringActive=True, ReconciliationActive=True]
      status: {currentPrimaryIndex: 0, syncedReplicas: 3}
    - {label: Progressing, conditions: [Initialized=True, Available=False Incomplete, Healthy=False Incomplete, StatefulSetReady=False]}
    - {label: Degraded, conditions: [Initialized=True, Available=False Lost, Healthy=False Lost]}
Flink Kubernetes Operator:
  FlinkDeployment.flink.apache.org:
    - label: Healthy
      status: {jobManagerDeploymentStatus: READY, lifecycleState: STABLE, jobStatus: {state: RUNNING}, reconciliationStatus: {state: DEPLOYED}}
    - label: Progressing
      status: {jobManagerDeploymentStatus: DEPLOYED_NOT_READY, lifecycleState: DEPLOYED, jobStatus: {state: RECONCILING}}
    - {label: Progressing, gets: Ready, status: {jobManagerDeploymentStatus: READY, lifecycleState: DEPLOYED, jobStatus: {state: CREATED}}}
    - {label: Degraded, status: {jobManagerDeploymentStatus: ERROR, lifecycleState: FAILED, error: the image cannot be pulled}}
Tigera Operator:
  TigeraStatus.operator.tigera.io:
    - {label: Healthy, conditions: [Degraded=False AllObjectsAvailable, Available=True AllObjectsAvailable, Progressing=False AllObjectsAvailable]}
    - {label: Progressing, conditions: [Degraded=False Unknown, Available=False Unknown, Progressing=True ResourceNotReady]}
    - {label: Degraded, gets: Progressing, conditions: [Degraded=True PodFailure, Available=False Unknown, Progressing=True ResourceNotReady]}
KubeVirt:
  VirtualMachine.kubevirt.io:
    - {label: Healthy, conditions: [Ready=True, LiveMigratable=True], status: {printableStatus: Running, ready: true, created: true}}
    - label: Healthy
      conditions: [Ready=True, LiveMigratable=False DisksNotLiveMigratable cannot migrate a disk that is not shared]
      status: {printableStatus: Running, ready: true, created: true}
    - {label: Progressing, conditions: [Ready=False GuestNotRunning], status: {printableStatus: Starting, created: true}}
    - {label: Suspended, conditions: [Ready=False VMINotExists], status: {printableStatus: Stopped}}
    - {label: Degraded, conditions: [Ready=False VMINotExists], status: {printableStatus: CrashLoopBackOff}}
Gatekeeper:
  ConstraintTemplate.templates.gatekeeper.sh:
    - {label: Healthy, status: {created: true, byPod: [{id: audit, observedGeneration: 2}]}}
    - {label: Progressing, gets: Ready, status: {created: true, byPod: [{id: audit, observedGeneration: 1}]}}
    - {label: Degraded, status: {byPod: [{id: audit, observedGeneration: 2, errors: [{code: ingest_error, message: bad rule}]}]}}
AWS Controllers for Kubernetes:
  Bucket.s3.services.k8s.aws:
    - {label: Healthy, conditions: [ACK.ResourceSynced=True], status: {ackResourceMetadata: {region: eu-west-1}}}
    - {label: Progressing, conditions: [ACK.ResourceSynced=False]}
    - {label: Degraded, conditions: [ACK.Terminal=True, ACK.ResourceSynced=False]}
    - {label: Degraded, gets: Progressing, conditions: [ACK.Recoverable=True  AccessDenied, ACK.ResourceSynced=Unknown]}
APISIX Ingress Controller:
  ApisixRoute.apisix.apache.org:
    - {label: Healthy, conditions: [ResourcesAvailable=True ResourcesSynced Sync Successfully]}
    - {label: Degraded, conditions: [ResourcesAvailable=False ResourceSyncAborted]}
Datadog Operator:
  DatadogMonitor.datadoghq.com:
    - {label: Healthy, conditions: [Created=True, Active=True, Error=False], status: {id: 7, monitorState: OK}}
    - {label: Healthy, conditions: [Created=True, Active=True], status: {id: 7, monitorState: No Data}}
    - {label: Degraded, conditions: [Error=True]}
Keycloak Operator:
  Keycloak.k8s.keycloak.org:
    - {label: Healthy, conditions: [Ready=True, HasErrors=False, RollingUpdate=False], status: {instances: 2, observedGeneration: 2}}
    - {label: Progressing, conditions: [Ready=False  Waiting for more replicas, HasErrors=False, RollingUpdate=False]}
    - {label: Progressing, conditions: [Ready=True, HasErrors=False, RollingUpdate=True]}
    - {label: Degraded, conditions: [Ready=False, HasErrors=True]}
Redpanda Operator:
  Redpanda.cluster.redpanda.com:
    - {label: Healthy, conditions: [Ready=True RedpandaClusterDeployed], status: {observedGeneration: 2}}
    - {label: Progressing, conditions: [Ready=Unknown Progressing], status: {observedGeneration: 2}}
GKE Managed Certificates:
  ManagedCertificate.networking.gke.io:
    - {label: Healthy, status: {certificateStatus: Active, domainStatus: [{domain: shop.test, status: Active}]}}
    - {label: Progressing, status: {certificateStatus: Provisioning, domainStatus: [{domain: shop.test, status: Provisioning}]}}
    - {label: Degraded, status: {certificateStatus: ProvisioningFailed, domainStatus: [{domain: shop.test, status: FailedCaaForbidden}]}}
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
    - {label: Progressing, conditions: [Bound=False NotFound No PVC found, Ready=False, Running=False]}
    - {label: Progressing, conditions: [Bound=False Pending, Ready=False, Running=False], status: {phase: ImportScheduled}}
    - {label: Progressing, conditions: [Bound=True Bound, Ready=False TransferRunning, Running=True], status: {phase: ImportInProgress, progress: 41.0%}}
    - {label: Degraded, gets: Progressing, conditions: [Bound=True Bound, Ready=False, Running=False Error], status: {phase: ImportInProgress, restartCount: 4}}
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
    - {label: Progressing, conditions: [DomainCreated=True DomainCreated, CertificateReady=False ProvisioningError, Ready=False ProvisioningError, Progressing=True Provisioning]}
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
    - {label: Healthy, status: {status: true, engine: postgres, proxyStatus: {status: false, sqlPort: 0}}}
    - {label: Healthy, status: {status: true, engine: mysql, proxyStatus: {status: true, sqlPort: 3306}}}
    - {label: Progressing, status: {status: false, engine: postgres, proxyStatus: {status: false}}}
K8ssandra:
  MedusaBackupJob.medusa.k8ssandra.io:
    - {label: Healthy, status: {startTime: "2030-01-01T00:00:00Z", finishTime: "2030-01-01T00:05:00Z", finished: [a, b]}}
    - {label: Progressing, status: {startTime: "2030-01-01T00:00:00Z", inProgress: [b], finished: [a]}}
    - {label: Degraded, status: {finishTime: "2030-01-01T00:05:00Z", finished: [a], failed: [b]}}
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
    - {label: Progressing, conditions: [Completed=True Demoted, Degraded=True VolumeDegraded, Resyncing=True ResyncTriggered], status: {state: Secondary}}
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
    - {label: Healthy, status: {geoTag: eu, serviceHealth: {shop.test: Healthy}, healthyRecords: {shop.test: [192.0.2.1]}}}
    - {label: Degraded, status: {geoTag: eu, serviceHealth: {shop.test: Unhealthy}, healthyRecords: {}}}
    - {label: Degraded, status: {geoTag: eu, serviceHealth: {shop.test: NotFound}, healthyRecords: {}}}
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
    - {label: Progressing, conditions: [Succeeded=False UpdateInProgress, Ready=True Provisioned], status: {ready: "True", operationType: update}}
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
    - {label: Healthy, spec: {replicas: 2}, status: {replicas: {all: 2, ready: 2}}}
    - {label: Healthy, spec: {replicas: 0}, status: {replicas: {all: 0, ready: 0}}}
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
    - {label: Degraded, status: {message: Decryption error}}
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
    - {label: Progressing, status: {phase: Running, drainProgress: 50, pendingPods: [a, b]}}
    - {label: Degraded, status: {phase: Failed, lastError: the lease is held, errorOnLeaseCount: 4}}
LitmusChaos:
  ChaosResult.litmuschaos.io:
    - {label: Healthy, status: {experimentStatus: {phase: Completed, verdict: Pass}, history: {passedRuns: 1, failedRuns: 0}}}
    - {label: Healthy, status: {experimentStatus: {phase: Completed, verdict: Pass}, probeStatuses: [{name: web, status: {verdict: Passed}}], history: {passedRuns: 1, failedRuns: 2}}}
    - {label: Progressing, status: {experimentStatus: {phase: Running, verdict: Awaited}}}
    - {label: Degraded, status: {experimentStatus: {phase: Completed, verdict: Fail, failureOutput: {failedStep: probe}}}}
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
Percona Operator for MongoDB:
  PerconaServerMongoDB.psmdb.percona.com:
    - {label: Healthy, conditions: [initializing=True, ready=True], status: {state: ready, size: 3, ready: 3, observedGeneration: 2, replsets: {rs0: {initialized: true, size: 3, ready: 3, status: ready}}}}
    - {label: Healthy, conditions: [error=True ErrorReconcile, initializing=True, ready=True], status: {state: ready, size: 6, ready: 6, observedGeneration: 2, mongos: {size: 3, ready: 3, status: ready}}}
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
    - {label: Progressing, status: {state: ready, replicas: 3, updatedReplicas: 1, observedGeneration: 2}}
    - {label: Progressing, status: {state: stable, replicas: 2, updatedReplicas: 2, observedGeneration: 1}}
    - {label: Degraded, gets: Progressing, status: {state: reconciling, observedGeneration: 2, error: failed to get the database secret}}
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
    - {label: Progressing, conditions: [Ready=False MetadUnhealthy], status: {metad: {phase: Running, workload: {replicas: 3, updatedReplicas: 3}}}}
    - {label: Progressing, conditions: [Ready=False WorkloadNotUpToDate], status: {observedGeneration: 2, graphd: {phase: Update}}}
    - {label: Progressing, conditions: [Ready=True Ready], status: {observedGeneration: 1}}
KubeVela:
  Application.core.oam.dev:
    - {label: Healthy, conditions: [Parsed=True Available, Revision=True Available, Policy=True Available, Render=True Available, Workflow=True Available, Ready=True ReconcileSuccess], status: {status: running, observedGeneration: 2, services: [{name: web, healthy: true}], workflow: {status: succeeded, finished: true, suspend: false, terminated: false}}}
    - {label: Healthy, gets: Progressing+Silent, conditions: [Synced=False ReconcileError, Parsed=True Available, Render=True Available, Workflow=True Available, Ready=True ReconcileSuccess], status: {status: running, observedGeneration: 2, services: [{name: web, healthy: true}, {name: db, healthy: true}]}}
    - {label: Progressing, conditions: [Parsed=True Available, Revision=True Available, Policy=True Available, Render=True Available], status: {status: runningWorkflow, observedGeneration: 2, services: [{name: web, healthy: false}], workflow: {status: executing, finished: false}}}
    - {label: Suspended, conditions: [Parsed=True Available, Render=True Available], status: {status: workflowSuspending, observedGeneration: 2, workflow: {status: suspending, suspend: true}}}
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
    - {label: Progressing, conditions: [Available=False TemporaryError, Progressing=True TemporaryError, Degraded=False], status: {phase: Connecting, observedGeneration: 2}}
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
    - {label: Progressing, gets: Progressing+Silent, conditions: [ValidStructure=True NoError]}
    - {label: Degraded, conditions: [ValidStructure=False FailedToDecode]}
    - {label: Degraded, conditions: [ValidStructure=True NoError, TeleportResourceOwned=True NewResource, SuccessfullyReconciled=False TeleportError]}
Dask Operator:
  DaskCluster.kubernetes.dask.org:
    - {label: Healthy, status: {phase: Running}}
    - {label: Healthy, spec: {worker: {replicas: 3}}, status: {phase: Running, replicas: 3}}
    - {label: Progressing}
    - {label: Progressing, gets: Progressing+Silent, status: {phase: Created}}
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
    - {label: Healthy, spec: {minReplicas: 0}, status: {state: scaledToZero, scaleToZero: {lastScaleEvent: scaleToZeroCompleted}}}
    - {label: Progressing, status: {state: waitingForResourceConfiguration}}
    - {label: Degraded, status: {state: unhealthy, message: Failed to wait for function resources to be available}}
    - {label: Degraded, status: {state: error, message: Failed to create/update function}}
Aerospike Operator:
  AerospikeCluster.asdb.aerospike.com:
    - {label: Healthy, spec: {size: 2}, status: {phase: Completed, size: 2, isReadinessProbeEnabled: true, pods: {a-0-0: {podPort: 3000}, a-0-1: {podPort: 3000}}}}
    - {label: Healthy, spec: {size: 1}, status: {phase: Completed, size: 1, maxUnavailable: 1, pods: {a-0-0: {podPort: 3000}}}}
    - {label: Progressing, spec: {size: 2}, status: {phase: InProgress, pods: {}}}
    - {label: Progressing, spec: {size: 3}, status: {phase: Completed, size: 2, pods: {a-0-0: {podPort: 3000}, a-0-1: {podPort: 3000}}}}
    - {label: Degraded, spec: {size: 2}, status: {phase: Error, pods: {}}}
Spotify Flink Operator:
  FlinkCluster.flinkoperator.k8s.io:
    - {label: Healthy, status: {state: Running, components: {jobManagerStatefulSet: {state: Ready}, taskManagerStatefulSet: {state: Ready}}}}
    - {label: Healthy, status: {state: Running, components: {jobManagerStatefulSet: {state: Ready}, job: {state: Running}}, savepoint: {state: Succeeded}}}
    - {label: Progressing, status: {state: Creating, components: {jobManagerStatefulSet: {state: NotReady}}}}
    - {label: Progressing, status: {state: Updating, components: {jobManagerStatefulSet: {state: Updating}, job: {state: Updating}}}}
    - {label: Degraded, gets: Progressing+Silent, status: {state: Running, components: {jobManagerStatefulSet: {state: Ready}, job: {state: Failed}}}}
OpenYurt:
  YurtAppSet.apps.openyurt.io:
    - {label: Healthy, conditions: [PoolFound=True, AppDispatched=True, AppReady=True AllWorkloadsReady], status: {observedGeneration: 2, totalWorkloads: 2, readyWorkloads: 2, updatedWorkloads: 2}}
    - {label: Healthy, conditions: [PoolFound=True, AppDispatched=True, AppUpdated=True, AppDeleted=True, AppReady=True AllWorkloadsReady], status: {observedGeneration: 2, totalWorkloads: 1, readyWorkloads: 1, updatedWorkloads: 1}}
    - {label: Progressing, conditions: [PoolFound=True, AppDispatched=True, AppReady=False NotAllWorkloadsReady], status: {observedGeneration: 2, totalWorkloads: 2, readyWorkloads: 1, updatedWorkloads: 2}}
    - {label: Progressing, conditions: [PoolFound=True, AppDispatched=True, AppReady=True AllWorkloadsReady], status: {observedGeneration: 1, totalWorkloads: 2, readyWorkloads: 2, updatedWorkloads: 2}}
    - {label: Degraded, conditions: [PoolFound=True, AppDispatched=False CreateWorkloadError, AppReady=False NoWorkloadFound], status: {observedGeneration: 2, totalWorkloads: 0, readyWorkloads: 0, updatedWorkloads: 0}}
Secret Generator:
  StringSecret.secretgenerator.mittwald.de:
    - {label: Healthy, gets: Progressing+Silent, withCRD: Ready, status: {secret: {kind: Secret, name: password}}}
    - {label: Progressing, withCRD: Ready}

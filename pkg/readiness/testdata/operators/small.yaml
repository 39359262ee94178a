# Model-labelled objects, written from each operator's API types. The rules were last changed with them in view.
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
    - {label: Degraded, conditions: [Degraded=True PodFailure, Available=False Unknown, Progressing=True ResourceNotReady]}
KubeVirt:
  VirtualMachine.kubevirt.io:
    - {label: Healthy, conditions: [Ready=True, LiveMigratable=True], status: {printableStatus: Running, ready: true, created: true}}
    - label: Healthy
      conditions: [Ready=True, LiveMigratable=False DisksNotLiveMigratable cannot migrate a disk that is not shared]
      status: {printableStatus: Running, ready: true, created: true}
    - {label: Progressing, conditions: [Ready=False GuestNotRunning], status: {printableStatus: Starting, created: true}}
    - {label: Suspended, gets: Progressing, conditions: [Ready=False VMINotExists], status: {printableStatus: Stopped}}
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

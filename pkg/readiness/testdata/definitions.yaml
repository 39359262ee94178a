# What the CRDs of the held-out kinds, and of some others, declare: the top-level status fields by type, and the printer columns that point into the status.
# Nested fields are only listed where they alone could report readiness.
# A kind has a status subresource unless it says otherwise. An open status keeps unknown fields.
PerconaServerMongoDB.psmdb.percona.com:
  status: {string: [state, message, host, mongoVersion, mongoImage, backup, backupVersion, pmmStatus, pmmVersion], integer: [size, ready, observedGeneration], array: [conditions], object: [replsets, mongos]}
  columns: {ENDPOINT: .status.host, Status: .status.state}
PerconaPGCluster.pgv2.percona.com:
  status: {string: [state, host], integer: [observedGeneration], array: [conditions, installedCustomExtensions], object: [postgres, pgbouncer, patroni, pgbackrest]}
  columns: {Endpoint: .status.host, Status: .status.state, Postgres: .status.postgres.ready, PGBouncer: .status.pgbouncer.ready}
AWX.awx.ansible.com:
  status: {string: [URL, adminUser, adminPasswordSecret, secretKeySecret, version, image], array: [conditions]}
Mattermost.installation.mattermost.com:
  status: {string: [state, version, image, endpoint, error], integer: [replicas, updatedReplicas, observedGeneration], object: [resourcePatch]}
  columns: {State: .status.state, Image: .status.image, Version: .status.version, Endpoint: .status.endpoint}
FluentBit.fluentbit.fluent.io: {status: {}, noSubresource: true}
RedisFailover.databases.spotahome.com: {noSubresource: true}
Component.dapr.io: {noSubresource: true}
Kubegres.kubegres.reactive-tech.io:
  status: {integer: [lastCreatedInstanceIndex, enforcedReplicas], boolean: [blockingOperation.hasTimedOut, previousBlockingOperation.hasTimedOut]}
NebulaCluster.apps.nebula-graph.io:
  status: {string: [version], integer: [observedGeneration], array: [conditions], object: [graphd, metad, storaged]}
  columns: {GRAPHD-READY: .status.graphd.workload.readyReplicas, METAD-READY: .status.metad.workload.readyReplicas, STORAGED-READY: .status.storaged.workload.readyReplicas}
Application.core.oam.dev:
  status: {string: [status], integer: [observedGeneration], array: [conditions, components, services, appliedResources, policy], object: [workflow, latestRevision]}
  columns: {PHASE: .status.status, HEALTHY: ".status.services[*].healthy", STATUS: ".status.services[*].message"}
CheCluster.org.eclipse.che:
  status: {string: [chePhase, gatewayPhase, cheVersion, cheURL, reason, message, workspaceBaseDomain]}
QuayRegistry.quay.redhat.com:
  status: {string: [currentVersion, registryEndpoint, lastUpdated, configEditorEndpoint], array: [conditions]}
NooBaa.noobaa.io:
  status: {string: [phase, actualImage, upgradePhase, readme], integer: [observedGeneration], array: [conditions], object: [accounts, services, endpoints, dbStatus]}
  columns: {S3-Endpoints: .status.services.serviceS3.nodePorts, Image: .status.actualImage, Phase: .status.phase}
HTTPScaledObject.http.keda.sh:
  status: {string: [targetWorkload, targetService], array: [conditions]}
  columns: {TargetWorkload: .status.targetWorkload, TargetService: .status.targetService, Ready: '.status.conditions[?(@.type=="Ready")].status'}
Jenkins.jenkins.io:
  status: {string: [operatorVersion, provisionStartTime, baseConfigurationCompletedTime, userConfigurationCompletedTime, userAndPasswordHash], integer: [restoredBackup, lastBackup, pendingBackup], boolean: [backupDoneBeforePodDeletion], array: [createdSeedJobs, appliedGroovyScripts]}
VirtualNode.appmesh.k8s.aws:
  status: {string: [virtualNodeARN], integer: [observedGeneration], array: [conditions]}
  columns: {ARN: .status.virtualNodeARN}
AWSPCAIssuer.awspca.cert-manager.io:
  status: {array: [conditions]}
GpuDevicePlugin.deviceplugin.intel.com:
  status: {integer: [desiredNumberScheduled, numberReady], array: [nodeNames], object: [controlledDaemonSet]}
  columns: {Desired: .status.desiredNumberScheduled, Ready: .status.numberReady}
NicClusterPolicy.mellanox.com:
  status: {string: [state, reason], array: [appliedStates]}
  columns: {Status: .status.state}
NIMService.apps.nvidia.com:
  status: {string: [state], integer: [availableReplicas], array: [conditions], object: [model]}
  columns: {Status: .status.state}
FlowCollector.flows.netobserv.io:
  status: {string: [namespace], array: [conditions]}
  columns: {Status: '.status.conditions[?(@.type=="Ready")].reason'}
Vizier.px.dev:
  status: {string: [version, vizierPhase, vizierReason, reconciliationPhase, lastReconciliationPhaseTime, message, sentryDSN]}
Table.schemas.schemahero.io:
  status: {string: [lastPlannedTableSpecSHA]}
  noSubresource: true
TeleportRoleV7.resources.teleport.dev:
  status: {integer: [teleportResourceID], array: [conditions]}
DaskCluster.kubernetes.dask.org:
  status: {string: [phase]}
  open: true
  columns: {Status: .status.phase}
GreptimeDBCluster.greptime.io:
  status: {string: [version, clusterPhase], integer: [observedGeneration], array: [conditions], object: [frontend, meta, datanode, flownode, monitoring]}
  columns: {FRONTEND: .status.frontend.replicas, DATANODE: .status.datanode.replicas, PHASE: .status.clusterPhase, VERSION: .status.version}
SpinnakerService.spinnaker.io:
  status: {string: [status, version, apiUrl, uiUrl], integer: [accountCount, serviceCount], array: [services], object: [lastDeployed]}
  columns: {version: .status.version, status: .status.status, services: .status.serviceCount, url: .status.uiUrl}
Backup.resources.cattle.io:
  status: {string: [backupType, filename, lastSnapshotTs, nextSnapshotAt, storageLocation, summary], integer: [observedGeneration], array: [conditions]}
  columns: {Location: .status.storageLocation, Type: .status.backupType, Latest-Backup: .status.filename, Status: '.status.conditions[?(@.type=="Ready")].message'}
ActiveMQArtemis.broker.amq.io:
  status: {array: [conditions], object: [podStatus]}
RuntimeComponent.rc.app.stacks:
  status: {string: [imageReference], array: [conditions, endpoints]}
  columns: {Reconciled: ".status.conditions[?(@.type=='Reconciled')].status", ResourcesReady: ".status.conditions[?(@.type=='ResourcesReady')].status", Ready: ".status.conditions[?(@.type=='Ready')].status"}
HarborCluster.goharbor.io:
  status: {string: [status], integer: [observedGeneration, revision], array: [conditions], object: [operator]}
  columns: {Status: .status.status, Operator Version: .status.operator.controllerVersion}
NodeFeatureDiscovery.nfd.kubernetes.io:
  status: {array: [conditions]}
DorisCluster.doris.selectdb.com:
  status: {object: [feStatus, beStatus, cnStatus, brokerStatus]}
  columns: {FeStatus: .status.feStatus.componentCondition.phase, BeStatus: .status.beStatus.componentCondition.phase, CnStatus: .status.cnStatus.componentCondition.phase, BrokerStatus: .status.brokerStatus.componentCondition.phase}
Vault.vault.banzaicloud.com:
  status: {string: [leader], array: [nodes, conditions]}
  noSubresource: true
NuclioFunction.nuclio.io: {status: {}, open: true, noSubresource: true}
AerospikeCluster.asdb.aerospike.com:
  status: {string: [phase, image, selector], integer: [size, maxUnavailable], boolean: [isReadinessProbeEnabled], object: [pods, aerospikeConfig, rackConfig, storage]}
  columns: {Phase: .status.phase}
FlinkCluster.flinkoperator.k8s.io:
  status: {string: [state, lastUpdateTime], object: [components, control, savepoint, revision]}
  columns: {status: .status.state}
YurtAppSet.apps.openyurt.io:
  status: {string: [currentRevision], integer: [observedGeneration, collisionCount, readyWorkloads, updatedWorkloads, totalWorkloads], array: [conditions]}
  columns: {TOTAL: .status.totalWorkloads, READY: .status.readyWorkloads, UPDATED: .status.updatedWorkloads}
StringSecret.secretgenerator.mittwald.de:
  status: {object: [secret]}
TridentBackendConfig.trident.netapp.io:
  status: {}
  open: true
  columns: {Backend Name: .status.backendInfo.backendName, Phase: .status.phase, Status: .status.lastOperationStatus}
ContainerStorageModule.storage.dell.com:
  status: {string: [state, lastSuccessfulConfiguration], object: [controllerStatus, nodeStatus]}
  columns: {State: .status.state}
FeatureStore.feast.dev:
  status: {string: [phase, feastVersion, clientConfigMap], array: [conditions], object: [applied, serviceHostnames]}
  columns: {Status: .status.phase}
Model.mlops.seldon.io:
  status: {string: [selector, modelgwReady], integer: [replicas, availableReplicas, observedGeneration], array: [conditions]}
  columns: {Ready: '.status.conditions[?(@.type=="ModelReady")].status', Desired Replicas: .status.replicas, Available Replicas: .status.availableReplicas, ModelGw Ready: .status.modelgwReady}
Karmada.operator.karmada.io:
  status: {string: [karmadaVersion, kubernetesVersion], integer: [observedGeneration], array: [conditions], object: [secretRef, apiServerService]}
  columns: {Ready: '.status.conditions[?(@.type=="Ready")].status'}
Stack.pulumi.com:
  status: {integer: [observedGeneration], array: [conditions], object: [outputs, lastUpdate, currentUpdate]}
  columns: {Last Update: .status.lastUpdate.state, Ready: '.status.conditions[?(@.type=="Ready")].status', Reconciling: '.status.conditions[?(@.type=="Reconciling")].reason', Stalled: '.status.conditions[?(@.type=="Stalled")].reason'}
NodeNetworkConfigurationPolicy.nmstate.io:
  status: {string: [lastUnavailableNodeCountUpdate], integer: [unavailableNodeCount], array: [conditions]}
  columns: {Status: '.status.conditions[?(@.status=="True")].type', Reason: '.status.conditions[?(@.status=="True")].reason'}
Postgres.kubedb.com:
  status: {string: [phase], integer: [observedGeneration], array: [conditions]}
  columns: {Status: .status.phase}
SpiceDBCluster.authzed.com:
  status: {string: [image, migration, phase, secretHash, currentMigrationHash, targetMigrationHash], integer: [observedGeneration], array: [conditions, availableVersions], object: [version]}
  columns: {Current: .status.version.name, Migrating: ".status.conditions[?(@.type=='Migrating')].status", Updating: ".status.conditions[?(@.type=='RollingDeployment')].status", Paused: ".status.conditions[?(@.type=='Paused')].status"}
TrinoCluster.trino.stackable.tech: {status: {array: [conditions]}}
RunnerDeployment.actions.summerwind.dev:
  status: {integer: [replicas, desiredReplicas, updatedReplicas, readyReplicas, availableReplicas]}
  columns: {Current: .status.replicas, Up-To-Date: .status.updatedReplicas, Available: .status.availableReplicas}
Package.fission.io: {status: {string: [buildstatus, buildlog, lastUpdateTimestamp], array: [conditions]}}
FluxInstance.fluxcd.controlplane.io:
  status: {string: [lastAppliedRevision, lastAttemptedRevision], array: [conditions, components, history], object: [inventory]}
  columns: {Ready: '.status.conditions[?(@.type=="Ready")].status', Status: '.status.conditions[?(@.type=="Ready")].message', Revision: .status.lastAttemptedRevision}
RootSync.configsync.gke.io:
  status: {string: [lastSyncedCommit, reconciler], integer: [observedGeneration], array: [conditions], object: [source, rendering, sync]}
  columns: {SourceCommit: .status.source.commit, SourceErrorCount: .status.source.errorSummary.totalCount, SyncCommit: .status.sync.commit, SyncErrorCount: .status.sync.errorSummary.totalCount}
AuthConfig.authorino.kuadrant.io:
  status: {array: [conditions], object: [summary]}
  columns: {Ready: .status.summary.ready, Hosts: .status.summary.numHostsReady}
TektonConfig.operator.tekton.dev:
  status: {}
  open: true
  columns: {Version: .status.version, Ready: '.status.conditions[?(@.type=="Ready")].status', Reason: '.status.conditions[?(@.type=="Ready")].message'}
ObjectBucketClaim.objectbucket.io:
  status: {string: [phase]}
  columns: {Phase: .status.phase}
Rollout.rollouts.kruise.io:
  status: {string: [phase, message], integer: [observedGeneration], array: [conditions], object: [canaryStatus]}
  columns: {STATUS: .status.phase, CANARY_STEP: .status.canaryStatus.currentStepIndex, CANARY_STATE: .status.canaryStatus.currentStepState, MESSAGE: .status.message}
DevWorkspace.workspace.devfile.io:
  status: {string: [phase, message, devworkspaceId, mainUrl], array: [conditions]}
  columns: {Phase: .status.phase, Info: .status.message}
VaultSecret.ricoberger.de:
  status: {array: [conditions]}
  columns: {Succeeded: '.status.conditions[?(@.type=="SecretCreated")].status', Reason: '.status.conditions[?(@.type=="SecretCreated")].reason'}
RBACDefinition.rbacmanager.reactiveops.io: {status: {}, noSubresource: true}
NetworkAttachmentDefinition.k8s.cni.cncf.io: {noSubresource: true}
AuthorizationPolicy.policy.linkerd.io: {noSubresource: true}
EtcdCluster.etcd.aenix.io: {status: {array: [conditions]}}
OBCluster.oceanbase.oceanbase.com:
  status: {string: [status, image], array: [obzones, parameters], object: [operationContext]}
  columns: {Status: .status.status, Task: .status.operationContext.task, TaskIdx: .status.operationContext.idx}
Storage.ydb.tech:
  status: {string: [state], array: [conditions]}
  columns: {Status: .status.state}
Coherence.coherence.oracle.com:
  status: {string: [phase, coherenceCluster, role, selector, hash], integer: [replicas, currentReplicas, readyReplicas, active, succeeded, failed], boolean: [actionsExecuted], array: [conditions]}
  columns: {Replicas: .status.replicas, Ready: .status.readyReplicas, Phase: .status.phase}
FalconNodeSensor.falcon.crowdstrike.com:
  status: {string: [sensor, version], array: [conditions]}
  columns: {Operator Version: .status.version, Falcon Sensor: .status.sensor}
ApiDefinition.tyk.tyk.io:
  status: {string: [api_id, orgId, latestCRDSpecHash, latestTykSpecHash, latestTransaction.status, latestTransaction.error], array: [linked_by_policies]}
  columns: {Status: .status.latestTransaction.status}
OriginIssuer.cert-manager.k8s.cloudflare.com: {status: {array: [conditions]}}
ClusterLogForwarder.observability.openshift.io: {status: {array: [conditions, inputConditions, outputConditions, pipelineConditions]}}
Module.kmm.sigs.x-k8s.io:
  status: {integer: [moduleLoader.desiredNumber, moduleLoader.availableNumber, devicePlugin.desiredNumber, devicePlugin.availableNumber]}
InfrastructureProvider.operator.cluster.x-k8s.io:
  status: {string: [contract, installedVersion], integer: [observedGeneration], array: [conditions]}
  columns: {InstalledVersion: .status.installedVersion, Ready: ".status.conditions[?(@.type=='Ready')].status"}
WildFlyServer.wildfly.org: {status: {string: [selector], integer: [replicas, scalingdownPods], array: [pods, hosts]}}
K8sGPT.core.k8sgpt.ai: {status: {}}
Seaweed.seaweed.seaweedfs.com: {status: {integer: [observedGeneration], array: [conditions], object: [master, volume, filer]}}
AuthProxyWorkload.cloudsql.cloud.google.com: {status: {array: [conditions, WorkloadStatus]}}
Backstage.rhdh.redhat.com: {status: {array: [conditions]}}
InstanaAgent.instana.io: {status: {string: [status, reason, lastUpdate, operatorVersion], integer: [observedGeneration], boolean: [oldVersionsUpdated], array: [conditions]}}
VerticaDB.vertica.com:
  status: {string: [upgradeStatus], integer: [subclusterCount, addedToDBCount, upNodeCount], array: [conditions, subclusters]}
  columns: {Subclusters: .status.subclusterCount}
Agent.kagent.dev:
  status: {integer: [observedGeneration], array: [conditions]}
  columns: {Ready: ".status.conditions[?(@.type=='Ready')].status", Accepted: ".status.conditions[?(@.type=='Accepted')].status"}
Cryostat.operator.cryostat.io:
  status: {string: [applicationUrl, storageSecret, databaseSecret], array: [conditions, targetNamespaces]}
  columns: {Application URL: .status.applicationUrl}
Domain.weblogic.oracle: {status: {string: [reason, message, startTime], integer: [observedGeneration, replicas], array: [conditions, servers, clusters]}}
Central.platform.stackrox.io: {status: {string: [productVersion], array: [conditions], object: [deployedRelease, central]}}

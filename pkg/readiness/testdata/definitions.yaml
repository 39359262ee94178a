# What the CRDs of the held-out kinds declare: the top-level status fields by type, and the printer columns that point into the status.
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

package readiness_test

import "testing"

func TestConventions(t *testing.T) {
	status := func(text string) fixture { return resource("example.io/v1", "Database", "", text) }
	conditions := func(all ...string) fixture { return status(conds(all...)) }
	const mayHeal = "Failed+MayHeal"
	cases{
		"empty status":   {status(""), "Progressing+Silent", "no status"},
		"unknown status": {status("endpoint: db.shop, observedGeneration: 2"), "Progressing+Silent", "does not say"},
		"paused":         {resource("example.io/v1", "Database", "suspend: true", "phase: Failed"), "Suspended", "spec.suspend"},
		"stale status":   {status(`observedGeneration: "1", phase: Failed`), "Progressing", "latest change"},
		"stale condition": {
			status(`conditions: [{type: Ready, status: "True", observedGeneration: 1}]`), "Progressing", "latest change",
		},
		"ready":                    {conditions("Ready=True"), "Ready", ""},
		"reason overrides message": {conditions("Ready=False Creating the last try failed"), "Progressing", ""},
		"failure in the reason":    {conditions("Ready=False TLSSecretNotFound"), mayHeal, ""},
		"failure in the message":   {conditions("Ready=False Reconcile unable to log in"), mayHeal, "unable to log in"},
		"status Unknown":           {conditions("Ready=Unknown ProbeFailed"), "Progressing", ""},
		"severity Error":           {status(`conditions: [{type: Ready, status: "False", severity: Error}]`), mayHeal, ""},
		"severity Warning": {
			status(`conditions: [{type: Ready, status: "True"}, {type: Degraded, status: "True", severity: Warning}]`), "Ready", "",
		},
		"negative polarity":       {conditions("Available=True", "Degraded=True"), mayHeal, "Degraded"},
		"negated type":            {conditions("NotReady=True Creating"), "Progressing", ""},
		"only false conditions":   {conditions("Degraded=False", "Progressing=False"), "Ready", ""},
		"optional feature":        {conditions("Ready=True", "BackupEnabled=False", "Archiving=True"), "Ready", ""},
		"ready but not synced":    {conditions("Ready=True", "Synced=False ReconcileError"), mayHeal, ""},
		"rollout in progress":     {conditions("Available=True", "Progressing=True ReplicaSetUpdated"), "Progressing", ""},
		"rollout finished":        {conditions("Available=True", "Progressing=True NewReplicaSetAvailable"), "Ready", ""},
		"complete with a failure": {conditions("Complete=True JobFailed"), mayHeal, ""},
		"only a milestone":        {conditions("Scheduled=True"), "Progressing+Silent", ""},
		"append-only conditions":  {conditions("Ready=True", "Error=True", "Ready=True"), "Ready", ""},
		"Crossplane, only synced": {resource("example.io/v1", "Bucket", "forProvider: {}", conds("Synced=True")), "Progressing", ""},
		"phase":                   {status("phase: Cluster in healthy state"), "Ready", ""},
		"phase overrides Ready":   {status("phase: Resharding, " + conds("Ready=True")), "Progressing", "Resharding"},
		"state":                   {status("state: CREATE_FAILED, message: no disk"), mayHeal, "no disk"},
		"previous phase":          {status("phase: Running, previousPhase: Failed"), "Ready", ""},
		"disabled feature":        {status("phase: Running, backupStatus: Disabled"), "Ready", ""},
		"runs to completion":      {resource("example.io/v1", "DatabaseBackup", "", "phase: Running"), "Progressing", ""},
		"boolean field":           {status("readyToUse: false"), "Progressing", ""},
		"error field":             {status("error: {message: no disk}"), mayHeal, "no disk"},
		"too few replicas": {
			resource("example.io/v1", "Database", "replicas: 3", "phase: Running, readyReplicas: 2"), "Progressing", "2 of 3",
		},
		"enough replicas": {status("replicas: 2, readyReplicas: 2"), "Ready", ""},
		"failed component": {
			status("shards: [{name: a, state: Online}, {name: b, " + conds("Ready=False Failed") + "}]"), mayHeal, "b: Ready is False",
		},
		"failed part":             {conditions("Ready=True", "TestSuccess=False TestFailed"), "Progressing+Silent", "TestFailed"},
		"no newer version":        {conditions("Installed=True", "UpgradeAvailable=False"), "Ready", ""},
		"failed backup":           {conditions("Ready=True", "LastBackupSucceeded=False BackupFailed"), "Ready", ""},
		"failed backup state":     {status("phase: Running, backupStatus: Failed"), "Ready", ""},
		"backup is the kind":      {resource("example.io/v1", "BackupStore", "", "phase: Ready, backupStatus: Failed"), mayHeal, ""},
		"feature turned off":      {conditions("PodsReady=True", "IngressReady=False NotConfigured"), "Ready", ""},
		"named after the kind":    {conditions("DatabaseReady=True", "ReplicaConnected=False"), "Ready", ""},
		"outcome of an activity":  {conditions("ScalingSucceeded=True"), "Ready", ""},
		"waiting for an outcome":  {conditions("WaitingForPodsReady=True"), "Progressing", ""},
		"success in the reason":   {conditions("Upload=True UploadSuccessful"), "Ready", ""},
		"warning":                 {status("state: Warning"), "Progressing+Silent", "Warning"},
		"warning during a change": {status("phase: Updating, health: yellow"), "Progressing", "Updating"},
		"negating prefix":         {status("phase: Unprovisioned"), "Progressing", ""},
		"status is a word":        {objectOnly("apiVersion: example.io/v1, kind: Database, status: Running"), "Ready", ""},
		"unmaintained generation": {status("observedGeneration: 0, phase: Running"), "Ready", ""},
		"scheduled backup":        {resource("example.io/v1", "Backup", "schedule: daily", "phase: Active"), "Ready", ""},
		"too few members":         {resource("example.io/v1", "Database", "members: 3", "readyMembers: 2"), "Progressing", "2 of 3"},
		"ratio":                   {status("ready: 1/3"), "Progressing", "1 of 3"},
		"flag as a hint":          {status("schemaSynced: true"), "Ready", ""},
		"false flag":              {status("isReady: false"), "Progressing", "isReady"},
		"false flag of a feature": {status("synced: true, tlsReady: false"), "Progressing+Silent", "tlsReady"},
		"capacity":                {status("phase: Active, availableNodes: 1, totalNodes: 3, availableAddresses: 1/9"), "Ready", ""},
		"unused, so inactive":     {status("active: false"), "Progressing+Silent", ""},
		"hint loses to a phase":   {status("phase: Running, synced: false"), "Ready", ""},
		"only a message":          {status("message: Successfully reconciled"), "Ready", ""},
		"only an error message":   {status("message: failed to log in"), mayHeal, "log in"},
		"lost update":             {conditions("Ready=False Error the object has been modified"), "Progressing", ""},
		"error never cleared":     {conditions("Ready=True", "SyncError=True", "SyncSuccess=True"), "Progressing+Silent", "SyncError"},
		"degraded while starting": {conditions("Available=True", "Degraded=True PodsNotReady"), "Progressing", "PodsNotReady"},
		"ready since the error": {
			status(`conditions: [{type: Ready, status: "True", lastTransitionTime: ` + ago(5) + `}, ` +
				`{type: Error, status: "True", lastTransitionTime: ` + ago(60) + `}]`),
			"Progressing+Silent", "Error",
		},
		"error since ready": {
			status(`conditions: [{type: Ready, status: "True", lastTransitionTime: ` + ago(60) + `}, ` +
				`{type: Error, status: "True", lastTransitionTime: ` + ago(5) + `}]`),
			mayHeal, "Error",
		},
		"no errors":           {status("state: Running with no config errors"), "Ready", ""},
		"nothing available":   {status("state: NoPodsAvailable"), "Progressing", ""},
		"unhealthy component": {status("phase: Created, store: {health: red}"), mayHeal, "store"},
	}.run(t)
}

func TestFailureNeedsClearEvidence(t *testing.T) {
	status := func(text string) fixture { return resource("example.io/v1", "Database", "", text) }
	conditions := func(all ...string) fixture { return status(conds(all...)) }
	syncFailed := func(readyAgo, failedAgo int) fixture {
		return status(`conditions: [{type: Ready, status: "True", reason: ReconcileSuccess, lastTransitionTime: ` + ago(readyAgo) + `}, ` +
			`{type: Synced, status: "False", reason: ReconcileError, lastTransitionTime: ` + ago(failedAgo) + `}]`)
	}
	const mayHeal = "Failed+MayHeal"
	cases{
		"temporary error":          {conditions("Ready=False TemporaryError"), "Progressing", "TemporaryError"},
		"not a retryable error":    {conditions("Ready=False NonRetryableError"), mayHeal, ""},
		"only a symptom":           {conditions("Ready=False StoreUnhealthy"), "Progressing", "StoreUnhealthy"},
		"error while at work":      {conditions("Ready=False ApplyError", "Reconciling=True"), "Progressing", "ApplyError"},
		"error while starting":     {status("phase: Starting, " + conds("Error=True")), "Progressing", ""},
		"error field while busy":   {status("phase: Updating, error: no disk"), "Progressing", ""},
		"invalid while at work":    {conditions("Ready=False InvalidSpec", "Reconciling=True"), mayHeal, "InvalidSpec"},
		"stalled while at work":    {conditions("Stalled=True", "Reconciling=True"), mayHeal, "Stalled"},
		"failure field while busy": {status("phase: Updating, failureMessage: no disk"), mayHeal, "no disk"},
		"error after a rollout":    {conditions("Ready=False ApplyError", "Progressing=True NewReplicaSetAvailable"), mayHeal, ""},
		"sync failed before ready": {syncFailed(5, 60), "Progressing+Silent", "Synced"},
		"sync failed since ready":  {syncFailed(60, 5), mayHeal, "Synced"},
		"log that ends with Ready": {status("state: ready, " + conds("Error=True", "Ready=True")), "Ready", ""},
		"log that ends with Error": {status("state: ready, " + conds("Ready=True", "Error=True")), mayHeal, ""},
	}.run(t)
}

func TestExceptions(t *testing.T) {
	subscription := func(status string) fixture {
		return resource("operators.coreos.com/v1alpha1", "Subscription", "", status)
	}
	cases{
		"no status needed": {resource("networking.istio.io/v1", "VirtualService", "", ""), "Ready", ""},
		"error reported":   {resource("argoproj.io/v1alpha1", "CronWorkflow", "", conds("SpecError=True")), "Failed+MayHeal", ""},
		"OCI repository":   {resource("source.toolkit.fluxcd.io/v1", "HelmRepository", "type: oci", ""), "Ready", ""},
		"HTTP repository":  {resource("source.toolkit.fluxcd.io/v1", "HelmRepository", "", ""), "Progressing+Silent", ""},
		"too few nodes": {
			resource("elasticsearch.k8s.elastic.co/v1", "Elasticsearch", "nodeSets: [{count: 1}, {count: 2}]", "health: green, availableNodes: 2"),
			"Progressing", "2 of 3",
		},
		"numeric state": {
			resource("gateway.solo.io/v1", "VirtualService", "", "statuses: {a: {state: 2, reason: no upstream}}"), "Failed+MayHeal", "no upstream",
		},
		"MinIO tenant":  {resource("minio.min.io/v2", "Tenant", "", "currentState: Initialized"), "Ready", ""},
		"not installed": {subscription(conds("CatalogSourcesUnhealthy=False")), "Progressing", ""},
		"installed":     {subscription("state: AtLatestKnown, installedCSV: v1"), "Ready", ""},
		"InstallPlan deleted": {
			subscription("state: AtLatestKnown, installedCSV: v1, currentCSV: v1, " +
				conds("InstallPlanMissing=True ReferencedInstallPlanNotFound")),
			"Ready", "",
		},
		"upgrade needs approval": {subscription("installedCSV: v1, " + conds("InstallPlanPending=True RequiresApproval")), "Ready", "approval"},
	}.run(t)
}

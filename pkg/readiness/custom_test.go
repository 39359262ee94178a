package readiness_test

import "testing"

func TestConventions(t *testing.T) {
	status := func(text string) scene { return with("example.io/v1", "Database", "", text) }
	conditions := func(all ...string) scene { return status(conds(all...)) }
	const mayHeal = "Failed+MayHeal"
	cases{
		"empty status":     {status(""), "Progressing+Silent", "no status"},
		"unknown status":   {status("endpoint: db.shop, observedGeneration: 2"), "Progressing+Silent", "does not say"},
		"paused":           {with("example.io/v1", "Database", "suspend: true", "phase: Failed"), "Suspended", "spec.suspend"},
		"stale status":     {status(`observedGeneration: "1", phase: Failed`), "Progressing", "latest change"},
		"stale condition":  {status(`conditions: [{type: Ready, status: "True", observedGeneration: 1}]`), "Progressing", "latest change"},
		"ready":            {conditions("Ready=True"), "Ready", ""},
		"not yet":          {conditions("Ready=False Creating the last try failed"), "Progressing", ""},
		"reason":           {conditions("Ready=False TLSSecretNotFound"), mayHeal, ""},
		"message":          {conditions("Ready=False Reconcile unable to log in"), mayHeal, "unable to log in"},
		"undecided":        {conditions("Ready=Unknown ProbeFailed"), "Progressing", ""},
		"severity":         {status(`conditions: [{type: Ready, status: "False", severity: Error}]`), mayHeal, ""},
		"advice":           {status(`conditions: [{type: Ready, status: "True"}, {type: Degraded, status: "True", severity: Warning}]`), "Ready", ""},
		"negative":         {conditions("Available=True", "Degraded=True"), mayHeal, "Degraded"},
		"negated":          {conditions("NotReady=True Creating"), "Progressing", ""},
		"no fault":         {conditions("Degraded=False", "Progressing=False"), "Ready", ""},
		"optional feature": {conditions("Ready=True", "BackupEnabled=False", "Archiving=True"), "Ready", ""},
		"out of step":      {conditions("Ready=True", "Synced=False ReconcileError"), mayHeal, ""},
		"rolling":          {conditions("Available=True", "Progressing=True ReplicaSetUpdated"), "Progressing", ""},
		"rolled":           {conditions("Available=True", "Progressing=True NewReplicaSetAvailable"), "Ready", ""},
		"ended badly":      {conditions("Complete=True JobFailed"), mayHeal, ""},
		"milestone":        {conditions("Scheduled=True"), "Progressing+Silent", ""},
		"log":              {conditions("Ready=True", "Error=True", "Ready=True"), "Ready", ""},
		"managed":          {with("example.io/v1", "Bucket", "forProvider: {}", conds("Synced=True")), "Progressing", ""},
		"phase":            {status("phase: Cluster in healthy state"), "Ready", ""},
		"phase objects":    {status("phase: Resharding, " + conds("Ready=True")), "Progressing", "Resharding"},
		"state":            {status("state: CREATE_FAILED, message: no disk"), mayHeal, "no disk"},
		"earlier phase":    {status("phase: Running, previousPhase: Failed"), "Ready", ""},
		"feature off":      {status("phase: Running, backupStatus: Disabled"), "Ready", ""},
		"finite":           {with("example.io/v1", "DatabaseBackup", "", "phase: Running"), "Progressing", ""},
		"flag":             {status("readyToUse: false"), "Progressing", ""},
		"error field":      {status("error: {message: no disk}"), mayHeal, "no disk"},
		"too few":          {with("example.io/v1", "Database", "replicas: 3", "phase: Running, readyReplicas: 2"), "Progressing", "2 of 3"},
		"enough":           {status("replicas: 2, readyReplicas: 2"), "Ready", ""},
		"parts":            {status("shards: [{name: a, state: Online}, {name: b, " + conds("Ready=False Failed") + "}]"), mayHeal, "b: Ready is False"},
		"unwell part":      {status("phase: Created, store: {health: red}"), mayHeal, "store"},
	}.run(t)
}

func TestExceptions(t *testing.T) {
	subscription := func(status string) scene { return with("operators.coreos.com/v1alpha1", "Subscription", "", status) }
	cases{
		"configuration":   {with("networking.istio.io/v1", "VirtualService", "", ""), "Ready", ""},
		"with a fault":    {with("argoproj.io/v1alpha1", "CronWorkflow", "", conds("SpecError=True")), "Failed+MayHeal", ""},
		"OCI repository":  {with("source.toolkit.fluxcd.io/v1", "HelmRepository", "type: oci", ""), "Ready", ""},
		"HTTP repository": {with("source.toolkit.fluxcd.io/v1", "HelmRepository", "", ""), "Progressing+Silent", ""},
		"too few nodes": {
			with("elasticsearch.k8s.elastic.co/v1", "Elasticsearch", "nodeSets: [{count: 1}, {count: 2}]", "health: green, availableNodes: 2"),
			"Progressing", "2 of 3",
		},
		"numeric state":    {with("gateway.solo.io/v1", "VirtualService", "", "statuses: {a: {state: 2, reason: no upstream}}"), "Failed+MayHeal", "no upstream"},
		"tenant":           {with("minio.min.io/v2", "Tenant", "", "currentState: Initialized"), "Ready", ""},
		"not installed":    {subscription(conds("CatalogSourcesUnhealthy=False")), "Progressing", ""},
		"installed":        {subscription("state: AtLatestKnown, installedCSV: v1"), "Ready", ""},
		"plan deleted":     {subscription("state: AtLatestKnown, installedCSV: v1, currentCSV: v1, " + conds("InstallPlanMissing=True ReferencedInstallPlanNotFound")), "Ready", ""},
		"upgrade withheld": {subscription("installedCSV: v1, " + conds("InstallPlanPending=True RequiresApproval")), "Ready", "approval"},
	}.run(t)
}

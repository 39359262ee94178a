package plan

import "sluice.dev/sluice/internal/program"

// policy says how a task behaves. The stored program has a few flags that each
// stand for several behaviors, and its format cannot change. This file is the only
// place that interprets those flags. The rest of the package asks for a behavior by
// name, and never needs to know why the compiler created a task.
//
// For example, the built-in prune task is stored with Optional set. Its policy has
// ignoresFailure, pointOfNoReturn and deletesInBackground.
type policy struct {
	// ignoresFailure lets the release continue if the task fails.
	ignoresFailure bool
	// pointOfNoReturn means that once the task has started, a targetStep cannot pause or rewind the release.
	pointOfNoReturn bool
	// deletesInBackground deletes objects without waiting for their pods, and
	// waits for a deletion only as long as the failure grace period.
	deletesInBackground bool
	// bestEffort applies as many objects as possible: one that fails or hangs does not block the others.
	bestEffort bool
	// revertsChanges undoes what an abandoned release did to the task's objects.
	// It stops that release's Jobs, and recreates the workloads that it pruned.
	revertsChanges bool
	// awaitsOnlyRollouts means that the task waits for a Deployment only because it may be replacing its pods.
	awaitsOnlyRollouts bool
	// recordsTraffic copies the task's traffic split, which may be empty, to the status once its objects are ready.
	recordsTraffic bool
}

func policyOf(task program.Task) policy {
	return policy{
		ignoresFailure:      task.Ignore || task.Optional,
		pointOfNoReturn:     task.Optional || task.Final,
		deletesInBackground: task.Optional,
		bestEffort:          task.Target.BestEffort,
		revertsChanges:      task.Target.BestEffort,
		awaitsOnlyRollouts:  task.Target.BestEffort,
		recordsTraffic:      task.Traffic != nil || task.ClearsTraffic,
	}
}

// routesTraffic reports whether writing an object may change which pods receive requests.
//
// The stored program has no flag for this, but a traffic task always carries its own
// content for the Services and routes that it writes. So do the tasks of Helm hooks and
// of adoption, whose objects are therefore treated with the same caution.
func routesTraffic(node program.Node) bool { return node.Override != nil }

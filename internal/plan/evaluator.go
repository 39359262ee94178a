package plan

import (
	"cmp"
	"math"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
)

// evaluator decides what each object of one task needs: a write, more time, or nothing.
//
// For example, a task has a ConfigMap, and a Deployment that depends on it. The first
// evaluation returns an Apply action for the ConfigMap and leaves the Deployment Pending.
// The second finds the ConfigMap done, and applies the Deployment. Later ones wait for
// the Deployment until it is ready, fails for longer than the grace period, or times out.
type evaluator struct {
	taskID string
	policy policy
	// gracePeriod is how long a failure that may heal is tolerated.
	gracePeriod time.Duration
	// recorded holds what the previous evaluation stored in the status.
	recorded map[bundle.Ref]v1alpha1.ObjectStatus

	now       time.Time
	startedAt time.Time
	// progressedAt is when the task last made progress, or when it started.
	progressedAt time.Time
	// progressed is true if the current observation shows progress.
	progressed bool
	// stalled is true if the task has made no progress for a while and has nothing
	// left to write. Soft dependencies are then ignored, to break a possible deadlock.
	stalled bool
}

func newEvaluator(in taskInput, policy policy) evaluator {
	recorded := make(map[bundle.Ref]v1alpha1.ObjectStatus, len(in.recorded))
	for _, object := range in.recorded {
		recorded[RefOf(object)] = object
	}
	return evaluator{
		taskID: in.task.ID, policy: policy, gracePeriod: in.observed.Patience, recorded: recorded,
		now: in.now, startedAt: in.step.StartedAt.Time, progressedAt: cmp.Or(in.step.ProgressedAt, in.step.StartedAt).Time,
	}
}

// stallsAt returns when the task counts as stalled. A failing object may need one of its own dependents
// in order to recover, so half of the grace period is left for that dependent to start.
func (e evaluator) stallsAt() time.Time { return e.progressedAt.Add(e.gracePeriod / 2) }

// evaluateInOrder evaluates the items wave by wave, and returns their results in the order of the items.
// An item only depends on items earlier in the list, and never on one in a later wave.
func (e evaluator) evaluateInOrder(items []item) []objectResult {
	results := make([]objectResult, len(items))
	// openWave is the earliest wave that has an object which is not done.
	openWave := math.MaxInt
	// withoutPods names a Deployment that is being recreated, and has no ready pod yet.
	withoutPods := ""
	for _, i := range sortedIndexes(len(items), func(a, b int) int { return items[a].Wave - items[b].Wave }) {
		it := items[i]
		laterWave := it.Wave > openWave
		result, pending := e.checkDependencies(it, results, laterWave)
		// A best-effort task skips stuck objects, but must not route requests to a Deployment with no ready pod.
		if !pending && withoutPods != "" && laterWave && routesTraffic(it.Node) {
			result, pending = pendingAfter(withoutPods), true
		}
		if !pending {
			result = it.evaluate(e, it)
		}
		result.identify(e.taskID, it)
		if !result.done {
			openWave = min(openWave, it.Wave)
		}
		if e.awaitsFirstPod(it, result) {
			withoutPods = it.Ref.String()
		}
		results[i] = result
	}
	return results
}

// checkDependencies reports whether an object must wait for other objects, and if so returns its Pending result.
func (e evaluator) checkDependencies(it item, results []objectResult, laterWave bool) (result objectResult, pending bool) {
	started := e.recorded[it.Ref].JobUID != "" || (it.upToDate && it.live.ChangedAt.After(e.startedAt))
	nothingToDelete := it.removal && (!it.live.exists() || it.live.KeepReason != "")
	if started || nothingToDelete || (e.policy.bestEffort && e.stalled) {
		return result, false
	}

	var unmet []string
	// soft is true if stalling would lift any of the unmet dependencies.
	soft := e.policy.bestEffort
	for _, need := range it.Dependencies {
		dependency := &results[need.Node]
		appliedIsEnough := need.State == graph.Applied || (need.State == graph.Settled && (e.stalled || it.upToDate))
		if dependency.done || (dependency.applied && appliedIsEnough) {
			continue
		}
		unmet = append(unmet, RefOf(dependency.ObjectStatus).String())
		soft = soft || need.State == graph.Settled
	}
	switch {
	case len(unmet) > 0:
		result = pendingAfter(abbreviate(unmet))
	case laterWave:
		result = pendingAfter("an earlier wave")
	default:
		return result, false
	}
	if soft && !e.stalled {
		result.wakeAt = e.stallsAt()
	}
	return result, true
}

func pendingAfter(dependencies string) objectResult {
	return newResult(v1alpha1.ObjectPending, "", "after "+dependencies)
}

// awaitsFirstPod reports whether the task is giving pods to a Deployment that has no ready one for a Service to select,
// but may still get one.
func (e evaluator) awaitsFirstPod(it item, result objectResult) bool {
	noPods := it.live.gone() || (it.live.changedSince(e.startedAt) && it.verdict.ReadyPods == 0) || e.awaitsPrimaryLabel(it)
	return noPods && !it.removal && it.Ref.GroupKind() == bundle.Deployment && !result.done && result.State == v1alpha1.ObjectProgressing
}

// sortedIndexes returns the numbers 0 to n-1, in a stable order by compare.
func sortedIndexes(n int, compare func(a, b int) int) []int {
	indexes := make([]int, n)
	for i := range indexes {
		indexes[i] = i
	}
	slices.SortStableFunc(indexes, compare)
	return indexes
}

package plan_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/google/go-cmp/cmp"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/graph"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/pkg/readiness"
)

// invariant is a rule that must hold in every scenario. It has a check for one or more of four moments.
// A check looks at the simulated cluster itself, and never trusts what the planner reports about it.
type invariant struct {
	name          string
	afterDecision func(*world, nextCall) error
	beforeAction  func(*world, *work, plan.Action) error
	afterAction   func(*world, *work, plan.Action) error
	afterSave     func(*world, v1alpha1.ReleaseStatus) error
	// expensive invariants are not checked in fast mode.
	expensive bool
}

const everyReleaseEnds = "every release ends"

var invariants = []invariant{
	{name: "Next does not modify its arguments", afterDecision: argumentsUnchanged, expensive: true},
	{name: everyReleaseEnds, afterDecision: driverWillWake},
	{name: "an ended release never changes", afterDecision: endIsFinal},
	{name: "the status is saved before acting", beforeAction: savedBeforeActing},
	{name: "no gate is skipped", beforeAction: actsOnlyAfterApproval, afterDecision: advancesOnlyAfterApproval},
	{name: "an analysis decides rightly", afterDecision: analysisDecidesRightly},
	{name: "traffic goes only to ready versions", afterAction: shiftsOnlyToReady, afterDecision: entryPointsStayAvailable},
	{name: "a handover keeps the tested pods", afterDecision: handoverKeepsPods},
	{name: "no Deployment is left paused", afterDecision: endsUnpaused},
	{name: "no more pods are updated than the stage allows", afterDecision: staysWithinItsStage},
	{name: "a waiting release has the pods of its stage", afterDecision: waitsAtItsStage},
	{name: "no workload is left staged", afterDecision: endsUnstaged},
	{name: "nothing foreign is touched", beforeAction: touchesOnlyOwnObjects},
	{name: "nothing is applied before its dependencies", afterDecision: appliesInOrder},
	{name: "the final phase matches the cluster", afterDecision: finalPhaseMatchesCluster},
	{name: "a release completes with its own objects", afterDecision: completesWithItsOwnObjects},
	{name: "a driver defends its traffic split", afterDecision: waitsWithItsSplitInPlace},
	{name: "a Job runs once", beforeAction: jobRunsOnce},
	{name: "nothing kept or wanted is deleted", beforeAction: deletesOnlyUnwanted},
	{name: "the inventory lists every live object", beforeAction: inInventoryBeforeApplied, afterSave: inventoryIsComplete},
	{name: "a hook runs once", beforeAction: hookRunsOnce},
	{name: "a deleted Release is not repeated", afterSave: deletedReleaseIsNotRepeated},
	{name: "a mid hook runs while the workload has no pods", beforeAction: midHookFindsNoPods},
	{name: "a driver sends each request once", beforeAction: requestIsNotRepeated},
	{name: "no hook outlives its release", afterDecision: hooksAreCleanedUp},
	{name: "the status stays within its size limit", afterSave: statusWithinLimits, expensive: true},
}

// nextCall holds the arguments and the result of one call of Next. Its work still has the status from before the call.
type nextCall struct {
	plan.Decision
	work     *work
	observed plan.Observed
	// The copies share no memory with the arguments.
	statusCopy   *v1alpha1.ReleaseStatus
	observedCopy plan.Observed
}

func argumentsUnchanged(_ *world, call nextCall) error {
	// cmp.Equal would take most of the simulator's time.
	if !reflect.DeepEqual(call.work.program, call.work.programCopy) || !reflect.DeepEqual(&call.work.status, call.statusCopy) ||
		!reflect.DeepEqual(call.observed, call.observedCopy) {
		return errors.New("the program, the status or the observation has changed")
	}
	return nil
}

// driverWillWake requires that something will cause another call of Next, unless the release has ended or waits for a user.
func driverWillWake(_ *world, call nextCall) error {
	phase := call.Status.Phase
	awaitsResponse := slices.ContainsFunc(slices.Collect(maps.Values(call.observed.Calls)), func(c plan.CallState) bool { return !c.Done })
	if !phase.Ended() && phase != v1alpha1.PhaseWaiting && !awaitsResponse && len(call.Actions) == 0 && call.WakeAt.IsZero() {
		return fmt.Errorf("no action and no time to wake, in phase %s", phase)
	}
	return nil
}

func endIsFinal(w *world, call nextCall) error {
	if !call.Status.Phase.Ended() {
		return nil
	}
	if len(call.Actions) > 0 {
		return fmt.Errorf("the release ends with actions: %v", call.Actions)
	}
	for _, observed := range []plan.Observed{{Abort: true}, {SupersededBy: "another"}} {
		again := plan.Next(call.work.program, call.Status, observed, w.now.Add(time.Hour))
		if want := (plan.Decision{Status: call.Status}); !reflect.DeepEqual(again, want) {
			return errors.New(cmp.Diff(want, again))
		}
	}
	return nil
}

// isDone reports whether an object is up to date and ready, so that the objects which depend on it may be applied.
func (w *world) isDone(node program.Node, want bundle.Object) bool {
	live := w.objects[node.Ref]
	// The driver cannot know that an object was replaced until its watch shows that.
	if live != nil && live.foreign && w.isStale(node.Ref) {
		live = new(w.stale[node.Ref].liveObject)
	}
	switch {
	case node.Mode == program.Ran, node.Mode == program.Resize, node.Mode == program.Scale, live != nil && live.replacedSucceededJob:
		return true
	case live == nil || live.foreign || live.terminating():
		return false
	case node.Mode != program.Create && !live.matches(v1alpha1.DigestAnnotation, want):
		return false
	case node.Mode == program.Partial:
		// A stage waits for its updated pods, and not for an old one that someone has evicted.
		updated := slicesx.Filter(live.members, func(pod simPod) bool { return pod.podTemplate == live.newest() })
		return len(slicesx.Filter(updated, func(pod simPod) bool { return pod.ready })) >= int(node.Staging.Of(live.size))
	case live.stopped, live.verdict.State == readiness.Suspended:
		return true // A suspended workload blocks nothing.
	case live.verdict.Silent:
		return w.now.Sub(live.changedAt.Truncate(time.Second)) >= w.spec().PatienceOrDefault()
	}
	return live.ready() || w.crashedAfterReady(live)
}

// mayLookUnready reports whether the driver may see an object as not ready, although it is or was ready.
func (w *world) mayLookUnready(ref bundle.Ref) bool {
	return w.isStale(ref) || (w.objects[ref] != nil && w.crashedAfterReady(w.objects[ref]))
}

// isPastStage reports whether a later task has applied a workload, in a release that has been moved back to an earlier stage.
func isPastStage(node program.Node, status v1alpha1.ReleaseStatus) bool {
	hasStarted := func(id string) bool { return plan.StepOf(status, id).StartedAt != nil }
	return node.Staging != nil && slices.ContainsFunc(node.Staging.Until, hasStarted)
}

func appliesInOrder(w *world, call nextCall) error {
	if len(call.Actions) == 0 {
		return nil
	}
	for _, task := range plan.RunningTasks(call.work.program, call.work.status) {
		// A task without actions applies nothing. The call may have reset it, so that it has no start time.
		if task.Op != program.Converge || !slices.ContainsFunc(call.Actions, func(a plan.Action) bool { return a.Task == task.ID }) {
			continue
		}
		if err := w.checkApplyOrder(call, task); err != nil {
			return err
		}
	}
	return nil
}

func (w *world) checkApplyOrder(call nextCall, task program.Task) error {
	nodes := task.Target.Present
	applies := map[bundle.Ref]bool{}
	for _, action := range call.Actions {
		applies[action.Ref] = action.Task == task.ID && action.Verb == plan.Apply
	}
	done := make([]bool, len(nodes))
	openWave := math.MaxInt
	// stuck is true if the task has tried to apply an object, and still waits for it.
	stuck := false
	for i, node := range nodes {
		done[i] = w.isDone(node, call.work.desired[task.ID][node.Ref]) || isPastStage(node, call.Status)
		if !done[i] {
			openWave = min(openWave, node.Wave)
		}
		seen := call.observed.Targets[task.ID].Present[i]
		tried := seen.UpToDate || seen.Terminating || seen.Rejection != nil || (node.Mode == program.Create && seen.UID != "")
		earlierJobRuns := node.Mode == program.Ran && seen.UID != "" && !seen.Job.Finished
		stuck = stuck || (tried && (!done[i] || w.mayLookUnready(node.Ref) || earlierJobRuns))
		stuck = stuck || (node.Mode == program.Resize && seen.Verdict.State != readiness.Ready)
	}
	// A rollback may ignore the order once it has waited half of the grace period for a stuck object.
	if task.Target.BestEffort && stuck && w.now.Sub(plan.StepOf(call.Status, task.ID).StartedAt.Time) >= call.observed.Patience/2 {
		return nil
	}
	for _, node := range nodes {
		// A stage takes several writes. Once it has begun it goes on, as a rolling update does.
		live := w.objects[node.Ref]
		begun := node.Mode == program.Partial && live != nil && live.changedAt.After(plan.StepOf(call.Status, task.ID).StartedAt.Time)
		if !applies[node.Ref] || begun {
			continue
		}
		if node.Wave > openWave {
			return fmt.Errorf("%s is applied before wave %d is done", node.Ref, openWave)
		}
		for _, need := range node.Dependencies {
			if ref := nodes[need.Node].Ref; !done[need.Node] && (need.State == graph.Ready || w.objects[ref] == nil) {
				return fmt.Errorf("%s is applied before %s is %s", node.Ref, ref, need.State)
			}
		}
	}
	return nil
}

// jobRunsOnce checks the creation of the application's own Jobs, and records it in jobStarts. For hooks, see hookRunsOnce.
func jobRunsOnce(w *world, k *work, action plan.Action) error {
	want := k.desired[action.Task][action.Ref]
	createsJob := action.Ref.GroupKind() == bundle.Job && action.Verb == plan.Apply && action.UID == ""
	if !createsJob || want.Annotation(v1alpha1.HookAnnotation) != "" {
		return nil
	}
	if !k.releasesNewInput() || k.status.Phase == v1alpha1.PhaseRollingBack {
		return fmt.Errorf("%s is started by a rollback, a restart or a repair", action.Ref)
	}
	live := w.objects[action.Ref]
	if live != nil && live.foreign {
		return nil
	}
	start := fmt.Sprintf("%s in %s", action.Ref, k.release.Name)
	switch {
	case slices.Contains(w.jobStarts, start):
		return fmt.Errorf("a second start of %s", start)
	case w.inBaseline(want):
		return fmt.Errorf("%s has not changed, and is started again", action.Ref)
	case manifestOf(want).Admission == admitted && live == nil:
		w.jobStarts = append(w.jobStarts, start)
	}
	return nil
}

// releasesNewInput reports whether the work is a Release, and neither a rollback nor a restart.
func (k *work) releasesNewInput() bool {
	return k.release != nil && k.release.Spec.Rollback == nil && k.release.Spec.Restart == nil
}

// savedBeforeActing makes sure that a driver which takes over knows about every attempt that may have changed the cluster.
func savedBeforeActing(_ *world, k *work, action plan.Action) error {
	if k.record == nil {
		return nil
	}
	saved, inMemory := plan.StepOf(*k.record.saved, action.Task), plan.StepOf(k.status, action.Task)
	if saved.State != v1alpha1.StepRunning || saved.Attempts != inMemory.Attempts || saved.Result != inMemory.Result {
		return fmt.Errorf("attempt %d of %s acts, but the stored step is attempt %d, %s",
			inMemory.Attempts, action.Task, saved.Attempts, saved.State)
	}
	return nil
}

// touchesOnlyOwnObjects allows only the two writes that cannot change a foreign object: a create, and a write with another UID.
func touchesOnlyOwnObjects(w *world, _ *work, action plan.Action) error {
	live := w.objects[action.Ref]
	creates := action.Verb == plan.Apply || action.Verb == plan.ApplyPaused
	if live != nil && live.foreign && (action.UID == live.uid || (action.UID == "" && !creates)) {
		return fmt.Errorf("%s %s, which does not belong to the application", action.Verb, live.ID)
	}
	return nil
}

func deletesOnlyUnwanted(w *world, k *work, action plan.Action) error {
	live := w.objects[action.Ref]
	if live == nil || live.ofHook || live.uid != action.UID || (action.Verb != plan.Delete && action.Verb != plan.DeleteWithPods) {
		return nil
	}
	want, wanted := k.desired[action.Task][action.Ref]
	switch {
	case live.mustBeKept() && !wanted:
		return fmt.Errorf("%s must be kept", live.ID)
	case wanted && (!live.is(bundle.Job) || (live.ready() && encodedManifest(live.applied) == encodedManifest(want))):
		return fmt.Errorf("%s is still wanted, and does not need to be replaced", live.ID)
	}
	return nil
}

func inInventoryBeforeApplied(w *world, k *work, action plan.Action) error {
	if task, _ := k.program.Task(action.Task); task.Hook != nil || action.Verb != plan.Apply {
		return nil
	}
	return w.checkInInventory(action.Ref)
}

func (w *world) checkInInventory(ref bundle.Ref) error {
	if !slices.ContainsFunc(w.Inventory(), func(digest v1alpha1.Digest) bool { return w.bundles[digest].Has(ref) }) {
		return fmt.Errorf("%s is applied, but is not in the inventory", ref)
	}
	return nil
}

func inventoryIsComplete(w *world, status v1alpha1.ReleaseStatus) error {
	// The inventory only changes when work is created or ends.
	// A deleted Release takes its inventory with it, and the next one must make up for that.
	if (status.Phase != "" && !status.Phase.Ended()) || w.NewestDeleted() {
		return nil
	}
	for _, live := range w.sortedObjects() {
		if !live.isPrunable() {
			continue
		}
		if err := w.checkInInventory(refOf(live.ID)); err != nil {
			return err
		}
	}
	return nil
}

// isPrunable reports whether Sluice must delete the object once it leaves the application.
func (o *liveObject) isPrunable() bool { return !o.foreign && !o.mustBeKept() && !o.ofHook }

func statusWithinLimits(_ *world, status v1alpha1.ReleaseStatus) error {
	const maxBytes, maxItemsOfCRD = 384 << 10, 200
	if size := len(must(json.Marshal(status))); size > maxBytes || len(status.Objects) > maxItemsOfCRD {
		return fmt.Errorf("the status has %d bytes and %d objects", size, len(status.Objects))
	}
	return nil
}

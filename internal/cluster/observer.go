package cluster

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/workload/field"
	"sluice.dev/sluice/pkg/readiness"
)

// Observer reports the state of objects to the planner. It reads from watches, so observing again usually sends no request.
//
// For a Deployment that was just applied, for example, it reports the UID, that the live object
// matches the manifest, a readiness verdict such as "a container is crashing", and that container's last log lines.
type Observer struct {
	cache    *objectCache
	owner    owner
	writes   *writeTracker
	logs     *LogReader
	facts    map[bundle.Ref]*objectFacts
	verdicts map[types.UID]cachedVerdict
	// unlabelled holds the results of unlabelledNote.
	unlabelled map[bundle.Ref]string
	// found holds, for each unwanted object that has been seen to exist, the Release or Run that saw it last.
	found map[bundle.Ref]types.UID
	// unowned observes objects that need not belong to the application.
	unowned *Observer
}

// Rules holds the settings that an observation depends on.
type Rules struct {
	// Spec sets each object's timeout, and whether to wait for the object at all.
	Spec spec.Spec
	// Evaluator decides whether an object is ready.
	Evaluator *readiness.Evaluator
	// Mask hides secret values in messages and logs.
	Mask bundle.Mask
	// Release is the UID of the Release or Run that the observation is for, if any.
	Release types.UID
}

func newObserver(cache *objectCache, writes *writeTracker) *Observer {
	return &Observer{
		cache:      cache,
		owner:      cache.owner,
		writes:     writes,
		logs:       &LogReader{cache: cache, tails: map[types.UID]logTail{}, streams: map[types.UID]chan struct{}{}},
		facts:      map[bundle.Ref]*objectFacts{},
		verdicts:   map[types.UID]cachedVerdict{},
		unlabelled: map[bundle.Ref]string{},
		found:      map[bundle.Ref]types.UID{},
	}
}

// ObserveDesired observes objects that should exist and match the given manifests.
func (o *Observer) ObserveDesired(ctx context.Context, desired []bundle.Object, rules Rules) ([]plan.Object, error) {
	locations, err := o.cache.locate(ctx, desired...)
	if err != nil {
		return nil, err
	}
	if err := o.cache.preloadOwnedPods(ctx, locations); err != nil {
		return nil, err
	}
	observed := make([]plan.Object, len(desired))
	logBudget := maxLogsPerObservation
	for i, want := range desired {
		live, err := locations[i].cached()
		if err != nil {
			return nil, err
		}
		state := &observed[i]
		state.SkipWait = rules.Spec.SkipsWait(want)
		state.Timeout = rules.Spec.TimeoutOf(want)
		state.Rejection = o.writes.lastRejection(keyOf(want), rules.Mask)
		if live == nil {
			continue
		}
		facts := o.factsOf(locations[i].ref, want, live)
		if !facts.usable {
			continue
		}
		if err := o.observeLive(ctx, state, locations[i], facts, rules); err != nil {
			return nil, err
		}
		if culprit := state.Verdict.Culprit; culprit != nil && state.UpToDate {
			state.Log = o.logs.tail(ctx, live, *culprit, rules.Mask, &logBudget)
		}
	}
	return observed, nil
}

func (o *Observer) observeLive(ctx context.Context, state *plan.Object, loc location, facts *objectFacts, rules Rules) error {
	want, live := bundle.Object{Unstructured: facts.want}, facts.live
	kind := loc.ref.GroupKind()
	related, err := o.cache.ownedPods(ctx, live)
	if err != nil {
		return err
	}
	if state.Verdict, err = o.verdictOf(ctx, loc, live, related, rules); err != nil {
		return err
	}
	o.observeLifecycle(state, facts.lifecycle)
	state.Borrowed = facts.borrowed
	state.UpToDate = state.Borrowed || (!o.writes.outdated[loc.ref] && facts.applied)
	if state.Borrowed {
		state.ChangedAt = time.Time{}
	}
	// ProgressDeadlineExceeded may be left over from an earlier rollout. It stays until
	// the Deployment makes progress again, which this release may be about to cause.
	if state.Verdict.Reason == "ProgressDeadlineExceeded" && o.writes.changedAt[state.UID].IsZero() && rules.Release != "" {
		state.Verdict.MayHeal = true
	}
	state.Statusless = state.Verdict.Silent && o.cache.kindHasNoStatus(ctx, loc.kindInfo, live)
	state.Workload = facts.workload
	if kind == bundle.Deployment && len(related.Owners) == 0 && state.Rollout.Total == 0 {
		_, replicaSets := o.cache.podWatches(live)
		state.Rollout.NoReplicaSets = replicaSets.ListDenied() == nil
	}
	if state.UpToDate && facts.hasPlaceholder {
		if state.UpToDate, err = o.cache.selectsLivePods(ctx, want, live); err != nil {
			return err
		}
	}
	if facts.staged {
		state.Stage = o.observeStage(live, related.Pods)
	}
	if state.Stopped {
		state.Pods = remainingPods(live, related)
	}
	if kind == bundle.Job {
		state.Job = jobState(want, live, rules.Release)
		observeHook(state, live, related.Pods)
		state.Verdict.Message = rules.Mask.Redact(state.Verdict.Message)
	}
	if kind == bundle.StatefulSet && state.Verdict.State != readiness.Ready {
		state.StuckPods = slicesx.Filter(stuckPods(live, related.Pods), func(pod plan.Pod) bool { return o.writes.deletedAt[pod.UID].IsZero() })
	}
	return nil
}

// ObserveUnwanted observes objects that should be deleted. An object that the application does not own is kept.
func (o *Observer) ObserveUnwanted(ctx context.Context, unwanted []bundle.Ref, replaced Replaced, rules Rules) ([]plan.Object, error) {
	locations, err := o.cache.locate(ctx, standIns(unwanted...)...)
	if err != nil {
		return nil, err
	}
	observed := make([]plan.Object, len(unwanted))
	for i, loc := range locations {
		live, err := loc.cached()
		if err != nil {
			return nil, err
		}
		state := &observed[i]
		if live == nil {
			foundBy, found := o.found[loc.ref]
			state.NeverFound = !found || foundBy != rules.Release
			state.KeepReason = o.unlabelledNote(ctx, loc)
			continue
		}
		o.found[loc.ref] = rules.Release
		o.unlabelled[loc.ref] = ""
		if !o.owner.owns(live) {
			state.KeepReason = cmp.Or(o.owner.sharedNote(live), notOwnedNote)
			continue
		}
		o.observeLifecycle(state, lifecycleOf(live))
		state.Timeout = rules.Spec.TimeoutOf(bundle.Object{Unstructured: live})
		state.KeepReason = o.owner.keepReason(live, replaced)
		state.Rejection = o.writes.lastRejection(writeKey{ref: loc.ref}, rules.Mask)
		state.Verdict.Message = terminatingMessage(live)
		if state.Log, err = o.logs.finalHookLog(ctx, live, rules.Mask); err != nil {
			return nil, err
		}
	}
	return observed, nil
}

const notOwnedNote = "it does not belong to this application"

// unlabelledNote says whether an object that the watch does not show exists all the same, without the application's label.
// It asks the API server once, and not at all about an object that the watch has shown.
func (o *Observer) unlabelledNote(ctx context.Context, loc location) string {
	note, known := o.unlabelled[loc.ref]
	if known || loc.watch == nil {
		return note
	}
	// The answer only affects what is reported, so an error counts as "no".
	if live, _ := loc.get(ctx); live != nil && !o.owner.owns(live) {
		note = notOwnedNote
	}
	o.unlabelled[loc.ref] = note
	return note
}

// ObserveExternal observes the objects that a wait step names, whoever owns them. The references may
// use kubectl's plurals and short names. An object of an unknown kind is reported as not existing.
func (o *Observer) ObserveExternal(ctx context.Context, refs []bundle.Ref, rules Rules) ([]plan.Object, error) {
	objects := standIns(refs...)
	for i, ref := range refs {
		kind, err := o.cache.kinds.byAlias(ref.Kind, ref.Group)
		if err == nil {
			objects[i] = kind.standIn(ref.Namespace, ref.Name)
		} else if !errors.As(err, new(problem.List)) {
			return nil, err
		}
	}
	return o.unowned.ObserveDesired(ctx, objects, rules)
}

// observeLifecycle sets the object's UID, whether it is being deleted, and when it was last applied or deleted.
func (o *Observer) observeLifecycle(state *plan.Object, live lifecycle) {
	state.UID = live.uid
	deletedAt := cmp.Or(o.writes.deletedAt[live.uid], live.deletedAt)
	state.Terminating = !deletedAt.IsZero()
	state.ChangedAt = cmp.Or(deletedAt, o.writes.changedAt[live.uid], live.appliedAt)
}

// lastAppliedAt returns when Sluice last applied the object. It avoids GetManagedFields, which would copy every field's name.
func lastAppliedAt(live liveObject) (at time.Time) {
	for _, entry := range field.All[map[string]any](live.Object, "metadata.managedFields") {
		if entry["manager"] == kube.FieldManager && entry["operation"] == string(metav1.ManagedFieldsOperationApply) {
			at, _ = time.Parse(time.RFC3339, field.Get[string](entry, "time"))
			break
		}
	}
	return at
}

func terminatingMessage(live liveObject) string {
	finalizers := live.GetFinalizers()
	switch {
	case slices.Equal(finalizers, []string{metav1.FinalizerDeleteDependents}):
		return "waiting for the objects that it owns to be deleted"
	case len(finalizers) > 0:
		return "its deletion waits for the finalizer " + strings.Join(finalizers, ", ")
	}
	return "being deleted"
}

func jobState(want bundle.Object, live liveObject, release types.UID) plan.Job {
	isTerminal := func(condition map[string]any) bool {
		kind := condition["type"]
		return condition["status"] == "True" && (kind == "Complete" || kind == "Failed" || kind == "FailureTarget")
	}
	return plan.Job{
		Finished:         slices.ContainsFunc(field.All[map[string]any](live.Object, "status.conditions"), isTerminal),
		SpecDiffers:      annotation(live, v1alpha1.WorkAnnotation) != want.Annotation(v1alpha1.WorkAnnotation),
		FromOtherRelease: annotation(live, v1alpha1.ReleaseAnnotation) != string(release),
	}
}

package plan_test

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/internal/workload/field"
	"sluice.dev/sluice/pkg/readiness"
)

// deployment is the spec and the ReplicaSets of a Deployment that is behind a Service.
//
// A rolling update has two states here: the new ReplicaSet has one pod that is not ready, or it has all the pods. A paused
// Deployment is scaled by the rules of the real controller, because the handover depends on those.
type deployment struct {
	replicas int32
	// maxSurge is 0 for the default of 25%.
	maxSurge int32
	// restartedAt is the annotation that `kubectl rollout restart` adds to the template. It outlasts an apply.
	restartedAt string
	// template identifies the pod template.
	template                     string
	pausedBySluice, pausedByUser bool
	// sets holds the ReplicaSets, oldest first.
	sets []*replicaSet
	// status is what the controller last reported. It has no ReplicaSets.
	status plan.Rollout
}

type replicaSet struct {
	id       int
	owner    *liveObject
	template string
	// podLabels and version describe the pods, which stay as they are when the template is patched.
	podLabels       map[string]string
	version         int
	replicas, ready int32
	// starts is true once it is known that its pods become ready.
	starts bool
	// desired and allowed are the Deployment's replicas, and its replicas plus surge, when it last scaled this ReplicaSet.
	desired, allowed int32
	// tested is true from when it is taken over until the Deployment is resumed.
	tested bool
}

func (s *replicaSet) uid() types.UID { return types.UID(fmt.Sprint("set-", s.id)) }

func (d *deployment) paused() bool { return d.pausedBySluice || d.pausedByUser }

func (d *deployment) activeSets() []*replicaSet {
	return slicesx.Filter(d.sets, func(s *replicaSet) bool { return s.replicas > 0 })
}

// newSet returns the oldest ReplicaSet that has the Deployment's template, or nil.
func (d *deployment) newSet() *replicaSet {
	set, _ := slicesx.Find(d.sets, func(s *replicaSet) bool { return s.template == d.template })
	return set
}

func (d *deployment) readyPods() (count int32) {
	for _, set := range d.sets {
		count += set.ready
	}
	return count
}

// rollingOut reports whether the Deployment has pods of another template.
func (d *deployment) rollingOut() bool {
	return slices.ContainsFunc(d.activeSets(), func(s *replicaSet) bool { return s != d.newSet() })
}

// servingSet returns the ReplicaSet that a pod-template-hash placeholder stands for, or nil.
func (d *deployment) servingSet() *replicaSet {
	if len(d.sets) == 0 {
		return nil
	}
	return slices.MaxFunc(d.sets, func(a, b *replicaSet) int {
		return cmp.Or(cmp.Compare(a.ready, b.ready), cmp.Compare(a.replicas, b.replicas))
	})
}

func (d *deployment) allowedPods() int32 {
	if d.replicas == 0 {
		return 0
	}
	return d.replicas + cmp.Or(d.maxSurge, (d.replicas+3)/4)
}

func (d *deployment) scale(set *replicaSet, replicas int32) {
	set.replicas, set.ready = replicas, min(set.ready, replicas)
	set.desired, set.allowed = d.replicas, d.allowedPods()
}

// updateDeployment reads a Deployment that has just been applied. It reports whether its pods stay as they are.
func (c *cluster) updateDeployment(o *liveObject, action plan.Action) (keepsPods bool) {
	spec := field.Get[map[string]any](o.applied.Object, "spec")
	before := o.template
	o.labels = field.StringMap(spec, "template.metadata.labels")
	o.template = string(bundle.Sum(spec["template"])) + o.restartedAt
	o.pausedBySluice, o.maxSurge = action.Verb == plan.ApplyPaused, action.MaxSurge
	switch inManifest, isSet := spec["replicas"].(int64); {
	case action.Replicas != nil:
		o.replicas = *action.Replicas
	case isSet:
		o.replicas = int32(inManifest)
	case before == "":
		o.replicas = 1
	}
	c.specChanged(o)
	return o.paused() || before == o.template
}

// specChanged does what the controller does at once. A paused Deployment waits for its next sync, so that every write of
// a handover can come too early.
func (c *cluster) specChanged(o *liveObject) {
	o.status.Observed = false
	if o.paused() {
		return
	}
	// The controller treats a change of size before it continues a rollout.
	if slices.ContainsFunc(o.activeSets(), func(s *replicaSet) bool { return s.desired != o.replicas }) {
		c.scaleSets(o)
	}
	for _, set := range o.sets {
		set.tested = false
	}
	if o.newSet() == nil {
		c.lastSetID++
		labels := maps.Clone(o.labels)
		labels[bundle.PodHashLabel] = fmt.Sprint(c.lastSetID)
		o.sets = append(o.sets, &replicaSet{id: c.lastSetID, owner: o, template: o.template, podLabels: labels, version: o.Version})
	}
	if set := o.newSet(); !o.rollingOut() {
		o.scale(set, o.replicas)
	} else if set.replicas == 0 {
		o.makeRoomForNewPod()
		o.scale(set, min(1, o.replicas))
	}
}

// makeRoomForNewPod scales down old ReplicaSets, because a rolling update never has more pods than its replicas plus maxSurge.
// Like the real controller, it removes the pods that are not ready first, and starts with the oldest ReplicaSet.
func (d *deployment) makeRoomForNewPod() {
	excess := 1 - d.allowedPods()
	for _, set := range d.sets {
		excess += set.replicas
	}
	remove := func(set *replicaSet, atMost int32) {
		if count := min(excess, atMost); count > 0 {
			d.scale(set, set.replicas-count)
			excess -= count
		}
	}
	for _, set := range d.sets {
		remove(set, set.replicas-set.ready)
	}
	for _, set := range d.sets {
		remove(set, set.replicas)
	}
}

// scaleSets is the real controller's scale function.
func (c *cluster) scaleSets(o *liveObject) {
	active, newSet := o.activeSets(), o.newSet()
	switch {
	case len(o.sets) == 0:
	case len(active) == 0:
		o.scale(cmp.Or(newSet, o.sets[len(o.sets)-1]), o.replicas)
	case len(active) == 1:
		o.scale(active[0], o.replicas)
	case newSet != nil && newSet.replicas == o.replicas && newSet.desired == o.replicas && newSet.ready == o.replicas:
		for _, set := range slicesx.Filter(active, func(s *replicaSet) bool { return s != newSet }) {
			o.scale(set, 0)
		}
	default:
		o.scaleInProportion(active)
	}
}

func (d *deployment) scaleInProportion(active []*replicaSet) {
	toAdd := d.allowedPods()
	for _, set := range active {
		toAdd -= set.replicas
	}
	if toAdd > 0 {
		slices.Reverse(active)
	}
	slices.SortStableFunc(active, func(a, b *replicaSet) int { return cmp.Compare(b.replicas, a.replicas) })
	sizes := make([]int32, len(active))
	left := toAdd
	for i, set := range active {
		change := int32(math.Round(float64(set.replicas*d.allowedPods())/float64(max(1, set.allowed)))) - set.replicas
		switch {
		case left == 0:
			change = 0
		case toAdd > 0:
			change = min(change, left)
		default:
			change = max(change, left)
		}
		sizes[i], left = set.replicas+change, left-change
	}
	sizes[0] = max(0, sizes[0]+left)
	for i, set := range active {
		d.scale(set, sizes[i])
	}
}

// syncSets runs the controllers of a Deployment and its ReplicaSets, once o.verdict says how pods of its template fare.
func (c *cluster) syncSets(o *liveObject) {
	newSet := o.newSet()
	if newSet != nil && o.ready() {
		newSet.starts = true
	}
	if o.paused() {
		c.syncPaused(o)
	} else if o.ready() {
		for _, set := range o.sets {
			o.scale(set, 0)
		}
		o.scale(newSet, o.replicas)
		newSet.ready = o.replicas
	}
	o.status = plan.Rollout{Observed: true, MaxSurge: o.maxSurge}
	for _, set := range o.sets {
		o.status.Total += set.replicas
	}
	if newSet != nil {
		o.status.Updated = newSet.replicas
	}
	if o.ready() {
		o.verdict.ReadyPods = o.readyPods()
	}
}

func (c *cluster) syncPaused(o *liveObject) {
	// The controller syncs again after each change that it has made.
	for range 2 {
		before := slicesx.Map(o.sets, func(s *replicaSet) int32 { return s.replicas })
		c.scaleSets(o)
		for i, set := range o.sets {
			c.checkHandoverScaling(o, set, before[i])
		}
	}
	for _, set := range o.sets {
		if set.starts && (set != o.newSet() || o.ready()) {
			set.ready = set.replicas
		}
	}
	switch incomplete := o.rollingOut() || o.readyPods() < o.replicas; {
	case !o.pausedBySluice:
		o.verdict = readiness.Verdict{State: readiness.Suspended, ReadyPods: o.readyPods()}
	case o.newSet() == nil || (incomplete && o.ready()):
		o.verdict = readiness.Verdict{State: readiness.Progressing, Message: "its rollout is paused", ReadyPods: o.readyPods()}
	}
}

// checkHandoverScaling notes if a handover has made the controller remove a tested pod, or start one of another template.
func (c *cluster) checkHandoverScaling(o *liveObject, set *replicaSet, before int32) {
	inHandover := o.maxSurge > 0
	if set.tested && set.replicas < min(before, o.replicas) {
		c.handoverFault = fmt.Errorf("%s of size %d has scaled its tested pods from %d to %d", o.ID, o.replicas, before, set.replicas)
	} else if inHandover && set != o.newSet() && set.replicas > before {
		c.handoverFault = fmt.Errorf("%s has started old pods", o.ID)
	}
}

// writeDeployment carries out the actions that patch a Deployment or write its ReplicaSets.
func (c *cluster) writeDeployment(o *liveObject, action plan.Action) {
	isListed := func(set *replicaSet) bool {
		return slices.ContainsFunc(action.ReplicaSets, func(listed plan.ReplicaSet) bool { return listed.UID == set.uid() })
	}
	switch action.Verb {
	case plan.Scale:
		o.replicas = *action.Replicas
	case plan.Pause:
		o.pausedBySluice = true
		if o.rollingOut() {
			o.template = v1alpha1.PausedKey
		}
	case plan.Resume:
		o.pausedBySluice = false
	case plan.DeleteReplicaSets:
		o.sets = slices.DeleteFunc(slices.Clone(o.sets), isListed)
	case plan.TakeReplicaSet:
		for _, candidate := range c.objects {
			if set, found := slicesx.Find(candidate.sets, isListed); found && candidate != o {
				c.takeSet(o, candidate, set)
			}
		}
	}
	if len(action.ReplicaSets) == 0 {
		o.changedAt = c.now
		c.specChanged(o)
	}
	c.syncSoon(o)
}

func (c *cluster) takeSet(o, candidate *liveObject, set *replicaSet) {
	// A controller that has not seen the pause would replace the ReplicaSet, or would treat it as an old one.
	if !candidate.paused() || !candidate.status.Observed || !o.paused() || !o.status.Observed {
		c.handoverFault = fmt.Errorf("%s takes over a ReplicaSet before both Deployments are seen to be paused", o.ID)
	}
	candidate.sets = slices.DeleteFunc(slices.Clone(candidate.sets), func(s *replicaSet) bool { return s == set })
	for _, earlier := range o.sets {
		earlier.tested = false
	}
	set.owner, set.template, set.tested = o, o.template, true
	o.sets = append(slices.Clone(o.sets), set)
	slices.SortFunc(o.sets, func(a, b *replicaSet) int { return a.id - b.id })
	if o.newSet() != set {
		c.handoverFault = fmt.Errorf("%s prefers another ReplicaSet to the tested one", o.ID)
	}
	o.crashesAt, o.syncs = candidate.crashesAt, candidate.syncs
	c.syncSoon(candidate)
	c.coverage[podsHandedOver]++
}

// syncSoon makes the controller look at a Deployment whose pods stay as they are. A failure stays until it heals.
func (c *cluster) syncSoon(o *liveObject) {
	if o.terminating() {
		return
	}
	if o.verdict.State != readiness.Failed {
		o.verdict = readiness.Verdict{State: readiness.Progressing, Message: "scaling", ReadyPods: o.readyPods()}
	}
	if o.verdict.State != readiness.Failed || o.paused() {
		o.nextSyncAt = c.shortlyAfter(0)
	}
}

// observeRollout reads a Deployment's status from the watch, which may be stale, and its ReplicaSets from the cluster.
func (d *driver) observeRollout(ref bundle.Ref) plan.Rollout {
	seen, live := d.fromWatch(ref), d.objects[ref]
	if seen == nil || seen.foreign {
		return plan.Rollout{}
	}
	rollout := seen.status
	rollout.MaxSurge, rollout.Denied = seen.maxSurge, d.work.replicaSetsDenied
	if live == nil {
		return rollout
	}
	for _, set := range live.sets {
		observed := plan.ReplicaSet{UID: set.uid(), Replicas: set.replicas, Current: set.template == seen.template}
		rollout.ReplicaSets = append(rollout.ReplicaSets, observed)
	}
	return rollout
}

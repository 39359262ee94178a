package plan

import (
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/slicesx"
	"sluice.dev/sluice/pkg/readiness"
)

// advanceHandover makes the user's Deployments take over the ReplicaSets of their candidates, so that the pods which were
// tested keep running. For the Deployment web and the candidate web-HASH, the writes are:
//
//  1. Pause web-HASH, so that it does not replace the ReplicaSet that it is about to lose.
//  2. Apply web with its new template, paused. A paused Deployment creates no ReplicaSet.
//  3. Delete the empty ReplicaSets that either controller would scale up, or would prefer to the tested one.
//  4. In one write, give the tested ReplicaSet web's template and web as its owner. No pod restarts.
//  5. Give web its final size, if it was scaled down for the canary.
//  6. Apply web as it is, which resumes it. It then scales down its old ReplicaSet.
//
// Each write is decided from the cluster alone, so another driver can continue. If the ReplicaSet cannot be taken over,
// the last write comes at once, and web gets its new pods by a rolling update.
//
// The task ignores an abort and a newer release. Between writes 4 and 6, web has two ReplicaSets with all their pods,
// and other work that changed it would scale down the one that serves.
func advanceHandover(in taskInput) taskResult {
	items := in.presentItems(in.task.Target)
	var notes []string
	for i := range items {
		if !in.task.Applies(items[i].Node) {
			continue
		}
		h := handover{to: items[i], candidate: item{live: &Object{}}}
		if candidate := items[i].TakesOver; candidate != nil {
			from := slices.Index(in.task.Target.PresentRefs(), *candidate)
			h.candidate = items[from]
			items[from].evaluate = h.evaluateCandidate
		}
		items[i].evaluate = h.evaluateDeployment
		if note := h.whyPodsWereReplaced(); note != "" {
			notes = append(notes, note)
		}
	}
	result := newEvaluator(in, in.policy).converge(in.step, items, nil)
	// A candidate is only listed while the task has something to do to it.
	result.objects = slices.DeleteFunc(result.objects, func(o v1alpha1.ObjectStatus) bool { return o.State == v1alpha1.ObjectRemoved })
	idle := result.step.Total - int32(len(result.objects))
	result.step.Total, result.step.Done = result.step.Total-idle, result.step.Done-idle
	if result.step.State == v1alpha1.StepSucceeded {
		result.step.Message = abbreviate(notes)
	}
	return result
}

// handover holds one of the user's Deployments, and the candidate whose pods it takes over.
type handover struct{ to, candidate item }

func hasPods(set ReplicaSet) bool { return set.Replicas > 0 }

func (it item) activeReplicaSets() []ReplicaSet {
	return slicesx.Filter(it.live.Rollout.ReplicaSets, hasPods)
}

// hasOwnTemplate reports whether a Deployment has the pod template of its manifest.
func (it item) hasOwnTemplate() bool {
	return !it.live.gone() && it.live.UpToDate && (it.live.Drift == nil || !it.live.Drift.PodTemplate)
}

// prepared reports whether the user's Deployment has its new template, and is paused for the handover.
func (h handover) prepared() bool {
	return h.to.hasOwnTemplate() && h.to.live.Paused && h.to.live.PausedBySluice
}

// resumed reports whether the last write has been made.
func (h handover) resumed() bool {
	return !h.to.live.gone() && h.to.live.UpToDate && !h.to.live.PausedBySluice
}

// taken reports whether the user's Deployment has pods of its new template.
func (h handover) taken() bool {
	return h.prepared() && slices.ContainsFunc(h.to.activeReplicaSets(), func(set ReplicaSet) bool { return set.Current })
}

// pending returns the ReplicaSet that is still to be taken over, if there is one and that is possible.
func (h handover) pending() (tested ReplicaSet, ok bool) {
	active := h.candidate.activeReplicaSets()
	switch {
	case h.resumed() || h.taken() || h.to.live.Terminating || h.denied():
		return tested, false
	case !h.candidate.hasOwnTemplate() || len(active) != 1 || !active[0].Current:
		// Someone has deleted, edited or restarted the candidate, so its pods are not the tested ones.
		return tested, false
	}
	// A Deployment that was paused in the middle of a rolling update would share any room for new pods among its ReplicaSets.
	return active[0], len(h.to.activeReplicaSets()) <= 1
}

func (h handover) denied() bool { return h.to.live.Rollout.Denied || h.candidate.live.Rollout.Denied }

// emptyCandidateSets returns the candidate's empty ReplicaSets. Without the tested one, its controller would scale one up.
func (h handover) emptyCandidateSets() []ReplicaSet {
	return slicesx.Filter(h.candidate.live.Rollout.ReplicaSets, func(set ReplicaSet) bool { return !hasPods(set) })
}

// obstacles returns the empty ReplicaSets of the user's Deployment that are in the way. Of several with its template, the
// controller takes the oldest as the new one. A Deployment that is scaled up from zero starts pods in any ReplicaSet that it has.
func (h handover) obstacles() []ReplicaSet {
	return slicesx.Filter(h.to.live.Rollout.ReplicaSets, func(set ReplicaSet) bool {
		return !hasPods(set) && (set.Current || h.to.live.Replicas == 0)
	})
}

func (h handover) evaluateCandidate(e evaluator, it item) objectResult {
	switch _, pending := h.pending(); {
	case pending && !it.live.Paused:
		return e.pause(it)
	case pending && !h.to.Size.AtLeast && it.live.Replicas < h.to.Size.Replicas:
		return e.scale(it, h.to.Size.Replicas)
	case pending && len(h.emptyCandidateSets()) > 0:
		return e.writeReplicaSets(it, DeleteReplicaSets, "deleting its empty ReplicaSets", h.emptyCandidateSets()...)
	}
	return newResult(v1alpha1.ObjectRemoved, "", "").asDone().asApplied()
}

func (h handover) evaluateDeployment(e evaluator, it item) objectResult {
	if tested, pending := h.pending(); pending {
		result := h.take(e, tested)
		if result.action != nil && result.action.Verb == ApplyPaused {
			result.action.Tested = tested.Name
		}
		return result
	}
	live := it.live
	switch {
	case h.taken() && (!live.Rollout.Observed || live.Rollout.Updated == 0):
		return h.awaitController(e)
	case h.taken() && !it.Size.AtLeast && live.Replicas != it.Size.Replicas:
		// With room for exactly the pods that it has, the controller scales neither ReplicaSet.
		var total int32
		for _, set := range it.activeReplicaSets() {
			total += set.Replicas
		}
		return e.applyPaused(it, &it.Size.Replicas, max(1, total-it.Size.Replicas))
	}
	result := e.apply(it)
	if result.action != nil && it.Size.AtLeast && live.Replicas == 0 {
		result.action.Replicas = new(max(it.Size.Replicas, h.candidate.live.Replicas))
	}
	// The Services may select all of the Deployment's pods next, so old pods must not be left, whatever the user has asked for.
	if rollout := live.Rollout; result.done && (!rollout.Observed || rollout.Total > rollout.Updated || rollout.Updated < live.Replicas) {
		if it.verdict.State == readiness.Suspended {
			return e.wait(it, ReasonPaused, "someone has paused it, so it cannot replace its old pods; run `kubectl rollout resume`")
		}
		return e.wait(it, ReasonHandover, "waiting for its old pods to go")
	}
	return result
}

// take returns the next of the writes that lead to taking over the tested ReplicaSet.
func (h handover) take(e evaluator, tested ReplicaSet) objectResult {
	it, live := h.to, h.to.live
	switch {
	case !it.Size.AtLeast && tested.Replicas < it.Size.Replicas:
		// Someone has scaled the candidate down. The user's Deployment would make up for that with old pods.
		return h.awaitController(e)
	case !live.exists():
		return e.applyPaused(it, &tested.Replicas, tested.Replicas)
	case !h.prepared() || live.Rollout.MaxSurge != tested.Replicas:
		// A paused Deployment scales its ReplicaSets in proportion, until they add up to its replicas plus maxSurge.
		// Its size stays as it is, or it would start old pods. An autoscaler's size is not even sent.
		if it.Size.AtLeast {
			return e.applyPaused(it, nil, tested.Replicas)
		}
		return e.applyPaused(it, new(live.Replicas), tested.Replicas)
	case !live.Rollout.Observed || (live.Replicas == 0 && len(it.activeReplicaSets()) > 0):
		return h.awaitController(e)
	case len(h.obstacles()) > 0:
		return e.writeReplicaSets(it, DeleteReplicaSets, "deleting its empty ReplicaSets", h.obstacles()...)
	case live.Replicas == 0:
		return e.applyPaused(it, &tested.Replicas, tested.Replicas)
	case !h.candidate.live.Paused || !h.candidate.live.Rollout.Observed || len(h.emptyCandidateSets()) > 0:
		return h.awaitController(e)
	}
	return e.writeReplicaSets(it, TakeReplicaSet, "taking over the pods of "+h.candidate.Ref.String(), tested)
}

func (h handover) awaitController(e evaluator) objectResult {
	h.to.upToDate = true // so that the timeout runs from the last write
	return e.wait(h.to, ReasonHandover, "waiting for the Deployment controller")
}

func (e evaluator) applyPaused(it item, replicas *int32, maxSurge int32) objectResult {
	result := e.write(it, ApplyPaused, "applying it, paused")
	if result.action != nil {
		result.action.Replicas, result.action.MaxSurge = replicas, maxSurge
	}
	return result
}

func (e evaluator) writeReplicaSets(it item, verb Verb, message string, sets ...ReplicaSet) objectResult {
	result := e.write(it, verb, message)
	if result.action != nil {
		result.action.ReplicaSets = sets
	}
	return result
}

// whyPodsWereReplaced returns a note for a handover that has ended with other pods than the candidate's, or "".
func (h handover) whyPodsWereReplaced() string {
	note := h.to.Ref.String() + " got new pods by a rolling update"
	switch {
	case h.denied():
		return note + ", because keeping the tested pods needs permission to list, patch and delete ReplicaSets"
	case len(h.candidate.activeReplicaSets()) > 0:
		return note + ", because it could not take over those of " + h.candidate.Ref.String()
	}
	return ""
}

package plan

import "sluice.dev/sluice/api/v1alpha1"

// absent evaluates an object that must be deleted.
func (e evaluator) absent(it item) objectResult {
	verb := DeleteWithPods
	if e.policy.deletesInBackground {
		verb = Delete
		it.timeout = max(e.gracePeriod, minWriteWait)
	}
	switch {
	case !it.live.exists() && it.live.KeepReason == "":
		return e.removed(it).asDone()
	case it.live.Terminating:
		return e.wait(it, ReasonTerminating, it.verdict.Message)
	case it.live.KeepReason != "":
		return newResult(v1alpha1.ObjectKept, "", it.live.KeepReason).asDone()
	}
	return e.write(it, verb, "deleting")
}

// removed describes an object that does not exist. It distinguishes an object that was deleted, possibly by an earlier driver according
// to the status, from one that never existed.
func (e evaluator) removed(it item) objectResult {
	before := e.recorded[it.Ref]
	untouched := before.State == "" || before.State == v1alpha1.ObjectPending
	if it.live.NeverFound && (untouched || Reason(before.Reason) == ReasonAbsent) {
		return newResult(v1alpha1.ObjectRemoved, ReasonAbsent, "there was nothing to delete")
	}
	return newResult(v1alpha1.ObjectRemoved, "", "")
}

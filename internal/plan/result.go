package plan

import (
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// Reason says why an object is in its state, in a form that programs can compare.
// It is stored in ObjectStatus.Reason, which may also hold the reason of a readiness verdict.
type Reason string

// The reasons that this package gives. The values are stored and shown in JSON output, so they must not change.
const (
	ReasonAbsent            Reason = "Absent"            // There was no object to delete.
	ReasonAdopted           Reason = "Adopted"           // The application has become the owner of an existing object.
	ReasonAlreadyRan        Reason = "AlreadyRan"        // The Job ran in an earlier release, and is not started again.
	ReasonContested         Reason = "Contested"         // Something else keeps undoing what Sluice applies.
	ReasonDeleted           Reason = "Deleted"           // The Job was deleted before its result was seen.
	ReasonEarlierJobRunning Reason = "EarlierJobRunning" // Another Job of the same name must finish first.
	ReasonHandover          Reason = "Handover"          // The Deployment is taking over the pods of a candidate.
	ReasonMissing           Reason = "Missing"           // An object of the application has been deleted.
	ReasonNoStatus          Reason = "NoStatus"          // The object's kind has no status to wait for.
	ReasonNotAwaited        Reason = "NotAwaited"        // The user has asked not to wait for the object.
	ReasonNotFound          Reason = "NotFound"          // The object that a wait step names does not exist yet.
	ReasonPaused            Reason = "Paused"            // The Deployment is paused, so that nothing replaces its pods.
	ReasonRejected          Reason = "Refused"           // The API server rejected a write.
	ReasonSized             Reason = "Sized"             // The workload has the replica count that the task wants.
	ReasonStaged            Reason = "Staged"            // Only some of the workload's pods are to be updated for now.
	ReasonStopped           Reason = "Stopped"           // The workload is scaled to zero, and has no pods.
	ReasonStopping          Reason = "Stopping"          // The workload is scaled to zero, but still has pods.
	ReasonTerminating       Reason = "Terminating"       // The object is being deleted.
	ReasonTimeout           Reason = "Timeout"           // The object did not become ready, or go away, in time.
)

// objectResult is what the evaluator decides for one object.
type objectResult struct {
	v1alpha1.ObjectStatus
	// applied means that the object exists with the content that the task wants.
	applied bool
	// done means that the task does not wait for the object any longer.
	done      bool
	readyPods int32
	action    *Action
	wakeAt    time.Time
}

func newResult(state v1alpha1.ObjectState, reason Reason, message string) objectResult {
	return objectResult{ObjectStatus: v1alpha1.ObjectStatus{State: state, Reason: string(reason), Message: message}}
}

// verdictResult returns a result with the reason and message of the object's readiness verdict.
func (it item) verdictResult(state v1alpha1.ObjectState) objectResult {
	return newResult(state, Reason(it.verdict.Reason), it.verdict.Message)
}

func (r objectResult) asDone() objectResult {
	r.done = true
	return r
}

func (r objectResult) asApplied() objectResult {
	r.applied = true
	return r
}

// asUnverified marks an object as done, although it is not known to be ready.
func (r objectResult) asUnverified(messagePrefix string) objectResult {
	r.Message = messagePrefix + r.Message
	r.Unverified = true
	return r.asDone()
}

func (r *objectResult) fail() {
	r.State = v1alpha1.ObjectFailed
	r.wakeAt = time.Time{}
}

// identify fills in which step and object the result and its action are about.
func (r *objectResult) identify(step string, it item) {
	r.Step = step
	r.Group, r.Kind = it.Ref.Group, it.Ref.Kind
	r.Namespace, r.Name = it.Ref.Namespace, it.Ref.Name
	r.Removal = it.removal
	if r.action != nil {
		r.action.Task = step
		r.action.Ref = it.Ref
		r.action.UID = it.live.UID
	}
}

// writes reports whether the result has an action, other than the retry of a rejected write.
func (r objectResult) writes() bool { return r.action != nil && r.FailingSince == nil }

// deletes reports whether the result has a one-time action, such as deleting, stopping or adopting the object. Actions such as Apply
// and Scale may have to be repeated, for example to undo drift.
func (r objectResult) deletes() bool {
	return r.writes() && !slices.Contains([]Verb{Apply, ApplyPaused, Scale, Pause, Resume}, r.action.Verb)
}

package plan

import (
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/pkg/readiness"
)

// shortestWait is what even an impatient release gives the cluster to carry out a write.
const shortestWait = 5 * time.Second

// judge turns the verdict on an applied object into what the release makes of it.
func (s survey) judge(ref bundle.Ref, object Object) finding {
	verdict := object.Verdict
	var f finding
	switch {
	case verdict.State == readiness.Ready:
		f = passed(v1alpha1.ObjectReady, verdict.Reason, verdict.Message)
	case verdict.State == readiness.Suspended:
		f = passed(v1alpha1.ObjectSuspended, verdict.Reason, verdict.Message)
	case object.SkipWait:
		f = unverified("NotAwaited", "not waited for: "+verdict.Message)
	case verdict.Silent:
		f = s.outwait(object)
	case verdict.State == readiness.Failed && !verdict.MayHeal:
		f = found(v1alpha1.ObjectFailed, verdict.Reason, verdict.Message)
	case verdict.State == readiness.Failed:
		f = s.endure(ref, s.wait(object, verdict.Reason, verdict.Message), crashes(verdict))
	default:
		f = s.wait(object, verdict.Reason, verdict.Message)
	}
	f.applied, f.readyPods = true, verdict.ReadyPods
	if !f.done {
		f.Log = object.Log
	}
	if f.State == v1alpha1.ObjectProgressing && verdict.RecheckAt.After(s.now) {
		f.wakeAt = Sooner(f.wakeAt, verdict.RecheckAt)
	}
	return f
}

// wait lets an object take until its timeout.
func (s survey) wait(object Object, reason, message string) finding {
	// An object that this task did not change has had no turn of its own to count from.
	// Nor has one whose time passed with no driver there to apply the rest, which it may need.
	since := s.progressedAt
	changed := object.ChangedAt.After(s.startedAt) && (object.Current || object.Terminating)
	if changed && object.ChangedAt.Add(object.Timeout).After(s.progressedAt) {
		since = object.ChangedAt
	}
	deadline := since.Add(object.Timeout)
	if !s.now.Before(deadline) {
		return found(v1alpha1.ObjectFailed, "Timeout", fmt.Sprintf("timed out after %s: %s", object.Timeout, message))
	}
	f := found(v1alpha1.ObjectProgressing, reason, message)
	f.wakeAt = deadline
	return f
}

// outwait passes an object on which nothing reports, once whatever might report has had its chance.
func (s survey) outwait(object Object) finding {
	if object.Statusless {
		f := unverified("NoStatus", "unverified: its kind has no status")
		f.State = v1alpha1.ObjectReady
		return f
	}
	since := object.ChangedAt
	if since.IsZero() {
		since = s.startedAt
	}
	passAt := since.Add(s.patience)
	if !s.now.Before(passAt) {
		return unverified(object.Verdict.Reason, "unverified: "+object.Verdict.Message)
	}
	f := s.wait(object, object.Verdict.Reason, object.Verdict.Message)
	if f.State == v1alpha1.ObjectProgressing {
		f.wakeAt = Sooner(f.wakeAt, passAt)
	}
	return f
}

// endure gives a failure that may heal its patience. A crash loop must also
// have crashed again, since the kubelet may be waiting to retry a container
// whose trouble is over.
func (s survey) endure(ref bundle.Ref, f finding, crashes int32) finding {
	before := s.recorded[ref]
	f.FailingSince, f.Crashes = before.FailingSince, min(before.Crashes, crashes)
	if f.FailingSince == nil {
		f.FailingSince, f.Crashes = new(metav1.NewMicroTime(s.now)), crashes
	}
	if s.progressed {
		f.Crashes = crashes
	}
	if f.State == v1alpha1.ObjectFailed {
		return f
	}
	deadline := later(f.FailingSince.Time, s.progressedAt).Add(s.patience)
	switch {
	case s.now.Before(deadline):
		f.wakeAt = Sooner(f.wakeAt, deadline)
	case crashes == 0 || crashes > f.Crashes:
		f.State, f.wakeAt = v1alpha1.ObjectFailed, time.Time{}
	}
	return f
}

// write takes an action, unless the cluster has just refused it.
func (s survey) write(ref bundle.Ref, object Object, action Action, doing string) finding {
	refusal := object.Refusal
	if refusal == nil {
		f := found(v1alpha1.ObjectProgressing, "", doing)
		f.action = &action
		return f
	}
	if refusal.Final {
		return found(v1alpha1.ObjectFailed, "Refused", refusal.Message)
	}
	s.patience = max(s.patience, shortestWait)
	f := s.endure(ref, found(v1alpha1.ObjectProgressing, "Refused", refusal.Message), 0)
	switch {
	case f.State == v1alpha1.ObjectFailed:
	case s.now.Before(refusal.RetryAt):
		f.wakeAt = Sooner(f.wakeAt, refusal.RetryAt)
	default:
		f.action = &action
	}
	return f
}

func unverified(reason, message string) finding {
	f := passed(v1alpha1.ObjectProgressing, reason, message)
	f.Unverified = true
	return f
}

func crashes(verdict readiness.Verdict) int32 {
	if verdict.Culprit == nil {
		return 0
	}
	return verdict.Culprit.Crashes
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

package report

import (
	"slices"
	"strings"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/traffic"
)

// objectFilter selects the objects that people want to see: those that a release changes, and those that have a problem.
type objectFilter struct {
	// changed holds the kind and name of each changed object. It is nil if the changes are not known, and every object may be one.
	changed  map[bundle.Ref]bool
	followed map[bundle.Ref]bool
}

func newObjectFilter(r Release, followed map[bundle.Ref]bool) objectFilter {
	return objectFilter{changed: changedObjects(r), followed: followed}
}

func (f objectFilter) shows(t task, o Object) bool {
	reason := plan.Reason(o.Reason)
	switch {
	case hasFailed(o) || program.Op(t.Action).OnlyMonitors():
		return true
	case o.Outdated == RolledBack:
		return f.isChanged(o) && t.Purpose != program.PreparesTraffic
	case o.Failing:
		return true
	case isBeingWritten(o) && (t.MovesTraffic || (hasVersionSuffix(o) && !f.isChanged(o))):
		return false
	case reason == plan.ReasonSized || (reason == plan.ReasonPaused && t.MovesTraffic && o.State == v1alpha1.ObjectSuspended):
		// The stable version has only been scaled or paused. It does not have the release's changes yet.
		return isCandidate(t, o) || (f.followed[o.Ref()] && o.State == v1alpha1.ObjectReady)
	case f.followed[o.Ref()] || isNotReady(o):
		return true
	case t.Purpose == program.PreparesTraffic:
		return false
	case o.State == v1alpha1.ObjectRemoved:
		// Deleting a candidate after its handover removes nothing from the application.
		return f.isChanged(o) || (reason != plan.ReasonAbsent && !t.MovesTraffic && !hasVersionSuffix(o))
	}
	return f.isChanged(o) || isCandidate(t, o)
}

// isBeingWritten reports whether an object's state only says that Sluice is about to send a request.
func isBeingWritten(o Object) bool { return o.State == v1alpha1.ObjectProgressing && o.Reason == "" }

// isNotReady reports whether an object needs attention even if it is unchanged.
// One that waits for its turn does not, and neither does one whose kind never reports a status.
func isNotReady(o Object) bool {
	settled := []v1alpha1.ObjectState{v1alpha1.ObjectReady, v1alpha1.ObjectRemoved, v1alpha1.ObjectPending}
	return !slices.Contains(settled, o.State) && plan.Reason(o.Reason) != plan.ReasonNoStatus
}

func (f objectFilter) isChanged(o Object) bool {
	return f.changed == nil || f.changed[bundle.Ref{Kind: o.Kind, Name: o.Name}]
}

// isCandidate reports whether an object is a Deployment that a traffic step runs in place of the user's, such as web-HASH.
func isCandidate(t task, o Object) bool {
	return t.MovesTraffic && t.Purpose == program.OwnStep && o.Ref().GroupKind() == bundle.Deployment && hasVersionSuffix(o)
}

func hasVersionSuffix(o Object) bool {
	name := o.Name[:max(0, strings.LastIndexByte(o.Name, '-'))]
	return traffic.IsVersionOf(bundle.Ref{Name: o.Name}, bundle.Ref{Name: name})
}

// changedObjects returns the kind and name of each object that a Release or Run changes, or nil if they are not known.
func changedObjects(r Release) map[bundle.Ref]bool {
	// A Run has the objects of the current release. What a repair writes is shown because it is not ready.
	if !r.IsRun() && (r.Changes == nil || r.ChangesOmitted > 0) {
		return nil
	}
	changed := map[bundle.Ref]bool{}
	for _, change := range r.Changes {
		changed[bundle.Ref{Kind: change.Kind, Name: change.Name}] = true
	}
	return changed
}

package plan_test

import (
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
)

// truthfulEnd checks that Complete means exactly the bundle, and RolledBack exactly the baseline.
func truthfulEnd(w *world, l look) error {
	var b bundle.Bundle
	switch l.Status.Phase {
	case v1alpha1.PhaseRolledBack:
		b = l.work.baseline.Applied
	case v1alpha1.PhaseComplete:
		b = l.work.applied
	default:
		return nil
	}
	r := l.work.release
	forward := l.Status.Phase == v1alpha1.PhaseComplete && r != nil && r.Spec.Rollback == nil && r.Spec.Restart == nil
	if err := w.servesWhatWasWritten(l); err != nil {
		return fmt.Errorf("%s, but %w", l.Status.Phase, err)
	}
	for _, object := range b.Objects {
		// No work can answer for what is taken from it while it runs.
		if live := w.objects[object.Ref()]; live != nil && live.foreign && l.work.record != nil && live.changedAt.Add(longestLag).After(l.work.record.CreationTimestamp.Time) {
			continue
		}
		if err := w.holds(object, forward); err != nil {
			return fmt.Errorf("%s, but %w", l.Status.Phase, err)
		}
	}
	admitted := slices.ContainsFunc(l.Status.Steps, func(s v1alpha1.StepStatus) bool { return s.State == v1alpha1.StepIgnored })
	if admitted && slices.ContainsFunc(w.sorted(), func(o *liveObject) bool { return !o.deletedAt.IsZero() }) {
		return nil // a finalizer holds up the tidying, and the release says so
	}
	for _, live := range w.sorted() {
		if !b.Has(refOf(live.ID)) && !live.foreign && !live.kept() && !live.transient {
			return fmt.Errorf("%s, but %s is left over", l.Status.Phase, live.ID)
		}
	}
	return nil
}

// holds says why the cluster does not hold the object, ready. Only going forward need a CRD be as written.
func (w *world) holds(object bundle.Object, forward bool) error {
	m, live := manifestOf(object), w.objects[object.Ref()]
	m.ID = object.Ref().String()
	same := live != nil && modelText(live.applied) == modelText(object)
	switch {
	case m.is(bundle.Job) && same && live.deletedAt.IsZero() && live.ready() && m.Admission == admitted && m.Expires != live.expires():
		return fmt.Errorf("%s lacks its time to live", m.ID)
	case m.is(bundle.Job) && (!forward || w.inBaseline(object)):
	case m.is(bundle.Job) && live == nil && m.Expires && w.expired[modelText(object)]:
	case live == nil || live.foreign || !live.deletedAt.IsZero():
		return fmt.Errorf("%s is missing", m.ID)
	case !same && !m.is(bundle.Claim) && (forward || !m.is(bundle.CRD)):
		return fmt.Errorf("%s is version %d and not %d", m.ID, live.Version, m.Version)
	case !live.ready() && !live.verdict.Silent && !w.relapsed(live):
		return fmt.Errorf("%s is %s", m.ID, live.verdict.State)
	}
	return nil
}

func (w *world) inBaseline(object bundle.Object) bool {
	current := w.history.Current()
	if current == nil {
		return false
	}
	before, ok := w.bundles[current.Spec.Bundle].Get(object.Ref())
	return ok && modelText(before) == modelText(object)
}

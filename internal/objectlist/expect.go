package objectlist

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// Presence says what it means if an object does not exist.
type Presence int

// The values of Presence.
const (
	// Optional is for an object that a release has not reached yet, or may have rolled back. If it exists, it must work.
	Optional Presence = iota
	// Coming is for an object that a running step is about to create.
	Coming
	// Required is for an object that must exist.
	Required
)

// Expected is what should be true of one object at this moment.
//
// Suppose release 2 has applied deployment/api, and waits at a gate before it applies deployment/web. Both are Required.
// The manifest of api is that of release 2, and the manifest of web is still that of release 1.
type Expected struct {
	bundle.Ref
	Version  string
	Presence Presence
	// Changing is set while a running step writes the object. Its pods may then still be starting.
	Changing bool
	// ScaledToZero is set if one of Manifests asks for no pods.
	ScaledToZero bool
	// Backends is as in Object. BackendsUnknown is set instead if the object comes from a List that has none.
	Backends        []bundle.Ref
	BackendsUnknown bool
	// Manifests holds the manifests or outlines of which the object should match one. There are several while a step is
	// between two of them, and none before the first step. An entry is nil if it is not available.
	Manifests []json.RawMessage
	// WrittenBy is the last unfinished or failed Release or Run that has started to write the object, if any.
	WrittenBy types.UID
}

// Relevant returns the Releases and Runs that decide which objects should exist: the baseline, if there is one,
// and then those that have started since and have not been rolled back, oldest first.
func Relevant(r history.Records) []*history.Work {
	baseline, current := r.Baseline(), r.Releases.Current()
	var later []*history.Work
	for _, run := range r.PinChanges() {
		if baseline.Run == nil || run.Spec.Number > baseline.Run.Spec.Number {
			later = append(later, history.OfRun(run))
		}
	}
	for _, release := range r.Releases {
		if current == nil || release.Spec.Number > current.Spec.Number {
			later = append(later, history.OfRelease(release))
		}
	}
	if baseline == nil {
		return later
	}
	slices.SortStableFunc(later, func(a, b *history.Work) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	relevant := []*history.Work{baseline}
	for _, w := range later {
		if w.CreationTimestamp.Before(&baseline.CreationTimestamp) && w.Status.Phase.Ended() {
			continue // a later change of pins has completed
		}
		relevant = append(relevant, w)
		if w.Status.Phase == v1alpha1.PhaseRolledBack {
			relevant = relevant[:1]
		}
	}
	return relevant
}

// Expect returns the objects that should exist, or may. work is the result of Relevant, and lists has the List of each.
func Expect(work []*history.Work, lists []List) []Expected {
	e := expectations{positions: map[bundle.Ref]int{}}
	for i, w := range work {
		if w.Status.Phase == v1alpha1.PhaseComplete {
			e.addCompleted(lists[i])
		} else {
			e.addUnfinished(w, lists[i])
		}
	}
	return slicesx.Filter(e.all, func(x Expected) bool { return !e.pruned[x.Ref] })
}

type expectations struct {
	all       []Expected
	positions map[bundle.Ref]int
	// baseline holds the objects of the completed work. They come first in all.
	baseline []Expected
	pruned   map[bundle.Ref]bool
}

func (e *expectations) entry(l List, object Object) *Expected {
	if _, known := e.positions[object.Ref]; !known {
		e.positions[object.Ref] = len(e.all)
		e.all = append(e.all, Expected{Ref: object.Ref, Version: object.Version})
	}
	x := &e.all[e.positions[object.Ref]]
	x.Backends = slices.Concat(x.Backends, object.Backends)
	x.BackendsUnknown = x.BackendsUnknown || l.FromStatus
	return x
}

func (e *expectations) addCompleted(l List) {
	for _, object := range l.Objects {
		if !object.Temporary {
			x := e.entry(l, object)
			x.Presence, x.ScaledToZero = Required, object.ScaledToZero
			x.Manifests = []json.RawMessage{l.manifest(object.Manifest)}
		}
	}
	e.baseline = slices.Clone(e.all)
}

// addUnfinished adds what a Release or Run has done so far. It may be in progress, have failed, or have been superseded.
func (e *expectations) addUnfinished(w *history.Work, l List) {
	if !slices.ContainsFunc(w.Status.Steps, hasStarted) && len(e.all) > 0 {
		return
	}
	// This work may delete whatever earlier unfinished work has added.
	e.forgetAdditions()
	final := map[bundle.Ref]bool{}
	for _, object := range l.Objects {
		final[object.Ref] = !object.Temporary
		x := e.entry(l, object)
		for _, write := range object.Writes {
			step := plan.StepOf(w.Status, write.Step)
			if !write.Deletes {
				x.addWrite(w, step, l.manifest(write.Manifest), object.ScaledToZero)
			} else if hasStarted(step) {
				x.Presence = Optional
			}
		}
	}
	if hasStarted(plan.StepOf(w.Status, l.PruneStep)) {
		e.pruned = map[bundle.Ref]bool{}
		for _, x := range e.all {
			e.pruned[x.Ref] = !final[x.Ref]
		}
	}
	// What an earlier prune has deleted is expected again once this work has written it.
	for _, x := range e.all {
		if final[x.Ref] && x.WrittenBy == w.UID {
			delete(e.pruned, x.Ref)
		}
	}
	if slices.ContainsFunc(w.Status.Steps, restores) {
		e.addRollback(w)
	}
}

func (x *Expected) addWrite(w *history.Work, step v1alpha1.StepStatus, manifest json.RawMessage, scaledToZero bool) {
	if !hasStarted(step) {
		return
	}
	x.WrittenBy = w.UID
	switch {
	case step.State == v1alpha1.StepSucceeded:
		// The object no longer has any of its earlier manifests.
		x.Presence = Required
		x.Manifests, x.ScaledToZero = nil, false
	case step.State == v1alpha1.StepRunning && !w.Status.Phase.Ended():
		x.Presence, x.Changing = max(x.Presence, Coming), true
	case step.State == v1alpha1.StepFailed && len(x.Manifests) == 0 && w.Status.Phase == v1alpha1.PhaseFailed:
		x.Presence = Required
	}
	x.Manifests = append(slices.Clip(x.Manifests), manifest)
	x.ScaledToZero = x.ScaledToZero || scaledToZero
}

// addRollback allows for a rollback that has started: each object may or may not be back as the baseline has it.
func (e *expectations) addRollback(w *history.Work) {
	e.forgetAdditions()
	for i, before := range e.baseline {
		x := &e.all[i]
		if x.WrittenBy == "" {
			continue
		}
		x.Manifests = slices.Concat(before.Manifests, x.Manifests)
		x.ScaledToZero = x.ScaledToZero || before.ScaledToZero
		x.Changing = !w.Status.Phase.Ended()
	}
}

// forgetAdditions stops expecting anything of the objects that the baseline does not have, except that they work if they exist.
func (e *expectations) forgetAdditions() {
	for i := len(e.baseline); i < len(e.all); i++ {
		e.all[i].Presence, e.all[i].Manifests = Optional, nil
	}
}

func hasStarted(step v1alpha1.StepStatus) bool { return step.Attempts > 0 }

func restores(step v1alpha1.StepStatus) bool {
	return step.Undo && step.Action == string(program.Converge) && hasStarted(step)
}

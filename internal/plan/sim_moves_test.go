package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
)

// move is something that a user does. It comes when all work has settled, or sooner if when says so.
type move struct {
	do   func(*world)
	when func(*world) bool
	// delay is how long the user leaves a release waiting.
	delay time.Duration
}

// onceHanging makes the move as soon as the object is seen to hang.
func (m move) onceHanging(id string) move {
	m.when = func(w *world) bool {
		live := w.objects[refOf(id)]
		return live != nil && live.verdict.Reason == "Hanging"
	}
	return m
}

func (m move) afterTurns(turns int) move {
	m.when = func(w *world) bool { return w.turns >= turns }
	return m
}

func deploy(manifests ...manifest) move {
	b := bundleOf(manifests...)
	digest, names := b.Digest(), make([]string, len(manifests))
	for i, m := range manifests {
		names[i] = strings.Join(strings.Fields(fmt.Sprintf("%s v%d %s %s", m.ID, m.Version, m.Fate, m.Admission)), " ")
	}
	return move{do: func(w *world) {
		w.log("user", "deploys %s", strings.Join(names, ", "))
		w.bundles[digest], w.app.Spec.Source.Upload = b, digest
	}}
}

func abort() move {
	return move{do: func(w *world) {
		if r := w.history.Newest(); r != nil {
			w.log("user", "aborts %s", r.Name)
			r.Spec.Abort = true
			r.Generation++
		}
	}}
}

func retry() move {
	return move{do: func(w *world) {
		w.log("user", "retries")
		w.app.Annotations[v1alpha1.RetryAnnotation] += "again"
	}}
}

func rollback() move {
	return move{do: func(w *world) {
		if to := w.history.Previous(); to != nil {
			w.log("user", "rolls back to %s", to.Name)
			w.app.Annotations[v1alpha1.RollbackAnnotation] = fmt.Sprintf("%d/%d", to.Spec.Number, w.moves)
		}
	}}
}

func restart() move {
	return move{do: func(w *world) {
		w.log("user", "restarts")
		w.app.Annotations[v1alpha1.RestartAnnotation] += "again"
	}}
}

// pin keeps a release that has completed, counted back from the last, in the place of any earlier pin of it.
func pin(back int, p v1alpha1.Pin) move {
	return move{do: func(w *world) {
		done := slices.DeleteFunc(slices.Clone(w.history), func(r *v1alpha1.Release) bool { return r.Status.Phase != v1alpha1.PhaseComplete })
		if len(done) == 0 {
			return
		}
		p.Release = done[max(0, len(done)-1-back)].Spec.Number
		w.log("user", "pins release %d at %d%% %v", p.Release, p.Weight, p.Headers)
		pins := slices.DeleteFunc(slices.Clone(w.app.Spec.Traffic.Pins), func(other v1alpha1.Pin) bool { return other.Release == p.Release })
		w.app.Spec.Traffic.Pins = slices.Concat(pins, []v1alpha1.Pin{p})
	}}
}

func unpin() move {
	return move{do: func(w *world) {
		w.log("user", "removes the pins")
		w.app.Spec.Traffic.Pins = nil
	}}
}

func deleteApplication() move {
	return move{do: func(w *world) {
		w.log("user", "deletes the application")
		w.app.Annotations[v1alpha1.DeleteAnnotation], w.errand = "now", true
	}}
}

func repair() move {
	return move{do: func(w *world) {
		w.log("user", "asks for a repair")
		w.errand = true
	}}
}

// destroy deletes an object behind Sluice's back.
func destroy(id string) move {
	return move{do: func(w *world) {
		w.log("user", "deletes %s", id)
		delete(w.objects, refOf(id))
	}}
}

// usurp puts somebody else's object in the place of the application's.
func usurp(id string) move {
	return move{do: func(w *world) {
		w.log("user", "replaces %s with somebody else's", id)
		afterRun := false
		if live := w.objects[refOf(id)]; live != nil {
			w.delay(live)
			afterRun = live.finished() && live.ready()
		}
		m := manifest{ID: id}
		w.objects[refOf(id)] = &liveObject{manifest: m, applied: m.object(), uid: "foreign", foreign: true, afterRun: afterRun, changedAt: w.now}
	}}
}

package ops

import (
	"context"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

// Failure means that a request was accepted, but did not succeed. A release that was rolled back is one example.
type Failure struct {
	Message string
	// Work is the Release or Run that did not end as requested, if there is one.
	Work *history.Work
	// Next tells the user what to do. If it is empty, the caller chooses a hint.
	Next string
}

func (f *Failure) Error() string { return f.Message }

var (
	errDeleted    = &Failure{Message: "the application was deleted meanwhile"}
	errSuperseded = &Failure{Message: "superseded by a newer request"}
)

// UntilStarted shortens a goal, for --wait=none. It is met once everything has been done that needs no waiting.
func UntilStarted(goal engine.Goal) engine.Goal {
	return func(s engine.State) (*history.Work, bool, error) {
		w, done, err := goal(s)
		return w, done || (!s.Again && (s.Observed || w != nil)), err
	}
}

// UntilPaused shortens a goal, for --wait=gate. It is met once all work in progress waits for a person or for a freeze window.
func UntilPaused(ctx context.Context, e *engine.Engine, goal engine.Goal) engine.Goal {
	return func(s engine.State) (*history.Work, bool, error) {
		w, done, err := goal(s)
		if done || err != nil {
			return w, done, err
		}
		if !s.FrozenUntil.IsZero() && s.Releases.InProgress() == nil {
			return w, true, nil
		}
		if w == nil || s.Again {
			return w, false, nil
		}
		for _, work := range s.WorkInProgress() {
			if paused, err := IsPaused(ctx, e, work, s.Driving); !paused {
				return w, false, err
			}
		}
		return w, true, nil
	}
}

// IsPaused reports whether a Release or Run is waiting, and its status accounts for everything that users have asked of it.
func IsPaused(ctx context.Context, e *engine.Engine, w *history.Work, driving bool) (bool, error) {
	abortPending := w.Abort && w.Status.Cause == ""
	if w.Status.Phase != v1alpha1.PhaseWaiting || w.Status.ObservedGeneration != w.Generation || abortPending {
		return false, nil
	}
	if driving || len(w.Gates) == 0 {
		return true, nil
	}
	// The status that another driver has saved may be older than the last Signal.
	signals, err := e.Store.Signals.List(ctx, w)
	return err == nil && !plan.HasPendingSignals(w.Gates, w.Status, signals), err
}

// released is met when the Release for a request is Complete. Its number can be higher than expected, if another request came first.
func released(wanted v1alpha1.ReleaseSpec, saved v1alpha1.ApplicationSpec) engine.Goal {
	return func(s engine.State) (*history.Work, bool, error) {
		release, created := slicesx.Find(s.Releases, func(r *v1alpha1.Release) bool {
			return r.Spec.Number >= wanted.Number && r.Spec.Input == wanted.Input && r.Spec.Requests == wanted.Requests
		})
		switch {
		case created:
			return resultOf(history.OfRelease(release))
		case s.Application == nil || history.Deleting(s.Application):
			return nil, false, errDeleted
		case !sameSources(s.Application.Spec, saved) || history.RequestsOf(s.Application) != wanted.Requests:
			return nil, false, errSuperseded
		case wanted.Rollback == nil && wanted.Restart == nil && s.CancelledInput(wanted.Input):
			return nil, false, &Failure{Message: s.Cancellation().String(), Next: "To release the change after all, deploy it again."}
		case s.Rejected != nil:
			return nil, false, &Failure{Message: "the release could not be created: " + s.Rejected.Error()}
		case s.NewestDeleted():
			// The Release was deleted during this reconcile, and an older one must not count instead. The next reconcile rejects the request.
			return nil, false, nil
		case s.Observed && s.FrozenUntil.IsZero() && s.Releases.Newest() != nil:
			// A driver has seen the request and created no Release, so the newest one is already what was asked for.
			return resultOf(history.OfRelease(s.Releases.Newest()))
		}
		return nil, false, nil
	}
}

func sameSources(a, b v1alpha1.ApplicationSpec) bool {
	equal := equality.Semantic.DeepEqual
	return equal(a.Source, b.Source) && equal(a.Sources, b.Sources) && equal(a.Patches, b.Patches)
}

// newestCompleted is met when the newest release is Complete. If a Release is about to be created, it waits for that one.
func newestCompleted() engine.Goal {
	// number is the release that the goal follows. It is 0 until that is known.
	var number int32
	return func(s engine.State) (*history.Work, bool, error) {
		if newest := s.Releases.Newest(); number == 0 && newest != nil && !s.NewestDeleted() {
			noReleaseDue := s.Observed && s.FrozenUntil.IsZero()
			if noReleaseDue || !newest.Status.Phase.Ended() {
				number = newest.Spec.Number
			}
		}
		release := s.Releases.Get(number)
		rejected := s.Rejected != nil && s.Releases.InProgress() == nil
		switch {
		case s.Application == nil:
			return nil, false, errDeleted
		case rejected && s.Driving:
			return nil, false, s.Rejected
		case rejected:
			return nil, false, &Failure{Message: s.Rejected.Error()}
		case release != nil:
			return resultOf(history.OfRelease(release))
		case number != 0:
			return nil, false, &Failure{Message: "superseded by a newer release"}
		}
		return nil, false, nil
	}
}

// resultOf is done once a Release or Run has ended, with a Failure unless it is Complete.
func resultOf(w *history.Work) (*history.Work, bool, error) {
	switch {
	case !w.Status.Phase.Ended():
		return w, false, nil
	case w.Status.Phase != v1alpha1.PhaseComplete:
		return w, true, &Failure{Message: w.Status.Message, Work: w}
	}
	return w, true, nil
}

// alreadyMet is the goal of a request that has nothing to do.
func alreadyMet(engine.State) (*history.Work, bool, error) { return nil, true, nil }

// completed is met when one Release or Run is Complete.
func completed(uid types.UID) engine.Goal {
	return func(s engine.State) (*history.Work, bool, error) {
		if w := s.WorkByUID(uid); w != nil {
			return resultOf(w)
		}
		return nil, false, errDeleted
	}
}

// Completed is met when a release is Complete. It is the goal of an approval or a promotion that a pipeline has recorded in its
// targets, without an operation of this package on the pipeline itself.
func Completed(release *v1alpha1.Release) engine.Goal { return completed(release.UID) }

// Rejected is like Completed, but for a rejection. It is met when the release has been rolled back.
func Rejected(release *v1alpha1.Release) engine.Goal { return rejected(release.UID) }

// inOrder follows one goal after another.
func inOrder(goals ...engine.Goal) engine.Goal {
	return func(s engine.State) (w *history.Work, done bool, err error) {
		for _, goal := range goals {
			w, done, err = goal(s)
			if !done || err != nil {
				break
			}
		}
		return w, done, err
	}
}

// rejected is met when work whose gate was rejected has ended. It fails only if the rollback fails or the work is
// superseded. The work can still complete, if the gate's failure is ignored.
func rejected(uid types.UID) engine.Goal {
	return func(s engine.State) (*history.Work, bool, error) {
		w, done, err := completed(uid)(s)
		if !done {
			return w, false, err
		}
		// A first release or a Run has nothing to roll back to, so it ends as Failed.
		failedAsAsked := w.Status.Phase == v1alpha1.PhaseFailed && !report.OfStatus(w.Status).TriedRestore()
		if failedAsAsked || w.Status.Phase == v1alpha1.PhaseRolledBack {
			return w, true, nil
		}
		return w, true, err
	}
}

// aborted is like rejected, except that completing is a failure.
func aborted(uid types.UID) engine.Goal {
	return func(s engine.State) (*history.Work, bool, error) {
		w, done, err := rejected(uid)(s)
		if done && w.Status.Phase == v1alpha1.PhaseComplete {
			err = &Failure{Message: "it completed before the abort reached it", Work: w}
		}
		return w, done, err
	}
}

// statusIsCurrent is met once the Application's status reflects its spec and its requests.
func statusIsCurrent(s engine.State) (*history.Work, bool, error) {
	if s.Application == nil {
		return nil, false, errDeleted
	}
	observed, _ := history.ObservedResult(s.Records)
	return nil, observed, nil
}

package ops

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/plan"
)

// Failure is a request that was taken up, and did not come to pass.
type Failure struct {
	Message string
	// Release is the release that ended otherwise than asked, if one did.
	Release *v1alpha1.Release
}

func (f *Failure) Error() string { return f.Message }

var errDeleted = &Failure{Message: "the application was deleted meanwhile"}

// Command returns a command line for the application, for hints.
func Command(app types.NamespacedName, verb string) string {
	return fmt.Sprintf("sluice %s %s -n %s", verb, app.Name, app.Namespace)
}

// Begun cuts a goal short: it is met once the request has been taken as far as it goes without waiting.
func Begun(goal engine.Goal) engine.Goal {
	return func(s engine.State) (*v1alpha1.Release, bool, error) {
		release, done, err := goal(s)
		return release, done || (!s.Acted && (s.Driving || release != nil)), err
	}
}

// released follows the Release that answers a request. Its number may turn out higher, if another request got in first.
func released(wanted v1alpha1.ReleaseSpec, source v1alpha1.Source) engine.Goal {
	return func(s engine.State) (*v1alpha1.Release, bool, error) {
		i := slices.IndexFunc(s.History, func(r *v1alpha1.Release) bool {
			return r.Spec.Number >= wanted.Number && r.Spec.Input == wanted.Input && r.Spec.Requests == wanted.Requests
		})
		switch {
		case i >= 0:
			return completion(s.History[i])
		case s.Application == nil || plan.Deleting(s.Application):
			return nil, false, errDeleted
		case s.Application.Spec.Source != source || plan.RequestsOf(s.Application) != wanted.Requests:
			return nil, false, &Failure{Message: "superseded by a newer request"}
		case s.Refused != nil:
			return nil, false, &Failure{Message: "the release could not be made: " + s.Refused.Error()}
		}
		// A driver that has made no release for it has found that the newest one already is what was asked for.
		if s.Driving {
			return completion(s.History.Newest())
		}
		return nil, false, nil
	}
}

// settled follows whichever release is, or is about to be, the newest.
func settled() engine.Goal {
	var number int32
	return func(s engine.State) (*v1alpha1.Release, bool, error) {
		newest := s.History.Newest()
		if number == 0 && newest != nil && (s.Driving || !plan.Ended(newest.Status.Phase)) {
			number = newest.Spec.Number
		}
		release := s.History.Get(number)
		switch {
		case s.Application == nil:
			return nil, false, errDeleted
		case s.Refused != nil && s.History.Open() == nil:
			return nil, false, s.Refused
		case release == nil && number != 0:
			return nil, false, &Failure{Message: "superseded by a newer release"}
		case release == nil:
			return nil, false, nil
		}
		return completion(release)
	}
}

func completion(r *v1alpha1.Release) (*v1alpha1.Release, bool, error) {
	if phase := r.Status.Phase; !plan.Ended(phase) || phase == v1alpha1.PhaseComplete {
		return r, phase == v1alpha1.PhaseComplete, nil
	}
	return r, true, &Failure{Message: r.Status.Message, Release: r}
}

// undone follows an aborted release. A first release has nothing to go back to, and ends Failed as asked.
func undone(number int32) engine.Goal {
	return func(s engine.State) (*v1alpha1.Release, bool, error) {
		r := s.History.Get(number)
		if r == nil {
			return nil, false, errDeleted
		}
		switch phase := r.Status.Phase; {
		case !plan.Ended(phase):
			return r, false, nil
		case phase == v1alpha1.PhaseRolledBack, phase == v1alpha1.PhaseFailed && r.Spec.Baseline == 0:
			return r, true, nil
		case phase == v1alpha1.PhaseComplete:
			return r, true, &Failure{Message: "it completed before the abort reached it", Release: r}
		}
		return completion(r)
	}
}

// TriedUndo reports whether the release went on to restore its baseline.
func TriedUndo(r *v1alpha1.Release) bool {
	return slices.ContainsFunc(r.Status.Steps, func(step v1alpha1.StepStatus) bool { return step.Undo })
}

func repaired(number int32) engine.Goal {
	return func(s engine.State) (*v1alpha1.Release, bool, error) {
		switch {
		case s.Application == nil || plan.Deleting(s.Application):
			return nil, false, errDeleted
		case s.History.NextNumber() != number+1:
			return nil, false, &Failure{Message: fmt.Sprintf("superseded by release %d", s.History.NextNumber()-1)}
		}
		return chore(s)
	}
}

func deleted(s engine.State) (*v1alpha1.Release, bool, error) {
	if s.Application == nil {
		return nil, true, nil
	}
	_, _, err := chore(s)
	return nil, false, err
}

func chore(s engine.State) (*v1alpha1.Release, bool, error) {
	if s.Chore != nil && s.Chore.Phase == v1alpha1.PhaseFailed {
		return nil, true, &Failure{Message: s.Chore.Message}
	}
	return nil, s.Chore != nil && s.Chore.Phase == v1alpha1.PhaseComplete, nil
}

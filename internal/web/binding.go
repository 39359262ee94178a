package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/slicesx"
)

// Binding ties an action to what the caller saw, so that a dialog that was left open cannot act on another state.
// It is part of the body of every action.
//
// For example, {"release": 7} is rejected with 409 once release 8 exists. With the state that was shown while release 7 was
// paused at 25%, a promotion to 50% is also rejected once someone else has promoted that release to 90%.
type Binding struct {
	Release int32     `json:"release" jsonschema:"The number of the newest release. If a newer one exists, the request is rejected"`
	UID     types.UID `json:"uid,omitempty" jsonschema:"The UID of that release, in case the application was deleted and created again"`
	State   string    `json:"state,omitempty" jsonschema:"The action's entry in actionStates. If that has changed, the request is rejected"`
}

func (b Binding) binding() Binding { return b }

func (Binding) run() int32 { return 0 }

// check returns a 409 that says what has changed, unless the action is bound to the present situation.
func (b Binding) check(now situation, action string, run int32) error {
	newest := now.Releases.Newest()
	if newest == nil || newest.Spec.Number != b.Release || (b.UID != "" && b.UID != newest.UID) {
		message := fmt.Sprintf("release %d is not the newest, so nothing was done", b.Release)
		return httpError{http.StatusConflict, message, "Review the newest release first."}
	}
	if b.State == "" {
		return nil
	}
	seen := strings.Split(b.State, ".")
	for _, f := range now.factsFor(action, run) {
		if !slices.Contains(seen, f.hash()) {
			return httpError{http.StatusConflict, "nothing was done, because the state has changed: " + f.text, "Review the new state first."}
		}
	}
	return nil
}

// situation is everything that an action can be bound to. The application has at least one release.
type situation struct {
	history.Records
	drift []report.Drift
}

// fact is one thing that a user relies on when confirming an action.
type fact struct {
	// text tells the user how things stand now. detail holds whatever else must stay the same.
	text, detail string
}

func (f fact) hash() string { return bundle.ShortHash(bundle.Sum([]string{f.text, f.detail}), 8) }

// stateOf returns the value of Binding.State for an action, which has a hash of each fact.
func (s situation) stateOf(action string, run int32) string {
	return strings.Join(slicesx.Map(s.factsFor(action, run), fact.hash), ".")
}

// factsFor returns only what matters to an action. In particular, a release that advances by itself can still be aborted
// or rolled back, and one approver's decision does not get in the way of another's.
func (s situation) factsFor(action string, run int32) []fact {
	work := history.OfRelease(s.Releases.Newest())
	if run != 0 {
		work = runNumbered(s.Records, run)
	}
	if work == nil {
		return []fact{{text: fmt.Sprintf("there is no run %d", run)}}
	}
	switch action {
	case "approve", "reject":
		return append(s.pipelineFacts(), outcomeOf(work), targetStepOf(work), waitingGatesOf(work))
	case "promote":
		return append(s.pipelineFacts(), outcomeOf(work), targetStepOf(work), achievedStepOf(work))
	case "abort":
		return append(s.pipelineFacts(), outcomeOf(work), targetStepOf(work))
	case "run":
		return []fact{s.current(), {text: fmt.Sprintf("the newest run is run %d", s.Runs.NextNumber()-1)}}
	case "repair":
		drift := fact{"the drift is not the one that was shown", strings.Join(slicesx.Map(s.drift, describeDrift), "\n")}
		return []fact{outcomeOf(work), s.pins(), drift}
	}
	request := fact{"the Application has been edited, or has a newer request", string(history.RequestDigest(s.Application))}
	return append(s.pipelineFacts(), outcomeOf(work), targetStepOf(work), s.pins(), request)
}

// pipelineFacts binds an action to the clusters that the pipeline names, because the dashboard goes on to use the user's credentials
// there. An application has no such fact.
func (s situation) pipelineFacts() []fact {
	if s.Pipeline == nil {
		return nil
	}
	return []fact{{"the Pipeline's input, targets or steps have been edited", string(s.Application.Spec.Source.Upload)}}
}

func describeDrift(d report.Drift) string {
	return d.Namespace + "/" + d.String() + ": " + d.Description()
}

func outcomeOf(w *history.Work) fact {
	switch {
	case w.Status.Phase.Ended():
		return fact{text: fmt.Sprintf("%s has ended, with the phase %s", w, w.Status.Phase)}
	case w.Abort || w.Status.Cause != "":
		return fact{text: w.String() + " has failed or was aborted"}
	}
	return fact{text: w.String() + " is in progress"}
}

// targetStepOf says where the work is set to pause, and whether it is a hotfix.
func targetStepOf(w *history.Work) fact {
	text := w.String() + " is set to run to its end"
	if w.TargetStep != "" {
		text = fmt.Sprintf("%s is set to pause after %s", w, w.TargetStep)
	}
	if w.Release != nil && w.Release.Spec.SkipSteps != nil {
		text += ", as a hotfix"
	}
	return fact{text: text}
}

func achievedStepOf(w *history.Work) fact {
	return fact{text: fmt.Sprintf("the last step that %s has passed is %s", w, cmp.Or(w.Status.AchievedStep, "none"))}
}

// waitingGatesOf includes the attempt, because a gate that is reached again after a step back needs a new decision.
func waitingGatesOf(w *history.Work) fact {
	var waiting []string
	for _, step := range slicesx.Filter(w.Status.Steps, plan.AwaitsApproval) {
		again := unless(step.Attempts <= 1, fmt.Sprintf(" (visit %d)", step.Attempts))
		waiting = append(waiting, step.Name+again)
	}
	return fact{text: fmt.Sprintf("%s is waiting at %s", w, cmp.Or(strings.Join(waiting, ", "), "no gate"))}
}

func (s situation) current() fact {
	return fact{text: fmt.Sprintf("the current release is release %d", s.CurrentNumber())}
}

func (s situation) pins() fact {
	pins := slicesx.Map(s.Application.Spec.Traffic.Pins, describePin)
	return fact{text: "the pins are: " + cmp.Or(strings.Join(pins, "; "), "none")}
}

// actionState is the value of Binding.State for one action.
type actionState struct {
	Action string `json:"action"`
	Run    int32  `json:"run,omitempty" jsonschema:"The number of the Run, if the action is for a Run"`
	State  string `json:"state"`
}

func (s situation) actionStates() (states []actionState) {
	if s.Releases.Newest() == nil {
		return nil
	}
	add := func(run int32, actions ...string) {
		for _, action := range actions {
			states = append(states, actionState{action, run, s.stateOf(action, run)})
		}
	}
	add(0, "approve", "reject", "promote", "abort", "rollback")
	if s.Pipeline != nil {
		add(0, "resume")
		return states
	}
	add(0, "restart", "redeploy", "run", "pin", "repair")
	for _, run := range s.Runs.InProgress() {
		add(run.Spec.Number, "approve", "reject", "abort")
	}
	return states
}

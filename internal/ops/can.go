package ops

import (
	"cmp"
	"context"
	"fmt"

	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
)

// Action is something that a user can ask of an existing application.
type Action int

// The actions. Each has an operation of the same name, except that ActionPin is ChangePins.
const (
	ActionDeploy Action = iota
	ActionPromote
	ActionAbort
	ActionRollback
	ActionRestart
	ActionRedeploy
	ActionRun
	ActionPin
	ActionDelete
	ActionEject
	ActionRepair
)

// Can returns nil if the application's state allows an action, and otherwise the reason that it does not.
// The operations call it before they act, and the dashboard calls it to disable buttons. It does not check permissions.
//
// For example, while release 7 is in progress, Can(ActionRestart, r) returns "release 7 is in progress".
func Can(action Action, r history.Records) error {
	// An abort sets one field with a patch, so it is safe even on records that a newer version has written.
	if action != ActionAbort && r.Unsupported != nil {
		return r.Unsupported
	}
	if action == ActionEject {
		return checkCanEject(r)
	}
	if err := r.CheckNotCopied(); err != nil {
		return err
	}
	switch action {
	case ActionDeploy:
		return checkCanDeploy(r)
	case ActionPromote, ActionAbort:
		return cmp.Or(checkInProgress(r, 0), checkNotRollingBack(r))
	case ActionRestart, ActionRepair:
		return cmp.Or(checkNotDeleting(r), checkNoneInProgress(r), r.Releases.CheckCurrentIsDeployed())
	case ActionPin:
		return cmp.Or(checkNotDeleting(r), checkPinnable(r))
	case ActionRun:
		return cmp.Or(checkNotDeleting(r), checkHasCurrent(r))
	case ActionDelete:
		return checkNotEjecting(r)
	}
	return checkNotDeleting(r)
}

func checkCanDeploy(r history.Records) error {
	if deployCancelsDeletion(r) {
		return nil
	}
	return checkNotDeleting(r)
}

// deployCancelsDeletion reports whether the delete hooks have failed, in a deletion that Kubernetes itself has not started.
func deployCancelsDeletion(r history.Records) bool {
	return r.DeleteHooksFailed() && r.Application.DeletionTimestamp == nil
}

func checkCanEject(r history.Records) error {
	// An eject can be repeated, and is the only way to remove records that were restored from another namespace.
	if history.Ejecting(r.Application) || r.CheckNotCopied() != nil {
		return nil
	}
	if history.Deleting(r.Application) && !r.DeleteHooksFailed() {
		return checkNotDeleting(r)
	}
	return checkNoneInProgress(r)
}

// recordsFor returns the records of an application, or an error if it does not exist or its state does not allow the action.
func recordsFor(ctx context.Context, e *engine.Engine, action Action) (history.Records, error) {
	r, err := Existing(ctx, e)
	if err != nil {
		return r, err
	}
	return r, cmp.Or(checkPrecondition(ctx, r), Can(action, r))
}

// checkInProgress returns an error unless the newest release is in progress. A number other than 0 must be that release's number.
func checkInProgress(r history.Records, number int32) error {
	newest, seeStatus := r.Releases.Newest(), SeeStatus(keyOf(r))
	switch {
	case newest == nil:
		return problem.New("no release is in progress", seeStatus)
	case newest.Status.Phase.Ended():
		if r.Releases.Previous() != nil {
			seeStatus += fmt.Sprintf(" `%s` returns to an earlier release.", Command(keyOf(r), "rollback"))
		}
		return problem.New(fmt.Sprintf("no release is in progress: release %d has ended, with the phase %s", newest.Spec.Number,
			newest.Status.Phase), seeStatus)
	case number != 0 && number != newest.Spec.Number:
		return problem.New(fmt.Sprintf("release %d is not in progress: release %d is", number, newest.Spec.Number), seeStatus)
	}
	return nil
}

func runNotInProgress(r history.Records, number int32) error {
	return problem.New(fmt.Sprintf("run %d is not in progress", number), SeeStatus(keyOf(r)))
}

func checkNotRollingBack(r history.Records) error {
	newest := r.Releases.Newest()
	if newest == nil || !history.Abandoned(newest) {
		return nil
	}
	return problem.List{{
		Cause: fmt.Sprintf("release %d is already rolling back", newest.Spec.Number), Code: problem.AlreadyRollingBack,
		Fix: fmt.Sprintf("`%s` finishes the rollback.", Command(keyOf(r), "resume")),
	}}
}

func checkNoneInProgress(r history.Records) error {
	release := r.Releases.InProgress()
	if release == nil {
		return nil
	}
	return problem.New(fmt.Sprintf("release %d is in progress", release.Spec.Number),
		fmt.Sprintf("Finish it with `%s`, or roll it back with `%s`.", Command(keyOf(r), "resume"), Command(keyOf(r), "abort")))
}

func checkPinnable(r history.Records) error {
	if r.Releases.CurrentIsDeployed() {
		return nil
	}
	return problem.New("pins cannot change until the newest release has completed or was rolled back",
		"Finish, abort or roll back that release first; "+SeeStatus(keyOf(r)))
}

func checkHasCurrent(r history.Records) error {
	if r.Releases.Current() != nil {
		return nil
	}
	return problem.New("no release of "+r.Application.Name+" has completed, and a flow needs one to run against", SeeStatus(keyOf(r)))
}

func checkNotEjecting(r history.Records) error {
	if !history.Ejecting(r.Application) {
		return nil
	}
	return problem.New("application "+r.Application.Name+" is being ejected",
		fmt.Sprintf("Finish that first, with `%s`.", Command(keyOf(r), "eject")))
}

func checkNotDeleting(r history.Records) error {
	if err := checkNotEjecting(r); err != nil {
		return err
	}
	if !history.Deleting(r.Application) {
		return nil
	}
	fix := fmt.Sprintf("Finish that first, with `%s`.", Command(keyOf(r), "delete"))
	if deployCancelsDeletion(r) {
		fix += " To keep the application instead, deploy it again."
	}
	return problem.New("application "+r.Application.Name+" is being deleted", fix)
}

package web

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/ops"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/internal/stringsx"
)

// action is a button that opens a confirmation dialog.
type action struct {
	// Dialog is the data-name of the dialog in dialogs.html.
	Dialog, Label string
	// Disabled explains why the action is unavailable. It is empty if the action is available.
	Disabled string
	// State binds the action to what the page shows. See Binding.
	State string
}

// actionMenu is the Actions menu of an application's pages.
//
// Every action is always listed, and an unavailable one says why. For example, during a release Restart is disabled
// with "A release is in progress."
type actionMenu struct {
	// Release and UID identify the newest release, to which every action is bound. Release is 0 if there is none.
	Release int32
	UID     types.UID

	Promote, StepBack, Abort, Rollback, Restart, Redeploy, Run, Pin, Unpin, Repair action

	Choices dialogChoices
}

// Items returns the actions in menu order.
func (m actionMenu) Items() []action {
	return []action{m.Promote, m.StepBack, m.Abort, m.Rollback, m.Repair, m.Restart, m.Redeploy, m.Run, m.Pin, m.Unpin}
}

// dialogChoices are the options that the dialogs of the actions offer.
type dialogChoices struct {
	// StepsAhead and StepsBehind are the steps after and before the last step that the newest release finished.
	StepsAhead, StepsBehind []string
	// NextStep is preselected in the Promote dialog. Empty means the end of the release.
	NextStep string
	Flows    []string
	rollbackChoices
	Pins []v1alpha1.Pin
	// Pinnable are the releases that the Pin dialog offers, and DefaultPin is what it starts with.
	Pinnable   []int32
	DefaultPin v1alpha1.Pin
	// NeedsRetry is set if a redeploy would release an input that was rolled back or cancelled, which the user must confirm.
	NeedsRetry bool
}

// rollbackChoices are the options of the Roll back dialog, of an application or a pipeline.
type rollbackChoices struct {
	// EarlierReleases are the completed releases that can be rolled back to, newest first.
	EarlierReleases []int32
	// RollbackTarget is the one that is preselected.
	RollbackTarget int32
}

// rollbackChoicesOf leaves out deployed, which is the release that a rollback would replace.
func rollbackChoicesOf(releases history.Releases, deployed *v1alpha1.Release) (c rollbackChoices) {
	for _, release := range slices.Backward(releases) {
		if release.Status.Phase == v1alpha1.PhaseComplete && release != deployed {
			c.EarlierReleases = append(c.EarlierReleases, release.Spec.Number)
		}
	}
	if previous := releases.Previous(); previous != nil {
		c.RollbackTarget = previous.Spec.Number
	}
	return c
}

// The reasons for a disabled action that applications and pipelines share.
const (
	noEarlierRelease = "No earlier release has completed."
	notSetToPause    = "The release is not set to pause."
)

// unless returns reason unless ok is true. With cmp.Or, it picks the first of several reasons that applies.
func unless(ok bool, reason string) string {
	if ok {
		return ""
	}
	return reason
}

// choicesFor requires that the application has at least one release.
func (v *viewer) choicesFor(ctx context.Context, r history.Records) dialogChoices {
	releases, newest := r.Releases, r.Releases.Newest()
	steps := newest.Spec.Steps
	at := slices.Index(steps, newest.Status.AchievedStep)
	c := dialogChoices{StepsBehind: steps[:max(at, 0)], StepsAhead: steps[at+1:], Pins: r.Application.Spec.Traffic.Pins}
	if newest.Spec.TargetStep != "" && !newest.Status.Phase.Ended() {
		p, _ := v.e.Store.Content.Program(ctx, newest.Spec.Program) // If the program cannot be read, the first step ahead is preselected.
		c.NextStep = p.StepAfter(at)
		if len(p.Stages) == 0 && len(c.StepsAhead) > 0 {
			c.NextStep = c.StepsAhead[0]
		}
	}
	c.rollbackChoices = rollbackChoicesOf(releases, releases.Deployed())
	c.offerPins()
	if current := releases.Current(); current != nil && v.permissions.runDenied == "" {
		b, _ := v.e.Store.Content.Bundle(ctx, current.Spec.Bundle) // If the bundle cannot be read, the chart's tests are not listed.
		c.Flows = program.Flows(spec.Of(r.Application), b)
	}
	c.NeedsRetry = ops.SpecWasRolledBack(ctx, v.e, r) || ops.SpecWasCancelled(ctx, v.e, r)
	return c
}

// offerPins starts the Pin dialog with the newest pin, to change its share. Without one, it starts with the release that a rollback
// would return to. The newest of the earlier releases may be one that was just rolled back from.
func (c *dialogChoices) offerPins() {
	const defaultWeight = 10
	c.Pinnable = slices.Clone(c.EarlierReleases)
	c.DefaultPin = v1alpha1.Pin{Release: c.RollbackTarget, Weight: defaultWeight}
	for _, pin := range c.Pins {
		c.Pinnable, c.DefaultPin = append(c.Pinnable, pin.Release), pin
	}
	slices.Sort(c.Pinnable)
	c.Pinnable = slices.Compact(c.Pinnable)
	slices.Reverse(c.Pinnable)
}

func (v *viewer) menuFor(ctx context.Context, r history.Records, app report.Application) actionMenu {
	newest := r.Releases.Newest()
	if newest == nil {
		return actionMenu{}
	}
	c, p := v.choicesFor(ctx, r), v.permissions
	// An action is disabled by a missing permission, by the application's state, or because its dialog would have no choices.
	item := func(dialog, route, label, denied string, a ops.Action, noChoices string) action {
		disabled := cmp.Or(denied, sentenceOf(ops.Can(a, r)), noChoices)
		return action{Dialog: dialog, Label: label, Disabled: disabled, State: situation{r, app.Drift}.stateOf(route, 0)}
	}
	// The controller is asked for a repair through the Application.
	repairDenied := p.updateAppDenied
	if v.e.Driver.Manages(r.Application) {
		repairDenied = p.runDenied
	}
	return actionMenu{
		Release: newest.Spec.Number, UID: newest.UID, Choices: c,
		Promote: item("promote", "promote", "Promote", p.updateReleaseDenied, ops.ActionPromote,
			unless(newest.Spec.TargetStep != "", notSetToPause)),
		StepBack: item("step-back", "promote", "Step back", p.updateReleaseDenied, ops.ActionPromote,
			unless(len(c.StepsBehind) > 0, "The release has no earlier step.")),
		Abort: item("abort", "abort", "Abort", p.updateReleaseDenied, ops.ActionAbort, ""),
		Rollback: item("rollback", "rollback", "Roll back", p.updateAppDenied, ops.ActionRollback,
			unless(len(c.EarlierReleases) > 0, noEarlierRelease)),
		Repair: item("repair", "repair", "Repair", repairDenied, ops.ActionRepair,
			unless(len(app.Drift)+len(app.DriftNotChecked) > 0, "Nothing has drifted.")),
		Restart:  item("restart", "restart", "Restart", p.updateAppDenied, ops.ActionRestart, ""),
		Redeploy: item("redeploy", "redeploy", "Redeploy", p.updateAppDenied, ops.ActionRedeploy, ""),
		Run:      item("run", "run", "Run a flow", p.runDenied, ops.ActionRun, unless(len(c.Flows) > 0, "The application has no flows.")),
		Pin:      item("pin", "pin", "Pin a release", p.updateAppDenied, ops.ActionPin, unless(len(c.Pinnable) > 0, noEarlierRelease)),
		Unpin:    item("unpin", "pin", "Unpin a release", p.updateAppDenied, ops.ActionPin, unless(len(c.Pins) > 0, "No release is pinned.")),
	}
}

// sentenceOf returns an error's message as a sentence, or "" for nil.
func sentenceOf(err error) string {
	if err == nil {
		return ""
	}
	return stringsx.Capitalize(err.Error()) + "."
}

package execution

import (
	"context"
	"errors"

	"github.com/go-logr/logr"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/call"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
)

// maxWrites limits the writes for one decision, so that an abort or a failure is noticed in the middle of a large release.
// The writes that are left out appear again in the next decision.
const maxWrites = 128

// Act carries out the actions of the last decision, and cancels the HTTP calls of tasks that are no longer running.
func (x *Execution) Act(ctx context.Context, actions []plan.Action) error {
	var running []program.Attempt
	for _, step := range x.Status.Steps {
		if step.State == v1alpha1.StepRunning {
			running = append(running, plan.AttemptOf(x.owner.Release, step))
		}
	}
	x.calls.Retain(running)
	x.closeUnusedScrapers()

	x.retainTargets()
	var writes []cluster.Write
	for _, action := range actions {
		var err error
		switch {
		case action.Verb == plan.Call:
			err = x.startCall(ctx, action.Task)
		case action.Verb == plan.Ask:
			err = x.factory.Targets.Ask(ctx, x.owner.Release, action.Request)
		case len(writes) < maxWrites:
			write := x.writeFor(action)
			write.Previous, err = x.previousManifest(ctx, write)
			writes = append(writes, write)
		}
		if err != nil {
			return err
		}
	}
	return x.factory.Cluster.Applier.Execute(ctx, writes)
}

func (x *Execution) writeFor(action plan.Action) cluster.Write {
	// Once a Job's result is saved, its task only deletes.
	if plan.StepOf(x.Status, action.Task).Result != "" {
		return cluster.Write{Action: action}
	}
	write := cluster.Write{Action: action, Desired: x.desired[x.attemptOf(action.Task)].byRef[action.Ref]}
	if task, _ := x.program.Task(action.Task); task.KeepsIgnored {
		write.KeepIgnoredBy = x.rules.Spec
	}
	return write
}

// previousManifest returns the baseline's manifest of an object that was restored from a backup, or else the zero Object.
func (x *Execution) previousManifest(ctx context.Context, w cluster.Write) (previous bundle.Object, err error) {
	digest := x.program.BaselineBundle()
	if digest == "" || w.Desired.Unstructured == nil || w.UID == "" {
		return previous, nil
	}
	if restored, err := x.factory.Cluster.Reader.WasRestored(ctx, w.Ref); err != nil || !restored {
		return previous, err
	}
	baseline, err := x.factory.LoadBundle(ctx, digest)
	if errors.Is(err, problem.ErrContentLost) {
		return previous, nil
	}
	previous, _ = baseline.Get(w.Ref)
	return previous, err
}

// startCall starts a task's HTTP request in the background. A later observation picks up the response.
func (x *Execution) startCall(ctx context.Context, id string) error {
	task, _ := x.program.Task(id)
	b, err := x.factory.LoadBundle(ctx, task.Target.Bundle)
	if err != nil {
		return err
	}
	variables := x.program.Facts.Variables(task.Scope, x.Status).At(x.factory.Session.Clock.Now())
	input := call.Input{
		Attempt: x.attemptOf(id), Call: task.Call, Variables: variables,
		Timeout: task.CallTimeout(), Namespace: x.owner.Application.Namespace, Bundle: b, CallbackTokens: x.program.Tokens(),
	}
	if task.Analysis != nil {
		return x.startScrape(ctx, task, input)
	}
	// The URL is not logged, because it can contain a token.
	logr.FromContextOrDiscard(ctx).V(1).Info("starting an HTTP request", "task", id)
	x.calls.Start(ctx, input)
	return nil
}

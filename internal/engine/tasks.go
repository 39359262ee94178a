package engine

import (
	"context"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/call"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/pkg/readiness"
)

// maxActions bounds one pass, so that an abort or a failure is noticed in the midst of a large release.
const maxActions = 128

// desired holds the objects that an attempt wants present.
type desired struct {
	objects []bundle.Object
	byRef   map[bundle.Ref]bundle.Object
	// unfit is why the last of them, a hook's Job, must not be sent.
	unfit error
}

func (x *execution) attemptAt(id string) program.Attempt {
	return plan.AttemptOf(x.owner.Release, plan.StepOf(x.status, id))
}

// observe looks at the objects of a running task.
func (x *execution) observe(ctx context.Context, task program.Task) (objects plan.Objects, err error) {
	target := plan.TargetOf(task, plan.StepOf(x.status, task.ID), x.owner.Release)
	if task.Op == program.Wait {
		objects.Present, err = x.cluster.Awaited(ctx, target.Wanted(), x.rules)
		return objects, err
	}
	if task.Hook != nil && x.output != nil {
		emit := x.output
		if err := x.cluster.Stream(ctx, task.Hook.JobOf(x.attemptAt(task.ID)), func(line string) { emit(task.ID, line) }); err != nil {
			return objects, err
		}
	}
	if len(target.Present) > 0 {
		want, err := x.desiredBy(ctx, task)
		if err == nil {
			objects.Present, err = x.cluster.Present(ctx, want.objects, x.rules)
		}
		if err != nil {
			return objects, err
		}
		if want.unfit != nil {
			objects.Present[len(objects.Present)-1].Refusal = &plan.Refusal{Message: want.unfit.Error(), Final: true}
		}
	}
	for i, node := range target.Present {
		if object := &objects.Present[i]; node.Serves && object.Current {
			if serving, err := x.cluster.Serving(ctx, node.Ref); err != nil {
				return objects, err
			} else if !serving {
				object.Verdict = readiness.Verdict{State: readiness.Progressing, Reason: "NoEndpoints", Message: "it has no ready endpoint yet"}
			}
		}
	}
	objects.Absent, err = x.cluster.Absent(ctx, target.Unwanted(), x.rules)
	return objects, err
}

func (x *execution) desiredBy(ctx context.Context, task program.Task) (desired, error) {
	attempt := x.attemptAt(task.ID)
	want, known := x.desired[attempt]
	if known {
		return want, nil
	}
	b, err := x.load(ctx, task.Target.Bundle)
	if err != nil {
		return want, err
	}
	x.cluster.Expect(b.Objects)
	if task.Hook != nil {
		want.objects, want.unfit = task.Hook.Materialize(b, attempt, x.owner, x.program.Facts.Variables(task.Scope, x.status))
	} else {
		want.objects = program.Materialize(b, task.Target, x.owner)
	}
	want.byRef = make(map[bundle.Ref]bundle.Object, len(want.objects))
	for _, object := range want.objects {
		want.byRef[object.Ref()] = object
	}
	x.desired[attempt] = want
	return want, nil
}

// act takes the actions of the status that has just been saved, and breaks off the calls that it no longer waits for.
func (x *execution) act(ctx context.Context, actions []plan.Action) error {
	var running []program.Attempt
	for _, step := range x.status.Steps {
		if step.State == v1alpha1.StepRunning {
			running = append(running, plan.AttemptOf(x.owner.Release, step))
		}
	}
	x.calls.Retain(running)

	var writes []cluster.Write
	for _, action := range actions {
		switch {
		case action.Verb == plan.Call:
			if err := x.call(ctx, action.Task); err != nil {
				return err
			}
		case len(writes) < maxActions:
			write := cluster.Write{Action: action}
			if removing := plan.StepOf(x.status, action.Task).Result != ""; !removing {
				write.Desired = x.desired[x.attemptAt(action.Task)].byRef[action.Ref]
			}
			writes = append(writes, write)
		}
	}
	return x.cluster.Act(ctx, writes)
}

func (x *execution) call(ctx context.Context, id string) error {
	task, _ := x.program.Task(id)
	b, err := x.load(ctx, task.Target.Bundle)
	if err != nil {
		return err
	}
	x.calls.Begin(ctx, call.Order{
		Attempt: x.attemptAt(id), Call: task.Call, Variables: x.program.Facts.Variables(task.Scope, x.status),
		Timeout: task.CallTimeout(), Namespace: x.owner.Application.Namespace, Bundle: b, Tokens: x.program.Tokens(),
	})
	return nil
}

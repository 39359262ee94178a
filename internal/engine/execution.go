package engine

import (
	"context"
	"reflect"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/call"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
)

// execution runs one program.
type execution struct {
	cluster *cluster.Cluster
	clock   *kube.Clock
	load    loader
	calls   *call.Caller
	output  Output

	program program.Program
	owner   program.Owner
	rules   cluster.Rules
	desired map[program.Attempt]desired
	proof   proof

	// status may be ahead of the stored one, whose resourceVersion is version.
	status  v1alpha1.ReleaseStatus
	version string
	savedAt time.Time
	// objects holds all objects of each task as last seen; status holds only some.
	objects map[string][]v1alpha1.ObjectStatus
}

type loader func(context.Context, v1alpha1.Digest) (bundle.Bundle, error)

func newExecution(session *kube.Session, guard *call.Guard, c *cluster.Cluster, load loader) *execution {
	return &execution{
		cluster: c, clock: session.Clock, load: load, calls: call.New(session, guard),
		desired: map[program.Attempt]desired{}, objects: map[string][]v1alpha1.ObjectStatus{},
	}
}

// judgeBy sets how objects are waited for. That is read from the Application as
// it is now, so that a stuck release can be given more patience or told to skip an object.
func (x *execution) judgeBy(spec v1alpha1.ApplicationSpec) error {
	same := x.rules.Evaluator != nil && reflect.DeepEqual(spec.Readiness, x.rules.Spec.Readiness)
	x.rules.Spec = program.Spec{ApplicationSpec: spec}
	if same {
		return nil
	}
	var err error
	x.rules.Evaluator, err = x.rules.Spec.Evaluator()
	return err
}

// decide calls Next until there is something to do or to wait for.
func (x *execution) decide(ctx context.Context, controls plan.Observed) (plan.Decision, error) {
	for {
		d, err := x.look(ctx, controls)
		if err != nil {
			return d, err
		}
		started := slices.ContainsFunc(plan.Running(x.program, d.Status), func(task program.Task) bool { return !running(x.status, task.ID) })
		x.status = d.Status
		if len(d.Actions) > 0 || !started {
			return d, nil
		}
	}
}

func running(status v1alpha1.ReleaseStatus, id string) bool {
	return slices.ContainsFunc(status.Steps, func(s v1alpha1.StepStatus) bool { return s.Name == id && s.State == v1alpha1.StepRunning })
}

// look observes the running tasks and calls Next once. It leaves the status as it is.
func (x *execution) look(ctx context.Context, observed plan.Observed) (plan.Decision, error) {
	observed.UID, observed.Patience = x.owner.Release, x.rules.Spec.PatienceOrDefault()
	observed.Targets, observed.Calls = map[string]plan.Objects{}, map[string]plan.CallState{}
	tasks := plan.Running(x.program, x.status)
	for _, task := range tasks {
		objects, err := x.observe(ctx, task)
		if err != nil {
			return plan.Decision{}, err
		}
		observed.Targets[task.ID] = objects
		if state, begun := x.calls.State(x.attemptAt(task.ID)); begun {
			observed.Calls[task.ID] = state
		}
	}
	d := plan.Next(x.program, x.status, observed, x.clock.Now())
	for _, task := range tasks {
		if objects := plan.ObjectsOf(d.Objects, task.ID); len(objects) > 0 || task.Op == program.Watch {
			x.objects[task.ID] = objects
		}
	}
	return d, nil
}

// step advances work whose status is not stored, because all of it is safe to do again.
func (x *execution) step(ctx context.Context) (Result, error) {
	d, err := x.decide(ctx, plan.Observed{})
	if err != nil {
		return Result{}, err
	}
	return resultOf(d), x.act(ctx, d.Actions)
}

// detailed returns a status with every object that was seen here, in place of the few that it records.
func (x *execution) detailed(status v1alpha1.ReleaseStatus) v1alpha1.ReleaseStatus {
	recorded := status.Objects
	status.Objects = nil
	for _, step := range status.Steps {
		objects, seen := x.objects[step.Name]
		if !seen {
			objects = plan.ObjectsOf(recorded, step.Name)
		}
		status.Objects = append(status.Objects, objects...)
	}
	return status
}

package execution

import (
	"context"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/drift"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/spec"
	"sluice.dev/sluice/pkg/readiness"
)

// observer returns the live state of the objects of a running task.
type observer func(context.Context, *Execution, program.Task) (plan.Objects, error)

// Output receives one line that the Job of a step has printed. It is called from several goroutines.
type Output func(step, line string)

type outputKey struct{}

// WithOutput returns a context under which executions stream the logs of running Jobs to output.
func WithOutput(ctx context.Context, output Output) context.Context {
	return context.WithValue(ctx, outputKey{}, output)
}

// WithOutputOf returns a context whose Output, if it has one, also says which of a pipeline's targets a step runs in.
func WithOutputOf(ctx context.Context, target string) context.Context {
	output, wanted := ctx.Value(outputKey{}).(Output)
	if !wanted {
		return ctx
	}
	return WithOutput(ctx, func(step, line string) { output(target+": "+step, line) })
}

func (x *Execution) targetOf(task program.Task) program.Target {
	return plan.TargetOf(task, plan.StepOf(x.Status, task.ID), x.owner.Release)
}

func observeNothing(context.Context, *Execution, program.Task) (plan.Objects, error) {
	return plan.Objects{}, nil
}

// observeAwaited observes objects that the application does not own.
func observeAwaited(ctx context.Context, x *Execution, task program.Task) (plan.Objects, error) {
	present, err := x.factory.Cluster.Observer.ObserveExternal(ctx, x.targetOf(task).PresentRefs(), x.rules)
	return plan.Objects{Present: present}, err
}

// observeJob observes the Job of a hook or run step, and starts streaming its log once its pod runs.
func observeJob(ctx context.Context, x *Execution, task program.Task) (plan.Objects, error) {
	if output, wanted := ctx.Value(outputKey{}).(Output); wanted {
		job := task.Hook.JobOf(x.attemptOf(task.ID))
		if err := x.factory.Cluster.Logs.StreamHook(ctx, job, x.rules.Mask, func(line string) { output(task.ID, line) }); err != nil {
			return plan.Objects{}, err
		}
	}
	return observeTarget(ctx, x, task)
}

// observeHandover observes the Deployments of a handover, with their ReplicaSets.
func observeHandover(ctx context.Context, x *Execution, task program.Task) (plan.Objects, error) {
	objects, err := observeTarget(ctx, x, task)
	if err != nil {
		return objects, err
	}
	for i := range objects.Present {
		deployment := task.Target.Present[i].Ref
		if err := x.factory.Cluster.Observer.ObserveReplicaSets(ctx, deployment, &objects.Present[i].Rollout); err != nil {
			return objects, err
		}
	}
	return objects, nil
}

// observeTarget observes the objects that a task wants to exist, and those that it wants gone.
func observeTarget(ctx context.Context, x *Execution, task program.Task) (objects plan.Objects, err error) {
	target := x.targetOf(task)
	if len(target.Present) > 0 {
		if objects.Present, err = x.observePresent(ctx, task, target); err != nil {
			return objects, err
		}
	}
	// The task of a hook deletes only its own Job, and the copies of ConfigMaps and Secrets that it made.
	replaced := func(ref bundle.Ref) bool { return task.Hook != nil || x.program.Replaces(ref) }
	objects.Absent, err = x.factory.Cluster.Observer.ObserveUnwanted(ctx, target.AbsentRefs(), replaced, x.rules)
	return objects, err
}

func (x *Execution) observePresent(ctx context.Context, task program.Task, target program.Target) ([]plan.Object, error) {
	desired, err := x.desiredBy(ctx, task)
	if err != nil {
		return nil, err
	}
	objects, err := x.factory.Cluster.Observer.ObserveDesired(ctx, desired.objects, x.rules)
	if err != nil {
		return nil, err
	}
	if desired.invalidJob != nil {
		objects[len(objects)-1].Rejection = &plan.Rejection{Message: desired.invalidJob.Error(), Permanent: true}
	}
	for i, node := range target.Present {
		if !node.NeedsEndpoints || !objects[i].UpToDate {
			continue
		}
		serving, err := x.factory.Cluster.Reader.HasReadyEndpoint(ctx, node.Ref)
		if err != nil {
			return nil, err
		}
		if !serving {
			objects[i].Verdict = readiness.Verdict{State: readiness.Progressing, Reason: "NoEndpoints", Message: "it has no ready endpoint yet"}
		}
	}
	return objects, nil
}

// addDrift completes the observation of the objects that a task has applied, and would apply again.
func (x *Execution) addDrift(ctx context.Context, task program.Task, observed []plan.Object) error {
	var indexes []int
	var applied []bundle.Object
	for i, node := range task.Target.Present {
		if !task.CorrectsDriftOf(node) {
			continue
		}
		if o := observed[i]; o.UpToDate && !o.Borrowed && !o.Terminating {
			indexes = append(indexes, i)
			applied = append(applied, x.desired[x.attemptOf(task.ID)].objects[i])
		}
	}
	drifts, err := x.factory.Cluster.Observer.ObserveDrift(ctx, applied)
	for j, found := range drifts {
		observed[indexes[j]].Drift = found
	}
	return err
}

// desiredObjects holds the objects that one attempt of a task applies, as they are sent to the API server.
type desiredObjects struct {
	objects []bundle.Object
	byRef   map[bundle.Ref]bundle.Object
	// invalidJob is why the last object, a hook's Job, must not be created. An expression in it may have failed, for example.
	invalidJob error
}

func (x *Execution) desiredBy(ctx context.Context, task program.Task) (desiredObjects, error) {
	attempt := x.attemptOf(task.ID)
	desired, cached := x.desired[attempt]
	if cached {
		return desired, nil
	}
	b, err := x.factory.loadBundle(ctx, task.Target.Bundle)
	if err != nil {
		return desired, err
	}
	if task.Hook != nil {
		desired.objects, desired.invalidJob = task.Hook.Materialize(b, attempt, x.owner, x.program.Facts.Variables(task.Scope, x.Status))
	} else {
		desired.objects = program.Materialize(b, task.Target, x.owner)
	}
	if task.KeepsIgnored {
		if err := x.leaveOutIgnored(ctx, desired.objects); err != nil {
			return desired, err
		}
	}
	desired.byRef = make(map[bundle.Ref]bundle.Object, len(desired.objects))
	for _, object := range desired.objects {
		desired.byRef[object.Ref()] = object
	}
	x.desired[attempt] = desired
	return desired, nil
}

// leaveOutIgnored removes from manifests the fields that others have changed, and that spec.drift.ignore lets them keep.
func (x *Execution) leaveOutIgnored(ctx context.Context, manifests []bundle.Object) error {
	for i, manifest := range manifests {
		live, err := x.factory.Cluster.Reader.Get(ctx, manifest.Ref())
		if err != nil {
			return err
		}
		if live != nil {
			manifests[i] = drift.KeepingIgnored(manifest, live, x.rules.Spec)
		}
	}
	return nil
}

// ObjectStates returns the present state of each object of a program's first task.
func (x *Execution) ObjectStates(ctx context.Context, s spec.Spec) ([]v1alpha1.ObjectStatus, error) {
	if err := x.useSpec(s); err != nil {
		return nil, err
	}
	// During a release, failures that the release may be about to fix are excused. No release is running here.
	x.rules.Release = ""
	task := x.program.Forward[0]
	observed, err := observeTarget(ctx, x, task)
	if err != nil {
		return nil, err
	}
	return plan.ObjectStates(task, observed.Present, x.factory.Session.Clock.Now()), nil
}

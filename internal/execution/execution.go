// Package execution runs one compiled program against a cluster. It observes the objects of the running tasks, asks
// plan.Next for a decision, and carries out the actions. Saving the status between deciding and acting is the caller's job.
package execution

import (
	"context"
	"reflect"
	"slices"

	"github.com/go-logr/logr"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/call"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/scrape"
	"sluice.dev/sluice/internal/spec"
)

// Execution is one process's run of one program. It is not safe for concurrent use.
//
// A driver repeats three steps: Decide, save the status if it must, and Act. For a task that applies a ConfigMap and then
// a Deployment, the first decision has the action "apply the ConfigMap", the second "apply the Deployment", and the
// following ones have no action until the Deployment is ready and the task succeeds.
//
// Everything here besides Status is a cache, so another process can continue from the saved status alone.
type Execution struct {
	// Status is the result of the last decision. It can be ahead of the saved status.
	Status v1alpha1.ReleaseStatus

	factory  Factory
	calls    *call.Caller
	scrapers map[scraperKey]*scrape.Scraper
	program  program.Program
	owner    program.Owner
	rules    cluster.Rules
	desired  map[program.Attempt]desiredObjects
	// objects holds the last state of every object, by task. Status has room for only some of them.
	objects map[string][]v1alpha1.ObjectStatus
}

// Reset sets Status, and forgets the objects that were seen for the previous one.
func (x *Execution) Reset(status v1alpha1.ReleaseStatus) {
	x.Status = status
	clear(x.objects)
}

// Skip makes the execution skip tasks from now on, because its release has become a hotfix.
func (x *Execution) Skip(tasks []string) { x.program = x.program.Skipping(tasks) }

// useSpec sets the timeouts and readiness rules. They come from the Application as it is now, not from the stored
// program, so that a user can give a stuck release more time or tell it to skip an object.
func (x *Execution) useSpec(s spec.Spec) (err error) {
	sameRules := x.rules.Evaluator != nil && reflect.DeepEqual(s.Readiness, x.rules.Spec.Readiness)
	x.rules.Spec = s
	if !sameRules {
		x.rules.Evaluator, err = x.rules.Spec.Evaluator()
	}
	return err
}

// Decide advances Status until there is an action to take or something to wait for. It writes nothing to the cluster.
// controls holds what users have asked of the Release or Run: its abort flag, its targetStep and its Signals.
func (x *Execution) Decide(ctx context.Context, s spec.Spec, controls plan.Observed) (plan.Decision, error) {
	for {
		d, err := x.next(ctx, s, controls, true)
		if err != nil {
			return d, err
		}
		// A task that has just started has not been observed yet, so it needs another round.
		started := slices.ContainsFunc(d.Status.Steps, func(step v1alpha1.StepStatus) bool {
			return step.State == v1alpha1.StepRunning && plan.StepOf(x.Status, step.Name).State != v1alpha1.StepRunning
		})
		logDecision(logr.FromContextOrDiscard(ctx).V(1), x.Status, d)
		x.Status = d.Status
		if len(d.Actions) > 0 || !started {
			return d, nil
		}
	}
}

func logDecision(log logr.Logger, before v1alpha1.ReleaseStatus, d plan.Decision) {
	if !log.Enabled() {
		return
	}
	for _, step := range d.Status.Steps {
		if previous := plan.StepOf(before, step.Name).State; previous != step.State {
			log.Info("task changed state", "task", step.Name, "from", previous, "to", step.State, "message", step.Message)
		}
	}
	// Most passes only find that there is still nothing to do.
	if len(d.Actions) > 0 || before.Phase != d.Status.Phase || before.Message != d.Status.Message {
		log.Info("decided", "phase", d.Status.Phase, "actions", len(d.Actions), "message", d.Status.Message)
	}
}

// Peek observes the running tasks and returns the next decision, without changing Status.
// It only reads, so it does not look for drift, which may take a dry run.
func (x *Execution) Peek(ctx context.Context, s spec.Spec, observed plan.Observed) (plan.Decision, error) {
	return x.next(ctx, s, observed, false)
}

// Preview is Peek for a driver: it also looks for drift, so it returns the decision that Decide would begin with.
func (x *Execution) Preview(ctx context.Context, s spec.Spec, controls plan.Observed) (plan.Decision, error) {
	return x.next(ctx, s, controls, true)
}

func (x *Execution) next(ctx context.Context, s spec.Spec, observed plan.Observed, withDrift bool) (plan.Decision, error) {
	if err := x.useSpec(s); err != nil {
		return plan.Decision{}, err
	}
	observed.UID = x.owner.Release
	observed.Patience = x.rules.Spec.PatienceOrDefault()
	observed.Targets = map[string]plan.Objects{}
	observed.Calls = map[string]plan.CallState{}
	tasks := plan.RunningTasks(x.program, x.Status)
	if err := x.observeTargets(ctx, tasks, &observed); err != nil {
		return plan.Decision{}, err
	}
	for _, task := range tasks {
		objects, err := operations[task.Op].observe(ctx, x, task)
		if err != nil {
			return plan.Decision{}, err
		}
		if withDrift {
			if err := x.addDrift(ctx, task, objects.Present); err != nil {
				return plan.Decision{}, err
			}
		}
		observed.Targets[task.ID] = objects
		if state, started := x.calls.State(x.attemptOf(task.ID)); started {
			observed.Calls[task.ID] = state
		}
	}
	d := plan.Next(x.program, x.Status, observed, x.factory.Session.Clock.Now())
	for _, task := range tasks {
		if objects := plan.ObjectsOf(d.Objects, task.ID); len(objects) > 0 || operations[task.Op].listsOnlySome {
			x.objects[task.ID] = objects
		}
	}
	return d, nil
}

// Step decides and acts without saving anything. It is for programs in which every action is safe to repeat.
func (x *Execution) Step(ctx context.Context, s spec.Spec) (plan.Decision, error) {
	d, err := x.Decide(ctx, s, plan.Observed{})
	if err != nil {
		return d, err
	}
	return d, x.Act(ctx, d.Actions)
}

// WithAllObjects returns a status that lists every object that this execution has seen, not only those that fit in etcd.
func (x *Execution) WithAllObjects(status v1alpha1.ReleaseStatus) v1alpha1.ReleaseStatus {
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

// Report returns the progress of an execution that belongs to no Release or Run. It returns nil for nil.
func (x *Execution) Report() *report.Release {
	if x == nil {
		return nil
	}
	return new(report.OfStatus(x.WithAllObjects(x.Status)))
}

func (x *Execution) attemptOf(task string) program.Attempt {
	return plan.AttemptOf(x.owner.Release, plan.StepOf(x.Status, task))
}

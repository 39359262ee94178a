package execution

import (
	"context"
	"errors"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
)

// operation holds the I/O for the tasks of one Op. The decisions for the same Op are in its executor in package plan.
type operation struct {
	observe observer
	// validate finds what would make a task fail, before the release starts. It is nil if there is nothing to check.
	validate func(context.Context, validation, program.Task) (problem.List, error)
	// prunes is set if the objects that a task deletes are the application's own, and so belong in a diff.
	prunes bool
	// listsOnlySome is set if a task lists only the objects that need attention, so an empty list replaces the last one.
	listsOnlySome bool
}

var operations = map[program.Op]operation{
	program.Converge:    {observe: observeTarget, prunes: true},
	program.Prepare:     {observe: observeTarget, validate: validateHookObjects},
	program.Job:         {observe: observeJob, validate: validateJob},
	program.HTTP:        {observe: observeTarget},
	program.Gate:        {observe: observeTarget},
	program.Wait:        {observe: observeAwaited, validate: validateAwaitedKinds},
	program.Check:       {observe: observeTarget},
	program.Analysis:    {observe: observeNothing},
	program.Watch:       {observe: observeTarget, listsOnlySome: true},
	program.Verify:      {observe: observeTarget, listsOnlySome: true},
	program.Guard:       {observe: observeTarget, listsOnlySome: true},
	program.Handover:    {observe: observeHandover},
	program.CheckStable: {observe: observeAwaited},
	program.Release:     {observe: observeTarget},
	program.Skip:        {observe: observeNothing},
}

// Pruned returns the objects of the application that a program deletes if it succeeds.
func Pruned(p program.Program) []bundle.Ref {
	// Several tasks may delete one object, and a later task may create it again.
	skip := map[bundle.Ref]bool{}
	for _, ref := range p.Objects.PresentRefs() {
		skip[ref] = true
	}
	var refs []bundle.Ref
	for _, task := range p.Forward {
		for _, ref := range task.Target.AbsentRefs() {
			if operations[task.Op].prunes && !skip[ref] {
				skip[ref] = true
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// Objects holds the objects that a program is validated with.
type Objects struct {
	// Applied holds the objects as the program leaves them, and Adopted those that it takes over from another tool.
	Applied, Adopted bundle.Bundle
	Mask             bundle.Mask
}

// validation is the input of one call of Validate.
type validation struct {
	Objects
	factory Factory
	facts   program.Facts
}

// Validate checks a program's hooks and steps against the cluster, with dry runs.
func (f Factory) Validate(ctx context.Context, p program.Program, objects Objects) (problem.List, error) {
	var all problem.List
	for _, task := range slices.Concat(p.Forward, p.Undo) {
		validate := operations[task.Op].validate
		if validate == nil {
			continue
		}
		problems, err := validate(ctx, validation{Objects: objects, factory: f, facts: p.Facts}, task)
		if err != nil {
			return nil, err
		}
		for _, found := range problems {
			all = append(all, problem.Problem{Origin: task.Origin, Cause: "step " + task.ID + ": " + found.String(), Fix: found.Fix})
		}
	}
	return all, nil
}

func validateJob(ctx context.Context, v validation, task program.Task) (problem.List, error) {
	// An expression that reads the data of an earlier step cannot be evaluated yet. It leaves an empty string, and its error is ignored.
	variables := v.facts.Variables(task.Scope, v1alpha1.ReleaseStatus{})
	objects, _ := task.Hook.Materialize(v.Applied, program.Attempt{Task: task.ID}, program.Owner{Application: v.factory.Application},
		variables)
	job := objects[len(objects)-1:]
	if problems, err := v.dryRun(ctx, job); err != nil || len(problems) > 0 {
		return problems, err
	}
	return v.factory.Cluster.Validator.ValidateHookPod(ctx, job[0], v.Applied)
}

// validateHookObjects checks the objects of Helm hooks. A task that adopts objects applies nothing, so it is skipped.
func validateHookObjects(ctx context.Context, v validation, task program.Task) (problem.List, error) {
	if slices.ContainsFunc(task.Target.Present, func(node program.Node) bool { return node.Mode == program.Adopt }) {
		return nil, nil
	}
	return v.dryRun(ctx, program.Materialize(v.Applied, task.Target, program.Owner{Application: v.factory.Application}))
}

func (v validation) dryRun(ctx context.Context, objects []bundle.Object) (problem.List, error) {
	var all problem.List
	for _, object := range objects {
		problems, err := v.factory.Cluster.Validator.ValidateHook(ctx, object, v.Adopted.Has(object.Ref()), v.Mask)
		if err != nil {
			return nil, err
		}
		all = append(all, problems...)
	}
	return all, nil
}

// validateAwaitedKinds checks that the cluster serves the kinds of the objects that a wait step names.
func validateAwaitedKinds(_ context.Context, v validation, task program.Task) (problem.List, error) {
	var all problem.List
	for _, ref := range task.Target.PresentRefs() {
		err := v.factory.Cluster.Resolver.CheckKind(ref)
		if unknown, ok := errors.AsType[problem.List](err); ok {
			all = append(all, problem.Problem{Cause: unknown[0].Cause, Fix: unknown[0].Fix})
		} else if err != nil {
			return nil, err
		}
	}
	return all, nil
}

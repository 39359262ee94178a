package engine

import (
	"context"
	"errors"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
)

// validate adds to a draft what only the cluster can tell.
func (e *Engine) validate(ctx context.Context, d *Draft, newHome bool) error {
	target := d.Program.Objects
	d.Desired = program.Materialize(d.Applied, target, program.Owner{Application: e.Key})
	proposal := cluster.Proposal{Nodes: target.Present, Desired: d.Desired, Adopted: d.adoption.Objects(), Mask: d.Mask, NewHome: newHome}
	for _, task := range d.Program.Forward {
		if task.Op != program.Prepare {
			proposal.Unwanted = append(proposal.Unwanted, task.Target.Unwanted()...)
		}
	}
	changes, problems, err := e.Cluster.Validate(ctx, proposal)
	d.Changes, d.problems = changes, append(d.problems, problems...)
	// A hook would only repeat what is wrong with the workload that it inherits from.
	if err != nil || len(d.problems) > 0 {
		return err
	}
	d.problems, err = e.trySteps(ctx, d.Program, d.Applied, proposal.Adopted, d.Mask)
	return err
}

// trySteps tries the objects of each hook, and looks up the kinds that wait steps name.
func (e *Engine) trySteps(ctx context.Context, p program.Program, b, adopted bundle.Bundle, mask bundle.Mask) (problem.List, error) {
	var problems problem.List
	for _, task := range slices.Concat(p.Forward, p.Undo) {
		refuse := func(cause, fix string) {
			problems = append(problems, problem.Problem{Origin: task.Origin, Cause: "step " + task.ID + ": " + cause, Fix: fix})
		}
		for _, object := range e.objectsOfHook(p, task, b) {
			found, err := e.Cluster.TryHook(ctx, object, adopted.Has(object.Ref()), mask)
			if err != nil {
				return nil, err
			}
			for _, each := range found {
				refuse(each.String(), each.Fix)
			}
		}
		if task.Op != program.Wait {
			continue
		}
		for _, ref := range task.Target.Wanted() {
			err := e.Cluster.CheckKind(ref)
			if unknown, ok := errors.AsType[problem.List](err); ok {
				refuse(unknown[0].Cause, unknown[0].Fix)
			} else if err != nil {
				return nil, err
			}
		}
	}
	return problems, nil
}

func (e *Engine) objectsOfHook(p program.Program, task program.Task, b bundle.Bundle) []bundle.Object {
	owner := program.Owner{Application: e.Key}
	switch {
	case task.Hook != nil:
		// Expressions that read later data fail now, and leave their places empty.
		objects, _ := task.Hook.Materialize(b, program.Attempt{Task: task.ID}, owner, p.Facts.Variables(task.Scope, v1alpha1.ReleaseStatus{}))
		return objects[len(objects)-1:]
	case task.Op == program.Prepare && !slices.ContainsFunc(task.Target.Present, func(node program.Node) bool { return node.Mode == program.Adopt }):
		return program.Materialize(b, task.Target, owner)
	}
	return nil
}

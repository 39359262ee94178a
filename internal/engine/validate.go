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
	proposal := cluster.Proposal{Nodes: target.Present, Desired: d.Desired, Mask: d.Mask, NewHome: newHome}
	for _, task := range d.Program.Forward {
		proposal.Unwanted = append(proposal.Unwanted, task.Target.Unwanted()...)
	}
	changes, problems, err := e.Cluster.Validate(ctx, proposal)
	d.Changes, d.problems = changes, append(d.problems, problems...)
	// A hook would only repeat what is wrong with the workload that it inherits from.
	if err != nil || len(d.problems) > 0 {
		return err
	}
	d.problems, err = e.trySteps(ctx, d.Program, d.Applied, d.Mask)
	return err
}

// trySteps tries the Job of each run step, and looks up the kinds that wait steps name.
func (e *Engine) trySteps(ctx context.Context, p program.Program, b bundle.Bundle, mask bundle.Mask) (problem.List, error) {
	var problems problem.List
	for _, task := range slices.Concat(p.Forward, p.Undo) {
		refuse := func(cause, fix string) {
			problems = append(problems, problem.Problem{Origin: task.Origin, Cause: "step " + task.ID + ": " + cause, Fix: fix})
		}
		if task.Hook != nil {
			// Expressions that read later data fail now, and leave their places empty.
			objects, _ := task.Hook.Materialize(b, program.Attempt{Task: task.ID}, program.Owner{Application: e.Key}, p.Facts.Variables(task.Scope, v1alpha1.ReleaseStatus{}))
			causes, err := e.Cluster.TryHook(ctx, objects[len(objects)-1], mask)
			if err != nil {
				return nil, err
			}
			for _, cause := range causes {
				refuse("the cluster refuses its Job: "+cause, "Correct the step, or ask a cluster administrator for the right.")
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

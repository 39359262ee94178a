package release

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// validateSteps tries the objects that a release or its rollback applies only for a time, such as a route with the rules of one step.
func (b *Builder) validateSteps(ctx context.Context, p *Prepared) (problem.List, error) {
	return b.env.cluster.Validator.ValidateSteps(ctx, cluster.StepsProposal{
		Objects: stepObjects(p, b.env.app), Changes: p.Changes, Adopted: p.Adoption.Objects(), Mask: p.Mask,
	})
}

// stepObjects returns each manifest that a task applies, once, unless it is among the release's final objects.
func stepObjects(p *Prepared, app types.NamespacedName) []cluster.StepObject {
	seen := map[string]bool{}
	for _, object := range p.Desired {
		seen[object.Annotation(v1alpha1.DigestAnnotation)] = true
	}
	bundles := map[v1alpha1.Digest]bundle.Bundle{}
	var objects []cluster.StepObject
	for i, task := range slices.Concat(p.Program.Forward, p.Program.Undo) {
		target := task.Target
		target.Present = slicesx.Filter(target.Present, func(node program.Node) bool {
			// The other objects of a rollback are the baseline's own, and must not block the release that replaces them.
			isTemporary := node.Override != nil || (i < len(p.Program.Forward) && !p.Applied.Has(node.Ref))
			return task.Op == program.Converge && isTemporary && (node.Mode == program.Apply || node.Mode == program.Write)
		})
		if len(target.Present) == 0 {
			continue
		}
		// Computing the digests is costly, and most releases have no such task.
		if len(bundles) == 0 {
			for _, stored := range p.Bundles {
				bundles[stored.Digest()] = stored
			}
		}
		// A task with another bundle puts back objects of the baseline.
		if _, own := bundles[target.Bundle]; !own {
			target.Present = slicesx.Filter(target.Present, func(node program.Node) bool { return node.Override != nil })
		}
		for _, object := range program.Materialize(bundles[target.Bundle], target, program.Owner{Application: app}) {
			if digest := object.Annotation(v1alpha1.DigestAnnotation); !seen[digest] {
				seen[digest] = true
				objects = append(objects, cluster.StepObject{Object: object, Step: task.ID})
			}
		}
	}
	return objects
}

package release

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"sluice.dev/sluice/internal/cluster"
	"sluice.dev/sluice/internal/draft"
	"sluice.dev/sluice/internal/execution"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/spec"
)

// prepare drafts a request, and validates its objects, then its steps, and then its hooks.
func (b *Builder) prepare(ctx context.Context, request draft.Request, newNamespace bool) (*Prepared, error) {
	if b.env.cluster.Reader.Access() != cluster.FullAccess {
		return b.prepareReadOnly(ctx, request, newNamespace)
	}
	d, err := draft.Compile(ctx, b.env, request)
	if err != nil {
		return nil, err
	}
	p := b.newPrepared(d)
	b.warnOfRemovedVersions(ctx, p, request.Intent)
	b.warnOfAddedFields(ctx, p)
	err = b.validateObjects(ctx, p, newNamespace)
	// A hook copies the pod template of a workload, so validating it would only repeat that workload's problems.
	if err != nil || len(p.Problems) > 0 {
		return p, err
	}
	p.Problems, err = b.validateSteps(ctx, p)
	if err != nil || len(p.Problems) > 0 {
		return p, err
	}
	objects := execution.Objects{Applied: d.Applied, Adopted: d.Adoption.Objects(), Mask: d.Mask}
	p.Problems, err = b.env.executions.Validate(ctx, d.Program, objects)
	if err != nil {
		return p, err
	}
	problems, err := b.validateDeleteHooks(ctx, request, d)
	p.Problems = append(p.Problems, problems...)
	return p, err
}

func (b *Builder) newPrepared(d *draft.Draft) *Prepared {
	return &Prepared{Draft: *d, Desired: program.Materialize(d.Applied, d.Program.Objects, program.Owner{Application: b.env.app})}
}

// validateObjects tries the final objects of a release, and adds the changes and the problems that it finds to p.
func (b *Builder) validateObjects(ctx context.Context, p *Prepared, newNamespace bool) error {
	changes, problems, err := b.env.cluster.Validator.Validate(ctx, cluster.Proposal{
		Nodes: p.Program.Objects.Present, Desired: p.Desired, Unwanted: execution.Pruned(p.Program), Replaced: p.Program.Replaces,
		Adopted: p.Adoption.Objects(), Baseline: p.Baseline, Mask: p.Mask, CreatesNamespace: newNamespace,
	})
	p.Changes = changes
	p.Problems = append(p.Problems, problems...)
	return err
}

// warnOfRemovedVersions warns if a release or its rollback has objects in an API version that the cluster no longer serves.
func (b *Builder) warnOfRemovedVersions(ctx context.Context, p *Prepared, intent history.Intent) {
	subject, objects := "a rollback of this release", p.Baseline
	if intent.Kind == history.Rollback || intent.Release == nil {
		subject, objects = "Sluice", &p.Applied
	}
	if objects == nil {
		return
	}
	seen := map[schema.GroupVersionKind]bool{}
	for _, object := range objects.Objects {
		if seen[object.GroupVersionKind()] {
			continue
		}
		seen[object.GroupVersionKind()] = true
		served, err := b.env.cluster.Resolver.ServedVersion(ctx, object)
		// An API that does not answer must not block a release that no longer uses it.
		if err != nil || served == object.GetAPIVersion() {
			continue
		}
		consequence := "will apply those objects as " + served + ", which fails if their fields differ in that version"
		if served == "" {
			consequence = "cannot restore those objects"
		}
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s was released as %s, which the cluster no longer serves for its kind: %s %s",
			object.Ref(), object.GetAPIVersion(), subject, consequence))
	}
}

// warnOfAddedFields warns of what others have added to the pod template of a Deployment whose canary will run without it.
func (b *Builder) warnOfAddedFields(ctx context.Context, p *Prepared) {
	for _, task := range p.Program.Forward {
		for _, node := range task.Target.Present {
			want, known := p.Applied.Get(node.Ref)
			if task.Op != program.Handover || node.TakesOver == nil || !known {
				continue
			}
			// The dry runs report a Deployment that cannot be read.
			if added, _ := b.env.cluster.Reader.AddedToPodTemplate(ctx, want); len(added) > 0 {
				p.Warnings = append(p.Warnings, fmt.Sprintf("someone has added %s to %s; the new pods will not have that, "+
					"so add it to your manifest if they need it", strings.Join(added, ", "), node.Ref))
			}
		}
	}
}

// validateDeleteHooks checks spec.hooks.delete against the cluster along with the release that brings them, so that a
// mistake is not first found when the application is being deleted. They must never block a rollback or a restart.
func (b *Builder) validateDeleteHooks(ctx context.Context, request draft.Request, d *draft.Draft) (problem.List, error) {
	app, intent := request.Records.Application, request.Intent
	if len(app.Spec.Hooks.Delete) == 0 || intent.Release == nil || intent.Kind == history.Rollback || intent.Kind == history.Restart {
		return nil, nil
	}
	released := program.Completed{Bundle: d.Bundles[0], Applied: d.Applied, Program: d.Program}
	// A chart's own delete hooks are left out, because Helm installs the chart whatever they contain.
	released.Bundle.Hooks = nil
	// The release's own compilation has reported any problems.
	hooks, _ := program.CompileDeleteHooks(spec.Spec{ApplicationSpec: app.Spec, Locate: request.Locate}, released)
	return b.env.executions.Validate(ctx, hooks, execution.Objects{Applied: d.Applied, Mask: d.Mask})
}

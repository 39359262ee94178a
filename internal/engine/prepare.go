package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/internal/source"
	"sluice.dev/sluice/internal/store"
)

// Proposal is a release to be validated.
type Proposal struct {
	Spec program.Spec `json:"-"`
	// Source names a bundle that the store has or remembers.
	Source v1alpha1.Digest
	// Due is nil if the newest release already is of this input.
	Due     *v1alpha1.ReleaseSpec
	History plan.History `json:"-"`
	// NewHome says that the application's namespace is still to be created.
	NewHome bool `json:"-"`
}

// Draft is a release that has been compiled and tried, and of which nothing has been written.
type Draft struct {
	Program  program.Program
	Changes  []report.Change
	Desired  []bundle.Object
	Mask     bundle.Mask
	Warnings []string
	// Steps are those that the input has, even if Program only repairs.
	Steps []string

	key       v1alpha1.Digest
	problems  problem.List
	bundle    bundle.Bundle
	digest    v1alpha1.Digest
	inventory []v1alpha1.Digest
}

// Prepare compiles and validates a release, and returns a problem.List of all
// that is wrong with it. It remembers the result, so that what a command has
// checked before writing the Application is not checked again when its Release is made.
func (e *Engine) Prepare(ctx context.Context, p Proposal) (*Draft, error) {
	key := bundle.Sum([]v1alpha1.Digest{bundle.Sum(p), bundle.Sum(p.Spec.ApplicationSpec), bundle.Sum(p.History.Inventory())})
	if e.draft == nil || e.draft.key != key {
		draft, err := e.compile(ctx, p)
		if err == nil {
			err = e.validate(ctx, draft, p.NewHome)
		}
		if errors.Is(err, store.ErrLost) && p.Due != nil {
			err = problem.New(err.Error(), "Deploy from your files again.")
		}
		if err != nil {
			return nil, err
		}
		draft.key, e.draft = key, draft
	}
	return e.draft, e.draft.problems.Err()
}

func (e *Engine) compile(ctx context.Context, p Proposal) (*Draft, error) {
	d, in := &Draft{digest: p.Source}, program.Input{Spec: p.Spec}
	in.Facts = program.Facts{Application: e.Key.Name, Namespace: e.Key.Namespace, Number: p.History.NextNumber(), First: p.History.Current() == nil}
	if p.Due != nil {
		in.Facts.Reason = p.Due.Reason
	}
	var err error
	if p.Due != nil && p.Due.Rollback != nil {
		target := p.History.Get(p.Due.Rollback.To)
		if in.Rollback, err = e.completed(ctx, target); err != nil {
			return nil, err
		}
		d.digest = target.Spec.Bundle
	}
	if d.bundle, err = e.Store.Bundle(ctx, d.digest); err != nil {
		return nil, err
	}
	if current := p.History.Current(); current != nil {
		in.Baseline, err = e.completed(ctx, current)
		if errors.Is(err, store.ErrLost) {
			d.Warnings = append(d.Warnings, fmt.Sprintf("a failure cannot be rolled back to release %d: %s", current.Spec.Number, err))
		} else if err != nil {
			return nil, err
		}
	}
	earlier, lost, err := e.bundles(ctx, p.History.Inventory())
	if err != nil {
		return nil, err
	}
	if lost {
		d.Warnings = append(d.Warnings, "a stored bundle is lost, so objects that only it held are not pruned")
	}
	e.Cluster.Expect(d.bundle.Objects)
	in.Bundle, in.Inventory = d.bundle, bundle.Union(earlier...)
	d.Mask, d.inventory = maskOf(append(earlier, d.bundle)...), inventoryOf(append(earlier, d.bundle))
	d.Program, d.problems = program.Compile(in)
	d.Steps = d.Program.StageNames()

	if p.Due == nil {
		newest := p.History.Newest()
		if d.Program, err = e.Store.Program(ctx, newest.Spec.Program); err != nil {
			return nil, err
		}
		if newest.Status.Phase == v1alpha1.PhaseComplete {
			d.Program = program.Repair(d.Program)
		}
	}
	return d, nil
}

func (e *Engine) completed(ctx context.Context, release *v1alpha1.Release) (*program.Completed, error) {
	b, err := e.Store.Bundle(ctx, release.Spec.Bundle)
	if err != nil {
		return nil, err
	}
	p, err := e.Store.Program(ctx, release.Spec.Program)
	if err != nil {
		return nil, err
	}
	return &program.Completed{Bundle: b, Program: p}, nil
}

// inventoryOf names the bundles, but for those whose objects later ones all hold: failures in a row must not make it grow.
func inventoryOf(bundles []bundle.Bundle) []v1alpha1.Digest {
	var digests []v1alpha1.Digest
	var later bundle.Bundle
	for i, b := range slices.Backward(bundles) {
		if i == len(bundles)-1 || len(b.Without(later).Objects) > 0 {
			digests = append(digests, b.Digest())
			later = bundle.Union(later, b)
		}
	}
	slices.Reverse(digests)
	return digests
}

type parsed struct {
	text   string
	digest v1alpha1.Digest
	err    error
}

// SourceOf returns the digest of the bundle that the Application's source gives.
func (e *Engine) SourceOf(app *v1alpha1.Application) (v1alpha1.Digest, error) {
	text := app.Spec.Source.Inline
	if app.Spec.Source.Upload != "" {
		return app.Spec.Source.Upload, nil
	}
	if e.inline.text != text || e.inline.digest == "" {
		objects, problems := source.Parse("spec.source.inline", []byte(text))
		b, unresolved, err := e.Cluster.Resolve(objects, e.Key.Namespace)
		if err != nil {
			return "", err
		}
		e.inline = parsed{text: text, digest: e.Store.Remember(b), err: append(problems, unresolved...).Err()}
	}
	return e.inline.digest, e.inline.err
}

package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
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
	Due *v1alpha1.ReleaseSpec
	// Repin says that only the pins of the current release change.
	Repin   bool
	Records store.Records `json:"-"`
	// NewHome says that the application's namespace is still to be created.
	NewHome bool `json:"-"`
}

// Draft is a release that has been compiled and tried, and of which nothing has been written.
type Draft struct {
	Program program.Program
	// Applied holds the objects as Program leaves them.
	Applied  bundle.Bundle
	Changes  []report.Change
	Desired  []bundle.Object
	Mask     bundle.Mask
	Warnings []string
	// Steps are those that the input has, even if Program only repairs.
	Steps []string

	key      v1alpha1.Digest
	problems problem.List
	// bundles are those to store; digest names the one that was written.
	bundles   []bundle.Bundle
	digest    v1alpha1.Digest
	inventory []v1alpha1.Digest
}

// Prepare compiles and validates a release, and returns a problem.List of all
// that is wrong with it. It remembers the result, so that what a command has
// checked before writing the Application is not checked again when its Release is made.
func (e *Engine) Prepare(ctx context.Context, p Proposal) (*Draft, error) {
	key := bundle.Sum([]v1alpha1.Digest{bundle.Sum(p), bundle.Sum(p.Spec.ApplicationSpec), bundle.Sum(p.Records.Inventory()), bundle.Sum(p.Records.Runs.NextNumber())})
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
	d := &Draft{digest: p.Source}
	in, err := e.input(ctx, p, d)
	if err != nil {
		return nil, err
	}
	earlier, lost, err := e.bundles(ctx, p.Records.Inventory())
	if err != nil {
		return nil, err
	}
	if lost {
		d.Warnings = append(d.Warnings, "a stored bundle is lost, so objects that only it held are not pruned")
	}
	e.Cluster.Expect(in.Bundle.Objects)
	in.Inventory = bundle.Union(earlier...)
	compiled, problems := program.Compile(in)
	d.Program, d.Applied, d.Steps, d.problems = compiled.Program, compiled.Applied, compiled.StageNames(), problems
	d.bundles, d.Warnings = []bundle.Bundle{in.Bundle}, append(d.Warnings, compiled.Warnings...)
	live := slices.Concat(earlier, d.bundles)
	if d.Program.Objects.Bundle != d.digest || len(compiled.All.Objects) != len(in.Bundle.Objects) {
		derived := []bundle.Bundle{compiled.All, compiled.Applied}
		d.bundles, live = slices.Concat(d.bundles, derived), slices.Concat(earlier, derived)
	}
	d.Mask, d.inventory = maskOf(append(live, in.Bundle)...), inventoryOf(live)
	if p.Due != nil || p.Repin {
		return d, nil
	}

	w := store.OfRelease(p.Records.History.Newest())
	complete := w.Status.Phase == v1alpha1.PhaseComplete
	if complete {
		w = p.Records.Standing()
	}
	if d.Program, err = e.Store.Program(ctx, w.Program); err != nil {
		return nil, err
	}
	if d.Applied, err = e.Store.Bundle(ctx, w.Applied); complete {
		d.Program = program.Repair(d.Program)
	}
	return d, err
}

// input gathers all that the compiler needs but the inventory.
func (e *Engine) input(ctx context.Context, p Proposal, d *Draft) (in program.Input, err error) {
	h := p.Records.History
	in.Spec, in.Repin = p.Spec, p.Repin
	in.Facts = program.Facts{Application: e.Key.Name, Namespace: e.Key.Namespace, Number: h.NextNumber(), First: h.Current() == nil}
	if h.Current() != nil {
		in.Baseline, err = e.standing(ctx, p.Records)
		if errors.Is(err, store.ErrLost) && !p.Repin {
			d.Warnings = append(d.Warnings, fmt.Sprintf("a failure cannot be rolled back to release %d: %s", h.Current().Spec.Number, err))
		} else if err != nil {
			return in, err
		}
	}
	if p.Due != nil {
		in.Facts.Reason = p.Due.Reason
	}
	switch {
	case p.Repin:
		in.Rollback, in.Facts = in.Baseline, in.Baseline.Program.Facts
	case p.Due != nil && p.Due.Rollback != nil:
		target := h.Get(p.Due.Rollback.To)
		in.Rollback, d.digest = &program.Completed{}, target.Spec.Bundle
		if in.Rollback.Program, err = e.Store.Program(ctx, target.Spec.Program); err != nil {
			return in, err
		}
	}
	if in.Bundle, err = e.Store.Bundle(ctx, d.digest); err != nil {
		return in, err
	}
	err = e.lookUpVersions(ctx, &in, p.Records)
	return in, err
}

// standing returns the current release as it stands.
func (e *Engine) standing(ctx context.Context, r store.Records) (*program.Completed, error) {
	var done program.Completed
	var errs [3]error
	done.Bundle, errs[0] = e.Store.Bundle(ctx, r.History.Current().Spec.Bundle)
	done.Applied, errs[1] = e.Store.Bundle(ctx, r.Standing().Applied)
	done.Program, errs[2] = e.Store.Program(ctx, r.Standing().Program)
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	return &done, nil
}

// keep stores a draft's bundles and program, and returns the program's digest.
func (e *Engine) keep(ctx context.Context, d *Draft, app *v1alpha1.Application) (v1alpha1.Digest, error) {
	for _, b := range d.bundles {
		if err := e.Store.PutBundle(ctx, b, app); err != nil {
			return "", err
		}
	}
	return e.Store.PutProgram(ctx, d.Program, app)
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

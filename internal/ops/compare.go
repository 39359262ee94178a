package ops

import (
	"context"
	"errors"

	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
)

// Compare returns the differences between two releases: in their objects as the user wrote them, their Helm hooks, and their
// hooks and steps. If from is 0, every object of the other release is shown as created.
func Compare(ctx context.Context, e *engine.Engine, releases history.Releases, from, to int32) ([]report.PlannedChange, error) {
	var before comparedRelease
	var err error
	if from != 0 {
		if before, err = loadCompared(ctx, e, releases, from); err != nil {
			return nil, err
		}
	}
	after, err := loadCompared(ctx, e, releases, to)
	if err != nil {
		return nil, err
	}
	changes := append(report.DiffBundles(before.objects, after.objects), report.DiffHelmHooks(before.objects, after.objects)...)
	if before.steps == nil || after.steps == nil {
		return changes, nil
	}
	inBoth := func(ref bundle.Ref) bool { return before.objects.Has(ref) && after.objects.Has(ref) }
	return append(changes, report.DiffSteps(*before.steps, *after.steps, inBoth, bundle.MaskOf(before.objects, after.objects))...), nil
}

// comparedRelease is one side of a comparison.
type comparedRelease struct {
	objects bundle.Bundle
	// steps is the program that has the release's hooks and steps, or nil if that program is no longer stored.
	steps *program.Program
}

// loadCompared reads the stored content of one release.
func loadCompared(ctx context.Context, e *engine.Engine, releases history.Releases, number int32) (comparedRelease, error) {
	release := releases.Get(number)
	if release == nil {
		return comparedRelease{}, notInHistory(e.Key, number)
	}
	objects, err := e.Store.Content.Bundle(ctx, release.Spec.Bundle)
	if err != nil {
		return comparedRelease{}, err
	}
	// A rollback or a restart runs no hooks or steps, so it is compared by those of the release that rendered its objects.
	rendered := releases.RenderedBy(release).Spec
	if rendered.Rollback != nil || rendered.Restart != nil {
		return comparedRelease{objects: objects}, nil
	}
	steps, err := e.Store.Content.Program(ctx, rendered.Program)
	if errors.Is(err, problem.ErrContentLost) {
		return comparedRelease{objects: objects}, nil
	}
	return comparedRelease{objects: objects, steps: &steps}, err
}

package ops

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/release"
)

// ChangePins sets some pins and removes others. A pin keeps an earlier release serving a share of the traffic.
func ChangePins(
	ctx context.Context, e *engine.Engine, set []v1alpha1.Pin, remove []int32,
) (goal engine.Goal, warnings []string, err error) {
	err = retryOnConflict(func() error {
		r, err := recordsFor(ctx, e, ActionPin)
		if err != nil {
			return err
		}
		app := r.Application.DeepCopy()
		if app.Spec.Traffic.Pins, err = editPins(r, set, remove); err != nil {
			return err
		}
		prepared, err := e.Builder.Prepare(ctx, r.With(app), history.Intent{Kind: history.ChangePins}, release.Options{})
		if err != nil {
			return err
		}
		warnings = prepared.Warnings
		setRequestedBy(ctx, e, app)
		return saveApplication(ctx, e, r.Application, app)
	})
	if err != nil {
		return nil, nil, err
	}
	goal, err = startPinChange(ctx, e)
	return goal, warnings, err
}

func editPins(r history.Records, set []v1alpha1.Pin, remove []int32) ([]v1alpha1.Pin, error) {
	pins := slices.Clone(r.Application.Spec.Traffic.Pins)
	indexOf := func(number int32) int {
		return slices.IndexFunc(pins, func(pin v1alpha1.Pin) bool { return pin.Release == number })
	}
	for _, number := range remove {
		i := indexOf(number)
		if i < 0 {
			return nil, problem.New(fmt.Sprintf("release %d is not pinned", number),
				fmt.Sprintf("`%s` shows the pins.", Command(keyOf(r), "traffic")))
		}
		pins = slices.Delete(pins, i, i+1)
	}
	for _, pin := range set {
		i := indexOf(pin.Release)
		switch {
		case i < 0:
			pins = append(pins, pin)
		case pin.Headers != nil:
			pins[i].Headers = pin.Headers
		default:
			pins[i].Weight = pin.Weight
		}
	}
	slices.SortStableFunc(pins, func(a, b v1alpha1.Pin) int { return cmp.Compare(a.Release, b.Release) })
	return pins, nil
}

// startPinChange returns the goal of the Run that applies the Application's pins. It creates that Run, unless a driver has.
func startPinChange(ctx context.Context, e *engine.Engine) (goal engine.Goal, err error) {
	err = retryOnConflict(func() error {
		r, err := Existing(ctx, e)
		if err != nil {
			return err
		}
		hasThesePins := func(run v1alpha1.RunSpec) bool {
			return run.Repin != nil && history.SamePins(run.Repin.Pins, r.Application.Spec.Traffic.Pins)
		}
		if run := r.PinChanges().Newest(); run != nil && !run.Status.Phase.Ended() && hasThesePins(run.Spec) {
			goal = completed(run.UID)
			return nil
		}
		goal, err = createRun(ctx, e, r, func() error { return e.Builder.CreatePinChange(ctx, r) }, hasThesePins)
		return err
	})
	return goal, err
}

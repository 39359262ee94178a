package ops

import (
	"context"
	"errors"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
)

// Rollback releases the bundle of release number again. With 0 it aborts the
// release under way, or else goes to the one before the one that runs.
func Rollback(ctx context.Context, e *engine.Engine, number int32) (engine.Goal, error) {
	var goal engine.Goal
	err := racing(func() error {
		r, err := Existing(ctx, e)
		if err != nil {
			return err
		}
		if err := refuseIfDeleting(e, r); err != nil {
			return err
		}
		if number == 0 && r.History.Open() != nil {
			goal, err = Abort(ctx, e, Which{})
			return err
		}
		target, err := rollbackTarget(r.History, number)
		if err != nil {
			return problem.New(err.Error(), fmt.Sprintf("`%s` lists the releases; --to takes one that is Complete.", Command(e.Key, "history")))
		}

		app := r.Application.DeepCopy()
		metav1.SetMetaDataAnnotation(&app.ObjectMeta, v1alpha1.RollbackAnnotation, fmt.Sprintf("%d/%s", target.Spec.Number, token()))
		sign(ctx, e, app)
		source, err := e.SourceOf(app)
		if err != nil {
			return err
		}
		due, err := plan.Due(app, program.InputDigest(source, app.Spec), r.History)
		if err != nil {
			return err
		}
		if _, err := e.Prepare(ctx, engine.Proposal{Spec: program.Spec{ApplicationSpec: app.Spec}, Source: source, Due: due, Records: r}); err != nil {
			return err
		}
		goal = released(*due, app.Spec.Source)
		return e.Store.SaveApplication(ctx, app)
	})
	return goal, err
}

func rollbackTarget(h plan.History, number int32) (*v1alpha1.Release, error) {
	if number != 0 {
		return h.RollbackTarget(number)
	}
	if previous := h.Previous(); previous != nil {
		return previous, nil
	}
	return nil, errors.New("there is no earlier release that completed to go back to")
}

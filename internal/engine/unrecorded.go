package engine

import (
	"context"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/report"
)

// unrecorded reads the objects that a failed release left in place, and that its status had no room for.
func (e *Engine) unrecorded(ctx context.Context, app *v1alpha1.Application, release *v1alpha1.Release, view report.Release) []report.Object {
	undone := slices.ContainsFunc(view.Steps, func(step report.Step) bool { return step.Undo })
	if view.Phase != v1alpha1.PhaseFailed || undone || len(view.Steps) == 0 || len(view.Objects) >= int(view.Steps[0].Total) {
		return nil
	}
	// Where they cannot be read, the record is all that there is to show.
	objects, _, _ := e.health(ctx, app, release)
	objects = slices.DeleteFunc(objects, func(o report.Object) bool {
		return slices.ContainsFunc(view.Objects, func(recorded report.Object) bool {
			return recorded.Name == o.Name && recorded.Kind == o.Kind && recorded.Group == o.Group && recorded.Namespace == o.Namespace
		})
	})
	for i := range objects {
		o := &objects[i]
		o.Step = view.Steps[0].Name
		// Unlike a release that completed, this one may never have come to the object.
		if o.Reason == "Missing" || o.Reason == "AlreadyRan" {
			o.State, o.Reason, o.Message = v1alpha1.ObjectPending, "", "it is not in the cluster as this release has it"
		}
	}
	return objects
}

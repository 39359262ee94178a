package ops

import (
	"cmp"
	"context"
	"slices"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/spec"
)

// DeployFlags are the flags of `sluice deploy` that say how to release an input, and are not part of that input.
type DeployFlags struct {
	// Retry allows an input that was rolled back.
	Retry           bool
	CreateNamespace bool
	// Until names the step after which the release pauses.
	Until string
	// Revision and Description are recorded in the Release, if one is created.
	Revision, Description string
	// SkipSteps and IgnoreFreeze both need a Reason.
	SkipSteps, IgnoreFreeze bool
	Reason                  string
	// token is set for the deploy of a pipeline's target. See DeployTarget.
	token string
}

// Check returns the problems with the flags that do not depend on the input.
func (f DeployFlags) Check() problem.List {
	flags := "--skip-steps or --ignore-freeze"
	if f.SkipSteps {
		flags = "--skip-steps"
	} else if f.IgnoreFreeze {
		flags = "--ignore-freeze"
	}
	return slices.Concat(
		checkText("--revision", f.Revision, spec.MaxRevision), checkText("--description", f.Description, spec.MaxDescription),
		checkReason(f.Reason, f.SkipSteps || f.IgnoreFreeze, flags),
	)
}

// nextRelease returns what an input asks of the release that it creates. app is the Application as the input leaves it.
func (in Input) nextRelease(ctx context.Context, e *engine.Engine, app *v1alpha1.Application) history.NextRelease {
	request := history.NextRelease{
		Revision:    cmp.Or(in.Revision, in.Annotations[v1alpha1.RevisionAnnotation]),
		Description: cmp.Or(in.Description, in.Annotations[v1alpha1.DescriptionAnnotation]),
	}
	if in.SkipSteps {
		request.SkipSteps = new(justify(ctx, e, in.Reason))
	}
	if in.IgnoreFreeze && !spec.Of(app).FrozenUntil(e.Session.Clock.Now()).IsZero() {
		request.IgnoreFreeze = new(justify(ctx, e, in.Reason))
	}
	return request
}

package ops

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/release"
	"sluice.dev/sluice/internal/spec"
)

// Preview is what a request would do: its intent, and the draft that has been validated for it.
type Preview struct {
	*release.Prepared
	Intent history.Intent
	// Continues is the number of the release in progress that already has this input, or 0.
	Continues int32

	// records are as they were read, and app is the Application as the request would leave it.
	records history.Records
	app     *v1alpha1.Application
	// retryCause says why the deploy needs --retry. It is empty if it does not.
	retryCause   string
	newNamespace bool
	// until is the full name of the step that --until names.
	until string
	flags DeployFlags
}

// CreatesNamespace reports whether the application's namespace does not exist yet.
func (p *Preview) CreatesNamespace() bool { return p.newNamespace }

// preview works out what deploying an input would do. It reports all problems with the input at once.
func preview(ctx context.Context, e *engine.Engine, r history.Records, in Input) (p *Preview, err error) {
	var retryReasons problem.List
	if in.Reuse {
		retryReasons = checkReuse(ctx, e, r)
	}
	if len(retryReasons) > 0 && !in.Retry {
		return nil, retryReasons
	}
	p = &Preview{records: r, flags: in.DeployFlags}
	if p.app, err = desiredApplication(ctx, e, r.Application, in); err != nil {
		return nil, err
	}
	delete(p.app.Annotations, v1alpha1.CancelledAnnotation)
	r.Releases.WithdrawPipelineRequests(p.app)
	input, err := e.Sources.InputDigest(ctx, p.app)
	if err != nil {
		return nil, err
	}
	_, chart, err := e.Sources.FetchCharts(ctx, p.app, r.With(p.app).NextNumber(), history.RequestsOf(p.app).Redeploy)
	if err != nil {
		return nil, err
	}
	retryReasons = append(retryReasons, checkRepeatedInput(r.Releases, input, chart)...)
	if len(retryReasons) > 0 {
		if !in.Retry {
			return nil, retryReasons
		}
		p.retryCause = retryReasons[0].Cause
	}
	if r.Application == nil {
		if p.newNamespace, err = e.Cluster.Reader.NamespaceMissing(ctx); err != nil {
			return nil, err
		}
	}
	err = p.prepare(ctx, e, in, input, chart)
	problems, invalid := errors.AsType[problem.List](err)
	if err != nil && !invalid {
		return nil, err
	}
	if p.Prepared != nil {
		p.Warnings = slices.Concat(p.Warnings, p.deployWarnings(e, in))
	}
	if running := r.Releases.InProgress(); running != nil && p.Intent.Release == nil {
		p.Continues = running.Spec.Number
	}
	return p, slices.Concat(in.Problems, problems, p.checkFlags(e, in)).Err()
}

// deployWarnings returns the warnings about a prepared deploy that do not come from its draft.
func (p *Preview) deployWarnings(e *engine.Engine, in Input) (warnings []string) {
	existing := p.records.Application
	if existing != nil && liftsFreeze(existing, p.app, e.Session.Clock.Now()) {
		warnings = append(warnings, "a freeze window is in effect, and this deploy lifts it, because it changes or leaves out spec.windows")
	}
	if p.Intent.Kind == history.Unchanged {
		warnings = append(warnings, driftWarnings(e.Key, p.records.Releases, p.Changes)...)
	}
	if in.Reuse && existing == nil {
		warnings = append(warnings, "Helm's values apply only for as long as you pass --reuse; before you deploy from your files, "+
			"save them in a values file with `"+Command(e.Key, "get values")+" --show-secrets`")
	}
	return warnings
}

// checkReuse returns the reason why --reuse needs --retry, if there is one.
func checkReuse(ctx context.Context, e *engine.Engine, r history.Records) problem.List {
	if SpecWasRolledBack(ctx, e, r) {
		return problem.List{{
			Cause: fmt.Sprintf("--reuse: release %d was a rollback from the stored source and values", r.Releases.LastRollback().Spec.Number),
			Fix:   "Deploy from your files, or fix those values with flags and pass --retry.",
		}}
	}
	if SpecWasCancelled(ctx, e, r) {
		return problem.List{{
			Cause: "--reuse: the stored source and values are those of a change that was cancelled",
			Fix:   "Deploy from your files, or pass --retry to include that change.",
		}}
	}
	return nil
}

// checkRepeatedInput returns the reason why an input that Sluice has seen before needs --retry, if there is one.
func checkRepeatedInput(releases history.Releases, input, chart v1alpha1.Digest) problem.List {
	wasReleased := slices.ContainsFunc(releases, func(r *v1alpha1.Release) bool { return r.Spec.Input == input })
	newest, rolledBack := releases.Newest(), releases.RolledBackInput(input, chart)
	switch {
	case rolledBack && wasReleased:
		return rolledBackEarlier(releases)
	case rolledBack:
		return problem.List{{
			Cause: fmt.Sprintf("a rollback (release %d) cancelled this same change before it was released", releases.LastRollback().Spec.Number),
			Fix:   "Pass --retry to release it after all.",
		}}
	case newest != nil && history.OutcomeUnknown(newest) && newest.Spec.Input == input:
		return problem.List{{
			Cause: fmt.Sprintf("release %d was restored from a backup without its status, so it is not known which of its hooks have run",
				newest.Spec.Number),
			Fix: "To release the same input again, with its hooks, pass --retry.",
		}}
	}
	return nil
}

func rolledBackEarlier(releases history.Releases) problem.List {
	return problem.List{{
		Cause: fmt.Sprintf("this same input was rolled back earlier, in release %d", releases.LastRollback().Spec.Number),
		Fix:   "Fix what made you roll back, or pass --retry to release it again as it is.",
	}}
}

func liftsFreeze(before, after *v1alpha1.Application, now time.Time) bool {
	return !spec.Of(before).FrozenUntil(now).IsZero() && spec.Of(after).FrozenUntil(now).IsZero()
}

// prepare decides the intent of the input, and validates it. It requests a retry if the deploy needs a Release although the
// input is that of the newest one.
func (p *Preview) prepare(ctx context.Context, e *engine.Engine, in Input, input, chart v1alpha1.Digest) error {
	r := p.records
	// A pipeline needs a release of its own, because it cannot tell how one that someone else has started will be promoted.
	replacesRelease := in.token != "" && r.Releases.InProgress() != nil
	retry := r.Releases.NeedsRetry(input, chart) || (in.Retry && r.NewestDeleted()) || replacesRelease
	err := p.prepareIntent(ctx, e, in, input, retry)

	// Only a new release can replace one whose program is lost, and only a new release can adopt objects.
	lost := errors.Is(err, problem.ErrContentLost)
	adopts := p.Prepared != nil && p.Adoption.New
	if p.Intent.Release != nil || (!lost && !adopts) {
		return err
	}
	if err := p.prepareIntent(ctx, e, in, input, true); err != nil {
		return err
	}
	if lost && !in.Retry {
		return p.checkRepeatsNoHook()
	}
	return nil
}

// prepareIntent annotates the Application with the request, and sets the preview's Intent and Prepared.
func (p *Preview) prepareIntent(ctx context.Context, e *engine.Engine, in Input, input v1alpha1.Digest, retry bool) (err error) {
	if retry {
		annotate(p.app, v1alpha1.RetryAnnotation, newToken())
	}
	r := p.records.With(p.app)
	if p.Intent, err = history.DecideDeploy(r, input); err != nil {
		return history.BlameRequest(r, p.Intent, err)
	}
	if p.Intent.Release != nil {
		if in.token != "" {
			annotate(p.app, v1alpha1.RetryAnnotation, in.token)
		}
		setUntil(p.app, in.Until)
		setRequestedBy(ctx, e, p.app)
		annotate(p.app, v1alpha1.NextReleaseAnnotation, in.nextRelease(ctx, e, p.app).For(p.Intent.Release))
		// The Release records those annotations. They do not change the kind of the intent, so this cannot fail.
		p.Intent, _ = history.DecideDeploy(r, input)
	} else {
		// This input takes the place of any that a freeze window blocks.
		r.WithdrawNextRelease()
	}
	p.Prepared, err = e.Builder.Prepare(ctx, r, p.Intent, release.Options{Locate: in.Spec.Locate, NewNamespace: p.newNamespace})
	return history.BlameRequest(r, p.Intent, err)
}

// checkFlags checks the flags that depend on the compiled program, if there is one.
func (p *Preview) checkFlags(e *engine.Engine, in Input) (problems problem.List) {
	if p.Prepared == nil || len(p.Program.Forward) == 0 {
		return nil
	}
	if p.newNamespace && !in.CreateNamespace && !p.Applied.Has(e.Cluster.Reader.AppNamespace()) {
		problems = append(problems, problem.Problem{
			Cause: fmt.Sprintf("namespace %s does not exist", e.Key.Namespace), Fix: "Pass --create-namespace, or choose another namespace.",
		})
	}
	if in.Until != "" {
		var err error
		if p.until, err = program.Find(in.Until, p.Steps); err != nil {
			problems = append(problems, problem.Problem{Cause: "--until: " + err.Error(), Fix: "Name one of the steps or hooks."})
		}
	}
	return problems
}

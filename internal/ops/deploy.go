package ops

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/engine"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/store"
)

// Input is what a user deploys.
type Input struct {
	// Labels and Annotations go on the Application.
	Labels, Annotations map[string]string
	// Spec's source is ignored: Objects are uploaded in its place.
	Spec    program.Spec
	Objects []bundle.Object
	// Problems were found in reading it. They are reported along with what the cluster finds.
	Problems problem.List

	// Retry releases the input even if a rollback has left it.
	Retry           bool
	CreateNamespace bool
	// Until names the step after which the release is held.
	Until string
}

// Preview is what deploying an input would do.
type Preview struct {
	*engine.Draft
	// Due is nil if no Release would be made.
	Due *v1alpha1.ReleaseSpec
	// Repin says that only the pins would change.
	Repin bool

	records store.Records
	app     *v1alpha1.Application
	bundle  bundle.Bundle
	newHome bool
	until   string
}

// Diff validates an input, and changes nothing. It needs no CRDs.
func Diff(ctx context.Context, e *engine.Engine, in Input) (*Preview, error) {
	r, err := e.Store.Read(ctx)
	if err != nil && !errors.Is(err, store.ErrNotInstalled) {
		return nil, err
	}
	in.CreateNamespace = true
	p, err := preview(ctx, e, r, in, true)
	if err == nil && p.Due != nil && r.History.RolledBackFrom(p.Due.Input) {
		p.Warnings = append(p.Warnings, "the last release rolled back from this very input, so deploy needs --retry")
	}
	return p, err
}

// Deploy validates an input and, only if nothing is wrong with it, makes it what the Application wants.
func Deploy(ctx context.Context, e *engine.Engine, in Input) (*Preview, engine.Goal, error) {
	var p *Preview
	err := racing(func() error {
		r, err := e.Store.Read(ctx)
		if err == nil && (r.Application == nil || !r.Runs.StoppedDeletion(r.Application)) {
			err = refuseIfDeleting(e, r)
		}
		if err == nil {
			p, err = preview(ctx, e, r, in, in.Retry)
		}
		if err == nil {
			err = submit(ctx, e, p)
		}
		if newest := r.History.Newest(); err == nil && p.Due == nil && !plan.Ended(newest.Status.Phase) {
			err = holdAfter(ctx, e, newest, p)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	switch newest := p.records.History.Newest(); {
	case p.Due != nil:
		return p, released(*p.Due, p.app.Spec.Source), nil
	case p.Repin:
		goal, err := repinned(ctx, e)
		return p, goal, err
	case !plan.Ended(newest.Status.Phase):
		return p, released(newest.Spec, p.app.Spec.Source), nil
	default:
		return p, repaired(newest.Spec.Number), e.Repair(ctx, p.records.Standing(), p.Draft)
	}
}

func preview(ctx context.Context, e *engine.Engine, r store.Records, in Input, pastRollback bool) (*Preview, error) {
	b, unresolved, err := e.Cluster.Resolve(in.Objects, e.Key.Namespace)
	if err != nil {
		return nil, err
	}
	p, problems := &Preview{records: r, bundle: b}, slices.Concat(in.Problems, unresolved)
	if r.Application == nil {
		if p.newHome, err = e.Cluster.Homeless(ctx); err != nil {
			return nil, err
		}
		if p.newHome && !in.CreateNamespace && !b.Has(e.Cluster.Home()) {
			problems = append(problems, problem.Problem{Cause: fmt.Sprintf("namespace %s does not exist", e.Key.Namespace), Fix: "Pass --create-namespace, or pick another with -n."})
		}
	}
	in.Spec.Source = v1alpha1.Source{Upload: e.Store.Remember(b)}
	// Pins are often set by a command, and a file that says nothing of them must not undo that.
	if in.Spec.Traffic.Pins == nil && r.Application != nil {
		in.Spec.Traffic.Pins = r.Application.Spec.Traffic.Pins
	}
	p.app = wanted(e, r.Application, in)

	input, newest := program.InputDigest(in.Spec.Source.Upload, in.Spec.ApplicationSpec), r.History.Newest()
	if r.History.RolledBackFrom(input) && !pastRollback {
		return nil, problem.New(fmt.Sprintf("release %d rolled back from this very input", newest.Spec.Number),
			"Mend what made you roll back, or pass --retry to release it again as it is.")
	}
	request := in.Until + "/" + token()
	retry := newest != nil && (plan.Overridden(newest, input) || (newest.Spec.Input == input && plan.Lost(newest)))
	for {
		if retry {
			metav1.SetMetaDataAnnotation(&p.app.ObjectMeta, v1alpha1.RetryAnnotation, token())
		}
		if p.Due, err = plan.Due(p.app, input, r.History); err != nil {
			return nil, err
		}
		if p.Due != nil {
			delete(p.app.Annotations, v1alpha1.UntilAnnotation)
			if in.Until != "" {
				metav1.SetMetaDataAnnotation(&p.app.ObjectMeta, v1alpha1.UntilAnnotation, request)
			}
			p.Due.Requests = plan.RequestsOf(p.app)
			sign(ctx, e, p.app)
			p.Due.RequestedBy = p.app.Annotations[v1alpha1.RequestedByAnnotation]
		}
		source := in.Spec.Source.Upload
		if p.Repin = p.Due == nil && wantsRepin(r, p.app.Spec); p.Repin {
			source = r.History.Current().Spec.Bundle
		}
		p.Draft, err = e.Prepare(ctx, engine.Proposal{Spec: in.Spec, Source: source, Due: p.Due, Records: r, NewHome: p.newHome, Repin: p.Repin})
		// If the newest release has lost its program, only a new one can take over.
		if retry = errors.Is(err, store.ErrLost) && p.Due == nil; !retry {
			break
		}
	}
	var invalid problem.List
	if err != nil && !errors.As(err, &invalid) {
		return nil, err
	}
	if in.Until != "" && p.Draft != nil {
		if p.until, err = program.Find(in.Until, p.Steps); err != nil {
			problems = append(problems, problem.Problem{Cause: "--until: " + err.Error(), Fix: "Name one of the steps or hooks."})
		}
	}
	return p, append(problems, invalid...).Err()
}

// wanted returns the Application as the input would leave it.
func wanted(e *engine.Engine, existing *v1alpha1.Application, in Input) *v1alpha1.Application {
	app := &v1alpha1.Application{ObjectMeta: metav1.ObjectMeta{Name: e.Key.Name, Namespace: e.Key.Namespace}}
	if existing != nil {
		app = existing.DeepCopy()
	}
	app.Spec = in.Spec.ApplicationSpec
	for key, value := range in.Labels {
		metav1.SetMetaDataLabel(&app.ObjectMeta, key, value)
	}
	for key, value := range in.Annotations {
		metav1.SetMetaDataAnnotation(&app.ObjectMeta, key, value)
	}
	// A request that nobody has acted on is older than this input.
	maps.DeleteFunc(app.Annotations, func(key, _ string) bool {
		return key == v1alpha1.RollbackAnnotation || key == v1alpha1.DeleteAnnotation || key == v1alpha1.SkipHooksAnnotation
	})
	return app
}

// submit uploads first, so that an Application never names what is not there.
func submit(ctx context.Context, e *engine.Engine, p *Preview) error {
	if p.newHome {
		if err := e.Cluster.CreateHome(ctx, p.Desired); err != nil {
			return err
		}
	}
	existing := p.records.Application
	if err := e.Store.PutBundle(ctx, p.bundle, existing); err != nil {
		return err
	}
	if equality.Semantic.DeepEqual(existing, p.app) {
		return nil
	}
	return e.Store.SaveApplication(ctx, p.app)
}

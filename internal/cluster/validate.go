package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/kube"
	"sluice.dev/sluice/internal/problem"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/report"
	"sluice.dev/sluice/pkg/readiness"
)

// Proposal is what a release would do.
type Proposal struct {
	Nodes []program.Node
	// Desired holds the objects of Nodes.
	Desired  []bundle.Object
	Unwanted []bundle.Ref
	// Adopted holds the objects that will be the application's before anything else is done.
	Adopted bundle.Bundle
	Mask    bundle.Mask
	// NewHome says that the application's namespace will be created first.
	NewHome bool
}

// trial is the result of one dry run.
type trial struct {
	report.Change
	// refused is the server's objection, which a prerequisite may explain.
	refused *metav1.Status
	// foreign is the object that is in the way.
	foreign *unstructured.Unstructured
	adopted bool
}

// Validate tries the proposal with server-side dry runs, and returns what would
// change and all that stands in the way. It writes nothing, but remembers which objects have drifted.
func (c *Cluster) Validate(ctx context.Context, p Proposal) ([]report.Change, problem.List, error) {
	objects := slices.Concat(p.Desired, standIns(p.Unwanted))
	places, err := c.locate(ctx, objects)
	if err != nil {
		return nil, nil, err
	}
	trials := make([]trial, len(objects))
	trying := limited()
	for i, object := range objects {
		trials[i].Change = report.Change{Ref: places[i].ref, Verb: report.Unchanged}
		trials[i].adopted = p.Adopted.Has(places[i].ref)
		// Resolve has reported the kinds that the cluster lacks.
		if places[i].watch == nil || (i < len(p.Nodes) && places[i].gvk != object.GroupVersionKind()) {
			continue
		}
		trying.Go(func() error {
			var err error
			if i < len(p.Nodes) {
				err = c.tryApply(ctx, &trials[i], places[i], object, p.Nodes[i].Mode)
			} else {
				err = c.tryDelete(ctx, &trials[i], places[i])
			}
			if status, refused := statusOf(err); refused && !overloaded(status) {
				trials[i].refused, err = &status, nil
			}
			return err
		})
	}
	if err := trying.Wait(); err != nil {
		return nil, nil, err
	}

	changes := make([]report.Change, len(trials))
	var problems problem.List
	for i, t := range trials {
		if i < len(p.Nodes) {
			for _, need := range p.Nodes[i].Needs {
				if trials[need.Node].Verb != report.Unchanged {
					t.Follows = append(t.Follows, trials[need.Node].Ref)
				}
			}
			t.Deferred = t.refused != nil && c.explained(*t.refused, places[i], p, p.Nodes[i].Needs, trials)
		}
		if !t.Deferred {
			problems = append(problems, c.problemsOf(t, objects[i], p.Mask)...)
		}
		changes[i] = t.Change
	}
	return changes, problems, nil
}

func (c *Cluster) tryApply(ctx context.Context, t *trial, p place, want bundle.Object, mode program.Mode) error {
	if seen, err := p.live(); seen == nil && err == nil && verbFor(want, nil, mode) == report.Create && c.createIfFree(ctx, p, c.fit(ctx, want, nil), dryRun) != nil {
		t.Verb, t.After = report.Create, want.Unstructured
		return nil
	}
	live, err := c.find(ctx, p)
	if err != nil {
		return err
	}
	switch {
	case live == nil || c.owns(live):
	case t.adopted:
		t.Note = "adopted"
	case c.joins(want, live):
		t.Note = c.sharedWith(live)
	case c.borrows(want, live):
		return nil
	default:
		t.foreign = live
		return nil
	}
	t.Verb, t.Before = verbFor(want, live, mode), live
	if t.Verb == report.Unchanged {
		return nil
	}
	t.After = want.Unstructured
	if t.Verb != report.Update {
		return c.tryCreate(ctx, p, want, t.Verb == report.Replace)
	}

	object := c.fit(ctx, want, live)
	field, _, blocked := blockedStrategy(want, live)
	if blocked {
		copyField(live, object, "spec", field)
	}
	options := c.signed(object, live)
	options.DryRun = dryRun
	after, err := c.client(p).Apply(ctx, p.ref.Name, object, options)
	if err != nil {
		return err
	}
	t.After = after
	if blocked {
		copyField(want.Unstructured, after, "spec", field)
	}
	if equality.Semantic.DeepEqual(report.Settable(live), report.Settable(after)) {
		t.Verb = report.Unchanged
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drifted[p.ref] = t.Verb == report.Update && c.digestOf(live) == want.Annotation(v1alpha1.DigestAnnotation)
	return nil
}

var dryRun = []string{metav1.DryRunAll}

// verbFor says what the release may do to the object. Whether an update changes anything, the dry run tells.
func verbFor(want bundle.Object, live *unstructured.Unstructured, mode program.Mode) report.Verb {
	newRun := live != nil && want.Ref().GroupKind() == bundle.Job &&
		(jobState(want, live, Rules{}).OtherWork || readiness.Judge(live, readiness.Related{}).State == readiness.Failed)
	switch {
	case mode == program.Ran && (live == nil || newRun), mode == program.Create && live != nil:
		return report.Unchanged
	case live == nil:
		return report.Create
	case newRun || live.GetDeletionTimestamp() != nil:
		return report.Replace
	}
	return report.Update
}

// tryCreate validates an object as a new one. Where its own place will not do
// for that, because the name is taken or the namespace is still to come, a
// plain create stands in: the server validates before it looks at the name.
func (c *Cluster) tryCreate(ctx context.Context, p place, want bundle.Object, taken bool) error {
	object := c.fit(ctx, want, nil)
	var refused error
	if !taken {
		_, refused = c.client(p).Apply(ctx, p.ref.Name, object, metav1.ApplyOptions{FieldManager: kube.FieldManager, Force: true, DryRun: dryRun})
		if status, _ := statusOf(refused); missingNamespace(status) == "" {
			return refused
		}
		p.ref.Namespace = metav1.NamespaceDefault
		object.SetNamespace(p.ref.Namespace)
	}
	_, err := c.client(p).Create(ctx, object, metav1.CreateOptions{DryRun: dryRun, FieldValidation: metav1.FieldValidationStrict})
	// Policies differ between namespaces, and they name no field.
	status, _ := statusOf(err)
	invalid := apierrors.IsInvalid(err) && status.Details != nil &&
		slices.ContainsFunc(status.Details.Causes, func(cause metav1.StatusCause) bool { return cause.Field != "" })
	if invalid || (taken && !apierrors.IsAlreadyExists(err) && !strings.Contains(status.Message, "exceeded quota")) {
		return err
	}
	return refused
}

func (c *Cluster) tryDelete(ctx context.Context, t *trial, p place) error {
	live, err := p.live()
	if t.adopted {
		live, err = c.find(ctx, p)
	}
	if err != nil || live == nil || (!c.owns(live) && !t.adopted) {
		return err
	}
	if t.Note = cmp.Or(c.keepReason(live), c.sharedWith(live)); t.Note != "" {
		t.Verb = report.Keep
		return nil
	}
	t.Verb, t.Before = report.Delete, live
	// Only a missing right is worth stopping for: other objections may pass once the new objects are there.
	err = c.client(p).Delete(ctx, p.ref.Name, metav1.DeleteOptions{DryRun: dryRun})
	if status, refused := statusOf(err); refused && !missingRight.MatchString(status.Message) {
		return nil
	}
	return err
}

func (c *Cluster) problemsOf(t trial, object bundle.Object, mask bundle.Mask) problem.List {
	switch {
	case t.foreign != nil:
		return problem.List{object.Problem("", c.whose(t.foreign), c.wayToOwn(t.foreign))}
	case t.refused == nil:
		return nil
	}
	if namespace := missingNamespace(*t.refused); namespace != "" {
		return problem.List{object.Problem("metadata.namespace", fmt.Sprintf("namespace %s does not exist", namespace), "Create it, or add it to these files.")}
	}
	var problems problem.List
	for _, o := range objections(object.Ref(), *t.refused) {
		problems = append(problems, object.Problem(o.field, mask.Hide(o.cause), o.fix))
	}
	return problems
}

func missingNamespace(status metav1.Status) string {
	if status.Code == http.StatusNotFound && status.Details != nil && status.Details.Kind == "namespaces" {
		return status.Details.Name
	}
	return ""
}

// overloaded tells the server's own trouble from an objection to the request.
func overloaded(status metav1.Status) bool {
	return status.Code == http.StatusTooManyRequests || status.Code > http.StatusInternalServerError
}

func copyField(from, to *unstructured.Unstructured, path ...string) {
	value, _, _ := unstructured.NestedFieldNoCopy(from.Object, path...)
	_ = unstructured.SetNestedField(to.Object, value, path...)
}

package plan_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/draft"
	"sluice.dev/sluice/internal/history"
	"sluice.dev/sluice/internal/program"
	"sluice.dev/sluice/internal/slicesx"
)

// compiled is a stored program, with the inputs that the invariants compare it with.
type compiled struct {
	program, programCopy program.Program
	owner                program.Owner
	// desired caches the objects that each task applies, by task ID. They are the same for every driver.
	desired map[string]map[bundle.Ref]bundle.Object

	// written has the objects as the user wrote them, and applied has them as they end up in the cluster.
	written, applied bundle.Bundle
	baseline         *program.Completed
	// pinned holds the bundle of each pinned release.
	pinned    map[int32]bundle.Bundle
	stepOrder stepOrder
	// steps is spec.steps, without the hooks.
	steps v1alpha1.Steps
	// staged caches the result of stagedBy.
	staged []*stagedWorkload
}

// storeProgram stores a program under the name of its Release or Run.
func (w *world) storeProgram(p program.Program, name string) *compiled {
	c := &compiled{program: p, desired: map[string]map[bundle.Ref]bundle.Object{}}
	c.owner = program.Owner{
		Application: types.NamespacedName{Namespace: w.Application.Namespace, Name: w.Application.Name}, Release: types.UID(name),
	}
	if !w.fast {
		stored := must(json.Marshal(p))
		c.program, c.programCopy = decode[program.Program](stored), decode[program.Program](stored)
	}
	w.programs[v1alpha1.Digest(name)] = c
	return c
}

// baseline returns the last completed release with its current pins, or nil.
func (w *world) baseline() *program.Completed {
	if w.Baseline() == nil {
		return nil
	}
	c := w.programs[w.Baseline().Program]
	return &program.Completed{Bundle: c.written, Applied: c.applied, Program: c.program}
}

// createPendingWork creates a Release, or the Run that changes the pins. A rejected request does not block other work.
func (w *world) createPendingWork() error {
	state := [2]int{w.userActions, len(w.finalPhases)}
	if history.Deleting(w.Application) || w.rejectedAt == state {
		return nil
	}
	if w.input == "" {
		w.input = w.spec().InputDigest(w.Application.Spec.Source.Upload)
	}
	intent, err := history.Decide(w.Records, w.input)
	if intent.Kind == history.Unchanged {
		return nil
	}
	var name string
	if err == nil {
		name, err = w.create(intent)
	}
	if err != nil {
		w.log("driver", "rejects the request: %v", err)
		w.rejectedAt = state
		return nil
	}
	return w.afterSave(name, v1alpha1.ReleaseStatus{}, v1alpha1.ReleaseStatus{})
}

// create drafts an intent with the engine's own code, stores the result, and returns the name of the new Release or Run.
func (w *world) create(intent history.Intent) (string, error) {
	d, err := draft.Compile(context.Background(), lossyEnvironment{environment{w}}, draft.Request{Intent: intent, Records: w.Records})
	if err != nil {
		return "", err
	}
	if len(d.Problems) > 0 {
		return "", d.Problems
	}
	if intent.Kind == history.ChangePins {
		spec := d.PinChangeSpec(w.Records)
		name := w.workName("run", spec.Number)
		spec.Program = w.storeDraft(d, intent, name)
		w.Runs = append(w.Runs, &v1alpha1.Run{ObjectMeta: w.meta(name), Spec: spec})
		w.log("driver", "creates %s: pins", name)
		return name, nil
	}
	spec := must(d.ReleaseSpec(w.Records, intent))
	name := w.workName("release", spec.Number)
	spec.Program = w.storeDraft(d, intent, name)
	w.Releases = append(w.Releases, &v1alpha1.Release{ObjectMeta: w.meta(name), Spec: spec})
	w.log("driver", "creates %s: %s", name, spec.Reason)
	return name, nil
}

// storeDraft stores a draft's bundles and program, and notes what the invariants will expect of it.
func (w *world) storeDraft(d *draft.Draft, intent history.Intent, name string) v1alpha1.Digest {
	// Releasing the lost objects of the current release again only stores them, and has no steps. If a restart is pending, the
	// same files render to those objects with a new restart token. A restart has no steps either.
	current := w.Releases.Current()
	storesAgain := intent.Kind == history.Retry && current != nil && current == w.Releases.Newest() && w.lost[current.Spec.Bundle] &&
		(d.Bundles[0].Digest() == current.Spec.Bundle || (intent.RestartToken != "" && intent.Release.Input == current.Spec.Input)) &&
		len(d.Snapshot.Objects) > 0
	for _, b := range d.Bundles {
		w.bundles[b.Digest()] = b
		delete(w.lost, b.Digest())
	}
	c := w.storeProgram(d.Program, name)
	c.written, c.applied = d.Bundles[0], d.Applied
	c.baseline = w.baseline()
	// If records are lost, the live objects are the baseline.
	if len(d.Snapshot.Objects) > 0 || (c.baseline == nil && d.Baseline != nil) {
		c.baseline = &program.Completed{Bundle: *d.Baseline, Applied: *d.Baseline}
	}
	c.pinned = map[int32]bundle.Bundle{}
	for _, pin := range w.Application.Spec.Traffic.Pins {
		if r := w.Releases.Get(pin.Release); r != nil {
			c.pinned[pin.Release] = w.bundles[r.Spec.Bundle]
		}
	}
	if !storesAgain && !slices.Contains([]history.Kind{history.Rollback, history.Restart, history.ChangePins}, intent.Kind) {
		c.stepOrder, c.steps = stepOrderOf(w.Application.Spec), w.Application.Spec.Steps
	}
	return v1alpha1.Digest(name)
}

func (w *world) meta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name: name, UID: types.UID(name), CreationTimestamp: metav1.NewTime(w.now.Truncate(time.Second)),
		Annotations: map[string]string{v1alpha1.OriginAnnotation: history.Origin(w.Application)},
	}
}

// pruneHistory deletes the Releases and Runs that exceed the history limit.
func (w *world) pruneHistory() {
	expired := history.Expire(w.Records, w.spec().HistoryLimit())
	w.Releases = slices.DeleteFunc(w.Releases, func(r *v1alpha1.Release) bool { return slices.Contains(expired.Releases, r) })
	w.Runs = slices.DeleteFunc(w.Runs, func(r *v1alpha1.Run) bool { return slices.Contains(expired.Runs, r) })
}

// environment is the draft.Environment of the simulated cluster. Its uploads need no rendering, and nothing is adopted.
type environment struct{ w *world }

func (e environment) Bundle(_ context.Context, digest v1alpha1.Digest) (bundle.Bundle, error) {
	b, stored := e.w.bundles[digest]
	if !stored {
		return b, fmt.Errorf("bundle %s was never stored", digest)
	}
	return b, nil
}

func (e environment) Program(_ context.Context, digest v1alpha1.Digest) (program.Program, error) {
	return e.w.programs[digest].program, nil
}

func (e environment) Inventory(ctx context.Context, digests []v1alpha1.Digest) ([]bundle.Bundle, error) {
	return slicesx.Map(digests, func(digest v1alpha1.Digest) bundle.Bundle { return must(e.Bundle(ctx, digest)) }), nil
}

func (e environment) Render(_ context.Context, r draft.Request, _ bundle.Bundle) (draft.Rendered, error) {
	return draft.Rendered{Bundle: e.w.bundles[r.Records.Application.Spec.Source.Upload]}, nil
}

func (environment) FindAdoption(context.Context, draft.Request, draft.Rendered, *program.Completed) (draft.Adoption, error) {
	return draft.Adoption{}, nil
}

func (environment) DestinationRules(context.Context, string) ([]bundle.Object, error) {
	return nil, nil
}

func (e environment) Replicas(_ context.Context, ref bundle.Ref) (int32, bool, error) {
	live := e.w.objects[ref]
	if live == nil {
		return 0, false, nil
	}
	return live.replicas, true, nil
}

func (environment) HasForeignHPA(context.Context, bundle.Ref) bool { return false }

func (environment) ForeignKeys(context.Context, bundle.Ref) ([]string, error) { return nil, nil }

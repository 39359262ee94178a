package plan_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"sluice.dev/sluice/api/v1alpha1"
	"sluice.dev/sluice/internal/bundle"
	"sluice.dev/sluice/internal/plan"
	"sluice.dev/sluice/internal/program"
)

const (
	latency    = 10 * time.Millisecond
	retryPause = 2 * time.Second
)

var errCutOff = errors.New("the driver was cut off")

// driver is one process. All that it holds besides the world is lost when it is cut off.
type driver struct {
	*world
	startedAt time.Time
	work      *work
	// waiting says that it is somebody else's turn, until wakeAt if that is not zero.
	waiting bool
	wakeAt  time.Time
}

// work is a program under way.
type work struct {
	// release is nil for a repair or a removal, which store no status.
	release              *v1alpha1.Release
	program, programCopy program.Program
	status               v1alpha1.ReleaseStatus
	// wanted holds the objects of each task as they are sent.
	wanted map[string]map[bundle.Ref]bundle.Object
	// refused is keyed by the digest of what was sent.
	refused map[string]*plan.Refusal
	owner   program.Owner
	answers map[program.Attempt]answer
}

// turn takes one turn of the reconciler, and reports whether there was anything to do.
func (d *driver) turn() (bool, error) {
	d.waiting = false
	if err := d.makeRelease(); err != nil {
		return true, err
	}
	if d.work == nil || (d.work.release == nil && d.history.Open() != nil) {
		d.work = d.findWork()
	}
	if d.work == nil {
		expired := d.history.Expired(d.spec().HistoryLimit())
		d.history = slices.DeleteFunc(d.history, func(r *v1alpha1.Release) bool { return slices.Contains(expired, r) })
		return false, nil
	}
	return true, d.advance()
}

func (d *driver) makeRelease() error {
	if plan.Deleting(d.app) {
		return nil
	}
	spec, err := plan.Due(d.app, program.InputDigest(d.app.Spec.Source.Upload, d.app.Spec), d.history)
	if spec == nil {
		return err
	}
	completed := func(number int32) *program.Completed {
		if r := d.history.Get(number); r != nil {
			return &program.Completed{Bundle: d.bundles[r.Spec.Bundle], Applied: d.bundles[r.Spec.Bundle], Program: d.programs[r.Spec.Program]}
		}
		return nil
	}
	in := program.Input{Spec: d.spec(), Bundle: d.bundles[d.app.Spec.Source.Upload], Baseline: completed(spec.Baseline), Inventory: d.inventory()}
	in.Facts = program.Facts{Application: d.app.Name, Namespace: d.app.Namespace, Number: spec.Number, Reason: spec.Reason, First: spec.Baseline == 0}
	if spec.Rollback != nil {
		in.Rollback = completed(spec.Rollback.To)
		in.Bundle = in.Rollback.Bundle
	}
	compiled, problems := program.Compile(in)
	p := compiled.Program
	if len(problems) > 0 {
		return problems
	}
	spec.Bundle, spec.Program = in.Bundle.Digest(), bundle.Sum(p)
	spec.Inventory = append(slices.Clone(d.history.Inventory()), spec.Bundle)
	spec.Steps, spec.TargetStep = p.StageNames(), must(plan.FirstTarget(*spec, d.app.Spec.Promotion, p, d.history))
	d.programs[spec.Program] = p

	name := fmt.Sprint("release ", spec.Number)
	r := &v1alpha1.Release{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name)}, Spec: *spec}
	d.history = append(d.history, r)
	d.log("driver", "makes %s: %s", name, spec.Reason)
	return d.stored(r, r.Status)
}

func (d *driver) findWork() *work {
	w := &work{release: d.history.Open(), wanted: map[string]map[bundle.Ref]bundle.Object{}, refused: map[string]*plan.Refusal{}}
	owner := program.Owner{Application: types.NamespacedName{Namespace: d.app.Namespace, Name: d.app.Name}}
	switch {
	case w.release != nil:
		w.program, w.status, owner.Release = d.programs[w.release.Spec.Program], *w.release.Status.DeepCopy(), w.release.UID
	case !d.errand:
		return nil
	case plan.Deleting(d.app):
		w.program = program.Removal(d.inventory(), d.spec())
	default:
		w.program = program.Repair(d.programs[d.history.Current().Spec.Program])
	}
	w.owner, w.answers = owner, map[program.Attempt]answer{}
	stored := must(json.Marshal(w.program))
	w.program, w.programCopy = decode[program.Program](stored), decode[program.Program](stored)
	for _, task := range slices.Concat(w.program.Forward, w.program.Undo) {
		w.wanted[task.ID] = map[bundle.Ref]bundle.Object{}
		if task.Op == program.Wait {
			continue
		}
		for _, object := range program.Materialize(d.bundles[task.Target.Bundle], task.Target, owner) {
			w.wanted[task.ID][object.Ref()] = object
		}
	}
	return w
}

func (d *driver) advance() error {
	w := d.work
	d.pass(latency)
	l := look{work: w, observed: d.observe(), observedCopy: d.observe(), statusCopy: w.status.DeepCopy()}
	l.Decision = plan.Next(w.program, w.status, l.observed, d.now)
	if err := d.decided(l); err != nil {
		return err
	}
	w.status = l.Status
	if r := w.release; r != nil && (plan.MustSave(r.Status, w.status) || d.random.IntN(3) == 0) {
		before := r.Status
		r.Status = throughJSON(plan.Stamp(w.status, r.Generation, d.now))
		if err := d.stored(r, before); err != nil {
			return err
		}
	}
	switch {
	case plan.Ended(w.status.Phase):
		if w.release == nil {
			d.errand = false
			d.ended(w.program.Forward[0].ID, w.status)
		}
		d.work = nil
	case len(l.Actions) > 0:
		return d.act(l.Actions)
	default:
		d.waiting, d.wakeAt = w.status.Phase == v1alpha1.PhaseWaiting, plan.Sooner(l.WakeAt, d.nextAnswer())
		// Something that the release does not wait for may crash for ever.
		if !d.waiting || d.turns < maxTurns/10 {
			d.wakeAt = plan.Sooner(d.wakeAt, d.nextChange())
		}
		if !d.waiting {
			d.pass(max(0, d.wakeAt.Sub(d.now)))
		}
	}
	return nil
}

// act takes some or all of the actions, on a cluster that has moved on since it was observed.
func (d *driver) act(actions []plan.Action) error {
	d.pass(latency)
	d.random.Shuffle(len(actions), func(i, j int) { actions[i], actions[j] = actions[j], actions[i] })
	if d.random.IntN(4) == 0 {
		actions = actions[:1+d.random.IntN(len(actions))]
	}
	for _, action := range actions {
		want := d.work.wanted[action.Task][action.Ref]
		if err := d.acting(d.work, action); err != nil {
			return err
		}
		_, starts := startsHook(d.world, d.work, action)
		var refusal *plan.Refusal
		if action.Verb == plan.Call {
			d.call(action.Task)
		} else if refusal = d.take(action, want); starts && refusal == nil {
			d.hookRuns = append(d.hookRuns, hookRun{release: d.work.release.Name, task: action.Task, job: d.objects[action.Ref]})
		}
		if refusal != nil {
			refusal.RetryAt = d.now.Add(retryPause)
			d.log("cluster", "refuses: %s", refusal.Message)
		}
		if action.Verb == plan.Apply {
			d.work.refused[want.Annotation(v1alpha1.DigestAnnotation)] = refusal
		}
		if err := d.cutPoint(); err != nil {
			return err
		}
	}
	return nil
}
